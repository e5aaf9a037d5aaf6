/* The records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "asset/zip/zip.h"

#include "asset/model/reader.h"
#include "base/bytes.h"
#include "base/text.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#define LOCAL_SIZE 30
#define CENTRAL_SIZE 46
#define END_SIZE 22
#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define BEST_RATIO 1032 /* of Deflate */

enum { /* methods */
    STORED = 0,
    DEFLATED = 8
};

static uint64_t get_uint64(const uint8_t *bytes) {
    return cd_bytes_get_uint32(bytes) | (uint64_t)cd_bytes_get_uint32(bytes + 4) << 32;
}

/* NULL unless `size` bytes lie at the offset, and begin with the signature. */
static const uint8_t *get_record(const cd_zip *zip, uint64_t offset, size_t size, const char *signature) {
    bool fits = offset <= zip->content.size && size <= zip->content.size - offset;
    return fits && memcmp(zip->content.data + offset, signature, 4) == 0 ? zip->content.data + offset : NULL;
}

/* In place: lowers the case, turns Windows' separators, and resolves . and .. without leaving the root. */
static char *normalize(char *path) {
    size_t size = 0;
    for (const char *at = path; *at;) {
        size_t length = strcspn(at, "/\\");
        const char *next = at + length + (at[length] != 0);
        if (length == 2 && at[0] == '.' && at[1] == '.') {
            while (size > 0 && path[size - 1] != '/')
                size--;
            size -= size > 0;
        } else if (length > 1 || (length == 1 && *at != '.')) {
            if (size > 0)
                path[size++] = '/';
            for (size_t i = 0; i < length; i++)
                path[size++] = (char)cd_text_lower(at[i]);
        }
        at = next;
    }
    path[size] = 0;
    return path;
}

/* Each size or offset that is too large for its own field follows in the extra field of the type 1. */
static void read_zip64(cd_zip_entry *entry, const uint8_t *extra, size_t size) {
    uint64_t *const fields[] = {&entry->size, &entry->stored_size, &entry->offset};
    for (size_t at = 0; at + 4 <= size; at += 4 + cd_bytes_get_uint16(extra + at + 2)) {
        size_t next = at + 4, end = CD_MIN(next + cd_bytes_get_uint16(extra + at + 2), size);
        for (size_t i = 0; cd_bytes_get_uint16(extra + at) == 1 && i < CD_COUNT_OF(fields) && next + 8 <= end; i++) {
            if (*fields[i] != UINT32_MAX)
                continue;
            *fields[i] = get_uint64(extra + next);
            next += 8;
        }
    }
}

static bool list_under(json_t *table, const char *key, size_t index) {
    return json_object_get(table, key) || json_object_set_new_nocheck(table, key, json_integer((json_int_t)index)) == 0;
}

static bool read_entry(cd_zip *zip, uint64_t *offset, cd_error *error) {
    const uint8_t *record = get_record(zip, *offset, CENTRAL_SIZE, "PK\1\2");
    size_t name_size = record ? cd_bytes_get_uint16(record + 28) : 0;
    size_t extra_size = record ? cd_bytes_get_uint16(record + 30) : 0, index = zip->entries.count;
    if (!record || !get_record(zip, *offset, CENTRAL_SIZE + name_size + extra_size, "PK\1\2"))
        return cd_fail(error, CD_ERROR_FORMAT, "its ZIP directory is damaged at entry %zu", index);
    *offset += CENTRAL_SIZE + name_size + extra_size + cd_bytes_get_uint16(record + 32);
    char *name = cd_arena_allocate(&zip->arena, name_size + 1, 1);
    if (!name)
        return cd_fail_memory(error);
    cd_zip_entry entry = {.name = normalize(memcpy(name, record + CENTRAL_SIZE, name_size)),
                          .offset = cd_bytes_get_uint32(record + 42),
                          .stored_size = cd_bytes_get_uint32(record + 20),
                          .size = cd_bytes_get_uint32(record + 24),
                          .flags = cd_bytes_get_uint16(record + 8),
                          .method = cd_bytes_get_uint16(record + 10),
                          .checksum = cd_bytes_get_uint32(record + 16)};
    read_zip64(&entry, record + CENTRAL_SIZE + name_size, extra_size);
    return (cd_array_push(&zip->entries, entry) && list_under(zip->by_path, name, index) &&
            list_under(zip->by_file_name, cd_path_get_name(name), index)) ||
           cd_fail_memory(error);
}

bool cd_zip_is_likely(const cd_bytes *content) {
    return content->size >= 4 && memcmp(content->data, "PK\3\4", 4) == 0;
}

