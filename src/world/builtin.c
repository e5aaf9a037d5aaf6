/* The tables of the built-in components. */
#include "world/world.h"

#include <candela/animation.h>
#include <candela/builtin.h>
#include <candela/camera.h>
#include <candela/collision.h>
#include <candela/effects.h>
#include <candela/text.h>

#include <math.h>

static const cd_field mesh_renderer_fields[] = {
    CD_FIELD(cd_mesh_renderer, mesh, CD_TYPE_MESH, .help = "The mesh to draw"),
    CD_FIELD(cd_mesh_renderer, material, CD_TYPE_MATERIAL,
             .help = "A material that replaces all the mesh's own materials"),
    CD_FIELD(cd_mesh_renderer, materials, CD_TYPE_MATERIAL, .list = true,
             .help = "Materials that replace those of single parts of the mesh, in order"),
    CD_FIELD(cd_mesh_renderer, no_shadows, CD_TYPE_BOOL, .help = "The mesh casts no shadows"),
};

const cd_component_type cd_mesh_renderer_type = {
    .name = "mesh_renderer",
    .size = sizeof(cd_mesh_renderer),
    .fields = CD_FIELDS(mesh_renderer_fields),
};

cd_mesh_renderer cd_mesh_renderer_defaults(void) {
    return (cd_mesh_renderer){0};
}

cd_material cd_mesh_renderer_get_material(cd_assets *assets, const cd_mesh_renderer *renderer, uint32_t part) {
    if (!renderer)
        return (cd_material){0};
    const cd_material *singles = renderer->materials.items;
    if (part < renderer->materials.count && singles[part].id)
        return singles[part];
    return renderer->material.id ? renderer->material : cd_mesh_get_material(assets, renderer->mesh, part);
}

static const cd_field skinned_fields[] = {
    CD_FIELD(cd_skinned_mesh_renderer, joints, CD_TYPE_OBJECT, .list = true,
             .help = "The objects that act as the skin's joints"),
    CD_FIELD(cd_skinned_mesh_renderer, inverse_binds, CD_TYPE_MATRIX, .list = true,
             .help = "The inverse bind matrices, from the mesh's space to each joint's space"),
    CD_FIELD(cd_skinned_mesh_renderer, weights, CD_TYPE_FLOAT, .list = true, .help = "The weight of each morph target"),
};

const cd_component_type cd_skinned_mesh_renderer_type = {
    .name = "skinned_mesh_renderer",
    .base = &cd_mesh_renderer_type,
    .size = sizeof(cd_skinned_mesh_renderer),
    .fields = CD_FIELDS(skinned_fields),
};

cd_skinned_mesh_renderer cd_skinned_mesh_renderer_defaults(void) {
    return (cd_skinned_mesh_renderer){0};
}

static const cd_tint tint_defaults = {.color = {1, 1, 1}};
static const cd_field tint_fields[] = {
    CD_FIELD(cd_tint, color, CD_TYPE_COLOR, .max = INFINITY,
             .help = "Multiplies the base colour of the meshes at and below the object"),
    CD_FIELD(cd_tint, custom, CD_TYPE_FLOAT, .help = "Four free numbers for a shader of your own"),
};

const cd_component_type cd_tint_type = {
    .name = "tint",
    .size = sizeof(cd_tint),
    .defaults = &tint_defaults,
    .fields = CD_FIELDS(tint_fields),
};

cd_tint cd_tint_defaults(void) {
    return tint_defaults;
}

static const char *const light_kinds[] = {"point", "spot", "directional", "rectangle", "disc", "sphere", NULL};
static const char *const falloffs[] = {"physical", "classic", NULL};
static const cd_light light_defaults = {.color = {1, 1, 1}, .intensity = 1, .outer_angle = (float)(CD_PI / 4)};
static const cd_field light_fields[] = {
    CD_FIELD(cd_light, kind, CD_TYPE_ENUM, .choices = light_kinds, .help = "The type of light"),
    CD_FIELD(cd_light, color, CD_TYPE_COLOR, .max = INFINITY,
             .help = "The light's colour, which multiplies its intensity"),
    CD_FIELD(cd_light, intensity, CD_TYPE_FLOAT, .max = INFINITY,
             .help = "The light's intensity in candela, or its illuminance in lux if it is directional"),
    CD_FIELD(cd_light, range, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m",
             .help = "The distance at which the light has faded to zero. 0 sets no limit"),
    CD_FIELD(cd_light, inner_angle, CD_TYPE_FLOAT, .max = CD_PI, .unit = "rad",
             .help = "The angle from its axis at which a spot light begins to fade"),
    CD_FIELD(cd_light, outer_angle, CD_TYPE_FLOAT, .max = CD_PI, .unit = "rad",
             .help = "The angle from its axis at which a spot light has faded to zero"),
    CD_FIELD(cd_light, falloff, CD_TYPE_ENUM, .choices = falloffs,
             .help = "How a point or spot light weakens with distance"),
    CD_FIELD(cd_light, size, CD_TYPE_FLOAT, .max = INFINITY,
             .help =
                 "The light's width in metres, or in radians if it is directional. A larger light has softer shadows"),
    CD_FIELD(cd_light, height, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m",
             .help = "The height of a rectangle light. 0 makes it a square"),
    CD_FIELD(cd_light, no_shadows, CD_TYPE_BOOL, .help = "The light casts no shadows"),
};

