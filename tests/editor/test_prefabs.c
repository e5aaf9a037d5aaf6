/* Making, reverting and applying prefabs. */
#include "workshop.h"

static cd_object first, second;

static cd_object within(cd_object top, const char *name) {
    return cd_object_find(doc->world, top, name);
}

static cd_component get_light(cd_object torch) {
    return cd_component_get(doc->world, within(torch, "flame"), &cd_light_type);
}

static const cd_light *get_flame(cd_object torch) {
    return cd_component_get_data(doc->world, get_light(torch));
}

static size_t count_differences(cd_object instance) {
    size_t count;
    cd_difference *list = cd_prefab_list_differences(doc->world, instance, &count, &error);
    assert_ok(list, error);
    free(list);
    return count;
}

static cd_object place(const char *name) {
    assert_true(edit_instantiate(doc, scratch_path(name), &(placement){0}));
    return doc->selected;
}

static void make_torches(void) {
    remove(scratch_path("torch.scene.json"));
    open_scene(NULL);
    cd_object post = create(PRESET_CUBE, "post", CD_NO_OBJECT),
              flame = create(PRESET_POINT_LIGHT, "flame", CD_NO_OBJECT);
    move_to(post, (cd_vec3){5, 0.5, 0});
    move_to(flame, (cd_vec3){5, 2, 0});
    select_also(doc, post);
    assert_true(edit_make_prefab(doc, scratch_path("torch.scene.json")));
    first = doc->selected;
    second = place("torch.scene.json");
}

static void reopen(void) {
    char *text = save_text();
    open_scene(scratch_path("level.scene.json"));
    assert_string_equal(complaints, "");
    assert_saves_as(text);
    first = find("torch");
    second = find("torch (1)");
}

static void a_selection_becomes_an_instance_where_it_stands(void **state) {
    (void)state;
    make_torches();
    reopen();
    assert_int_equal(count_differences(first) + count_differences(second), 0);
    assert_true(cd_object_get_world_position(doc->world, within(first, "flame")).x == 5);
    assert_true(cd_object_get_world_position(doc->world, within(second, "flame")).x == 0);
}

static void a_label_is_applied_and_reverted(void **state) {
    (void)state;
    make_torches();
    select_only(doc, within(first, "post"));
    assert_true(edit_label(doc, 4));
    assert_true(edit_apply(doc, first));
    assert_int_equal(cd_object_get_label(doc->world, within(second, "post")), 4);
    select_only(doc, within(second, "post"));
    assert_true(edit_label(doc, 9));
    reopen();
    assert_true(count_differences(second) == 1 && cd_object_get_label(doc->world, within(second, "post")) == 9);
    assert_true(edit_revert(doc, second, NULL));
    assert_int_equal(cd_object_get_label(doc->world, within(second, "post")), 4);
}

static void change_everything(cd_object torch) {
    assert_true(set_field(get_light(torch), "range", &(float){3}) &&
                edit_enable_component(doc, get_light(torch), false));
    move_to(within(torch, "flame"), (cd_vec3){0, 7, 0});
    add(within(torch, "flame"), &cd_spinner_type);
    create(PRESET_SPHERE, "bowl", torch);
    select_only(doc, within(torch, "post"));
    assert_true(edit_delete(doc));
    assert_int_equal(count_differences(torch), 6);
}

static void each_difference_is_reverted_alone_and_all_at_once(void **state) {
    (void)state;
    make_torches();
    char *before = save_text();
    change_everything(first);
    char *changed = save_text();
    for (size_t i = 0, count; i < 6; i++) {
        cd_difference *list = cd_prefab_list_differences(doc->world, first, &count, &error);
        assert_true(edit_revert(doc, first, &list[i]));
        free(list);
        assert_int_equal(count_differences(first), 5);
        undo();
    }
    assert_saves_as(changed);
    assert_true(edit_revert(doc, first, NULL));
    assert_saves_as(before);
}

static void applying_reaches_every_instance_and_spares_their_own_changes(void **state) {
    (void)state;
    make_torches();
    assert_true(set_field(get_light(second), "intensity", &(float){42}));
    change_everything(first);
    cd_component light = get_light(second);
    char *scene = save_text(), *prefab = read_saved(scratch_path("torch.scene.json"));
    assert_true(edit_apply(doc, first));
    assert_int_equal(get_light(second).id, light.id);
    undo();
    char *restored = read_saved(scratch_path("torch.scene.json"));
    assert_string_equal(restored, prefab);
    free(restored);
    free(prefab);
    assert_saves_as(scene);
    redo();
    for (int round = 0; round < 2; round++) {
        assert_true(count_differences(first) == 0 && count_differences(second) == 1);
        assert_true(get_flame(second)->range == 3 && get_flame(second)->intensity == 42 &&
                    get_flame(first)->intensity != 42);
        assert_true(within(second, "bowl").id && !within(second, "post").id &&
                    find_data(doc->world, within(second, "flame"), &cd_spinner_type));
        assert_true(cd_object_get_world_position(doc->world, first).x == 5 &&
                    cd_object_get_world_position(doc->world, second).x == 0);
        reopen();
    }
}

