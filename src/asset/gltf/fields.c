#include "asset/gltf/gltf.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

#define LARGEST_SIZE 0x1p53 /* doubles hold every whole number up to it */

void cd_gltf_set_fault(cd_gltf *gltf, cd_error_code code, const char *format, ...) {
    if (gltf->failed)
        return;
    gltf->failed = true;
    char text[sizeof gltf->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cd_error_set(gltf->error, code, "%s %s", gltf->subject, text);
}

void cd_gltf_warn(cd_gltf *gltf, const char *format, ...) {
    char text[2 * sizeof gltf->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!cd_reader_warn(gltf->reader, "%s", text))
        cd_gltf_fail_memory(gltf);
}

static void *allocate(cd_gltf *gltf, cd_arena *arena, size_t count, size_t size) {
    void *memory = cd_arena_allocate(arena, count, size);
    if (!memory)
        cd_gltf_fail_memory(gltf);
    return memory;
}

void *cd_gltf_keep(cd_gltf *gltf, size_t count, size_t size) {
    return allocate(gltf, &gltf->model->arena, count, size);
}

void *cd_gltf_borrow(cd_gltf *gltf, size_t count, size_t size) {
    return allocate(gltf, &gltf->scratch, count, size);
}

void cd_gltf_set_subject(cd_gltf *gltf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gltf->subject, sizeof gltf->subject, format, arguments);
    va_end(arguments);
}

uint32_t cd_gltf_count(cd_gltf *gltf, const char *list) {
    return (uint32_t)json_array_size(json_object_get(gltf->root, list));
}

const json_t *cd_gltf_enter(cd_gltf *gltf, const json_t *list, const char *noun, size_t index) {
    cd_gltf_set_subject(gltf, "%s %zu", noun, index);
    const json_t *item = json_array_get(list, index);
    if (!json_is_object(item))
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is not a JSON object");
    return gltf->failed ? NULL : item;
}

static const json_t *field(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

/* Gives `value` back where it is `right`. */
static const json_t *expect(cd_gltf *gltf, const json_t *value, bool right, const char *key, const char *kind) {
    if (value && !right)
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a field \"%s\" that is not %s", key, kind);
    return right ? value : NULL;
}

const json_t *cd_gltf_object(cd_gltf *gltf, const json_t *object, const char *key) {
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_object(value), key, "an object");
}

const json_t *cd_gltf_array(cd_gltf *gltf, const json_t *object, const char *key) {
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_array(value), key, "a list");
}

const json_t *cd_gltf_extension(cd_gltf *gltf, const json_t *object, const char *name) {
    return cd_gltf_object(gltf, cd_gltf_object(gltf, object, "extensions"), name);
}

const char *cd_gltf_text(cd_gltf *gltf, const json_t *object, const char *key, const char *fallback) {
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_string(value), key, "text") ? json_string_value(value) : fallback;
}

const char *cd_gltf_name(cd_gltf *gltf, const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    const char *kept = name ? cd_arena_copy_text(&gltf->model->arena, name) : "";
    if (!kept)
        cd_gltf_fail_memory(gltf);
    return kept ? kept : "";
}

bool cd_gltf_flag(cd_gltf *gltf, const json_t *object, const char *key) {
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_boolean(value), key, "true or false") && json_is_true(value);
}

static bool fits_float(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX;
}

static bool is_size(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= LARGEST_SIZE && number == (double)(size_t)number;
}

double cd_gltf_number(cd_gltf *gltf, const json_t *object, const char *key, double fallback) {
    const json_t *value = field(object, key);
    return expect(gltf, value, fits_float(value), key, "a finite number") ? json_number_value(value) : fallback;
}

size_t cd_gltf_size(cd_gltf *gltf, const json_t *object, const char *key, size_t fallback) {
    const json_t *value = field(object, key);
    return expect(gltf, value, is_size(value), key, "a whole number from 0 up") ? (size_t)json_number_value(value)
                                                                                : fallback;
}

bool cd_gltf_numbers(cd_gltf *gltf, const json_t *object, const char *key, double *values, size_t count) {
    const json_t *list = field(object, key);
    if (!list)
        return false;
    bool right = json_is_array(list) && json_array_size(list) == count;
    for (size_t i = 0; right && i < count; i++)
        right = fits_float(json_array_get(list, i));
    if (!right)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a field \"%s\" that is not %zu finite numbers", key, count);
    for (size_t i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(list, i));
    return true;
}

uint32_t cd_gltf_index(cd_gltf *gltf, const json_t *value, const char *noun, size_t count) {
    if (!value || json_is_null(value))
        return CD_NONE;
    if (!is_size(value)) {
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a %s index that is not a whole number from 0 up", noun);
        return CD_NONE;
    }
    size_t index = (size_t)json_number_value(value);
    if (index >= count) {
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "names %s %zu, which does not exist (there are %zu)", noun, index, count);
        return CD_NONE;
    }
    return (uint32_t)index;
}

bool cd_gltf_require(cd_gltf *gltf, const json_t *object, const char *key) {
    return field(object, key) || cd_gltf_fail(gltf, CD_ERROR_FORMAT, "lacks the field \"%s\"", key);
}
