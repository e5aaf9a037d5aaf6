#include "world/fixture.h"

#define FRAME (1.0 / 60)
#define RADIUS 0.3
#define GAP 0.004 /* the most that it may keep from a surface */

static const cd_vec3 up = {0, 1, 0};
static cd_object hero;
static cd_component controller;
static cd_character *character;
static cd_mesh cube;

static cd_object add_block(cd_vec3 centre, cd_vec3 size, cd_quat rotation) {
    cd_object block =
        cd_object_create(test_world, &(cd_object_desc){"block", .position = centre, rotation, size}, &test_error);
    attach(block, &cd_mesh_renderer_type, &(cd_mesh_renderer){cube});
    return block;
}

static cd_object add_box(cd_vec3 low, cd_vec3 high) {
    return add_block(cd_box_get_center((cd_box){low, high}), cd_vec3_subtract(high, low), cd_quat_identity());
}

/* It stands at the origin on a wide floor, and carries a mesh of its own. */
static int begin(void **state) {
    begin_world(state);
    cube = make_box((cd_vec3){1, 1, 1});
    add_box((cd_vec3){-50, -1, -50}, (cd_vec3){50, 0, 50});
    hero = make_object("hero", CD_NO_OBJECT, (cd_vec3){0});
    attach(make_object("body", hero, up), &cd_mesh_renderer_type, &(cd_mesh_renderer){cube});
    controller = attach(hero, &cd_character_type, NULL);
    character = cd_component_get_data(test_world, controller);
    return 0;
}

static cd_vec3 move(cd_vec3 displacement) {
    must(cd_character_move(test_world, controller, displacement, &test_error));
    return cd_object_get_world_position(test_world, hero);
}

/* As a game does: it falls ever faster until it stands. */
static cd_vec3 walk(cd_vec3 velocity, int frames) {
    cd_vec3 at = {0};
    for (int i = 0; i < frames; i++) {
        velocity.y = (character->grounded && velocity.y < 0 ? 0 : velocity.y) - 9.8 * FRAME;
        at = move(cd_vec3_scale(velocity, FRAME));
    }
    return at;
}

static void it_lands_and_knows_its_ground(void **state) {
    (void)state;
    cd_object table = add_box((cd_vec3){-1, 0, -1}, (cd_vec3){1, 1, 1});
    place_object(hero, (cd_vec3){0, 3, 0});
    assert_near(move((cd_vec3){0, -1, 0}), 0, 2, 0, 1e-12);
    assert_false(character->grounded);
    assert_near(move((cd_vec3){0, -100, 0}), 0, 1, 0, GAP);
    assert_true(character->grounded && character->ground.id == table.id && !character->hit_wall);
    assert_near(character->ground_normal, 0, 1, 0, 1e-9);
    uint64_t revision = test_world->revision;
    walk((cd_vec3){0}, 10);
    assert_int_equal(test_world->revision, revision);
    move((cd_vec3){0, 0.1, 0});
    assert_false(character->grounded);
    assert_near(walk((cd_vec3){3, 0, 0}, 60), 3, 0, 0, 0.1);
    assert_true(character->grounded);
}

static void it_slides_along_a_wall_of_many_pieces(void **state) {
    (void)state;
    for (int i = -1; i < 12; i++)
        add_box((cd_vec3){1, 0, 0.5 * i}, (cd_vec3){2, 3, 0.5 * i + 0.5});
    assert_near(walk((cd_vec3){4, 0, 2}, 120), 1 - RADIUS, 0, 4, GAP);
    assert_true(character->hit_wall && character->grounded);
}

static void a_ceiling_ends_a_jump(void **state) {
    (void)state;
    add_box((cd_vec3){-1, 2.5, -1}, (cd_vec3){1, 3, 1});
    assert_near(move((cd_vec3){0, 5, 0}), 0, 2.5 - 1.8, 0, GAP);
    assert_true(character->hit_ceiling && !character->grounded);
}

static const double speeds[] = {0.1, 1, 4, 20};

