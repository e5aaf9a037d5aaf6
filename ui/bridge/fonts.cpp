/* Text in other scripts. The drawer's bitmaps become glyphs of ImGui's atlas: one for a character that stands alone,
 * and one for a whole run of Arabic or Devanagari, under a character of the Private Use Area. */
#include "shared.h"

#include <cstdlib>
#include <cstring>

namespace {

const unsigned FIRST_RUN = 0xE000, MOST_RUNS = 0x1900;
const int RUN_SIZE = 128;        /* bytes */
const float EM_SHARE = 1 / 1.3f; /* of the height by which ImGui sizes IBM Plex Sans */

struct run {
    char text[RUN_SIZE];
};

ui_text_drawer *drawer;
void *drawer_user;

ImVector<run> &get_runs() {
    static ImVector<run> runs;
    return runs;
}

/* ImGui's characters have 16 bits, so those beyond are drawn as runs too. Gives the character's length, or 0. */
int measure_shaped(const char *text) {
    unsigned c = 0;
    int length = *text ? ImTextCharFromUtf8(&c, text, nullptr) : 0;
    bool is_shaped = length == 4 || (c >= 0x590 && c < 0x1D00) || c == 0x200C || c == 0x200D ||
                     (c >= 0xA800 && c < 0xAC00) || (c >= FIRST_RUN && c < FIRST_RUN + MOST_RUNS) ||
                     (c >= 0xFB1D && c < 0xFF00);
    return is_shaped ? length : 0;
}

/* A run holds the spaces between its words, so that those of a right-to-left script keep their order. */
int measure_run(const char *text) {
    int length = 0;
    for (int space = 0, next; (next = measure_shaped(text + length + space)) && length + space + next < RUN_SIZE;) {
        length += space + next;
        space = text[length] == ' ';
    }
    return length;
}

/* 0 where there is no room for more. */
unsigned find_run(const char *text, int length) {
    static ImGuiStorage numbers; /* by the hash of a run's text: its index, plus 1 */
    ImVector<run> &runs = get_runs();
    int &number = *numbers.GetIntRef(ImHashData(text, size_t(length)));
    if (number == 0 && unsigned(runs.Size) < MOST_RUNS) {
        runs.push_back({});
        memcpy(runs.back().text, text, size_t(length));
        number = runs.Size;
    }
    return number ? FIRST_RUN + unsigned(number) - 1 : 0;
}

bool pack(ImFontAtlas *atlas, ImFontConfig *source, ImFontBaked *baked, const cd_text_bitmap &bitmap, float density,
          ImFontGlyph *glyph) {
    if (bitmap.width * bitmap.height == 0)
        return true;
    ImFontAtlasRectId place = ImFontAtlasPackAddRect(atlas, int(bitmap.width), int(bitmap.height));
    if (place == ImFontAtlasRectId_Invalid)
        return false;
    glyph->X0 = float(bitmap.left) / density;
    glyph->Y0 = IM_ROUND(baked->Ascent) + float(bitmap.top) / density;
    glyph->X1 = glyph->X0 + float(bitmap.width) / density;
    glyph->Y1 = glyph->Y0 + float(bitmap.height) / density;
    glyph->Visible = true;
    glyph->PackId = place;
    ImFontAtlasBakedSetFontGlyphBitmap(atlas, baked, source, glyph, ImFontAtlasPackGetRect(atlas, place),
                                       bitmap.coverage, ImTextureFormat_Alpha8, int(bitmap.width));
    return true;
}

/* ImGui asks for either the glyph or its advance. */
bool load_glyph(ImFontAtlas *atlas, ImFontConfig *source, ImFontBaked *baked, void *, ImWchar character,
                ImFontGlyph *glyph, float *advance) {
    const ImVector<run> &runs = get_runs();
    char alone[5];
    ImTextCharToUtf8(alone, character);
    const char *text = character - FIRST_RUN < unsigned(runs.Size) ? runs[int(character - FIRST_RUN)].text : alone;
    float density = baked->RasterizerDensity;
    cd_text_bitmap *bitmap =
        drawer && character > 0xA0 ? drawer(drawer_user, text, baked->Size * EM_SHARE * density) : nullptr;
    if (!bitmap)
        return false;
    *(advance ? advance : &glyph->AdvanceX) = ImCeil(bitmap->advance) / density;
    bool ok = advance || pack(atlas, source, baked, *bitmap, density, glyph);
    if (!advance)
        glyph->Codepoint = character;
    free(bitmap);
    return ok;
}

} // namespace

void ui_set_text_drawer(ui_text_drawer *draw, void *user) {
    drawer = draw;
    drawer_user = user;
}

void add_fallback_font() {
    static const ImFontLoader loader = [] {
        ImFontLoader made;
        made.Name = "text drawer";
        made.FontSrcContainsGlyph = [](ImFontAtlas *, ImFontConfig *, ImWchar) { return false; };
        made.FontBakedLoadGlyph = load_glyph;
        return made;
    }();
    ImFontConfig config;
    config.MergeMode = true;
    config.FontLoader = &loader;
    config.SizePixels = FONT_SIZE;
    ImGui::GetIO().Fonts->AddFont(&config);
}

/* The character that stands for a run has three bytes, so a shorter run is one letter, and stays. */
bool join_shaped_runs(char *text) {
    char *to = text;
    bool joined = false;
    for (const char *from = text; drawer && *from;) {
        int length = measure_run(from);
        unsigned character = length >= 3 ? find_run(from, length) : 0;
        char bytes[5];
        if (character)
            ImTextCharToUtf8(bytes, character);
        else
            length = ImTextCountUtf8BytesFromChar(from, nullptr);
        int written = character ? 3 : length;
        memmove(to, character ? bytes : from, size_t(written));
        to += written;
        from += length;
        joined |= character != 0;
    }
    if (drawer)
        *to = 0;
    return joined;
}
