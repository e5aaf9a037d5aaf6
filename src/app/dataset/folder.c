/* A dataset's folder, and the file that says what it holds. */
#include "app/dataset/dataset.h"

#include "asset/json_file.h"
#include "base/error.h"

#include <candela/system.h>

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#define SETTINGS "dataset.json"
#define SETTINGS_FORMAT "{s:i,s:b,s:b,s:b,s:f,s:b}"
#define VERSION 1

const char *cd_folder_locate(const cd_dataset_folder *folder, char path[CD_PATH_SIZE], const char *format, ...) {
    int length = snprintf(path, CD_PATH_SIZE, "%s/", folder->path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + length, CD_PATH_SIZE - (size_t)length, format, arguments);
    va_end(arguments);
    return path;
}

int cd_folder_lock(const cd_dataset_folder *folder, cd_error *error) {
    char path[CD_PATH_SIZE];
    return cd_file_lock(cd_folder_locate(folder, path, ".lock"), error);
}

json_t *cd_folder_read_json(const char *path, cd_error *error) {
    cd_bytes bytes;
    if (!cd_file_read(path, &bytes, error))
        return NULL;
    json_error_t reason;
    json_t *json = cd_json_parse((char *)bytes.data, bytes.size, 0, &reason);
    if (!json)
        cd_error_set(error, CD_ERROR_FORMAT, "%s: line %d: %s", path, reason.line, reason.text);
    free(bytes.data);
    return json;
}

static bool set_path(cd_dataset_folder *folder, const char *path, cd_error *error) {
    if (!path || !path[0])
        return cd_fail(error, CD_ERROR_ARGUMENT, "a dataset needs the path of its folder");
    char *absolute = cd_path_make_absolute(path);
    if (!absolute)
        return cd_fail_memory(error);
    bool fits = (size_t)snprintf(folder->path, sizeof folder->path, "%s", absolute) < sizeof folder->path;
    free(absolute);
    return fits || cd_fail(error, CD_ERROR_LIMIT, "the path of the dataset's folder is too long");
}

bool cd_folder_find(cd_dataset_folder *folder, const char *path, cd_error *error) {
    char file[CD_PATH_SIZE];
    json_t *json =
        set_path(folder, path, error) ? cd_folder_read_json(cd_folder_locate(folder, file, SETTINGS), error) : NULL;
    if (!json)
        return false;
    int version = 0, coco = 0, bop = 0, nerf = 0, jpeg = 0;
    bool ok = json_unpack(json, SETTINGS_FORMAT, "candela_dataset", &version, "coco", &coco, "bop", &bop, "nerf", &nerf,
                          "depth_scale", &folder->depth_scale, "jpeg", &jpeg) == 0;
    json_decref(json);
    folder->formats = (coco ? CD_DATASET_COCO : 0) | (bop ? CD_DATASET_BOP : 0) | (nerf ? CD_DATASET_NERF : 0);
    folder->jpeg = jpeg;
    return (ok && version == VERSION) ||
           cd_fail(error, CD_ERROR_FORMAT, "%s: describes no dataset that this version of Candela writes", file);
}

static bool check_same(const cd_dataset_folder *wanted, cd_error *error) {
    cd_dataset_folder found;
    if (!cd_folder_find(&found, wanted->path, error))
        return false;
    return (found.formats == wanted->formats && found.depth_scale == wanted->depth_scale &&
            found.jpeg == wanted->jpeg) ||
           cd_fail(
               error, CD_ERROR_ARGUMENT,
               "%s: the dataset there has the formats%s%s%s, a depth scale of %g and %s pictures; ask for the same, or "
               "choose another folder",
               found.path, found.formats & CD_DATASET_COCO ? " coco" : "", found.formats & CD_DATASET_BOP ? " bop" : "",
               found.formats & CD_DATASET_NERF ? " nerf" : "", found.depth_scale, found.jpeg ? "JPEG" : "PNG");
}

static bool write_settings(const cd_dataset_folder *folder, cd_error *error) {
    static const char *const names[] = {"train", "models", "records", "coco.json", "camera.json"};
    char path[CD_PATH_SIZE];
    for (size_t i = 0; i < CD_COUNT_OF(names); i++)
        if (cd_system_has_file(cd_folder_locate(folder, path, "%s", names[i])))
            return cd_fail(error, CD_ERROR_ARGUMENT, "%s: is there already, and a dataset would write over it", path);
    return cd_json_save(json_pack(SETTINGS_FORMAT, "candela_dataset", VERSION, "coco",
                                  folder->formats & CD_DATASET_COCO, "bop", folder->formats & CD_DATASET_BOP, "nerf",
                                  folder->formats & CD_DATASET_NERF, "depth_scale", folder->depth_scale, "jpeg",
                                  folder->jpeg),
                        cd_folder_locate(folder, path, SETTINGS), error);
}

bool cd_folder_begin(cd_dataset_folder *folder, const cd_dataset_desc *desc, cd_error *error) {
    if (desc->formats & ~(CD_DATASET_COCO | CD_DATASET_BOP | CD_DATASET_NERF))
        return cd_fail(error, CD_ERROR_ARGUMENT, "%u is no set of a dataset's formats", desc->formats);
    if (!(desc->depth_scale >= 0 && isfinite(desc->depth_scale)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a depth scale must be a number of metres above 0");
    if (!set_path(folder, desc->folder, error))
        return false;
    folder->formats = desc->formats ? desc->formats : CD_DATASET_COCO;
    folder->depth_scale = desc->depth_scale > 0 ? desc->depth_scale : CD_DEFAULT_DEPTH_SCALE;
    folder->jpeg = desc->jpeg;
    char path[CD_PATH_SIZE];
    if (cd_system_has_file(cd_folder_locate(folder, path, SETTINGS)))
        return check_same(folder, error);
    cd_system_make_folders(path);
    int lock = cd_folder_lock(folder, error);
    bool ok = lock >= 0 && (cd_system_has_file(path) ? check_same(folder, error) : write_settings(folder, error));
    cd_file_unlock(lock);
    return ok;
}

char *cd_dataset_locate_record(const char *folder, uint32_t scene, uint32_t index) {
    char name[48];
    snprintf(name, sizeof name, "records/%06u/%06u.txt", scene, index);
    return folder ? cd_path_join(folder, name) : NULL;
}
