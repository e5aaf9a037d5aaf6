/* A frame is prepared on the world's thread, and drawn either there or on the graphics thread. */
#include "app/engine.h"
#include "base/error.h"
#include "picture/picture.h"
#include "world/extract/mirror.h"

/* This and the next three have the device. */
static bool draw_packet(cd_packet *packet, cd_error *error) {
    cd_host *host = packet->host;
    host->out_of_step = true;
    for (size_t i = 0; i < packet->views.count; i++) {
        cd_viewport *viewport = packet->viewports.items[i], *owner = viewport->original ? viewport->original : viewport;
        if (!cd_viewport_start(viewport, error) || !cd_viewport_start(owner, error))
            return false;
        packet->views.items[i].viewport = viewport->state;
        packet->views.items[i].pass_owner = owner->state;
    }
    if (!cd_scene_apply(host->scene, &packet->changes, error))
        return false;
    host->out_of_step = false;
    packet->frame.scene = host->scene;
    return cd_renderer_draw(host->engine->renderer, &packet->frame, &host->engine->picture, error);
}

/* Keeps the scene in step with a frame that is not drawn, so that it loses no history and no render target. */
static void skip_packet(const cd_packet *packet) {
    cd_host *host = packet->host;
    host->out_of_step = host->out_of_step || !host->scene || !cd_scene_apply(host->scene, &packet->changes, NULL);
}

/* On the world's thread. */
static void resend_if_needed(cd_host *host) {
    if (host->out_of_step)
        cd_world_resend(host->world);
    host->out_of_step = false;
}

static bool report_failure(cd_host *host, cd_error *error) {
    if (host->failure.code == CD_OK)
        return true;
    if (error)
        *error = host->failure;
    host->failure.code = CD_OK;
    return false;
}

bool cd_world_send(cd_world *world, bool needs_lod, uint32_t outputs, cd_error *error) {
    cd_packet *packet = cd_packet_prepare_changes(world, needs_lod, outputs, error);
    if (!packet)
        return false;
    cd_host *host = packet->host;
    cd_engine_take_device(host->engine);
    bool ok = report_failure(host, error);
    if (ok)
        host->out_of_step = !cd_host_start(host, error) || !cd_scene_apply(host->scene, &packet->changes, error);
    else
        skip_packet(packet);
    ok = ok && !host->out_of_step;
    resend_if_needed(host);
    cd_engine_give_device(host->engine);
    cd_packet_clear(packet);
    return ok;
}

/* Hands the picture that was just drawn to the caller, who still has the device. NULL for a failure. */
typedef void *delivery(cd_engine *engine, cd_error *error);

static void *lend(cd_engine *engine, cd_error *error) {
    (void)error;
    return &engine->picture;
}

static void *copy_now(cd_engine *engine, cd_error *error) {
    cd_picture *copy = cd_picture_allocate_like(&engine->picture, error);
    if (copy)
        cd_picture_fill(engine->jobs, copy, &engine->picture);
    return copy;
}

static void *copy_later(cd_engine *engine, cd_error *error) {
    return cd_engine_begin_read_back(engine, error);
}

static void *render_now(cd_world *world, const cd_request *request, delivery *deliver, cd_error *error) {
    cd_packet *packet = cd_packet_prepare(world, request, error);
    if (!packet)
        return NULL;
    cd_host *host = packet->host;
    cd_engine *engine = host->engine;
    void *result = NULL;
    packet->frame.waits = true;
    packet->frame.warm_up = request->warm_up;
    packet->frame.presents &= !request->warm_up;
    bool is_composed = packet->views.items[packet->views.count - 1].is_part;
    if (deliver != lend && !packet->frame.outputs)
        packet->frame.outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR) | (is_composed ? 0 : CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE));
    bool listed = deliver == lend || cd_host_list_inputs(host, error);
    cd_engine_take_device(engine);
    if (!listed || !report_failure(host, error)) {
        skip_packet(packet);
    } else if (draw_packet(packet, error)) {
        engine->picture.inputs = deliver == lend ? NULL : host->inputs;
        result = deliver(engine, error);
        engine->picture.inputs = NULL;
    }
    resend_if_needed(host);
    cd_engine_give_device(engine);
    cd_packet_clear(packet);
    return result;
}

cd_picture *cd_request_render(cd_world *world, const cd_request *request, cd_error *error) {
    return render_now(world, request, copy_now, error);
}

cd_picture *cd_render(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    return render_now(world, &(cd_request){desc, NULL, CD_USE_STILLS, true}, copy_now, error);
}

