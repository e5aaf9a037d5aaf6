/* The layout and the switches that are kept between runs, in editor.json of the user's configuration. */
#include "editor.h"

#include <math.h>

#define FILE_NAME "editor.json"
#define VERSION 2 /* which added the Game and Assets panels */

static const dock_panel panels[PANEL_COUNT] = {
    {"Scene", draw_scene, SIDE_TOP, 0.72f},
    {"Hierarchy", draw_hierarchy, SIDE_LEFT, 0.235f},
    {"Inspector", draw_inspector, SIDE_RIGHT, 0.32f},
    {"Render settings", draw_settings, SIDE_RIGHT, 0.32f},
    {"Output", draw_output, SIDE_BOTTOM, 0.28f},
    {"Performance", draw_performance, SIDE_BOTTOM, 0.28f},
    {"Frame graph", draw_frame_graph, SIDE_BOTTOM, 0.28f},
    {"Timeline", draw_timeline, SIDE_BOTTOM, 0.28f},
    {"Game", draw_game, SIDE_TOP, 0.72f},
    {"Assets", draw_browser, SIDE_BOTTOM, 0.28f},
};

void reset_layout(editor *e) {
    json_t *middle = json_pack("{s:[{s:[ss]},{s:[sssss]}],s:f}", "column", "tabs", "Scene", "Game", "tabs", "Assets",
                               "Output", "Performance", "Frame graph", "Timeline", "share", 0.72);
    json_t *left = json_pack("{s:[{s:[s]},o],s:f}", "row", "tabs", "Hierarchy", middle, "share", 0.235);
    json_t *all =
        json_pack("{s:[o,{s:[ss]}],s:f}", "row", left, "tabs", "Inspector", "Render settings", "share", 0.755);
    dock_read(&e->dock, all);
    json_decref(all);
}

/* They join an earlier version's layout behind the tabs that it shows. */
static void add_new_panels(dock *d) {
    bool shown[PANEL_GAME];
    for (int each = 0; each < PANEL_GAME; each++)
        shown[each] = dock_is_shown(d, each);
    dock_show(d, PANEL_GAME);
    dock_show(d, PANEL_ASSETS);
    for (int each = 0; each < PANEL_GAME; each++)
        if (shown[each])
            dock_show(d, each);
}

static void read_paths(editor *e, const json_t *json) {
    const json_t *recent = json_object_get(json, "recent");
    const char *project = json_string_value(json_object_get(json, "project"));
    const char *folder = json_string_value(json_object_get(json, "dialog_folder"));
    e->recent = json_array();
    for (size_t i = 0; i < json_array_size(recent) && i < MAX_RECENT; i++)
        if (json_is_string(json_array_get(recent, i)))
            json_array_append(e->recent, json_array_get(recent, i));
    if (project && folder && strcmp(project, e->browser.project) == 0)
        snprintf(e->dialog.last_folder, sizeof e->dialog.last_folder, "%s", folder);
}

void note_recent(editor *e, const char *path) {
    char *resolved = path[0] ? cd_system_resolve_path(path) : NULL;
    json_t *entry = json_string(resolved);
    free(resolved);
    for (size_t i = json_array_size(e->recent); entry && i > 0; i--)
        if (json_equal(json_array_get(e->recent, i - 1), entry))
            json_array_remove(e->recent, i - 1);
    json_array_insert_new(e->recent, 0, entry);
    json_array_remove(e->recent, MAX_RECENT);
    e->dock.changed |= entry != NULL;
}

/* What is missing or damaged takes its default. */
void read_preferences(editor *e) {
    char *path = cd_system_locate_settings(FILE_NAME);
    json_t *json = path ? json_load_file(path, 0, NULL) : NULL, *interval = json_object_get(json, "log_interval");
    e->dock.panels = panels;
    e->dock.panel_count = PANEL_COUNT;
    if (!dock_read(&e->dock, json_object_get(json, "layout")))
        reset_layout(e);
    else if (!json_object_get(json, "version"))
        add_new_panels(&e->dock);
    read_paths(e, json);
    e->grid = !json_is_false(json_object_get(json, "grid"));
    e->markers = !json_is_false(json_object_get(json, "markers"));
    e->kept_vsync = !json_is_false(json_object_get(json, "vsync"));
    e->vsync = e->options->render.vsync == CD_DEFAULT ? e->kept_vsync : e->options->render.vsync == CD_ON;
    e->performance.interval = json_is_number(interval) ? fmin(ceil(json_number_value(interval)), LONGEST_INTERVAL) : 30;
    json_decref(json);
    free(path);
}

void write_preferences(editor *e) {
    cd_error error;
    json_t *json = json_pack("{s:i,s:o,s:b,s:b,s:b,s:f,s:O*,s:o*,s:o*}", "version", VERSION, "layout",
                             dock_write(&e->dock), "grid", e->grid, "markers", e->markers, "vsync", e->kept_vsync,
                             "log_interval", e->performance.interval, "recent", e->recent, "project",
                             json_string(e->browser.project), "dialog_folder", json_string(e->dialog.last_folder));
    char *path = cd_system_locate_settings(FILE_NAME),
         *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    if (path && text && !cd_system_write_file(path, text, strlen(text), &error))
        log_message(e, CD_LOG_WARNING, "the layout is not kept: %s", error.message);
    e->dock.changed = false;
    json_decref(json);
    free(path);
    free(text);
}
