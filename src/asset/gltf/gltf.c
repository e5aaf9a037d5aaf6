#include "asset/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

typedef enum support {
    UNKNOWN,  /* a warning where it is used, and an error where it is required */
    HARMLESS, /* the picture is the same without it, but where it is required the data cannot be read */
    FULL,
} support;

static support find_support(const char *name) {
    static const struct {
        const char *name;
        support support;
    } extensions[] = {
        {"EXT_meshopt_compression", FULL},
        {"KHR_lights_punctual", FULL},
        {"KHR_materials_emissive_strength", FULL},
        {"KHR_materials_anisotropy", FULL},
        {"KHR_materials_clearcoat", FULL},
        {"KHR_materials_diffuse_transmission", FULL},
        {"KHR_materials_dispersion", FULL},
        {"KHR_materials_ior", FULL},
        {"KHR_materials_iridescence", FULL},
        {"KHR_materials_pbrSpecularGlossiness", FULL},
        {"KHR_materials_sheen", FULL},
        {"KHR_materials_specular", FULL},
        {"KHR_materials_transmission", FULL},
        {"KHR_materials_variants", FULL},
        {"KHR_materials_volume", FULL},
        {"KHR_materials_unlit", FULL},
        {"KHR_mesh_quantization", FULL},
        {"KHR_meshopt_compression", FULL},
        {"KHR_texture_transform", FULL},
        /* These change no picture. */
        {"KHR_xmp", FULL},
        {"KHR_xmp_json_ld", FULL},
        /* A texture takes its plain image, and where it has none, a warning names the one that is left out. */
        {"EXT_texture_avif", FULL},
        {"EXT_texture_webp", FULL},
        {"KHR_texture_basisu", FULL},
        {"MSFT_texture_dds", FULL},
        /* Unless it is required, the file also holds the data uncompressed. */
        {"KHR_draco_mesh_compression", HARMLESS},
    };
    for (size_t i = 0; i < CD_COUNT_OF(extensions); i++)
        if (strcmp(name, extensions[i].name) == 0)
            return extensions[i].support;
    return UNKNOWN;
}

static bool check_extensions(cd_gltf *gltf) {
    const json_t *required = cd_gltf_array(gltf, gltf->root, "extensionsRequired");
    const json_t *used = cd_gltf_array(gltf, gltf->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && find_support(name) != FULL)
            return cd_gltf_fail(gltf, CD_ERROR_UNSUPPORTED, "requires the extension %s, which is not supported", name);
    }
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        support found = name ? find_support(name) : FULL;
        if (found == UNKNOWN)
            cd_gltf_warn(gltf, "the extension %s is not supported, so the model is shown without it", name);
    }
    return !gltf->failed;
}

static bool check_document(cd_gltf *gltf) {
    static const char *const lists[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                        "images",    "materials",  "meshes",  "nodes",       "samplers",
                                        "scenes",    "skins",      "textures"};
    const json_t *asset = cd_gltf_object(gltf, gltf->root, "asset");
    const char *version = cd_gltf_text(gltf, asset, "version", NULL);
    const char *oldest = cd_gltf_text(gltf, asset, "minVersion", "2.0");
    if (!version)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is JSON but not glTF: it has no asset.version");
    if (version[0] != '2' || (version[1] && version[1] != '.'))
        return cd_gltf_fail(gltf, CD_ERROR_UNSUPPORTED, "is glTF version %s; only version 2 can be read", version);
    if (strcmp(oldest, "2.0") > 0)
        return cd_gltf_fail(gltf, CD_ERROR_UNSUPPORTED, "needs glTF version %s; only 2.0 can be read", oldest);
    for (size_t i = 0; i < CD_COUNT_OF(lists); i++)
        cd_gltf_array(gltf, gltf->root, lists[i]);
    return check_extensions(gltf);
}

static bool make_tables(cd_gltf *gltf) {
    gltf->accessors = cd_gltf_borrow(gltf, cd_gltf_count(gltf, "accessors"), sizeof(cd_accessor *));
    gltf->views = cd_gltf_borrow(gltf, cd_gltf_count(gltf, "bufferViews"), sizeof *gltf->views);
    gltf->recipes = json_object();
    return (!gltf->failed && gltf->recipes && cd_array_resize(&gltf->buffers, cd_gltf_count(gltf, "buffers"))) ||
           cd_gltf_fail_memory(gltf);
}

bool cd_gltf_read(cd_model_data *model, const char *path, const cd_bytes *content, const cd_read_options *options,
                  cd_error *error) {
    cd_gltf gltf = {.path = path, .options = options, .model = model, .error = error, .subject = "the file"};
    bool ok = cd_gltf_parse(&gltf, content) && check_document(&gltf) && make_tables(&gltf) &&
              cd_gltf_read_cameras(&gltf) && cd_gltf_read_lights(&gltf) && cd_gltf_read_materials(&gltf) &&
              cd_gltf_read_variants(&gltf) && cd_gltf_read_nodes(&gltf) && cd_gltf_read_skins(&gltf) &&
              cd_gltf_read_animations(&gltf) && cd_gltf_plan_images(&gltf) && cd_gltf_run_tasks(&gltf) &&
              cd_gltf_check_joints(&gltf);

    for (size_t i = 0; i < gltf.tasks.count; i++) {
        cd_shared_release(gltf.tasks.items[i].result);
        free(gltf.tasks.items[i].error);
    }
    for (size_t i = 0; i < gltf.buffers.count; i++)
        free(gltf.buffers.items[i].data);
    free(gltf.buffers.items);
    free(gltf.tasks.items);
    free(gltf.uses.items);
    json_decref(gltf.recipes);
    cd_document_free(&gltf.document, options->jobs);
    cd_arena_free(&gltf.scratch);
    return ok;
}
