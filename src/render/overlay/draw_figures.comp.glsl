// A group for each tile that has figures, and a thread for each pixel. They are blended in sRGB, as browsers and UI
// libraries blend them, so that text keeps its weight and colours look as they were designed.
#version 460
#include "render/common.glsl"
#include "render/overlay/records.h"

layout(local_size_x = CD_OVERLAY_TILE, local_size_y = CD_OVERLAY_TILE) in;
layout(push_constant, scalar) uniform Arguments {
    Words words;
    Pairs visibility;
    uint display;
    uvec2 size;
    uint first_tile, tile_count;
};

layout(set = 0, binding = 1, rgba8) uniform image2D images_rgba8[];

#include "render/shading/padded.glsl"
#include "render/shading/tonemap.glsl"

const uint GLYPH = 0, RECT = 1, LINE = 2, IMAGE = 3; // as cd_figure_kind

float read_float(uint at) {
    return Floats(words).at[at];
}

vec2 read_pair(uint at) {
    return vec2(read_float(at), read_float(at + 1));
}

uvec2 read_corner(uint at) {
    return uvec2(words.at[at] & 0xffff, words.at[at] >> 16);
}

vec4 read_color(uint at) {
    return unpackUnorm4x8(words.at[at]).wzyx;
}

// The share of a pixel that a box with round corners covers. It is exact where the corners are square.
float cover_box(vec2 point, vec2 low, vec2 high, float radius) {
    vec2 overlap = clamp(min(point + 0.5, high) - max(point - 0.5, low), 0, 1);
    vec2 beyond = max(low + radius - point, point - high + radius);
    float rounded = radius > 0 && min(beyond.x, beyond.y) > 0 ? clamp(radius + 0.5 - length(beyond), 0, 1) : 1;
    return min(overlap.x * overlap.y, rounded);
}

float cover_rect(uint at, vec2 point) {
    vec2 low = read_pair(at), high = read_pair(at + 2);
    float radius = read_float(at + 4), thickness = read_float(at + 5);
    float hole = cover_box(point, low + thickness, high - thickness, max(radius - thickness, 0));
    return max(cover_box(point, low, high, radius) - (thickness > 0 ? hole : 0), 0);
}

float read_depth(ivec2 pixel) {
    uvec2 at = clamp(pixel, ivec2(0), ivec2(size) - 1);
    return uintBitsToFloat(visibility.at[at.y * size.x + at.x].y);
}

// A line that lies on a surface still shows, since it gets as much room as the surface rises within `reach` pixels.
bool is_hidden(ivec2 pixel, float depth, float reach) {
    float own = read_depth(pixel);
    vec4 steps = abs(own - vec4(read_depth(pixel - ivec2(1, 0)), read_depth(pixel - ivec2(0, 1)),
                                read_depth(pixel + ivec2(1, 0)), read_depth(pixel + ivec2(0, 1))));
    return own > 0 && depth + length(min(steps.xy, steps.zw)) * reach < 0.9999 * own;
}

float cover_line(uint at, vec2 point) {
    vec2 from = read_pair(at), along = read_pair(at + 2) - from, depths = read_pair(at + 5);
    float share = clamp(dot(point - from, along) / max(dot(along, along), 1e-12), 0, 1);
    float away = distance(point, from + along * share), radius = read_float(at + 4);
    float covered = clamp(min(away + 0.5, radius) - max(away - 0.5, -radius), 0, 1);
    if (covered > 0 && depths != vec2(0) && is_hidden(ivec2(point), mix(depths.x, depths.y, share), away + 1))
        covered = 0;
    return covered;
}

// Twice the area of the triangle that an edge makes with a point. The two triangles of an edge get the same number
// with opposite signs, and never 0, so exactly one of them has the pixel.
float measure_edge(vec2 from, vec2 to, vec2 point) {
    bool reversed = from.y < to.y || (from.y == to.y && from.x > to.x);
    vec2 start = reversed ? to : from, end = reversed ? from : to;
    precise float area = (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x);
    return (area == 0 ? 1e-30 : area) * (reversed ? -1 : 1);
}

// Multiplies the colour by a triangle's or an image's coverage and texture.
vec4 paint_textured(uint record, bool boxed, vec2 point, vec4 color) {
    uint at = record + CD_FIGURE_WORD_NUMBERS;
    vec2 uv;
    if (boxed) {
        vec2 low = read_pair(at), high = read_pair(at + 2);
        uv = mix(read_pair(at + 4), read_pair(at + 6), clamp((point - low) / (high - low), 0, 1));
        color.a *= cover_box(point, low, high, 0);
    } else {
        vec2 a = read_pair(at), b = read_pair(at + 4), c = read_pair(at + 8);
        vec3 weights = vec3(measure_edge(b, c, point), measure_edge(c, a, point), measure_edge(a, b, point));
        bool inside = min3(weights) > 0 || max3(weights) < 0;
        weights = inside ? weights / (weights.x + weights.y + weights.z) : vec3(0);
        uv = mat3x2(read_pair(at + 2), read_pair(at + 6), read_pair(at + 10)) * weights;
        color = mat3x4(color, read_color(at + 12), read_color(at + 13)) * weights;
    }
    at = record + CD_FIGURE_WORD_TEXTURE;
    cd_texture_record held =
        cd_texture_record(words.at[at], words.at[at + 1], words.at[at + 2], words.at[at + 3], words.at[at + 4]);
    if (held.size != 0 && color.a > 0) {
        vec4 texel = clamp(read_held_texture(held, uv, read_float(record + CD_FIGURE_WORD_LEVEL)), 0, 1);
        color *= vec4(srgb_from_linear(texel.rgb), texel.a);
    }
    return color;
}

// With straight alpha.
vec4 paint(uint record, uvec2 pixel) {
    uvec2 low = read_corner(record + CD_FIGURE_WORD_LOW);
    vec4 color = vec4(0);
    if (clamp(pixel, low, read_corner(record + CD_FIGURE_WORD_HIGH)) == pixel) {
        uint kind = words.at[record + CD_FIGURE_WORD_KIND], at = record + CD_FIGURE_WORD_HIGH + 1;
        color = read_color(record + CD_FIGURE_WORD_COLOR);
        if (kind == GLYPH) {
            uint byte = words.at[at] + (pixel.y - low.y) * words.at[at + 1] + pixel.x - low.x;
            color.a *= (words.at[byte / 4] >> 8 * (byte % 4) & 255) / 255.0;
        } else if (kind == RECT) {
            color.a *= cover_rect(at, pixel + 0.5);
        } else if (kind == LINE) {
            color.a *= cover_line(at, pixel + 0.5);
        } else {
            color = paint_textured(record, kind == IMAGE, pixel + 0.5, color);
        }
    }
    return color;
}

void main() {
    uint tile = first_tile + CD_TILE_WORDS * min(GROUP_INDEX, tile_count - 1);
    uvec2 pixel = read_corner(tile) + THREAD_XY;
    vec4 over = vec4(0); // premultiplied
    FOR_EACH(i, words.at[tile + 1], words.at[tile + 2], {
        vec4 color = paint(words.at[i], pixel);
        over = mix(over, vec4(color.rgb, 1), color.a);
    })
    if (GROUP_INDEX < tile_count && over.a > 0) {
        vec4 under = imageLoad(images_rgba8[display], ivec2(pixel));
        over += vec4(under.rgb, 1) * (under.a * (1 - over.a));
        imageStore(cd_images_2d[display], ivec2(pixel), vec4(over.rgb / over.a, over.a));
    }
}
