/* Ground truth beyond a picture's outputs: each labelled object's masks, boxes and pose, and optical flow. See
 * docs/datasets.md. */
#ifndef CANDELA_LABELS_H
#define CANDELA_LABELS_H

#include <candela/render.h>

/* Some of a picture's pixels. */
typedef struct cd_mask {
    uint32_t x, y, width, height; /* of the box around them; all 0 where there are none */
    uint32_t area;
    /* As in COCO: the lengths of the runs of pixels outside and inside it in turn, down each column from the left. */
    const uint32_t *runs;
    uint32_t run_count;
} cd_mask;

typedef struct cd_annotation {
    cd_object object;
    const char *name;
    uint32_t id, label;
    cd_mask visible;         /* the pixels of CD_OUTPUT_INSTANCE that hold its id */
    cd_mask amodal;          /* those that would, if no other object hid it */
    double visible_fraction; /* the ratio of their areas */
    cd_matrix pose;          /* object to camera, rigid, in OpenCV's axes: +X right, +Y down, looking along +Z */
    cd_box bounds;           /* around its parts, in metres in the space of `pose`, so its scale is in it */
} cd_annotation;

typedef struct cd_annotations {
    uint32_t width, height;
    cd_view view;
    const cd_annotation *items; /* in the order of their ids */
    size_t count;
} cd_annotations;

/* Annotates each labelled object that is in view, even if it is wholly hidden. Of `desc`, only the size, the camera and
 * the settings that shape surfaces count, and where the camera frames the world, `ground` and the environment. It
 * disturbs no other picture's history. */
CD_API cd_annotations *cd_world_annotate(cd_world *world, const cd_render_desc *desc, cd_error *error);
/* NULL is ignored. */
CD_API void cd_annotations_destroy(cd_annotations *annotations);
/* Writes them as JSON, with each mask in COCO's compressed form. */
CD_API bool cd_annotations_save(const cd_annotations *annotations, const char *path, cd_error *error);
/* Fills a byte for each pixel of the mask's picture, top row first: `inside` where the mask is, and 0 elsewhere. */
CD_API void cd_mask_fill(const cd_mask *mask, uint32_t width, uint32_t height, uint8_t inside, uint8_t *pixels);

/* All that a camera would draw of a world at one moment: poses, skins, vertices, and which objects there are. */
typedef struct cd_state cd_state;

/* `desc` counts as for cd_world_annotate. It draws nothing. End the state before the engine. */
CD_API cd_state *cd_world_capture(cd_world *world, const cd_render_desc *desc, cd_error *error);
/* NULL is ignored. */
CD_API void cd_state_destroy(cd_state *state);

typedef enum cd_flow_direction {
    CD_FLOW_FORWARD,  /* from each pixel of the first state's picture to the second's */
    CD_FLOW_BACKWARD, /* the other way */
} cd_flow_direction;

/* Its arrays are by cd_flow_direction, and have the top row first. The background moves as if infinitely far away. */
typedef struct cd_flow {
    uint32_t width, height;
    float *vectors[2]; /* 2 for each pixel: right and down to where its point is in the other picture */
    /* 1 where the other picture does not show that point: it is hidden, out of view or gone, or is so near an edge that
     * a bilinear sample would take in another surface. */
    uint8_t *occluded[2];
} cd_flow;

/* The optical flow between two states of this world, of one size. The world is left as it is. */
CD_API cd_flow *cd_world_find_flow(cd_world *world, const cd_state *first, const cd_state *second, cd_error *error);
/* NULL is ignored. */
CD_API void cd_flow_destroy(cd_flow *flow);
/* Writes a .npy file with three floats for each pixel: the vector, and 1 where it is occluded. */
CD_API bool cd_flow_save(const cd_flow *flow, cd_flow_direction direction, const char *path, cd_error *error);

#endif
