/* The passes of one sample, in order. */
#include "render/viewport/viewport.h"

#include "render/output/output.h"
#include "render/screen_space/screen_space.h"
#include "render/transparency/transparency.h"

/* What each pixel shows. */
typedef struct geometry {
    cd_visibility opaque;
    cd_visibility surfaces; /* with the transparent ones that the outputs report */
    cd_fragment_lists lists;
    cd_user_draws user_draws;
    cd_particle_layers particles;
} geometry;

/* Where triangles are large, the pyramid and the second phase cost more than they save. The first sample still makes a
 * pyramid for the last, whose counts are reported. */
static bool is_worth_occluding(const cd_context *context, const cd_picture_plan *plan) {
    const uint64_t PIXELS = context->features & CD_FEATURE_CPU ? 256 : 64; /* for each cluster */
    uint32_t sample = context->values->sample_index;
    return sample == 0 || sample == plan->sample_count - 1 || plan->chunk ||
           plan->state->scene->instances.cluster_count * PIXELS > cd_context_count_pixels(context);
}

/* Imports the depth pyramid, and tells the constants what it holds. None without occlusion culling. */
static cd_graph_buffer take_over_depths(const cd_context *context, const cd_picture_plan *plan, cd_transfers *uploads) {
    cd_constants *values = context->values;
    cd_depth_history *depths = plan->desc->continuous ? &plan->state->history.depths : &plan->scratch->depths;
    uint64_t size = cd_depth_pyramid_lay_out(values);
    if (context->settings->culling != CD_CULLING_OCCLUSION || !is_worth_occluding(context, plan))
        return CD_NO_BUFFER;
    values->cull_occluded = true;
    if (plan->chunk) {
        cd_graph_buffer empty = cd_context_create_buffer(context, "depth pyramid", size * context->view_count);
        cd_transfers_clear(uploads, &empty, size * context->view_count);
        return empty;
    }
    values->has_history =
        depths->owner == plan->state->id && depths->width == context->width && depths->height == context->height;
    if (values->has_history)
        cd_view_get_reprojection(context->view, &depths->view, values->history);
    *depths = (cd_depth_history){depths->pyramid, plan->state->id, context->width, context->height, *context->view};
    cd_error error;
    if (!cd_table_reserve(context->backend->gpu, &depths->pyramid, size, &error))
        cd_graph_fail(context->graph, &error);
    return cd_table_import(context->graph, &depths->pyramid);
}

static cd_graph_buffer add_cleared(const cd_context *context, cd_transfers *uploads, const char *label,
                                   uint64_t pixel_size) {
    cd_graph_buffer buffer = cd_context_create_pixels(context, label, pixel_size);
    cd_transfers_clear(uploads, &buffer, pixel_size * cd_context_count_pixels(context));
    return buffer;
}

/* It leaves the quads that are to be shaded in the context. */
static geometry add_geometry(cd_context *context, const cd_picture_plan *plan, cd_transfers *uploads,
                             cd_graph_buffer previous_instances, cd_graph_buffer *counters) {
    bool transparent = context->features & CD_FEATURE_TRANSPARENCY;
    cd_graph_buffer pixels = add_cleared(context, uploads, "visibility", sizeof(uint64_t));
    cd_graph_buffer heads =
        transparent ? add_cleared(context, uploads, "fragment lists", sizeof(uint32_t)) : CD_NO_BUFFER;
    cd_graph_buffer pyramid = take_over_depths(context, plan, uploads);
    geometry made = {cd_add_visibility(context, pixels, &pyramid, counters)};
    made.user_draws =
        cd_add_user_culling(context, &plan->state->scene->user, pyramid, &made.opaque.candidates, counters);
    cd_add_user_visibility(context, &made.user_draws, previous_instances, &made.opaque);
    made.surfaces = made.opaque;
    if (transparent) {
        made.lists = cd_add_fragments(context, &made.opaque, heads, pyramid, counters);
        cd_add_fragment_sorting(context, &made.lists);
    }
    cd_add_quad_selection(context, &plan->scratch->adaptive, &made.opaque, &made.lists);
    if (transparent) {
        bool everywhere =
            context->values->sample_index == plan->sample_count - 1 || plan->state->scene->particles.count > 0;
        made.surfaces = cd_add_nearest_surfaces(context, &made.opaque, &made.lists, everywhere);
        cd_add_user_surfaces(context, &made.user_draws, previous_instances, made.opaque.pixels, &made.surfaces);
    }
    return made;
}

