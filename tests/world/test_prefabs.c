#include "world/fixture.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct keeper {
    int32_t health, rank;
    cd_object post;
    cd_component torch;
} keeper;

static const cd_field keeper_fields[] = {
    CD_FIELD(keeper, health, CD_TYPE_INT),
    CD_FIELD(keeper, rank, CD_TYPE_INT),
    CD_FIELD(keeper, post, CD_TYPE_OBJECT),
    CD_FIELD(keeper, torch, CD_TYPE_COMPONENT),
};

static int awakenings;

static void count_awakening(const cd_call *call) {
    (void)call;
    awakenings++;
}

static const cd_component_type keeper_type = {"keeper", .size = sizeof(keeper), .fields = CD_FIELDS(keeper_fields),
                                              .awake = count_awakening};

static void write_scene(const char *name, const char *objects) {
    char text[4096];
    snprintf(text, sizeof text,
             "{'format':'candela-scene','version':2,'objects':[%s],"
             "'assets':{'box':{'type':'mesh','shape':'box','size':[1,1,1]},'red':{'type':'material','roughness':0.5}}}",
             objects);
    write_json(name, text);
}

#define KEEPER "{'type':'keeper','fields':{'health':5,'post':{'object':2},'torch':{'object':3,'component':0}}}"
#define HUT "{'id':1,'name':'hut','components':[" KEEPER "]}"
#define DOOR                                                                                                           \
    "{'id':2,'name':'door','parent':1,'position':[1,0,0],"                                                             \
    "'components':[{'type':'mesh_renderer','fields':{'mesh':{'asset':'box'},'material':{'asset':'red'}}}]}"
#define LAMP "{'id':3,'name':'lamp','parent':1,'components':[{'type':'light'},{'type':'camera'},{'type':'light'}]}"
#define KNOB "{'id':4,'name':'knob','parent':2}"

static void start_again(bool knows_keepers) {
    end_world(NULL);
    begin_world(NULL);
    must(!knows_keepers || cd_world_register_type(test_world, &keeper_type, &test_error));
}

static int begin(void **state) {
    begin_world(state);
    write_scene("hut.json", HUT "," DOOR "," KNOB "," LAMP);
    write_scene("yard.json", "{'id':1,'prefab':'hut.json','name':'left'},{'id':2,'prefab':'hut.json','name':'right'},"
                             "{'id':3,'instance':2,'member':'2','position':[7,0,0]}");
    return !cd_world_register_type(test_world, &keeper_type, &test_error);
}

static cd_object instantiate(const char *name, cd_object parent) {
    cd_object root = cd_prefab_instantiate(test_world, scratch_path(name), parent, &test_error);
    must(root.id);
    return root;
}

static cd_object find(const char *path) {
    cd_object object = cd_object_find_path(test_world, CD_NO_OBJECT, path);
    if (!object.id)
        fail_msg("there is no %s", path);
    return object;
}

static void *get_data(const char *path, const cd_component_type *type) {
    void *data = cd_component_get_data(test_world, cd_component_get(test_world, find(path), type));
    assert_non_null(data);
    return data;
}

static void save(const char *name) {
    must(cd_world_save(test_world, scratch_path(name), &test_error));
}

static void reopen(const char *name, bool knows_keepers) {
    start_again(knows_keepers);
    must(cd_world_load(test_world, scratch_path(name), &test_error));
}

static bool file_has(const char *name, const char *words) {
    char *text = read_text(scratch_path(name));
    bool has = strstr(text, words) != NULL;
    free(text);
    return has;
}

static void instances_share_assets_and_refer_to_their_own_objects(void **state) {
    (void)state;
    cd_object street = make_object("street", CD_NO_OBJECT, (cd_vec3){0, 0, 5});
    awakenings = 0;
    for (int i = 0; i < 1000; i++) {
        cd_object root = instantiate("hut.json", street);
        const keeper *own = cd_component_get_data(test_world, cd_component_get(test_world, root, &keeper_type));
        assert_int_equal(own->post.id, cd_object_find(test_world, root, "door").id);
        assert_int_equal(cd_component_get_object(test_world, own->torch).id,
                         cd_object_find(test_world, root, "lamp").id);
        assert_near(cd_object_get_world_position(test_world, own->post), 1, 0, 5, 0);
    }
    assert_true(awakenings == 1000 && cd_assets_get_count(test_assets) == 2);
    save("street.json");
    assert_false(file_has("street.json", "door") || file_has("street.json", "box"));
    reopen("street.json", true);
    assert_int_equal(cd_world_get_object_count(test_world), 4001);
}

