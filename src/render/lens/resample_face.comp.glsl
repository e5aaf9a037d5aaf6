// Takes a face's colour or radiance to the pixels of the picture that look into it.
#version 460
#include "render/common.glsl"
#include "render/lens/arguments.glsl"

layout(constant_id = 2) const uint VARIANT = 0;
const bool RADIANCE = (VARIANT & 1) != 0, ALIASED = (VARIANT & 2) != 0, TO_IMAGE = (VARIANT & 4) != 0;

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    WordsOut words;
    LENS_ARGUMENTS;
    uint color_image, unlit_image, image;
};

#include "render/camera.glsl"
#include "render/lens/lens.glsl"
#include "render/output/resample.glsl"
#include "render/post/composite.glsl"
#include "render/shading/hit.glsl"
#include "render/shading/tonemap.glsl"
#include "render/lens/source.glsl"

const float WIDEST_FILTER = 2.5; // in the face's pixels for each of the picture's

vec4 read_face(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.width, frame.height) - 1);
    vec4 texel = texelFetch(cd_textures_2d[color_image], TEXEL(pixel), 0);
    return RADIANCE ? composite(TEXEL(pixel), texel) : to_filter_space(texel);
}

uint find_instance(uvec2 seen) {
    return seen.y != 0 ? candidates.at[seen.x >> CD_TRIANGLE_BITS].instance : ~0u;
}

// With one sample, a pixel shows only the instance that its labels name.
vec4 filter_surface(vec2 at) {
    Source source = find_source(at);
    uint instance = find_instance(source.seen);
    vec4 sum = vec4(0);
    float total = 0;
    FOR_EACH(i, 0, 4, {
        vec2 place = floor(at) + vec2(i % 2, i / 2);
        vec2 weights = 1 - abs(at - place);
        uvec2 pixel = min(uvec2(to_whole(place)), uvec2(frame.width, frame.height) - 1);
        float weight = weights.x * weights.y + (pixel == source.pixel ? 1e-6 : 0);
        weight *= float(find_instance(fetch_pair(visibility, PIXEL_INDEX(pixel))) == instance);
        sum += weight * read_face(ivec2(pixel));
        total += weight;
    })
    return sum / max(total, 1e-20);
}

// Radiance gets a tent, since a negative lobe would put a black ring round a lamp.
vec4 filter_area(uvec2 pixel, vec2 at) {
    vec2 right = find_place_in_face(find_lens_ray(pixel + vec2(0.25, 0))) - at;
    vec2 down = find_place_in_face(find_lens_ray(pixel + vec2(0, 0.25))) - at;
    vec2 width = clamp(4 * sqrt(right * right + down * down), 1, WIDEST_FILTER), reach = width * (RADIANCE ? 1 : 2);
    vec2 first = floor(at - reach) + 1;
    uvec2 taps = uvec2(ceil(2 * reach));
    vec4 sum = vec4(0);
    float total = 0;
    FOR_EACH(y, 0, taps.y, FOR_EACH(x, 0, taps.x, {
        vec2 away = abs(first + vec2(x, y) - at) / width;
        vec2 weights = RADIANCE ? max(1 - away, 0) : weigh_catmull_rom(away);
        sum += weights.x * weights.y * read_face(to_whole(first + vec2(x, y)));
        total += weights.x * weights.y;
    }))
    return sum / total;
}

void main() {
    uvec2 pixel = THREAD_PIXEL;
    vec2 at;
    bool has_ray;
    if (look_through_lens(pixel, at, has_ray)) {
        vec4 color = vec4(0, 0, 0, !HAS_BACKDROP && (frame.show_environment != 0 || frame.background.a > 0));
        if (has_ray)
            color = LENS.model == CD_OPTICS_NONE ? read_face(ivec2(pixel)) :
                ALIASED ? filter_surface(at) : filter_area(pixel, at);
        if (HAS_BACKDROP && color.a < 1) {
            vec4 behind = vec4(read_backdrop((pixel + 0.5) / picture_size, 0), 1);
            color += (RADIANCE ? behind : to_filter_space(vec4(srgb_from_linear(behind.rgb), 1))) * (1 - color.a);
        }
        if (RADIANCE)
            Vec4sOut(words).at[PICTURE_INDEX(pixel)] = color;
        else if (TO_IMAGE)
            imageStore(cd_images_2d[image], ivec2(pixel), from_filter_space(color));
        else
            words.at[PICTURE_INDEX(pixel)] = packUnorm4x8(from_filter_space(color));
    }
}
