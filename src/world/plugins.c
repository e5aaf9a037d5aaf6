/* Plugins, and moving a world's components to a new build of their types. */
#include <candela/plugin.h>

#include "base/error.h"
#include "base/os/library.h"
#include "base/reflect.h"
#include "world/scene_file/scene_file.h"

#include <stdlib.h>
#include <string.h>

struct cd_plugin {
    char *path;
    uint64_t key; /* as cd_class.plugin */
    const cd_component_type *const *types;
};

cd_plugin *cd_plugin_load(const char *path, cd_error *error) {
    void *library = cd_given(error, path) ? cd_library_open_copy(path, error) : NULL;
    const cd_component_type *const *types = library ? cd_library_get_data(library, "cd_plugin_types") : NULL;
    if (library && !types)
        cd_error_set(error, CD_ERROR_FORMAT, "%s: it is not a plugin, because it does not export cd_plugin_types",
                     path);
    if (!types)
        return NULL;
    cd_plugin *plugin = malloc(sizeof *plugin);
    char *location = cd_path_resolve(path), *copy = cd_copy_text(path);
    if (plugin && location && copy) {
        *plugin = (cd_plugin){copy, cd_hash_bytes(CD_HASH_START, location, strlen(location)) | 1, types};
    } else {
        cd_error_memory(error);
        free(copy);
        free(plugin);
        plugin = NULL;
    }
    free(location);
    return plugin;
}

void cd_plugin_destroy(cd_plugin *plugin) {
    free(plugin ? plugin->path : NULL);
    free(plugin);
}

const cd_component_type *cd_plugin_get_type(const cd_plugin *plugin, uint32_t index) {
    for (uint32_t i = 0; plugin && plugin->types[i]; i++)
        if (i == index)
            return plugin->types[i];
    return NULL;
}

static cd_class *find_named(const cd_world *world, const char *name) {
    for (size_t i = 0; i < world->classes.count; i++)
        if (strcmp(world->classes.items[i]->whole.name, name) == 0)
            return world->classes.items[i];
    return NULL;
}

/* A type that the new build lacks stays as it was, so that its components lose nothing. */
static bool replace_classes(cd_world *world, const cd_plugin *plugin, bool dormant, cd_error *error) {
    cd_world before = {.classes = world->classes};
    memset(&world->classes, 0, sizeof world->classes);
    bool ok = cd_array_reserve(&world->replaced_classes, world->replaced_classes.count + before.classes.count) ||
              cd_fail_memory(error);
    for (size_t i = 0; ok && i < before.classes.count; i++)
        ok = before.classes.items[i]->plugin == plugin->key ||
             cd_array_push(&world->classes, before.classes.items[i]) || cd_fail_memory(error);
    size_t others = world->classes.count;
    for (size_t i = 0; ok && plugin->types[i]; i++)
        ok = cd_class_require_from(world, plugin->types[i], plugin->key, dormant, error);
    ok =
        ok && (cd_array_reserve(&world->classes, world->classes.count + before.classes.count) || cd_fail_memory(error));
    if (!ok) {
        while (world->classes.count > others)
            cd_class_destroy(world->classes.items[--world->classes.count]);
        free(world->classes.items);
        world->classes = before.classes;
        return false;
    }
    for (size_t i = 0; i < before.classes.count; i++) {
        cd_class *old = before.classes.items[i];
        if (old->plugin == plugin->key && find_named(world, old->whole.name))
            world->replaced_classes.items[world->replaced_classes.count++] = old;
        else if (old->plugin == plugin->key)
            world->classes.items[world->classes.count++] = old;
    }
    free(before.classes.items);
    return true;
}

/* An enum's value is found by its word. */
static bool convert_number(const cd_field *from, const cd_field *to, double *number) {
    if (from->type == CD_TYPE_ENUM && to->type == CD_TYPE_ENUM)
        return cd_field_check_number(from, *number, NULL) &&
               cd_field_find_choice(to, from->choices[(size_t)*number], number, NULL);
    return (to->zero && *number == 0) || cd_field_check_number(to, *number, NULL);
}

