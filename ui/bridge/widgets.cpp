/* Regions, layout and widgets. */
#include "shared.h"

#include <cmath>
#include <cstring>

namespace {

float resolve(float width) {
    return ImMax(width > 0 ? width : ImGui::GetContentRegionAvail().x + width, 1.0f);
}

/* Gives the next widget its width and its id; ImGui::PopID follows it. */
const char *prepare(const char *id, float width) {
    ImGui::PushID(id);
    ImGui::SetNextItemWidth(resolve(width));
    return "##";
}

/* Appends text to a format, without the signs that ImGui would obey. */
void append_plain(char *format, size_t size, const char *text) {
    size_t length = strlen(format);
    for (; *text && length + 1 < size; text++)
        if (*text != '%' && *text != '#')
            format[length++] = *text;
    format[length] = 0;
}

void make_format(char *format, size_t size, double value, const ui_range *range) {
    const char *digits = range->whole ? "%lld" : fabs(value) >= 1000 ? "%.9g" : fabs(value) >= 1 ? "%.4g" : "%.3g";
    format[0] = 0;
    if (value == 0 && range->zero) {
        append_plain(format, size / 2, range->zero);
        ImFormatString(format + strlen(format), size / 2, "##%s", digits); /* the number shows only while typing */
        return;
    }
    bool spaced = range->unit && (unsigned char)range->unit[0] < 0x80;
    ImFormatString(format, size, "%s%s", digits, spaced ? " " : "");
    append_plain(format, size, range->unit ? range->unit : "");
}

/* Gives whether the copy has shaped runs. */
bool copy_shaped(ImVector<char> &copy, const char *text) {
    copy.resize(int(strlen(text)) + 1);
    return join_shaped_runs(static_cast<char *>(memcpy(copy.Data, text, size_t(copy.Size))));
}

void draw_wrapped(const char *text, float right) {
    ImVector<char> shaped;
    copy_shaped(shaped, text);
    ImGui::PushTextWrapPos(right);
    ImGui::TextUnformatted(shaped.Data);
    ImGui::PopTextWrapPos();
}

} // namespace

void ui_begin_panel(const char *id, ui_rect rect, bool backdrop) {
    ImGui::SetNextWindowPos({rect.x, rect.y});
    ImGui::SetNextWindowSize({ImMax(rect.width, 1.0f), ImMax(rect.height, 1.0f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                     ImGuiWindowFlags_NoScrollWithMouse | (backdrop ? ImGuiWindowFlags_NoBringToFrontOnFocus : 0) |
                     ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNavFocus);
    ImGui::PopStyleVar();
}

void ui_end_panel() {
    ImGui::Dummy({0, 0});
    ImGui::End();
}

void ui_begin_scrolling(const char *id, float height, float padding) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {padding, padding});
    ImGui::BeginChild(id, {0, height}, ImGuiChildFlags_AlwaysUseWindowPadding,
                      ImGuiWindowFlags_NoBackground | (height > 0 ? ImGuiWindowFlags_NoScrollbar : 0));
    ImGui::PopStyleVar();
}

void ui_begin_list(const char *id, float width, float height) {
    ImGui::BeginChild(id, {width, ImMin(height, ImGui::GetIO().DisplaySize.y * 0.7f)}, 0,
                      ImGuiWindowFlags_NoBackground);
}

void ui_end_scrolling() {
    ImGui::EndChild();
}

bool ui_is_region_hovered() {
    return ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows | ImGuiHoveredFlags_AllowWhenBlockedByActiveItem);
}

bool ui_is_region_focused() {
    return ImGui::IsWindowFocused(ImGuiFocusedFlags_RootAndChildWindows);
}

void ui_focus_region() {
    ImGui::SetWindowFocus();
}

float ui_begin_menu_bar() {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {7, 6});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {14, 8});
    float height = ImGui::GetFrameHeight();
    if (ImGui::BeginMainMenuBar())
        return height;
    ImGui::PopStyleVar(2);
    return 0;
}

void ui_end_menu_bar() {
    ImGui::EndMainMenuBar();
    ImGui::PopStyleVar(2);
}

bool ui_begin_menu(const char *title) {
    return ImGui::BeginMenu(title);
}

void ui_end_menu() {
    if (ImGui::IsKeyPressed(ImGuiKey_Escape))
        ImGui::CloseCurrentPopup();
    ImGui::EndMenu();
}

bool ui_menu_item(const char *title, const char *keys, bool checked, bool enabled) {
    return ImGui::MenuItem(title, keys, checked, enabled);
}

void ui_open_popup(const char *id) {
    ImGui::OpenPopup(id);
}