static cd_lights add_lights(const cd_context *context, const cd_picture_plan *plan, cd_graph_buffer visibility,
                            cd_graph_buffer *counters) {
    if (plan->chunk)
        return cd_add_batch_lights(context, plan->chunk, counters);
    cd_view_state *state = plan->state;
    const uint32_t *room = state->queues.room;
    cd_lights lights = cd_add_light_lists(context, &state->scene->lights, room[CD_ROOM_LIGHT_ENTRIES], visibility);
    lights.shadows = cd_add_shadows(context, &state->shadows, state->scene, room[CD_ROOM_CANDIDATES], counters);
    return lights;
}

/* Makes the attachments that users' passes and TAA read, and the G-buffer. */
static cd_gbuffer add_attachments(const cd_context *context, const cd_visibility *shaded, const cd_visibility *surfaces,
                                  cd_graph_buffer previous_instances, cd_user_frame *user) {
    bool for_users = cd_pass_lists_count(user->passes) > 0;
    if (for_users || context->temporal || context->settings->view == CD_VIEW_MOTION)
        user->open.motion = cd_add_attachment(context, CD_OUTPUT_MOTION, surfaces, previous_instances);
    if (for_users) {
        user->open.depth = cd_add_attachment(context, CD_OUTPUT_DEPTH, surfaces, previous_instances);
        user->open.id = cd_add_attachment(context, CD_OUTPUT_ID, surfaces, previous_instances);
    }
    cd_add_user_passes(user, CD_POINT_AFTER_DEPTH, NULL);
    cd_gbuffer gbuffer = cd_add_gbuffer(context, shaded);
    cd_add_user_passes(user, CD_POINT_AFTER_GBUFFER, &gbuffer.surfaces);
    return gbuffer;
}

static cd_gi_store *find_gi_store(const cd_context *context, const cd_picture_plan *plan) {
    return context->temporal ? &plan->state->history.gi : &plan->scratch->gi;
}

/* TAA would smear particles, so they come after it, and so must not have its jitter. */
static void add_particles(const cd_context *context, const cd_picture_plan *plan, const cd_lights *lights,
                          geometry *seen) {
    cd_float2 shift = {0};
    if (context->temporal && plan->sample_count == 1)
        shift = (cd_float2){(float)(plan->view.cx - context->view->cx), (float)(plan->view.cy - context->view->cy)};
    if (context->settings->view == CD_VIEW_FINAL)
        seen->particles = cd_add_particles(context, &plan->state->scene->particles, lights, seen->opaque.pixels,
                                           seen->surfaces.pixels, shift);
}

static cd_colors add_shading(const cd_context *context, const cd_picture_plan *plan, geometry *seen,
                             const cd_rays *rays, cd_graph_buffer previous_instances, cd_user_frame *user,
                             cd_lights *lights, cd_graph_buffer *counters) {
    bool final = context->settings->view == CD_VIEW_FINAL;
    const cd_visibility *shaded =
        final ? &seen->opaque : &seen->surfaces; /* a debug view shows what the outputs hold */
    cd_gbuffer gbuffer = add_attachments(context, shaded, &seen->surfaces, previous_instances, user);
    *lights = add_lights(context, plan, shaded->pixels, counters);
    cd_gi gi = {0};
    if (context->features & CD_FEATURE_GI)
        gi = cd_add_gi(context, plan->state->scene, &plan->gi, find_gi_store(context, plan),
                       &(cd_gi_surfaces){&seen->opaque, &seen->surfaces, &seen->lists, user->open.motion}, lights);
    lights->ambient = cd_add_ambient_occlusion(context, shaded, &gbuffer, rays);
    cd_colors colors = cd_add_lighting(context, shaded, &gbuffer, lights, rays);
    if (final) {
        cd_add_user_color(context, &seen->user_draws, shaded, lights, &colors.lit);
        if (cd_add_user_fragments(context, &seen->user_draws, shaded, lights, &seen->lists, counters))
            cd_add_fragment_sorting(context, &seen->lists);
    }
    cd_add_ground(context, shaded->pixels, lights, &colors.lit);
    user->lights = lights;
    cd_add_user_passes(user, CD_POINT_AFTER_LIGHTING, &colors.lit);
    gbuffer.surfaces = user->open.gbuffer;

    cd_reflection_sources sources = {shaded, &gbuffer, lights, rays, &gi};
    if (cd_reflections_use_screen(context) || (context->features & CD_FEATURE_TRANSMISSION))
        sources.nearest_depths = cd_add_nearest_depths(context, shaded->pixels);
    cd_colors blurred = cd_add_reflections(context, &sources, &colors);
    lights->froxels = cd_add_froxels(context, lights, shaded->pixels);
    cd_add_fog(context, shaded->pixels, lights->froxels, &colors);
    add_particles(context, plan, lights, seen);
    if (seen->lists.heads.id) {
        cd_add_particle_layer(context, &seen->particles, CD_PARTICLES_BEHIND, CD_NO_BUFFER, &colors);
        cd_add_transparency(context, shaded, &seen->lists, sources.nearest_depths, lights, &colors);
        cd_add_front_reflections(context, &sources, seen->surfaces.pixels, &blurred, &colors);
    }
    cd_add_user_passes(user, CD_POINT_AFTER_TRANSPARENT, &colors.lit);
    if (final)
        return colors;
    return (cd_colors){cd_add_debug_view(context, shaded, user->open.gbuffer, user->open.motion, lights,
                                         plan->state->scene->instances.bounds)};
}

