// The fog between the eye and what a pixel shows. Needs camera.glsl and `froxels`.
#include "render/fog/medium.glsl"
#include "render/fog/froxels.glsl"

vec3 read_froxels(vec2 column, float slice) {
    vec2 size = vec2(FOG.froxel_columns, FOG.froxel_rows);
    vec2 whole = size * vec2(FOG.views_across, (frame.view_count + FOG.views_across - 1) / FOG.views_across);
    if (HAS(CPU)) // it is padded to powers of two
        whole = ivec2(1) << findMSB(ivec2(whole) - 1) + 1;
    vec2 at = clamp(column, vec2(0.5), size - 0.5) + find_froxel_corner();
    return textureLod(cd_sampler_3d(froxels, frame.clamp_sampler),
                      vec3(at / whole, (slice + 0.5) / (CD_FOG_SLICES + 1)), 0).rgb;
}

// As find_plain_veil, with the scattered light. `z` is along the view axis.
vec4 find_veil(vec2 pixel, float z) {
    FogRay ray = find_fog_ray(pixel);
    float distance = z * ray.stretch;
    vec4 veil = find_plain_veil(ray.origin, ray.direction, distance);
    if (FOG.froxel_size > 0) {
        vec2 column = (pixel + 0.5) / FOG.froxel_size;
        float near = min(veil.a, 1 - find_fog_transmittance(ray.origin, ray.direction, FOG.range));
        float slice = CD_FOG_SLICES * sqrt(min(distance / FOG.range, 1));
        veil.rgb += read_froxels(column, max(slice - 1, 0)) * near +
            read_froxels(column, CD_FOG_SLICES) * (veil.a - near);
    }
    return veil;
}
