cmake_minimum_required(VERSION 3.25)
project(candela VERSION 0.2.0 LANGUAGES C CXX)

set(CANDELA_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(CANDELA_PROGRAMS "Build the command line and the editor, and offer to install" ${PROJECT_IS_TOP_LEVEL})
option(CANDELA_TESTS "Offer the tests, examples and benchmarks, which need cmocka" ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# A program's RPATH also serves the system's drivers, which would get our libdrm, xcb or zstd. A RUNPATH does not.
add_link_options(LINKER:--enable-new-dtags)
if(CANDELA_SANITIZE) # a report needs only line tables, which build faster than full debug information
    add_compile_options(-fsanitize=${CANDELA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
    add_link_options(-fsanitize=${CANDELA_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/shaders.cmake)
include(cmake/glsl.cmake)
include(cmake/fonts.cmake)
include(cmake/importer.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(REMOVE_ITEM library_sources ${importer_sources})
add_library(candela STATIC ${library_sources})
add_dependencies(candela candela_import)
target_include_directories(candela PUBLIC include PRIVATE src)
set_target_properties(candela candela_import PROPERTIES C_EXTENSIONS OFF)
# Only src/base/os/ may go beyond C17, in its syntax or in what the system's headers declare.
file(GLOB os_sources CONFIGURE_DEPENDS src/base/os/*.c)
file(GLOB_RECURSE portable_sources CONFIGURE_DEPENDS src/*.c apps/*.c)
list(REMOVE_ITEM portable_sources ${os_sources})
set_property(SOURCE ${portable_sources} PROPERTY COMPILE_OPTIONS -Wpedantic)
set_property(SOURCE ${os_sources} PROPERTY COMPILE_DEFINITIONS _GNU_SOURCE CD_DEPENDENCY_LIBRARIES="${vulkan_LIBDIR}")
set_property(SOURCE src/app/engine.c PROPERTY COMPILE_DEFINITIONS CD_VERSION="${PROJECT_VERSION}")
target_link_libraries(candela PRIVATE candela_dependencies)
candela_embed_shaders(candela src)
candela_embed_glsl(candela)
candela_embed_font(candela cd_font IBMPlexSans-Regular)
candela_embed_font(candela cd_font DejaVuSans)

# The form that users link. It exports the public interface alone, and spares them from linking the dependencies.
file(CONFIGURE OUTPUT shared.c CONTENT "#include <candela/error.h>\n") # CMake wants a source in every library
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: cd_*; local: *; };\n")
add_library(candela_shared SHARED ${PROJECT_BINARY_DIR}/shared.c)
add_library(candela::candela ALIAS candela_shared)
target_link_libraries(candela_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,candela>")
target_link_options(candela_shared PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map")
target_include_directories(candela_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(candela_shared PROPERTIES
    OUTPUT_NAME candela EXPORT_NAME candela VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}) # before version 1, a minor version may change the ABI

if(CANDELA_PROGRAMS OR CANDELA_TESTS)
    file(GLOB common_sources CONFIGURE_DEPENDS apps/common/*.c)
    add_library(candela_common STATIC ${common_sources})
    target_link_libraries(candela_common PUBLIC candela m)

    file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS apps/cli/*.c)
    add_executable(candela_cli ${cli_sources})
    target_link_libraries(candela_cli PRIVATE candela_common PkgConfig::jansson)
    set_target_properties(candela_cli PROPERTIES OUTPUT_NAME candela)

    include(cmake/editor.cmake)
    set_target_properties(candela_common candela_cli candela_editor PROPERTIES C_EXTENSIONS OFF)
    include(cmake/bindings.cmake)
    include(cmake/install.cmake)
endif()

if(CANDELA_TESTS)
    add_subdirectory(tests EXCLUDE_FROM_ALL)
    include(cmake/programs.cmake)
endif()
