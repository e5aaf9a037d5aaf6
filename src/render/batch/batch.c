/* Draws a batch, in chunks of as many views as its limits allow. Each chunk is one picture to the passes. */
#include "render/batch/step_data.h"

#include "base/error.h"
#include "gpu/padding.h"
#include "render/screen_space/screen_space.h"
#include "render/view.h"
#include "render/viewport/viewport.h"

#include <stdlib.h>
#include <string.h>

/* Of one chunk. One that is shaded in a single pass needs no images, and so a tenth of the memory. */
#define GPU_PIXELS (1u << 22)
#define GPU_FUSED_PIXELS (1u << 24)
#define CPU_PIXELS (1u << 18)
#define MOST_SET_UP_BYTES (UINT64_C(1) << 29) /* for its views' parts, lights, shadow maps and irradiance caches */
#define MOST_FRAGMENTS (1u << 24)
#define METERED_VIEWS 64
#define FEWEST_OCCLUDED 8192 /* clusters of one view; with fewer, a second phase costs more than it saves */
#define SHADED_OUTPUTS (CD_OUTPUT_BIT(CD_OUTPUT_COLOR) | CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE))

struct cd_batch_state {
    cd_view_state *viewport;
    bool cuda;
    cd_batch_step_data steps[2]; /* they take turns, for motion */
    uint32_t side;
    bool has_before;
    cd_scene *choices; /* once `observer` is attached to it */
    cd_observer observer;
    uint32_t most_views; /* of a chunk, once one has proved too large */
    cd_table faults, texels, read_back[CD_OUTPUT_COUNT];
};

/* Some of a step's views, on their way through the device. */
typedef struct drawing {
    cd_batch_state *state;
    const cd_batch_frame *frame;
    cd_draw_desc desc;
    uint32_t outputs;
    uint32_t count, step; /* of the views */
    uint32_t at_once;
    cd_batch_chunk chunk;
    cd_picture_plan plan;
} drawing;

cd_batch_state *cd_batch_state_create(cd_renderer *renderer, cd_scene *scene, bool cuda, cd_error *error) {
    cd_batch_state *state = malloc(sizeof *state);
    cd_view_state *viewport = state || cd_fail_memory(error) ? cd_view_state_create(renderer, scene, error) : NULL;
    if (!viewport) {
        free(state);
        return NULL;
    }
    *state = (cd_batch_state){viewport,
                              cuda,
                              {{.scene = scene}, {.scene = scene}},
                              .most_views = UINT32_MAX,
                              .faults = {"empty views", CD_MEMORY_HOST_READ},
                              .texels = {"shadow maps"}};
    for (int output = 0; output < CD_OUTPUT_COUNT; output++)
        state->read_back[output] = (cd_table){"read-back", CD_MEMORY_HOST_READ};
    return state;
}

void cd_batch_state_destroy(cd_batch_state *state) {
    if (!state)
        return;
    cd_gpu *gpu = state->viewport->scene->gpu;
    if (state->choices)
        cd_observer_detach(&state->observer, state->choices);
    cd_step_data_free(&state->steps[0]);
    cd_step_data_free(&state->steps[1]);
    cd_table_free(gpu, &state->faults);
    cd_table_free(gpu, &state->texels);
    for (int output = 0; output < CD_OUTPUT_COUNT; output++)
        cd_table_free(gpu, &state->read_back[output]);
    cd_view_state_destroy(state->viewport);
    free(state);
}

static bool has_sun(const cd_gpu_environment *own, const cd_batch_step_data *data) {
    bool found = own && cd_sun_shines(&own->sun);
    for (size_t i = 0; i < data->skies.count; i++)
        found |= data->skies.items[i] && cd_sun_shines(&data->skies.items[i]->sun);
    return found;
}

