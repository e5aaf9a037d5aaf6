# The editor.
file(GLOB_RECURSE editor_sources CONFIGURE_DEPENDS apps/editor/*.c)
add_executable(candela_editor ${editor_sources})
target_link_libraries(candela_editor PRIVATE candela_ui candela_common PkgConfig::jansson)
set_target_properties(candela_editor PROPERTIES OUTPUT_NAME candela-editor)
candela_embed_shaders(candela_editor apps/editor)
