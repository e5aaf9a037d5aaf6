// Passes light along the cells' links, by one bounce in each round, with no further rays. The last round adds all later
// bounces as a geometric series (Aitken, 1926). A subgroup works on one cell.
#version 460
#include "render/gi/common.glsl"

layout(local_size_x_id = 1) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    WordsOut cache;
    Scouts scouts;
    Pairs links;
    Vec4sOut latest; // for each cell, the light of the last bounce, and of the one before
    uint cell_count, ray_count;
    uint round_index, is_last;
};

#include "render/camera.glsl"
#include "render/ray_tracing/ray.glsl"
#include "render/gi/cache.glsl"

const float HIGHEST_ALBEDO = 0.95; // where the light of a cell still rises, the series would have no sum

void main() {
    ENTER_LAYER_VIEW;
    uint cell = gl_WorkGroupID.x, first = view_index * cell_count, index = first + cell;
    uint key = scouts.at[index].key, side = round_index % 2;
    if (key != 0 && find_cell(key) == cell) {
        vec3 sum = vec3(0);
        for (uint thread = THREAD; thread < CD_CELL_THREADS; thread += gl_WorkGroupSize.x) {
            uint start = (index * CD_CELL_THREADS + thread) * CD_THREAD_PAIRS(ray_count);
            if (round_index == 0)
                sum += Vec4s(links).at[start / 2].rgb * ray_count;
            FOR_EACH(i, 0, (round_index > 0 ? ray_count : 0), {
                uvec2 link = fetch_pair(links, start + 2 + i);
                vec3 share = vec3(ivec3(link.yyy >> uvec3(0, 10, 20) & 1023u)) / 1023;
                sum += share * latest.at[2 * (first + link.x) + 1 - side].rgb;
            })
        }
        sum = subgroupAdd(sum) / (CD_CELL_THREADS * ray_count);
        if (THREAD == 0) {
            latest.at[2 * index + side] = vec4(sum, 0);
            if (is_last != 0)
                sum /= 1 - min(sum / max(latest.at[2 * index + 1 - side].rgb, 1e-35), HIGHEST_ALBEDO);
            vec3 before = round_index > 0 ? Vec4sOut(cache).at[CELL_LIGHT(cell)].rgb : vec3(0);
            Vec4sOut(cache).at[CELL_LIGHT(cell)].rgb = before + sum;
        }
    }
}
