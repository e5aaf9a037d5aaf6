/* builtin:room, where nearly all light has bounced. The sun comes in through two windows, a panel glows in a niche, and
 * a lamp stands in the next room. */
#include "world/demo_scenes/demo.h"

#include <math.h>

#define HALF 3.4 /* of the room's width and of its depth */
#define HEIGHT 3.1
#define WALL 0.2
#define PLANKS 34
#define SKY_TURN (-1.85f) /* brings its sun round to the windows */

typedef struct workshop {
    cd_demo *demo;
    cd_mesh cube;
    cd_object parent;
    cd_material material;
} workshop;

/* The lowest corner of a box, and the highest. */
typedef double block[6];

/* Gives a part that one material makes. */
static workshop begin_part(workshop room, const char *name, cd_material_desc desc) {
    room.parent = cd_demo_add_object(room.demo, room.parent, name, (cd_vec3){0});
    room.material = cd_demo_make_material(room.demo, name, &desc);
    return room;
}

static workshop begin_matte(workshop room, const char *name, float red, float green, float blue) {
    return begin_part(room, name, cd_demo_describe((cd_color){red, green, blue}, 0, 0.9f));
}

static void add_blocks(workshop part, const block *blocks, size_t count) {
    cd_demo *s = part.demo;
    for (size_t i = 0; i < count; i++) {
        cd_vec3 low = {blocks[i][0], blocks[i][1], blocks[i][2]}, high = {blocks[i][3], blocks[i][4], blocks[i][5]};
        cd_object object = cd_demo_add_object(s, part.parent, "block", cd_vec3_scale(cd_vec3_add(low, high), 0.5));
        cd_object_set_scale(s->world, object, cd_vec3_subtract(high, low), cd_demo_get_error(s));
        cd_demo_add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){part.cube, part.material});
    }
}

#define ADD_BLOCKS(part, ...)                                                                                          \
    add_blocks(part, (const block[]){__VA_ARGS__}, CD_COUNT_OF(((const block[]){__VA_ARGS__})))

static cd_vec3 paint_planks(double u, double v) {
    double plank = floor(u * PLANKS), along = 3 * v + 0.37 * plank * plank, board = floor(along);
    double tone = sin(12.9898 * plank + 78.233 * board), across = u * PLANKS - plank;
    double grain = sin(31 * across + 9 * tone + 1.5 * sin(14 * along + plank));
    double shade = (1 + 0.09 * tone + 0.025 * grain) * (across < 0.03 || along - board < 0.004 ? 0.65 : 1);
    return cd_vec3_scale((cd_vec3){0.74, 0.65, 0.54}, shade);
}

static void add_floor(workshop room) {
    cd_demo *s = room.demo;
    cd_material_desc oak = cd_demo_describe((cd_color){1, 1, 1}, 0, 0.24f);
    oak.maps[CD_MAP_BASE_COLOR] = cd_demo_make_map(s, "planks", paint_planks, 1024, 768);
    cd_mesh plane =
        cd_mesh_create_plane(cd_world_get_assets(s->world), 2 * HALF + 0.1, 2 * HALF + 0.1, cd_demo_get_error(s));
    cd_demo_show(s, cd_demo_add_object(s, room.parent, "floor", (cd_vec3){0}), (cd_mesh){cd_demo_hold(s, plane.id)},
                 "oak", &oak);
    ADD_BLOCKS(begin_matte(room, "rug", 0.42f, 0.47f, 0.55f), {-1.9, 0, -2.5, 1, 0.015, -0.2});
}

static void add_walls(workshop room) {
    const double outer = HALF + WALL, far = -HALF - 2.6;
    workshop plaster = begin_matte(room, "plaster", 0.82f, 0.83f, 0.85f);
    ADD_BLOCKS(plaster, {-outer, HEIGHT, far - WALL, outer, HEIGHT + WALL, outer},
               {-outer, -WALL, far - WALL, outer, -0.002, outer}, {-outer, 0, HALF, outer, HEIGHT, outer},
               {HALF, 0, far, outer, HEIGHT, HALF}, {-outer, 0, far - WALL, outer, HEIGHT, far});
    ADD_BLOCKS(plaster, {-outer, 0, far, -HALF, 0.5, HALF}, {-outer, 2.7, far, -HALF, HEIGHT, HALF},
               {-outer, 0.5, far, -HALF, 2.7, -2.3}, {-outer, 0.5, -0.9, -HALF, 2.7, -0.1},
               {-outer, 0.5, 1.3, -HALF, 2.7, HALF});
    workshop frames = begin_matte(room, "window frames", 0.04f, 0.04f, 0.045f);
    for (int i = 0; i < 2; i++) {
        double z = -1.6 + 2.2 * i, x = -HALF - 0.12;
        ADD_BLOCKS(frames, {x, 0.5, z - 0.02, x + 0.04, 2.7, z + 0.02}, {x, 1.22, z - 0.7, x + 0.04, 1.25, z + 0.7},
                   {x, 1.95, z - 0.7, x + 0.04, 1.98, z + 0.7});
    }
    /* It has a niche from x = -2.9 to -2.2, and a doorway from 1.7 to 2.7. */
    ADD_BLOCKS(begin_matte(room, "clay wall", 0.66f, 0.36f, 0.29f), {-HALF, 0, -outer, -2.9, HEIGHT, -HALF},
               {-2.9, 0, -outer, -2.2, 0.9, -HALF}, {-2.9, 2.1, -outer, -2.2, HEIGHT, -HALF},
               {-2.2, 0, -outer, 1.7, HEIGHT, -HALF}, {1.7, 2.25, -outer, 2.7, HEIGHT, -HALF},
               {2.7, 0, -outer, HALF, HEIGHT, -HALF});
    ADD_BLOCKS(plaster, {-2.9, 0.9, -outer - 0.05, -2.2, 2.1, -outer});
    ADD_BLOCKS(begin_matte(room, "lawn", 0.09f, 0.13f, 0.05f), {-60, -0.4, -60, 60, -WALL, 60});
}

