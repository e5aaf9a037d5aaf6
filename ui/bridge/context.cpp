/* ImGui's life, its look, its input and its output. */
#include "shared.h"

#include <candela/system.h>

#include <cmath>
#include <cstring>

static_assert(sizeof(ui_vertex) == sizeof(ImDrawVert) && sizeof(ImDrawIdx) == sizeof(uint16_t) && IM_COL32_R_SHIFT == 0,
              "ImGui's vertices and indices are passed on as they are");

namespace {

struct frame {
    ImVector<ImDrawVert> vertices;
    ImVector<ImDrawIdx> indices;
    ImVector<ui_batch> batches;
};

const double SCRIPTED_FRAME = 1.0 / 60; /* seconds */

ImGuiContext *outer; /* the context from before ui_enter */

} // namespace

struct ui_context {
    ImGuiContext *imgui;
    cd_window *window;
    ui_textures textures;
    double time;
    int cursor;
    ImVec2 pointer;                 /* in pixels, as of the last frame */
    cd_event pressed[CD_KEY_COUNT]; /* the press of each key that ImGui holds to be down, or zeros */
    ImGuiStorage name_counts;
    frame now, before;
};

namespace {

ui_context &get_bridge() {
    return *static_cast<ui_context *>(ImGui::GetIO().UserData);
}

void set_style(ImGuiStyle &style) {
    const struct {
        uint32_t color;
        ImGuiCol uses[7];
    } palette[] = {
        {UI_TEXT, {ImGuiCol_Text, ImGuiCol_InputTextCursor}},
        {UI_DIM, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive}},
        {UI_BACKDROP, {ImGuiCol_MenuBarBg}},
        {UI_RAISED, {ImGuiCol_PopupBg}},
        {UI_FIELD, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_CheckboxSelectedBg}},
        {UI_HOVER,
         {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
          ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab}},
        {UI_CHOSEN, {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive}},
        {UI_ACCENT, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_NavCursor}},
        {UI_FADE(UI_ACCENT, 0x60), {ImGuiCol_TextSelectedBg}},
        {0x00000090, {ImGuiCol_ModalWindowDimBg}},
        {0, {ImGuiCol_ScrollbarBg}},
    };
    for (const auto &entry : palette)
        for (int i = 0; i == 0 || (i < IM_ARRAYSIZE(entry.uses) && entry.uses[i]); i++)
            style.Colors[entry.uses[i]] = ImColor(packed(entry.color));
    style.FontSizeBase = FONT_SIZE;
    style.WindowPadding = {10, 8};
    style.FramePadding = {7, (UI_ROW - FONT_SIZE) / 2};
    style.ItemSpacing = {8, UI_GAP};
    style.WindowMinSize = {1, 1};
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = 4;
    style.PopupRounding = style.ScrollbarRounding = 6;
    style.ScrollbarSize = 11;
    style.DisplaySafeAreaPadding = {0, 0};
    style.HoverDelayNormal = 0.5f;
}

void add_font(const unsigned char *data, int size) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.RasterizerMultiply = 1.15f; /* light strokes on dark look thin where they are blended in sRGB */
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<unsigned char *>(data), size, FONT_SIZE, &config);
    add_fallback_font();
}

ImGuiKey translate(int key) {
    static const ImGuiKey named[] = {ImGuiKey_Escape,    ImGuiKey_Enter,   ImGuiKey_Tab,        ImGuiKey_Backspace,
                                     ImGuiKey_Insert,    ImGuiKey_Delete,  ImGuiKey_RightArrow, ImGuiKey_LeftArrow,
                                     ImGuiKey_DownArrow, ImGuiKey_UpArrow, ImGuiKey_PageUp,     ImGuiKey_PageDown,
                                     ImGuiKey_Home,      ImGuiKey_End};
    static const ImGuiKey modifiers[] = {ImGuiMod_Shift, ImGuiMod_Ctrl, ImGuiMod_Alt, ImGuiMod_Super};
    if (key >= 'A' && key <= 'Z')
        return ImGuiKey(ImGuiKey_A + key - 'A');
    if (key >= '0' && key <= '9')
        return ImGuiKey(ImGuiKey_0 + key - '0');
    if (key >= CD_KEY_F1 && key < CD_KEY_F1 + 12)
        return ImGuiKey(ImGuiKey_F1 + key - CD_KEY_F1);
    if (key >= CD_KEY_ESCAPE && key <= CD_KEY_END)
        return named[key - CD_KEY_ESCAPE];
    if (key >= CD_KEY_SHIFT && key <= CD_KEY_SUPER)
        return modifiers[key - CD_KEY_SHIFT];
    return key == CD_KEY_SPACE ? ImGuiKey_Space : key == CD_KEY_KEYPAD_ENTER ? ImGuiKey_Enter : ImGuiKey_None;
}

