# Within another project, dependencies that it does not offer are installed as `make` installs them.
find_package(meshoptimizer CONFIG QUIET)
if(NOT meshoptimizer_FOUND AND NOT PROJECT_IS_TOP_LEVEL)
    find_program(CANDELA_MAKE NAMES gmake make REQUIRED)
    execute_process(COMMAND ${CANDELA_MAKE} -C ${PROJECT_SOURCE_DIR} deps COMMAND_ERROR_IS_FATAL ANY)
endif()
if(NOT PROJECT_IS_TOP_LEVEL AND EXISTS ${PROJECT_SOURCE_DIR}/.deps/environment.yml)
    list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.deps)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
foreach(module vulkan zlib libzstd jansson libpng libjpeg libwebpdecoder)
    pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
endforeach()

add_library(candela_dependencies INTERFACE)
# These are loaded at run time, so only their headers are needed.
foreach(header freetype2/ft2build.h harfbuzz/hb.h fribidi/fribidi.h)
    cmake_path(GET header PARENT_PATH folder)
    find_path(CANDELA_${folder}_HEADERS ${header} REQUIRED)
    target_include_directories(candela_dependencies SYSTEM INTERFACE ${CANDELA_${folder}_HEADERS}/${folder})
endforeach()
find_path(CANDELA_tiff_HEADERS tiffio.h REQUIRED)
find_path(CANDELA_avif_HEADERS avif/avif.h REQUIRED)
target_include_directories(candela_dependencies SYSTEM INTERFACE ${CANDELA_tiff_HEADERS} ${CANDELA_avif_HEADERS})
target_link_libraries(candela_dependencies INTERFACE
    PkgConfig::vulkan
    PkgConfig::zlib
    PkgConfig::libzstd
    PkgConfig::jansson
    PkgConfig::libpng
    PkgConfig::libjpeg
    PkgConfig::libwebpdecoder
    OpenEXR::OpenEXRCore
    meshoptimizer::meshoptimizer
    Threads::Threads
    ${CMAKE_DL_LIBS}
    m)

# Conda's compiler knows this folder, so CMake leaves it out of compile_commands.json, where other tools need it.
add_compile_options(-idirafter${vulkan_INCLUDEDIR})
