/* A transforms.json for each scene, as Instant NGP and Nerfstudio read it. */
#include "app/dataset/dataset.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

static const char *const models[] = {"OPENCV", "OPENCV_FISHEYE", "EQUIRECTANGULAR"}; /* by cd_lens_model */

/* Here the top left pixel's centre is 0.5, 0.5. Nerfstudio spreads a panorama's 180 degrees over a focal length. */
static json_t *describe_intrinsics(const cd_plain_picture *picture) {
    static const char *const terms[][5] = {{"k1", "k2", "p1", "p2", "k3"}, {"k1", "k2", "k3", "k4"}, {0}};
    const cd_view *view = &picture->view;
    double unit = view->lens.model == CD_LENS_PANORAMA ? CD_PI : 1;
    json_t *json = json_pack("{s:i,s:i,s:f,s:f,s:f,s:f}", "w", (int)picture->width, "h", (int)picture->height, "fl_x",
                             view->fx * unit, "fl_y", view->fy * unit, "cx", view->cx + 0.5, "cy", view->cy + 0.5);
    for (size_t i = 0; i < CD_COUNT_OF(terms[0]) && terms[view->lens.model][i]; i++) {
        if (json_object_set_new(json, terms[view->lens.model][i], json_real(view->lens.terms[i])) != 0) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

/* Takes over `json`. */
static json_t *add_intrinsics(json_t *json, const cd_plain_picture *picture) {
    if (json_object_update_new(json, describe_intrinsics(picture)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

bool cd_nerf_add_lines(cd_entry *entry) {
    const cd_view *view = &entry->plain.view;
    char name[32];
    double half = entry->plain.width / (2 * view->fx);
    json_t *camera = json_pack("{s:s,s:b,s:f,s:f}", "camera_model", models[view->lens.model], "is_fisheye",
                               view->lens.model == CD_LENS_FISHEYE, "camera_angle_x",
                               2 * (view->lens.model == CD_LENS_PINHOLE ? atan(half) : half), "integer_depth_scale",
                               entry->folder->depth_scale);
    json_t *depth = json_sprintf("depth/%06u.png", entry->index);
    json_t *frame = json_pack("{s:s,s:O,s:O,s:o}", "file_path", cd_entry_name_color(entry, name), "depth_file_path",
                              depth, "depth_path", depth, "transform_matrix", cd_matrix_to_json(&view->pose));
    json_decref(depth);
    bool ok = cd_entry_add_line(entry, "nerf_camera", add_intrinsics(camera, &entry->plain));
    return cd_entry_add_line(entry, "frame", add_intrinsics(frame, &entry->plain)) && ok;
}

typedef struct heading {
    char first[1024];
    bool varies;
} heading;

/* The model is a camera's first key, and the only one that a frame cannot have for itself. */
static bool compare_camera(void *user, cd_record_key key, const char *json, cd_error *error) {
    heading *found = user;
    if (!found->first[0])
        snprintf(found->first, sizeof found->first, "%s", json);
    found->varies |= strcmp(found->first, json) != 0;
    return strncmp(found->first, json, strcspn(json, ",") + 1) == 0 ||
           cd_fail(error, CD_ERROR_UNSUPPORTED,
                   "picture %u of scene %u has another kind of lens than the first, and a transforms.json has only one",
                   key.index, key.scene);
}

/* Nerfstudio takes intrinsics at the top in place of each frame's own, so they stand there only if all are alike. */
static bool write_scene(FILE *stream, const void *scene, cd_error *error) {
    heading found = {0};
    if (!cd_records_visit(scene, "nerf_camera", compare_camera, &found, error))
        return false;
    const char *intrinsics = strstr(found.first, ",\"w\":");
    int length = (int)(found.varies && intrinsics ? (size_t)(intrinsics - found.first) : strcspn(found.first, "}"));
    fprintf(stream, "%.*s%s\n\"frames\":[", length, found.first, length > 0 ? "," : "{");
    bool ok = cd_records_join(scene, "frame", false, stream, error);
    fputs("]}\n", stream);
    return ok;
}

bool cd_nerf_write_scene(const cd_records *scene, cd_error *error) {
    char path[CD_PATH_SIZE];
    return cd_file_write_with(
        cd_folder_locate(scene->folder, path, CD_SCENE_FOLDER "transforms.json", scene->keys->scene), write_scene,
        scene, error);
}
