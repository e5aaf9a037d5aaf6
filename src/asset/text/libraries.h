/* The functions of FreeType, HarfBuzz and FriBidi, found at run time, so that a program with no text loads none. */
#ifndef CD_ASSET_TEXT_LIBRARIES_H
#define CD_ASSET_TEXT_LIBRARIES_H

#include "base/os/compiler.h"

#include <candela/error.h>

#include <freetype/freetype.h>
#include <fribidi.h>
#include <hb.h>

// clang-format off
#define CD_FREETYPE_FUNCTIONS(X)                                                                                       \
    X(FT_Init_FreeType) X(FT_Done_FreeType) X(FT_New_Memory_Face) X(FT_Set_Char_Size) X(FT_Set_Transform)              \
    X(FT_Load_Glyph) X(FT_Render_Glyph)
#define CD_HARFBUZZ_FUNCTIONS(X)                                                                                       \
    X(hb_blob_create) X(hb_blob_destroy) X(hb_face_create) X(hb_face_destroy) X(hb_face_get_upem) X(hb_font_create)    \
    X(hb_font_destroy) X(hb_font_make_immutable) X(hb_font_get_nominal_glyph) X(hb_font_get_h_extents)                 \
    X(hb_buffer_create) X(hb_buffer_destroy) X(hb_buffer_clear_contents) X(hb_buffer_add_utf8)                         \
    X(hb_buffer_add_codepoints) X(hb_buffer_set_direction) X(hb_buffer_set_script) X(hb_buffer_allocation_successful)  \
    X(hb_buffer_get_glyph_infos) X(hb_buffer_get_glyph_positions) X(hb_buffer_get_unicode_funcs) X(hb_shape)           \
    X(hb_unicode_script) X(hb_unicode_general_category)
#define CD_FRIBIDI_FUNCTIONS(X)                                                                                        \
    X(fribidi_get_bidi_types) X(fribidi_get_bracket_types) X(fribidi_get_par_embedding_levels_ex)
// clang-format on

typedef struct cd_text_libraries {
#define CD_TEXT_MEMBER(name) CD_TYPEOF(name) * (name);
    CD_FREETYPE_FUNCTIONS(CD_TEXT_MEMBER)
    CD_HARFBUZZ_FUNCTIONS(CD_TEXT_MEMBER)
    CD_FRIBIDI_FUNCTIONS(CD_TEXT_MEMBER)
} cd_text_libraries;

/* Any thread may call it. */
const cd_text_libraries *cd_text_libraries_load(cd_error *error);

#endif
