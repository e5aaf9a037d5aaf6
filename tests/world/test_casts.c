#include "world/brute_force.h"
#include "world/fixture.h"

#include <stdlib.h>

#define SIDE 9 /* a sheet has this many squares each way, which make two clusters */
#define VERTICES ((SIDE + 1) * (SIDE + 1))
#define TRIANGLES (2 * SIDE * SIDE)
#define FIRST_PART 20 /* triangles */
#define SHEETS 3
#define THINGS 24
#define TOLERANCE 2e-5 /* poses are floats */

static uint64_t seed;

/* A crumpled grid, with two joints and a morph target. */
typedef struct sheet {
    cd_mesh mesh;
    float positions[VERTICES][3], offsets[VERTICES][3], uvs[VERTICES][2], weights[VERTICES][4];
    uint32_t indices[TRIANGLES][3];
} sheet;

/* An object, and all that the test has told the world of it. */
typedef struct thing {
    cd_object object, joints[2];
    cd_component renderer;
    const sheet *shape;
    bool skinned, enabled;
    float morph;
    cd_vec3 vertices[VERTICES]; /* in the world */
} thing;

static const cd_vec3 sheet_origin = {0.25, -0.5, 0.125};
static sheet sheets[SHEETS];
static thing things[THINGS];
static cd_object groups[3];
static cd_vec3 centre; /* of the scene */

static cd_vec3 widen(const float triple[3]) {
    return (cd_vec3){triple[0], triple[1], triple[2]};
}

static void crumple(sheet *s, int first, int count) {
    for (int i = first; i < first + count; i++) {
        int row = i / (SIDE + 1), column = i % (SIDE + 1);
        cd_vec3 at = cd_vec3_add(next_vector(&seed, 0.1), (cd_vec3){0.3 * column - 1.3, 0.4 * sin(i), 0.3 * row - 1.3});
        memcpy(s->positions[i], (float[]){(float)at.x, (float)at.y, (float)at.z}, sizeof s->positions[i]);
    }
}

/* A new mesh, or one of another topology in place of the old. */
static void make_sheet(sheet *s) {
    static uint16_t joints[VERTICES][4];
    crumple(s, 0, VERTICES);
    for (int i = 0; i < VERTICES; i++) {
        joints[i][1] = 1;
        s->weights[i][0] = i % 3 == 0 ? 1 : i < VERTICES / 2 ? 0.8F : 0.2F;
        s->weights[i][1] = 1 - s->weights[i][0];
        s->offsets[i][1] = (float)next_between(&seed, 0, 1);
        s->uvs[i][0] = (float)next_between(&seed, 0, 1);
        s->uvs[i][1] = (float)next_between(&seed, 0, 1);
    }
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t at = i + i / SIDE, ring[] = {at, at + SIDE + 1, at + SIDE + 2, at + 1}, k = next_random(&seed, 2);
        memcpy(s->indices[2 * i],
               (uint32_t[]){ring[k], ring[k + 1], ring[k + 2], ring[k], ring[k + 2], ring[3 - 3 * k]},
               sizeof(uint32_t[6]));
    }
    cd_mesh_desc desc = {"sheet",
                         VERTICES,
                         TRIANGLES,
                         *s->indices,
                         sheet_origin,
                         *s->positions,
                         .uvs[0] = *s->uvs,
                         .joint_sets = 1,
                         .joints = *joints,
                         .joint_weights = *s->weights,
                         .morph_count = 1,
                         .morph_positions = *s->offsets,
                         .parts = (cd_mesh_part[]){{0, FIRST_PART}, {FIRST_PART, TRIANGLES - FIRST_PART}},
                         .part_count = 2};
    if (s->mesh.id)
        must(cd_mesh_update(test_assets, s->mesh, &desc, &test_error));
    else
        s->mesh.id = until_end(cd_mesh_create(test_assets, &desc, &test_error).id);
}

