/* Copy and paste. The copies wait in the trash, so they share their originals' assets and references. */
#include "document.h"

static bool empty_clipboard(document *doc, cd_error *error) {
    cd_object_destroy(doc->world, doc->clipboard, NULL);
    doc->clipboard = cd_object_create(doc->world, &(cd_object_desc){"Clipboard", doc->trash}, error);
    doc->clipboard_is_behind = false;
    return doc->clipboard.id != 0;
}

bool copy_selection(document *doc, cd_error *error) {
    cd_world *world = doc->world;
    const object_list *tops = get_selected_tops(doc);
    bool ok = empty_clipboard(doc, error);
    for (size_t i = 0; ok && i < tops->count; i++) {
        cd_matrix pose = cd_object_get_world_matrix(world, tops->items[i]);
        cd_object copy = cd_object_instantiate(world, tops->items[i], doc->clipboard, error);
        ok = copy.id &&
             (!cd_object_get_parent(world, tops->items[i]).id || cd_object_set_matrix(world, copy, &pose, error));
    }
    return ok;
}

bool take_clipboard(document *doc, const cd_world *from, cd_object top, cd_error *error) {
    cd_object camera = cd_world_get_main_camera(doc->world);
    bool ok = empty_clipboard(doc, error) && cd_world_copy(doc->world, doc->clipboard, from, top, error);
    cd_world_set_main_camera(doc->world, camera, NULL);
    return ok;
}

bool edit_paste(document *doc) {
    cd_error error;
    cd_world *world = doc->world;
    cd_object parent = cd_object_get_parent(world, doc->selected);
    cd_object each = doc->clipboard.id ? cd_object_get_first_child(world, doc->clipboard) : CD_NO_OBJECT;
    bool ok = true;
    if (!each.id)
        return false;
    history_begin(doc, "Paste");
    select_only(doc, CD_NO_OBJECT);
    for (; ok && each.id; each = cd_object_get_next_sibling(world, each)) {
        cd_object copy = cd_object_instantiate(world, each, CD_NO_OBJECT, &error);
        ok = copy.id && history_note_creation(doc, copy, &error) &&
             cd_object_set_parent(world, copy, parent, CD_KEEP_WORLD, &error) && make_name_unique(world, copy, &error);
        select_also(doc, copy);
    }
    return history_finish(doc, ok && (!doc->clipboard_is_behind || update_selected_instances(doc, &error)), &error);
}
