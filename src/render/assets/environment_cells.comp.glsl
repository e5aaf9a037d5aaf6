// Reduces the cube map to a few thousand distant lights. Each lies at the centre of its cell's energy, so that a sun
// does not shift. A workgroup's cells also make one patch.
#version 460
#include "render/common.glsl"
#include "render/shading/directions.glsl"

layout(local_size_x = CD_ENVIRONMENT_PATCH, local_size_y = CD_ENVIRONMENT_PATCH) in;
layout(push_constant, scalar) uniform Arguments {
    Vec4sOut cells; // two each: the direction and solid angle, then the radiance times that angle
    Vec4sOut patches; // likewise, but the direction is a mean, and so a little short
    uint cube, sampling;
};

const uint PATCH_CELLS = CD_ENVIRONMENT_PATCH * CD_ENVIRONMENT_PATCH;
shared vec4 centers[PATCH_CELLS], energies[PATCH_CELLS];

void main() {
    const uint SIDE = CD_SPECULAR_SIZE / CD_ENVIRONMENT_CELLS;
    uvec3 cell = gl_GlobalInvocationID;
    vec4 energy = vec4(0);
    vec3 center = vec3(0);
    for (uint i = 0; i < SIDE * SIDE; i++) {
        vec3 direction = cube_direction(cell.z, (cell.xy * SIDE + vec2(i % SIDE, i / SIDE) + 0.5) / CD_SPECULAR_SIZE);
        float nearness = inversesqrt(dot(direction, direction));
        vec4 texel = vec4(textureLod(cd_sampler_cube(cube, sampling), direction, 0).rgb, 1) * nearness * nearness *
            nearness;
        energy += texel;
        center += direction * nearness * (texel.r + texel.g + texel.b + 1e-20);
    }
    uint own = gl_LocalInvocationIndex;
    uint index = (cell.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    center = normalize_or(center, vec3(0, 1, 0));
    cells.at[2 * (index * PATCH_CELLS + own)] = vec4(center, energy.a);
    cells.at[2 * (index * PATCH_CELLS + own) + 1] = energies[own] = energy;
    centers[own] = vec4(center, 1) * (energy.r + energy.g + energy.b + 1e-20);
    barrier();
    if (own == 0) {
        vec4 sum = centers[0];
        for (uint i = 1; i < PATCH_CELLS; i++) {
            sum += centers[i];
            energy += energies[i];
        }
        patches.at[2 * index] = vec4(sum.xyz / sum.w, energy.a);
        patches.at[2 * index + 1] = energy;
    }
}