/* One in four is mirrored. */
static void scatter(cd_object object, double reach, bool may_flatten) {
    cd_transform local = {next_vector(&seed, reach), cd_quat_from_axis_angle(next_vector(&seed, 1), 2.5),
                          cd_vec3_add(next_vector(&seed, 0.4), (cd_vec3){1, 1, 1})};
    local.scale.x *= next_random(&seed, 4) ? 1 : -1;
    local.scale.y *= !may_flatten || next_random(&seed, 8);
    must(cd_object_set_transform(test_world, object, &local, &test_error));
}

static void make_thing(thing *t) {
    *t = (thing){make_object("thing", groups[next_random(&seed, 3)], (cd_vec3){0}), .enabled = true};
    t->shape = &sheets[next_random(&seed, SHEETS)];
    uint32_t kind = next_random(&seed, 6);
    t->skinned = kind < 2;
    t->morph = kind == 1 || kind == 2 ? 0.5F : 0;
    scatter(t->object, 4, kind > 2);
    for (int i = 0; t->skinned && i < 2; i++)
        t->joints[i] = make_object("joint", i ? t->joints[0] : groups[0], next_vector(&seed, i ? 0.5 : 4));
    cd_skinned_mesh_renderer skin = {
        {t->shape->mesh}, {t->joints, t->skinned ? 2 : 0}, .weights = {&t->morph, t->morph != 0}};
    t->renderer = attach(t->object, kind > 2 ? &cd_mesh_renderer_type : &cd_skinned_mesh_renderer_type, &skin);
}

static void change_something(void) {
    thing *t = &things[next_random(&seed, THINGS)];
    sheet *s = &sheets[next_random(&seed, SHEETS)];
    cd_object group = groups[next_random(&seed, 3)];
    uint32_t choice = next_random(&seed, 20);
    if (choice < 4) {
        must(cd_object_destroy(test_world, t->object, &test_error));
        make_thing(t);
    } else if (choice == 4) {
        scatter(group, 1, false);
    } else if (choice == 5) {
        must(cd_object_set_parent(test_world, t->object, group, CD_KEEP_LOCAL, &test_error));
    } else if (choice == 6) {
        must(cd_object_set_active(test_world, t->object, !cd_object_is_active(test_world, t->object), &test_error));
    } else if (choice == 7) {
        must(cd_component_set_enabled(test_world, t->renderer, t->enabled = !t->enabled, &test_error));
    } else if (choice < 10) {
        must(cd_object_set_layers(test_world, choice == 8 ? group : t->object, next_random(&seed, 4), &test_error));
    } else if (choice == 10) {
        crumple(s, 30, 40);
        must(cd_mesh_update_vertices(test_assets, s->mesh, &(cd_mesh_vertices){30, 40, s->positions[30]}, &test_error));
    } else if (choice == 11) {
        make_sheet(s);
    } else if (choice == 12) {
        ((cd_mesh_renderer *)cd_component_get_data(test_world, t->renderer))->mesh = (t->shape = s)->mesh;
        must(cd_component_commit(test_world, t->renderer, &test_error));
    } else if (choice == 13) { /* a picture takes the same marks */
        cd_changes changes = {0};
        must(cd_mirror_complete(test_world, &test_error) && cd_world_collect(test_world, &changes, &test_error));
        cd_changes_free(&changes);
    } else if (t->morph != 0 && choice < 17) {
        t->morph = (float)next_between(&seed, -1, 1);
        ((cd_skinned_mesh_renderer *)cd_component_get_data(test_world, t->renderer))->weights.items = &t->morph;
        must(cd_component_commit(test_world, t->renderer, &test_error));
    } else if (t->skinned) {
        must(cd_object_rotate(test_world, t->joints[choice % 2], next_vector(&seed, 1), 0.5, &test_error));
    } else {
        scatter(t->object, 4, t->morph == 0);
    }
}

