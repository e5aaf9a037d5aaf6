// The leaves of the sky's tree: the light of each cell of the equirectangular map, its rim included.
#version 460
#include "render/ray_tracing/common.glsl"

layout(local_size_x = CD_TREE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    FloatsOut tree;
    uint leaves;
};

#include "render/shading/directions.glsl"
#include "render/ray_tracing/light_tree.glsl"

void main() {
    if (THREAD_INDEX >= leaves)
        return;
    vec2 cell = vec2(THREAD_INDEX % SKY_CELLS.x, THREAD_INDEX / SKY_CELLS.x);
    float sum = 0;
    for (int i = 0; i < 9; i++) {
        vec3 direction = panorama_direction((cell + vec2(i % 3, i / 3) / 2) / SKY_CELLS);
        sum += dot(textureLod(cd_sampler_cube(frame.specular_map, frame.clamp_sampler), direction, 0).rgb, LUMINANCE);
    }
    tree.at[leaves + THREAD_INDEX] = as_weight(sum * sin(PI * (cell.y + 0.5) / SKY_CELLS.y));
}
