// Ground-truth ambient occlusion (Jimenez and others, 2016): slices through the view vector, with the cosine-weighted
// integral of each. A visibility bitmask of 32 equal shares of that integral takes the place of one horizon (Therrien
// and others, 2023), so light passes behind what stands in front, and there is no halo. Each blocked direction counts
// by the light that the environment has there, so a thing casts its soft shadow away from a bright window, and brings
// some of the light that falls on that thing.
#version 460
#include "render/common.glsl"
#include <candela/glsl/gbuffer.glsl>

// With TAA, the four pixels of a quad take turns, and spread_occlusion.comp.glsl gives the rest theirs.
layout(constant_id = 2) const uint BY_QUADS = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    uint gbuffer, geometric_normals;
    PairsOut occlusion;
    uint slices;
    float radius; // in metres; 0 for a share of the picture
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/camera.glsl"
#include "render/screen_space/ambient_occlusion.glsl"
#include "render/screen_space/untraced.glsl"

// The integral of cos(t - n) sin(t) from 0 to the angle with this cosine; `tilt` is the cosine and sine of n.
float arc(float cosine, vec2 tilt) {
    float sine2 = max(1 - cosine * cosine, 0), size = abs(cosine);
    // Abramowitz and Stegun, 4.4.45.
    float angle = (1.5707288 + size * (-0.2121144 + size * (0.0742610 - 0.0187293 * size))) * sqrt(max(1 - size, 0));
    return 0.5 * (tilt.x * sine2 + tilt.y * ((cosine < 0 ? PI - angle : angle) - cosine * sqrt(sine2)));
}

uint bits_below(float share) {
    uint count = to_whole(floor(clamp(share.xx * 32, 0, 32))).x;
    return count == 32 ? ~0u : (1u << count) - 1;
}

// Any 3 by 3 quads hold each of nine strata once, so their mean has no blotches, which TAA would keep.
vec2 interleaved_noise(uvec2 quad) {
    ivec2 place = ivec2(quad % 3);
    return fract(vec2(place.x + 3 * place.y, place.y + 3 * place.x) / 9 + pixel_noise(uvec2(0)));
}

