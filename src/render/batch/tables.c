/* What the host knows of a step: which instances each copy has to itself, and what it may choose from. */
#include "render/batch/step_data.h"

#include "base/error.h"
#include "render/view.h"

#include <stdlib.h>
#include <string.h>

#define TABLE_ALIGNMENT 16

void *cd_step_data_add_table(cd_batch_step_data *data, size_t count, size_t size, uint32_t *offset) {
    size_t start = data->bytes.count; /* lavapipe may read the first item of an empty table */
    if (!cd_array_resize(&data->bytes, start + cd_align_up(CD_MAX(count, 1) * size, TABLE_ALIGNMENT)))
        return NULL;
    *offset = (uint32_t)start;
    return data->bytes.items + start;
}

static cd_placed to_placed(const cd_matrix *matrix) {
    cd_placed placed;
    for (int i = 0; i < 3; i++)
        placed.axes[i] = cd_float3_from(cd_matrix_get_column(matrix, i));
    cd_split_position(cd_matrix_get_column(matrix, 3), &placed.high, &placed.low);
    return placed;
}

cd_anchor cd_batch_make_anchor(const cd_batch_frame *frame, const cd_matrix *pose, uint32_t owner, uint32_t column) {
    cd_matrix inner = owner == CD_NONE ? *pose : cd_matrix_multiply(&frame->objects.items[owner].inverse, pose);
    return (cd_anchor){to_placed(&inner), owner == CD_NONE ? (uint32_t)frame->objects.count : owner, column};
}

static const cd_scene_instance *find_shown(const cd_scene *scene, uint32_t slot) {
    const cd_scene_instances *all = &scene->instances;
    return slot < all->slots.count && all->slots.items[slot].geometry ? &all->slots.items[slot] : NULL;
}

/* In its owner's space. A part of the owner itself gets exact axes, and not a matrix times its inverse. */
static cd_instance_record make_inner_record(const cd_batch_frame *frame, const cd_scene *scene,
                                            const cd_scene_instance *instance, uint32_t owner) {
    cd_instance_record record = cd_scene_get_instance_record(scene, instance);
    const cd_batch_object *object = &frame->objects.items[owner];
    const cd_float3 *axes = instance->axes;
    cd_vec3 at = instance->position;
    cd_matrix pose = {{{axes[0].x, axes[1].x, axes[2].x, at.x},
                       {axes[0].y, axes[1].y, axes[2].y, at.y},
                       {axes[0].z, axes[1].z, axes[2].z, at.z}}};
    cd_placed inner = cd_batch_make_anchor(frame, &pose, owner, CD_NONE).placed;
    if (record.object == object->number && !instance->shape) {
        pose = cd_matrix_compose(instance->geometry->source->origin, cd_quat_identity(), (cd_vec3){1, 1, 1});
        inner = to_placed(&pose);
    }
    memcpy(record.axes, inner.axes, sizeof record.axes);
    record.position_high = inner.high;
    record.position_low = inner.low;
    return record;
}

static bool add_objects(cd_batch_step_data *data, const cd_batch_frame *frame) {
    size_t count = frame->objects.count;
    cd_object_record *objects = cd_step_data_add_table(data, count + 1, sizeof *objects, &data->record.objects);
    if (!objects)
        return false;
    for (size_t i = 0; i <= count; i++) {
        cd_batch_object object = i < count ? frame->objects.items[i] : (cd_batch_object){cd_matrix_identity()};
        objects[i] = (cd_object_record){to_placed(&object.pose), object.number, object.layers, CD_NO_COLUMN};
    }
    for (size_t i = frame->parts.count; i-- > 0;) {
        const cd_scene_instance *instance = find_shown(data->scene, frame->parts.items[i].slot);
        if (instance)
            objects[frame->parts.items[i].owner].material =
                cd_scene_get_instance_record(data->scene, instance).material;
    }
    data->record.object_count = (uint32_t)count;
    return true;
}

/* The choices' materials are numbered after the scene's. */
static uint32_t number_chosen_material(const cd_batch_step_data *data, const cd_scene_instance *instance) {
    return (uint32_t)data->scene->materials.slots.count + instance->material;
}