/* As glTF says: morphed, and then skinned. */
static void pose_things(void) {
    for (thing *t = things; t < things + THINGS; t++) {
        cd_matrix first = cd_object_get_world_matrix(test_world, t->skinned ? t->joints[0] : t->object);
        cd_matrix second = t->skinned ? cd_object_get_world_matrix(test_world, t->joints[1]) : first;
        for (int i = 0; i < VERTICES; i++) {
            cd_vec3 at = cd_vec3_add(cd_vec3_add(sheet_origin, widen(t->shape->positions[i])),
                                     cd_vec3_scale(widen(t->shape->offsets[i]), t->morph));
            cd_vec3 from = cd_matrix_transform_point(&first, at), to = cd_matrix_transform_point(&second, at);
            t->vertices[i] = cd_vec3_add(from, cd_vec3_scale(cd_vec3_subtract(to, from), t->shape->weights[i][1]));
        }
    }
}

static bool passes(const thing *t, const cd_cast_filter *filter) {
    return t->enabled && cd_object_is_active_in_hierarchy(test_world, t->object) &&
           (!filter->layer_mask || (filter->layer_mask & cd_object_get_layers_in_hierarchy(test_world, t->object))) &&
           filter->ignore.id != t->object.id && filter->ignore.id != cd_object_get_parent(test_world, t->object).id;
}

static void get_corners(const thing *t, int triangle, cd_vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = t->vertices[t->shape->indices[triangle][i]];
}

static cd_cast_filter choose_filter(void) {
    cd_cast_filter filter = {next_random(&seed, 4) ? 0 : 5};
    filter.layer_mask = next_random(&seed, 3);
    uint32_t choice = next_random(&seed, 6);
    filter.ignore = choice == 0 ? groups[1] : choice == 1 ? things[next_random(&seed, THINGS)].object : CD_NO_OBJECT;
    return filter;
}

/* Only to save time: whether a sphere about the triangle stays farther than `reach` from a line. */
static bool is_far_from(cd_ray line, double reach, const cd_vec3 corners[3]) {
    double size = fmax(cd_vec3_length(cd_vec3_subtract(corners[1], corners[0])),
                       cd_vec3_length(cd_vec3_subtract(corners[2], corners[0])));
    return cd_vec3_length(cd_vec3_cross(cd_vec3_subtract(corners[0], line.origin), line.direction)) > reach + size;
}

static void check_ray_hit(const thing *t, int triangle, cd_ray ray, const cd_cast_hit *hit) {
    cd_vec3 corners[3];
    get_corners(t, triangle, corners);
    cd_matrix matrix = cd_object_get_world_matrix(test_world, t->skinned ? t->joints[0] : t->object);
    cd_vec3 front = cd_vec3_scale(get_face_normal(corners), cd_matrix_determinant(&matrix) < 0 ? -1 : 1);
    cd_vec3 point = cd_vec3_add(ray.origin, cd_vec3_scale(ray.direction, hit->distance));
    assert_near(hit->point, point.x, point.y, point.z, 1e-8);
    assert_int_equal(hit->part, triangle >= FIRST_PART);
    for (int k = 0; k < 2; k++) {
        double wanted = 0;
        for (int i = 0; i < 3; i++)
            wanted += weigh_corner(corners, i, point) * t->shape->uvs[t->shape->indices[triangle][i]][k];
        assert_double_equal(hit->uv[k], wanted, 1e-3);
    }
    if (cd_object_get_transform(test_world, t->object).scale.y == 0) /* a flattened one has no front */
        return;
    assert_near(hit->normal, front.x, front.y, front.z, 1e-3);
    assert_int_equal(hit->back, cd_vec3_dot(front, ray.direction) > 0);
}

