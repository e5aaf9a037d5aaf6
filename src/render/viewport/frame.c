/* A frame: the pictures of its viewports, in as few submissions of the graph as they allow. */
#include "render/viewport/viewport.h"

#include "base/error.h"
#include "render/output/output.h"

#define SETTLING_FRAMES 64 /* automatic exposure has then come within half a percent of its step */

typedef struct frame {
    cd_renderer *renderer;
    const cd_frame_desc *desc;
    cd_picture_plan *plans, *end;
    cd_canvas *whole; /* the composed picture, or NULL */
    bool checked;     /* its queues are checked before it counts as drawn */
    bool open;        /* the graph has passes that are not submitted */
    cd_context base;
    const cd_picture_plan *tracing;
} frame;

static const cd_context *open_graph(frame *drawing) {
    if (!drawing->open) {
        cd_graph_options options = drawing->end[-1].desc->settings.graph;
        if (!drawing->desc->waits && options.timing == CD_DEFAULT) /* nobody gets its statistics */
            options.timing = CD_OFF;
        drawing->base = cd_context_begin(&drawing->renderer->backend, &options);
        cd_add_scene_updates(&drawing->base, drawing->desc->scene);
    }
    drawing->open = true;
    return &drawing->base;
}

static bool submit(frame *drawing, cd_error *error) {
    if (!drawing->open)
        return true;
    drawing->open = false;
    if (!cd_backend_submit(drawing->base.backend, error))
        return false;
    cd_scene_forget_updates(drawing->desc->scene);
    return true;
}

static bool submit_paths(void *user, uint64_t rows, cd_error *error) {
    frame *drawing = user;
    cd_add_path_rows(open_graph(drawing), drawing->tracing, rows);
    return submit(drawing, error);
}

static bool trace_paths(frame *drawing, cd_picture_plan *plan, cd_error *error) {
    const cd_draw_desc *desc = plan->desc;
    cd_view_state *state = plan->state;
    bool goes_on = desc->continuous && plan->continuity.same_scene && plan->continuity.same_camera &&
                   cd_paths_look_alike(&state->history.last.settings, &desc->settings);
    if (!goes_on && state->scene->materials.targets.count > 0) /* they may be emissive */
        state->paths.trees.emitters_hash = 0;
    cd_path_request request = {&drawing->renderer->backend,
                               desc->width,
                               desc->height,
                               &desc->settings,
                               !goes_on,
                               plan == drawing->end - 1 ? drawing->desc->progress : NULL,
                               drawing->desc->user,
                               submit_paths,
                               drawing};
    drawing->tracing = plan;
    plan->has_paths = true;
    return submit(drawing, error) && cd_paths_trace_ahead(&state->paths, &request, &plan->path_rows, error);
}

/* Another viewport may have drawn into the target, or this one in an attempt that overflowed. A camera that sees the
 * target before it is drawn must find this viewport's own last picture there. */
static void restore_target(frame *drawing, const cd_picture_plan *plan) {
    const cd_view_state *state = plan->state;
    if (!state->target || state->target->revision == state->target_revision)
        return;
    cd_context context = *open_graph(drawing);
    context.width = plan->desc->shown_size[0];
    context.height = plan->desc->shown_size[1];
    cd_image last = state->history.pictures[!state->history.side].image;
    cd_add_target_update(&context, last.id ? cd_graph_import_image(context.graph, last) : CD_NO_IMAGE, state->target);
}

static void launch(const frame *drawing, const cd_picture_plan *plan, uint32_t submissions) {
    cd_queues_launch(&plan->state->queues, drawing->renderer->backend.graph, submissions,
                     plan->submissions - plan->sample_count, !drawing->desc->waits);
}

/* Leaves the last submission open. Where the first of many may well overflow, that is checked alone, so that little is
 * drawn in vain. */
