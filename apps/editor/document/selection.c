/* The selected objects. Without the memory, an object is left out. */
#include "document.h"

bool is_selected(const document *doc, cd_object object) {
    uint32_t number = cd_object_get_number(doc->world, object);
    return number > 0 && number < doc->selection.marks.capacity && doc->selection.marks.items[number].id == object.id;
}

cd_object find_selected_above(const document *doc, cd_object object) {
    while (object.id && !is_selected(doc, object))
        object = cd_object_get_parent(doc->world, object);
    return object;
}

static void unmark(document *doc, cd_object object) {
    if (is_selected(doc, object))
        doc->selection.marks.items[cd_object_get_number(doc->world, object)] = CD_NO_OBJECT;
}

void select_also(document *doc, cd_object object) {
    selection *s = &doc->selection;
    uint32_t number = cd_object_get_number(doc->world, object);
    if (!is_selected(doc, object) &&
        !(document_has(doc, object) && RESERVE(&s->marks, number + 1) && PUSH(&s->objects, object)))
        return;
    s->marks.items[number] = doc->selected = object;
    s->revision = make_revision();
}

void select_only(document *doc, cd_object object) {
    selection *s = &doc->selection;
    while (s->objects.count > 0)
        unmark(doc, s->objects.items[--s->objects.count]);
    doc->selected = CD_NO_OBJECT;
    s->revision = make_revision();
    select_also(doc, object);
}

void prune_selection(document *doc) {
    selection *s = &doc->selection;
    size_t kept = 0;
    for (size_t i = 0; i < s->objects.count; i++) {
        if (is_selected(doc, s->objects.items[i]) && document_has(doc, s->objects.items[i]))
            s->objects.items[kept++] = s->objects.items[i];
        else
            unmark(doc, s->objects.items[i]);
    }
    s->revision = kept < s->objects.count ? make_revision() : s->revision;
    s->objects.count = kept;
    if (!is_selected(doc, doc->selected))
        doc->selected = kept > 0 ? s->objects.items[kept - 1] : CD_NO_OBJECT;
}

void toggle_selected(document *doc, cd_object object) {
    if (!is_selected(doc, object)) {
        select_also(doc, object);
        return;
    }
    unmark(doc, object);
    prune_selection(doc);
}

const object_list *get_selected_tops(document *doc) {
    selection *s = &doc->selection;
    if (s->tops_revision > s->revision && s->tops_revision > doc->revision)
        return &s->tops;
    prune_selection(doc);
    s->tops_revision = make_revision();
    s->tops.count = 0;
    cd_object object = s->objects.count > 1 ? cd_object_get_first_child(doc->world, CD_NO_OBJECT) : doc->selected;
    while (object.id && s->tops.count < s->objects.count) {
        if (is_selected(doc, object) && PUSH(&s->tops, object))
            for (cd_object last; (last = cd_object_get_last_child(doc->world, object)).id;)
                object = last;
        object = cd_object_get_next(doc->world, object, CD_NO_OBJECT);
    }
    return &s->tops;
}

cd_box get_selected_bounds(document *doc) {
    const object_list *tops = get_selected_tops(doc);
    cd_box all = cd_box_empty();
    for (size_t i = 0; i < tops->count; i++) {
        cd_box own = cd_object_get_framing_bounds(doc->world, tops->items[i], 0);
        cd_vec3 place = cd_object_get_world_position(doc->world, tops->items[i]);
        all = cd_box_merge(all, cd_box_is_empty(own) ? (cd_box){place, place} : own);
    }
    return all;
}
