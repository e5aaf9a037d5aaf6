/* An independent check of planned frames against Vulkan's rules of synchronisation. It shares no logic with the
 * planner: it lists every access, builds the whole happens-before relation, and tests every conflicting pair. */
#ifndef TESTS_HAZARDS_H
#define TESTS_HAZARDS_H

#include "graph/internal.h"
#include "graph/random_frame.h"

#define MAX_LINKS 128
#define MAX_EVENTS 1024
#define NO_LINK UINT32_MAX

/* A barrier or a semaphore wait. It orders stages of one queue before a time with stages of one queue after a time. */
typedef struct sync_link {
    cd_queue from, to;
    uint32_t until, since;
    uint32_t wait, flush, before;
    bool planned;   /* or else it is the wait that starts each frame's second queue */
    bool essential; /* plain to see: nothing else could do its work */
} sync_link;

/* One stage's reading or writing of memory, a change of layout, or the host's look at a finished frame. */
typedef struct memory_event {
    uint32_t frame, resource, parts;
    uint32_t block;
    uint64_t start, end; /* bytes, where the resource is transient */
    cd_queue queue;
    uint32_t time, stage;
    bool writes;
    uint32_t link; /* that makes the change of layout */
} memory_event;

/* Zeroed, it holds no frames; free(timeline.conflicts.items) ends it. */
typedef struct timeline {
    uint32_t frame_count, time;
    sync_link links[MAX_LINKS];
    uint32_t link_count;
    memory_event events[MAX_EVENTS];
    uint32_t event_count;
    CD_ARRAY(uint32_t) conflicts; /* pairs of events, as earlier * MAX_EVENTS + later */
} timeline;

/* Adds a compiled frame. Fails the test where a layout is wrong, or two live resources overlap. */
void timeline_add_frame(timeline *line, const model_frame *frame, const cd_graph *graph);
/* Whether every conflict is ordered, without one link or with all (NO_LINK). */
bool timeline_is_safe(const timeline *line, uint32_t removed);

#endif
