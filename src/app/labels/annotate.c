/* Each labelled object's masks, from the device, and its pose and box, from the world. */
#include "app/labels/labels.h"

#include "base/error.h"
#include "world/extract/mirror.h"

#include <stdlib.h>

typedef struct owned_annotations {
    cd_annotations open;
    CD_ARRAY(cd_annotation) items;
    cd_arena arena;
} owned_annotations;

static bool draw_masks(cd_world *world, const cd_plain_picture *plain, cd_mask_strips *strips, cd_error *error) {
    cd_host *host = world->host;
    cd_render_desc desc = cd_plain_picture_describe(plain);
    desc.outputs = CD_OUTPUT_BIT(CD_OUTPUT_INSTANCE); /* whose table the masks need */
    desc.cut = true;
    cd_viewport *viewport = cd_viewport_find(host, &host->viewports, (cd_viewport_key){CD_USE_MASKS}, error);
    cd_request request = {&desc,          viewport, CD_USE_STILLS, .waits_for_assets = true, .only_meters = true,
                          .masks = strips};
    cd_picture *picture = viewport ? cd_request_render(world, &request, error) : NULL;
    bool ok = picture != NULL;
    cd_picture_destroy(picture);
    return ok;
}

/* `strips` are those of one object. */
static bool add_object(owned_annotations *all, cd_world *world, const cd_mask_strip *strips, size_t count,
                       bool bounded) {
    const cd_annotations *picture = &all->open;
    uint32_t id = strips->instance / 2;
    cd_object object = cd_object_find_number(world, id);
    cd_node *node = cd_node_get(world, object);
    cd_matrix to_world = cd_node_get_rigid_pose(world, node), to_camera = cd_view_get_extrinsics(&picture->view);
    cd_annotation note = {object, cd_arena_copy_text(&all->arena, cd_object_get_name(world, object)), id, node->label,
                          .pose = cd_matrix_multiply(&to_camera, &to_world)};
    if (!note.name || (bounded && !cd_node_bound_parts(world, node, picture->view.layer_mask, &note.bounds)) ||
        !cd_mask_make(&note.visible, strips, count, true, picture->width, picture->height, &all->arena) ||
        !cd_mask_make(&note.amodal, strips, count, false, picture->width, picture->height, &all->arena))
        return false;
    note.visible_fraction = (double)note.visible.area / note.amodal.area;
    return cd_array_push(&all->items, note);
}

cd_annotations *cd_world_annotate_plain(cd_world *world, const cd_plain_picture *plain, bool bounded, cd_error *error) {
    owned_annotations *all = calloc(1, sizeof *all);
    if (!all) {
        cd_error_memory(error);
        return NULL;
    }
    all->open = (cd_annotations){plain->width, plain->height, plain->view};
    cd_mask_strips strips = {0};
    bool ok = draw_masks(world, plain, &strips, error);
    cd_mask_strips_sort(&strips);
    for (size_t first = 0, end = 0; ok && first < strips.count; first = end) {
        while (end < strips.count && strips.items[end].instance / 2 == strips.items[first].instance / 2)
            end++;
        ok = add_object(all, world, strips.items + first, end - first, bounded) || cd_fail_memory(error);
    }
    free(strips.items);
    all->open.items = all->items.items;
    all->open.count = all->items.count;
    if (ok)
        return &all->open;
    cd_annotations_destroy(&all->open);
    return NULL;
}

cd_annotations *cd_world_annotate(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    cd_plain_picture plain;
    return cd_given(error, world) && cd_given(error, desc) && cd_world_plan_plain(world, desc, &plain, error)
               ? cd_world_annotate_plain(world, &plain, true, error)
               : NULL;
}

void cd_annotations_destroy(cd_annotations *annotations) {
    owned_annotations *all = (owned_annotations *)annotations;
    if (!all)
        return;
    free(all->items.items);
    cd_arena_free(&all->arena);
    free(all);
}
