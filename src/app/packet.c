/* Gathers all that a frame needs of its world, on the world's thread. */
#include "app/engine.h"

#include "base/error.h"
#include "base/reflect.h"
#include "render/lens/faces.h"
#include "render/view.h"
#include "world/extract/mirror.h"
#include "world/overlay/overlay.h"
#include "world/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_LISTS (UINT32_C(1) << 31) /* see cd_scene_apply */

static bool get_studio(cd_engine *engine, cd_environment *studio, cd_error *error) {
    cd_mutex_lock(&engine->mutex);
    if (!engine->studio.id)
        engine->studio = cd_environment_load(engine->assets, "studio", error);
    *studio = engine->studio;
    cd_mutex_unlock(&engine->mutex);
    return studio->id != 0;
}

bool cd_choose_sky(cd_world *world, const cd_render_desc *desc, cd_sky_light *sky, cd_error *error) {
    const cd_component_record *own = desc->environment ? NULL : cd_world_get_first(world, CD_ROLE_SKY);
    *sky = desc->environment ? *desc->environment : own ? *(const cd_sky_light *)own->data : cd_sky_light_defaults();
    if (cd_fields_check(cd_sky_light_type.fields, sky, error))
        return desc->environment || own || get_studio(((cd_host *)world->host)->engine, &sky->environment, error);
    cd_error_prefix(error, "the environment");
    return false;
}

/* A map that is still loading gives no light. */
bool cd_get_surroundings(cd_world *world, const cd_sky_light *sky, bool waits, cd_surroundings *surroundings,
                         cd_error *error) {
    cd_asset map = sky->environment.id;
    bool gone = map && cd_asset_get_state(world->assets, map) == CD_ASSET_GONE; /* which waiting reports */
    if (map && (waits || gone) && !cd_asset_wait(world->assets, map, error))
        return false;
    surroundings->map = map ? cd_asset_get_content(world->assets, map, CD_TYPE_ENVIRONMENT) : NULL;
    float gain = map && !surroundings->map ? 0 : sky->intensity;
    surroundings->radiance = (cd_color){gain * sky->color.r, gain * sky->color.g, gain * sky->color.b};
    surroundings->rotation = sky->rotation;
    return true;
}

/* One packet while it is filled. */
typedef struct filling {
    cd_packet *packet;
    cd_world *world;
    bool waits, continuous;
    bool needs_lod;
    bool is_live;              /* one of a run of frames in a window */
    cd_asset sky, backdrop;    /* of the last view */
    const cd_viewport *window; /* whose frames all the views count, or NULL */
} filling;

static bool copy_pass_data(const void *data, size_t size, cd_draw_desc *draw, cd_error *error) {
    if (size == 0)
        return true;
    if (!data)
        return cd_fail(error, CD_ERROR_ARGUMENT, "pass_data is NULL, but has a size");
    void *copy = malloc(size);
    draw->data = copy ? memcpy(copy, data, size) : NULL;
    draw->data_size = size;
    return copy || cd_fail_memory(error);
}

static bool choose_fog(cd_world *world, cd_fog *fog, cd_error *error) {
    const cd_component_record *own = cd_world_get_first(world, CD_ROLE_FOG);
    if (!own)
        return true;
    *fog = *(const cd_fog *)own->data;
    if (cd_fields_check(cd_fog_type.fields, fog, error))
        return true;
    cd_error_prefix(error, "the fog");
    return false;
}

/* It takes the place of a plain colour. */
static bool choose_backdrop(cd_world *world, cd_texture backdrop, cd_draw_desc *draw, cd_error *error) {
    if (!backdrop.id)
        return true;
    bool is_held = cd_asset_retain_as(world->assets, backdrop.id, CD_TYPE_TEXTURE, error);
    if (is_held && cd_asset_wait(world->assets, backdrop.id, error))
        draw->backdrop = cd_asset_get_content(world->assets, backdrop.id, CD_TYPE_TEXTURE);
    cd_asset_release(world->assets, is_held ? backdrop.id : 0);
    draw->settings.background = CD_BACKGROUND_COLOR;
    if (!draw->backdrop)
        cd_error_prefix(error, "the backdrop");
    return draw->backdrop &&
           (!draw->backdrop->is_target || cd_fail(error, CD_ERROR_ARGUMENT, "a backdrop cannot be a render target"));
}

