#include "asset/gltf/gltf.h"
#include "asset/model/import.h"

#include <stdlib.h>
#include <string.h>

/* An unsupported extension gives a warning if the file uses it, and an error if the file requires it. */
static bool is_supported(const char *name) {
    static const char *const extensions[] = {
        "EXT_mesh_gpu_instancing",
        "EXT_texture_avif",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_node_visibility",
        "EXT_meshopt_compression",
        "KHR_lights_punctual",
        "KHR_materials_emissive_strength",
        "KHR_materials_anisotropy",
        "KHR_materials_clearcoat",
        "KHR_materials_diffuse_transmission",
        "KHR_materials_dispersion",
        "KHR_materials_ior",
        "KHR_materials_iridescence",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_materials_unlit",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_texture_basisu",
        "KHR_texture_transform",
        "MSFT_texture_dds",
        /* These change no picture. */
        "KHR_xmp",
        "KHR_xmp_json_ld",
    };
    for (size_t i = 0; i < CD_COUNT_OF(extensions); i++)
        if (strcmp(name, extensions[i]) == 0)
            return true;
    return false;
}

static bool check_extensions(cd_gltf *gltf) {
    const json_t *required = cd_gltf_array(gltf, gltf->root, "extensionsRequired");
    const json_t *used = cd_gltf_array(gltf, gltf->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !is_supported(name))
            return cd_gltf_fail(gltf, CD_ERROR_UNSUPPORTED, "requires the extension %s, which is not supported", name);
    }
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !is_supported(name))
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
    const json_t *warnings = gltf->reader->is_converted ? json_object_get(gltf->root, CD_WARNINGS_KEY) : NULL;
    for (size_t i = 0; json_is_string(json_array_get(warnings, i)); i++)
        cd_gltf_warn(gltf, "%s", json_string_value(json_array_get(warnings, i)));
    return check_extensions(gltf);
}

static bool make_tables(cd_gltf *gltf) {
    gltf->accessors = cd_gltf_borrow(gltf, cd_gltf_count(gltf, "accessors"), sizeof(cd_accessor *));
    gltf->views = cd_gltf_borrow(gltf, cd_gltf_count(gltf, "bufferViews"), sizeof *gltf->views);
    gltf->recipes = json_object();
    return (!gltf->failed && gltf->recipes && cd_array_resize(&gltf->buffers, cd_gltf_count(gltf, "buffers"))) ||
           cd_gltf_fail_memory(gltf);
}

bool cd_gltf_read(cd_reader *reader, const cd_bytes *content) {
    cd_gltf gltf = {reader, reader->options, reader->model, reader->error, .subject = "the file"};
    bool ok = cd_gltf_parse(&gltf, content) && check_document(&gltf) && make_tables(&gltf) &&
              cd_gltf_decode_draco(&gltf) && cd_gltf_read_cameras(&gltf) && cd_gltf_read_lights(&gltf) &&
              cd_gltf_read_materials(&gltf) && cd_gltf_read_variants(&gltf) && cd_gltf_read_nodes(&gltf) &&
              cd_gltf_read_skins(&gltf) && cd_gltf_read_animations(&gltf) && cd_gltf_read_instances(&gltf) &&
              cd_gltf_plan_images(&gltf) && cd_gltf_run_tasks(&gltf) && cd_gltf_check_joints(&gltf);

    for (size_t i = 0; i < gltf.tasks.count; i++) {
        cd_shared_release(gltf.tasks.items[i].result);
        free(gltf.tasks.items[i].error);
    }
    for (size_t i = 0; i < gltf.buffers.count; i++)
        free(gltf.buffers.items[i].data);
    for (size_t i = 0; i < gltf.decoded.count; i++)
        free(gltf.decoded.items[i]);
    free(gltf.decoded.items);
    free(gltf.buffers.items);
    free(gltf.tasks.items);
    free(gltf.uses.items);
    json_decref(gltf.recipes);
    cd_document_free(&gltf.document, reader->options->jobs);
    cd_arena_free(&gltf.scratch);
    return ok;
}