static uint32_t find_features(const cd_batch_frame *frame, const cd_batch_step_data *data, cd_draw_desc desc,
                              bool has_maps) {
    const cd_scene *scene = data->scene;
    uint32_t features = 0;
    for (size_t i = 0; i <= frame->skies.count; i++) {
        features |= cd_picture_find_features(scene, &desc, has_maps, data->has_sun);
        desc.surroundings = i < frame->skies.count ? frame->skies.items[i] : desc.surroundings;
    }
    if (frame->choices) {
        features |= cd_picture_find_features(frame->choices, &desc, has_maps, false);
        if (scene->geometries.colored_count + frame->choices->geometries.colored_count > 0) /* they may now blend */
            features |= CD_FEATURE_TRANSPARENCY | (has_maps ? CD_FEATURE_BLENDED_CASTERS : 0);
    }
    /* Each view has a short list of the lights in its frustum, in place of light clusters. */
    return (features & ~(CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ALL_LIGHTS)) | CD_FEATURE_MANY_VIEWS |
           (frame->inputs[CD_INPUT_TINTS].data && data->part_count > 0 ? CD_FEATURE_TINTS : 0);
}

/* Every level of a view's blurred picture starts on a whole texel. */
static cd_atlas lay_out_atlas(const cd_draw_desc *desc, uint32_t count, uint32_t limit) {
    uint32_t unit = 1U << (cd_count_blur_levels(desc->width, desc->height) - 1);
    cd_atlas atlas = {.cell = {(uint32_t)cd_align_up(desc->width, unit), (uint32_t)cd_align_up(desc->height, unit)}};
    double square = ceil(sqrt((double)count * atlas.cell[1] / atlas.cell[0]));
    atlas.columns = CD_MAX(CD_MIN(CD_MIN((uint32_t)square, count), limit / atlas.cell[0]), 1);
    atlas.width = atlas.columns * atlas.cell[0];
    atlas.height = (uint32_t)cd_divide_up(count, atlas.columns) * atlas.cell[1];
    return atlas;
}

/* The views that make one picture, and so must be in one chunk. */
static uint32_t count_faces(const drawing *work) {
    return work->outputs ? CD_MAX(work->desc.face_count, 1) : 1;
}

static uint32_t count_views_at_once(const drawing *work) {
    const cd_batch_step_data *data = work->chunk.now;
    const cd_backend *backend = data->scene->backend;
    cd_atlas one = lay_out_atlas(&work->desc, 1, UINT32_MAX);
    uint64_t pixels = backend->device->kind == CD_DEVICE_CPU ? CPU_PIXELS
                      : cd_picture_may_fuse(&work->plan)     ? GPU_FUSED_PIXELS
                                                             : GPU_PIXELS;
    uint64_t bytes = (uint64_t)data->part_count * CD_PART_QUADS * sizeof(cd_float4) +
                     cd_step_data_get_light_bytes(data) + data->record.texel_count * sizeof(float) +
                     (data->record.map_count + 1) * sizeof(cd_constants) +
                     cd_particles_measure(&data->scene->particles, work->desc.width, work->desc.height) +
                     cd_froxels_measure(&work->desc.fog, work->desc.width, work->desc.height);
    if (work->plan.features & CD_FEATURE_GI)
        bytes += cd_gi_measure_cache(work->desc.width, work->desc.height, &work->plan.gi);
    uint64_t most = CD_MIN(pixels / ((uint64_t)one.width * one.height), MOST_SET_UP_BYTES / bytes);
    most = CD_MAX(CD_MIN(CD_MIN(most, cd_step_data_count_cullable(data)), work->state->most_views), 1);
    uint32_t faces = count_faces(work), pictures = work->count / faces;
    most = CD_MAX(most / faces, 1);
    return faces * (uint32_t)cd_divide_up(pictures, cd_divide_up(pictures, most)); /* of one size, as far as may be */
}

static uint64_t measure_views(const drawing *work, cd_output output, uint64_t views) {
    uint64_t pixels = views / count_faces(work) * work->desc.shown_size[0] * work->desc.shown_size[1];
    return work->outputs & CD_OUTPUT_BIT(output) ? pixels * cd_output_get_pixel_size(output) : 0;
}

