/* Keeps a component whose type is not registered: its JSON as text, and the handles that it names in lists, so that
 * its assets stay alive and its references follow copies and new ids. */
#include "base/error.h"
#include "world/scene_file/scene_file.h"

#include <stdlib.h>
#include <string.h>

#define KIND_COUNT (CD_TYPE_FONT - CD_TYPE_OBJECT + 1)

typedef struct unknown {
    cd_list name;                /* as cd_scene_get_type_name gives it */
    cd_list json;                /* in which an asset's key has given way to the name of its type */
    cd_list handles[KIND_COUNT]; /* of each type, in the order in which the JSON names them */
} unknown;

#define HANDLES(name, type) CD_FIELD_NAMED(name, unknown, handles[(type) - CD_TYPE_OBJECT], type, .list = true)
static const cd_field fields[] = {
    CD_FIELD(unknown, name, CD_TYPE_TEXT, .list = true),
    CD_FIELD(unknown, json, CD_TYPE_TEXT, .list = true),
    HANDLES("objects", CD_TYPE_OBJECT),
    HANDLES("components", CD_TYPE_COMPONENT),
    HANDLES("meshes", CD_TYPE_MESH),
    HANDLES("textures", CD_TYPE_TEXTURE),
    HANDLES("materials", CD_TYPE_MATERIAL),
    HANDLES("models", CD_TYPE_MODEL),
    HANDLES("environments", CD_TYPE_ENVIRONMENT),
    HANDLES("fonts", CD_TYPE_FONT),
};

const cd_component_type cd_unknown_component_type = {
    .name = "unknown component",
    .size = sizeof(unknown),
    .fields = CD_FIELDS(fields),
};

typedef struct walk {
    cd_scene_reader *reader; /* or else */
    cd_scene_writer *writer; /* with neither, each reference becomes [type, handle] */
    unknown data;
    uint32_t counts[KIND_COUNT];
    size_t room; /* of each list, while reading */
    cd_error *error;
} walk;

static bool is_reference(json_t *json) {
    const char *key;
    json_int_t id;
    return json_unpack(json, "{s:s!}", "asset", &key) == 0 ||
           json_unpack(json, "{s:I,s?I!}", "object", &id, "component", &id) == 0 ||
           json_unpack(json, "{s:I,s:I,s:s!}", "object", &id, "component", &id, "type", &key) == 0;
}

static cd_type get_world_type(json_t *reference) {
    return json_object_get(reference, "component") ? CD_TYPE_COMPONENT : CD_TYPE_OBJECT;
}

/* This and the next give what takes the reference's place. */
static json_t *read_reference(walk *w, json_t *json) {
    const char *key = json_string_value(json_object_get(json, "asset"));
    cd_type type = get_world_type(json);
    if (key && !cd_scene_get_asset_type(w->reader, key, &type, w->error))
        return NULL;
    cd_list *list = &w->data.handles[type - CD_TYPE_OBJECT];
    if (!list->items)
        list->items = cd_arena_allocate(&w->reader->lists, w->room, sizeof(uint64_t));
    if (!list->items || !cd_scene_read_handle(w->reader, type, json, (uint64_t *)list->items + list->count++, w->error))
        return NULL;
    return key ? json_pack("{s:s}", "asset", cd_asset_type_get_name(type)) : json_incref(json);
}

static json_t *write_reference(walk *w, json_t *json) {
    const char *name = json_string_value(json_object_get(json, "asset"));
    cd_type type = name ? CD_TYPE_MESH : get_world_type(json);
    while (name && type < CD_TYPE_FONT && strcmp(cd_asset_type_get_name(type), name) != 0)
        type++;
    cd_list list = w->data.handles[type - CD_TYPE_OBJECT];
    uint32_t index = w->counts[type - CD_TYPE_OBJECT]++;
    uint64_t handle = index < list.count ? ((const uint64_t *)list.items)[index] : 0;
    return w->writer ? cd_scene_write_handle(w->writer, type, handle, w->error)
                     : json_pack("[iI]", type, (json_int_t)handle);
}

static bool replace_within(walk *w, json_t *container);

static json_t *replace(walk *w, json_t *json) {
    if (is_reference(json))
        return w->reader ? read_reference(w, json) : write_reference(w, json);
    return replace_within(w, json) ? json_incref(json) : NULL;
}

