/* Draws and labels each picture on the caller's thread, while the job pool writes those before. */
#include "app/dataset/dataset.h"

#include "base/error.h"

#include <candela/system.h>

#include <stdlib.h>

#define MOST_WRITES 32
#define MOST_WAITING_PIXELS (1u << 25)

typedef struct writing {
    cd_entry entry;
    cd_future *future;
} writing;

struct cd_dataset {
    cd_dataset_folder folder;
    cd_engine *engine;
    bool defers_index;
    json_t *names, *models; /* by label; the names are those that the folder has yet to get */
    writing ring[MOST_WRITES];
    uint64_t begun, ended;
    cd_dataset_stats stats;
};

static void free_dataset(cd_dataset *dataset) {
    json_decref(dataset->names);
    json_decref(dataset->models);
    free(dataset);
}

cd_dataset *cd_dataset_open(cd_engine *engine, const cd_dataset_desc *desc, cd_error *error) {
    if (!cd_given(error, engine) || !cd_given(error, desc))
        return NULL;
    cd_dataset *dataset = calloc(1, sizeof *dataset);
    if (!dataset) {
        cd_error_memory(error);
        return NULL;
    }
    dataset->engine = engine;
    dataset->defers_index = desc->defers_index;
    dataset->names = json_object();
    dataset->models = json_object();
    if (((dataset->names && dataset->models) || cd_fail_memory(error)) &&
        cd_folder_begin(&dataset->folder, desc, error))
        return dataset;
    free_dataset(dataset);
    return NULL;
}

static void clear_entry(cd_entry *entry) {
    cd_picture_destroy(entry->reading ? cd_future_wait(entry->reading) : entry->picture);
    cd_annotations_destroy(entry->notes);
    cd_annotations_destroy(entry->wide);
}

/* Gives `ok`, unless the oldest write has failed. */
static bool end_write(cd_dataset *dataset, bool ok, cd_error *error) {
    writing *oldest = &dataset->ring[dataset->ended++ % MOST_WRITES];
    double began = cd_system_get_seconds();
    if (!cd_future_wait(oldest->future) && ok)
        ok = cd_fail(error, oldest->entry.error.code, "%s", oldest->entry.error.message);
    clear_entry(&oldest->entry);
    dataset->stats.waiting += cd_system_get_seconds() - began;
    return ok;
}

bool cd_dataset_wait(cd_dataset *dataset, cd_error *error) {
    if (!cd_given(error, dataset))
        return false;
    bool ok = true;
    while (dataset->ended < dataset->begun)
        ok = end_write(dataset, ok, error);
    return ok;
}

static bool save_names(cd_dataset *dataset, cd_error *error) {
    if (json_object_size(dataset->names) == 0 || !(dataset->folder.formats & CD_DATASET_COCO))
        return true;
    return cd_coco_save_names(&dataset->folder, dataset->names, error) && json_object_clear(dataset->names) == 0;
}

bool cd_dataset_close(cd_dataset *dataset, cd_error *error) {
    if (!dataset)
        return true;
    bool ok = cd_dataset_wait(dataset, error);
    ok = save_names(dataset, ok ? error : NULL) && ok;
    ok = (dataset->defers_index || cd_dataset_write_index(dataset->folder.path, ok ? error : NULL)) && ok;
    free_dataset(dataset);
    return ok;
}

static bool is_pending(const cd_dataset *dataset, uint32_t scene, uint32_t index) {
    for (uint64_t i = dataset->ended; i < dataset->begun; i++) {
        const cd_entry *entry = &dataset->ring[i % MOST_WRITES].entry;
        if (entry->scene == scene && entry->index == index)
            return true;
    }
    return false;
}

bool cd_dataset_has(const cd_dataset *dataset, uint32_t scene, uint32_t index) {
    char *path = dataset ? cd_dataset_locate_record(dataset->folder.path, scene, index) : NULL;
    bool found = path && (is_pending(dataset, scene, index) || cd_system_examine_file(path).size > 0);
    free(path);
    return found;
}

bool cd_dataset_name_label(cd_dataset *dataset, uint32_t label, const char *name, cd_error *error) {
    char key[CD_LABEL_KEY_SIZE];
    return cd_given(error, dataset) && cd_given(error, name) &&
           (label > 0 || cd_fail(error, CD_ERROR_ARGUMENT, "0 stands for no label, so it takes no name")) &&
           (json_object_set_new(dataset->names, cd_label_get_key(label, key), json_string(name)) == 0 ||
            cd_fail(error, CD_ERROR_ARGUMENT, "the name of label %u is not UTF-8", label));
}

