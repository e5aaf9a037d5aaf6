/* Playing runs a copy of the scene, so that stopping has nothing to restore but the assets that the two share. */
#include "document.h"

cd_object get_next_saved(const document *doc, cd_object object) {
    object = cd_object_get_next(doc->world, object, CD_NO_OBJECT);
    return object.id == doc->trash.id ? cd_object_get_next_sibling(doc->world, object) : object;
}

static void copy_selected(const document *doc, document *played) {
    cd_object own = CD_NO_OBJECT, copy = CD_NO_OBJECT, last = CD_NO_OBJECT;
    while ((own = get_next_saved(doc, own)).id && (copy = get_next_saved(played, copy)).id) {
        if (is_selected(doc, own))
            select_also(played, copy);
        last = own.id == doc->selected.id ? copy : last;
    }
    select_also(played, last);
}

/* As `candela render` does in a sequence, unless a plugin may have its own plans for the animator. */
static void start_animations(document *played) {
    for (size_t i = 0; i < played->animators.count; i++) {
        cd_component component = played->animators.items[i];
        cd_animator *animator = cd_component_get_data(played->world, component);
        if (animator->animation != CD_NO_ANIMATION)
            animator->playing = true;
        else if (!has_clips(played->world, component))
            cd_animator_play(played->world, component, 0, 0, NULL);
    }
}

static bool fill(document *doc, document *played, cd_error *error) {
    if (!cd_world_copy(played->world, CD_NO_OBJECT, doc->world, CD_NO_OBJECT, error) ||
        !document_add_trash(played, error))
        return false;
    copy_selected(doc, played);
    return true;
}

bool document_wake(document *played, cd_plugin *const *plugins, cd_error *error) {
    bool has_plugins = false;
    for (int i = 0; i < MAX_PLUGINS; i++)
        has_plugins |= plugins[i] != NULL;
    document_settle(played);
    if (!has_plugins)
        start_animations(played);
    document_touch(played);
    return cd_world_set_time_scale(played->world, 1,
                                   error) && /* a game that was saved in its pause menu must play too */
           register_plugins(played->archive, plugins, CD_PLUGIN_DORMANT, error) &&
           register_plugins(played->world, plugins, CD_PLUGIN_RUNNING, error);
}

bool document_play(document *doc, cd_error *error) {
    document *played = doc->played = document_begin(doc->engine, (cd_plugin *[MAX_PLUGINS]){0}, error);
    if (!played)
        return false;
    played->logger = doc->logger;
    played->studio = doc->studio;
    if ((doc->unplayed = cd_snapshot_take(doc->assets, 0, error)) && fill(doc, played, error))
        return true;
    document_stop(doc);
    return false;
}

bool document_lend_clipboard(document *doc, cd_error *error) {
    document *played = doc->played;
    if (!played || played->clipboard.id || !doc->clipboard.id)
        return true;
    bool ok = take_clipboard(played, doc->world, doc->clipboard, error);
    played->copied_clipboard = played->clipboard;
    played->clipboard_is_behind = doc->clipboard_is_behind;
    return ok;
}

/* What was copied while playing can be pasted afterwards. */
void document_stop(document *doc) {
    document *played = doc->played;
    if (!played)
        return;
    if (played->clipboard.id != played->copied_clipboard.id && cd_object_exists(played->world, played->clipboard))
        take_clipboard(doc, played->world, played->clipboard, NULL);
    cd_world_set_input(played->world, NULL);
    document_retire(doc, played->world);
    document_retire(doc, played->archive);
    document_end(played);
    cd_snapshot_restore(doc->unplayed);
    cd_snapshot_destroy(doc->unplayed);
    doc->played = NULL;
    doc->unplayed = NULL;
    document_touch(doc);
}
