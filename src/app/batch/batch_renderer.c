/* The life of a batch renderer, and its steps. */
#include "app/batch/batch_renderer.h"

#include "base/error.h"
#include "base/reflect.h"
#include "world/view.h"

#include <stdlib.h>

#define MOST_VIEWS (1u << 29) /* each may be six, for a lens */

static bool check_settings(const cd_render_settings *settings, cd_error *error) {
    const struct {
        bool asked;
        const char *name;
    } refused[] = {
        {settings->pipeline == CD_SHADING_PATH_TRACED, "pipeline=pathtrace"},
        {settings->shadows == CD_SHADOWS_TRACED, "shadows=traced"},
        {settings->ssao == CD_EFFECT_TRACED, "ssao=traced"},
        {settings->reflections == CD_EFFECT_TRACED, "reflections=traced"},
        {settings->taa == CD_ON, "taa"},
        {settings->ground, "ground"},
        {settings->view != CD_VIEW_FINAL, "view"},
        {settings->aperture > 0, "aperture"},
        {settings->denoise, "denoise"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(refused); i++) {
        if (refused[i].asked)
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "a batch cannot honour the setting %s", refused[i].name);
    }
    return true;
}

static bool check_targets(cd_world *world, cd_error *error) {
    if (cd_world_list_target_cameras(world).count == 0)
        return true;
    const cd_object *cameras = cd_world_list_target_cameras(world).items;
    return cd_fail(error, CD_ERROR_UNSUPPORTED, "a batch cannot draw the render target of the camera \"%s\"",
                   cd_object_get_name(world, cameras[0]));
}

static bool check_desc(cd_world *world, const cd_batch_desc *desc, cd_error *error) {
    if (desc->copies == 0 || (uint64_t)desc->copies * CD_MAX(desc->camera_count, 1) > MOST_VIEWS)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a batch has at least one copy, and at most %u views", MOST_VIEWS);
    if (desc->width == 0 || desc->height == 0 || CD_MAX(desc->width, desc->height) > CD_MAX_PICTURE_SIZE)
        return cd_fail(error, CD_ERROR_ARGUMENT, "each side of a batch's views must be 1 to %d pixels",
                       CD_MAX_PICTURE_SIZE);
    if ((desc->outputs & CD_OUTPUT_BIT(CD_OUTPUT_NOCS)) && desc->mesh_count > 0)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "a batch that chooses among meshes has no nocs output");
    if (desc->outputs >> CD_OUTPUT_COUNT)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the batch asks for an unknown output");
    if ((desc->object_count && !desc->objects) || (desc->camera_count && !desc->cameras) ||
        (desc->light_count && !desc->lights) || (desc->material_count && !desc->materials) ||
        (desc->mesh_count && !desc->meshes) || (desc->environment_count && !desc->environments))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a list of the batch has a count, but no pointer");
    if (desc->headlight.id && !cd_component_get(world, desc->headlight, &cd_light_type).id)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the headlight must be an object of this world that has a light");
    cd_render_settings settings = cd_world_resolve_settings(world, &desc->settings, false);
    settings.taa = desc->settings.taa == CD_ON ? CD_ON : settings.taa; /* also where many samples have turned it off */
    return cd_fields_check(cd_render_settings_get_fields(), &settings, error) && check_settings(&settings, error);
}

static bool index_objects(cd_world *world, const cd_object *objects, uint32_t count, const cd_component_type *needed,
                          cd_lookup *indices, cd_error *error) {
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = !cd_object_exists(world, objects[i])    ? "is destroyed, or is not of this world"
                            : cd_lookup_get(indices, objects[i].id) ? "stands in the list twice"
                            : needed && !cd_component_get(world, objects[i], needed).id ? "has no light"
                                                                                        : NULL;
        if (fault)
            return cd_fail(error, CD_ERROR_ARGUMENT, "%s %u of the batch %s", needed ? "light" : "object", i, fault);
        if (!cd_lookup_set(indices, objects[i].id, i + 1))
            return cd_fail_memory(error);
    }
    return true;
}

static bool keep_cameras(cd_batch_renderer *renderer, const cd_batch_desc *desc, cd_error *error) {
    if (!cd_array_resize(&renderer->cameras, CD_MAX(desc->camera_count, 1)))
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < renderer->cameras.count; i++) {
        cd_kept_camera *kept = &renderer->cameras.items[i];
        int64_t column = desc->camera_indices ? desc->camera_indices[i] : (int64_t)i;
        if (column < -1)
            return cd_fail(error, CD_ERROR_ARGUMENT, "the index of camera %u is below -1", i);
        cd_camera_choice choice = desc->camera_count ? desc->cameras[i] : (cd_camera_choice){0};
        *kept = (cd_kept_camera){choice, choice.pose ? *choice.pose : cd_matrix_identity(),
                                 choice.region ? *choice.region : cd_box_empty(), (uint32_t)column};
        kept->choice.pose = choice.pose ? &kept->pose : NULL;
        kept->choice.region = choice.region ? &kept->region : NULL;
        renderer->camera_columns = CD_MAX(renderer->camera_columns, (uint32_t)(column + 1));
    }
    return true;
}

