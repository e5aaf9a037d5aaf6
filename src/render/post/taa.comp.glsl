// Blends this frame's jittered sample into the history, which is reprojected along the motion vectors and clamped to
// the colours of the pixel's neighbourhood (Karis, "High Quality Temporal Supersampling", 2014).
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Floats gains;
    Pairs visibility;
    uint latest, motion, history, motion_before;
    uint result, kept, kept_motion;
    float least_weight; // of the new sample: 1 where there is no history
    uint unchanged;     // nothing has changed, so the result is a plain mean
    uint perceptual;
    uint scene_changes; // and not only the camera
    vec2 jitter;
};

#include "render/camera.glsl"
#include "render/post/mean.glsl"

// Luma and two chromas.
vec4 to_compact(vec4 color) {
    vec3 c = to_mean_space(color).rgb;
    return vec4(dot(c, vec3(0.25, 0.5, 0.25)), (c.r - c.b) / 2, c.g / 2 - (c.r + c.b) / 4, color.a);
}

vec4 from_compact(vec4 v) {
    return from_mean_space(max(vec4(v.x + v.y - v.z, v.x + v.z, v.x - v.y - v.z, v.w), 0));
}

#include "render/shading/filtered.glsl"

// A cubic filter (Keys, 1981), as five bilinear taps. It is sharper than Catmull and Rom's, since its blur adds up over
// the frames. `brightest` is the most luma among them.
vec4 read_history(vec2 pixel, out float brightest) {
    const float A = -0.62;
    vec2 size = vec2(frame.width, frame.height), base = floor(pixel), f = pixel - base, g = 1 - f;
    vec2 before = A * f * g * g, after = A * g * f * f, middle = 1 - before - after;
    vec2 inner = base + (((A + 2) * g - A - 3) * g * g + 1) / middle;
    vec3 taps[5] = {vec3(inner, middle.x * middle.y), vec3(base.x - 1, inner.y, before.x * middle.y),
                    vec3(base.x + 2, inner.y, after.x * middle.y), vec3(inner.x, base.y - 1, middle.x * before.y),
                    vec3(inner.x, base.y + 2, middle.x * after.y)};
    vec4 sum = vec4(0);
    float total = 0;
    vec4 most = vec4(0);
    Filtered source = open_filtered(history, 0, 0);
    [[unroll]] for (int i = 0; i < 5; i++) {
        vec4 value = read_filtered(source, (taps[i].xy + 0.5) / size);
        sum += taps[i].z * value;
        total += taps[i].z;
        most = max(most, value);
    }
    brightest = to_compact(most * most).x;
    sum = max(sum / total, 0);
    return to_compact(sum * sum);
}

vec2 background_motion(vec2 pixel) {
    vec4 clip = clip_from_view(frame.previous, vec4(view_from_world(frame.previous,
            world_from_view(frame.camera, ray_direction(frame.camera, pixel))), 0));
    return clip.w > 0 ? pixel - clip.xy / clip.w : vec2(0);
}

void main() {
    ivec2 pixel = ivec2(THREAD_PIXEL), last = ivec2(frame.width, frame.height) - 1;
    if (IS_OUTSIDE(uvec2(pixel)))
        return;
    vec4 color = texelFetch(cd_textures_2d[latest], pixel, 0);
    vec2 moved = vec2(0);
    if (unchanged != 0) {
        vec4 root = texelFetch(cd_textures_2d[history], pixel, 0), before = to_mean_space(root * root);
        color = from_mean_space(mix(before, to_mean_space(color), least_weight));
    } else if (least_weight < 1) {
        vec4 low = vec4(3e38), high = vec4(-3e38), sum = vec4(0), squares = vec4(0);
        uint nearest_depth = 0;
        ivec2 nearest = pixel; // an edge takes the motion of its foreground
        for (int i = 0; i < 9; i++) {
            ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), last);
            vec4 value = to_compact(texelFetch(cd_textures_2d[latest], at, 0));
            low = min(low, value);
            high = max(high, value);
            sum += value / 9;
            squares += value * value / 9;
            uint depth = visibility.at[PIXEL_INDEX(at)].y;
            nearest = depth > nearest_depth ? at : nearest;
            nearest_depth = max(nearest_depth, depth);
        }
        moved = nearest_depth != 0 ? texelFetch(cd_textures_2d[motion], nearest, 0).xy : background_motion(pixel);
        vec2 from = pixel - moved;
        if (all(greaterThan(from, vec2(-0.5))) && all(lessThan(from, last + 0.5))) {
            float speed = min(length(moved), 1);
            vec4 deviation = sqrt(max(squares - sum * sum, 0)) * mix(3, 1.25, speed), now = to_compact(color);
            float brightest;
            vec4 before = clamp(read_history(from, brightest), min(max(low, sum - deviation), now),
                                max(min(high, sum + deviation), now));
            // Disocclusion: history that moved differently belongs to another surface, which has just uncovered this
            // one.
            float difference = distance(texelFetch(cd_textures_2d[motion_before], ivec2(from + 0.5), 0).xy, moved);
            // Resampling has blurred the history, so a sample counts for more the nearer it is to the pixel's centre.
            vec2 between = fract(from) * (1 - fract(from));
            float blur = min(6 * (between.x + between.y), 1), nearness = 0.5 * exp(-5 * dot(jitter, jitter));
            float weight = max(max(least_weight, mix(0.06, max(nearness, 0.03), max(blur, 0.5 * speed))),
                               smoothstep(0.3, 1, difference / (1 + 0.25 * length(moved))));
            // A highlight that moves has no motion vector. It is new where nothing nearby was as bright.
            if (scene_changes != 0)
                weight = max(weight, 0.5 * smoothstep(0.1, 0.35, (now.x - brightest) / max(now.x, 0.3)));
            color = from_compact(mix(before, now, weight));
        }
    }
    if (isnan(color.r + color.g + color.b + color.a))
        color = vec4(0); // one bad value would otherwise stay in the history for ever
    imageStore(cd_images_2d[result], pixel, color);
    imageStore(cd_images_2d[kept], pixel, sqrt(max(color, 0))); // so that it is filtered much as it is seen
    imageStore(cd_images_2d[kept_motion], pixel, vec4(moved, 0, 0));
}
