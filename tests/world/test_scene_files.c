#include "world/fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLE "tests/world/samples/version-1.scene.json"

static const cd_vec3 origin;

typedef struct guard {
    char motto[32];
    int32_t rank;
    uint32_t mood;
    bool armed;
    float reach[2];
    cd_object post;
    cd_component torch;
    cd_list route, banners;
} guard;

static const char *const moods[] = {"calm", "alert", NULL};
static const cd_field guard_fields[] = {
    CD_FIELD(guard, motto, CD_TYPE_TEXT),
    CD_FIELD(guard, rank, CD_TYPE_INT),
    CD_FIELD(guard, mood, CD_TYPE_ENUM, .choices = moods),
    CD_FIELD(guard, armed, CD_TYPE_BOOL),
    CD_FIELD(guard, reach, CD_TYPE_FLOAT),
    CD_FIELD(guard, post, CD_TYPE_OBJECT),
    CD_FIELD(guard, torch, CD_TYPE_COMPONENT),
    CD_FIELD(guard, route, CD_TYPE_VEC3, .list = true),
    CD_FIELD(guard, banners, CD_TYPE_TEXTURE, .list = true),
};
static const cd_component_type guard_type = {"guard", .size = sizeof(guard), .fields = CD_FIELDS(guard_fields)};

static cd_object find(const char *name) {
    cd_object object = cd_object_find(test_world, CD_NO_OBJECT, name);
    assert_true(object.id);
    return object;
}

static void *get_data(const char *name, const cd_component_type *type) {
    void *data = cd_component_get_data(test_world, cd_component_get(test_world, find(name), type));
    assert_non_null(data);
    return data;
}

static void save(const char *name) {
    must(cd_world_save(test_world, scratch_path(name), &test_error));
}

/* Into a new world with new assets, as another run of a program would. */
static void reopen(const char *name, bool knows_guards) {
    end_world(NULL);
    begin_world(NULL);
    must(!knows_guards || cd_world_register_type(test_world, &guard_type, &test_error));
    must(cd_world_load(test_world, scratch_path(name), &test_error));
}

static void assert_same_text(const char *first, const char *second) {
    char *a = read_text(scratch_path(first)), *b = read_text(scratch_path(second));
    assert_string_equal(a, b);
    free(a);
    free(b);
}

static void add_guard(void) {
    cd_object watcher = make_object("guard \"Ünal\"\n", CD_NO_OBJECT, (cd_vec3){0.1, 4e6 + 1e-3, -0.0});
    cd_object gate = make_object("gate", CD_NO_OBJECT, origin);
    attach(gate, &cd_spinner_type, NULL);
    cd_texture banners[] = {make_texture(10), {0}, make_texture(20)};
    guard data = {"Halt \\ 止まれ", -3, 1, true, {0.1f, 3e38f}, gate, attach(gate, &cd_light_type, NULL)};
    data.route = (cd_list){(cd_vec3[]){{1, 2, 3}, {1.0 / 3, 5, 6}}, 2};
    data.banners = (cd_list){banners, 3};
    must(cd_component_set_enabled(test_world, attach(watcher, &guard_type, &data), false, &test_error));
}

static void assert_guard(void) {
    const guard *data = get_data("guard \"Ünal\"\n", &guard_type);
    assert_string_equal(data->motto, "Halt \\ 止まれ");
    assert_true(data->rank == -3 && data->mood == 1 && data->armed && data->reach[0] == 0.1f &&
                data->reach[1] == 3e38f);
    assert_int_equal(data->post.id, find("gate").id);
    assert_int_equal(data->torch.id, cd_component_get(test_world, find("gate"), &cd_light_type).id);
    assert_true(data->route.count == 2 && data->banners.count == 3);
    assert_near(((const cd_vec3 *)data->route.items)[1], 1.0 / 3, 5, 6, 0);
    const cd_texture *banners = data->banners.items;
    const cd_pixels *pixels = cd_asset_get_content(test_assets, banners[2].id, CD_TYPE_TEXTURE);
    assert_true(banners[1].id == 0 && pixels && ((uint8_t *)pixels->data)[0] == 20);
    cd_shared_release(pixels);
    assert_false(
        cd_component_is_enabled(test_world, cd_component_get(test_world, find("guard \"Ünal\"\n"), &guard_type)));
}

