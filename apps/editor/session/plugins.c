/* Loads the plugins that the flags name, and again whenever one is rebuilt. */
#include "../editor.h"

#define LOOK_SECONDS 0.4

static uint64_t get_stamp(const char *path) {
    cd_path_info info = cd_system_examine_file(path);
    return info.changed ^ info.size;
}

/* After a failure, the scene goes on with the build before. */
static void load_plugin(editor *e, int index) {
    plugins *all = &e->plugins;
    const char *path = e->options->plugin_paths[index];
    cd_error error;
    all->tried[index] = all->seen[index] = get_stamp(path);
    recovery_flush(e);
    cd_plugin *plugin = cd_plugin_load(path, &error);
    if (!check(e, plugin && document_take_plugin(e->edited, plugin, &error), &error)) {
        cd_plugin_destroy(plugin);
        return;
    }
    log_message(e, CD_LOG_INFO, "%s %s", all->loaded[index] ? "Reloaded" : "Loaded", path);
    cd_plugin_destroy(all->loaded[index]);
    all->loaded[index] = plugin;
}

void plugins_start(editor *e) {
    for (int i = 0; i < e->options->plugin_count; i++)
        load_plugin(e, i);
}

/* A file must look the same twice, so that a linker has finished with it. A file that is being read holds the old
 * types, so it is waited for too. */
void plugins_update(editor *e) {
    plugins *all = &e->plugins;
    double now = cd_system_get_seconds();
    bool looks = now - all->looked_at >= LOOK_SECONDS;
    all->looked_at = looks ? now : all->looked_at;
    for (int i = 0; looks && i < e->options->plugin_count; i++) {
        uint64_t stamp = get_stamp(e->options->plugin_paths[i]);
        if (stamp && stamp == all->seen[i] && stamp != all->tried[i] && !e->loading.job && !e->opened)
            load_plugin(e, i);
        all->seen[i] = stamp;
    }
    if (e->options->plugin_count > 0)
        wake_within(e, all->looked_at + LOOK_SECONDS - now);
}

void plugins_end(editor *e) {
    for (int i = 0; i < MAX_PLUGINS; i++)
        cd_plugin_destroy(e->plugins.loaded[i]);
}
