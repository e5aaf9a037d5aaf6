# Each examples/NAME.c is build/examples/NAME, on the public interface alone. Each bench/NAME.c is build/bench/NAME,
# and may reach inside the library. The targets are example_NAME and bench_NAME, and `tests` builds them all.
function(candela_add_programs folder prefix)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    foreach(source ${sources})
        cmake_path(GET source STEM name)
        add_executable(${prefix}_${name} EXCLUDE_FROM_ALL ${source})
        target_link_libraries(${prefix}_${name} PRIVATE ${ARGN})
        set_target_properties(${prefix}_${name} PROPERTIES
            OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
        add_dependencies(tests ${prefix}_${name})
    endforeach()
endfunction()

add_library(candela_internals INTERFACE)
target_include_directories(candela_internals INTERFACE src)
target_compile_definitions(candela_internals INTERFACE _GNU_SOURCE)
target_link_libraries(candela_internals INTERFACE candela candela_dependencies)

candela_add_programs(examples example -Wl,--as-needed candela_ui candela m) # only those with widgets load ImGui
candela_add_programs(bench bench candela_internals)
target_link_libraries(bench_formats PRIVATE assimp::assimp)
target_link_libraries(bench_fbx PRIVATE assimp::assimp)

add_library(example_plugin MODULE ${PROJECT_SOURCE_DIR}/examples/plugin/game.c)
target_include_directories(example_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(example_plugin PRIVATE m)
set_target_properties(example_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME game LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_dependencies(tests example_plugin)
