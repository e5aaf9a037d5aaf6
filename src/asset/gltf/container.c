/* Where a model's bytes are: GLB chunks, JSON text, URIs, buffers and buffer views. */
#include "asset/gltf/gltf.h"
#include "base/base64.h"
#include "base/bytes.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8

static bool split_glb(cd_gltf *gltf, const cd_bytes *content, cd_span *text) {
    if (content->size < GLB_HEADER_SIZE + CHUNK_HEADER_SIZE)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is cut short in its GLB header");
    uint32_t version = cd_bytes_get_uint32(content->data + 4);
    size_t length = cd_bytes_get_uint32(content->data + 8);
    if (version != 2)
        return cd_gltf_fail(gltf, CD_ERROR_UNSUPPORTED, "is GLB version %u; only version 2 can be read", version);
    if (length > content->size)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is cut short: it has %zu of the %zu bytes that its header states",
                            content->size, length);
    *text = (cd_span){0};
    for (size_t offset = GLB_HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= length;) {
        const uint8_t *type = content->data + offset + 4;
        cd_span chunk = {type + 4, cd_bytes_get_uint32(content->data + offset)};
        offset += CHUNK_HEADER_SIZE + chunk.size;
        if (offset > length)
            return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a GLB chunk whose length reaches %zu bytes past the end",
                                offset - length);
        if (!text->data && memcmp(type, "JSON", 4) == 0)
            *text = chunk;
        if (!gltf->binary.data && memcmp(type, "BIN", 4) == 0)
            gltf->binary = chunk;
    }
    return text->data || cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is a GLB with no JSON chunk");
}

/* Drops a byte-order mark, and the zeros with which some writers pad a chunk. */
static cd_span trim(cd_span text) {
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        text = (cd_span){text.data + 3, text.size - 3};
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    return text;
}

static bool begins_an_object(cd_span text) {
    size_t i = 0;
    while (i < text.size && text.data[i] <= ' ')
        i++;
    return i < text.size && text.data[i] == '{';
}

bool cd_gltf_parse(cd_gltf *gltf, const cd_bytes *content) {
    cd_span text = {content->data, content->size};
    bool binary = content->size >= 4 && memcmp(content->data, "glTF", 4) == 0;
    if (binary && !split_glb(gltf, content, &text))
        return false;
    text = trim(text);
    if (!begins_an_object(text))
        return binary ? cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a JSON chunk that holds no JSON object")
                      : cd_gltf_fail(gltf, CD_ERROR_FORMAT,
                                     "is not glTF: it begins with neither a GLB header nor a JSON object");
    json_error_t fault;
    if (cd_document_parse(&gltf->document, (const char *)text.data, text.size, gltf->options->jobs, &fault)) {
        gltf->root = gltf->document.root;
        return true;
    }
    if (json_error_code(&fault) == json_error_out_of_memory)
        return cd_gltf_fail_memory(gltf);
    return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "%s at line %d, column %d: %s",
                        json_error_code(&fault) == json_error_premature_end_of_input ? "is cut short in its JSON"
                                                                                     : "has invalid JSON",
                        fault.line, fault.column, fault.text);
}

static bool decode_data_uri(const char *uri, cd_bytes *bytes, cd_error *error) {
    static const char mark[] = ";base64";
    const char *comma = strchr(uri, ',');
    if (!comma)
        return cd_fail(error, CD_ERROR_FORMAT, "its data URI has no comma");
    bytes->data = malloc(strlen(comma));
    if (!bytes->data)
        return cd_fail_memory(error);
    bytes->size = cd_uri_unescape((char *)bytes->data, comma + 1);
    bool base64 = (size_t)(comma - uri) >= strlen(mark) && cd_text_begins_in_any_case(comma - strlen(mark), mark);
    return !base64 || cd_base64_decode(bytes) || cd_fail(error, CD_ERROR_FORMAT, "its data URI is not valid base64");
}