static void add_everything(void) {
    must(cd_world_load(test_world, "builtin:showcase", &test_error));
    must(cd_world_load(test_world, write_puppet("puppet.gltf"), &test_error));
    cd_component animator = cd_component_get(test_world, find("puppet.gltf"), &cd_animator_type);
    must(cd_animator_play(test_world, animator, 3, 5, &test_error) && cd_world_update(test_world, 1.7, &test_error));
    cd_material_desc red = cd_material_defaults();
    red.base_color = (cd_color){1, 0, 0};
    red.maps[CD_MAP_EMISSIVE].texture = make_texture(3);
    cd_mesh body = ((cd_mesh_renderer *)get_data("body", &cd_mesh_renderer_type))->mesh;
    must(cd_material_update(test_assets, cd_mesh_get_material(test_assets, body, 0), &red, &test_error));

    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0.3f};
    const cd_mesh_part parts[] = {{0, 1, make_material(0.3f, make_texture(9))}, {1, 1}};
    cd_mesh_desc desc = {"sail", 4, 2, (uint32_t[]){0, 1, 2, 2, 1, 3}, {5, 0, 0}, positions, .parts = parts, 2};
    cd_object sail = make_object("sail", find("knee"), origin);
    attach(sail, &cd_mesh_renderer_type, &(cd_mesh_renderer){{until_end(cd_mesh_create(test_assets, &desc, NULL).id)}});
    must(cd_object_set_matrix(test_world, sail, &(cd_matrix){{{1, 0.5, 0, 1}, {0, 1, 0, 2}, {0, 0, 1, 3}}},
                              &test_error));
    cd_mesh mask = {until_end(cd_mesh_load(test_assets, scratch_path("puppet.gltf"), "mask", NULL).id)};
    attach(make_object("mask", CD_NO_OBJECT, origin), &cd_mesh_renderer_type, &(cd_mesh_renderer){mask});
    must(cd_object_set_active(test_world, find("mask"), false, &test_error));
    add_guard();
}

static void saving_loading_and_saving_again_gives_the_same_bytes_and_world(void **state) {
    (void)state;
    add_everything();
    cd_box sail = cd_object_get_bounds(test_world, find("sail")), body = cd_object_get_bounds(test_world, find("body"));
    save("first.scene.json");
    reopen("first.scene.json", true);
    save("second.scene.json");
    assert_same_text("first.scene.json", "second.scene.json");
    assert_string_equal(test_warnings, "");
    assert_guard();
    check_near(cd_object_get_bounds(test_world, find("sail")).max, sail.max, 0, __FILE__, __LINE__);
    check_near(cd_object_get_bounds(test_world, find("body")).min, body.min, 0, __FILE__, __LINE__);
    cd_material_desc desc;
    cd_mesh mesh = ((cd_mesh_renderer *)get_data("body", &cd_mesh_renderer_type))->mesh;
    must(cd_material_get(test_assets, cd_mesh_get_material(test_assets, mesh, 0), &desc, &test_error));
    assert_true(desc.base_color.g == 0 && desc.maps[CD_MAP_EMISSIVE].texture.id);
}

static void paths_are_relative_so_a_folder_can_move(void **state) {
    (void)state;
    assert_int_equal(mkdir(scratch_path("old"), 0700) | mkdir(scratch_path("old/models"), 0700), 0);
    assert_int_equal(mkdir(scratch_path("old/scenes"), 0700), 0);
    must(cd_world_load(test_world, write_puppet("old/models/puppet.gltf"), &test_error));
    save("old/scenes/stage.scene.json");
    assert_int_equal(rename(scratch_path("old"), scratch_path("new")), 0);
    char *text = read_text(scratch_path("new/scenes/stage.scene.json"));
    assert_non_null(strstr(text, "\"path\": \"../models/puppet.gltf\""));
    free(text);
    reopen("new/scenes/stage.scene.json", false);
    assert_near(cd_object_get_bounds(test_world, find("face")).max, 1, 2, 0, 1e-6);
}