static void add_paths(const cd_context *context, cd_view_state *state, cd_rays *rays, uint64_t rows) {
    cd_add_light_trees(context, state->scene, state->environment, &state->paths.trees, rays);
    cd_add_paths(context, rays, state->scene->instances.bounds, rows, &state->paths);
}

/* The path tracer has no lists of lights, and no shadow maps. */
static void add_particles_over_paths(const cd_context *context, const cd_picture_plan *plan, geometry *seen) {
    const cd_scene_lights *all = &plan->state->scene->lights;
    cd_context unlisted = *context;
    unlisted.features |= all->listed_count > 0 ? CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ALL_LIGHTS : 0;
    cd_lights lights = cd_add_light_lists(&unlisted, all, 0, CD_NO_BUFFER);
    add_particles(&unlisted, plan, &lights, seen);
}

static cd_colors add_path_shading(const cd_context *context, const cd_picture_plan *plan, geometry *seen,
                                  cd_graph_buffer previous_instances, cd_user_frame *user) {
    static const cd_lights no_lights;
    add_attachments(context, &seen->surfaces, &seen->surfaces, previous_instances, user);
    add_particles_over_paths(context, plan, seen);
    cd_colors colors = cd_add_path_colors(context, &plan->state->paths);
    user->lights = &no_lights;
    cd_add_user_passes(user, CD_POINT_AFTER_LIGHTING, &colors.lit);
    cd_add_user_passes(user, CD_POINT_AFTER_TRANSPARENT, &colors.lit);
    return colors;
}

/* Bloom and users' passes work on radiance, and what they do must show in both outputs. */
static bool may_average_for_display(const cd_picture_plan *plan) {
    for (size_t i = 0; i < cd_pass_lists_count(plan->passes); i++) {
        if (cd_pass_lists_get(plan->passes, i)->desc.point == CD_POINT_BEFORE_TONEMAP)
            return false;
    }
    return plan->desc->settings.bloom != CD_ON && plan->desc->settings.view == CD_VIEW_FINAL;
}

static cd_graph_image create_display(const cd_context *context, const cd_picture_plan *plan) {
    return plan->display ? cd_canvas_import(plan->display, context)
                         : cd_context_create_image(context, "display", CD_FORMAT_RGBA8);
}

/* Takes a sample's colours into the mean. After the last, it makes the radiance and the display of `sources`. */
static void add_post(const cd_context *context, const cd_picture_plan *plan, cd_colors colors,
                     const cd_particle_layers *particles, cd_user_frame *user, cd_output_sources *sources,
                     cd_graph_buffer *counters) {
    cd_view_history *history = &plan->state->history;
    uint32_t sample = context->values->sample_index;
    bool metered = cd_draw_is_metered(plan->desc), perceptual = may_average_for_display(plan);
    bool gives_radiance = plan->outputs & CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE);
    cd_graph_buffer gains = metered ? cd_table_import(context->graph, &history->gains) : CD_NO_BUFFER;
    if (metered && sample == 0)
        cd_add_exposure(context, sources->surfaces, colors.lit, plan->continuity.eases, &gains, counters);
    cd_graph_image radiance = CD_NO_IMAGE; /* where it differs from the colour that is tone mapped */
    if (plan->sample_count > 1) {
        cd_add_particle_layer(context, particles, CD_PARTICLES_IN_FRONT, gains, &colors);
        cd_add_quad_measures(context, &plan->scratch->adaptive, &colors, gains);
        if (perceptual && gives_radiance)
            radiance = cd_add_accumulation(context, &plan->scratch->mean_radiance, colors.lit, gains, false);
        colors.lit = cd_add_accumulation(context, &plan->scratch->mean_color, colors.lit, gains, perceptual);
        if (colors.unlit.id)
            colors.unlit = cd_add_accumulation(context, &plan->scratch->mean_unlit, colors.unlit, gains, false);
    }
    if (sample < plan->sample_count - 1)
        return;
    if (context->temporal)
        colors = cd_add_taa(context, &history->taa, sources->surfaces->pixels, user->open.motion, &colors, gains,
                            perceptual && !gives_radiance);
    if (plan->sample_count == 1)
        cd_add_particle_layer(context, particles, CD_PARTICLES_IN_FRONT, gains, &colors);
    colors.lit = cd_add_bloom(context, colors.lit);
    cd_add_user_passes(user, CD_POINT_BEFORE_TONEMAP, &colors.lit);
    sources->display = create_display(context, plan);
    cd_add_tonemap(context, &colors, gains, sources->surfaces->pixels, &sources->display);
    cd_add_user_passes(user, CD_POINT_AFTER_TONEMAP, &sources->display);
    cd_add_attachment_view(context, plan->desc->attachment, &sources->display);
    sources->radiance = (cd_colors){radiance.id ? radiance : user->open.color, colors.unlit};
}

