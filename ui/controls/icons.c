/* Icons as strokes, so that they are sharp at any scale. */
#include "controls.h"

#include <math.h>
#include <stdlib.h>

#define MAX_POINTS 24

/* On a grid of 16. A letter starts a shape: Line, Filled polygon, or Arc (x, y, radius, and two angles in degrees). */
static const char *const shapes[ICON_COUNT] = {
    [ICON_OBJECT] = "L8 3 13 8 8 13 3 8 8 3 9 4",
    [ICON_MESH] = "L8 8 8 14.5 2.5 11.3 2.5 4.8 8 1.7 13.5 4.8 13.5 11.3 8 14.5 L2.5 4.8 8 8 13.5 4.8",
    [ICON_LIGHT] = "A8 6.5 4.3 125 415 L5.6 10 6 12 10 12 10.4 10 L6.3 14.3 9.7 14.3",
    [ICON_CAMERA] = "L10.5 7 14.5 4.5 14.5 11.5 10.5 9 L10.5 8 10.5 4 1.5 4 1.5 12 10.5 12 10.5 8",
    [ICON_SKY] = "A8 8 6 0 360 L2 8 14 8 L8 2 5.6 5 5.2 8 5.6 11 8 14 L8 2 10.4 5 10.8 8 10.4 11 8 14",
    [ICON_SETTINGS] = "L2 5 4 5 L8 5 14 5 A6 5 2 0 360 L2 11 8 11 L12 11 14 11 A10 11 2 0 360",
    [ICON_EYE] = "A8 11.5 7.5 208 332 A8 4.5 7.5 28 152 A8 8 1.8 0 360",
    [ICON_EYE_SHUT] = "A8 3 7.5 30 150 L4 9.5 3 11.5 L8 10.5 8 12.8 L12 9.5 13 11.5",
    [ICON_RIGHT] = "L6.5 4.5 10 8 6.5 11.5",
    [ICON_DOWN] = "L4.5 6.5 8 10 11.5 6.5",
    [ICON_UP] = "L3.5 7.5 8 3 12.5 7.5 L8 3 8 13.5",
    [ICON_CLOSE] = "L4.5 4.5 11.5 11.5 L11.5 4.5 4.5 11.5",
    [ICON_PLUS] = "L8 3 8 13 L3 8 13 8",
    [ICON_MINUS] = "L3 8 13 8",
    [ICON_PLAY] = "F4.5 2.5 13.5 8 4.5 13.5",
    [ICON_PAUSE] = "F4 3 7 3 7 13 4 13 F9 3 12 3 12 13 9 13",
    [ICON_REWIND] = "F3 3 5 3 5 13 3 13 F13 3 13 13 5.5 8",
    [ICON_MOVE] = "L8 2 8 14 L2 8 14 8 F8 0 11 3.5 5 3.5 F8 16 11 12.5 5 12.5 F0 8 3.5 5 3.5 11 F16 8 12.5 5 12.5 11",
    [ICON_ROTATE] = "A8 8 5.7 25 320 F14.6 1.6 14.6 6.8 9.4 6.8",
    [ICON_SCALE] = "L2 10 2 7.5 8.5 7.5 8.5 14 2 14 2 10 L7 9 13 3 F9.5 1.5 14.5 1.5 14.5 6.5",
    [ICON_FRAME] = "L2 6 2 2 6 2 L10 2 14 2 14 6 L14 10 14 14 10 14 L6 14 2 14 2 10 A8 8 2 0 360",
    [ICON_GRID] = "L5.5 2 5.5 14 L10.5 2 10.5 14 L2 5.5 14 5.5 L2 10.5 14 10.5",
    [ICON_FOLDER] = "F1.5 3 6 3 8 5.5 1.5 5.5 F1.5 4.7 14.5 4.7 14.5 13 1.5 13",
    [ICON_FILE] = "L9 1.5 3.5 1.5 3.5 14.5 12.5 14.5 12.5 5 9 1.5 9 5 12.5 5",
    [ICON_STOP] = "F3.5 3.5 12.5 3.5 12.5 12.5 3.5 12.5",
    [ICON_STEP] = "F3 3 10.5 8 3 13 F11 3 13 3 13 13 11 13",
    [ICON_SELECT] = "L5 13 2 13 2 10 L2 5 2 2 5 2 L10 2 13 2 13 5 F7 7 15.5 10.5 10.5 15.5",
    [ICON_MAGNET] = "A8 8 5.5 0 180 A8 8 2 0 180 L2.5 8 2.5 2.5 6 2.5 6 8 L10 8 10 2.5 13.5 2.5 13.5 8",
    [ICON_PREFAB] = "F8 1.2 13.6 4.3 8 7.4 2.4 4.3 F2 5.4 7.4 8.4 7.4 14.8 2 11.7 F14 5.4 14 11.7 8.6 14.8 8.6 8.4",
    [ICON_IMAGE] = "L2 8 2 3 14 3 14 13 2 13 2 8 L2 11.5 6 7.5 10 11.5 12 9.5 14 11.5 A10.5 6 1 0 360",
    [ICON_MATERIAL] = "A8 8 6 0 360 A8 8 3.5 190 270",
    [ICON_FONT] = "L3 14 8 2 13 14 L4.8 10 11.2 10",
    [ICON_SPARKS] = "L6 5 6 14 L1.5 9.5 10.5 9.5 L12 1.5 12 6.5 L9.5 4 14.5 4 A13 13 0.7 0 360",
    [ICON_WARNING] = "L8 13.8 1.5 13.8 8 2 14.5 13.8 8 13.8 L8 6 8 10 L8 11.2 8 12.4",
    [ICON_REVERT] = "A8.5 9 4.5 270 450 L8.5 4.5 4 4.5 L8.5 13.5 4.5 13.5 F1.5 4.5 5.5 1.3 5.5 7.7",
};

static int trace_arc(const float *arc, ui_point *points) {
    for (int i = 0; i < MAX_POINTS; i++) {
        float angle = (arc[3] + (arc[4] - arc[3]) * (float)i / (MAX_POINTS - 1)) * (float)CD_PI / 180;
        points[i] = (ui_point){arc[0] + arc[2] * cosf(angle), arc[1] + arc[2] * sinf(angle)};
    }
    return MAX_POINTS;
}

void draw_large_icon(icon which, ui_rect rect, float scale, uint32_t color) {
    ui_point corner = {roundf(get_middle(rect).x) - 8 * scale, roundf(get_middle(rect).y) - 8 * scale};
    for (const char *at = shapes[which]; *at;) {
        char kind = *at++;
        float numbers[2 * MAX_POINTS] = {0};
        int count = 0;
        for (char *end; *at && *at < 'A'; at = end + (*end == ' '))
            numbers[count++] = strtof(at, &end);
        ui_point points[MAX_POINTS];
        for (int i = 0; i < MAX_POINTS; i++)
            points[i] = (ui_point){numbers[2 * i], numbers[2 * i + 1]};
        count = kind == 'A' ? trace_arc(numbers, points) : count / 2;
        for (int i = 0; i < count; i++)
            points[i] = (ui_point){corner.x + scale * points[i].x, corner.y + scale * points[i].y};
        if (kind == 'F')
            ui_fill_polygon(points, count, color);
        else
            ui_draw_lines(points, count, color, 1.3f * sqrtf(scale));
    }
}

void draw_icon(icon which, ui_rect rect, uint32_t color) {
    draw_large_icon(which, rect, 1, color);
}
