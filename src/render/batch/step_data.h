/* One step of a batch on the device, and what the host knows of it. */
#ifndef CD_RENDER_BATCH_STEP_DATA_H
#define CD_RENDER_BATCH_STEP_DATA_H

#include "render/batch/batch.h"
#include "render/batch/chunk.h"

struct cd_batch_step_data {
    cd_step_record record;
    CD_ARRAY(char) bytes; /* that record and its tables */
    cd_buffer buffer;
    uint64_t capacity;
    cd_cuda_memory cuda; /* the same memory, where the batch takes CUDA's arrays */

    cd_scene *scene, *choices;
    CD_ARRAY(cd_gpu_environment *) skies; /* each has a reference, or is NULL */
    uint32_t part_count, slot_count;
    uint64_t candidate_count; /* the most that one view may have */
    uint32_t caster_count, largest_map;
    bool has_sun; /* in some view's environment */
};

/* tables.c */

/* Gives zeroed room for a table, and its offset. NULL where memory runs out; else it lasts until the next call. */
void *cd_step_data_add_table(cd_batch_step_data *data, size_t count, size_t size, uint32_t *offset);
/* A pose in the world, as that of something which moves with one of the frame's objects, or with none. */
cd_anchor cd_batch_make_anchor(const cd_batch_frame *frame, const cd_matrix *pose, uint32_t owner, uint32_t column);
/* Starts the step anew, with all its tables but the lights. */
bool cd_step_data_make_tables(cd_batch_step_data *data, const cd_batch_frame *frame, cd_error *error);

/* lights.c */

/* `layers` is the squares of depths that one map takes, or 0 for no maps. `warned` is as in cd_shadow_cache. */
bool cd_step_data_add_lights(cd_batch_step_data *data, const cd_batch_frame *frame, uint32_t layers, bool *warned,
                             cd_error *error);

/* upload.c */

/* Puts the tables and the caller's arrays on the device. The device must be done with what it held. */
bool cd_step_data_upload(cd_batch_step_data *data, const cd_batch_frame *frame, bool cuda, cd_error *error);
void cd_step_data_free(cd_batch_step_data *data);

/* views.c */

/* The bytes of one view's lights and the records of their shadows. */
uint32_t cd_step_data_get_light_bytes(const cd_batch_step_data *data);
/* How many views or shadow maps may be culled at once. */
uint32_t cd_step_data_count_cullable(const cd_batch_step_data *data);

#endif
