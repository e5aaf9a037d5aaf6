/* builtin:showcase, made of generated assets and ordinary components. */
#include "base/error.h"
#include "world/world.h"

#include <candela/animation.h>
#include <candela/builtin.h>
#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TURN (2 * CD_PI)
#define DAIS_RADIUS 4.3
#define LATHE_SEGMENTS 128
#define MAX_PROFILE 8

/* Both balls have a radius of 1, and each stands on a plinth. */
#define PLINTH_HEIGHT 0.26
static const cd_vec3 mirror_center = {-1.6, 1 + PLINTH_HEIGHT, -0.2}, quilt_center = {1.35, 1 + PLINTH_HEIGHT, 0.2};

/* The first failure is kept, and makes the steps after it harmless. */
typedef struct stage {
    cd_world *world;
    cd_error error;
    CD_ARRAY(cd_asset) assets; /* to release once components hold them */
} stage;

static cd_error *get_error(stage *s) {
    return s->error.code == CD_OK ? &s->error : NULL;
}

static cd_asset hold(stage *s, cd_asset asset) {
    if (cd_array_push(&s->assets, asset))
        return asset;
    cd_asset_release(s->world->assets, asset);
    cd_error_memory(get_error(s));
    return 0;
}

static cd_object add_object(stage *s, cd_object parent, const char *name, cd_vec3 position) {
    return get_error(s) ? cd_object_create(s->world, &(cd_object_desc){name, parent, position}, &s->error)
                        : CD_NO_OBJECT;
}

static void add(stage *s, cd_object object, const cd_component_type *type, const void *data) {
    cd_component_add(s->world, object, type, data, get_error(s));
}

static void show(stage *s, cd_object object, cd_mesh mesh, const char *name, const cd_material_desc *desc) {
    cd_material material = {hold(s, cd_material_create(s->world->assets, name, desc, get_error(s)).id)};
    add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material});
}

static cd_mesh make_sphere(stage *s, double radius, uint32_t segments) {
    return (cd_mesh){hold(s, cd_mesh_create_sphere(s->world->assets, radius, segments, get_error(s)).id)};
}

static cd_material_desc describe(cd_color color, float metallic, float roughness) {
    cd_material_desc desc = cd_material_defaults();
    desc.base_color = color;
    desc.metallic = metallic;
    desc.roughness = roughness;
    return desc;
}

static cd_material_desc describe_glow(cd_color color, float strength) {
    cd_material_desc desc = describe((cd_color){0}, 1, 1);
    desc.emissive = color;
    desc.emissive_strength = strength;
    return desc;
}

/* Turns a line of (radius, height) points about Y, from the top outwards and down, with a crease at each point. Its
 * uvs are those of the dais, seen from above. */
static cd_mesh make_lathe(stage *s, const char *name, const double (*profile)[2], uint32_t point_count) {
    enum {
        RING = LATHE_SEGMENTS,
        MOST = 2 * (MAX_PROFILE - 1) * RING
    };
    float positions[MOST][3], normals[MOST][3], uvs[MOST][2];
    uint32_t indices[MOST][3], count = 2 * (point_count - 1) * RING;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t band = i / RING / 2, lower = i / RING % 2, next = i - i % RING + (i + 1) % RING;
        const double *from = profile[band], *to = profile[band + 1], *at = lower ? to : from;
        double x = sin(TURN * (i % RING) / RING), z = cos(TURN * (i % RING) / RING);
        cd_vec3 normal = cd_vec3_normalize((cd_vec3){(from[1] - to[1]) * x, to[0] - from[0], (from[1] - to[1]) * z});
        memcpy(positions[i], (float[]){at[0] * x, at[1], at[0] * z}, sizeof positions[i]);
        memcpy(normals[i], (float[]){normal.x, normal.y, normal.z}, sizeof normals[i]);
        uvs[i][0] = 0.5 + 0.5 * at[0] * x / DAIS_RADIUS;
        uvs[i][1] = 0.5 + 0.5 * at[0] * z / DAIS_RADIUS;
        memcpy(indices[i], (uint32_t[]){i, lower ? next : i + RING, lower ? next - RING : next}, sizeof indices[i]);
    }
    cd_mesh_desc desc = {name, count, count, indices[0], .positions = positions[0], normals[0], .uvs = {uvs[0]}};
    return (cd_mesh){hold(s, cd_mesh_create(s->world->assets, &desc, get_error(s)).id)};
}

