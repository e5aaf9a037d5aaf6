/* What every pass may read, and none changes. All else that a pass takes and gives stands in its function. */
#ifndef CD_RENDER_STEPS_CONTEXT_H
#define CD_RENDER_STEPS_CONTEXT_H

#include "render/records.h"
#include "render/steps/backend.h"
#include "render/steps/table.h"

#include <candela/picture.h>
#include <candela/settings.h>

#define CD_NO_BUFFER ((cd_graph_buffer){0})
#define CD_NO_IMAGE ((cd_graph_image){0})

/* A buffer, from an offset on. Its shader gets the address of that byte, so a slice may lie beyond 4 GiB. */
typedef struct cd_buffer_slice {
    cd_graph_buffer buffer;
    uint64_t offset;
} cd_buffer_slice;

/* A scene in the graph, with this frame's changes applied. */
typedef struct cd_scene_buffers {
    cd_graph_buffer heap, materials; /* the engine's */
    cd_graph_buffer instances, material_indices, tints;
    cd_graph_buffer copy_parts;    /* of a batch */
    const cd_table *labels, *nocs; /* the few passes that read these import them */
    const cd_graph_image *targets; /* the images of the render targets that its materials sample */
    uint32_t target_count;
} cd_scene_buffers;

/* The images that a sparse sample reads beyond the pixels that it shades. */
typedef enum cd_kept_image {
    CD_KEPT_GBUFFER,
    CD_KEPT_REFLECTED, /* this and the next are each followed by that of the unlit colour */
    CD_KEPT_REFRACTED = CD_KEPT_REFLECTED + 2,
    CD_KEPT_COUNT = CD_KEPT_REFRACTED + 2
} cd_kept_image;

typedef struct cd_context {
    cd_backend *backend;
    cd_graph *graph;
    uint32_t features; /* CD_FEATUREs */
    const cd_render_settings *settings;
    cd_scene_buffers scene;
    cd_graph_image environment[4];            /* the BRDF table, the map, and its specular and diffuse cubes */
    const cd_graph_image *other_environments; /* the images of those that a batch's copies choose from */
    uint32_t other_environment_count;

    /* The views that are drawn: one for an ordinary picture, and many for shadow maps and batches. */
    uint32_t view_count;
    uint32_t width, height;             /* of the largest */
    uint32_t image_width, image_height; /* the same, or of a batch's atlas */
    uint32_t padding;                   /* the usage bit of images of that size; see gpu/padding.h */
    /* Each view's constants. They are uploaded when the graph is recorded, so a stage may still fill in its own part.
     * A batch has only one here, from which a shader makes those of all its views. */
    cd_constants *values;
    const cd_view *view; /* of a picture: with this sample's jitter, and the clip planes that are in use */
    bool temporal;       /* it has TAA */
    cd_buffer_slice constants;

    /* Of adaptive sampling; see adaptive/adaptive.h. The buffers are none where every pixel is shaded. */
    struct cd_canvas *kept_images; /* by cd_kept_image, or NULL */
    cd_graph_buffer quad_list, quad_shapes;
    const cd_table *first_shapes; /* in the first sample, for marking the quads that must not stop; else NULL */
} cd_context;

/* Starts the backend's graph anew, and gives a context for passes that need no scene and no view. */
cd_context cd_context_begin(cd_backend *backend, const cd_graph_options *options);

typedef struct cd_transfers cd_transfers;

/* Gives the context for drawing these views in one set of dispatches, and adds the upload of their constants to
 * `uploads`. `values` is the graph's memory. With CD_FEATURE_MANY_VIEWS, culling and the rasteriser take each instance
 * once for each view, and a view's pixels start at its `first_pixel`. */
cd_context cd_context_add_views(const cd_context *base, cd_constants *values, uint32_t count, cd_transfers *uploads);

/* The same context, for a step with one thread for each quad of 2 by 2 pixels. */
cd_context cd_context_cover_quads(const cd_context *context);

/* Transient resources; an image has the picture's size. */
cd_graph_buffer cd_context_create_buffer(const cd_context *context, const char *label, uint64_t size);
cd_graph_image cd_context_create_image(const cd_context *context, const char *label, cd_format format);
/* The same, with these mips. With adaptive sampling, it still holds what the samples before have written. */
cd_graph_image cd_context_keep_image(const cd_context *context, cd_kept_image which, const char *label,
                                     cd_format format, uint32_t mips);
/* The z of a dispatch over pixels; see THREAD_PIXEL. */
uint32_t cd_context_count_layers(const cd_context *context);
/* Of all the views. */
uint64_t cd_context_count_pixels(const cd_context *context);
/* A buffer with so many bytes for each of those. */
cd_graph_buffer cd_context_create_pixels(const cd_context *context, const char *label, uint64_t pixel_size);

/* For a table that shaders find through the constants. The address is never null. */
cd_address cd_context_get_address(const cd_context *context, const cd_table *table);
cd_address cd_context_import_table(const cd_context *context, const cd_table *table, cd_graph_buffer *imported);

#endif