static void add_ball(workshop room, const char *name, cd_vec3 foot, double radius, cd_material_desc desc) {
    foot.y += radius;
    cd_demo_show(room.demo, cd_demo_add_object(room.demo, room.parent, name, foot),
                 cd_demo_make_sphere(room.demo, radius, 64), name, &desc);
}

static void add_furniture(workshop room) {
    ADD_BLOCKS(begin_matte(room, "sofa", 0.05f, 0.2f, 0.22f), {-1.55, 0.12, -3.3, 0.75, 0.3, -2.4},
               {-1.55, 0.3, -3.3, 0.75, 0.85, -3.1}, {-1.55, 0.3, -3.1, -1.37, 0.62, -2.4},
               {0.57, 0.3, -3.1, 0.75, 0.62, -2.4}, {-1.36, 0.3, -3.1, -0.41, 0.45, -2.37},
               {-0.39, 0.3, -3.1, 0.56, 0.45, -2.37});
    workshop walnut = begin_part(room, "walnut", cd_demo_describe((cd_color){0.16f, 0.08f, 0.04f}, 0, 0.35f));
    ADD_BLOCKS(walnut, {-1.05, 0.36, -1.6, 0.25, 0.4, -0.9});
    for (int i = 0; i < 4; i++) {
        double x = i % 2, z = i > 1;
        ADD_BLOCKS(walnut, {-1 + 1.16 * x, 0, -1.55 + 0.56 * z, -0.96 + 1.16 * x, 0.36, -1.51 + 0.56 * z},
                   {-1.5 + 2.15 * x, 0, -3.25 + 0.75 * z, -1.45 + 2.15 * x, 0.12, -3.2 + 0.75 * z});
    }
    ADD_BLOCKS(walnut, {-1.34, 1.21, -HALF, 0.54, 2.29, -HALF + 0.03});
    ADD_BLOCKS(begin_part(room, "mirror", cd_demo_describe((cd_color){0.92f, 0.93f, 0.93f}, 1, 0)),
               {-1.3, 1.25, -HALF + 0.03, 0.5, 2.25, -HALF + 0.035});
    cd_material_desc glass = cd_demo_describe((cd_color){1, 1, 1}, 0, 0);
    glass.transmission = 1;
    glass.thickness = 0.26f;
    add_ball(room, "glass ball", (cd_vec3){-0.1, 0.4, -1.2}, 0.13, glass);
    add_ball(room, "brass ball", (cd_vec3){-0.65, 0.4, -1.3}, 0.17,
             cd_demo_describe((cd_color){0.9f, 0.64f, 0.3f}, 1, 0.15f));
    add_ball(room, "plaster ball", (cd_vec3){-2.55, 0.9, -HALF - 0.08}, 0.11,
             cd_demo_describe((cd_color){0.8f, 0.8f, 0.8f}, 0, 0.9f));
    add_ball(room, "ochre ball", (cd_vec3){-2.4, 0, -2.5}, 0.32,
             cd_demo_describe((cd_color){0.8f, 0.5f, 0.08f}, 0, 0.7f));
}

static void add_lights(workshop room) {
    cd_demo *s = room.demo;
    cd_environment map = {
        cd_demo_hold(s, cd_environment_load(cd_world_get_assets(s->world), "sky", cd_demo_get_error(s)).id)};
    cd_demo_add(s, cd_demo_add_object(s, room.parent, "sky", (cd_vec3){0}), &cd_sky_light_type,
                &(cd_sky_light){map, {0.85f, 1, 1.2f}, .intensity = 5, .rotation = SKY_TURN});
    cd_demo_add(s, cd_demo_add_object(s, room.parent, "lamp", (cd_vec3){0.3, 1.7, -HALF - 1.4}), &cd_light_type,
                &(cd_light){CD_LIGHT_POINT, {0.45f, 0.7f, 1}, .intensity = 6, .size = 0.15f});
    cd_material_desc glow = cd_demo_describe((cd_color){0}, 0, 1);
    glow.emissive = (cd_color){1, 0.72f, 0.4f};
    glow.emissive_strength = 9;
    ADD_BLOCKS(begin_part(room, "panel", glow), {-2.85, 2.09, -HALF - 0.13, -2.25, 2.1, -HALF - 0.03});
}

void cd_demo_build_room(cd_demo *s, cd_object top) {
    cd_mesh cube = cd_mesh_create_box(cd_world_get_assets(s->world), (cd_vec3){1, 1, 1}, cd_demo_get_error(s));
    workshop room = {s, {cd_demo_hold(s, cube.id)}, top};
    cd_demo_add_camera(s, top, (cd_vec3){1.3, 1.35, 2.6}, (cd_vec3){-0.55, 1.2, -2.4}, 44);
    add_floor(room);
    add_walls(room);
    add_furniture(room);
    add_lights(room);
}
