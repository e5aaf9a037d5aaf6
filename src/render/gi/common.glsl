// What the shaders that trace for global illumination start with.
#include "render/bvh/common.glsl"
#include "render/gi/records.h"

#define CACHE_ARGUMENTS WordsOut cache; uint cell_count; uint casts_shadows
// It matches add_tracing in gi.c.
#define GI_ARGUMENTS BVH_ARGUMENTS; CACHE_ARGUMENTS

// Where a scout's ray ended. Of the scouts in one cell, the last stands for it, and the cell has its index.
struct Scout {
    vec3 position;
    uint normal;
    uint key; // 0 where it met nothing
    uint unused[3];
};
ARRAY(16) buffer Scouts { Scout at[]; };
