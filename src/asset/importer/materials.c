#include "asset/importer/importer.h"
#include "asset/model/import.h"
#include "asset/model/phong.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <stdlib.h>
#include <string.h>

enum {
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

static int add_embedded(glb *file, const struct aiTexture *texture) {
    if (texture->mHeight == 0) /* a whole image file, of mWidth bytes */
        return glb_add_view(file, texture->pcData, texture->mWidth);
    size_t size = sizeof(struct aiTexel) * texture->mWidth * texture->mHeight;
    const uint8_t header[18] = {
        [2] = 2, [12] = texture->mWidth, texture->mWidth >> 8, texture->mHeight, texture->mHeight >> 8, 32, 0x28};
    uint8_t *tga = memcpy(allocate(sizeof header + size, 1), header, sizeof header);
    memcpy(tga + sizeof header, texture->pcData, size);
    int view = glb_add_view(file, tga, sizeof header + size);
    free(tga);
    return view;
}

/* Bytes beyond ASCII are escaped, so that a name in any encoding passes through JSON. */
static json_t *make_uri(const char *path) {
    char uri[3 * AI_MAXLEN] = "", *next = uri;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        next += snprintf(next, 4, *at < 0x80 ? "%c" : "%%%02X", *at);
    return json_string(uri);
}

static int find_image(glb *file, const char *path) {
    if (!json_object_get(file->image_numbers, path)) {
        const struct aiTexture *embedded = aiGetEmbeddedTexture(file->scene, path);
        json_t *image = embedded ? json_pack("{s:i}", "bufferView", add_embedded(file, embedded))
                                 : json_pack("{s:o}", "uri", make_uri(path));
        json_object_set_new_nocheck(file->image_numbers, path, json_integer(glb_add(file, "images", image)));
    }
    return (int)json_integer_value(json_object_get(file->image_numbers, path));
}

static int convert_wrap(enum aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Clamp    ? GL_CLAMP_TO_EDGE
           : mode == aiTextureMapMode_Mirror ? GL_MIRRORED_REPEAT
                                             : GL_REPEAT;
}

/* Sets `key` to the material's texture of the first type, or else of the second. False where it has neither. */
static bool set_map(glb *file, json_t *object, const char *key, const struct aiMaterial *material,
                    enum aiTextureType type, enum aiTextureType otherwise) {
    struct aiString path = {0};
    unsigned set = 0;
    enum aiTextureMapMode wraps[3] = {0};
    type = aiGetMaterialTextureCount(material, type) ? type : otherwise;
    if (aiGetMaterialTexture(material, type, 0, &path, NULL, &set, NULL, NULL, wraps, NULL) != aiReturn_SUCCESS ||
        path.length == 0)
        return false;
    int sampler = glb_add(file, "samplers",
                          json_pack("{s:i,s:i}", "wrapS", convert_wrap(wraps[0]), "wrapT", convert_wrap(wraps[1])));
    int texture =
        glb_add(file, "textures", json_pack("{s:i,s:i}", "source", find_image(file, path.data), "sampler", sampler));
    json_object_set_new(
        object, key,
        json_pack("{s:i,s:i}", "index", texture, "texCoord", set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? (int)set : 0));
    return true;
}

static float get_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                        float otherwise) {
    float value = otherwise;
    aiGetMaterialFloatArray(material, key, type, index, &value, NULL);
    return isfinite(value) ? value : otherwise;
}

static struct aiColor4D get_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                                  struct aiColor4D otherwise) {
    struct aiColor4D color;
    return aiGetMaterialColor(material, key, type, index, &color) == aiReturn_SUCCESS ? color : otherwise;
}

static float choose_roughness(const struct aiMaterial *material) {
    float shininess = get_number(material, AI_MATKEY_SHININESS, 0);
    struct aiColor4D specular = get_color(material, AI_MATKEY_COLOR_SPECULAR, (struct aiColor4D){0});
    return shininess > 0 && specular.r + specular.g + specular.b > 0 ? cd_phong_get_roughness(shininess) : 1;
}

/* A map takes the place of its colour. */
static json_t *convert_material(glb *file, const struct aiMaterial *material) {
    const struct aiColor4D white = {1, 1, 1, 1};
    json_t *pbr = json_object(), *separate = json_object();
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    bool double_sided = file->double_sided || get_number(material, AI_MATKEY_TWOSIDED, 0) != 0;
    json_t *object = json_pack("{s:o,s:b,s:o,s:{s:o}}", "name", make_text(&name), "doubleSided", double_sided,
                               "pbrMetallicRoughness", pbr, "extensions", CD_SEPARATE_MAPS_EXTENSION, separate);
    struct aiColor4D base =
        get_color(material, AI_MATKEY_BASE_COLOR, get_color(material, AI_MATKEY_COLOR_DIFFUSE, white));
    struct aiColor4D glow = get_color(material, AI_MATKEY_COLOR_EMISSIVE, (struct aiColor4D){0});
    if (set_map(file, pbr, "baseColorTexture", material, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE))
        base = white;
    if (set_map(file, object, "emissiveTexture", material, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE))
        glow = white;
    if (!set_map(file, separate, "bump", material, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS))
        set_map(file, separate, "bump", material, aiTextureType_HEIGHT, aiTextureType_HEIGHT);
    /* Exporters disagree on which way transparency counts, and nobody means an invisible surface. */
    float opacity = get_number(material, AI_MATKEY_OPACITY, 1);
    bool mapped = set_map(file, separate, "opacity", material, aiTextureType_OPACITY, aiTextureType_OPACITY);
    base.a = opacity > 0 && opacity < 1 && !mapped ? opacity : 1;
    json_object_set_new(object, "alphaMode", json_string(base.a < 1 ? "BLEND" : "OPAQUE"));
    json_object_set_new(object, "emissiveFactor", make_numbers((float[]){glow.r, glow.g, glow.b}, 3));
    json_object_set_new(pbr, "baseColorFactor", make_numbers((float[]){base.r, base.g, base.b, base.a}, 4));
    json_object_set_new(pbr, "metallicFactor", json_real(0));
    json_object_set_new(pbr, "roughnessFactor", json_real(choose_roughness(material)));
    return object;
}

void add_materials(glb *file) {
    for (unsigned i = 0; i < file->scene->mNumMaterials; i++)
        glb_add(file, "materials", convert_material(file, file->scene->mMaterials[i]));
}
