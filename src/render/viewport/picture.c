/* What a picture needs before its passes are declared, and what it leaves for the next. */
#include "render/viewport/viewport.h"

#include "base/error.h"
#include "gpu/padding.h"
#include "render/output/output.h"

#define MANY_SAMPLES 8
#define MAX_SAMPLES 4096
/* What the path tracer needs to know of. */
#define PATH_FEATURES                                                                                                  \
    (CD_FEATURE_AREA_LIGHTS | CD_FEATURE_TEXTURES | CD_FEATURE_PADDED_MAPS | CD_FEATURE_UNLIT |                        \
     CD_FEATURE_ENVIRONMENT_MAP | CD_FEATURE_LAYERS | CD_FEATURE_TINTS)
#define SHADED_OUTPUTS (CD_OUTPUT_BIT(CD_OUTPUT_COLOR) | CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE))

bool cd_check_picture_size(const cd_renderer *renderer, uint32_t width, uint32_t height, cd_error *error) {
    uint32_t limit = CD_MIN(renderer->backend.device->max_image_size, CD_MAX_PICTURE_SIZE);
    return (width > 0 && height > 0 && width <= limit && height <= limit) ||
           cd_fail(error, CD_ERROR_LIMIT, "a picture of %ux%u cannot be drawn: each side must be 1 to %u pixels", width,
                   height, limit);
}