static void prefabs_nest_and_several_top_objects_get_a_root(void **state) {
    (void)state;
    instantiate("yard.json", CD_NO_OBJECT);
    assert_near(cd_object_get_world_position(test_world, find("yard/right/door/knob")), 7, 0, 0, 0);
    place_object(find("yard/left/door/knob"), (cd_vec3){0, 2, 0});
    save("town.json");
    assert_true(file_has("town.json", "\"member\": \"1/4\""));
    reopen("town.json", true);
    assert_near(cd_object_get_world_position(test_world, find("yard/left/door/knob")), 1, 2, 0, 0);
}

static void a_wrong_prefab_is_an_error_that_leaves_the_world_as_it_was(void **state) {
    (void)state;
    write_scene("hen.json", HUT "," DOOR "," LAMP ",{'id':9,'parent':1,'prefab':'egg.json'}");
    write_scene("egg.json", "{'id':1,'prefab':'hen.json'}");
    write_scene("gap.json", "{'id':1,'prefab':'hut.json'},{'id':2,'prefab':'lost.json'}");
    write_scene("stray.json", "{'id':1},{'id':2,'instance':1,'member':'2'}");
    const char *const wrong[][2] = {
        {"hen.json", "contains itself"}, {"gap.json", "lost.json"}, {"stray.json", "member"}};
    for (size_t i = 0; i < 2 * CD_COUNT_OF(wrong); i++) {
        const char *path = scratch_path(wrong[i / 2][0]);
        assert_false(i % 2 ? cd_world_load(test_world, path, &test_error)
                           : cd_prefab_instantiate(test_world, path, CD_NO_OBJECT, &test_error).id);
        assert_non_null(strstr(test_error.message, wrong[i / 2][1]));
        assert_int_equal(cd_world_get_object_count(test_world), 0);
    }
}

static size_t find_rank(cd_object wanted) {
    size_t rank = 1;
    cd_object each = CD_NO_OBJECT;
    while ((each = cd_object_get_next(test_world, each, CD_NO_OBJECT)).id && each.id != wanted.id)
        rank++;
    return each.id ? rank : 0;
}

static size_t list_components(cd_object object, cd_component found[32]) {
    size_t count = 0, all = object.id ? cd_component_find_all(test_world, object, &(cd_query){0}, found, 32) : 0;
    for (size_t i = 0; i < CD_MIN(all, 32); i++)
        if (cd_component_get_type(test_world, found[i]) != &cd_prefab_type)
            found[count++] = found[i];
    return count;
}

static void describe_component(FILE *stream, cd_component component) {
    const cd_component_type *type = cd_component_get_type(test_world, component);
    const void *data = cd_component_get_data(test_world, component);
    fprintf(stream, " %s %d", type->name, cd_component_is_enabled(test_world, component));
    if (type == &cd_light_type)
        fprintf(stream, " %g", ((const cd_light *)data)->intensity);
    cd_material_desc paint;
    if (type == &cd_mesh_renderer_type &&
        cd_material_get(test_assets, ((const cd_mesh_renderer *)data)->material, &paint, NULL))
        fprintf(stream, " %g", paint.roughness);
    if (type != &keeper_type)
        return;
    const keeper *own = data;
    cd_component others[32];
    cd_object holder = cd_component_get_object(test_world, own->torch);
    size_t index = list_components(holder, others);
    while (index > 0 && others[index - 1].id != own->torch.id)
        index--;
    fprintf(stream, " %d %zu %zu.%zu", own->health, find_rank(own->post), find_rank(holder), index);
}

/* All that the edits below change, read through the public interface. End it with free. */
static char *describe_world(void) {
    char *text;
    FILE *stream = open_memstream(&text, &(size_t){0});
    for (cd_object each = CD_NO_OBJECT; (each = cd_object_get_next(test_world, each, CD_NO_OBJECT)).id;) {
        cd_matrix pose = cd_object_get_matrix(test_world, each);
        fprintf(stream, "\n%s under %zu: %d %u %g %g", cd_object_get_name(test_world, each),
                find_rank(cd_object_get_parent(test_world, each)), cd_object_is_active_in_hierarchy(test_world, each),
                cd_object_get_layers_in_hierarchy(test_world, each), pose.m[0][3], pose.m[0][1]);
        cd_component found[32];
        for (size_t i = 0, count = list_components(each, found); i < count; i++)
            describe_component(stream, found[i]);
    }
    fclose(stream);
    return text;
}

static cd_object pick_object(uint64_t *seed) {
    cd_object object = CD_NO_OBJECT;
    for (uint32_t left = 1 + next_random(seed, (uint32_t)cd_world_get_object_count(test_world)); left > 0; left--)
        object = cd_object_get_next(test_world, object, CD_NO_OBJECT);
    return object;
}

static cd_component pick_component(uint64_t *seed, cd_object object) {
    cd_component found[32];
    size_t count = list_components(object, found);
    return count ? found[next_random(seed, (uint32_t)count)] : (cd_component){0};
}

