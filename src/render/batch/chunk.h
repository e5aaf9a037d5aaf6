/* The views of a batch that one set of dispatches draws, and what a sample's passes need of them. */
#ifndef CD_RENDER_BATCH_CHUNK_H
#define CD_RENDER_BATCH_CHUNK_H

#include "render/lighting/lights.h"

typedef struct cd_batch_step_data cd_batch_step_data;

/* Where the views lie in the images that they share. */
typedef struct cd_atlas {
    uint32_t columns, cell[2];
    uint32_t width, height;
} cd_atlas;

typedef struct cd_batch_chunk {
    const cd_batch_step_data *now, *before;
    const cd_observer *observer, *of_choices;
    const cd_table *faults, *texels;
    uint32_t first, count, step; /* of its views */
    uint32_t candidate_room;
    bool has_motion;
    cd_atlas atlas;
    cd_buffer_slice places[CD_OUTPUT_COUNT];

    /* cd_add_batch_views leaves these for cd_add_batch_lights. */
    cd_graph_buffer lights, map_views, map_texels;
} cd_batch_chunk;

/* Turns the context of the batch's first camera into that of all the chunk's views. `jitter` is in pixels. */
void cd_add_batch_views(cd_context *context, cd_batch_chunk *chunk, cd_float2 jitter);
/* It draws the shadow maps with the first sample. */
cd_lights cd_add_batch_lights(const cd_context *context, const cd_batch_chunk *chunk, cd_graph_buffer *counters);

#endif
