/* GLFW's functions, found at run time, so that a program with no window needs no window system. */
#ifndef CD_APP_GLFW_H
#define CD_APP_GLFW_H

#include "base/os/compiler.h"

#include <candela/error.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// clang-format off
#define CD_GLFW_FUNCTIONS(X)                                                                                           \
    X(Init) X(InitHint) X(Terminate) X(GetError) X(GetPlatform) X(WindowHint) X(WindowHintString) X(CreateWindow)      \
    X(DestroyWindow) X(SetWindowUserPointer) X(GetWindowUserPointer) X(SetWindowTitle) X(GetWindowAttrib)              \
    X(GetWindowSize) X(GetFramebufferSize) X(GetWindowContentScale) X(PollEvents) X(WaitEventsTimeout)                 \
    X(PostEmptyEvent) X(GetKeyName) X(GetKey) X(SetInputMode) X(CreateStandardCursor) X(SetCursor)     \
    X(DestroyCursor) X(GetClipboardString) X(SetClipboardString) X(SetKeyCallback) X(SetCharCallback)                  \
    X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetCursorEnterCallback) X(SetScrollCallback)                   \
    X(SetDropCallback) X(SetWindowFocusCallback) X(SetWindowRefreshCallback) X(SetFramebufferSizeCallback)             \
    X(SetWindowCloseCallback) X(GetGamepadState) X(GetGamepadName) X(GetMonitors) X(GetMonitorPos) X(GetVideoMode)     \
    X(GetWindowPos) X(GetWindowMonitor) X(SetWindowMonitor)
// clang-format on

typedef struct cd_glfw {
#define CD_GLFW_MEMBER(name) CD_TYPEOF(glfw##name) * (name);
    CD_GLFW_FUNCTIONS(CD_GLFW_MEMBER)
    /* Those of the window system in use; glfw3native.h would need its headers. */
    void *(*GetDisplay)(void);
    uintptr_t (*GetWindow)(GLFWwindow *window);
} cd_glfw;

/* GLFW is started by the first to take it, and ends when the last has left it. */
const cd_glfw *cd_glfw_take(cd_error *error);
void cd_glfw_leave(void);
/* Why GLFW's last call failed. */
const char *cd_glfw_get_reason(void);

#endif