static bool add_picture(frame *drawing, cd_picture_plan *plan, bool *overflowed, cd_error *error) {
    cd_backend *backend = &drawing->renderer->backend;
    /* A pass of the whole engine may write, for this picture, what the device still reads for the one before. */
    bool follows = plan > drawing->plans && drawing->renderer->passes.count > 0;
    if (cd_pass_lists_count(plan->passes) > 0 &&
        !(submit(drawing, error) && (!follows || cd_graph_wait(backend->graph, error)) &&
          cd_pass_lists_prepare(plan->passes, backend->gpu, plan->desc->width, plan->desc->height, error)))
        return false;
    if (plan->path_traced && !plan->has_paths && !trace_paths(drawing, plan, error))
        return false;
    bool doubtful =
        drawing->checked && plan->submissions > 2 && !(plan->continuity.same_scene && plan->continuity.same_camera);
    for (uint32_t i = 0; !*overflowed && i < plan->submissions; i++) {
        cd_add_sample(open_graph(drawing), plan, i);
        if (i + 1 < plan->submissions && !submit(drawing, error))
            return false;
        if (i == 0 && doubtful) {
            launch(drawing, plan, 1);
            if (!cd_queues_check(&plan->state->queues, backend, overflowed, error))
                return false;
        }
    }
    return true;
}

static bool read_masks(const frame *drawing, bool *overflowed, cd_error *error) {
    bool ok = true;
    drawing->desc->masks->count = 0;
    for (const cd_picture_plan *plan = drawing->plans; ok && plan < drawing->end; plan++)
        ok = cd_mask_store_read(&plan->state->masks, drawing->renderer->backend.gpu, drawing->desc->masks, overflowed,
                                error);
    return ok;
}

static bool draw_once(frame *drawing, bool *overflowed, cd_error *error) {
    cd_renderer *renderer = drawing->renderer;
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++)
        restore_target(drawing, plan);
    if (drawing->whole) {
        cd_graph_image whole = cd_graph_import_image(open_graph(drawing)->graph, drawing->whole->image);
        cd_transfers_clear_image(cd_transfers_add(&drawing->base, "clear the composed picture"), &whole);
    }
    for (cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        if (!add_picture(drawing, plan, overflowed, error))
            return false;
        if (*overflowed)
            return true;
    }
    if (drawing->whole) {
        cd_output_sources sources = {.display = cd_graph_import_image(drawing->base.graph, drawing->whole->image)};
        cd_add_figures(&drawing->base, "overlay", &drawing->end[-1].state->figures, CD_NO_BUFFER, &sources.display);
        cd_add_outputs(&drawing->base, drawing->desc->outputs, &sources, renderer->outputs);
    }
    if (!submit(drawing, error))
        return false;
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        launch(drawing, plan, plan->submissions);
        if (drawing->checked && !cd_queues_check(&plan->state->queues, &renderer->backend, overflowed, error))
            return false;
    }
    return !drawing->desc->masks || read_masks(drawing, overflowed, error);
}

/* A shader that names a pass would never be drawn without it. */
static bool check_named_passes(const cd_renderer *renderer, const cd_scene *scene, cd_error *error) {
    for (size_t i = 0; i < scene->user.programs.count; i++) {
        const cd_program *program = scene->user.programs.items[i].program;
        bool found = !program || !program->file.pass || cd_user_passes_have(&renderer->passes, program->file.pass);
        for (const cd_view_state *state = renderer->viewports; !found && state; state = state->next)
            found = state->scene == scene && cd_user_passes_have(&state->passes, program->file.pass);
        if (!found)
            return cd_fail(error, CD_ERROR_SHADER, "%s: no pass with the label \"%s\" has been added",
                           program->location, program->file.pass);
    }
    return true;
}

/* After a change, exposure eases, paths add up and monitors feed back, so a render target goes on changing. */
static bool is_settling(const cd_picture_plan *plan) {
    return plan->state->history.frames_at_rest < (plan->desc->continuous ? SETTLING_FRAMES : 1);
}