static void it_climbs_a_step_up_to_its_height_at_any_speed(void **state) {
    (void)state;
    const double heights[] = {0.02, 0.1, 0.2, 0.295, 0.31, 0.45, 1};
    for (size_t i = 0; i < CD_COUNT_OF(heights) * CD_COUNT_OF(speeds) * 2; i++) {
        double height = heights[i / 8], speed = speeds[i / 2 % 4], aside = (double)(i % 2);
        cd_object step = add_box((cd_vec3){0.5, 0, -9}, (cd_vec3){9, height, 9});
        place_object(hero, (cd_vec3){0});
        cd_vec3 at = walk((cd_vec3){speed, 0, aside * speed}, (int)round(1 / speed / FRAME));
        if (height <= 0.3)
            assert_near(at, 1, height, aside, 0.12);
        else
            assert_near(at, 0.5 - RADIUS, 0, aside, GAP);
        assert_true(character->grounded);
        must(cd_object_destroy(test_world, step, &test_error));
    }
}

static void it_keeps_to_stairs_both_ways(void **state) {
    (void)state;
    for (int i = 0; i < 10; i++)
        add_box((cd_vec3){1 + 0.28 * i, 0, -2}, (cd_vec3){9, 0.18 * (i + 1), 2});
    for (size_t i = 2; i < 2 * CD_COUNT_OF(speeds); i++) {
        double speed = speeds[i / 2];
        cd_vec3 at = {0};
        for (int frame = 0; frame < round(5 / speed / FRAME); frame++) {
            at = walk((cd_vec3){i % 2 ? -speed : speed, 0, 0}, 1);
            assert_true(character->grounded);
        }
        assert_near(at, i % 2 ? 0 : 5, i % 2 ? 0 : 1.8, 0, 0.25);
        place_object(hero, i % 2 ? (cd_vec3){0} : (cd_vec3){5, 1.8, 0});
    }
}

/* Its top passes through x = 1 on the floor, and rises along +X. */
static cd_object add_ramp(double degrees) {
    cd_quat tilt = cd_quat_from_axis_angle((cd_vec3){0, 0, 1}, degrees * CD_PI / 180);
    return add_block(cd_vec3_add((cd_vec3){1, 0, 0}, cd_quat_rotate(tilt, (cd_vec3){9, -0.5, 0})), (cd_vec3){20, 1, 20},
                     tilt);
}

static void it_walks_up_and_down_a_slope_and_does_not_creep(void **state) {
    (void)state;
    for (int degrees = 10; degrees < 45; degrees += 17) {
        double angle = degrees * CD_PI / 180, lift = RADIUS * (1 / cos(angle) - 1);
        cd_object ramp = add_ramp(degrees);
        assert_near(walk((cd_vec3){4, 0, 1}, 60), 4, 3 * tan(angle) + lift, 1, GAP);
        assert_near(character->ground_normal, -sin(angle), cos(angle), 0, 1e-6);
        assert_near(walk((cd_vec3){0}, 60), 4, 3 * tan(angle) + lift, 1, GAP);
        for (int frame = 0; frame < 20; frame++) {
            walk((cd_vec3){-12, 0, -3}, 1);
            assert_true(character->grounded);
        }
        assert_near(move((cd_vec3){0}), 0, 0, 0, GAP);
        must(cd_object_destroy(test_world, ramp, &test_error));
    }
}

static void it_neither_climbs_a_steep_slope_nor_stands_on_it(void **state) {
    (void)state;
    for (int degrees = 47; degrees < 90; degrees += 14) {
        cd_object ramp = add_ramp(degrees);
        double angle = degrees * CD_PI / 180, foot = 1 - RADIUS * tan(angle / 2);
        for (size_t i = 1; i < CD_COUNT_OF(speeds); i++) {
            place_object(hero, (cd_vec3){0});
            assert_near(walk((cd_vec3){speeds[i], 0, 1}, 120), foot, 0, 2, 0.01);
        }
        place_object(hero, (cd_vec3){1 + 3 / tan(angle) - 0.5, 3, 0});
        for (int frame = 0; frame < 200; frame++) {
            double height = move((cd_vec3){0, -0.1, 0}).y;
            assert_true(height < GAP || !character->grounded);
        }
        assert_true(character->grounded);
        must(cd_object_destroy(test_world, ramp, &test_error));
    }
}

