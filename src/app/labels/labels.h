/* What annotations, flow and datasets share. */
#ifndef CD_APP_LABELS_LABELS_H
#define CD_APP_LABELS_LABELS_H

#include "app/engine.h"

#include <candela/labels.h>

#include <jansson.h>

/* plain.c */

/* A picture with its size and its view decided, and with the cheapest settings that show the same surfaces. */
typedef struct cd_plain_picture {
    uint32_t width, height;
    cd_view view;
    cd_render_settings settings;
} cd_plain_picture;

bool cd_world_plan_plain(cd_world *world, const cd_render_desc *desc, cd_plain_picture *plain, cd_error *error);
/* It points into `plain`. */
cd_render_desc cd_plain_picture_describe(const cd_plain_picture *plain);
/* From the world to a view's camera, in OpenCV's axes. */
cd_matrix cd_view_get_extrinsics(const cd_view *view);

/* annotate.c */

/* Without `bounded`, it leaves out the 3D boxes. */
cd_annotations *cd_world_annotate_plain(cd_world *world, const cd_plain_picture *plain, bool bounded, cd_error *error);

/* masks.c */

/* Sorts strips by their objects, and then in the order of a mask's runs. */
void cd_mask_strips_sort(cd_mask_strips *strips);
/* From one object's sorted strips: the visible ones, or all. False where memory runs out. */
bool cd_mask_make(cd_mask *mask, const cd_mask_strip *strips, size_t count, bool visible, uint32_t width,
                  uint32_t height, cd_arena *arena);

/* json.c: each gives NULL where memory runs out. */

/* In COCO's compressed form. */
json_t *cd_mask_to_json(const cd_mask *mask, uint32_t width, uint32_t height);
json_t *cd_mask_box_to_json(const cd_mask *mask);
json_t *cd_numbers_to_json(const double *numbers, size_t count);
/* As four rows. */
json_t *cd_matrix_to_json(const cd_matrix *matrix);
/* Takes over `json`. */
bool cd_json_save(json_t *json, const char *path, cd_error *error);

#endif
