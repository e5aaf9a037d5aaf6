/* A font: HarfBuzz's view of it for shaping, FreeType's for drawing, and a cache of the glyphs that it has drawn. */
#include "asset/text/libraries.h"
#include "asset/text/text.h"
#include "base/error.h"
#include "base/lookup.h"
#include "base/os/thread.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CACHED_BYTES (16u << 20)
#define WIDEST_GLYPH 16 /* in ems, each way. Only a damaged font has more, and its bitmap could take a gigabyte. */

/* The build embeds these. */
extern const unsigned char cd_font_IBMPlexSans_Regular[], cd_font_DejaVuSans[];
extern const int cd_font_IBMPlexSans_Regular_size, cd_font_DejaVuSans_size;

struct cd_font_content {
    cd_shared shared;
    const cd_text_libraries *with;
    uint8_t *file; /* NULL for a default font */
    uint64_t serial;
    hb_font_t *shaper;
    double unit;

    cd_mutex mutex; /* guards all that follows */
    FT_Library freetype;
    FT_Face face;
    FT_F26Dot6 size; /* that the face is set to */
    cd_lookup bitmaps;
    size_t cached_bytes;
};

static const cd_glyph_bitmap *to_bitmap(uint64_t address) {
    return (const cd_glyph_bitmap *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the table holds addresses
}

static void empty_cache(cd_font_content *font) {
    for (size_t i = 0; i < font->bitmaps.capacity; i++)
        cd_shared_release(to_bitmap(font->bitmaps.entries[i].value));
    free(font->bitmaps.entries);
    font->bitmaps = (cd_lookup){0};
    font->cached_bytes = 0;
}

static void finish_font(void *data) {
    cd_font_content *font = data;
    empty_cache(font);
    font->with->hb_font_destroy(font->shaper);
    if (font->freetype)
        font->with->FT_Done_FreeType(font->freetype);
    cd_mutex_destroy(&font->mutex);
    free(font->file);
}

static bool open_face(cd_font_content *font, const uint8_t *data, size_t size, cd_error *error) {
    const cd_text_libraries *with = font->with;
    if (with->FT_Init_FreeType(&font->freetype) != 0)
        return cd_fail_memory(error);
    bool is_packed = size >= 3 && memcmp(data, "wOF", 3) == 0;
    if (is_packed || size > INT32_MAX ||
        with->FT_New_Memory_Face(font->freetype, data, (FT_Long)size, 0, &font->face) != 0 || !FT_IS_SFNT(font->face))
        return cd_fail(error, CD_ERROR_FORMAT, "%s",
                       is_packed ? "it is a web font; convert it to TrueType or OpenType"
                                 : "it is not a TrueType or OpenType font, or it is damaged");
    if (!FT_IS_SCALABLE(font->face))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the font has only bitmaps, and text is drawn from outlines");
    hb_blob_t *blob = with->hb_blob_create((const char *)data, (unsigned)size, HB_MEMORY_MODE_READONLY, NULL, NULL);
    hb_face_t *face = with->hb_face_create(blob, 0);
    font->shaper = with->hb_font_create(face);
    font->unit = 1.0 / with->hb_face_get_upem(face);
    with->hb_font_make_immutable(font->shaper);
    with->hb_face_destroy(face);
    with->hb_blob_destroy(blob);
    return true;
}

/* Takes over `file`, which is `data` or NULL. */
static cd_font_content *open_font(const uint8_t *data, size_t size, uint8_t *file, cd_error *error) {
    static atomic_uint_fast64_t last_serial;
    const cd_text_libraries *with = cd_text_libraries_load(error);
    cd_font_content *font = with ? cd_shared_create(sizeof *font, finish_font) : NULL;
    if (!font) {
        free(file);
        if (with)
            cd_error_memory(error);
        return NULL;
    }
    font->with = with;
    font->file = file;
    font->serial = atomic_fetch_add(&last_serial, 1) + 1;
    cd_mutex_init(&font->mutex);
    if (open_face(font, data, size, error))
        return font;
    cd_shared_release(font);
    return NULL;
}

cd_font_content *cd_font_read(const char *path, cd_sources *sources, cd_error *error) {
    cd_bytes bytes;
    if (!cd_sources_read(sources, path, &bytes, error))
        return NULL;
    cd_font_content *font = open_font(bytes.data, bytes.size, bytes.data, error);
    if (!font)
        cd_error_prefix(error, "%s", path);
    return font;
}

cd_font_content *cd_font_open_default(uint32_t index, cd_error *error) {
    return index == 0 ? open_font(cd_font_IBMPlexSans_Regular, (size_t)cd_font_IBMPlexSans_Regular_size, NULL, error)
                      : open_font(cd_font_DejaVuSans, (size_t)cd_font_DejaVuSans_size, NULL, error);
}

uint64_t cd_font_get_serial(const cd_font_content *font) {
    return font->serial;
}

hb_font_t *cd_font_get_shaper(const cd_font_content *font) {
    return font->shaper;
}

double cd_font_get_unit(const cd_font_content *font) {
    return font->unit;
}

/* Light hinting fits only heights to the pixels, so the shaper's advances still hold. */
static cd_glyph_bitmap *draw_glyph(cd_font_content *font, uint32_t glyph, FT_F26Dot6 size, uint32_t phase) {
    const cd_text_libraries *with = font->with;
    bool ok = size == font->size || with->FT_Set_Char_Size(font->face, 0, size, 72, 72) == 0;
    font->size = ok ? size : 0;
    with->FT_Set_Transform(font->face, NULL, &(FT_Vector){(FT_Pos)phase * 64 / CD_GLYPH_PHASES, 0});
    FT_Int32 hinting = size <= 48L * 64 ? FT_LOAD_TARGET_LIGHT : FT_LOAD_NO_HINTING;
    FT_GlyphSlotRec *slot = font->face->glyph;
    ok = ok && with->FT_Load_Glyph(font->face, glyph, FT_LOAD_NO_BITMAP | hinting) == 0 &&
         CD_MAX(slot->metrics.width, slot->metrics.height) <= WIDEST_GLYPH * size &&
         with->FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) == 0 && slot->bitmap.pixel_mode == FT_PIXEL_MODE_GRAY &&
         slot->bitmap.pitch >= 0;
    size_t width = ok ? slot->bitmap.width : 0, height = ok ? slot->bitmap.rows : 0;
    cd_glyph_bitmap *bitmap = cd_shared_create(sizeof *bitmap + width * height, NULL);
    if (!bitmap || width * height == 0)
        return bitmap;
    bitmap->left = slot->bitmap_left;
    bitmap->top = slot->bitmap_top;
    bitmap->width = (uint32_t)width;
    bitmap->height = (uint32_t)height;
    for (size_t row = 0; row < height; row++)
        memcpy(bitmap->coverage + row * width, slot->bitmap.buffer + row * (size_t)slot->bitmap.pitch, width);
    return bitmap;
}