/* `draw` comes with its size. */
static bool describe(filling *fill, const cd_render_desc *desc, cd_draw_desc *draw, cd_error *error) {
    cd_world *world = fill->world;
    draw->settings = cd_world_resolve_settings(world, &desc->settings, fill->continuous);
    if (fill->is_live && draw->settings.raster == CD_RASTER_AUTO) /* drawing reports a device that does not open */
        draw->settings.raster = cd_engine_choose_raster(fill->packet->host->engine, NULL);
    draw->shown_size[0] = draw->width;
    draw->shown_size[1] = draw->height;
    draw->continuous = fill->continuous;
    draw->cut = desc->cut;
    draw->auto_exposure = desc->auto_exposure;
    draw->time = cd_world_get_time(world);
    draw->camera = cd_world_choose_camera(world, &desc->camera);
    snprintf(draw->attachment, sizeof draw->attachment, "%s", desc->attachment ? desc->attachment : "");
    cd_sky_light sky;
    if (!copy_pass_data(desc->pass_data, desc->pass_data_size, draw, error) ||
        !cd_fields_check(cd_render_settings_get_fields(), &draw->settings, error) ||
        !cd_choose_sky(world, desc, &sky, error) || !choose_fog(world, &draw->fog, error) ||
        !choose_backdrop(world, desc->backdrop, draw, error) ||
        !cd_get_surroundings(world, &sky, fill->waits, &draw->surroundings, error))
        return false;
    cd_camera_choice choice = desc->camera;
    bool frames_shadow = draw->settings.ground && !choice.pose && !draw->camera.id && !choice.shadow.exists;
    if ((frames_shadow &&
         !cd_find_ground_shadow(world, &draw->surroundings, choice.layer_mask, &choice.shadow, error)) ||
        !cd_world_choose_view(world, &choice, draw->width, draw->height, &draw->view, error))
        return false;
    draw->shown_view = draw->view;
    if (draw->settings.ground)
        draw->ground_height = cd_object_get_framing_bounds(world, CD_NO_OBJECT, draw->view.layer_mask).min.y;
    fill->needs_lod |= draw->settings.lod_error != 0;
    fill->sky = sky.environment.id;
    fill->backdrop = desc->backdrop.id;
    return true;
}

bool cd_describe_still(cd_world *world, const cd_render_desc *desc, cd_draw_desc *draw, cd_error *error) {
    *draw = (cd_draw_desc){.width = desc->width, .height = desc->height};
    return describe(&(filling){.world = world, .waits = true}, desc, draw, error);
}

/* `desc` has its size, unless there is a target, which gives it. */
static cd_draw_desc *add_view(filling *fill, cd_viewport *viewport, const cd_render_desc *desc, cd_texture target,
                              cd_error *error) {
    cd_packet *packet = fill->packet;
    cd_draw_desc added = {
        .width = desc->width, .height = desc->height, .number = (fill->window ? fill->window : viewport)->number};
    if (!cd_array_push(&packet->viewports, viewport) || !cd_array_push(&packet->views, added)) {
        cd_error_memory(error);
        return NULL;
    }
    cd_draw_desc *draw = &packet->views.items[packet->views.count - 1];
    if (target.id) {
        draw->target = cd_get_target_pixels(fill->world->assets, target, error);
        if (!draw->target)
            return NULL;
        draw->width = draw->target->width;
        draw->height = draw->target->height;
    }
    return describe(fill, desc, draw, error) ? draw : NULL;
}

/* Turns the last view into the faces of its lens. Each further one takes its own references. */
static bool add_faces(filling *fill, double scale, cd_error *error) {
    cd_packet *packet = fill->packet;
    cd_viewport *viewport = packet->viewports.items[packet->viewports.count - 1];
    cd_draw_desc whole = packet->views.items[packet->views.count - 1];
    cd_faces faces = cd_lens_plan_faces(&whole.view, whole.width, whole.height, scale);
    for (uint32_t i = 0; i < faces.count; i++) {
        cd_viewport *own = i == 0 ? viewport
                                  : cd_viewport_find(viewport->host, &viewport->faces,
                                                     (cd_viewport_key){CD_USE_FACE, .width = i}, error);
        if (!own || (i > 0 && !((cd_array_push(&packet->viewports, own) && cd_array_push(&packet->views, whole)) ||
                                cd_fail_memory(error))))
            return false;
        cd_draw_desc *draw = &packet->views.items[packet->views.count - 1];
        draw->width = faces.width;
        draw->height = faces.height;
        draw->view = faces.items[i].view;
        draw->face = faces.items[i].record;
        draw->face_index = i;
        draw->face_count = faces.count;
        if (i == 0)
            continue;
        own->original = viewport->original ? viewport->original : viewport;
        cd_shared_retain(draw->surroundings.map);
        cd_shared_retain(draw->backdrop);
        draw->target = draw->data = NULL;
        if (!copy_pass_data(whole.data, whole.data_size, draw, error))
            return false;
    }
    return true;
}