/* Gives the most parts and the most candidates that any mesh has. */
static bool add_shapes(cd_batch_step_data *data, const cd_batch_frame *frame, uint32_t *widest, uint64_t *heaviest) {
    cd_step_record *record = &data->record;
    if (!cd_step_data_add_table(data, frame->shape_count, sizeof(cd_shape_record), &record->shapes))
        return false;
    cd_instance_record *parts =
        cd_step_data_add_table(data, frame->shape_parts.count, sizeof *parts, &record->shape_parts);
    cd_shape_record *shapes = (cd_shape_record *)(data->bytes.items + record->shapes);
    uint64_t candidates = 0;
    for (uint32_t i = 0, count = 0; parts && i < frame->shape_parts.count; i++) {
        cd_batch_member member = frame->shape_parts.items[i];
        const cd_scene_instance *instance = find_shown(data->choices, member.slot);
        cd_shape_record *shape = &shapes[member.owner];
        if (!instance)
            continue;
        if (shape->part_count++ == 0) {
            shape->first_part = count;
            candidates = 0;
        }
        parts[count] = cd_scene_get_instance_record(data->choices, instance);
        parts[count].material = number_chosen_material(data, instance) | (parts[count].material & CD_NO_SHADOWS);
        parts[count].layers = member.slot;
        parts[count++].object = member.column;
        candidates += instance->geometry->candidate_count;
        *widest = CD_MAX(*widest, shape->part_count);
        *heaviest = CD_MAX(*heaviest, candidates);
    }
    record->shape_count = frame->shape_count;
    return parts != NULL;
}

static bool add_materials(cd_batch_step_data *data, const cd_batch_frame *frame) {
    cd_step_record *record = &data->record;
    uint32_t *chosen = cd_step_data_add_table(data, frame->materials.count, sizeof *chosen, &record->materials);
    for (size_t i = 0; chosen && i < frame->materials.count; i++)
        chosen[i] = number_chosen_material(data, find_shown(data->choices, frame->materials.items[i].slot));
    record->material_count = (uint32_t)frame->materials.count;
    size_t own = data->scene->materials.slots.count;
    size_t count = own + (data->choices ? data->choices->materials.slots.count : 0);
    uint32_t *indices = chosen ? cd_step_data_add_table(data, count, sizeof *indices, &record->material_indices) : NULL;
    for (size_t i = 0; indices && i < count; i++)
        indices[i] =
            i < own ? data->scene->materials.slots.items[i].index : data->choices->materials.slots.items[i - own].index;
    return indices != NULL;
}

/* The places for chosen meshes take slots after the scene's. */
static bool add_parts(cd_batch_step_data *data, const cd_batch_frame *frame, uint32_t widest) {
    size_t shared = data->scene->instances.slots.count, places = frame->objects.count * widest;
    if (!cd_step_data_add_table(data, shared + places, sizeof(uint32_t), &data->record.slots))
        return false;
    cd_part_record *parts =
        cd_step_data_add_table(data, frame->parts.count + places, sizeof *parts, &data->record.parts);
    if (!parts)
        return false;
    uint32_t *slots = (uint32_t *)(data->bytes.items + data->record.slots), count = 0;
    for (const cd_batch_member *part = frame->parts.items; part < frame->parts.items + frame->parts.count; part++) {
        const cd_scene_instance *instance = find_shown(data->scene, part->slot);
        if (!instance)
            continue;
        parts[count] =
            (cd_part_record){make_inner_record(frame, data->scene, instance, part->owner), part->owner, part->slot};
        slots[part->slot] = ++count;
    }
    for (uint32_t i = 0; i < places; i++) {
        parts[count] = (cd_part_record){.owner = i / widest, .slot = i % widest};
        slots[shared + i] = ++count;
    }
    data->part_count = count;
    data->record.shared_count = (uint32_t)shared;
    data->slot_count = (uint32_t)(shared + places);
    return true;
}

static void bound_shared_layers(const cd_batch_step_data *data, cd_box layers[CD_LAYER_COUNT]) {
    const cd_scene_instances *all = &data->scene->instances;
    const uint32_t *slots = (const uint32_t *)(data->bytes.items + data->record.slots);
    for (int layer = 0; layer < CD_LAYER_COUNT; layer++)
        layers[layer] = data->part_count > 0 ? cd_box_empty() : all->layer_bounds[layer];
    for (size_t i = 0; data->part_count > 0 && i < all->slots.count; i++) {
        cd_box box = cd_scene_instance_get_box(&all->slots.items[i]);
        for (uint32_t layer = 0, bits = slots[i] ? 0 : all->slots.items[i].layers; bits != 0; layer++, bits >>= 1) {
            if (bits & 1)
                cd_box_extend(&layers[layer], box);
        }
    }
}

