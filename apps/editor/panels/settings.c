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
    } starts[] = {{"background", GROUP_ENVIRONMENT}, {"ground", GROUP_ENVIRONMENT}, {"effects", GROUP_EFFECTS},
                  {"shadows", GROUP_EFFECTS},        {"gi", GROUP_EFFECTS},         {"ssao", GROUP_EFFECTS},
                  {"reflections", GROUP_EFFECTS},    {"taa", GROUP_EFFECTS},        {"bloom", GROUP_EFFECTS},
                  {"adaptive", GROUP_SPEED},         {"render_scale", GROUP_SPEED}, {"raster", GROUP_SPEED},
                  {"culling", GROUP_SPEED},          {"lod", GROUP_SPEED},          {"time_limit", GROUP_PATHS},
                  {"bounces", GROUP_PATHS},          {"aperture", GROUP_PATHS},     {"focus", GROUP_PATHS},
                  {"denoise", GROUP_PATHS}};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(field->name, starts[i].start, strlen(starts[i].start)) == 0)
            return starts[i].group;
    return field->offset - offsetof(cd_render_settings, graph) < sizeof(cd_graph_options) ? GROUP_SPEED : GROUP_PICTURE;
}

cd_render_settings get_settings(const editor *e) {
    const cd_render_settings *own = cd_component_get_data(e->document->world, e->document->settings);
    return own ? *own : e->options->render.settings;
}

cd_sky_light get_sky(const editor *e) {
    const cd_sky_light *own = cd_component_get_data(e->document->world, e->document->sky);
    cd_sky_light sky = cd_sky_light_defaults();
    sky.environment = e->document->studio;
    return own ? *own : sky;
}

/* Fills in what depends on the picture, and what the editor itself chooses. */
static cd_render_settings resolve_settings(const editor *e, const cd_render_settings *settings) {
    cd_render_settings resolved = cd_world_resolve_settings(NULL, settings, false);
    const cd_picture *shown = get_measured_view(e)->picture, *exact = e->scene.pickable;
    resolved.exposure = shown ? shown->stats.exposure : 0;
    resolved.taa = resolved.samples > 1 && resolved.pipeline != CD_SHADING_PATH_TRACED ? CD_ON : CD_OFF;
    resolved.graph.aliasing = resolved.graph.async_compute = resolved.graph.timing = CD_ON;
    if (exact)
        resolved.focus_distance =
            ((const float *)exact->pixels[CD_OUTPUT_DEPTH])[exact->height / 2 * exact->width + exact->width / 2];
    if (resolved.raster == CD_RASTER_AUTO)
        resolved.raster = e->views.raster;
    return resolved;
}

bool edit_setting(editor *e, const cd_field *field, cd_render_settings *settings) {
    cd_render_settings automatic = *settings;
    shown_field shown = {*field};
    bool has_auto = field->type == CD_TYPE_ENUM || (field->zero && strcmp(field->zero, "auto") == 0);
    memset((char *)&automatic + field->offset, 0, field->size);
    automatic = resolve_settings(e, &automatic);
    const void *value = (const char *)&automatic + field->offset;
    double number = field->type == CD_TYPE_FLOAT ? *(const float *)value
                    : has_auto                   ? (double)*(const uint32_t *)value
                                                 : 0;
    char word[32];
    if (field->offset == offsetof(cd_render_settings, ssao_radius)) {
        show_automatic(&shown, "0.4 of the view");
    } else if (field->offset == offsetof(cd_render_settings, graph.parallel_recording)) {
        show_automatic(&shown, "when faster");
    } else if (field->type == CD_TYPE_ENUM && number > 0) {
        make_label(word, sizeof word, field->choices[(int)number]);
        show_automatic(&shown, "%s", word);
    } else if (has_auto && number > 0) {
        show_automatic(&shown, "%.3g%s%s", number, field->unit ? " " : "", field->unit ? field->unit : "");
    }
    return edit_field(&e->fields.widgets, &shown.field, settings);
}

/* The debug view is the editor's own, and no part of the scene. */
static void draw_group(editor *e, group which) {
    cd_fields fields = cd_render_settings_get_fields();
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        cd_render_settings settings = get_settings(e);
        bool is_view = field->offset == offsetof(cd_render_settings, view);
        settings.view = is_view ? e->scene.view : settings.view;
        if (find_group(field) != which || !edit_setting(e, field, &settings))
            continue;
        if (is_view) {
            e->scene.view = settings.view ? settings.view : CD_VIEW_FINAL;
            viewport_invalidate(&e->views.scene);
        } else {
            edit_component(e->document, e->document->settings, &cd_render_settings_type, &settings);
        }
    }
}

static void edit_sky(editor *e) {
    for (uint32_t i = 0; i < cd_sky_light_type.fields.count; i++) {
        cd_sky_light sky = get_sky(e);
        if (edit_field(&e->fields.widgets, &cd_sky_light_type.fields.items[i], &sky))
            edit_component(e->document, e->document->sky, &cd_sky_light_type, &sky);
    }
}

static void edit_ring(editor *e) {
    const cd_component_type *type = &cd_light_ring_type;
    for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
        cd_light_ring ring = *(const cd_light_ring *)cd_component_get_data(e->document->world, e->document->ring);
        if (field->type < CD_TYPE_OBJECT && is_field_shown(type, field, &ring) &&
            edit_field(&e->fields.widgets, field, &ring))
            edit_component(e->document, e->document->ring, type, &ring);
    }
}

void draw_settings(editor *e) {
    ui_begin_scrolling("rows", 0, 8);
    if (cd_component_get_data(e->document->world, e->document->ring) && section("Light ring", true, 0, NULL))
        edit_ring(e);
    if (section("Picture", true, 0, NULL))
        draw_group(e, GROUP_PICTURE);
    if (get_settings(e).pipeline == CD_SHADING_PATH_TRACED && section("Path tracer", true, 0, NULL))
        draw_group(e, GROUP_PATHS);
    if (section("Effects", true, 0, NULL))
        draw_group(e, GROUP_EFFECTS);
    if (section("Environment", true, 0, NULL)) {
        edit_sky(e);
        draw_group(e, GROUP_ENVIRONMENT);
    }
    if (section("Layers", false, 0, NULL))
        draw_layer_names(e);
    if (section("Speed", false, 0, NULL)) {
        draw_group(e, GROUP_SPEED);
        property("Vsync", "Synchronises the window with the screen's refresh");
        if (ui_checkbox("vsync", &e->vsync))
            e->kept_vsync = e->vsync;
    }
    ui_end_scrolling();
}
