/* Finds what belongs to a batch's copies in the world, and what they may choose from. */
#include "app/batch/batch_renderer.h"

#include "base/error.h"
#include "render/lens/faces.h"
#include "world/extract/mirror.h"
#include "world/view.h"

#include <stdlib.h>

static bool add_choice(cd_world *world, cd_mesh mesh, cd_material material, cd_error *error) {
    cd_object object = cd_object_create(world, &(cd_object_desc){0}, error);
    return object.id &&
           cd_component_add(world, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material}, error).id;
}

static bool add_mesh(cd_world *world, cd_asset asset, cd_error *error) {
    cd_asset_origin origin;
    if (!cd_asset_get_origin(world->assets, asset, &origin) ||
        (origin.type != CD_TYPE_MESH && origin.type != CD_TYPE_MODEL))
        return cd_fail(error, CD_ERROR_ARGUMENT, "it is no mesh or model of this engine");
    return origin.type == CD_TYPE_MESH ? add_choice(world, (cd_mesh){asset}, (cd_material){0}, error)
                                       : cd_model_instantiate(world, (cd_model){asset}, CD_NO_OBJECT, error).id != 0;
}

/* A world of their own keeps them on the device, and follows their updates, with no trace in the caller's. */
bool cd_batch_make_choices(cd_batch_renderer *renderer, const cd_batch_desc *desc, cd_error *error) {
    if (desc->mesh_count + desc->material_count == 0)
        return true;
    cd_world *world = renderer->choices = cd_world_create_unlisted(renderer->host->engine);
    bool ok = world || cd_fail_memory(error);
    for (uint32_t i = 0; ok && i < desc->mesh_count; i++) {
        ok = add_mesh(world, desc->meshes[i], error);
        if (!ok)
            cd_error_prefix(error, "mesh %u", i);
    }
    cd_mesh sheet = ok ? cd_mesh_create_plane(world->assets, 1, 1, error) : (cd_mesh){0};
    ok = sheet.id != 0;
    for (uint32_t i = 0; ok && i < desc->material_count; i++) {
        ok = add_choice(world, sheet, desc->materials[i], error);
        if (!ok)
            cd_error_prefix(error, "material %u", i);
    }
    if (sheet.id)
        cd_asset_release(world->assets, sheet.id);
    return ok;
}

static uint32_t find_index(const cd_lookup *indices, const cd_node *node) {
    return (uint32_t)cd_lookup_get(indices, node->handle) - 1; /* which wraps round to CD_NONE */
}

static uint32_t find_owner(const cd_batch_renderer *renderer, const cd_node *node) {
    while (node && find_index(&renderer->owners, node) == CD_NONE)
        node = node->parent;
    return node ? find_index(&renderer->owners, node) : CD_NONE;
}

static bool list_instances(const cd_world *world, const cd_node *node, uint32_t owner, cd_batch_members *members) {
    for (const cd_component_record *record = node->components; record; record = record->next) {
        const cd_mesh_renderer *shown = cd_component_record_get_renderer(record);
        for (uint32_t slot = shown ? record->slot : CD_NONE, part = 0; slot != CD_NONE; part++) {
            bool has_material = cd_mesh_renderer_get_material(world->assets, shown, part).id != 0;
            if (!cd_array_push(members, (cd_batch_member){slot, owner, has_material}))
                return false;
            slot = ((const cd_instance *)cd_slot_get(&world->mirror->instances, slot))->next;
        }
    }
    return true;
}

static bool list_lights(cd_batch_renderer *renderer, const cd_node *node, uint32_t owner) {
    for (const cd_component_record *record = node->components; record; record = record->next) {
        cd_batch_member member = {record->slot, owner, find_index(&renderer->columns, node),
                                  node->handle == renderer->desc.headlight.id};
        if (record->class->role == CD_ROLE_LIGHT && record->slot != CD_NONE &&
            !cd_array_push(&renderer->frame.lights, member))
            return false;
    }
    return true;
}

static bool gather_object(cd_batch_renderer *renderer, uint32_t index, cd_error *error) {
    cd_world *world = renderer->host->world;
    cd_batch_frame *frame = &renderer->frame;
    cd_object handle = renderer->objects.items[index];
    cd_node *top = cd_node_get(world, handle);
    if (!top)
        return cd_fail(error, CD_ERROR_STALE_HANDLE, "object %u of the batch is destroyed", index);
    cd_batch_object *object = &frame->objects.items[index];
    *object = (cd_batch_object){*cd_node_get_world_matrix(world, top), .number = cd_object_get_number(world, handle),
                                .layers = top->active_in_hierarchy ? top->layers_in_hierarchy : 0};
    if (!cd_matrix_invert(&object->pose, &object->inverse))
        return cd_fail(error, CD_ERROR_ARGUMENT, "object %u of the batch has a scale of 0 in the world", index);
    for (const cd_node *node = top; node;) {
        bool own = node == top || find_index(&renderer->owners, node) == CD_NONE;
        if (own && !(list_instances(world, node, index, &frame->parts) && list_lights(renderer, node, index)))
            return cd_fail_memory(error);
        node = own ? cd_node_next(node, top) : cd_node_skip(node, top);
    }
    return true;
}

