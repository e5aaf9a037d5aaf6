// Adds sprites to the sums of their pixels. A thread draws a small one whole. The large ones are shared out among all
// the groups, in blocks of 8 by 8 pixels. With lit particles it runs twice: first for their moments, and then for the
// colours, each weighted by the transmittance that the moments give in front of it.
#version 460
#include "render/particles/common.glsl"

const bool MOMENTS = (VARIANT & 2) != 0, LARGE = (VARIANT & 4) != 0;

layout(local_size_x = CD_PARTICLE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Emitters emitters;
    Sprites sprites;
    Words large;
    Surveys surveys;
    Pairs opaque, surfaces;
    WordsOut sums;
    uint count;
};

#include "render/camera.glsl"
#include "render/ray_tracing/hash.glsl"
#include "render/shading/padded.glsl"
#include "render/shading/point.glsl"

// Lit colours are only weighed against each other, so a thick cloud must not take all the weights to zero.
const float DEEPEST_WEIGHT = 6;

struct Splat {
    cd_sprite sprite;
    ivec4 bounds;
    mat2 inward; // from an offset in pixels to the square from -1 to 1
    cd_texture_record picture;
    uint noise;
    float level;
    float place; // its distance, from 0 at the nearest lit sprite to 1 at the farthest
    bool is_lit;
};

Splat load_splat(uint slot) {
    cd_sprite sprite = sprites.at[view_index * count + slot];
    cd_texture_record picture = emitters.at[sprite.emitter].picture;
    vec2 across = normalize(vec2(-sprite.axis.y, sprite.axis.x)) / sprite.half_width;
    float nearness = WITH_LIT ? max(uintBitsToFloat(SURVEY.nearness), 1e-20) : 1;
    float place =
        WITH_LIT ? log2(sprite.z * nearness) / log2(max(uintBitsToFloat(SURVEY.farthest) * nearness, 1.01)) : 0;
    return Splat(sprite, find_sprite_bounds(sprite, picture.size == 0, uvec2(frame.width, frame.height)),
                 mat2(sprite.axis / dot(sprite.axis, sprite.axis), across), picture, hash(slot),
                 log2(max(max(picture.size & 0xffff, picture.size >> 16) / (2 * sprite.half_width), 1)), place,
                 WITH_LIT && emitters.at[sprite.emitter].is_lit != 0);
}

// Dithering keeps the mean of many faint sprites right.
void add(uint index, float value, float noise) {
    uint whole = uint(value + noise);
    if (whole > 0)
        atomicAdd(sums.at[index], whole);
}

// The optical depth at a pixel, and the share of it that lies in front of a place. That takes it to be spread evenly
// about its mean.
vec2 find_depth_in_front(uvec2 pixel, uint layer, float place) {
    float whole = sums.at[SUM_INDEX(pixel, layer, CD_PLANE_MOMENTS)], each = 1 / max(whole, 1);
    float mean = sums.at[SUM_INDEX(pixel, layer, CD_PLANE_MOMENTS + 1)] * each;
    float deviation = sqrt(max(sums.at[SUM_INDEX(pixel, layer, CD_PLANE_MOMENTS + 2)] * each - mean * mean, 0));
    float share = place < -0.002 ? 0 : place > 1.002 ? 1 :
        clamp(0.5 + (place - mean) / (3.8 * deviation + 0.004), 0, 1);
    return vec2(whole / SURVEY.scales[CD_SUM_DEPTH], share);
}

vec4 paint(Splat splat, uvec2 pixel) {
    vec2 at = (pixel - splat.sprite.center) * splat.inward;
    float inside = max(1 - dot(at, at), 0);
    vec4 color = vec4(1, 1, 1, inside * inside);
    if (splat.picture.size != 0) {
        color = read_held_texture(splat.picture, at / 2 + 0.5, splat.level);
        color = clamp(color, 0, 1) * float(max(abs(at.x), abs(at.y)) < 1);
    }
    return color * vec4(splat.sprite.color, splat.sprite.alpha);
}

float read_distance(Pairs visibility, uvec2 pixel) {
    uint depth = fetch_pair(visibility, PIXEL_INDEX(pixel)).y;
    return depth != 0 ? distance_from_depth(frame.camera, uintBitsToFloat(depth)) : 1e30;
}

