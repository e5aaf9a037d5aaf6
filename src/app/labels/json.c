/* Annotations as JSON. */
#include "app/labels/labels.h"

#include "base/error.h"
#include "base/os/file.h"

#include <stdlib.h>

#define MOST_DIGITS 7 /* of five bits each, for a signed difference of two runs */

/* From the fourth on, a run is given by its difference from the last run of its kind. A number is written in groups of
 * five bits, the lowest first, with 32 added where more follow, and counted from the character "0". */
json_t *cd_mask_to_json(const cd_mask *mask, uint32_t width, uint32_t height) {
    char *text = malloc((size_t)mask->run_count * MOST_DIGITS + 1), *next = text;
    if (!text)
        return NULL;
    for (uint32_t i = 0; i < mask->run_count; i++) {
        int64_t rest = (int64_t)mask->runs[i] - (i > 2 ? mask->runs[i - 2] : 0);
        for (bool more = true; more;) {
            int digit = (int)((uint64_t)rest & 31);
            rest = (rest - digit) / 32;
            more = rest != (digit >= 16 ? -1 : 0);
            *next++ = (char)('0' + digit + (more ? 32 : 0));
        }
    }
    json_t *json = json_pack("{s:[i,i],s:s%}", "size", (int)height, (int)width, "counts", text, (size_t)(next - text));
    free(text);
    return json;
}

json_t *cd_mask_box_to_json(const cd_mask *mask) {
    return json_pack("[i,i,i,i]", (int)mask->x, (int)mask->y, (int)mask->width, (int)mask->height);
}

json_t *cd_numbers_to_json(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, json_real(numbers[i] + 0.0)) != 0) { /* which turns -0 into 0 */
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *cd_matrix_to_json(const cd_matrix *matrix) {
    return json_pack("[o,o,o,o]", cd_numbers_to_json(matrix->m[0], 4), cd_numbers_to_json(matrix->m[1], 4),
                     cd_numbers_to_json(matrix->m[2], 4), cd_numbers_to_json((double[]){0, 0, 0, 1}, 4));
}

static bool write_json(FILE *stream, const void *json, cd_error *error) {
    return (json && json_dumpf(json, stream, 0) == 0 && fputc('\n', stream) != EOF) || cd_fail_memory(error);
}

bool cd_json_save(json_t *json, const char *path, cd_error *error) {
    bool ok = cd_file_write_with(path, write_json, json, error);
    json_decref(json);
    return ok;
}

static json_t *annotation_to_json(const cd_annotations *all, const cd_annotation *note) {
    cd_vec3 low = note->bounds.min, high = note->bounds.max;
    return json_pack("{s:I,s:o?,s:I,s:f,s:i,s:i,s:o,s:o,s:o,s:[[f,f,f],[f,f,f]],s:o,s:o}", "id", (json_int_t)note->id,
                     "name", json_string(note->name), "label", (json_int_t)note->label, "visible_fraction",
                     note->visible_fraction, "area", (int)note->visible.area, "amodal_area", (int)note->amodal.area,
                     "box", cd_mask_box_to_json(&note->visible), "amodal_box", cd_mask_box_to_json(&note->amodal),
                     "pose", cd_matrix_to_json(&note->pose), "bounds", low.x, low.y, low.z, high.x, high.y, high.z,
                     "mask", cd_mask_to_json(&note->visible, all->width, all->height), "amodal_mask",
                     cd_mask_to_json(&note->amodal, all->width, all->height));
}

bool cd_annotations_save(const cd_annotations *annotations, const char *path, cd_error *error) {
    if (!cd_given(error, annotations) || !cd_given(error, path))
        return false;
    json_t *list = json_array();
    for (size_t i = 0; i < annotations->count; i++) {
        if (json_array_append_new(list, annotation_to_json(annotations, &annotations->items[i])) != 0) {
            json_decref(list);
            return cd_fail_memory(error);
        }
    }
    return cd_json_save(list, path, error);
}
