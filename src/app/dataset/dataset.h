/* A picture's images are written first, and then its record, in one rename. So a picture is complete if it has a
 * record, and writers share no file. Each line of a record is a tag and a piece of JSON, ready for one of the index
 * files, which are put together from all the records under the folder's lock. */
#ifndef CD_APP_DATASET_DATASET_H
#define CD_APP_DATASET_DATASET_H

#include "app/labels/labels.h"
#include "base/os/file.h"
#include "base/os/path.h"

#include <candela/dataset.h>

#define CD_SCENE_FOLDER "train/%06u/"

#define CD_LABEL_KEY_SIZE 11

/* A label as the key of a JSON object. */
static inline const char *cd_label_get_key(uint32_t label, char key[CD_LABEL_KEY_SIZE]) {
    snprintf(key, CD_LABEL_KEY_SIZE, "%u", label);
    return key;
}

/* folder.c */

typedef struct cd_dataset_folder {
    char path[CD_PATH_SIZE - 256]; /* absolute; the names within it fit in the rest */
    uint32_t formats;
    double depth_scale;
    bool jpeg;
} cd_dataset_folder;

/* Begins a dataset there, or checks that the one that is there is alike. */
bool cd_folder_begin(cd_dataset_folder *folder, const cd_dataset_desc *desc, cd_error *error);
/* Finds one that was begun. */
bool cd_folder_find(cd_dataset_folder *folder, const char *path, cd_error *error);
/* As cd_file_lock. */
int cd_folder_lock(const cd_dataset_folder *folder, cd_error *error);
/* Writes the path of a file within it, as printf would, and returns that. */
const char *cd_folder_locate(const cd_dataset_folder *folder, char path[CD_PATH_SIZE], const char *format, ...)
    CD_PRINTF(3, 4);
/* The whole of a JSON file, or NULL. */
json_t *cd_folder_read_json(const char *path, cd_error *error);

/* entry.c: one picture on its way to the folder. */

typedef struct cd_entry {
    const cd_dataset_folder *folder;
    uint32_t scene, index;
    cd_plain_picture plain;
    bool is_opaque;
    cd_future *reading;
    cd_picture *picture;
    cd_annotations *notes; /* NULL where no format needs them */
    cd_annotations *wide;  /* of a larger picture round this one, where BOP needs it; or NULL */
    FILE *record;          /* while that is written */
    cd_error error;
} cd_entry;

/* A job, whose `user` is the entry. It returns NULL for a failure, which is in the entry's error. */
void *cd_entry_write(void *user);
/* Takes over `json`, which is NULL where memory has run out. */
bool cd_entry_add_line(cd_entry *entry, const char *tag, json_t *json);
/* Makes the folders of the path. */
bool cd_entry_save_png(cd_entry *entry, const char *path, const void *pixels, uint32_t channels);
/* The colour's file, from the scene's folder. */
const char *cd_entry_name_color(const cd_entry *entry, char name[32]);

/* index.c */

typedef struct cd_record_key {
    uint32_t scene, index;
} cd_record_key;

/* Some of a folder's records, in order. */
typedef struct cd_records {
    const cd_dataset_folder *folder;
    const cd_record_key *keys;
    size_t count;
} cd_records;

typedef bool cd_line_visitor(void *user, cd_record_key key, const char *json, cd_error *error);

/* Calls `visit` with each line that has the tag. */
bool cd_records_visit(const cd_records *records, const char *tag, cd_line_visitor *visit, void *user, cd_error *error);
/* Writes those lines with commas between them. With `keyed`, each follows its picture's index as a key. */
bool cd_records_join(const cd_records *records, const char *tag, bool keyed, FILE *stream, cd_error *error);
/* Calls `visit` with the number of each file or folder in `path` whose name is digits and then `suffix`, in order. */
bool cd_list_numbered(const char *path, const char *suffix, bool (*visit)(void *user, uint32_t number, cd_error *error),
                      void *user, cd_error *error);

/* coco.c, bop.c and nerf.c: each adds an entry's lines, and writes the index files from them. */

/* Adds to the names that the folder keeps for its categories. `names` has labels as its keys. */
bool cd_coco_save_names(const cd_dataset_folder *folder, json_t *names, cd_error *error);
bool cd_coco_add_lines(cd_entry *entry);
bool cd_coco_write_index(const cd_records *all, cd_error *error);

/* On the world's thread, once the entry has its notes. `models` keeps what is known of each label's model. */
bool cd_bop_prepare(cd_entry *entry, cd_world *world, json_t *models, cd_error *error);
bool cd_bop_write_masks(cd_entry *entry);
bool cd_bop_add_lines(cd_entry *entry);
bool cd_bop_write_scene(const cd_records *scene, cd_error *error);
bool cd_bop_write_index(const cd_records *all, cd_error *error);

bool cd_nerf_add_lines(cd_entry *entry);
bool cd_nerf_write_scene(const cd_records *scene, cd_error *error);

/* bop_models.c */

/* Writes the model of an object's label, or checks that the object has the shape of the one that is there. */
bool cd_bop_require_model(const cd_dataset_folder *folder, cd_world *world, const cd_annotation *note,
                          uint32_t layer_mask, json_t *models, cd_error *error);
bool cd_bop_write_models_info(const cd_dataset_folder *folder, cd_error *error);

/* ply.c */

/* Writes an object's triangles in millimetres, about the centre of its box, and gives the most that two of their
 * vertices lie apart. */
bool cd_ply_save_object(cd_world *world, const cd_annotation *note, uint32_t layer_mask, const char *path,
                        double *diameter, cd_error *error);

#define CD_MILLIMETRES 1000.0 /* in a metre */

#endif