static bool add_cameras(cd_batch_step_data *data, const cd_batch_frame *frame) {
    cd_box layers[CD_LAYER_COUNT], bounds = cd_box_empty();
    bound_shared_layers(data, layers);
    cd_batch_camera_record *cameras =
        cd_step_data_add_table(data, frame->cameras.count, sizeof *cameras, &data->record.cameras);
    for (size_t i = 0; cameras && i < frame->cameras.count; i++) {
        const cd_batch_camera *camera = &frame->cameras.items[i];
        const cd_view *view = &camera->view;
        if (i == 0 || view->layer_mask != cameras[i - 1].layer_mask) {
            bounds = cd_box_empty();
            for (int layer = 0; layer < CD_LAYER_COUNT; layer++)
                cd_box_extend(&bounds, view->layer_mask & CD_LAYER(layer) ? layers[layer] : bounds);
        }
        cd_vec3 center = cd_box_get_center(bounds);
        cameras[i] = (cd_batch_camera_record){
            cd_batch_make_anchor(frame, &view->pose, camera->owner, camera->column),
            {(float)view->fx, (float)view->fy},
            {(float)view->cx, (float)view->cy},
            (float)view->near_plane,
            (float)view->far_plane,
            view->orthographic,
            view->layer_mask,
            camera->face,
            .bounds_extent = cd_box_is_empty(bounds) ? (cd_float3){-1, -1, -1}
                                                     : cd_float3_from(cd_vec3_subtract(bounds.max, center)),
        };
        cd_split_position(center, &cameras[i].bounds_high, &cameras[i].bounds_low);
    }
    data->record.camera_count = (uint32_t)frame->cameras.count;
    return cameras != NULL;
}

static bool hold_skies(cd_batch_step_data *data, const cd_batch_frame *frame, cd_error *error) {
    if (!cd_array_resize(&data->skies, frame->skies.count))
        return cd_fail_memory(error);
    for (size_t i = 0; i < frame->skies.count; i++) {
        const cd_pixels *map = frame->skies.items[i].map;
        cd_gpu_environment **held = &data->skies.items[i];
        if (cd_gpu_environment_serves(*held, map, &frame->draw.settings))
            continue;
        cd_gpu_environment_release(data->scene->assets, *held);
        *held = map ? cd_gpu_environment_acquire(data->scene->assets, map, &frame->draw.settings, error) : NULL;
        if (map && !*held)
            return false;
    }
    return true;
}

static bool add_skies(cd_batch_step_data *data, const cd_batch_frame *frame) {
    cd_sky_record *skies = cd_step_data_add_table(data, frame->skies.count, sizeof *skies, &data->record.skies);
    const cd_gpu *gpu = data->scene->gpu;
    for (size_t i = 0; skies && i < frame->skies.count; i++) {
        const cd_surroundings *sky = &frame->skies.items[i];
        const cd_gpu_environment *held = data->skies.items[i];
        skies[i] = (cd_sky_record){.radiance = {sky->radiance.r, sky->radiance.g, sky->radiance.b},
                                   {cosf(sky->rotation), sinf(sky->rotation)}};
        if (!held)
            continue;
        skies[i].sun = held->sun.record;
        skies[i].map = cd_image_get_index(gpu, held->map);
        skies[i].specular = cd_image_get_index(gpu, held->specular);
        skies[i].irradiance = cd_image_get_index(gpu, held->irradiance);
        skies[i].size = held->size;
        skies[i].padded_size = held->padded_size;
    }
    data->record.sky_count = (uint32_t)frame->skies.count;
    return skies != NULL;
}

bool cd_step_data_make_tables(cd_batch_step_data *data, const cd_batch_frame *frame, cd_error *error) {
    data->choices = frame->choices;
    data->record = (cd_step_record){.opencv_axes = frame->opencv_axes};
    data->bytes.count = 0;
    uint32_t widest = 0;
    uint64_t heaviest = 0;
    if (!hold_skies(data, frame, error))
        return false;
    bool ok = cd_step_data_add_table(data, 1, sizeof data->record, &(uint32_t){0}) && add_objects(data, frame) &&
              add_shapes(data, frame, &widest, &heaviest) && add_materials(data, frame) &&
              add_parts(data, frame, widest) && add_cameras(data, frame) && add_skies(data, frame);
    data->candidate_count = data->scene->instances.candidate_count + heaviest * frame->objects.count;
    return ok || cd_fail_memory(error);
}
