// Follows the paths of cells, of probes or of reflections. A GPU gets a pipeline for each job. lavapipe gets one for
// all three, since it takes longer to load this shader than to run it.
#version 460
#include "render/gi/common.glsl"

layout(constant_id = 2) const uint FIXED_JOB = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    Scouts scouts;
    Vec4sOut results; // the cells' links, the probes' sums, or the requests for reflections
    Pairs visibility; // this and the images are for reflections
    uint blurred, blurred_unlit, has_unlit;
    uint job;
    uint first_ray, ray_count; // of each thread, in this pass
    uint frame_rays;
    uint split; // on a GPU, so many threads share the paths that one has on a CPU
    uint first_row;
};
#define JOB (HAS(CPU) ? job : FIXED_JOB)
#define SPLIT (HAS(CPU) ? 1 : split)

#include "render/gi/path.glsl"
#include "render/gi/probe.glsl"

// What a thread keeps between its paths. Each job gives functions to begin, to start a path, and to add it.
struct Thread {
    uvec2 place;
    uint index;
    uint path_count;
    vec3 origin, normal, facet;
    uint ignored;
    float history;   // of a probe
    float roughness; // of a reflection
    vec4 own;        // its weight, and the spread of its cone
    Sums sum;
};

#include "render/gi/cell_paths.glsl"
#include "render/gi/probe_paths.glsl"
#include "render/gi/reflection_paths.glsl"

// Of the thread's path with this number.
uint find_ray(uint number) {
    return number * SPLIT + THREAD % SPLIT;
}

void add_path(inout Thread thread, uint number, vec3 direction, Gathered got) {
    end_path(got);
    vec3 sky = environment_specular(direction, JOB == CD_JOB_REFLECTIONS ? 0.7 * thread.roughness : SKY_BLUR);
    if (JOB != CD_JOB_CELLS)
        got.far_light += got.share * got.cell_light;
    if (JOB == CD_JOB_CELLS)
        add_cell_path(thread, find_ray(number), got, sky);
    else if (JOB == CD_JOB_PROBES)
        add_probe_path(thread, find_ray(number), direction, got, sky);
    else
        add_reflection_path(thread, number, got, sky);
}

shared Sums split_sums[CD_PIXEL_GROUP * CD_PIXEL_GROUP];

// Every thread of the workgroup must call it.
void join_threads(Thread thread, bool has_paths) {
    split_sums[THREAD] = thread.sum;
    barrier();
    if (has_paths && THREAD % SPLIT == 0) {
        for (uint i = 1; i < SPLIT; i++)
            thread.sum = add_sums(thread.sum, 1, split_sums[THREAD + i], 1);
        if (JOB == CD_JOB_CELLS)
            end_cell(thread);
        else
            end_probe(thread);
    }
}

void main() {
    uvec2 place = SPLIT > 1 ? SHADED_PIXEL(first_row) : SHADED_QUAD(first_row); // only reflections are ever sparse
    Thread thread =
        Thread(place, 0, ray_count / SPLIT, vec3(0), vec3(0), vec3(0), NO_INSTANCE, 0, 0, vec4(0), NO_SUMS);
    // These two addresses must be read before any loop, and nothing may return early; see docs/architecture.md.
    bool begins = min(frame.width, WORLD.slot_count) > 0 &&
        (JOB == CD_JOB_CELLS ? begin_cell(thread) :
         JOB == CD_JOB_PROBES ? begin_probe(thread) : begin_reflections(thread));
    if (begins) {
        Path path;
        Gathered got;
        uint number = 0;
        bool goes_on = false;
        // A GPU's thread starts its next path while others go on with theirs. A CPU's lanes wait, to stay one packet.
        do {
            if (HAS(CPU) || !goes_on) {
                path = JOB == CD_JOB_CELLS ? start_cell_path(thread, find_ray(number)) :
                    JOB == CD_JOB_PROBES   ? start_probe_path(thread, find_ray(number)) :
                                             start_reflection_path(thread, number);
                got = NOTHING_GATHERED;
            }
            do {
                goes_on =
                    advance_path(path, mat2x3(thread.origin, JOB == CD_JOB_PROBES ? thread.normal : vec3(0)), got);
            } while (HAS(CPU) && goes_on);
            if (HAS(CPU) || !goes_on)
                add_path(thread, number++, path.first_direction, got);
        } while (number < thread.path_count);
    }
    if (!HAS(CPU) && FIXED_JOB != CD_JOB_REFLECTIONS)
        join_threads(thread, begins);
}
