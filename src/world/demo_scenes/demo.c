#include "world/demo_scenes/demo.h"

#include "base/error.h"
#include "base/text.h"

#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool cd_demo_load(cd_world *world, const char *path, cd_error *error) {
    static const struct {
        const char *name;
        void (*build)(cd_demo *s, cd_object top);
    } scenes[] = {{"showcase", cd_demo_build_showcase}, {"room", cd_demo_build_room}, {"lights", cd_demo_build_lights}};
    size_t which = 0;
    while (which < CD_COUNT_OF(scenes) && !cd_text_is_word(path + strlen("builtin:"), scenes[which].name))
        which++;
    if (which == CD_COUNT_OF(scenes))
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "%s: the built-in scenes are builtin:showcase, builtin:room and builtin:lights", path);
    cd_demo s = {world};
    cd_object top = cd_demo_add_object(&s, CD_NO_OBJECT, scenes[which].name, (cd_vec3){0});
    scenes[which].build(&s, top);
    if (cd_demo_finish(&s))
        return true;
    cd_object_destroy(world, top, NULL);
    return cd_fail(error, s.error.code, "%s: %s", path, s.error.message);
}

bool cd_demo_finish(cd_demo *s) {
    for (size_t i = 0; i < s->assets.count; i++)
        cd_asset_release(cd_world_get_assets(s->world), s->assets.items[i]);
    free(s->assets.items);
    return s->error.code == CD_OK;
}

cd_error *cd_demo_get_error(cd_demo *s) {
    return s->error.code == CD_OK ? &s->error : NULL;
}

cd_asset cd_demo_hold(cd_demo *s, cd_asset asset) {
    if (cd_array_push(&s->assets, asset))
        return asset;
    cd_asset_release(cd_world_get_assets(s->world), asset);
    cd_error_memory(cd_demo_get_error(s));
    return 0;
}

cd_object cd_demo_add_object(cd_demo *s, cd_object parent, const char *name, cd_vec3 position) {
    return cd_demo_get_error(s) ? cd_object_create(s->world, &(cd_object_desc){name, parent, position}, &s->error)
                                : CD_NO_OBJECT;
}

void cd_demo_add(cd_demo *s, cd_object object, const cd_component_type *type, const void *data) {
    cd_component_add(s->world, object, type, data, cd_demo_get_error(s));
}

void cd_demo_add_camera(cd_demo *s, cd_object top, cd_vec3 eye, cd_vec3 target, double degrees) {
    cd_object orbit = cd_demo_add_object(s, top, "orbit", (cd_vec3){0});
    cd_demo_add(s, orbit, &cd_spinner_type, &(cd_spinner){{0, 1, 0}, CD_TURN / 24});
    cd_object camera = cd_demo_add_object(s, orbit, "camera", eye);
    cd_demo_add(s, camera, &cd_camera_type, &(cd_camera){.fov = degrees * CD_PI / 180});
    cd_object_look_at(s->world, camera, target, (cd_vec3){0, 1, 0}, cd_demo_get_error(s));
}

void cd_demo_show(cd_demo *s, cd_object object, cd_mesh mesh, const char *name, const cd_material_desc *desc) {
    cd_demo_add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, cd_demo_make_material(s, name, desc)});
}

void cd_demo_show_bulb(cd_demo *s, cd_object object, cd_mesh mesh, cd_color color) {
    cd_material_desc emissive = cd_demo_describe((cd_color){0}, 1, 1);
    emissive.emissive = color;
    emissive.emissive_strength = 3.5f;
    cd_material material = cd_demo_make_material(s, cd_object_get_name(s->world, object), &emissive);
    cd_demo_add(s, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material, .no_shadows = true});
}

cd_material_desc cd_demo_describe(cd_color color, float metallic, float roughness) {
    cd_material_desc desc = cd_material_defaults();
    desc.base_color = color;
    desc.metallic = metallic;
    desc.roughness = roughness;
    return desc;
}

cd_material cd_demo_make_material(cd_demo *s, const char *name, const cd_material_desc *desc) {
    cd_material material = cd_material_create(cd_world_get_assets(s->world), name, desc, cd_demo_get_error(s));
    return (cd_material){cd_demo_hold(s, material.id)};
}

cd_mesh cd_demo_make_sphere(cd_demo *s, double radius, uint32_t segments) {
    cd_mesh mesh = cd_mesh_create_sphere(cd_world_get_assets(s->world), radius, segments, cd_demo_get_error(s));
    return (cd_mesh){cd_demo_hold(s, mesh.id)};
}

cd_material_map cd_demo_make_map(cd_demo *s, const char *name, cd_vec3 (*paint)(double u, double v), uint32_t width,
                                 uint32_t height) {
    uint8_t (*texels)[4] = malloc(sizeof *texels * width * height);
    cd_material_map map = {.sampling = {.wrap_v = CD_WRAP_CLAMP, .anisotropy = 8}, .scale = {1, 1}};
    if (!texels) {
        cd_error_memory(cd_demo_get_error(s));
        return map;
    }
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            cd_vec3 value = cd_vec3_scale(paint((x + 0.5) / width, (y + 0.5) / height), 255);
            memcpy(texels[y * width + x], (uint8_t[]){lround(value.x), lround(value.y), lround(value.z), 255}, 4);
        }
    }
    cd_texture_desc desc = {name, width, height, CD_TEXEL_UINT8, texels};
    map.texture.id = cd_demo_hold(s, cd_texture_create(cd_world_get_assets(s->world), &desc, cd_demo_get_error(s)).id);
    free(texels);
    return map;
}
