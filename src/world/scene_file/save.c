/* Writes a world as a scene file, an object at a time. */
#include "base/error.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "world/scene_file/scene_file.h"

#include <candela/camera.h>

#include <stdlib.h>
#include <string.h>

cd_node *cd_scene_next_saved(const cd_scene_writer *writer, const cd_node *node) {
    const cd_node *top = writer->top;
    if (!node && top->parent)
        return (cd_node *)top;
    cd_node *next = cd_node_next(node ? node : top, top);
    while (next && next->unsaved)
        next = cd_node_skip(next, top);
    return next;
}

static cd_node *next_entry(const cd_scene_writer *writer, const cd_node *node) {
    cd_node *next = cd_scene_next_saved(writer, node);
    while (next && !cd_lookup_get(&writer->ids, next->handle))
        next = cd_scene_next_saved(writer, next);
    return next;
}

/* An object keeps the id that it has had in any file, so that adding one renumbers no other. */
static bool give_ids(cd_scene_writer *writer) {
    cd_lookup taken = {0};
    uint32_t last = 0;
    bool ok = cd_scene_plan_entries(writer);
    for (cd_node *node = NULL; ok && (node = next_entry(writer, node));) {
        if (cd_lookup_get(&taken, node->file_id))
            node->file_id = 0;
        ok = !node->file_id || cd_lookup_set(&taken, node->file_id, 1);
        last = CD_MAX(last, node->file_id);
    }
    for (cd_node *node = NULL; ok && (node = next_entry(writer, node));) {
        while (!node->file_id) /* past the highest id, the count starts again and takes the gaps */
            node->file_id = cd_lookup_get(&taken, ++last) ? 0 : last;
        ok = cd_lookup_set(&writer->ids, node->handle, node->file_id);
    }
    free(taken.entries);
    return ok;
}

json_t *cd_scene_write_component(cd_scene_writer *writer, const cd_component_record *record, cd_error *error) {
    const cd_component_type *type = &record->class->whole;
    bool unknown = record->class->type == &cd_unknown_component_type;
    json_t *json = unknown ? cd_scene_write_unknown(writer, record->data, error) : json_object();
    bool ok = json != NULL;
    if (ok && !unknown)
        ok = cd_json_put(json, "type", cd_json_make_text(type->name, error), error) &&
             cd_json_put(json, "fields", json_object(), error) &&
             cd_scene_write_fields(writer, type->fields, record->data, json_object_get(json, "fields"), error);
    if (ok && (record->enabled || cd_json_put(json, "enabled", json_false(), error)))
        return json;
    cd_error_prefix(error, "%s", type->name);
    json_decref(json);
    return NULL;
}

/* What is as in `base`, which is the prefab's object or a new one, is left out. */
static bool write_placement(cd_scene_writer *writer, const cd_node *node, const cd_node *base, bool has_parent,
                            json_t *json, cd_error *error) {
    cd_scene_placement placement = {has_parent ? (uint32_t)cd_lookup_get(&writer->ids, node->parent->handle) : 0,
                                    node->active,
                                    node->local,
                                    cd_node_get_matrix(node),
                                    node->layers,
                                    node->label};
    bool wanted[CD_PLACEMENT_FIELD_COUNT] = {placement.parent != 0};
    cd_scene_compare_placements(node, base, wanted);
    for (int i = 0; i < CD_PLACEMENT_FIELD_COUNT; i++)
        if (wanted[i] &&
            !cd_scene_write_fields(writer, (cd_fields){&cd_placement_fields[i], 1}, &placement, json, error))
            return false;
    return true;
}

static bool write_sibling_index(const cd_scene_writer *writer, const cd_node *node, json_t *json, cd_error *error) {
    const cd_scene_member *parent = cd_scene_find_member(writer, node->parent);
    if (!parent || !parent->out_of_order)
        return true;
    json_int_t index = 0;
    for (const cd_node *before = node->parent->first_child; before != node; before = before->next)
        index += !before->unsaved;
    return cd_json_put(json, "sibling_index", json_integer(index), error);
}

static bool write_components(cd_scene_writer *writer, const cd_node *node, const cd_scene_member *member, json_t *json,
                             cd_error *error) {
    json_t *components = json_array();
    bool ok = components && (!member || cd_scene_write_differences(writer, member, components, error));
    CD_FOR_EACH_SAVED(record, node) {
        ok = ok && (member || json_array_append_new(components, cd_scene_write_component(writer, record, error)) == 0);
    }
    ok = ok && (json_array_size(components) == 0 || cd_json_put(json, "components", json_incref(components), error));
    json_decref(components);
    return ok;
}

