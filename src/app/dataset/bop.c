/* The format of the BOP benchmark for 6D object pose estimation (Hodan and others, 2018), scene by scene. */
#include "app/dataset/dataset.h"

#include "base/error.h"
#include "render/records.h"

#include <stdlib.h>

static bool may_be_cut(const cd_plain_picture *picture, const cd_annotation *note) {
    const cd_view *view = &picture->view;
    const cd_mask *mask = &note->amodal;
    bool cut = mask->x == 0 || mask->y == 0 || mask->x + mask->width == picture->width ||
               mask->y + mask->height == picture->height; /* a user's shader may reach beyond the box */
    for (int i = 0; i < 8; i++) {
        cd_vec3 low = note->bounds.min, high = note->bounds.max;
        cd_vec3 at = cd_matrix_transform_point(
            &note->pose, (cd_vec3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z});
        double x = view->cx + view->fx * at.x / at.z, y = view->cy + view->fy * at.y / at.z;
        cut |= !(at.z > 0 && x > -0.5 && y > -0.5 && x < picture->width - 0.5 && y < picture->height - 0.5);
    }
    return cut;
}

/* BOP counts the pixels of a silhouette that lie outside the picture too, up to a picture's size away. */
bool cd_bop_prepare(cd_entry *entry, cd_world *world, json_t *models, cd_error *error) {
    cd_plain_picture wide = entry->plain;
    bool cut = false;
    for (size_t i = 0; i < entry->notes->count; i++) {
        if (!cd_bop_require_model(entry->folder, world, &entry->notes->items[i], wide.view.layer_mask, models, error))
            return false;
        cut |= may_be_cut(&wide, &entry->notes->items[i]);
    }
    if (!cut)
        return true;
    uint32_t left = CD_MIN(wide.width, (CD_MAX_PICTURE_SIZE - wide.width) / 2);
    uint32_t top = CD_MIN(wide.height, (CD_MAX_PICTURE_SIZE - wide.height) / 2);
    wide.width += 2 * left;
    wide.height += 2 * top;
    wide.view.cx += left;
    wide.view.cy += top;
    entry->wide = cd_world_annotate_plain(world, &wide, false, error);
    return entry->wide != NULL;
}

bool cd_bop_write_masks(cd_entry *entry) {
    const cd_annotations *notes = entry->notes;
    uint8_t *pixels = malloc((size_t)notes->width * notes->height);
    bool ok = pixels || cd_fail_memory(&entry->error);
    for (int visible = 0; visible < 2; visible++) {
        for (size_t i = 0; ok; i++) {
            char path[CD_PATH_SIZE];
            cd_folder_locate(entry->folder, path, CD_SCENE_FOLDER "%s/%06u_%06zu.png", entry->scene,
                             visible ? "mask_visib" : "mask", entry->index, i);
            if (i < notes->count) {
                const cd_annotation *note = &notes->items[i];
                cd_mask_fill(visible ? &note->visible : &note->amodal, notes->width, notes->height, UINT8_MAX, pixels);
                ok = cd_entry_save_png(entry, path, pixels, 1);
            } else if (remove(path) != 0) { /* the picture that this replaces may have had more */
                break;
            }
        }
    }
    free(pixels);
    return ok;
}

static json_t *describe_rotation(const cd_matrix *pose) {
    double rows[9];
    for (int i = 0; i < 9; i++)
        rows[i] = pose->m[i / 3][i % 3];
    return cd_numbers_to_json(rows, 9);
}

static json_t *describe_translation(const cd_matrix *pose, cd_vec3 origin) {
    cd_vec3 at = cd_vec3_scale(cd_matrix_transform_point(pose, origin), CD_MILLIMETRES);
    return cd_numbers_to_json((double[]){at.x, at.y, at.z}, 3);
}

