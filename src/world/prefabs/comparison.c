/* Listing what an instance has changed, by the rules by which scene files save it. */
#include "world/prefabs/comparison.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

uint64_t cd_difference_hash(cd_difference d) {
    const uint64_t words[] = {d.kind, d.object.id, d.component.id, d.index};
    bool is_named = d.name && d.kind <= CD_DIFFERENCE_FIELD;
    return cd_hash_bytes(cd_hash_bytes(CD_HASH_START, words, sizeof words), d.name, is_named ? strlen(d.name) : 0);
}

cd_difference cd_difference_of_field(const cd_component_record *record, const cd_field *field) {
    return (cd_difference){CD_DIFFERENCE_FIELD,
                           {record->node->handle},
                           {record->handle},
                           record->class->type == &cd_unknown_component_type ? "fields" : field->name};
}

const cd_field *cd_difference_get_field(const cd_world *world, const cd_difference *difference) {
    const cd_component_record *record = cd_component_record_get(world, difference->component.id);
    return record && difference->kind == CD_DIFFERENCE_FIELD
               ? cd_fields_find(record->class->whole.fields, difference->name)
               : NULL;
}

/* Each function that takes a comparison is false where memory runs out. */
static bool add(cd_comparison *c, cd_difference difference) {
    size_t count = c->differences.count;
    return (count > 0 && cd_difference_hash(c->differences.items[count - 1]) == cd_difference_hash(difference)) ||
           cd_array_push(&c->differences, difference);
}

static bool compare_properties(cd_comparison *c, const cd_node *node, const cd_node *base, bool is_root) {
    cd_difference difference = {CD_DIFFERENCE_PROPERTY, {node->handle}, .name = "name"};
    bool differ[CD_PLACEMENT_FIELD_COUNT] = {0};
    bool ok = is_root || strcmp(cd_node_get_name(node), cd_node_get_name(base)) == 0 || add(c, difference);
    cd_scene_compare_placements(node, base, differ);
    for (int i = 0; ok && i < CD_PLACEMENT_FIELD_COUNT; i++) {
        const cd_field *field = &cd_placement_fields[i];
        bool places =
            field->type == CD_TYPE_QUAT || field->type == CD_TYPE_MATRIX || strcmp(field->name, "position") == 0;
        difference.name = field->name;
        ok = !differ[i] || (is_root && places) || add(c, difference);
    }
    return ok;
}

static bool compare_components(cd_comparison *c, const cd_scene_writer *writer, const cd_node *node,
                               const cd_node *base) {
    cd_component_record *rest = base->components;
    cd_object object = {node->handle};
    bool ok = true;
    CD_FOR_EACH_SAVED(record, node) {
        const cd_component_record *match = cd_scene_match_next(&rest, record);
        cd_difference difference = {match ? CD_DIFFERENCE_ENABLED : CD_DIFFERENCE_ADDED_COMPONENT,
                                    object,
                                    {record->handle},
                                    cd_scene_get_type_name(record)};
        ok = ok && ((match && match->enabled == record->enabled) || add(c, difference)) &&
             (!match || cd_lookup_set(&c->matches, match->handle, record->handle));
        cd_fields fields = record->class->whole.fields;
        for (uint32_t i = 0; ok && match && i < fields.count; i++)
            ok = cd_scene_is_same_field(writer, writer->members.items, &fields.items[i], record, match) ||
                 add(c, cd_difference_of_field(record, &fields.items[i]));
    }
    CD_FOR_EACH_SAVED(record, base) {
        ok = ok &&
             (cd_lookup_get(&c->matches, record->handle) ||
              add(c, (cd_difference){CD_DIFFERENCE_REMOVED_COMPONENT, object, .name = cd_scene_get_type_name(record),
                                     .index = cd_pool_slot(record->handle)}));
    }
    return ok;
}

static bool compare_children(cd_comparison *c, const cd_scene_writer *writer, const cd_node *node) {
    uint32_t last = 0;
    bool ok = true, in_order = true;
    for (const cd_node *child = node->first_child; ok && child; child = child->next) {
        const cd_scene_member *member = cd_scene_find_member(writer, child);
        uint32_t index = child->unsaved ? last : member ? member->index : UINT32_MAX;
        in_order &= index >= last;
        last = index;
        ok = member || child->unsaved ||
             add(c, (cd_difference){CD_DIFFERENCE_ADDED_OBJECT, {child->handle}, .name = cd_node_get_name(child)});
    }
    return ok && (in_order || add(c, (cd_difference){CD_DIFFERENCE_PROPERTY, {node->handle}, .name = "order"}));
}

static bool compare(cd_comparison *c, const cd_scene_writer *writer) {
    bool ok =
        (c->members = calloc(c->original->members.count, sizeof *c->members)) && cd_array_reserve(&c->differences, 1);
    for (uint32_t i = 0; ok && i < c->original->members.count; i++) {
        const cd_prefab_member *member = &c->original->members.items[i];
        const cd_node *node = cd_scene_find_in_place(writer, writer->members.items, i);
        c->members[i].id = node ? node->handle : 0;
        if (node)
            ok = compare_properties(c, node, member->node, i == 0) &&
                 compare_components(c, writer, node, member->node) && compare_children(c, writer, node);
        else if (c->members[member->parent].id)
            ok = add(c, (cd_difference){CD_DIFFERENCE_REMOVED_OBJECT, c->members[member->parent],
                                        .name = cd_node_get_name(member->node), .index = i});
    }
    return ok;
}

bool cd_comparison_begin(cd_comparison *c, cd_world *world, cd_object instance, cd_error *error) {
    *c = (cd_comparison){world};
    const cd_object *members;
    const cd_node *root = cd_node_require(world, instance, error);
    if (!root)
        return false;
    if (!(c->original = cd_node_get_original(world, root, &members)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the object \"%s\" is not an instance of a prefab",
                       cd_node_get_name(root));
    cd_scene_writer writer = {world, "", .top = root};
    bool ok = (cd_scene_list_instance(&writer, root) || cd_fail_memory(error)) &&
              (writer.members.count > 0 ||
               cd_fail(error, CD_ERROR_FILE, "%s: the prefab, or one within it, is gone", c->original->location)) &&
              (compare(c, &writer) || cd_fail_memory(error));
    free(writer.members.items);
    free(writer.member_places.entries);
    return ok;
}

void cd_comparison_end(cd_comparison *c) {
    free(c->members);
    free(c->matches.entries);
    free(c->differences.items);
    free(c->kept.entries);
}

cd_difference *cd_prefab_list_differences(cd_world *world, cd_object instance, size_t *count, cd_error *error) {
    if (!cd_given(error, count))
        return NULL;
    cd_comparison c;
    cd_difference *list = cd_comparison_begin(&c, world, instance, error) ? c.differences.items : NULL;
    *count = list ? c.differences.count : 0;
    c.differences.items = list ? NULL : c.differences.items;
    cd_comparison_end(&c);
    return list;
}
