// One thread for each froxel: the light that it scatters towards the eye, and the share of the ray that it stops. The
// last slice holds the mean over the fog that lies beyond the range.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    SHADING_ARGUMENTS;
    Floats ends;
    Vec4sOut scattered;
    uint first_row;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"
#include "render/fog/medium.glsl"
#include "render/fog/froxels.glsl"
#include "render/fog/air.glsl"

const float BEYOND = 4; // how many times the range the last slice is sampled to

// The samples of a still share out the points of a froxel. A run of frames takes the same ones each time, so that
// nothing flickers.
vec4 light_froxel(uvec2 column, uint slice, float end) {
    uint taps = HAS(STILL) ? 1 : 4, count = taps * frame.sample_count;
    vec2 center = (column + 0.5) * FOG.froxel_size - 0.5;
    FogRay ray = find_fog_ray(center);
    float near = find_slice_start(slice);
    float far = min(slice < CD_FOG_SLICES ? find_slice_start(slice + 1) : BEYOND * near, 0.999 * end * ray.stretch);
    vec4 sum = vec4(0);
    if (far > near) {
        FOR_EACH(tap, 0, taps, {
            uint index = tap * frame.sample_count + frame.sample_index;
            vec2 pixel = center +
                (fract(vec2(0.7548777, 0.5698403) * (index + slice * count) + 0.5) - 0.5) * FOG.froxel_size;
            Point point = find_point_at(uvec2(clamp(center, vec2(0), vec2(frame.width, frame.height) - 1)), 0, false);
            point.z = mix(near, far, (index + 0.5) / count) / ray.stretch;
            point.position = world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, point.z));
            sum.rgb += gather_light(point, FOG.anisotropy, (far - near) / min(count, 4));
        })
        sum = vec4(sum.rgb * FOG.albedo * (frame.exposure / taps), 1) *
            max(find_fog_transmittance(ray.origin, ray.direction, near) -
                    find_fog_transmittance(ray.origin, ray.direction, far),
                1e-12 * (far - near) / FOG.range);
    }
    return sum;
}

void main() {
    uvec2 place = BAND_PIXEL, column = uvec2(place.x, place.y % FOG.froxel_rows);
    uint slice = place.y / FOG.froxel_rows;
    if (has_column(column) && slice <= CD_FOG_SLICES)
        scattered.at[find_froxel_index(column, slice, CD_FOG_SLICES + 1)] =
            light_froxel(column, slice, ends.at[find_froxel_index(column, 0, 1)]);
}
