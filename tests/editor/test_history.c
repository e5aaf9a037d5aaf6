/* The editor's undo, on a document without a window. */
#include "workshop.h"

static int open_lights(void **state) {
    (void)state;
    open_scene("builtin:lights");
    return 0;
}

static void set_count(uint32_t count) {
    cd_light_ring ring = *(const cd_light_ring *)cd_component_get_data(doc->world, doc->ring);
    ring.count = count;
    assert_true(edit_component(doc, doc->ring, NULL, &ring));
    document_settle(doc);
    assert_int_equal(doc->lights.count, count);
}

static void move_in_history(bool redo, size_t light_count) {
    assert_ok(history_move(doc, redo, &error), error);
    document_settle(doc);
    assert_int_equal(doc->lights.count, light_count);
}

static cd_object get_light(size_t index) {
    return cd_component_get_object(doc->world, doc->lights.items[index]);
}

static void move_light(size_t index, double x) {
    move_to(get_light(index), (cd_vec3){x, 0, 0});
}

static void lights_that_a_ring_removes_come_back_with_their_edits_and_children(void **state) {
    (void)state;
    cd_object lights[32];
    for (size_t i = 0; i < 32; i++)
        lights[i] = get_light(i);
    cd_object child = cd_object_create(doc->world, &(cd_object_desc){"shade", .parent = lights[20]}, &error);
    move_light(20, 77);
    move_light(2, 55);
    set_count(10); /* one drag of the slider */
    set_count(40);
    set_count(4);
    assert_false(document_has(doc, child));
    for (int round = 0; round < 2; round++) {
        move_in_history(false, 32);
        for (size_t i = 0; i < 32; i++)
            assert_int_equal(get_light(i).id, lights[i].id);
        assert_true(document_has(doc, child));
        assert_true(cd_object_get_transform(doc->world, lights[20]).position.x == 77);
        assert_true(cd_object_get_transform(doc->world, lights[2]).position.x == 55);
        move_in_history(true, 4);
    }
}

static void an_edit_of_a_light_that_a_ring_added_can_be_redone(void **state) {
    (void)state;
    set_count(36);
    move_light(35, 66);
    move_in_history(false, 36);
    move_in_history(false, 32);
    move_in_history(true, 36);
    move_in_history(true, 36);
    assert_true(cd_object_get_transform(doc->world, get_light(35)).position.x == 66);
}

static void the_lights_of_an_added_ring_go_and_come_with_it(void **state) {
    (void)state;
    cd_object holder = cd_object_create(doc->world, &(cd_object_desc){"holder"}, &error);
    add(holder, &cd_light_ring_type);
    for (int round = 0; round < 2; round++) {
        move_in_history(false, 32);
        assert_false(cd_object_get_first_child(doc->world, holder).id);
        move_in_history(true, 64);
        assert_ok(cd_world_update(doc->world, 0, &error), error);
    }
}

static void layers_and_the_main_camera_are_undone_and_redone(void **state) {
    (void)state;
    cd_world *world = doc->world;
    cd_object before = cd_world_get_main_camera(world), eye = cd_object_create(world, &(cd_object_desc){"eye"}, &error);
    assert_ok(cd_component_add(world, eye, &cd_camera_type, NULL, &error).id, error);
    select_only(doc, eye);
    assert_true(edit_layers(doc, 6, UINT32_MAX) && edit_main_camera(doc, eye, true));
    undo();
    move_in_history(false, 32);
    assert_true(cd_object_get_layers(world, eye) == 0 && cd_world_get_main_camera(world).id == before.id);
    redo();
    move_in_history(true, 32);
    assert_true(cd_object_get_layers(world, eye) == 6 && cd_world_get_main_camera(world).id == eye.id);
}

static void *get_data(cd_object object, const cd_component_type *type) {
    return cd_component_get_data(doc->world, cd_component_get(doc->world, object, type));
}

static void remove_and_undo(cd_object object, const cd_component_type *type) {
    history_seal(doc);
    assert_true(edit_remove_component(doc, cd_component_get(doc->world, object, type)));
    undo();
    assert_non_null(get_data(object, type));
}