static void a_new_object_only_adds_lines(void **state) {
    (void)state;
    add_guard();
    save("before.scene.json");
    reopen("before.scene.json", true);
    must(cd_object_set_sibling_index(test_world, make_object("newcomer", CD_NO_OBJECT, origin), 0, &test_error));
    save("after.scene.json");
    char *before = read_text(scratch_path("before.scene.json")), *after = read_text(scratch_path("after.scene.json"));
    static const char added[] = "    {\n      \"id\": 3,\n      \"name\": \"newcomer\"\n    },\n";
    char *at = strstr(after, added);
    assert_non_null(at);
    memmove(at, at + strlen(added), strlen(at + strlen(added)) + 1);
    assert_string_equal(before, after);
    free(before);
    free(after);
}

static void unknown_components_are_kept_with_their_references(void **state) {
    (void)state;
    add_guard();
    save("known.scene.json");
    reopen("known.scene.json", false);
    assert_non_null(strstr(test_warnings, "\"guard\" is not registered"));
    save("unknown.scene.json");
    assert_same_text("known.scene.json", "unknown.scene.json");

    /* A second load gets new ids, and must still name its own gate once the first is gone. */
    cd_object watcher = cd_object_get_first_child(test_world, CD_NO_OBJECT), gate = find("gate");
    must(cd_world_load(test_world, scratch_path("known.scene.json"), &test_error));
    save("twice.scene.json");
    must(cd_object_destroy(test_world, watcher, &test_error) && cd_object_destroy(test_world, gate, &test_error));
    save("renumbered.scene.json");
    reopen("renumbered.scene.json", true);
    assert_guard();
}

static void the_sample_of_version_1_still_loads(void **state) {
    (void)state;
    must(cd_world_load(test_world, SAMPLE, &test_error));
    assert_near(cd_object_get_world_position(test_world, find("lamp")), 1, 2.5, -2, 1e-12);
    assert_false(cd_object_is_active(test_world, find("lamp")));
    assert_double_equal(((cd_spinner *)get_data("lamp", &cd_spinner_type))->speed, 0.1, 0);
    assert_double_equal(cd_object_get_bounds(test_world, find("table")).max.y, 1, 1e-9);
    cd_material_desc wood;
    cd_material material = ((cd_mesh_renderer *)get_data("table", &cd_mesh_renderer_type))->material;
    must(cd_material_get(test_assets, material, &wood, &test_error));
    assert_true(wood.roughness == 0.7f && wood.maps[0].scale[0] == 4 && wood.maps[0].sampling.wrap_u == CD_WRAP_MIRROR);
    const cd_pixels *grain = cd_asset_get_content(test_assets, wood.maps[0].texture.id, CD_TYPE_TEXTURE);
    assert_memory_equal(grain->data, "\1\2\3\xff\4\5\6\xff", 8);
    cd_shared_release(grain);
}

static void a_wrong_file_is_named_with_its_fault_and_changes_nothing(void **state) {
    (void)state;
    static const char *const faults[][3] = {
        {"\"version\": 1", "\"version\": 99", "it has version 99"},
        {"candela-scene", "other", "not a scene file"},
        {"\"speed\": 0.1", "\"sped\": 0.1",
         "object 2 \"lamp\": spinner: there is no field \"sped\"; it has axis, speed"},
        {"\"speed\": 0.1", "\"speed\": \"fast\"", "speed: it must be a number"},
        {"\"roughness\": 0.7", "\"roughness\": 7", "asset \"wood\": roughness: 7 is too large"},
        {"\"mirror\"", "\"bounce\"", "wrap_u: \"bounce\" is not repeat|clamp|mirror"},
        {"[0.0, 1.0, 0.0],\n      \"comp", "[0.0, 1.0],\n      \"comp", "position: it must be 3 numbers"},
        {"\"parent\": 7", "\"parent\": 2", "parent: there is no object 2 before it"},
        {"\"id\": 2", "\"id\": 7", "id: it must be"},
        {"{\"object\": 7}", "{\"object\": 8}", "flicker: there is no object 8"},
        {"{\"asset\": \"box\"}", "{\"asset\": \"crate\"}", "mesh: there is no asset \"crate\""},
        {"{\"asset\": \"grain\"}", "{\"asset\": \"wood\"}", "the type of \"wood\" is material, and not texture"},
        {"\"width\": 2", "\"width\": 200000", "texels: it has 8 bytes"},
        {"\"name\": \"grain\",\n      \"width\": 2,\n      \"height\": 1,\n      \"format\": \"uint8\",\n      "
         "\"texels\"",
         "\"path\"", "cannot open"},
        {"\"rate\": 3", "\"rate\": 3,", "line 42"},
    };
    char *sample = read_text(SAMPLE), text[4096];
    for (size_t i = 0; i < CD_COUNT_OF(faults); i++) {
        const char *at = strstr(sample, faults[i][0]);
        assert_non_null(at);
        snprintf(text, sizeof text, "%.*s%s%s", (int)(at - sample), sample, faults[i][1], at + strlen(faults[i][0]));
        write_text(scratch_path("wrong.scene.json"), text);
        assert_false(cd_world_load(test_world, scratch_path("wrong.scene.json"), &test_error));
        assert_error(test_error, test_error.code, "wrong.scene.json: ");
        assert_error(test_error, test_error.code, faults[i][2]);
        assert_int_equal(cd_world_get_object_count(test_world) + cd_assets_get_count(test_assets), 0);
    }
    free(sample);
}

