/* Plugins in a document: rebuilding them, and playing. */
#include "workshop.h"

#define FIELD(type, component, name) (*(type *)get_field(doc->world, component, name))

static const cd_component_type *get_type(uint32_t index) {
    return cd_plugin_get_type(plugins[0], index);
}

/* The cart has a mover with every field set, and a prefab's instance has one with its own speed. */
static cd_component build_level(void) {
    build_plugin(1);
    open_scene(NULL);
    import(write_cart());
    cd_component mover = add(doc->selected, get_type(0));
    cd_object gem = create(PRESET_CUBE, "gem", CD_NO_OBJECT);
    cd_component lamp = add(gem, get_type(1));
    cd_material paint =
        cd_mesh_renderer_get_material(doc->assets, find_data(doc->world, find("body"), &cd_mesh_renderer_type), 0);
    assert_true(set_field(mover, "speed", &(float){2.5F}) && set_field(mover, "count", &(int32_t){4}) &&
                set_field(mover, "mood", &(int32_t){1}) && set_field(mover, "label", "50%s") &&
                set_field(mover, "target", &gem) && set_field(mover, "partner", &lamp) &&
                set_field(mover, "paint", &paint) && set_field(mover, "stops", &(cd_list){(float[]){3, 4}, 2}));
    cd_component inner = add(create(PRESET_EMPTY, "drone", CD_NO_OBJECT), get_type(0));
    assert_true(set_field(inner, "label", "of the prefab") && edit_make_prefab(doc, scratch_path("drone.scene.json")));
    assert_true(set_field(inner, "speed", &(float){6}));
    return mover;
}

static void assert_values_stayed(void) {
    cd_component mover = cd_component_get(doc->world, find("cart.gltf"), get_type(0));
    cd_component inner = cd_component_get(doc->world, find("drone"), get_type(0));
    cd_list stops = FIELD(cd_list, mover, "stops");
    assert_true(FIELD(double, mover, "speed") == 2.5 && FIELD(float, mover, "glow") == 7 &&
                FIELD(int32_t, mover, "mood") == 0);
    assert_string_equal(get_field(doc->world, mover, "label"), "50%s");
    assert_true(stops.count == 2 && ((const float *)stops.items)[1] == 4);
    assert_int_equal(FIELD(cd_object, mover, "target").id, find("gem").id);
    assert_int_equal(FIELD(cd_component, mover, "partner").id,
                     cd_component_get(doc->world, find("gem"), &cd_light_type).id);
    assert_string_equal(cd_asset_get_name(doc->assets, FIELD(cd_material, mover, "paint").id), "plain");
    assert_true(FIELD(double, inner, "speed") == 6);
    assert_string_equal(get_field(doc->world, inner, "label"), "of the prefab");
    size_t count;
    free(cd_prefab_list_differences(doc->world, find("drone"), &count, &error));
    assert_int_equal(count, 1);
}

static void a_rebuild_keeps_fields_by_name_and_the_history(void **state) {
    (void)state;
    cd_component mover = build_level();
    assert_true(edit_remove_component(doc, cd_component_get(doc->world, find("gem"), get_type(1))));
    history_seal(doc);
    assert_true(set_field(mover, "speed", &(float){99}));
    build_plugin(2);
    assert_true(FIELD(double, mover, "speed") == 99);
    undo();
    undo();
    assert_values_stayed();
    assert_false(cd_object_find(doc->world, CD_NO_OBJECT, "woken by 1").id ||
                 cd_object_find(doc->world, CD_NO_OBJECT, "woken by 2").id);
    assert_string_equal(complaints, "");
}

static void a_scene_of_an_earlier_build_opens_with_a_warning(void **state) {
    (void)state;
    build_level();
    free(save_text());
    build_plugin(2);
    open_scene(scratch_path("level.scene.json"));
    assert_values_stayed();
    assert_non_null(strstr(complaints, "level.scene.json: mover: the stored \"count\" is left out"));
}

static void components_wait_for_a_plugin_that_comes_later(void **state) {
    (void)state;
    build_level();
    free(save_text());
    close_scene(NULL);
    open_scene(scratch_path("level.scene.json"));
    cd_component waiting = get_component_at(doc->world, find("cart.gltf"), 2);
    assert_string_equal(cd_component_get_type_name(doc->world, waiting), "mover");
    assert_non_null(strstr(cd_component_get_stored(doc->world, waiting), "\"speed\":2.5"));
    build_plugin(2);
    assert_null(cd_component_get_stored(doc->world, waiting));
    assert_values_stayed();
}

