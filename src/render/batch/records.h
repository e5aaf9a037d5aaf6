/* One step of a batch, as its shaders read it. A step is one buffer: a cd_step_record, the tables that it names, and
 * then the caller's arrays, as the caller laid them out. */
#ifndef CD_RENDER_BATCH_RECORDS_H
#define CD_RENDER_BATCH_RECORDS_H

#include "render/records.h"

/* In the order of cd_batch_step. */
#define CD_INPUT_POSES 0
#define CD_INPUT_POSITIONS 1
#define CD_INPUT_VISIBLE 2
#define CD_INPUT_TINTS 3
#define CD_INPUT_MATERIALS 4
#define CD_INPUT_MESHES 5
#define CD_INPUT_CAMERA_POSES 6
#define CD_INPUT_CAMERA_POSITIONS 7
#define CD_INPUT_INTRINSICS 8
#define CD_INPUT_LIGHT_POSES 9
#define CD_INPUT_LIGHT_POSITIONS 10
#define CD_INPUT_LIGHT_DIRECTIONS 11
#define CD_INPUT_LIGHT_COLORS 12
#define CD_INPUT_LIGHT_INTENSITIES 13
#define CD_INPUT_ENVIRONMENTS 14
#define CD_INPUT_COUNT 15

#define CD_NO_COLUMN 0xffffffffu
#define CD_BAD_GEOMETRY 0xffffffffu /* marks a part whose numbers are of no use */
#define CD_PART_QUADS 11            /* for each part of each view; see cd_constants.copy_parts */
#define CD_SET_UP_GROUP 32

/* Its indices are the copy, the column (an object, a camera or a light), and two more. */
CD_STRUCT(cd_input_record) {
    uint32_t size;       /* of one number, in bytes; 0 where the array is not given */
    uint32_t offset;     /* of its first number, in the step's buffer */
    uint32_t strides[4]; /* in bytes; a negative one wraps round */
    uint32_t sizes[2];   /* of the last two indices */
};

CD_STRUCT(cd_placed) {
    cd_float3 axes[3];
    cd_float3 high, low; /* their sum is the position */
};

/* Something that moves with its owner, unless a column of the step's arrays places it. The last object of the table
 * stands for the world. */
CD_STRUCT(cd_anchor) {
    cd_placed placed; /* in its owner's space */
    uint32_t owner, column;
};

CD_STRUCT(cd_object_record) {
    cd_placed placed;
    uint32_t number, layers;
    uint32_t material; /* of its first part, for a chosen mesh that has none; or CD_NO_COLUMN */
};

/* An instance that each copy has to itself, or a place for one part of the mesh that its owner may be given. */
CD_STRUCT(cd_part_record) {
    cd_instance_record instance; /* in its owner's space; its geometry is 0 in such a place */
    uint32_t owner;
    uint32_t slot; /* in the scene; of such a place, which part of the mesh it takes */
};

CD_STRUCT(cd_shape_record) {
    /* In `shape_parts`. There, `object` is 1 for a part that has its own material, and `layers` is its slot. */
    uint32_t first_part, part_count;
};

CD_STRUCT(cd_batch_camera_record) {
    cd_anchor anchor;
    cd_float2 focal, center;
    float near_plane, far_plane;
    uint32_t orthographic, layer_mask;
    cd_lens_record face;
    cd_float3 bounds_high, bounds_low; /* the centre of the box round the shared instances that it may see */
    cd_float3 bounds_extent;           /* negative where there are none */
};

CD_STRUCT(cd_batch_light_record) {
    cd_light_record record;
    cd_anchor anchor;
    cd_float3 color;
    float intensity;
    uint32_t size; /* of its largest map; 0 where it casts no shadows */
    float range, outer_angle, light_radius;
    uint32_t is_headlight;
};

CD_STRUCT(cd_sky_record) {
    cd_sun_record sun;
    cd_float3 radiance;
    cd_float2 turn;
    uint32_t map, specular, irradiance, size, padded_size;
};

CD_STRUCT(cd_step_record) {
    uint32_t object_count, camera_count, light_count, shape_count, material_count, sky_count;
    uint32_t map_count, texel_count; /* the most that one view's shadow maps take */
    uint32_t sun_size;     /* of the maps of an environment's sun, whose shadow follows those of the lights; or 0 */
    uint32_t crowded_size; /* the full size of a local light's map, where not all of them may fit; else 0 */
    uint32_t shared_count; /* the scene's instance slots */
    uint32_t opencv_axes;
    uint32_t objects, parts, shapes, shape_parts, materials, cameras, lights, skies; /* the tables' offsets */
    uint32_t slots, material_indices; /* these two are for cd_constants */
    cd_input_record inputs[CD_INPUT_COUNT];
};

#endif
