/* Finding components anywhere in a world. */
#include "common.h"

cd_component *list_components(cd_world *world, const cd_component_type *type, size_t *count, cd_error *error) {
    cd_query query = {.type = type, .search = CD_SEARCH_CHILDREN};
    *count = cd_component_find_all(world, CD_NO_OBJECT, &query, NULL, 0);
    cd_component *found = calloc(*count + 1, sizeof *found);
    if (!found)
        fail(error, CD_ERROR_MEMORY, "out of memory");
    *count = found ? cd_component_find_all(world, CD_NO_OBJECT, &query, found, *count) : 0;
    return found;
}

void *find_enabled(cd_world *world, const cd_component_type *type) {
    cd_query query = {type, .search = CD_SEARCH_CHILDREN, .only_enabled = true};
    return cd_component_get_data(world, cd_component_find(world, CD_NO_OBJECT, &query));
}

cd_component find_world_settings(cd_world *world) {
    cd_query settings = {&cd_render_settings_type, .only_enabled = true};
    for (cd_object object = CD_NO_OBJECT; (object = cd_object_get_next(world, object, CD_NO_OBJECT)).id;) {
        cd_component found = cd_component_find(world, object, &settings);
        const cd_camera *camera =
            found.id ? cd_component_get_data(world, cd_component_get(world, object, &cd_camera_type)) : NULL;
        if (found.id && !(camera && camera->target.id))
            return found;
    }
    return (cd_component){0};
}

bool has_clips(const cd_world *world, cd_component animator) {
    cd_query query = {&cd_clip_type, .only_enabled = true};
    return cd_component_find(world, cd_component_get_object(world, animator), &query).id != 0;
}