/* False where the new field cannot hold all of the old value. What does not fit keeps its default. */
static bool carry_field(const cd_field *from, const void *old, const cd_field *to, void *data) {
    cd_list values = cd_field_get_values(from, old);
    char *own = (char *)data + to->offset;
    uint32_t width = cd_type_get_width(to->type);
    if (from->list || to->list) {
        bool fits = from->list == to->list && from->type == to->type &&
                    cd_field_check(to, (const char *)old + from->offset - to->offset, NULL);
        if (fits)
            memcpy(own, &values, sizeof values);
        return fits;
    }
    if (width != cd_type_get_width(from->type) || (width == 0 && from->type != to->type))
        return false;
    size_t room = to->size / cd_type_get_size(to->type), count = CD_MIN(values.count, room);
    if (to->type == CD_TYPE_TEXT && !memchr(values.items, 0, count))
        return false;
    if (width == 0)
        memcpy(own, values.items, count * cd_type_get_size(to->type));
    bool whole = to->type == CD_TYPE_TEXT || count == values.count;
    for (size_t i = 0; i < count * width; i++) {
        double number = cd_type_get_number(from->type, values.items, i);
        if (convert_number(from, to, &number))
            cd_type_set_number(to->type, own, i, number);
        else
            whole = false;
    }
    return whole;
}

static void carry_fields(cd_scene_reader *reader, const cd_component_record *record, const cd_class *class,
                         void *data) {
    cd_fields fields = record->class->whole.fields;
    for (const cd_field *from = fields.items; from < fields.items + fields.count; from++) {
        const cd_field *to = cd_fields_find(class->whole.fields, from->name);
        if (to && !carry_field(from, record->data, to, data))
            cd_scene_warn_of_field(reader, class, from->name, "it cannot hold its old value");
    }
}

/* The plugin's class that is to take over a component, or NULL. */
static cd_class *find_successor(const cd_world *world, const cd_plugin *plugin, const cd_component_record *record) {
    bool may = record->class->plugin == plugin->key || record->class->type == &cd_unknown_component_type;
    cd_class *class = may ? find_named(world, cd_scene_get_type_name(record)) : NULL;
    return class && class->plugin == plugin->key && class != record->class ? class : NULL;
}

/* A component that cannot be moved keeps its old type, with a warning. */
static void move_component(cd_scene_reader *reader, cd_component_record *record, cd_class *class) {
    cd_error error = {0};
    void *data = malloc(class->whole.size + 1);
    bool ok = data || cd_fail_memory(&error);
    if (ok)
        memcpy(data, class->whole.defaults, class->whole.size);
    if (ok && record->class->type == &cd_unknown_component_type)
        ok = cd_scene_read_stored(reader, record, class, data, &error);
    else if (ok)
        carry_fields(reader, record, class, data);
    if (!ok)
        free(data);
    if (!ok || !cd_component_record_change_class(reader->world, record, class, data, &error))
        cd_log(cd_assets_get_logger(reader->world->assets), CD_LOG_WARNING,
               "%s: the object \"%s\" keeps its old %s: %s", reader->location, cd_node_get_name(record->node),
               class->whole.name, error.message);
}

static void move_components(cd_scene_reader *reader, const cd_plugin *plugin) {
    cd_world *world = reader->world;
    for (cd_node *node = &world->root; node; node = cd_node_next(node, &world->root)) {
        for (cd_component_record *record = node->components, *next; record; record = next) {
            cd_class *class = find_successor(world, plugin, record);
            next = record->next;
            if (class)
                move_component(reader, record, class);
            else
                cd_scene_merge_stored_change(reader, record);
            cd_arena_reset(&reader->lists);
        }
    }
}

/* The old code's last calls may change anything, so they go by the pool and not by the tree. */
static void end_components(cd_world *world, const cd_plugin *plugin) {
    for (size_t slot = 0; slot < world->components.generations.count; slot++) {
        cd_component_record *record = cd_component_record_get(world, cd_pool_handle(&world->components, slot));
        if (record && record->awake && find_successor(world, plugin, record))
            cd_component_record_end(world, record);
    }
}

/* The originals of prefabs follow, so that instances are still compared with components of their own types. */
static bool register_in(cd_scene_reader *reader, cd_world *world, const cd_plugin *plugin, bool dormant,
                        cd_error *error) {
    if (!replace_classes(world, plugin, dormant, error))
        return false;
    end_components(world, plugin);
    reader->world = world;
    move_components(reader, plugin);
    for (size_t i = 0; world->prefabs && i < world->prefabs->originals.count; i++) {
        cd_original *original = world->prefabs->originals.items[i];
        if (register_in(reader, original->world, plugin, true, NULL))
            original->class_count = world->classes.count;
    }
    return true;
}

bool cd_world_register_plugin(cd_world *world, const cd_plugin *plugin, cd_plugin_mode mode, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, plugin))
        return false;
    if (world->call_depth > 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a plugin cannot be registered from one of the world's callbacks");
    cd_scene_reader reader = {.location = plugin->path, .has_handles = true};
    bool ok = register_in(&reader, world, plugin, mode == CD_PLUGIN_DORMANT, error);
    cd_arena_free(&reader.lists);
    free(reader.warned.entries);
    if (!ok)
        cd_error_prefix(error, "%s", plugin->path);
    return ok && cd_node_wake(world, &world->root, error);
}
