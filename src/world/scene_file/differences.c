/* What an instance has that its prefab does not. An object that has left its place in the prefab is saved as an
 * ordinary one, and its member as removed. */
#include "base/error.h"
#include "base/os/path.h"
#include "base/reflect.h"
#include "world/scene_file/scene_file.h"

#include <candela/system.h>

#include <stdlib.h>
#include <string.h>

const cd_scene_member *cd_scene_find_member(const cd_scene_writer *writer, const cd_node *node) {
    uint64_t place = node ? cd_lookup_get(&writer->member_places, node->handle) : 0;
    return place ? &writer->members.items[place - 1] : NULL;
}

const cd_node *cd_scene_find_in_place(const cd_scene_writer *writer, const cd_scene_member *instance, uint32_t index) {
    const cd_node *node = cd_node_get(writer->world, instance->members[index]);
    const cd_scene_member *found = cd_scene_find_member(writer, node);
    return found && found->root == instance->root && found->index == index ? node : NULL;
}

static const cd_node *get_node(const cd_scene_writer *writer, const cd_scene_member *member) {
    return cd_node_get(writer->world, member->members[member->index]);
}

static const cd_node *get_base(const cd_scene_member *member) {
    return member->original->members.items[member->index].node;
}

cd_component_record *cd_scene_match_next(cd_component_record **rest, const cd_component_record *record) {
    cd_component_record *match = *rest;
    while (match && (match->class->type != record->class->type ||
                     strcmp(cd_scene_get_type_name(match), cd_scene_get_type_name(record)) != 0))
        match = match->next;
    *rest = match ? match->next : NULL;
    return match;
}

static bool same_component(const cd_scene_writer *writer, const cd_scene_member *member, uint64_t own, uint64_t base) {
    const cd_component_record *mine = cd_component_record_get(writer->world, own);
    const cd_component_record *theirs = cd_component_record_get(member->original->world, base);
    if (!mine || !theirs)
        return !mine && !theirs;
    uint32_t index = (uint32_t)cd_lookup_get(&member->original->indices, theirs->node->handle) - 1;
    if (cd_scene_find_in_place(writer, member, index) != mine->node)
        return false;
    cd_component_record *rest = theirs->node->components;
    CD_FOR_EACH_SAVED(record, mine->node) {
        const cd_component_record *match = cd_scene_match_next(&rest, record);
        if (record == mine)
            return match == theirs;
    }
    return false;
}

static bool same_handle(const cd_scene_writer *writer, const cd_scene_member *member, cd_type type, uint64_t own,
                        uint64_t base) {
    if (cd_type_is_asset(type))
        return own == base && cd_original_has_asset(member->original, own);
    if (type == CD_TYPE_COMPONENT)
        return same_component(writer, member, own, base);
    uint64_t place = cd_lookup_get(&member->original->indices, base);
    return cd_node_get(writer->world, (cd_object){own}) ==
           (place ? cd_scene_find_in_place(writer, member, (uint32_t)place - 1) : NULL);
}

bool cd_scene_is_same_field(const cd_scene_writer *writer, const cd_scene_member *member, const cd_field *field,
                            const cd_component_record *record, const cd_component_record *base) {
    cd_list own = cd_field_get_values(field, record->data), theirs = cd_field_get_values(field, base->data);
    if (own.count != theirs.count || own.count == 0)
        return own.count == theirs.count;
    if (field->type == CD_TYPE_TEXT)
        return strncmp(own.items, theirs.items, own.count) == 0;
    if (field->type < CD_TYPE_OBJECT)
        return memcmp(own.items, theirs.items, own.count * cd_type_get_size(field->type)) == 0;
    for (uint32_t i = 0; i < own.count; i++)
        if (!same_handle(writer, member, field->type, ((const uint64_t *)own.items)[i],
                         ((const uint64_t *)theirs.items)[i]))
            return false;
    return true;
}