/* From which the host reads the chunk that starts at a view. For a receiver, two take turns. */
static cd_table *find_read_back(const drawing *work, uint32_t first, cd_output output) {
    cd_renderer *renderer = work->state->viewport->renderer;
    if (!work->frame->receive)
        return &work->state->read_back[output];
    return first / CD_MAX(work->at_once, 1) % 2 ? &renderer->spare_outputs[output] : &renderer->outputs[output];
}

static bool make_room(drawing *work, cd_error *error) {
    cd_batch_state *state = work->state;
    cd_renderer *renderer = state->viewport->renderer;
    cd_gpu *gpu = renderer->backend.gpu;
    work->at_once = count_views_at_once(work);
    cd_atlas atlas = work->chunk.atlas =
        lay_out_atlas(&work->desc, work->at_once, renderer->backend.device->max_image_size);
    work->plan.padding = cd_padding_choose(gpu, CD_SIZE_OF_PICTURE, atlas.width, atlas.height);
    work->plan.scratch = cd_scratch_pool_take(&renderer->scratch, atlas.width, atlas.height, work->plan.padding, error);
    uint64_t texels = (uint64_t)work->at_once * work->chunk.now->record.texel_count;
    bool ok = work->plan.scratch && cd_table_reserve(gpu, &state->texels, texels * sizeof(float), error) &&
              cd_table_reserve(gpu, &state->viewport->history.gains, 2 * sizeof(float), error);
    for (int output = 0; ok && output < CD_OUTPUT_COUNT; output++)
        for (uint32_t turn = 0; ok && turn < 2 && !work->frame->buffers[output].id; turn++)
            ok = cd_table_reserve(gpu, find_read_back(work, turn * work->at_once, output),
                                  measure_views(work, output, work->at_once), error);
    return ok;
}

static bool submit_chunk(drawing *work, uint32_t first, cd_error *error) {
    cd_view_state *viewport = work->state->viewport;
    cd_backend *backend = &viewport->renderer->backend;
    cd_batch_chunk *chunk = &work->chunk;
    chunk->first = first * work->step;
    chunk->step = work->step;
    chunk->count = CD_MIN(work->at_once, work->count - first);
    chunk->candidate_room = viewport->queues.room[CD_ROOM_CANDIDATES];
    if (!cd_queues_reserve(&viewport->queues, backend->gpu, work->plan.submissions, error))
        return false;
    for (uint32_t sample = 0; sample < work->plan.submissions; sample++) {
        cd_context base = cd_context_begin(backend, &work->desc.settings.graph);
        for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
            cd_buffer whole = work->frame->buffers[output],
                      buffer = whole.id ? whole : find_read_back(work, first, output)->buffer;
            bool wanted = work->outputs & CD_OUTPUT_BIT(output);
            chunk->places[output] =
                (cd_buffer_slice){wanted ? cd_graph_import_buffer(base.graph, buffer) : CD_NO_BUFFER,
                                  whole.id ? measure_views(work, output, first) : 0};
        }
        cd_add_sample(&base, &work->plan, sample);
        if (!cd_backend_submit(backend, error))
            return false;
    }
    cd_queues_launch(&viewport->queues, backend->graph, work->plan.submissions, 0, false);
    return true;
}

static bool deliver(const drawing *work, uint32_t first, uint32_t count, cd_error *error) {
    const cd_batch_frame *frame = work->frame;
    void *mapped[CD_OUTPUT_COUNT] = {0};
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        uint64_t size = frame->buffers[output].id ? 0 : measure_views(work, output, count);
        if (size > 0)
            mapped[output] =
                cd_buffer_map(work->chunk.now->scene->gpu, find_read_back(work, first, output)->buffer, NULL);
        if (size > 0 && !frame->receive)
            memcpy((char *)frame->pixels[output] + measure_views(work, output, first), mapped[output], size);
    }
    return !frame->receive || !work->outputs || frame->receive(frame->user, mapped, count / count_faces(work), error);
}

/* Goes on from view `*done`, until all are drawn or a queue has overflowed. A chunk is recorded while the one before
 * is drawn, unless they share the buffers that the host reads. */
