// One thread for each view of a batch: makes its constants from those that all share, lists its lights, and plans its
// shadow maps, each with constants of its own.
#version 460
#include "render/common.glsl"
#include "render/batch/step.glsl"

ARRAY(16) buffer ConstantsOut { cd_constants at[]; };
ARRAY(16) buffer LightsOut { cd_light_record at[]; };
ARRAY(16) buffer LightShadowsOut { cd_light_shadow at[]; };
ARRAY(16) buffer ShadowMapsOut { cd_shadow_map at[]; };

layout(constant_id = 2) const uint MOTION = 0;
layout(local_size_x = CD_SET_UP_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Step now;
    Step before;
    Words heap;
    Vec4s copy_parts;
    ConstantsOut views;
    WordsOut lights; // for each view: its lights, their cd_light_shadows, and their maps
    ConstantsOut map_views;
    WordsOut faults;
    uint first_view, view_step;
    vec2 jitter;
    uint light_bytes;            // of one view
    uint atlas_columns;
    uvec2 cell;                  // a view's room in the atlas
    uint map_group, map_capacity; // the maps that are drawn at once, and their candidates
};

#include "render/camera.glsl"
#include "render/batch/boxes.glsl"
#include "render/shading/area_light.glsl"
#include "render/shading/directions.glsl"

cd_constants view;
mat3 face_axes;
Box bounds;
uint index, next_map, next_texel;

void write_map_view(uint map, cd_constants values) {
    uint at = index * now.value.map_count + map, first = at - at % map_group;
    values.view_count = min(map_group, frame.view_count * now.value.map_count - first);
    values.candidate_capacity = map_capacity;
    map_views.at[at] = values;
}

void add_map(cd_shadow_map map) {
    map.first_texel = next_texel;
    next_texel += map.size * map.size * (HAS(BLENDED_CASTERS) ? 1 + CD_SHADOW_LAYERS : 1);
    ShadowMapsOut(view.shadow_maps).at[next_map] = map;
    cd_constants values = view;
    values.camera = map.camera;
    values.width = values.height = map.size;
    values.first_pixel = map.first_texel;
    values.bulb_radius = map.bulb_radius;
    values.footprint = 1;
    values.cull_occluded = 0;
    write_map_view(next_map++, values);
}

#include "render/batch/shadow_views.glsl"

mat3 get_face_axes(Step state, uint which) {
    vec3 axes[3] = TABLE(BatchCameras, state, cameras)[which].face.axes;
    return mat3(axes[0], axes[1], axes[2]);
}

// It still lacks its depth range.
cd_camera_record place_camera(Step state, uint copy, uint which) {
    cd_batch_camera_record own = TABLE(BatchCameras, state, cameras)[which];
    cd_placed placed = place_anchor(state, CD_INPUT_CAMERA_POSES, copy, own.anchor);
    bool flipped = state.value.opencv_axes != 0 && own.anchor.column != CD_NO_COLUMN &&
                   IS_GIVEN(state, CD_INPUT_CAMERA_POSES);
    sound = sound && dot(placed.axes[0], cross(placed.axes[1], placed.axes[2])) > 0;
    mat3 pose = look_along(placed.axes[2] * (flipped ? 1 : -1), placed.axes[1] * (flipped ? -1 : 1));
    vec4 lens = vec4(own.focal, own.center);
    if (IS_GIVEN(state, CD_INPUT_INTRINSICS)) {
        bool matrix = state.value.inputs[CD_INPUT_INTRINSICS].sizes[1] == 3;
        [[unroll]] for (uint i = 0; i < 4; i++)
            lens[i] = read_float(state, CD_INPUT_INTRINSICS,
                                 uvec4(copy, which, matrix ? uvec2(i % 2, min(i, 2)) : uvec2(i, 0)));
        float corner = matrix ? abs(read_float(state, CD_INPUT_INTRINSICS, uvec4(copy, which, 2, 0))) +
                                abs(read_float(state, CD_INPUT_INTRINSICS, uvec4(copy, which, 0, 1))) : 0;
        sound = sound && min(lens.x, lens.y) > 1e-10 && corner < ROUNDING; // not transposed, and with no skew
    }
    lens = sound ? lens : vec4(own.focal, own.center);
    pose = mat3(pose[0], -pose[1], -pose[2]) * get_face_axes(state, which);
    return cd_camera_record(pose[0], pose[1], pose[2], placed.high, placed.low, lens.xy, lens.zw, 0, 0, 0,
                            own.orthographic);
}

