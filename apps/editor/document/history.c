/* Undo and redo. No edit has code of its own for that: a change keeps a copy of the one thing that it touches. Undo
 * goes from the last change to the first, so siblings that move together are noted from the first to the last. */
#include "document.h"

#include <errno.h>

static bool keep_object(document *doc, change *entry, cd_error *error) {
    entry->parent = cd_object_get_parent(doc->world, entry->object);
    entry->next = cd_object_get_next_sibling(doc->world, entry->object);
    entry->main_camera = cd_world_get_main_camera(doc->world);
    for (cd_component each; (each = get_component_at(doc->world, entry->object, entry->components.count)).id;)
        if (!PUSH(&entry->components, each))
            return fail(error, CD_ERROR_MEMORY, "out of memory");
    entry->kept = cd_object_create(doc->archive, &(cd_object_desc){.parent = doc->archive_root}, error);
    return entry->kept.id && copy_object(doc->world, entry->object, doc->archive, entry->kept, error);
}

static bool keep_file(change *entry, const char *path, cd_error *error) {
    size_t size = cd_system_examine_file(path).size;
    if (!(entry->path = copy_text(path)) || !RESERVE(&entry->bytes, size + 1) || !entry->bytes.items)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, CD_ERROR_FILE, "%s: cannot be read: %s", path, strerror(errno));
    entry->bytes.count = fread(entry->bytes.items, 1, size, file);
    fclose(file);
    return entry->bytes.count == size || fail(error, CD_ERROR_FILE, "%s: cannot be read whole", path);
}

/* Fills `entry` with how the thing that `like` names is now. Always follow it with drop. */
static bool keep(document *doc, const change *like, change *entry, cd_error *error) {
    *entry =
        (change){like->kind, like->step, like->label, like->object, .created = like->created, .asset = like->asset};
    if (like->kind == CHANGE_ASSETS)
        return (entry->snapshot = cd_snapshot_take(doc->assets, like->asset, error)) != NULL;
    return like->kind == CHANGE_FILE ? keep_file(entry, like->path, error) : keep_object(doc, entry, error);
}

static void drop(document *doc, const change *entry) {
    cd_object_destroy(doc->archive, entry->kept, NULL);
    cd_snapshot_destroy(entry->snapshot);
    free(entry->components.items);
    free(entry->path);
    free(entry->bytes.items);
}

static void redirect_lists(change *entries, size_t count, cd_component from, cd_component to) {
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < entries[i].components.count; k++)
            if (entries[i].components.items[k].id == from.id)
                entries[i].components.items[k] = to;
}

/* A component that was removed comes back with a new handle, and all that referred to it follows. */
static void follow_components(document *doc, const change *entry, change *now) {
    history *h = &doc->history;
    for (size_t i = 0; i < entry->components.count; i++) {
        cd_component from = entry->components.items[i], to = get_component_at(doc->world, entry->object, i);
        if (from.id == to.id)
            continue;
        redirect_component(doc->world, from, to);
        redirect_component(doc->archive, from, to);
        redirect_lists(h->changes.items, h->changes.count, from, to);
        redirect_lists(h->pending.items, h->pending.count, from, to);
        redirect_lists(now, 1, from, to);
    }
}

/* A component that stands in another's place would take that one's fields, and with them its references. */
static void remove_strangers(document *doc, const change *entry) {
    cd_component own;
    size_t i = 0;
    while (i < entry->components.count &&
           get_component_at(doc->world, entry->object, i).id == entry->components.items[i].id)
        i++;
    while ((own = get_component_at(doc->world, entry->object, i)).id && cd_component_destroy(doc->world, own, NULL))
        continue;
}

static bool restore(document *doc, const change *entry, change *now, cd_error *error) {
    cd_world *world = doc->world;
    if (entry->kind == CHANGE_FILE) {
        doc->clipboard_is_behind = true;
        return cd_system_write_file(entry->path, entry->bytes.items, entry->bytes.count, error);
    }
    if (entry->kind == CHANGE_ASSETS) {
        cd_snapshot_restore(entry->snapshot);
        return true;
    }
    if (!put_before(world, entry->object, entry->parent, entry->next, CD_KEEP_LOCAL, error))
        return false;
    remove_strangers(doc, entry);
    if (!copy_object(doc->archive, entry->kept, world, entry->object, error))
        return false;
    follow_components(doc, entry, now);
    if (!cd_world_set_main_camera(world, entry->main_camera,
                                  NULL)) /* a later change of the step may bring its camera back */
        cd_world_set_main_camera(world, CD_NO_OBJECT, NULL);
    return true;
}

/* While the scene plays, a component may have destroyed the object. */
static bool exchange(document *doc, change *entry, cd_error *error) {
    if (entry->kind == CHANGE_OBJECT && !cd_object_exists(doc->world, entry->object))
        return true;
    change now;
    bool ok = keep(doc, entry, &now, error) && restore(doc, entry, &now, error);
    drop(doc, ok ? entry : &now);
    *entry = ok ? now : *entry;
    return ok;
}

/* For one that has been undone. */
static void forget(document *doc, const change *entry) {
    if (entry->created)
        cd_object_destroy(doc->world, entry->object, NULL);
    drop(doc, entry);
}

