/* Between the fields of a struct and JSON, both ways. */
#include "base/error.h"
#include "base/reflect.h"
#include "base/text.h"
#include "world/scene_file/scene_file.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

static bool fail_unless_explained(cd_error *error) {
    return error->code == CD_OK ? cd_fail_memory(error) : false;
}

bool cd_json_put(json_t *object, const char *key, json_t *value, cd_error *error) {
    return json_object_set_new(object, key, value) == 0 || fail_unless_explained(error);
}

json_t *cd_json_make_text(const char *text, cd_error *error) {
    errno = 0;
    json_t *json = json_string(text);
    if (!json && errno == ENOMEM)
        cd_error_memory(error);
    else if (!json)
        cd_error_set(error, CD_ERROR_ARGUMENT, "\"%s\" is not UTF-8", text);
    return json;
}

/* The shortest decimal that reads back as this float: 0.1, and not 0.10000000149011612. */
static double shorten(float number) {
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((float)strtod(text, NULL) == number)
            return strtod(text, NULL);
    }
    return number;
}

static json_t *write_number(const cd_field *field, double number) {
    switch (field->type) {
    case CD_TYPE_BOOL:
        return json_boolean(number != 0);
    case CD_TYPE_INT:
    case CD_TYPE_UINT:
        return json_integer((json_int_t)number);
    case CD_TYPE_ENUM:
        return json_string(field->choices[(size_t)number]);
    case CD_TYPE_FLOAT:
    case CD_TYPE_COLOR:
        return json_real(shorten((float)number));
    default:
        return json_real(number);
    }
}

json_t *cd_scene_write_handle(cd_scene_writer *writer, cd_type type, uint64_t handle, cd_error *error) {
    if (cd_type_is_asset(type)) {
        if (cd_asset_get_state(writer->world->assets, handle) == CD_ASSET_GONE)
            return json_null();
        json_t *key = cd_scene_write_asset(writer, handle, error);
        return key ? json_pack("{s:o}", "asset", key) : NULL;
    }
    const cd_component_record *record =
        type == CD_TYPE_COMPONENT ? cd_component_record_get(writer->world, handle) : NULL;
    json_int_t id = (json_int_t)cd_lookup_get(&writer->ids, record                   ? record->node->handle
                                                            : type == CD_TYPE_OBJECT ? handle
                                                                                     : 0);
    if (!id || !record)
        return id ? json_pack("{s:I}", "object", id) : json_null();
    if (record->class->role == CD_ROLE_PREFAB || !cd_scene_get_type_name(record)[0])
        return json_null();
    int index = 0;
    bool may_shift = cd_scene_find_member(writer, record->node) != NULL; /* as the prefab gains components */
    for (cd_component_record *before = record->node->components; before != record; before = before->next) {
        may_shift |= !cd_scene_get_type_name(before)[0];
        index += before->class->role != CD_ROLE_PREFAB;
    }
    return may_shift ? json_pack("{s:I,s:i,s:s}", "object", id, "component", cd_scene_count_namesakes_before(record),
                                 "type", cd_scene_get_type_name(record))
                     : json_pack("{s:I,s:i}", "object", id, "component", index);
}

static json_t *write_value(cd_scene_writer *writer, const cd_field *field, const void *values, size_t index,
                           cd_error *error) {
    size_t width = cd_type_get_width(field->type);
    if (width == 0)
        return cd_scene_write_handle(writer, field->type, ((const uint64_t *)values)[index], error);
    if (width == 1)
        return write_number(field, cd_type_get_number(field->type, values, index));
    json_t *row = json_array();
    for (size_t i = 0; i < width; i++)
        json_array_append_new(row, write_number(field, cd_type_get_number(field->type, values, index * width + i)));
    if (json_array_size(row) == width)
        return row;
    json_decref(row);
    return NULL;
}

