/* Copies an object and all below it. All are built before any is woken. */
#include "base/error.h"
#include "world/animation/animator.h"
#include "world/scene_file/scene_file.h"

#include <candela/camera.h>

#include <stdlib.h>
#include <string.h>

static bool copy_component(cd_world *world, const cd_component_record *original, cd_node *node, cd_copies *map,
                           cd_error *error) {
    cd_class *class = cd_class_share(world, original->class, error);
    cd_component_record *copy = class ? cd_component_record_create(world, node, class, NULL, error) : NULL;
    if (!copy)
        return false;
    copy->enabled = original->enabled;
    cd_fields fields = copy->class->whole.fields;
    for (uint32_t i = 0; i < fields.count; i++) {
        size_t offset = fields.items[i].offset;
        memcpy((char *)copy->data + offset, (const char *)original->data + offset, fields.items[i].size);
    }
    if (class->role == CD_ROLE_TEXT) /* the copy shares its mesh until either changes */
        cd_text_share(copy, original);
    const cd_object *members;
    const cd_original *prefab =
        map->from && class->role == CD_ROLE_PREFAB ? cd_node_get_original(map->from, original->node, &members) : NULL;
    if (prefab && !(((cd_prefab *)copy->data)->reading = cd_world_share_original(world, prefab, error)))
        return false;
    return cd_component_record_commit(world, copy, error) &&
           (cd_lookup_set(&map->components, original->handle, copy->handle) || cd_fail_memory(error));
}

static bool copy_node(cd_world *world, const cd_node *original, bool is_prefab, cd_node *copy, cd_copies *map,
                      cd_error *error) {
    cd_matrix matrix = cd_node_get_matrix(original);
    copy->local = original->local;
    copy->label = original->label;
    copy->file_id = map->keeps_ids ? original->file_id : 0;
    cd_node_init_active(copy, original->active);
    cd_node_set_layers(world, copy, original->layers);
    bool ok = !original->shear || cd_node_set_matrix(world, copy, &matrix, error);
    for (const cd_component_record *record = original->components; ok && record; record = record->next)
        ok = (is_prefab && record->class->role == CD_ROLE_PREFAB) || copy_component(world, record, copy, map, error);
    return ok && (cd_lookup_set(&map->objects, original->handle, copy->handle) || cd_fail_memory(error));
}

void cd_field_redirect(const cd_field *field, void *data, const cd_copies *map) {
    if (field->type != CD_TYPE_OBJECT && field->type != CD_TYPE_COMPONENT)
        return;
    cd_list values = cd_field_get_values(field, data);
    uint64_t *handles = (uint64_t *)values.items;
    for (uint32_t k = 0; k < values.count; k++) {
        uint64_t copy = cd_lookup_get(field->type == CD_TYPE_OBJECT ? &map->objects : &map->components, handles[k]);
        handles[k] = copy || map->from ? copy : handles[k];
    }
}

static bool build_tree(cd_world *world, const cd_node *source, bool is_prefab, cd_node *top, cd_copies *map,
                       cd_error *error) {
    bool ok = copy_node(world, source, is_prefab, top, map, error);
    for (const cd_node *node = ok ? cd_node_next(source, source) : NULL; ok && node;) {
        if (node == top || (map->from && node->unsaved)) { /* the copy may go below its own original */
            node = cd_node_skip(node, source);
            continue;
        }
        cd_node *above = cd_node_get(world, (cd_object){cd_lookup_get(&map->objects, node->parent->handle)});
        cd_node *copy = cd_node_create(world, above, node->name, error);
        ok = copy && copy_node(world, node, is_prefab, copy, map, error);
        node = cd_node_next(node, source);
    }
    return ok;
}

static bool link_tree(cd_world *world, const cd_node *top, const cd_copies *map, cd_error *error) {
    bool ok = true;
    for (const cd_node *node = top; ok && node; node = cd_node_next(node, top))
        for (cd_component_record *record = node->components; ok && record; record = record->next) {
            for (uint32_t i = 0; i < record->class->whole.fields.count; i++)
                cd_field_redirect(&record->class->whole.fields.items[i], record->data, map);
            ok = record->class->role != CD_ROLE_ANIMATOR || cd_animator_separate_materials(world, record, error);
        }
    return ok;
}

bool cd_node_copy_tree(cd_world *world, const cd_node *source, bool is_prefab, cd_node *top, cd_copies *map,
                       cd_error *error) {
    return build_tree(world, source, is_prefab, top, map, error) && link_tree(world, top, map, error);
}

static bool copy_children(cd_world *world, cd_node *under, const cd_node *source, cd_handles *tops, cd_copies *map,
                          cd_error *error) {
    bool ok = true;
    for (const cd_node *child = source->first_child; ok && child; child = child->next) {
        if (child->unsaved)
            continue;
        cd_node *top = cd_array_reserve(tops, tops->count + 1) || cd_fail_memory(error)
                           ? cd_node_create(world, under, child->name, error)
                           : NULL;
        if (top)
            tops->items[tops->count++] = top->handle;
        ok = top && build_tree(world, child, false, top, map, error);
    }
    for (size_t i = 0; ok && i < tops->count; i++)
        ok = link_tree(world, cd_node_get(world, (cd_object){tops->items[i]}), map, error);
    return ok;
}

bool cd_world_copy(cd_world *world, cd_object parent, const cd_world *from, cd_object top, cd_error *error) {
    cd_node *under =
        cd_given(error, world) && cd_given(error, from) ? cd_node_require_parent(world, parent, error) : NULL;
    const cd_node *source = under ? cd_node_require_parent(from, top, error) : NULL;
    if (!source)
        return false;
    if (from == world || from->assets != world->assets)
        return cd_fail(error, CD_ERROR_ARGUMENT, "objects are copied from another world of the same engine");
    cd_copies map = {.from = from,
                     .keeps_ids = !top.id && !cd_scene_next_saved(&(cd_scene_writer){.top = &world->root}, NULL)};
    cd_handles tops = {0};
    bool ok = copy_children(world, under, source, &tops, &map, error);
    if (ok && map.keeps_ids)
        world->clock = from->clock;
    if (ok && !cd_world_get_main_camera(world).id)
        cd_world_set_main_camera(world, (cd_object){cd_lookup_get(&map.objects, from->main_camera.id)}, NULL);
    for (size_t i = 0; i < tops.count; i++) {
        cd_node *node = cd_node_get(world, (cd_object){tops.items[i]}); /* an earlier awake may have destroyed it */
        if (node)
            ok = cd_node_finish(world, node, ok, error).id != 0;
    }
    free(tops.items);
    free(map.objects.entries);
    free(map.components.entries);
    return ok;
}

cd_object cd_object_instantiate(cd_world *world, cd_object original, cd_object parent, cd_error *error) {
    const cd_node *source = cd_node_require(world, original, error);
    cd_node *under = source ? cd_node_require_parent(world, parent, error) : NULL;
    cd_node *top = under ? cd_node_create(world, under, source->name, error) : NULL;
    cd_copies map = {0};
    bool ok = top && cd_node_copy_tree(world, source, false, top, &map, error);
    free(map.objects.entries);
    free(map.components.entries);
    return cd_node_finish(world, top, ok, error);
}
