// Runs the user's fragment stage, and puts the result where this draw's mode wants it. In the engine's own passes
// the user's output has become the plain variable CD_OUTPUT.
#extension GL_EXT_demote_to_helper_invocation : require
#include "render/user_shaders/wrapper.glsl"

#include "render/shading/light.glsl"

layout(location = CD_USER_LOCATIONS) flat in uvec3 cd_triangle;
layout(location = CD_USER_LOCATIONS + 1) in vec4 cd_clip_now;
layout(location = CD_USER_LOCATIONS + 2) in vec4 cd_clip_before;

ARRAY(16) buffer cd_user_pixels { cd_user_pixel at[]; };

// The other modes run the stage only for what it discards and reports.
const bool CD_LIT = CD_MODE == CD_USER_COLOR || CD_MODE == CD_USER_LISTED || CD_MODE == CD_USER_ATTACHED;

Point cd_point;
cd_surface cd_reported;

// As fragment_depth of the engine's own hardware rasteriser.
float cd_depth() {
    return cd_clip_now.z / cd_clip_now.w;
}

vec3 cd_position() {
    return cd_point.position + cd_camera.eye_low + cd_camera.eye_high;
}

vec3 cd_to_eye() {
    return cd_point.view;
}

float cd_view_depth() {
    return cd_point.z;
}

float cd_scene_depth() {
    bool is_behind = CD_SEE_THROUGH || (CD_MODE >= CD_USER_LISTED && CD_MODE != CD_USER_LAYER);
    if (HAS(SHADOW_MAPS) || CD_MODE == CD_USER_LAYER || !is_behind)
        return is_behind ? CD_FARTHEST : cd_point.z;
    uint depth = Pairs(CD_MODE == CD_USER_LISTED ? uvec2(cd_visibility) : uvec2(cd_target2)).at[PIXEL_INDEX(cd_point.pixel)].y;
    return depth != 0 ? distance_from_depth(frame.camera, uintBitsToFloat(depth)) : CD_FARTHEST;
}

vec3 cd_face_normal() {
    return cd_point.geometric_normal.xyz;
}

bool cd_is_back_face() {
    return gl_FrontFacing == ((cd_triangle.z & CD_FLAG_MIRRORED) != 0);
}

uvec2 cd_listed_lights() {
    return CD_LIT && HAS(LIGHT_LISTS) ? light_range(light_cell(cd_point)) : uvec2(0);
}

uint cd_light_count() {
    uvec2 range = cd_listed_lights();
    return CD_LIT ? frame.global_light_count + range.y - range.x : 0;
}

// A user's loop may be run past its end with no lane active (see FOR_EACH), so every address here must be valid.
cd_incoming_light cd_get_light(uint index) {
    cd_incoming_light incoming = cd_incoming_light(vec3(0, 1, 0), vec3(0), 1);
    if (!CD_LIT)
        return incoming;
    bool exists = index < cd_light_count(), global = index < frame.global_light_count;
    uint at = global ? index : exists ? cd_listed_lights().x + index - frame.global_light_count : 0;
    if (HAS(LIGHT_LISTS) && !HAS(ALL_LIGHTS))
        at = exists && !global ? light_entries.at[global ? 0 : at] : at;
    cd_light_record light = Lights(global ? frame.global_lights : exists ? frame.lights : uvec2(constants)).at[at];
    if (!exists || (!global && light.radius <= 0))
        return incoming;
    incoming.irradiance = light.color * (is_area_light(light) ?
        area_light_strength(light, cd_point.position, incoming.direction) :
        light_strength(light, cd_point.position, true, incoming.direction));
    incoming.direction = normalize_or(incoming.direction, vec3(0, 1, 0));
    if (HAS(SHADOWS) && max3(incoming.irradiance) > 0)
        incoming.shadow = light_visibility(cd_point, light, incoming.direction);
    return incoming;
}

bool cd_knows_surroundings = false;
IndirectLight cd_indirect = NO_INDIRECT_LIGHT;
float cd_sunlight = 1;

