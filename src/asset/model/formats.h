/* Tells the formats of models apart. */
#ifndef CD_ASSET_MODEL_FORMATS_H
#define CD_ASSET_MODEL_FORMATS_H

#include "base/error.h"
#include "base/os/file.h"

typedef enum cd_model_format {
    CD_MODEL_GLTF,
    CD_MODEL_OBJ,
    CD_MODEL_PLY,
    CD_MODEL_STL,
    CD_MODEL_OFF,
    CD_MODEL_FBX,
    CD_MODEL_COLLADA,
    CD_MODEL_3DS,
    CD_MODEL_ARCHIVE, /* 3MF or ZAE */
    CD_MODEL_UNKNOWN,
} cd_model_format;

cd_model_format cd_model_recognise(const char *path, const cd_bytes *content);
/* Names a format that is known and not read, and says how to convert it. Always false. */
bool cd_model_refuse(const char *path, const cd_bytes *content, cd_error *error);

#endif
