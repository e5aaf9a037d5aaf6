#include "base/base64.h"
#include "world/fixture.h"

#include <stdlib.h>

static cd_object puppet;
static cd_component animator;

static cd_animator *load_model(const char *path) {
    must(cd_world_load(test_world, path, &test_error));
    puppet = cd_object_get_first_child(test_world, CD_NO_OBJECT);
    animator = cd_component_get(test_world, puppet, &cd_animator_type);
    return cd_component_get_data(test_world, animator);
}

static cd_animator *load_puppet(void) {
    return load_model(write_puppet("puppet.gltf"));
}

static cd_object part(const char *name) {
    return cd_object_find(test_world, puppet, name);
}

static void play(const char *name, double fade) {
    int32_t index = cd_animator_find(test_world, animator, name);
    assert_int_not_equal(index, CD_NO_ANIMATION);
    must(cd_animator_play(test_world, animator, index, fade, &test_error));
}

static void seek(double seconds) {
    must(cd_animator_seek(test_world, animator, seconds, &test_error));
}

static double hip(void) {
    return cd_object_get_transform(test_world, part("hip")).position.x;
}

static double knee(void) {
    cd_quat q = cd_object_get_transform(test_world, part("knee")).rotation;
    return 2 * atan2(q.z, q.w) * 180 / CD_PI;
}

/* Appendix C of the glTF specification. */
static void keys_follow_the_specifications_formulas(void **state) {
    (void)state;
    load_puppet()->loop = false;
    for (int i = -4; i < 32; i++) {
        double time = i / 8.0, t = fmin(fmax((time - 1) / 2, 0), 1), t2 = t * t, t3 = t2 * t;
        play("step", 0);
        seek(time);
        assert_double_equal(hip(), time < 3 ? 2 : 6, 0);
        play("linear", 0);
        seek(time);
        assert_double_equal(hip(), (1 - t) * 2 + t * 6, 1e-12);
        play("cubic", 0);
        seek(time);
        double cubic =
            (2 * t3 - 3 * t2 + 1) * 2 + 2 * (t3 - 2 * t2 + t) * 1 + (-2 * t3 + 3 * t2) * 6 + 2 * (t3 - t2) * -3;
        assert_double_equal(hip(), cubic, 1e-12);
        play("bend", 0);
        seek(time);
        assert_double_equal(knee(), 90 * t, 1e-5);
        assert_double_equal(hip(), 0, 0);
    }
}

