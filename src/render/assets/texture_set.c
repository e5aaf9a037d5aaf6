#include "render/assets/texture_set.h"

#include "base/error.h"

#include <stdlib.h>

bool cd_texture_set_use(cd_texture_set *set, cd_gpu_assets *assets, const cd_pixels *pixels, cd_wrap wrap,
                        cd_texture_record *record, cd_error *error) {
    size_t at = 0;
    while (at < set->count && set->items[at].texture->pixels != pixels)
        at++;
    if (at == set->count) {
        bool has_room = cd_array_reserve(set, at + 1) || cd_fail_memory(error);
        cd_gpu_texture *texture = has_room ? cd_gpu_texture_acquire(assets, pixels, error) : NULL;
        if (!texture)
            return false;
        set->items[set->count++].texture = texture;
    }
    set->items[at].used = true;
    const cd_material_map how = {.sampling = {.wrap_u = wrap, .wrap_v = wrap, .anisotropy = 1}};
    cd_map_record map = {0};
    bool ok = cd_gpu_texture_fill_map(assets, set->items[at].texture, &how, CD_MAP_BASE_COLOR, &map, error);
    set->items[at].texture->is_pinned = true;
    *record = (cd_texture_record){map.image, map.sampling, map.size, map.padded_size, map.modes};
    return ok;
}

void cd_texture_set_trim(cd_texture_set *set, cd_gpu_assets *assets) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].used)
            set->items[kept++] = (cd_held_texture){set->items[i].texture};
        else
            cd_gpu_texture_release(assets, set->items[i].texture);
    }
    set->count = kept;
}

void cd_texture_set_free(cd_texture_set *set, cd_gpu_assets *assets) {
    for (size_t i = 0; i < set->count; i++)
        cd_gpu_texture_release(assets, set->items[i].texture);
    free(set->items);
    *set = (cd_texture_set){0};
}

void cd_step_reach_textures(cd_step *step, cd_graph *graph, const cd_texture_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        const cd_gpu_texture *texture = set->items[i].texture;
        if (texture->pixels->is_target)
            cd_step_reach_image(step, cd_graph_import_image(graph, texture->images[true]));
    }
}