static bool gather_camera(cd_batch_renderer *renderer, uint32_t index, cd_batch_camera *camera, cd_error *error) {
    cd_world *world = renderer->host->world;
    const cd_kept_camera *kept = &renderer->cameras.items[index];
    cd_object object = kept->choice.pose ? CD_NO_OBJECT : cd_world_choose_camera(world, &kept->choice);
    camera->owner = object.id ? find_owner(renderer, cd_node_get(world, object)) : CD_NONE;
    camera->column = kept->column;
    camera->face = (cd_lens_record){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (cd_world_choose_view(world, &kept->choice, renderer->desc.width, renderer->desc.height, &camera->view, error))
        return true;
    cd_error_prefix(error, "camera %u", index);
    return false;
}

/* Where any camera has a lens, each becomes as many faces as the one with the most, of the size of the largest. */
static bool split_into_faces(cd_batch_renderer *renderer, cd_error *error) {
    cd_batch_frame *frame = &renderer->frame;
    cd_draw_desc *draw = &frame->draw;
    size_t count = frame->cameras.count;
    bool bends = false;
    for (size_t i = 0; i < count; i++)
        bends |= cd_lens_bends(&frame->cameras.items[i].view.lens);
    if (!bends)
        return true;
    if (frame->inputs[CD_INPUT_INTRINSICS].data)
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "a step cannot give intrinsics to a batch whose cameras have lenses");
    cd_faces *all = malloc(count * sizeof *all);
    draw->width = draw->height = draw->face_count = 0;
    for (size_t i = 0; all && i < count; i++) {
        all[i] = cd_lens_plan_faces(&frame->cameras.items[i].view, renderer->desc.width, renderer->desc.height, 1);
        draw->width = CD_MAX(draw->width, all[i].width);
        draw->height = CD_MAX(draw->height, all[i].height);
        draw->face_count = CD_MAX(draw->face_count, all[i].count);
    }
    bool ok = (all && cd_array_resize(&frame->cameras, count * draw->face_count)) || cd_fail_memory(error);
    for (size_t at = frame->cameras.count; ok && at-- > 0;) {
        const cd_faces *faces = &all[at / draw->face_count];
        size_t index = at % draw->face_count;
        cd_batch_camera camera = frame->cameras.items[at / draw->face_count];
        cd_face face = faces->items[index < faces->count ? index : 0];
        face.view.pose = camera.view.pose;
        face.record.face = index < faces->count ? face.record.face : CD_MOST_FACES;
        frame->cameras.items[at] = (cd_batch_camera){draw->view = face.view, camera.owner, camera.column, face.record};
    }
    free(all);
    return ok;
}

static bool gather_choices(cd_batch_renderer *renderer) {
    const cd_world *world = renderer->choices;
    cd_batch_frame *frame = &renderer->frame;
    uint32_t index = 0;
    for (const cd_node *top = world ? world->root.first_child : NULL; top; top = top->next, index++) {
        for (const cd_node *node = top; node; node = cd_node_next(node, top)) {
            if (!list_instances(world, node, index,
                                index < frame->shape_count ? &frame->shape_parts : &frame->materials))
                return false;
        }
    }
    return true;
}

bool cd_batch_gather(cd_batch_renderer *renderer, cd_error *error) {
    cd_batch_frame *frame = &renderer->frame;
    frame->parts.count = frame->lights.count = frame->shape_parts.count = frame->materials.count = 0;
    bool ok = (cd_array_resize(&frame->objects, renderer->objects.count) &&
               cd_array_resize(&frame->cameras, renderer->cameras.count) && gather_choices(renderer)) ||
              cd_fail_memory(error);
    for (uint32_t i = 0; ok && i < renderer->objects.count; i++)
        ok = gather_object(renderer, i, error);
    for (uint32_t i = 0; ok && i < renderer->cameras.count; i++)
        ok = gather_camera(renderer, i, &frame->cameras.items[i], error);
    ok = ok && split_into_faces(renderer, error);
    for (uint32_t i = 0; ok && i < renderer->lights.count; i++) {
        const cd_node *node = cd_node_get(renderer->host->world, renderer->lights.items[i]);
        if (!node)
            return cd_fail(error, CD_ERROR_STALE_HANDLE, "light %u of the batch is destroyed", i);
        ok = list_lights(renderer, node, find_owner(renderer, node)) || cd_fail_memory(error);
    }
    const cd_node *headlight = cd_node_get(renderer->host->world, renderer->desc.headlight);
    return ok && (!headlight || list_lights(renderer, headlight, CD_NONE) || cd_fail_memory(error));
}

void cd_batch_drop_skies(cd_batch_renderer *renderer) {
    while (renderer->frame.skies.count > 0)
        cd_shared_release(renderer->frame.skies.items[--renderer->frame.skies.count].map);
}

static bool give_map(cd_batch_renderer *renderer, cd_surroundings *sky, cd_error *error) {
    static const float white[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    cd_assets *assets = renderer->host->world->assets;
    if (!sky->map && !renderer->white.id)
        renderer->white =
            cd_environment_create(assets, &(cd_texture_desc){"white", 2, 1, CD_TEXEL_FLOAT, white}, error);
    if (!sky->map && renderer->white.id)
        sky->map = cd_asset_get_content(assets, renderer->white.id, CD_TYPE_ENVIRONMENT);
    return sky->map != NULL;
}

/* One shader lights every view, so where any environment has a map, the even ones get a white one. */
bool cd_batch_gather_skies(cd_batch_renderer *renderer, cd_surroundings *own, cd_error *error) {
    cd_batch_frame *frame = &renderer->frame;
    cd_batch_drop_skies(renderer);
    bool ok = cd_array_resize(&frame->skies, renderer->desc.environment_count) || cd_fail_memory(error);
    bool mapped = own->map != NULL;
    for (size_t i = 0; ok && i < frame->skies.count; i++) {
        ok = cd_get_surroundings(renderer->host->world, &renderer->skies.items[i], true, &frame->skies.items[i], error);
        mapped |= frame->skies.items[i].map != NULL;
    }
    for (size_t i = 0; ok && mapped && i < frame->skies.count; i++)
        ok = give_map(renderer, &frame->skies.items[i], error);
    return ok && (!mapped || give_map(renderer, own, error));
}
