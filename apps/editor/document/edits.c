/* Edits of whole objects. */
#include "document.h"

#define MOST_SKIPPED 256 /* surfaces of the selection that a ray passes */
#define SKIN 1e-6        /* metres, by which a ray goes on past a surface */

bool edit_duplicate(document *doc) {
    cd_error error;
    cd_world *world = doc->world;
    const object_list *tops = get_selected_tops(doc);
    bool ok = true;
    history_begin(doc, "Duplicate");
    select_only(doc, CD_NO_OBJECT);
    for (size_t i = 0; ok && i < tops->count; i++) {
        cd_object original = tops->items[i], parent = cd_object_get_parent(world, original);
        cd_object copy = cd_object_instantiate(world, original, parent, &error);
        ok = copy.id && history_note_creation(doc, copy, &error) && make_name_unique(world, copy, &error) &&
             put_before(world, copy, parent, cd_object_get_next_sibling(world, original), CD_KEEP_LOCAL, &error);
        select_also(doc, copy);
    }
    return history_finish(doc, ok, &error);
}

static bool move_selection(document *doc, cd_object parent, cd_object before, cd_keep keep, cd_error *error) {
    const object_list *tops = get_selected_tops(doc);
    bool ok = true;
    for (size_t i = 0; ok && i < tops->count; i++)
        ok = history_note_object(doc, tops->items[i], error) &&
             put_before(doc->world, tops->items[i], parent, before, keep, error);
    return ok;
}

bool edit_delete(document *doc) {
    cd_error error;
    history_begin(doc, "Delete");
    return history_finish(doc, move_selection(doc, doc->trash, CD_NO_OBJECT, CD_KEEP_LOCAL, &error), &error);
}

bool edit_parent(document *doc, cd_object parent, cd_object before) {
    cd_error error;
    while (is_selected(doc, before))
        before = cd_object_get_next_sibling(doc->world, before);
    const object_list *tops = get_selected_tops(doc);
    if (tops->count == 1 && cd_object_get_parent(doc->world, tops->items[0]).id == parent.id &&
        cd_object_get_next_sibling(doc->world, tops->items[0]).id == before.id)
        return false;
    history_begin(doc, "Reparent");
    return history_finish(doc, move_selection(doc, parent, before, CD_KEEP_WORLD, &error), &error);
}

/* Its origin is the middle of the selection's underside, so that it stands on what it is placed on. */
cd_object group_selection(document *doc, const char *name, cd_error *error) {
    cd_world *world = doc->world;
    cd_box bounds = get_selected_bounds(doc);
    cd_vec3 place = {cd_box_get_center(bounds).x, bounds.min.y, cd_box_get_center(bounds).z};
    cd_object first = get_selected_tops(doc)->count > 0 ? get_selected_tops(doc)->items[0] : CD_NO_OBJECT;
    cd_object group =
        cd_object_create(world, &(cd_object_desc){name, .position = first.id ? place : (cd_vec3){0}}, error);
    bool ok = group.id && history_note_creation(doc, group, error) &&
              put_before(world, group, cd_object_get_parent(world, first), first, CD_KEEP_WORLD, error) &&
              make_name_unique(world, group, error) && move_selection(doc, group, CD_NO_OBJECT, CD_KEEP_WORLD, error);
    if (ok)
        select_only(doc, group);
    return ok ? group : CD_NO_OBJECT;
}

bool edit_group(document *doc) {
    cd_error error;
    history_begin(doc, "Group");
    return history_finish(doc, group_selection(doc, "Group", &error).id, &error);
}

bool edit_name(document *doc, cd_object object, const char *name) {
    cd_error error;
    if (strcmp(name, cd_object_get_name(doc->world, object)) == 0)
        return false;
    history_begin(doc, "Rename");
    return history_finish(
        doc, history_note_object(doc, object, &error) && cd_object_set_name(doc->world, object, name, &error), &error);
}

