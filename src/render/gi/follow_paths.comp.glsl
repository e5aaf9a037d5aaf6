// Follows the paths of cells, of probes or of reflections. A GPU gets a pipeline for each job. lavapipe gets one for all
// three, since it takes longer to load this shader than to run it.
#version 460
#include "render/gi/common.glsl"

layout(constant_id = 2) const uint FIXED_JOB = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    Quads source; // the scouts, or the requests for reflections
    Vec4sOut results;
    Pairs visibility; // this and the images are for reflections
    uint geometric_normals, blurred, blurred_unlit, reflections, unlit_reflections;
    uint job;
    uint first_ray, ray_count; // of each thread, in this pass
    uint frame_rays;
    uint first_row;
};
#define JOB (HAS(CPU) ? job : FIXED_JOB)

#include "render/gi/path.glsl"
#include "render/gi/probe.glsl"

// What a thread keeps between its paths. Each job gives functions to begin, to start a path, to add it, and to end.
struct Thread {
    uvec2 place;
    uint index;
    vec3 origin, normal, facet;
    uint ignored;
    vec4 own;
    Sums sum;
};

#include "render/gi/cell_paths.glsl"
#include "render/gi/probe_paths.glsl"
#include "render/gi/reflection_paths.glsl"

void main() {
    Thread thread = Thread(BAND_PIXEL, 0, vec3(0), vec3(0), vec3(0), NO_INSTANCE, vec4(0), NO_SUMS);
    // These two addresses must be read before any loop, and nothing may return early; see docs/architecture.md.
    bool works = min(frame.width, WORLD.slot_count) > 0 &&
        (JOB == CD_JOB_CELLS ? begin_cell(thread) : JOB == CD_JOB_PROBES ? begin_probe(thread) : begin_reflection(thread));
    if (works && (JOB != CD_JOB_REFLECTIONS || max3(thread.own.rgb) > 0)) {
        FOR_EACH(i, first_ray, first_ray + ray_count, {
            Path path = JOB == CD_JOB_CELLS ? start_cell_path(thread, i) :
                JOB == CD_JOB_PROBES ? start_probe_path(thread, i) : start_reflection_path(thread, i);
            Gathered got = follow_path(path, JOB == CD_JOB_REFLECTIONS);
            vec3 sky = environment_specular(path.direction, JOB == CD_JOB_REFLECTIONS ? 0.7 * thread.sum.near_light.a : SKY_BLUR);
            if (JOB != CD_JOB_CELLS && got.cell != NO_CELL)
                got.far_light += got.share * fetch_vec4(Quads(cache), CELL_LIGHT(got.cell)).rgb;
            vec3 light = got.near_light + got.near_share * (got.far_light + got.share * sky * (got.escaped ? frame.exposure : 0));
            light = max3(light) < 1e30 ? light : vec3(0);
            if (JOB == CD_JOB_CELLS)
                add_cell_path(thread, i, got, light);
            else if (JOB == CD_JOB_PROBES)
                add_probe_path(thread, path.direction, got, sky);
            else
                add_reflection_path(thread, got, light);
        })
    }
    if (works) {
        if (JOB == CD_JOB_CELLS)
            end_cell(thread);
        else if (JOB == CD_JOB_PROBES)
            end_probe(thread);
        else
            end_reflection(thread);
    }
}
