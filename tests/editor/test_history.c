/* The editor's undo, on a document without a window. */
#include "../../apps/editor/document/document.h"
#include "support/support.h"

static cd_error error;
static document *doc;

static int open_lights(void **state) {
    (void)state;
    doc = document_create(cd_engine_create(&(cd_engine_desc){0}, &error), &error);
    assert_ok(doc && cd_world_load(doc->world, "builtin:lights", &error), error);
    document_settle(doc);
    return 0;
}

static int close_lights(void **state) {
    (void)state;
    return !document_destroy(doc, &error);
}

static void set_count(uint32_t count) {
    cd_light_ring ring = *(const cd_light_ring *)cd_component_get_data(doc->world, doc->ring);
    ring.count = count;
    assert_ok(history_edit_component(doc, "Edit", doc->ring, &ring, &error), error);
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
    history_seal(doc);
    assert_ok(history_note_object(doc, "Move", get_light(index), &error), error);
    assert_ok(cd_object_set_position(doc->world, get_light(index), (cd_vec3){x, 0, 0}, &error), error);
    history_seal(doc);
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
    assert_ok(history_add_component(doc, holder, &cd_light_ring_type, &error), error);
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
    assert_ok(history_note_object(doc, "Edit", eye, &error) && cd_object_set_layers(world, eye, 6, &error) &&
                  cd_world_set_main_camera(world, eye, &error),
              error);
    move_in_history(false, 32);
    assert_true(cd_object_get_layers(world, eye) == 0 && cd_world_get_main_camera(world).id == before.id);
    move_in_history(true, 32);
    assert_true(cd_object_get_layers(world, eye) == 6 && cd_world_get_main_camera(world).id == eye.id);
}

static void *get_data(cd_object object, const cd_component_type *type) {
    return cd_component_get_data(doc->world, cd_component_get(doc->world, object, type));
}

static void remove_and_undo(cd_object object, const cd_component_type *type) {
    history_seal(doc);
    assert_ok(history_note_object(doc, "Remove", object, &error) &&
                  cd_component_destroy(doc->world, cd_component_get(doc->world, object, type), &error) &&
                  history_move(doc, false, &error),
              error);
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
        history_seal(doc);
        assert_ok(history_add_component(doc, holder, type, &error), error);
        document_settle(doc);
        assert_ok(history_move(doc, false, &error), error);
        assert_null(get_data(holder, type));
        assert_ok(history_move(doc, true, &error), error);
        assert_non_null(get_data(holder, type));
    }
    assert_true(count > 20);
}

static void reopen(const char *path) {
    assert_ok(document_save(doc, path, &error) && document_destroy(doc, &error), error);
    doc = document_create(cd_engine_create(&(cd_engine_desc){0}, &error), &error);
    assert_ok(doc && document_load(doc, path, &error), error);
}

static void instances_of_a_prefab_stay_instances(void **state) {
    (void)state;
    cd_world *world = doc->world;
    cd_object source = cd_object_create(world, &(cd_object_desc){"torch"}, &error);
    cd_object_create(world, &(cd_object_desc){"flame", source}, &error);
    const char *path = scratch_path("torch.scene.json");
    assert_ok(cd_object_save(world, source, path, &error) && cd_object_destroy(world, source, &error), error);
    cd_object first = cd_prefab_instantiate(world, path, CD_NO_OBJECT, &error);
    cd_object second = cd_object_instantiate(world, first, CD_NO_OBJECT, &error);
    assert_ok(second.id && history_note_creation(doc, "Duplicate", second, &error) &&
                  cd_object_set_name(world, second, "copy", &error) && history_move(doc, false, &error) &&
                  history_move(doc, true, &error),
              error);
    remove_and_undo(first, &cd_prefab_type);
    assert_ok(
        history_note_object(doc, "Delete", cd_object_get_first_child(world, first), &error) &&
            cd_object_set_parent(world, cd_object_get_first_child(world, first), doc->trash, CD_KEEP_LOCAL, &error),
        error);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(lights_that_a_ring_removes_come_back_with_their_edits_and_children, open_lights,
                                        close_lights),
        cmocka_unit_test_setup_teardown(an_edit_of_a_light_that_a_ring_added_can_be_redone, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(the_lights_of_an_added_ring_go_and_come_with_it, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(layers_and_the_main_camera_are_undone_and_redone, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(zeros_survive_undo_and_duplication, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(every_type_can_be_added_undone_and_redone, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(instances_of_a_prefab_stay_instances, open_lights, close_lights),
        cmocka_unit_test_setup_teardown(a_scene_that_is_opened_keeps_its_clock, open_lights, close_lights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
