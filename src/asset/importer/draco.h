/* The bridge to Draco. */
#ifndef CD_ASSET_IMPORTER_DRACO_H
#define CD_ASSET_IMPORTER_DRACO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the answers to all requests, or else nothing, and gives the reason. */
const char *decode_draco(const uint8_t *requests, size_t size);

#ifdef __cplusplus
}
#endif
#endif
