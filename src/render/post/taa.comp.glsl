// Blends this frame's jittered sample into the history, which is reprojected along the motion vectors and clamped to
// the colours of the pixel's neighbourhood (Karis, "High Quality Temporal Supersampling", 2014). A thread has a quad of
// pixels, which share most of their neighbours.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Floats gains;
    Pairs visibility;
    uint latest, history, motion_before;
    uint motion, has_motion; // with none, only the camera has moved
    uint result, kept, kept_motion;
    float least_weight; // of the new sample: 1 where there is no history
    uint unchanged;     // nothing has changed, so the result is a plain mean
    uint perceptual;
    uint scene_changes; // and not only the camera
    float nearness;     // the weight of a sample this near to the pixel's centre
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/camera.glsl"
#include "render/post/mean.glsl"

float gain;

// Luma and two chromas, along the curve of to_mean_space without its power.
vec4 to_compact(vec4 color) {
    vec3 c = color.rgb;
    if (perceptual != 0 && color.a > 0) {
        c = clamp(c * gain, 0, 1e4 * color.a);
        c *= color.a / (c + MEAN_KNEE * color.a);
    }
    return vec4(dot(c, vec3(0.25, 0.5, 0.25)), (c.r - c.b) / 2, c.g / 2 - (c.r + c.b) / 4, color.a);
}

vec4 from_compact(vec4 v) {
    vec4 color = max(vec4(v.x + v.y - v.z, v.x + v.z, v.x - v.y - v.z, v.w), 0);
    if (perceptual != 0 && color.a > 0) {
        vec3 squeezed = min(color.rgb / color.a, 0.99999);
        color.rgb = squeezed / (1 - squeezed) * (MEAN_KNEE * color.a / gain);
    }
    return color;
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

// Of what stands still at a depth, or with a depth of 0, of the background.
vec2 find_camera_motion(vec2 pixel, uint depth) {
    vec3 place = ray_direction(frame.camera, pixel);
    if (depth != 0)
        place = view_from_pixel(frame.camera, pixel, distance_from_depth(frame.camera, uintBitsToFloat(depth)));
    place = world_from_view(frame.camera, place);
    if (depth != 0)
        place -= relative_to_eye(frame.camera, frame.previous.eye_high, frame.previous.eye_low);
    vec4 clip = clip_from_view(frame.previous, vec4(view_from_world(frame.previous, place), depth != 0));
    return clip.w > 0 ? pixel - clip.xy / clip.w : vec2(0);
}

// Of some pixels of this frame.
struct Neighbours {
    vec4 low, high, sum, squares;
    uint depth; // of the nearest
    ivec2 nearest;
};

Neighbours join(Neighbours a, Neighbours b) {
    return Neighbours(min(a.low, b.low), max(a.high, b.high), a.sum + b.sum, a.squares + b.squares,
                      max(a.depth, b.depth), b.depth > a.depth ? b.nearest : a.nearest);
}

Neighbours read_pixel(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.width, frame.height) - 1);
    vec4 value = to_compact(texelFetch(cd_textures_2d[latest], pixel, 0));
    return Neighbours(value, value, value, value * value, visibility.at[PIXEL_INDEX(pixel)].y, pixel);
}

void store(ivec2 pixel, vec4 color, vec2 moved) {
    if (isnan(color.r + color.g + color.b + color.a))
        color = vec4(0); // one bad value would otherwise stay in the history for ever
    imageStore(cd_images_2d[result], pixel, color);
    imageStore(cd_images_2d[kept], pixel, sqrt(max(color, 0))); // so that it is filtered much as it is seen
    imageStore(cd_images_2d[kept_motion], pixel, vec4(moved, 0, 0));
}

