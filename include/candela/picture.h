/* A rendered picture in host memory, and how it was made. */
#ifndef CANDELA_PICTURE_H
#define CANDELA_PICTURE_H

#include <candela/graph.h>
#include <candela/math.h>

/* All but the first two are sampled at the pixel's centre, and are 0 where nothing opaque or masked is seen. */
typedef enum cd_output {
    CD_OUTPUT_COLOR,    /* 4 uint8: tone mapped sRGB, straight alpha */
    CD_OUTPUT_RADIANCE, /* 4 float: linear radiance times exposure, premultiplied */
    CD_OUTPUT_DEPTH,    /* 1 float: distance along the view axis */
    CD_OUTPUT_ID,       /* 1 uint32: the object */
    CD_OUTPUT_NORMAL,   /* 3 float: the shading normal in world space, on the side that is seen */
    CD_OUTPUT_POSITION, /* 3 float: world space */
    CD_OUTPUT_ALBEDO,   /* 3 float: linear base colour */
    CD_OUTPUT_COUNT,
} cd_output;

#define CD_OUTPUT_BIT(output) (1u << (output))

/* A camera, worked out for one size of picture. */
typedef struct cd_view {
    cd_matrix pose;               /* camera to world, rigid: +X right, +Y up, looking along -Z */
    double fx, fy;                /* focal lengths in pixels; pixels a metre where it is orthographic */
    double cx, cy;                /* as OpenCV: the top left pixel's centre is 0,0 */
    double near_plane, far_plane; /* 0 clips nothing */
    bool orthographic;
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
} cd_render_stats;

typedef struct cd_picture {
    uint32_t width, height;
    void *pixels[CD_OUTPUT_COUNT]; /* tightly packed, top row first; NULL for an output that was not asked for */
    cd_render_stats stats;
} cd_picture;

CD_API void cd_picture_destroy(cd_picture *picture);
/* The suffix chooses: .png and .jpg take CD_OUTPUT_COLOR, .exr and .npy take CD_OUTPUT_RADIANCE.
 * A file is written whole or not at all. */
CD_API bool cd_picture_save(const cd_picture *picture, const char *path, cd_error *error);
CD_API bool cd_picture_save_output(const cd_picture *picture, cd_output output, const char *path, cd_error *error);

#endif
