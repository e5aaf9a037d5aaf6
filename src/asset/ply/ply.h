/* The header of a PLY file. */
#ifndef CD_ASSET_PLY_PLY_H
#define CD_ASSET_PLY_PLY_H

#include "asset/polygons/polygons.h"

typedef enum cd_ply_type {
    CD_PLY_NONE,
    CD_PLY_INT8,
    CD_PLY_UINT8,
    CD_PLY_INT16,
    CD_PLY_UINT16,
    CD_PLY_INT32,
    CD_PLY_UINT32,
    CD_PLY_FLOAT,
    CD_PLY_DOUBLE,
    CD_PLY_INT64,
    CD_PLY_UINT64,
} cd_ply_type;

/* What a property means. Those that belong together follow each other. */
typedef enum cd_ply_role {
    CD_PLY_OTHER,
    CD_PLY_X,
    CD_PLY_NX = CD_PLY_X + 3,
    CD_PLY_RED = CD_PLY_NX + 3,
    CD_PLY_ALPHA = CD_PLY_RED + 3,
    CD_PLY_OPACITY, /* of a Gaussian splat, as a logit */
    CD_PLY_SPLAT,   /* the constant terms of a Gaussian splat's spherical harmonics */
    CD_PLY_U = CD_PLY_SPLAT + 3,
    CD_PLY_END = CD_PLY_U + 2, /* of an edge */
    CD_PLY_TEXTURE = CD_PLY_END + 2,
    CD_PLY_INDICES, /* this and the next are lists */
    CD_PLY_CORNER_UVS,
    CD_PLY_ROLE_COUNT,
} cd_ply_role;

typedef struct cd_ply_property {
    cd_ply_type type;
    cd_ply_type count_type; /* CD_PLY_NONE unless it is a list */
    cd_ply_role role;
} cd_ply_property;

typedef struct cd_ply_element {
    cd_word name;
    size_t count;
    size_t first_property, property_count;
    size_t least_size;                    /* of one record, in bytes */
    cd_ply_type types[CD_PLY_ROLE_COUNT]; /* CD_PLY_NONE for a role that it lacks */
} cd_ply_element;

/* Its textures become the model's materials, in their order. */
typedef struct cd_ply_header {
    bool binary, big_endian;
    CD_ARRAY(cd_ply_element) elements;
    CD_ARRAY(cd_ply_property) properties;
} cd_ply_header;

static inline size_t cd_ply_type_get_size(cd_ply_type type) {
    return (const uint8_t[]){0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8}[type];
}

/* Leaves `text` at the data, which is long enough for the counts. */
bool cd_ply_read_header(cd_reader *reader, cd_scanner *text, cd_ply_header *header);

#endif
