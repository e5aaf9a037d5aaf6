/* The built-in scenes, and the steps that they are made with. All of it is generated assets and ordinary components. */
#ifndef CD_WORLD_STAGE_STAGE_H
#define CD_WORLD_STAGE_STAGE_H

#include "base/memory.h"

#include <candela/animation.h>
#include <candela/builtin.h>

#define CD_TURN (2 * CD_PI)

/* `path` is "builtin:NAME". */
bool cd_stage_load(cd_world *world, const char *path, cd_error *error);

/* The first failure is kept, and makes the steps after it harmless. */
typedef struct cd_stage {
    cd_world *world;
    cd_error error;
    CD_ARRAY(cd_asset) assets; /* to release once components hold them */
} cd_stage;

/* Releases what it holds, and gives whether all went well. */
bool cd_stage_finish(cd_stage *s);
/* For the next call: NULL once one has failed. */
cd_error *cd_stage_get_error(cd_stage *s);
/* Takes over a reference, and gives the asset back. */
cd_asset cd_stage_hold(cd_stage *s, cd_asset asset);

cd_object cd_stage_add_object(cd_stage *s, cd_object parent, const char *name, cd_vec3 position);
void cd_stage_add(cd_stage *s, cd_object object, const cd_component_type *type, const void *data);
/* One that orbits the Y axis. */
void cd_stage_add_camera(cd_stage *s, cd_object top, cd_vec3 eye, cd_vec3 target, double degrees);
void cd_stage_show(cd_stage *s, cd_object object, cd_mesh mesh, const char *name, const cd_material_desc *desc);
/* It glows, and does not block a light within it. */
void cd_stage_show_bulb(cd_stage *s, cd_object object, cd_mesh mesh, cd_color color);

cd_material_desc cd_stage_describe(cd_color color, float metallic, float roughness);
cd_material cd_stage_make_material(cd_stage *s, const char *name, const cd_material_desc *desc);
cd_mesh cd_stage_make_sphere(cd_stage *s, double radius, uint32_t segments);
/* `paint` gives three channels from 0 to 1, for u and v from 0 to 1. The map repeats along u. */
cd_material_map cd_stage_make_map(cd_stage *s, const char *name, cd_vec3 (*paint)(double u, double v), uint32_t width,
                                  uint32_t height);

/* Each builds its scene below `top`. */
void cd_stage_build_showcase(cd_stage *s, cd_object top);
void cd_stage_build_lights(cd_stage *s, cd_object top);

#endif
