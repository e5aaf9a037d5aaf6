/* Plugins: shared libraries that bring component types, which may be rebuilt while a program runs. See
 * docs/plugins.md. */
#ifndef CANDELA_PLUGIN_H
#define CANDELA_PLUGIN_H

#include <candela/component.h>

/* A plugin defines this list, and ends it with NULL. */
CD_API const cd_component_type *const cd_plugin_types[];

typedef struct cd_plugin cd_plugin;

/* Loads the library as it is now, and so runs its code. Loading the path again after a rebuild gives the new code. */
CD_API cd_plugin *cd_plugin_load(const char *path, cd_error *error);
/* Its code and its types stay loaded until the process ends, so worlds may go on using them. NULL is ignored. */
CD_API void cd_plugin_destroy(cd_plugin *plugin);
/* Returns the type at an index of its list, or NULL past the last. */
CD_API const cd_component_type *cd_plugin_get_type(const cd_plugin *plugin, uint32_t index);

typedef enum cd_plugin_mode {
    CD_PLUGIN_RUNNING,
    CD_PLUGIN_DORMANT, /* its components hold their fields, and none of its callbacks is called */
} cd_plugin_mode;

/* Registers a plugin's types. They replace those of an earlier build of the same file, and take over the components
 * that were loaded before their type was known. Such a component keeps its handle, and its fields by name, but its
 * struct moves. If it was awake, it gets the old code's disable and destroy, and then the new code's awake. After a
 * failure the world is unchanged. */
CD_API bool cd_world_register_plugin(cd_world *world, const cd_plugin *plugin, cd_plugin_mode mode, cd_error *error);

#endif