/* A limit on the size of files stops the writer half-way: by a signal that kills it, or by an error as of a full disk.
 */
static int save_with_little_room(const char *path, bool killed) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, 10000});
        bool saved = cd_world_save(test_world, path, &test_error);
        _exit(!saved && test_error.code == CD_ERROR_FILE && strstr(test_error.message, path) ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_save_that_is_killed_or_out_of_room_leaves_the_earlier_file(void **state) {
    (void)state;
    add_guard();
    save("kept.scene.json");
    save("copy.scene.json");
    for (int i = 0; i < 2000; i++)
        make_object("filler", CD_NO_OBJECT, origin);
    int status = save_with_little_room(scratch_path("kept.scene.json"), true);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    assert_same_text("kept.scene.json", "copy.scene.json");
    assert_int_equal(save_with_little_room(scratch_path("kept.scene.json"), false), 0);
    assert_same_text("kept.scene.json", "copy.scene.json");

    ((cd_spinner *)get_data("gate", &cd_spinner_type))->speed = NAN;
    assert_false(cd_world_save(test_world, scratch_path("kept.scene.json"), &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "object \"gate\": spinner: speed");
    assert_same_text("kept.scene.json", "copy.scene.json");
}

static void an_unsaved_object_is_left_out_with_its_children_and_all_that_names_them(void **state) {
    (void)state;
    cd_object helper = make_object("helper", CD_NO_OBJECT, (cd_vec3){0});
    cd_object child = make_object("child", helper, (cd_vec3){0});
    attach(make_object("kept", CD_NO_OBJECT, (cd_vec3){0}), &cd_skinned_mesh_renderer_type,
           &(cd_skinned_mesh_renderer){.joints = {&child, 1}});
    const char *path = scratch_path("unsaved.scene.json");
    must(cd_world_save(test_world, path, &test_error));
    must(cd_object_set_saved(test_world, helper, false, &test_error) && cd_world_save(test_world, path, &test_error));
    must(cd_object_destroy(test_world, cd_object_find(test_world, CD_NO_OBJECT, "kept"), &test_error));
    must(cd_world_load(test_world, path, &test_error));
    assert_int_equal(cd_world_get_object_count(test_world), 3);
    cd_component skin =
        cd_component_get(test_world, cd_object_find(test_world, CD_NO_OBJECT, "kept"), &cd_skinned_mesh_renderer_type);
    cd_list joints = ((cd_skinned_mesh_renderer *)cd_component_get_data(test_world, skin))->joints;
    assert_true(joints.count == 1 && ((const cd_object *)joints.items)->id == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(saving_loading_and_saving_again_gives_the_same_bytes_and_world),
        world_test(paths_are_relative_so_a_folder_can_move),
        world_test(a_new_object_only_adds_lines),
        world_test(unknown_components_are_kept_with_their_references),
        world_test(the_sample_of_version_1_still_loads),
        world_test(a_wrong_file_is_named_with_its_fault_and_changes_nothing),
        world_test(a_save_that_is_killed_or_out_of_room_leaves_the_earlier_file),
        world_test(an_unsaved_object_is_left_out_with_its_children_and_all_that_names_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