/* Gives the last view the size that it is drawn at. With a render scale and no lens, it becomes a part of a composed
 * picture, into which it is resampled. */
static bool finish_view(filling *fill, bool may_scale, cd_error *error) {
    cd_draw_desc *draw = &fill->packet->views.items[fill->packet->views.count - 1];
    double scale = may_scale ? draw->settings.render_scale : 1, width = draw->width, height = draw->height;
    draw->settings.point_size *= (float)scale;
    draw->settings.line_width *= (float)scale;
    if (cd_lens_bends(&draw->view.lens))
        return add_faces(fill, scale, error);
    if (scale == 1)
        return true;
    draw->is_part = true;
    draw->width = (uint32_t)fmin(fmax(round(width * scale), 1), UINT32_MAX);
    draw->height = (uint32_t)fmin(fmax(round(height * scale), 1), UINT32_MAX);
    draw->view = cd_view_scale(draw->view, draw->width / width, draw->height / height);
    return true;
}

/* A camera with a target is drawn as the picture is, but for its own settings, and never as a debug view. */
static bool add_target_camera(filling *fill, cd_viewport *owner, const cd_render_desc *picture, cd_object camera,
                              cd_error *error) {
    cd_world *world = fill->world;
    cd_component own = cd_component_get(world, camera, &cd_render_settings_type);
    cd_render_desc desc = {.camera.object = camera,
                           .environment = picture->environment,
                           .settings = picture->settings,
                           .cut = picture->cut,
                           .pass_data = picture->pass_data,
                           .pass_data_size = picture->pass_data_size};
    desc.settings.view = CD_VIEW_FINAL;
    if (own.id && cd_component_is_enabled(world, own))
        desc.settings = cd_render_settings_merge(&desc.settings, cd_component_get_data(world, own));
    const cd_camera *data = cd_node_get_camera(cd_node_get(world, camera))->data;
    cd_viewport *viewport =
        cd_viewport_find(owner->host, &owner->targets, (cd_viewport_key){CD_USE_TARGET, camera}, error);
    if (viewport && add_view(fill, viewport, &desc, data->target, error) && finish_view(fill, false, error))
        return true;
    cd_error_prefix(error, "the camera \"%s\"", cd_object_get_name(world, camera));
    return false;
}

static bool add_target_cameras(filling *fill, cd_viewport *owner, const cd_render_desc *picture, cd_error *error) {
    size_t count = cd_world_list_target_cameras(fill->world).count;
    for (size_t i = 0; i < count; i++) {
        const cd_object *cameras = cd_world_list_target_cameras(fill->world).items;
        if (!add_target_camera(fill, owner, picture, cameras[i], error))
            return false;
    }
    cd_viewport **unused = &owner->targets; /* those in use have come to the front */
    for (size_t i = 0; i < count && *unused; i++)
        unused = &(*unused)->next;
    if (*unused) {
        cd_engine_take_device(owner->host->engine);
        while (*unused)
            cd_viewport_end(unused);
        cd_engine_give_device(owner->host->engine);
    }
    fill->packet->frame.target_count = (uint32_t)fill->packet->views.count;
    return true;
}

