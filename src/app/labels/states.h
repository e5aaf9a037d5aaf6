/* The inside of a cd_state. */
#ifndef CD_APP_LABELS_STATES_H
#define CD_APP_LABELS_STATES_H

#include "app/labels/labels.h"

struct cd_state {
    uintptr_t world; /* which may have ended */
    cd_plain_picture picture;
    cd_clock clock;
    cd_changes surfaces;
};

/* Draws each state's depth, id, and displacement from the other; through a fisheye, its position too. The caller ends
 * the pictures, also after a failure. */
bool cd_draw_states(cd_engine *engine, const cd_state *first, const cd_state *second, cd_picture *pictures[2],
                    cd_error *error);

#endif
