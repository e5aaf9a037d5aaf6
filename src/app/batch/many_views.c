/* Draws one world through many cameras: in the batch renderer where that serves, and otherwise one view at a time. */
#include <candela/views.h>

#include "app/batch/batch_renderer.h"
#include "base/error.h"
#include "base/lens.h"
#include "world/overlay/overlay.h"

#include <stdlib.h>

/* Within these two limits every light gets the shadow map that it would get in a single picture. Beyond them, light
 * lists are faster than a batch, and one picture alone fills the device. */
#define MOST_LIGHTS 8
#define LONGEST_SIDE 1024
#define FEWEST_VIEWS 4 /* for which setting up a batch pays */

typedef struct series {
    cd_world *world;
    const cd_views_desc *desc;
    cd_render_desc render;       /* with its size and its outputs */
    cd_render_settings settings; /* resolved */
    uint32_t delivered;
    bool refused; /* the receiver has failed, for this reason */
    cd_error refusal;
    /* While a batch is drawn. */
    cd_view *views;
    void *const *pixels; /* of the views that have just arrived */
    cd_picture **pictures;
} series;

static bool deliver(series *all, cd_picture *picture, bool batched, cd_error *error) {
    cd_error why = {CD_ERROR_CANCELLED, "the receiver of a picture refused it"};
    all->delivered++;
    if (all->desc->receive(all->desc->user, picture, batched, &why))
        return true;
    all->refusal = why;
    all->refused = true;
    return cd_fail(error, CD_ERROR_CANCELLED, "a picture was refused"); /* which no batch tries again */
}

static float get_gain(const series *all) {
    return all->settings.exposure > 0 ? all->settings.exposure : all->render.auto_exposure;
}

static bool has_drawings(const cd_overlay *overlay) {
    return overlay && (overlay->drawn.figures.count + overlay->drawn.segments.count + overlay->timed.count > 0 ||
                       overlay->failure.code != CD_OK);
}

/* The batch renderer itself refuses what it cannot draw. This covers what it would draw differently. */
static bool is_same_in_batch(const series *all) {
    const cd_render_desc *render = &all->render;
    bool has_gain = get_gain(all) > 0 || !(render->outputs & CD_OUTPUT_BIT(CD_OUTPUT_COLOR));
    return has_gain && !(render->outputs & (CD_OUTPUT_BIT(CD_OUTPUT_MOTION) | CD_OUTPUT_BIT(CD_OUTPUT_DISPLACEMENT))) &&
           all->settings.render_scale == 1 && !render->present && !render->attachment && render->viewport_count == 0 &&
           CD_MAX(render->width, render->height) <= LONGEST_SIDE &&
           all->world->role_counts[CD_ROLE_LIGHT] <= MOST_LIGHTS && !has_drawings(all->world->overlay);
}

/* A batch saves the cost of each pass and of each wait, which on the CPU driver is small beside that of the pixels. */
static bool is_faster_in_batch(const series *all) {
    const cd_device_info *device = cd_engine_open_device(((cd_host *)all->world->host)->engine, NULL);
    return device && device->kind != CD_DEVICE_CPU && all->desc->camera_count >= FEWEST_VIEWS;
}

/* Where any lens bends its rays, a batch resamples every view from pictures of one size. That is the size which each
 * would choose alone only if they all have the same lens. */
static bool find_views(series *all) {
    all->views = malloc(all->desc->camera_count * sizeof *all->views);
    bool ok = all->views != NULL, bends = false, same = true;
    for (uint32_t i = 0; ok && i < all->desc->camera_count; i++) {
        ok = cd_world_get_view(all->world, &all->desc->cameras[i], all->render.width, all->render.height,
                               &all->views[i], NULL);
        bends |= ok && cd_lens_bends(&all->views[i].lens);
        same &= ok && cd_views_share_optics(&all->views[0], &all->views[i]);
    }
    return ok && (same || !bends);
}

static void copy_views(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const series *all = user;
    cd_picture mapped = {all->render.width, all->render.height, .inputs = ((cd_host *)all->world->host)->inputs};
    for (size_t i = begin; i < end; i++) {
        mapped.stats =
            (cd_render_stats){all->views[all->delivered + i], .exposure = get_gain(all) > 0 ? get_gain(all) : 1,
                              .samples = all->settings.samples};
        for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
            size_t size = (size_t)mapped.width * mapped.height * cd_output_get_pixel_size(output);
            mapped.pixels[output] = all->pixels[output] ? (char *)all->pixels[output] + i * size : NULL;
        }
        all->pictures[i] = cd_picture_copy(&mapped, NULL);
    }
}