static void rough_ground_neither_slows_it_nor_throws_it(void **state) {
    (void)state;
    enum {
        SIDE = 60
    };
    static float positions[SIDE * SIDE][3];
    static uint32_t indices[(SIDE - 1) * (SIDE - 1)][6];
    uint64_t seed = 3;
    for (uint32_t i = 0, quads = 0; i < SIDE * SIDE; i++) { /* no triangle is steeper than 41 degrees */
        uint32_t row = i / SIDE, column = i % SIDE;
        float height = 1 + (float)next_between(&seed, 0, 0.15);
        memcpy(positions[i], (float[]){(float)column / 4 - 7, height, (float)row / 4 - 7}, sizeof *positions);
        if (row > 0 && column > 0)
            memcpy(indices[quads++], (uint32_t[]){i, i - SIDE, i - 1, i - 1, i - SIDE, i - SIDE - 1}, sizeof *indices);
    }
    cd_mesh_desc desc = {"field", SIDE * SIDE, 2 * CD_COUNT_OF(indices), *indices, .positions = *positions};
    cd_mesh_renderer field = {{until_end(cd_mesh_create(test_assets, &desc, &test_error).id)}};
    attach(make_object("field", CD_NO_OBJECT, (cd_vec3){0}), &cd_mesh_renderer_type, &field);
    for (int round = 0; round < 40; round++) {
        place_object(hero, (cd_vec3){next_between(&seed, -1, 1), 2, 0});
        cd_vec3 start = move((cd_vec3){0, -2, 0}), at = start;
        double speed = speeds[round % 4];
        cd_vec3 velocity = {speed * cos(round), 0, speed * sin(round)};
        for (int frame = 0; frame < 15; frame++) {
            at = walk(velocity, 1);
            assert_true(character->grounded && !character->hit_wall);
        }
        assert_near(at, start.x + velocity.x / 4, at.y, start.z + velocity.z / 4, GAP);
    }
}

static void it_walks_off_a_ledge_and_not_under_a_low_beam(void **state) {
    (void)state;
    add_box((cd_vec3){-1, 0, -1}, (cd_vec3){1, 2, 1});
    add_box((cd_vec3){4, 1.6, -1}, (cd_vec3){5, 3, 1});
    place_object(hero, (cd_vec3){0, 2, 0});
    assert_near(walk((cd_vec3){1, 0, 0}, 300), 4 - sqrt(RADIUS * RADIUS - 0.1 * 0.1), 0, 0, GAP);
}

static void what_moves_into_it_pushes_it_out(void **state) {
    (void)state;
    cd_object lift = add_box((cd_vec3){-1, -1, -1}, (cd_vec3){1, 0, 1});
    for (int i = 1; i <= 20; i++) {
        place_object(lift, (cd_vec3){0, 0.05 * i - 0.5, 0});
        assert_near(walk((cd_vec3){0}, 1), 0, 0.05 * i, 0, GAP);
        assert_true(character->grounded);
    }
    place_object(hero, (cd_vec3){5, -0.5, 0}); /* sunk into the floor past its lower sphere's centre */
    assert_near(walk((cd_vec3){0}, 1), 5, 0, 0, GAP);
}