static bool same_fields(const cd_scene_writer *writer, const cd_scene_member *member, const cd_component_record *record,
                        const cd_component_record *base) {
    cd_fields fields = record->class->whole.fields;
    for (uint32_t i = 0; i < fields.count; i++)
        if (!cd_scene_is_same_field(writer, member, &fields.items[i], record, base))
            return false;
    return true;
}

void cd_scene_compare_placements(const cd_node *node, const cd_node *base, bool differ[CD_PLACEMENT_FIELD_COUNT]) {
    cd_scene_placement a = {0, node->active, node->local, cd_node_get_matrix(node), node->layers, node->label};
    cd_scene_placement b = {0, base->active, base->local, cd_node_get_matrix(base), base->layers, base->label};
    for (int i = 1; i < CD_PLACEMENT_FIELD_COUNT; i++) {
        const cd_field *field = &cd_placement_fields[i];
        differ[i] = false;
        for (size_t k = 0; k < cd_type_get_width(field->type); k++)
            differ[i] |= cd_type_get_number(field->type, (const char *)&a + field->offset, k) !=
                         cd_type_get_number(field->type, (const char *)&b + field->offset, k);
        if (field->type == CD_TYPE_MATRIX)
            differ[i] &= node->shear != NULL;
        else if (field->type == CD_TYPE_VEC3 || field->type == CD_TYPE_QUAT)
            differ[i] = !node->shear && (differ[i] || base->shear);
    }
}

/* Whether a prefab's file is gone, or it reads the one that is being written. A reference to it would not open. */
static bool reads_target(const cd_scene_writer *writer, const cd_original *original) {
    const cd_prefabs *nested = original->world->prefabs;
    cd_path_info own = cd_system_examine_file(original->location), target = cd_system_examine_file(writer->location);
    bool reads = !own.exists || (target.exists && own.identity == target.identity);
    for (size_t i = 0; !reads && i < nested->originals.count; i++)
        reads = reads_target(writer, nested->originals.items[i]);
    return reads;
}

static bool is_listed(const cd_scene_writer *writer, const cd_node *node) {
    return cd_lookup_get(&writer->member_places, node->handle) != 0;
}

static bool add_member(cd_scene_writer *writer, cd_scene_member member) {
    return cd_array_push(&writer->members, member) &&
           cd_lookup_set(&writer->member_places, member.members[member.index].id, writer->members.count);
}

void cd_scene_take_ids(const cd_scene_writer *writer, cd_scene_member member) {
    uint32_t last = 0;
    for (cd_node *node = NULL; (node = cd_scene_next_saved(writer, node));)
        node->file_id = 0;
    for (member.index = 0; member.index < member.original->members.count; member.index++) {
        const cd_prefab_member *base = &member.original->members.items[member.index];
        cd_node *node = (cd_node *)get_node(writer, &member);
        last = CD_MAX(last, base->node->file_id);
        if (node && cd_node_is_within(node, member.root))
            node->file_id = base->node->file_id;
    }
    for (cd_node *node = NULL; (node = cd_scene_next_saved(writer, node));) /* nor is a lost one's id used again */
        node->file_id = node->file_id ? node->file_id : ++last;
}

bool cd_scene_list_instance(cd_scene_writer *writer, const cd_node *root) {
    cd_scene_member member = {.root = root};
    member.original = is_listed(writer, root) ? NULL : cd_node_get_original(writer->world, root, &member.members);
    if (!member.original)
        return true;
    if (reads_target(writer, member.original)) {
        if (root == writer->top && writer->location[0])
            cd_scene_take_ids(writer, member);
        return true;
    }
    bool ok = add_member(writer, member);
    for (member.index = 1; ok && member.index < member.original->members.count; member.index++) {
        const cd_node *node = get_node(writer, &member);
        if (node && !node->unsaved && !is_listed(writer, node) &&
            node->parent ==
                cd_scene_find_in_place(writer, &member, member.original->members.items[member.index].parent))
            ok = add_member(writer, member);
    }
    return ok;
}

static bool need_entry(cd_scene_writer *writer, const cd_node *node) {
    return cd_lookup_set(&writer->ids, node->handle, 1);
}