static void edit_fields(uint64_t *seed, cd_component component) {
    const cd_component_type *type = cd_component_get_type(test_world, component);
    void *data = cd_component_get_data(test_world, component);
    cd_material_desc paint = cd_material_defaults();
    paint.roughness = (float)next_between(seed, 0, 1);
    if (type == &cd_light_type)
        ((cd_light *)data)->intensity = (float)next_random(seed, 3);
    if (type == &cd_mesh_renderer_type)
        must(cd_material_update(test_assets, ((cd_mesh_renderer *)data)->material, &paint, &test_error));
    if (type == &keeper_type) {
        ((keeper *)data)->health = (int32_t)next_random(seed, 9);
        ((keeper *)data)->post = pick_object(seed);
        ((keeper *)data)->torch = pick_component(seed, pick_object(seed));
    }
}

/* Some of these are refused, as a parent below its own child is. */
static void edit_something(uint64_t *seed) {
    cd_object object = pick_object(seed), other = pick_object(seed);
    cd_component component = pick_component(seed, object);
    uint32_t number = next_random(seed, 3), choice = object.id ? next_random(seed, 17) : 0;
    cd_matrix sheared = cd_matrix_identity();
    sheared.m[0][1] = number;
    switch (choice) {
    case 0:
        instantiate(number ? "hut.json" : "yard.json", other);
        break;
    case 1:
        make_object("extra", object, (cd_vec3){0});
        break;
    case 2:
        cd_object_instantiate(test_world, object, other, NULL);
        break;
    case 3:
        cd_object_destroy(test_world, object, NULL);
        break;
    case 4:
        cd_object_set_parent(test_world, object, other, CD_KEEP_LOCAL, NULL);
        break;
    case 5:
        cd_object_set_sibling_index(test_world, object, number, NULL);
        break;
    case 6:
        cd_object_set_name(test_world, object, number ? "renamed" : "", NULL);
        break;
    case 7:
        cd_object_set_active(test_world, object, number, NULL);
        break;
    case 8:
        cd_object_set_layers(test_world, object, number, NULL);
        break;
    case 9:
        cd_object_set_matrix(test_world, object, &sheared, NULL);
        break;
    case 10:
        attach(object, number ? &cd_light_type : &keeper_type, NULL);
        break;
    case 11:
        cd_component_destroy(test_world, component, NULL);
        break;
    case 12:
        cd_component_set_enabled(test_world, component, number, NULL);
        break;
    default:
        edit_fields(seed, component);
    }
}

static void any_edits_of_instances_are_saved_and_come_back(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        start_again(true);
        instantiate("yard.json", CD_NO_OBJECT);
        for (int i = 0; i < 4 + round / 2; i++)
            edit_something(&seed);
        char *before = describe_world();
        save("first.json");
        for (int by_stranger = 0; by_stranger < 2; by_stranger++) { /* which is a tool that does not know the keeper */
            reopen("first.json", !by_stranger);
            save("second.json");
            char *first = read_text(scratch_path("first.json")), *second = read_text(scratch_path("second.json"));
            assert_true(by_stranger || strcmp(first, second) == 0);
            reopen("second.json", true);
            char *after = describe_world();
            assert_string_equal(after, before);
            assert_string_equal(test_warnings, "");
            free(first);
            free(second);
            free(after);
        }
        free(before);
    }
}

static void a_tool_that_does_not_know_a_type_can_still_change_its_instances(void **state) {
    (void)state;
    start_again(false);
    instantiate("yard.json", CD_NO_OBJECT);
    cd_component found[32];
    assert_int_equal(list_components(find("yard/left"), found), 1);
    must(cd_component_set_enabled(test_world, found[0], false, &test_error));
    must(cd_object_set_parent(test_world, find("yard/left/door"), CD_NO_OBJECT, CD_KEEP_LOCAL, &test_error));
    assert_int_equal(list_components(find("yard/right"), found), 1);
    must(cd_component_destroy(test_world, found[0], &test_error));
    save("town.json");
    reopen("town.json", false);
    save("town.json");
    reopen("town.json", true);
    assert_false(cd_component_is_enabled(test_world, cd_component_get(test_world, find("yard/left"), &keeper_type)));
    assert_int_equal(((keeper *)get_data("yard/left", &keeper_type))->post.id, find("door").id);
    assert_int_equal(list_components(find("yard/right"), found), 0);
}

