/* Animation curves, each of one number. Times are in the file's ticks, which doubles hold exactly. */
#ifndef CD_ASSET_FBX_CURVE_H
#define CD_ASSET_FBX_CURVE_H

#include "asset/fbx/fbx.h"

#define CD_FBX_LATEST 9007199254740992.0 /* 2^53 ticks, or 54 hours; later keys are moved there */

/* How a curve gets from a key to the next. */
typedef enum cd_fbx_span {
    CD_FBX_LINEAR,
    CD_FBX_CUBIC,
    CD_FBX_HOLD,
    CD_FBX_HOLD_NEXT,
} cd_fbx_span;

/* A Bézier handle: its slope in units a second, and its length as a share of the time to the neighbouring key. */
typedef struct cd_fbx_handle {
    float slope, weight;
} cd_fbx_handle;

typedef struct cd_fbx_key {
    double time;
    float value;
    uint8_t span; /* a cd_fbx_span */
    bool bulges;  /* that span strays far from a straight line, for the range of the curve */
    cd_fbx_handle left, right;
} cd_fbx_key;

/* The letters of an extension's type. Any other holds the last value. */
enum {
    CD_FBX_REPEAT = 'R',
    CD_FBX_REPEAT_WITH_OFFSET = 'A',
    CD_FBX_MIRROR = 'M',
    CD_FBX_KEEP_SLOPE = 'K',
};

/* What a curve does beyond its keys. */
typedef struct cd_fbx_extension {
    char type;
    double cycles; /* after which it holds */
} cd_fbx_extension;

typedef struct cd_fbx_curve {
    cd_fbx_key *keys; /* their times never go back */
    size_t count;     /* at least 1 */
    double ticks;     /* in a second */
    cd_fbx_extension before, after;
    bool constant, jumps; /* it never changes; it has steps */
} cd_fbx_curve;

/* Gives a property the values and the curves of a curve node. */
void cd_fbx_bind(cd_fbx *fbx, const cd_fbx_object *curve_node, cd_fbx_property *property);
/* `hint` remembers the last key that was found, and starts as 0. */
double cd_fbx_curve_evaluate(const cd_fbx_curve *curve, double time, size_t *hint);
/* Whether the span that holds a time bulges. Where the curve repeats, any may. */
bool cd_fbx_curve_bulges(const cd_fbx_curve *curve, double time, size_t *hint);
bool cd_fbx_extension_repeats(cd_fbx_extension extension);

#endif
