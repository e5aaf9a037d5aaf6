/* The life of viewports: those that users make, and those behind cd_render and its kin. */
#include "app/engine.h"

#include "base/error.h"
#include "picture/picture.h"

#include <stdlib.h>
#include <string.h>

/* Of stills, and of runs of frames. Each has its own history and shadow maps, so only a few are kept. */
#define KEPT_STILLS 4
#define KEPT_RUNS 8

static cd_viewport *add(cd_host *host, cd_viewport **list, cd_viewport_key key, cd_error *error) {
    cd_viewport *viewport = malloc(sizeof *viewport);
    if (!viewport) {
        cd_error_memory(error);
        return NULL;
    }
    *viewport = (cd_viewport){host, *list, .key = key};
    *list = viewport;
    return viewport;
}

static void end_alone(cd_viewport **link) {
    cd_viewport *viewport = *link;
    *link = viewport->next;
    cd_view_state_destroy(viewport->state);
    free(viewport->copies);
    free(viewport);
}

static void end_one(cd_viewport **link) {
    while ((*link)->faces)
        end_alone(&(*link)->faces);
    end_alone(link);
}

void cd_viewport_end(cd_viewport **link) {
    while ((*link)->targets)
        end_one(&(*link)->targets);
    if ((*link)->stills)
        end_one(&(*link)->stills);
    end_one(link);
}

cd_viewport *cd_viewport_find(cd_host *host, cd_viewport **list, cd_viewport_key key, cd_error *error) {
    cd_viewport **oldest = NULL;
    uint32_t count = 0;
    for (cd_viewport **link = list; *link; link = &(*link)->next) {
        cd_viewport *viewport = *link;
        if (viewport->key.use != key.use)
            continue;
        if (viewport->key.camera.id == key.camera.id && viewport->key.width == key.width &&
            viewport->key.height == key.height) {
            *link = viewport->next;
            viewport->next = *list;
            *list = viewport;
            return viewport;
        }
        oldest = link;
        count++;
    }
    if (oldest && key.use != CD_USE_TARGET && count >= (key.use == CD_USE_STILLS ? KEPT_STILLS : KEPT_RUNS)) {
        cd_engine_take_device(host->engine);
        cd_viewport_end(oldest);
        cd_engine_give_device(host->engine);
    }
    return add(host, list, key, error);
}

bool cd_viewport_start(cd_viewport *viewport, cd_error *error) {
    cd_host *host = viewport->host;
    if (cd_host_start(host, error) && !viewport->state)
        viewport->state = cd_view_state_create(host->engine->renderer, host->scene, error);
    return viewport->state != NULL;
}

cd_viewport *cd_viewport_create(cd_world *world, const cd_viewport_desc *desc, cd_error *error) {
    cd_host *host = cd_given(error, world) ? world->host : NULL;
    cd_viewport *viewport = host ? add(host, &host->viewports, (cd_viewport_key){CD_USE_BY_HAND}, error) : NULL;
    if (!viewport || !desc || cd_viewport_set(viewport, desc, error))
        return viewport;
    end_one(&host->viewports);
    return NULL;
}

void cd_viewport_destroy(cd_viewport *viewport) {
    if (!viewport)
        return;
    cd_engine *engine = viewport->host->engine;
    cd_viewport **link = &viewport->host->viewports;
    while (*link != viewport)
        link = &(*link)->next;
    cd_engine_take_device(engine);
    cd_viewport_end(link);
    cd_engine_give_device(engine);
}

const cd_pixels *cd_get_target_pixels(cd_assets *assets, cd_texture target, cd_error *error) {
    const cd_pixels *pixels = cd_asset_get_content(assets, target.id, CD_TYPE_TEXTURE);
    if (pixels && pixels->is_target)
        return pixels;
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_ARGUMENT,
                 "the target must be a texture of this engine, from cd_texture_create_target");
    return NULL;
}

static bool check_desc(const cd_viewport *viewport, const cd_viewport_desc *desc, cd_error *error) {
    const double SLACK = 1e-5; /* thirds need not add up exactly */
    cd_region r = desc->region;
    bool whole = r.x == 0 && r.y == 0 && r.width == 0 && r.height == 0;
    if (!whole && !(r.x >= 0 && r.y >= 0 && r.width > 0 && r.height > 0 && r.x + r.width <= 1 + SLACK &&
                    r.y + r.height <= 1 + SLACK))
        return cd_fail(
            error, CD_ERROR_ARGUMENT,
            "a region is given in shares of the picture, so it lies between 0 and 1; this one is %g by %g, at %g, %g",
            r.width, r.height, r.x, r.y);
    if ((desc->render.viewport_count && !desc->render.viewports) ||
        (desc->render.pass_data_size && !desc->render.pass_data))
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "the description has a count of viewports or of pass data, but no pointer");
    const cd_pixels *target =
        desc->target.id ? cd_get_target_pixels(viewport->host->engine->assets, desc->target, error) : NULL;
    cd_shared_release(target);
    return target || !desc->target.id;
}

/* Copies one piece to `*room`, and moves that on. With no room, it only measures. */
static const void *keep(const void *piece, size_t size, char *room, size_t *used) {
    if (!piece)
        return NULL;
    char *copy = room ? memcpy(room + *used, piece, size) : NULL;
    *used += cd_align_up(size, _Alignof(max_align_t));
    return copy;
}

static size_t keep_all(cd_render_desc *to, const cd_render_desc *from, char *room) {
    size_t used = 0;
    to->camera.pose = keep(from->camera.pose, sizeof *from->camera.pose, room, &used);
    to->camera.region = keep(from->camera.region, sizeof *from->camera.region, room, &used);
    to->environment = keep(from->environment, sizeof *from->environment, room, &used);
    to->attachment = keep(from->attachment, from->attachment ? strlen(from->attachment) + 1 : 0, room, &used);
    to->viewports = keep(from->viewports, from->viewport_count * sizeof(cd_viewport *), room, &used);
    to->pass_data = keep(from->pass_data, from->pass_data_size, room, &used);
    return used;
}

bool cd_viewport_set(cd_viewport *viewport, const cd_viewport_desc *desc, cd_error *error) {
    if (!cd_given(error, viewport) || !cd_given(error, desc) || !check_desc(viewport, desc, error))
        return false;
    cd_viewport_desc kept = *desc;
    char *copies = malloc(keep_all(&kept.render, &desc->render, NULL) + 1);
    if (!copies)
        return cd_fail_memory(error);
    keep_all(&kept.render, &desc->render, copies);
    free(viewport->copies);
    viewport->copies = copies;
    viewport->desc = kept;
    return true;
}

cd_viewport_desc cd_viewport_get_desc(const cd_viewport *viewport) {
    return viewport ? viewport->desc : (cd_viewport_desc){0};
}

cd_picture *cd_engine_read_target(cd_engine *engine, cd_texture target, cd_error *error) {
    const cd_pixels *pixels = cd_given(error, engine) ? cd_get_target_pixels(engine->assets, target, error) : NULL;
    if (!pixels)
        return NULL;
    cd_picture shape = {pixels->width, pixels->height, .pixels[CD_OUTPUT_COLOR] = &shape};
    cd_picture *picture = cd_picture_allocate_like(&shape, error);
    cd_engine_take_device(engine);
    bool ok = picture && cd_engine_start_renderer(engine, error) &&
              cd_renderer_read_target(engine->renderer, pixels, picture->pixels[CD_OUTPUT_COLOR], error);
    cd_engine_give_device(engine);
    cd_shared_release(pixels);
    if (!ok)
        cd_picture_destroy(picture);
    return ok ? picture : NULL;
}
