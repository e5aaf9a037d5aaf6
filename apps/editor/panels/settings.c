/* Render settings. They come from the engine's table, and one that no group below names joins the first. */
#include "../editor.h"

typedef enum group {
    GROUP_PICTURE,
    GROUP_ENVIRONMENT,
    GROUP_EFFECTS,
    GROUP_PATHS,
    GROUP_SPEED,
} group;

static group find_group(const cd_field *field) {
    static const struct {
        const char *start;
        group group;
    } starts[] = {{"background", GROUP_ENVIRONMENT},
                  {"ground", GROUP_ENVIRONMENT},
                  {"effects", GROUP_EFFECTS},
                  {"shadows", GROUP_EFFECTS},
                  {"gi", GROUP_EFFECTS},
                  {"ssao", GROUP_EFFECTS},
                  {"reflections", GROUP_EFFECTS},
                  {"taa", GROUP_EFFECTS},
                  {"bloom", GROUP_EFFECTS},
                  {"render_scale", GROUP_SPEED},
                  {"raster", GROUP_SPEED},
                  {"culling", GROUP_SPEED},
                  {"lod", GROUP_SPEED},
                  {"time_limit", GROUP_PATHS},
                  {"bounces", GROUP_PATHS},
                  {"aperture", GROUP_PATHS},
                  {"focus", GROUP_PATHS},
                  {"denoise", GROUP_PATHS}};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(field->name, starts[i].start, strlen(starts[i].start)) == 0)
            return starts[i].group;
    return field->offset - offsetof(cd_render_settings, graph) < sizeof(cd_graph_options) ? GROUP_SPEED : GROUP_PICTURE;
}

/* Where "auto" always stands for the first choice after it, the panel shows that choice in its place. */
static bool edit_setting(editor *e, const cd_field *field, cd_render_settings *settings) {
    const uint64_t fixed =
        CD_GIVEN(background) | CD_GIVEN(tonemap) | CD_GIVEN(pipeline) | CD_GIVEN(culling) | CD_GIVEN(view);
    if (!(fixed & CD_GIVEN_AT(field->offset)))
        return edit_field(&e->fields.widgets, field, settings);
    cd_field shown = *field;
    shown.choices++;
    uint32_t *choice = (uint32_t *)((char *)settings + field->offset);
    *choice -= *choice > 0;
    bool changed = edit_field(&e->fields.widgets, &shown, settings);
    ++*choice;
    return changed;
}

/* The debug view is the editor's own, and no part of the scene. */
static void edit_group(editor *e, group which) {
    cd_fields fields = cd_render_settings_get_fields();
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        cd_render_settings settings = get_settings(e);
        bool is_view = field->offset == offsetof(cd_render_settings, view);
        settings.view = is_view ? e->viewport.view : settings.view;
        if (find_group(field) != which || !edit_setting(e, field, &settings))
            continue;
        if (is_view) {
            e->viewport.view = settings.view;
            viewport_invalidate(e);
        } else {
            change_component(e, e->document->settings, &cd_render_settings_type, &settings);
        }
    }
}

static void edit_sky(editor *e) {
    for (uint32_t i = 0; i < cd_sky_light_type.fields.count; i++) {
        cd_sky_light sky = get_sky(e);
        if (edit_field(&e->fields.widgets, &cd_sky_light_type.fields.items[i], &sky))
            change_component(e, e->document->sky, &cd_sky_light_type, &sky);
    }
}

void draw_settings(editor *e) {
    ui_begin_scrolling("rows", 0, 8);
    if (cd_component_get_data(e->document->world, e->document->ring) && section("Light ring", true, 0, NULL))
        edit_component(e, e->document->ring, true);
    if (section("Picture", true, 0, NULL))
        edit_group(e, GROUP_PICTURE);
    if (get_settings(e).pipeline == CD_SHADING_PATH_TRACED && section("Path tracer", true, 0, NULL))
        edit_group(e, GROUP_PATHS);
    if (section("Effects", true, 0, NULL))
        edit_group(e, GROUP_EFFECTS);
    if (section("Environment", true, 0, NULL)) {
        edit_sky(e);
        edit_group(e, GROUP_ENVIRONMENT);
    }
    if (section("Speed", false, 0, NULL)) {
        edit_group(e, GROUP_SPEED);
        property("Vsync", "Synchronises the window with the screen's refresh");
        if (ui_checkbox("vsync", &e->vsync))
            e->kept_vsync = e->vsync;
    }
    ui_end_scrolling();
}