static bool check_part(const filling *fill, const cd_viewport *owner, const cd_viewport *part, uint32_t index,
                       cd_error *error) {
    const cd_viewport *known = owner->host->viewports;
    while (known && known != part)
        known = known->next;
    if (!known || known->key.use != CD_USE_BY_HAND)
        return cd_fail(error, CD_ERROR_STALE_HANDLE, "viewport %u of the list is destroyed, or is not of this world",
                       index);
    for (size_t i = 0; i < fill->packet->viewports.count; i++) {
        if (fill->packet->viewports.items[i] == part || fill->packet->viewports.items[i]->original == part)
            return cd_fail(error, CD_ERROR_ARGUMENT, "viewport %u stands in the list twice", index);
    }
    return (!part->desc.target.id && part->desc.render.viewport_count == 0) ||
           cd_fail(error, CD_ERROR_ARGUMENT,
                   "viewport %u has a target or viewports of its own, so it cannot be a part of a picture", index);
}

/* Neighbours meet with no gap, since each edge is rounded by itself. A part has at least one pixel. */
static void place_part(double start, double share, uint32_t whole, uint32_t *corner, uint32_t *size) {
    *corner = (uint32_t)fmax(fmin(round(start * whole), whole - 1.0), 0);
    *size = (uint32_t)fmax(fmin(round((start + (share > 0 ? share : 1)) * whole), whole) - *corner, 1);
}

static bool add_part(filling *fill, cd_viewport *part, const cd_render_desc *whole, cd_error *error) {
    cd_render_desc desc = part->desc.render;
    uint32_t corner[2];
    place_part(part->desc.region.x, part->desc.region.width, whole->width, &corner[0], &desc.width);
    place_part(part->desc.region.y, part->desc.region.height, whole->height, &corner[1], &desc.height);
    desc.settings = cd_render_settings_merge(&whole->settings, &desc.settings);
    desc.environment = desc.environment ? desc.environment : whole->environment;
    desc.backdrop = desc.backdrop.id ? desc.backdrop : whole->backdrop;
    desc.auto_exposure = desc.auto_exposure != 0 ? desc.auto_exposure : whole->auto_exposure;
    desc.cut |= whole->cut;
    if (desc.pass_data_size == 0) {
        desc.pass_data = whole->pass_data;
        desc.pass_data_size = whole->pass_data_size;
    }
    cd_viewport *drawn = part;
    if (!fill->continuous) { /* a screenshot must not disturb the part's run of frames */
        drawn = cd_viewport_find(part->host, &part->stills, (cd_viewport_key){CD_USE_STILLS}, error);
        if (!drawn)
            return false;
        drawn->original = part;
    }
    cd_draw_desc *draw = add_view(fill, drawn, &desc, (cd_texture){0}, error);
    if (draw) {
        draw->is_part = true;
        memcpy(draw->corner, corner, sizeof corner);
    }
    return draw && finish_view(fill, true, error);
}

static bool add_picture(filling *fill, cd_viewport *viewport, const cd_render_desc *desc, cd_error *error) {
    cd_frame_desc *frame = &fill->packet->frame;
    if (desc->viewport_count == 0) {
        cd_draw_desc *draw = add_view(fill, viewport, desc, viewport->desc.target, error);
        if (!draw)
            return false;
        frame->width = draw->width;
        frame->height = draw->height;
        return finish_view(fill, !draw->target && !(desc->outputs & ~CD_OUTPUT_BIT(CD_OUTPUT_COLOR)), error);
    }
    if (!desc->viewports || viewport->desc.target.id || (desc->outputs & ~CD_OUTPUT_BIT(CD_OUTPUT_COLOR)))
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "a picture that is composed of viewports needs their list, has no target, and "
                       "has no output but the colour; draw a viewport by itself for the others");
    frame->width = desc->width;
    frame->height = desc->height;
    for (uint32_t i = 0; i < desc->viewport_count; i++) {
        if (!check_part(fill, viewport, desc->viewports[i], i, error) ||
            !add_part(fill, desc->viewports[i], desc, error))
            return false;
    }
    return true;
}

static cd_viewport *choose_viewport(cd_world *world, const cd_request *request, const cd_render_desc *desc,
                                    cd_error *error) {
    if (request->viewport)
        return request->viewport;
    cd_host *host = world->host;
    cd_viewport_key key = {request->use == CD_USE_RUN && desc->present ? CD_USE_WINDOW : request->use};
    if (key.use != CD_USE_WINDOW && desc->viewport_count == 0)
        key.camera = cd_world_choose_camera(world, &desc->camera);
    if (key.use == CD_USE_RUN) {
        key.width = desc->width;
        key.height = desc->height;
    }
    return cd_viewport_find(host, &host->viewports, key, error);
}

