/* Little-endian numbers at any alignment. */
#ifndef CD_BASE_BYTES_H
#define CD_BASE_BYTES_H

#include <stdint.h>

static inline uint32_t cd_bytes_get_uint16(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t cd_bytes_get_uint32(const uint8_t *bytes) {
    return cd_bytes_get_uint16(bytes) | cd_bytes_get_uint16(bytes + 2) << 16;
}

#endif