static void changes_of_the_prefab_show_where_the_scene_has_none(void **state) {
    (void)state;
    instantiate("hut.json", CD_NO_OBJECT);
    keeper *own = get_data("hut", &keeper_type);
    own->rank = 3;
    own->torch = attach(find("hut/door"), &cd_spinner_type, NULL);
    save("town.json");
    write_scene("hut.json", "{'id':1,'name':'hut','components':[{'type':'keeper','fields':{'health':8,'rank':1}}]},"
                            "{'id':9,'name':'roof','parent':1},"
                            "{'id':2,'name':'gate','parent':9,'components':[{'type':'tint'},{'type':'light'}]}");
    assert_true(cd_object_find(test_world, instantiate("hut.json", CD_NO_OBJECT), "roof").id);
    reopen("town.json", true);
    own = get_data("hut", &keeper_type);
    assert_true(own->health == 8 && own->rank == 3);
    assert_int_equal(own->torch.id, cd_component_get(test_world, find("hut/roof/gate"), &cd_spinner_type).id);
}

static void what_hangs_on_an_object_that_the_prefab_has_lost_stays(void **state) {
    (void)state;
    instantiate("hut.json", CD_NO_OBJECT);
    cd_object lamp = find("hut/lamp"), moth = make_object("moth", lamp, (cd_vec3){0});
    attach(moth, &keeper_type, &(keeper){.torch = cd_component_get(test_world, lamp, &cd_light_type)});
    ((cd_light *)get_data("hut/lamp", &cd_light_type))->intensity = 4;
    must(cd_world_set_main_camera(test_world, lamp, &test_error));
    save("town.json");
    write_scene("hut.json", "{'id':1,'name':'hut'}");
    reopen("town.json", true);
    assert_true(cd_object_find(test_world, find("hut"), "moth").id);
    assert_true(strstr(test_warnings, "no longer has the object 3") && strstr(test_warnings, "main camera"));
}

static void an_instance_whose_file_is_gone_is_saved_whole(void **state) {
    (void)state;
    instantiate("yard.json", CD_NO_OBJECT);
    char *before = describe_world();
    assert_int_equal(unlink(scratch_path("hut.json")), 0);
    save("town.json");
    reopen("town.json", true);
    char *after = describe_world();
    assert_string_equal(after, before);
    free(before);
    free(after);
}

static void an_instance_that_is_saved_over_its_prefab_keeps_the_ids_that_others_use(void **state) {
    (void)state;
    cd_object root = instantiate("hut.json", CD_NO_OBJECT);
    must(cd_object_set_sibling_index(test_world, make_object("mat", root, (cd_vec3){0}), 0, &test_error));
    must(cd_object_save(test_world, root, scratch_path("hut.json"), &test_error));
    reopen("yard.json", true);
    assert_near(cd_object_get_world_position(test_world, find("right/door")), 7, 0, 0, 0);
    assert_near(cd_object_get_world_position(test_world, find("right/mat")), 0, 0, 0, 0);
}

static void a_prefab_of_a_model_animates_each_instance_by_itself(void **state) {
    (void)state;
    must(cd_world_load(test_world, write_puppet("puppet.gltf"), &test_error));
    must(cd_object_save(test_world, find("puppet.gltf"), scratch_path("actor.json"), &test_error));
    start_again(true);
    cd_object first = instantiate("actor.json", CD_NO_OBJECT);
    must(cd_object_set_name(test_world, instantiate("actor.json", CD_NO_OBJECT), "idle", &test_error));
    must(cd_animator_play_named(test_world, cd_component_get(test_world, first, &cd_animator_type), "linear", 0,
                                &test_error));
    pass_time(1.5);
    save("stage.json");
    reopen("stage.json", true);
    pass_time(0.5);
    assert_near(cd_object_get_world_position(test_world, find("puppet.gltf/hip")), 4, 0, 0, 1e-12);
    assert_near(cd_object_get_world_position(test_world, find("idle/hip")), 0, 0, 0, 0);
}

int main(void) {
#define prefab_test(name) cmocka_unit_test_setup_teardown(name, begin, end_world)
    const struct CMUnitTest tests[] = {
        prefab_test(instances_share_assets_and_refer_to_their_own_objects),
        prefab_test(prefabs_nest_and_several_top_objects_get_a_root),
        prefab_test(a_wrong_prefab_is_an_error_that_leaves_the_world_as_it_was),
        prefab_test(any_edits_of_instances_are_saved_and_come_back),
        prefab_test(a_tool_that_does_not_know_a_type_can_still_change_its_instances),
        prefab_test(changes_of_the_prefab_show_where_the_scene_has_none),
        prefab_test(what_hangs_on_an_object_that_the_prefab_has_lost_stays),
        prefab_test(an_instance_whose_file_is_gone_is_saved_whole),
        prefab_test(an_instance_that_is_saved_over_its_prefab_keeps_the_ids_that_others_use),
        prefab_test(a_prefab_of_a_model_animates_each_instance_by_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
