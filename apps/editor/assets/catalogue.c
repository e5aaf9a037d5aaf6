/* Lists folders on another thread. Hidden files, and those that Candela does not read, are left out. */
#include "../editor.h"

#define MOST_FOLDERS 20000 /* of a deep list, which may have been asked of a whole disk */
#define MOST_ITEMS 200000

typedef struct scan {
    cd_future *future;
    char folder[PATH_SIZE];
    bool deep, is_cut;
    atomic_bool cancelled;
    item_list items;
    cd_error failure;
} scan;

static void free_items(item_list *items) {
    for (size_t i = 0; i < items->count; i++)
        free(items->items[i].path);
    free(items->items);
    *items = (item_list){0};
}

/* A deep list follows no link to a folder, since links may form a ring. Without the memory, an item is left out. */
static void list_folder(scan *s, const char *folder, item_list *waiting, cd_error *error) {
    cd_listing *listing = cd_listing_read(folder, error);
    for (size_t i = 0; listing && i < listing->count && !s->cancelled; i++) {
        const cd_listing_entry *entry = &listing->entries[i];
        item_kind kind = entry->is_folder ? ITEM_FOLDER : get_file_kind(entry->name);
        char path[PATH_SIZE];
        if (kind == ITEM_NONE || entry->name[0] == '.' ||
            snprintf(path, sizeof path, "%s/%s", folder[1] ? folder : "", entry->name) >= (int)sizeof path)
            continue;
        cd_path_info info = cd_system_examine_file(path);
        bool descends = s->deep && entry->is_folder;
        if (info.is_stream || (descends && info.is_link))
            continue;
        item found = {kind, copy_text(path), .size = info.size, .changed = info.changed};
        item_list *list = descends ? waiting : &s->items;
        if (!found.path || !PUSH(list, found))
            free(found.path);
    }
    cd_listing_destroy(listing);
}

static void *run_scan(void *user) {
    scan *s = user;
    item_list waiting = {0};
    size_t next = 0;
    list_folder(s, s->folder, &waiting, &s->failure);
    for (; next < waiting.count && next < MOST_FOLDERS && s->items.count < MOST_ITEMS && !s->cancelled; next++)
        list_folder(s, waiting.items[next].path, &waiting, NULL);
    s->is_cut = next < waiting.count;
    free_items(&waiting);
    return NULL;
}

void catalogue_ask(editor *e, catalogue *c, const char *folder, bool deep) {
    if (strcmp(c->folder, folder) != 0) {
        snprintf(c->folder, sizeof c->folder, "%s", folder);
        free_items(&c->items);
        c->revision = make_revision();
        c->failure.code = CD_OK;
        c->is_stale = true;
        if (c->scan)
            c->scan->cancelled = true;
    }
    if (!c->is_stale || c->scan || !(c->scan = calloc(1, sizeof *c->scan)))
        return;
    c->is_stale = false;
    c->scan->deep = deep;
    snprintf(c->scan->folder, sizeof c->scan->folder, "%s", folder);
    c->scan->future = cd_jobs_run(e->jobs, run_scan, c->scan, &c->scan->failure);
}

static void finish_scan(catalogue *c) {
    scan *s = c->scan;
    if (s->future)
        cd_future_wait(s->future);
    free_items(s->cancelled ? &s->items : &c->items);
    if (!s->cancelled) {
        c->items = s->items;
        c->failure = s->failure;
        c->is_cut = s->is_cut;
        c->revision = make_revision();
    }
    free(s);
    c->scan = NULL;
}

void catalogue_update(editor *e, catalogue *c) {
    if (!c->scan)
        return;
    if (!c->scan->future || cd_future_is_ready(c->scan->future))
        finish_scan(c);
    wake_within(e, c->scan ? JOB_POLL_SECONDS : 0);
}

void catalogue_end(catalogue *c) {
    if (c->scan) {
        c->scan->cancelled = true;
        finish_scan(c);
    }
    free_items(&c->items);
}