static bool replace_within(walk *w, json_t *container) {
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at))
        if (json_object_iter_set_new(container, at, replace(w, json_object_iter_value(at))) != 0)
            return false;
    for (size_t i = 0; i < json_array_size(container); i++)
        if (json_array_set_new(container, i, replace(w, json_array_get(container, i))) != 0)
            return false;
    return true;
}

cd_component_record *cd_scene_create_unknown(cd_world *world, cd_node *node, const char *name, cd_error *error) {
    cd_class *class = cd_class_require(world, &cd_unknown_component_type, error);
    unknown data = {{name, (uint32_t)strlen(name) + 1}};
    return class ? cd_component_record_create(world, node, class, &data, error) : NULL;
}

bool cd_scene_read_unknown(cd_scene_reader *reader, json_t *component, void *data, cd_error *error) {
    /* Each reference takes more bytes of the text than its handle does. */
    walk w = {reader, .room = json_dumpb(component, NULL, 0, JSON_COMPACT) / sizeof(uint64_t), .error = error};
    bool replaced = replace_within(&w, json_object_get(component, "fields"));
    size_t size = replaced ? json_dumpb(component, NULL, 0, JSON_COMPACT) : 0;
    char *text = size ? cd_arena_allocate(&reader->lists, size + 1, 1) : NULL;
    if (!text || size >= UINT32_MAX || json_dumpb(component, text, size, JSON_COMPACT) != size)
        return error->code == CD_OK ? cd_fail_memory(error) : false;
    w.data.json = (cd_list){text, (uint32_t)size + 1};
    w.data.name = ((const unknown *)data)->name;
    *(unknown *)data = w.data;
    return true;
}

json_t *cd_scene_write_unknown(cd_scene_writer *writer, const void *data, cd_error *error) {
    walk w = {.writer = writer, .data = *(const unknown *)data, .error = error};
    json_t *component = w.data.json.count ? json_loads(w.data.json.items, 0, NULL) : NULL;
    if (component && replace_within(&w, json_object_get(component, "fields")))
        return component;
    json_decref(component);
    return NULL;
}

bool cd_scene_read_stored(cd_scene_reader *reader, const cd_component_record *record, const cd_class *class, void *data,
                          cd_error *error) {
    json_t *stored = cd_scene_write_unknown(NULL, record->data, error), *values = json_object_get(stored, "fields");
    bool ok = stored ? !values || cd_scene_read_component(reader, class, values, data, error) : cd_fail_memory(error);
    json_decref(stored);
    return ok;
}

void cd_scene_merge_stored_change(cd_scene_reader *reader, cd_component_record *record) {
    const char *text = cd_component_get_stored(reader->world, (cd_component){record->handle});
    json_t *stored = text && !cd_scene_get_type_name(record)[0] ? json_loads(text, 0, NULL) : NULL;
    const char *name = json_string_value(json_object_get(stored, "type"));
    cd_component_record *changed =
        name ? cd_scene_find_namesake(record->node, name, json_integer_value(json_object_get(stored, "index"))) : NULL;
    cd_error error = {0};
    if (changed && changed->class->plugin &&
        cd_scene_read_stored(reader, record, changed->class, changed->data, &error) &&
        cd_component_record_commit(reader->world, changed, &error))
        cd_component_record_remove(reader->world, record);
    json_decref(stored);
}

const char *cd_component_get_stored(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    if (!record || record->class->type != &cd_unknown_component_type)
        return NULL;
    cd_list json = ((const unknown *)record->data)->json;
    return json.count > 0 && memchr(json.items, 0, json.count) ? json.items : "{}";
}

const char *cd_component_get_type_name(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    return record ? cd_scene_get_type_name(record) : "";
}

const char *cd_scene_get_type_name(const cd_component_record *record) {
    if (record->class->type != &cd_unknown_component_type)
        return record->class->whole.name;
    cd_list name = ((const unknown *)record->data)->name;
    return name.count > 0 && memchr(name.items, 0, name.count) ? name.items : "";
}

int cd_scene_count_namesakes_before(const cd_component_record *record) {
    int count = 0;
    for (const cd_component_record *before = record->node->components; before != record; before = before->next)
        count += strcmp(cd_scene_get_type_name(before), cd_scene_get_type_name(record)) == 0;
    return count;
}

cd_component_record *cd_scene_find_namesake(const cd_node *node, const char *type_name, json_int_t index) {
    CD_FOR_EACH_SAVED(record, node) {
        if (strcmp(cd_scene_get_type_name(record), type_name) != 0)
            continue;
        if (index <= 0)
            return index == 0 ? record : NULL;
        index--;
    }
    return NULL;
}
