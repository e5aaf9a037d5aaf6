/* Meshes, textures and materials that a scene file holds itself. */
#include "base/base64.h"
#include "base/error.h"
#include "world/scene_file/scene_file.h"

#include <stdlib.h>
#include <string.h>

/* The keys that assets.c reads from the same entry. */
#define ENTRY_KEYS "type", "name", "model", "index"

static const char *const shape_kinds[] = {"none", "box", "sphere", "plane", NULL};
static const cd_field shape_fields[] = {
    CD_FIELD_NAMED("shape", cd_shape, kind, CD_TYPE_ENUM, .choices = shape_kinds),
    CD_FIELD(cd_shape, size, CD_TYPE_VEC3),
    CD_FIELD(cd_shape, segments, CD_TYPE_UINT),
};

static const char *const primitives[] = {"triangles", "lines", "points", NULL};
/* The counts are bounded so that no size of an array can overflow. */
static const cd_field mesh_fields[] = {
    CD_FIELD(cd_mesh_desc, vertex_count, CD_TYPE_UINT),
    CD_FIELD(cd_mesh_desc, triangle_count, CD_TYPE_UINT, .min = 1, .max = UINT32_MAX),
    CD_FIELD(cd_mesh_desc, joint_sets, CD_TYPE_UINT, .max = UINT16_MAX),
    CD_FIELD(cd_mesh_desc, morph_count, CD_TYPE_UINT, .max = UINT16_MAX),
    CD_FIELD(cd_mesh_desc, origin, CD_TYPE_VEC3),
    CD_FIELD(cd_mesh_desc, primitive, CD_TYPE_ENUM, .choices = primitives),
};

static const cd_field part_fields[] = {
    CD_FIELD(cd_mesh_part, first_triangle, CD_TYPE_UINT),
    CD_FIELD(cd_mesh_part, triangle_count, CD_TYPE_UINT),
    CD_FIELD(cd_mesh_part, material, CD_TYPE_MATERIAL),
};

static const char *const texel_formats[] = {"uint8", "uint16", "float", NULL};
static const cd_field texture_fields[] = {
    CD_FIELD(cd_texture_desc, width, CD_TYPE_UINT, .min = 1, .max = 1 << 20),
    CD_FIELD(cd_texture_desc, height, CD_TYPE_UINT, .min = 1, .max = 1 << 20),
    CD_FIELD(cd_texture_desc, format, CD_TYPE_ENUM, .choices = texel_formats),
};

typedef struct target_entry {
    bool target;
    uint32_t width, height;
} target_entry;

static const cd_field target_fields[] = {
    CD_FIELD(target_entry, target, CD_TYPE_BOOL),
    CD_FIELD(target_entry, width, CD_TYPE_UINT),
    CD_FIELD(target_entry, height, CD_TYPE_UINT),
};

static const char *const map_names[] = {"base_color",
                                        "metallic_roughness",
                                        "normal",
                                        "occlusion",
                                        "emissive",
                                        "specular",
                                        "specular_color",
                                        "clearcoat",
                                        "clearcoat_roughness",
                                        "clearcoat_normal",
                                        "sheen_color",
                                        "sheen_roughness",
                                        "iridescence",
                                        "iridescence_thickness",
                                        "anisotropy",
                                        "transmission",
                                        "thickness",
                                        "diffuse_transmission",
                                        "diffuse_transmission_color",
                                        NULL};
_Static_assert(CD_COUNT_OF(map_names) == CD_MAP_COUNT + 1, "each map needs its name in scene files");

static json_t *write_bytes(const void *data, size_t size) {
    char *text = cd_base64_encode(data, size);
    json_t *json = text ? json_string_nocheck(text) : NULL;
    free(text);
    return json;
}

static size_t get_texel_bytes(const cd_texture_desc *desc) {
    return (size_t)desc->width * desc->height * cd_texel_get_size(desc->format);
}

static bool write_texture(cd_scene_writer *writer, const cd_pixels *pixels, json_t *into, cd_error *error) {
    if (pixels->is_target)
        return cd_scene_write_fields(writer, (cd_fields)CD_FIELDS(target_fields),
                                     &(target_entry){true, pixels->width, pixels->height}, into, error);
    cd_texture_desc desc = {NULL, pixels->width, pixels->height, (cd_texel_format)pixels->type};
    cd_pixels *texels = cd_pixels_decompress(pixels, NULL, error);
    bool ok = texels && cd_scene_write_fields(writer, (cd_fields)CD_FIELDS(texture_fields), &desc, into, error) &&
              cd_json_put(into, "texels", write_bytes(texels->data, get_texel_bytes(&desc)), error);
    cd_shared_release(texels);
    return ok;
}