static bool draw_chunks(drawing *work, uint32_t *done, cd_error *error) {
    cd_view_state *viewport = work->state->viewport;
    cd_queues *queues = &viewport->queues;
    bool ok = make_room(work, error), overflowed = false;
    uint32_t most_flights = work->state->cuda || work->frame->receive ? CD_PICTURES_IN_FLIGHT : 1;
    for (uint32_t next = *done; ok && !overflowed && *done < work->count;) {
        if (next < work->count && queues->flight_count < most_flights) {
            ok = submit_chunk(work, next, error);
            next += work->at_once;
            continue;
        }
        ok = cd_queues_check(queues, &viewport->renderer->backend, &overflowed, error);
        uint32_t count = ok && !overflowed ? CD_MIN(work->at_once, work->count - *done) : 0;
        ok = ok && (count == 0 || deliver(work, *done, count, error));
        *done += ok ? count : 0;
    }
    queues->flight_count = 0;
    return cd_graph_wait(viewport->renderer->backend.graph, ok ? error : NULL) && ok;
}

static bool draw_views(drawing *work, cd_error *error) {
    cd_queues *queues = &work->state->viewport->queues;
    work->plan.outputs = work->outputs;
    work->plan.submissions = work->plan.sample_count = work->desc.settings.samples;
    for (uint32_t done = 0; done < work->count;) {
        cd_error failure = {CD_OK};
        bool ok = draw_chunks(work, &done, &failure);
        bool too_large = ok ? queues->room[CD_ROOM_FRAGMENTS] > MOST_FRAGMENTS
                            : failure.code == CD_ERROR_LIMIT || failure.code == CD_ERROR_DEVICE_MEMORY;
        work->state->viewport->scene->bvh.is_fitted &= ok;
        if (too_large && work->at_once > count_faces(work)) {
            work->state->most_views = work->at_once / 2;
            memcpy(queues->room, cd_queues_empty().room, sizeof queues->room);
        } else if (!ok) {
            return cd_fail(error, failure.code, "%s", failure.message);
        }
    }
    return true;
}

static uint32_t find_common_divisor(uint32_t a, uint32_t b) {
    while (b != 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* One histogram of some views, which are spread over the copies and over the cameras. */
static bool meter(drawing *work, cd_error *error) {
    drawing some = *work;
    some.plan.desc = &some.desc;
    some.plan.chunk = &some.chunk;
    some.desc.settings.samples = 1;
    some.outputs = 0;
    do { /* they must all be in one chunk */
        some.count = CD_MIN(work->count, CD_MIN(METERED_VIEWS, work->state->most_views));
        while (count_views_at_once(&some) < some.count)
            some.count--;
        for (some.step = work->count / some.count;
             find_common_divisor(some.step, (uint32_t)work->frame->cameras.count) > 1;)
            some.step--;
        if (!draw_views(&some, error))
            return false;
    } while (some.at_once < some.count);
    work->desc.auto_exposure = work->state->viewport->queues.last.gain;
    return true;
}

static bool prepare_scene(cd_scene *scene, cd_programs *programs, cd_error *error) {
    if (scene->materials.features & CD_FEATURE_USER_SHADERS)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "a batch cannot draw a material that has a shader of your own");
    return cd_scene_prepare(scene, programs, error) && cd_scene_flush(scene, error);
}

static bool prepare_step(drawing *work, cd_programs *programs, cd_error *error) {
    cd_batch_state *state = work->state;
    cd_view_state *viewport = state->viewport;
    const cd_batch_frame *frame = work->frame;
    cd_batch_step_data *now = &state->steps[state->side], *before = &state->steps[!state->side];
    if (viewport->renderer->passes.count > 0)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "a batch cannot run the engine's pass \"%s\"",
                       viewport->renderer->passes.items[0].desc.label);
    if (frame->choices && !state->choices)
        cd_observer_attach(&state->observer, state->choices = frame->choices);
    if (!cd_check_draw_desc(viewport->renderer, &work->desc, error) || !prepare_scene(now->scene, programs, error) ||
        (frame->choices && !prepare_scene(frame->choices, programs, error)) ||
        !cd_brdf_table_prepare(now->scene->assets, error) || !cd_picture_hold_assets(viewport, &work->desc, error) ||
        !cd_table_reserve(now->scene->gpu, &state->faults, work->count * sizeof(uint32_t), error) ||
        !cd_step_data_make_tables(now, frame, error))
        return false;
    now->has_sun = has_sun(viewport->environment, now);
    bool shadowed = work->desc.settings.shadows != CD_SHADOWS_OFF;
    bool layered = find_features(frame, now, work->desc, true) & CD_FEATURE_BLENDED_CASTERS;
    if (!cd_step_data_add_lights(now, frame, shadowed ? 1 + layered * CD_SHADOW_LAYERS : 0, &viewport->shadows.warned,
                                 error) ||
        !cd_step_data_upload(now, frame, state->cuda, error))
        return false;

    if (work->desc.settings.culling == CD_CULLING_OCCLUSION && now->candidate_count < FEWEST_OCCLUDED)
        work->desc.settings.culling = CD_CULLING_FRUSTUM;
    bool moves = state->has_before && !work->desc.cut && viewport->observer.seen != 0;
    work->chunk = (cd_batch_chunk){now,
                                   moves ? before : now,
                                   &viewport->observer,
                                   &state->observer,
                                   &state->faults,
                                   &state->texels,
                                   .has_motion = work->outputs & CD_OUTPUT_BIT(CD_OUTPUT_MOTION)};
    uint32_t features = find_features(frame, now, work->desc, now->record.map_count > 0);
    work->plan = (cd_picture_plan){
        .desc = &work->desc,
        .state = viewport,
        .passes = {&viewport->passes, &viewport->passes}, /* which are none */
        .view = cd_view_fit(work->desc.view, cd_box_empty()),
        .features = now->part_count > 0 ? features | CD_FEATURE_COPIES : features,
        .continuity.has_motion = moves,
        .outputs = work->outputs,
        .chunk = &work->chunk,
    };
    return cd_picture_hold_backdrop(&work->plan, error) && cd_picture_prepare_gi(&work->plan, error);
}

