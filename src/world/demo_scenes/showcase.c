/* builtin:showcase, made of generated assets and ordinary components. */
#include "world/demo_scenes/demo.h"

#include <math.h>
#include <string.h>

#define DAIS_RADIUS 5.2
#define LATHE_SEGMENTS 128
#define MAX_PROFILE 8
#define SUN_AZIMUTH (198 * CD_PI / 180) /* from +Z towards +X, where "dusk" has its glow */
#define SKY_TURN 0.32f                  /* keeps the glare of the sun on the floor just out of the first picture */

/* Each ball stands on a plinth, of this height for a radius of 1. */
#define PLINTH_HEIGHT 0.26

typedef struct ball {
    const char *name;
    double x, z, radius;
} ball;

static const ball mirror_ball = {"mirror ball", -2.45, -0.1, 1}, quilted_ball = {"normal-mapped ball", 2.3, -0.1, 1},
                  glass_ball = {"glass ball", -0.15, 1.9, 0.68};

static cd_vec3 get_center(const ball *b) {
    return (cd_vec3){b->x, b->radius * (1 + PLINTH_HEIGHT), b->z};
}

/* Turns a line of (radius, height) points about Y, from the top outwards and down, with a crease at each point. */
static cd_mesh make_lathe(cd_demo *s, const char *name, const double (*profile)[2], uint32_t point_count) {
    enum {
        RING = LATHE_SEGMENTS,
        MOST = 2 * (MAX_PROFILE - 1) * RING
    };
    float positions[MOST][3], normals[MOST][3];
    uint32_t indices[MOST][3], count = 2 * (point_count - 1) * RING;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t band = i / RING / 2, lower = i / RING % 2, next = i - i % RING + (i + 1) % RING;
        const double *from = profile[band], *to = profile[band + 1], *at = lower ? to : from;
        double x = sin(CD_TURN * (i % RING) / RING), z = cos(CD_TURN * (i % RING) / RING);
        cd_vec3 normal = cd_vec3_normalize((cd_vec3){(from[1] - to[1]) * x, to[0] - from[0], (from[1] - to[1]) * z});
        memcpy(positions[i], (float[]){at[0] * x, at[1], at[0] * z}, sizeof positions[i]);
        memcpy(normals[i], (float[]){normal.x, normal.y, normal.z}, sizeof normals[i]);
        memcpy(indices[i], (uint32_t[]){i, lower ? next : i + RING, lower ? next - RING : next}, sizeof indices[i]);
    }
    cd_mesh_desc desc = {name, count, count, indices[0], .positions = positions[0], normals[0]};
    return (cd_mesh){cd_demo_hold(s, cd_mesh_create(cd_world_get_assets(s->world), &desc, cd_demo_get_error(s)).id)};
}

#define QUILT_COLUMNS 18

/* One column of diamonds. They lie on Mercator's grid, so they stay square as they shrink towards the poles. Gives
 * where a point is in its diamond, from -1 to 1 along each diagonal of the texture. */
static cd_vec3 place_in_quilt(double u, double v) {
    double down = log(tan(v * CD_PI / 2)) * QUILT_COLUMNS / CD_TURN;
    return (cd_vec3){2 * remainder(u + down, 1), 2 * remainder(u - down, 1)};
}

static cd_vec3 paint_quilt_normal(double u, double v) {
    cd_vec3 at = place_in_quilt(u, v);
    double a = at.x * (1 + at.x * at.x), b = at.y * (1 + at.y * at.y);
    cd_vec3 normal = cd_vec3_normalize((cd_vec3){a + b, b - a, 6 / fmin(4 * sin(v * CD_PI), 1)});
    return cd_vec3_scale(cd_vec3_add(normal, (cd_vec3){1, 1, 1}), 0.5);
}

static cd_material make_brass(cd_demo *s) {
    cd_material_desc brass = cd_demo_describe((cd_color){0.86f, 0.6f, 0.28f}, 1, 0.26f);
    return cd_demo_make_material(s, "brass", &brass);
}

