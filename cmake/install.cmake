# What `cmake --install` and `make package` lay out: the program, the headers, and the library in its shared form,
# which exports the public interface alone and spares its users from linking the dependencies.
include(GNUInstallDirs)

file(CONFIGURE OUTPUT shared.c CONTENT "#include <candela/error.h>\n") # CMake wants a source in every library
add_library(candela_shared SHARED ${PROJECT_BINARY_DIR}/shared.c)
target_link_libraries(candela_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,candela>")
set_target_properties(candela_shared PROPERTIES
    OUTPUT_NAME candela VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The Python package reads the headers, so the build folder has them where an installed tree does.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT candela.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@headers_from_pc@

Name: candela
Description: A real-time 3D engine on Vulkan
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lcandela
]])

install(TARGETS candela_cli candela_editor candela_shared)
install(TARGETS candela_import DESTINATION lib)
install(DIRECTORY include/candela TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/candela.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC)

# Only for a build on a conda environment, whose libraries and licences it gathers.
set(archive_name candela-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
add_custom_target(archive
    COMMAND ${CMAKE_COMMAND} -E rm -rf staging
    COMMAND ${CMAKE_COMMAND} --install . --prefix staging/${archive_name} --strip
    COMMAND ${vulkan_PREFIX}/bin/python ${PROJECT_SOURCE_DIR}/cmake/archive.py staging/${archive_name} ${archive_name}.tar.gz
    COMMAND ${CMAKE_COMMAND} -E rm -rf staging
    DEPENDS candela_cli candela_editor candela_shared
    VERBATIM)
