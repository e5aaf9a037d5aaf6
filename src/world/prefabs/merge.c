/* Changes an instance in place, so that its objects and components keep their handles. Callbacks may destroy anything,
 * so each step finds its nodes anew. */
#include "base/error.h"
#include "world/animation/animator.h"
#include "world/prefabs/comparison.h"

#include <stdlib.h>
#include <string.h>

typedef struct merge {
    const cd_comparison *c;
    cd_world *world;
    const cd_original *wanted;
    cd_object *members; /* this and the next have an entry for each member of `wanted` */
    uint32_t *earlier;  /* its index in the comparison's reading; CD_NONE for an object that is new */
    cd_copies map;      /* from the handles of `wanted` to the instance's */
} merge;

static bool keeps(const merge *m, cd_difference difference) {
    return cd_lookup_get(&m->c->kept, cd_difference_hash(difference)) != 0;
}

static uint64_t hash_key(const cd_original *original, size_t index) {
    const char *key = original->members.items[index].key;
    return cd_hash_bytes(CD_HASH_START, key, index > 0 ? strlen(key) : 0);
}

/* An object whose new parent used to lie below it counts as new, so that the two never have to change places. */
static bool was_above(const merge *m, uint32_t old, uint32_t parent) {
    for (uint32_t above = m->earlier[parent]; above != CD_NONE; above = m->c->original->members.items[above].parent)
        if (above == old)
            return true;
    return false;
}

static bool place_member(merge *m, uint32_t index, uint32_t old, cd_error *error) {
    const cd_prefab_member *member = &m->wanted->members.items[index];
    cd_object own = old != CD_NONE ? m->c->members[old] : CD_NO_OBJECT, parent = m->members[member->parent];
    cd_node *under = cd_node_get(m->world, parent), *node = cd_node_get(m->world, own);
    if (!under || (old != CD_NONE &&
                   keeps(m, (cd_difference){CD_DIFFERENCE_REMOVED_OBJECT,
                                            m->c->members[m->c->original->members.items[old].parent], .index = old})))
        return true;
    if (node && !was_above(m, old, member->parent)) {
        m->members[index] = own;
        m->earlier[index] = old;
        return node->parent == under || cd_object_set_parent(m->world, own, parent, CD_KEEP_LOCAL, error);
    }
    node = cd_node_create(m->world, under, NULL, error);
    m->members[index].id = node ? node->handle : 0;
    return node != NULL;
}

static bool place_members(merge *m, cd_error *error) {
    cd_lookup by_key = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < m->c->original->members.count; i++)
        ok = cd_lookup_set(&by_key, hash_key(m->c->original, i), i + 1) || cd_fail_memory(error);
    m->members[0] = m->c->members[0];
    for (uint32_t i = 0; ok && i < m->wanted->members.count; i++) {
        m->earlier[i] = i > 0 ? CD_NONE : 0;
        ok = (i == 0 || place_member(m, i, (uint32_t)cd_lookup_get(&by_key, hash_key(m->wanted, i)) - 1, error)) &&
             (!m->members[i].id ||
              cd_lookup_set(&m->map.objects, m->wanted->members.items[i].node->handle, m->members[i].id) ||
              cd_fail_memory(error));
    }
    free(by_key.entries);
    return ok;
}

static const cd_component_record *find_namesake(const cd_node *node, const cd_component_record *record) {
    return node ? cd_scene_find_namesake(node, cd_scene_get_type_name(record), cd_scene_count_namesakes_before(record))
                : NULL;
}

/* Moves a component to a link at or before its own, and gives the link after it. */
static cd_component_record **move_up(cd_component_record *record, cd_component_record **to) {
    cd_component_record **link = to;
    while (*link != record)
        link = &(*link)->next;
    *link = record->next;
    record->next = *to;
    *to = record;
    return &record->next;
}

/* The prefab's components come first, in its order. */
static bool place_components(merge *m, uint32_t index, cd_error *error) {
    const cd_node *base = m->wanted->members.items[index].node;
    const cd_node *old = m->earlier[index] != CD_NONE ? m->c->original->members.items[m->earlier[index]].node : NULL;
    for (const cd_component_record *record = old ? old->components : NULL; record; record = record->next)
        if (!find_namesake(base, record))
            cd_component_destroy(m->world, (cd_component){cd_lookup_get(&m->c->matches, record->handle)}, NULL);
    cd_node *node = cd_node_get(m->world, m->members[index]);
    if (!node)
        return true;
    cd_component_record **link = &node->components;
    CD_FOR_EACH_SAVED(record, base) {
        const cd_component_record *before = find_namesake(old, record);
        if (before && keeps(m, (cd_difference){CD_DIFFERENCE_REMOVED_COMPONENT, m->members[index],
                                               .index = cd_pool_slot(before->handle)}))
            continue;
        cd_component_record *own =
            before ? cd_component_record_get(m->world, cd_lookup_get(&m->c->matches, before->handle)) : NULL;
        cd_class *class = cd_class_share(m->world, record->class, error);
        if (!class || (!own && !(own = cd_component_record_create(m->world, node, class, NULL, error))))
            return false;
        if (!cd_lookup_set(&m->map.components, record->handle, own->handle))
            return cd_fail_memory(error);
        link = move_up(own, link);
    }
    m->world->order_stale = m->world->firsts_stale = true;
    return true;
}

