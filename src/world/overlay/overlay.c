/* How long drawings last. */
#include "world/overlay/overlay.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

cd_overlay *cd_world_get_overlay(cd_world *world) {
    if (world && !world->overlay)
        world->overlay = calloc(1, sizeof *world->overlay);
    return world ? world->overlay : NULL;
}

void cd_overlay_fail(cd_overlay *overlay, const char *call, const cd_error *error) {
    if (overlay->failure.code == CD_OK)
        cd_error_set(&overlay->failure, error->code, "%s: %s", call, error->message);
}

bool cd_overlay_check_finite(cd_overlay *overlay, const char *call, double sum) {
    if (overlay && !isfinite(sum))
        cd_overlay_fail(overlay, call, &(cd_error){CD_ERROR_ARGUMENT, "its numbers must be finite"});
    return overlay && isfinite(sum);
}

static void drop_first(cd_drawings *drawings, size_t figures, size_t segments) {
    for (size_t i = 0; i < figures; i++)
        cd_shared_release(drawings->figures.items[i].content);
    drawings->figures.count -= figures;
    drawings->segments.count -= segments;
    if (figures > 0)
        memmove(drawings->figures.items, drawings->figures.items + figures,
                drawings->figures.count * sizeof(cd_figure));
    if (segments > 0)
        memmove(drawings->segments.items, drawings->segments.items + segments,
                drawings->segments.count * sizeof(cd_debug_segment));
}

void cd_drawings_clear(cd_drawings *drawings) {
    drop_first(drawings, drawings->figures.count, drawings->segments.count);
}

void cd_drawings_free(cd_drawings *drawings) {
    cd_drawings_clear(drawings);
    free(drawings->figures.items);
    free(drawings->segments.items);
}

void cd_overlay_forget_layouts(cd_overlay *overlay) {
    for (size_t i = 0; i < overlay->layouts.capacity; i++) // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses
        free((void *)(uintptr_t)overlay->layouts.entries[i].value);
    free(overlay->layouts.entries);
    overlay->layouts = (cd_lookup){0};
    overlay->cached_glyphs = 0;
}

void cd_overlay_destroy(cd_overlay *overlay) {
    if (!overlay)
        return;
    cd_drawings_free(&overlay->drawn);
    cd_overlay_forget_layouts(overlay);
    free(overlay->timed.items);
    free(overlay->clips.items);
    free(overlay);
}

void cd_overlay_begin_update(cd_overlay *overlay, double time) {
    if (!overlay)
        return;
    drop_first(&overlay->drawn, overlay->old_figures, overlay->old_segments);
    overlay->old_figures = overlay->old_segments = 0;
    size_t kept = 0;
    for (size_t i = 0; i < overlay->timed.count; i++)
        if (overlay->timed.items[i].until >= time)
            overlay->timed.items[kept++] = overlay->timed.items[i];
    overlay->timed.count = kept;
}

void cd_overlay_end_update(cd_overlay *overlay) {
    if (!overlay)
        return;
    overlay->old_figures = overlay->drawn.figures.count;
    overlay->old_segments = overlay->drawn.segments.count;
    overlay->clips.count = 0;
}

static bool copy_drawings(const cd_drawings *from, cd_drawings *to) {
    bool ok = true;
    for (size_t i = 0; ok && i < from->figures.count; i++)
        if ((ok = cd_array_push(&to->figures, from->figures.items[i])))
            cd_shared_retain(from->figures.items[i].content);
    for (size_t i = 0; ok && i < from->segments.count; i++)
        ok = cd_array_push(&to->segments, from->segments.items[i]);
    return ok;
}

bool cd_overlay_take(cd_overlay *overlay, bool keeps, cd_drawings *drawings, cd_error *error) {
    if (!overlay)
        return true;
    if (keeps && !copy_drawings(&overlay->drawn, drawings))
        return cd_fail_memory(error);
    if (!keeps) {
        cd_drawings empty = *drawings;
        *drawings = overlay->drawn;
        overlay->drawn = empty;
        overlay->old_figures = overlay->old_segments = overlay->clips.count = 0;
    }
    cd_error failure = overlay->failure;
    overlay->failure.code = CD_OK;
    for (size_t i = 0; i < overlay->timed.count; i++)
        if (!cd_array_push(&drawings->segments, overlay->timed.items[i]))
            return cd_fail_memory(error);
    return failure.code == CD_OK || cd_fail(error, failure.code, "%s", failure.message);
}

void cd_world_set_overlay_scale(cd_world *world, double scale) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    if (cd_overlay_check_finite(overlay, __func__, scale))
        overlay->scale = scale;
}

double cd_world_get_overlay_scale(const cd_world *world) {
    double given = world && world->overlay ? world->overlay->scale : 0, shown = cd_world_get_input(world)->scale;
    return given > 0 ? given : shown > 0 ? shown : 1;
}
