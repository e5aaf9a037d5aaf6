/* What cd_model_data_read shares with the reader of each format. */
#ifndef CD_ASSET_READER_H
#define CD_ASSET_READER_H

#include "asset/model.h"
#include "base/error.h"
#include "base/os/file.h"

/* Adds "PATH: sentence" to the model's warnings. False where memory runs out. */
bool cd_model_data_warn(cd_model_data *model, const char *path, const char *sentence);

/* Fills an empty model from the content of the file at `path`. Errors do not name the file. */
bool cd_gltf_read(cd_model_data *model, const char *path, const cd_bytes *content, const cd_read_options *options,
                  cd_error *error);

#endif
