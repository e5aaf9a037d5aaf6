/* What is measured of the scene's frames. A frame's time runs from its submission to its picture being on the host. */
#include "editor.h"

#define SMOOTHING 0.2 /* the weight of the newest frame */

void performance_add_frame(performance *p, double seconds) {
    double ms = 1000 * seconds;
    bool alike = ms < 3 * p->smooth_ms && ms > p->smooth_ms / 3; /* a new size or a compiled shader starts anew */
    p->smooth_ms = alike ? p->smooth_ms + SMOOTHING * (ms - p->smooth_ms) : ms;
    p->times[p->frame_count++ % PLOTTED_FRAMES] = (float)ms;
}

void performance_log(editor *e) {
    performance *p = &e->performance;
    const cd_picture *picture = get_measured_view(e)->picture;
    double now = cd_system_get_seconds();
    if (p->interval <= 0 || !picture) {
        p->logged_at = now;
        return;
    }
    if (now - p->logged_at >= p->interval) {
        char triangles[16], memory[24];
        format_count(triangles, sizeof triangles, picture->stats.triangles.drawn);
        format_bytes(memory, sizeof memory, picture->stats.gpu_bytes);
        log_message(e, CD_LOG_DEBUG, "%.1f ms a frame, %.1f fps; %.0f frames in %.0f s; %s triangles; %s on the device",
                    p->smooth_ms, 1000 / p->smooth_ms, (double)(p->frame_count - p->logged_count), now - p->logged_at,
                    triangles, memory);
        p->logged_at = now;
        p->logged_count = p->frame_count;
    }
    wake_within(e, p->logged_at + p->interval - now);
}

void performance_forget(performance *p) {
    free(p->graph);
    free(p->memory);
    p->graph = NULL;
    p->memory = NULL;
}

void performance_refresh(editor *e) {
    performance *p = &e->performance;
    if (e->views.flight.world || e->views.last != get_measured_view(e) || !get_measured_view(e)->picture ||
        p->reported_count == p->frame_count)
        return;
    performance_forget(p);
    p->graph = cd_engine_report_frame(e->document->engine, NULL);
    p->memory = cd_engine_report_memory(e->document->engine, NULL);
    p->reported_count = p->frame_count;
}
