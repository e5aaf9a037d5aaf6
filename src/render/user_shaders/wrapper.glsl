// Follows the text of either stage of a user's shader, so that the user sees nothing of the engine but what
// material.glsl declares. The user's main has been renamed cd_user_main.
#undef main
#include <candela/glsl/material.glsl>

// The engine's global names that a user's shader is likely to have too.
#undef PI
#undef LUMINANCE
#define PI cd_engine_pi
#define LUMINANCE cd_engine_luminance
#define Bsdf cd_engine_Bsdf
#define LIT cd_engine_lit
#define UNLIT cd_engine_unlit
#define Layers cd_engine_Layers
#define Lights cd_engine_Lights
#define Point cd_engine_Point
#define ambient cd_engine_ambient
#define add_blended_caster cd_engine_add_blended_caster
#define combine_flags cd_engine_combine_flags
#define constants cd_engine_constants
#define direct_light cd_engine_direct_light
#define find_geometric_normal cd_engine_find_geometric_normal
#define find_previous cd_engine_find_previous
#define find_light cd_engine_find_light
#define ggx_distribution cd_engine_ggx_distribution
#define ggx_visibility cd_engine_ggx_visibility
#define half_vector cd_engine_half_vector
#define layer_alpha cd_engine_layer_alpha
#define layer_depth cd_engine_layer_depth
#define make_bsdf cd_engine_make_bsdf
#define max3 cd_engine_max3
#define min3 cd_engine_min3
#define pow5 cd_engine_pow5
#define ray_direction cd_engine_ray_direction
#define reflectance cd_engine_reflectance
#define shade cd_engine_shade
#define tint cd_engine_tint
#define transmittance cd_engine_transmittance

#include "render/common.glsl"
#include "render/user_shaders/records.h"

layout(constant_id = 2) const uint CD_STATE = 0;
const uint CD_MODE = CD_STATE & 255, CD_CULL = CD_STATE >> 8 & 255, CD_BLEND = CD_STATE >> 16 & 255,
    CD_DEPTH_TEST = CD_STATE >> 24 & 127;
const bool CD_SEE_THROUGH = (CD_STATE & CD_USER_SEE_THROUGH) != 0;

layout(push_constant, scalar) uniform cd_arguments {
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Words cd_drawn;
    WordsOut cd_visibility;
    // For surfaces, the previous instances and the pixels; for lists, counters, heads and fragments. Where the last is
    // free, it is the visibility buffer of the opaque surfaces, once that is drawn.
    Words cd_target0;
    Words cd_target1;
    Words cd_target2;
    uint cd_word;        // the size of shadow maps, whether ids are written, or the colour image
    uint cd_first;       // of this draw's clusters
    Words cd_parameter_words;
};

#include "render/camera.glsl"

#ifdef CD_PARAMETER_BLOCK
ARRAY(16) restrict readonly buffer cd_parameter_buffer { cd_parameter_block value; };
#endif

cd_camera_record cd_camera;
uint cd_slot;
cd_instance_record cd_instance;
bool cd_in_previous_frame; // the vertex stage is running for the frame before, to find motion

void cd_enter(uint cd_at) {
    cd_slot = ENTER_VIEW(cd_at);
    cd_instance = instances.at[cd_slot];
    cd_camera = frame.camera;
    cd_in_previous_frame = false;
#ifdef CD_PARAMETER_BLOCK
    CD_PARAMETER_BLOCK = cd_parameter_buffer(cd_parameter_words).value;
#endif
}

mat3 cd_axes() {
    return mat3(cd_instance.axes[0], cd_instance.axes[1], cd_instance.axes[2]);
}

vec4 cd_clip_from_relative(vec3 relative) {
    vec4 clip = clip_from_view(cd_camera, vec4(view_from_world(cd_camera, relative), 1));
    vec2 area = HAS(MANY_VIEWS) ? vec2(cd_word) : vec2(frame.width, frame.height);
    return vec4((2 * clip.xy + clip.w) / area - clip.w, clip.zw);
}

// Nothing else may read frame.time: program.c takes a use of it to mean that the shader is animated.
float cd_time() {
    return cd_in_previous_frame ? frame.previous_time : frame.time;
}

vec3 cd_eye() {
    return cd_camera.eye_high + cd_camera.eye_low;
}

mat3 cd_camera_axes() {
    return mat3(cd_camera.right, -cd_camera.down, -cd_camera.forward);
}

vec3 cd_tint() {
    return cd_slot < frame.tint_count ?
        Vec4s(frame.tints).at[2 * min(cd_slot, max(frame.tint_count, 1) - 1)].rgb : vec3(1);
}

vec4 cd_custom() {
    return cd_slot < frame.tint_count ?
        Vec4s(frame.tints).at[2 * min(cd_slot, max(frame.tint_count, 1) - 1) + 1] : vec4(0);
}

uint cd_object_id() {
    return cd_instance.object;
}

vec3 cd_world_from_object(vec3 position) {
    return cd_axes() * position + cd_instance.position_low + cd_instance.position_high;
}

vec3 cd_world_normal(vec3 normal) {
    mat3 axes = cd_axes(), cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return normalize_or(cofactors * normal * (dot(axes[0], cofactors[0]) < 0 ? -1 : 1), vec3(0, 1, 0));
}

vec3 cd_world_direction(vec3 direction) {
    return normalize_or(cd_axes() * direction, vec3(1, 0, 0));
}

vec4 cd_clip_from_object(vec3 position) {
    return cd_clip_from_relative(cd_axes() * position +
                                 relative_to_eye(cd_camera, cd_instance.position_high, cd_instance.position_low));
}

vec4 cd_clip_from_world(vec3 position) {
    return cd_clip_from_relative(relative_to_eye(cd_camera, position, vec3(0)));
}
