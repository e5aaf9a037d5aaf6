/* How many probes, cells and rays a picture gets. */
#include "render/gi/gi.h"

#include "render/post/post.h"

#include <math.h>

#define FRAME_RAYS 4
#define MOST_RAYS 256
#define CHANGING_FRAMES 6 /* of history while the scene changes, and while only the camera does */
#define MOVING_FRAMES 32
#define QUIET_FRAMES 3   /* after so many with no change, the scene has come to rest */
#define SWITCH_FRAMES 12 /* lie between two such starts at least, since each costs four frames' rays */
#define LEAST_CELLS 512
#define MOST_CELLS 4096
#define MOST_CELL_RAYS 8
#define BUSY_PIXELS 1200000 /* a quarter as many threads keep a GPU busy */

cd_gi_store cd_gi_store_empty(void) {
    return (cd_gi_store){{{"probes"}, {"probes"}},
                         {{"probe sums"}, {"probe sums"}},
                         {"probe light"},
                         {"irradiance cache"},
                         {"sums of reflections"}};
}

void cd_gi_store_free(cd_gi_store *store, cd_gpu *gpu) {
    cd_table *tables[] = {&store->probes[0], &store->probes[1], &store->sums[0],    &store->sums[1],
                          &store->light,     &store->cache,     &store->reflections};
    for (size_t i = 0; i < CD_COUNT_OF(tables); i++)
        cd_table_free(gpu, tables[i]);
}

cd_gi_plan cd_gi_plan_still(uint32_t samples) {
    cd_gi_plan plan = {CD_PROBE_STRATA};
    while (plan.rays < MOST_RAYS && plan.rays <= samples)
        plan.rays *= 2;
    return plan;
}

/* A mean that went on from before a change would hold the old light for long. So when the scene comes to rest, or a
 * light is switched, one frame starts anew, with enough rays to stand alone. */
cd_gi_plan cd_gi_plan_frame(const cd_gi_plan *last, bool same_scene, bool same_view, double sky, uint64_t switches) {
    if (!last)
        return (cd_gi_plan){CD_PROBE_STRATA, .sky = sky, switches, .frames_unchanged = QUIET_FRAMES + 1};
    cd_gi_plan plan = {FRAME_RAYS,     last->rays ? last->rays : FRAME_RAYS,           .side = !last->side, sky,
                       last->switches, CD_MIN(last->frames_in_mean + 1, SWITCH_FRAMES)};
    plan.frames_unchanged = same_scene ? CD_MIN(last->frames_unchanged + 1, QUIET_FRAMES + 1) : 0;
    bool switched = switches != last->switches || cd_is_light_switched(last->sky, sky);
    if ((switched && plan.frames_in_mean == SWITCH_FRAMES) || plan.frames_unchanged == QUIET_FRAMES)
        return (cd_gi_plan){CD_PROBE_STRATA / 2, .side = plan.side, sky, switches,
                            .frames_unchanged = plan.frames_unchanged};
    plan.rests = same_scene && same_view;
    plan.frames_at_rest = plan.rests ? CD_MIN(last->frames_at_rest + 1, CD_SETTLED_FRAMES) : 0;
    plan.history =
        FRAME_RAYS * (plan.frames_unchanged < QUIET_FRAMES ? CHANGING_FRAMES : MOVING_FRAMES + plan.frames_at_rest);
    if (plan.frames_at_rest == CD_SETTLED_FRAMES) {
        plan.rays = 0;
        plan.side = last->side;
    }
    return plan;
}

bool cd_gi_plan_starts_anew(const cd_gi_plan *plan) {
    return plan->rays > 0 && plan->rays_before == 0;
}

uint32_t cd_gi_count_cells(const cd_constants *values) {
    uint32_t count = LEAST_CELLS;
    while (count < MOST_CELLS && 4 * count < values->probe_columns * values->probe_rows)
        count *= 2;
    return count;
}

/* The cells get rays in proportion to the probes'. */
uint32_t cd_gi_count_cell_rays(const cd_constants *values, const cd_gi_plan *plan) {
    uint64_t probe_rays = (uint64_t)values->probe_columns * values->probe_rows * plan->rays;
    uint32_t count = 1;
    while (count < CD_MIN(plan->rays / 2, MOST_CELL_RAYS) &&
           (uint64_t)count * CD_CELL_THREADS * cd_gi_count_cells(values) < probe_rays)
        count *= 2;
    return count;
}

/* A thread's paths follow one another, so with few threads a GPU would mostly wait for the longest of them. */
uint32_t cd_gi_split(const cd_context *context, uint32_t rays) {
    return context->features & CD_FEATURE_CPU ? 1 : CD_MIN(rays, CD_PIXEL_GROUP);
}

uint32_t cd_gi_split_reflections(const cd_context *context) {
    return (context->features & CD_FEATURE_CPU) || cd_context_count_pixels(context) > BUSY_PIXELS ? 1 : 4;
}

bool cd_gi_sums_reflections(const cd_context *context) {
    return context->settings->samples >= 4;
}

/* A larger picture gets more probes, and more pixels for each: 2 a side at 320x180, and 5 at 1920x1080. */
static void space_probes(cd_constants *values) {
    values->probe_spacing = (uint32_t)CD_MAX(lround(pow(values->width * (double)values->height / 3600, 0.25)), 2);
    values->probe_columns = (uint32_t)cd_divide_up(values->width, values->probe_spacing);
    values->probe_rows = (uint32_t)cd_divide_up(values->height, values->probe_spacing);
}

uint64_t cd_gi_measure_cache(uint32_t width, uint32_t height, const cd_gi_plan *plan) {
    cd_constants values = {.width = width, .height = height};
    space_probes(&values);
    uint64_t threads = (uint64_t)cd_gi_count_cells(&values) * CD_CELL_THREADS;
    return threads * CD_THREAD_PAIRS(cd_gi_count_cell_rays(&values, plan)) * sizeof(cd_float2);
}

void cd_gi_lay_out(const cd_context *context, uint32_t view_count, const cd_gi_plan *plan, cd_gi_store *store) {
    cd_constants *values = context->values;
    space_probes(values);
    values->probe_layers = context->features & CD_FEATURE_TRANSPARENCY ? 2 : 1;
    uint64_t count = (uint64_t)view_count * values->probe_columns * values->probe_rows * values->probe_layers;
    uint64_t cells = (uint64_t)view_count * cd_gi_count_cells(values), quad = sizeof(cd_float4);
    bool sums_reflections = cd_gi_sums_reflections(context) && values->traces_reflections;
    uint64_t pixels = sums_reflections ? (uint64_t)view_count * values->width * values->height : 0;
    cd_gpu *gpu = context->backend->gpu;
    cd_error error;
    if (!cd_table_reserve(gpu, &store->probes[plan->side], count * CD_PROBE_QUADS * quad, &error) ||
        !cd_table_reserve(gpu, &store->sums[plan->side], context->temporal ? count * CD_SUM_QUADS * quad : 0, &error) ||
        !cd_table_reserve(gpu, &store->reflections, pixels * CD_REFLECTION_SUM_BYTES, &error) ||
        !cd_table_reserve(gpu, &store->light, count * CD_PROBE_LIGHT_BYTES, &error) ||
        !cd_table_reserve(gpu, &store->cache, cells * CD_CELL_QUADS * quad, &error))
        cd_graph_fail(context->graph, &error);
    values->probes = cd_context_get_address(context, &store->probes[plan->side]);
    values->probe_light = cd_context_get_address(context, &store->light);
}
