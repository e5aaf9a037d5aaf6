/* builtin:showcase, made of generated assets and ordinary components. */
#include "base/error.h"
#include "world/world.h"

#include <candela/animation.h>
#include <candela/builtin.h>
#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>

#define TEXTURE_SIDE 512
#define TURN (2 * CD_PI)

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

/* `paint` gives three channels from 0 to 1, for u and v from 0 to 1. */
static cd_material_map make_map(stage *s, const char *name, cd_vec3 (*paint)(double u, double v), float repeat_u,
                                float repeat_v) {
    uint8_t (*texels)[4] = malloc(sizeof *texels * TEXTURE_SIDE * TEXTURE_SIDE);
    cd_material_map map = {.sampling.anisotropy = 16, .scale = {repeat_u, repeat_v}};
    if (!texels) {
        cd_error_memory(get_error(s));
        return map;
    }
    for (int y = 0; y < TEXTURE_SIDE; y++) {
        for (int x = 0; x < TEXTURE_SIDE; x++) {
            cd_vec3 value = paint((x + 0.5) / TEXTURE_SIDE, (y + 0.5) / TEXTURE_SIDE);
            uint8_t *texel = texels[y * TEXTURE_SIDE + x];
            texel[0] = (uint8_t)lround(255 * value.x);
            texel[1] = (uint8_t)lround(255 * value.y);
            texel[2] = (uint8_t)lround(255 * value.z);
            texel[3] = 255;
        }
    }
    cd_texture_desc desc = {name, TEXTURE_SIDE, TEXTURE_SIDE, CD_TEXEL_UINT8, texels};
    map.texture.id = hold(s, cd_texture_create(s->world->assets, &desc, get_error(s)).id);
    free(texels);
    return map;
}

static cd_vec3 paint_quilt(double u, double v) {
    double a = u + v - floor(u + v) - 0.5, b = u - v - floor(u - v) - 0.5;
    cd_vec3 normal = cd_vec3_normalize((cd_vec3){a * fabs(a) + b * fabs(b), b * fabs(b) - a * fabs(a), 0.4});
    return cd_vec3_scale(cd_vec3_add(normal, (cd_vec3){1, 1, 1}), 0.5);
}

static cd_vec3 paint_tiles(double u, double v) {
    double shade = (u < 0.5) == (v < 0.5) ? 0.8 : 0.55;
    return (cd_vec3){shade, shade, shade};
}

static void add_floor(stage *s, cd_object top) {
    cd_material_desc desc = cd_material_defaults();
    desc.base_color = (cd_color){0.3f, 0.3f, 0.3f};
    desc.roughness = 0.4f;
    desc.maps[CD_MAP_BASE_COLOR] = make_map(s, "tiles", paint_tiles, 200, 200);
    cd_mesh plane = {hold(s, cd_mesh_create_plane(s->world->assets, 400, 400, get_error(s)).id)};
    show(s, add_object(s, top, "floor", (cd_vec3){0}), plane, "floor", &desc);
}

static void add_lights(stage *s, cd_object top, cd_vec3 center) {
    static const struct {
        const char *name;
        cd_vec3 corner; /* of a tetrahedron */
        cd_color color;
    } lights[] = {
        {"amber light", {1, 1, 1}, {1, 0.45f, 0.08f}},
        {"cyan light", {-1, -1, 1}, {0.08f, 0.7f, 1}},
        {"violet light", {-1, 1, -1}, {0.55f, 0.2f, 1}},
        {"rose light", {1, -1, -1}, {1, 0.1f, 0.3f}},
    };
    cd_object ring = add_object(s, top, "lights", center);
    add(s, ring, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, -TURN / 6});
    cd_mesh bulb = make_sphere(s, 0.05, 24);
    for (size_t i = 0; i < CD_COUNT_OF(lights); i++) {
        cd_object object = add_object(s, ring, lights[i].name, cd_vec3_scale(lights[i].corner, 0.85));
        cd_material_desc glow = cd_material_defaults();
        glow.base_color = (cd_color){0};
        glow.emissive = lights[i].color;
        glow.emissive_strength = 6;
        show(s, object, bulb, lights[i].name, &glow);
        add(s, object, &cd_light_type, &(cd_light){CD_LIGHT_POINT, lights[i].color, .intensity = 3, .range = 8});
    }
}

static void add_balls(stage *s, cd_object top) {
    cd_mesh ball = make_sphere(s, 1, 128);
    cd_material_desc mirror = cd_material_defaults(), quilt = cd_material_defaults();
    mirror.base_color = (cd_color){0.95f, 0.95f, 0.95f};
    mirror.metallic = 1;
    mirror.roughness = 0;
    show(s, add_object(s, top, "mirror ball", (cd_vec3){-1.7, 1, -0.4}), ball, "mirror", &mirror);

    cd_vec3 center = {1.3, 1.2, 0};
    quilt.base_color = (cd_color){0.8f, 0.78f, 0.74f};
    quilt.roughness = 0.25f;
    quilt.maps[CD_MAP_NORMAL] = make_map(s, "quilting", paint_quilt, 16, 8);
    cd_object spinning = add_object(s, top, "normal-mapped ball", center);
    show(s, spinning, ball, "porcelain", &quilt);
    add(s, spinning, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, TURN / 12});
    add_lights(s, top, center);
}

static void add_camera(stage *s, cd_object top) {
    cd_object orbit = add_object(s, top, "orbit", (cd_vec3){0});
    add(s, orbit, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, TURN / 24});
    cd_object camera = add_object(s, orbit, "camera", (cd_vec3){0.8, 1.9, 7.4});
    add(s, camera, &cd_camera_type, &(cd_camera){.fov = 32 * CD_PI / 180});
    cd_object_look_at(s->world, camera, (cd_vec3){0, 1.05, 0}, (cd_vec3){0, 1, 0}, get_error(s));
}

bool cd_world_add_showcase(cd_world *world, cd_error *error) {
    stage s = {world};
    cd_object top = add_object(&s, CD_NO_OBJECT, "showcase", (cd_vec3){0});
    cd_sky_light sky = cd_sky_light_defaults();
    sky.environment.id = hold(&s, cd_environment_load(world->assets, "sky", get_error(&s)).id);
    add(&s, add_object(&s, top, "sky", (cd_vec3){0}), &cd_sky_light_type, &sky);
    add_camera(&s, top);
    add_floor(&s, top);
    add_balls(&s, top);
    for (size_t i = 0; i < s.assets.count; i++)
        cd_asset_release(world->assets, s.assets.items[i]);
    free(s.assets.items);
    if (s.error.code == CD_OK)
        return true;
    cd_object_destroy(world, top, NULL);
    return cd_fail(error, s.error.code, "builtin:showcase: %s", s.error.message);
}