/* Gives whether it hit. With no radius, it casts a ray. */
static bool check_sweep(cd_capsule capsule, cd_vec3 direction) {
    cd_cast_filter filter = choose_filter();
    cd_ray ray = {capsule.a, cd_vec3_normalize(direction)};
    double nearest = filter.max_distance > 0 ? filter.max_distance : INFINITY;
    double length = cd_vec3_length(cd_vec3_subtract(capsule.b, capsule.a));
    const thing *met = NULL;
    int triangle = 0;
    for (const thing *t = things; t < things + THINGS; t++) {
        for (int i = passes(t, &filter) ? 0 : TRIANGLES; i < TRIANGLES; i++) {
            cd_vec3 corners[3];
            get_corners(t, i, corners);
            if (is_far_from(ray, length + capsule.radius, corners))
                continue;
            if (measure_to_segment(capsule.a, capsule.b, corners) < capsule.radius)
                return false;
            double distance =
                capsule.radius > 0 ? reach_by_capsule(capsule, ray.direction, corners) : reach_by_ray(ray, corners);
            if (distance < nearest)
                nearest = distance, met = t, triangle = i;
        }
    }
    cd_cast_hit hit;
    ray.direction = direction;
    must(length > 0           ? cd_world_sweep_capsule(test_world, capsule, direction, &filter, &hit, &test_error)
         : capsule.radius > 0 ? cd_world_sweep_sphere(test_world, ray, capsule.radius, &filter, &hit, &test_error)
                              : cd_world_cast_ray(test_world, ray, &filter, &hit, &test_error));
    assert_int_equal(hit.object.id, (met ? met->object.id : 0));
    assert_double_equal(hit.distance, (met ? nearest : 0), 10 * TOLERANCE);
    ray.direction = cd_vec3_normalize(direction);
    if (met && capsule.radius == 0) {
        check_ray_hit(met, triangle, ray, &hit);
    } else if (met) { /* the point is on the triangle, and a radius along the normal from it is the capsule's axis */
        cd_vec3 corners[3], inside = cd_vec3_add(hit.point, cd_vec3_scale(hit.normal, capsule.radius));
        get_corners(met, triangle, corners);
        assert_true(measure_to_segment(hit.point, hit.point, corners) < TOLERANCE);
        inside = cd_vec3_subtract(inside, cd_vec3_scale(ray.direction, hit.distance));
        assert_double_equal(cd_vec3_length(cd_vec3_subtract(inside, capsule.a)) +
                                cd_vec3_length(cd_vec3_subtract(inside, capsule.b)),
                            length, TOLERANCE);
    }
    return met != NULL;
}

/* Gives how many objects it found. With a pose, the shape is a box, which the capsule holds. */
static uint32_t check_overlap(cd_capsule capsule, const cd_matrix *pose) {
    const cd_vec3 half = {0.5, 0.3, 0.7}, middle = {0.1, 0, 0};
    cd_cast_filter filter = choose_filter();
    cd_list found;
    cd_box box = {cd_vec3_subtract(middle, half), cd_vec3_add(middle, half)};
    must(pose ? cd_world_overlap_box(test_world, box, pose, &filter, &found, &test_error)
              : cd_world_overlap_capsule(test_world, capsule, &filter, &found, &test_error));
    cd_matrix inverse;
    assert_true(cd_matrix_invert(pose, &inverse));
    cd_ray line = {capsule.a, cd_vec3_normalize(cd_vec3_subtract(capsule.b, capsule.a))};
    const cd_object *objects = found.items;
    uint32_t count = 0;
    for (const thing *t = things; t < things + THINGS; t++) {
        bool touches = false, listed = false;
        for (int i = passes(t, &filter) ? 0 : TRIANGLES; i < TRIANGLES && !touches; i++) {
            cd_vec3 corners[3];
            get_corners(t, i, corners);
            if (is_far_from(line, capsule.radius, corners))
                continue;
            for (int k = 0; pose && k < 3; k++)
                corners[k] = cd_vec3_subtract(cd_matrix_transform_point(&inverse, corners[k]), middle);
            touches = pose ? overlaps_box(half, corners)
                           : measure_to_segment(capsule.a, capsule.b, corners) <= capsule.radius;
        }
        for (uint32_t i = 0; i < found.count; i++)
            listed |= objects[i].id == t->object.id;
        assert_int_equal(listed, touches);
        count += touches;
    }
    assert_int_equal(found.count, count);
    for (uint32_t i = 1; i < count; i++)
        assert_true(cd_object_get_number(test_world, objects[i - 1]) < cd_object_get_number(test_world, objects[i]));
    return count;
}

