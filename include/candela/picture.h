/* A rendered picture in host memory, and how it was made. */
#ifndef CANDELA_PICTURE_H
#define CANDELA_PICTURE_H

#include <candela/graph.h>
#include <candela/math.h>

/* All but the first two are sampled at the pixel's centre. They describe the nearest surface that is opaque, glass, a
 * mask that passes its cutoff, or blended with an alpha of at least 0.5, and are 0 where there is none. */
typedef enum cd_output {
    CD_OUTPUT_COLOR,    /* 4 uint8: tone mapped sRGB, straight alpha */
    CD_OUTPUT_RADIANCE, /* 4 float: linear radiance, premultiplied; a set exposure is in it, an automatic one not */
    CD_OUTPUT_DEPTH,    /* 1 float: distance along the view axis; in a panorama, along the ray */
    CD_OUTPUT_ID,       /* 1 uint32: the object */
    CD_OUTPUT_NORMAL,   /* 3 float: the shading normal in world space, on the side that is seen */
    CD_OUTPUT_POSITION, /* 3 float: world space */
    CD_OUTPUT_ALBEDO,   /* 3 float: linear base colour */
    CD_OUTPUT_MOTION,   /* 2 float: pixels moved, right and down, since the viewport's picture before */
    CD_OUTPUT_INSTANCE, /* 1 uint32: the id of the object that cd_object_get_instance gives */
    CD_OUTPUT_CLASS,    /* 1 uint32: that object's label, or 0 */
    CD_OUTPUT_CAMERA_NORMAL, /* 3 float: the normal in the camera's axes: +X right, +Y up, +Z towards the viewer */
    CD_OUTPUT_NOCS,          /* 3 float: the place in that object's own box, whose centre is 0.5 and diagonal 1 */
    CD_OUTPUT_METALLIC,      /* 1 float */
    CD_OUTPUT_ROUGHNESS,     /* 1 float: perceptual, as in glTF */
    CD_OUTPUT_DISPLACEMENT,  /* 3 float: metres moved in world space, since the viewport's picture before */
    CD_OUTPUT_COUNT,
} cd_output;

#define CD_OUTPUT_BIT(output) (1u << (output))

typedef enum cd_lens_model {
    CD_LENS_PINHOLE,  /* with OpenCV's distortion, where any term is not 0 */
    CD_LENS_FISHEYE,  /* OpenCV's fisheye model, also beyond 180 degrees */
    CD_LENS_PANORAMA, /* equirectangular: the whole sphere, with the view axis in the middle */
} cd_lens_model;

/* How a perspective camera bends its rays. A zeroed lens does not. See docs/lenses.md. */
typedef struct cd_lens {
    cd_lens_model model;
    double terms[5]; /* k1, k2, p1, p2 and k3 of a pinhole; k1 to k4 of a fisheye */
} cd_lens;

/* Whether it is anything but a pinhole with no distortion. */
CD_API bool cd_lens_bends(const cd_lens *lens);

/* A camera, worked out for one size of picture. */
typedef struct cd_view {
    cd_matrix pose;               /* camera to world, rigid: +X right, +Y up, looking along -Z */
    double fx, fy;                /* focal lengths in pixels; pixels per metre where it is orthographic */
    double cx, cy;                /* as OpenCV: the top left pixel's centre is 0,0 */
    double near_plane, far_plane; /* 0 clips nothing */
    bool orthographic;
    uint32_t layer_mask; /* the layers that it sees; UINT32_MAX for all */
    cd_lens lens;        /* a panorama's focal lengths are in pixels per radian */
} cd_view;

typedef struct cd_count {
    uint64_t total, drawn;
} cd_count;

/* Counts and times are of the picture's last sample. */
typedef struct cd_render_stats {
    cd_view view;
    cd_graph_stats graph;
    cd_count instances, clusters, triangles;
    uint64_t gpu_bytes;
    float exposure;   /* the gain that the colour got */
    uint32_t samples; /* per pixel; for the path tracer, all that it has accumulated */
    float metered;    /* the share of the picture in which automatic exposure found lit surfaces */
} cd_render_stats;

typedef struct cd_picture {
    uint32_t width, height;
    void *pixels[CD_OUTPUT_COUNT]; /* tightly packed, top row first; NULL for an output that was not asked for */
    cd_render_stats stats;
    /* The files that it was drawn from, which saving refuses to replace: each path ends with a zero, and an empty one
     * follows the last. cd_render and cd_render_ahead fill it; otherwise it is NULL. */
    const char *inputs;
} cd_picture;

/* As "color" or "depth"; NULL for a value that is no output. */
CD_API const char *cd_output_get_name(cd_output output);
/* The bytes that one pixel of an output takes; 0 for a value that is no output. */
CD_API size_t cd_output_get_pixel_size(cd_output output);
/* The output that cd_picture_save writes to `path`, so that a wrong suffix is found before anything is rendered. */
CD_API bool cd_output_for_path(const char *path, cd_output *output, cd_error *error);
/* Whether the format that the suffix of `path` names can hold `output`. The error lists those that can. */
CD_API bool cd_output_check_path(cd_output output, const char *path, cd_error *error);

/* A copy that the caller owns, with its pixels and statistics. End it with cd_picture_destroy. */
CD_API cd_picture *cd_picture_copy(const cd_picture *picture, cd_error *error);
/* Frees a picture that the caller owns. NULL is ignored. */
CD_API void cd_picture_destroy(cd_picture *picture);
/* The suffix chooses: .png and .jpg take CD_OUTPUT_COLOR, .exr and .npy take CD_OUTPUT_RADIANCE.
 * A file is written whole or not at all, and never over one of the picture's `inputs`. */
CD_API bool cd_picture_save(const cd_picture *picture, const char *path, cd_error *error);
/* Writes one output. .npy holds any of them, and .exr all but the colour and the motion. .png and .jpg hold the colour,
 * the albedo (as sRGB), the normals (as n / 2 + 0.5) and NOCS. As 16-bit grey, .png also holds ids, instances and
 * classes, depth in millimetres, and metallic and roughness with 65,535 for 1. A value that does not fit is an error.
 */
CD_API bool cd_picture_save_output(const cd_picture *picture, cd_output output, const char *path, cd_error *error);

#define CD_DEFAULT_DEPTH_SCALE 0.001

/* Writes the depth. In a .png, one step is `scale` metres, or 0 for a millimetre, and the text chunk "depth_scale"
 * records that. A depth that would round to 0, or to more than 65,535, is an error. Other formats hold metres. */
CD_API bool cd_picture_save_depth(const cd_picture *picture, const char *path, double scale, cd_error *error);

#endif
