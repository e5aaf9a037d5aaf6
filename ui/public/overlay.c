/* Turns the bridge's drawing into calls of the world's overlay. */
#include "internal.h"

#define CHUNK_VERTICES (3 * 256)

static bool update_texture(void *assets, uint64_t *id, uint32_t width, uint32_t height, const void *pixels,
                           cd_error *error) {
    cd_texture_desc desc = {"UI glyphs", width, height, CD_TEXEL_UINT8, pixels};
    if (*id)
        return cd_texture_update(assets, (cd_texture){*id}, &desc, error);
    *id = cd_texture_create(assets, &desc, error).id;
    return *id != 0;
}

static void drop_texture(void *assets, uint64_t id) {
    cd_asset_release(assets, id);
}

ui_textures ui_get_asset_textures(cd_assets *assets) {
    return (ui_textures){update_texture, drop_texture, assets};
}

static cd_overlay_vertex convert(ui_vertex vertex, float factor) {
    uint32_t color = 0;
    for (int i = 0; i < 4; i++)
        color = color << 8 | vertex.color[i];
    return (cd_overlay_vertex){vertex.x * factor, vertex.y * factor, vertex.u, vertex.v, color};
}

void ui_draw_in_overlay(cd_world *world, const ui_drawing *drawing, float scale) {
    float pixel = 1 / (float)cd_world_get_overlay_scale(world); /* in the overlay's points */
    for (uint32_t b = 0; b < drawing->batch_count; b++) {
        const ui_batch *batch = &drawing->batches[b];
        const uint32_t *clip = batch->clip;
        cd_draw_push_clip(world, (cd_rect){clip[0] * pixel, clip[1] * pixel, clip[2] * pixel, clip[3] * pixel});
        cd_overlay_vertex chunk[CHUNK_VERTICES];
        for (uint32_t i = 0, count = 0; i < batch->index_count; i++) {
            chunk[count++] = convert(drawing->vertices[batch->first_vertex + drawing->indices[batch->first_index + i]],
                                     scale * pixel);
            if (count == CHUNK_VERTICES || i + 1 == batch->index_count) {
                cd_draw_triangles(world, chunk, count, (cd_texture){batch->plain ? 0 : batch->texture});
                count = 0;
            }
        }
        cd_draw_pop_clip(world);
    }
}