bool ui_begin_popup(const char *id) {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {14, 8});
    bool open = ImGui::BeginPopup(id);
    if (!open)
        ImGui::PopStyleVar();
    return open;
}

bool ui_begin_modal(float width, float height) {
    ImVec2 screen = ImGui::GetIO().DisplaySize;
    if (!ImGui::IsPopupOpen("dialog"))
        ImGui::OpenPopup("dialog");
    ImGui::SetNextWindowPos({screen.x / 2, screen.y * 0.46f}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({ImMin(width, screen.x + 1), ImMin(height, screen.y * 0.9f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {18, 16});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 8);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    bool open = ImGui::BeginPopupModal("dialog", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar(3);
    if (open)
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {8, 10});
    return open;
}

void ui_close_popup() {
    ImGui::CloseCurrentPopup();
}

void ui_end_popup() {
    bool modal = ImGui::GetCurrentWindow()->Flags & ImGuiWindowFlags_Modal;
    if (!modal && ImGui::IsKeyPressed(ImGuiKey_Escape))
        ImGui::CloseCurrentPopup();
    if (modal)
        ImGui::PopStyleVar();
    ImGui::EndPopup();
    if (!modal)
        ImGui::PopStyleVar();
}

bool ui_is_appearing() {
    return ImGui::IsWindowAppearing();
}

void ui_push_id(uint64_t number) {
    ImGui::PushID(int(number ^ (number >> 32) * 0x9E3779B1u));
}

void ui_push_name(const char *name) {
    ImGui::PushID(int(ImHashData(name, strlen(name))));
}

void ui_push_unique_name(const char *name) {
    ImGui::PushOverrideID(make_unique_id(name, ImGui::GetCurrentWindow()->IDStack.back()));
}

void ui_pop_id() {
    ImGui::PopID();
}

uint32_t ui_get_id(const char *id) {
    return ImGui::GetID(id);
}

bool *ui_get_flag(const char *id, bool at_first) {
    return ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID(id), at_first);
}

ui_rect ui_take_space(float width, float height) {
    ImVec2 at = ImGui::GetCursorScreenPos(), size = {resolve(width), height};
    ImGui::Dummy(size);
    return {at.x, at.y, size.x, size.y};
}

ui_rect ui_get_space() {
    ImVec2 at = ImGui::GetCursorScreenPos(), size = ImGui::GetContentRegionAvail();
    return {at.x, at.y, ImMax(size.x, 1.0f), ImMax(size.y, 1.0f)};
}

ui_rect ui_get_last_rect() {
    return from_imgui(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void ui_same_line(float gap) {
    ImGui::SameLine(0, gap);
}

void ui_move_to(ui_point point) {
    ImGui::SetCursorScreenPos({point.x, point.y});
}

void ui_separator() {
    ImGui::Separator();
}

ui_rect ui_take_rows(size_t count, float height, size_t *first, size_t *end) {
    ui_rect all = ui_take_space(0, float(count) * height);
    ImRect clip = ImGui::GetCurrentWindow()->ClipRect;
    *end = ImMin(size_t(ImMax((clip.Max.y - all.y) / height + 1, 0.0f)), count);
    *first = ImMin(size_t(ImMax((clip.Min.y - all.y) / height, 0.0f)), *end);
    return {all.x, all.y, all.width, height};
}

bool ui_scroll_to_show(float top, float height) {
    ImGuiWindow *window = ImGui::GetCurrentWindow();
    ImRect rect = {window->Pos.x, top, window->Pos.x + 1, top + height};
    return ImGui::ScrollToRectEx(window, rect, ImGuiScrollFlags_KeepVisibleEdgeY).y != 0;
}

bool ui_follow_end() {
    const ImGuiWindow &window = *ImGui::GetCurrentWindow();
    float scroll = window.Scroll.y, *before = ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("scroll"));
    bool went_up = scroll < *before - 0.5f;
    *before = scroll;
    bool *follows = ui_get_flag("follows", true);
    *follows = scroll >= window.ScrollMax.y - 1 || (*follows && !went_up);
    if (*follows)
        ImGui::SetScrollY(window.DC.CursorMaxPos.y - window.DC.CursorStartPos.y);
    return *follows && !ImGui::IsAnyItemActive() && window.DC.CursorMaxPos.y > window.InnerRect.Max.y + 1;
}

ui_touch ui_area(const char *id, ui_rect rect, bool any_button) {
    ImGuiContext &context = *ImGui::GetCurrentContext();
    ImGuiID own = ImGui::GetID(id);
    ui_touch touch = {};
    bool was_held = context.ActiveId == own;
    if (ImGui::GetCurrentWindow()->SkipItems || !ImGui::ItemAdd(to_imgui(rect), own, nullptr, ImGuiItemFlags_NoNav))
        return touch;
    bool clicked = ImGui::ButtonBehavior(to_imgui(rect), own, &touch.hovered, &touch.held,
                                         any_button ? ImGuiButtonFlags_MouseButtonMask_ : 0);
    int button = ImGuiMouseButton_Middle; /* the first that is down, or has just come up */
    for (int each = button; each >= 0; each--)
        button = ImGui::IsMouseDown(each) || ImGui::IsMouseReleased(each) ? each : button;
    touch.button = cd_key(CD_KEY_MOUSE_LEFT + button);
    touch.pressed = touch.held && !was_held;
    touch.released = was_held && !touch.held;
    ImVec2 from = context.IO.MouseClickedPos[button], to = context.IO.MousePos; /* a flick moves and ends in a frame */
    float distance = ImMax(sqrtf(context.IO.MouseDragMaxDistanceSqr[button]), hypotf(to.x - from.x, to.y - from.y));
    touch.dragged = was_held && ImGui::IsMousePosValid() && distance > 4;
    touch.clicked = clicked && !touch.dragged;
    touch.double_clicked = touch.pressed && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    touch.rested = touch.hovered && !touch.held && ImGui::IsItemHovered(ImGuiHoveredFlags_DelayNormal);
    return touch;
}

void ui_tooltip(const char *text) {
    if (!text || !ImGui::BeginTooltip())
        return;
    draw_wrapped(text, 380);
    ImGui::EndTooltip();
}

void ui_paragraph(const char *text, uint32_t color) {
    ImGui::PushStyleColor(ImGuiCol_Text, packed(color));
    draw_wrapped(text, 0);
    ImGui::PopStyleColor();
}

bool ui_checkbox(const char *id, bool *value) {
    bool changed = ImGui::Checkbox(prepare(id, 0), value);
    ImGui::PopID();
    return changed;
}

bool ui_number(const char *id, float width, double *value, const ui_range *range) {
    char format[96];
    make_format(format, sizeof format, *value, range);
    bool bounded = range->min < range->max, changed;
    double min = bounded ? ImMax(range->min, -1e15) : -1e15, max = bounded ? ImMin(range->max, 1e15) : 1e15;
    const char *label = prepare(id, width);
    ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat;
    if (range->whole) {
        ImS64 whole = ImS64(*value), limits[] = {ImS64(min), ImS64(max)};
        changed =
            ImGui::DragScalar(label, ImGuiDataType_S64, &whole, float(range->speed), limits, limits + 1, format, flags);
        *value = changed ? double(whole) : *value;
    } else {
        changed = ImGui::DragScalar(label, ImGuiDataType_Double, value, float(range->speed), &min, &max, format, flags);
    }
    ui_rect rect = ui_get_last_rect();
    if (ImGui::IsItemHovered() && !ImGui::GetIO().WantTextInput)
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (range->mark)
        ui_fill_rect({rect.x, rect.y + 4, 2, rect.height - 8}, range->mark, 0);
    if (max - min <= 100)
        ui_fill_rect({rect.x + 3, rect.y + rect.height - 2,
                      (rect.width - 6) * float(ImClamp((*value - min) / (max - min), 0.0, 1.0)), 2},
                     UI_FADE(UI_ACCENT, 0xB0), 0);
    ImGui::PopID();
    return changed;
}

bool ui_slider(const char *id, float width, double *value, const ui_range *range) {
    char format[96];
    make_format(format, sizeof format, *value, range);
    const char *label = prepare(id, width);
    ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat;
    double number = std::isfinite(*value) ? *value : range->min, before = number;
    ImGui::PushStyleColor(ImGuiCol_SliderGrab, 0u); /* it would hide the number, so a bar takes its place */
    ImGui::PushStyleColor(ImGuiCol_SliderGrabActive, 0u);
    if (range->whole) {
        ImS64 whole = ImS64(number), limits[] = {ImS64(range->min), ImS64(range->max)};
        ImGui::SliderScalar(label, ImGuiDataType_S64, &whole, limits, limits + 1, format, flags);
        number = double(whole);
    } else {
        ImGui::SliderScalar(label, ImGuiDataType_Double, &number, &range->min, &range->max, format, flags);
    }
    ImGui::PopStyleColor(2);
    ImGui::PopID();
    ui_rect bar = ui_get_last_rect();
    bar.width *= float(ImClamp((number - range->min) / (range->max - range->min), 0.0, 1.0));
    if (!ImGui::TempInputIsActive(ImGui::GetItemID()))
        ui_fill_rect(bar, UI_FADE(UI_ACCENT, 0x58), ImGui::GetStyle().FrameRounding);
    bool changed = number != before && std::isfinite(number);
    *value = changed ? number : *value;
    return changed;
}

bool ui_color(const char *id, float width, float srgb[3]) {
    ImGuiColorEditFlags flags = ImGuiColorEditFlags_NoAlpha | ImGuiColorEditFlags_NoTooltip |
                                ImGuiColorEditFlags_NoDragDrop | ImGuiColorEditFlags_NoSidePreview |
                                ImGuiColorEditFlags_NoSmallPreview | ImGuiColorEditFlags_NoOptions |
                                ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR;
    if (ImGui::ColorButton(prepare(id, width), {srgb[0], srgb[1], srgb[2], 1}, flags, {resolve(width), UI_ROW}))
        ui_open_popup("picker");
    bool changed = false;
    if (ui_begin_popup("picker")) {
        ImGui::SetNextItemWidth(240);
        changed =
            ImGui::ColorPicker3("##", srgb, flags | ImGuiColorEditFlags_DisplayRGB | ImGuiColorEditFlags_DisplayHex);
        ui_end_popup();
    }
    ImGui::PopID();
    return changed;
}

bool ui_begin_choice(const char *id, float width, const char *text) {
    ImVec2 at = ImGui::GetCursorScreenPos();
    float right = at.x + resolve(width), middle = at.y + UI_ROW / 2;
    ImGuiWindow *window = ImGui::GetCurrentWindow();
    bool open = ImGui::BeginCombo(prepare(id, width), "", ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
    ImGuiWindow *list = ImGui::GetCurrentWindow();
    ImGui::GetCurrentContext()->CurrentWindow = window; /* the text belongs to the closed box */
    const ui_point arrow[] = {{right - 16, middle - 2}, {right - 12, middle + 2}, {right - 8, middle - 2}};
    ui_draw_text({at.x + 7, at.y, right - at.x - 26, UI_ROW}, text, UI_TEXT, 0);
    ui_draw_lines(arrow, 3, UI_DIM, 1.5f);
    ImGui::GetCurrentContext()->CurrentWindow = list;
    if (!open)
        ImGui::PopID();
    return open;
}

bool ui_blank_option(uint64_t number, float width, float height, bool chosen, ui_rect *rect) {
    ui_push_id(number);
    ImVec2 at = ImGui::GetCursorScreenPos();
    *rect = {at.x, at.y, ImMax(ImGui::GetContentRegionAvail().x, width), height};
    bool picked = ImGui::Selectable("##", chosen, 0, {rect->width, height});
    ImGui::PopID();
    return picked;
}

bool ui_option(uint64_t number, const char *text, bool chosen) {
    ui_rect rect;
    bool picked = ui_blank_option(number, ImMin(ui_measure_text(text, 0), 320.0f), FONT_SIZE + 2, chosen, &rect);
    ui_draw_text(rect, text, UI_TEXT, 0);
    return picked;
}

void ui_end_choice() {
    if (ImGui::IsKeyPressed(ImGuiKey_Escape))
        ImGui::CloseCurrentPopup();
    ImGui::EndCombo();
    ImGui::PopID();
}

ui_typing ui_text_field(const char *id, float width, char *text, size_t size, const char *hint, bool takes_focus) {
    if (takes_focus)
        ImGui::SetKeyboardFocusHere();
    ui_typing typing = {};
    const char *label = prepare(id, width);
    ImVector<char> shaped; /* ImGui shows the letters one by one, which is only kept while they are edited */
    bool is_shaped = ImGui::GetActiveID() != ImGui::GetID(label) && copy_shaped(shaped, text);
    ImGui::PushStyleColor(ImGuiCol_Text, is_shaped ? 0 : packed(UI_TEXT));
    typing.changed = ImGui::InputTextWithHint(label, hint, text, size, ImGuiInputTextFlags_AutoSelectAll);
    typing.left = ImGui::IsItemDeactivated();
    ImGui::PopStyleColor();
    ui_rect box = ui_get_last_rect();
    if (is_shaped)
        ui_draw_text({box.x + 7, box.y, box.width - 14, box.height}, text, UI_TEXT, 0);
    ImGui::PopID();
    return typing;
}

bool ui_text_box(const char *id, char *text, size_t size) {
    const int most_lines = 6; /* more scroll */
    int lines = 1;
    for (const char *at = text; *at && lines < most_lines; at++)
        lines += *at == '\n';
    ImVec2 box = {resolve(0), UI_ROW + FONT_SIZE * float(ImMax(lines, 2) - 1)};
    bool changed = ImGui::InputTextMultiline(prepare(id, 0), text, size, box);
    ImGui::PopID();
    return changed;
}
