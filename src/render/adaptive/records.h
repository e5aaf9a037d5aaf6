/* What adaptive sampling keeps for each quad of 2 by 2 pixels. */
#ifndef CD_RENDER_ADAPTIVE_RECORDS_H
#define CD_RENDER_ADAPTIVE_RECORDS_H

/* A subgroup selects among a block of quads. On a CPU it takes a square tile of blocks, which fills its lanes better.
 */
#define CD_BLOCK_COLUMNS 4
#define CD_TILE_BLOCKS 4

/* What a quad shows, where that is several things, or a sharp reflection. Such a quad never stops. */
#define CD_QUAD_MIXED 0xffffffffu

/* In units of 16 bytes. The first has the quad's mean tone as half floats, the variance of its pixels' samples, and the
 * square of the contrast among its pixels. The other two have each pixel's mean tone. */
#define CD_TONE_QUADS 3

#endif
