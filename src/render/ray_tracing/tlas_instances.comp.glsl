// Writes the instances of the TLAS, each with the transform of its first member.
#version 460
#include "render/ray_tracing/common.glsl"

// VkAccelerationStructureInstanceKHR.
struct TlasInstance {
    mat3x4 rows;
    uint index_and_mask, record_and_flags;
    uvec2 structure;
};

ARRAY(16) restrict readonly buffer Groups { cd_ray_group at[]; };
ARRAY(16) buffer TlasInstances { TlasInstance at[]; };

layout(local_size_x = CD_TREE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Instances instances;
    RayMembers members;
    Groups groups;
    TlasInstances records;
    uint count;
};

#include "render/camera.glsl"
#include "render/ray_tracing/invertible.glsl"

void main() {
    const uint FACING_CULL_DISABLE = 1u << 24, HIDDEN_MASK = 0x80;
    if (THREAD_INDEX >= count)
        return;
    cd_ray_group group = groups.at[THREAD_INDEX];
    cd_instance_record instance = instances.at[members.at[group.index_and_mask & 0xffffff].instance];
    mat3 axes = mat3(instance.axes[0], instance.axes[1], instance.axes[2]);
    bool invertible = make_invertible(axes);
    mat4x3 transform =
        mat4x3(axes[0], axes[1], axes[2], relative_to_eye(frame.camera, instance.position_high, instance.position_low));
    bool shown = (instance.layers & frame.layer_mask) != 0;
    bool placed = dot(abs(transform[3]), vec3(1)) < 1e30;
    // An instance with a mask of 0 makes lavapipe lose others. So a hidden one gets a bit that none of the engine's
    // rays has, and shrinks to a point for users' rays that have every bit.
    if (!(shown && placed && invertible)) {
        transform = mat4x3(vec3(1e-9, 0, 0), vec3(0, 1e-9, 0), vec3(0, 0, 1e-9), placed ? transform[3] : vec3(0));
        group.index_and_mask = (group.index_and_mask & 0xffffff) | HIDDEN_MASK << 24;
    }
    records.at[THREAD_INDEX] = TlasInstance(transpose(transform), group.index_and_mask,
                                           group.double_sided != 0 ? FACING_CULL_DISABLE : 0, group.structure);
}
