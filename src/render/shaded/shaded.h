/* The part of a scene that users' shaders draw: one group, and one draw, for each pair of geometry and material. */
#ifndef CD_RENDER_SHADED_SHADED_H
#define CD_RENDER_SHADED_SHADED_H

#include "render/renderer.h"
#include "render/scene/table.h"
#include "render/shaded/program.h"

/* All that tells one program's pipelines apart. It has no padding. */
typedef struct cd_shaded_key {
    uint32_t features, mode;
    uint32_t color_count, has_depth;
    cd_format formats[CD_MAX_COLOR_TARGETS];
} cd_shaded_key;

typedef struct cd_shaded_pipeline {
    cd_shaded_key key;
    cd_pipeline pipeline;
} cd_shaded_pipeline;

typedef struct cd_shaded_program {
    const cd_program *program;
    CD_ARRAY(cd_shaded_pipeline) pipelines;
    bool used;
} cd_shaded_program;

typedef struct cd_shaded_material {
    uint32_t program;          /* in `programs` */
    uint32_t parameters;       /* the offset of its block */
    cd_material_desc stand_in; /* what rays see */
} cd_shaded_material;

typedef struct cd_shaded_group {
    uint32_t material;
    uint32_t vertex_count;         /* of its largest cluster, at most */
    uint32_t first, cluster_count; /* its range in the list of clusters */
} cd_shaded_group;

typedef struct cd_scene_shaded {
    CD_ARRAY(cd_shaded_program) programs;
    CD_ARRAY(cd_shaded_material) materials; /* by slot */
    CD_ARRAY(cd_shaded_group) groups;
    uint64_t cluster_count;
    cd_table parameters, members, draws;
    cd_image white;
    bool materials_hold, groups_hold; /* or else they must be made again */
    uint32_t features;                /* CD_FEATURE_SHADED where there is a group, and what the groups need */
} cd_scene_shaded;

/* Before each picture: reloads programs, and brings parameters and groups up to date. */
bool cd_shaded_prepare(cd_scene *scene, const cd_draw_desc *desc, cd_error *error);
bool cd_shaded_make_groups(cd_scene *scene, cd_error *error);
void cd_shaded_free(cd_scene *scene);

#endif