// Finds `bounds`, and gives the distance to the nearest instance.
float survey_copy(cd_batch_camera_record own) {
    bounds = Box(relative_to_eye(view.camera, own.bounds_high, own.bounds_low), own.bounds_extent);
    float clearance = bounds.extent.x < 0 ? LARGEST : measure_from(bounds, vec3(0)).x;
    FOR_EACH(i, 0, frame.part_count, {
        cd_instance_record part = Instances(view.copy_parts).at[i];
        sound = sound && part.geometry != CD_BAD_GEOMETRY;
        if (part.geometry != 0 && part.geometry != CD_BAD_GEOMETRY && (part.layers & own.layer_mask) != 0) {
            mat3 axes = mat3(part.axes[0], part.axes[1], part.axes[2]);
            Box box = Box(relative_to_eye(view.camera, part.position_high, part.position_low) +
                              axes * GEOMETRY(part.geometry).center,
                          mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * GEOMETRY(part.geometry).extent);
            bounds = merge(bounds, box);
            clearance = min(clearance, measure_from(box, vec3(0)).x);
        }
    })
    return clearance;
}

// As cd_view_fit and cd_view_get_record. Gives the near plane.
float fit_depths(float near, float far) {
    float farthest = max(measure_along(bounds, view.camera.forward).y, near);
    float beyond = farthest > 0 ? round_up_to_power(farthest * 1.001) : 1;
    if (view.camera.orthographic != 0) {
        far = far > 0 ? min(far, beyond) : beyond;
        view.camera.depth_scale = -1 / (far - near);
        view.camera.depth_offset = far / (far - near);
        return near;
    }
    view.camera.depth_offset = near = near > 0 ? near : ldexp(beyond, -30);
    view.camera.far_depth = far > 0 ? near / far : 0;
    return near;
}

void choose_environment(uint copy) {
    int choice = read_choice(now, CD_INPUT_ENVIRONMENTS, copy, 0, now.value.sky_count);
    if (choice < 0)
        return;
    cd_sky_record sky = TABLE(Skies, now, skies)[choice];
    view.sun = sky.sun;
    view.environment_radiance = sky.radiance;
    view.environment_turn = sky.turn;
    view.environment_map = sky.map;
    view.specular_map = sky.specular;
    view.irradiance_map = sky.irradiance;
    view.environment_size = sky.size;
    view.environment_padded_size = sky.padded_size;
}

cd_batch_light_record place_light(uint copy, uint which) {
    cd_batch_light_record light = TABLE(BatchLights, now, lights)[which];
    if (!is_visible(now, copy, light.anchor.owner)) {
        light.record.color = vec3(0);
        return light;
    }
    cd_camera_record eye = view.camera;
    mat3 held = mat3(eye.right, eye.down, eye.forward) * transpose(face_axes);
    cd_placed placed = cd_placed(vec3[](held[0], -held[1], -held[2]), eye.eye_high, eye.eye_low);
    if (light.is_headlight == 0)
        placed = place_anchor(now, CD_INPUT_LIGHT_POSES, copy, light.anchor);
    vec3 direction = -placed.axes[2];
    uint column = light.anchor.column;
    if (column != CD_NO_COLUMN && IS_GIVEN(now, CD_INPUT_LIGHT_DIRECTIONS))
        direction = read_vector(now, CD_INPUT_LIGHT_DIRECTIONS, copy, column);
    if (column != CD_NO_COLUMN && IS_GIVEN(now, CD_INPUT_LIGHT_COLORS))
        light.color = read_vector(now, CD_INPUT_LIGHT_COLORS, copy, column);
    if (column != CD_NO_COLUMN && IS_GIVEN(now, CD_INPUT_LIGHT_INTENSITIES))
        light.intensity = read_float(now, CD_INPUT_LIGHT_INTENSITIES, uvec4(copy, column, 0, 0));
    sound = sound && min(min3(light.color), light.intensity) >= 0;
    light.record.position_high = placed.high;
    light.record.position_low = placed.low;
    light.record.direction = normalize_or(direction, vec3(0, 0, -1));
    vec3 ahead = light.record.direction, right = placed.axes[0] - ahead * dot(ahead, placed.axes[0]);
    bool turned = dot(right, right) > 1e-6 * dot(placed.axes[0], placed.axes[0]);
    light.record.half_width = (turned ? normalize(right) : any_perpendicular(ahead)) * length(light.record.half_width);
    light.record.color = light.color * light.intensity;
    return light;
}

bool may_see_sphere(vec3 center, float radius) {
    vec3 at = view_from_world(view.camera, center);
    vec2 low = (view.camera.center + 2) / view.camera.focal;
    vec4 spreads = vec4(low, (vec2(view.width, view.height) + 3) / view.camera.focal - low);
    vec4 inside = vec4(at.xy, -at.xy) + spreads * (view.camera.orthographic != 0 ? 1 : at.z);
    inside *= view.camera.orthographic != 0 ? vec4(1) : inversesqrt(1 + spreads * spreads);
    return min(min3(inside.xyz), min(inside.w, at.z)) > -radius;
}

bool lights_view(cd_batch_light_record light, vec3 position) {
    return max3(light.record.color) > 0 && (light.range == 0 || may_see_sphere(position, light.range));
}

