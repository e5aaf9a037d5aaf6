// One thread for each part of each view of a batch: makes its instance record, as it is and as it was, and its tint.
#version 460
#include "render/common.glsl"
#include "render/batch/step.glsl"

layout(constant_id = 2) const uint MOTION = 0;
layout(local_size_x = CD_SET_UP_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Step now;
    Step before; // the same as `now` where nothing has moved
    Instances instances;
    Instances previous_instances;
    Instances previous_choices; // as those, for the parts of the meshes that may be chosen
    Vec4sOut copy_parts;
    uint first_view, view_step;
    uint choices_seen;
};

// In its owner's space. Its geometry is 0 where it is not shown. `slot` is that of the scene that it comes from.
cd_instance_record choose_part(cd_part_record part, uint copy, out uint slot) {
    cd_instance_record instance = part.instance;
    slot = part.slot;
    if (!is_visible(now, copy, part.owner)) {
        instance.geometry = 0;
        return instance;
    }
    cd_object_record object = TABLE(Objects, now, objects)[part.owner];
    int mesh = read_choice(now, CD_INPUT_MESHES, copy, part.owner, now.value.shape_count);
    cd_shape_record shape = TABLE(Shapes, now, shapes)[max(mesh, 0)];
    if (mesh >= 0 && instance.geometry == 0 && part.slot < shape.part_count) {
        instance = TABLE(Instances, now, shape_parts)[shape.first_part + part.slot];
        if (object.material != CD_NO_COLUMN)
            instance.material = instance.object != 0 ? instance.material | object.material & CD_NO_SHADOWS : object.material;
        slot = instance.layers;
        instance.object = object.number;
        instance.layers = object.layers;
    } else if (mesh >= 0) {
        instance.geometry = 0;
    }
    int material = read_choice(now, CD_INPUT_MATERIALS, copy, part.owner, now.value.material_count);
    if (material >= 0)
        instance.material = instance.material & CD_NO_SHADOWS | TABLE(Words, now, materials)[material];
    return instance;
}

cd_instance_record place_part(Step state, uint copy, uint owner, cd_instance_record instance) {
    cd_placed placed = compose(place_object(state, copy, owner),
                               cd_placed(instance.axes, instance.position_high, instance.position_low));
    instance.axes = placed.axes;
    instance.position_high = placed.high;
    instance.position_low = placed.low;
    return instance;
}

// The part as it was, in its owner's space. As in a viewport's table of previous instances, its geometry tells of the
// vertices that it had. Where they were another mesh's, only its owner's pose gives motion.
cd_instance_record find_inner_before(cd_part_record part, cd_instance_record inner, uint slot) {
    uint relation = CD_BEFORE_SAME_VERTICES;
    if (part.instance.geometry == 0) {
        if (inner.stamp > choices_seen && previous_choices.at[slot].geometry != CD_BEFORE_NOTHING)
            return previous_choices.at[slot];
    } else {
        if (instances.at[slot].stamp > frame.seen)
            relation = previous_instances.at[slot].geometry;
        uint number = slot < before.value.shared_count ? TABLE(Words, before, slots)[slot] : 0;
        cd_part_record was = TABLE(Parts, before, parts)[max(number, 1) - 1];
        if (number != 0 && was.owner == part.owner && relation != CD_BEFORE_OTHER_MESH)
            inner = was.instance;
    }
    inner.geometry = relation;
    return inner;
}

cd_instance_record find_before(cd_part_record part, cd_instance_record inner, uint copy, uint slot) {
    cd_instance_record was = place_part(before, copy, part.owner, find_inner_before(part, inner, slot));
    was.geometry = is_visible(before, copy, part.owner) && sound ? was.geometry : CD_BEFORE_NOTHING;
    return was;
}

void main() {
    uint view = THREAD_INDEX / frame.part_count, index = THREAD_INDEX % frame.part_count;
    if (view >= frame.view_count)
        return;
    uint copy = (first_view + view * view_step) / now.value.camera_count, first = view * frame.part_count * CD_PART_QUADS;
    InstancesOut records = InstancesOut(advance(uvec2(copy_parts), 16 * first));
    cd_part_record part = TABLE(Parts, now, parts)[index];
    uint slot;
    cd_instance_record inner = choose_part(part, copy, slot), instance = inner;
    if (is_visible(now, copy, part.owner))
        instance = place_part(now, copy, part.owner, inner);
    if (HAS(TINTS) && instance.geometry != 0) {
        vec3 tint = IS_GIVEN(now, CD_INPUT_TINTS) ? read_vector(now, CD_INPUT_TINTS, copy, part.owner) : vec3(1);
        sound = sound && min3(tint) >= 0;
        copy_parts.at[first + 2 * CD_INSTANCE_QUADS * frame.part_count + index] = vec4(tint, 1);
    }
    instance.geometry = sound ? instance.geometry : CD_BAD_GEOMETRY;
    records.at[index] = instance;
    if (MOTION != 0 && inner.geometry != 0) {
        cd_instance_record was = find_before(part, inner, copy, slot);
        instance.geometry = CD_BEFORE_NOTHING;
        records.at[frame.part_count + index] = was.geometry != CD_BEFORE_NOTHING ? was : instance;
    }
}