static void it_plays_pauses_changes_speed_and_loops(void **state) {
    (void)state;
    cd_animator *data = load_puppet();
    pass_time(2);
    assert_double_equal(hip(), 0, 0);
    play("1", 0);
    pass_time(2);
    assert_double_equal(hip(), 4, 1e-12);
    data->playing = false;
    pass_time(0.5);
    assert_double_equal(hip(), 4, 1e-12);
    data->playing = true;
    data->speed = -0.5;
    pass_time(1);
    assert_double_equal(hip(), 3, 1e-12);
    pass_time(4); /* back past the start, to 2.5 s */
    assert_double_equal(hip(), 5, 1e-12);
    assert_int_equal(cd_animator_find(test_world, animator, "dance"), CD_NO_ANIMATION);
    assert_false(cd_animator_play(test_world, animator, 5, 0, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "no animation 5");
}

static void a_cross_fade_blends_both_poses_and_rests_what_is_left(void **state) {
    (void)state;
    load_puppet()->loop = false;
    play("linear", 0);
    pass_time(3);
    play("bend", 8);
    assert_double_equal(hip(), 6, 1e-12);
    pass_time(2);
    assert_double_equal(hip(), 0.75 * 6, 1e-12);
    assert_double_equal(knee(), 0.25 * 45, 1e-5);
    pass_time(7);
    assert_double_equal(hip(), 0, 0);
    assert_double_equal(knee(), 90, 1e-5);

    play("linear", 0);
    seek(3);
    play("step", 4);
    pass_time(1);
    assert_double_equal(hip(), 0.75 * 6 + 0.25 * 2, 1e-12);
}

static void a_cross_fade_that_is_interrupted_fades_out_as_a_whole(void **state) {
    (void)state;
    load_puppet()->loop = false;
    play("linear", 0);
    pass_time(1);
    play("bend", 4);
    pass_time(1);
    assert_double_equal(hip(), 0.75 * 4, 1e-12);
    play("step", 4);
    assert_double_equal(hip(), 0.75 * 4, 1e-12);
    pass_time(1); /* linear is at 3 s, bend at 2 s and step at 1 s */
    for (int i = 0; i < 2; i++) {
        assert_double_equal(hip(), 0.75 * 0.75 * 6 + 0.25 * 2, 1e-12);
        assert_double_equal(knee(), 0.75 * 0.25 * 45, 1e-5);
        play("smile", 4);
    }
    pass_time(4);
    assert_double_equal(hip(), 0, 0);
    assert_double_equal(knee(), 0, 0);
}

/* A triangle whose roughness goes from 0 to 1 in a second, and is 0.125 at rest. */
static cd_object load_roughening(void) {
    write_text(scratch_path("rough.gltf"),
               "{\"asset\": {\"version\": \"2.0\"}, \"extensionsUsed\": [\"KHR_animation_pointer\"],"
               "\"buffers\": [{\"byteLength\": 36, \"uri\": \"data:application/octet-stream;base64,"
               "AAAAAAAAgD8AAAAAAAAAAAAAAAAAAAAAAACAPwAAAAAAAAAA\"}],"
               "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"accessors\": ["
               "{\"bufferView\": 0, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": 3},"
               "{\"bufferView\": 0, \"componentType\": 5126, \"type\": \"SCALAR\", \"count\": 2}],"
               "\"materials\": [{\"pbrMetallicRoughness\": {\"roughnessFactor\": 0.125}}], \"nodes\": [{\"mesh\": 0}],"
               "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"material\": 0}]}],"
               "\"animations\": [{\"samplers\": [{\"input\": 1, \"output\": 1}], \"channels\": [{\"sampler\": 0,"
               "\"target\": {\"path\": \"pointer\", \"extensions\": {\"KHR_animation_pointer\":"
               "{\"pointer\": \"/materials/0/pbrMetallicRoughness/roughnessFactor\"}}}}]}]}");
    must(cd_world_load(test_world, scratch_path("rough.gltf"), &test_error));
    return cd_object_get_first_child(test_world, CD_NO_OBJECT);
}

static void roughen(cd_object copy, double seconds) {
    animator = cd_component_get(test_world, copy, &cd_animator_type);
    play("0", 0);
    seek(seconds);
}

/* Of each object at the top of the world, in order. */
static void assert_roughness(const float wanted[3]) {
    cd_object copy = cd_object_get_first_child(test_world, CD_NO_OBJECT);
    for (int i = 0; i < 3; i++, copy = cd_object_get_next_sibling(test_world, copy)) {
        cd_component mesh =
            cd_component_get(test_world, cd_object_get_first_child(test_world, copy), &cd_mesh_renderer_type);
        cd_material shown = cd_mesh_renderer_get_material(test_assets, cd_component_get_data(test_world, mesh), 0);
        cd_material_desc desc;
        must(cd_material_get(test_assets, shown, &desc, &test_error));
        assert_double_equal(desc.roughness, wanted[i], 0);
    }
}

static void each_copy_animates_materials_of_its_own(void **state) {
    (void)state;
    cd_object first = load_roughening();
    roughen(first, 0.5);
    cd_model model = ((const cd_animator *)cd_component_get_data(test_world, animator))->model;
    cd_object second = cd_model_instantiate(test_world, model, CD_NO_OBJECT, &test_error);
    cd_object third = cd_object_instantiate(test_world, first, CD_NO_OBJECT, &test_error);
    assert_roughness((float[]){0.5f, 0.125f, 0.5f});
    roughen(second, 0.25);
    roughen(third, 0.75);
    assert_roughness((float[]){0.5f, 0.25f, 0.75f});

    must(cd_world_save(test_world, scratch_path("rough.scene.json"), &test_error));
    must(cd_object_destroy(test_world, first, &test_error) && cd_object_destroy(test_world, second, &test_error) &&
         cd_object_destroy(test_world, third, &test_error));
    must(cd_world_load(test_world, scratch_path("rough.scene.json"), &test_error));
    roughen(cd_object_get_first_child(test_world, CD_NO_OBJECT), 0.375);
    assert_roughness((float[]){0.375f, 0.25f, 0.75f});
}

