/* The 2D calls. Each turns points into pixels, and adds figures. */
#include "base/error.h"
#include "world/overlay/overlay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CACHED_GLYPHS 262144
#define WHITE 0xffffffffu

static const cd_error out_of_memory = {CD_ERROR_MEMORY, "out of memory"};

static cd_clip_rect get_clip(const cd_overlay *overlay) {
    return overlay->clips.count ? overlay->clips.items[overlay->clips.count - 1]
                                : (cd_clip_rect){{-INFINITY, -INFINITY, INFINITY, INFINITY}};
}

/* Takes over the reference to its content. */
static bool add(cd_overlay *overlay, const char *call, cd_figure figure) {
    double sum = 0; /* numbers that were finite in points may not be so in pixels */
    for (size_t i = 0; i < CD_COUNT_OF(figure.numbers); i++)
        sum += figure.numbers[i];
    memcpy(figure.clip, get_clip(overlay).sides, sizeof figure.clip);
    if (cd_overlay_check_finite(overlay, call, sum) && cd_array_push(&overlay->drawn.figures, figure))
        return true;
    cd_shared_release(figure.content);
    cd_overlay_fail(overlay, call, &out_of_memory);
    return false;
}

/* Takes back what a call had added before it failed. */
static void keep_first(cd_figures *figures, size_t count) {
    while (figures->count > count)
        cd_shared_release(figures->items[--figures->count].content);
}

static double sum_rect(cd_rect rect) {
    return (double)rect.x + rect.y + rect.width + rect.height;
}

static cd_figure make_boxed(const cd_world *world, cd_figure_kind kind, cd_rect rect, uint32_t color) {
    float scale = (float)cd_world_get_overlay_scale(world);
    return (cd_figure){
        kind,
        {color},
        .numbers = {rect.x * scale, rect.y * scale, (rect.x + rect.width) * scale, (rect.y + rect.height) * scale}};
}

static void add_rect(cd_world *world, const char *call, cd_rect rect, float radius, float thickness, uint32_t color) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (!cd_overlay_check_finite(overlay, call, sum_rect(rect) + radius + thickness) || rect.width <= 0 ||
        rect.height <= 0)
        return;
    cd_figure figure = make_boxed(world, CD_FIGURE_RECT, rect, color);
    float scale = (float)cd_world_get_overlay_scale(world);
    figure.numbers[4] = fminf(fmaxf(radius, 0), fminf(rect.width, rect.height) / 2) * scale;
    figure.numbers[5] = thickness * scale;
    add(overlay, call, figure);
}

void cd_draw_rect(cd_world *world, cd_rect rect, float radius, uint32_t color) {
    add_rect(world, __func__, rect, radius, 0, color);
}

void cd_draw_outline(cd_world *world, cd_rect rect, float radius, float thickness, uint32_t color) {
    if (!(thickness <= 0))
        add_rect(world, __func__, rect, radius, thickness, color);
}

void cd_draw_line(cd_world *world, float x0, float y0, float x1, float y1, float thickness, uint32_t color) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    float scale = (float)cd_world_get_overlay_scale(world);
    if (cd_overlay_check_finite(overlay, __func__, (double)x0 + y0 + x1 + y1 + thickness) && thickness > 0)
        add(overlay, __func__,
            (cd_figure){CD_FIGURE_LINE,
                        {color},
                        .numbers = {x0 * scale, y0 * scale, x1 * scale, y1 * scale, thickness * scale / 2}});
}

/* NULL while it loads, and after a failure. */
static const cd_pixels *get_pixels(cd_world *world, const char *call, cd_texture texture) {
    const cd_pixels *pixels = cd_asset_get_content(world->assets, texture.id, CD_TYPE_TEXTURE);
    if (pixels)
        return pixels;
    cd_error error;
    bool held = cd_asset_retain_as(world->assets, texture.id, CD_TYPE_TEXTURE, &error);
    if (!held || (cd_asset_get_state(world->assets, texture.id) == CD_ASSET_FAILED &&
                  !cd_asset_wait(world->assets, texture.id, &error)))
        cd_overlay_fail(world->overlay, call, &error);
    cd_asset_release(world->assets, held ? texture.id : 0);
    return NULL;
}

void cd_draw_image(cd_world *world, cd_rect rect, cd_texture texture, const cd_rect *source, uint32_t color) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    cd_rect part = source ? *source : (cd_rect){0, 0, 1, 1};
    if (!cd_overlay_check_finite(overlay, __func__, sum_rect(rect) + sum_rect(part)) || rect.width <= 0 ||
        rect.height <= 0)
        return;
    cd_figure figure = make_boxed(world, CD_FIGURE_IMAGE, rect, color);
    memcpy(&figure.numbers[4], (float[]){part.x, part.y, part.x + part.width, part.y + part.height}, sizeof(float[4]));
    figure.content = get_pixels(world, __func__, texture);
    if (figure.content)
        add(overlay, __func__, figure);
}

