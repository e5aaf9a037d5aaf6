# What `cmake --install` and `make package` lay out: the programs, the shared libraries with all that it takes to build
# on them, the Python package and the manual.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The build folder has the headers where an installed tree does, so that programs can be built on either.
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
file(CONFIGURE OUTPUT candela-ui.pc @ONLY CONTENT [[
Name: candela-ui
Description: Widgets for programs on Candela
Version: @PROJECT_VERSION@
Requires: candela = @PROJECT_VERSION@
Libs: -lcandela-ui
]])
# Source written for an earlier minor version still compiles, so a request for one finds this release.
write_basic_package_version_file(candela-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS candela_cli candela_editor)
install(TARGETS candela_shared candela_ui_shared EXPORT candela INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS candela_import DESTINATION lib)
install(DIRECTORY include/candela TYPE INCLUDE)
install(EXPORT candela NAMESPACE candela:: FILE candela-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/candela)
install(FILES ${PROJECT_BINARY_DIR}/candela-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/candela)
install(FILES ${PROJECT_BINARY_DIR}/candela.pc ${PROJECT_BINARY_DIR}/candela-ui.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${python_bindings} DESTINATION lib/candela)
install(DIRECTORY python/candela DESTINATION python PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
# The manual links to ../include, where the headers lie in the source tree.
file(RELATIVE_PATH headers_from_docs ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/doc)
file(CREATE_LINK ${headers_from_docs} ${PROJECT_BINARY_DIR}/doc/include SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/doc/include TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN __pycache__ EXCLUDE)

# Lays out a tree that stands alone, as staging/NAME, and packs it where an output is given. Only for a build on a
# conda environment, whose libraries and licences it gathers.
function(candela_add_tree target variant name)
    add_custom_target(${target}
        COMMAND ${CMAKE_COMMAND} -E rm -rf staging/${name}
        COMMAND ${CMAKE_COMMAND} --install . --prefix staging/${name} --strip
        COMMAND ${vulkan_PREFIX}/bin/python ${PROJECT_SOURCE_DIR}/cmake/archive.py ${variant} staging/${name} ${ARGN}
        DEPENDS candela_cli candela_editor candela_shared candela_ui_shared candela_bindings
        VERBATIM)
endfunction()

set(name candela-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
candela_add_tree(archive_full full ${name} ${name}.tar.gz)
candela_add_tree(archive_small small ${name}-small ${name}-small.tar.gz)
candela_add_tree(wheel_tree full wheel)
add_custom_target(archive COMMAND ${CMAKE_COMMAND} -E rm -rf staging)
add_dependencies(archive archive_full archive_small)