static int compare_ids(const void *left, const void *right) {
    const cd_annotation *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* Something is seen wherever an amodal mask is, so all its pixels have a valid depth. */
static json_t *describe_visibility(const cd_entry *entry, const cd_annotation *note) {
    const cd_annotations *wide = entry->wide;
    const cd_annotation *whole = wide && wide->count > 0 && may_be_cut(&entry->plain, note)
                                     ? bsearch(note, wide->items, wide->count, sizeof *note, compare_ids)
                                     : NULL;
    cd_mask all = note->amodal;
    int x = (int)all.x, y = (int)all.y;
    if (whole) {
        int left = (int)whole->amodal.x - (int)(wide->width - entry->plain.width) / 2;
        int top = (int)whole->amodal.y - (int)(wide->height - entry->plain.height) / 2;
        if (left < 0 || top < 0 || left + whole->amodal.width > entry->plain.width ||
            top + whole->amodal.height > entry->plain.height) {
            all = whole->amodal;
            x = left;
            y = top;
        }
    }
    uint32_t area = CD_MAX(all.area, note->amodal.area);
    return json_pack(
        "{s:[i,i,i,i],s:o,s:i,s:i,s:i,s:f}", "bbox_obj", x, y, (int)all.width, (int)all.height, "bbox_visib",
        note->visible.area > 0 ? cd_mask_box_to_json(&note->visible) : json_pack("[i,i,i,i]", -1, -1, -1, -1),
        "px_count_all", (int)area, "px_count_valid", (int)note->amodal.area, "px_count_visib", (int)note->visible.area,
        "visib_fract", (double)note->visible.area / area);
}

/* A model's origin is the centre of its box. */
static json_t *describe_pose(const cd_entry *entry, const cd_annotation *note) {
    (void)entry;
    return json_pack("{s:o,s:o,s:I}", "cam_R_m2c", describe_rotation(&note->pose), "cam_t_m2c",
                     describe_translation(&note->pose, cd_box_get_center(note->bounds)), "obj_id",
                     (json_int_t)note->label);
}

static json_t *describe_each(const cd_entry *entry,
                             json_t *(*describe)(const cd_entry *entry, const cd_annotation *note)) {
    json_t *list = json_array();
    for (size_t i = 0; i < entry->notes->count; i++) {
        if (json_array_append_new(list, describe(entry, &entry->notes->items[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

bool cd_bop_add_lines(cd_entry *entry) {
    const cd_view *view = &entry->plain.view;
    const double matrix[9] = {view->fx, 0, view->cx, 0, view->fy, view->cy, 0, 0, 1};
    cd_matrix extrinsics = cd_view_get_extrinsics(view);
    double depth_scale = entry->folder->depth_scale * CD_MILLIMETRES;
    return cd_entry_add_line(entry, "camera",
                             json_pack("{s:f,s:f,s:f,s:f,s:i,s:i,s:f}", "fx", view->fx, "fy", view->fy, "cx", view->cx,
                                       "cy", view->cy, "width", (int)entry->plain.width, "height",
                                       (int)entry->plain.height, "depth_scale", depth_scale)) &&
           cd_entry_add_line(entry, "scene_camera",
                             json_pack("{s:o,s:f,s:o,s:o}", "cam_K", cd_numbers_to_json(matrix, 9), "depth_scale",
                                       depth_scale, "cam_R_w2c", describe_rotation(&extrinsics), "cam_t_w2c",
                                       describe_translation(&extrinsics, (cd_vec3){0}))) &&
           cd_entry_add_line(entry, "scene_gt", describe_each(entry, describe_pose)) &&
           cd_entry_add_line(entry, "scene_gt_info", describe_each(entry, describe_visibility));
}

typedef struct table {
    const cd_records *scene;
    const char *name; /* of its file, and the tag of its lines */
} table;

static bool write_table(FILE *stream, const void *user, cd_error *error) {
    const table *own = user;
    fputc('{', stream);
    bool ok = cd_records_join(own->scene, own->name, true, stream, error);
    fputs("}\n", stream);
    return ok;
}

bool cd_bop_write_scene(const cd_records *scene, cd_error *error) {
    static const char *const names[] = {"scene_camera", "scene_gt_info", "scene_gt"};
    bool ok = true;
    for (size_t i = 0; ok && i < CD_COUNT_OF(names); i++) {
        char path[CD_PATH_SIZE];
        cd_folder_locate(scene->folder, path, CD_SCENE_FOLDER "%s.json", scene->keys->scene, names[i]);
        ok = cd_file_write_with(path, write_table, &(table){scene, names[i]}, error);
    }
    return ok;
}

static bool write_camera(FILE *stream, const void *first, cd_error *error) {
    return cd_records_join(first, "camera", false, stream, error);
}

bool cd_bop_write_index(const cd_records *all, cd_error *error) {
    char path[CD_PATH_SIZE];
    return all->count == 0 || (cd_file_write_with(cd_folder_locate(all->folder, path, "camera.json"), write_camera,
                                                  &(cd_records){all->folder, all->keys, 1}, error) &&
                               cd_bop_write_models_info(all->folder, error));
}