cd_future *cd_render_ahead(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    return render_now(world, &(cd_request){desc, NULL, CD_USE_STILLS, true}, copy_later, error);
}

const cd_picture *cd_render_borrow(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    return render_now(world, &(cd_request){desc, NULL, CD_USE_RUN, true}, lend, error);
}

/* The second frame has the passes that read history. */
bool cd_render_warm_up(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    cd_request first = {desc, NULL, CD_USE_RUN, true, .only_meters = true, .warm_up = CD_WARM_UP_FIRST}, last = first;
    last.warm_up = CD_WARM_UP_LAST;
    return render_now(world, &first, lend, error) && render_now(world, &last, lend, error);
}

static void *render_viewport(cd_viewport *viewport, delivery *deliver, cd_error *error) {
    return render_now(viewport->host->world, &(cd_request){&viewport->desc.render, viewport, CD_USE_BY_HAND, true},
                      deliver, error);
}

cd_picture *cd_viewport_render(cd_viewport *viewport, cd_error *error) {
    return cd_given(error, viewport) ? render_viewport(viewport, copy_now, error) : NULL;
}

const cd_picture *cd_viewport_borrow(cd_viewport *viewport, cd_error *error) {
    return cd_given(error, viewport) ? render_viewport(viewport, lend, error) : NULL;
}

static void draw_submitted(cd_engine *engine, cd_packet *packet) {
    cd_error error = {CD_ERROR_CANCELLED, "the receiver of a picture refused it"};
    if (!draw_packet(packet, &error) || (packet->receive && !packet->receive(packet->user, &engine->picture, &error)))
        packet->host->failure = error;
    cd_packet_clear(packet);
}

static void *run_graphics(void *user) {
    cd_engine *engine = user;
    for (;;) {
        cd_mutex_lock(&engine->mutex);
        while (!engine->pending && !engine->stopping)
            cd_condition_wait(&engine->submitted, &engine->mutex);
        cd_packet *packet = engine->pending;
        engine->pending = NULL;
        cd_mutex_unlock(&engine->mutex);
        if (!packet)
            return NULL;
        draw_submitted(engine, packet);
        cd_engine_give_device(engine);
    }
}

/* Passes the device on with the frame. */
static bool hand_over(cd_engine *engine, cd_packet *packet, cd_error *error) {
    cd_mutex_lock(&engine->mutex);
    bool ok = engine->has_thread || cd_thread_start(&engine->thread, run_graphics, engine, error);
    engine->has_thread = ok;
    engine->pending = ok ? packet : NULL;
    cd_condition_wake_all(&engine->submitted);
    cd_mutex_unlock(&engine->mutex);
    return ok;
}

bool cd_request_submit(cd_world *world, const cd_request *request, cd_picture_function *receive, void *user,
                       cd_error *error) {
    cd_packet *packet = cd_packet_prepare(world, request, error);
    if (!packet)
        return false;
    cd_host *host = packet->host;
    packet->receive = receive;
    packet->user = user;
    packet->frame.waits = receive != NULL;
    packet->frame.outputs = receive ? packet->frame.outputs : 0;
    cd_engine_take_device(host->engine);
    if (report_failure(host, error) && hand_over(host->engine, packet, error)) {
        host->filling ^= 1;
        return true;
    }
    skip_packet(packet);
    resend_if_needed(host);
    cd_engine_give_device(host->engine);
    cd_packet_clear(packet);
    return false;
}

bool cd_render_submit(cd_world *world, const cd_submit_desc *desc, cd_error *error) {
    return cd_given(error, world) && cd_given(error, desc) &&
           cd_request_submit(world, &(cd_request){&desc->render, NULL, CD_USE_RUN, desc->wait_for_assets},
                             desc->receive, desc->user, error);
}

bool cd_viewport_submit(cd_viewport *viewport, cd_error *error) {
    if (!cd_given(error, viewport))
        return false;
    const cd_viewport_desc *desc = &viewport->desc;
    cd_request request = {&desc->render, viewport, CD_USE_BY_HAND, desc->wait_for_assets};
    return cd_request_submit(viewport->host->world, &request, desc->receive, desc->user, error);
}

bool cd_render_wait(cd_world *world, cd_error *error) {
    if (!cd_given(error, world))
        return false;
    cd_host *host = world->host;
    cd_engine_take_device(host->engine);
    bool ok =
        report_failure(host, error) && (!host->scene || cd_renderer_finish(host->engine->renderer, host->scene, error));
    resend_if_needed(host);
    cd_engine_give_device(host->engine);
    return ok;
}
