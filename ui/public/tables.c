/* A reflection table of the user's as rows of a panel. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

bool ui_show_handle(void *user, cd_type type, uint64_t *handle) {
    const cd_ui *ui = user;
    char text[UI_NAME_SIZE];
    show_text(name_handle(ui->world, type, *handle, text));
    return false;
}

/* Numbers that are out of range are no fault: the user can mend them. */
static const char *find_fault(const cd_field *field, const void *owner) {
    if (!field->name || (unsigned)field->type > CD_TYPE_FONT)
        return "each field needs a name and a known type";
    if (field->list ? field->size != sizeof(cd_list)
                    : field->size == 0 || field->size % cd_type_get_size(field->type) != 0)
        return "a field's size does not fit its type";
    cd_list values = cd_field_get_values(field, owner);
    if (values.count > 0 && !values.items)
        return "a list has a count but no items";
    if (field->type == CD_TYPE_ENUM && !field->choices)
        return "an enum has no choices";
    if (field->type == CD_TYPE_TEXT && values.items && values.count > 0 && !memchr(values.items, 0, values.count))
        return "a text has no closing zero";
    return NULL;
}

/* A list that was just changed lies in the fields' scratch memory, which the next list would overwrite. */
static bool keep_list(cd_ui *ui, const cd_list *member) {
    kept_list *list = ui->lists;
    while (list && list->member != member)
        list = list->next;
    if (!list) {
        if (!(list = malloc(sizeof *list)))
            return false;
        *list = (kept_list){ui->lists, member};
        ui->lists = list;
    }
    free(list->items);
    list->items = ui->fields.list;
    ui->fields.list = NULL;
    return true;
}

static bool edit_row(cd_ui *ui, const char *call, const cd_field *field, void *owner) {
    const char *fault = find_fault(field, owner);
    if (!ui_require(ui, call, !fault, fault) || !ui_start_widget(ui, call, field->name))
        return false;
    cd_list *member = field->list ? (cd_list *)((char *)owner + field->offset) : NULL;
    cd_list before = member ? *member : (cd_list){0};
    bool changed = ui_finish_widget(ui, edit_field(&ui->fields, field, owner));
    if (!changed || !member || keep_list(ui, member))
        return changed;
    *member = before;
    ui_keep_failure(ui, call, CD_ERROR_MEMORY, "out of memory");
    return false;
}

bool cd_ui_fields(cd_ui *ui, cd_fields fields, void *owner) {
    if (!ui_require(ui, __func__, owner && (fields.items || fields.count == 0), "the table or its struct is NULL"))
        return false;
    bool changed = false;
    for (uint32_t i = 0; i < fields.count; i++)
        changed |= edit_row(ui, __func__, &fields.items[i], owner);
    return changed;
}
