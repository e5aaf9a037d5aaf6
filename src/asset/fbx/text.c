/* The text encoding: `Name: value, value { children }`, where an array is `*COUNT { a: 1,2,3 }`. */
#include "base/text.h"
#include "asset/fbx/document.h"

#include <math.h>
#include <stdlib.h>

typedef struct parser {
    cd_fbx_document *file;
    cd_scanner text;
    CD_ARRAY(cd_fbx_value) values; /* of the element that is being read */
} parser;

/* A semicolon starts a comment. */
static inline const char *skip_space(const char *at) {
    for (;; at++) {
        if (*at == ';')
            at += strcspn(at, "\r\n");
        if (*at == 0 || (unsigned char)*at > ' ')
            return at;
    }
}

static inline bool ends_word(char c) {
    return (unsigned char)c <= ' ' || c == ',' || c == ':' || c == '{' || c == '}' || c == '"' || c == ';';
}

static cd_word get_word(const char *at) {
    cd_word word = {at};
    while (!ends_word(at[word.size]))
        word.size++;
    return word;
}

/* Gives the end of the number, or NULL. Any spelling of NaN or infinity gives NaN. */
static inline const char *parse_number(const char *at, double *number) {
    const char *end = cd_number_parse(at, number);
    if (end && ends_word(*end))
        return end;
    *number = NAN;
    const char *first = at + (*at == '-' || *at == '+');
    return cd_text_begins_in_any_case(first, "nan") || cd_text_begins_in_any_case(first, "inf") ||
                   cd_text_begins_in_any_case(first, "1.#")
               ? at + get_word(at).size
               : NULL;
}

static bool expect(parser *p, const char *wanted) {
    return cd_fbx_check(p->file, cd_scanner_expect(&p->text, wanted, p->file->reader->error));
}

static bool skip(parser *p, char mark) {
    p->text.at = skip_space(p->text.at);
    bool found = *p->text.at == mark;
    p->text.at += found;
    return found;
}

/* The bytes up to a mark, which is then skipped. */
static bool read_until(parser *p, char mark, const char *wanted, cd_word *bytes) {
    const char *end = memchr(p->text.at, mark, (size_t)(p->text.end - p->text.at));
    *bytes = (cd_word){p->text.at, end ? (size_t)(end - p->text.at) : 0};
    p->text.at = end ? end + 1 : p->text.end;
    return end || expect(p, wanted);
}

static bool read_array(parser *p, cd_fbx_value *value) {
    double count;
    const char *end = parse_number(p->text.at, &count);
    if (!end || !(count >= 0 && count <= UINT32_MAX))
        return expect(p, "an array's count");
    p->text.at = end;
    if (!skip(p, '{'))
        return expect(p, "an array's {");
    if (skip(p, 'a'))
        skip(p, ':');
    *value = (cd_fbx_value){CD_FBX_TEXT_ARRAY, .count = (uint32_t)count};
    return read_until(p, '}', "an array's }", &value->bytes) &&
           (value->count <= (value->bytes.size + 1) / 2 ||
            cd_fbx_check(p->file, cd_scanner_fail(&p->text, p->file->reader->error,
                                                  "an array is too short for its count of %u", value->count)));
}

static uint64_t parse_id(const char *at) {
    uint64_t id = 0;
    for (const char *digit = at + (*at == '-'); cd_is_digit(*digit); digit++)
        id = 10 * id + (uint64_t)(*digit - '0');
    return *at == '-' ? 0 - id : id;
}

/* A bare word stands for its first letter, as a binary file stores it. */
static bool read_value(parser *p, cd_fbx_value *value) {
    if (skip(p, '"')) {
        value->form = CD_FBX_STRING;
        return read_until(p, '"', "a closing quote", &value->bytes);
    }
    if (skip(p, '*'))
        return read_array(p, value);
    const char *start = p->text.at, *end = parse_number(start, &value->number);
    value->id = parse_id(start);
    value->number = end ? value->number : *start;
    p->text.at = end ? end : start + get_word(start).size;
    return true;
}

static bool has_value(parser *p) {
    const char *at = p->text.at = skip_space(p->text.at);
    cd_word word = get_word(at);
    return *at == '"' || (word.size > 0 && at[word.size] != ':');
}

static cd_fbx_element *read_element(parser *p) {
    cd_word name = get_word(p->text.at);
    if (name.size == 0 || name.text[name.size] != ':') {
        expect(p, "a name with a colon, or a }");
        return NULL;
    }
    p->text.at += name.size + 1;
    p->values.count = 0;
    skip(p, ','); /* an embedded file starts with one */
    for (bool more = true; more && !p->file->failed && has_value(p); more = skip(p, ',')) {
        cd_fbx_value value = {0};
        if (read_value(p, &value))
            cd_fbx_check_memory(p->file, cd_array_push(&p->values, value));
    }
    size_t size = p->values.count * sizeof(cd_fbx_value);
    cd_fbx_element *element = cd_fbx_allocate(p->file, &p->file->arena, 1, sizeof *element + size);
    if (element)
        *element = (cd_fbx_element){name, (cd_fbx_value *)(element + 1), p->values.count};
    if (element && size)
        memcpy(element->values, p->values.items, size);
    return element;
}

static bool read_children(parser *p, cd_fbx_element *parent, int depth) {
    if (depth > CD_FBX_DEEPEST)
        return cd_fbx_fail(p->file, NULL, CD_ERROR_LIMIT, "its elements nest past the limit of %d", CD_FBX_DEEPEST);
    for (cd_fbx_element **last = &parent->children;; last = &(*last)->next) {
        p->text.at = skip_space(p->text.at);
        if (depth > 0 ? skip(p, '}') : *p->text.at == 0)
            return true;
        *last = read_element(p);
        if (!*last || (skip(p, '{') && !read_children(p, *last, depth + 1)))
            return false;
    }
}

/* The first line is "; FBX 7.4.0 project file". It is heeded first, since older files have another syntax. */
bool cd_fbx_parse_text(cd_fbx_document *file) {
    static const char start[] = "; fbx ";
    parser p = {file, cd_scanner_begin(file->content)};
    double stated = 7;
    if (cd_text_begins_in_any_case(p.text.at, start))
        cd_number_parse(p.text.at + strlen(start), &stated);
    file->version = (uint32_t)lround(1000 * fmin(fabs(stated), 100));
    bool ok = cd_fbx_check_version(file) && read_children(&p, &file->root, 0);
    free(p.values.items);
    const cd_fbx_element *version =
        cd_fbx_find(file, cd_fbx_find(file, &file->root, "FBXHeaderExtension"), "FBXVersion");
    file->version = (uint32_t)fmin(fabs(cd_fbx_get_scalar(version, 0, file->version)), 100000);
    return ok && cd_fbx_check_version(file);
}

bool cd_fbx_decode_text(const cd_fbx_value *array, double *items) {
    const char *at = array->bytes.text, *end = at + array->bytes.size;
    for (size_t i = 0; i < array->count; i++) {
        at = skip_space(at);
        at = skip_space(at + (*at == ','));
        at = at < end ? parse_number(at, &items[i]) : NULL;
        if (!at)
            return false;
    }
    return true;
}