static bool keep_sky(cd_batch_renderer *renderer, const cd_sky_light *sky, cd_error *error) {
    cd_assets *assets = renderer->host->world->assets;
    cd_asset_origin origin;
    cd_asset map = sky->environment.id;
    if (map && !(cd_asset_get_origin(assets, map, &origin) && origin.type == CD_TYPE_ENVIRONMENT))
        return cd_fail(error, CD_ERROR_STALE_HANDLE,
                       "an environment of the batch is released, or is not of this engine");
    if (!cd_fields_check(cd_sky_light_type.fields, sky, error))
        return false;
    if (!cd_array_push(&renderer->skies, *sky))
        return cd_fail_memory(error);
    cd_asset_retain(assets, map);
    return true;
}

static bool keep_lists(cd_batch_renderer *renderer, const cd_batch_desc *desc, cd_error *error) {
    cd_world *world = renderer->host->world;
    bool ok = index_objects(world, desc->objects, desc->object_count, NULL, &renderer->owners, error) &&
              index_objects(world, desc->lights, desc->light_count, &cd_light_type, &renderer->columns, error) &&
              keep_cameras(renderer, desc, error);
    for (uint32_t i = 0; ok && i < desc->object_count; i++)
        ok = cd_array_push(&renderer->objects, desc->objects[i]) || cd_fail_memory(error);
    for (uint32_t i = 0; ok && i < desc->light_count; i++)
        ok = cd_array_push(&renderer->lights, desc->lights[i]) || cd_fail_memory(error);
    for (uint32_t i = 0; ok && i < desc->environment_count; i++)
        ok = keep_sky(renderer, &desc->environments[i], error);
    ok = ok && (!desc->environment || keep_sky(renderer, desc->environment, error));
    renderer->desc.environment = ok && desc->environment ? &renderer->skies.items[desc->environment_count] : NULL;
    return ok;
}

static bool start(cd_batch_renderer *renderer, cd_error *error) {
    cd_host *host = renderer->host;
    cd_engine_take_device(host->engine);
    if (cd_host_start(host, error)) {
        renderer->cuda_index = renderer->desc.host ? -1 : cd_cuda_find_device(host->engine->gpu);
        renderer->state = cd_batch_state_create(host->engine->renderer, host->scene, renderer->cuda_index >= 0, error);
    }
    cd_engine_give_device(host->engine);
    return renderer->state != NULL;
}

cd_batch_renderer *cd_batch_renderer_create(cd_world *world, const cd_batch_desc *desc, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, desc) || !check_desc(world, desc, error))
        return NULL;
    cd_host *host = world->host;
    cd_batch_renderer *renderer = malloc(sizeof *renderer);
    if (!renderer) {
        cd_error_memory(error);
        return NULL;
    }
    *renderer = (cd_batch_renderer){host, host->batches, *desc};
    host->batches = renderer;
    cd_asset_retain(world->assets, desc->backdrop.id);
    renderer->desc.outputs = desc->outputs ? desc->outputs : CD_OUTPUT_BIT(CD_OUTPUT_COLOR);
    renderer->frame = (cd_batch_frame){.copies = desc->copies,
                                       .shape_count = desc->mesh_count,
                                       .opencv_axes = desc->opencv_axes,
                                       .outputs = renderer->desc.outputs};
    if (keep_lists(renderer, desc, error) && cd_batch_make_choices(renderer, desc, error) &&
        cd_batch_gather(renderer, error) && start(renderer, error))
        return renderer;
    cd_batch_renderer_destroy(renderer);
    return NULL;
}

void cd_batch_renderer_destroy(cd_batch_renderer *renderer) {
    if (!renderer)
        return;
    cd_engine *engine = renderer->host->engine;
    cd_batch_renderer **link = &renderer->host->batches;
    while (*link != renderer)
        link = &(*link)->next;
    *link = renderer->next;
    cd_engine_take_device(engine);
    cd_batch_drop_pictures(renderer);
    cd_batch_state_destroy(renderer->state);
    cd_engine_give_device(engine);
    cd_world_destroy(renderer->choices);
    cd_batch_drop_skies(renderer);
    for (size_t i = 0; i < renderer->skies.count; i++)
        cd_asset_release(engine->assets, renderer->skies.items[i].environment.id);
    cd_asset_release(engine->assets, renderer->white.id);
    cd_asset_release(engine->assets, renderer->desc.backdrop.id);
    cd_batch_frame *frame = &renderer->frame;
    void *arrays[] = {renderer->objects.items, renderer->lights.items,   renderer->cameras.items,
                      renderer->skies.items,   renderer->owners.entries, renderer->columns.entries,
                      frame->objects.items,    frame->cameras.items,     frame->parts.items,
                      frame->lights.items,     frame->shape_parts.items, frame->materials.items,
                      frame->skies.items};
    for (size_t i = 0; i < CD_COUNT_OF(arrays); i++)
        free(arrays[i]);
    cd_arena_free(&renderer->kept);
    free(renderer);
}

