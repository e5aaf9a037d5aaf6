// A workgroup sends the rays of one cell. Each thread leaves the mean of the light that its rays found, and for one of
// them, a link to the cell on which it ended.
#version 460
#include "render/gi/common.glsl"

layout(local_size_x = CD_CELL_LINKS) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    Scouts scouts;
    Vec4sOut found_light;
    PairsOut links;
    uint ray_count; // of a thread; a power of two
};

#include "render/gi/path.glsl"
#include "render/gi/probe.glsl"

void main() {
    ENTER_LAYER_VIEW;
    uint cell = gl_WorkGroupID.x, index = view_index * cell_count + cell, seed = cell + (frame.noise_index << 16);
    Scout scout = scouts.at[index];
    if (scout.key == 0 || find_cell(scout.key) != cell)
        return;
    vec3 normal = cd_unpack_direction(scout.normal), sum = vec3(0);
    uvec2 link = uvec2(0);
    seed = hash(seed) + THREAD;
    FOR_EACH(i, 0, ray_count, {
        vec2 random = stratify(i * CD_CELL_LINKS + THREAD, findMSB(ray_count * CD_CELL_LINKS), draw_random(seed));
        vec3 direction = sample_hemisphere(normal, normal, random);
        Gathered got = follow_path(Path(scout.position, normal, direction, 0, max(dot(normal, direction), 1e-3) / PI,
                                        random, hash(seed), NO_INSTANCE, 0, 0.3));
        if (got.escaped)
            got.far_light += got.share * environment_specular(direction, 0.3) * frame.exposure;
        sum += got.near_light + got.near_share * got.far_light;
        // A path that reached no cell takes this one's light for what it missed.
        vec3 share = got.escaped ? vec3(0) : got.is_far ? got.near_share * got.share : got.near_share;
        uvec3 bits = uvec3(min(share, 1) * 1023 + 0.5);
        if (i == THREAD % ray_count)
            link = uvec2(got.cell != NO_CELL ? got.cell : cell, bits.r | bits.g << 10 | bits.b << 20);
    })
    found_light.at[index * CD_CELL_LINKS + THREAD] = vec4(max3(sum) < 1e30 ? sum / ray_count : vec3(0), 0);
    links.at[index * CD_CELL_LINKS + THREAD] = link;
}