/* A member that something names needs an id. */
static bool need_named(cd_scene_writer *writer, const cd_field *field, const void *data) {
    cd_list values = cd_field_get_values(field, data);
    bool ok = true;
    for (uint32_t i = 0; ok && (field->type == CD_TYPE_OBJECT || field->type == CD_TYPE_COMPONENT) && i < values.count;
         i++) {
        cd_object object = {((const uint64_t *)values.items)[i]};
        if (field->type == CD_TYPE_COMPONENT)
            object = cd_component_get_object(writer->world, (cd_component){object.id});
        const cd_node *node = cd_node_get(writer->world, object);
        ok = !cd_scene_find_member(writer, node) || need_entry(writer, node);
    }
    return ok;
}

static bool plan_components(cd_scene_writer *writer, const cd_node *node, const cd_scene_member *member,
                            bool *differs) {
    cd_component_record *rest = member ? get_base(member)->components : NULL;
    bool ok = true;
    CD_FOR_EACH_SAVED(record, node) {
        const cd_component_record *expected = cd_skip_prefab_marks(rest), *base = cd_scene_match_next(&rest, record);
        *differs |= !base || base != expected || base->enabled != record->enabled;
        cd_fields fields = record->class->whole.fields;
        bool whole =
            !base || (record->class->type == &cd_unknown_component_type && !same_fields(writer, member, record, base));
        for (uint32_t i = 0; ok && i < fields.count; i++) {
            if (!whole && cd_scene_is_same_field(writer, member, &fields.items[i], record, base))
                continue;
            *differs = true;
            ok = need_named(writer, &fields.items[i], record->data);
        }
    }
    *differs |= cd_skip_prefab_marks(rest) != NULL;
    return ok;
}

/* The prefab's children come first and in its order, unless each child's entry gives its place. */
static bool plan_children(cd_scene_writer *writer, cd_scene_member *member) {
    const cd_node *node = get_node(writer, member);
    uint32_t last = 0;
    for (const cd_node *child = node->first_child; child; child = child->next) {
        const cd_scene_member *own = cd_scene_find_member(writer, child);
        uint32_t index = child->unsaved ? last : own && own->root == member->root ? own->index : UINT32_MAX;
        member->out_of_order |= index < last;
        last = index;
    }
    bool ok = (last != UINT32_MAX && !member->out_of_order) || need_entry(writer, node);
    for (const cd_node *child = node->first_child; ok && member->out_of_order && child; child = child->next)
        ok = child->unsaved || need_entry(writer, child);
    return ok;
}

static bool plan_node(cd_scene_writer *writer, const cd_node *node) {
    cd_scene_member *member = (cd_scene_member *)cd_scene_find_member(writer, node);
    bool placed[CD_PLACEMENT_FIELD_COUNT] = {0};
    bool differs = !member || member->index == 0 || node->handle == writer->world->main_camera.id;
    if (member) {
        cd_scene_compare_placements(node, get_base(member), placed);
        differs |= strcmp(cd_node_get_name(node), cd_node_get_name(get_base(member))) != 0;
    }
    for (int i = 0; i < CD_PLACEMENT_FIELD_COUNT; i++)
        differs |= placed[i];
    return (writer->members.count == 0 || plan_components(writer, node, member, &differs)) &&
           (!member || plan_children(writer, member)) && (!differs || need_entry(writer, node));
}

bool cd_scene_plan_entries(cd_scene_writer *writer) {
    bool ok = true;
    for (const cd_node *node = NULL; ok && writer->world->prefabs && (node = cd_scene_next_saved(writer, node));)
        ok = cd_scene_list_instance(writer, node);
    for (const cd_node *node = NULL; ok && (node = cd_scene_next_saved(writer, node));)
        ok = plan_node(writer, node);
    return ok;
}

