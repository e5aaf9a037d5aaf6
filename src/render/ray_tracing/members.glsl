// The triangles of the TLAS's members. Needs RAY_ARGUMENTS, and what triangle.glsl needs.
#include "render/ray_tracing/triangle.glsl"

// The member that a leaf of the emitters' tree belongs to.
uint find_emitter(uint leaf) {
    uint found = 0, stride = 1u << findMSB(rays.member_count | 1);
    do {
        uint probe = min(found + stride, max(rays.member_count, 1) - 1);
        found = RayMembers(rays.members).at[probe].first_leaf <= leaf ? probe : found;
    } while ((stride /= 2) > 0);
    return found;
}

Hit load_triangle(uint member_index, uint triangle, vec2 weights, out Spot spot) {
    cd_ray_member member = RayMembers(rays.members).at[member_index];
    uvec3 corners;
    [[unroll]] for (int i = 0; i < 3; i++)
        corners[i] = Words(rays.indices).at[3 * (member.first_triangle + triangle) + i];
    return place_triangle(member.instance, corners, weights, spot);
}