bool cd_batch_state_draw(cd_batch_state *state, const cd_batch_frame *frame, cd_programs *programs,
                         cd_batch_result *result, cd_error *error) {
    cd_renderer *renderer = state->viewport->renderer;
    drawing work = {state, frame, frame->draw, frame->outputs, frame->copies * (uint32_t)frame->cameras.count, 1};
    cd_render_settings *settings = &work.desc.settings;
    settings->graph.timing = settings->graph.timing == CD_ON ? CD_ON : CD_OFF;
    if (!(frame->outputs & SHADED_OUTPUTS)) {
        settings->samples = 1;
        settings->shadows = CD_SHADOWS_OFF;
        settings->exposure = settings->exposure > 0 ? settings->exposure : 1;
    }
    /* A batch with a receiver takes one step. It starts with the room that the last such batch came to need, or else
     * each would overflow its queues and draw its first chunks twice. */
    uint32_t *room = state->viewport->queues.room;
    if (frame->receive && renderer->batch_room[0] > 0)
        memcpy(room, renderer->batch_room, sizeof renderer->batch_room);
    bool ok = prepare_step(&work, programs, error) && (!cd_draw_is_metered(&work.desc) || meter(&work, error));
    ok = ok && draw_views(&work, error);
    state->has_before = ok;
    if (!ok)
        return false;
    if (frame->receive)
        memcpy(renderer->batch_room, room, sizeof renderer->batch_room);
    state->side ^= 1;
    cd_observer_catch_up(&state->viewport->observer, state->viewport->scene);
    if (state->choices)
        cd_observer_catch_up(&state->observer, state->choices);
    cd_scratch_pool_trim(&renderer->scratch, renderer->backend.gpu);
    *result = (cd_batch_result){
        settings->exposure > 0 ? settings->exposure : work.desc.auto_exposure,
        cd_buffer_map(renderer->backend.gpu, state->faults.buffer, NULL),
        {work.at_once, cd_gpu_get_memory_bytes(renderer->backend.gpu), cd_graph_get_stats(renderer->backend.graph)}};
    return true;
}
