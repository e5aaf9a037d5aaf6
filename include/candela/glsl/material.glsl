// What the stages of a .shader file can ask of the engine. Directions and positions are in world space.
//
// A vertex stage declares the inputs that it wants, by name and at any location:
//   vec3 position, vec3 normal, vec4 tangent, vec2 uv, vec2 uv1, vec4 color
#ifndef CANDELA_MATERIAL_GLSL
#define CANDELA_MATERIAL_GLSL

#include <candela/glsl/bindless.glsl>
#include <candela/glsl/gbuffer.glsl>

// Parameters are the members of one named block: CD_PARAMETERS { vec3 tint; cd_color_texture picture; } material;
// Among them a cd_texture is read as it is, and a cd_color_texture as sRGB. One that is not set is white.
struct cd_texture {
    uint cd_linear_image, cd_sampler;
};
struct cd_color_texture {
    uint cd_srgb_image, cd_sampler;
};

vec4 cd_sample(cd_texture map, vec2 uv) {
    return texture(cd_sampler_2d(map.cd_linear_image, map.cd_sampler), uv);
}

vec4 cd_sample(cd_color_texture map, vec2 uv) {
    return texture(cd_sampler_2d(map.cd_srgb_image, map.cd_sampler), uv);
}

// Both stages. To find motion, the vertex stage also runs with the time, camera and object of the picture before.

float cd_time(); // the world's, in seconds
vec3 cd_eye();   // the camera's position, or the light's while a shadow map is drawn
mat3 cd_camera_axes(); // its columns point right, up and back from there
uint cd_object_id(); // as in the id output
vec3 cd_tint();      // the colour of the object's cd_tint, or white
vec4 cd_custom();    // its four free numbers, or zeros
vec3 cd_world_from_object(vec3 position);
vec3 cd_world_normal(vec3 normal); // from the object's space; of unit length
vec3 cd_world_direction(vec3 direction); // likewise, for a tangent
// These two give gl_Position. The first stays exact far from the world's origin.
vec4 cd_clip_from_object(vec3 position);
vec4 cd_clip_from_world(vec3 position);

// The fragment stage. Its output is radiance, which the engine exposes and tone maps.

vec3 cd_position();
vec3 cd_to_eye();       // of unit length
vec3 cd_face_normal();  // of the triangle as it was moved, on the side that is seen
bool cd_is_back_face(); // unlike gl_FrontFacing, it allows for a mirrored object

// Distances along the view axis, in metres: of this fragment, and of the opaque surface that its pixel shows. A shader
// that writes depth is that surface itself.
const float CD_FARTHEST = 1e30; // where there is none, and while a shadow map is drawn
float cd_view_depth();
float cd_scene_depth();

struct cd_incoming_light {
    vec3 direction;  // towards the light
    vec3 irradiance; // on a surface that faces it, after falloff and cone
    float shadow;    // the share that arrives: 0 in full shadow
};

// The lights that may reach this fragment.
uint cd_light_count();
cd_incoming_light cd_get_light(uint index);

vec3 cd_environment_diffuse(vec3 normal); // the radiance of a white matte surface
vec3 cd_environment_specular(vec3 direction, float roughness);

// A dielectric of roughness 1, to start from.
cd_surface cd_make_surface(vec3 base_color, vec3 normal) {
    return cd_surface(base_color, normal, vec3(0), 1, 0, 1, false, false);
}

// The engine's BRDF, times the cosine: radiance for each unit of irradiance.
vec3 cd_brdf(cd_surface surface, vec3 to_light);
// What the G-buffer, and so reflections and the normal and albedo outputs, see here. With no call it is a rough
// black surface with the face's normal.
void cd_report_surface(cd_surface surface);
// Reports a surface, and lights it as the engine lights its own.
vec3 cd_shade(cd_surface surface);

#endif