void feed_key(ImGuiIO &io, cd_event event, bool down) {
    unsigned key = 0; /* C lets it hold values that C++ may not read as the enumeration */
    std::memcpy(&key, &event.key, sizeof key);
    if (key == CD_KEY_NONE || key >= CD_KEY_COUNT)
        return;
    get_bridge().pressed[event.key] = down ? event : cd_event{};
    if (event.key <= CD_KEY_MOUSE_MIDDLE)
        io.AddMouseButtonEvent(event.key - CD_KEY_MOUSE_LEFT, down);
    else
        io.AddKeyEvent(translate(event.character ? int(event.character) : event.key), down);
}

void feed(ImGuiIO &io, const cd_event &event, float scale) {
    if (event.kind == CD_EVENT_PRESS || event.kind == CD_EVENT_RELEASE)
        feed_key(io, event, event.kind == CD_EVENT_PRESS);
    else if (!std::isfinite(float(event.x) + float(event.y)))
        return;
    else if (event.kind == CD_EVENT_TEXT)
        io.AddInputCharacter(event.character);
    else if (event.kind == CD_EVENT_MOVE)
        io.AddMousePosEvent(float(event.x) / scale, float(event.y) / scale);
    else if (event.kind == CD_EVENT_LEAVE && !ImGui::IsAnyMouseDown())
        io.AddMousePosEvent(-FLT_MAX, -FLT_MAX);
    else if (event.kind == CD_EVENT_WHEEL)
        io.AddMouseWheelEvent(float(event.x), float(event.y));
}

/* A program may skip frames of input while it shows no UI, so the pointer and the keys also follow the input's state.
 */
void feed_frame(ImGuiIO &io, const cd_input &input, float scale) {
    ui_context &self = get_bridge();
    double x = input.x - input.moved_x, y = input.y - input.moved_y;
    if (hypot(x - self.pointer.x, y - self.pointer.y) > 0.5)
        feed(io, {CD_EVENT_MOVE, CD_KEY_NONE, 0, x, y}, scale);
    self.pointer = {float(input.x), float(input.y)};
    for (uint32_t i = 0; i < input.event_count; i++)
        feed(io, input.events[i], scale);
    for (const cd_event &press : self.pressed)
        if (!input.down[press.key])
            feed_key(io, press, false);
}

void drop_texture(ImTextureData *texture) {
    const ui_textures &textures = get_bridge().textures;
    if (texture->TexID)
        textures.drop(textures.user, texture->TexID);
    texture->SetTexID(ImTextureID_Invalid);
    texture->SetStatus(ImTextureStatus_Destroyed);
}

bool update_texture(ImTextureData *texture, cd_error *error) {
    if (texture->Status == ImTextureStatus_WantDestroy && texture->UnusedFrames > 0)
        drop_texture(texture);
    if (texture->Status != ImTextureStatus_WantCreate && texture->Status != ImTextureStatus_WantUpdates)
        return true;
    const ui_textures &textures = get_bridge().textures;
    uint64_t id = texture->TexID;
    bool ok = textures.update(textures.user, &id, texture->Width, texture->Height, texture->GetPixels(), error);
    texture->SetTexID(id);
    if (ok)
        texture->SetStatus(ImTextureStatus_OK);
    return ok;
}

template <typename item> void extend(ImVector<item> &to, const ImVector<item> &from) {
    to.resize(to.Size + from.Size);
    if (from.Size)
        memcpy(to.Data + to.Size - from.Size, from.Data, from.size_in_bytes());
}

template <typename item> bool differ(const ImVector<item> &a, const ImVector<item> &b) {
    return a.Size != b.Size || (a.Size && memcmp((const void *)a.Data, (const void *)b.Data, a.size_in_bytes()) != 0);
}