static const cd_glyph_bitmap *find_bitmap(cd_font_content *font, uint32_t glyph, float size, uint32_t phase) {
    FT_F26Dot6 fixed = lroundf(fminf(fmaxf(size, 1), CD_LARGEST_EM) * 64);
    uint64_t key = ((uint64_t)fixed * CD_GLYPH_PHASES + phase) << 32 | glyph;
    cd_mutex_lock(&font->mutex);
    const cd_glyph_bitmap *bitmap = cd_shared_retain(to_bitmap(cd_lookup_get(&font->bitmaps, key)));
    if (!bitmap && (bitmap = draw_glyph(font, glyph, fixed, phase))) {
        if (font->cached_bytes > MOST_CACHED_BYTES)
            empty_cache(font);
        font->cached_bytes += sizeof *bitmap + (size_t)bitmap->width * bitmap->height;
        if (cd_lookup_set(&font->bitmaps, key, (uintptr_t)bitmap))
            cd_shared_retain(bitmap);
    }
    cd_mutex_unlock(&font->mutex);
    return bitmap;
}

const cd_glyph_bitmap *cd_font_rasterise(const cd_font_content *font, uint32_t glyph, float size, uint32_t phase) {
    return find_bitmap((cd_font_content *)font, glyph, size, phase); /* its mutex guards what changes */
}
