/* A UI's life, its frames and its panels. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_ZOOM 0.25f
#define MOST_ZOOM 8.0f
#define LEAST_SCALE 0.05f /* pixels per point, between which ImGui can rasterise its glyphs */
#define MOST_SCALE 24.0f
#define DEFAULT_WIDTH 300.0f
#define DEFAULT_COLOR UI_FADE(UI_PANEL, 0xF0)
#define FARTHEST 1e6f /* points; beyond it, floats have no fractions left for ImGui's layout */

cd_ui *cd_ui_create(cd_engine *engine, const cd_ui_desc *given, cd_error *error) {
    cd_ui_desc desc = given ? *given : (cd_ui_desc){0};
    desc.zoom = desc.zoom == 0 ? 1 : desc.zoom;
    if (!engine) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "cd_ui_create: engine is NULL");
        return NULL;
    }
    if (!(desc.zoom >= LEAST_ZOOM && desc.zoom <= MOST_ZOOM)) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "cd_ui_create: the zoom is %g, but must be from %g to %g", desc.zoom,
                     LEAST_ZOOM, MOST_ZOOM);
        return NULL;
    }
    cd_ui *ui = calloc(1, sizeof *ui);
    if (!ui) {
        cd_error_set(error, CD_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    ui->assets = cd_engine_get_assets(engine);
    ui->zoom = desc.zoom;
    ui->fields = (ui_fields){.edit_handle = ui_show_handle, .user = ui};
    ui->context = ui_create(desc.window, ui_get_asset_textures(ui->assets));
    return ui;
}

void cd_ui_destroy(cd_ui *ui) {
    if (!ui)
        return;
    ui_destroy(ui->context);
    for (kept_list *list = ui->lists, *next; list; list = next) {
        next = list->next;
        free(list->items);
        free(list);
    }
    free(ui->fields.list);
    free(ui);
}

static void close_panel(cd_ui *ui) {
    ui->last = ui_end_window(&ui->panel);
    ui->in_panel = false;
}

/* The bridge must have been entered. */
static bool close_frame(cd_ui *ui, const char *call, ui_drawing *drawing) {
    if (!ui_require(ui, call, !ui->in_panel, "a panel has not been ended"))
        close_panel(ui);
    cd_error error;
    bool ok = ui_end_frame(drawing, &error);
    if (!ok)
        ui_keep_failure(ui, call, error.code, error.message);
    ui->world = NULL;
    return ok;
}

void cd_ui_begin(cd_ui *ui, cd_world *world, uint32_t width, uint32_t height) {
    if (!ui_require(ui, __func__, world, "world is NULL") ||
        !ui_require(ui, __func__, cd_world_get_assets(world) == ui->assets, "the world is of another engine"))
        return;
    float scale = (float)cd_world_get_overlay_scale(world) * ui->zoom;
    if (!ui_require(ui, __func__, scale >= LEAST_SCALE && scale <= MOST_SCALE,
                    "the overlay's scale times the zoom must be from 0.05 to 24"))
        return;
    ui_enter(ui->context);
    if (!ui_require(ui, __func__, !ui->world, "the frame before has not been ended"))
        close_frame(ui, __func__, &(ui_drawing){0});
    cd_input input = *cd_world_get_input(world);
    input.width = width ? width : input.width;
    input.height = height ? height : input.height;
    input.event_count = input.events ? input.event_count : 0;
    ui_begin_frame(&input, scale);
    ui->world = world;
    ui->scale = scale;
    ui->wants_mouse = ui_wants_pointer();
    ui->wants_keyboard = ui_is_typing() || ui_has_popup();
    ui_leave();
}

bool cd_ui_end(cd_ui *ui, cd_error *error) {
    if (!ui) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "cd_ui_end: ui is NULL");
        return false;
    }
    cd_world *world = ui->world;
    if (ui_require(ui, __func__, world, "no frame has been begun")) {
        ui_drawing drawing;
        ui_enter(ui->context);
        if (close_frame(ui, __func__, &drawing))
            ui_draw_in_overlay(world, &drawing, ui->scale);
        ui_leave();
    }
    cd_error_code code = ui->failure.code;
    if (code != CD_OK)
        cd_error_set(error, code, "%s", ui->failure.message);
    ui->failure.code = CD_OK;
    return code == CD_OK;
}

bool cd_ui_wants_mouse(const cd_ui *ui) {
    return ui && ui->wants_mouse;
}

bool cd_ui_wants_keyboard(const cd_ui *ui) {
    return ui && ui->wants_keyboard;
}

static bool is_sound(const cd_ui_panel *panel) {
    return (unsigned)panel->anchor <= CD_UI_ANCHOR_BOTTOM_RIGHT && panel->width >= 0 && panel->height >= 0 &&
           fabsf(panel->x) + fabsf(panel->y) + panel->width + panel->height < FARTHEST;
}

void cd_ui_begin_panel(cd_ui *ui, const cd_ui_panel *given) {
    cd_ui_panel panel = given ? *given : (cd_ui_panel){0};
    if (!ui || !ui_require(ui, __func__, ui->world, "no frame has been begun") ||
        !ui_require(ui, __func__, !ui->in_panel, "the panel before has not been ended") ||
        !ui_require(ui, __func__, is_sound(&panel), "it needs a known anchor, a finite place and no negative size"))
        return;
    int column = (int)panel.anchor % 3, row = (int)panel.anchor / 3;
    ui->panel = (ui_window){
        .pivot = {(float)column / 2, (float)row / 2},
        .offset = {(column == 2 ? -panel.x : panel.x) / ui->zoom, (row == 2 ? -panel.y : panel.y) / ui->zoom},
        .width = panel.width > 0 ? panel.width / ui->zoom : DEFAULT_WIDTH,
        .height = panel.height / ui->zoom,
        .color = panel.color ? panel.color : DEFAULT_COLOR,
    };
    const char *title = panel.title ? panel.title : "";
    ui_enter(ui->context);
    ui_begin_window(title, &ui->panel);
    if (title[0])
        ui_draw_text(ui_take_space(0, UI_ROW), title, UI_TEXT, UI_BOLD | UI_CENTER);
    ui->in_panel = true;
    ui_leave();
}

void cd_ui_end_panel(cd_ui *ui) {
    if (!ui || !ui_require(ui, __func__, ui->in_panel, "no panel has been begun"))
        return;
    ui_enter(ui->context);
    close_panel(ui);
    ui_leave();
}

cd_rect cd_ui_get_rect(const cd_ui *ui) {
    if (!ui)
        return (cd_rect){0};
    return (cd_rect){ui->last.x * ui->zoom, ui->last.y * ui->zoom, ui->last.width * ui->zoom,
                     ui->last.height * ui->zoom};
}
