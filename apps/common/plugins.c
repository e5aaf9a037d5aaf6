/* The libraries that --plugin names. */
#include "options.h"

bool load_plugins(options *o, cd_error *error) {
    for (int i = 0; i < o->plugin_count; i++) {
        o->plugin_files[i] = cd_system_examine_file(o->plugin_paths[i]);
        if (!(o->plugins[i] = cd_plugin_load(o->plugin_paths[i], error)))
            return false;
    }
    return true;
}

void free_plugins(options *o) {
    for (int i = 0; i < o->plugin_count; i++)
        cd_plugin_destroy(o->plugins[i]);
}

bool register_plugins(cd_world *world, cd_plugin *const *plugins, cd_plugin_mode mode, cd_error *error) {
    for (int i = 0; i < MAX_PLUGINS; i++)
        if (plugins[i] && !cd_world_register_plugin(world, plugins[i], mode, error))
            return false;
    return true;
}
