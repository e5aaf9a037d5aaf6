/* A small glTF document that uses most of the format, to be changed a field at a time. */
#ifndef TESTS_ASSET_SAMPLE_H
#define TESTS_ASSET_SAMPLE_H

#include "asset/model.h"
#include "support/support.h"

#include <jansson.h>

/* Node 0 "square" holds mesh 0: a unit square facing +Z, with accessors 0 (POSITION), 1 (NORMAL), 2 (TEXCOORD_0) and
 * 3 (indices), and material 0, whose base colour is image 0, of one red pixel. Accessor n has buffer view n. */
typedef struct sample {
    json_t *root;
    CD_ARRAY(uint8_t) binary;
} sample;

enum {
    GL_BYTE = 5120,
    GL_UBYTE,
    GL_SHORT,
    GL_USHORT,
    GL_UINT = 5125,
    GL_FLOAT
};

sample sample_create(void);
/* Adds skin 0 on nodes 1 and 2, a sparse morph target, animation 0, a normal map, and node 3 with a camera and a light.
 */
sample sample_create_rich(void);
void sample_free(sample *file);

/* `path` is such as "meshes/0/name", and ends in "-" to append. `format` gives JSON with ' for ", or is NULL to
 * remove the field. */
void sample_set(sample *file, const char *path, const char *format, ...) __attribute__((format(printf, 3, 4)));
int sample_add_view(sample *file, const void *data, size_t size);
int sample_add_accessor(sample *file, const void *data, size_t size, int component, const char *type, int count);

/* Writes "model.glb", and gives its path. */
const char *sample_save(sample *file);
/* These three free the sample. */
cd_model_data *sample_try(sample *file, cd_error *error);
cd_model_data *sample_load(sample *file);
void sample_refuse(sample *file, cd_error_code code, const char *words);

/* Asserts all that asset/model.h and asset/layout.h promise. */
void check_model(const cd_model_data *model);
void check_geometry(const cd_geometry *geometry);

/* The geometry's vertex at each corner of each triangle. The caller frees it. */
uint32_t *list_corners(const cd_geometry *geometry);
cd_vec3 get_position(const cd_geometry *geometry, uint32_t vertex);
/* The first vertex at a position. */
uint32_t find_vertex(const cd_geometry *geometry, double x, double y);
cd_vec3 unpack_direction(uint32_t packed);

#endif
