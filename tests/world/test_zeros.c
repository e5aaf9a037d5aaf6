#include "world/fixture.h"

/* Its object is inactive, so that no callback changes it. */
static void *add(const cd_component_type *type, const void *data) {
    cd_object object = cd_object_create(test_world, &(cd_object_desc){.inactive = true}, &test_error);
    return cd_component_get_data(test_world, attach(object, type, data));
}

static void check_defaults(const cd_component_type *type, const void *given) {
    const char *taken = add(type, NULL), *filled = add(type, given);
    for (uint32_t i = 0; i < type->fields.count; i++) {
        const cd_field *field = &type->fields.items[i];
        if (field->list)
            continue;
        assert_memory_equal(taken + field->offset, (const char *)given + field->offset, field->size);
        assert_memory_equal(taken + field->offset, filled + field->offset, field->size);
    }
}

static void every_built_in_component_has_a_defaults_function(void **state) {
    (void)state;
    uint32_t count = 0;
#define CHECK(name) (count++, check_defaults(&cd_##name##_type, (cd_##name[]){cd_##name##_defaults()}))
    CHECK(mesh_renderer), CHECK(skinned_mesh_renderer), CHECK(tint), CHECK(prefab), CHECK(variants), CHECK(light);
    CHECK(sky_light), CHECK(light_ring), CHECK(camera), CHECK(orbit_camera), CHECK(fly_camera), CHECK(animator);
    CHECK(clip), CHECK(animation_event), CHECK(interpolator), CHECK(spinner), CHECK(fog), CHECK(particles);
    CHECK(character), CHECK(trigger), CHECK(text), CHECK(layer_names);
    assert_null(cd_world_get_type(test_world, count));
}

static void a_zeroed_struct_of_any_built_in_type_is_accepted(void **state) {
    (void)state;
    static const double zeros[512];
    for (uint32_t i = 0; cd_world_get_type(test_world, i); i++)
        assert_non_null(add(cd_world_get_type(test_world, i), zeros));
}

static void a_zero_that_is_of_no_use_takes_its_default(void **state) {
    (void)state;
    const cd_light *light = add(&cd_light_type, &(cd_light){CD_LIGHT_SPOT, .intensity = 10});
    assert_true(light->color.g == 1 && light->intensity == 10 && light->outer_angle == (float)(CD_PI / 4));
    const cd_sky_light *sky = add(&cd_sky_light_type, &(cd_sky_light){.intensity = 2});
    assert_true(sky->color.r == 1 && sky->intensity == 2);
    const cd_spinner *spinner = add(&cd_spinner_type, &(cd_spinner){.speed = 3});
    assert_true(spinner->axis.y == 1 && spinner->speed == 3);
    const cd_character *hero = add(&cd_character_type, &(cd_character){.height = 1});
    assert_true(hero->height == 1 && hero->radius == 0.3 && hero->step_height == 0.3);
    const cd_particles *sparks = add(&cd_particles_type, &(cd_particles){.burst = 9});
    assert_true(sparks->rate == 0 && sparks->lifetime == 2 && sparks->size == 0.1F && sparks->color.b == 1);
    static const cd_component_type torch_type = {"torch", &cd_light_type, sizeof(cd_light)};
    assert_true(((const cd_light *)add(&torch_type, &(cd_light){.intensity = 1}))->color.r == 1);
}

static void a_zero_that_was_chosen_stays(void **state) {
    (void)state;
    assert_true(((cd_light *)add(&cd_light_type, &(cd_light){.color = {1, 0, 0}}))->intensity == 0);
    assert_true(((cd_sky_light *)add(&cd_sky_light_type, &(cd_sky_light){0}))->intensity == 0);
    assert_true(((cd_clip *)add(&cd_clip_type, &(cd_clip){.speed = 1}))->weight == 0);
    assert_true(((cd_character *)add(&cd_character_type, &(cd_character){.max_slope = 1}))->step_height == 0);
}

static void check_black_lights(size_t count) {
    cd_component lights[8];
    cd_query query = {&cd_light_type, .search = CD_SEARCH_CHILDREN};
    assert_int_equal(cd_component_find_all(test_world, CD_NO_OBJECT, &query, lights, 8), count);
    for (size_t i = 0; i < count; i++) {
        const cd_light *light = cd_component_get_data(test_world, lights[i]);
        assert_true(light->color.r == 0 && light->intensity == 0);
    }
}

static void files_copies_and_later_edits_keep_their_black(void **state) {
    (void)state;
    char model[] = "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],"
                   "'nodes':[{'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                   "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point','color':[0,0,0],'intensity':0}]}}}";
    must(cd_world_load(test_world, write_json("dark.gltf", model), &test_error));
    cd_object lamp = make_object("lamp", CD_NO_OBJECT, (cd_vec3){0});
    cd_component light = attach(lamp, &cd_light_type, NULL);
    *(cd_light *)cd_component_get_data(test_world, light) = (cd_light){0};
    must(cd_component_commit(test_world, light, &test_error) &&
         cd_object_instantiate(test_world, lamp, CD_NO_OBJECT, &test_error).id &&
         cd_object_save(test_world, lamp, scratch_path("lamp.json"), &test_error) &&
         cd_world_load(test_world, scratch_path("lamp.json"), &test_error) &&
         cd_prefab_instantiate(test_world, scratch_path("lamp.json"), CD_NO_OBJECT, &test_error).id);
    check_black_lights(5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(every_built_in_component_has_a_defaults_function),
        world_test(a_zeroed_struct_of_any_built_in_type_is_accepted),
        world_test(a_zero_that_is_of_no_use_takes_its_default),
        world_test(a_zero_that_was_chosen_stays),
        world_test(files_copies_and_later_edits_keep_their_black),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