/* `paint` gives three channels from 0 to 1, for u and v from 0 to 1. */
static cd_material_map make_map(stage *s, const char *name, cd_vec3 (*paint)(double u, double v), uint32_t width,
                                uint32_t height) {
    uint8_t (*texels)[4] = malloc(sizeof *texels * width * height);
    cd_material_map map = {.sampling = {.wrap_v = CD_WRAP_CLAMP, .anisotropy = 8}, .scale = {1, 1}};
    if (!texels) {
        cd_error_memory(get_error(s));
        return map;
    }
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            cd_vec3 value = cd_vec3_scale(paint((x + 0.5) / width, (y + 0.5) / height), 255);
            memcpy(texels[y * width + x], (uint8_t[]){lround(value.x), lround(value.y), lround(value.z), 255}, 4);
        }
    }
    cd_texture_desc desc = {name, width, height, CD_TEXEL_UINT8, texels};
    map.texture.id = hold(s, cd_texture_create(s->world->assets, &desc, get_error(s)).id);
    free(texels);
    return map;
}

#define QUILT_COLUMNS 18

/* One column of diamonds. They lie on Mercator's grid, so they stay square as they shrink towards the poles. Gives
 * where a point is in its diamond, from -1 to 1 along each diagonal of the texture. */
static cd_vec3 place_in_quilt(double u, double v) {
    double down = log(tan(v * CD_PI / 2)) * QUILT_COLUMNS / TURN;
    return (cd_vec3){2 * remainder(u + down, 1), 2 * remainder(u - down, 1)};
}

static cd_vec3 paint_quilt_normal(double u, double v) {
    cd_vec3 at = place_in_quilt(u, v);
    double a = at.x * (1 + at.x * at.x), b = at.y * (1 + at.y * at.y);
    cd_vec3 normal = cd_vec3_normalize((cd_vec3){a + b, b - a, 6 / fmin(4 * sin(v * CD_PI), 1)});
    return cd_vec3_scale(cd_vec3_add(normal, (cd_vec3){1, 1, 1}), 0.5);
}

/* A sphere above the horizon hides cos(angle) * (radius / distance)^2 of a surface's sky. Each ball is taken larger
 * than it is, which stands for its plinth and deepens the shade. */
static cd_vec3 paint_dais_occlusion(double u, double v) {
    const cd_vec3 point = {(2 * u - 1) * DAIS_RADIUS, 0, (2 * v - 1) * DAIS_RADIUS},
                  balls[] = {mirror_center, quilt_center};
    double open = 1;
    for (size_t i = 0; i < CD_COUNT_OF(balls); i++) {
        double distance = cd_vec3_length(cd_vec3_subtract(balls[i], point));
        open *= fmax(1 - 2.1 * balls[i].y / pow(distance, 3), 0.02);
    }
    return (cd_vec3){open, open, open};
}

static void add_dais(stage *s, cd_object top) {
    static const double slab[][2] = {{0, 0}, {DAIS_RADIUS - 0.08, 0}};
    static const double rim[][2] = {
        {DAIS_RADIUS - 0.08, 0}, {DAIS_RADIUS - 0.02, 0}, {DAIS_RADIUS, -0.02}, {DAIS_RADIUS, -0.2}};
    cd_material_desc stone = describe((cd_color){0.07f, 0.064f, 0.064f}, 0, 0.36f);
    cd_material_desc brass = describe((cd_color){0.9f, 0.62f, 0.28f}, 1, 0.28f);
    stone.maps[CD_MAP_OCCLUSION] = make_map(s, "shade", paint_dais_occlusion, 256, 256);
    cd_object floor = add_object(s, top, "floor", (cd_vec3){0});
    show(s, floor, make_lathe(s, "slab", slab, CD_COUNT_OF(slab)), "stone", &stone);
    show(s, add_object(s, floor, "rim", (cd_vec3){0}), make_lathe(s, "rim", rim, CD_COUNT_OF(rim)), "brass", &brass);

    static const double plinth[][2] = {{0.34, 0.32}, {0.39, 0.3},  {0.44, 0.19}, {0.52, 0.1},
                                       {0.62, 0.05}, {0.66, 0.03}, {0.67, 0}};
    cd_mesh mesh = make_lathe(s, "plinth", plinth, CD_COUNT_OF(plinth));
    brass.base_color = (cd_color){0.42f, 0.29f, 0.15f};
    show(s, add_object(s, floor, "left plinth", (cd_vec3){mirror_center.x, 0, mirror_center.z}), mesh, "bronze",
         &brass);
    show(s, add_object(s, floor, "right plinth", (cd_vec3){quilt_center.x, 0, quilt_center.z}), mesh, "bronze", &brass);
}