/* A picture is not at rest while a render target that it may see changes. */
static void compare_targets(const frame *drawing) {
    const cd_scene *scene = drawing->desc->scene;
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        const cd_continuity *found = &plan->continuity;
        uint32_t *frames = &plan->state->history.frames_at_rest;
        bool rests = found->same_scene && found->same_camera && found->same_settings && scene->particles.count == 0;
        *frames = rests && cd_pass_lists_count(plan->passes) == 0 ? CD_MIN(*frames + 1, SETTLING_FRAMES) : 0;
    }
    for (cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        uint64_t others = 0; /* the sum of the revisions of those that this frame does not draw */
        for (size_t i = 0; i < scene->materials.targets.count; i++) {
            const cd_gpu_texture *target = scene->materials.targets.items[i];
            if (!cd_picture_may_see(plan, target))
                continue;
            const cd_picture_plan *source = drawing->plans;
            while (source < drawing->end && source->state->target != target)
                source++;
            if (source == drawing->end)
                others += target->revision;
            else
                plan->continuity.same_scene &= !is_settling(source);
        }
        plan->continuity.same_scene &= plan->state->history.targets_revision == others;
        plan->state->history.targets_revision = others;
    }
}

/* Roughly how much the scene may put into a viewport's queues. */
static uint64_t estimate_load(const cd_scene *scene) {
    return 1 + scene->instances.candidate_count + scene->lights.listed_count;
}

static bool land(cd_view_state *state, uint32_t kept, cd_error *error) {
    bool overflowed = false;
    bool ok =
        cd_queues_land(&state->queues, &state->renderer->backend, kept, &overflowed, &state->scene->untold, error);
    if (overflowed) {
        cd_shadows_forget(&state->shadows);
        state->history.taa.frames = 0;
    }
    return ok;
}

/* Whether it is so like the picture before that twice the room of that one will do. */
static bool is_predictable(const cd_picture_plan *plan) {
    uint64_t checked = plan->state->queues.checked_load;
    return !plan->continuity.cut && plan->continuity.same_settings && !plan->path_traced &&
           plan->features == plan->state->history.features &&
           estimate_load(plan->state->scene) <= checked + checked / 4;
}

static bool prepare_overlay(const frame *drawing, const cd_picture_plan *plan, cd_error *error) {
    const cd_frame_desc *desc = drawing->desc;
    const cd_draw_desc *view = plan->desc;
    cd_gpu_assets *assets = &drawing->renderer->assets;
    bool is_shown = view >= &desc->views[desc->target_count], is_last = view == &desc->views[desc->view_count - 1];
    return cd_figure_layer_project(&plan->state->lines, assets, is_shown ? &desc->drawings->segments : NULL,
                                   &plan->view, view->width, view->height, view->view.fy / view->shown_view.fy,
                                   error) &&
           cd_figure_layer_fill(&plan->state->figures, assets, is_last ? &desc->drawings->figures : NULL, desc->width,
                                desc->height, error);
}

static bool prepare_picture(frame *drawing, cd_error *error) {
    const cd_frame_desc *desc = drawing->desc;
    const cd_draw_desc *view = &desc->views[drawing->end - drawing->plans], *last = &desc->views[desc->view_count - 1];
    cd_picture_plan *plan = drawing->end++;
    if (!cd_picture_prepare(plan, view, error) || !land(plan->state, CD_PICTURES_IN_FLIGHT - 1, error) ||
        !prepare_overlay(drawing, plan, error))
        return false;
    plan->whole = view->is_part ? drawing->whole : NULL;
    bool is_result = !drawing->whole && plan->owner == (last - last->face_index)->viewport;
    plan->outputs = is_result ? desc->outputs : 0;
    /* A picture that is not read back stays on the device, so its passes must not be dropped as unused. */
    bool stays = plan->outputs == 0 || desc->presents;
    if (is_result && stays && !plan->display && view->face_count == 0)
        plan->display = &plan->scratch->display;
    if (view->face_count > 0 && (stays || plan->owner->target || (plan->outputs & CD_OUTPUT_BIT(CD_OUTPUT_COLOR))))
        plan->bent = &plan->owner->history.pictures[plan->owner->target ? plan->owner->history.side : 0];
    drawing->checked |= !is_predictable(plan) || cd_faces_need_metering(plan);
    return !plan->bent ||
           cd_canvas_fit(plan->bent, desc->scene->gpu, view->shown_size[0], view->shown_size[1], 0, error);
}