static void add_dais(cd_demo *s, cd_object top, cd_material brass) {
    static const double slab[][2] = {{0, 0}, {DAIS_RADIUS - 0.08, 0}};
    static const double rim[][2] = {
        {DAIS_RADIUS - 0.08, 0}, {DAIS_RADIUS - 0.02, 0}, {DAIS_RADIUS, -0.02}, {DAIS_RADIUS, -0.2}};
    static const double plinth[][2] = {{0.34, 0.32}, {0.39, 0.3},  {0.44, 0.19}, {0.52, 0.1},
                                       {0.62, 0.05}, {0.66, 0.03}, {0.67, 0}};
    cd_material_desc stone = cd_demo_describe((cd_color){0.09f, 0.085f, 0.1f}, 0, 0.1f);
    cd_object floor = cd_demo_add_object(s, top, "floor", (cd_vec3){0});
    cd_demo_show(s, floor, make_lathe(s, "slab", slab, CD_COUNT_OF(slab)), "stone", &stone);
    cd_demo_add(s, cd_demo_add_object(s, floor, "rim", (cd_vec3){0}), &cd_mesh_renderer_type,
                &(cd_mesh_renderer){make_lathe(s, "rim", rim, CD_COUNT_OF(rim)), brass});

    cd_mesh mesh = make_lathe(s, "plinth", plinth, CD_COUNT_OF(plinth));
    const ball *balls[] = {&mirror_ball, &glass_ball, &quilted_ball};
    for (size_t i = 0; i < CD_COUNT_OF(balls); i++) {
        double size = balls[i]->radius;
        cd_object object = cd_demo_add_object(s, floor, "plinth", (cd_vec3){balls[i]->x, 0, balls[i]->z});
        cd_object_set_scale(s->world, object, (cd_vec3){size, size, size}, cd_demo_get_error(s));
        cd_demo_add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, brass});
    }
}

/* A pane in a thin frame, which stands on its object's origin. Neither casts a shadow: in the low sun, the frames alone
 * would stripe the floor. */
static void add_pane(cd_demo *s, cd_object pane, cd_color tint, double height, cd_mesh cube, cd_mesh square,
                     cd_material brass) {
    const double width = 1.15, bar = 0.022;
    cd_material_desc glass = cd_demo_describe(tint, 0, 0.06f);
    glass.alpha = 0.6f;
    glass.alpha_mode = CD_ALPHA_BLEND;
    glass.double_sided = true;
    glass.emissive = tint; /* for the light from behind, which blending does not carry */
    glass.emissive_strength = 0.55f;
    cd_material material = cd_demo_make_material(s, cd_object_get_name(s->world, pane), &glass);
    cd_object sheet = cd_demo_add_object(s, pane, "sheet", (cd_vec3){0, height / 2, 0});
    cd_object_rotate(s->world, sheet, (cd_vec3){1, 0, 0}, CD_TURN / 4, cd_demo_get_error(s));
    cd_object_set_scale(s->world, sheet, (cd_vec3){width, 1, height}, cd_demo_get_error(s));
    cd_demo_add(s, sheet, &cd_mesh_renderer_type, &(cd_mesh_renderer){square, material, .no_shadows = true});
    const cd_vec3 bars[][2] = {
        {{-width / 2, height / 2, 0}, {bar, height, 2 * bar}},
        {{width / 2, height / 2, 0}, {bar, height, 2 * bar}},
        {{0, height + bar / 2, 0}, {width + bar, bar, 2 * bar}},
        {{0, 0.03, 0}, {width + 0.1, 0.06, 0.16}},
    };
    for (size_t i = 0; i < CD_COUNT_OF(bars); i++) {
        cd_object object = cd_demo_add_object(s, pane, "frame", bars[i][0]);
        cd_object_set_scale(s->world, object, bars[i][1], cd_demo_get_error(s));
        cd_demo_add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){cube, brass, .no_shadows = true});
    }
}

/* They overlap in pairs, so that their tints mix. */
static void add_panes(cd_demo *s, cd_object top, cd_material brass) {
    static const struct {
        const char *name;
        cd_color tint;
        double x, z, height;
    } panes[] = {
        {"rose pane", {0.9f, 0.04f, 0.16f}, -1.9, -3.3, 2.75},  {"amber pane", {1, 0.5f, 0.02f}, -0.92, -2.7, 2.95},
        {"green pane", {0.03f, 0.7f, 0.36f}, 0, -3.3, 3.45},    {"blue pane", {0.02f, 0.3f, 1}, 0.92, -2.7, 2.95},
        {"violet pane", {0.45f, 0.08f, 0.9f}, 1.9, -3.3, 2.75},
    };
    cd_assets *assets = cd_world_get_assets(s->world);
    cd_mesh cube = {cd_demo_hold(s, cd_mesh_create_box(assets, (cd_vec3){1, 1, 1}, cd_demo_get_error(s)).id)};
    cd_mesh square = {cd_demo_hold(s, cd_mesh_create_plane(assets, 1, 1, cd_demo_get_error(s)).id)};
    cd_object group = cd_demo_add_object(s, top, "panes", (cd_vec3){0});
    for (size_t i = 0; i < CD_COUNT_OF(panes); i++)
        add_pane(s, cd_demo_add_object(s, group, panes[i].name, (cd_vec3){panes[i].x, 0, panes[i].z}), panes[i].tint,
                 panes[i].height, cube, square, brass);
}