static void a_copy_is_animated_on_its_own(void **state) {
    (void)state;
    load_puppet();
    cd_object original = puppet;
    puppet = cd_object_instantiate(test_world, original, CD_NO_OBJECT, &test_error);
    animator = cd_component_get(test_world, puppet, &cd_animator_type);
    play("bend", 0);
    pass_time(3);
    assert_near(cd_object_get_bounds(test_world, part("body")).min, -1, 0, 0, 1e-6);
    puppet = original;
    assert_near(cd_object_get_bounds(test_world, part("body")).min, 0, 0, 0, 1e-6);
}

/* Checks that the pose of an object's instance, and its bounds, hold these three points of the world. */
static void assert_posed(const char *name, cd_vec3 offset, const cd_vec3 wanted[3]) {
    cd_changes changes = {0};
    must(cd_world_collect(test_world, &changes, &test_error));
    assert_int_equal(changes.poses.count, changes.instances.count);
    size_t index = 0;
    while (index < changes.poses.count && changes.instances.items[index].object != part(name).id)
        index++;
    assert_true(index < changes.poses.count);
    const cd_instance_change *instance = &changes.instances.items[index];
    const cd_pose_change *pose = &changes.poses.items[index];
    const cd_geometry *geometry =
        ((const cd_binding *)cd_slot_get(&test_world->mirror->geometries.slots, instance->geometry))->content;
    for (uint32_t i = 0; i < 3; i++) {
        cd_vec3 local = cd_pose_place_vertex(geometry, i, &changes, pose);
        cd_vec3 place = cd_matrix_transform_point(&instance->transform, cd_vec3_add(local, geometry->origin));
        int corner = (int)lround(geometry->vertices[i].position.y + geometry->origin.y);
        check_near(place, cd_vec3_add(wanted[corner], offset), 1e-6, __FILE__, __LINE__);
        cd_box both = cd_box_merge(pose->bounds, (cd_box){local, local});
        assert_memory_equal(&both, &pose->bounds, sizeof both);
    }
    assert_true(cd_vec3_length(cd_vec3_subtract(pose->bounds.max, pose->bounds.min)) < 4);
    cd_changes_free(&changes);
}

static void a_skin_follows_its_joints_exactly_even_far_away(void **state) {
    (void)state;
    load_puppet();
    assert_posed("body", (cd_vec3){0}, (cd_vec3[]){{0, 0, 0}, {1, 1, 0}, {0, 2, 0}}); /* its own 50 m are ignored */
    cd_vec3 far = {4e6 + 0.001, 0, -5e6};
    must(cd_object_set_position(test_world, puppet, far, &test_error));
    assert_posed("body", far, (cd_vec3[]){{0, 0, 0}, {1, 1, 0}, {0, 2, 0}});
    play("bend", 0);
    seek(3);
    assert_posed("body", far, (cd_vec3[]){{0, 0, 0}, {0.5, 1.5, 0}, {-1, 1, 0}});
    must(cd_object_set_scale(test_world, puppet, (cd_vec3){-1, 1, 1}, &test_error));
    assert_posed("body", far, (cd_vec3[]){{0, 0, 0}, {-0.5, 1.5, 0}, {1, 1, 0}});
}

static void a_morph_follows_its_weights(void **state) {
    (void)state;
    load_puppet();
    play("smile", 0);
    seek(2.5);
    assert_posed("face", (cd_vec3){0}, (cd_vec3[]){{0, 0, 0}, {1, 1, 0}, {0, 2, 1.5}});
    cd_component face = cd_component_get(test_world, part("face"), &cd_mesh_renderer_type);
    ((cd_skinned_mesh_renderer *)cd_component_get_data(test_world, face))->weights = (cd_list){(float[]){-1}, 1};
    must(cd_component_commit(test_world, face, &test_error));
    assert_posed("face", (cd_vec3){0}, (cd_vec3[]){{0, 0, 0}, {1, 1, 0}, {0, 2, -2}});
}

