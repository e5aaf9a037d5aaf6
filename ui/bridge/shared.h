/* What the files of the bridge share. */
#ifndef UI_BRIDGE_SHARED_H
#define UI_BRIDGE_SHARED_H

#include "bridge.h"

#include <imgui.h>
#include <imgui_internal.h>

#define FONT_SIZE 17.0f
#define SMALL_FONT_SIZE 15.0f

/* The build embeds these. */
extern "C" const unsigned char ui_font_IBMPlexSans_Regular[], ui_font_IBMPlexSans_SemiBold[];
extern "C" const int ui_font_IBMPlexSans_Regular_size, ui_font_IBMPlexSans_SemiBold_size;

/* Differs for each call of a frame with the same name and seed, and is the same again in the next frame. */
ImGuiID make_unique_id(const char *name, ImGuiID seed);

/* Lets the font that was added last take the characters that it lacks from the text drawer. */
void add_fallback_font();
/* ImGui draws character by character. This replaces each run that must be shaped by one character that stands for it,
 * in place, and gives whether there was any. */
bool join_shaped_runs(char *text);

inline ImU32 packed(uint32_t color) {
    return IM_COL32(color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

inline ImRect to_imgui(ui_rect rect) {
    return {rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
}

inline ui_rect from_imgui(ImVec2 min, ImVec2 max) {
    return {min.x, min.y, max.x - min.x, max.y - min.y};
}

#endif
