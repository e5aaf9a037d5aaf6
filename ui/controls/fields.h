/* A widget for any field of a reflection table. */
#ifndef UI_CONTROLS_FIELDS_H
#define UI_CONTROLS_FIELDS_H

#include "controls.h"

#define UI_NAME_SIZE 256

/* What such widgets keep between calls. */
typedef struct ui_fields {
    /* Takes the rest of a row, for an object, a component or an asset. Gives whether it has changed the handle. */
    bool (*edit_handle)(void *user, cd_type type, uint64_t *handle);
    void *user;
    const char *layer_names; /* a line for each layer, or NULL */
    void *list;              /* the items of the list that was last shown; free() ends them */
    cd_quat rotation;        /* the rotation that was last edited, and the Euler angles that were typed for it */
    double angles[3];
} ui_fields;

/* A row for one field of `owner`. A list that it changes lasts until the next is shown. */
bool edit_field(ui_fields *state, const cd_field *field, void *owner);
/* A drop-down with a switch for each of the 32 layers. `zero` says what a mask of 0 means. */
bool edit_layer_mask(const ui_fields *state, float width, const char *zero, uint32_t *mask);
/* The name on one line of `names`, which may be NULL. It is empty where the layer has none. */
void name_layer(const char *names, uint32_t layer, char name[UI_NAME_SIZE]);
/* What to call an object, a component or an asset. The result may lie in `text`. */
const char *name_handle(const cd_world *world, cd_type type, uint64_t handle, char text[UI_NAME_SIZE]);

#endif
