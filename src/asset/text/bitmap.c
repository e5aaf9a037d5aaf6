/* Whole texts as bitmaps. */
#include "asset/text/text.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

#define MOST_SIDE 16384 /* pixels */

typedef struct extent {
    double left, top, right, bottom;
} extent;

static void stamp(const cd_text_bitmap *canvas, const cd_glyph_bitmap *glyph, double left, double top) {
    uint8_t *corner =
        (uint8_t *)canvas->coverage + (size_t)(top - canvas->top) * canvas->width + (size_t)(left - canvas->left);
    for (size_t y = 0; y < glyph->height; y++)
        for (size_t x = 0; x < glyph->width; x++)
            corner[y * canvas->width + x] =
                CD_MAX(corner[y * canvas->width + x], glyph->coverage[y * glyph->width + x]);
}

/* Widens `all` to hold each glyph, and draws it if there is a canvas. False where memory runs out. */
static bool place_glyphs(const cd_font_chain *chain, const cd_text_layout *layout, float em, extent *all,
                         const cd_text_bitmap *canvas) {
    for (uint32_t i = 0; i < layout->glyph_count; i++) {
        const cd_glyph *glyph = &layout->glyphs[i];
        double steps = round((double)glyph->x * CD_GLYPH_PHASES), x = floor(steps / CD_GLYPH_PHASES);
        const cd_glyph_bitmap *bitmap =
            cd_font_rasterise(chain->fonts[glyph->font], glyph->index, em, (uint32_t)(steps - x * CD_GLYPH_PHASES));
        if (!bitmap)
            return false;
        double left = x + bitmap->left, top = round((double)glyph->y - layout->baseline) - bitmap->top;
        *all = (extent){fmin(all->left, left), fmin(all->top, top), fmax(all->right, left + bitmap->width),
                        fmax(all->bottom, top + bitmap->height)};
        if (canvas)
            stamp(canvas, bitmap, left, top);
        cd_shared_release(bitmap);
    }
    return true;
}

static cd_text_bitmap *draw(const cd_font_chain *chain, const cd_text_layout *layout, float em, cd_error *error) {
    extent all = {0};
    bool measured = place_glyphs(chain, layout, em, &all, NULL);
    if (em > CD_LARGEST_EM || !(all.right - all.left <= MOST_SIDE && all.bottom - all.top <= MOST_SIDE)) {
        cd_error_set(error, CD_ERROR_LIMIT, "a text's bitmap has at most %d pixels a side, and an em at most %d",
                     MOST_SIDE, CD_LARGEST_EM);
        return NULL;
    }
    uint32_t width = (uint32_t)(all.right - all.left), height = (uint32_t)(all.bottom - all.top);
    cd_text_bitmap *made = measured ? calloc(1, sizeof *made + (size_t)width * height) : NULL;
    if (made)
        *made =
            (cd_text_bitmap){(int32_t)all.left, (int32_t)all.top, width, height, layout->width, (uint8_t *)(made + 1)};
    if (made && place_glyphs(chain, layout, em, &all, made))
        return made;
    free(made);
    cd_error_memory(error);
    return NULL;
}

cd_text_bitmap *cd_text_rasterise(cd_assets *assets, const char *text, const cd_text_style *given, cd_error *error) {
    cd_text_style style = given ? *given : (cd_text_style){0};
    cd_font_chain chain;
    if (!cd_given(error, assets) || !cd_given(error, text) || !cd_font_chain_make(assets, &style, &chain, error))
        return NULL;
    cd_text_layout *layout = cd_text_lay_out_with(&chain, text, &style, error);
    cd_text_bitmap *made =
        layout ? draw(&chain, layout, style.size > 0 ? style.size : CD_DEFAULT_TEXT_SIZE, error) : NULL;
    free(layout);
    cd_font_chain_release(&chain);
    return made;
}
