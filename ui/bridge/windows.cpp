/* Windows that keep to a part of the picture, and fit their content from their first frame on. ImGui's own fitting
 * hides a window for a frame, which would leave it out of a single picture. */
#include "shared.h"

#include <cmath>

namespace {

const float ROUNDING = 8;
constexpr ImVec2 PADDING = {12, 10};

ImRect place(const ui_window &window, float content_height) {
    ImVec2 screen = ImGui::GetIO().DisplaySize;
    float room = screen.y - fabsf(window.offset.y) * (window.pivot.y == 0.5f ? 2.0f : 1.0f);
    float wanted = window.height > 0 ? window.height : content_height;
    ImVec2 size = {floorf(ImMax(window.width, 1.0f)), floorf(ImMax(ImMin(wanted, room), 1.0f))};
    ImVec2 at = {floorf((screen.x - size.x) * window.pivot.x + window.offset.x),
                 floorf((screen.y - size.y) * window.pivot.y + window.offset.y)};
    return {at.x, at.y, at.x + size.x, at.y + size.y};
}

float measure(const ImGuiWindow &window) {
    return ceilf(window.DC.CursorMaxPos.y - window.DC.CursorStartPos.y) + 2 * PADDING.y;
}

void move_drawing(const ImGuiWindow &window, float down) {
    for (const ImGuiWindow *child : window.DC.ChildWindows)
        move_drawing(*child, down);
    ImDrawList &list = *window.DrawList;
    for (ImDrawVert &vertex : list.VtxBuffer)
        vertex.pos.y += down;
    for (ImDrawCmd &command : list.CmdBuffer) {
        command.ClipRect.y += down;
        command.ClipRect.w += down;
    }
}

/* Its clip is unlike any other, so it gets a command of its own, which then becomes the first. */
void fill_behind(ImDrawList &list, ImRect rect, uint32_t color) {
    list.PushClipRect({rect.Min.x - 1, rect.Min.y - 1}, {rect.Max.x + 1, rect.Max.y + 1});
    list.AddRectFilled(rect.Min, rect.Max, packed(color), ROUNDING);
    ImDrawCmd command = list.CmdBuffer.back();
    list.CmdBuffer.pop_back();
    list.CmdBuffer.push_front(command);
    list.AddDrawCmd();
    list.PopClipRect();
}

} // namespace

void ui_begin_window(const char *name, const ui_window *window) {
    char id[16];
    ImFormatString(id, sizeof id, "%08x", make_unique_id(name, 0));
    const ImGuiWindow *before = ImGui::FindWindowByName(id);
    ImRect rect = place(*window, before && before->WasActive ? measure(*before) : FLT_MAX);
    ImGui::SetNextWindowPos(rect.Min);
    ImGui::SetNextWindowSize(rect.GetSize());
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, PADDING);
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar();
}

ui_rect ui_end_window(const ui_window *window) {
    ImGuiWindow &own = *ImGui::GetCurrentWindow();
    ImRect rect = place(*window, ImMin(measure(own), own.Size.y));
    ImGui::End();
    move_drawing(own, rect.Min.y - own.Pos.y);
    fill_behind(*own.DrawList, rect, window->color);
    own.OuterRectClipped = rect; /* the next frame finds the pointer's window by it */
    return from_imgui(rect.Min, rect.Max);
}