/* Most pixels are of plain shapes, and a CPU driver fills those several times as fast with no texture. */
void add_batches(frame &to, const ImDrawList &list, const ImDrawCmd &command, const ImDrawData &data) {
    ImVec2 scale = data.FramebufferScale, white = ImGui::GetIO().Fonts->TexUvWhitePixel;
    ImRect clip(command.ClipRect);
    clip.ClipWithFull({{0, 0}, data.DisplaySize});
    uint32_t left = lroundf(clip.Min.x * scale.x), top = lroundf(clip.Min.y * scale.y);
    uint32_t right = lroundf(clip.Max.x * scale.x), bottom = lroundf(clip.Max.y * scale.y);
    for (uint32_t i = 0; right > left && bottom > top && i < command.ElemCount; i += 3) {
        bool plain = true;
        for (uint32_t corner = 0; corner < 3; corner++) {
            ImVec2 uv = list.VtxBuffer[int(command.VtxOffset + list.IdxBuffer[int(command.IdxOffset + i + corner)])].uv;
            plain &= uv.x == white.x && uv.y == white.y;
        }
        if (i == 0 || to.batches.back().plain != plain) {
            to.batches.resize(to.batches.Size + 1);
            ui_batch &batch = *static_cast<ui_batch *>(memset(&to.batches.back(), 0, sizeof(ui_batch)));
            const uint32_t pixels[4] = {left, top, right - left, bottom - top};
            memcpy(batch.clip, pixels, sizeof pixels);
            batch.texture = command.GetTexID();
            batch.first_index = to.indices.Size + command.IdxOffset + i;
            batch.first_vertex = to.vertices.Size + command.VtxOffset;
            batch.plain = plain;
        }
        to.batches.back().index_count += 3;
    }
}

void use_clipboard() {
    ImGuiPlatformIO &platform = ImGui::GetPlatformIO();
    platform.Platform_GetClipboardTextFn = [](ImGuiContext *) { return cd_window_get_clipboard(get_bridge().window); };
    platform.Platform_SetClipboardTextFn = [](ImGuiContext *, const char *text) {
        cd_window_set_clipboard(get_bridge().window, text);
    };
}

const ImGuiMouseCursor cursors[] = {ImGuiMouseCursor_Arrow, ImGuiMouseCursor_TextInput, ImGuiMouseCursor_Hand,
                                    ImGuiMouseCursor_ResizeEW, ImGuiMouseCursor_ResizeNS};

} // namespace

ui_context *ui_create(cd_window *window, ui_textures textures) {
    ImGuiContext *before = ImGui::GetCurrentContext();
    ui_context *self = IM_NEW(ui_context){ImGui::CreateContext(), window, textures};
    ImGui::SetCurrentContext(before);
    ui_enter(self);
    ImGuiIO &io = ImGui::GetIO();
    io.UserData = self;
    io.ConfigErrorRecoveryEnableDebugLog = io.ConfigErrorRecoveryEnableAssert = false;
    io.IniFilename = io.LogFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    io.ConfigDragClickToInputText = true;
    io.ConfigInputTextCursorBlink = io.ConfigDebugHighlightIdConflicts = false;
    ImGui::GetCurrentContext()->ConfigNavWindowingKeyNext = ImGui::GetCurrentContext()->ConfigNavWindowingKeyPrev = 0;
    ImGui::GetCurrentContext()->ConfigNavWindowingWithGamepad = false;
    if (window)
        use_clipboard();
    set_style(ImGui::GetStyle());
    add_font(ui_font_IBMPlexSans_Regular, ui_font_IBMPlexSans_Regular_size);
    add_font(ui_font_IBMPlexSans_SemiBold, ui_font_IBMPlexSans_SemiBold_size);
    ui_leave();
    return self;
}

void ui_destroy(ui_context *context) {
    ui_enter(context);
    for (ImTextureData *texture : ImGui::GetIO().Fonts->TexList)
        drop_texture(texture);
    ImGui::DestroyContext();
    ui_leave();
    IM_DELETE(context);
}

void ui_enter(ui_context *context) {
    outer = ImGui::GetCurrentContext();
    ImGui::SetCurrentContext(context->imgui);
}

void ui_leave() {
    ImGui::SetCurrentContext(outer);
}

ImGuiID make_unique_id(const char *name, ImGuiID seed) {
    ImGuiID shared = ImHashData(name, strlen(name), seed);
    int order = (*get_bridge().name_counts.GetIntRef(shared))++;
    return ImHashData(&order, sizeof order, shared);
}