static void zeros_survive_undo_and_duplication(void **state) {
    (void)state;
    cd_object lamp = cd_object_create(doc->world, &(cd_object_desc){"lamp"}, &error);
    assert_ok(add_exactly(doc->world, lamp, &cd_light_type, &(cd_light){0}, &error).id, error);
    remove_and_undo(lamp, &cd_light_type);
    cd_object both[] = {lamp, cd_object_instantiate(doc->world, lamp, CD_NO_OBJECT, &error)};
    for (int i = 0; i < 2; i++) {
        const cd_light *light = get_data(both[i], &cd_light_type);
        assert_true(light->intensity == 0 && light->color.r == 0 && light->outer_angle == 0);
    }
}

static void every_type_can_be_added_undone_and_redone(void **state) {
    (void)state;
    const cd_component_type *type;
    uint32_t count = 0;
    for (; (type = cd_world_get_type(doc->archive, count)); count++) {
        cd_object holder = cd_object_create(doc->world, &(cd_object_desc){type->name}, &error);
        add(holder, type);
        document_settle(doc);
        assert_ok(history_move(doc, false, &error), error);
        assert_null(get_data(holder, type));
        assert_ok(history_move(doc, true, &error), error);
        assert_non_null(get_data(holder, type));
    }
    assert_true(count > 20);
}

static void reopen(const char *path) {
    assert_ok(document_save(doc, path, &error), error);
    open_scene(path);
}

static void instances_of_a_prefab_stay_instances(void **state) {
    (void)state;
    cd_world *world = doc->world;
    cd_object source = cd_object_create(world, &(cd_object_desc){"torch"}, &error);
    cd_object_create(world, &(cd_object_desc){"flame", source}, &error);
    const char *path = scratch_path("torch.scene.json");
    assert_ok(cd_object_save(world, source, path, &error) && cd_object_destroy(world, source, &error), error);
    cd_object first = cd_prefab_instantiate(world, path, CD_NO_OBJECT, &error);
    select_only(doc, first);
    assert_true(edit_duplicate(doc));
    cd_object second = doc->selected;
    assert_ok(cd_object_set_name(world, second, "copy", &error), error);
    undo();
    redo();
    remove_and_undo(first, &cd_prefab_type);
    select_only(doc, cd_object_get_first_child(world, first));
    assert_true(edit_delete(doc));
    reopen(scratch_path("hall.scene.json"));
    first = cd_object_find(doc->world, CD_NO_OBJECT, "torch");
    second = cd_object_find(doc->world, CD_NO_OBJECT, "copy");
    assert_true(get_data(first, &cd_prefab_type) && get_data(second, &cd_prefab_type));
    assert_true(!cd_object_find(doc->world, first, "flame").id && cd_object_find(doc->world, second, "flame").id);
}

static void a_scene_that_is_opened_keeps_its_clock(void **state) {
    (void)state;
    assert_ok(cd_world_set_clock(doc->world, (cd_clock){12, 0.5, 0.01}, &error), error);
    reopen(scratch_path("clock.scene.json"));
    cd_clock clock = cd_world_get_clock(doc->world);
    assert_true(clock.time == 12 && clock.scale == 0.5 && clock.fixed_step == 0.01);
}

static void edits_to_a_ring_s_lamps_are_undone_and_survive_saving(void **state) {
    (void)state;
    char *before = save_text();
    assert_true(edit_enable_component(doc, doc->ring, false));
    cd_component ring =
        cd_component_get(doc->world, cd_component_get_object(doc->world, doc->ring), &cd_light_ring_type);
    assert_true(set_field(ring, "count", &(uint32_t){8}) && edit_enable_component(doc, ring, true));
    document_settle(doc);
    assert_true(set_field(doc->lights.items[3], "intensity", &(float){70}));
    move_light(4, 9);
    char *edited = save_text();
    while (history_peek(doc, false))
        undo();
    assert_saves_as(before);
    while (history_peek(doc, true))
        redo();
    reopen(scratch_path("level.scene.json"));
    assert_saves_as(edited);
}

static void a_refused_edit_leaves_no_step_and_keeps_what_can_be_redone(void **state) {
    (void)state;
    move_light(1, 5);
    undo();
    char *before = save_text();
    assert_false(set_field(doc->lights.items[0], "intensity", &(float){-1}));
    assert_non_null(strstr(complaints, "intensity"));
    select_only(doc, get_light(0));
    select_also(doc, get_light(2));
    assert_false(edit_parent(doc, get_light(2), CD_NO_OBJECT)); /* the first moves, and the second cannot */
    assert_null(history_peek(doc, false));
    assert_string_equal(history_peek(doc, true), "Move");
    assert_false(history_is_unsaved(doc));
    assert_saves_as(before);
}