const cd_component_type cd_light_type = {
    .name = "light",
    .size = sizeof(cd_light),
    .defaults = &light_defaults,
    .fields = CD_FIELDS(light_fields),
};

cd_light cd_light_defaults(void) {
    return light_defaults;
}

static const cd_sky_light sky_defaults = {.color = {1, 1, 1}, .intensity = 1};
static const cd_field sky_fields[] = {
    CD_FIELD(cd_sky_light, environment, CD_TYPE_ENVIRONMENT,
             .help = "The environment map. Without one, the sky has a uniform colour"),
    CD_FIELD(cd_sky_light, color, CD_TYPE_COLOR, .max = INFINITY,
             .help = "A tint that multiplies the environment's radiance"),
    CD_FIELD(cd_sky_light, intensity, CD_TYPE_FLOAT, .max = INFINITY,
             .help = "A gain that multiplies the environment's radiance"),
    CD_FIELD(cd_sky_light, rotation, CD_TYPE_FLOAT, .unit = "rad", .help = "Rotates the environment about +Y"),
};

const cd_component_type cd_sky_light_type = {
    .name = "sky_light",
    .size = sizeof(cd_sky_light),
    .defaults = &sky_defaults,
    .fields = CD_FIELDS(sky_fields),
};

cd_sky_light cd_sky_light_defaults(void) {
    return sky_defaults;
}

static const cd_fog fog_defaults = {.color = {0.5F, 0.55F, 0.6F}, .density = 0.02F, .albedo = {1, 1, 1}};
static const cd_field fog_fields[] = {
    CD_FIELD(cd_fog, color, CD_TYPE_COLOR, .max = INFINITY, .help = "The fog's own radiance"),
    CD_FIELD(cd_fog, density, CD_TYPE_FLOAT, .max = INFINITY, .unit = "1/m",
             .help = "The fog passes exp(-density x distance) of what lies behind it"),
    CD_FIELD(cd_fog, falloff, CD_TYPE_FLOAT, .max = INFINITY, .unit = "1/m",
             .help = "How quickly the fog thins with height. 0 makes it the same everywhere"),
    CD_FIELD(cd_fog, height, CD_TYPE_DOUBLE, .unit = "m", .help = "The height at which fog that thins has its density"),
    CD_FIELD(cd_fog, reach, CD_TYPE_FLOAT, .max = INFINITY, .zero = "none", .unit = "m",
             .help = "The distance from the camera at which the fog ends, so that the sky still shows"),
    CD_FIELD(cd_fog, volumetric, CD_TYPE_BOOL,
             .help = "The fog also scatters the lights and the sun, so that shadows cut shafts into it"),
    CD_FIELD(cd_fog, albedo, CD_TYPE_COLOR, .max = 1, .help = "The share of light that volumetric fog scatters"),
    CD_FIELD(cd_fog, anisotropy, CD_TYPE_FLOAT, .min = -0.95, .max = 0.95,
             .help = "0 scatters light evenly, and more scatters it forwards, so that it glows towards a light"),
    CD_FIELD(cd_fog, range, CD_TYPE_FLOAT, .max = INFINITY, .zero = "auto", .unit = "m",
             .help = "The distance from the camera up to which shafts are drawn"),
};

const cd_component_type cd_fog_type = {
    .name = "fog",
    .size = sizeof(cd_fog),
    .defaults = &fog_defaults,
    .fields = CD_FIELDS(fog_fields),
};

cd_fog cd_fog_defaults(void) {
    return fog_defaults;
}