static bool write_material(cd_scene_writer *writer, const cd_material_desc *desc, json_t *into, cd_error *error) {
    bool ok = cd_scene_write_fields(writer, cd_material_get_fields(), desc, into, error) &&
              cd_json_put(into, "maps", json_object(), error);
    json_t *maps = json_object_get(into, "maps");
    for (int map = 0; ok && map < CD_MAP_COUNT; map++)
        if (desc->maps[map].texture.id)
            ok = cd_json_put(maps, map_names[map], json_object(), error) &&
                 cd_scene_write_fields(writer, cd_material_map_get_fields(), &desc->maps[map],
                                       json_object_get(maps, map_names[map]), error);
    return ok;
}

static bool write_mesh(cd_scene_writer *writer, const cd_mesh_content *mesh, json_t *into, cd_error *error) {
    if (mesh->shape.kind != CD_SHAPE_NONE)
        return cd_scene_write_fields(writer, (cd_fields)CD_FIELDS(shape_fields), &mesh->shape, into, error);
    cd_mesh_desc desc = mesh->arrays;
    bool ok = cd_scene_write_fields(writer, (cd_fields)CD_FIELDS(mesh_fields), &desc, into, error) &&
              cd_json_put(into, "parts", json_array(), error) && cd_json_put(into, "arrays", json_object(), error);
    for (uint32_t i = 0; ok && i < desc.part_count; i++) {
        json_t *part = json_object();
        ok = (json_array_append_new(json_object_get(into, "parts"), part) == 0 || cd_fail_memory(error)) &&
             cd_scene_write_fields(writer, (cd_fields)CD_FIELDS(part_fields), &desc.parts[i], part, error);
    }
    cd_mesh_array arrays[CD_MESH_ARRAY_COUNT];
    cd_mesh_desc_list_arrays(&desc, arrays);
    for (int i = 0; ok && i < CD_MESH_ARRAY_COUNT; i++)
        if (*arrays[i].pointer)
            ok = cd_json_put(json_object_get(into, "arrays"), arrays[i].name,
                             write_bytes(*arrays[i].pointer, arrays[i].size), error);
    return ok;
}

bool cd_scene_write_content(cd_scene_writer *writer, cd_type type, const void *content, json_t *into, cd_error *error) {
    if (type == CD_TYPE_MESH)
        return write_mesh(writer, content, into, error);
    if (type == CD_TYPE_MATERIAL && ((const cd_material_content *)content)->shader)
        return cd_scene_write_shader(writer, content, into, error);
    if (type == CD_TYPE_MATERIAL)
        return write_material(writer, &((const cd_material_content *)content)->desc, into, error);
    return write_texture(writer, content, into, error);
}

static const void *read_bytes(cd_arena *arena, const char *name, json_t *json, uint64_t size, cd_error *error) {
    cd_bytes bytes = {(uint8_t *)cd_arena_copy_text(arena, json_is_string(json) ? json_string_value(json) : ""),
                      json_string_length(json)};
    if (!bytes.data)
        cd_error_memory(error);
    else if (!json_is_string(json) || !cd_base64_decode(&bytes))
        cd_error_set(error, CD_ERROR_FORMAT, "%s: it must be text in base64", name);
    else if (bytes.size != size)
        cd_error_set(error, CD_ERROR_FORMAT, "%s: it has %zu bytes, but the counts call for %llu", name, bytes.size,
                     (unsigned long long)size);
    else
        return bytes.data;
    return NULL;
}

static const void *read_target(cd_scene_reader *reader, cd_type type, json_t *json, cd_error *error) {
    static const char *const others[] = {"type", "name", NULL};
    target_entry entry = {0};
    if (!cd_scene_read_fields(reader, (cd_fields)CD_FIELDS(target_fields), others, json, &entry, error))
        return NULL;
    if (type == CD_TYPE_ENVIRONMENT)
        cd_error_set(error, CD_ERROR_FORMAT, "a render target cannot be an environment");
    else if (!entry.target)
        cd_error_set(error, CD_ERROR_FORMAT, "target: it must be true, or left out");
    else
        return cd_target_content_create(&(cd_target_desc){NULL, entry.width, entry.height}, error);
    return NULL;
}

static const void *read_texture(cd_scene_reader *reader, cd_type type, json_t *json, cd_arena *arena, cd_error *error) {
    static const char *const others[] = {"texels", ENTRY_KEYS, NULL};
    if (json_object_get(json, "target") && !json_object_get(json, "texels"))
        return read_target(reader, type, json, error);
    cd_texture_desc desc = {0};
    if (!cd_scene_read_fields(reader, (cd_fields)CD_FIELDS(texture_fields), others, json, &desc, error))
        return NULL;
    desc.texels = read_bytes(arena, "texels", json_object_get(json, "texels"), get_texel_bytes(&desc), error);
    return desc.texels ? cd_texture_content_create(&desc, type, error) : NULL;
}

