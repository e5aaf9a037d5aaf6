# The editor. Its documents are a library, so that tests can edit them without a window.
file(GLOB document_sources CONFIGURE_DEPENDS apps/editor/document/*.c apps/editor/labels.c)
add_library(candela_documents STATIC ${document_sources})
target_link_libraries(candela_documents PUBLIC candela_common)
set_target_properties(candela_documents PROPERTIES C_EXTENSIONS OFF)

file(GLOB_RECURSE editor_sources CONFIGURE_DEPENDS apps/editor/*.c)
list(REMOVE_ITEM editor_sources ${document_sources})
add_executable(candela_editor ${editor_sources})
target_link_libraries(candela_editor PRIVATE candela_ui candela_documents PkgConfig::jansson)
set_target_properties(candela_editor PROPERTIES OUTPUT_NAME candela-editor)
candela_embed_shaders(candela_editor apps/editor)