static void compare_with_brute_force(uint64_t first_seed, cd_vec3 place, int rounds) {
    seed = first_seed;
    centre = place;
    cd_object top = make_object("top", CD_NO_OBJECT, centre);
    for (int i = 0; i < SHEETS; i++) {
        sheets[i].mesh.id = 0;
        make_sheet(&sheets[i]);
    }
    for (int i = 0; i < 3; i++)
        scatter(groups[i] = make_object("group", top, (cd_vec3){0}), 1, false);
    for (int i = 0; i < THINGS; i++)
        make_thing(&things[i]);
    int found[5] = {0};
    for (int round = 0; round < rounds; round++) {
        for (uint32_t changes = next_random(&seed, 6); changes > 0; changes--)
            change_something();
        cd_cast_hit unused; /* the first query comes before the test has read any matrix */
        must(cd_world_cast_ray(test_world, (cd_ray){centre, {0, 1, 0}}, NULL, &unused, &test_error));
        pose_things();
        for (int kind = 0; kind < 7; kind++) {
            cd_vec3 a = cd_vec3_add(centre, next_vector(&seed, kind < 2 ? 4 : 7));
            cd_vec3 way = cd_vec3_subtract(cd_vec3_add(centre, next_vector(&seed, 4)), a);
            way = round % 4 == 0 ? (cd_vec3){0, way.y, 0} : way;
            cd_capsule capsule = {a, a, kind < 4 ? next_between(&seed, 0.01, 0.6) : 0};
            capsule.b = kind < 3 ? cd_vec3_add(a, next_vector(&seed, 0.7)) : a;
            cd_matrix pose = cd_matrix_compose(a, cd_quat_from_axis_angle(way, 1), (cd_vec3){-1.2, 0.5, 1});
            capsule.radius = kind == 1 ? 1.5 : capsule.radius;
            found[CD_MIN(kind, 4)] +=
                kind < 2 ? check_overlap(capsule, kind ? &pose : NULL) > 0 : check_sweep(capsule, way);
        }
    }
    for (int kind = 0; kind < 5; kind++)
        assert_true(found[kind] > rounds / 8);
}

static void queries_agree_with_brute_force_while_the_world_changes(void **state) {
    (void)state;
    compare_with_brute_force(1, (cd_vec3){0}, 300);
}

static void and_so_they_do_at_survey_coordinates(void **state) {
    (void)state;
    compare_with_brute_force(2, (cd_vec3){6.4e5, -300, 5.1e6}, 100);
}

static cd_object add_mesh(cd_mesh mesh, cd_vec3 position) {
    cd_object object = make_object("mesh", CD_NO_OBJECT, position);
    attach(object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh});
    return object;
}

static cd_cast_hit sweep(cd_vec3 origin, cd_vec3 direction, double radius) {
    cd_cast_hit hit;
    must(cd_world_sweep_sphere(test_world, (cd_ray){origin, direction}, radius, NULL, &hit, &test_error));
    return hit;
}

static void no_ray_leaves_a_closed_mesh_by_an_edge_or_a_corner(void **state) {
    (void)state;
    cd_mesh ball = {until_end(cd_mesh_create_sphere(test_assets, 1, 24, &test_error).id)};
    add_mesh(ball, (cd_vec3){0});
    cd_mesh_desc *arrays = cd_mesh_read(test_assets, ball, 0, &test_error);
    must(arrays);
    for (uint32_t i = 0; i + 1 < 3 * arrays->triangle_count; i++) {
        cd_vec3 corner = widen(arrays->positions + 3 * arrays->indices[i]);
        cd_vec3 edge = cd_vec3_add(corner, widen(arrays->positions + 3 * arrays->indices[i + (i % 3 < 2)]));
        assert_double_equal(sweep((cd_vec3){0}, corner, 0).distance, 1, 1e-6);
        assert_double_equal(sweep((cd_vec3){0}, edge, 0).distance, cd_vec3_length(edge) / 2, 1e-6);
    }
    free(arrays);
}

