// Passes light along the cells' links, by one bounce in each round, with no further rays. The last round adds all later
// bounces as a geometric series (Aitken, 1926).
#version 460
#include "render/gi/common.glsl"

layout(local_size_x = CD_CELL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    WordsOut cache;
    Scouts scouts;
    Vec4s links;
    Vec4sOut latest; // for each cell, the light of the last bounce, and of the one before
    uint cell_count;
    uint round_index, is_last;
};

#include "render/camera.glsl"
#include "render/ray_tracing/ray.glsl"
#include "render/gi/cache.glsl"

void main() {
    ENTER_LAYER_VIEW;
    uint cell = gl_WorkGroupID.x * CD_CELL_GROUP + THREAD, first = view_index * cell_count, index = first + cell;
    uint key = scouts.at[index].key, side = round_index % 2;
    if (key == 0 || find_cell(key) != cell)
        return;
    vec3 sum = vec3(0), albedo = vec3(0);
    FOR_EACH(i, index * CD_CELL_LINKS, (index + 1) * CD_CELL_LINKS, {
        vec4 link = links.at[CD_LINK_QUADS * i + uint(round_index > 0)];
        sum += round_index == 0 ? link.rgb : link.rgb * latest.at[2 * (first + uint(link.w)) + 1 - side].rgb;
        albedo += link.rgb;
    })
    sum /= CD_CELL_LINKS;
    latest.at[2 * index + side] = vec4(sum, 0);
    if (is_last != 0)
        sum /= 1 - min(sum / max(latest.at[2 * index + 1 - side].rgb, 1e-35), min(albedo / CD_CELL_LINKS + 0.1, 0.97));
    Vec4sOut(cache).at[CELL_LIGHT(cell)].rgb = sum + (round_index > 0 ? Vec4sOut(cache).at[CELL_LIGHT(cell)].rgb : vec3(0));
}
