/* What both encodings share: faults, the limit of work, and reading the tree of elements. */
#include "asset/fbx/document.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void cd_fbx_set_fault(cd_fbx_document *file, const cd_fbx_object *object, cd_error_code code, const char *format, ...) {
    if (file->failed)
        return;
    char text[sizeof file->reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cd_error_set(file->reader->error, code, "%s", text);
    if (object)
        cd_error_prefix(file->reader->error, "\"%s\"", cd_fbx_keep_name(file, object->name));
    file->failed = true;
}

bool cd_fbx_check(cd_fbx_document *file, bool done) {
    file->failed |= !done;
    return !file->failed;
}

bool cd_fbx_check_memory(cd_fbx_document *file, bool done) {
    return cd_fbx_check(file, done || file->failed || cd_fail_memory(file->reader->error));
}

void cd_fbx_warn(cd_fbx_document *file, const char *noun, cd_fbx_object *object, const char *sentence) {
    if (object->warning != sentence && !file->failed)
        cd_fbx_check(file, cd_reader_warn(file->reader, "the %s \"%s\" %s", noun, cd_fbx_keep_name(file, object->name),
                                          sentence));
    object->warning = sentence;
}

bool cd_fbx_spend(cd_fbx_document *file, uint64_t steps) {
    if (steps > file->work_left)
        return cd_fbx_fail(file, NULL, CD_ERROR_LIMIT,
                           "its meshes and takes expand past the limit of %d times the file's size",
                           CD_FBX_WORK_PER_BYTE);
    file->work_left -= steps;
    return !file->failed;
}

void *cd_fbx_allocate(cd_fbx_document *file, cd_arena *arena, size_t count, size_t size) {
    if (!cd_fbx_spend(file, size && count > UINT64_MAX / size ? UINT64_MAX : count * size))
        return NULL;
    void *memory = cd_arena_allocate(arena, count, size);
    return cd_fbx_check_memory(file, memory) ? memory : NULL;
}

const char *cd_fbx_keep_name(cd_fbx_document *file, cd_word name) {
    static const char quote[] = "&quot;";
    char plain[CD_MAX_NAME];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof plain; i++) {
        bool escaped = !file->binary && name.size - i >= strlen(quote) && !memcmp(&name.text[i], quote, strlen(quote));
        plain[size++] = escaped ? '"' : name.text[i];
        i += escaped ? strlen(quote) - 1 : 0;
    }
    const char *kept = size ? cd_reader_keep_name(file->reader, plain, size) : "";
    cd_fbx_check_memory(file, kept);
    return kept ? kept : "";
}

const cd_fbx_element *cd_fbx_find(cd_fbx_document *file, const cd_fbx_element *parent, const char *name) {
    cd_word wanted = cd_fbx_word(name);
    for (const cd_fbx_element *child = parent ? parent->children : NULL; child && cd_fbx_spend(file, 4);
         child = child->next)
        if (cd_fbx_equal(child->name, wanted))
            return child;
    return NULL;
}

cd_word cd_fbx_get_string(const cd_fbx_element *element, size_t index) {
    return element && index < element->value_count && element->values[index].form == CD_FBX_STRING
               ? element->values[index].bytes
               : cd_fbx_word("");
}

double cd_fbx_get_scalar(const cd_fbx_element *element, size_t index, double otherwise) {
    return element && index < element->value_count && element->values[index].form == CD_FBX_NUMBER &&
                   isfinite(element->values[index].number)
               ? element->values[index].number
               : otherwise;
}

cd_fbx_numbers cd_fbx_read_array(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *parent,
                                 const char *name) {
    const cd_fbx_element *element = cd_fbx_find(file, parent, name);
    if (!element || element->value_count == 0)
        return (cd_fbx_numbers){0};
    const cd_fbx_value *array = element->values;
    bool listed = array->form < CD_FBX_TEXT_ARRAY; /* as plain values, which some exporters write */
    size_t count = listed ? element->value_count : array->count;
    double *items = cd_fbx_allocate(file, arena, count, sizeof *items);
    for (size_t i = 0; items && listed && i < count; i++)
        items[i] = cd_fbx_get_scalar(element, i, 0);
    if (items && !listed && cd_fbx_spend(file, array->bytes.size) &&
        !(file->binary ? cd_fbx_decode_binary(file, array, items) : cd_fbx_decode_text(array, items)))
        cd_fbx_set_fault(file, NULL, CD_ERROR_FORMAT, "the array %s at byte %td does not hold its %zu numbers", name,
                         (const uint8_t *)element->name.text - file->content->data, count);
    return file->failed ? (cd_fbx_numbers){0} : (cd_fbx_numbers){items, count};
}

bool cd_fbx_check_version(cd_fbx_document *file) {
    return file->version >= 7000 ||
           cd_fbx_fail(file, NULL, CD_ERROR_UNSUPPORTED,
                       "it is FBX %u.%u, and only FBX 7 can be read; convert it with Autodesk's FBX Converter, or "
                       "export it again as FBX 2011 or later",
                       file->version / 1000, file->version / 100 % 10);
}

bool cd_fbx_parse(cd_fbx_document *file) {
    file->work_left = CD_FBX_WORK + CD_FBX_WORK_PER_BYTE * (uint64_t)file->content->size;
    file->binary = strncmp((const char *)file->content->data, CD_FBX_BINARY_MARK, strlen(CD_FBX_BINARY_MARK)) == 0;
    return file->binary ? cd_fbx_parse_binary(file) : cd_fbx_parse_text(file);
}

void cd_fbx_document_free(cd_fbx_document *file) {
    free(file->properties.entries);
    cd_arena_free(&file->arena);
}
