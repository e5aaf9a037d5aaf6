// Refits the boxes of the top level and of the meshes that deform, from the leaves up. Each node has a thread, and the
// last thread to arrive at a node carries its box on to the parent (Karras, 2012).
#version 460
#include "render/bvh/common.glsl"

ARRAY(16) coherent buffer NodesOut { cd_bvh_node at[]; };
ARRAY(16) buffer BvhInstancesOut { cd_bvh_instance at[]; };
ARRAY(16) restrict readonly buffer Jobs { cd_refit_job at[]; };

layout(local_size_x = CD_REFIT_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    SCENE_ARGUMENTS;
    NodesOut bvh;
    BvhWorld bvh_world;
    WordsOut arrivals;
};

#include "render/ray_tracing/invertible.glsl"

const mat2x3 NO_BOX = mat2x3(vec3(3e38), vec3(-3e38)); // the lowest corner and the highest

// It also makes the instance's record.
mat2x3 bound_instance(uint slot) {
    cd_bvh_source source = BVH_TABLE(BvhSources, sources).at[slot];
    BVH_TABLE(BvhInstancesOut, instances).at[slot].layers = 0;
    if (source.is_seen == 0)
        return NO_BOX;
    cd_instance_record instance = instances.at[slot];
    mat3 axes = mat3(instance.axes[0], instance.axes[1], instance.axes[2]);
    bool invertible = make_invertible(axes);
    vec3 position = (instance.position_high - WORLD.origin_high) + (instance.position_low - WORLD.origin_low);
    vec3 center = position + axes * GEOMETRY(instance.geometry).center;
    vec3 extent = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * GEOMETRY(instance.geometry).extent;
    extent += CD_BVH_SLACK * max3(abs(position) + extent);
    if (!(invertible && dot(abs(center) + extent, vec3(1)) < 1e18))
        return NO_BOX;
    vec3 sizes = vec3(max3(abs(axes[0])), max3(abs(axes[1])), max3(abs(axes[2]))); // or the determinant may overflow
    mat3 units = inverse(mat3(axes[0] / sizes.x, axes[1] / sizes.y, axes[2] / sizes.z));
    uint flags = combine_flags(materials.at[MATERIAL_OF(instance)].flags, GEOMETRY(instance.geometry).flags);
    BVH_TABLE(BvhInstancesOut, instances).at[slot] = cd_bvh_instance(
        vec3[](units[0] / sizes, units[1] / sizes, units[2] / sizes), instance.position_high, instance.position_low,
        source.root, source.triangles, GEOMETRY(instance.geometry).vertices, instance.layers,
        flags | instance.material & CD_NO_SHADOWS);
    return mat2x3(center - extent, center + extent);
}

mat2x3 bound_triangles(uint slot, uint first, uint count) {
    uint vertices = GEOMETRY(instances.at[slot].geometry).vertices;
    first += BVH_TABLE(BvhSources, sources).at[slot].triangles;
    mat2x3 box = NO_BOX;
    FOR_EACH(i, 0, 3 * count, {
        vec3 corner = Vertices(heap).at[vertices + unpack_corners(Pairs(bvh).at[first + i / 3])[i % 3]].position;
        box = mat2x3(min(box[0], corner), max(box[1], corner));
    })
    return box;
}

void set_box(uint node, uint side, mat2x3 box) {
    vec3 center = box[0] / 2 + box[1] / 2, extent = box[1] / 2 - box[0] / 2;
    bool holds = all(lessThanEqual(box[0], box[1])) && max3(abs(center) + extent) < 1e18;
    bvh.at[node].children[side].center = holds ? center : vec3(0);
    bvh.at[node].children[side].extent = holds ? extent + CD_BVH_SLACK * (extent + abs(center)) : vec3(CD_BVH_EMPTY);
}

mat2x3 bound_node(uint node) {
    mat2x3 box = NO_BOX;
    [[unroll]] for (uint side = 0; side < 2; side++) {
        vec3 center = bvh.at[node].children[side].center, extent = bvh.at[node].children[side].extent;
        if (extent.x >= 0)
            box = mat2x3(min(box[0], center - extent), max(box[1], center + extent));
    }
    return box;
}

void main() {
    uint thread = THREAD_INDEX, found = 0, stride = 1u << findMSB(WORLD.job_count);
    if (thread >= WORLD.thread_count)
        return;
    do {
        uint probe = min(found + stride, WORLD.job_count - 1);
        found = BVH_TABLE(Jobs, jobs).at[probe].first_thread <= thread ? probe : found;
    } while ((stride /= 2) > 0);
    cd_refit_job job = BVH_TABLE(Jobs, jobs).at[found];
    uint node = thread - job.first_thread, finished = 0;
    FOR_EACH(side, 0, 2, {
        uint link = bvh.at[job.rest + node].children[side].link;
        uint first = (link & ~CD_BVH_LEAF) >> 2;
        if (found > 0)
            bvh.at[job.root + node].children[side].link = link;
        if (link >= CD_BVH_LEAF) {
            set_box(job.root + node, side,
                    found == 0 ? bound_instance(first) : bound_triangles(job.slot, first, link % 4 + 1));
            finished++;
        }
    })
    while (finished > 0 && node != 0) {
        memoryBarrierBuffer();
        finished = uint(atomicAdd(arrivals.at[job.first_thread + node], finished) + finished == 2);
        memoryBarrierBuffer();
        uint place = bvh.at[job.rest + node].children[0].parent;
        if (finished > 0)
            set_box(job.root + place / 2, place % 2, bound_node(job.root + node));
        node = place / 2;
    }
}
