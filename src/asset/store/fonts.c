/* The fonts that a style names, and the default ones, which the store opens when they are first needed. */
#include "asset/store/entries.h"
#include "base/error.h"

static bool add_font(cd_assets *assets, cd_font font, cd_font_chain *chain, cd_error *error) {
    if (!font.id)
        return true;
    if (chain->count == CD_MOST_FONTS - CD_DEFAULT_FONT_COUNT)
        return cd_fail(error, CD_ERROR_LIMIT, "a text has at most %u fonts", chain->count);
    if (!cd_asset_retain_as(assets, font.id, CD_TYPE_FONT, error))
        return false;
    bool ok = cd_asset_wait(assets, font.id, error);
    if (ok)
        chain->fonts[chain->count++] = cd_asset_get_content(assets, font.id, CD_TYPE_FONT);
    cd_asset_release(assets, font.id);
    return ok;
}

static bool add_default_font(cd_assets *assets, uint32_t index, cd_font_chain *chain, cd_error *error) {
    cd_mutex_lock(&assets->mutex);
    if (!assets->default_fonts[index])
        assets->default_fonts[index] = cd_font_open_default(index, error);
    const cd_font_content *font = cd_shared_retain(assets->default_fonts[index]);
    cd_mutex_unlock(&assets->mutex);
    if (font)
        chain->fonts[chain->count++] = font;
    return font != NULL;
}

bool cd_font_chain_make(cd_assets *assets, const cd_text_style *style, cd_font_chain *chain, cd_error *error) {
    chain->count = 0;
    bool ok = (style->fallbacks.items || style->fallbacks.count == 0 ||
               cd_fail(error, CD_ERROR_ARGUMENT, "the fallback fonts have a count but no items")) &&
              add_font(assets, style->font, chain, error);
    for (uint32_t i = 0; ok && i < style->fallbacks.count; i++)
        ok = add_font(assets, ((const cd_font *)style->fallbacks.items)[i], chain, error);
    for (uint32_t i = 0; ok && i < CD_DEFAULT_FONT_COUNT; i++)
        ok = add_default_font(assets, i, chain, error);
    if (!ok)
        cd_font_chain_release(chain);
    return ok;
}

void cd_font_chain_release(cd_font_chain *chain) {
    while (chain->count > 0)
        cd_shared_release(chain->fonts[--chain->count]);
}
