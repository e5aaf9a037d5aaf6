#include "world/fixture.h"

static char diary[512];

static void note(const cd_call *call) {
    size_t used = strlen(diary);
    snprintf(diary + used, sizeof diary - used, "%s%c%s ", cd_object_get_name(call->world, call->object),
             call->notice->kind == CD_NOTICE_ENTER ? '+' : '-', cd_object_get_name(call->world, call->other));
}

static const cd_component_type witness_type = {"witness", .trigger_enter = note, .trigger_leave = note};

static cd_object add(const char *name, cd_vec3 position, const cd_component_type *type, const void *data) {
    cd_object object = make_object(name, CD_NO_OBJECT, position);
    attach(object, type, data);
    attach(object, &witness_type, NULL);
    return object;
}

static void expect(const char *wanted) {
    diary[0] = 0;
    pass_time(0.01);
    assert_string_equal(diary, wanted);
}

static void both_sides_hear_of_entering_and_leaving_once(void **state) {
    (void)state;
    cd_object gate = add("gate", (cd_vec3){0}, &cd_trigger_type, NULL);
    cd_object hero = add("hero", (cd_vec3){0.81, 0, 0}, &cd_character_type, NULL);
    expect("");
    place_object(hero, (cd_vec3){0.79, 0, 0});
    expect("gate+hero hero+gate ");
    const cd_notice *notice = cd_world_get_notices(test_world).items;
    assert_true(count_notices(CD_NOTICE_ENTER) == 1 && notice->object.id == gate.id && notice->other.id == hero.id);
    expect("");
    must(cd_object_set_active(test_world, gate, false, &test_error));
    expect("hero-gate ");
    must(cd_object_set_active(test_world, gate, true, &test_error));
    expect("gate+hero hero+gate ");
    must(cd_object_destroy(test_world, gate, &test_error));
    expect("hero- ");
}

static void shapes_follow_their_objects_rotation_and_scale(void **state) {
    (void)state;
    cd_object box = add("box", (cd_vec3){0, 1, 0}, &cd_trigger_type, &(cd_trigger){.size = {1, 2, 2}});
    cd_object ball = add("ball", (cd_vec3){20, 5, 0}, &cd_trigger_type, &(cd_trigger){CD_TRIGGER_SPHERE, .radius = 1});
    must(cd_object_rotate(test_world, box, (cd_vec3){0, 1, 0}, CD_PI / 4, &test_error) &&
         cd_object_set_scale(test_world, box, (cd_vec3){-2, 1, 1}, &test_error) &&
         cd_object_set_scale(test_world, ball, (cd_vec3){1, 1, 3}, &test_error));
    cd_object hero = make_object("hero", CD_NO_OBJECT, (cd_vec3){sqrt(2) + 0.31, 0, 0});
    attach(hero, &cd_character_type, NULL);
    expect("");
    place_object(hero, (cd_vec3){sqrt(2) + 0.29, 0, 0});
    expect("box+hero ");
    place_object(hero, (cd_vec3){20, 0.19, 0});
    expect("box-hero ");
    place_object(hero, (cd_vec3){20, 0.21, 0});
    expect("ball+hero ");
}

static void it_notices_meshes_where_asked_and_only_in_its_layers(void **state) {
    (void)state;
    cd_mesh_renderer cube = {make_box((cd_vec3){1, 1, 1})};
    add("plain", (cd_vec3){0}, &cd_trigger_type, NULL);
    cd_object keen = add("keen", (cd_vec3){0}, &cd_trigger_type, &(cd_trigger){.layer_mask = 2, .meshes = true});
    attach(keen, &cd_mesh_renderer_type, &cube);
    cd_object crate = add("crate", (cd_vec3){0.9, 0, 0}, &cd_mesh_renderer_type, &cube);
    expect("");
    must(cd_object_set_layers(test_world, crate, 2, &test_error) &&
         cd_object_set_layers(test_world, keen, 2, &test_error));
    expect("keen+crate crate+keen ");
    place_object(crate, (cd_vec3){1.1, 0, 0});
    expect("keen-crate crate-keen ");
}

static void dash(const cd_call *call) {
    must(cd_character_move(call->world, cd_component_get(call->world, call->object, &cd_character_type),
                           (cd_vec3){1, 0, 0}, &test_error));
}

static void vanish(const cd_call *call) {
    must(cd_object_destroy(call->world, call->object, &test_error));
}

static void a_pickup_that_is_passed_within_one_frame_is_taken(void **state) {
    (void)state;
    static const cd_component_type dasher_type = {"dasher", .fixed_update = dash};
    static const cd_component_type pickup_type = {"pickup", .trigger_enter = vanish};
    cd_object coin = add("coin", (cd_vec3){5, 1, 0}, &cd_trigger_type, NULL);
    attach(coin, &pickup_type, NULL);
    attach(add("hero", (cd_vec3){0}, &cd_character_type, NULL), &dasher_type, NULL);
    diary[0] = 0;
    pass_time(10.0 / 60);
    assert_string_equal(diary, "coin+hero hero+ hero- ");
    assert_false(cd_object_exists(test_world, coin));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(both_sides_hear_of_entering_and_leaving_once),
        world_test(shapes_follow_their_objects_rotation_and_scale),
        world_test(it_notices_meshes_where_asked_and_only_in_its_layers),
        world_test(a_pickup_that_is_passed_within_one_frame_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
