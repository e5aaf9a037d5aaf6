/* From UTF-8 to placed glyphs. Each paragraph is split into runs of one font, script and direction, and shaped to find
 * where it wraps. Each line is then shaped by itself, with its runs in visual order (Unicode's annex 9). */
#include "asset/text/libraries.h"
#include "asset/text/text.h"
#include "base/error.h"
#include "base/lookup.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TAB_SPACES 4
#define MOST_BYTES (1 << 24)

typedef struct character {
    uint32_t offset; /* in the text */
    uint32_t font;
    hb_script_t script;
    float advance;    /* of the cluster that it begins */
    bool is_boundary; /* it begins one */
} character;

typedef struct text_run {
    uint32_t first, end;
} text_run;

typedef struct typesetter {
    const cd_text_libraries *with;
    const cd_font_chain *chain;
    cd_text_style style;
    hb_buffer_t *buffer;
    cd_arena arena;
    uint32_t count;
    uint32_t *codes;
    FriBidiLevel *levels;
    character *characters;
    text_run *runs; /* of one line */
    double ascent, line_height;
    cd_text_layout made;
    CD_ARRAY(cd_glyph) glyphs;
} typesetter;

static bool ends_paragraph(uint32_t code) {
    return code == '\n' || code == '\r' || code == 0x2028 || code == 0x2029;
}

static bool is_space(uint32_t code) {
    return code == ' ' || code == '\t' || code == 0x200B || code == 0x3000;
}

/* Chinese and Japanese have no spaces, and wrap between any two of these. */
static bool is_ideograph(uint32_t code) {
    return (code >= 0x3040 && code <= 0x9FFF && code != 0x30FC) || (code >= 0x20000 && code <= 0x3FFFF);
}

static bool decode(typesetter *t, const char *text, size_t skipped) {
    t->with->hb_buffer_add_utf8(t->buffer, text, -1, (unsigned)skipped, -1);
    const hb_glyph_info_t *infos = t->with->hb_buffer_get_glyph_infos(t->buffer, &t->count);
    t->codes = cd_arena_allocate(&t->arena, t->count + 1, sizeof *t->codes);
    t->levels = cd_arena_allocate(&t->arena, t->count + 1, sizeof *t->levels);
    t->characters = cd_arena_allocate(&t->arena, t->count + 1, sizeof *t->characters);
    t->runs = cd_arena_allocate(&t->arena, t->count + 1, sizeof *t->runs);
    if (!t->codes || !t->levels || !t->characters || !t->runs || !t->with->hb_buffer_allocation_successful(t->buffer))
        return false;
    for (uint32_t i = 0; i < t->count; i++) {
        t->codes[i] = infos[i].codepoint;
        t->characters[i].offset = infos[i].cluster;
    }
    return true;
}

static bool has_glyph(const typesetter *t, uint32_t font, uint32_t code) {
    return t->with->hb_font_get_nominal_glyph(cd_font_get_shaper(t->chain->fonts[font]), code, &(hb_codepoint_t){0});
}

/* A mark, a joiner or a space stays in the font of what it follows. Punctuation takes the script before it. */
static void classify(typesetter *t, text_run paragraph) {
    hb_unicode_funcs_t *unicode = t->with->hb_buffer_get_unicode_funcs(t->buffer);
    character before = {.script = HB_SCRIPT_COMMON};
    for (uint32_t i = paragraph.first; i < paragraph.end; i++) {
        character *own = &t->characters[i];
        uint32_t code = t->codes[i];
        hb_unicode_general_category_t category = t->with->hb_unicode_general_category(unicode, code);
        hb_script_t script = t->with->hb_unicode_script(unicode, code);
        bool follows =
            script == HB_SCRIPT_INHERITED || category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK || is_space(code);
        while (own->font < t->chain->count && !has_glyph(t, own->font, code))
            own->font++;
        if (own->font == t->chain->count || category == HB_UNICODE_GENERAL_CATEGORY_FORMAT ||
            (follows && has_glyph(t, before.font, code)))
            own->font = before.font;
        bool has_script = script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED && script != HB_SCRIPT_UNKNOWN;
        own->script = has_script ? script : before.script;
        for (uint32_t k = paragraph.first; has_script && before.script == HB_SCRIPT_COMMON && k < i; k++)
            t->characters[k].script = script;
        before = *own;
    }
}

static bool find_levels(typesetter *t, text_run paragraph) {
    FriBidiStrIndex count = (FriBidiStrIndex)(paragraph.end - paragraph.first);
    FriBidiCharType *types = cd_arena_allocate(&t->arena, count + 1, sizeof *types);
    FriBidiBracketType *brackets = cd_arena_allocate(&t->arena, count + 1, sizeof *brackets);
    if (!types || !brackets)
        return false;
    t->with->fribidi_get_bidi_types(t->codes + paragraph.first, count, types);
    t->with->fribidi_get_bracket_types(t->codes + paragraph.first, count, types, brackets);
    return t->with->fribidi_get_par_embedding_levels_ex(types, brackets, count, &(FriBidiParType){FRIBIDI_PAR_ON},
                                                        t->levels + paragraph.first) != 0;
}