static const void *read_material(cd_scene_reader *reader, json_t *json, cd_error *error) {
    static const char *const others[] = {"maps", "shader", "parameters", ENTRY_KEYS, NULL};
    cd_material_desc desc = cd_material_defaults();
    json_t *maps = json_object_get(json, "maps");
    if (!cd_scene_read_fields(reader, cd_material_get_fields(), others, json, &desc, error))
        return NULL;
    if (maps && !cd_scene_read_fields(reader, (cd_fields){0}, map_names, maps, NULL, error)) {
        cd_error_prefix(error, "maps");
        return NULL;
    }
    for (int map = 0; map < CD_MAP_COUNT; map++) {
        json_t *entry = json_object_get(maps, map_names[map]);
        if (entry && !cd_scene_read_fields(reader, cd_material_map_get_fields(), NULL, entry, &desc.maps[map], error)) {
            cd_error_prefix(error, "maps: %s", map_names[map]);
            return NULL;
        }
    }
    cd_material_content *material = cd_material_content_create(&desc, error);
    if (material && cd_scene_read_shader(reader, json, material, error))
        return material;
    cd_shared_release(material);
    return NULL;
}

static bool read_arrays(cd_scene_reader *reader, json_t *json, cd_mesh_desc *desc, cd_arena *arena, cd_error *error) {
    cd_mesh_array arrays[CD_MESH_ARRAY_COUNT];
    const char *names[CD_MESH_ARRAY_COUNT + 1] = {0};
    cd_mesh_desc_list_arrays(desc, arrays);
    bool ok = true;
    for (int i = 0; ok && i < CD_MESH_ARRAY_COUNT; i++) {
        names[i] = arrays[i].name;
        json_t *text = json_object_get(json, names[i]);
        *arrays[i].pointer = text ? read_bytes(arena, names[i], text, arrays[i].size, error) : NULL;
        ok = !text || *arrays[i].pointer;
    }
    if (ok && cd_scene_read_fields(reader, (cd_fields){0}, names, json, NULL, error))
        return true;
    cd_error_prefix(error, "arrays");
    return false;
}

static bool read_parts(cd_scene_reader *reader, json_t *json, cd_mesh_desc *desc, cd_arena *arena, cd_error *error) {
    if (json && !json_is_array(json))
        return cd_fail(error, CD_ERROR_FORMAT, "parts: it must be a list");
    cd_mesh_part *parts = cd_arena_allocate(arena, json_array_size(json), sizeof *parts);
    if (!parts)
        return cd_fail_memory(error);
    desc->parts = parts;
    desc->part_count = (uint32_t)json_array_size(json);
    for (uint32_t i = 0; i < desc->part_count; i++) {
        if (!cd_scene_read_fields(reader, (cd_fields)CD_FIELDS(part_fields), NULL, json_array_get(json, i), &parts[i],
                                  error)) {
            cd_error_prefix(error, "part %u", i);
            return false;
        }
    }
    return true;
}

static const void *read_mesh(cd_scene_reader *reader, json_t *json, cd_arena *arena, cd_error *error) {
    static const char *const others[] = {"parts", "arrays", ENTRY_KEYS, NULL}, *const plain[] = {ENTRY_KEYS, NULL};
    cd_jobs *jobs = cd_assets_get_jobs(reader->world->assets);
    cd_shape shape = {.size = {1, 1, 1}, .segments = 64};
    cd_mesh_desc desc = {0};
    if (json_object_get(json, "shape"))
        return cd_scene_read_fields(reader, (cd_fields)CD_FIELDS(shape_fields), plain, json, &shape, error)
                   ? cd_mesh_content_build_shape(shape, jobs, error)
                   : NULL;
    bool ok = cd_scene_read_fields(reader, (cd_fields)CD_FIELDS(mesh_fields), others, json, &desc, error) &&
              read_arrays(reader, json_object_get(json, "arrays"), &desc, arena, error) &&
              read_parts(reader, json_object_get(json, "parts"), &desc, arena, error) &&
              (desc.triangle_count > 0 || cd_fail(error, CD_ERROR_FORMAT, "triangle_count: it is missing"));
    return ok ? cd_mesh_content_build(&desc, jobs, error) : NULL;
}

const void *cd_scene_read_content(cd_scene_reader *reader, cd_type type, json_t *json, cd_error *error) {
    if (type == CD_TYPE_MODEL || type == CD_TYPE_FONT) {
        cd_error_set(error, CD_ERROR_FORMAT, "a %s needs a path", cd_asset_type_get_name(type));
        return NULL;
    }
    cd_arena arena = {0};
    const void *content = type == CD_TYPE_MATERIAL ? read_material(reader, json, error)
                          : type == CD_TYPE_MESH   ? read_mesh(reader, json, &arena, error)
                                                   : read_texture(reader, type, json, &arena, error);
    cd_arena_free(&arena);
    return content;
}
