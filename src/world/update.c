/* The frame of logic: its phases, its fixed steps, and the clock. */
#include "base/error.h"
#include "world/collision/collision.h"
#include "world/overlay/overlay.h"
#include "world/particles.h"

#include <math.h>

#define STEP_SLACK 1e-9     /* of a fixed step, so that frames of just that length each get one despite rounding */
#define MOST_STEPS 10000000 /* in one update; more would look like a hang */

/* Animators follow the components that steer them, and billboards those that move the camera. */
static bool list_busy_classes(cd_world *world) {
    world->busy.count = 0;
    for (int last = 0; last < 2; last++) {
        for (size_t i = 0; i < world->classes.count; i++) {
            cd_class *class = world->classes.items[i];
            bool is_last = class->role == CD_ROLE_ANIMATOR || class->role == CD_ROLE_TEXT;
            if (class->order.count > 0 && is_last == last && !cd_array_push(&world->busy, class))
                return false;
        }
    }
    return true;
}

/* The order of a phase is fixed when it begins, which is why nothing is skipped or called twice. */
static bool refresh_order(cd_world *world, cd_error *error) {
    if (!world->order_stale)
        return true;
    for (size_t i = 0; i < world->classes.count; i++)
        world->classes.items[i]->order.count = 0;
    const cd_node *root = &world->root;
    for (const cd_node *node = root; node; node = node->listed ? cd_node_next(node, root) : cd_node_skip(node, root))
        for (const cd_component_record *record = node->components; record; record = record->next)
            if (record->class->has_frame && !cd_array_push(&record->class->order, record->handle))
                return cd_fail_memory(error);
    world->order_stale = !list_busy_classes(world);
    return !world->order_stale || cd_fail_memory(error);
}

typedef enum phase {
    PHASE_START,
    PHASE_FIXED_UPDATE,
    PHASE_UPDATE,
    PHASE_LATE_UPDATE,
} phase;

static void run_class(cd_world *world, const cd_class *class, phase now) {
    const cd_component_type *type = &class->whole;
    cd_callback *callback = (cd_callback *[]){type->start, type->fixed_update, type->update, type->late_update}[now];
    for (size_t i = 0; i < class->order.count && (callback || now == PHASE_START); i++) {
        cd_component_record *record = cd_component_record_get(world, class->order.items[i]);
        world->order_stale |= !record;
        if (record && record->running && record->started != (now == PHASE_START)) {
            record->started = true;
            cd_component_record_call(world, record, callback, NULL, CD_NO_OBJECT);
        }
    }
}

static bool run_phase(cd_world *world, phase now, cd_error *error) {
    if (!refresh_order(world, error))
        return false;
    for (size_t i = 0; i < world->busy.count; i++)
        run_class(world, world->busy.items[i], now);
    return true;
}

/* A start may make more that are due, and they run in the same frame. */
static bool run_starts(cd_world *world, cd_error *error) {
    while (world->starts_pending) {
        if (!refresh_order(world, error))
            return false;
        world->starts_pending = false;
        run_phase(world, PHASE_START, NULL);
    }
    return true;
}

/* What follows a phase in which things have moved. */
static bool settle(cd_world *world, cd_error *error) {
    return cd_triggers_check(world, error) && cd_world_tell_notices(world, error) && run_starts(world, error);
}

static bool has_fixed_updates(const cd_world *world) {
    for (size_t i = 0; i < world->busy.count; i++)
        if (world->busy.items[i]->whole.fixed_update)
            return true;
    return false;
}

static bool run_fixed_steps(cd_world *world, cd_error *error) {
    double frame = world->seconds;
    world->unstepped += fmax(frame, 0);
    bool ok = refresh_order(world, error), steps = has_fixed_updates(world);
    if (!steps) {
        double step = world->clock.fixed_step;
        world->unstepped = fmax(world->unstepped - floor(world->unstepped / step + STEP_SLACK) * step, 0);
        return ok;
    }
    if (world->clock.scale > 0) /* what is pressed in a pause is not for the game */
        cd_input_gather(&world->step_input, cd_world_get_input(world));
    if (!(frame > 0)) /* interpolators leave a paused world alone, so that its picture can come to rest */
        return ok;
    cd_interpolators_restore(world);
    world->stepping = true;
    while (ok && world->unstepped >= world->clock.fixed_step * (1 - STEP_SLACK)) {
        world->seconds = world->clock.fixed_step;
        world->unstepped = fmax(world->unstepped - world->seconds, 0);
        cd_interpolators_begin_step(world);
        ok = run_phase(world, PHASE_FIXED_UPDATE, error) && settle(world, error);
        cd_input_forget_changes(&world->step_input);
    }
    world->stepping = false;
    world->seconds = frame;
    cd_interpolators_blend(world);
    return ok;
}

bool cd_world_update(cd_world *world, double seconds, cd_error *error) {
    if (!world || !isfinite(seconds * world->clock.scale))
        return cd_fail(error, CD_ERROR_ARGUMENT, "an update needs a world and a finite time");
    if (world->call_depth > 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a world cannot be updated from one of its own callbacks");
    if (seconds * world->clock.scale > MOST_STEPS * world->clock.fixed_step && refresh_order(world, error) &&
        has_fixed_updates(world))
        return cd_fail(error, CD_ERROR_LIMIT, "an update of %g seconds would take more than %d fixed steps",
                       seconds * world->clock.scale, MOST_STEPS);
    world->unscaled_seconds = seconds;
    world->seconds = seconds * world->clock.scale;
    world->clock.time += world->seconds;
    world->update_count++;
    world->notices.count = world->told = 0;
    cd_overlay_begin_update(world->overlay, world->clock.time);
    bool ok = run_starts(world, error) && run_fixed_steps(world, error) && run_phase(world, PHASE_UPDATE, error) &&
              settle(world, error) && run_phase(world, PHASE_LATE_UPDATE, error) && cd_particles_advance(world, error);
    cd_overlay_end_update(world->overlay);
    return ok;
}

double cd_world_get_time(const cd_world *world) {
    return cd_world_get_clock(world).time;
}

/* A fixed step sees the time at its own end, so that what it does is the same at any frame rate. */
static double get_lag(const cd_world *world) {
    return world->stepping ? world->unstepped : 0;
}

cd_clock cd_world_get_clock(const cd_world *world) {
    cd_clock clock = world ? world->clock : (cd_clock){0};
    clock.time -= world ? get_lag(world) : 0;
    return clock;
}

bool cd_clock_check(cd_clock clock, cd_error *error) {
    if (!isfinite(clock.time))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the time must be finite");
    if (!(clock.scale >= 0 && isfinite(clock.scale)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the time scale must be finite, and not negative");
    return (clock.fixed_step >= 1e-6 && isfinite(clock.fixed_step)) ||
           cd_fail(error, CD_ERROR_ARGUMENT, "the fixed step must be finite, and at least a microsecond");
}

bool cd_world_set_clock(cd_world *world, cd_clock clock, cd_error *error) {
    if (!cd_given(error, world) || !cd_clock_check(clock, error))
        return false;
    clock.time = clock.time == cd_world_get_time(world) ? world->clock.time : clock.time + get_lag(world);
    world->clock = clock;
    return true;
}

bool cd_world_set_time_scale(cd_world *world, double scale, cd_error *error) {
    cd_clock clock = cd_world_get_clock(world);
    clock.scale = scale;
    return cd_world_set_clock(world, clock, error);
}

double cd_world_get_interpolation(const cd_world *world) {
    return world ? fmin(world->unstepped / world->clock.fixed_step, 1) : 0;
}
