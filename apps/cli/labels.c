/* The labels that --label gives. */
#include "cli.h"

#include <stdlib.h>

static bool read_label(const options *o, int file, uint32_t *label, cd_error *error) {
    int count = 0;
    char *end;
    for (const char *text = o->labels;; text = end + 1) {
        double number = strtod(text, &end);
        if (end == text || (*end && *end != ',') || !(number >= 0 && number <= UINT32_MAX) ||
            number != (uint32_t)number)
            return fail(error, CD_ERROR_ARGUMENT, "--label: \"%s\" is not a list of whole numbers from 0", o->labels);
        *label = count++ <= file ? (uint32_t)number : *label;
        if (!*end)
            break;
    }
    return count == 1 || count == o->file_count ||
           fail(error, CD_ERROR_ARGUMENT, "--label: give one label, or one for each of the %d files", o->file_count);
}

bool label_file(const options *o, int file, cd_world *world, cd_object last, cd_error *error) {
    uint32_t label = 0;
    if (!o->labels)
        return true;
    bool ok = read_label(o, file, &label, error);
    cd_object top = last.id ? cd_object_get_next_sibling(world, last) : cd_object_get_first_child(world, CD_NO_OBJECT);
    for (; ok && label && top.id; top = cd_object_get_next_sibling(world, top))
        ok = cd_object_set_label(world, top, label, error);
    return ok;
}
