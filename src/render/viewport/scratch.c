#include "render/viewport/scratch.h"

#include "base/error.h"

#include <stdlib.h>

#define KEPT_FRAMES 12                  /* which outlasts the metering between one model's views and the next one's */
#define KEPT_PIXELS (UINT64_C(1) << 22) /* of the sizes that the last frame did not use */

cd_scratch *cd_scratch_pool_take(cd_scratch_pool *pool, uint32_t width, uint32_t height, uint32_t padding,
                                 cd_error *error) {
    cd_scratch **link = &pool->first;
    while (*link && !((*link)->width == width && (*link)->height == height && (*link)->padding == padding))
        link = &(*link)->next;
    cd_scratch *found = *link ? *link : malloc(sizeof *found);
    if (!found) {
        cd_error_memory(error);
        return NULL;
    }
    if (*link)
        *link = found->next;
    else
        *found = (cd_scratch){
            .width = width,
            .height = height,
            .padding = padding,
            .mean_color = {"mean colour", CD_FORMAT_RGBA32F},
            .mean_radiance = {"mean radiance", CD_FORMAT_RGBA32F},
            .mean_unlit = {"mean unlit colour", CD_FORMAT_RGBA32F},
            .display = {"display", CD_FORMAT_RGBA8},
            .composed = {"composed picture", CD_FORMAT_RGBA8},
            .gi = cd_gi_store_empty(),
            .adaptive = cd_adaptive_store_empty(),
            .depths.pyramid.label = "depth pyramid",
        };
    found->last_used = pool->frame;
    found->next = pool->first;
    pool->first = found;
    return found;
}

static void free_from(cd_scratch **link, cd_gpu *gpu) {
    while (*link) {
        cd_scratch *scratch = *link;
        cd_canvas *canvases[] = {&scratch->mean_color, &scratch->mean_radiance, &scratch->mean_unlit, &scratch->display,
                                 &scratch->composed};
        for (size_t i = 0; i < CD_COUNT_OF(canvases); i++)
            cd_canvas_free(canvases[i], gpu);
        cd_table_free(gpu, &scratch->depths.pyramid);
        cd_gi_store_free(&scratch->gi, gpu);
        cd_adaptive_store_free(&scratch->adaptive, gpu);
        *link = scratch->next;
        free(scratch);
    }
}

void cd_scratch_pool_trim(cd_scratch_pool *pool, cd_gpu *gpu) {
    cd_scratch **link = &pool->first;
    for (uint64_t pixels = 0; *link; link = &(*link)->next) {
        pixels += (*link)->last_used < pool->frame ? (uint64_t)(*link)->width * (*link)->height : 0;
        if (pixels > KEPT_PIXELS || (*link)->last_used + KEPT_FRAMES < pool->frame)
            break;
    }
    free_from(link, gpu);
    pool->frame++;
}

void cd_scratch_pool_free(cd_scratch_pool *pool, cd_gpu *gpu) {
    free_from(&pool->first, gpu);
}