static void add_lights(stage *s, cd_object top) {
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
    cd_object ring = add_object(s, top, "lights", quilt_center);
    cd_object_rotate(s->world, ring, (cd_vec3){0, 1, 0}, -0.25, get_error(s));
    add(s, ring, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, -TURN / 6});
    cd_mesh bulb = make_sphere(s, 0.04, 24);
    for (size_t i = 0; i < CD_COUNT_OF(lights); i++) {
        cd_object object = add_object(s, ring, lights[i].name, cd_vec3_scale(lights[i].corner, 0.92));
        cd_material_desc glow = describe_glow(lights[i].color, 3.5f);
        show(s, object, bulb, lights[i].name, &glow);
        add(s, object, &cd_light_type, &(cd_light){CD_LIGHT_POINT, lights[i].color, .intensity = 2.8f, .range = 9});
    }
}

static void add_balls(stage *s, cd_object top) {
    cd_mesh ball = make_sphere(s, 1, 128);
    cd_material_desc mirror = describe((cd_color){0.97f, 0.96f, 0.95f}, 1, 0);
    show(s, add_object(s, top, "mirror ball", mirror_center), ball, "mirror", &mirror);

    cd_material_desc porcelain = describe((cd_color){0.62f, 0.6f, 0.57f}, 0, 0.2f);
    porcelain.maps[CD_MAP_NORMAL] = make_map(s, "quilting", paint_quilt_normal, 96, 1024);
    porcelain.maps[CD_MAP_NORMAL].scale[0] = QUILT_COLUMNS;
    cd_object spinning = add_object(s, top, "normal-mapped ball", quilt_center);
    cd_object_rotate(s->world, spinning, (cd_vec3){1, 0, 0.6}, 0.55, get_error(s));
    show(s, spinning, ball, "porcelain", &porcelain);
    add(s, spinning, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, TURN / 12});
}

static void add_camera(stage *s, cd_object top) {
    cd_object orbit = add_object(s, top, "orbit", (cd_vec3){0});
    add(s, orbit, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, TURN / 24});
    cd_object camera = add_object(s, orbit, "camera", (cd_vec3){0, 1.75, 7.4});
    add(s, camera, &cd_camera_type, &(cd_camera){.fov = 33 * CD_PI / 180});
    cd_object_look_at(s->world, camera, (cd_vec3){0, 1.12, 0}, (cd_vec3){0, 1, 0}, get_error(s));
}

/* The daytime sky, dimmed and tinted to dusk, so that the lamps tell. */
static void add_sky(stage *s, cd_object top) {
    cd_environment map = {hold(s, cd_environment_load(s->world->assets, "sky", get_error(s)).id)};
    cd_sky_light sky = {map, {0.95f, 0.8f, 0.88f}, .intensity = 0.66f, .rotation = 3.05f};
    add(s, add_object(s, top, "sky", (cd_vec3){0}), &cd_sky_light_type, &sky);
}

bool cd_world_add_showcase(cd_world *world, cd_error *error) {
    stage s = {world};
    cd_object top = add_object(&s, CD_NO_OBJECT, "showcase", (cd_vec3){0});
    add_sky(&s, top);
    add_camera(&s, top);
    add_dais(&s, top);
    add_balls(&s, top);
    add_lights(&s, top);
    for (size_t i = 0; i < s.assets.count; i++)
        cd_asset_release(world->assets, s.assets.items[i]);
    free(s.assets.items);
    if (s.error.code == CD_OK)
        return true;
    cd_object_destroy(world, top, NULL);
    return cd_fail(error, s.error.code, "builtin:showcase: %s", s.error.message);
}
