// One thread per candidate. Lists the clusters of labelled objects that the engine's own rasteriser has drawn.
#version 460
#include "render/common.glsl"

layout(local_size_x_id = 1) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs labels;
    WordsOut drawn;
    Counters counters;
    uint queue;
};

void main() {
    uint id = THREAD_INDEX;
    if (id >= counters.value.queues[CD_WORK_CANDIDATES].count)
        return;
    cd_candidate candidate = candidates.at[id];
    if (candidate.counts == 0 || candidate.counts == CD_UNDECIDED ||
        (placements.at[candidate.instance].flags & CD_FLAG_USER_SHADER) != 0)
        return;
    if (labels.at[instances.at[candidate.instance].object].y != 0)
        drawn.at[enqueue(counters, queue, frame.candidate_capacity)] = id;
}
