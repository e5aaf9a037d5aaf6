/* Draws the text that the panels' own font cannot, with fonts of the system. */
#include "editor.h"

/* The character that valid UTF-8 begins with. */
static uint32_t decode(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    int more = (*at >= 0xC0) + (*at >= 0xE0) + (*at >= 0xF0);
    uint32_t character = more ? *at & (0x3FU >> more) : *at;
    while (more-- > 0 && (*++at & 0xC0) == 0x80)
        character = character << 6 | (*at & 0x3FU);
    return character;
}

/* The first character that none of the fonts has, or 0. */
static uint32_t find_missing(cd_assets *assets, const char *text, const cd_text_style *style) {
    cd_text_layout *layout = cd_text_lay_out(assets, text, style, NULL);
    uint32_t missing = 0;
    for (uint32_t i = 0; layout && !missing && i < layout->glyph_count; i++)
        missing = layout->glyphs[i].index == 0 ? decode(text + layout->glyphs[i].offset) : 0;
    free(layout);
    return missing;
}

static bool add_font(system_fonts *all, cd_assets *assets, uint32_t character) {
    char *path = cd_system_find_font(character);
    cd_font font = path ? cd_font_load(assets, path, NULL) : (cd_font){0};
    free(path);
    bool is_new = font.id && cd_asset_wait(assets, font.id, NULL);
    for (uint32_t i = 0; i < all->count; i++)
        is_new &= all->fonts[i].id != font.id;
    if (!is_new) {
        cd_asset_release(assets, font.id);
        return false;
    }
    if (all->count == MAX_FONTS)
        cd_asset_release(assets, all->fonts[--all->count].id);
    memmove(all->fonts + 1, all->fonts, all->count++ * sizeof font);
    all->fonts[0] = font;
    return true;
}

cd_text_bitmap *draw_with_system_fonts(void *user, const char *text, float em) {
    editor *e = user;
    cd_assets *assets = cd_engine_get_assets(e->tools);
    cd_text_style style = {em, .fallbacks = {e->fonts.fonts, e->fonts.count}};
    uint32_t missing;
    for (int i = 0;
         i < MAX_FONTS && (missing = find_missing(assets, text, &style)) && add_font(&e->fonts, assets, missing); i++)
        style.fallbacks.count = e->fonts.count;
    return cd_text_rasterise(assets, text, &style, NULL);
}
