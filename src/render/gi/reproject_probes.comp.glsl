// Gives each probe the sums of those that stood on its surface a frame ago.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Words probes_before;
    Words sums_before;
    WordsOut placed;
    WordsOut sums;
    uint motion;
    uint rays_before;
    float longest_history;
    uint rests; // the probes stay where they are
};

#include "render/camera.glsl"
#include "render/gi/probe.glsl"

vec2 project(cd_camera_record camera, vec3 position) {
    vec4 clip = clip_from_view(camera, vec4(view_from_world(camera, position), 1));
    return clip.xy / max(clip.w, 1e-30);
}

void main() {
    uvec2 place;
    uint layer;
    if (!find_probe(THREAD_PIXEL, place, layer))
        return;
    uint index = probe_index(place, layer);
    if (rests != 0) {
        Probes(placed).at[index] = Probes(probes_before).at[index];
        Probes(placed).at[index].history = min(Probes(probes_before).at[index].history + rays_before, longest_history);
        ProbeSums(sums).at[index] = ProbeSums(sums_before).at[index];
        return;
    }
    Probe probe = Probes(placed).at[index];
    if (probe.normal == 0)
        return;
    vec3 before = probe.position - relative_to_eye(frame.camera, frame.previous.eye_high, frame.previous.eye_low);
    vec2 pixel = round(project(frame.camera, probe.position));
    vec2 moved =
        texelFetch(cd_textures_2d[motion], ivec2(clamp(pixel, vec2(0), vec2(frame.width, frame.height) - 1)), 0).xy;
    float own_motion = distance(pixel - moved, project(frame.previous, before)); // what the camera's does not explain
    float tolerance = (0.5 * frame.probe_spacing + min(own_motion, 50)) * pixel_width(probe.z);
    vec2 from = place - moved / frame.probe_spacing, corner = floor(from);
    Sums sum = NO_SUMS;
    float total = 0, history = 0;
    FOR_EACH(i, 0, 4, {
        vec2 at = corner + vec2(i % 2, i / 2);
        vec2 tent = max(1 - abs(at - from), 0.01);
        if (min(at.x, at.y) >= 0 && at.x < frame.probe_columns && at.y < frame.probe_rows) {
            uint other_index = probe_index(uvec2(at), layer);
            Probe other = Probes(probes_before).at[other_index];
            float weight = other.normal == 0 ? 0 :
                weigh_probe(before, cd_unpack_direction(probe.normal), other.position,
                            cd_unpack_direction(other.normal), tolerance);
            if (weight > 0.3) {
                weight *= tent.x * tent.y;
                sum = add_sums(sum, 1, ProbeSums(sums_before).at[other_index], weight);
                history += (other.history + rays_before) * weight;
                total += weight;
            }
        }
    })
    ProbeSums(sums).at[index] = add_sums(sum, total > 0 ? 1 / total : 0, NO_SUMS, 0);
    Probes(placed).at[index].history = total > 0 ? min(history / total, longest_history) : 0;
}
