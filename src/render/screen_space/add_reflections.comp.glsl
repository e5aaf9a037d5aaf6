// Adds the reflections to the colour. Those of a rough surface are averaged with their neighbours.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint BY_QUADS = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Quads reflections;
    uint color_image, unlit_image;
};

#include "render/screen_space/reflected.glsl"

struct Sum {
    vec4 lit; // and the count
    vec3 unlit;
};

struct Reflection {
    Sum light;
    float roughness, depth;
};

Reflection load(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.width, frame.height) - 1);
    vec4 lit = fetch_vec4(reflections, REFLECTED(pixel));
    vec3 unlit = HAS(UNLIT) ? fetch_vec4(reflections, REFLECTED(pixel) + 1).rgb : vec3(0);
    float depth = IS_SHADED(pixel) ? uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y) : 0;
    return Reflection(Sum(vec4(lit.rgb, 1), unlit), lit.a, depth);
}

bool is_alike(Reflection other, float roughness, float depth) {
    return abs(abs(other.roughness) - roughness) < 0.08 && abs(other.depth - depth) < 0.02 * depth;
}

void gather(inout Sum sum, Reflection other, float roughness, float depth) {
    bool matches = is_alike(other, roughness, depth);
    sum = Sum(matches ? sum.lit + other.light.lit : sum.lit, matches ? sum.unlit + other.light.unlit : sum.unlit);
}

void add(uint image, uvec2 pixel, vec3 sum, float count) {
    if (sum != vec3(0)) {
        vec4 color = imageLoad(cd_images_rgba32f[image], TEXEL(pixel));
        imageStore(cd_images_rgba32f[image], TEXEL(pixel), vec4(max(color.rgb + sum / count, 0), color.a));
    }
}

void add(uvec2 pixel, Sum sum) {
    add(color_image, pixel, sum.lit.rgb, sum.lit.a);
    if (HAS(UNLIT))
        add(unlit_image, pixel, sum.unlit, sum.lit.a);
}

void add_pixel(uvec2 pixel, Reflection own) {
    Sum sum = own.light;
    if (own.roughness > 0.08)
        FOR_EACH(i, 0, 9, gather(sum, load(ivec2(pixel) + ivec2(i % 3, i / 3) - 1), own.roughness, own.depth);)
    add(pixel, sum);
}

// One ray that is far brighter than all others would flash in the nine quads that share it.
void add_tamed(uvec2 pixel, Sum sum, vec3 brightest, float second) {
    float most = dot(brightest, LUMINANCE);
    if (most > 2 * second) {
        float own = dot(imageLoad(cd_images_rgba32f[color_image], TEXEL(pixel)).rgb, LUMINANCE);
        sum.lit.rgb -= brightest * max(1 - (2 * second + 0.3 * own * sum.lit.a) / most, 0);
    }
    add(pixel, sum);
}

void add_quad(uvec2 quad) {
    float roughnesses[4], depths[4]; // of the pixels that share the rays of the nine quads round them
    bool shares = false;
    Sum sums[4];
    vec3 brightest[4];
    float seconds[4];
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 pixel = 2 * quad + uvec2(i % 2, i / 2);
        Reflection own = load(ivec2(pixel));
        bool has_turn = pixel == find_turn(quad);
        bool is_shared = own.roughness >= (has_turn ? SHARED_ROUGHNESS : BORROWS) && !IS_OUTSIDE(pixel);
        roughnesses[i] = own.roughness >= BORROWS ? own.roughness - BORROWS : own.roughness;
        depths[i] = is_shared ? own.depth : 0;
        shares = shares || is_shared;
        sums[i] = Sum(vec4(0), vec3(0));
        brightest[i] = vec3(0);
        seconds[i] = 0;
        if (own.roughness >= 0 && !is_shared && own.depth != 0 && !IS_OUTSIDE(pixel))
            add_pixel(pixel, own);
    }
    if (shares) {
        FOR_EACH(tap, 0, 9, {
            Reflection other = load(ivec2(find_turn(uvec2(max(ivec2(quad) + ivec2(tap % 3, tap / 3) - 1, 0)))));
            [[unroll]] for (uint i = 0; i < 4; i++) {
                gather(sums[i], other, roughnesses[i], depths[i]);
                vec3 light = is_alike(other, roughnesses[i], depths[i]) ? other.light.lit.rgb : vec3(0);
                vec2 levels = vec2(dot(light, LUMINANCE), dot(brightest[i], LUMINANCE));
                seconds[i] = max(seconds[i], min(levels.x, levels.y));
                brightest[i] = levels.x > levels.y ? light : brightest[i];
            }
        })
        [[unroll]] for (uint i = 0; i < 4; i++)
            add_tamed(2 * quad + uvec2(i % 2, i / 2), sums[i], brightest[i], seconds[i]);
    }
}

void main() {
    uvec2 place = SHADED_PIXEL(0);
    if (BY_QUADS != 0 && !IS_OUTSIDE(2 * place))
        add_quad(place);
    else if (BY_QUADS == 0 && !IS_OUTSIDE(place))
        add_pixel(place, load(ivec2(place)));
}