static cd_clip *add_clip(cd_clip clip) {
    return cd_component_get_data(test_world, attach(puppet, &cd_clip_type, &clip));
}

/* At 2 s, "step" puts the hip at 2, "linear" at 4 and "cubic" at 5, and "bend" turns the knee by 45 degrees. */
static void clips_of_a_layer_are_averaged_and_cover_those_below(void **state) {
    (void)state;
    load_puppet();
    cd_clip *step = add_clip((cd_clip){"step", 1}), *linear = add_clip((cd_clip){"linear", 2});
    cd_clip *cubic = add_clip((cd_clip){"cubic", 1}), *bend = add_clip((cd_clip){"bend", 1});
    pass_time(2);
    assert_double_equal(hip(), (2 + 2 * 4 + 5) / 4.0, 1e-12);
    assert_double_equal(knee(), 45, 1e-5);
    step->weight = 0.25, linear->weight = 0, cubic->weight = 0.25, bend->weight = 0.2;
    for (int i = 0; i < 2; i++) { /* the rest pose has the weight that is left, and nothing builds up */
        pass_time(0);
        assert_double_equal(hip(), 0.25 * 2 + 0.25 * 5, 1e-12);
        assert_double_equal(knee(), 9, 1e-5);
    }
    step->layer = 1;
    play("linear", 0);
    seek(2);
    assert_double_equal(hip(), 0.75 * (0.75 * 4 + 0.25 * 5) + 0.25 * 2, 1e-12);
    for (int i = 0; i < 4; i++)
        must(cd_component_destroy(test_world, cd_component_get(test_world, puppet, &cd_clip_type), &test_error));
    pass_time(0);
    assert_true(hip() == 4 && knee() == 0);
}

static void a_mask_keeps_a_clip_to_its_joints(void **state) {
    (void)state;
    load_puppet();
    cd_object upper = part("hip"), lower = part("knee");
    add_clip((cd_clip){"bend", .mask = {&upper, 1}});
    add_clip((cd_clip){"linear", .mask = {&lower, 1}});
    place_object(upper, (cd_vec3){-7, 0, 0});
    pass_time(2);
    assert_double_equal(knee(), 45, 1e-5);
    assert_double_equal(hip(), -7, 0);
}

static void a_fade_that_is_interrupted_again_and_again_does_not_pop(void **state) {
    (void)state;
    load_puppet()->loop = false;
    play("linear", 0);
    seek(3);
    uint64_t seed = 1;
    for (int frame = 0; frame < 600; frame++) {
        double x = hip(), angle = knee();
        if (next_random(&seed, 5) == 0)
            play((const char *[]){"linear", "bend", "smile"}[next_random(&seed, 3)], 0.5);
        assert_near(((cd_vec3){hip(), knee()}), x, angle, 0, 1e-3); /* layers below a millionth are dropped */
        pass_time(0.01);
        assert_true(fabs(hip() - x) <= 6 * 0.01 / 0.5 + 0.02 + 1e-4); /* the fade's share of 6 m, and its own speed */
    }
}