static bool prepare_whole(frame *drawing, cd_error *error) {
    cd_renderer *renderer = drawing->renderer;
    const cd_frame_desc *desc = drawing->desc;
    cd_scratch *scratch = cd_check_picture_size(renderer, desc->width, desc->height, error)
                              ? cd_scratch_pool_take(&renderer->scratch, desc->width, desc->height, 0, error)
                              : NULL;
    if (!scratch)
        return false;
    drawing->whole = &scratch->composed;
    return cd_canvas_fit(drawing->whole, renderer->backend.gpu, desc->width, desc->height, 0, error) &&
           cd_outputs_reserve(renderer->backend.gpu, renderer->outputs, desc->outputs,
                              (uint64_t)desc->width * desc->height, error);
}

static bool prepare(frame *drawing, cd_error *error) {
    const cd_frame_desc *desc = drawing->desc;
    bool ok = cd_scene_prepare(desc->scene, desc->programs, error) &&
              check_named_passes(drawing->renderer, desc->scene, error) &&
              (!desc->views[desc->view_count - 1].is_part || prepare_whole(drawing, error));
    for (uint32_t i = 0; ok && i < desc->view_count; i++)
        ok = prepare_picture(drawing, error);
    if (!ok || !cd_sort_target_pictures(drawing->plans, desc->target_count, error))
        return false;
    cd_mark_last_faces(drawing->plans, desc->view_count);
    compare_targets(drawing);
    for (cd_picture_plan *plan = drawing->plans; ok && plan < drawing->end; plan++)
        ok = (!drawing->checked || land(plan->state, 0, error)) && cd_picture_begin(plan, error) &&
             cd_queues_reserve(&plan->state->queues, desc->scene->gpu, plan->submissions, error);
    return ok;
}

static void abandon(const frame *drawing) {
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++)
        cd_picture_abandon(plan);
    cd_ray_scene_forget_refits(drawing->desc->scene);
}

static bool draw_until_it_fits(frame *drawing, cd_error *error) {
    for (bool overflowed = true; overflowed;) {
        overflowed = false;
        if (!draw_once(drawing, &overflowed, error))
            return false;
        if (overflowed)
            abandon(drawing);
    }
    return true;
}

static void set_sample_counts(const frame *drawing, bool all) {
    for (cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        uint32_t count = all && !plan->path_traced ? plan->desc->settings.samples : 1;
        plan->submissions += count - plan->sample_count;
        plan->sample_count = count;
    }
}

/* Draws one sample of the frame, which leaves no history. */
static bool meter_faces(frame *drawing, cd_error *error) {
    bool needed = false;
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++)
        needed |= cd_faces_need_metering(plan);
    if (!needed)
        return true;
    set_sample_counts(drawing, false);
    bool ok = draw_until_it_fits(drawing, error);
    set_sample_counts(drawing, true);
    abandon(drawing);
    return ok;
}

static bool draw(frame *drawing, cd_error *error) {
    if (!meter_faces(drawing, error))
        return false;
    cd_share_face_gains(drawing->plans, drawing->desc->view_count);
    if (!draw_until_it_fits(drawing, error))
        return false;
    for (const cd_picture_plan *plan = drawing->plans; plan < drawing->end; plan++) {
        cd_view_state *state = plan->state;
        cd_picture_end(plan);
        if (drawing->desc->warm_up)
            cd_picture_keep_features(plan);
        if (drawing->desc->warm_up == CD_WARM_UP_LAST)
            state->history.last.width = 0;
        if (drawing->checked)
            state->queues.checked_load = drawing->desc->waits ? 0 : estimate_load(state->scene);
        if (state->target)
            state->target_revision = state->target->revision = ++drawing->renderer->assets.clock;
    }
    return true;
}

