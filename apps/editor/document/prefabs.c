/* Edits of prefabs. Reading a prefab may update the materials of a model, so each of these notes all assets. */
#include "document.h"

cd_object find_instance(const cd_world *world, cd_object object) {
    cd_query query = {&cd_prefab_type, .search = CD_SEARCH_PARENTS};
    return object.id ? cd_component_get_object(world, cd_component_find(world, object, &query)) : CD_NO_OBJECT;
}

const char *get_prefab_path(const cd_world *world, cd_object instance) {
    const cd_prefab *mark = find_data(world, instance, &cd_prefab_type);
    return mark && mark->path.count > 0 ? mark->path.items : "";
}

static bool is_same_file(const char *a, const char *b) {
    cd_path_info first = cd_system_examine_file(a), second = cd_system_examine_file(b);
    return first.exists && second.exists && first.identity == second.identity;
}

bool has_instance_of(const document *doc, const char *prefab) {
    size_t count;
    cd_component *marks = list_components(doc->world, &cd_prefab_type, &count, NULL);
    bool has = false;
    for (size_t i = 0; !has && i < count; i++) {
        cd_object instance = cd_component_get_object(doc->world, marks[i]);
        has =
            strcmp(get_prefab_path(doc->world, instance), prefab) == 0 && !cd_prefab_is_outdated(doc->world, instance);
    }
    free(marks);
    return has;
}

/* All else of the instance was noted before it changed. */
static bool note_new_members(document *doc, cd_object instance, cd_error *error) {
    bool ok = true;
    for (cd_object each = instance; ok && each.id; each = cd_object_get_next(doc->world, each, instance))
        ok = history_note_creation(doc, each, error);
    return ok;
}

/* An instance whose file is gone stays as it is, and is saved whole. */
static bool update_instances(document *doc, bool only_selected, cd_error *error) {
    size_t count;
    cd_component *marks = list_components(doc->world, &cd_prefab_type, &count, error);
    bool ok = marks != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        cd_object instance = cd_component_get_object(doc->world, marks[i]);
        if (document_has(doc, instance) && (!only_selected || find_selected_above(doc, instance).id) &&
            cd_prefab_is_outdated(doc->world, instance) && cd_system_has_file(get_prefab_path(doc->world, instance)))
            ok = history_note_tree(doc, instance, error) && cd_prefab_update(doc->world, instance, doc->trash, error) &&
                 note_new_members(doc, instance, error);
    }
    free(marks);
    return ok;
}

bool update_selected_instances(document *doc, cd_error *error) {
    return history_note_assets(doc, 0, error) && update_instances(doc, true, error);
}

static bool save_prefab(document *doc, cd_object object, const char *path, cd_error *error) {
    if (is_same_file(path, doc->path))
        return fail(error, CD_ERROR_ARGUMENT, "%s: it is the scene that is open, so it cannot become a prefab in it",
                    path);
    doc->clipboard_is_behind = true;
    return history_note_file(doc, path, error) && history_note_assets(doc, 0, error) &&
           history_note_tree(doc, object, error) && cd_prefab_save(doc->world, object, path, error) &&
           update_instances(doc, false, error);
}

bool edit_make_prefab(document *doc, const char *path) {
    cd_error error;
    char name[256];
    snprintf(name, sizeof name, "%.*s", measure_stem(get_file_name(path)), get_file_name(path));
    history_begin(doc, "Make prefab");
    const object_list *tops = get_selected_tops(doc);
    cd_object root = tops->count == 1 ? tops->items[0] : group_selection(doc, name, &error);
    return history_finish(doc, root.id && save_prefab(doc, root, path, &error), &error);
}

bool edit_apply(document *doc, cd_object instance) {
    cd_error error;
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s", get_prefab_path(doc->world, instance));
    history_begin(doc, "Apply to prefab");
    return history_finish(doc, save_prefab(doc, instance, path, &error), &error);
}

bool edit_revert(document *doc, cd_object instance, const cd_difference *difference) {
    cd_error error;
    history_begin(doc, "Revert");
    bool ok = history_note_assets(doc, 0, &error) && history_note_tree(doc, instance, &error) &&
              cd_prefab_revert(doc->world, instance, difference, doc->trash, &error) &&
              note_new_members(doc, instance, &error);
    return history_finish(doc, ok, &error);
}

bool edit_unpack(document *doc, cd_object instance) {
    cd_error error;
    history_begin(doc, "Unpack prefab");
    bool ok = history_note_object(doc, instance, &error) &&
              cd_component_destroy(doc->world, cd_component_get(doc->world, instance, &cd_prefab_type), &error);
    return history_finish(doc, ok, &error);
}