static cd_frame open_frame(const cd_context *context, const cd_draw_desc *desc) {
    return (cd_frame){context->backend->gpu,
                      context->graph,
                      desc->width,
                      desc->height,
                      *context->view,
                      context->values->sample_index,
                      context->values->sample_count,
                      .camera = desc->camera,
                      .number = desc->number,
                      .time = desc->time,
                      .data = desc->data,
                      .data_size = desc->data_size};
}

static void add_fused(const cd_context *context, const cd_picture_plan *plan, const cd_visibility *opaque,
                      const cd_lights *lights, cd_output_sources *sources) {
    if (!plan->chunk) {
        sources->display = create_display(context, plan);
        cd_add_fused_shading(context, opaque, lights, &sources->display);
    } else if (plan->outputs & CD_OUTPUT_BIT(CD_OUTPUT_COLOR)) {
        cd_add_fused_batch_shading(context, opaque, lights, plan->chunk->places);
    }
}

/* A batch draws all the faces of a picture at once. */
static cd_lens_views describe_lens(const cd_picture_plan *plan) {
    const cd_draw_desc *desc = plan->desc;
    return (cd_lens_views){plan->chunk ? desc->face_count : desc->face_count > 0,
                           {desc->shown_size[0], desc->shown_size[1]}};
}

/* Leaves the whole picture's colour in the sources, or none where more faces are to come. */
static void add_delivery(const cd_context *context, const cd_picture_plan *plan, cd_graph_buffer visibility,
                         cd_output_sources *sources) {
    cd_graph_image *display = &sources->display;
    cd_add_figures(context, "debug lines", &plan->state->lines, visibility, display);
    if (plan->desc->face_count > 0) {
        cd_graph_image bent = plan->bent ? cd_graph_import_image(context->graph, plan->bent->image) : CD_NO_IMAGE;
        if (bent.id)
            cd_add_lens_color(context, &sources->lens, sources->surfaces, *display, NULL, &bent);
        *display = plan->is_last_face ? bent : CD_NO_IMAGE;
    }
    if (!display->id)
        return;
    cd_context picture = cd_lens_cover_picture(context, &sources->lens);
    if (!plan->whole)
        cd_add_figures(&picture, "overlay", &plan->state->figures, CD_NO_BUFFER, display);
    if (plan->owner->target)
        cd_add_target_update(&picture, *display, plan->owner->target);
    if (plan->whole) {
        cd_graph_image whole = cd_graph_import_image(context->graph, plan->whole->image);
        cd_add_composition(&picture, *display, plan->desc->corner, plan->desc->shown_size, &whole);
    }
}

/* Users' passes are promised whole images, their shaders may draw detail of any size, rays have no indirect launch, and
 * the samples share out a froxel's points. */
static bool may_adapt(const cd_picture_plan *plan) {
    const cd_draw_desc *desc = plan->desc;
    return (plan->features & CD_FEATURE_STILL) && plan->sample_count > 1 && desc->settings.view == CD_VIEW_FINAL &&
           desc->settings.adaptive != CD_OFF && !(plan->outputs & CD_OUTPUT_MASKS) &&
           cd_pass_lists_count(plan->passes) == 0 && !desc->attachment[0] && !plan->needs_rays &&
           !(plan->features & CD_FEATURE_USER_SHADERS) && !cd_fog_is_volumetric(&desc->fog);
}

