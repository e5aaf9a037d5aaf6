/* A batch, as the engine sees it: many views of copies of one scene, drawn by the passes of a single picture. */
#ifndef CD_RENDER_BATCH_BATCH_H
#define CD_RENDER_BATCH_BATCH_H

#include "gpu/cuda.h"
#include "render/batch/records.h"
#include "render/renderer.h"

#include <candela/batch.h>

typedef struct cd_batch_state cd_batch_state;

/* One of the caller's arrays, with the four indices of a cd_input_record. */
typedef struct cd_batch_input {
    const char *data; /* NULL where it is not given */
    bool on_cuda;
    bool pinned;                  /* it is on the host, but a CUDA stream may still be writing it */
    uint32_t size;                /* of one number */
    int64_t sizes[4], strides[4]; /* the latter in bytes */
} cd_batch_input;

typedef struct cd_batch_object {
    cd_matrix pose, inverse; /* as it stands in the world */
    uint32_t number, layers;
} cd_batch_object;

/* An instance or a light of a scene. */
typedef struct cd_batch_member {
    uint32_t slot;
    uint32_t owner;  /* an object or CD_NONE; among the choices, a mesh or a material */
    uint32_t column; /* of a light, in the step's arrays, or CD_NONE; of a chosen mesh's part, 1 if it has a material */
    bool is_headlight;
} cd_batch_member;

typedef struct cd_batch_camera {
    cd_view view;
    uint32_t owner, column; /* each may be CD_NONE */
    cd_lens_record face;    /* its axes turn the view, after a step's pose */
} cd_batch_camera;

typedef CD_ARRAY(cd_batch_member) cd_batch_members;

/* All that one step reads. */
typedef struct cd_batch_frame {
    cd_draw_desc draw; /* of the first camera */
    uint32_t copies;
    CD_ARRAY(cd_batch_object) objects;
    CD_ARRAY(cd_batch_camera) cameras; /* with lenses, `draw.face_count` of these for each of the user's */
    cd_batch_members parts, lights;

    cd_scene *choices;                       /* holds the meshes and the materials that a copy may choose, or is NULL */
    cd_batch_members shape_parts, materials; /* each in the order of its owners */
    uint32_t shape_count;
    CD_ARRAY(cd_surroundings) skies; /* all have a map, like the picture's own, or none has */

    cd_batch_input inputs[CD_INPUT_COUNT];
    bool opencv_axes;
    void *stream;

    uint32_t outputs;
    cd_buffer buffers[CD_OUTPUT_COUNT]; /* where they go, if that is on the device */
    void *pixels[CD_OUTPUT_COUNT];      /* or else */
    /* Where it is set, this gets the next `count` pictures in place of those two, while later ones are drawn. The
     * pixels lie in the renderer's own read-back buffers, so no picture may still be waiting there. */
    bool (*receive)(void *user, void *const pixels[CD_OUTPUT_COUNT], uint32_t count, cd_error *error);
    void *user;
} cd_batch_frame;

typedef struct cd_batch_result {
    float exposure;
    const uint32_t *faults; /* for each view, whether it was left empty; they last until the next step */
    cd_batch_stats stats;   /* its passes last until the graph is next used */
} cd_batch_result;

/* With `cuda`, its inputs may lie in CUDA's memory. */
cd_batch_state *cd_batch_state_create(cd_renderer *renderer, cd_scene *scene, bool cuda, cd_error *error);
void cd_batch_state_destroy(cd_batch_state *state);
/* It returns when the device is done. */
bool cd_batch_state_draw(cd_batch_state *state, const cd_batch_frame *frame, cd_programs *programs,
                         cd_batch_result *result, cd_error *error);

#endif