static void a_mistyped_name_is_an_error_that_lists_the_right_ones(void **state) {
    (void)state;
    load_puppet();
    play("linear", 0);
    seek(2);
    assert_false(cd_animator_play(test_world, animator, cd_animator_find(test_world, animator, "bnd"), 0, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "no animation \"bnd\"; it has \"step\", \"linear\"");
    assert_false(cd_animator_play_named(test_world, animator, "run", 0, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "no animation \"run\"");
    assert_false(cd_component_add(test_world, puppet, &cd_clip_type, &(cd_clip){"jog"}, &test_error).id);
    assert_error(test_error, CD_ERROR_ARGUMENT, "no animation \"jog\"");
    assert_double_equal(hip(), 4, 0);
    must(cd_animator_play(test_world, animator, CD_NO_ANIMATION, 0, &test_error));
    assert_double_equal(hip(), 0, 0);
}

static char heard[256];

static void listen(const cd_call *call) {
    size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%s ", call->notice->name);
}

static void events_come_once_a_lap_at_any_frame_rate_and_the_end_once(void **state) {
    (void)state;
    static const cd_component_type ear_type = {"ear", .animation_event = listen};
    cd_animator *player = load_puppet();
    cd_object owner = make_object("owner", CD_NO_OBJECT, (cd_vec3){0});
    must(cd_object_set_parent(test_world, puppet, owner, CD_KEEP_LOCAL, &test_error));
    attach(owner, &ear_type, NULL);
    attach(puppet, &cd_animation_event_type, &(cd_animation_event){"linear", 2, "right"});
    attach(puppet, &cd_animation_event_type, &(cd_animation_event){"linear", 0.5, "left"});
    attach(puppet, &cd_animation_event_type, &(cd_animation_event){"bend", 1, "never"});
    const int frames[] = {1, 2, 14, 420};
    for (size_t i = 0; i < 3 * CD_COUNT_OF(frames); i++) {
        player->loop = i % 3 < 2;
        player->speed = i % 3 == 1 ? -1 : 1;
        play("linear", 0);
        heard[0] = 0;
        assert_false(player->finished);
        int count = frames[i / 3];
        for (int frame = 0; frame < count; frame++)
            pass_time(7.25 / count);
        assert_string_equal(heard, ((const char *[]){"left right left right left ", "right left right left right ",
                                                     "left right linear "}[i % 3]));
        assert_int_equal(player->finished, !player->loop);
    }
    cd_clip *once = add_clip((cd_clip){"smile", .once = true});
    for (int frame = 0; frame < 3; frame++) {
        pass_time(2);
        assert_true(once->finished == (frame > 0) && count_notices(CD_NOTICE_ANIMATION_END) == (frame == 1));
    }
}

/* Each lap of "linear" carries the hip 4 m. */
static void root_motion_carries_the_object_and_holds_the_joint(void **state) {
    (void)state;
    cd_animator *player = load_puppet();
    player->root_motion = CD_ROOT_MOTION_REPORT;
    must(cd_object_rotate(test_world, puppet, (cd_vec3){0, 1, 0}, CD_PI / 2, &test_error) &&
         cd_object_set_scale(test_world, puppet, (cd_vec3){2, 2, 2}, &test_error));
    play("linear", 0);
    pass_time(8);
    assert_near(player->root_moved, 0, 0, -2 * (4 + 4 + 2), 1e-9);
    assert_near(cd_object_get_world_position(test_world, part("hip")), 0, 0, 0, 1e-9);
    player->root_motion = CD_ROOT_MOTION_MOVE;
    for (int frame = 0; frame < 70; frame++)
        pass_time(6.0 / 70);
    assert_near(cd_object_get_world_position(test_world, part("hip")), 0, 0, -16, 1e-9);
    cd_object wall = make_object("wall", CD_NO_OBJECT, (cd_vec3){0, 0, -20});
    attach(wall, &cd_mesh_renderer_type, &(cd_mesh_renderer){make_box((cd_vec3){9, 9, 2})});
    attach(puppet, &cd_character_type, NULL);
    pass_time(3);
    assert_near(cd_object_get_world_position(test_world, puppet), 0, 0, -18.7, 0.01);
}

/* In 0.7 s, "turn" takes the hip 1 m along +Z and turns it by 90 degrees about +Y, and "blink" hides the lamp. */
static cd_animator *load_dancer(void) {
    const float numbers[] = {0, 0.7F, 0, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0.70710678F, 0, 0.70710678F, 0x1p-149F};
    char text[2048], *encoded = cd_base64_encode(numbers, sizeof numbers);
    snprintf(
        text, sizeof text,
        "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_animation_pointer','KHR_node_visibility'],"
        "'scenes':[{'nodes':[0,1]}],'nodes':[{'name':'hip','translation':[0,1,0]},"
        "{'name':'lamp','extensions':{'KHR_node_visibility':{'visible':true}}}],'animations':["
        "{'name':'turn','samplers':[{'input':0,'output':1},{'input':0,'output':2}],'channels':["
        "{'sampler':0,'target':{'node':0,'path':'translation'}},{'sampler':1,'target':{'node':0,'path':'rotation'}}]},"
        "{'name':'blink','samplers':[{'input':0,'output':3,'interpolation':'STEP'}],'channels':[{'sampler':0,"
        "'target':{'path':'pointer','extensions':{'KHR_animation_pointer':"
        "{'pointer':'/nodes/1/extensions/KHR_node_visibility/visible'}}}}]}],'accessors':["
        "{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2},"
        "{'bufferView':0,'byteOffset':8,'componentType':5126,'type':'VEC3','count':2},"
        "{'bufferView':0,'byteOffset':32,'componentType':5126,'type':'VEC4','count':2},"
        "{'bufferView':0,'byteOffset':64,'componentType':5121,'type':'SCALAR','count':2}],"
        "'bufferViews':[{'buffer':0,'byteLength':68}],"
        "'buffers':[{'byteLength':68,'uri':'data:application/octet-stream;base64,%s'}]}",
        encoded);
    free(encoded);
    return load_model(write_json("dancer.gltf", text));
}

static void a_root_that_turns_walks_a_square(void **state) {
    (void)state;
    cd_animator *player = load_dancer();
    player->root_motion = CD_ROOT_MOTION_MOVE;
    player->root_turns = true;
    play("turn", 0);
    const cd_vec3 corners[] = {{0, 1, 1}, {1, 1, 1}, {1, 1, 0}, {0, 1, 0}};
    for (int lap = 0; lap < 4; lap++) {
        for (int frame = 0; frame <= 3 * lap; frame++)
            pass_time(0.7 / (3 * lap + 1));
        assert_near(cd_object_get_world_position(test_world, part("hip")), corners[lap].x, 1, corners[lap].z, 1e-5);
        assert_double_equal(cd_object_get_transform(test_world, part("hip")).rotation.y, 0, 1e-9);
    }
}

static void an_event_at_the_last_key_comes_though_keys_are_floats(void **state) {
    (void)state;
    load_dancer()->loop = false;
    attach(puppet, &cd_animation_event_type, &(cd_animation_event){"turn", 0.7, "bow"});
    play("turn", 0);
    pass_time(1);
    assert_int_equal(count_notices(CD_NOTICE_ANIMATION_EVENT), 1);
}

static int switches;

static void count_switch(const cd_call *call) {
    switches++;
    if (*(const bool *)call->data)
        cd_object_destroy(call->world, puppet, NULL);
}

static void what_a_clip_hides_is_switched_once_and_may_destroy_the_model(void **state) {
    (void)state;
    static const cd_component_type fuse_type = {"fuse", .size = sizeof(bool), .disable = count_switch};
    load_dancer();
    bool *destroys = cd_component_get_data(test_world, attach(part("lamp"), &fuse_type, NULL));
    cd_clip *blink = add_clip((cd_clip){"blink", .once = true});
    for (int frame = 0; frame < 5; frame++)
        pass_time(0.5);
    assert_true(switches == 1 && !cd_object_is_active(test_world, part("lamp")));
    blink->weight = 0;
    pass_time(0);
    assert_true(cd_object_is_active(test_world, part("lamp")));
    blink->weight = 1;
    *destroys = true;
    seek(0);
    assert_int_equal(cd_world_get_object_count(test_world), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(keys_follow_the_specifications_formulas),
        world_test(it_plays_pauses_changes_speed_and_loops),
        world_test(a_cross_fade_blends_both_poses_and_rests_what_is_left),
        world_test(a_cross_fade_that_is_interrupted_fades_out_as_a_whole),
        world_test(each_copy_animates_materials_of_its_own),
        world_test(a_copy_is_animated_on_its_own),
        world_test(a_skin_follows_its_joints_exactly_even_far_away),
        world_test(a_morph_follows_its_weights),
        world_test(clips_of_a_layer_are_averaged_and_cover_those_below),
        world_test(a_mask_keeps_a_clip_to_its_joints),
        world_test(a_fade_that_is_interrupted_again_and_again_does_not_pop),
        world_test(a_mistyped_name_is_an_error_that_lists_the_right_ones),
        world_test(events_come_once_a_lap_at_any_frame_rate_and_the_end_once),
        world_test(root_motion_carries_the_object_and_holds_the_joint),
        world_test(a_root_that_turns_walks_a_square),
        world_test(an_event_at_the_last_key_comes_though_keys_are_floats),
        world_test(what_a_clip_hides_is_switched_once_and_may_destroy_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