/* The statistics are of the first viewport that the picture shows, with the counts of them all. */
static cd_picture describe(const frame *drawing) {
    const cd_backend *backend = &drawing->renderer->backend;
    const cd_scene_instances *instances = &drawing->desc->scene->instances;
    const cd_picture_plan *first = drawing->plans + drawing->desc->target_count;
    const cd_counters *counts = &first->state->queues.last;
    float exposure = first->shared_gain > 0 ? first->shared_gain : first->desc->settings.exposure;
    cd_picture picture = {
        .width = drawing->desc->width,
        .height = drawing->desc->height,
        .stats = {.view = first->desc->shown_view,
                  .graph = cd_graph_get_stats(backend->graph),
                  .instances.total = instances->count,
                  .clusters.total = instances->cluster_count,
                  .triangles.total = instances->triangle_count,
                  .exposure = exposure > 0 ? exposure : counts->gain,
                  .metered = (float)counts->metered / (CD_METER_WEIGHT * CD_METER_GRID * CD_METER_GRID),
                  .samples = first->path_traced ? first->state->paths.count : first->sample_count,
                  .gpu_bytes = cd_gpu_get_memory_bytes(backend->gpu)},
    };
    for (const cd_picture_plan *plan = first; plan < drawing->end; plan++) {
        counts = &plan->state->queues.last;
        const cd_queue *clusters = &counts->queues[CD_WORK_CLUSTERS];
        picture.stats.instances.drawn += counts->instances_drawn;
        picture.stats.clusters.drawn +=
            (uint64_t)clusters[0].count + clusters[1].count + clusters[2].count + counts->user_clusters;
        picture.stats.triangles.drawn += counts->triangles_drawn;
    }
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        if (drawing->desc->outputs & CD_OUTPUT_BIT(output))
            picture.pixels[output] = cd_buffer_map(backend->gpu, drawing->renderer->outputs[output].buffer, NULL);
    }
    return picture;
}

bool cd_renderer_draw(cd_renderer *renderer, const cd_frame_desc *desc, cd_picture *picture, cd_error *error) {
    cd_gpu *gpu = renderer->backend.gpu;
    if (!cd_array_reserve(&renderer->pictures, desc->view_count))
        return cd_fail_memory(error);
    /* A pass of the whole engine has one set of resources, which it may write while it records. */
    frame drawing = {renderer, desc, renderer->pictures.items, renderer->pictures.items,
                     .checked = desc->waits || renderer->passes.count > 0};
    bool drawn = prepare(&drawing, error) && draw(&drawing, error);
    if (!drawn) {
        abandon(&drawing);
        for (const cd_picture_plan *plan = drawing.plans; plan < drawing.end; plan++) {
            cd_view_state *state = plan->state;
            state->history.taa.frames = state->paths.count = state->paths.row = 0;
            state->queues.checked_load = 0;
        }
    }
    const cd_canvas *shown = !drawn                 ? NULL
                             : drawing.whole        ? drawing.whole
                             : drawing.end[-1].bent ? drawing.end[-1].bent
                                                    : drawing.end[-1].display;
    bool ok = drawn && (!desc->presents || cd_gpu_present(gpu, shown->image, desc->vsync, error));
    if (drawn) {
        cd_scratch_pool_trim(&renderer->scratch, gpu);
        cd_gpu_assets_trim(&renderer->assets);
        *picture = describe(&drawing);
    }
    return ok;
}

bool cd_renderer_finish(cd_renderer *renderer, cd_scene *scene, cd_error *error) {
    for (cd_view_state *state = renderer->viewports; state; state = state->next) {
        if (state->scene == scene && !land(state, 0, error))
            return false;
    }
    cd_error untold = scene->untold;
    scene->untold.code = CD_OK;
    return untold.code == CD_OK || cd_fail(error, untold.code, "%s", untold.message);
}
