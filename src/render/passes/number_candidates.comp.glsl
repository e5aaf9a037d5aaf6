// Turns each block's count of candidates into the number of its first, in one group. Numbers follow the order of
// instances and clusters, never that of threads, so a tie in depth always goes the same way.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_SCAN_THREADS) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    WordsOut blocks;
    Counters counters;
    uint block_count, group_size;
};

shared uint sums[CD_SCAN_THREADS];

uint saturating_add(uint a, uint b) {
    return min(a + b, 0x7fffffff);
}

void main() {
    uint thread = gl_LocalInvocationID.x, each = (block_count + CD_SCAN_THREADS - 1) / CD_SCAN_THREADS;
    uint begin = thread * each, end = min(begin + each, block_count), sum = 0;
    for (uint i = begin; i < end; i++)
        sum = saturating_add(sum, blocks.at[i]);
    sums[thread] = sum;
    barrier();
    if (begin >= end)
        return;

    sum = 0;
    for (uint i = 0; i < thread; i++)
        sum = saturating_add(sum, sums[i]);
    for (uint i = begin; i < end; i++) {
        uint count = blocks.at[i];
        blocks.at[i] = sum;
        sum = saturating_add(sum, count);
    }
    if (end == block_count) {
        uint groups = sum <= frame.candidate_capacity ? (sum + group_size - 1) / group_size : 0;
        counters.value.most_candidates = max(counters.value.most_candidates, sum);
        counters.value.queues[CD_WORK_CANDIDATES].count = sum;
        counters.value.queues[CD_WORK_CANDIDATES].groups_x = min(groups, CD_QUEUE_ROW);
        counters.value.queues[CD_WORK_CANDIDATES].groups_y = (groups + CD_QUEUE_ROW - 1) / CD_QUEUE_ROW;
    }
}