static json_t *write_field(cd_scene_writer *writer, const cd_field *field, const void *owner, cd_error *error) {
    cd_list values = cd_field_get_values(field, owner);
    if (field->type == CD_TYPE_TEXT)
        return cd_json_make_text(values.count ? values.items : "", error);
    if (!field->list && values.count == 1)
        return write_value(writer, field, values.items, 0, error);
    json_t *array = json_array();
    for (size_t i = 0; array && i < values.count; i++) {
        if (json_array_append_new(array, write_value(writer, field, values.items, i, error)) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    return array;
}

/* Refuses values that could not be loaded again, while the program can still correct them. */
bool cd_scene_write_fields(cd_scene_writer *writer, cd_fields fields, const void *owner, json_t *into,
                           cd_error *error) {
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        if (!cd_field_check(field, owner, error))
            return false;
        if (!cd_json_put(into, field->name, write_field(writer, field, owner, error), error)) {
            cd_error_prefix(error, "%s", field->name);
            return false;
        }
    }
    return true;
}

static bool read_number(const cd_field *field, json_t *json, double *number, cd_error *error) {
    *number = json_is_boolean(json) ? json_is_true(json) : json_number_value(json);
    const char *word = json_is_boolean(json) ? (json_is_true(json) ? "on" : "off") : json_string_value(json);
    if (field->type == CD_TYPE_BOOL)
        return (word && cd_field_find_choice(field, word, number, NULL)) ||
               cd_fail(error, CD_ERROR_FORMAT, "it must be true or false");
    if (field->type == CD_TYPE_ENUM)
        return cd_field_find_choice(field, word ? word : "", number, error);
    if (word && field->zero && cd_text_is_word(word, field->zero))
        return true;
    if (!json_is_number(json))
        return cd_fail(error, CD_ERROR_FORMAT, "it must be a number");
    return (field->zero && *number == 0) || cd_field_check_number(field, *number, error);
}

bool cd_scene_read_handle(cd_scene_reader *reader, cd_type type, json_t *json, uint64_t *handle, cd_error *error) {
    const char *key, *type_name = NULL;
    json_int_t id = 0, index = 0;
    *handle = 0;
    if (json_is_null(json))
        return true;
    if (reader->has_handles) {
        bool fits = json_unpack(json, "[II!]", &index, &id) == 0 && index == type;
        *handle = fits ? (uint64_t)id : 0;
        return fits || cd_fail(error, CD_ERROR_FORMAT, "it refers to another kind of thing");
    }
    if (cd_type_is_asset(type)) {
        if (json_unpack(json, "{s:s!}", "asset", &key) != 0)
            return cd_fail(error, CD_ERROR_FORMAT, "it must be null or {\"asset\": KEY}");
        *handle = cd_scene_read_asset(reader, key, type, error);
        return *handle != 0 || error->code == CD_OK;
    }
    if (type == CD_TYPE_OBJECT && json_unpack(json, "{s:I!}", "object", &id) != 0)
        return cd_fail(error, CD_ERROR_FORMAT, "it must be null or {\"object\": ID}");
    if (type == CD_TYPE_COMPONENT &&
        json_unpack(json, "{s:I,s:I,s?s!}", "object", &id, "component", &index, "type", &type_name) != 0)
        return cd_fail(error, CD_ERROR_FORMAT, "it must be null or {\"object\": ID, \"component\": INDEX}");
    const cd_node *node = cd_node_get(reader->world, (cd_object){cd_lookup_get(&reader->objects, (uint64_t)id)});
    if (!node)
        return cd_fail(error, CD_ERROR_FORMAT, "there is no object %lld", (long long)id);
    const cd_component_record *record = index < 0 ? NULL : cd_skip_prefab_marks(node->components);
    for (json_int_t i = 0; record && i < index; i++)
        record = cd_skip_prefab_marks(record->next);
    record = type_name ? cd_scene_find_namesake(node, type_name, index) : record;
    *handle = type == CD_TYPE_OBJECT ? node->handle : record ? record->handle : 0;
    if (!*handle && type_name) {
        cd_log(cd_assets_get_logger(reader->world->assets), CD_LOG_WARNING,
               "%s: the object \"%s\" no longer has the %s that a field refers to", reader->location,
               cd_node_get_name(node), type_name);
        return true;
    }
    return *handle ||
           cd_fail(error, CD_ERROR_FORMAT, "object %lld has no component %lld", (long long)id, (long long)index);
}

static bool read_value(cd_scene_reader *reader, const cd_field *field, json_t *json, void *values, size_t index,
                       cd_error *error) {
    size_t width = cd_type_get_width(field->type);
    if (width == 0)
        return cd_scene_read_handle(reader, field->type, json, (uint64_t *)values + index, error);
    if (width > 1 && json_array_size(json) != width)
        return cd_fail(error, CD_ERROR_FORMAT, "it must be %zu numbers", width);
    for (size_t i = 0; i < width; i++) {
        double number;
        if (!read_number(field, width > 1 ? json_array_get(json, i) : json, &number, error))
            return false;
        cd_type_set_number(field->type, values, index * width + i, number);
    }
    return true;
}

static bool read_field(cd_scene_reader *reader, const cd_field *field, json_t *json, void *owner, cd_error *error) {
    void *values = (char *)owner + field->offset;
    bool text = field->type == CD_TYPE_TEXT;
    size_t room = field->size / cd_type_get_size(field->type);
    if (!text && !field->list && room == 1)
        return read_value(reader, field, json, values, 0, error);
    if (text ? !json_is_string(json) : !json_is_array(json))
        return cd_fail(error, CD_ERROR_FORMAT, "it must be %s", text ? "text" : "a list");
    size_t count = text ? json_string_length(json) + 1 : json_array_size(json);
    if (field->list) {
        cd_list *list = values;
        values = cd_arena_allocate(&reader->lists, count, cd_type_get_size(field->type));
        if (!values || count > UINT32_MAX)
            return cd_fail_memory(error);
        *list = (cd_list){count ? values : NULL, (uint32_t)count};
    } else if (text ? count > room : count != room) {
        return text ? cd_fail(error, CD_ERROR_FORMAT, "it is longer than %zu bytes", room - 1)
                    : cd_fail(error, CD_ERROR_FORMAT, "it must have %zu values", room);
    }
    if (text)
        memcpy(values, json_string_value(json), count);
    for (size_t i = 0; !text && i < count; i++)
        if (!read_value(reader, field, json_array_get(json, i), values, i, error))
            return false;
    return true;
}

static bool is_among(const char *key, const char *const *words) {
    while (words && *words && strcmp(*words, key) != 0)
        words++;
    return words && *words;
}

static bool fail_unknown(cd_fields fields, const char *const *others, const char *key, cd_error *error) {
    char known[512] = "none";
    size_t used = 0;
    for (uint32_t i = 0; used < sizeof known && (i < fields.count || (others && *others)); i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 i < fields.count ? fields.items[i].name : *others++);
    return cd_fail(error, CD_ERROR_FORMAT, "there is no field \"%s\"; it has %s", key, known);
}

bool cd_scene_read_fields(cd_scene_reader *reader, cd_fields fields, const char *const *others, json_t *json,
                          void *owner, cd_error *error) {
    if (!json_is_object(json))
        return cd_fail(error, CD_ERROR_FORMAT, "it must be a JSON object");
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        const cd_field *field = cd_fields_find(fields, key);
        if (!field && !is_among(key, others))
            return fail_unknown(fields, others, key, error);
        if (field && !read_field(reader, field, value, owner, error)) {
            cd_error_prefix(error, "%s", key);
            return false;
        }
    }
    return true;
}

