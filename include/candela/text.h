/* Text: its style, its layout, and a component that puts it in the world. FreeType, HarfBuzz and FriBidi are loaded
 * when text is first used. Text is UTF-8, and each invalid byte shows as U+FFFD, the replacement character. */
#ifndef CANDELA_TEXT_H
#define CANDELA_TEXT_H

#include <candela/component.h>

typedef enum cd_align {
    CD_ALIGN_LEFT,
    CD_ALIGN_CENTER,
    CD_ALIGN_RIGHT,
} cd_align;

/* A zeroed style, or NULL, is white text of 16 points in the default font. */
typedef struct cd_text_style {
    float size;     /* of an em, in points */
    uint32_t color; /* 0xRRGGBBAA, in sRGB; 0 takes white */
    cd_font font;
    /* Of cd_font. A character comes from the first font that has it: `font`, these, then the default ones, which are
     * IBM Plex Sans and DejaVu Sans. */
    cd_list fallbacks;
    float width; /* lines wrap to fit in it; 0 breaks them only at "\n" */
    /* Lines are aligned within `width`. With no width, they begin at the text's x, are centred on it, or end there. */
    cd_align align;
    float line_spacing; /* multiplies the height of a line; 0 takes 1 */
} cd_text_style;

typedef struct cd_glyph {
    uint32_t index;  /* in its font */
    uint32_t font;   /* its place among the style's fonts that are not zero, which the two default ones follow */
    uint32_t offset; /* of its first character in the text, in bytes */
    float x, y;      /* of its origin on the baseline, from the text's place, right and down */
} cd_glyph;

typedef struct cd_text_layout {
    float width, height; /* of the widest line, and of all the lines */
    uint32_t line_count, glyph_count;
    const cd_glyph *glyphs; /* line by line, from left to right */
    float baseline;         /* of the first line, below the text's place */
} cd_text_layout;

/* Shapes, wraps and measures text as it would be drawn. It waits for the fonts. Release the result with free(). */
CD_API cd_text_layout *cd_text_lay_out(cd_assets *assets, const char *text, const cd_text_style *style,
                                       cd_error *error);

/* Text as pixels. Its top left corner lies `left` pixels right of the text's place, and `top` below its first baseline.
 */
typedef struct cd_text_bitmap {
    int32_t left, top;
    uint32_t width, height;
    float advance;           /* the width of its layout */
    const uint8_t *coverage; /* a byte for each pixel, top row first */
} cd_text_bitmap;

/* Draws text on the host, for a UI of your own, with a point as one pixel. Release the result with free(). */
CD_API cd_text_bitmap *cd_text_rasterise(cd_assets *assets, const char *text, const cd_text_style *style,
                                         cd_error *error);

/* Text in its object's XY plane, which reads from the +Z side. It is centred on the object vertically, and placed by
 * `align` horizontally. It is drawn as a blended mesh, so other things hide it, and fog dims it. */
typedef struct cd_text {
    char text[1024];
    float size;     /* of an em, in metres; 0.25 by default */
    cd_color color; /* white by default */
    cd_font font;   /* this group is as in cd_text_style, in metres */
    cd_list fallbacks;
    float width;
    cd_align align; /* centred in the defaults */
    float line_spacing;
    bool lit;       /* it takes light and casts shadows, where it would show its colour as it is */
    bool billboard; /* each late update turns its object to face the world's default camera */
} cd_text;

CD_API const cd_component_type cd_text_type;
CD_API cd_text cd_text_defaults(void);

#endif