static bool take_fields(const merge *m, const cd_component_record *base, cd_error *error) {
    cd_component_record *own = cd_component_record_get(m->world, cd_lookup_get(&m->map.components, base->handle));
    if (!own || own->class->type != base->class->type)
        return true;
    cd_fields fields = own->class->whole.fields;
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++)
        if (!keeps(m, cd_difference_of_field(own, field)))
            memcpy((char *)own->data + field->offset, (const char *)base->data + field->offset, field->size);
    if (!cd_component_record_commit(m->world, own, error))
        return false;
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++)
        if (!keeps(m, cd_difference_of_field(own, field)))
            cd_field_redirect(field, own->data, &m->map);
    cd_component component = {own->handle};
    return (own->class->role != CD_ROLE_ANIMATOR || cd_animator_separate_materials(m->world, own, error)) &&
           (keeps(m, (cd_difference){CD_DIFFERENCE_ENABLED, {own->node->handle}, component}) ||
            cd_component_set_enabled(m->world, component, base->enabled, error));
}

static bool takes(const merge *m, cd_object object, const char *property) {
    return !keeps(m, (cd_difference){CD_DIFFERENCE_PROPERTY, object, .name = property});
}

static bool take_transform(const merge *m, cd_node *node, const cd_node *base, bool is_root, cd_error *error) {
    cd_object object = {node->handle};
    if (!takes(m, object, "matrix") || (is_root && node->shear))
        return true;
    bool turns = !is_root && takes(m, object, "rotation"), scales = takes(m, object, "scale");
    node->local = (cd_transform){!is_root && takes(m, object, "position") ? base->local.position : node->local.position,
                                 turns ? base->local.rotation : node->local.rotation,
                                 scales ? base->local.scale : node->local.scale};
    free(node->shear);
    node->shear = NULL;
    cd_node_invalidate(m->world, node);
    if (!base->shear || !turns || !scales)
        return true;
    cd_matrix matrix = cd_node_get_matrix(base);
    cd_vec3 position = node->local.position;
    return cd_node_set_matrix(m->world, node, &matrix, error) &&
           cd_object_set_position(m->world, object, position, error);
}

static bool take_properties(const merge *m, uint32_t index, cd_error *error) {
    const cd_prefab_member *member = &m->wanted->members.items[index];
    const cd_node *base = member->node;
    cd_object object = m->members[index];
    cd_node *node = cd_node_get(m->world, object);
    if (!node)
        return true;
    if (index > 0 && takes(m, m->members[member->parent], "order"))
        cd_object_set_sibling_index(m->world, object, 0, NULL);
    if (takes(m, object, "layers"))
        cd_node_set_layers(m->world, node, base->layers);
    if (takes(m, object, "label"))
        cd_object_set_label(m->world, object, base->label, NULL);
    return (index == 0 || !takes(m, object, "name") ||
            cd_object_set_name(m->world, object, cd_node_get_name(base), error)) &&
           take_transform(m, node, base, index == 0, error) &&
           (!takes(m, object, "active") || cd_object_set_active(m->world, object, base->active, error));
}

static void discard(cd_world *world, cd_object object, cd_object bin) {
    if (!bin.id || !cd_object_set_parent(world, object, bin, CD_KEEP_LOCAL, NULL))
        cd_object_destroy(world, object, NULL);
}

/* What the scene has added to an object that the prefab has lost moves to the root, as it does in loading. */
static bool discard_rest(const merge *m, cd_object bin, cd_error *error) {
    const cd_comparison *c = m->c;
    cd_lookup staying = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < m->wanted->members.count; i++)
        ok = !m->members[i].id || cd_lookup_set(&staying, m->members[i].id, 1) || cd_fail_memory(error);
    for (const cd_difference *each = c->differences.items; ok && each < c->differences.items + c->differences.count;
         each++) {
        if (each->kind == CD_DIFFERENCE_ADDED_COMPONENT && !keeps(m, *each))
            cd_component_destroy(m->world, each->component, NULL);
        else if (each->kind == CD_DIFFERENCE_ADDED_OBJECT && !keeps(m, *each))
            discard(m->world, each->object, bin);
        else if (each->kind == CD_DIFFERENCE_ADDED_OBJECT &&
                 !cd_lookup_get(&staying, cd_object_get_parent(m->world, each->object).id))
            cd_object_set_parent(m->world, each->object, m->members[0], CD_KEEP_WORLD, NULL);
    }
    for (size_t i = 1; ok && i < c->original->members.count; i++)
        if (c->members[i].id && !cd_lookup_get(&staying, c->members[i].id) &&
            cd_lookup_get(&staying, cd_object_get_parent(m->world, c->members[i]).id))
            discard(m->world, c->members[i], bin);
    free(staying.entries);
    return ok;
}

bool cd_comparison_merge(const cd_comparison *c, const cd_original *wanted, cd_object bin, cd_error *error) {
    uint32_t count = (uint32_t)wanted->members.count;
    merge m = {c,
               c->world,
               wanted,
               calloc(count, sizeof *m.members),
               calloc(count, sizeof *m.earlier),
               {.from = wanted->world}};
    bool ok =
        ((m.members && m.earlier) || cd_fail_memory(error)) && place_members(&m, error) && discard_rest(&m, bin, error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = place_components(&m, i, error);
    for (uint32_t i = 0; ok && i < count; i++)
        for (const cd_component_record *record = wanted->members.items[i].node->components; ok && record;
             record = record->next)
            ok = take_fields(&m, record, error);
    for (uint32_t i = count; ok && i > 0; i--) /* from the last, since each goes before its siblings */
        ok = take_properties(&m, i - 1, error);
    cd_node *root = ok ? cd_node_require(m.world, m.members[0], error) : NULL;
    ok = root && cd_node_mark_instance(m.world, root, wanted, m.members, error) && cd_node_wake(m.world, root, error);
    free(m.members);
    free(m.earlier);
    free(m.map.objects.entries);
    free(m.map.components.entries);
    return ok;
}