static const char *const projections[] = {"perspective", "orthographic", NULL};
static const char *const lenses[] = {"pinhole", "fisheye", "panorama", NULL};
static const cd_field camera_fields[] = {
    CD_FIELD(cd_camera, projection, CD_TYPE_ENUM, .choices = projections,
             .help = "Whether the projection is perspective or orthographic"),
    CD_FIELD(cd_camera, fov, CD_TYPE_DOUBLE, .max = CD_PI, .unit = "rad",
             .help = "The vertical field of view. 0 stands for 45 degrees"),
    CD_FIELD(cd_camera, height, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m",
             .help = "The full height of an orthographic view. 0 stands for 2 m"),
    CD_FIELD(cd_camera, near_plane, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m",
             .help = "The distance of the near clipping plane"),
    CD_FIELD(cd_camera, far_plane, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m",
             .help = "The distance of the far clipping plane. 0 sets no limit"),
    CD_FIELD(cd_camera, name, CD_TYPE_TEXT, .help = "The camera's name in its model file"),
    CD_FIELD(cd_camera, aspect, CD_TYPE_DOUBLE, .max = INFINITY,
             .help = "The aspect ratio of a frame that stays in view at any picture size. 0 sets no such frame"),
    CD_FIELD(cd_camera, layer_mask, CD_TYPE_UINT, .zero = "all",
             .help = "The layers that the camera sees, with bit n set for layer n. 0 sees all layers"),
    CD_FIELD(cd_camera, target, CD_TYPE_TEXTURE,
             .help = "A render target that the camera draws into before each picture of its world"),
    CD_FIELD(cd_camera, imported, CD_TYPE_BOOL,
             .help = "Marks a camera that came with a model. Any other camera is preferred as the default"),
    CD_FIELD(cd_camera, lens, CD_TYPE_ENUM, .choices = lenses,
             .help = "The model of a perspective camera's lens: OpenCV's pinhole or fisheye, or a whole panorama"),
    CD_FIELD(cd_camera, lens_terms, CD_TYPE_DOUBLE, .min = -1e3, .max = 1e3,
             .help = "OpenCV's coefficients: k1, k2, p1, p2 and k3 of a pinhole, or k1 to k4 of a fisheye"),
};

const cd_component_type cd_camera_type = {
    .name = "camera",
    .size = sizeof(cd_camera),
    .fields = CD_FIELDS(camera_fields),
};

cd_camera cd_camera_defaults(void) {
    return (cd_camera){0};
}

static const cd_field layer_names_fields[] = {
    CD_FIELD(cd_layer_names, names, CD_TYPE_TEXT, .help = "The name of each layer, on a line of its own"),
};

const cd_component_type cd_layer_names_type = {
    .name = "layer_names",
    .size = sizeof(cd_layer_names),
    .fields = CD_FIELDS(layer_names_fields),
};

cd_layer_names cd_layer_names_defaults(void) {
    return (cd_layer_names){0};
}

static const struct {
    const cd_component_type *type;
    cd_role role;
} builtins[] = {
    {&cd_mesh_renderer_type, CD_ROLE_MESH},
    {&cd_skinned_mesh_renderer_type, CD_ROLE_SKINNED_MESH},
    {&cd_light_type, CD_ROLE_LIGHT},
    {&cd_sky_light_type, CD_ROLE_SKY},
    {&cd_camera_type, CD_ROLE_CAMERA},
    {&cd_animator_type, CD_ROLE_ANIMATOR},
    {&cd_spinner_type, CD_ROLE_NONE},
    {&cd_variants_type, CD_ROLE_NONE},
    {&cd_light_ring_type, CD_ROLE_NONE},
    {&cd_orbit_camera_type, CD_ROLE_NONE},
    {&cd_fly_camera_type, CD_ROLE_NONE},
    {&cd_tint_type, CD_ROLE_TINT},
    {&cd_text_type, CD_ROLE_TEXT},
    {&cd_fog_type, CD_ROLE_FOG},
    {&cd_particles_type, CD_ROLE_PARTICLES},
    {&cd_character_type, CD_ROLE_CHARACTER},
    {&cd_trigger_type, CD_ROLE_TRIGGER},
    {&cd_clip_type, CD_ROLE_CLIP},
    {&cd_animation_event_type, CD_ROLE_ANIMATION_EVENT},
    {&cd_interpolator_type, CD_ROLE_INTERPOLATOR},
    {&cd_prefab_type, CD_ROLE_PREFAB},
    {&cd_layer_names_type, CD_ROLE_NONE},
};

bool cd_world_register_builtins(cd_world *world, cd_error *error) {
    for (size_t i = 0; i < CD_COUNT_OF(builtins); i++)
        if (!cd_world_register_type(world, builtins[i].type, error))
            return false;
    return true;
}

cd_role cd_type_get_role(const cd_component_type *type) {
    for (size_t i = 0; i < CD_COUNT_OF(builtins); i++)
        if (builtins[i].type == type)
            return builtins[i].role;
    return CD_ROLE_NONE;
}
