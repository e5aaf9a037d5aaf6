#include "asset/image/codecs.h"
#include "asset/reader.h"

#include <stdlib.h>
#include <string.h>

#define MOST_WARNINGS 100 /* more would only bury the first */

bool cd_model_data_warn(cd_model_data *model, const char *path, const char *sentence) {
    if (model->warnings.count > MOST_WARNINGS)
        return true;
    if (model->warnings.count == MOST_WARNINGS)
        sentence = "further warnings are left out";
    size_t size = strlen(path) + strlen(sentence) + sizeof ": ";
    char *warning = cd_arena_allocate(&model->arena, size, 1);
    if (!warning)
        return false;
    snprintf(warning, size, "%s: %s", path, sentence);
    return cd_array_push(&model->warnings, warning);
}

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
    free(model->cameras.items);
    free(model->lights.items);
    free(model->skins.items);
    free(model->animations.items);
    free(model->variants.items);
    free(model->warnings.items);
    cd_arena_free(&model->arena);
}

cd_model_data *cd_model_data_read(const char *path, const cd_read_options *options, cd_error *error) {
    cd_bytes content;
    if (!cd_file_read(path, &content, error))
        return NULL;
    cd_model_data *model = cd_shared_create(sizeof *model, finish_model);
    bool ok = (model || cd_fail_memory(error)) && cd_check_not_placeholder(content.data, content.size, error) &&
              cd_gltf_read(model, path, &content, options ? options : &(cd_read_options){0}, error);
    free(content.data);
    if (!ok) {
        cd_error_prefix(error, "%s", path);
        cd_shared_release(model);
        return NULL;
    }
    return model;
}
