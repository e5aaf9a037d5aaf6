/* What the overlay's C and GLSL share. All of a picture's figures go to the device as one array of words: their
 * records and the glyphs' bitmaps, then a list of figures for each tile, then the tiles that have any. */
#ifndef CD_RENDER_OVERLAY_RECORDS_H
#define CD_RENDER_OVERLAY_RECORDS_H

#define CD_OVERLAY_TILE 16
#define CD_TILE_WORDS 3 /* its corner, and the start and the end of its list */

/* The words of a figure's record. A corner is x, and y << 16. */
#define CD_FIGURE_WORD_KIND 0 /* a cd_figure_kind */
#define CD_FIGURE_WORD_COLOR 1
#define CD_FIGURE_WORD_LOW 2  /* the corner of the first pixel that it may cover */
#define CD_FIGURE_WORD_HIGH 3 /* and that of the last */
/* Then, for a glyph: the byte of its bitmap for the first of those pixels, and the bytes in a row. For a rectangle or
 * a line: the numbers of its cd_figure. For the others: */
#define CD_FIGURE_WORD_TEXTURE 4 /* a cd_texture_record */
#define CD_FIGURE_WORD_LEVEL 9
#define CD_FIGURE_WORD_NUMBERS 10 /* which a triangle follows with its two other colours */

#endif