static void a_segment_in_the_plane_of_a_triangle_does_not_touch_it_from_afar(void **state) {
    (void)state;
    cd_mesh_desc desc = {"wall", 3, .positions = (float[]){0, 0, 0, 3, 1, 0, 0, 3, 0}};
    cd_object wall = add_mesh((cd_mesh){until_end(cd_mesh_create(test_assets, &desc, &test_error).id)}, (cd_vec3){0});
    seed = 3;
    for (int i = 0; i < 2000; i++) {
        must(cd_object_rotate(test_world, wall, next_vector(&seed, 1), 1, &test_error));
        cd_matrix pose = cd_object_get_world_matrix(test_world, wall);
        cd_capsule capsule = {cd_matrix_transform_point(&pose, (cd_vec3){2, 2.5, 0}),
                              cd_matrix_transform_point(&pose, (cd_vec3){2.5, 2.9, 0}), 0.1};
        cd_list found;
        must(cd_world_overlap_capsule(test_world, capsule, NULL, &found, &test_error));
        assert_int_equal(found.count, 0);
        assert_false(sweep(capsule.a, cd_vec3_subtract(capsule.b, capsule.a), 0).object.id);
    }
}

/* Rounding leaves such a matrix a determinant that is not quite 0. */
static void a_mesh_that_its_parent_flattens_is_still_hit(void **state) {
    (void)state;
    cd_object parent = make_object("press", CD_NO_OBJECT, (cd_vec3){0});
    cd_object box = add_mesh(make_box((cd_vec3){2, 2, 2}), (cd_vec3){0});
    must(cd_object_set_parent(test_world, box, parent, CD_KEEP_LOCAL, &test_error) &&
         cd_object_set_scale(test_world, parent, (cd_vec3){1, 0, 1}, &test_error));
    seed = 4;
    for (int i = 0; i < 50; i++) {
        must(cd_object_rotate(test_world, i % 2 ? box : parent, next_vector(&seed, 1), 1, &test_error));
        cd_vec3 normal = cd_quat_rotate(cd_object_get_transform(test_world, parent).rotation, (cd_vec3){0, 1, 0});
        cd_vec3 aside = cd_vec3_cross(normal, next_vector(&seed, 0.5));
        assert_double_equal(sweep(cd_vec3_subtract(aside, cd_vec3_scale(normal, 5)), normal, 0).distance, 5, 1e-5);
    }
}

static void an_overlapping_shape_hits_at_once_unless_it_moves_away(void **state) {
    (void)state;
    cd_object floor = add_mesh(make_box((cd_vec3){9, 2, 9}), (cd_vec3){0, -1, 0});
    cd_cast_hit hit = sweep((cd_vec3){1, 0.4, 0}, (cd_vec3){1, -1, 0}, 0.5);
    assert_true(hit.object.id == floor.id && hit.distance == 0);
    assert_false(sweep((cd_vec3){1, 0.4, 0}, (cd_vec3){0, 1, 0}, 0.5).object.id);
}