void cd_find_surroundings() {
    if (!CD_LIT || cd_knows_surroundings)
        return;
    cd_knows_surroundings = true;
    cd_indirect = find_indirect_light(cd_point);
    if (HAS(SUN) && HAS(SHADOWS) && frame.sun.radius > 0)
        cd_sunlight = light_visibility(cd_point, make_sun_light(), find_sun());
}

// `whole` is the same radiance with the sun.
vec3 cd_dim_environment(vec3 direction, vec3 sunless, vec3 whole) {
    cd_find_surroundings();
    return apply_indirect_light(turn_indirect_light(cd_indirect, normalize_or(direction, vec3(0))), sunless) +
        (whole - sunless) * cd_sunlight;
}

vec3 cd_environment_diffuse(vec3 normal) {
    return CD_LIT ? cd_dim_environment(normal, environment_irradiance(normal), whole_irradiance(normal)) : vec3(0);
}

vec3 cd_environment_specular(vec3 direction, float roughness) {
    return CD_LIT ? cd_dim_environment(direction, environment_specular(direction, roughness),
                                       whole_specular(direction, roughness)) : vec3(0);
}

vec3 cd_brdf(cd_surface surface, vec3 to_light) {
    if (!CD_LIT || dot(surface.normal, to_light) <= 0)
        return vec3(0);
    return reflectance(make_bsdf(surface, no_layers(), cd_point.view), to_light) / PI;
}

void cd_report_surface(cd_surface surface) {
    cd_reported = surface;
    cd_reported.normal = normalize_or(surface.normal, cd_face_normal());
    cd_reported.emissive = vec3(0);
    cd_reported.unlit = cd_reported.layered = false;
}

vec3 cd_shade(cd_surface surface) {
    cd_report_surface(surface);
    if (!CD_LIT)
        return vec3(0);
    return shade(make_bsdf(cd_reported, no_layers(), cd_point.view), cd_reported, cd_point) / frame.exposure +
        surface.emissive;
}

bool cd_is_culled() {
    const uint BACK = 1, FRONT = 2; // as cd_cull
    if (HAS(SHADOW_MAPS) && (cd_triangle.z & CD_FLAG_DOUBLE_SIDED) != 0) // either side stops a light, but in a bulb
        return false;
    return CD_CULL == (cd_is_back_face() ? BACK : FRONT);
}

bool cd_is_wanted(uint index) {
    uint depth = floatBitsToUint(cd_depth());
    if (HAS(SHADOW_MAPS))
        return CD_SEE_THROUGH || depth > cd_visibility.at[index];
    if (CD_MODE >= CD_USER_ATTACHED)
        return true;
    uint nearest = cd_visibility.at[2 * index + 1];
    if (CD_MODE == CD_USER_SURFACE || CD_MODE == CD_USER_COLOR)
        return nearest != 0 && cd_visibility.at[2 * index] == cd_triangle.x;
    return CD_DEPTH_TEST == CD_DEPTH_ALWAYS || (depth >= nearest) == (CD_DEPTH_TEST == CD_DEPTH_LESS);
}

// Needs no 64-bit atomics: the first draw takes the id from whatever it covers, and the second gives its own.
void cd_write_depth(uint index, float alpha) {
    uint depth = floatBitsToUint(cd_depth());
    if (HAS(SHADOW_MAPS) && CD_SEE_THROUGH)
        add_blended_caster(cd_visibility, index, frame.width * frame.height, cd_point.pixel, depth,
                           alpha);
    else if (HAS(SHADOW_MAPS))
        atomicMax(cd_visibility.at[index], depth);
    else if (CD_SEE_THROUGH && !(alpha >= CD_SURFACE_ALPHA))
        atomicMax(cd_visibility.at[2 * index],
                  cd_word != 0 && alpha >= CD_FAINTEST_ALPHA && cd_visibility.at[2 * index + 1] == 0 ? CD_VEILED : 0);
    else if (cd_word != 0)
        atomicMax(cd_visibility.at[2 * index], cd_triangle.x);
    else if (atomicMax(cd_visibility.at[2 * index + 1], depth) < depth)
        atomicExchange(cd_visibility.at[2 * index], 0);
}

