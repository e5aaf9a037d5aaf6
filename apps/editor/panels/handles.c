/* Choosing an object, a component or an asset for a field. */
#include "../editor.h"

#define MAX_CANDIDATES 100 /* a search finds the others */
#define ROW_HEIGHT 36.0f
#define ROW_WIDTH 230.0f

void offer_asset(editor *e, uint32_t widget, cd_asset asset) {
    cd_asset_release(e->document->assets, e->fields.offered);
    e->fields.offered = asset;
    e->fields.taker = widget;
}

static void load_for_field(editor *e, cd_type type, uint32_t widget, const char *path) {
    request wanted = {FOR_FIELD, .type = type, .widget = widget};
    snprintf(wanted.path, sizeof wanted.path, "%s", path);
    load(e, &wanted);
}

static void draw_new_assets(editor *e, cd_type type, uint32_t widget) {
    static const char *const skies[][2] = {{"Studio", "studio"}, {"Sky", "sky"}, {"Dusk", "dusk"}};
    static const cd_target_desc targets[] = {
        {"Render target", 256, 256}, {"Render target", 512, 512}, {"Render target", 1280, 720}};
    cd_assets *assets = e->document->assets;
    cd_material_desc plain = cd_material_defaults();
    ui_push_name("new");
    for (size_t i = 0; type == CD_TYPE_ENVIRONMENT && i < COUNT_OF(skies); i++)
        if (ui_option(i, skies[i][0], false))
            load_for_field(e, type, widget, skies[i][1]);
    for (preset shape = PRESET_CUBE; type == CD_TYPE_MESH && shape <= PRESET_PLANE; shape++)
        if (ui_option(shape, get_preset_name(shape), false))
            offer_asset(e, widget, make_shape(assets, shape, NULL).id);
    if (type == CD_TYPE_MATERIAL && ui_option(0, "New material", false))
        offer_asset(e, widget, cd_material_create(assets, "Material", &plain, NULL).id);
    for (uint32_t i = 0; type == CD_TYPE_TEXTURE && i < COUNT_OF(targets); i++) {
        char label[64];
        snprintf(label, sizeof label, "New render target, %u x %u", targets[i].width, targets[i].height);
        if (ui_option(i, label, false))
            offer_asset(e, widget, cd_texture_create_target(assets, &targets[i], NULL).id);
    }
    if (ui_option(PRESET_COUNT, type == CD_TYPE_MATERIAL ? "From a .shader file" DOTS : "From a file" DOTS, false))
        ask_for_file(e, (request){FOR_FIELD, .type = type, .widget = widget});
    ui_pop_id();
    ui_separator();
}

/* A line with a thumbnail. Gives whether it is picked. */
static bool draw_option(editor *e, uint64_t number, const item *shown, const char *note, bool chosen) {
    ui_rect row;
    char name[UI_NAME_SIZE];
    bool picked = ui_blank_option(number, ROW_WIDTH, ROW_HEIGHT, chosen, &row);
    if (!ui_is_visible(row))
        return picked;
    draw_thumbnail(e, shown, left_part(row, ROW_HEIGHT));
    row = cut_left(row, ROW_HEIGHT + 8);
    ui_draw_text((ui_rect){row.x, row.y, row.width, 20}, get_item_name(e, shown, name), UI_TEXT, 0);
    ui_draw_text((ui_rect){row.x, row.y + 18, row.width, 16}, note, UI_DIM, UI_SMALL);
    return picked;
}

/* The project's files that could fill the field. */
static void draw_files(editor *e, cd_type type, uint32_t widget, bool searches) {
    field_state *state = &e->fields;
    const catalogue *all = get_project_files(e);
    if (searches || state->files_revision != all->revision) {
        state->files.count = 0;
        for (size_t i = 0; i < all->items.count && state->files.count < MAX_CANDIDATES; i++)
            if (can_fill(all->items.items[i].kind, type) &&
                contains(get_file_name(all->items.items[i].path), state->search))
                (void)PUSH(&state->files, (uint32_t)i);
        state->files_revision = all->revision;
    }
    ui_push_name("files");
    for (size_t i = 0; i < state->files.count; i++) {
        const item *file = &all->items.items[state->files.items[i]];
        if (draw_option(e, i, file, get_project_path(e, file->path), false))
            load_for_field(e, type, widget, file->path);
    }
    ui_pop_id();
}

static void draw_list(editor *e, cd_type type, uint32_t widget, uint64_t *handle) {
    field_state *state = &e->fields;
    uint64_t before = *handle;
    char text[UI_NAME_SIZE];
    bool searches = ui_is_appearing();
    if (searches)
        state->search[0] = 0;
    searches |= ui_text_field("search", ROW_WIDTH, state->search, sizeof state->search, "Search", false).changed;
    if (searches)
        gather_handles(e->document, type, state->search, MAX_CANDIDATES, &state->candidates);
    if (type > CD_TYPE_COMPONENT)
        draw_new_assets(e, type, widget);
    *handle = ui_option(0, "None", !before) ? 0 : before;
    for (size_t i = 0; i < state->candidates.count; i++) {
        uint64_t each = state->candidates.items[i];
        if (type > CD_TYPE_COMPONENT
                ? draw_option(e, i + 1, &(item){get_asset_kind(type), .handle = each}, "In this scene", each == before)
                : ui_option(i + 1, get_handle_name(e->document, type, each, text), each == before))
            *handle = each;
    }
    if (type > CD_TYPE_COMPONENT)
        draw_files(e, type, widget, searches);
}

static void take_drop(editor *e, ui_rect slot, cd_type type, uint32_t widget, uint64_t *handle) {
    const drag *d = &e->drag;
    bool fits =
        d->path[0] ? can_fill(d->kind, type) : d->kind == (type == CD_TYPE_OBJECT ? ITEM_OBJECT : get_asset_kind(type));
    if (d->kind == ITEM_NONE || !fits)
        return;
    bool is_over = is_dragged_over(e, slot);
    ui_draw_rect(slot, UI_FADE(UI_ACCENT, is_over ? 0xFF : 0x60), 4, 1.5f);
    if (!is_over || !accept_drag(e, NULL))
        return;
    if (d->path[0])
        load_for_field(e, type, widget, d->path);
    else
        *handle = d->handle;
}

bool edit_handle(void *user, cd_type type, uint64_t *handle) {
    editor *e = user;
    field_state *state = &e->fields;
    uint64_t before = *handle;
    uint32_t widget = ui_get_id("handle");
    char text[UI_NAME_SIZE];
    ui_rect slot = ui_get_space();
    slot.height = UI_ROW;
    if (state->taker == widget && state->offered) {
        *handle = state->offered;
        state->taker = 0;
    }
    if (ui_begin_choice("handle", 0, get_handle_name(e->document, type, *handle, text))) {
        draw_list(e, type, widget, handle);
        ui_end_choice();
    }
    take_drop(e, slot, type, widget, handle);
    return *handle != before;
}