void draw(Splat splat, uvec2 pixel) {
    vec4 color = paint(splat, pixel);
    if (color.a > 0)
        color.a *= clamp((read_distance(opaque, pixel) - splat.sprite.z) / splat.sprite.softness, 0, 1);
    if (color.a > 0) {
        uint layer = uint(HAS(TRANSPARENCY) && read_distance(surfaces, pixel) < splat.sprite.z);
        uint plane_size = frame.width * frame.height;
        float noise = lattice_noise(pixel, splat.noise + frame.sample_index).x;
        vec4 values;
        uint plane = MOMENTS ? CD_PLANE_MOMENTS : splat.is_lit ? CD_PLANE_LIT : CD_PLANE_ADDITIVE;
        if (MOMENTS) {
            float place = clamp(splat.place, 0, 1);
            values = vec4(1, place, place * place, 0) *
                floor(find_optical_depth(color.a) * SURVEY.scales[CD_SUM_DEPTH] + noise);
        } else {
            vec2 hiding = WITH_LIT ? find_depth_in_front(pixel, layer, splat.place) : vec2(0);
            float in_front = hiding.x * hiding.y;
            if (splat.is_lit) // half of its own depth is in there
                in_front = max(in_front - find_optical_depth(color.a) / 2, 0) *
                    min(DEEPEST_WEIGHT / max(hiding.x, 1), 1);
            float weight = color.a * exp(-min(in_front, 80));
            values = weight * vec4(color.rgb * SURVEY.scales[splat.is_lit ? CD_SUM_LIT : CD_SUM_ADDITIVE],
                                   splat.is_lit ? SURVEY.scales[CD_SUM_DEPTH] : 0);
        }
        [[unroll]] for (uint i = 0; i < (WITH_LIT && !MOMENTS ? 4 : 3); i++)
            add(SUM_INDEX(pixel, layer, plane) + i * plane_size, values[i], noise);
    }
}

void draw_small(uint slot) {
    Splat splat = load_splat(slot);
    uint pixels = splat.sprite.alpha > 0 && (splat.is_lit || !MOMENTS) ? count_pixels(splat.bounds) : 0;
    uvec2 pixel = splat.bounds.xy;
    FOR_EACH(i, 0, (pixels <= SMALL_SPRITE ? pixels : 0), {
        draw(splat, pixel);
        pixel = pixel.x < splat.bounds.z ? uvec2(pixel.x + 1, pixel.y) : uvec2(splat.bounds.x, pixel.y + 1);
    })
}

// Draws every so manieth block.
void draw_blocks(uint slot, uint first, uint stride) {
    Splat splat = load_splat(slot);
    uvec2 blocks = uvec2(splat.bounds.zw - splat.bounds.xy) / 8 + 1;
    uint total = splat.is_lit || !MOMENTS ? blocks.x * blocks.y : 0;
    FOR_EACH(i, 0, (total + stride - 1 - first) / stride, {
        uint block = first + i * stride;
        uvec2 pixel = splat.bounds.xy + 8 * uvec2(block % blocks.x, block / blocks.x) + uvec2(THREAD % 8, THREAD / 8);
        if (pixel.x <= splat.bounds.z && pixel.y <= splat.bounds.w)
            draw(splat, pixel);
    })
}

void main() {
    ENTER_LAYER_VIEW;
    if (!LARGE && THREAD_INDEX < count)
        draw_small(THREAD_INDEX);
    if (!LARGE)
        return;
    uint groups = gl_NumWorkGroups.x * gl_NumWorkGroups.y, listed = SURVEY.large_count;
    uint shares = clamp(2 * groups / max(listed, 1), 1, 1024);
    FOR_EACH(i, 0, (listed * shares + groups - 1 - FOLDED_INDEX) / groups, {
        uint item = FOLDED_INDEX + i * groups;
        uint slot = large.at[view_index * count + min(item / shares, count - 1)];
        draw_blocks(min(slot, count - 1), item % shares, shares); // lavapipe loads these also where none is listed
    })
}
