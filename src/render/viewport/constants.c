/* The constants of one sample. */
#include "render/viewport/viewport.h"

#include "render/screen_space/screen_space.h"

static void set_motion(cd_constants *values, const cd_picture_plan *plan, const cd_view *view) {
    const cd_draw_desc *desc = plan->desc;
    const cd_view_history *history = &plan->state->history;
    bool moves = plan->continuity.has_motion;
    cd_view previous = *view;
    if (moves && history->last.width == desc->width && history->last.height == desc->height) {
        previous = history->fitted; /* with this sample's jitter, which is no motion */
        previous.cx = view->cx + (previous.cx - desc->view.cx);
        previous.cy = view->cy + (previous.cy - desc->view.cy);
    }
    values->previous = cd_view_get_record(&previous);
    values->previous_time = (float)(moves ? history->last.time : desc->time);
    values->seen = moves ? plan->state->observer.seen : UINT32_MAX;
}

static void set_surroundings(cd_constants *values, const cd_draw_desc *desc) {
    const cd_render_settings *settings = &desc->settings;
    cd_color radiance = desc->surroundings.radiance, plain = settings->background_color;
    values->environment_radiance = (cd_float3){radiance.r, radiance.g, radiance.b};
    values->environment_turn = (cd_float2){cosf(desc->surroundings.rotation), sinf(desc->surroundings.rotation)};
    values->show_environment = settings->background == CD_BACKGROUND_ENVIRONMENT;
    values->background_blur = values->show_environment ? fminf(settings->background_blur, 1) : 0;
    if (settings->background == CD_BACKGROUND_COLOR)
        values->background = (cd_float4){plain.r, plain.g, plain.b, 1};
}

/* The picture keeps its shape, and is cropped to fill the frame. */
static void set_backdrop(cd_constants *values, const cd_picture_plan *plan) {
    const cd_draw_desc *desc = plan->desc;
    if (!desc->backdrop)
        return;
    float width = (float)(desc->face_count > 0 ? desc->shown_size[0] : desc->width);
    float height = (float)(desc->face_count > 0 ? desc->shown_size[1] : desc->height);
    float across = (float)desc->backdrop->width / width, down = (float)desc->backdrop->height / height;
    float texels = fminf(across, down); /* for each pixel */
    values->backdrop = plan->backdrop;
    values->backdrop_share = (cd_float2){texels / across, texels / down};
    values->backdrop_level = log2f(fmaxf(texels, 1));
}

static float find_fixed_gain(const cd_draw_desc *desc) {
    return desc->settings.exposure > 0 || desc->settings.view != CD_VIEW_FINAL ? 1 : desc->auto_exposure;
}

cd_context cd_picture_add_context(const cd_context *base, const cd_picture_plan *plan, const cd_view *view,
                                  uint32_t sample, bool temporal, cd_transfers *uploads) {
    const cd_draw_desc *desc = plan->desc;
    const cd_render_settings *settings = &desc->settings;
    const cd_view_state *state = plan->state;
    const cd_scene *scene = state->scene;
    const uint32_t *room = state->queues.room;
    cd_constants *values = cd_graph_allocate(base->graph, sizeof *values);
    if (!values)
        return *base;
    *values = (cd_constants){
        .lights = cd_context_get_address(base, &scene->lights.table),
        .global_lights = cd_context_get_address(base, &scene->lights.globals),
        .light_count = scene->lights.listed_count > 0 ? (uint32_t)scene->lights.slots.count : 0,
        .global_light_count = scene->lights.global_count,
        .material_indices = cd_context_get_address(base, &scene->materials.indices),
        .tints = cd_context_get_address(base, &scene->tints.table),
        .tint_count = (uint32_t)scene->tints.slots.count,
        .has_untraced = scene->bvh.has_untraced || (plan->features & CD_FEATURE_COPIES),
        .layer_mask = view->layer_mask,
        .fixed_gain = plan->shared_gain > 0 ? plan->shared_gain : find_fixed_gain(desc),
        .gain_side = state->history.side,
        .camera = cd_view_get_record(view),
        .width = desc->width,
        .height = desc->height,
        .instance_count = (uint32_t)scene->instances.slots.count,
        .instance_stride = (uint32_t)cd_align_up(scene->instances.slots.count, base->backend->device->subgroup_size),
        .sample_index = sample,
        .sample_count = plan->sample_count,
        .sample_share = cd_find_sample_share(sample, plan->sample_count),
        .quad_list = base->backend->nothing_address,
        .quad_shapes = base->backend->nothing_address,
        .noise_index = temporal ? state->history.taa.frames : sample,
        .cull = settings->culling != CD_CULLING_OFF,
        .candidate_capacity = (uint32_t)CD_MIN(scene->instances.candidate_count, room[CD_ROOM_CANDIDATES]),
        .triangle_capacity = room[CD_ROOM_TRIANGLES],
        .tile_capacity = room[CD_ROOM_TILES],
        .fragment_capacity = room[CD_ROOM_FRAGMENTS],
        /* Jitter filters textures as well, so each sample need only cover its own share of the pixel. */
        .footprint = temporal ? 0.5F : fmaxf(1 / sqrtf((float)plan->sample_count), 0.25F),
        .traces_reflections = settings->reflections != CD_EFFECT_OFF && !plan->path_traced,
        .ground_height = (float)(desc->ground_height - view->pose.m[1][3]),
        .time = (float)desc->time,
        .exposure = settings->exposure > 0 ? settings->exposure : 1,
        .point_reach = scene->geometries.point_and_line_count ? CD_MAX(settings->point_size, settings->line_width) : 0,
        .lod_error = plan->features & CD_FEATURE_LOD ? settings->lod_error : 0,
        .brightest = cd_choose_radiance_format(settings) == CD_FORMAT_RGBA16F ? 6e4F : 1e30F,
        .lens = desc->face,
        .bulb_radius = cd_scene_get_bulb_radius(scene),
    };
    if (settings->view == CD_VIEW_FINAL)
        values->fog_record = cd_fog_get_record(&desc->fog, scene, view);
    set_motion(values, plan, view);
    set_surroundings(values, desc);
    set_backdrop(values, plan);

    cd_context context = cd_context_add_views(base, values, 1, uploads);
    context.features |= plan->features;
    context.settings = settings;
    context.scene = cd_scene_import(scene, base->graph);
    context.padding = plan->padding;
    context.view = view;
    context.temporal = temporal;
    cd_gpu_environment_import(scene->assets, state->environment, base->graph, context.environment, values);
    values->sun.slot = (uint32_t)scene->lights.sources.count;
    return context;
}
