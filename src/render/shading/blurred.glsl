// Reads the images of cd_add_blur.
#include "render/shading/filtered.glsl"

// A blurred image of the picture, over a disc of about this radius in pixels. Four taps round off the texels of a
// coarse mip.
vec4 read_blurred(uint levels, vec2 pixel, float radius) {
    vec2 size = vec2(frame.width, frame.height), uv = (pixel + 0.5) / size;
    if (radius < 0.25)
        return read_filtered(open_filtered(levels, 0, 0), uv);
    float level = log2(max(radius, 1));
    vec4 sum = vec4(0);
    if (!HAS(CPU) && !HAS(MANY_VIEWS)) {
        for (int i = 0; i < 4; i++)
            sum += textureLod(cd_sampler_2d(levels, frame.clamp_sampler),
                              uv + (vec2(i & 1, i >> 1) - 0.5) * radius / size, level);
        return sum / 4;
    }
    // Each mip of a padded image or an atlas has a place of its own, so the two are read apart.
    level = min(level, textureQueryLevels(cd_textures_2d[levels]) - 1);
    [[unroll]] for (int upper = 0; upper < 2; upper++) {
        uint mip = uint(upper == 0 ? level : ceil(level));
        Filtered source = open_filtered(levels, mip, mip);
        float weight = upper == 0 ? 1 - fract(level) : fract(level);
        for (int i = 0; i < 4; i++)
            sum += weight * read_filtered(source, uv + (vec2(i & 1, i >> 1) - 0.5) * radius / size);
    }
    return sum / 4;
}
