/* Writes one picture's files, on the job pool. */
#include "app/dataset/dataset.h"

#include "base/error.h"
#include "picture/picture.h"

#include <candela/system.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool cd_entry_save_png(cd_entry *entry, const char *path, const void *pixels, uint32_t channels) {
    cd_system_make_folders(path);
    return cd_save_bytes_as_png(path, entry->plain.width, entry->plain.height, channels, entry->is_opaque, pixels,
                                &entry->error);
}

const char *cd_entry_name_color(const cd_entry *entry, char name[32]) {
    snprintf(name, 32, "rgb/%06u.%s", entry->index, entry->folder->jpeg ? "jpg" : "png");
    return name;
}

static const char *locate_output(const cd_entry *entry, cd_output output, char path[CD_PATH_SIZE]) {
    char name[32];
    if (output == CD_OUTPUT_COLOR)
        cd_entry_name_color(entry, name);
    else
        snprintf(name, sizeof name, "%s/%06u.%s", cd_output_get_name(output), entry->index,
                 cd_output_check_path(output, "a.png", NULL) ? "png" : "npy");
    return cd_folder_locate(entry->folder, path, CD_SCENE_FOLDER "%s", entry->scene, name);
}

static bool save_output(cd_entry *entry, cd_output output) {
    const cd_dataset_folder *folder = entry->folder;
    char path[CD_PATH_SIZE];
    locate_output(entry, output, path);
    if (output == CD_OUTPUT_COLOR && !folder->jpeg)
        return cd_entry_save_png(entry, path, entry->picture->pixels[output], 4);
    cd_system_make_folders(path);
    return output == CD_OUTPUT_DEPTH ? cd_picture_save_depth(entry->picture, path, folder->depth_scale, &entry->error)
                                     : cd_picture_save_output(entry->picture, output, path, &entry->error);
}

static bool remove_file(cd_entry *entry, const char *path) {
    return remove(path) == 0 || errno == ENOENT ||
           cd_fail(&entry->error, CD_ERROR_FILE, "%s: cannot replace: %s", path, strerror(errno));
}

/* An earlier picture's record must not outlive the first of its images, nor may an output that this one lacks stay. */
static bool remove_earlier(cd_entry *entry, const char *record) {
    char path[CD_PATH_SIZE];
    bool ok = true;
    if (!cd_system_has_file(record))
        return true;
    for (cd_output output = 0; ok && output < CD_OUTPUT_COUNT; output++)
        ok = cd_picture_check_target(entry->picture, locate_output(entry, output, path), &entry->error);
    ok = ok && remove_file(entry, record);
    for (cd_output output = 0; ok && output < CD_OUTPUT_COUNT; output++)
        ok = entry->picture->pixels[output] || remove_file(entry, locate_output(entry, output, path));
    return ok;
}

bool cd_entry_add_line(cd_entry *entry, const char *tag, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    bool ok = text || cd_fail_memory(&entry->error);
    if (ok)
        fprintf(entry->record, "%s %s\n", tag, text);
    free(text);
    json_decref(json);
    return ok;
}

static bool write_record(FILE *stream, const void *user, cd_error *error) {
    (void)error; /* it is the entry's */
    cd_entry *entry = (cd_entry *)user;
    uint32_t formats = entry->folder->formats;
    entry->record = stream;
    return (!(formats & CD_DATASET_COCO) || cd_coco_add_lines(entry)) &&
           (!(formats & CD_DATASET_BOP) || cd_bop_add_lines(entry)) &&
           (!(formats & CD_DATASET_NERF) || cd_nerf_add_lines(entry));
}

void *cd_entry_write(void *user) {
    cd_entry *entry = user;
    entry->picture = cd_future_wait(entry->reading);
    entry->reading = NULL;
    char *path = cd_dataset_locate_record(entry->folder->path, entry->scene, entry->index);
    bool ok = path ? remove_earlier(entry, path) : cd_fail_memory(&entry->error);
    for (cd_output output = 0; ok && output < CD_OUTPUT_COUNT; output++)
        ok = !entry->picture->pixels[output] || save_output(entry, output);
    ok = ok && (!(entry->folder->formats & CD_DATASET_BOP) || cd_bop_write_masks(entry));
    if (ok)
        cd_system_make_folders(path);
    ok = ok && cd_file_write_with(path, write_record, entry, &entry->error);
    free(path);
    return ok ? entry : NULL;
}