void share_out_maps(uint copy) {
    [[unroll]] for (uint rank = 0; rank < RANKS; rank++)
        quotas[rank] = now.value.crowded_size == 0 ? CD_MOST_LOCAL_CASTERS : 0;
    if (now.value.crowded_size == 0)
        return;
    FOR_EACH(i, 0, now.value.light_count, {
        cd_batch_light_record light = place_light(copy, i);
        vec3 position = relative_to_eye(view.camera, light.record.position_high, light.record.position_low);
        if (light.size > 0 && light.record.inverse_range >= 0 && lights_view(light, position))
            quotas[find_rank(light, position)]++;
    })
    fit_local_maps();
}

void list_light(cd_batch_light_record light, float near_plane, float clearance) {
    vec3 position = relative_to_eye(view.camera, light.record.position_high, light.record.position_low);
    if (!lights_view(light, position)) {
        if (HAS(GI) && max3(light.record.color) > 0) // its bounced light may still show
            LightsOut(view.global_lights).at[now.value.light_count - ++view.light_count] = light.record;
        return;
    }
    light.record.slot = view.global_light_count++;
    LightsOut(view.global_lights).at[light.record.slot] = light.record;
    if (!HAS(SHADOWS))
        return;
    uint first_map = next_map, kind = CD_SHADOW_CASCADES;
    if (light.size > 0 && bounds.extent.x >= 0 && sound) {
        if (light.record.inverse_range < 0)
            add_cascades(light, near_plane, clearance);
        else if (take_quota(light, position))
            kind = add_local_maps(light, position);
    }
    LightShadowsOut(view.light_shadows).at[light.record.slot] =
        cd_light_shadow(first_map, next_map - first_map, kind, 0);
}

void add_sun_maps(float near_plane, float clearance) {
    cd_batch_light_record light;
    light.record.direction = -turn_environment(view.environment_turn, view.sun.direction);
    light.size = now.value.sun_size;
    light.light_radius = view.sun.radius;
    uint first_map = next_map;
    if (light.size > 0 && view.sun.radius > 0 && bounds.extent.x >= 0 && sound)
        add_cascades(light, near_plane, clearance);
    view.sun.slot = now.value.light_count;
    LightShadowsOut(view.light_shadows).at[view.sun.slot] =
        cd_light_shadow(first_map, next_map - first_map, CD_SHADOW_CASCADES, 0);
}

// Of a map that is not in use, culling reads only these.
void empty_map_view(uint map) {
    uint at = index * now.value.map_count + map;
    map_views.at[at].width = 0;
    map_views.at[at].instance_count = 0;
    map_views.at[at].instance_stride = frame.instance_stride;
    map_views.at[at].copy_slots = frame.copy_slots;
    map_views.at[at].view_count = min(map_group, frame.view_count * now.value.map_count - (at - at % map_group));
    map_views.at[at].candidate_capacity = map_capacity;
}

void main() {
    index = THREAD_INDEX;
    if (index >= frame.view_count)
        return;
    uint number = first_view + index * view_step;
    uint copy = number / now.value.camera_count, which = number % now.value.camera_count;
    cd_batch_camera_record own = TABLE(BatchCameras, now, cameras)[which];
    view = frame;
    face_axes = get_face_axes(now, which);
    view.camera = place_camera(now, copy, which);
    view.layer_mask = own.layer_mask;
    view.lens = own.face;
    view.first_pixel = index * frame.width * frame.height;
    view.corner_x = index % atlas_columns * cell.x;
    view.corner_y = index / atlas_columns * cell.y;
    view.copy_parts = advance(uvec2(copy_parts), 16 * CD_PART_QUADS * frame.part_count * index);
    view.global_lights = advance(uvec2(lights), light_bytes * index);
    view.light_shadows = advance(view.global_lights, CD_LIGHT_BYTES * now.value.light_count);
    view.shadow_maps = advance(view.light_shadows, 16 * (now.value.light_count + 1));
    float clearance = survey_copy(own), near_plane = fit_depths(own.near_plane, own.far_plane);
    view.bulb_radius = quantize_down((bounds.extent.x < 0 ? 1 : length(bounds.extent)) / 4);
    choose_environment(copy);
    next_map = view.global_light_count = view.light_count = 0;
    next_texel = index * now.value.texel_count;
    if (HAS(SHADOWS))
        share_out_maps(copy);
    FOR_EACH(i, 0, now.value.light_count, list_light(place_light(copy, i), near_plane, clearance);)
    view.lights = advance(view.global_lights, CD_LIGHT_BYTES * (now.value.light_count - view.light_count));
    if (HAS(SUN))
        add_sun_maps(near_plane, clearance);
    FOR_EACH(map, next_map, now.value.map_count, empty_map_view(map);)

    faults.at[number] = uint(!sound);
    view.instance_count = sound ? view.instance_count : 0;
    view.previous = view.camera;
    if (MOTION != 0) {
        cd_camera_record was = place_camera(before, copy, which);
        view.previous = sound ? was : view.camera;
    }
    view.camera.center += jitter;
    view.previous.center += jitter;
    views.at[index] = view;
}
