/* A document's life: it is opened, saved, and left once the user has said what becomes of unsaved work. */
#include "../editor.h"

#define CLIPBOARD_FILE "clipboard.scene.json"

static void write_news(void *user, cd_log_level level, const char *message) {
    if (level >= CD_LOG_INFO)
        output_write(user, level, message);
}

document *open_document(editor *e, cd_error *error) {
    cd_engine *engine = create_engine(e->options, (cd_logger){write_news, &e->log}, error);
    return engine ? document_create(engine, e->plugins.loaded, (cd_logger){output_write, &e->log}, error) : NULL;
}

void close_document(editor *e, document *doc) {
    cd_error error;
    e->faulty |= !check(e, document_destroy(doc, &error), &error);
}

/* The next document has another engine, so the clipboard reaches it as a file. */
static void leave_clipboard(editor *e) {
    cd_error error;
    char *path = e->edited->clipboard.id ? cd_system_locate_settings(CLIPBOARD_FILE) : NULL;
    if (path)
        e->has_clipboard_file = check(e, cd_object_save(e->edited->world, e->edited->clipboard, path, &error), &error);
    free(path);
}

void paste(editor *e) {
    cd_error error;
    if (!check(e, document_lend_clipboard(e->edited, &error), &error))
        return;
    char *path = e->document->clipboard.id ? NULL : cd_system_locate_settings(CLIPBOARD_FILE);
    if (path)
        load_path(e, FOR_PASTING, path);
    else
        edit_paste(e->document);
    free(path);
}

static void switch_document(editor *e) {
    stop_playing(e);
    loading_drop(e, false);
    leave_clipboard(e);
    offer_asset(e, 0, 0);
    views_forget(e);
    thumbnails_forget_assets(e);
    performance_forget(&e->performance);
    recovery_end(e, false);
    close_document(e, e->edited);
    document *doc = e->document = e->edited = e->opened;
    e->opened = NULL;
    e->drag.kind = ITEM_NONE;
    free(e->hierarchy.open.items);
    e->hierarchy = (hierarchy){.rows = e->hierarchy.rows};
    note_recent(e, doc->path);
    browser_follow(e, doc->path);
    document_touch(doc);
    document_settle(doc);
    cd_render_settings *own = cd_component_get_data(doc->world, doc->settings);
    if (own)
        *own = cd_render_settings_merge(own, &e->options->render.settings);
    cd_object top = get_next_saved(doc, CD_NO_OBJECT);
    if (top.id && !cd_object_get_next_sibling(doc->world, top).id)
        hierarchy_open(e, top);
    camera_reset(e);
}

void cancel_leaving(editor *e) {
    close_document(e, e->opened);
    e->opened = NULL;
    e->quitting = false;
    e->dialog.kind = DIALOG_NONE;
}

void confirm_leaving(editor *e) {
    e->dialog.kind = DIALOG_NONE;
    e->done = e->quitting;
    if (e->opened && !e->quitting)
        switch_document(e);
}

void leave_document(editor *e) {
    if (history_is_unsaved(e->edited))
        e->dialog.kind = DIALOG_UNSAVED;
    else
        confirm_leaving(e);
}

void quit(editor *e) {
    e->quitting = true;
    leave_document(e);
}

void save(editor *e, const char *path) {
    cd_error error;
    document *doc = e->edited;
    if (!path && !doc->path[0]) {
        ask_for_file(e, (request){FOR_SAVING});
    } else if (document_save(doc, path ? path : doc->path, &error)) {
        log_message(e, CD_LOG_INFO, "Saved %s%s", doc->path, is_playing(e) ? ", as it was before Play" : "");
        recovery_end(e, false); /* the next copy may belong to another path */
        note_recent(e, doc->path);
        browser_refresh(e);
        confirm_leaving(e);
    } else {
        show_failure(e, "The scene cannot be saved", &error);
    }
}