static void an_edit_of_a_prefab_s_material_is_reverted_or_applied(void **state) {
    (void)state;
    make_torches();
    for (int applies = 0; applies < 2; applies++) {
        cd_material_desc desc = cd_material_defaults();
        desc.roughness = 0.25F;
        assert_true(edit_material(
            doc, ((cd_mesh_renderer *)find_data(doc->world, within(first, "post"), &cd_mesh_renderer_type))->material,
            &desc));
        assert_int_equal(count_differences(second), 1);
        assert_true(applies ? edit_apply(doc, first) : edit_revert(doc, first, NULL));
        assert_int_equal(count_differences(first) + count_differences(second), 0);
        cd_material_get(
            doc->assets,
            ((cd_mesh_renderer *)find_data(doc->world, within(second, "post"), &cd_mesh_renderer_type))->material,
            &desc, NULL);
        assert_int_equal(desc.roughness == 0.25F, applies);
    }
}

static void a_prefab_within_another_stays_a_reference_and_follows(void **state) {
    (void)state;
    make_torches();
    cd_object gate = create(PRESET_CUBE, "gate", CD_NO_OBJECT);
    assert_true(edit_instantiate(doc, scratch_path("torch.scene.json"), &(placement){gate}));
    select_only(doc, gate);
    assert_true(edit_make_prefab(doc, scratch_path("gate.scene.json")));
    cd_object other = place("gate.scene.json");
    assert_true(set_field(get_light(other), "intensity", &(float){42}) && edit_apply(doc, other));
    assert_true(set_field(get_light(first), "range", &(float){3}) && edit_apply(doc, first));
    assert_true(get_flame(gate)->intensity == 42 && get_flame(gate)->range == 3 && get_flame(second)->intensity != 42);
    assert_int_equal(count_differences(gate) + count_differences(other), 0);
    reopen();
}

static void an_instance_that_was_copied_before_applying_is_pasted_as_the_prefab_is_now(void **state) {
    (void)state;
    make_torches();
    assert_ok(copy_selection(doc, &error), error);
    change_everything(first);
    assert_true(edit_apply(doc, first));
    char *before = save_text();
    select_only(doc, second);
    assert_true(edit_paste(doc));
    cd_object pasted = doc->selected;
    assert_true(get_flame(pasted)->range == 3 && within(pasted, "bowl").id && count_differences(pasted) == 0);
    char *after = save_text();
    undo();
    assert_saves_as(before);
    redo();
    assert_saves_as(after);
}

static void applying_spares_what_another_program_has_written(void **state) {
    (void)state;
    make_torches();
    assert_true(set_field(get_light(first), "range", &(float){3}) && edit_apply(doc, first));
    undo();
    assert_true(edit_apply(doc, first)); /* the file is newer, but the same */
    cd_world *other = cd_world_create(doc->engine);
    cd_object theirs = cd_prefab_instantiate(other, scratch_path("torch.scene.json"), CD_NO_OBJECT, &error);
    assert_ok(cd_object_create(other, &(cd_object_desc){"hook", theirs}, &error).id &&
                  cd_prefab_save(other, theirs, scratch_path("torch.scene.json"), &error),
              error);
    cd_world_destroy(other);
    assert_true(set_field(get_light(first), "range", &(float){4}));
    assert_false(edit_apply(doc, first));
    assert_non_null(strstr(complaints, "torch.scene.json: it has changed since this instance was read"));
    free(save_text());
    open_scene(scratch_path("level.scene.json"));
    assert_true(edit_apply(doc, find("torch")));
    assert_true(within(find("torch (1)"), "hook").id && get_flame(find("torch (1)"))->range == 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_selection_becomes_an_instance_where_it_stands, close_scene),
        cmocka_unit_test_teardown(a_label_is_applied_and_reverted, close_scene),
        cmocka_unit_test_teardown(each_difference_is_reverted_alone_and_all_at_once, close_scene),
        cmocka_unit_test_teardown(applying_reaches_every_instance_and_spares_their_own_changes, close_scene),
        cmocka_unit_test_teardown(an_edit_of_a_prefab_s_material_is_reverted_or_applied, close_scene),
        cmocka_unit_test_teardown(a_prefab_within_another_stays_a_reference_and_follows, close_scene),
        cmocka_unit_test_teardown(an_instance_that_was_copied_before_applying_is_pasted_as_the_prefab_is_now,
                                  close_scene),
        cmocka_unit_test_teardown(applying_spares_what_another_program_has_written, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
