// Shades each pixel's sorted fragments, and blends them over the colour. Where there is glass, the first of two passes
// stops before a pixel's nearest glass, and the second refracts the result of the first and goes on from there.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint VARIANT = 0;
const uint REFRACTS = VARIANT & 1, FOGGED = VARIANT & 2;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Pairs visibility;
    Words heads;
    Fragments fragments;
    Floats nearest;
    uint froxels, behind, behind_unlit, color_image, unlit_image;
    uint first_row;
};

#include "render/camera.glsl"
#include "render/transparency/queues.glsl"
#include "render/shading/light.glsl"
#include "render/shading/material.glsl"
#include "render/fog/veil.glsl"
#include "render/shading/refraction.glsl"

// `veil` is the fog in front of the fragment, which what lies behind it already has.
void blend(cd_fragment fragment, uvec2 pixel, vec4 veil, inout vec4 color, inout vec4 unlit) {
    Hit hit = find_hit(fragment.id, pixel);
    Layers layers;
    cd_surface surface = find_surface(hit, layers);
    vec4 own = vec4(unlit_color(surface), 1) * (1 - veil.a), own_unlit = vec4(0);
    if (!surface.unlit && layers.alpha > 0) {
        Point point = find_point(pixel, fragment.depth, false);
        point.geometric_normal = find_geometric_normal(hit);
        Bsdf r = make_bsdf(surface, layers, point.view);
        Ambient around = find_ambient(point);
        glass_surroundings = around.indirect;
        own.rgb = shade(r, surface, point, around) * (1 - veil.a);
        if (HAS(TRANSMISSION) && max3(r.transmitted) > 0) {
            Light through;
            if (REFRACTS != 0) {
                through = look_through(hit, r, point);
            } else { // glass behind glass lets light straight through
                through = Light(color.rgb, unlit.rgb) +
                          (1 - color.a - unlit.a) * look_at_background(pixel, -point.view, r.roughness, true);
                through = tint(through, exp(-MATERIAL.absorption * layers.thickness * length(hit.basis[0])));
            }
            if (FOGGED != 0)
                through[LIT] = max(through[LIT] - veil.rgb, 0);
            through = tint(through, transmittance(r));
            own.rgb += through[LIT];
            own_unlit.rgb = through[UNLIT];
        }
    }
    color = mix(color, surface.unlit ? veil : own + veil, layers.alpha);
    unlit = mix(unlit, surface.unlit ? own : own_unlit, layers.alpha);
}

// A user's shader has left its colour after its fragment.
void blend_user_fragment(uint index, uint flags, uvec2 pixel, vec4 veil, inout vec4 color, inout vec4 unlit) {
    vec4 own = Vec4s(fragments).at[index + 1];
    if ((flags & CD_FRAGMENT_MULTIPLIES) == 0) {
        color = color * (1 - own.a) + own * (1 - veil.a) + veil * own.a;
        unlit *= 1 - own.a;
        return;
    }
    own.rgb = mix(own.rgb, vec3(1), veil.a);
    // A plain background joins later, by what is left of the alpha.
    float open = max(1 - color.a - unlit.a, 0), grey = min(min3(own.rgb), 1);
    color = vec4(color.rgb * own.rgb, color.a + open * (1 - grey));
    vec3 plain = look_at_plain_background(pixel, -find_point_at(pixel, 1, false).view, 0);
    unlit.rgb = unlit.rgb * own.rgb + plain * open * (own.rgb - grey);
}

void main() {
    uvec2 pixel = SHADED_PIXEL(first_row);
    if (IS_OUTSIDE(pixel))
        return;
    uint head = heads.at[PIXEL_INDEX(pixel)], glass = 0;
    if (head == 0)
        return;
    uint least_queue = covering_queue(visibility.at[PIXEL_INDEX(pixel)]);
    for (uint at = head; HAS(TRANSMISSION) && at != 0; at = fragments.at[at].next) {
        uint flags = fragments.at[at].flags;
        glass = (flags & CD_FLAG_TRANSMISSIVE) != 0 && is_drawn(flags, least_queue) ? at : glass;
    }
    uint first = REFRACTS != 0 ? glass : head, end = REFRACTS != 0 ? 0 : glass;
    if (first == end)
        return;

    vec4 color = imageLoad(cd_images_rgba32f[color_image], TEXEL(pixel)), unlit = vec4(0);
    if (HAS(UNLIT))
        unlit = imageLoad(cd_images_rgba32f[unlit_image], TEXEL(pixel));
    do {
        cd_fragment fragment = fragments.at[first];
        vec4 veil = FOGGED != 0 ? find_veil(pixel, distance_from_depth(frame.camera, fragment.depth)) : vec4(0);
        if (is_drawn(fragment.flags, least_queue) && HAS(USER_SHADERS) && (fragment.flags & CD_FLAG_USER_SHADER) != 0)
            blend_user_fragment(first, fragment.flags, pixel, veil, color, unlit);
        else if (is_drawn(fragment.flags, least_queue))
            blend(fragment, pixel, veil, color, unlit);
        first = fragment.next;
    } while (first != end);
    imageStore(cd_images_rgba32f[color_image], TEXEL(pixel), color);
    if (HAS(UNLIT))
        imageStore(cd_images_rgba32f[unlit_image], TEXEL(pixel), unlit);
}