bool cd_gltf_fetch(const cd_gltf *gltf, const char *uri, bool is_image, cd_bytes *bytes, cd_error *error) {
    *bytes = (cd_bytes){0};
    const cd_reader *reader = gltf->reader;
    cd_referrer referrer = {reader->path, gltf->options,   reader->archive ? reader->document : reader->path,
                            is_image,     .escapes = true, .archive = reader->archive};
    bool ok = cd_text_begins_in_any_case(uri, "data:") ? decode_data_uri(uri, bytes, error)
                                                       : cd_referred_read(&referrer, uri, bytes, NULL, error);
    if (!ok) {
        free(bytes->data);
        *bytes = (cd_bytes){0};
    }
    return ok;
}

static bool read_buffer(cd_gltf *gltf, uint32_t index, cd_span *span) {
    const json_t *buffer = cd_gltf_enter(gltf, json_object_get(gltf->root, "buffers"), "buffer", index);
    cd_gltf_require(gltf, buffer, "byteLength");
    size_t length = cd_gltf_size(gltf, buffer, "byteLength", 0);
    const char *uri = cd_gltf_text(gltf, buffer, "uri", NULL);
    if (gltf->failed)
        return false;
    if (!uri && (index > 0 || !gltf->binary.data))
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has no uri, and there is no binary chunk for it");
    cd_bytes *bytes = &gltf->buffers.items[index];
    if (uri && !bytes->data) {
        cd_error cause;
        if (!cd_gltf_fetch(gltf, uri, false, bytes, &cause))
            return cd_gltf_fail(gltf, cause.code, "cannot be read: %s", cause.message);
        gltf->buffer_bytes += bytes->size;
        if (gltf->buffer_bytes > CD_MAX_DECOMPRESSED)
            return cd_gltf_fail(gltf, CD_ERROR_LIMIT, "takes the buffers past the limit of %u GiB",
                                (unsigned)(CD_MAX_DECOMPRESSED >> 30));
    }
    *span = uri ? (cd_span){bytes->data, bytes->size} : gltf->binary;
    if (span->size < length) {
        const char *holder = !uri                                       ? "the binary chunk"
                             : cd_text_begins_in_any_case(uri, "data:") ? "its data URI"
                                                                        : uri;
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is cut short: its length is %zu bytes, but %s holds %zu", length,
                            holder, span->size);
    }
    span->size = length;
    return true;
}

/* Sets the view's bytes the first time. */
static bool read_view(cd_gltf *gltf, uint32_t index, size_t *stride) {
    const json_t *view = cd_gltf_enter(gltf, json_object_get(gltf->root, "bufferViews"), "buffer view", index);
    *stride = cd_gltf_size(gltf, view, "byteStride", 0);
    if (*stride > UINT16_MAX)
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a stride of %zu bytes", *stride);
    if (gltf->views[index].data)
        return !gltf->failed;
    const json_t *compressed = cd_gltf_extension(gltf, view, "EXT_meshopt_compression");
    if (!compressed)
        compressed = cd_gltf_extension(gltf, view, "KHR_meshopt_compression");
    const json_t *place = compressed ? compressed : view;
    cd_gltf_require(gltf, place, "buffer");
    cd_gltf_require(gltf, place, "byteLength");
    uint32_t buffer = cd_gltf_index(gltf, json_object_get(place, "buffer"), "buffer", gltf->buffers.count);
    size_t offset = cd_gltf_size(gltf, place, "byteOffset", 0), length = cd_gltf_size(gltf, place, "byteLength", 0);
    cd_span whole = {0};
    if (gltf->failed || !read_buffer(gltf, buffer, &whole))
        return false;
    cd_gltf_set_subject(gltf, "buffer view %u", index);
    if (offset + length > whole.size)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "reaches %zu bytes past the end of buffer %u",
                            offset + length - whole.size, buffer);
    gltf->views[index] = (cd_span){whole.data + offset, length};
    return !compressed || cd_gltf_decompress(gltf, compressed, &gltf->views[index]);
}

bool cd_gltf_view(cd_gltf *gltf, const json_t *reference, cd_span *span, size_t *stride) {
    uint32_t index = cd_gltf_index(gltf, reference, "buffer view", cd_gltf_count(gltf, "bufferViews"));
    if (index == CD_NONE)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "lacks the field \"bufferView\"");
    char subject[sizeof gltf->subject];
    memcpy(subject, gltf->subject, sizeof subject);
    bool ok = read_view(gltf, index, stride);
    memcpy(gltf->subject, subject, sizeof subject);
    *span = gltf->views[index];
    return ok;
}