static bool receive_chunk(void *user, void *const pixels[CD_OUTPUT_COUNT], uint32_t count, cd_error *error) {
    series *all = user;
    all->pixels = pixels;
    all->pictures = (cd_picture **)calloc(count, sizeof *all->pictures);
    if (!all->pictures)
        return cd_fail_memory(error);
    cd_jobs_loop(((cd_host *)all->world->host)->engine->jobs, count, 1, copy_views, all);
    bool ok = true;
    for (uint32_t i = 0; i < count; i++) {
        if (ok)
            ok = all->pictures[i] ? deliver(all, all->pictures[i], true, error) : cd_fail_memory(error);
        else
            cd_picture_destroy(all->pictures[i]);
    }
    free((void *)all->pictures);
    return ok;
}

/* A batch's own steps keep no list of the files that they show. */
static bool list_inputs(const series *all, cd_error *error) {
    cd_host *host = all->world->host;
    cd_asset sky = all->render.environment ? all->render.environment->environment.id : 0;
    if (!cd_world_send(all->world, all->settings.lod_error != 0, 0, error))
        return false;
    if (sky != host->inputs_sky || all->render.backdrop.id != host->inputs_backdrop) {
        free(host->inputs);
        host->inputs = NULL;
        host->inputs_sky = sky;
        host->inputs_backdrop = all->render.backdrop.id;
    }
    return cd_host_list_inputs(host, error);
}

static bool draw_batch(series *all, cd_error *error) {
    const cd_render_desc *render = &all->render;
    cd_batch_desc desc = {1,
                          render->width,
                          render->height,
                          .cameras = all->desc->cameras,
                          .camera_count = all->desc->camera_count,
                          .outputs = render->outputs,
                          .environment = render->environment,
                          .settings = render->settings,
                          .host = true,
                          .backdrop = render->backdrop};
    cd_batch_renderer *renderer = cd_batch_renderer_create(all->world, &desc, error);
    if (!renderer)
        return false;
    renderer->auto_exposure = render->auto_exposure;
    renderer->frame.receive = receive_chunk;
    renderer->frame.user = all;
    cd_batch_pictures *step = list_inputs(all, error) ? cd_batch_renderer_render(renderer, NULL, error) : NULL;
    bool ok = step != NULL;
    cd_batch_pictures_destroy(step);
    cd_batch_renderer_destroy(renderer);
    return ok;
}

/* Each picture is delivered once the next has been drawn, and is read back meanwhile. */
static bool draw_singly(series *all, cd_error *error) {
    cd_render_desc render = all->render;
    cd_future *before = NULL;
    bool ok = true;
    for (uint32_t view = all->delivered; before || (ok && view < all->desc->camera_count); view++) {
        cd_future *next = NULL;
        if (ok && view < all->desc->camera_count) {
            render.camera = all->desc->cameras[view];
            render.cut = all->render.cut && view == 0;
            next = cd_render_ahead(all->world, &render, error);
            ok = next != NULL;
        }
        cd_picture *picture = before ? cd_future_wait(before) : NULL;
        if (ok && picture)
            ok = deliver(all, picture, false, error);
        else
            cd_picture_destroy(picture);
        before = next;
    }
    return ok;
}

bool cd_render_views(cd_world *world, const cd_views_desc *desc, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, desc) || !cd_given(error, desc->cameras) ||
        !cd_given(error, desc->receive))
        return false;
    series all = {world, desc, desc->render, cd_world_resolve_settings(world, &desc->render.settings, false)};
    if (!all.render.width && !all.render.height) {
        all.render.width = CD_DEFAULT_WIDTH;
        all.render.height = CD_DEFAULT_HEIGHT;
    }
    all.render.outputs = all.render.outputs ? all.render.outputs : CD_OUTPUT_BIT(CD_OUTPUT_COLOR);
    bool batches = desc->camera_count > 0 && desc->batch_renderer != CD_OFF && is_same_in_batch(&all) &&
                   (desc->batch_renderer == CD_ON || is_faster_in_batch(&all)) && find_views(&all);
    /* What a batch fails to draw is left to single pictures, which succeed or give their own reason. */
    cd_error why;
    bool goes_on = !batches || draw_batch(&all, &why) || !(all.refused || why.code == CD_ERROR_DEVICE_LOST);
    free(all.views);
    if (goes_on && draw_singly(&all, &why))
        return true;
    why = all.refused ? all.refusal : why;
    return cd_fail(error, why.code, "%s", why.message);
}