// An edge takes the motion of its foreground.
void blend(ivec2 pixel, vec4 now, Neighbours around) {
    vec2 moved = around.depth != 0 && has_motion != 0 ? texelFetch(cd_textures_2d[motion], around.nearest, 0).xy :
        find_camera_motion(around.depth != 0 ? around.nearest : pixel, around.depth);
    // All that is seen shares the camera's turn, so a jerk of that uncovers nothing.
    vec2 from = pixel - moved, own_motion = moved - find_camera_motion(pixel, 0);
    bool is_even = all(lessThanEqual(around.high - around.low, 0.008 * now.xxxw)); // the clamp would leave no history
    if (!is_even && all(greaterThan(from, vec2(-0.5))) && all(lessThan(from, vec2(frame.width, frame.height) - 0.5))) {
        float speed = min(length(moved), 1), brightest;
        vec4 mean = around.sum / 9, deviation = sqrt(max(around.squares / 9 - mean * mean, 0)) * mix(3, 1.25, speed);
        vec4 before = clamp(read_history(from, brightest), min(max(around.low, mean - deviation), now),
                            max(min(around.high, mean + deviation), now));
        // Disocclusion: history that moved differently belongs to another surface, which has just uncovered this one.
        float difference = distance(texelFetch(cd_textures_2d[motion_before], to_whole(from), 0).xy, own_motion);
        // Resampling has blurred the history, so a sample counts for more the nearer it is to the pixel's centre.
        vec2 between = fract(from) * (1 - fract(from));
        float blur = min(6 * (between.x + between.y), 1);
        float weight = max(max(least_weight, mix(0.06, max(nearness, 0.03), max(blur, 0.5 * speed))),
                           smoothstep(0.3, 1, difference / (1 + 0.25 * length(moved))));
        // A highlight that moves has no motion vector. It is new where nothing nearby was as bright.
        if (scene_changes != 0)
            weight = max(weight, 0.5 * smoothstep(0.1, 0.35, (now.x - brightest) / max(now.x, 0.3)));
        now = mix(before, now, weight);
    }
    store(pixel, from_compact(now), own_motion);
}

// The left and the right pixel's three neighbours in one row, and those two pixels' own colours.
void read_row(ivec2 left, out Neighbours threes[2], out mat2x4 own) {
    Neighbours a = read_pixel(left), b = read_pixel(left + ivec2(1, 0)), both = join(a, b);
    threes = Neighbours[](join(read_pixel(left - ivec2(1, 0)), both), join(both, read_pixel(left + ivec2(2, 0))));
    own = mat2x4(a.sum, b.sum);
}

void blend_quad(ivec2 corner) {
    Neighbours upper[2], lower[2], outer[2];
    mat2x4 own[2], unused;
    read_row(corner, upper, own[0]);
    read_row(corner + ivec2(0, 1), lower, own[1]);
    Neighbours inner[2] = {join(upper[0], lower[0]), join(upper[1], lower[1])};
    FOR_EACH(y, 0, 2, {
        read_row(corner + ivec2(0, y == 0 ? -1 : 2), outer, unused);
        [[unroll]] for (int x = 0; x < 2; x++) {
            if (!IS_OUTSIDE(uvec2(corner) + uvec2(x, y)))
                blend(corner + ivec2(x, y), y == 0 ? own[0][x] : own[1][x], join(inner[x], outer[x]));
        }
    })
}

void main() {
    frame = constants.at[0];
    gain = GAIN;
    ivec2 corner = 2 * ivec2(THREAD_PIXEL);
    if (unchanged != 0 || least_weight >= 1) {
        FOR_EACH(i, 0, 4, {
            ivec2 pixel = corner + ivec2(i % 2, i / 2);
            if (!IS_OUTSIDE(uvec2(pixel))) {
                vec4 color = texelFetch(cd_textures_2d[latest], pixel, 0);
                if (unchanged != 0) {
                    vec4 root = texelFetch(cd_textures_2d[history], pixel, 0);
                    color = from_mean_space(mix(to_mean_space(root * root), to_mean_space(color), least_weight));
                }
                store(pixel, color, vec2(0));
            }
        })
    } else if (!IS_OUTSIDE(uvec2(corner))) {
        blend_quad(corner);
    }
}
