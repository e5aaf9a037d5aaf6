/* One block of each of BC1 to BC7, from the S3TC, RGTC and BPTC chapters of the Khronos Data Format specification. Its
 * 16 texels are in rows, from the top. The encoders make only the mips that a file lacks, so they are quick and
 * simple: each fits one line to the block. */
#ifndef CD_ASSET_BC_BC_H
#define CD_ASSET_BC_BC_H

#include "base/memory.h"

typedef union cd_tile {
    uint8_t bytes[16][4];
    float floats[16][4]; /* for BC6H */
} cd_tile;

/* s3tc.c. BC4 is grey, and BC5 has no blue. */

void cd_bc1_decode(const uint8_t *block, cd_tile *tile);
void cd_bc2_decode(const uint8_t *block, cd_tile *tile);
void cd_bc3_decode(const uint8_t *block, cd_tile *tile);
void cd_bc4_decode(const uint8_t *block, cd_tile *tile);
void cd_bc5_decode(const uint8_t *block, cd_tile *tile);
void cd_bc1_encode(const cd_tile *tile, uint8_t *block);
void cd_bc2_encode(const cd_tile *tile, uint8_t *block);
void cd_bc3_encode(const cd_tile *tile, uint8_t *block);
void cd_bc4_encode(const cd_tile *tile, uint8_t *block);
void cd_bc5_encode(const cd_tile *tile, uint8_t *block);
/* Rewrites signed blocks of BC4 or BC5 as unsigned ones, with -1 at 0. */
void cd_rgtc_remove_signs(uint8_t *blocks, size_t size);

/* bc6h.c and bc7.c. Negative values become 0. */

void cd_bc6h_decode(const uint8_t *block, cd_tile *tile);
void cd_bc6h_decode_signed(const uint8_t *block, cd_tile *tile);
void cd_bc7_decode(const uint8_t *block, cd_tile *tile);
void cd_bc6h_encode(const cd_tile *tile, uint8_t *block);
void cd_bc6h_encode_signed(const cd_tile *tile, uint8_t *block);
void cd_bc7_encode(const cd_tile *tile, uint8_t *block);

/* line.c */

/* Points of up to four channels, of which the others are 0, and the ends of a segment among them. */
typedef struct cd_line_fit {
    float points[16][4];
    float ends[2][4];
} cd_line_fit;

/* Lays the ends along the points' principal axis. The first point is nearer to the first end. */
void cd_line_fit_ends(cd_line_fit *fit);
/* Which of `steps` + 1 even places from one end to the other is nearest to a point. */
uint32_t cd_line_fit_find_step(const cd_line_fit *fit, int point, uint32_t steps);

#endif
