/* Text and shapes. */
#include "shared.h"

#include <cmath>
#include <cstring>

static_assert(sizeof(ui_point) == sizeof(ImVec2), "lists of points are passed on as they are");

namespace {

const int LINE_SIZE = 1024;
const char ellipsis[] = "\xE2\x80\xA6";
bool on_top;

ImDrawList &get_list() {
    return on_top ? *ImGui::GetForegroundDrawList() : *ImGui::GetWindowDrawList();
}

void push_font(unsigned style) {
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[style & UI_BOLD ? 1 : 0],
                    style & UI_SMALL ? SMALL_FONT_SIZE : FONT_SIZE);
}

/* It leaves room for an ellipsis, and gives whether the line has shaped runs. */
bool make_line(char line[LINE_SIZE], const char *text) {
    ImStrncpy(line, text, LINE_SIZE - sizeof ellipsis);
    ui_blank_controls(line);
    return join_shaped_runs(line);
}

} // namespace

void ui_blank_controls(char *text) {
    for (; *text; text++)
        *text = (unsigned char)*text < ' ' || *text == 0x7F ? ' ' : *text;
}

float ui_measure_text(const char *text, unsigned style) {
    char line[LINE_SIZE];
    make_line(line, text);
    push_font(style);
    float width = ImGui::CalcTextSize(line).x;
    ImGui::PopFont();
    return width;
}

void ui_draw_text(ui_rect rect, const char *text, uint32_t color, unsigned style) {
    char line[LINE_SIZE];
    bool has_runs = make_line(line, text);
    push_font(style);
    float width = ImGui::CalcTextSize(line).x, room = rect.width - ImGui::CalcTextSize(ellipsis).x;
    if (width > rect.width + 0.5f && !has_runs) { /* a run has no place to cut, so it is clipped */
        const char *rest = line;
        ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), ImMax(room, 1.0f), 0, line, nullptr, &rest);
        memcpy(line + (rest - line), ellipsis, sizeof ellipsis);
        width = rect.width;
    }
    float x = rect.x + ImMax(rect.width - width, 0.0f) * (style & UI_CENTER ? 0.5f : style & UI_RIGHT ? 1.0f : 0.0f);
    ImVec4 clip = {rect.x, -FLT_MAX, rect.x + rect.width, FLT_MAX};
    if (room > 0 || width < rect.width)
        get_list().AddText(nullptr, 0, {floorf(x), floorf(rect.y + (rect.height - ImGui::GetFontSize()) / 2)},
                           packed(color), line, nullptr, 0, has_runs ? &clip : nullptr);
    ImGui::PopFont();
}

void ui_fill_rect(ui_rect rect, uint32_t color, float rounding) {
    if (rect.width > 0 && rect.height > 0)
        get_list().AddRectFilled(to_imgui(rect).Min, to_imgui(rect).Max, packed(color), rounding);
}

void ui_draw_rect(ui_rect rect, uint32_t color, float rounding, float thickness) {
    get_list().AddRect(to_imgui(rect).Min, to_imgui(rect).Max, packed(color), rounding, thickness);
}

void ui_draw_lines(const ui_point *points, int count, uint32_t color, float thickness) {
    get_list().AddPolyline(reinterpret_cast<const ImVec2 *>(points), count, packed(color), thickness);
}

/* ImGui smooths the edges only of one that runs clockwise. */
void ui_fill_polygon(const ui_point *points, int count, uint32_t color) {
    float area = 0;
    for (int i = 0; i < count; i++)
        area += points[i].x * points[(i + 1) % count].y - points[i].y * points[(i + 1) % count].x;
    for (int i = 0; i < count; i++)
        get_list().PathLineTo({points[area > 0 ? i : count - 1 - i].x, points[area > 0 ? i : count - 1 - i].y});
    get_list().PathFillConvex(packed(color));
}

void ui_draw_circle(ui_point center, float radius, uint32_t color, float thickness) {
    if (thickness > 0)
        get_list().AddCircle({center.x, center.y}, radius, packed(color), 0, thickness);
    else
        get_list().AddCircleFilled({center.x, center.y}, radius, packed(color));
}

void ui_draw_image(ui_rect rect, cd_image image) {
    get_list().AddImage(ImTextureRef(ImTextureID(image.id)), to_imgui(rect).Min, to_imgui(rect).Max);
}

bool ui_is_visible(ui_rect rect) {
    return ImGui::IsRectVisible(to_imgui(rect).Min, to_imgui(rect).Max);
}

void ui_push_clip(ui_rect rect) {
    ImGui::PushClipRect(to_imgui(rect).Min, to_imgui(rect).Max, true);
}

void ui_pop_clip() {
    ImGui::PopClipRect();
}

void ui_draw_on_top(bool on) {
    on_top = on;
}
