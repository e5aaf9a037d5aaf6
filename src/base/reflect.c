#include "base/reflect.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/os/locale.h"
#include "base/text.h"

#include <candela/math.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARSED 16 /* numbers in one piece of text: a 4x4 matrix */

static const struct {
    size_t size;
    uint32_t width;
    cd_type number; /* the type of each of its numbers */
    const char *shape;
} types[] = {
    [CD_TYPE_BOOL] = {sizeof(bool), 1, CD_TYPE_BOOL, "on|off"},
    [CD_TYPE_INT] = {sizeof(int32_t), 1, CD_TYPE_INT, "N"},
    [CD_TYPE_UINT] = {sizeof(uint32_t), 1, CD_TYPE_UINT, "N"},
    [CD_TYPE_ENUM] = {sizeof(uint32_t), 1, CD_TYPE_UINT, ""},
    [CD_TYPE_FLOAT] = {sizeof(float), 1, CD_TYPE_FLOAT, "NUMBER"},
    [CD_TYPE_DOUBLE] = {sizeof(double), 1, CD_TYPE_DOUBLE, "NUMBER"},
    [CD_TYPE_VEC3] = {sizeof(cd_vec3), 3, CD_TYPE_DOUBLE, "X,Y,Z"},
    [CD_TYPE_QUAT] = {sizeof(cd_quat), 4, CD_TYPE_DOUBLE, "X,Y,Z,W"},
    [CD_TYPE_MATRIX] = {sizeof(cd_matrix), 12, CD_TYPE_DOUBLE, "M00,M01,...,M23"},
    [CD_TYPE_COLOR] = {sizeof(cd_color), 3, CD_TYPE_FLOAT, "R,G,B"},
    [CD_TYPE_TEXT] = {1, 0, CD_TYPE_TEXT, "TEXT"},
};

size_t cd_type_get_size(cd_type type) {
    return type < CD_COUNT_OF(types) ? types[type].size : sizeof(uint64_t);
}

uint32_t cd_type_get_width(cd_type type) {
    return type < CD_COUNT_OF(types) ? types[type].width : 0;
}

double cd_type_get_number(cd_type type, const void *values, size_t index) {
    switch (types[type].number) {
    case CD_TYPE_BOOL:
        return ((const bool *)values)[index];
    case CD_TYPE_INT:
        return ((const int32_t *)values)[index];
    case CD_TYPE_UINT:
        return ((const uint32_t *)values)[index];
    case CD_TYPE_FLOAT:
        return ((const float *)values)[index];
    default:
        return ((const double *)values)[index];
    }
}

void cd_type_set_number(cd_type type, void *values, size_t index, double number) {
    switch (types[type].number) {
    case CD_TYPE_BOOL:
        ((bool *)values)[index] = number != 0;
        break;
    case CD_TYPE_INT:
        ((int32_t *)values)[index] = (int32_t)number;
        break;
    case CD_TYPE_UINT:
        ((uint32_t *)values)[index] = (uint32_t)number;
        break;
    case CD_TYPE_FLOAT:
        ((float *)values)[index] = (float)number;
        break;
    default:
        ((double *)values)[index] = number;
    }
}

const cd_field *cd_fields_find(cd_fields fields, const char *name) {
    if (!name)
        return NULL;
    for (uint32_t i = 0; i < fields.count; i++)
        if (strcmp(fields.items[i].name, name) == 0)
            return &fields.items[i];
    return NULL;
}

cd_list cd_field_get_values(const cd_field *field, const void *owner) {
    if (!field || !owner)
        return (cd_list){0};
    const void *member = (const char *)owner + field->offset;
    if (field->list)
        return *(const cd_list *)member;
    return (cd_list){member, (uint32_t)(field->size / cd_type_get_size(field->type))};
}

static uint32_t count_choices(const cd_field *field) {
    uint32_t count = 0;
    while (field->choices[count])
        count++;
    return count;
}

/* A float's limit is compared as a float, so that the limit itself passes. */
static double as_stored(cd_type number_type, double number) {
    return number_type == CD_TYPE_FLOAT ? (float)number : number;
}

bool cd_field_check_number(const cd_field *field, double number, cd_error *error) {
    cd_type type = types[field->type].number;
    bool ranged = field->min < field->max, whole = type == CD_TYPE_INT || type == CD_TYPE_UINT;
    double min = ranged ? as_stored(type, field->min) : -INFINITY,
           max = ranged ? as_stored(type, field->max) : INFINITY;
    if (whole) {
        min = fmax(min, type == CD_TYPE_INT ? INT32_MIN : 0);
        max = fmin(max, type == CD_TYPE_INT ? (double)INT32_MAX : UINT32_MAX);
    }
    if (field->type == CD_TYPE_ENUM)
        max = count_choices(field) - 1.0;
    double stored = as_stored(type, number);
    if (!isfinite(stored))
        return cd_fail(error, CD_ERROR_ARGUMENT, "%g is not a finite number of this type", number);
    if (whole && number != floor(number))
        return cd_fail(error, CD_ERROR_ARGUMENT, "%g is not a whole number", number);
    if (stored < min)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%g is too small; the least is %g", number, min);
    return stored <= max || cd_fail(error, CD_ERROR_ARGUMENT, "%g is too large; the most is %g", number, max);
}

static bool check_values(const cd_field *field, cd_list values, cd_error *error) {
    if (values.count == 0)
        return true;
    if (!values.items)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the list has a count but no items");
    if (field->type == CD_TYPE_TEXT)
        return memchr(values.items, 0, values.count) || cd_fail(error, CD_ERROR_ARGUMENT, "the text is not closed");
    for (size_t i = 0; i < (size_t)values.count * cd_type_get_width(field->type); i++) {
        double number = cd_type_get_number(field->type, values.items, i);
        if (!(field->zero && number == 0) && !cd_field_check_number(field, number, error))
            return false;
    }
    return true;
}

