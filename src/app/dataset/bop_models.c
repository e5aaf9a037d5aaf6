/* BOP has one rigid model for each label. The first writer to see a label saves it, and its record beside the
 * pictures'. */
#include "app/dataset/dataset.h"

#include "base/error.h"
#include "world/extract/mirror.h"

#include <candela/system.h>

#include <math.h>

#define TOLERANCE 1e-4 /* of the model's diagonal */
#define MEASURES 6

/* Enough to tell one shape from another, without reading all its vertices. */
typedef struct outline {
    uint64_t triangles, samples;
    cd_vec3 sum; /* of one vertex of each cluster */
} outline;

static bool add_to_outline(void *user, const cd_part *part) {
    outline *shape = user;
    const cd_geometry *geometry = part->geometry;
    for (uint32_t i = 0; i < geometry->cluster_count; i++) {
        cd_vec3 at = cd_pose_place_vertex(geometry, geometry->clusters[i].first_vertex, part->joints, &part->pose);
        shape->sum = cd_vec3_add(shape->sum, cd_matrix_transform_point(&part->transform, at));
    }
    shape->triangles += geometry->triangle_count;
    shape->samples += geometry->cluster_count;
    return true;
}

static json_t *measure(cd_world *world, const cd_annotation *note, uint32_t layer_mask) {
    outline shape = {0};
    if (!cd_node_visit_parts(world, cd_node_get(world, note->object), layer_mask, add_to_outline, &shape))
        return NULL;
    cd_vec3 size = cd_vec3_subtract(note->bounds.max, note->bounds.min);
    cd_vec3 mean =
        cd_vec3_subtract(cd_vec3_scale(shape.sum, 1 / (double)shape.samples), cd_box_get_center(note->bounds));
    const double measures[MEASURES] = {size.x, size.y, size.z, mean.x, mean.y, mean.z};
    return json_pack("{s:I,s:o}", "triangles", (json_int_t)shape.triangles, "measures",
                     cd_numbers_to_json(measures, MEASURES));
}

static bool are_alike(const json_t *a, const json_t *b, double slack) {
    bool same = json_equal(json_object_get(a, "triangles"), json_object_get(b, "triangles"));
    for (size_t i = 0; i < MEASURES; i++)
        same &= fabs(json_number_value(json_array_get(json_object_get(a, "measures"), i)) -
                     json_number_value(json_array_get(json_object_get(b, "measures"), i))) <= slack;
    return same;
}

static bool save_model(const cd_dataset_folder *folder, cd_world *world, const cd_annotation *note, uint32_t layer_mask,
                       json_t *shape, const char *record, cd_error *error) {
    char path[CD_PATH_SIZE];
    double diameter;
    cd_system_make_folders(cd_folder_locate(folder, path, "models/obj_%06u.ply", note->label));
    cd_system_make_folders(record);
    if (!cd_ply_save_object(world, note, layer_mask, path, &diameter, error))
        return false;
    cd_vec3 size = cd_vec3_scale(cd_vec3_subtract(note->bounds.max, note->bounds.min), CD_MILLIMETRES);
    json_t *info = json_pack("{s:f,s:f,s:f,s:f,s:f,s:f,s:f}", "diameter", diameter, "min_x", -size.x / 2, "min_y",
                             -size.y / 2, "min_z", -size.z / 2, "size_x", size.x, "size_y", size.y, "size_z", size.z);
    return cd_json_save(json_pack("{s:o,s:O}", "info", info, "shape", shape), record, error);
}

static json_t *load_model(const cd_dataset_folder *folder, cd_world *world, const cd_annotation *note,
                          uint32_t layer_mask, json_t *shape, cd_error *error) {
    char record[CD_PATH_SIZE];
    bool ok = cd_system_has_file(cd_folder_locate(folder, record, "records/models/%06u.json", note->label));
    if (!ok) {
        int lock = cd_folder_lock(folder, error);
        ok = lock >= 0 &&
             (cd_system_has_file(record) || save_model(folder, world, note, layer_mask, shape, record, error));
        cd_file_unlock(lock);
    }
    return ok ? cd_folder_read_json(record, error) : NULL;
}

bool cd_bop_require_model(const cd_dataset_folder *folder, cd_world *world, const cd_annotation *note,
                          uint32_t layer_mask, json_t *models, cd_error *error) {
    char key[CD_LABEL_KEY_SIZE];
    json_t *shape = measure(world, note, layer_mask),
           *known = json_object_get(models, cd_label_get_key(note->label, key));
    bool ok = shape || cd_fail_memory(error);
    if (ok && !known) {
        known = load_model(folder, world, note, layer_mask, shape, error);
        ok = known && (json_object_set_new(models, key, known) == 0 || cd_fail_memory(error));
    }
    double slack = TOLERANCE * cd_vec3_length(cd_vec3_subtract(note->bounds.max, note->bounds.min));
    if (ok && !are_alike(shape, json_object_get(known, "shape"), slack))
        ok = cd_fail(
            error, CD_ERROR_UNSUPPORTED,
            "BOP has one rigid model for each label, and the object \"%s\" differs in size or shape from the first "
            "that had the label %u; give it a label of its own",
            note->name, note->label);
    json_decref(shape);
    return ok;
}

typedef struct gathering {
    const cd_dataset_folder *folder;
    json_t *infos;
} gathering;

static bool add_info(void *user, uint32_t label, cd_error *error) {
    const gathering *all = user;
    char path[CD_PATH_SIZE], key[CD_LABEL_KEY_SIZE];
    json_t *record = cd_folder_read_json(cd_folder_locate(all->folder, path, "records/models/%06u.json", label), error);
    bool ok =
        record && (json_object_set(all->infos, cd_label_get_key(label, key), json_object_get(record, "info")) == 0 ||
                   cd_fail(error, CD_ERROR_FORMAT, "%s: describes no model", path));
    json_decref(record);
    return ok;
}

bool cd_bop_write_models_info(const cd_dataset_folder *folder, cd_error *error) {
    char path[CD_PATH_SIZE];
    gathering all = {folder, json_object()};
    if (!cd_list_numbered(cd_folder_locate(folder, path, "records/models"), ".json", add_info, &all, error)) {
        json_decref(all.infos);
        return false;
    }
    cd_system_make_folders(cd_folder_locate(folder, path, "models/models_info.json"));
    return cd_json_save(all.infos, path, error);
}
