/* The built-in scenes, and the steps that they are made with. All of it is generated assets and ordinary components. */
#ifndef CD_WORLD_DEMO_SCENES_DEMO_H
#define CD_WORLD_DEMO_SCENES_DEMO_H

#include "base/memory.h"

#include <candela/animation.h>
#include <candela/builtin.h>

#define CD_TURN (2 * CD_PI)

/* `path` is "builtin:NAME". */
bool cd_demo_load(cd_world *world, const char *path, cd_error *error);

/* Builds a demo scene. It keeps the first error, and every later step then does nothing. */
typedef struct cd_demo {
    cd_world *world;
    cd_error error;
    CD_ARRAY(cd_asset) assets; /* to release once components hold them */
} cd_demo;

/* Releases what it holds, and gives whether all went well. */
bool cd_demo_finish(cd_demo *s);
/* Returns the error to pass to the next call, or NULL once a call has failed. */
cd_error *cd_demo_get_error(cd_demo *s);
/* Takes over a reference, and gives the asset back. */
cd_asset cd_demo_hold(cd_demo *s, cd_asset asset);

cd_object cd_demo_add_object(cd_demo *s, cd_object parent, const char *name, cd_vec3 position);
void cd_demo_add(cd_demo *s, cd_object object, const cd_component_type *type, const void *data);
/* Adds a camera that orbits the Y axis. */
void cd_demo_add_camera(cd_demo *s, cd_object top, cd_vec3 eye, cd_vec3 target, double degrees);
void cd_demo_show(cd_demo *s, cd_object object, cd_mesh mesh, const char *name, const cd_material_desc *desc);
/* Shows an emissive mesh that casts no shadow, so that a light inside it still shines. */
void cd_demo_show_bulb(cd_demo *s, cd_object object, cd_mesh mesh, cd_color color);

cd_material_desc cd_demo_describe(cd_color color, float metallic, float roughness);
cd_material cd_demo_make_material(cd_demo *s, const char *name, const cd_material_desc *desc);
cd_mesh cd_demo_make_sphere(cd_demo *s, double radius, uint32_t segments);
/* `paint` gives three channels from 0 to 1, for u and v from 0 to 1. The map repeats along u. */
cd_material_map cd_demo_make_map(cd_demo *s, const char *name, cd_vec3 (*paint)(double u, double v), uint32_t width,
                                 uint32_t height);

/* Each builds its scene below `top`. */
void cd_demo_build_showcase(cd_demo *s, cd_object top);
void cd_demo_build_room(cd_demo *s, cd_object top);
void cd_demo_build_lights(cd_demo *s, cd_object top);

#endif
