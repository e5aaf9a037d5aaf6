// Puts each changed instance into its slot, and keeps the place that it had in the picture before.
#version 460
#include "render/common.glsl"

layout(local_size_x = 64) in;
layout(push_constant, scalar) uniform Arguments {
    Instances changes;
    InstancesOut instances;
    InstancesOut previous;
    uint count;
};

void main() {
    if (THREAD_INDEX >= count)
        return;
    cd_instance_record change = changes.at[THREAD_INDEX];
    if (change.stamp != 0 && instances.at[change.slot].stamp != change.stamp)
        previous.at[change.slot] = instances.at[change.slot];
    instances.at[change.slot] = change;
}
