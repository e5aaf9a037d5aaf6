#include "asset/image/codecs.h"
#include "asset/polygons/polygons.h"
#include "base/bytes.h"
#include "base/os/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define PROBE_SIZE 4096     /* bytes in which a format shows itself */
#define FAR_FOR_FLOATS 8192 /* times a model's size: the rounding is then a pixel in a thousand */

/* Each primitive holds a reference to its geometry. */
static void finish_model(void *data) {
    cd_model_data *model = data;
    for (size_t i = 0; i < model->meshes.count; i++)
        for (uint32_t j = 0; j < model->meshes.items[i].primitive_count; j++)
            cd_shared_release(model->meshes.items[i].primitives[j].geometry);
    for (size_t i = 0; i < model->images.count; i++)
        cd_shared_release(model->images.items[i]);
    free(model->nodes.items);
    free(model->meshes.items);
    free(model->materials.items);
    free(model->images.items);
    free(model->image_names.items);
    free(model->cameras.items);
    free(model->lights.items);
    free(model->skins.items);
    free(model->animations.items);
    free(model->variants.items);
    free(model->warnings.items);
    cd_arena_free(&model->arena);
}

typedef enum format {
    GLTF,
    OBJ,
    PLY,
    STL,
    FBX,
    COLLADA,
    UNKNOWN,
} format;

static format go_by_suffix(const char *path) {
    static const struct {
        const char *suffix;
        format format;
    } suffixes[] = {{".gltf", GLTF}, {".glb", GLTF}, {".obj", OBJ},    {".ply", PLY},
                    {".stl", STL},   {".fbx", FBX},  {".dae", COLLADA}};
    const char *suffix = cd_path_get_extension(path);
    for (size_t i = 0; i < CD_COUNT_OF(suffixes); i++)
        if (cd_word_is((cd_word){suffix, strlen(suffix)}, suffixes[i].suffix))
            return suffixes[i].format;
    return UNKNOWN;
}

/* The content decides where it can. A binary STL's title may begin with anything, and an OBJ has no mark at all. */
static format recognise(const char *path, const cd_bytes *content) {
    const char *text = cd_text_skip_mark((const char *)content->data);
    size_t size = CD_MIN(content->size, PROBE_SIZE);
    format named = go_by_suffix(path);
    text += strspn(text, " \t\r\n");
    if (cd_stl_has_exact_size(content))
        return STL;
    if (strncmp(text, "glTF", 4) == 0 || (*text == '{' && named != STL))
        return GLTF;
    if (cd_text_begins_in_any_case(text, "ply") && cd_ends_word(text[3]))
        return PLY;
    if (cd_text_begins_in_any_case(text, "kaydara fbx") || cd_text_begins_in_any_case(text, "; fbx") ||
        cd_text_begins_in_any_case(text, "fbxheaderextension:"))
        return FBX;
    if (*text == '<' && cd_bytes_find(content->data, size, "<COLLADA"))
        return COLLADA;
    if (cd_text_begins_in_any_case(text, "solid"))
        return STL;
    return named == UNKNOWN && (strncmp(text, "v ", 2) == 0 || cd_bytes_find(content->data, size, "\nv ")) ? OBJ
                                                                                                           : named;
}

/* Assimp reads coordinates as floats, which shows where all meshes lie far from their origins for their size. */
static bool check_rounding(cd_reader *reader) {
    cd_box all = cd_box_empty();
    for (size_t i = 0; i < reader->model->meshes.count; i++) {
        const cd_model_mesh *mesh = &reader->model->meshes.items[i];
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            const cd_geometry *geometry = mesh->primitives[k].geometry;
            cd_box_grow(&all, cd_vec3_add(geometry->origin, geometry->bounds.min));
            cd_box_grow(&all, cd_vec3_add(geometry->origin, geometry->bounds.max));
        }
    }
    double size = cd_vec3_length(cd_vec3_subtract(all.max, all.min));
    return cd_vec3_length(cd_box_get_center(all)) <= FAR_FOR_FLOATS * size ||
           cd_reader_warn(reader, "it lies so far from its origin that its coordinates are rounded visibly; "
                                  "OBJ and PLY keep them exact");
}

