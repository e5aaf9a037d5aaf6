/* The line round the selection, from the picture's ids. It is stamped along the edge, so its cost is the edge's. */
#include "scene.h"

#include <math.h>

#define MAX_REACH 8

/* A flag for each object's number, up to `*count`. */
static bool *list_selected(document *doc, uint32_t *count) {
    const object_list *tops = get_selected_tops(doc);
    ARRAY(bool) flags = {0};
    bool ok = RESERVE(&flags, 1);
    for (size_t i = 0; i < tops->count; i++) {
        for (cd_object each = tops->items[i]; ok && each.id;
             each = cd_object_get_next(doc->world, each, tops->items[i])) {
            uint32_t number = cd_object_get_number(doc->world, each);
            if ((ok = RESERVE(&flags, number + 1)))
                flags.items[number] = true;
        }
    }
    *count = (uint32_t)flags.capacity;
    return flags.items;
}

typedef struct canvas {
    uint32_t *words;
    const bool *inside;
    int width, height, reach;
    uint8_t stamp[2 * MAX_REACH + 1][2 * MAX_REACH + 1];
} canvas;

static void press_stamp(const canvas *c, int x, int y) {
    for (int row = y - c->reach; row <= y + c->reach; row++) {
        for (int column = x - c->reach; row >= 0 && row < c->height && column <= x + c->reach; column++) {
            size_t at = (size_t)row * c->width + column;
            uint8_t coverage = c->stamp[row - y + c->reach][column - x + c->reach];
            if (column >= 0 && column < c->width && !c->inside[at] && coverage > (c->words[at] & 255))
                c->words[at] = (c->words[at] & ~255U) | coverage;
        }
    }
}

static void draw_outline(canvas *c, size_t size, double radius) {
    c->reach = (int)fmin(ceil(radius), MAX_REACH);
    for (int y = -c->reach; y <= c->reach; y++)
        for (int x = -c->reach; x <= c->reach; x++)
            c->stamp[y + c->reach][x + c->reach] = (uint8_t)(255 * fmin(fmax(radius + 0.8 - hypot(x, y), 0), 1));
    const bool *inside = c->inside;
    for (size_t at = 0, width = c->width; at < size; at++) {
        bool edge = inside[at] && ((at >= width && !inside[at - width]) || (at + width < size && !inside[at + width]) ||
                                   (at > 0 && !inside[at - 1] && at % width > 0) ||
                                   (at + 1 < size && !inside[at + 1] && at % width < width - 1));
        if (edge)
            press_stamp(c, (int)(at % width), (int)(at / width));
    }
}

uint32_t *pack_depth_outline(document *doc, const cd_picture *pickable, double radius) {
    size_t size = (size_t)pickable->width * pickable->height;
    const uint32_t *ids = pickable->pixels[CD_OUTPUT_ID], *depth_bits = pickable->pixels[CD_OUTPUT_DEPTH];
    uint32_t count, *words = malloc(size * sizeof *words);
    bool *flags = list_selected(doc, &count), *inside = calloc(size, sizeof *inside);
    bool ok = words && flags && inside;
    for (size_t i = 0; ok && i < size; i++) {
        words[i] = depth_bits[i] & ~255U;
        inside[i] = ids[i] < count && flags[ids[i]];
    }
    if (ok && doc->selected.id)
        draw_outline(&(canvas){words, inside, (int)pickable->width, (int)pickable->height}, size, fmax(radius, 0.8));
    free(flags);
    free(inside);
    if (ok)
        return words;
    free(words);
    return NULL;
}
