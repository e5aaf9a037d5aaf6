# The widgets of candela/ui.h, on the public interface and Dear ImGui. The editor links the static form, for the
# private headers in ui/ too.
find_library(CANDELA_IMGUI imgui REQUIRED)

file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS ui/*.c ui/*.cpp)
add_library(candela_ui STATIC ${ui_sources})
target_include_directories(candela_ui PRIVATE include)
target_link_libraries(candela_ui INTERFACE candela ${CANDELA_IMGUI} m)
set_target_properties(candela_ui PROPERTIES C_EXTENSIONS OFF OUTPUT_NAME candela-ui)
candela_embed_font(candela_ui ui_font IBMPlexSans-Regular)
candela_embed_font(candela_ui ui_font IBMPlexSans-SemiBold)

candela_add_shared(candela_ui_shared candela-ui ui $<TARGET_OBJECTS:candela_ui>)
set_target_properties(candela_ui_shared PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
target_link_libraries(candela_ui_shared PUBLIC candela_shared PRIVATE ${CANDELA_IMGUI} m)
