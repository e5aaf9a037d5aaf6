# The import program, which the library runs as a child. It lies in lib/, since users never call it.
find_package(assimp CONFIG REQUIRED)
find_library(CANDELA_DRACO draco REQUIRED)

file(GLOB importer_sources CONFIGURE_DEPENDS src/asset/importer/*.c src/asset/importer/*.cpp)
add_executable(candela_import ${importer_sources} src/asset/xml/xml.c)
target_include_directories(candela_import PRIVATE src)
target_link_libraries(candela_import PRIVATE assimp::assimp ${CANDELA_DRACO} PkgConfig::jansson m)
# A sanitizer's shadow memory would not fit in the address space that the child is given.
target_compile_options(candela_import PRIVATE -fno-sanitize=all)
target_link_options(candela_import PRIVATE -fno-sanitize=all)
set_target_properties(candela_import PROPERTIES
    OUTPUT_NAME candela-import RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
