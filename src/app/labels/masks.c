/* From the device's strips of bits to runs, and from runs to pixels. */
#include "app/labels/labels.h"

#include <stdlib.h>
#include <string.h>

static int compare_strips(const void *left, const void *right) {
    const cd_mask_strip *a = left, *b = right;
    uint64_t first = (uint64_t)(a->instance / 2) << 32 | a->place,
             second = (uint64_t)(b->instance / 2) << 32 | b->place;
    return (first > second) - (first < second);
}

void cd_mask_strips_sort(cd_mask_strips *strips) {
    if (strips->count > 0)
        qsort(strips->items, strips->count, sizeof *strips->items, compare_strips);
}

typedef struct building {
    CD_ARRAY(uint32_t) runs;
    uint32_t end; /* of the last run, in pixels down the columns */
    uint32_t area;
    uint32_t left, top, right, bottom; /* the last two lie just outside */
} building;

static bool add_run(building *b, uint32_t x, uint32_t y, uint32_t length, uint32_t height) {
    uint32_t start = x * height + y;
    if (b->runs.count > 0 && start == b->end)
        b->runs.items[b->runs.count - 1] += length;
    else if (!cd_array_push(&b->runs, start - b->end) || !cd_array_push(&b->runs, length))
        return false;
    b->end = start + length;
    b->area += length;
    b->left = CD_MIN(b->left, x);
    b->top = CD_MIN(b->top, y);
    b->right = x + 1;
    b->bottom = CD_MAX(b->bottom, y + length);
    return true;
}

static bool add_bits(building *b, uint32_t place, uint32_t bits, uint32_t height) {
    uint32_t x = place >> 16, y = place & UINT16_MAX;
    if (bits == UINT32_MAX)
        return add_run(b, x, y, CD_STRIP_PIXELS, height);
    while (bits != 0) {
        uint32_t length = 0;
        for (; !(bits & 1); bits >>= 1)
            y++;
        for (; bits & 1; bits >>= 1)
            length++;
        if (!add_run(b, x, y, length, height))
            return false;
        y += length;
    }
    return true;
}

bool cd_mask_make(cd_mask *mask, const cd_mask_strip *strips, size_t count, bool visible, uint32_t width,
                  uint32_t height, cd_arena *arena) {
    building b = {.left = width, .top = height};
    bool ok = true;
    for (size_t i = 0; ok && i < count;) {
        uint32_t place = strips[i].place, bits = 0;
        for (; i < count && strips[i].place == place; i++)
            bits |= !visible || strips[i].instance % 2 ? strips[i].bits : 0;
        ok = add_bits(&b, place, bits, height);
    }
    ok = ok && (b.end == width * height || cd_array_push(&b.runs, width * height - b.end));
    uint32_t *runs = ok && b.runs.items ? cd_arena_allocate(arena, b.runs.count, sizeof *runs) : NULL;
    if (runs) {
        *mask = b.area > 0 ? (cd_mask){b.left, b.top, b.right - b.left, b.bottom - b.top, b.area} : (cd_mask){0};
        mask->runs = memcpy(runs, b.runs.items, b.runs.count * sizeof *runs);
        mask->run_count = (uint32_t)b.runs.count;
    }
    free(b.runs.items);
    return runs != NULL;
}

void cd_mask_fill(const cd_mask *mask, uint32_t width, uint32_t height, uint8_t inside, uint8_t *pixels) {
    if (!mask || !pixels || height == 0)
        return;
    memset(pixels, 0, (size_t)width * height);
    uint64_t start = 0;
    for (uint32_t i = 0; i < mask->run_count; start += mask->runs[i++]) {
        uint64_t x = start / height, y = start % height;
        for (uint32_t left = i % 2 ? mask->runs[i] : 0; left > 0 && x < width; left--) {
            pixels[y * width + x] = inside;
            x += ++y == height;
            y = y == height ? 0 : y;
        }
    }
}
