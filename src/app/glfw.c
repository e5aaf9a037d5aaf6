#include "app/glfw.h"

#include "base/error.h"
#include "base/os/environ.h"
#include "base/os/library.h"

#define LIBRARY "libglfw.so.3"

/* GLFW's own state is global too, and belongs to the main thread. */
static cd_glfw glfw;
static uint32_t users;

static bool find(void *library, const char *name, void *member, cd_error *error) {
    cd_library_function **function = member;
    *function = cd_library_get_function(library, name);
    return *function || cd_fail(error, CD_ERROR_UNSUPPORTED, LIBRARY " has no %s; Candela needs GLFW 3.4", name);
}

static bool load(bool x11, cd_error *error) {
    static const struct {
        const char *name;
        void *member;
    } functions[] = {
#define ENTRY(name) {"glfw" #name, &glfw.name},
        CD_GLFW_FUNCTIONS(ENTRY)};
    void *library = cd_library_load(LIBRARY, error);
    bool ok = library && find(library, x11 ? "glfwGetX11Display" : "glfwGetWaylandDisplay", &glfw.GetDisplay, error) &&
              find(library, x11 ? "glfwGetX11Window" : "glfwGetWaylandWindow", &glfw.GetWindow, error);
    for (size_t i = 0; ok && i < sizeof functions / sizeof *functions; i++)
        ok = find(library, functions[i].name, functions[i].member, error);
    return ok;
}

/* Where there are both, X11 is taken: Candela's own CPU driver cannot present to Wayland. */
static bool start(cd_error *error) {
    bool x11 = cd_environ_has("DISPLAY");
    if (!x11 && !cd_environ_has("WAYLAND_DISPLAY"))
        return cd_fail(error, CD_ERROR_NO_DISPLAY, "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set");
    if (!load(x11, error))
        return false;
    glfw.InitHint(GLFW_PLATFORM, x11 ? GLFW_PLATFORM_X11 : GLFW_PLATFORM_WAYLAND);
    return glfw.Init() || cd_fail(error, CD_ERROR_NO_DISPLAY, "there is no display: %s", cd_glfw_get_reason());
}

const cd_glfw *cd_glfw_take(cd_error *error) {
    if (users == 0 && !start(error))
        return NULL;
    users++;
    return &glfw;
}

void cd_glfw_leave(void) {
    if (--users == 0)
        glfw.Terminate();
}

const char *cd_glfw_get_reason(void) {
    const char *reason = NULL;
    glfw.GetError(&reason);
    return reason ? reason : "GLFW gives no reason";
}