void cd_scene_warn_of_field(cd_scene_reader *reader, const cd_class *class, const char *field, const char *reason) {
    const char *type = class->whole.name;
    uint64_t key = cd_hash_bytes(cd_hash_bytes(CD_HASH_START, type, strlen(type) + 1), field, strlen(field));
    if (!cd_lookup_get(&reader->warned, key))
        cd_log(cd_assets_get_logger(reader->world->assets), CD_LOG_WARNING, "%s: %s: the stored \"%s\" is left out: %s",
               reader->location, type, field, reason);
    (void)cd_lookup_set(&reader->warned, key, 1);
}

bool cd_scene_read_component(cd_scene_reader *reader, const cd_class *class, json_t *json, void *data,
                             cd_error *error) {
    if (!class->plugin || !json_is_object(json))
        return cd_scene_read_fields(reader, class->whole.fields, NULL, json, data, error);
    char *trial = cd_arena_allocate(&reader->lists, class->whole.size + 1, 1);
    if (!trial)
        return cd_fail_memory(error);
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        const cd_field *field = cd_fields_find(class->whole.fields, key);
        cd_error reason = {0};
        if (field && read_field(reader, field, value, trial, &reason))
            memcpy((char *)data + field->offset, trial + field->offset, field->size);
        else if (reason.code == CD_ERROR_MEMORY)
            return cd_fail_memory(error);
        else
            cd_scene_warn_of_field(reader, class, key, field ? reason.message : "the plugin has no such field");
    }
    return true;
}