static uint32_t list_runs(typesetter *t, text_run line) {
    uint32_t count = 0;
    for (uint32_t i = line.first; i < line.end; i++) {
        const character *own = &t->characters[i];
        if (i == line.first || own->font != own[-1].font || own->script != own[-1].script ||
            t->levels[i] != t->levels[i - 1])
            t->runs[count++].first = i;
        t->runs[count - 1].end = i + 1;
    }
    return count;
}

/* Rule L2: from the highest level down to 1, each row of runs at that level or above is reversed. */
static void order_runs(typesetter *t, uint32_t count) {
    int highest = 0;
    for (uint32_t i = 0; i < count; i++)
        highest = CD_MAX(highest, t->levels[t->runs[i].first]);
    for (int level = highest; level > 0; level--) {
        for (uint32_t first = 0, end; first < count; first = end + 1) {
            for (end = first; end < count && t->levels[t->runs[end].first] >= level;)
                end++;
            for (uint32_t a = first, b = end; a + 1 < b; a++, b--) {
                text_run other = t->runs[a];
                t->runs[a] = t->runs[b - 1];
                t->runs[b - 1] = other;
            }
        }
    }
}

/* Adds a run's glyphs at the pen, and notes the advances of its characters. */
static bool shape(typesetter *t, text_run line, text_run run, double *pen) {
    const cd_text_libraries *with = t->with;
    uint32_t index = t->characters[run.first].font, count;
    hb_font_t *font = cd_font_get_shaper(t->chain->fonts[index]);
    double unit = t->style.size * cd_font_get_unit(t->chain->fonts[index]);
    with->hb_buffer_clear_contents(t->buffer);
    with->hb_buffer_add_codepoints(t->buffer, t->codes + line.first, (int)(line.end - line.first),
                                   run.first - line.first, (int)(run.end - run.first));
    with->hb_buffer_set_direction(t->buffer, t->levels[run.first] % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    with->hb_buffer_set_script(t->buffer, t->characters[run.first].script);
    with->hb_shape(font, t->buffer, NULL, 0);
    const hb_glyph_info_t *infos = with->hb_buffer_get_glyph_infos(t->buffer, &count);
    const hb_glyph_position_t *places = with->hb_buffer_get_glyph_positions(t->buffer, &count);
    if (!with->hb_buffer_allocation_successful(t->buffer) || !cd_array_reserve(&t->glyphs, t->glyphs.count + count))
        return false;
    double baseline = t->ascent + t->made.line_count * t->line_height;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = line.first + infos[i].cluster;
        double advance = t->codes[at] == '\t' ? TAB_SPACES * t->style.size / 4 : places[i].x_advance * unit;
        if (t->codes[at] != '\t')
            t->glyphs.items[t->glyphs.count++] =
                (cd_glyph){infos[i].codepoint, index, t->characters[at].offset,
                           (float)(*pen + places[i].x_offset * unit), (float)(baseline - places[i].y_offset * unit)};
        t->characters[at].advance += (float)advance;
        t->characters[at].is_boundary = true;
        *pen += advance;
    }
    return true;
}

static bool shape_line(typesetter *t, text_run line, double *width) {
    uint32_t count = list_runs(t, line);
    order_runs(t, count);
    bool ok = true;
    *width = 0;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = shape(t, line, t->runs[i], width);
    return ok;
}

static void end_line(typesetter *t, size_t first_glyph, double width) {
    float shift = (float)((t->style.width - width) * t->style.align / 2);
    for (size_t i = first_glyph; i < t->glyphs.count; i++)
        t->glyphs.items[i].x += shift;
    t->made.width = fmaxf(t->made.width, (float)width);
    t->made.line_count++;
}

static bool may_break_before(const typesetter *t, uint32_t at) {
    uint32_t before = t->codes[at - 1], code = t->codes[at];
    bool is_hyphen = before == '-' && at >= 2 && !is_space(t->codes[at - 2]);
    return is_space(before) || is_hyphen || is_ideograph(code) || (is_ideograph(before) && code < 0x80 && code >= 'A');
}

/* Where the next line begins: at the last chance that fits, or within a word that is wider than a line. */
static uint32_t find_break(const typesetter *t, text_run rest) {
    uint32_t chance = rest.first;
    double width = 0;
    for (uint32_t i = rest.first; i < rest.end; i++) {
        bool may_lead = i > rest.first && t->characters[i].is_boundary && !is_space(t->codes[i]);
        chance = may_lead && may_break_before(t, i) ? i : chance;
        width += t->characters[i].advance;
        if (may_lead && width > t->style.width * (1 + 1e-5))
            return chance > rest.first ? chance : i;
    }
    return rest.end;
}

