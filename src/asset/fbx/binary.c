/* The binary encoding. An element is the offset of its end, the count and size of its values, its name, the values,
 * and its children. A record of zeros ends each list of elements. */
#include "asset/fbx/document.h"

#include "base/bytes.h"

#include <zlib.h>

#define HEADER_SIZE 27
#define BYTE_ORDER_AT 22
#define WIDE_OFFSETS_VERSION 7500
#define BEST_DEFLATE_RATIO 1032

typedef struct cursor {
    cd_fbx_document *file;
    size_t at, end;
} cursor;

static inline uint64_t get_bits(const uint8_t *bytes, size_t size, bool big_endian) {
    if (!big_endian && (size == 4 || size == 8))
        return cd_bytes_get_uint32(bytes) | (size == 8 ? (uint64_t)cd_bytes_get_uint32(bytes + 4) << 32 : 0);
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * (big_endian ? size - 1 - i : i);
    return bits;
}

/* The letter of an array is that of its items, in lower case. 0 for an unknown one. */
static inline size_t get_size(char type) {
    switch (type | ('a' - 'A')) {
    case 'b':
    case 'c':
    case 'z':
        return 1;
    case 'y':
        return 2;
    case 'i':
    case 'f':
        return 4;
    case 'l':
    case 'd':
        return 8;
    default:
        return 0;
    }
}

static inline double to_number(uint64_t bits, char type) {
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    switch (type | ('a' - 'A')) {
    case 'f':
        return narrow.number;
    case 'd':
        return wide.number;
    case 'y':
        return (int16_t)bits;
    case 'i':
        return (int32_t)bits;
    default:
        return (double)(int64_t)bits;
    }
}

static bool fail(const cursor *c, const char *cause) {
    return cd_fbx_fail(c->file, NULL, CD_ERROR_FORMAT, "byte %zu: %s", c->at, cause);
}

static cd_word take(cursor *c, uint64_t size) {
    if (size > c->end - c->at) {
        fail(c, c->end == c->file->content->size ? "the file is cut short" : "an element runs past its own end");
        size = 0;
    }
    c->at += size;
    return (cd_word){(const char *)c->file->content->data + c->at - size, size};
}

static uint64_t take_bits(cursor *c, size_t size) {
    cd_word bytes = take(c, size);
    return get_bits((const uint8_t *)bytes.text, bytes.size, c->file->big_endian);
}

static bool read_array(cursor *c, char type, cd_fbx_value *value) {
    uint64_t count = take_bits(c, 4), encoding = take_bits(c, 4), size = count * get_size(type);
    cd_word bytes = take(c, take_bits(c, 4));
    *value = (cd_fbx_value){CD_FBX_BINARY_ARRAY, type, encoding == 1, (uint32_t)count, .bytes = bytes};
    if (encoding > 1)
        return fail(c, "an array has an unknown encoding");
    return size <= bytes.size * (encoding ? BEST_DEFLATE_RATIO : 1) ||
           fail(c, "an array has a count that its bytes cannot hold");
}

static bool read_value(cursor *c, cd_fbx_value *value) {
    char type = (char)take_bits(c, 1);
    if (type == 'S' || type == 'R') {
        *value = (cd_fbx_value){CD_FBX_STRING, .bytes = take(c, take_bits(c, 4))};
        return true;
    }
    if (!get_size(type))
        return fail(c, "a value has an unknown type");
    if (type >= 'a')
        return read_array(c, type, value);
    uint64_t bits = take_bits(c, get_size(type));
    *value = (cd_fbx_value){CD_FBX_NUMBER, .number = to_number(bits, type), .id = bits};
    return true;
}

static bool read_children(cursor *c, cd_fbx_element *parent, int depth) {
    cd_fbx_document *file = c->file;
    size_t width = file->version >= WIDE_OFFSETS_VERSION ? 8 : 4;
    if (depth > CD_FBX_DEEPEST)
        return cd_fbx_fail(file, NULL, CD_ERROR_LIMIT, "its elements nest past the limit of %d", CD_FBX_DEEPEST);
    for (cd_fbx_element **last = &parent->children; c->at < c->end && !file->failed; last = &(*last)->next) {
        uint64_t end = take_bits(c, width), count = take_bits(c, width), size = take_bits(c, width);
        cd_word name = take(c, take_bits(c, 1));
        if (end == 0)
            break;
        if (end < c->at || size > end - c->at || count > size / 2)
            return fail(c, "an element is too small for its values");
        cursor values = {file, c->at, c->at + size}, children = {file, values.end, end};
        take(c, end - c->at);
        cd_fbx_element *element =
            cd_fbx_allocate(file, &file->arena, 1, sizeof *element + count * sizeof(cd_fbx_value));
        if (!element)
            return false;
        *element = (cd_fbx_element){name, (cd_fbx_value *)(element + 1), count};
        *last = element;
        for (size_t i = 0; i < count && !file->failed; i++)
            read_value(&values, &element->values[i]);
        read_children(&children, element, depth + 1);
    }
    return !file->failed;
}

bool cd_fbx_parse_binary(cd_fbx_document *file) {
    cursor c = {file, 0, file->content->size};
    take(&c, BYTE_ORDER_AT);
    file->big_endian = take_bits(&c, 1) == 1;
    file->version = (uint32_t)take_bits(&c, HEADER_SIZE - BYTE_ORDER_AT - 1);
    return !file->failed && cd_fbx_check_version(file) && read_children(&c, &file->root, 0);
}

/* Backwards, since the bytes may lie at the start of `items`. */
static inline void widen(const uint8_t *bytes, size_t count, char type, bool big_endian, double *items) {
    for (size_t i = count; i-- > 0;)
        items[i] = to_number(get_bits(&bytes[i * get_size(type)], get_size(type), big_endian), type);
}

bool cd_fbx_decode_binary(const cd_fbx_document *file, const cd_fbx_value *array, double *items) {
    const uint8_t *bytes = (const uint8_t *)array->bytes.text;
    size_t size = get_size(array->type);
    if (array->deflated && array->count > 0) {
        uLongf inflated = size * array->count;
        if (uncompress((Bytef *)items, &inflated, bytes, array->bytes.size) != Z_OK || inflated != size * array->count)
            return false;
        bytes = (const uint8_t *)items;
    }
    switch (file->big_endian ? 0 : array->type) { /* with constants, each item is one load */
    case 'd':
        widen(bytes, array->count, 'd', false, items);
        break;
    case 'f':
        widen(bytes, array->count, 'f', false, items);
        break;
    case 'i':
        widen(bytes, array->count, 'i', false, items);
        break;
    case 'l':
        widen(bytes, array->count, 'l', false, items);
        break;
    default:
        widen(bytes, array->count, array->type, file->big_endian, items);
    }
    return true;
}
