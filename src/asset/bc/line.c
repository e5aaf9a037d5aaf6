#include "asset/bc/bc.h"

#include <math.h>

#define POWER_ITERATIONS 3

static float dot(const float a[4], const float b[4]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

static void normalize(const float from[4], float to[4]) {
    float length = sqrtf(dot(from, from)), scale = length > 0 ? 1 / length : 0;
    for (int c = 0; c < 4; c++)
        to[c] = from[c] * scale;
}

void cd_line_fit_ends(cd_line_fit *fit) {
    float mean[4] = {0}, offsets[16][4], axis[4];
    for (int i = 0; i < 16; i++)
        for (int c = 0; c < 4; c++)
            mean[c] += fit->points[i][c] / 16;
    int farthest = 0;
    for (int i = 0; i < 16; i++) {
        for (int c = 0; c < 4; c++)
            offsets[i][c] = fit->points[i][c] - mean[c];
        farthest = dot(offsets[i], offsets[i]) > dot(offsets[farthest], offsets[farthest]) ? i : farthest;
    }
    normalize(offsets[farthest], axis);
    for (int round = 0; round < POWER_ITERATIONS; round++) {
        float sum[4] = {0};
        for (int i = 0; i < 16; i++) {
            float along = dot(offsets[i], axis);
            for (int c = 0; c < 4; c++)
                sum[c] += along * offsets[i][c];
        }
        normalize(sum, axis);
    }
    float low = 0, high = 0;
    for (int i = 0; i < 16; i++) {
        float along = dot(offsets[i], axis);
        low = CD_MIN(low, along);
        high = CD_MAX(high, along);
    }
    bool reversed = 2 * dot(offsets[0], axis) > low + high;
    for (int c = 0; c < 4; c++) {
        fit->ends[reversed][c] = mean[c] + low * axis[c];
        fit->ends[!reversed][c] = mean[c] + high * axis[c];
    }
}

uint32_t cd_line_fit_find_step(const cd_line_fit *fit, int point, uint32_t steps) {
    float span[4], offset[4];
    for (int c = 0; c < 4; c++) {
        span[c] = fit->ends[1][c] - fit->ends[0][c];
        offset[c] = fit->points[point][c] - fit->ends[0][c];
    }
    float along = dot(offset, span), whole = dot(span, span);
    return along <= 0 ? 0 : along >= whole ? steps : (uint32_t)lrintf(along / whole * (float)steps);
}
