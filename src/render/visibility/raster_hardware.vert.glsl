// Serves both draws of a cd_index_list.
#version 460
#include "render/common.glsl"
#include "render/visibility/records.h"

ARRAY(4) restrict readonly buffer Unindexed { cd_unindexed_cluster at[]; };

layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Unindexed unindexed;
    vec2 area; // each view of a shadow map lies in its corner
};

#include "render/visibility/snap.glsl"

layout(location = 0) flat out uvec2 id_and_flags;
layout(location = 1) out vec2 depth_and_w;
invariant gl_Position; // an occluder covers the same pixels in both of its pipelines

void main() {
    uint index = gl_VertexIndex, id = (index >> 8) - CD_INDEX_BASE, triangle = index % CD_INDEX_LEADS, corner = 0;
    bool is_indexed = index >> 8 >= CD_INDEX_BASE;
    gl_Position = vec4(0, 0, -1, 1);
    id_and_flags = uvec2(0);
    depth_and_w = vec2(0);
    if (!is_indexed) {
        id = unindexed.at[gl_InstanceIndex].candidate;
        triangle = index / 3;
        corner = index % 3;
        if ((unindexed.at[gl_InstanceIndex].triangles[triangle / 32] >> triangle % 32 & 1) == 0)
            return;
    }
    cd_candidate candidate = candidates.at[id];
    ENTER_VIEW(candidate.instance);
    cd_placement placement = placements.at[candidate.instance];
    uint vertex = index % CD_INDEX_LEADS;
    if (!is_indexed || (index & CD_INDEX_LEADS) != 0)
        vertex = heap.at[candidate.first_triangle + triangle] >> 8 * corner & 255;
    vec4 clip = clip_from_object(placement.rows, Vertices(heap).at[candidate.first_vertex + vertex].position);
    gl_Position = vec4((2 * clip.xy + clip.w) / area - clip.w, clip.zw);
    depth_and_w = clip.zw;
    id_and_flags = uvec2(id << CD_TRIANGLE_BITS | triangle, placement.flags);
}