void history_begin(document *doc, const char *label) {
    history *h = &doc->history;
    bool joins = h->step_is_open && h->done > 0 && strcmp(h->changes.items[h->done - 1].label, label) == 0;
    h->step = joins ? h->changes.items[h->done - 1].step : ++h->last_step;
    h->label = label;
}

static bool note(document *doc, change like, cd_error *error) {
    history *h = &doc->history;
    change entry;
    like.step = h->step;
    like.label = h->label;
    bool ok = keep(doc, &like, &entry, error);
    entry.parent = entry.created ? doc->trash : entry.parent;
    ok = ok && ((RESERVE(&h->changes, h->changes.count + h->pending.count + 1) && PUSH(&h->pending, entry)) ||
                fail(error, CD_ERROR_MEMORY, "out of memory"));
    if (!ok)
        drop(doc, &entry);
    return ok;
}

static bool note_object(document *doc, cd_object object, bool created, cd_error *error) {
    history *h = &doc->history;
    uint32_t number = cd_object_get_number(doc->world, object);
    if (number == 0)
        return fail(error, CD_ERROR_STALE_HANDLE, "the object is gone");
    if (!RESERVE(&h->notes, number + 1))
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    if (h->notes.items[number].object.id == object.id && h->notes.items[number].step == h->step)
        return true;
    bool ok = note(doc, (change){.object = object, .created = created}, error);
    h->notes.items[number] = (last_note){object, ok ? h->step : 0};
    return ok;
}

bool history_note_object(document *doc, cd_object object, cd_error *error) {
    return note_object(doc, object, false, error);
}

bool history_note_creation(document *doc, cd_object object, cd_error *error) {
    return note_object(doc, object, true, error);
}

bool history_note_tree(document *doc, cd_object top, cd_error *error) {
    bool ok = true;
    for (cd_object each = top; ok && each.id; each = cd_object_get_next(doc->world, each, top))
        ok = history_note_object(doc, each, error);
    return ok;
}

bool history_note_assets(document *doc, cd_asset asset, cd_error *error) {
    const history *h = &doc->history;
    for (size_t i = h->done; i > 0 && h->changes.items[i - 1].step == h->step; i--)
        if (h->changes.items[i - 1].kind == CHANGE_ASSETS && h->changes.items[i - 1].asset == asset)
            return true;
    return note(doc, (change){CHANGE_ASSETS, .asset = asset}, error);
}

bool history_note_file(document *doc, const char *path, cd_error *error) {
    return !cd_system_has_file(path) || note(doc, (change){CHANGE_FILE, .path = (char *)path}, error);
}

static void take_back(document *doc) {
    history *h = &doc->history;
    for (size_t i = h->pending.count; i > 0; i--) {
        change *entry = &h->pending.items[i - 1];
        if (entry->kind == CHANGE_OBJECT)
            h->notes.items[cd_object_get_number(doc->world, entry->object)].step = 0;
        exchange(doc, entry, NULL);
    }
    for (size_t i = 0; i < h->pending.count; i++)
        forget(doc, &h->pending.items[i]);
}

bool history_finish(document *doc, bool ok, const cd_error *error) {
    history *h = &doc->history;
    if (!ok) {
        take_back(doc);
        if (doc->logger.write)
            doc->logger.write(doc->logger.user, CD_LOG_ERROR, error->message);
    } else if (h->pending.count > 0) {
        while (h->changes.count > h->done)
            forget(doc, &h->changes.items[--h->changes.count]);
        memcpy(h->changes.items + h->done, h->pending.items, h->pending.count * sizeof(change));
        h->done = h->changes.count += h->pending.count;
        h->step_is_open = true;
    }
    h->pending.count = 0;
    document_touch(doc);
    return ok;
}

void history_seal(document *doc) {
    doc->history.step_is_open = false;
}

static change *get_next(const history *h, bool redo) {
    if (redo ? h->done == h->changes.count : h->done == 0)
        return NULL;
    return &h->changes.items[redo ? h->done : h->done - 1];
}

const char *history_peek(const document *doc, bool redo) {
    return get_next(&doc->history, redo) ? get_next(&doc->history, redo)->label : NULL;
}

bool history_move(document *doc, bool redo, cd_error *error) {
    history *h = &doc->history;
    change *entry = get_next(h, redo);
    uint64_t step = entry ? entry->step : 0;
    bool ok = true;
    for (; entry && entry->step == step; entry = get_next(h, redo)) {
        cd_error reason;
        if (!exchange(doc, entry, &reason) && ok)
            ok = fail(error, reason.code, "%s", reason.message);
        h->done = redo ? h->done + 1 : h->done - 1;
    }
    history_seal(doc);
    document_touch(doc);
    return ok;
}

static uint64_t get_step(const history *h) {
    return h->done > 0 ? h->changes.items[h->done - 1].step : 0;
}

bool history_is_unsaved(const document *doc) {
    return get_step(&doc->history) != doc->history.saved_step;
}

void history_mark_saved(document *doc, bool saved) {
    history_seal(doc);
    doc->history.saved_step = saved ? get_step(&doc->history) : UINT64_MAX;
}

void history_end(document *doc) {
    history *h = &doc->history;
    for (size_t i = 0; i < h->changes.count; i++)
        drop(doc, &h->changes.items[i]);
    free(h->changes.items);
    free(h->pending.items);
    free(h->notes.items);
}
