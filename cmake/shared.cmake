# The form of a library that users link, as libFILE.so and candela::NAME. It exports the public interface alone, and
# spares them from linking the dependencies. Further arguments are sources.
function(candela_add_shared target file name)
    file(CONFIGURE OUTPUT shared.c CONTENT "#include <candela/error.h>\n") # CMake wants a source in every library
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: cd_*; local: *; };\n")
    add_library(${target} SHARED ${PROJECT_BINARY_DIR}/shared.c ${ARGN})
    add_library(candela::${name} ALIAS ${target})
    target_link_options(${target} PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map")
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${file} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}) # before version 1, a minor one may change the ABI
endfunction()

# A plugin calls the copy of the library that is in the program, so the program holds all of it, and exports its public
# interface and nothing else.
function(candela_offer_to_plugins target)
    set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE_candela WHOLE_ARCHIVE)
    target_link_options(${target} PRIVATE "LINKER:--export-dynamic-symbol=cd_*")
endfunction()