static void several_objects_are_edited_together_and_their_copies_get_names(void **state) {
    (void)state;
    cd_object left = create(PRESET_PARTICLES, "fire", CD_NO_OBJECT);
    cd_component own = cd_component_get(doc->world, left, &cd_particles_type);
    assert_true(edit_duplicate(doc) && set_field(own, "wind", &(cd_vec3){1, 2, 3}));
    select_also(doc, find("fire (1)"));
    assert_true(set_field(own, "wind", &(cd_vec3){1, 9, 3}));
    const cd_particles *other = get_data(find("fire (1)"), &cd_particles_type);
    assert_true(other->wind.x == 0 && other->wind.y == 9 && other->wind.z == 0);
    assert_ok(copy_selection(doc, &error), error);
    assert_true(edit_delete(doc));
    undo();
    assert_true(edit_paste(doc));
    assert_true(is_selected(doc, find("fire (2)")) && is_selected(doc, find("fire (3)")) && !is_selected(doc, left));
}

static void a_material_that_is_chosen_after_a_variant_shows(void **state) {
    (void)state;
    import(write_cart());
    cd_object cart = doc->selected;
    cd_component renderer = cd_component_get(doc->world, find("wheel"), &cd_mesh_renderer_type);
    const cd_mesh_renderer *wheel = cd_component_get_data(doc->world, renderer);
    cd_material plain = cd_mesh_renderer_get_material(doc->assets, wheel, 0);
    assert_true(set_field(cd_component_get(doc->world, cart, &cd_variants_type), "chosen", &(int32_t){0}));
    assert_string_equal(cd_asset_get_name(doc->assets, cd_mesh_renderer_get_material(doc->assets, wheel, 0).id), "red");
    assert_true(set_field(renderer, "material", &plain));
    assert_int_equal(cd_mesh_renderer_get_material(doc->assets, wheel, 0).id, plain.id);
    undo();
    assert_int_not_equal(cd_mesh_renderer_get_material(doc->assets, wheel, 0).id, plain.id);
}

static void a_part_leads_to_its_model_under_any_name_and_an_object_drops_to_the_floor(void **state) {
    (void)state;
    import(write_cart());
    cd_object cart = doc->selected;
    assert_true(edit_duplicate(doc));
    select_also(doc, cart);
    assert_true(edit_group(doc));
    assert_int_equal(find_whole(doc->world, find("wheel")).id, cart.id);
    assert_true(edit_name(doc, cart, "wagon"));
    assert_int_equal(find_whole(doc->world, find("wheel")).id, cart.id);
    move_to(create(PRESET_CUBE, "table", CD_NO_OBJECT), (cd_vec3){30, 2, 0});
    move_to(create(PRESET_CUBE, "box", CD_NO_OBJECT), (cd_vec3){30.25, 9, 0});
    assert_true(edit_drop(doc));
    assert_double_equal(cd_object_get_world_position(doc->world, find("box")).y, 3, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(lights_that_a_ring_removes_come_back_with_their_edits_and_children, open_lights,
                                        close_scene),
        cmocka_unit_test_setup_teardown(an_edit_of_a_light_that_a_ring_added_can_be_redone, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(the_lights_of_an_added_ring_go_and_come_with_it, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(layers_and_the_main_camera_are_undone_and_redone, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(zeros_survive_undo_and_duplication, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(every_type_can_be_added_undone_and_redone, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(instances_of_a_prefab_stay_instances, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(a_scene_that_is_opened_keeps_its_clock, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(edits_to_a_ring_s_lamps_are_undone_and_survive_saving, open_lights,
                                        close_scene),
        cmocka_unit_test_setup_teardown(a_refused_edit_leaves_no_step_and_keeps_what_can_be_redone, open_lights,
                                        close_scene),
        cmocka_unit_test_setup_teardown(several_objects_are_edited_together_and_their_copies_get_names, open_lights,
                                        close_scene),
        cmocka_unit_test_setup_teardown(a_material_that_is_chosen_after_a_variant_shows, open_lights, close_scene),
        cmocka_unit_test_setup_teardown(a_part_leads_to_its_model_under_any_name_and_an_object_drops_to_the_floor,
                                        open_lights, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
