/* What a pass may ask while it records. */
#include "graph/internal.h"

/* Whether a use has made the view of this range. */
static bool has_view(const cd_use *use, cd_image_range range, uint32_t access) {
    bool same_mips = access == CD_ACCESS_STORAGE
                         ? range.mip - use->range.mip < use->range.mip_count
                         : range.mip == use->declared.mip && range.mip_count == use->declared.mip_count;
    return same_mips && range.layer == use->declared.layer && range.layer_count == use->declared.layer_count;
}

/* Fails the pass unless it declared the resource with one of these accesses, and with the range if there is one. */
static const cd_use *find_use(const cd_pass *pass, uint64_t handle, bool is_image, uint32_t access,
                              const cd_image_range *range) {
    if (!pass || !pass->commands)
        return NULL;
    const cd_graph *graph = pass->graph;
    uint32_t version = cd_graph_find_version(graph, handle, is_image);
    cd_error error;
    if (version == CD_NO_VERSION) {
        cd_error_set(&error, CD_ERROR_STALE_HANDLE, "it asks for a handle that is zero, or is not of this frame");
    } else {
        uint32_t resource = graph->versions.items[version].resource;
        for (const cd_use *use = pass->uses; use; use = use->next)
            if (use->resource == resource && (use->access & access) && (!range || has_view(use, *range, access)))
                return use;
        const char *purpose = access == CD_ACCESS_SAMPLES   ? " for sampling"
                              : access == CD_ACCESS_STORAGE ? " for storage"
                                                            : "";
        cd_error_set(&error, CD_ERROR_GRAPH, "it asks for %s\"%s\", which it did not declare%s",
                     range ? "a range of " : "", graph->resources.items[resource].label, purpose);
    }
    cd_commands_fail(pass->commands, &error);
    return NULL;
}

static uint64_t handle_behind(const cd_pass *pass, const cd_use *use) {
    return use ? pass->graph->resources.items[use->resource].handle : 0;
}

cd_buffer cd_pass_get_buffer(const cd_pass *pass, cd_graph_buffer buffer) {
    return (cd_buffer){handle_behind(pass, find_use(pass, buffer.id, false, UINT32_MAX, NULL))};
}

cd_image cd_pass_get_image(const cd_pass *pass, cd_graph_image image) {
    return (cd_image){handle_behind(pass, find_use(pass, image.id, true, UINT32_MAX, NULL))};
}

uint64_t cd_pass_get_address(const cd_pass *pass, cd_graph_buffer buffer) {
    return pass ? cd_buffer_get_address(pass->graph->gpu, cd_pass_get_buffer(pass, buffer)) : 0;
}

static uint32_t find_index(const cd_pass *pass, cd_graph_image image, const cd_image_range *range, cd_usage usage) {
    const cd_use *use =
        find_use(pass, image.id, true, usage == CD_USAGE_STORAGE ? CD_ACCESS_STORAGE : CD_ACCESS_SAMPLES, range);
    if (!use)
        return CD_NO_INDEX;
    return cd_image_find_view_index(pass->graph->gpu, (cd_image){handle_behind(pass, use)},
                                    range ? *range : use->declared, usage);
}

uint32_t cd_pass_get_sampled_index(const cd_pass *pass, cd_graph_image image) {
    return find_index(pass, image, NULL, CD_USAGE_SAMPLED);
}

uint32_t cd_pass_get_storage_index(const cd_pass *pass, cd_graph_image image) {
    return find_index(pass, image, NULL, CD_USAGE_STORAGE);
}

uint32_t cd_pass_get_range_index(const cd_pass *pass, cd_graph_image image, cd_image_range range, cd_usage usage) {
    return find_index(pass, image, &range, usage);
}
