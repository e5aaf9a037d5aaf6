/* Decodes images and builds geometries on the job pool. Results are taken in the file's order, so that the model and
 * its messages do not depend on the threads. */
#include "asset/gltf/gltf.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct schedule {
    const cd_gltf *gltf;
    cd_gltf_task **order;
} schedule;

static bool locate_image(cd_gltf *gltf, uint32_t index, cd_gltf_image_source *source) {
    const json_t *image = cd_gltf_enter(gltf, json_object_get(gltf->root, "images"), "image", index);
    const json_t *view = json_object_get(image, "bufferView");
    source->uri = view ? NULL : cd_gltf_text(gltf, image, "uri", NULL);
    size_t stride;
    return !gltf->failed && (!view || cd_gltf_view(gltf, view, &source->bytes, &stride));
}

static bool plan_image(cd_gltf *gltf, uint32_t index, uint32_t fallback) {
    cd_gltf_task task = {.index = index};
    if (!locate_image(gltf, index, &task.image) || (fallback != index && !locate_image(gltf, fallback, &task.fallback)))
        return false;
    task.cost = task.image.uri ? (size_t)1 << 20 : task.image.bytes.size; /* a file's size is not known yet */
    return cd_array_push(&gltf->tasks, task) || cd_gltf_fail_memory(gltf);
}

/* CD_NONE unless it is the index of an image. */
static uint32_t to_image(const cd_gltf *gltf, const json_t *source) {
    double image = json_is_number(source) ? json_number_value(source) : -1;
    return image >= 0 && image < (double)gltf->model->images.count ? (uint32_t)image : CD_NONE;
}

/* For each image, the plain one of a texture that shows it through an extension, or else itself. */
static const uint32_t *find_fallbacks(cd_gltf *gltf) {
    const json_t *textures = json_object_get(gltf->root, "textures");
    uint32_t *fallbacks = cd_gltf_borrow(gltf, gltf->model->images.count, sizeof *fallbacks);
    for (uint32_t i = 0; fallbacks && i < gltf->model->images.count; i++)
        fallbacks[i] = i;
    for (size_t i = 0; fallbacks && i < json_array_size(textures); i++) {
        const json_t *texture = json_array_get(textures, i);
        uint32_t shown = to_image(gltf, cd_gltf_find_texture_source(texture)),
                 plain = to_image(gltf, json_object_get(texture, "source"));
        if (shown != CD_NONE && plain != CD_NONE)
            fallbacks[shown] = plain;
    }
    return fallbacks;
}

/* NULL where memory runs out. */
static const char *name_after_file(cd_gltf *gltf, const char *uri) {
    if (!uri || cd_text_begins_in_any_case(uri, "data:"))
        return "";
    char *path = cd_gltf_borrow(gltf, strlen(uri) + 1, 1);
    if (path)
        cd_uri_unescape(path, uri);
    return path ? cd_reader_keep_file_name(gltf->reader, path) : NULL;
}

/* An image with no name takes that of the first texture that shows it, or else that of its file. */
static bool name_images(cd_gltf *gltf) {
    const json_t *images = json_object_get(gltf->root, "images"), *textures = json_object_get(gltf->root, "textures");
    size_t count = gltf->model->images.count;
    const json_t **namers = cd_gltf_borrow(gltf, count, sizeof(json_t *));
    if (!namers || !cd_array_resize(&gltf->model->image_names, count))
        return cd_gltf_fail_memory(gltf);
    for (size_t i = json_array_size(textures); i-- > 0;) {
        const json_t *texture = json_array_get(textures, i), *name = json_object_get(texture, "name");
        uint32_t image = to_image(gltf, cd_gltf_find_texture_source(texture));
        if (json_string_length(name) > 0 && image != CD_NONE)
            namers[image] = name;
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *image = json_array_get(images, i), *name = json_object_get(image, "name");
        name = json_string_length(name) > 0 ? name : namers[i];
        gltf->model->image_names.items[i] =
            name ? cd_reader_keep_name(gltf->reader, json_string_value(name), json_string_length(name))
                 : name_after_file(gltf, json_string_value(json_object_get(image, "uri")));
        if (!gltf->model->image_names.items[i])
            return cd_gltf_fail_memory(gltf);
    }
    return true;
}

bool cd_gltf_plan_images(cd_gltf *gltf) {
    cd_model_data *model = gltf->model;
    if (!name_images(gltf))
        return false;
    bool *planned = cd_gltf_borrow(gltf, model->images.count, sizeof *planned);
    const uint32_t *fallbacks = find_fallbacks(gltf);
    for (size_t i = 0; i < model->materials.count && !gltf->failed; i++) {
        const cd_model_material *material = &model->materials.items[i];
        if (!gltf->materials[i].used)
            continue;
        for (int kind = 0; kind < CD_MAP_COUNT + CD_SEPARATE_COUNT; kind++) {
            uint32_t image = kind < CD_MAP_COUNT ? material->images[kind] : material->separate[kind - CD_MAP_COUNT];
            if (image != CD_NONE && !planned[image])
                planned[image] = plan_image(gltf, image, fallbacks[image]);
        }
    }
    return !gltf->failed;
}

