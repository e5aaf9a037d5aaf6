/* The batch renderer: many copies of a world, each with its own poses and cameras, drawn in one call. Its inputs and
 * pictures may lie in CUDA's memory. See docs/batch-renderer.md. */
#ifndef CANDELA_BATCH_H
#define CANDELA_BATCH_H

#include <candela/render.h>

typedef struct cd_batch_renderer cd_batch_renderer;

/* These two have DLPack's values. */
typedef enum cd_tensor_device {
    CD_TENSOR_HOST = 1,
    CD_TENSOR_CUDA = 2,
    CD_TENSOR_CUDA_HOST = 3,
    CD_TENSOR_CUDA_MANAGED = 13,
} cd_tensor_device;

typedef enum cd_tensor_kind {
    CD_TENSOR_INT = 0,
    CD_TENSOR_UINT = 1,
    CD_TENSOR_FLOAT = 2,
    CD_TENSOR_BOOL = 6,
} cd_tensor_kind;

/* An array, laid out as DLPack's DLTensor, so a pointer to one of those may be cast to it. With only `data` set, it is
 * a packed array on the host, of the first shape and type that cd_batch_step names for it. */
typedef struct cd_tensor {
    const void *data;
    int32_t device, device_index; /* a cd_tensor_device, and the N of "cuda:N" */
    int32_t rank;
    uint8_t kind, bits; /* a cd_tensor_kind, and the size of one number */
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in numbers; NULL where it is packed */
    uint64_t byte_offset;
} cd_tensor;

/* The renderer copies the description and its lists, and holds references to the assets. */
typedef struct cd_batch_desc {
    uint32_t copies;
    uint32_t width, height; /* of each view */
    /* Each copy has these to itself, with the meshes, lights and cameras below them, and shares the rest. */
    const cd_object *objects;
    uint32_t object_count;
    const cd_camera_choice *cameras; /* of each copy; with none, it has the world's default camera */
    uint32_t camera_count;
    /* Which of a step's camera poses each camera takes, or -1 for none. NULL takes them in order. */
    const int32_t *camera_indices;
    bool opencv_axes;        /* a step's camera poses look along +Z with +Y down */
    const cd_object *lights; /* the objects of the lights that a step may change */
    uint32_t light_count;
    cd_object headlight; /* an object whose light takes the pose of each view's camera, or none */

    /* What a step may choose from. */
    const cd_material *materials;
    uint32_t material_count;
    const cd_asset *meshes; /* each a cd_mesh or a cd_model */
    uint32_t mesh_count;
    const cd_sky_light *environments;
    uint32_t environment_count;

    uint32_t outputs;                /* CD_OUTPUT_BITs; 0 for the colour */
    const cd_sky_light *environment; /* these two are as in cd_render_desc */
    cd_render_settings settings;
    bool host;           /* the pictures go to host memory even where there is CUDA */
    cd_texture backdrop; /* as in cd_render_desc */
} cd_batch_desc;

/* What differs between the copies. Each array is indexed by the copy first. Where one is NULL, the world's own values
 * hold. Floats may have 32 or 64 bits, and so may ints. */
typedef struct cd_batch_step {
    /* Object to world. A matrix is 4 by 4 or 3 by 4, by rows; or it is 3 by 3 or 9, and `positions` has the rest. */
    const cd_tensor *poses;        /* float, copies x objects x 4 x 4 */
    const cd_tensor *positions;    /* float, copies x objects x 3 */
    const cd_tensor *visible;      /* bool, copies x objects */
    const cd_tensor *tints;        /* float, copies x objects x 3: multiplies the base colour */
    const cd_tensor *materials;    /* int, copies x objects: an index into the description's list, or -1 */
    const cd_tensor *meshes;       /* likewise; it takes the place of all that the object shows */
    const cd_tensor *camera_poses; /* as the first two, by camera */
    const cd_tensor *camera_positions;
    const cd_tensor *intrinsics;  /* float, copies x cameras x 4: fx, fy, cx and cy; or x 3 x 3 */
    const cd_tensor *light_poses; /* as the first two, by light */
    const cd_tensor *light_positions;
    const cd_tensor *light_directions;  /* float, copies x lights x 3: the way that it shines */
    const cd_tensor *light_colors;      /* float, copies x lights x 3 */
    const cd_tensor *light_intensities; /* float, copies x lights */
    const cd_tensor *environments;      /* int, copies: an index into the description's list, or -1 */

    /* The CUstream that wrote these arrays and read the pictures before. The step waits for it. With NULL, it waits
     * for every stream of the device; name the default stream as CU_STREAM_LEGACY. */
    void *stream;
    bool cut; /* nothing has moved since the step before */
} cd_batch_step;

/* They stay as they are until cd_batch_pictures_destroy, also after the renderer and the engine have ended. */
typedef struct cd_batch_pictures {
    uint32_t copies, camera_count, width, height;
    void *pixels[CD_OUTPUT_COUNT]; /* copies x cameras x height x width, packed; NULL where it was not asked for */
    int32_t cuda_index;            /* they lie in the memory of "cuda:N"; -1 for the host's */
    float exposure;                /* the one gain that every view's colour got */
    /* The views that show only the background, since a number that they depend on is not finite or is out of range.
     * Each is copy * camera_count + camera. */
    const uint32_t *empty_views;
    uint32_t empty_view_count;
} cd_batch_pictures;

typedef struct cd_batch_stats {
    uint32_t views_at_once; /* a step is split into parts of so many */
    uint64_t gpu_bytes;     /* of the whole engine */
    cd_graph_stats graph;   /* of the last part; its times need settings.graph.timing */
} cd_batch_stats;

/* It opens the device. Use it on the world's thread. The world ends it, if you have not. */
CD_API cd_batch_renderer *cd_batch_renderer_create(cd_world *world, const cd_batch_desc *desc, cd_error *error);
CD_API void cd_batch_renderer_destroy(cd_batch_renderer *renderer);
/* Draws every view, and returns when the pictures are complete, so any stream may read them. */
CD_API cd_batch_pictures *cd_batch_renderer_render(cd_batch_renderer *renderer, const cd_batch_step *step,
                                                   cd_error *error);
/* Of its last step. They are valid until its next one. */
CD_API cd_batch_stats cd_batch_renderer_get_stats(const cd_batch_renderer *renderer);

/* Copies one output to the host. These two may be called on any thread. */
CD_API bool cd_batch_pictures_read(const cd_batch_pictures *pictures, cd_output output, void *pixels, cd_error *error);
CD_API void cd_batch_pictures_destroy(cd_batch_pictures *pictures);

#endif
