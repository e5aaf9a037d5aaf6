/* The names of the scene's layers. */
#include "../editor.h"

#define NAME_SIZE (sizeof(cd_layer_names) / CD_LAYER_COUNT) /* so that all fit */
#define LEAST_ROWS 4

const char *get_layer_names(const editor *e) {
    const cd_layer_names *own = cd_component_get_data(e->document->world, e->document->layer_names);
    return own ? own->names : NULL;
}

static void rename_layer(editor *e, uint32_t layer, const char *name) {
    cd_layer_names all = {0};
    size_t used = 0;
    for (uint32_t i = 0; i < CD_LAYER_COUNT; i++) {
        char old[UI_NAME_SIZE];
        name_layer(get_layer_names(e), i, old);
        const char *own = i == layer ? name : strlen(old) < NAME_SIZE ? old : "";
        used += (size_t)snprintf(all.names + used, sizeof all.names - used, "%s%s", i > 0 ? "\n" : "", own);
    }
    while (used > 0 && all.names[used - 1] == '\n')
        all.names[--used] = 0;
    edit_component(e->document, e->document->layer_names, &cd_layer_names_type, &all);
}

/* There is a row for one more layer than has a name. */
void draw_layer_names(editor *e) {
    char name[UI_NAME_SIZE], label[16];
    uint32_t rows = LEAST_ROWS;
    for (uint32_t i = 0; i < CD_LAYER_COUNT; i++) {
        name_layer(get_layer_names(e), i, name);
        rows = name[0] && i + 2 > rows ? i + 2 : rows;
    }
    for (uint32_t i = 0; i < rows && i < CD_LAYER_COUNT; i++) {
        name_layer(get_layer_names(e), i, name);
        snprintf(label, sizeof label, "Layer %u", i);
        ui_push_id(i);
        property(label, "The name that lists of layers show");
        if (strlen(name) >= NAME_SIZE)
            show_text(name);
        else if (ui_text_field("name", 0, name, NAME_SIZE, "Unnamed", false).changed)
            rename_layer(e, i, name);
        ui_pop_id();
    }
}
