// Fills the visibility buffer from a ray through each pixel's centre, so that exact outputs, the G-buffer and exposure
// work as they do after the rasteriser. Each pixel is a candidate of its own, with one triangle.
#version 460
#include "render/ray_tracing/stage.glsl"

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
    PlacementsOut placements;
    CandidatesOut candidates;
    PairsOut visibility;
};

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/trace.glsl"
#include "render/ray_tracing/members.glsl"

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (!trace_surface(camera_ray(pixel, vec2(0), 1), FOR_OUTPUTS, true, PLAIN_MISS)) {
        visibility.at[PIXEL_INDEX(pixel)].x = payload.light.r <= 1 - CD_FAINTEST_ALPHA ? CD_VEILED : 0;
        return;
    }
    Spot spot;
    Hit hit = load_triangle(payload.member, payload.triangle, payload.weights, spot);
    cd_instance_record instance = instances.at[hit.instance];
    vec3 origin = view_from_world(frame.camera,
                                  relative_to_eye(frame.camera, instance.position_high, instance.position_low));
    mat3x4 rows = transpose(mat4x3(hit.basis[0], hit.basis[1], hit.basis[2], origin));
    // All pixels that see one instance write the same values.
    placements.at[hit.instance] = cd_placement(vec4[](rows[0], rows[1], rows[2]), vec3(0),
                                               hit.flags | hit.material << CD_FLAG_BITS);
    uint triangle = GEOMETRY(instance.geometry).triangles + payload.triangle;
    candidates.at[PIXEL_INDEX(pixel)] =
        cd_candidate(hit.instance, 0, hit.corners.x - triangle_corners(heap.at[triangle]).x, triangle);
    vec4 clip = clip_from_view(frame.camera, vec4(0, 0, dot(frame.camera.forward, spot.position), 1));
    visibility.at[PIXEL_INDEX(pixel)] =
        uvec2(PIXEL_INDEX(pixel) << CD_TRIANGLE_BITS, floatBitsToUint(clamp(clip.z / clip.w, 1e-37, 1)));
}
