/* Docking: a binary tree whose leaves are groups of tabs. */
#ifndef EDITOR_DOCK_H
#define EDITOR_DOCK_H

#include "../../../ui/controls/controls.h"
#include "../labels.h"

#include <jansson.h>

typedef struct editor editor;

#define DOCK_MAX_PANELS 16

typedef enum dock_side {
    SIDE_LEFT,
    SIDE_RIGHT,
    SIDE_TOP,
    SIDE_BOTTOM,
    SIDE_TABS,
} dock_side;

typedef struct dock_panel {
    const char *title; /* a saved layout names it by this too */
    void (*draw)(editor *e);
    dock_side home; /* where it opens, */
    float share;    /* and how much it takes there */
} dock_panel;

typedef struct dock_node {
    bool used;
    struct dock_node *parent, *halves[2]; /* a group has no halves */
    bool stacked;                         /* the first half lies above the second, and not left of it */
    float share;                          /* of the first half */
    int tabs[DOCK_MAX_PANELS], tab_count, shown;
    ui_rect rect;
} dock_node;

/* It points into itself, so it never moves. */
typedef struct dock {
    const dock_panel *panels;
    int panel_count;
    dock_node nodes[2 * DOCK_MAX_PANELS], *root; /* with every panel closed, the root is an empty group */
    bool changed;                                /* since its owner last cleared this */
} dock;

/* A group is {"tabs": [TITLE...], "shown": INDEX}, and a split {"row" or "column": [A, B], "share": NUMBER}. After a
 * failure no panel is open. */
bool dock_read(dock *d, json_t *layout);
json_t *dock_write(const dock *d);
bool dock_is_open(const dock *d, int panel);
/* Whether its tab is in front. */
bool dock_is_shown(const dock *d, int panel);
/* Brings its tab to the front. One that is closed joins another of the same home. Where none is open, it takes that
 * side of the largest. */
void dock_show(dock *d, int panel);
void dock_close(dock *d, int panel);
void dock_draw(dock *d, ui_rect rect, editor *e);

#endif
