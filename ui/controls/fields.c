#include "fields.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEGREES (180 / CD_PI)
#define MAX_LISTED 200 /* items of a list that get a row */
#define LAYERS_PER_ROW 8

/* Angles are shown in degrees. */
static bool edit_number(const cd_field *field, float width, double *value, uint32_t mark) {
    bool angle = field->unit && strncmp(field->unit, "rad", 3) == 0, bounded = field->min < field->max;
    bool whole = field->type == CD_TYPE_INT || field->type == CD_TYPE_UINT;
    double factor = angle ? DEGREES : 1, shown = *value * factor;
    double least = field->type == CD_TYPE_UINT ? 0 : whole ? INT32_MIN : -INFINITY;
    double most = field->type == CD_TYPE_UINT ? UINT32_MAX : whole ? INT32_MAX : INFINITY;
    ui_range range = {bounded ? factor * (field->zero ? 0 : field->min) : least,
                      bounded ? fmin(factor * field->max, most) : most,
                      .whole = whole,
                      .unit = angle  ? (field->unit[3] ? "\xC2\xB0/s" : "\xC2\xB0")
                              : mark ? NULL
                                     : field->unit,
                      .zero = field->zero,
                      .mark = mark};
    range.speed = angle                          ? 0.5
                  : range.max - range.min <= 100 ? (range.max - range.min) / 200
                                                 : fmax(mark ? 0 : fabs(shown) / 100, whole ? 0.2 : 0.01);
    if (!ui_number("number", width, &shown, &range) || !isfinite(shown))
        return false;
    *value = shown / factor;
    if (bounded && !(field->zero && *value == 0))
        *value = fmin(fmax(*value, field->min), field->max);
    return true;
}

/* Side by side. */
static bool edit_numbers(const cd_field *field, double *values, size_t count) {
    float width = floorf((ui_get_space().width + 3) / (float)count) - 3;
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            ui_same_line(3);
        ui_push_id(i);
        changed |= edit_number(field, i + 1 < count ? fmaxf(width, 1) : 0, &values[i], count > 1 ? axis_colors[i] : 0);
        ui_pop_id();
    }
    return changed;
}

/* About Z, then X, then Y. The angles that were typed are kept, as a rotation has several. */
static bool edit_rotation(ui_fields *state, cd_quat *q) {
    double angles[3] = {asin(fmin(fmax(2 * (q->w * q->x - q->y * q->z), -1), 1)),
                        atan2(2 * (q->w * q->y + q->x * q->z), 1 - 2 * (q->x * q->x + q->y * q->y)),
                        atan2(2 * (q->w * q->z + q->x * q->y), 1 - 2 * (q->x * q->x + q->z * q->z))};
    cd_quat last = state->rotation;
    bool known = fabs(q->x * last.x + q->y * last.y + q->z * last.z + q->w * last.w) > 1 - 1e-14;
    for (int i = 0; i < 3; i++)
        angles[i] = known ? state->angles[i] : fabs(angles[i]) < 1e-7 ? 0 : angles[i];
    if (!edit_numbers(&(cd_field){.type = CD_TYPE_DOUBLE, .unit = "rad"}, angles, 3))
        return false;
    *q = cd_quat_multiply(cd_quat_from_axis_angle((cd_vec3){1, 0, 0}, angles[0]),
                          cd_quat_from_axis_angle((cd_vec3){0, 0, 1}, angles[2]));
    *q = state->rotation = cd_quat_multiply(cd_quat_from_axis_angle((cd_vec3){0, 1, 0}, angles[1]), *q);
    memcpy(state->angles, angles, sizeof angles);
    return true;
}

/* The picker works in sRGB. */
static bool edit_color(const cd_field *field, float *linear) {
    float srgb[3], most = field->min < field->max ? (float)fmin(field->max, FLT_MAX) : FLT_MAX;
    for (int i = 0; i < 3; i++)
        srgb[i] = linear[i] <= 0.0031308f ? 12.92f * linear[i] : 1.055f * powf(linear[i], 1 / 2.4f) - 0.055f;
    bool changed = ui_color("color", 0, srgb);
    for (int i = 0; changed && i < 3; i++)
        linear[i] =
            fminf(srgb[i] <= 0.04045f ? fmaxf(srgb[i], 0) / 12.92f : powf((srgb[i] + 0.055f) / 1.055f, 2.4f), most);
    return changed;
}

