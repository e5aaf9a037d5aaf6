# Each tests/LAYER/test_NAME.c is one cmocka program, build/tests/LAYER_NAME. The other .c files of that
# folder, and those of support/, are its helpers.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
add_custom_target(tests)

add_library(test_environment INTERFACE)
target_include_directories(test_environment INTERFACE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_environment INTERFACE _GNU_SOURCE)
target_link_libraries(test_environment INTERFACE candela candela_dependencies PkgConfig::cmocka)

file(GLOB helpers CONFIGURE_DEPENDS */*.c)
list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$|/editor/[^/]*$")
add_library(test_helpers STATIC ${helpers})
target_link_libraries(test_helpers PUBLIC test_environment)

file(GLOB programs CONFIGURE_DEPENDS */test_*.c)
foreach(program ${programs})
    string(REGEX REPLACE ".*/([^/]+)/test_([^/]+)\\.c$" "\\1_\\2" name ${program})
    add_executable(${name} ${program})
    target_link_libraries(${name} PRIVATE test_helpers)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(tests ${name})
endforeach()

# The editor's documents need no window. Two builds of a plugin stand for one that is rebuilt.
foreach(build 1 2)
    add_library(plugin_${build} MODULE editor/programs/plugin.c)
    target_compile_definitions(plugin_${build} PRIVATE BUILD=${build})
    target_include_directories(plugin_${build} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    set_target_properties(plugin_${build} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
add_library(test_workshop STATIC editor/workshop.c)
target_compile_definitions(test_workshop PRIVATE CANDELA_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/tests")
target_link_libraries(test_workshop PUBLIC candela_documents test_helpers)
foreach(name history plugins prefabs random_edits)
    target_link_libraries(editor_${name} PRIVATE test_workshop)
    candela_offer_to_plugins(editor_${name})
    add_dependencies(editor_${name} plugin_1 plugin_2)
endforeach()

target_link_libraries(ui_widgets PRIVATE candela_ui)
target_link_libraries(ui_game PRIVATE candela_ui)

add_executable(fuzz_replay fuzz/programs/replay.c)
target_link_libraries(fuzz_replay PRIVATE test_helpers)
set_target_properties(fuzz_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(tests fuzz_replay)

add_library(mock_driver MODULE gpu/programs/mock_driver.c)
target_compile_definitions(mock_driver PRIVATE _GNU_SOURCE)
target_include_directories(mock_driver PRIVATE ${vulkan_INCLUDE_DIRS})
set_target_properties(mock_driver PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(gpu_other_devices mock_driver)

# ThreadSanitizer cannot see into a driver, so this test puts a stand-in where the engine calls the device.
foreach(name gpu_create gpu_destroy renderer_create renderer_destroy scene_create scene_destroy scene_apply view_state_create view_state_destroy
        renderer_draw renderer_finish)
    target_link_options(app_threads PRIVATE -Wl,--wrap=cd_${name})
endforeach()

target_link_options(render_bounds PRIVATE -Wl,--wrap=cd_buffer_place)

foreach(name user_shaders gpu_branches)
    target_compile_definitions(render_${name} PRIVATE CANDELA_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
endforeach()