bool cd_check_draw_desc(const cd_renderer *renderer, const cd_draw_desc *desc, cd_error *error) {
    const cd_render_settings *settings = &desc->settings;
    const cd_device_info *device = renderer->backend.device;
    const cd_view *view = &desc->view;
    if (!cd_check_picture_size(renderer, desc->shown_size[0], desc->shown_size[1], error))
        return false;
    if (!cd_check_picture_size(renderer, desc->width, desc->height, error)) {
        cd_error_prefix(error, desc->face_count > 0 ? "for its lens" : "for its render scale");
        return false;
    }
    if (cd_settings_trace_paths(settings) && desc->width * desc->height > CD_MAX_CANDIDATES)
        return cd_fail(error, CD_ERROR_LIMIT, "a path-traced picture has at most %u pixels", CD_MAX_CANDIDATES);
    if (settings->pipeline != CD_SHADING_PATH_TRACED && settings->samples > MAX_SAMPLES)
        return cd_fail(error, CD_ERROR_LIMIT, "%u samples are more than the limit of %d", settings->samples,
                       MAX_SAMPLES);
    if (!(settings->exposure >= 0 && isfinite(settings->exposure)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the exposure must be a positive number, or 0 for the default");
    if (!(desc->auto_exposure >= 0 && isfinite(desc->auto_exposure)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "auto_exposure must be a positive number, or 0 to meter the picture");
    if (!(view->fx > 0 && view->fy > 0 && isfinite(view->fx + view->fy + view->cx + view->cy)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the camera's focal lengths must be positive numbers");
    if (!(view->near_plane >= 0 && (view->far_plane == 0 || view->far_plane > view->near_plane)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the far plane (%g) must lie beyond the near plane (%g)",
                       view->far_plane, view->near_plane);
    if (settings->raster == CD_RASTER_COMPUTE && !device->has_atomics64)
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "%s has no 64-bit atomics, which the compute rasteriser needs; use the hardware one",
                       device->name);
    return true;
}

uint32_t cd_picture_find_features(const cd_scene *scene, const cd_draw_desc *desc, bool has_shadow_maps, bool has_sun) {
    const cd_render_settings *settings = &desc->settings;
    cd_color radiance = desc->surroundings.radiance;
    bool lit = radiance.r > 0 || radiance.g > 0 || radiance.b > 0;
    bool has_lights = scene->lights.global_count + scene->lights.listed_count > 0 || (lit && has_sun);
    bool has_gi = settings->gi != CD_OFF && settings->view == CD_VIEW_FINAL;
    bool occluded = settings->ssao != CD_EFFECT_OFF && (lit || has_gi || settings->view == CD_VIEW_OCCLUSION);
    bool has_lods = settings->lod_error > 0 && scene->instances.candidate_count > scene->instances.cluster_count;
    /* Behind glass or a shader that multiplies it, a plain background joins the unlit colour. */
    bool shows_through =
        settings->background == CD_BACKGROUND_COLOR &&
        ((scene->materials.features & CD_FEATURE_TRANSMISSION) || (scene->user.features & CD_FEATURE_TRANSPARENCY));
    return (scene->materials.features & ~CD_FEATURE_USER_SHADERS) | scene->user.features |
           (scene->kept_features & ~CD_FEATURE_BLENDED_CASTERS) |
           (scene->survey.features & (has_shadow_maps ? ~0U : ~CD_FEATURE_BLENDED_CASTERS)) |
           (scene->geometries.colored_count ? CD_FEATURE_TEXTURES : 0) |
           (scene->geometries.point_and_line_count || shows_through ? CD_FEATURE_UNLIT : 0) |
           (has_lods ? CD_FEATURE_LOD : 0) | (scene->lights.listed_count ? CD_FEATURE_LIGHT_LISTS : 0) |
           (scene->lights.area_count ? CD_FEATURE_AREA_LIGHTS : 0) | (lit && has_sun ? CD_FEATURE_SUN : 0) |
           (settings->pipeline == CD_SHADING_FORWARD ? CD_FEATURE_ALL_LIGHTS : 0) | (lit ? CD_FEATURE_ENVIRONMENT : 0) |
           (lit && desc->surroundings.map ? CD_FEATURE_ENVIRONMENT_MAP : 0) |
           (has_shadow_maps ? CD_FEATURE_SHADOWS : 0) | (occluded ? CD_FEATURE_AO : 0) |
           (settings->shadows == CD_SHADOWS_TRACED && has_lights ? CD_FEATURE_TRACED_SHADOWS : 0) |
           (has_gi ? CD_FEATURE_GI : 0) | (settings->samples >= MANY_SAMPLES ? CD_FEATURE_STILL : 0) |
           (scene->tints.slots.count ? CD_FEATURE_TINTS : 0);
}

void cd_picture_keep_features(const cd_picture_plan *plan) {
    const uint32_t KEPT = CD_FEATURE_TEXTURES | CD_FEATURE_PADDED_MAPS | CD_FEATURE_MASKS | CD_FEATURE_UNLIT |
                          CD_FEATURE_TRANSPARENCY | CD_FEATURE_BLENDED_CASTERS | CD_FEATURE_LAYERS | CD_FEATURE_TINTS |
                          CD_FEATURE_AREA_LIGHTS;
    plan->state->scene->kept_features |= plan->features & KEPT;
}

bool cd_picture_may_fuse(const cd_picture_plan *plan) {
    return cd_may_fuse_shading(&plan->desc->settings, plan->features) && cd_pass_lists_count(plan->passes) == 0 &&
           !plan->desc->attachment[0] && !(plan->outputs & CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE)) &&
           !plan->desc->backdrop && !(plan->chunk && plan->desc->face_count > 0) && !(plan->desc->fog.density > 0) &&
           plan->state->scene->particles.count == 0;
}

bool cd_picture_hold_assets(cd_view_state *state, const cd_draw_desc *desc, cd_error *error) {
    cd_gpu_assets *assets = &state->renderer->assets;
    const cd_pixels *map = desc->surroundings.map;
    if (!cd_gpu_environment_serves(state->environment, map, &desc->settings)) {
        state->history.scene_revision = 0; /* the last map's address may now be used again */
        cd_gpu_environment_release(assets, state->environment);
        state->environment = map ? cd_gpu_environment_acquire(assets, map, &desc->settings, error) : NULL;
    }
    if (map && !state->environment)
        return false;
    if (desc->target != (state->target ? state->target->pixels : NULL)) {
        cd_gpu_texture_release(assets, state->target);
        cd_canvas_free(&state->history.pictures[0], assets->backend->gpu);
        cd_canvas_free(&state->history.pictures[1], assets->backend->gpu);
        state->target_revision = 0;
        state->target = desc->target ? cd_gpu_texture_acquire(assets, desc->target, error) : NULL;
    }
    return state->target || !desc->target;
}

bool cd_picture_hold_backdrop(cd_picture_plan *plan, cd_error *error) {
    cd_gpu_assets *assets = &plan->state->renderer->assets;
    bool ok = !plan->desc->backdrop || cd_texture_set_use(&plan->state->backdrop, assets, plan->desc->backdrop,
                                                          CD_WRAP_CLAMP, &plan->backdrop, error);
    cd_texture_set_trim(&plan->state->backdrop, assets);
    return ok;
}

static bool prepare_rays(cd_picture_plan *plan, cd_error *error) {
    cd_view_state *state = plan->state;
    plan->needs_rays = cd_render_settings_need_rays(&plan->desc->settings);
    for (size_t i = 0; i < cd_pass_lists_count(plan->passes); i++)
        plan->needs_rays |= cd_pass_lists_get(plan->passes, i)->desc.traces;
    if (!plan->needs_rays)
        return true;
    if (!state->tlas.structure.id)
        state->tlas.structure =
            cd_structure_create(state->scene->gpu, &(cd_structure_desc){"TLAS", CD_STRUCTURE_TOP}, error);
    return state->tlas.structure.id && cd_ray_scene_prepare(state->scene, error);
}

/* A render target may change at any time, and with it the shadows of what it cuts out. */
static void stir_monitors(cd_view_state *state) {
    const cd_scene *scene = state->scene;
    for (size_t i = 0; i < scene->survey.monitors.count; i++) {
        const cd_monitor *monitor = &scene->survey.monitors.items[i];
        if (monitor->shapes_shadows)
            cd_stirred_add(&state->observer.stirred,
                           cd_scene_instance_get_box(&scene->instances.slots.items[monitor->instance]));
    }
}

bool cd_picture_prepare(cd_picture_plan *plan, const cd_draw_desc *desc, cd_error *error) {
    cd_view_state *state = desc->viewport;
    cd_renderer *renderer = state->renderer;
    cd_scene *scene = state->scene;
    bool path_traced = cd_settings_trace_paths(&desc->settings);
    *plan = (cd_picture_plan){
        .desc = desc,
        .state = state,
        .passes = {&renderer->passes, &desc->pass_owner->passes},
        .view = cd_view_fit(desc->view, cd_scene_get_bounds(scene, desc->view.layer_mask)),
        .display = desc->target && desc->face_count == 0 ? &state->history.pictures[state->history.side] : NULL,
        .owner = (desc - desc->face_index)->viewport,
        .path_traced = path_traced,
        .sample_count = path_traced ? 1 : CD_MIN(desc->settings.samples, MAX_SAMPLES),
    };
    stir_monitors(state);
    if (!cd_check_draw_desc(renderer, desc, error) || !cd_brdf_table_prepare(&renderer->assets, error) ||
        !cd_picture_hold_assets(state, desc, error) || !cd_picture_hold_backdrop(plan, error) ||
        !prepare_rays(plan, error))
        return false;
    cd_sun sun = state->environment ? state->environment->sun : (cd_sun){0};
    cd_shadow_request request = {
        scene,        &plan->view,     desc->width,
        desc->height, &desc->settings, &desc->surroundings,
        &sun,         desc->time,      cd_fog_is_volumetric(&desc->fog) || scene->particles.has_lit};
    if (!path_traced && !cd_shadows_plan(&state->shadows, &request, &state->observer.stirred, error))
        return false;
    plan->features = cd_picture_find_features(scene, desc, state->shadows.views.count > 0, cd_sun_shines(&sun));
    plan->features &= path_traced ? PATH_FEATURES : ~0U;
    if (cd_pass_lists_count(plan->passes) == 0) /* those may filter the frame's images, and know nothing of padding */
        plan->padding = cd_padding_choose(scene->gpu, CD_SIZE_OF_PICTURE, desc->width, desc->height);
    if (state->observer.seen == 0) /* the scene has been reset */
        state->history.last.width = 0;
    plan->continuity = cd_view_history_compare(&state->history, scene, desc, plan->padding);
    plan->scratch = cd_scratch_pool_take(&renderer->scratch, desc->width, desc->height, plan->padding, error);
    return plan->scratch != NULL;
}

bool cd_picture_prepare_gi(cd_picture_plan *plan, cd_error *error) {
    bool shows = !plan->outputs || (plan->outputs & SHADED_OUTPUTS) || plan->display || plan->bent ||
                 cd_pass_lists_count(plan->passes) > 0 || plan->desc->settings.taa == CD_ON;
    if (!shows)
        plan->features &= ~CD_FEATURE_GI;
    plan->gi = cd_gi_plan_still(plan->desc->settings.samples);
    cd_scene *scene = plan->state->scene;
    if (scene->materials.targets.count > 0 && scene->bvh.world.tree_levels > 0) /* an emitter may show a target */
        scene->bvh.is_fitted = false;
    return !(plan->features & CD_FEATURE_GI) || cd_bvh_scene_prepare(scene, plan->desc->continuous, error);
}

/* Gives whether TAA's history is still lit as this picture will be. */
static bool plan_gi_in_time(cd_picture_plan *plan) {
    cd_view_history *history = &plan->state->history;
    const cd_continuity *continuity = &plan->continuity;
    if (!(plan->features & CD_FEATURE_GI) || plan->desc->settings.taa != CD_ON) {
        cd_gi_store_free(&history->gi, plan->state->scene->gpu);
        return true;
    }
    bool goes_on =
        history->taa.frames > 0 && !((plan->features ^ history->features) & (CD_FEATURE_GI | CD_FEATURE_TRANSPARENCY));
    cd_color sky = plan->desc->surroundings.radiance;
    plan->gi =
        cd_gi_plan_frame(goes_on ? &history->gi_plan : NULL, continuity->same_scene && continuity->same_settings,
                         continuity->same_camera, (double)sky.r + sky.g + sky.b, plan->state->scene->lights.switches);
    return !cd_gi_plan_starts_anew(&plan->gi);
}

bool cd_picture_begin(cd_picture_plan *plan, cd_error *error) {
    cd_view_state *state = plan->state;
    cd_view_history *history = &state->history;
    cd_gpu *gpu = state->scene->gpu;
    const cd_draw_desc *desc = plan->desc;
    const cd_continuity *continuity = &plan->continuity;
    if (!plan->path_traced)
        cd_paths_free(&state->paths, gpu);
    if (desc->settings.taa != CD_ON)
        cd_taa_history_free(&history->taa, gpu);
    if (continuity->cut || ((plan->features ^ history->features) & CD_FEATURE_UNLIT) ||
        history->last.settings.view != desc->settings.view)
        history->taa.frames = 0;
    if (!cd_picture_prepare_gi(plan, error))
        return false;
    /* TAA sees only the particles that are behind transparent surfaces. That the last has gone is a change too. */
    bool has_particles = state->scene->particles.count > 0 || history->has_particles;
    bool same_scene = continuity->same_scene && !(has_particles && (plan->features & CD_FEATURE_TRANSPARENCY));
    bool at_rest = plan_gi_in_time(plan) && history->taa.frames > 0 && same_scene && continuity->same_camera &&
                   continuity->same_settings && cd_pass_lists_count(plan->passes) == 0;
    history->taa.scene_changes = !same_scene;
    history->taa.unchanged = at_rest ? history->taa.unchanged + 1 : 0;
    plan->submissions = plan->sample_count + (history->taa.frames > 0 && (plan->outputs & ~SHADED_OUTPUTS));
    return (!cd_draw_is_metered(desc) || cd_table_reserve(gpu, &history->gains, 2 * sizeof(float), error)) &&
           cd_outputs_reserve(gpu, state->renderer->outputs, plan->outputs,
                              (uint64_t)desc->shown_size[0] * desc->shown_size[1], error);
}

void cd_picture_end(const cd_picture_plan *plan) {
    cd_view_state *state = plan->state;
    cd_view_history *history = &state->history;
    history->last = *plan->desc;
    history->fitted = plan->view;
    history->features = plan->features;
    history->has_particles = state->scene->particles.count > 0;
    history->gi_plan = plan->gi;
    history->padding = plan->padding;
    history->scene_revision = state->scene->revisions.any;
    history->side ^= 1;
    history->taa.frames += plan->desc->settings.taa == CD_ON;
    cd_observer_catch_up(&state->observer, state->scene);
}

void cd_picture_abandon(const cd_picture_plan *plan) {
    cd_view_state *state = plan->state;
    cd_shadows_forget(&state->shadows);
    state->tlas.hash = state->paths.trees.sky_id = state->paths.trees.emitters_hash = 0;
    state->scene->bvh.is_fitted = false;
    state->history.depths.owner = 0;
    if (plan->scratch)
        plan->scratch->depths.owner = 0;
    state->target_revision = UINT64_MAX;
}
