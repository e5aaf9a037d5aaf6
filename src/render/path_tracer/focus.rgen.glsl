// Autofocus: finds the distance along the view axis of the surface at the picture's centre.
#version 460
#include "render/ray_tracing/stage.glsl"

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
    FloatsOut focus;
    float otherwise;
};

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/trace.glsl"
#include "render/ray_tracing/members.glsl"

void main() {
    focus.at[0] = otherwise;
    if (trace_surface(camera_ray((vec2(frame.width, frame.height) - 1) / 2, vec2(0), 1), FOR_OUTPUTS, true,
                      PLAIN_MISS)) {
        Spot spot;
        load_triangle(payload.member, payload.triangle, payload.weights, spot);
        focus.at[0] = dot(frame.camera.forward, spot.position);
    }
}