static void a_plugin_that_fails_leaves_the_scene_whole(void **state) {
    (void)state;
    build_level();
    char *before = save_text(), *bytes = read_saved(scratch_path("game.so"));
    size_t size = cd_system_examine_file(scratch_path("game.so")).size;
    assert_ok(cd_system_write_file(scratch_path("half.so"), bytes, size / 2, &error) &&
                  cd_system_write_file(scratch_path("twin.so"), bytes, size, &error),
              error);
    free(bytes);
    assert_null(cd_plugin_load(scratch_path("half.so"), &error));
    assert_error(error, CD_ERROR_FORMAT, "half.so: it is not a shared library, or is cut short");
    cd_plugin *twin = cd_plugin_load(scratch_path("twin.so"), &error);
    assert_false(document_take_plugin(doc, twin, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "twin.so: another component type is named \"mover\"");
    cd_plugin_destroy(twin);
    assert_saves_as(before);
}

static cd_world *play(void) {
    assert_ok(document_play(doc, &error) && document_wake(doc->played, plugins, &error) &&
                  cd_world_update(doc->played->world, 0.5, &error),
              error);
    return doc->played->world;
}

static void saving_writes_the_same_bytes_during_play_and_after_it(void **state) {
    (void)state;
    cd_component mover = build_level();
    cd_material paint = FIELD(cd_material, mover, "paint");
    import("builtin:lights");
    char *before = save_text();
    select_only(doc, find("wheel"));
    cd_world *world = play();
    cd_material_desc desc;
    assert_string_equal(cd_object_get_name(world, doc->played->selected), "wheel");
    assert_true(edit_delete(doc->played));
    assert_true(cd_object_find(world, CD_NO_OBJECT, "woken by 1").id && !cd_object_find(world, CD_NO_OBJECT, "gem").id);
    assert_true(cd_object_get_world_position(world, cd_object_find(world, CD_NO_OBJECT, "cart.gltf")).x == 1.25);
    assert_saves_as(copy_text(before));
    assert_true(cd_material_get(doc->assets, paint, &desc, NULL) && desc.roughness == 0.125F);
    document_stop(doc);
    document_sweep(doc);
    assert_false(history_is_unsaved(doc));
    assert_saves_as(before);
}

static void a_rebuild_during_play_runs_the_new_code(void **state) {
    (void)state;
    build_level();
    cd_world *world = play();
    build_plugin(2);
    assert_ok(cd_world_update(world, 0.5, &error), error);
    assert_true(cd_object_find(world, CD_NO_OBJECT, "woken by 2").id);
    assert_true(cd_object_get_world_position(world, cd_object_find(world, CD_NO_OBJECT, "cart.gltf")).x == 5);
    document_stop(doc);
    assert_values_stayed();
}

static void a_game_finds_nothing_of_the_clipboard_and_labels_go_everywhere(void **state) {
    (void)state;
    open_scene(NULL);
    cd_object gem = create(PRESET_TRIGGER, "gem", CD_NO_OBJECT);
    assert_true(edit_label(doc, 7));
    assert_ok(copy_selection(doc, &error), error);
    cd_world *world = play();
    document *played = doc->played;
    assert_int_equal(cd_object_find(world, CD_NO_OBJECT, "gem").id, played->selected.id);
    assert_int_equal(cd_component_find_all(world, CD_NO_OBJECT,
                                           &(cd_query){&cd_trigger_type, .search = CD_SEARCH_CHILDREN}, NULL, 0),
                     1);
    assert_int_equal(cd_object_get_label(world, played->selected), 7);
    assert_ok(document_lend_clipboard(doc, &error) && edit_paste(played), error);
    assert_int_equal(cd_object_get_label(world, cd_object_find(world, CD_NO_OBJECT, "gem (1)")), 7);
    assert_true(edit_label(played, 8));
    document_stop(doc);
    assert_true(edit_paste(doc));
    assert_true(cd_object_get_label(doc->world, gem) == 7 && cd_object_get_label(doc->world, find("gem (1)")) == 7);
    undo();
    undo();
    assert_int_equal(cd_object_get_label(doc->world, gem), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_rebuild_keeps_fields_by_name_and_the_history, close_scene),
        cmocka_unit_test_teardown(a_scene_of_an_earlier_build_opens_with_a_warning, close_scene),
        cmocka_unit_test_teardown(components_wait_for_a_plugin_that_comes_later, close_scene),
        cmocka_unit_test_teardown(a_plugin_that_fails_leaves_the_scene_whole, close_scene),
        cmocka_unit_test_teardown(saving_writes_the_same_bytes_during_play_and_after_it, close_scene),
        cmocka_unit_test_teardown(a_rebuild_during_play_runs_the_new_code, close_scene),
        cmocka_unit_test_teardown(a_game_finds_nothing_of_the_clipboard_and_labels_go_everywhere, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