static bool write_removed(const cd_scene_writer *writer, const cd_scene_member *instance, json_t *entry,
                          cd_error *error) {
    const cd_original *original = instance->original;
    bool ok = true;
    for (uint32_t i = 1; ok && i < original->members.count; i++) {
        if (cd_scene_find_in_place(writer, instance, i) ||
            !cd_scene_find_in_place(writer, instance, original->members.items[i].parent))
            continue;
        ok = (json_object_get(entry, "removed") || cd_json_put(entry, "removed", json_array(), error)) &&
             json_array_append_new(json_object_get(entry, "removed"), json_string(original->members.items[i].key)) == 0;
    }
    return ok;
}

bool cd_scene_write_membership(cd_scene_writer *writer, const cd_scene_member *member, json_t *entry, cd_error *error) {
    if (member->index > 0)
        return cd_json_put(entry, "instance",
                           json_integer((json_int_t)cd_lookup_get(&writer->ids, member->root->handle)), error) &&
               cd_json_put(entry, "member", json_string(member->original->members.items[member->index].key), error);
    char *path = cd_path_make_relative(member->original->location, writer->location);
    bool ok = cd_json_put(entry, "prefab", path ? cd_json_make_text(path, error) : NULL, error);
    free(path);
    return ok && write_removed(writer, member, entry, error);
}

/* Starts an entry that names a component of the prefab: by its type, and its place among those of that type. */
static json_t *append_change(json_t *components, const cd_component_record *base, cd_error *error) {
    json_t *entry =
        json_pack("{s:s,s:i}", "type", cd_scene_get_type_name(base), "index", cd_scene_count_namesakes_before(base));
    return json_array_append_new(components, entry) == 0 || cd_fail_memory(error) ? entry : NULL;
}

static bool write_removals(json_t *components, cd_component_record *first, const cd_component_record *end,
                           cd_error *error) {
    bool ok = true;
    for (first = cd_skip_prefab_marks(first); ok && first != end; first = cd_skip_prefab_marks(first->next)) {
        if (!cd_scene_get_type_name(first)[0])
            continue;
        json_t *entry = append_change(components, first, error);
        ok = entry && cd_json_put(entry, "removed", json_true(), error);
    }
    return ok;
}

static bool write_change(cd_scene_writer *writer, const cd_scene_member *member, const cd_component_record *record,
                         const cd_component_record *base, json_t *components, cd_error *error) {
    bool same = same_fields(writer, member, record, base);
    if (same && record->enabled == base->enabled)
        return true;
    if (!cd_scene_get_type_name(record)[0]) /* it is a change already */
        return json_array_append_new(components, cd_scene_write_component(writer, record, error)) == 0;
    json_t *entry = append_change(components, base, error);
    bool ok = entry &&
              (record->enabled == base->enabled || cd_json_put(entry, "enabled", json_boolean(record->enabled), error));
    if (!ok || same)
        return ok;
    if (record->class->type == &cd_unknown_component_type) { /* its fields cannot be told apart */
        json_t *whole = cd_scene_write_unknown(writer, record->data, error), *all = json_object_get(whole, "fields");
        ok = whole && (!all || cd_json_put(entry, "fields", json_incref(all), error));
        json_decref(whole);
        return ok;
    }
    ok = cd_json_put(entry, "fields", json_object(), error);
    cd_fields fields = record->class->whole.fields;
    for (const cd_field *field = fields.items; ok && field < fields.items + fields.count; field++)
        ok =
            cd_scene_is_same_field(writer, member, field, record, base) ||
            cd_scene_write_fields(writer, (cd_fields){field, 1}, record->data, json_object_get(entry, "fields"), error);
    return ok;
}

bool cd_scene_write_differences(cd_scene_writer *writer, const cd_scene_member *member, json_t *components,
                                cd_error *error) {
    cd_component_record *rest = get_base(member)->components;
    CD_FOR_EACH_SAVED(record, get_node(writer, member)) {
        cd_component_record *skipped = rest, *base = cd_scene_match_next(&rest, record);
        if (!write_removals(components, skipped, base, error) ||
            !(base ? write_change(writer, member, record, base, components, error)
                   : json_array_append_new(components, cd_scene_write_component(writer, record, error)) == 0))
            return false;
    }
    return write_removals(components, rest, NULL, error);
}
