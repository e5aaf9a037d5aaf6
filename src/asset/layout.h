/* How geometry lies in memory. C and GLSL both read this file. */
#ifndef CD_ASSET_LAYOUT_H
#define CD_ASSET_LAYOUT_H

#include "base/glsl_types.h"

#define CD_CLUSTER_TRIANGLES 128    /* a visibility id has 7 triangle bits */
#define CD_CLUSTER_VERTICES 128     /* the rasteriser keeps them in shared memory */
#define CD_TRIANGLE_FLAT 0x1000000u /* above its three corners: it is shaded by its own normal */

/* Octahedral unit vectors: divide by |x| + |y| + |z|; where z < 0, replace xy by (1 - |yx|) times the sign of xy;
 * then x is the low snorm16 and y the high one. A tangent's lowest bit is set where its w is -1. */
CD_STRUCT(cd_vertex) {
    cd_float3 position;
    uint32_t normal;
};

CD_STRUCT(cd_cluster) {
    cd_float3 center; /* of the box around its vertices */
    float radius;     /* of the sphere about that centre */
    cd_float3 extent; /* half the box's size, rounded up */
    uint32_t counts;  /* vertices, and triangles << 8 */
    /* Every triangle faces away from an eye where dot(center - eye, axis) > cutoff * |center - eye| + radius. */
    cd_float3 cone_axis;
    float cone_cutoff; /* 1 where the normals spread too far */
    uint32_t first_vertex, first_triangle;
    uint32_t unused0, unused1;
};

/* Clusters that were simplified together; see lod.h. */
CD_STRUCT(cd_group) {
    cd_float3 center; /* of a sphere around it, and around the groups that its clusters were made from */
    float radius;
    float error;  /* of its simpler form, as a distance; no less than those groups' */
    float finest; /* the least error of a cluster in it or in any group before it */
    uint32_t first_member, member_count;
};
#define CD_LAST_ERROR 1e30f /* of the group that has no simpler form */

CD_STRUCT(cd_member) {
    uint32_t cluster;
    uint32_t maker; /* the group whose simpler form it is a part of */
};
#define CD_NO_MAKER 0xffffffffu

/* One of the two children of a BVH's node. */
CD_STRUCT(cd_bvh_child) {
    cd_float3 center;
    uint32_t link;    /* a node, counted from the root; or CD_BVH_LEAF, its first item << 2, and its count less one */
    cd_float3 extent; /* rounded up; CD_BVH_EMPTY where it holds nothing */
    uint32_t parent;  /* of the node: twice that node's index, plus its side there */
};
CD_STRUCT(cd_bvh_node) {
    cd_bvh_child children[2];
};
#define CD_BVH_LEAF 0x80000000u
#define CD_BVH_EMPTY (-1e15f)
#define CD_BVH_SLACK 2e-6f /* by which a box grows, for its size and its distance from the origin */
#define CD_BVH_DEPTH 32    /* at most */

#endif