void cd_draw_triangles(cd_world *world, const cd_overlay_vertex *vertices, size_t vertex_count, cd_texture texture) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (overlay && (vertex_count % 3 != 0 || (vertex_count > 0 && !vertices))) {
        cd_overlay_fail(overlay, __func__, &(cd_error){CD_ERROR_ARGUMENT, "it needs three vertices for each triangle"});
        return;
    }
    const cd_pixels *pixels = overlay && texture.id ? get_pixels(world, __func__, texture) : NULL;
    float scale = (float)cd_world_get_overlay_scale(world);
    size_t before = overlay ? overlay->drawn.figures.count : 0;
    for (size_t first = 0; overlay && (pixels || !texture.id) && first < vertex_count; first += 3) {
        cd_figure figure = {CD_FIGURE_TRIANGLE, .content = cd_shared_retain(pixels)};
        for (size_t i = 0; i < 3; i++) {
            cd_overlay_vertex vertex = vertices[first + i];
            memcpy(&figure.numbers[4 * i], (float[]){vertex.x * scale, vertex.y * scale, vertex.u, vertex.v},
                   sizeof(float[4]));
            figure.colors[i] = vertex.color;
        }
        if (!add(overlay, __func__, figure)) {
            keep_first(&overlay->drawn.figures, before);
            break;
        }
    }
    cd_shared_release(pixels);
}

void cd_draw_push_clip(cd_world *world, cd_rect rect) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (!cd_overlay_check_finite(overlay, __func__, sum_rect(rect)))
        return;
    cd_figure own = make_boxed(world, CD_FIGURE_RECT, rect, 0);
    cd_clip_rect clip = get_clip(overlay);
    for (int i = 0; i < 4; i++)
        clip.sides[i] = (i < 2 ? fmaxf : fminf)(clip.sides[i], roundf(own.numbers[i]));
    if (!cd_array_push(&overlay->clips, clip))
        cd_overlay_fail(overlay, __func__, &out_of_memory);
}

void cd_draw_pop_clip(cd_world *world) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (overlay && overlay->clips.count > 0)
        overlay->clips.count--;
    else if (overlay)
        cd_overlay_fail(overlay, __func__, &(cd_error){CD_ERROR_ARGUMENT, "no clip has been pushed in this frame"});
}

/* Most text is the same from frame to frame, and shaping costs more than all the rest. */
static const cd_text_layout *find_layout(cd_overlay *overlay, const cd_font_chain *chain, const char *text,
                                         const cd_text_style *style, cd_error *error) {
    uint64_t hash = cd_text_hash_layout(chain, text, style);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds addresses
    cd_text_layout *layout = (cd_text_layout *)(uintptr_t)cd_lookup_get(&overlay->layouts, hash);
    if (layout || !(layout = cd_text_lay_out_with(chain, text, style, error)))
        return layout;
    if (overlay->cached_glyphs > MOST_CACHED_GLYPHS)
        cd_overlay_forget_layouts(overlay);
    overlay->cached_glyphs += layout->glyph_count + 4;
    if (cd_lookup_set(&overlay->layouts, hash, (uintptr_t)layout))
        return layout;
    free(layout);
    cd_error_memory(error);
    return NULL;
}

/* Baselines lie on whole pixels, and each glyph is drawn for the quarter of a pixel at which it begins. */
static bool add_glyphs(cd_world *world, float x, float y, const cd_font_chain *chain, const cd_text_layout *layout,
                       const cd_text_style *style, cd_error *error) {
    double scale = cd_world_get_overlay_scale(world);
    float em = (float)(scale * (style->size > 0 ? style->size : CD_DEFAULT_TEXT_SIZE));
    if (em > CD_LARGEST_EM)
        return cd_fail(error, CD_ERROR_LIMIT, "an em has at most %d pixels", CD_LARGEST_EM);
    for (const cd_glyph *glyph = layout->glyphs; glyph && glyph < layout->glyphs + layout->glyph_count; glyph++) {
        double steps = round(((double)x + glyph->x) * scale * CD_GLYPH_PHASES), left = floor(steps / CD_GLYPH_PHASES);
        const cd_glyph_bitmap *bitmap =
            cd_font_rasterise(chain->fonts[glyph->font], glyph->index, em, (uint32_t)(steps - left * CD_GLYPH_PHASES));
        if (!bitmap)
            return cd_fail_memory(error);
        if (bitmap->width == 0) {
            cd_shared_release(bitmap);
            continue;
        }
        double top = round(((double)y + glyph->y) * scale) - bitmap->top;
        cd_figure figure = {CD_FIGURE_GLYPH,
                            {style->color ? style->color : WHITE},
                            .numbers = {(float)(left + bitmap->left), (float)top},
                            bitmap};
        if (!add(world->overlay, "cd_draw_text", figure))
            return cd_fail_memory(error); /* the overlay keeps the first reason */
    }
    return true;
}

void cd_draw_text(cd_world *world, float x, float y, const char *text, const cd_text_style *given) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (!cd_overlay_check_finite(overlay, __func__, (double)x + y))
        return;
    cd_text_style style = given ? *given : (cd_text_style){0};
    cd_font_chain chain = {0};
    cd_error error;
    const cd_text_layout *layout = (text || cd_fail(&error, CD_ERROR_ARGUMENT, "text is NULL")) &&
                                           cd_font_chain_make(world->assets, &style, &chain, &error)
                                       ? find_layout(overlay, &chain, text, &style, &error)
                                       : NULL;
    size_t before = overlay->drawn.figures.count;
    if (!layout || !add_glyphs(world, x, y, &chain, layout, &style, &error)) {
        cd_overlay_fail(overlay, __func__, &error);
        keep_first(&overlay->drawn.figures, before);
    }
    cd_font_chain_release(&chain);
}
