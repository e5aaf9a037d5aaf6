/* Ray tracing: acceleration structures, pipelines and their binding tables. It needs a device with `has_rays`; on any
 * other, creating one of them fails with CD_ERROR_UNSUPPORTED.
 *
 * A shader gets a top level as its address, and traces accelerationStructureEXT(address). As with any address, nothing
 * checks it: a top level must be built again after one of its bottom levels is built, compacted or destroyed. */
#ifndef CANDELA_RAYS_H
#define CANDELA_RAYS_H

#include <candela/graph.h>

typedef struct cd_structure {
    uint64_t id;
} cd_structure;
typedef struct cd_binding_table {
    uint64_t id;
} cd_binding_table;

/* Acceleration structures */

typedef enum cd_structure_kind {
    CD_STRUCTURE_RIGID,     /* a bottom level, which may be compacted */
    CD_STRUCTURE_DEFORMING, /* a bottom level, which may be refitted */
    CD_STRUCTURE_TOP,       /* of instances */
} cd_structure_kind;

typedef struct cd_structure_desc {
    const char *label;
    cd_structure_kind kind;
} cd_structure_desc;

/* It is empty, and takes no memory, until a pass builds it. */
CD_API cd_structure cd_structure_create(cd_gpu *gpu, const cd_structure_desc *desc, cd_error *error);
CD_API void cd_structure_destroy(cd_gpu *gpu, cd_structure structure);
/* Declaring a build that needs more room changes it, and so does compacting. 0 before the first build is declared. */
CD_API uint64_t cd_structure_get_address(const cd_gpu *gpu, cd_structure structure);
/* The memory that it holds. */
CD_API uint64_t cd_structure_get_bytes(const cd_gpu *gpu, cd_structure structure);
/* Moves rigid structures whose builds have been submitted into no more memory than they need. It waits for the device,
 * so give many at once. */
CD_API bool cd_structures_compact(cd_gpu *gpu, const cd_structure *structures, uint32_t count, cd_error *error);

/* Triangles, or boxes for an intersection shader. All geometries of one structure are of one kind. */
typedef struct cd_ray_geometry {
    cd_graph_buffer data; /* a vertex starts with three floats, and a box with six: its least and greatest corner */
    uint64_t offset;      /* in bytes: a multiple of 4, or of 8 for boxes */
    uint32_t stride;      /* likewise; 0 packs them tightly */
    uint32_t count;       /* of vertices or boxes */
    bool boxes;
    bool any_hit;            /* any-hit shaders run, once for each primitive that a ray meets; or else it is opaque */
    cd_graph_buffer indices; /* of 4 bytes, three a triangle; none takes the vertices in order */
    uint64_t index_offset;   /* in bytes */
    uint32_t index_count;
} cd_ray_geometry;

typedef struct cd_bottom_build {
    cd_structure structure;
    const cd_ray_geometry *geometries; /* gl_GeometryIndexEXT counts them */
    uint32_t geometry_count;
    /* Only moves the vertices or boxes of the last build, which is far quicker. The indices must be the same. A rigid
     * structure is built anew all the same, and so is one that is new or whose counts have changed. */
    bool refit;
} cd_bottom_build;

/* Adds a pass that builds them all at once, or several where their scratch memory would be too much. Builds, and the
 * passes that trace, run in the order in which they are declared. Everything is copied. */
CD_API void cd_graph_build_bottom_levels(cd_graph *graph, const cd_bottom_build *builds, uint32_t count);

typedef struct cd_ray_instance {
    cd_structure structure;
    float transform[3][4]; /* object to world, row by row; it must have an inverse */
    uint32_t custom_index; /* gl_InstanceCustomIndexEXT, of 24 bits */
    uint32_t hit_record;   /* the first of its records in the binding table, of 24 bits */
    uint8_t mask;          /* a ray sees it if their masks share a bit; 0 takes all eight */
    bool double_sided;     /* no ray culls its faces. Counter-clockwise, in its own space, is the front. */
} cd_ray_instance;

typedef struct cd_top_build {
    cd_structure structure;
    const cd_ray_instance *instances;
    cd_graph_buffer records; /* in their place, for a shader to write: each is a VkAccelerationStructureInstanceKHR */
    uint32_t instance_count;
} cd_top_build;

/* Adds a pass that builds it anew, as it must be whenever an instance moves. Everything is copied. */
CD_API void cd_graph_build_top_level(cd_graph *graph, const cd_top_build *build);
/* Declares that a pass traces a top level, which this frame or an earlier one has built. */
CD_API void cd_pass_trace(cd_pass *pass, cd_structure structure);

/* Pipelines */

/* SPIR-V, or the name of a `#pragma stage KIND NAME` in the pipeline's GLSL. "" is the stage that has no name. */
typedef struct cd_ray_shader {
    const char *name;
    cd_shader_code code;
} cd_ray_shader;

/* Each may be left zero. One with an intersection shader is for boxes, and one without for triangles. */
typedef struct cd_hit_group {
    cd_ray_shader closest_hit, any_hit, intersection;
} cd_hit_group;

typedef struct cd_ray_pipeline_desc {
    const char *label;
    cd_glsl glsl; /* compiled for this pipeline, where any shader is given by name */
    const cd_ray_shader *generators, *misses, *callables;
    const cd_hit_group *hit_groups;
    uint32_t generator_count, miss_count, callable_count, hit_group_count;
    const uint32_t *constants; /* specialisation constants, by id from 0 */
    uint32_t constant_count;
    uint32_t recursion; /* how deep calls of traceRayEXT nest; 0 takes 1, which is all that every device has */
} cd_ray_pipeline_desc;

/* End it with cd_pipeline_destroy. */
CD_API cd_pipeline cd_ray_pipeline_create(cd_gpu *gpu, const cd_ray_pipeline_desc *desc, cd_error *error);

/* Binding tables */

typedef struct cd_shader_record {
    uint32_t shader;  /* an index into the pipeline's list of that kind */
    const void *data; /* what its shaderRecordEXT block holds, or NULL */
    uint32_t size;
} cd_shader_record;

/* A list that is left empty gets one record, with no data, for each of the pipeline's shaders of that kind. */
typedef struct cd_binding_table_desc {
    const char *label;
    cd_pipeline pipeline;
    cd_shader_record generator;
    const cd_shader_record *misses, *callables;
    /* A hit takes record hit_record + offset + geometry * stride: its instance's, and traceRayEXT's two numbers. */
    const cd_shader_record *hits;
    uint32_t miss_count, callable_count, hit_count;
} cd_binding_table_desc;

/* Lays out the four regions as the device wants them. It serves that pipeline alone. */
CD_API cd_binding_table cd_binding_table_create(cd_gpu *gpu, const cd_binding_table_desc *desc, cd_error *error);
CD_API void cd_binding_table_destroy(cd_gpu *gpu, cd_binding_table table);

/* Runs the table's generator once for each cell of a grid. Its pipeline must be the one that is set. */
CD_API void cd_commands_trace(cd_commands *commands, cd_binding_table table, uint32_t width, uint32_t height,
                              uint32_t depth);

#endif