static void only_its_layers_stop_it(void **state) {
    (void)state;
    must(cd_object_set_layers(test_world, add_box((cd_vec3){1, 0, -1}, (cd_vec3){2, 3, 1}), CD_LAYER(3), &test_error));
    character->layer_mask = CD_LAYER(0);
    assert_near(move((cd_vec3){5, 0, 0}), 5, 0, 0, GAP);
    assert_false(cd_character_move(test_world, controller, (cd_vec3){NAN}, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "finite");
}

/* A convex room with corners of 28, 119, 102 and 110 degrees. */
static const cd_vec3 room[] = {{-7, 0, 0}, {2, 0, -2.2}, {3.6, 0, -0.5}, {1.2, 0, 2.1}};

static cd_vec3 get_wall(size_t i) {
    return cd_vec3_subtract(room[(i + 1) % CD_COUNT_OF(room)], room[i]);
}

static double measure_from_wall(size_t i, cd_vec3 at) {
    return cd_vec3_dot(cd_vec3_subtract(at, room[i]), cd_vec3_normalize(cd_vec3_cross(get_wall(i), up)));
}

static void build_room(void) {
    for (size_t i = 0; i < CD_COUNT_OF(room); i++) {
        cd_vec3 wall = get_wall(i);
        add_block(cd_vec3_add(room[i], cd_vec3_scale(wall, 0.5)), (cd_vec3){0.01, 40, cd_vec3_length(wall) + 1},
                  cd_quat_from_axis_angle(up, atan2(wall.x, wall.z)));
    }
    add_box((cd_vec3){-9, 3, -9}, (cd_vec3){9, 3.01, 9});
    add_box((cd_vec3){2.2, 0, -3}, (cd_vec3){9, 0.2, 3});
    add_block((cd_vec3){-4, -0.4, 0}, (cd_vec3){2, 1, 3}, cd_quat_from_axis_angle((cd_vec3){0.3, 0, 1}, 0.2));
}

static void it_never_passes_a_thin_wall_nor_sticks_in_a_corner(void **state) {
    (void)state;
    build_room();
    uint64_t seed = 1;
    cd_vec3 velocity = {0}, at = {0};
    int touches = 0;
    for (int step = 0; step < 100000; step++) {
        bool turns = next_random(&seed, 12) == 0;
        if (turns) /* half of the time it heads for a corner */
            velocity = cd_vec3_scale(cd_vec3_normalize(next_random(&seed, 2)
                                                           ? next_vector(&seed, 1)
                                                           : cd_vec3_subtract(room[next_random(&seed, 4)], at)),
                                     20);
        at = move(cd_vec3_scale(velocity, FRAME));
        touches += character->hit_wall;
        for (size_t i = 0; i < CD_COUNT_OF(room); i++)
            assert_true(measure_from_wall(i, at) >= RADIUS + 0.005);
        assert_true(at.y >= 0 && at.y <= 3 - 1.8);
        cd_vec3 home = {-at.x, 0, -at.z};
        if (turns || step % 16 != 0 || cd_vec3_length(home) < 1 || !character->grounded)
            continue;
        cd_vec3 left = move(cd_vec3_scale(cd_vec3_normalize(home), 0.2));
        if (hypot(left.x, left.z) > cd_vec3_length(home) - 0.1)
            fail_msg("it sticks at %.9g, %.9g, %.9g", at.x, at.y, at.z);
    }
    assert_true(touches > 30000);
}

/* Wherever it gets to among tilted blocks, it overlaps none, and some way leads out. */
static void it_does_not_sink_into_rubble_nor_wedge_in_it(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 40; i++) {
        cd_vec3 centre = next_vector(&seed, 5), size = cd_vec3_add(next_vector(&seed, 0.99), (cd_vec3){1, 1, 1});
        add_block((cd_vec3){centre.x, 0.2, centre.z}, size, cd_quat_from_axis_angle(next_vector(&seed, 1), i));
    }
    for (int round = 0; round < 200; round++) {
        cd_vec3 at = next_vector(&seed, 4), velocity = next_vector(&seed, round % 2 ? 14 : 3);
        place_object(hero, (cd_vec3){at.x, 2.5, at.z});
        move((cd_vec3){0, -3, 0});
        for (int step = 0; step < 30; step++) {
            at = walk((cd_vec3){velocity.x, -2, velocity.z}, 1);
            cd_capsule body = {{at.x, at.y + RADIUS, at.z}, {at.x, at.y + 1.8 - RADIUS, at.z}, RADIUS - 1e-6};
            cd_list found;
            must(cd_world_overlap_capsule(test_world, body, &(cd_cast_filter){.ignore = hero}, &found, &test_error));
            assert_int_equal(found.count, 0);
        }
        cd_vec3 before = walk((cd_vec3){0}, 90);
        if (!character->grounded)
            fail_msg("it hangs at %.9g, %.9g, %.9g", before.x, before.y, before.z);
        double farthest = 0;
        for (int way = 0; way < 16; way++) {
            place_object(hero, before);
            cd_vec3 after = move((cd_vec3){0.2 * cos(way * CD_PI / 8), way % 2 * 0.5, 0.2 * sin(way * CD_PI / 8)});
            farthest = fmax(farthest, cd_vec3_length(cd_vec3_subtract(after, before)));
        }
        assert_true(farthest > 0.1);
    }
}

int main(void) {
#define hero_test(name) cmocka_unit_test_setup_teardown(name, begin, end_world)
    const struct CMUnitTest tests[] = {
        hero_test(it_lands_and_knows_its_ground),
        hero_test(it_slides_along_a_wall_of_many_pieces),
        hero_test(a_ceiling_ends_a_jump),
        hero_test(it_climbs_a_step_up_to_its_height_at_any_speed),
        hero_test(it_keeps_to_stairs_both_ways),
        hero_test(it_walks_up_and_down_a_slope_and_does_not_creep),
        hero_test(it_neither_climbs_a_steep_slope_nor_stands_on_it),
        hero_test(rough_ground_neither_slows_it_nor_throws_it),
        hero_test(it_walks_off_a_ledge_and_not_under_a_low_beam),
        hero_test(what_moves_into_it_pushes_it_out),
        hero_test(only_its_layers_stop_it),
        hero_test(it_never_passes_a_thin_wall_nor_sticks_in_a_corner),
        hero_test(it_does_not_sink_into_rubble_nor_wedge_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