void ui_begin_frame(const cd_input *input, float scale) {
    ImGuiIO &io = ImGui::GetIO();
    ui_context &self = get_bridge();
    feed_frame(io, *input, scale);
    double now = self.window ? cd_system_get_seconds() : self.time + SCRIPTED_FRAME;
    io.DeltaTime = float(ImClamp(now - self.time, 1e-4, 1.0));
    self.time = now;
    self.name_counts.Data.resize(0);
    io.DisplaySize = {float(input->width) / scale, float(input->height) / scale};
    io.DisplayFramebufferScale = {scale, scale};
    ImGui::NewFrame();
    ImGui::GetCurrentContext()->DimBgRatio = 1; /* a fade would need frames of its own */
    ImGui::GetDrawListSharedData()->InitialFringeScale = 1 / scale;
}

bool ui_end_frame(ui_drawing *drawing, cd_error *error) {
    ui_context &self = get_bridge();
    ImGui::Render();
    int shape = IM_ARRAYSIZE(cursors) - 1;
    while (shape > 0 && cursors[shape] != ImGui::GetMouseCursor())
        shape--;
    if (self.window && shape != self.cursor) /* a game may have captured it */
        cd_window_set_cursor(self.window, cd_cursor(shape));
    self.cursor = shape;
    for (ImTextureData *texture : ImGui::GetPlatformIO().Textures)
        if (!update_texture(texture, error))
            return false;
    frame &now = self.now, &before = self.before;
    now.vertices.swap(before.vertices);
    now.indices.swap(before.indices);
    now.batches.swap(before.batches);
    now.vertices.Size = now.indices.Size = now.batches.Size = 0;
    const ImDrawData &data = *ImGui::GetDrawData();
    for (const ImDrawList *list : data.CmdLists) {
        for (const ImDrawCmd &command : list->CmdBuffer)
            add_batches(now, *list, command, data);
        extend(now.vertices, list->VtxBuffer);
        extend(now.indices, list->IdxBuffer);
    }
    *drawing = {reinterpret_cast<const ui_vertex *>(now.vertices.Data),
                now.indices.Data,
                size_t(now.vertices.size_in_bytes()),
                size_t(now.indices.size_in_bytes()),
                now.batches.Data,
                uint32_t(now.batches.Size),
                differ(now.vertices, before.vertices) || differ(now.batches, before.batches)};
    return true;
}

bool ui_has_queued_input() {
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
}

ui_pointer ui_get_pointer() {
    const ImGuiIO &io = ImGui::GetIO();
    return {{io.MousePos.x, io.MousePos.y},
            {io.MouseDelta.x, io.MouseDelta.y},
            io.MouseWheel,
            io.MouseDown[0],
            io.KeyShift,
            io.KeyCtrl,
            io.KeyAlt};
}

bool ui_is_pressed(int key, unsigned modifiers) {
    int wanted = (modifiers & UI_CONTROL ? ImGuiMod_Ctrl : 0) | (modifiers & UI_SHIFT ? ImGuiMod_Shift : 0);
    bool repeats = key >= CD_KEY_RIGHT && key <= CD_KEY_UP;
    /* A slow frame may also hold a modifier's later release, so the frame's events are undone back to the key's. */
    const ImVector<ImGuiInputEvent> &events = ImGui::GetCurrentContext()->InputEventsTrail;
    int held = ImGui::GetIO().KeyMods;
    for (int i = events.Size - 1; i >= 0; i--) {
        if (events[i].Type == ImGuiInputEventType_Key && events[i].Key.Key == translate(key))
            break;
        held ^= events[i].Type == ImGuiInputEventType_Key ? events[i].Key.Key & ImGuiMod_Mask_ : 0;
    }
    return held == wanted && ImGui::IsKeyPressed(translate(key), repeats);
}

bool ui_wants_pointer() {
    return ImGui::GetIO().WantCaptureMouse;
}

bool ui_is_typing() {
    return ImGui::GetIO().WantTextInput;
}

bool ui_is_busy() {
    return ImGui::IsAnyItemActive();
}

bool ui_has_popup() {
    return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

void ui_set_cursor(cd_cursor cursor) {
    ImGui::SetMouseCursor(cursors[cursor]);
}
