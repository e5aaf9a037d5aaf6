#include "asset/image/codecs.h"
#include "asset/model/formats.h"
#include "asset/polygons/polygons.h"

#include <stdlib.h>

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

static bool read_content(cd_reader *reader, const cd_bytes *content) {
    cd_model_format format = cd_model_recognise(reader->path, content);
    reader->infers_masks = format == CD_MODEL_OBJ || format == CD_MODEL_3DS;
    reader->has_dos_names = format == CD_MODEL_3DS;
    switch (format) {
    case CD_MODEL_GLTF:
        return cd_gltf_read(reader, content);
    case CD_MODEL_OBJ:
        return cd_polygons_read(reader, content, cd_obj_parse);
    case CD_MODEL_PLY:
        return cd_polygons_read(reader, content, cd_ply_parse);
    case CD_MODEL_STL:
        return cd_polygons_read(reader, content, cd_stl_parse);
    case CD_MODEL_OFF:
        return cd_polygons_read(reader, content, cd_off_parse);
    case CD_MODEL_FBX:
        return cd_fbx_read(reader, content);
    case CD_MODEL_COLLADA:
        return cd_collada_read(reader, content);
    case CD_MODEL_3DS:
        return cd_3ds_read(reader, content);
    case CD_MODEL_ARCHIVE:
        return cd_archive_read(reader, content);
    default:
        return cd_model_refuse(reader->path, content, reader->error);
    }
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
