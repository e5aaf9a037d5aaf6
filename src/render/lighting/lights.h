/* All that lights a surface, as every pass that shades reads it. */
#ifndef CD_RENDER_LIGHTING_LIGHTS_H
#define CD_RENDER_LIGHTING_LIGHTS_H

#include "render/scene/scene.h"
#include "render/steps/step.h"

typedef struct cd_shadow_buffers {
    cd_graph_buffer by_light, maps, texels;
    uint32_t caster_count; /* the lights that have maps */
} cd_shadow_buffers;

typedef struct cd_lights {
    cd_graph_buffer listed, global;
    cd_graph_buffer cells, entries; /* the light clusters, and their lists */
    cd_graph_buffer counts;         /* a cd_light_counts */
    uint64_t work;                  /* of lighting the picture without shadows; see cd_step_run_bands */
    cd_shadow_buffers shadows;
    cd_graph_buffer ambient;             /* ambient occlusion */
    cd_graph_buffer probes, probe_light; /* of global illumination */
    cd_graph_image froxels;              /* of volumetric fog */
} cd_lights;

/* What fog/air.glsl tells apart. */
#define CD_FEATURES_OF_AIR                                                                                             \
    (CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ALL_LIGHTS | CD_FEATURE_AREA_LIGHTS | CD_FEATURE_SHADOWS |                    \
     CD_FEATURE_BLENDED_CASTERS | CD_FEATURE_SUN | CD_FEATURE_STILL)

/* Gives the lights with no shadows or ambient occlusion yet. `capacity` is the room for the lists' entries. */
cd_lights cd_add_light_lists(const cd_context *context, const cd_scene_lights *lights, uint32_t capacity,
                             cd_graph_buffer visibility);
/* The context for a pass that lights points which lie on no surface, and so in no tile's list. */
cd_context cd_light_the_air(const cd_context *context);
/* The arguments that common.glsl calls SHADING_ARGUMENTS, and all that a shader finds through the constants. */
void cd_step_read_lights(cd_step *step, const cd_lights *lights);
/* The most work that one dispatch over the picture may have in lighting it, for cd_step_run_bands. */
uint64_t cd_lights_estimate_work(const cd_context *context, const cd_lights *lights);

#endif