static bool collect(const filling *fill, uint32_t outputs, cd_error *error) {
    cd_host *host = fill->packet->host;
    cd_changes *changes = &fill->packet->changes;
    if (++host->list_count == MOST_LISTS)
        cd_world_resend(fill->world);
    if ((fill->needs_lod && !cd_mirror_add_lod(fill->world, host->engine->jobs, fill->waits, error)) ||
        !cd_world_collect(fill->world, changes, error) ||
        !cd_world_collect_labels(fill->world, outputs, changes, error))
        return false;
    host->list_count = changes->reset ? 0 : host->list_count;
    if (changes->geometries.count + changes->textures.count > 0 || fill->sky != host->inputs_sky ||
        fill->backdrop != host->inputs_backdrop) {
        free(host->inputs);
        host->inputs = NULL;
        host->inputs_sky = fill->sky;
        host->inputs_backdrop = fill->backdrop;
    }
    return true;
}

cd_packet *cd_packet_prepare(cd_world *world, const cd_request *request, cd_error *error) {
    if (!world || !request->desc || request->desc->outputs >> CD_OUTPUT_COUNT) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "drawing needs a world, and a description with known outputs");
        return NULL;
    }
    cd_host *host = world->host;
    cd_packet *packet = &host->packets[host->filling];
    cd_render_desc desc = *request->desc;
    if (!desc.width && !desc.height) {
        desc.width = CD_DEFAULT_WIDTH;
        desc.height = CD_DEFAULT_HEIGHT;
    }
    packet->frame = (cd_frame_desc){.programs = host->engine->programs,
                                    .drawings = &packet->drawings,
                                    .outputs = request->masks ? CD_OUTPUT_MASKS : desc.outputs,
                                    .presents = desc.present,
                                    .vsync = desc.vsync,
                                    .progress = desc.progress,
                                    .user = desc.user,
                                    .masks = request->masks};
    filling fill = {packet, world, request->waits_for_assets, request->use != CD_USE_STILLS};
    fill.is_live = fill.continuous && desc.present;
    cd_viewport *viewport =
        !fill.waits || cd_mirror_complete(world, error) ? choose_viewport(world, request, &desc, error) : NULL;
    fill.window = viewport && viewport->key.use == CD_USE_WINDOW ? viewport : NULL;
    if (!viewport || !(request->masks || add_target_cameras(&fill, viewport, &desc, error)) ||
        !add_picture(&fill, viewport, &desc, error) ||
        !(request->only_meters || desc.overlay == CD_OVERLAY_SKIP ||
          cd_overlay_take(world->overlay, desc.overlay == CD_OVERLAY_KEEP, &packet->drawings, error)) ||
        !collect(&fill, desc.outputs, error)) {
        cd_packet_clear(packet);
        return NULL;
    }
    packet->frame.views = packet->views.items;
    packet->frame.view_count = (uint32_t)packet->views.count;
    viewport->desc.render.cut = false;
    for (size_t i = 0; i < packet->viewports.count; i++) {
        packet->viewports.items[i]->desc.render.cut = false;
        packet->viewports.items[i]->number++;
    }
    return packet;
}

cd_packet *cd_packet_prepare_changes(cd_world *world, bool needs_lod, uint32_t outputs, cd_error *error) {
    cd_host *host = world->host;
    filling fill = {
        &host->packets[host->filling],    world, .waits = true, .needs_lod = needs_lod, .sky = host->inputs_sky,
        .backdrop = host->inputs_backdrop};
    if (cd_mirror_complete(world, error) && collect(&fill, outputs, error))
        return fill.packet;
    cd_packet_clear(fill.packet);
    return NULL;
}

void cd_packet_clear(cd_packet *packet) {
    cd_changes_clear(&packet->changes);
    cd_drawings_clear(&packet->drawings);
    for (size_t i = 0; i < packet->views.count; i++) {
        cd_shared_release(packet->views.items[i].surroundings.map);
        cd_shared_release(packet->views.items[i].target);
        cd_shared_release(packet->views.items[i].backdrop);
        free((void *)packet->views.items[i].data);
    }
    packet->views.count = packet->viewports.count = 0;
}

void cd_packet_free(cd_packet *packet) {
    cd_changes_free(&packet->changes);
    cd_drawings_free(&packet->drawings);
    free(packet->views.items);
    free(packet->viewports.items);
}