static bool edit_scalars(const cd_field *field, void *values, size_t count) {
    double numbers[4];
    for (size_t i = 0; i < count; i++)
        numbers[i] = field->type == CD_TYPE_FLOAT  ? (double)((float *)values)[i]
                     : field->type == CD_TYPE_INT  ? (double)((int32_t *)values)[i]
                     : field->type == CD_TYPE_UINT ? (double)((uint32_t *)values)[i]
                                                   : ((double *)values)[i];
    bool changed = edit_numbers(field, numbers, count);
    for (size_t i = 0; changed && i < count; i++) {
        if (field->type == CD_TYPE_FLOAT) /* rounding must not take it past its limit */
            ((float *)values)[i] = field->min < field->max && (float)numbers[i] > field->max
                                       ? nextafterf((float)numbers[i], 0)
                                       : (float)numbers[i];
        else if (field->type == CD_TYPE_INT || field->type == CD_TYPE_UINT)
            ((uint32_t *)values)[i] = (uint32_t)(int64_t)numbers[i];
        else
            ((double *)values)[i] = numbers[i];
    }
    return changed;
}

static bool edit_matrix(const cd_field *field, cd_matrix *matrix) {
    bool changed = false;
    for (int row = 0; row < 3; row++) {
        ui_push_id(row);
        if (row > 0)
            property("", NULL);
        changed |= edit_numbers(field, matrix->m[row], 4);
        ui_pop_id();
    }
    return changed;
}

/* As "Layer 2", "Layers 2, 5" or "Player, 5". */
static void describe_layers(const char *names, uint32_t mask, char *text, size_t size) {
    char name[UI_NAME_SIZE];
    text[0] = 0;
    for (uint32_t layer = 0; layer < CD_LAYER_COUNT; layer++) {
        if (!(mask & CD_LAYER(layer)))
            continue;
        name_layer(names, layer, name);
        if (!name[0])
            snprintf(name, sizeof name, "%s%u", text[0] ? "" : mask == CD_LAYER(layer) ? "Layer " : "Layers ", layer);
        snprintf(text + strlen(text), size - strlen(text), "%s%s", text[0] ? ", " : "", name);
    }
}

static void edit_named_layers(const char *names, uint32_t *mask) {
    for (uint32_t layer = 0; layer < CD_LAYER_COUNT; layer++) {
        char name[UI_NAME_SIZE];
        bool on = *mask & CD_LAYER(layer);
        name_layer(names, layer, name);
        if (!name[0])
            continue;
        ui_push_id(layer);
        bool clicked = ui_checkbox("on", &on);
        ui_same_line(6);
        ui_rect row = ui_take_space(0, UI_ROW);
        *mask ^= clicked || ui_area("name", row, false).clicked ? CD_LAYER(layer) : 0;
        ui_draw_text(cut_right(row, 24), name, UI_TEXT, 0);
        draw_formatted(row, UI_DIM, UI_SMALL | UI_RIGHT, "%u", layer);
        ui_pop_id();
    }
}

bool edit_layer_mask(const ui_fields *state, float width, const char *zero, uint32_t *mask) {
    uint32_t before = *mask;
    char text[2 * UI_NAME_SIZE];
    describe_layers(state->layer_names, before, text, sizeof text);
    if (!ui_begin_choice("layers", width, before ? text : zero))
        return false;
    *mask = ui_option(0, zero, !before) ? 0 : before;
    edit_named_layers(state->layer_names, mask);
    for (uint32_t layer = 0; layer < CD_LAYER_COUNT; layer++) {
        if (layer % LAYERS_PER_ROW > 0)
            ui_same_line(2);
        snprintf(text, sizeof text, "%u", layer);
        if (button(text, 28, before & CD_LAYER(layer) ? BUTTON_ON : BUTTON_OFF, NULL))
            *mask ^= CD_LAYER(layer);
    }
    ui_end_choice();
    return *mask != before;
}