static cd_pixels *decode_image(const cd_gltf *gltf, const cd_gltf_image_source *source, cd_error *error) {
    if (source->bytes.data)
        return cd_reader_decode_image(gltf->reader, source->bytes.data, source->bytes.size, error);
    if (!source->uri) {
        cd_error_set(error, CD_ERROR_FORMAT, "it has neither a uri nor a buffer view");
        return NULL;
    }
    cd_bytes bytes;
    if (!cd_gltf_fetch(gltf, source->uri, true, &bytes, error))
        return NULL;
    cd_pixels *pixels = cd_reader_decode_image(gltf->reader, bytes.data, bytes.size, error);
    if (!pixels && !cd_text_begins_in_any_case(source->uri, "data:"))
        cd_error_prefix(error, "%s", source->uri);
    free(bytes.data);
    return pixels;
}

static void run_tasks(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const schedule *work = user;
    const cd_read_options *options = work->gltf->options;
    for (size_t i = begin; i < end && !cd_reader_is_cancelled(work->gltf->reader); i++) {
        cd_gltf_task *task = work->order[i];
        cd_error error;
        if (task->recipe)
            task->result = cd_recipe_build(task->recipe, options->jobs, &task->lost, &error);
        else
            task->result = decode_image(work->gltf, &task->image, &error);
        if (!task->result && error.code != CD_ERROR_MEMORY && (task->fallback.uri || task->fallback.bytes.data))
            task->result = decode_image(work->gltf, &task->fallback, &error);
        task->error = cd_reader_end_task(work->gltf->reader, task->result, &error);
    }
}

static int by_falling_cost(const void *a, const void *b) {
    size_t first = (*(cd_gltf_task *const *)a)->cost, second = (*(cd_gltf_task *const *)b)->cost;
    return (first < second) - (first > second);
}

static bool take_result(cd_gltf *gltf, const cd_gltf_task *task) {
    if (task->result) {
        if (!task->recipe)
            gltf->model->images.items[task->index] = cd_shared_retain(task->result);
        return !task->lost ||
               cd_reader_warn(gltf->reader,
                              "%u faces or lines of mesh %u have a vertex that is not finite, and are left out",
                              task->lost, task->index) ||
               cd_gltf_fail_memory(gltf);
    }
    if (task->recipe)
        cd_gltf_set_subject(gltf, "primitive %u of mesh %u", task->primitive, task->index);
    else
        cd_gltf_set_subject(gltf, "image %u", task->index);
    if (!task->error || task->error->code == CD_ERROR_MEMORY)
        return cd_gltf_fail_memory(gltf);
    if (task->recipe)
        return cd_gltf_fail(gltf, task->error->code, "is damaged: %s", task->error->message);
    const json_t *image = json_array_get(json_object_get(gltf->root, "images"), task->index);
    const char *name = json_string_value(json_object_get(image, "name"));
    if (name && name[0] && !task->image.uri)
        cd_gltf_set_subject(gltf, "image %u \"%.70s\"", task->index, name);
    cd_gltf_warn(gltf, "%s is left out: %s", gltf->subject, task->error->message);
    return !gltf->failed;
}

bool cd_gltf_run_tasks(cd_gltf *gltf) {
    size_t count = gltf->tasks.count;
    schedule work = {gltf, cd_gltf_borrow(gltf, count, sizeof(cd_gltf_task *))};
    if (!work.order)
        return false;
    for (size_t i = 0; i < count; i++)
        work.order[i] = &gltf->tasks.items[i];
    qsort(work.order, count, sizeof(cd_gltf_task *), by_falling_cost);
    cd_reader_add_tasks(gltf->reader, count);
    cd_jobs_loop(gltf->options->jobs, count, 1, run_tasks, &work);

    cd_gltf_set_subject(gltf, "the load");
    if (cd_reader_is_cancelled(gltf->reader))
        return cd_gltf_fail(gltf, CD_ERROR_CANCELLED, "was cancelled");
    for (size_t i = 0; i < count; i++)
        if (!take_result(gltf, &gltf->tasks.items[i]))
            return false;
    for (size_t i = 0; i < gltf->uses.count; i++)
        gltf->uses.items[i].primitive->geometry = cd_shared_retain(gltf->tasks.items[gltf->uses.items[i].task].result);
    return true;
}
