// Convolves the environment with the GGX lobe of one roughness, seen head on. It sums every cell, so there is no
// noise and a sun keeps its energy; where the lobe is smooth, it takes a patch of cells at once. A roughness of 0 asks
// for the irradiance.
#version 460
#include "render/common.glsl"
#include "render/shading/brdf.glsl"
#include "render/shading/directions.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant, scalar) uniform Arguments {
    Vec4s cells;
    Vec4s patches;
    uint filtered, size;
    float roughness;
};

vec4 weigh(vec4 energy, float nl) {
    float alpha2 = roughness * roughness * roughness * roughness;
    nl = max(nl, 0);
    float d = 1 + (1 + nl) / 2 * (alpha2 - 1); // the half vector's squared cosine is (1 + nl) / 2
    return energy * (roughness > 0 ? nl * ggx_visibility(1, nl, alpha2) / (d * d) : nl);
}

void main() {
    const uint PATCH_CELLS = CD_ENVIRONMENT_PATCH * CD_ENVIRONMENT_PATCH;
    uvec3 texel = gl_GlobalInvocationID;
    vec3 normal = normalize(cube_direction(texel.z, (texel.xy + 0.5) / size));
    vec4 sum = vec4(0);
    FOR_EACH(i, 0, 6 * CD_ENVIRONMENT_CELLS * CD_ENVIRONMENT_CELLS / PATCH_CELLS, {
        float nl = dot(normal, patches.at[2 * i].xyz);
        if (roughness > 0 ? nl > 0.85 : abs(nl) < 0.2) {
            FOR_EACH(k, i * PATCH_CELLS, (i + 1) * PATCH_CELLS,
                     sum += weigh(cells.at[2 * k + 1], dot(normal, cells.at[2 * k].xyz));)
        } else {
            sum += weigh(patches.at[2 * i + 1], nl);
        }
    })
    imageStore(cd_images_2d_array[filtered], ivec3(texel), vec4(sum.rgb / sum.a, 1));
}
