/* What the frame graph needs to build acceleration structures, with no Vulkan type. */
#ifndef CD_GPU_STRUCTURE_H
#define CD_GPU_STRUCTURE_H

#include <candela/rays.h>

#define CD_SCRATCH_ALIGNMENT 256 /* the most that a device may ask for */
#define CD_INSTANCE_BYTES 64

/* A checked geometry with its stride filled in, or the instances of a top level. Its addresses include the offsets. */
typedef struct cd_build_input {
    cd_ray_geometry geometry;
    uint64_t address, index_address;
} cd_build_input;

typedef struct cd_build {
    cd_structure structure;
    cd_build_input *inputs;
    uint32_t input_count;
    bool refit;
    uint64_t scratch_bytes, scratch_address;
} cd_build;

/* One buffer that stands for all the device's structures in a graph, so that thousands cost no more to plan than one.
 * Barriers are global, so those on it cover them. It is zero until a structure is made. */
cd_buffer cd_gpu_get_structure_token(const cd_gpu *gpu);
/* `frame` tells the frame being declared from others. It gives the structure room, decides whether it is refitted, and
 * fills in the scratch bytes. */
bool cd_build_plan(cd_gpu *gpu, cd_build *build, bool top, uint32_t frame, cd_error *error);
/* Checks that a structure is of that level, and is built or planned in that frame. */
bool cd_structure_use(cd_gpu *gpu, cd_structure structure, bool top, uint32_t frame, cd_error *error);
/* Writes CD_INSTANCE_BYTES. */
bool cd_ray_instance_pack(cd_gpu *gpu, const cd_ray_instance *instance, uint32_t frame, void *record, cd_error *error);
void cd_commands_build(cd_commands *commands, const cd_build *builds, uint32_t count);
/* Once its frame is submitted. */
void cd_build_commit(cd_gpu *gpu, const cd_build *build);

#endif