void cd_add_sample(const cd_context *base, cd_picture_plan *plan, uint32_t submission) {
    const uint32_t SHADED = CD_OUTPUT_BIT(CD_OUTPUT_COLOR) | CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE);
    cd_view_state *state = plan->state;
    uint32_t extra = plan->submissions - plan->sample_count, sample = submission - CD_MIN(submission, extra);
    bool shades = submission >= extra, temporal = shades && plan->desc->settings.taa == CD_ON;
    cd_view view = temporal ? cd_view_jitter_in_time(plan->view, state->history.taa.frames)
                            : cd_view_jitter(plan->view, sample, plan->sample_count);
    cd_transfers *uploads = cd_transfers_add(base, "clear");
    cd_context context = cd_picture_add_context(base, plan, &view, sample, temporal, uploads);
    if (!context.values)
        return;
    if (shades && (context.features & CD_FEATURE_GI))
        cd_gi_lay_out(&context, plan->chunk ? plan->chunk->count : 1, &plan->gi, find_gi_store(&context, plan));
    if (shades && !temporal && may_adapt(plan))
        cd_adaptive_lay_out(&context, plan->chunk ? plan->chunk->count : 1, &plan->scratch->adaptive);
    if (!plan->path_traced)
        cd_froxels_lay_out(&context, plan->chunk ? plan->chunk->count : 1);
    if (plan->chunk)
        cd_add_batch_views(&context, plan->chunk,
                           (cd_float2){(float)(view.cx - plan->view.cx), (float)(view.cy - plan->view.cy)});
    cd_graph_buffer counters = cd_add_counters(&context, uploads, context.values->fixed_gain);
    cd_graph_buffer previous = cd_table_import(context.graph, &state->observer.previous);
    cd_rays rays = plan->needs_rays ? cd_add_rays(&context, state->scene, &state->tlas) : (cd_rays){0};

    geometry seen = {0};
    cd_lights lights = {0};
    cd_output_sources sources = {&seen.surfaces, previous, .lens = describe_lens(plan)};
    cd_user_frame user = {
        open_frame(&context, plan->desc), plan->passes, &context, &seen.opaque, &seen.user_draws, NULL, &rays};
    if (plan->path_traced) {
        if (plan->path_rows > 0)
            add_paths(&context, state, &rays, plan->path_rows);
        plan->path_rows = 0;
        seen.opaque = seen.surfaces =
            cd_add_first_hits(&context, &rays, add_cleared(&context, uploads, "visibility", sizeof(uint64_t)));
        add_post(&context, plan, add_path_shading(&context, plan, &seen, previous, &user), &seen.particles, &user,
                 &sources, &counters);
    } else {
        seen = add_geometry(&context, plan, uploads, previous, &counters);
        if (plan->outputs & CD_OUTPUT_MASKS) {
            cd_add_masks(&context, &seen.surfaces, &seen.user_draws, &sources.lens, &state->masks, &counters);
        } else if (shades && cd_picture_may_fuse(plan)) {
            lights = add_lights(&context, plan, seen.opaque.pixels, &counters);
            add_fused(&context, plan, &seen.opaque, &lights, &sources);
        } else if (shades) {
            cd_colors colors = add_shading(&context, plan, &seen, &rays, previous, &user, &lights, &counters);
            add_post(&context, plan, colors, &seen.particles, &user, &sources, &counters);
        }
    }

    if (sources.display.id && !plan->chunk)
        add_delivery(&context, plan, seen.opaque.pixels, &sources);
    uint32_t outputs = plan->outputs & ~CD_OUTPUT_MASKS & (!extra ? ~0U : shades ? SHADED : ~SHADED);
    if (sample == plan->sample_count - 1 && plan->chunk)
        cd_add_batch_outputs(&context, &sources, plan->chunk->places);
    else if (sample == plan->sample_count - 1)
        cd_add_outputs(&context, outputs & (sources.display.id ? ~0U : ~CD_OUTPUT_BIT(CD_OUTPUT_COLOR)), &sources,
                       state->renderer->outputs);
    bool counts_lights = context.settings->view == CD_VIEW_FINAL || context.settings->view == CD_VIEW_LIGHTS;
    cd_add_counts(&context, &state->queues, submission, counters, counts_lights ? lights.counts : CD_NO_BUFFER);
}

void cd_add_path_rows(const cd_context *base, const cd_picture_plan *plan, uint64_t rows) {
    const cd_context context =
        cd_picture_add_context(base, plan, &plan->view, 0, false, cd_transfers_add(base, "constants"));
    if (!context.values)
        return;
    cd_rays rays = cd_add_rays(&context, plan->state->scene, &plan->state->tlas);
    add_paths(&context, plan->state, &rays, rows);
}