bool edit_visibility(document *doc, cd_object object) {
    cd_error error;
    object_list all = is_selected(doc, object) ? doc->selection.objects : (object_list){&object, 1};
    bool active = cd_object_is_active(doc->world, object), ok = true;
    history_begin(doc, active ? "Hide" : "Show");
    for (size_t i = 0; ok && i < all.count; i++)
        ok = history_note_object(doc, all.items[i], &error) &&
             cd_object_set_active(doc->world, all.items[i], !active, &error);
    return history_finish(doc, ok, &error);
}

bool edit_layers(document *doc, uint32_t layers, uint32_t changed) {
    cd_error error;
    bool ok = true;
    history_begin(doc, "Change layers");
    for (size_t i = 0; ok && i < doc->selection.objects.count; i++) {
        cd_object object = doc->selection.objects.items[i];
        uint32_t wanted = (cd_object_get_layers(doc->world, object) & ~changed) | (layers & changed);
        ok = history_note_object(doc, object, &error) && cd_object_set_layers(doc->world, object, wanted, &error);
    }
    return history_finish(doc, ok, &error);
}

bool edit_label(document *doc, uint32_t label) {
    cd_error error;
    const object_list *all = &doc->selection.objects;
    bool ok = true;
    history_begin(doc, "Change label");
    for (size_t i = 0; ok && i < all->count; i++)
        ok = history_note_object(doc, all->items[i], &error) &&
             cd_object_set_label(doc->world, all->items[i], label, &error);
    return history_finish(doc, ok, &error);
}

bool edit_main_camera(document *doc, cd_object object, bool is_main) {
    cd_error error;
    history_begin(doc, "Change main camera");
    bool ok = history_note_object(doc, object, &error) &&
              cd_world_set_main_camera(doc->world, is_main ? object : CD_NO_OBJECT, &error);
    return history_finish(doc, ok, &error);
}

bool transform_object(document *doc, cd_object object, const cd_transform *transform, bool only_moved,
                      cd_error *error) {
    return history_note_object(doc, object, error) &&
           (only_moved ? cd_object_set_position(doc->world, object, transform->position, error)
                       : cd_object_set_transform(doc->world, object, transform, error));
}

cd_cast_hit cast_past_selection(const document *doc, cd_ray ray) {
    cd_cast_hit hit = {0};
    cd_cast_filter filter = {.ignore = doc->selected};
    for (int i = 0; i < MOST_SKIPPED && cd_world_cast_ray(doc->world, ray, &filter, &hit, NULL); i++) {
        if (!(filter.ignore = find_selected_above(doc, hit.object)).id)
            return hit;
        ray.origin = cd_vec3_add(hit.point, cd_vec3_scale(cd_vec3_normalize(ray.direction), SKIN));
    }
    return (cd_cast_hit){0};
}

/* The ray starts at the object's middle, so that one which has sunk into the floor comes up. */
bool edit_drop(document *doc) {
    cd_error error;
    const object_list *tops = get_selected_tops(doc);
    bool ok = true;
    history_begin(doc, "Drop to the surface");
    for (size_t i = 0; ok && i < tops->count; i++) {
        cd_vec3 place = cd_object_get_world_position(doc->world, tops->items[i]);
        cd_box bounds = cd_object_get_bounds(doc->world, tops->items[i]);
        bounds = cd_box_is_empty(bounds) ? (cd_box){place, place} : bounds;
        cd_vec3 start = cd_vec3_add(cd_box_get_center(bounds), (cd_vec3){0, SKIN, 0});
        place.y += cast_past_selection(doc, (cd_ray){start, {0, -1, 0}}).point.y - bounds.min.y;
        ok = history_note_object(doc, tops->items[i], &error) &&
             cd_object_set_world_position(doc->world, tops->items[i], place, &error);
    }
    return history_finish(doc, ok, &error);
}
