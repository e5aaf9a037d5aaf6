/* The inside of a batch renderer. */
#ifndef CD_APP_BATCH_BATCH_RENDERER_H
#define CD_APP_BATCH_BATCH_RENDERER_H

#include "app/engine.h"
#include "render/batch/batch.h"

#define CD_KEPT_PICTURES 4 /* sets of them that a renderer may draw into again */

/* The caller and the renderer each hold a reference. It is drawn into again only once the caller's is gone. */
typedef struct cd_picture_set {
    cd_shared shared;
    cd_batch_pictures open;
    cd_cuda_memory memory[CD_OUTPUT_COUNT];
    cd_buffer buffers[CD_OUTPUT_COUNT]; /* of that memory; they end with the renderer's reference */
    CD_ARRAY(uint32_t) empty_views;
} cd_picture_set;

/* A camera choice, with what it points to. */
typedef struct cd_kept_camera {
    cd_camera_choice choice;
    cd_matrix pose;
    cd_box region;
    uint32_t column;
} cd_kept_camera;

struct cd_batch_renderer {
    cd_host *host;
    cd_batch_renderer *next; /* of the same world */
    cd_batch_desc desc;      /* its lists are those below */
    CD_ARRAY(cd_object) objects;
    CD_ARRAY(cd_object) lights;
    CD_ARRAY(cd_kept_camera) cameras;
    CD_ARRAY(cd_sky_light) skies; /* each holds its map; the last is `desc.environment`, if there is one */
    cd_lookup owners, columns;    /* from an object, and from a light's, to its index + 1 */
    uint32_t camera_columns;      /* that a step's arrays need */

    cd_world *choices; /* an object for each of the meshes, and then for each of the materials; or NULL */
    cd_environment white;
    float auto_exposure; /* as in cd_render_desc */
    int32_t cuda_index;
    bool warned; /* of empty views, since a step last had none */

    cd_batch_frame frame;
    cd_batch_stats stats;
    cd_arena kept; /* what those point to */
    /* These belong to whoever has the device. */
    cd_batch_state *state;
    cd_picture_set *sets[CD_KEPT_PICTURES]; /* the one that was drawn last comes first */
};

/* copies.c: these fill the renderer's frame. */

/* Makes the world of the choices, where the description has any. */
bool cd_batch_make_choices(cd_batch_renderer *renderer, const cd_batch_desc *desc, cd_error *error);
/* The objects, cameras, lights and choices, as the worlds' last lists of changes have them. */
bool cd_batch_gather(cd_batch_renderer *renderer, cd_error *error);
/* The frame then holds their maps, until the next call or cd_batch_drop_skies. */
bool cd_batch_gather_skies(cd_batch_renderer *renderer, cd_surroundings *own, cd_error *error);
void cd_batch_drop_skies(cd_batch_renderer *renderer);

/* tensors.c */

bool cd_batch_read_step(cd_batch_renderer *renderer, const cd_batch_step *step, cd_error *error);

/* pictures.c: the caller has the device. */

/* A set that nobody else holds, as the renderer's first. */
cd_picture_set *cd_batch_take_pictures(cd_batch_renderer *renderer, cd_error *error);
void cd_batch_drop_pictures(cd_batch_renderer *renderer);

#endif
