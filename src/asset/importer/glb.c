#include "asset/importer/importer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int glb_add(glb *file, const char *list, json_t *item) {
    if (!json_object_get(file->root, list))
        json_object_set_new(file->root, list, json_array());
    if (json_array_append_new(json_object_get(file->root, list), item) != 0)
        refuse("it needs more than the limit of memory");
    return (int)json_array_size(json_object_get(file->root, list)) - 1;
}

json_t *glb_get(const glb *file, const char *list, size_t index) {
    return json_array_get(json_object_get(file->root, list), index);
}

const struct aiMesh *glb_get_mesh(const glb *file, const json_t *node) {
    const json_t *index = json_object_get(node, "mesh");
    return index && json_integer_value(index) < file->scene->mNumMeshes
               ? file->scene->mMeshes[json_integer_value(index)]
               : NULL;
}

int glb_find_node(const glb *file, const char *name, size_t length) {
    const json_t *number = json_object_getn(file->node_numbers, name, length);
    return number ? (int)json_integer_value(number) : -1;
}

int glb_add_view(glb *file, const void *data, size_t size) {
    size_t start = file->size;
    file->size += (size + 3) / 4 * 4;
    if (file->size >= file->capacity) {
        uint8_t *grown = allocate(file->capacity = 2 * file->size, 1);
        if (file->binary)
            memcpy(grown, file->binary, start);
        free(file->binary);
        file->binary = grown;
    }
    memcpy(file->binary + start, data, size);
    return glb_add(
        file, "bufferViews",
        json_pack("{s:i,s:I,s:I}", "buffer", 0, "byteOffset", (json_int_t)start, "byteLength", (json_int_t)size));
}

int glb_add_accessor(glb *file, const void *data, size_t count, int component, size_t width) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    int view = glb_add_view(file, data, count * width * (component == GL_UNSIGNED_SHORT ? 2 : 4));
    return glb_add(file, "accessors",
                   json_pack("{s:i,s:i,s:I,s:s}", "bufferView", view, "componentType", component, "count",
                             (json_int_t)count, "type", types[width]));
}

json_t *make_text(const struct aiString *text) {
    json_t *valid = json_string(text->data);
    struct aiString plain = *text;
    for (char *at = plain.data; !valid && *at; at++)
        *at = (unsigned char)*at < 0x80 ? *at : '?';
    return valid ? valid : json_string(plain.data);
}

json_t *make_numbers(const float *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(isfinite(numbers[i]) ? numbers[i] : 0));
    return list;
}

void glb_write(glb *file) {
    glb_add(file, "buffers", json_pack("{s:I}", "byteLength", (json_int_t)file->size));
    char *text = json_dumps(file->root, JSON_COMPACT);
    if (!text)
        refuse("it needs more than the limit of memory");
    size_t length = strlen(text), padded = (length + 3) / 4 * 4, total = 28 + padded + file->size;
    if (total > UINT32_MAX)
        refuse("it decompresses to more than the limit of 4 GiB");
    fputs("glTF", stdout);
    fwrite((uint32_t[]){2, (uint32_t)total, (uint32_t)padded}, 4, 3, stdout);
    printf("JSON%s%*s", text, (int)(padded - length), "");
    fwrite(&(uint32_t){(uint32_t)file->size}, 4, 1, stdout);
    fwrite("BIN", 1, 4, stdout);
    if (file->binary)
        fwrite(file->binary, 1, file->size, stdout);
    free(text);
}