/* What the import program makes of the file is checked like any other GLB. */
static bool import(cd_reader *reader, const char *suffix, const cd_bytes *content) {
    cd_bytes converted;
    bool ok = cd_reader_import(reader, suffix, *content, &converted, reader->error) &&
              cd_gltf_read(reader, &converted) && check_rounding(reader);
    free(converted.data);
    return ok;
}

/* Names a format that is known and not read, and says how to convert it. */
static bool refuse(const cd_reader *reader, const cd_bytes *content) {
    static const struct {
        const char *name, *magic, *suffixes[4], *advice;
    } formats[] = {
        {"a Blender file", "BLENDER", {".blend"}, "open it in Blender, and choose File > Export > glTF 2.0"},
        {"USD", "PXR-USDC", {".usd", ".usda", ".usdc", ".usdz"}, "import it in Blender, and export it as glTF"},
        {"STEP", "ISO-10303-21", {".step", ".stp"}, "open it in FreeCAD, and export it as glTF"},
        {"IGES", NULL, {".iges", ".igs"}, "open it in FreeCAD, and export it as glTF"},
        {"Alembic", "Ogawa", {".abc"}, "import it in Blender, and export it as glTF"},
        {"a 3ds Max scene", NULL, {".max"}, "export it from 3ds Max as glTF or FBX"},
        {"a Maya scene", "//Maya ASCII", {".ma", ".mb"}, "export it from Maya as FBX"},
        {"a SketchUp file", NULL, {".skp"}, "export it from SketchUp as COLLADA or glTF"},
    };
    const char *suffix = cd_path_get_extension(reader->path);
    for (size_t i = 0; i < CD_COUNT_OF(formats); i++) {
        const char *magic = formats[i].magic;
        bool matches = magic && strncmp((const char *)content->data, magic, strlen(magic)) == 0;
        for (size_t k = 0; k < CD_COUNT_OF(formats[i].suffixes) && formats[i].suffixes[k]; k++)
            matches |= cd_word_is((cd_word){suffix, strlen(suffix)}, formats[i].suffixes[k]);
        if (matches)
            return cd_fail(reader->error, CD_ERROR_UNSUPPORTED, "it is %s, which Candela does not read; %s",
                           formats[i].name, formats[i].advice);
    }
    return cd_fail(reader->error, CD_ERROR_FORMAT, "the file is not glTF, OBJ, PLY, STL, FBX or COLLADA");
}

static bool read_content(cd_reader *reader, const cd_bytes *content) {
    static cd_polygons_parser *const parsers[] = {[OBJ] = cd_obj_parse, [PLY] = cd_ply_parse, [STL] = cd_stl_parse};
    format found = recognise(reader->path, content);
    if (found == UNKNOWN)
        return refuse(reader, content);
    reader->infers_masks = found == OBJ || found == COLLADA;
    if (found == FBX)
        return cd_fbx_read(reader, content);
    if (found == COLLADA)
        return import(reader, "dae", content);
    return found == GLTF ? cd_gltf_read(reader, content) : cd_polygons_read(reader, content, parsers[found]);
}

cd_model_data *cd_model_data_read(const char *path, const cd_read_options *options, cd_error *error) {
    cd_bytes content;
    if (!cd_sources_read(options ? options->sources : NULL, path, &content, error))
        return NULL;
    cd_model_data *model = cd_shared_create(sizeof *model, finish_model);
    cd_reader reader = {model, path, options ? options : &(cd_read_options){0}, error};
    bool ok = (model || cd_fail_memory(error)) && cd_check_not_placeholder(content.data, content.size, error) &&
              read_content(&reader, &content) && cd_reader_finish_maps(&reader);
    cd_reader_end(&reader);
    free(content.data);
    if (!ok) {
        cd_error_prefix(error, "%s", path);
        cd_shared_release(model);
        return NULL;
    }
    return model;
}
