/* What is written for programs. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

json_t *text_to_json(const char *text) {
    json_t *json = json_string(text);
    size_t size = strlen(text) + 1;
    unsigned char *plain = json ? NULL : malloc(size);
    if (!plain)
        return json;
    for (size_t i = 0; i < size; i++)
        plain[i] = (unsigned char)text[i] < 0x80 ? text[i] : '?';
    json = json_string((char *)plain);
    free(plain);
    return json;
}

json_t *numbers_to_json(const double *numbers, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(numbers[i]));
    return array;
}

bool print_json(json_t *json, size_t flags, cd_error *error) {
    bool ok = json && json_dumpf(json, stdout, flags) == 0 && putchar('\n') != EOF;
    json_decref(json);
    return ok || fail(error, CD_ERROR_FILE, "cannot write to standard output");
}
