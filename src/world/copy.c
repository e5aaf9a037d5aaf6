/* Copies an object and all below it. All are built before any is woken. */
#include "base/error.h"
#include "world/animation/animator.h"

#include <stdlib.h>
#include <string.h>

static bool copy_component(cd_world *world, const cd_component_record *original, cd_node *node, cd_copies *map,
                           cd_error *error) {
    cd_class *class = cd_class_require(world, original->class->type, error);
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
    return cd_component_record_commit(world, copy, error) &&
           (cd_lookup_set(&map->components, original->handle, copy->handle) || cd_fail_memory(error));
}

static bool copy_node(cd_world *world, const cd_node *original, bool is_prefab, cd_node *copy, cd_copies *map,
                      cd_error *error) {
    cd_matrix matrix = cd_node_get_matrix(original);
    copy->local = original->local;
    copy->label = original->label;
    cd_node_init_active(copy, original->active);
    cd_node_set_layers(world, copy, original->layers);
    bool ok = !original->shear || cd_node_set_matrix(world, copy, &matrix, error);
    for (const cd_component_record *record = original->components; ok && record; record = record->next)
        ok = (is_prefab && record->class->role == CD_ROLE_PREFAB) || copy_component(world, record, copy, map, error);
    return ok && (cd_lookup_set(&map->objects, original->handle, copy->handle) || cd_fail_memory(error));
}

static void redirect(const cd_component_record *record, const cd_copies *map) {
    cd_fields fields = record->class->whole.fields;
    for (uint32_t i = 0; i < fields.count; i++) {
        cd_type type = fields.items[i].type;
        if (type != CD_TYPE_OBJECT && type != CD_TYPE_COMPONENT)
            continue;
        cd_list values = cd_field_get_values(&fields.items[i], record->data);
        uint64_t *handles = (uint64_t *)values.items;
        for (uint32_t k = 0; k < values.count; k++) {
            uint64_t copy = cd_lookup_get(type == CD_TYPE_OBJECT ? &map->objects : &map->components, handles[k]);
            handles[k] = copy ? copy : handles[k];
        }
    }
}

bool cd_node_copy_tree(cd_world *world, const cd_node *source, bool is_prefab, cd_node *top, cd_copies *map,
                       cd_error *error) {
    bool ok = copy_node(world, source, is_prefab, top, map, error);
    for (const cd_node *node = ok ? cd_node_next(source, source) : NULL; ok && node;) {
        if (node == top) { /* the copy may go below its own original */
            node = cd_node_skip(node, source);
            continue;
        }
        cd_node *above = cd_node_get(world, (cd_object){cd_lookup_get(&map->objects, node->parent->handle)});
        cd_node *copy = cd_node_create(world, above, node->name, error);
        ok = copy && copy_node(world, node, is_prefab, copy, map, error);
        node = cd_node_next(node, source);
    }
    for (const cd_node *node = top; ok && node; node = cd_node_next(node, top))
        for (cd_component_record *record = node->components; ok && record; record = record->next) {
            redirect(record, map);
            ok = record->class->role != CD_ROLE_ANIMATOR || cd_animator_separate_materials(world, record, error);
        }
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