static void casts_follow_an_animator(void **state) {
    (void)state;
    must(cd_world_load(test_world, write_puppet("puppet.gltf"), &test_error));
    cd_component animator =
        cd_component_find(test_world, CD_NO_OBJECT, &(cd_query){&cd_animator_type, .search = CD_SEARCH_CHILDREN});
    cd_vec3 back = {0, 0, -1};
    assert_false(sweep((cd_vec3){4.25, 1, 5}, back, 0).object.id);
    must(cd_animator_play_named(test_world, animator, "linear", 0, &test_error));
    pass_time(2);
    assert_string_equal(cd_object_get_name(test_world, sweep((cd_vec3){4.25, 1, 5}, back, 0).object), "body");
    must(cd_animator_play_named(test_world, animator, "smile", 0, &test_error));
    pass_time(2); /* the corner at y = 2 has come forward by 1, and weighs 0.5 at this point */
    assert_double_equal(sweep((cd_vec3){0.25, 1.25, 5}, back, 0).distance, 4.5, 1e-6);
}

static void lines_points_and_text_stop_nothing(void **state) {
    (void)state;
    for (cd_primitive kind = CD_PRIMITIVE_LINES; kind <= CD_PRIMITIVE_POINTS; kind++) {
        cd_mesh_desc desc = {"marks", 2, .positions = (float[]){0, 0, 0, 1, 0, 0}, .primitive = kind};
        add_mesh((cd_mesh){until_end(cd_mesh_create(test_assets, &desc, &test_error).id)}, (cd_vec3){0});
    }
    attach(make_object("sign", CD_NO_OBJECT, (cd_vec3){0}), &cd_text_type, &(cd_text){"Keep out"});
    assert_false(sweep((cd_vec3){0, 0, 5}, (cd_vec3){0, 0, -1}, 1).object.id);
}

static void a_direction_may_have_any_length(void **state) {
    (void)state;
    add_mesh(make_box((cd_vec3){2, 2, 2}), (cd_vec3){0, 0, -5});
    const cd_ray rays[] = {{.direction.z = -1e-200}, {.direction.z = -1e200}, {.direction.z = 3}};
    cd_cast_hit hits[3];
    must(cd_world_cast_rays(test_world, rays, 3, NULL, hits, &test_error));
    assert_true(hits[0].distance == 4 && hits[1].distance == 4 && !hits[2].object.id);
}

static void wrong_queries_are_refused(void **state) {
    (void)state;
    cd_cast_hit hits[2];
    cd_list found;
    cd_ray ray = {.direction.x = 1};
    assert_false(cd_world_cast_rays(test_world, (cd_ray[2]){ray}, 2, NULL, hits, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "ray 1: a direction");
    assert_false(cd_world_cast_ray(test_world, (cd_ray){{NAN}, {1}}, NULL, hits, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "finite");
    assert_false(cd_world_sweep_sphere(test_world, ray, -1, NULL, hits, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "radius");
    assert_false(cd_world_cast_ray(test_world, ray, &(cd_cast_filter){-1}, hits, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "max_distance");
    assert_false(cd_world_cast_ray(test_world, ray, &(cd_cast_filter){.ignore = {77}}, hits, &test_error));
    assert_int_equal(test_error.code, CD_ERROR_STALE_HANDLE);
    assert_false(cd_world_overlap_box(test_world, (cd_box){.max.x = NAN}, NULL, NULL, &found, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "finite");
    cd_matrix flat = cd_matrix_compose((cd_vec3){0}, cd_quat_identity(), (cd_vec3){1, 0, 1});
    assert_false(cd_world_overlap_box(test_world, (cd_box){.max = {1, 1, 1}}, &flat, NULL, &found, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "flatten");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(queries_agree_with_brute_force_while_the_world_changes),
        world_test(and_so_they_do_at_survey_coordinates),
        world_test(no_ray_leaves_a_closed_mesh_by_an_edge_or_a_corner),
        world_test(a_segment_in_the_plane_of_a_triangle_does_not_touch_it_from_afar),
        world_test(a_mesh_that_its_parent_flattens_is_still_hit),
        world_test(an_overlapping_shape_hits_at_once_unless_it_moves_away),
        world_test(casts_follow_an_animator),
        world_test(lines_points_and_text_stop_nothing),
        world_test(a_direction_may_have_any_length),
        world_test(wrong_queries_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
