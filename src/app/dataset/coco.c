/* COCO's format for object detection and instance segmentation. */
#include "app/dataset/dataset.h"

#include "base/error.h"
#include "base/lookup.h"

#include <candela/system.h>

#include <stdlib.h>
#include <string.h>

static json_t *read_names(const cd_dataset_folder *folder, char path[CD_PATH_SIZE], cd_error *error) {
    if (cd_system_has_file(cd_folder_locate(folder, path, "records/names.json")))
        return cd_folder_read_json(path, error);
    json_t *none = json_object();
    if (!none)
        cd_error_memory(error);
    return none;
}

bool cd_coco_save_names(const cd_dataset_folder *folder, json_t *names, cd_error *error) {
    char path[CD_PATH_SIZE];
    int lock = cd_folder_lock(folder, error);
    json_t *all = lock >= 0 ? read_names(folder, path, error) : NULL;
    bool ok =
        all && (json_object_update(all, names) == 0 || cd_fail(error, CD_ERROR_FORMAT, "%s: holds no names", path));
    if (ok)
        cd_system_make_folders(path);
    ok = ok && cd_json_save(json_incref(all), path, error);
    json_decref(all);
    cd_file_unlock(lock);
    return ok;
}

/* For a label that has been given no name. */
static json_t *describe_category(const cd_annotation *note) {
    char key[CD_LABEL_KEY_SIZE];
    json_t *name = note->name[0] ? json_string(note->name) : NULL;
    return json_pack("{s:I,s:o}", "id", (json_int_t)note->label, "name",
                     name ? name : json_string(cd_label_get_key(note->label, key)));
}

static json_t *describe_object(const cd_entry *entry, json_int_t image, const cd_annotation *note) {
    uint32_t width = entry->plain.width, height = entry->plain.height;
    return json_pack("{s:I,s:I,s:i,s:i,s:o,s:o,s:f,s:o,s:o}", "image_id", image, "category_id", (json_int_t)note->label,
                     "iscrowd", 0, "area", (int)note->visible.area, "bbox", cd_mask_box_to_json(&note->visible),
                     "segmentation", cd_mask_to_json(&note->visible, width, height), "visible_fraction",
                     note->visible_fraction, "amodal_bbox", cd_mask_box_to_json(&note->amodal), "amodal_segmentation",
                     cd_mask_to_json(&note->amodal, width, height));
}

/* An object that is wholly hidden has no annotation, since no detector could find it. */
bool cd_coco_add_lines(cd_entry *entry) {
    json_int_t image = (json_int_t)entry->scene * CD_DATASET_NUMBERS + entry->index;
    char name[32];
    json_t *file = json_sprintf(CD_SCENE_FOLDER "%s", entry->scene, cd_entry_name_color(entry, name));
    bool ok = cd_entry_add_line(entry, "image",
                                json_pack("{s:I,s:o,s:i,s:i}", "id", image, "file_name", file, "width",
                                          (int)entry->plain.width, "height", (int)entry->plain.height));
    for (size_t i = 0; ok && i < entry->notes->count; i++) {
        const cd_annotation *note = &entry->notes->items[i];
        ok = cd_entry_add_line(entry, "category", describe_category(note)) &&
             (note->visible.area == 0 || cd_entry_add_line(entry, "annotation", describe_object(entry, image, note)));
    }
    return ok;
}

typedef struct numbering {
    FILE *stream;
    unsigned long long count;
} numbering;

/* The id goes before the object's first key. */
static bool write_annotation(void *user, cd_record_key key, const char *json, cd_error *error) {
    (void)key, (void)error;
    numbering *all = user;
    all->count++;
    fprintf(all->stream, "%s\n{\"id\":%llu,%s", all->count > 1 ? "," : "", all->count, json + (json[0] == '{'));
    return true;
}

typedef struct category {
    uint64_t id;
    char *json;
} category;

typedef struct categories {
    CD_ARRAY(category) list;
    cd_lookup known;
    cd_arena arena;
} categories;

/* The first name that a label gets stays. */
static bool add_category(void *user, cd_record_key key, const char *json, cd_error *error) {
    (void)key;
    categories *all = user;
    category found = {strtoull(json + strcspn(json, "0123456789"), NULL, 10)};
    if (cd_lookup_get(&all->known, found.id))
        return true;
    found.json = cd_arena_copy_text(&all->arena, json);
    return (found.json && cd_lookup_set(&all->known, found.id, 1) && cd_array_push(&all->list, found)) ||
           cd_fail_memory(error);
}

/* Also those that no picture shows, since trainers number the classes by their places in the list. */
static bool add_named_categories(categories *all, const cd_dataset_folder *folder, cd_error *error) {
    char path[CD_PATH_SIZE];
    json_t *names = read_names(folder, path, error), *name;
    const char *key;
    bool ok = names != NULL;
    json_object_foreach(names, key, name) {
        json_t *json = json_pack("{s:I,s:O}", "id", (json_int_t)strtoll(key, NULL, 10), "name", name);
        char *text = json_dumps(json, JSON_COMPACT);
        ok = ok && (text ? add_category(all, (cd_record_key){0}, text, error) : cd_fail_memory(error));
        free(text);
        json_decref(json);
    }
    json_decref(names);
    return ok;
}

static int compare_categories(const void *left, const void *right) {
    const category *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static bool write_categories(const cd_records *records, FILE *stream, cd_error *error) {
    categories all = {0};
    bool ok = add_named_categories(&all, records->folder, error) &&
              cd_records_visit(records, "category", add_category, &all, error);
    if (all.list.count > 0)
        qsort(all.list.items, all.list.count, sizeof(category), compare_categories);
    for (size_t i = 0; i < all.list.count; i++)
        fprintf(stream, "%s\n%s", i > 0 ? "," : "", all.list.items[i].json);
    free(all.list.items);
    free(all.known.entries);
    cd_arena_free(&all.arena);
    return ok;
}

static bool write_all(FILE *stream, const void *records, cd_error *error) {
    fputs("{\"info\":{\"description\":\"Rendered by Candela\"},\"licenses\":[],\n\"categories\":[", stream);
    bool ok = write_categories(records, stream, error);
    fputs("],\n\"images\":[", stream);
    ok = ok && cd_records_join(records, "image", false, stream, error);
    fputs("],\n\"annotations\":[", stream);
    ok = ok && cd_records_visit(records, "annotation", write_annotation, &(numbering){stream}, error);
    fputs("]}\n", stream);
    return ok;
}

bool cd_coco_write_index(const cd_records *all, cd_error *error) {
    char path[CD_PATH_SIZE];
    return cd_file_write_with(cd_folder_locate(all->folder, path, "coco.json"), write_all, all, error);
}