static void add_lights(cd_demo *s, cd_object top) {
    static const struct {
        const char *name;
        cd_vec3 corner; /* of a tetrahedron */
        cd_color color;
    } lights[] = {
        {"amber light", {1, 1, 1}, {1, 0.42f, 0.06f}},
        {"cyan light", {-1, -1, 1}, {0.04f, 0.6f, 1}},
        {"violet light", {-1, 1, -1}, {0.45f, 0.16f, 1}},
        {"rose light", {1, -1, -1}, {1, 0.07f, 0.22f}},
    };
    cd_object ring = cd_demo_add_object(s, top, "lights", get_center(&quilted_ball));
    cd_object_rotate(s->world, ring, (cd_vec3){0, 1, 0}, -0.25, cd_demo_get_error(s));
    cd_demo_add(s, ring, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, -CD_TURN / 6});
    cd_mesh bulb = cd_demo_make_sphere(s, 0.04, 24);
    for (size_t i = 0; i < CD_COUNT_OF(lights); i++) {
        cd_object object = cd_demo_add_object(s, ring, lights[i].name, cd_vec3_scale(lights[i].corner, 0.92));
        cd_demo_show_bulb(s, object, bulb, lights[i].color);
        cd_demo_add(s, object, &cd_light_type,
                    &(cd_light){CD_LIGHT_POINT, lights[i].color, .intensity = 2.2f, .range = 9, .size = 0.08f});
    }
}

static void add_balls(cd_demo *s, cd_object top) {
    cd_mesh sphere = cd_demo_make_sphere(s, 1, 128);
    cd_material_desc mirror = cd_demo_describe((cd_color){0.97f, 0.96f, 0.95f}, 1, 0);
    cd_demo_show(s, cd_demo_add_object(s, top, mirror_ball.name, get_center(&mirror_ball)), sphere, "mirror", &mirror);

    cd_material_desc glass = cd_demo_describe((cd_color){1, 1, 1}, 0, 0);
    glass.transmission = 1;
    glass.thickness = (float)(2 * glass_ball.radius);
    cd_demo_show(s, cd_demo_add_object(s, top, glass_ball.name, get_center(&glass_ball)),
                 cd_demo_make_sphere(s, glass_ball.radius, 192), "glass", &glass);

    cd_material_desc porcelain = cd_demo_describe((cd_color){0.8f, 0.78f, 0.75f}, 0, 0.2f);
    porcelain.maps[CD_MAP_NORMAL] = cd_demo_make_map(s, "quilting", paint_quilt_normal, 96, 1024);
    porcelain.maps[CD_MAP_NORMAL].scale[0] = QUILT_COLUMNS;
    cd_object spinning = cd_demo_add_object(s, top, quilted_ball.name, get_center(&quilted_ball));
    cd_object_rotate(s->world, spinning, (cd_vec3){1, 0, 0.6}, 0.55, cd_demo_get_error(s));
    cd_demo_show(s, spinning, sphere, "porcelain", &porcelain);
    cd_demo_add(s, spinning, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, CD_TURN / 12});
}

static void add_sky(cd_demo *s, cd_object top) {
    cd_environment map = {
        cd_demo_hold(s, cd_environment_load(cd_world_get_assets(s->world), "dusk", cd_demo_get_error(s)).id)};
    cd_demo_add(s, cd_demo_add_object(s, top, "sky", (cd_vec3){0}), &cd_sky_light_type,
                &(cd_sky_light){map, {1, 1, 1}, .intensity = 1, .rotation = SKY_TURN});
    cd_object sun = cd_demo_add_object(
        s, top, "sun", (cd_vec3){9 * sin(SUN_AZIMUTH + SKY_TURN), 2.2, 9 * cos(SUN_AZIMUTH + SKY_TURN)});
    cd_object_look_at(s->world, sun, (cd_vec3){0}, (cd_vec3){0, 1, 0}, cd_demo_get_error(s));
    cd_demo_add(s, sun, &cd_light_type,
                &(cd_light){CD_LIGHT_DIRECTIONAL, {1, 0.6f, 0.3f}, .intensity = 3, .size = (float)(1.5 * CD_PI / 180)});
}

void cd_demo_build_showcase(cd_demo *s, cd_object top) {
    cd_material brass = make_brass(s);
    add_sky(s, top);
    cd_demo_add_camera(s, top, (cd_vec3){0, 1.85, 9}, (cd_vec3){0, 1.17, 0}, 29);
    add_dais(s, top, brass);
    add_balls(s, top);
    add_panes(s, top, brass);
    add_lights(s, top);
}