static bool print_object(FILE *stream, cd_scene_writer *writer, const cd_node *node, cd_error *error) {
    static const cd_node plain = {.active = true, .local = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}};
    const cd_scene_member *member = cd_scene_find_member(writer, node);
    const cd_node *base = member ? member->original->members.items[member->index].node : &plain;
    const char *name = cd_node_get_name(node);
    json_t *json = json_object();
    bool ok = cd_json_put(json, "id", json_integer(node->file_id), error) &&
              (!member || cd_scene_write_membership(writer, member, json, error)) &&
              ((member && strcmp(name, cd_node_get_name(base)) == 0) ||
               cd_json_put(json, "name", cd_json_make_text(name, error), error)) &&
              write_placement(writer, node, base, !member || member->index == 0, json, error) &&
              write_sibling_index(writer, node, json, error) && write_components(writer, node, member, json, error);
    if (ok)
        cd_json_print(stream, json, 2);
    else
        cd_error_prefix(error, "object \"%s\"", cd_node_get_name(node));
    json_decref(json);
    return ok;
}

typedef struct saving {
    cd_scene_writer *writer;
    const char *path;
} saving;

/* What has its default is left out. */
static void print_clock(FILE *stream, const cd_world *world) {
    const cd_clock usual = CD_DEFAULT_CLOCK;
    for (const cd_field *field = cd_clock_fields; field < cd_clock_fields + CD_CLOCK_FIELD_COUNT; field++) {
        double value = *(const double *)cd_field_get_values(field, &world->clock).items;
        if (value == *(const double *)cd_field_get_values(field, &usual).items)
            continue;
        json_t *number = json_real(value);
        fprintf(stream, "  \"%s\": ", field->name);
        json_dumpf(number, stream, JSON_ENCODE_ANY);
        fputs(",\n", stream);
        json_decref(number);
    }
}

/* The assets come last: the objects say which there are, and their bulk is then out of a reader's way. */
static bool print_world(FILE *stream, const void *user, cd_error *error) {
    const saving *s = user;
    const cd_world *world = s->writer->world;
    uint64_t camera = cd_lookup_get(&s->writer->ids, cd_world_get_main_camera(world).id);
    fprintf(stream, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n", CD_SCENE_FORMAT, CD_SCENE_VERSION);
    if (s->writer->top == &world->root)
        print_clock(stream, world);
    if (camera)
        fprintf(stream, "  \"main_camera\": {\"object\": %u},\n", (uint32_t)camera);
    fputs("  \"objects\": [", stream);
    for (const cd_node *first = next_entry(s->writer, NULL), *node = first; node; node = next_entry(s->writer, node)) {
        fputs(node == first ? "\n    " : ",\n    ", stream);
        if (!print_object(stream, s->writer, node, error)) {
            cd_error_prefix(error, "%s", s->path);
            return false;
        }
    }
    fputs("\n  ],\n  \"assets\": ", stream);
    cd_json_print(stream, s->writer->assets, 1);
    fputs("\n}\n", stream);
    return true;
}

static bool save(cd_world *world, cd_object object, const char *path, cd_error *error) {
    if (!world || !path)
        return cd_fail(error, CD_ERROR_ARGUMENT, "saving needs a world and a path");
    if (!cd_scene_file_check_target(path, error))
        return false;
    cd_error reason = {0};
    char *location = cd_path_resolve(path);
    cd_scene_writer writer = {
        world, location, json_object(), json_object(), .key_list = json_array(), .top = cd_node_get_top(world, object)};
    bool ok = location && writer.assets && writer.name_counts && writer.key_list && give_ids(&writer) &&
              cd_file_write_synced(path, print_world, &(saving){&writer, path}, &reason);
    json_decref(writer.assets);
    json_decref(writer.name_counts);
    json_decref(writer.key_list);
    free(writer.keys.entries);
    free(writer.ids.entries);
    free(writer.members.items);
    free(writer.member_places.entries);
    free(location);
    if (!ok && reason.code == CD_OK)
        return cd_fail(error, CD_ERROR_MEMORY, "%s: out of memory", path);
    return ok || cd_fail(error, reason.code, "%s", reason.message);
}

bool cd_world_save(cd_world *world, const char *path, cd_error *error) {
    return save(world, CD_NO_OBJECT, path, error);
}

bool cd_object_save(cd_world *world, cd_object object, const char *path, cd_error *error) {
    return cd_node_require(world, object, error) && save(world, object, path, error);
}