bool cd_zip_open(cd_zip *zip, const cd_bytes *content, cd_error *error) {
    *zip = (cd_zip){*content, .by_path = json_object(), .by_file_name = json_object()};
    if (!zip->by_path || !zip->by_file_name)
        return cd_fail_memory(error);
    const uint8_t *end = NULL;
    for (size_t back = END_SIZE; !end && back <= CD_MIN(content->size, END_SIZE + UINT16_MAX); back++)
        end = get_record(zip, content->size - back, END_SIZE, "PK\5\6");
    if (!end)
        return cd_fail(error, CD_ERROR_FORMAT, "it is cut short, or is not a ZIP archive: it ends in no directory");
    const uint8_t *locator = get_record(zip, (uint64_t)(end - content->data) - LOCATOR_SIZE, LOCATOR_SIZE, "PK\6\7");
    const uint8_t *end64 = locator ? get_record(zip, get_uint64(locator + 8), END64_SIZE, "PK\6\6") : NULL;
    uint64_t count = end64 ? get_uint64(end64 + 32) : cd_bytes_get_uint16(end + 10);
    uint64_t offset = end64 ? get_uint64(end64 + 48) : cd_bytes_get_uint32(end + 16);
    if (count > CD_ZIP_MOST_ENTRIES)
        return cd_fail(error, CD_ERROR_LIMIT, "it holds more than the limit of %u files", CD_ZIP_MOST_ENTRIES);
    for (uint64_t i = 0; i < count; i++)
        if (!read_entry(zip, &offset, error))
            return false;
    return true;
}

void cd_zip_close(cd_zip *zip) {
    free(zip->entries.items);
    json_decref(zip->by_path);
    json_decref(zip->by_file_name);
    cd_arena_free(&zip->arena);
}

/* The name is tried as it is written, and then with its percent escapes decoded. */
static const cd_zip_entry *look_up(const cd_zip *zip, const json_t *table, const char *from, const char *name) {
    char path[CD_PATH_SIZE];
    int folder = *name == '/' || *name == '\\' ? 0 : (int)cd_path_get_prefix_length(from);
    for (int unescapes = 0; unescapes < 2; unescapes++) {
        if (snprintf(path, sizeof path, "%.*s%s", folder, from, name) >= (int)sizeof path)
            return NULL;
        if (unescapes)
            cd_uri_unescape(path + folder, name);
        normalize(path);
        const json_t *index = json_object_get(table, table == zip->by_path ? path : cd_path_get_name(path));
        if (index)
            return &zip->entries.items[json_integer_value(index)];
    }
    return NULL;
}

const cd_zip_entry *cd_zip_find(const cd_zip *zip, const char *from, const char *name) {
    return look_up(zip, zip->by_path, from, name);
}

const cd_zip_entry *cd_zip_find_anywhere(const cd_zip *zip, const char *name) {
    return look_up(zip, zip->by_file_name, "", name);
}

/* Gives zlib's code, which is Z_STREAM_END once `bytes` is exactly full. It counts bytes in 32 bits. */
static int inflate_into(const uint8_t *stored, uint64_t stored_size, const cd_bytes *bytes) {
    z_stream stream = {.next_in = (Bytef *)stored, .next_out = bytes->data};
    int code = inflateInit2(&stream, -MAX_WBITS);
    while (code == Z_OK) {
        stream.avail_in = (uInt)CD_MIN(stored_size - (uint64_t)(stream.next_in - stored), UINT_MAX);
        stream.avail_out = (uInt)CD_MIN(bytes->size + 1 - (size_t)(stream.next_out - bytes->data), UINT_MAX);
        code = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return code == Z_STREAM_END && stream.next_out != bytes->data + bytes->size ? Z_DATA_ERROR : code;
}

bool cd_zip_read(cd_zip *zip, const cd_zip_entry *entry, cd_bytes *bytes, cd_error *error) {
    *bytes = (cd_bytes){0};
    if (entry->flags & 1)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "%s is encrypted", entry->name);
    if (entry->method != STORED && entry->method != DEFLATED)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "%s is compressed by ZIP's method %u; only Deflate can be read",
                       entry->name, entry->method);
    const uint8_t *local = get_record(zip, entry->offset, LOCAL_SIZE, "PK\3\4");
    uint64_t start =
        local ? entry->offset + LOCAL_SIZE + cd_bytes_get_uint16(local + 26) + cd_bytes_get_uint16(local + 28) : 0;
    if (!local || start > zip->content.size || entry->stored_size > zip->content.size - start ||
        entry->size > entry->stored_size * (entry->method == STORED ? 1 : BEST_RATIO))
        return cd_fail(error, CD_ERROR_FORMAT, "%s is damaged: its place or size does not fit the archive",
                       entry->name);
    if (atomic_fetch_add(&zip->inflated, entry->size) + entry->size > CD_ZIP_MAX_INFLATED)
        return cd_fail(error, CD_ERROR_LIMIT, "it decompresses to more than the limit of %d GiB",
                       (int)(CD_ZIP_MAX_INFLATED >> 30));
    cd_bytes read = {malloc(entry->size + 1), entry->size};
    int code = read.data ? Z_STREAM_END : Z_MEM_ERROR;
    if (read.data && entry->method == STORED)
        memcpy(read.data, zip->content.data + start, read.size);
    else if (read.data)
        code = inflate_into(zip->content.data + start, entry->stored_size, &read);
    if (code != Z_STREAM_END || crc32_z(0, read.data, read.size) != entry->checksum) {
        free(read.data);
        return code == Z_MEM_ERROR
                   ? cd_fail_memory(error)
                   : cd_fail(error, CD_ERROR_FORMAT, "%s is damaged: it does not match its checksum", entry->name);
    }
    read.data[read.size] = 0;
    *bytes = read;
    return true;
}
