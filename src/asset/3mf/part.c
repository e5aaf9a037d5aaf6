/* One XML part of the package: its attributes, its faults, and the table of its resources. */
#include "asset/3mf/3mf.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool cd_3mf_fail(cd_3mf *file, const char *format, ...) {
    char text[sizeof file->reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cd_scanner_set_fault(&(cd_scanner){(const char *)file->text.data, file->xml.at}, file->reader->error, "%s", text);
    cd_error_prefix(file->reader->error, "%s", file->part->name);
    return false;
}

bool cd_3mf_check_memory(cd_3mf *file, bool ok) {
    return ok || cd_fail_memory(file->reader->error);
}

bool cd_3mf_read_part(cd_3mf *file, const cd_zip_entry *part, bool (*read)(cd_3mf *file)) {
    file->part = part;
    if (!cd_zip_read(file->zip, part, &file->text, file->reader->error))
        return false;
    file->xml = (cd_xml){(const char *)file->text.data};
    bool ok = cd_xml_next(&file->xml, 0) ? read(file) : cd_3mf_fail(file, "it is not XML in UTF-8");
    if (file->xml.fault)
        ok = cd_3mf_fail(file, "%s", file->xml.fault);
    free(file->text.data);
    return ok;
}

uint32_t cd_3mf_get_index(const cd_3mf *file, const char *name, uint32_t otherwise) {
    double number = 0;
    bool found = cd_3mf_get_numbers(file, name, &number, 1) == 1;
    return found && number >= 0 && number < CD_NONE ? (uint32_t)number : otherwise;
}

size_t cd_3mf_get_numbers(const cd_3mf *file, const char *name, double *numbers, size_t most) {
    cd_xml_text value = cd_xml_get(&file->xml, name);
    size_t count = 0;
    for (size_t i = 0; i < value.size; i++) {
        const char *at = value.text + i;
        if ((unsigned char)*at <= ' ')
            continue;
        if (count == most)
            return SIZE_MAX;
        const char *end = cd_number_parse(at, &numbers[count]), *word = at + (*at == '-');
        if (end ? cd_text_begins_in_any_case(word, "1.#")
                : cd_text_begins_in_any_case(word, "nan") || cd_text_begins_in_any_case(word, "inf")) {
            numbers[count] = NAN;
            end = at + strcspn(at, " \"'");
        }
        if (!end || (end < value.text + value.size && (unsigned char)*end > ' '))
            return SIZE_MAX;
        count++;
        i = (size_t)(end - value.text);
    }
    return count;
}

const char *cd_3mf_keep_name(cd_3mf *file, const char *name) {
    char text[CD_MAX_NAME];
    size_t size = cd_xml_decode(cd_xml_get(&file->xml, name), text, sizeof text);
    return cd_reader_keep_name(file->reader, text, size);
}

/* Some writers number each kind from 1. */
static uint64_t make_key(const cd_3mf *file, const cd_zip_entry *part, uint32_t id, cd_3mf_kind kind) {
    return (uint64_t)kind << 60 | (uint64_t)(part - file->zip->entries.items) << 32 | id;
}

bool cd_3mf_add_resource(cd_3mf *file, uint32_t id, cd_3mf_resource resource) {
    uint64_t key = make_key(file, file->part, id, resource.kind);
    return id == CD_NONE ||
           cd_3mf_check_memory(file, cd_array_push(&file->resources, resource) &&
                                         cd_lookup_set(&file->resource_numbers, key, file->resources.count));
}

cd_3mf_resource *cd_3mf_find(const cd_3mf *file, const cd_zip_entry *part, uint32_t id, cd_3mf_kind kind) {
    uint64_t number = cd_lookup_get(&file->resource_numbers, make_key(file, part, id, kind));
    return number ? &file->resources.items[number - 1] : NULL;
}
