/* Puts the index files together from the records. It holds one record in memory at a time. */
#include "app/dataset/dataset.h"

#include "base/error.h"

#include <candela/system.h>

#include <stdlib.h>
#include <string.h>

bool cd_list_numbered(const char *path, const char *suffix, bool (*visit)(void *user, uint32_t number, cd_error *error),
                      void *user, cd_error *error) {
    if (!cd_system_has_file(path))
        return true;
    cd_listing *listing = cd_listing_read(path, error);
    bool ok = listing != NULL;
    for (size_t i = 0; ok && i < listing->count; i++) {
        const cd_listing_entry *entry = &listing->entries[i];
        size_t digits = strspn(entry->name, "0123456789");
        if (digits >= 6 && strcmp(entry->name + digits, suffix) == 0 && (entry->is_folder || entry->size > 0))
            ok = visit(user, (uint32_t)strtoul(entry->name, NULL, 10), error);
    }
    cd_listing_destroy(listing);
    return ok;
}

static bool visit_record(const char *path, cd_record_key key, const char *tag, cd_line_visitor *visit, void *user,
                         cd_error *error) {
    cd_bytes bytes;
    if (!cd_file_read(path, &bytes, error))
        return !cd_system_has_file(path); /* it is being replaced, by a writer that will write the index again */
    size_t length = strlen(tag);
    bool ok = true;
    for (char *line = (char *)bytes.data, *end; ok && *line; line = end + 1) {
        end = strchr(line, '\n');
        if (!end) {
            ok = cd_fail(error, CD_ERROR_FORMAT, "%s: is cut short; delete it, and draw that picture again", path);
            break;
        }
        *end = 0;
        if (strncmp(line, tag, length) == 0 && line[length] == ' ')
            ok = visit(user, key, line + length + 1, error);
    }
    free(bytes.data);
    return ok;
}

bool cd_records_visit(const cd_records *records, const char *tag, cd_line_visitor *visit, void *user, cd_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < records->count; i++) {
        cd_record_key key = records->keys[i];
        char *path = cd_dataset_locate_record(records->folder->path, key.scene, key.index);
        ok = path ? visit_record(path, key, tag, visit, user, error) : cd_fail_memory(error);
        free(path);
    }
    return ok;
}

typedef struct joining {
    FILE *stream;
    bool keyed, has_begun;
} joining;

static bool join_line(void *user, cd_record_key key, const char *json, cd_error *error) {
    (void)error;
    joining *list = user;
    fputs(list->has_begun ? ",\n" : "\n", list->stream);
    if (list->keyed)
        fprintf(list->stream, "\"%u\":", key.index);
    fputs(json, list->stream);
    list->has_begun = true;
    return true;
}

bool cd_records_join(const cd_records *records, const char *tag, bool keyed, FILE *stream, cd_error *error) {
    return cd_records_visit(records, tag, join_line, &(joining){stream, keyed}, error);
}

typedef struct indexing {
    const cd_dataset_folder *folder;
    CD_ARRAY(cd_record_key) keys;
    uint32_t scene;
    cd_error failure; /* of the first scene whose files could not be written, which holds up no others */
} indexing;

static bool add_picture(void *user, uint32_t number, cd_error *error) {
    indexing *all = user;
    return cd_array_push(&all->keys, (cd_record_key){all->scene, number}) || cd_fail_memory(error);
}

static bool add_scene(void *user, uint32_t number, cd_error *error) {
    indexing *all = user;
    char path[CD_PATH_SIZE];
    size_t first = all->keys.count;
    all->scene = number;
    if (!cd_list_numbered(cd_folder_locate(all->folder, path, "records/%06u", number), ".txt", add_picture, all, error))
        return false;
    if (all->keys.count == first)
        return true;
    cd_records scene = {all->folder, all->keys.items + first, all->keys.count - first};
    cd_error why;
    bool ok = (!(all->folder->formats & CD_DATASET_BOP) || cd_bop_write_scene(&scene, &why)) &&
              (!(all->folder->formats & CD_DATASET_NERF) || cd_nerf_write_scene(&scene, &why));
    if (!ok && all->failure.code == CD_OK)
        all->failure = why;
    return true;
}

/* The lock keeps an index that was listed early from replacing one that was listed late. */
bool cd_dataset_write_index(const char *folder, cd_error *error) {
    cd_dataset_folder found;
    int lock = cd_folder_find(&found, folder, error) ? cd_folder_lock(&found, error) : -1;
    if (lock < 0)
        return false;
    char path[CD_PATH_SIZE];
    indexing all = {&found};
    bool ok = cd_list_numbered(cd_folder_locate(&found, path, "records"), "", add_scene, &all, error);
    cd_records records = {&found, all.keys.items, all.keys.count};
    ok = ok && (!(found.formats & CD_DATASET_COCO) || cd_coco_write_index(&records, error)) &&
         (!(found.formats & CD_DATASET_BOP) || cd_bop_write_index(&records, error)) &&
         (all.failure.code == CD_OK || cd_fail(error, all.failure.code, "%s", all.failure.message));
    free(all.keys.items);
    cd_file_unlock(lock);
    return ok;
}