bool cd_field_check(const cd_field *field, const void *owner, cd_error *error) {
    if (!cd_given(error, field) || !cd_given(error, owner))
        return false;
    if (check_values(field, cd_field_get_values(field, owner), error))
        return true;
    cd_error_prefix(error, "%s", field->name);
    return false;
}

bool cd_fields_check(cd_fields fields, const void *owner, cd_error *error) {
    for (uint32_t i = 0; i < fields.count; i++)
        if (!cd_field_check(&fields.items[i], owner, error))
            return false;
    return true;
}

bool cd_fields_check_layout(cd_fields fields, size_t size, cd_error *error) {
    for (uint32_t i = 0; i < fields.count; i++) {
        const cd_field *field = &fields.items[i];
        if (!field->name || cd_fields_find((cd_fields){fields.items, i}, field->name))
            return cd_fail(error, CD_ERROR_ARGUMENT, "field %u has no name, or that of another", i);
        bool fits = field->list ? field->size == sizeof(cd_list)
                                : field->size > 0 && field->size % cd_type_get_size(field->type) == 0;
        if (field->type > CD_TYPE_FONT || !fits || field->offset > size || field->size > size - field->offset)
            return cd_fail(error, CD_ERROR_ARGUMENT, "field %s does not fit its type, or its struct", field->name);
        if (field->type == CD_TYPE_ENUM && (!field->choices || !field->choices[0]))
            return cd_fail(error, CD_ERROR_ARGUMENT, "field %s is an enum with no choices", field->name);
    }
    return true;
}

void cd_field_describe(const cd_field *field, char *text, size_t size) {
    if (text && size > 0)
        text[0] = 0;
    if (!field || !text)
        return;
    const char *shape = field->type < CD_COUNT_OF(types) ? types[field->type].shape : "";
    size_t used = (size_t)snprintf(text, size, "%s%s%s", shape, field->zero ? "|" : "", field->zero ? field->zero : "");
    for (uint32_t i = 0; field->type == CD_TYPE_ENUM && field->choices[i] && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "%s%s", i ? "|" : "", field->choices[i]);
}

static bool fail_shape(const cd_field *field, const char *text, cd_error *error) {
    char shape[256];
    cd_field_describe(field, shape, sizeof shape);
    return cd_fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not %s", text, shape);
}

static const char *get_switch_word(const char *text) {
    if (cd_text_is_word(text, "true") || cd_text_is_word(text, "yes") || cd_text_is_word(text, "1"))
        return "on";
    return cd_text_is_word(text, "false") || cd_text_is_word(text, "no") || cd_text_is_word(text, "0") ? "off" : text;
}

/* An exact match is tried first, because a user's choices may differ only in case. */
bool cd_field_find_choice(const cd_field *field, const char *word, double *number, cd_error *error) {
    static const char *const switches[] = {"off", "on", NULL};
    const char *const *choices = field->type == CD_TYPE_BOOL ? switches : field->choices;
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t i = 0; choices[i]; i++) {
            if (pass == 0 ? strcmp(choices[i], word) == 0
                          : cd_text_is_word(pass == 1 ? word : get_switch_word(word), choices[i])) {
                *number = i;
                return true;
            }
        }
    }
    return fail_shape(field, word, error);
}

static bool parse_numbers(const cd_field *field, const char *text, double *numbers, size_t count, cd_error *error) {
    if (field->zero && cd_text_is_word(text, field->zero))
        return true;
    if (field->type == CD_TYPE_ENUM || field->type == CD_TYPE_BOOL)
        return cd_field_find_choice(field, text, numbers, error);
    const char *at = text;
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = cd_read_double(at, &end);
        end += end == at ? 0 : strspn(end, " ");
        if (end == at || *end != (i + 1 < count ? ',' : 0))
            return count == cd_type_get_width(field->type)
                       ? fail_shape(field, text, error)
                       : cd_fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not %zu numbers with commas between", text,
                                 count);
        if (!cd_field_check_number(field, numbers[i], error))
            return false;
        at = end + 1;
    }
    return true;
}

bool cd_field_parse(const cd_field *field, void *owner, const char *text, cd_error *error) {
    if (!cd_given(error, field) || !cd_given(error, owner) || !cd_given(error, text))
        return false;
    char *member = (char *)owner + field->offset;
    if (field->type == CD_TYPE_TEXT && !field->list) {
        if (strlen(text) >= field->size)
            return cd_fail(error, CD_ERROR_ARGUMENT, "the text is longer than %zu bytes", field->size - 1);
        strncpy(member, text, field->size);
        return true;
    }
    double numbers[MAX_PARSED] = {0};
    size_t count = field->size / cd_type_get_size(field->type) * cd_type_get_width(field->type);
    if (field->list || count == 0 || count > MAX_PARSED)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s cannot be set from text", field->name);
    if (!parse_numbers(field, text, numbers, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        cd_type_set_number(field->type, member, i, numbers[i]);
    return true;
}

uint32_t cd_pick(const char *choice, uint32_t count, const char *(*get_name)(const void *user, uint32_t index),
                 const void *user) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(get_name(user, i), choice) == 0)
            return i;
    unsigned long index = strtoul(choice, NULL, 10);
    return choice[0] && !choice[strspn(choice, "0123456789")] && index < count ? (uint32_t)index : UINT32_MAX;
}