static bool check_view(uint32_t formats, const cd_view *view, cd_error *error) {
    if ((formats & CD_DATASET_BOP) && (view->orthographic || cd_lens_bends(&view->lens)))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "BOP describes only a perspective camera with no distortion");
    return !(formats & CD_DATASET_NERF) || !view->orthographic ||
           cd_fail(error, CD_ERROR_UNSUPPORTED, "transforms.json cannot describe an orthographic camera");
}

static bool label_entry(cd_dataset *dataset, cd_world *world, cd_entry *entry, cd_error *error) {
    uint32_t formats = dataset->folder.formats;
    if (!(formats & (CD_DATASET_COCO | CD_DATASET_BOP)))
        return true;
    entry->notes = cd_world_annotate_plain(world, &entry->plain, true, error);
    return entry->notes && (!(formats & CD_DATASET_BOP) || cd_bop_prepare(entry, world, dataset->models, error));
}

static bool draw_entry(cd_dataset *dataset, cd_world *world, cd_render_desc desc, cd_entry *entry, cd_error *error) {
    desc.outputs |= CD_OUTPUT_BIT(CD_OUTPUT_COLOR);
    if (dataset->folder.formats & (CD_DATASET_BOP | CD_DATASET_NERF))
        desc.outputs |= CD_OUTPUT_BIT(CD_OUTPUT_DEPTH);
    entry->is_opaque = entry->plain.settings.background != CD_BACKGROUND_TRANSPARENT;
    entry->reading = cd_render_ahead(world, &desc, error);
    return entry->reading != NULL;
}

/* Ends the writes that are done, and as many more as must be before another picture is drawn. */
static bool make_room(cd_dataset *dataset, const cd_entry *next, cd_error *error) {
    uint64_t most = MOST_WAITING_PIXELS / CD_MAX((uint64_t)next->plain.width * next->plain.height, 1);
    bool ok = true;
    while (dataset->ended < dataset->begun && (dataset->begun - dataset->ended > CD_MIN(most, MOST_WRITES - 1) ||
                                               is_pending(dataset, next->scene, next->index) ||
                                               cd_future_is_ready(dataset->ring[dataset->ended % MOST_WRITES].future)))
        ok = end_write(dataset, ok, error);
    return ok;
}

bool cd_dataset_add(cd_dataset *dataset, cd_world *world, const cd_render_desc *desc, uint32_t scene, uint32_t index,
                    cd_error *error) {
    if (!cd_given(error, dataset) || !cd_given(error, world) || !cd_given(error, desc))
        return false;
    if (((cd_host *)world->host)->engine != dataset->engine)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the world is not of the dataset's engine");
    if (scene >= CD_DATASET_NUMBERS || index >= CD_DATASET_NUMBERS)
        return cd_fail(error, CD_ERROR_LIMIT, "a dataset's scenes, and the pictures of each, have numbers below %d",
                       CD_DATASET_NUMBERS);
    cd_entry entry = {&dataset->folder, scene, index};
    if (!cd_world_plan_plain(world, desc, &entry.plain, error) ||
        !check_view(dataset->folder.formats, &entry.plain.view, error) || !save_names(dataset, error) ||
        !make_room(dataset, &entry, error))
        return false;
    double began = cd_system_get_seconds();
    bool ok = label_entry(dataset, world, &entry, error);
    double labelled = cd_system_get_seconds();
    ok = ok && draw_entry(dataset, world, *desc, &entry, error);
    dataset->stats.labelling += labelled - began;
    dataset->stats.drawing += cd_system_get_seconds() - labelled;

    writing *next = &dataset->ring[dataset->begun % MOST_WRITES];
    next->entry = entry;
    next->future = ok ? cd_jobs_run(dataset->engine->jobs, cd_entry_write, &next->entry, error) : NULL;
    if (!next->future) {
        clear_entry(&next->entry);
        return false;
    }
    dataset->stats.pictures = ++dataset->begun;
    return true;
}

cd_dataset_stats cd_dataset_get_stats(const cd_dataset *dataset) {
    return dataset ? dataset->stats : (cd_dataset_stats){0};
}
