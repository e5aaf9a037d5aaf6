/* What the files of the public interface share. */
#ifndef UI_PUBLIC_INTERNAL_H
#define UI_PUBLIC_INTERNAL_H

#include "../controls/fields.h"

#include <candela/ui.h>

/* The items of a list that the user has changed. */
typedef struct kept_list {
    struct kept_list *next;
    const cd_list *member; /* only compared */
    void *items;
} kept_list;

struct cd_ui {
    ui_context *context;
    cd_assets *assets;
    float zoom;
    cd_error failure; /* the first since the last frame ended */

    cd_world *world; /* from cd_ui_begin to cd_ui_end */
    float scale;     /* pixels per point of the bridge, which includes the zoom */
    bool wants_mouse, wants_keyboard;
    bool in_panel;
    ui_window panel;
    ui_rect last;

    ui_fields fields;
    kept_list *lists;
};

/* checks.c. `call` is the public function's name. */

void ui_keep_failure(cd_ui *ui, const char *call, cd_error_code code, const char *reason);

/* Keeps the reason unless `ok`, and returns `ok`. A NULL `ui` is never ok. */
static inline bool ui_require(cd_ui *ui, const char *call, bool ok, const char *reason) {
    if (ui && !ok)
        ui_keep_failure(ui, call, CD_ERROR_ARGUMENT, reason);
    return ui && ok;
}

/* Unless it returns false, the bridge is ready for a widget, and ui_finish_widget must follow. */
bool ui_start_widget(cd_ui *ui, const char *call, const char *label);
/* Returns `result`. */
bool ui_finish_widget(cd_ui *ui, bool result);

/* overlay.c */

ui_textures ui_get_asset_textures(cd_assets *assets);
/* `scale` is the pixels per point of the drawing's vertices. */
void ui_draw_in_overlay(cd_world *world, const ui_drawing *drawing, float scale);

/* tables.c */

/* As ui_fields.edit_handle, for a cd_ui. */
bool ui_show_handle(void *user, cd_type type, uint64_t *handle);

#endif
