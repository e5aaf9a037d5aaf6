/* 3D Studio's .3ds: a tree of chunks, each with a 16-bit id and a 32-bit size. Assimp is not used, since it smooths
 * flat faces, divides by the master scale, and drops the meshes that the keyframer does not list. */
#ifndef CD_ASSET_3DS_3DS_H
#define CD_ASSET_3DS_3DS_H

#include "asset/polygons/polygons.h"
#include "base/lookup.h"

/* The part of a chunk that is still to be read. */
typedef struct cd_3ds_chunk {
    uint32_t id;
    const uint8_t *at, *end;
} cd_3ds_chunk;

/* An entry of the keyframer. */
typedef struct cd_3ds_node {
    const char *object, *name; /* in the file; the name of a dummy or an instance may be NULL */
    uint32_t parent_id;
    cd_vec3 pivot;
    cd_3ds_chunk tracks[3]; /* by cd_channel_path; the id is 0 for none */
    bool hidden;
    uint32_t parent; /* or CD_NONE */
    bool is_usable;  /* it and all above it are objects with a position, and not cameras or lights */
    uint32_t index;  /* in the model, or CD_NONE */
} cd_3ds_node;

typedef struct cd_3ds_object {
    const char *name; /* in the model's arena; its mesh has the same pointer as its name */
    bool hidden;
    bool is_local; /* its nodes place it, and its vertices lie about `pivot`; else they lie where it stands */
    cd_vec3 pivot;
} cd_3ds_object;

typedef struct cd_3ds {
    cd_reader *reader;
    const uint8_t *start;
    bool failed; /* the reader's error is set, and all further reads give zeros */
    cd_polygons polygons;
    CD_ARRAY(cd_3ds_node) nodes;
    CD_ARRAY(cd_3ds_object) objects;
    struct json_t *materials, *object_numbers, *first_nodes; /* indices, by their names in the file */
    CD_ARRAY(cd_model_channel) channels;
} cd_3ds;

/* chunks.c */

/* Always false. Only the first fault is kept. */
bool cd_3ds_fail(cd_3ds *file, const cd_3ds_chunk *chunk, const char *cause);
bool cd_3ds_check_memory(cd_3ds *file, bool ok);
/* Takes the next chunk within `parent`. False at its end, or on a fault. */
bool cd_3ds_next(cd_3ds *file, cd_3ds_chunk *parent, cd_3ds_chunk *child);
/* NULL where the chunk has fewer left. */
const uint8_t *cd_3ds_take(cd_3ds *file, cd_3ds_chunk *chunk, size_t size);
uint32_t cd_3ds_take_uint16(cd_3ds *file, cd_3ds_chunk *chunk);
uint32_t cd_3ds_take_uint32(cd_3ds *file, cd_3ds_chunk *chunk);
float cd_3ds_take_float(cd_3ds *file, cd_3ds_chunk *chunk);
cd_vec3 cd_3ds_take_vector(cd_3ds *file, cd_3ds_chunk *chunk);
/* Never NULL. */
const char *cd_3ds_take_name(cd_3ds *file, cd_3ds_chunk *chunk);
/* Keeps the first index of each name. */
void cd_3ds_list_name(cd_3ds *file, struct json_t *table, const char *name, size_t index);
/* CD_NONE where the table lacks it. */
uint32_t cd_3ds_find_name(const struct json_t *table, const char *name);

/* material.c and object.c */

void cd_3ds_read_material(cd_3ds *file, cd_3ds_chunk chunk);
void cd_3ds_read_object(cd_3ds *file, cd_3ds_chunk chunk);

/* keyframer.c */

void cd_3ds_read_keyframer(cd_3ds *file, cd_3ds_chunk chunk);
/* Replaces the model's nodes, and adds its animation. */
void cd_3ds_add_nodes(cd_3ds *file);

/* tracks.c. Gives a node of the model its first key, and a channel if more follow. */
void cd_3ds_read_track(cd_3ds *file, cd_3ds_chunk track, cd_channel_path path, uint32_t node);

#endif