static bool keep_stats(cd_batch_renderer *renderer, cd_batch_stats stats) {
    renderer->stats = (cd_batch_stats){0};
    cd_arena_reset(&renderer->kept);
    cd_pass_time *passes = cd_arena_allocate(&renderer->kept, stats.graph.pass_count, sizeof *passes);
    for (uint32_t i = 0; passes && i < stats.graph.pass_count; i++) {
        passes[i] = stats.graph.passes[i];
        passes[i].name = cd_arena_copy_text(&renderer->kept, passes[i].name);
        if (!passes[i].name)
            return false;
    }
    stats.graph.passes = passes;
    if (passes)
        renderer->stats = stats;
    return passes != NULL;
}

static bool report(cd_batch_renderer *renderer, const cd_batch_result *result, cd_picture_set *set, cd_error *error) {
    uint32_t cameras = set->open.camera_count;
    set->empty_views.count = 0;
    for (uint32_t view = 0; view < set->open.copies * cameras; view++) {
        if (result->faults[(size_t)view * CD_MAX(renderer->frame.draw.face_count, 1)] &&
            !cd_array_push(&set->empty_views, view))
            return cd_fail_memory(error);
    }
    set->open.exposure = result->exposure;
    set->open.empty_views = set->empty_views.items;
    set->open.empty_view_count = (uint32_t)set->empty_views.count;
    if (set->empty_views.count > 0 && !renderer->warned)
        cd_log(&renderer->host->engine->gpu_desc.logger, CD_LOG_WARNING,
               "%zu of the batch's views are empty, first that of copy %u and camera %u. Each has a number that is not "
               "finite or is out of range, or a matrix that is transposed or is no camera's pose",
               set->empty_views.count, set->empty_views.items[0] / cameras, set->empty_views.items[0] % cameras);
    renderer->warned = set->empty_views.count > 0;
    return keep_stats(renderer, result->stats) || cd_fail_memory(error);
}

/* The caller has the device. */
static cd_batch_pictures *draw(cd_batch_renderer *renderer, cd_error *error) {
    cd_batch_frame *frame = &renderer->frame;
    cd_picture_set *set = cd_batch_take_pictures(renderer, error);
    if (!set)
        return NULL;
    if (frame->receive)
        cd_engine_end_read_back(renderer->host->engine);
    frame->choices = renderer->choices ? ((cd_host *)renderer->choices->host)->scene : NULL;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        frame->buffers[output] = set->buffers[output];
        frame->pixels[output] = renderer->cuda_index < 0 ? set->open.pixels[output] : NULL;
    }
    cd_batch_result result;
    if (!cd_batch_state_draw(renderer->state, frame, renderer->host->engine->programs, &result, error) ||
        !report(renderer, &result, set, error))
        return NULL;
    cd_shared_retain(set);
    return &set->open;
}

cd_batch_pictures *cd_batch_renderer_render(cd_batch_renderer *renderer, const cd_batch_step *step, cd_error *error) {
    step = step ? step : &(const cd_batch_step){0};
    if (!cd_given(error, renderer) || !cd_batch_read_step(renderer, step, error))
        return NULL;
    cd_world *world = renderer->host->world;
    const cd_batch_desc *desc = &renderer->desc;
    cd_render_desc first = {desc->width,
                            desc->height,
                            renderer->cameras.items[0].choice,
                            desc->environment,
                            .settings = desc->settings,
                            .cut = step->cut,
                            .auto_exposure = renderer->auto_exposure,
                            .backdrop = desc->backdrop};
    cd_draw_desc *own = &renderer->frame.draw;
    cd_batch_pictures *pictures = NULL;
    if (cd_describe_still(world, &first, own, error) && check_settings(&own->settings, error) &&
        check_targets(world, error) && cd_world_send(world, own->settings.lod_error != 0, desc->outputs, error) &&
        (!renderer->choices || cd_world_send(renderer->choices, own->settings.lod_error != 0, 0, error)) &&
        cd_batch_gather(renderer, error) && cd_batch_gather_skies(renderer, &own->surroundings, error)) {
        cd_engine_take_device(renderer->host->engine);
        pictures = draw(renderer, error);
        cd_engine_give_device(renderer->host->engine);
    }
    cd_shared_release(own->surroundings.map);
    cd_shared_release(own->backdrop);
    return pictures;
}

cd_batch_stats cd_batch_renderer_get_stats(const cd_batch_renderer *renderer) {
    return renderer ? renderer->stats : (cd_batch_stats){0};
}