void cd_write_surface(uint index) {
    float w = abs(cd_clip_before.w) > 1e-30 ? cd_clip_before.w : 1e-30;
    vec2 moved = cd_clip_now.xy / cd_clip_now.w - cd_clip_before.xy / w;
    uvec4 words = cd_pack_surface(cd_reported);
    cd_user_pixels(cd_target1).at[index] =
        cd_user_pixel(uint[4](words.x, words.y, words.z, words.w),
                        clamp(moved * vec2(frame.width, frame.height) / 2, -1e6, 1e6),
                        pack_geometric_normal(cd_point.geometric_normal, cd_point.z),
                        frame.previous.orthographic != 0 ? distance_from_depth(frame.previous, cd_clip_before.z) : w);
}

// One NaN would spread over the picture through bloom and exposure.
vec3 cd_tame(vec3 radiance) {
    return any(isnan(radiance)) ? vec3(0) : clamp(radiance, 0, 1e30);
}

// The colour, premultiplied, is stored in the slot after its fragment.
void cd_write_listed(uint index, vec4 own) {
    const uint NONE = 0, ALPHA = 1, ADD = 3, MULTIPLY = 4; // as cd_blend
    float alpha = CD_BLEND == NONE ? 1 : CD_BLEND == ADD ? 0 : clamp(own.a, 0, 1);
    uvec4 bits = floatBitsToUint(vec4(cd_tame(own.rgb * (CD_BLEND == MULTIPLY ? 1 : frame.exposure) *
                                              (CD_BLEND == ALPHA ? alpha : 1)), alpha));
    Counters counters = Counters(cd_target0);
    uint at = atomicAdd(counters.value.fragments, 2) + 1;
    if (at >= frame.fragment_capacity) {
        atomicMax(counters.value.most_fragments, at + 1);
        return;
    }
    uint flags = CD_FLAG_BLENDED | CD_FLAG_USER_SHADER | (CD_BLEND == MULTIPLY ? CD_FRAGMENT_MULTIPLIES : 0) |
                 materials.at[cd_triangle.z >> CD_FLAG_BITS].queue << 16;
    FragmentsOut(cd_target2).at[at] = cd_fragment(atomicExchange(WordsOut(cd_target1).at[index], at),
                                                     cd_triangle.x, cd_depth(), flags);
    WordsOut words = WordsOut(cd_target2);
    [[unroll]] for (int i = 0; i < 4; i++)
        words.at[4 * (at + 1) + i] = bits[i];
}

#ifdef CD_OUTPUT
vec4 cd_output() {
    return CD_OUTPUT;
}
#endif

void main() {
    cd_enter(cd_triangle.y);
    uvec2 place = uvec2(gl_FragCoord.xy), pixel = min(place, uvec2(frame.width, frame.height) - 1);
    uint index = PIXEL_INDEX(pixel);
    cd_point = find_point(place, cd_depth(), CD_MODE == CD_USER_COLOR);
    cd_point.pixel = pixel;
    vec3 geometric_normal = normalize_or(cross(dFdx(cd_point.position), dFdy(cd_point.position)), cd_point.view);
    cd_point.geometric_normal =
        vec4(dot(geometric_normal, cd_point.view) < 0 ? -geometric_normal : geometric_normal, 0);
    cd_reported = cd_make_surface(vec3(0), cd_face_normal());
    bool wanted = place == pixel && cd_depth() > frame.camera.far_depth && !cd_is_culled() && cd_is_wanted(index);
    if (!wanted)
        demote; // its neighbours still need it for their derivatives
    cd_user_main();
#ifdef CD_OUTPUT
    if (!wanted)
        return;
    if (CD_MODE == CD_USER_DEPTH)
        cd_write_depth(index, cd_output().a);
    else if (CD_MODE == CD_USER_SURFACE)
        cd_write_surface(index);
    else if (CD_MODE == CD_USER_COLOR)
        imageStore(cd_images_2d[cd_word], ivec2(pixel), vec4(cd_tame(cd_output().rgb * frame.exposure), 1));
    else if (CD_MODE != CD_USER_LAYER || !CD_SEE_THROUGH || cd_output().a >= CD_SURFACE_ALPHA)
        cd_write_listed(index, cd_output());
#endif
}
