/* What a world has been asked to draw over its next picture. */
#ifndef CD_WORLD_OVERLAY_OVERLAY_H
#define CD_WORLD_OVERLAY_OVERLAY_H

#include "world/extract/drawings.h"
#include "world/world.h"

#include <candela/overlay.h>

typedef struct cd_clip_rect {
    float sides[4]; /* as cd_figure.clip */
} cd_clip_rect;

typedef struct cd_overlay {
    cd_drawings drawn;                /* its segments are those for one picture */
    size_t old_figures, old_segments; /* that were there when the last update ended */
    cd_debug_segments timed;
    CD_ARRAY(cd_clip_rect) clips;
    double scale;
    cd_error failure;  /* of a call, until a picture reports it */
    cd_lookup layouts; /* from cd_text_hash_layout to a cd_text_layout that was drawn lately */
    size_t cached_glyphs;
} cd_overlay;

/* Makes it where the world has none. NULL for no world, or no memory. */
cd_overlay *cd_world_get_overlay(cd_world *world);
/* Keeps the first of a picture's failures. */
void cd_overlay_fail(cd_overlay *overlay, const char *call, const cd_error *error);
/* Fails unless all the numbers are finite, as their sum tells. */
bool cd_overlay_check_finite(cd_overlay *overlay, const char *call, double sum);
void cd_overlay_forget_layouts(cd_overlay *overlay);

/* These take NULL too. */
void cd_overlay_destroy(cd_overlay *overlay);
void cd_overlay_begin_update(cd_overlay *overlay, double time);
void cd_overlay_end_update(cd_overlay *overlay);
/* Moves or copies what is drawn into empty drawings, and gives the failure of any call since the last picture. */
bool cd_overlay_take(cd_overlay *overlay, bool keeps, cd_drawings *drawings, cd_error *error);

void cd_drawings_clear(cd_drawings *drawings);
void cd_drawings_free(cd_drawings *drawings);

#endif
