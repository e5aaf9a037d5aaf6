// One thread a candidate. The early phase draws what the last frame's pyramid does not hide, and the late phase
// tests the rest against the pyramid of what the early one drew. Transparent clusters wait for a phase of their own,
// and those of users' shaders for cull_shaded.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint PHASE = CD_PHASE_EARLY;
layout(local_size_x_id = 1) in;
layout(push_constant, scalar) uniform Arguments {
    SCENE_ARGUMENTS;
    Floats pyramid;
    Placements placements;
    Words starts;
    Words blocks;
    CandidatesOut candidates;
    WordsOut drawn;
    Counters counters;
};

#include "render/passes/cull.glsl"

const uint BLOCK = gl_WorkGroupSize.x;
const bool IS_FIRST = PHASE == CD_PHASE_EARLY || PHASE == CD_PHASE_SHADOW;

// The last instance whose first candidate is not past this one.
uint find_instance(uint id) {
    uint block_count = frame.instance_stride / BLOCK * frame.view_count, block = 0;
    for (uint stride = 1u << findMSB(block_count); stride > 0; stride /= 2) {
        uint probe = min(block + stride, block_count - 1);
        block = blocks.at[probe] <= id ? probe : block;
    }
    uint instance = block * BLOCK, within = id - blocks.at[block];
    for (uint stride = BLOCK / 2; stride > 0; stride /= 2)
        instance += (starts.at[instance + stride] & ~CD_NOT_PLACED) <= within ? stride : 0;
    return instance;
}

bool faces_away(cd_cluster cluster, vec3 eye) {
    float cutoff = cluster.cone_cutoff + 0.04; // snapping can turn a triangle that is nearly edge on
    if (frame.camera.orthographic != 0)
        return dot(eye, cluster.cone_axis) > cutoff * length(eye);
    return dot(cluster.center - eye, cluster.cone_axis) > cutoff * distance(cluster.center, eye) + cluster.radius;
}

// Gives the candidate's new `counts`.
uint decide(uint id, uint instance) {
    uint flags = placements.at[instance].flags;
    if ((flags & (CD_FLAG_HIDDEN | (HAS(SHADED) ? CD_FLAG_SHADED : 0))) != 0 ||
        ((flags & CD_FLAG_TRANSPARENT) != 0) != (PHASE == CD_PHASE_TRANSPARENT))
        return CD_UNDECIDED;
    uint geometry = instances.at[ENTER_VIEW(instance)].geometry;
    cd_cluster cluster = Clusters(heap).at[GEOMETRY(geometry).clusters + id - blocks.at[instance / BLOCK] -
                                           starts.at[instance]];
    if ((flags & CD_FLAG_CONES) != 0 && faces_away(cluster, placements.at[instance].eye))
        return 0;
    mat4 box = box_in_view(placements.at[instance].rows, cluster.center, cluster.extent);
    if (frame.cull != 0 && !covers_a_pixel(box))
        return 0;
    // Light may leave a solid through a face that is hidden.
    if (IS_FIRST ? was_occluded(box) : frame.cull_occluded != 0 && (flags & CD_FLAG_SOLID) == 0 && is_occluded_now(box))
        return CD_UNDECIDED;
    candidates.at[id].first_vertex = GEOMETRY(geometry).vertices + cluster.first_vertex;
    candidates.at[id].first_triangle = GEOMETRY(geometry).triangles + cluster.first_triangle;
    return cluster.counts;
}

void main() {
    uint id = THREAD_INDEX;
    if (id >= counters.value.queues[CD_WORK_CANDIDATES].count)
        return;
    uint instance;
    if (IS_FIRST) {
        instance = find_instance(id);
        candidates.at[id].instance = instance;
    } else {
        if (candidates.at[id].counts != CD_UNDECIDED)
            return;
        instance = candidates.at[id].instance;
    }
    uint counts = decide(id, instance);
    if (IS_FIRST || counts != CD_UNDECIDED)
        candidates.at[id].counts = counts;
    if (counts == 0 || counts == CD_UNDECIDED)
        return;

    uint triangles = subgroupAdd(counts >> 8);
    if (subgroupElect() && !HAS(SHADOW_VIEWS))
        atomicAdd(counters.value.triangles_drawn, triangles);
    drawn.at[enqueue(counters, CD_WORK_CLUSTERS + PHASE, frame.candidate_capacity)] = id;
}