static bool edit_value(ui_fields *state, const cd_field *field, void *value) {
    switch (field->type) {
    case CD_TYPE_BOOL:
        return ui_checkbox("flag", value);
    case CD_TYPE_ENUM:
        return choose_word("word", 0, field->choices, value);
    case CD_TYPE_INT:
    case CD_TYPE_UINT:
    case CD_TYPE_FLOAT:
    case CD_TYPE_DOUBLE:
        return edit_scalars(field, value, 1);
    case CD_TYPE_VEC3:
        return edit_scalars(field, value, 3);
    case CD_TYPE_QUAT:
        return edit_rotation(state, value);
    case CD_TYPE_MATRIX:
        return edit_matrix(field, value);
    case CD_TYPE_COLOR:
        return edit_color(field, value);
    case CD_TYPE_TEXT:
        return strcmp(field->name, "text") == 0 ? ui_text_box("text", value, field->size)
                                                : ui_text_field("text", 0, value, field->size, "", false).changed;
    default:
        return state->edit_handle(state->user, field->type, value);
    }
}

static bool edit_items(ui_fields *state, const cd_field *field, char *items, size_t count) {
    bool changed = false;
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        char label[32];
        snprintf(label, sizeof label, "      %zu", i);
        ui_push_id(i);
        property(label, field->help);
        changed |= edit_value(state, field, items + i * cd_type_get_size(field->type));
        ui_pop_id();
    }
    return changed;
}

static bool edit_list(ui_fields *state, const cd_field *field, cd_list *list) {
    size_t size = cd_type_get_size(field->type), count = list->count;
    char *items = realloc(state->list, (count + 1) * size);
    if (!items)
        return false;
    state->list = items;
    if (count > 0)
        memcpy(items, list->items, count * size);
    memset(items + count * size, 0, size);
    if (field->type == CD_TYPE_MATRIX)
        ((cd_matrix *)items)[count] = cd_matrix_identity();
    if (field->type == CD_TYPE_QUAT)
        ((cd_quat *)items)[count].w = 1;
    bool changed = edit_items(state, field, items, count);
    align_right(2 * UI_ROW + 8);
    count -= icon_button(ICON_MINUS, false, "Remove the last item") && count > 0;
    ui_same_line(2);
    count += icon_button(ICON_PLUS, false, "Add an item");
    changed |= count != list->count;
    *list = changed ? (cd_list){items, (uint32_t)count} : *list;
    return changed;
}

bool edit_field(ui_fields *state, const cd_field *field, void *owner) {
    char label[80], note[32];
    void *value = (char *)owner + field->offset;
    uint32_t count = cd_field_get_values(field, owner).count;
    bool scalar = field->type >= CD_TYPE_INT && field->type <= CD_TYPE_DOUBLE && field->type != CD_TYPE_ENUM;
    make_label(label, sizeof label, field->name);
    snprintf(note, sizeof note, count == 1 ? "1 item" : "%u items", count);
    bool changed = false;
    ui_push_name(field->name);
    if (field->type == CD_TYPE_UINT && !field->list && count == 1 && strcmp(field->name, "layer_mask") == 0) {
        property(label, field->help);
        changed = edit_layer_mask(state, 0, "All layers", value);
    } else if (field->list && field->type == CD_TYPE_TEXT) {
        property(label, field->help);
        show_text(count > 0 ? ((const cd_list *)value)->items : "");
    } else if (!field->list && (count == 1 || field->type == CD_TYPE_TEXT || (scalar && count <= 4))) {
        property(label, field->help);
        changed = scalar ? edit_scalars(field, value, count) : edit_value(state, field, value);
    } else if (fold(label, note)) {
        changed = field->list ? edit_list(state, field, value) : edit_items(state, field, value, count);
    }
    ui_pop_id();
    return changed;
}
