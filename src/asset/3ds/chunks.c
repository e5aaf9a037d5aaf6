/* Checked reads from a chunk, and tables of the names that are read. */
#include "asset/3ds/3ds.h"
#include "base/bytes.h"

#include <jansson.h>

#define HEADER_SIZE 6

bool cd_3ds_fail(cd_3ds *file, const cd_3ds_chunk *chunk, const char *cause) {
    if (!file->failed)
        cd_error_set(file->reader->error, CD_ERROR_FORMAT, "the chunk 0x%04X, at offset %zu, %s", chunk->id,
                     (size_t)(chunk->at - file->start), cause);
    file->failed = true;
    return false;
}

bool cd_3ds_check_memory(cd_3ds *file, bool ok) {
    if (!ok && !file->failed)
        cd_error_memory(file->reader->error);
    file->failed |= !ok;
    return ok;
}

bool cd_3ds_next(cd_3ds *file, cd_3ds_chunk *parent, cd_3ds_chunk *child) {
    if (file->failed || !parent->at || parent->end - parent->at < HEADER_SIZE)
        return false;
    size_t size = cd_bytes_get_uint32(parent->at + 2);
    *child = (cd_3ds_chunk){cd_bytes_get_uint16(parent->at), parent->at + HEADER_SIZE};
    if (size < HEADER_SIZE || size > (size_t)(parent->end - parent->at))
        return cd_3ds_fail(file, child, size < HEADER_SIZE ? "is smaller than its header" : "is cut short");
    child->end = parent->at += size;
    return true;
}

const uint8_t *cd_3ds_take(cd_3ds *file, cd_3ds_chunk *chunk, size_t size) {
    if (file->failed || size > (size_t)(chunk->end - chunk->at)) {
        cd_3ds_fail(file, chunk, "is cut short");
        return NULL;
    }
    chunk->at += size;
    return chunk->at - size;
}

uint32_t cd_3ds_take_uint16(cd_3ds *file, cd_3ds_chunk *chunk) {
    const uint8_t *bytes = cd_3ds_take(file, chunk, 2);
    return bytes ? cd_bytes_get_uint16(bytes) : 0;
}

uint32_t cd_3ds_take_uint32(cd_3ds *file, cd_3ds_chunk *chunk) {
    const uint8_t *bytes = cd_3ds_take(file, chunk, 4);
    return bytes ? cd_bytes_get_uint32(bytes) : 0;
}

float cd_3ds_take_float(cd_3ds *file, cd_3ds_chunk *chunk) {
    uint32_t bits = cd_3ds_take_uint32(file, chunk);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

cd_vec3 cd_3ds_take_vector(cd_3ds *file, cd_3ds_chunk *chunk) {
    float axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = cd_3ds_take_float(file, chunk);
    return cd_vec3_at(axes, 0);
}

const char *cd_3ds_take_name(cd_3ds *file, cd_3ds_chunk *chunk) {
    const uint8_t *zero = memchr(chunk->at, 0, (size_t)(chunk->end - chunk->at));
    const uint8_t *name = cd_3ds_take(file, chunk, zero ? (size_t)(zero + 1 - chunk->at) : SIZE_MAX);
    return name ? (const char *)name : "";
}

void cd_3ds_list_name(cd_3ds *file, json_t *table, const char *name, size_t index) {
    if (!json_object_get(table, name))
        cd_3ds_check_memory(file, json_object_set_new_nocheck(table, name, json_integer((json_int_t)index)) == 0);
}

uint32_t cd_3ds_find_name(const json_t *table, const char *name) {
    const json_t *index = json_object_get(table, name);
    return index ? (uint32_t)json_integer_value(index) : CD_NONE;
}
