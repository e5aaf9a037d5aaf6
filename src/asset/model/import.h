/* The import program, candela-import, which keeps Assimp and Draco out of the calling process: they are slow to load,
 * and a damaged file can crash or hang them. It reads its standard input, opens no file, and writes its answer to its
 * standard output. Nothing in that is trusted.
 *
 * With the argument "dae" it turns a COLLADA file into a GLB. With "draco" it decodes meshes, and all is in
 * 32-bit words, each array padded to a whole one:
 *     in:  for each mesh, a cd_draco_request, its cd_draco_attributes, and its bytes
 *     out: for each mesh, a cd_draco_answer, three indices a triangle, and the values of each attribute */
#ifndef CD_ASSET_MODEL_IMPORT_H
#define CD_ASSET_MODEL_IMPORT_H

#include <stdint.h>

#define CD_IMPORT_PROGRAM "candela-import"
/* In those GLBs, a material's maps that glTF has no place for: "opacity" and "bump". */
#define CD_SEPARATE_MAPS_EXTENSION "CANDELA_separate_maps"
/* Their list of sentences that say what is left out. */
#define CD_WARNINGS_KEY "CANDELA_warnings"

typedef struct cd_draco_request {
    uint32_t size, attribute_count;
} cd_draco_request;

typedef struct cd_draco_attribute {
    uint32_t id;
    uint32_t component, width; /* as its glTF accessor's */
} cd_draco_attribute;

typedef struct cd_draco_answer {
    uint32_t vertex_count, triangle_count;
} cd_draco_answer;

#endif
