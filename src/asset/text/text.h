/* Fonts, the layout of text, and the bitmaps of glyphs. Any thread may use a font. */
#ifndef CD_ASSET_TEXT_TEXT_H
#define CD_ASSET_TEXT_TEXT_H

#include "asset/sources.h"
#include "base/memory.h"

#include <candela/text.h>

#define CD_DEFAULT_FONT_COUNT 2
#define CD_MOST_FONTS 16 /* of one style, with the default ones */
#define CD_DEFAULT_TEXT_SIZE 16
#define CD_LARGEST_EM 4096 /* in pixels */
#define CD_GLYPH_PHASES 4  /* the places within a pixel at which a glyph may begin */

/* The content of a font asset. It is a cd_shared. */
typedef struct cd_font_content cd_font_content;

/* A glyph's coverage, top row first. Its top left corner lies `left` and `top` pixels right of and above its origin. */
typedef struct cd_glyph_bitmap {
    cd_shared shared;
    int32_t left, top;
    uint32_t width, height;
    uint8_t coverage[];
} cd_glyph_bitmap;

/* font.c */

cd_font_content *cd_font_read(const char *path, cd_sources *sources, cd_error *error);
cd_font_content *cd_font_open_default(uint32_t index, cd_error *error);
/* A number that no other font of the process has. */
uint64_t cd_font_get_serial(const cd_font_content *font);
/* With a reference; NULL where memory runs out. `size` is that of an em, in pixels. A glyph that cannot be drawn is
 * empty. */
const cd_glyph_bitmap *cd_font_rasterise(const cd_font_content *font, uint32_t glyph, float size, uint32_t phase);
struct hb_font_t *cd_font_get_shaper(const cd_font_content *font);
/* The share of an em that one of the shaper's units is. */
double cd_font_get_unit(const cd_font_content *font);

/* The fonts of a style in order, each with a reference. */
typedef struct cd_font_chain {
    const cd_font_content *fonts[CD_MOST_FONTS];
    uint32_t count;
} cd_font_chain;

/* store/fonts.c. It waits for them, and leaves nothing to release where it fails. */
bool cd_font_chain_make(cd_assets *assets, const cd_text_style *style, cd_font_chain *chain, cd_error *error);
void cd_font_chain_release(cd_font_chain *chain);

/* layout.c */

/* As cd_text_lay_out. */
cd_text_layout *cd_text_lay_out_with(const cd_font_chain *chain, const char *text, const cd_text_style *style,
                                     cd_error *error);
/* Equal for all that have the same layout. */
uint64_t cd_text_hash_layout(const cd_font_chain *chain, const char *text, const cd_text_style *style);

#endif