mat2x4 find_occlusion(uvec2 pixel, uint depth) {
    float z = distance_from_depth(frame.camera, uintBitsToFloat(depth)), width = pixel_width(z);
    vec3 position = view_from_pixel(frame.camera, pixel, z), view = -normalize(ray_direction(frame.camera, pixel));
    vec3 normal = view_from_world(frame.camera,
                                  cd_unpack_direction(texelFetch(cd_utextures_2d[gbuffer], TEXEL(pixel), 0).y));
    vec4 geometric_normal =
        unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], TEXEL(pixel), 0).x, z);
    geometric_normal.xyz = view_from_world(frame.camera, geometric_normal.xyz);
    normal = normalize(normal + view * max(0.02 - dot(normal, view), 0));
    float short_reach = traced_occlusion_reach(radius, z);
    bool looks_far = !HAS(GI) || frame.has_untraced != 0 || radius > 0;
    float reach = looks_far ? occlusion_reach(radius, z) : short_reach;
    uint steps = looks_far ? 10 : 3;
    float farthest = clamp(reach / width, 2, max(frame.width, frame.height)), growth = pow(farthest, 1.0 / steps);
    vec2 noise = BY_QUADS != 0 ? interleaved_noise(pixel / 2) : pixel_noise(pixel);

    float whole = 0, lost = 0, irradiance =
        dot(environment_irradiance(world_from_view(frame.camera, normal)), LUMINANCE);
    vec3 bounced = vec3(0);
    vec4 blocked = vec4(0); // the directions, and their weight
    uint side = 0;
    do {
        float turn = (side + noise.x) * PI / slices;
        // Slices are spread evenly round the view vector, not round the picture's axis.
        vec3 across = normalize(cross(vec3(0, 1, 0), -view));
        vec3 along = across * cos(turn) + cross(-view, across) * sin(turn);
        vec2 heading = normalize((along.xy - ray_direction(frame.camera, pixel).xy * along.z) * frame.camera.focal);
        vec2 tilt = vec2(dot(normal, view), dot(normal, along));
        float lowest = -tilt.y / length(tilt), open = max(arc(lowest, tilt), 1e-6);
        uint mask = 0;
        vec4 aside = vec4(0);
        ivec2 occluder; // the pixel that blocks most
        float heaviest = 0;
        float away = pow(growth, fract(noise.y + 0.618 * side));
        for (int i = 0; i < steps; i++, away *= growth) {
            ivec2 at = to_whole(pixel + heading * (away + i));
            uint there = IS_OUTSIDE(uvec2(at)) ? 0 : visibility.at[PIXEL_INDEX(at)].y;
            vec3 front = view_from_pixel(frame.camera, at, distance_from_depth(frame.camera, uintBitsToFloat(there))) -
                position;
            float distance = length(front);
            bool blocks = there != 0 && distance < 1.5 * reach &&
                dot(front, geometric_normal.xyz) > 0.02 * distance + 0.1 * width + geometric_normal.w;
            if (HAS(GI) && blocks && distance > 1.5 * short_reach)
                blocks = is_untraced(visibility.at[PIXEL_INDEX(at)].x);
            if (blocks) {
                vec3 back = front - view * (0.08 * reach + 1.2 * (away + i) * width);
                float first = arc(max(dot(front, view) / distance, lowest), tilt) / open;
                float last = arc(max(dot(normalize(back), view), lowest), tilt) / open;
                uint covered = bits_below(last + noise.y / 32) & ~bits_below(first + noise.y / 32) & ~mask;
                mask |= covered;
                float weight = bitCount(covered) * open / 32;
                aside += vec4(front / distance + normalize(back), 2) * (weight / 2);
                occluder = weight > heaviest ? at : occluder;
                heaviest = max(heaviest, weight);
            }
        }
        if (heaviest > 0) {
            vec3 direction = normalize(aside.xyz);
            direction = world_from_view(frame.camera, direction + normal * max(0.2 - dot(direction, normal), 0));
            cd_surface other = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], TEXEL(occluder), 0));
            lost += aside.w * relative(environment_specular(direction, min(0.35 + aside.w / 2, 0.7)), irradiance);
            bounced += aside.w * relative_bounce(direction, other.base_color, other.emissive, irradiance);
        }
        blocked += aside;
        whole += open;
    } while (++side < 2 * slices);
    blocked /= whole;
    float kept = 1 - lost / whole; // below 0 for a slice towards a light, which its neighbours make up for
    // A normal map can lean a normal so far that the surface itself hides part of its sky.
    float lean = max(0.99 - dot(normal, geometric_normal.xyz), 0) / 2;
    if (lean > 0) {
        vec3 below = normalize(normal - geometric_normal.xyz);
        blocked += vec4(below, 1) * (lean * (1 - blocked.w));
        kept *= max(1 - lean * relative(environment_specular(world_from_view(frame.camera, below + normal * lean), 0.7),
                                        irradiance), 0);
    }
    vec3 bend = bend_normal(normal, blocked.xyz);
    return mat2x4(vec4(world_from_view(frame.camera, bend), kept), vec4(bounced / whole, 0));
}

void main() {
    frame = constants.at[ENTER_LAYER_VIEW];
    uvec2 place = SHADED_PIXEL(0), pixel = BY_QUADS != 0 ? 2 * place : place;
    if (IS_OUTSIDE(pixel))
        return;
    uint depth = 0, tried = 0;
    do { // a quad takes the first of its pixels that shows a surface
        uint turn = frame.noise_index + place.x + 2 * place.y + tried;
        if (BY_QUADS != 0)
            pixel = min(2 * place + uvec2(turn, turn ^ turn >> 1) % 2, uvec2(frame.width, frame.height) - 1);
        depth = visibility.at[PIXEL_INDEX(pixel)].y;
    } while (BY_QUADS != 0 && depth == 0 && ++tried < 4);
    uvec2 found = depth != 0 ? pack_occlusion(find_occlusion(pixel, depth)) : uvec2(0);
    if (BY_QUADS != 0) {
        uint index = 2 * (place.y * ((frame.width + 1) / 2) + place.x);
        occlusion.at[index] = found;
        occlusion.at[index + 1] = uvec2(depth, pixel.x | pixel.y << 16);
    } else if (depth != 0) {
        occlusion.at[PIXEL_INDEX(pixel)] = found;
    }
}