static bool set_paragraph(typesetter *t, text_run rest) {
    size_t first_glyph = t->glyphs.count;
    double width;
    classify(t, rest);
    if ((rest.end > rest.first && !find_levels(t, rest)) || !shape_line(t, rest, &width))
        return false;
    if (t->style.width == 0 || width <= t->style.width) {
        end_line(t, first_glyph, width);
        return true;
    }
    t->glyphs.count = first_glyph;
    while (rest.first < rest.end) {
        text_run line = {rest.first, find_break(t, rest)};
        rest.first = line.end;
        while (line.end > line.first && is_space(t->codes[line.end - 1]))
            line.end--;
        first_glyph = t->glyphs.count;
        if (!shape_line(t, line, &width))
            return false;
        end_line(t, first_glyph, width);
    }
    return true;
}

/* Lines are as high as the first font says, whichever fonts they hold, so that they stay evenly spaced. */
static bool set_text(typesetter *t) {
    hb_font_extents_t extents;
    t->with->hb_font_get_h_extents(cd_font_get_shaper(t->chain->fonts[0]), &extents);
    double unit = t->style.size * cd_font_get_unit(t->chain->fonts[0]);
    double height = ((double)extents.ascender - extents.descender + extents.line_gap) * unit;
    t->ascent = (extents.ascender + extents.line_gap / 2.0) * unit;
    t->made.baseline = (float)t->ascent;
    t->line_height = height * t->style.line_spacing;
    for (text_run paragraph = {0}; paragraph.first <= t->count; paragraph.first = ++paragraph.end) {
        while (paragraph.end < t->count && !ends_paragraph(t->codes[paragraph.end]))
            paragraph.end++;
        if (!set_paragraph(t, paragraph))
            return false;
        paragraph.end += t->codes[paragraph.end] == '\r' && t->codes[paragraph.end + 1] == '\n';
    }
    t->made.height = (float)(height + (t->made.line_count - 1) * t->line_height);
    return true;
}

static cd_text_layout *pack(const typesetter *t) {
    size_t size = t->glyphs.count * sizeof *t->glyphs.items;
    cd_text_layout *layout = malloc(sizeof *layout + size);
    if (!layout)
        return NULL;
    *layout = t->made;
    layout->glyph_count = (uint32_t)t->glyphs.count;
    layout->glyphs = size ? memcpy(layout + 1, t->glyphs.items, size) : NULL;
    return layout;
}

static bool check_text(const char *text, const cd_text_style *style, cd_error *error) {
    if (!(style->size >= 0 && style->width >= 0 && style->line_spacing >= 0 &&
          isfinite(style->size + style->width + style->line_spacing)) ||
        (unsigned)style->align > CD_ALIGN_RIGHT)
        return cd_fail(
            error, CD_ERROR_ARGUMENT,
            "a text's size, width and line spacing must be finite and not negative, and its alignment known");
    return strlen(text) <= MOST_BYTES || cd_fail(error, CD_ERROR_LIMIT, "a text has at most %d bytes", MOST_BYTES);
}

cd_text_layout *cd_text_lay_out_with(const cd_font_chain *chain, const char *text, const cd_text_style *style,
                                     cd_error *error) {
    typesetter t = {cd_text_libraries_load(error), chain, *style};
    if (!t.with || !check_text(text, style, error))
        return NULL;
    t.style.size = style->size > 0 ? style->size : CD_DEFAULT_TEXT_SIZE;
    t.style.line_spacing = style->line_spacing > 0 ? style->line_spacing : 1;
    t.buffer = t.with->hb_buffer_create();
    cd_text_layout *layout =
        decode(&t, text, (size_t)(cd_text_skip_mark(text) - text)) && set_text(&t) ? pack(&t) : NULL;
    if (!layout)
        cd_error_memory(error);
    t.with->hb_buffer_destroy(t.buffer);
    cd_arena_free(&t.arena);
    free(t.glyphs.items);
    return layout;
}

uint64_t cd_text_hash_layout(const cd_font_chain *chain, const char *text, const cd_text_style *style) {
    const float numbers[] = {style->size, style->width, (float)style->align, style->line_spacing};
    uint64_t hash = cd_hash_bytes(cd_hash_bytes(CD_HASH_START, numbers, sizeof numbers), text, strlen(text) + 1);
    for (uint32_t i = 0; i < chain->count; i++)
        hash = cd_hash_bytes(hash, &(uint64_t){cd_font_get_serial(chain->fonts[i])}, sizeof(uint64_t));
    return hash;
}

cd_text_layout *cd_text_lay_out(cd_assets *assets, const char *text, const cd_text_style *given, cd_error *error) {
    cd_text_style style = given ? *given : (cd_text_style){0};
    cd_font_chain chain;
    if (!cd_given(error, assets) || !cd_given(error, text) || !cd_font_chain_make(assets, &style, &chain, error))
        return NULL;
    cd_text_layout *layout = cd_text_lay_out_with(&chain, text, &style, error);
    cd_font_chain_release(&chain);
    return layout;
}
