/* A pass that runs one shader, written as a call with named arguments. Each argument declares its use to the graph, and
 * fills the member of that name in the shader's push constants. Reflection checks them: an unknown name, a wrong type,
 * or an argument that is missing or given twice fails the frame, with an error that names it.
 *
 * An image that is none passes as 0, and such a buffer as one of zeros. */
#ifndef CD_RENDER_STEPS_STEP_H
#define CD_RENDER_STEPS_STEP_H

#include "render/steps/context.h"

typedef struct cd_step cd_step;

/* NULL where the frame has failed; the other functions then do nothing. `context` must last until it is run. */
cd_step *cd_step_add(const cd_context *context, const char *label, cd_kernel kernel);
cd_pass *cd_step_get_pass(const cd_step *step);

void cd_step_read(cd_step *step, const char *name, cd_graph_buffer buffer);
void cd_step_read_slice(cd_step *step, const char *name, cd_buffer_slice slice);
/* The shader may read it too. Leaves the new version in `buffer`, which may be NULL for none. */
void cd_step_write(cd_step *step, const char *name, cd_graph_buffer *buffer);
void cd_step_write_slice(cd_step *step, const char *name, cd_buffer_slice *slice);
void cd_step_sample(cd_step *step, const char *name, cd_graph_image image);
void cd_step_sample_mip(cd_step *step, const char *name, cd_graph_image image, uint32_t mip);
/* Likewise, `image` may be NULL for none. */
void cd_step_store(cd_step *step, const char *name, cd_graph_image *image);
void cd_step_store_mip(cd_step *step, const char *name, cd_graph_image *image, uint32_t mip);
/* Loads and stores. */
void cd_step_modify(cd_step *step, const char *name, cd_graph_image *image);
void cd_step_word(cd_step *step, const char *name, uint32_t value);
void cd_step_words(cd_step *step, const char *name, const uint32_t *values, uint32_t count);
void cd_step_float(cd_step *step, const char *name, float value);
void cd_step_floats(cd_step *step, const char *name, const float *values, uint32_t count);
/* These two are no arguments: the shader finds the resource through the constants. */
void cd_step_reach(cd_step *step, cd_graph_buffer buffer);
void cd_step_reach_image(cd_step *step, cd_graph_image image);

/* The context's constants; its SCENE_ARGUMENTS, which begin with those; and its environment's images. */
void cd_step_read_constants(cd_step *step);
void cd_step_read_scene(cd_step *step);
void cd_step_reach_environment(cd_step *step);

/* Each step ends with one of these. */
void cd_step_run(cd_step *step, uint32_t x, uint32_t y, uint32_t z);
/* Folded into rows: see GROUP_INDEX. */
void cd_step_run_groups(cd_step *step, uint64_t count);
/* See THREAD_PIXEL. */
void cd_step_run_pixels(cd_step *step);
/* Likewise, in as many bands of rows as keep each dispatch short of a desktop GPU's watchdog. `work` is that of the
 * whole picture, in units of one light at one pixel. It gives the argument `first_row`, for BAND_PIXEL. */
void cd_step_run_bands(cd_step *step, uint64_t work);
/* Likewise, for some of the rows. */
void cd_step_run_rows(cd_step *step, uint32_t first_row, uint32_t rows, uint64_t work);
/* May follow any of those three: in a sparse sample, only the listed quads get threads. `threads` is CD_LIST_PIXELS for
 * a shader that uses SHADED_PIXEL, and CD_LIST_QUADS for SHADED_QUAD. */
void cd_step_skip_converged(cd_step *step, uint32_t threads);
/* For a step over all pixels that uses IS_SHADED. */
void cd_step_reach_quads(cd_step *step);
/* A group for each item of a work queue. `counters` is the version from before this step. */
void cd_step_run_queue(cd_step *step, cd_graph_buffer counters, uint32_t queue);
/* Two indirect draws, whose arguments follow each other: one with 32-bit indices, and one with none. */
void cd_step_run_indexed(cd_step *step, cd_graph_buffer indices, cd_graph_buffer indirect, uint64_t offset);
#define CD_STEP_INDEXED_BYTES 20

/* Steps of any number of indirect draws, each with a pipeline of its own. */

typedef struct cd_step_draw {
    cd_pipeline pipeline;
    uint64_t offset;     /* of its indirect arguments */
    uint32_t first;      /* the argument `cd_first` */
    uint64_t parameters; /* the argument `cd_parameter_words` */
} cd_step_draw;

/* `arguments` are the push constants that all the pipelines share; with no draws they may be NULL. */
cd_step *cd_step_add_draws(const cd_context *context, const char *label, const cd_variables *arguments);
/* `draws` is the graph's memory. */
void cd_step_run_draws(cd_step *step, cd_graph_buffer indirect, const cd_step_draw *draws, uint32_t count);

#endif
