#include "render/viewport/user_passes.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

bool cd_user_passes_add(cd_user_passes *passes, uint64_t id, const cd_frame_pass_desc *desc, cd_error *error) {
    cd_user_pass pass = {.id = id, .desc = *desc};
    pass.desc.label = cd_copy_text(desc->label ? desc->label : "a user's pass");
    if (!pass.desc.label || !cd_array_push(passes, pass)) {
        free((char *)pass.desc.label);
        return cd_fail_memory(error);
    }
    size_t at = passes->count - 1;
    for (; at > 0 && passes->items[at - 1].desc.priority > desc->priority; at--)
        passes->items[at] = passes->items[at - 1];
    passes->items[at] = pass;
    return true;
}

static void end_pass(cd_gpu *gpu, cd_user_pass *pass) {
    if (pass->created && pass->desc.destroy)
        pass->desc.destroy(gpu, pass->desc.user);
    free((char *)pass->desc.label);
}

bool cd_user_passes_remove(cd_user_passes *passes, cd_gpu *gpu, uint64_t id, cd_error *error) {
    for (size_t i = 0; i < passes->count; i++) {
        cd_user_pass *pass = &passes->items[i];
        if (pass->id != id)
            continue;
        end_pass(gpu, pass);
        memmove(pass, pass + 1, (--passes->count - i) * sizeof *pass);
        return true;
    }
    return cd_fail(error, CD_ERROR_STALE_HANDLE, "the pass is not part of the frame");
}

void cd_user_passes_free(cd_user_passes *passes, cd_gpu *gpu) {
    for (size_t i = passes->count; i > 0; i--)
        end_pass(gpu, &passes->items[i - 1]);
    free(passes->items);
}

bool cd_user_passes_have(const cd_user_passes *passes, const char *label) {
    for (size_t i = 0; i < passes->count; i++) {
        if (strcmp(passes->items[i].desc.label, label) == 0)
            return true;
    }
    return false;
}

size_t cd_pass_lists_count(cd_pass_lists lists) {
    return lists.of_engine->count + lists.of_viewport->count;
}

cd_user_pass *cd_pass_lists_get(cd_pass_lists lists, size_t index) {
    size_t first = lists.of_engine->count;
    return index < first ? &lists.of_engine->items[index] : &lists.of_viewport->items[index - first];
}

static bool prepare_pass(cd_gpu *gpu, cd_user_pass *pass, uint32_t width, uint32_t height, cd_error *error) {
    if (!pass->created && pass->desc.create && !pass->desc.create(gpu, pass->desc.user, error))
        return false;
    pass->created = true;
    if (pass->width == width && pass->height == height)
        return true;
    pass->width = pass->height = 0;
    if (pass->desc.resize && !pass->desc.resize(gpu, width, height, pass->desc.user, error))
        return false;
    pass->width = width;
    pass->height = height;
    return true;
}

bool cd_pass_lists_prepare(cd_pass_lists lists, cd_gpu *gpu, uint32_t width, uint32_t height, cd_error *error) {
    for (size_t i = 0; i < cd_pass_lists_count(lists); i++) {
        cd_user_pass *pass = cd_pass_lists_get(lists, i);
        cd_error reason = {CD_ERROR_ARGUMENT, "it failed and gave no reason"};
        if (!prepare_pass(gpu, pass, width, height, &reason))
            return cd_fail(error, reason.code, "%s: %s", pass->desc.label, reason.message);
    }
    return true;
}

/* On the blackboard. */
typedef struct cd_running_pass {
    cd_user_frame *frame; /* NULL between passes */
} cd_running_pass;

static void run_pass(cd_user_frame *frame, const cd_frame_pass_desc *desc) {
    cd_running_pass *running = cd_blackboard_put(frame->open.graph, cd_running_pass);
    if (!running)
        return;
    cd_frame copy = frame->open;
    frame->running = desc;
    running->frame = frame;
    desc->record(&copy, desc->user);
    running->frame = NULL;
    frame->open.depth = copy.depth;
    frame->open.id = copy.id;
    frame->open.motion = copy.motion;
    frame->open.gbuffer = copy.gbuffer;
    frame->open.color = copy.color;
    frame->open.display = copy.display;
}

static bool comes_before(const cd_user_pass *a, const cd_user_pass *b) {
    return a->desc.priority != b->desc.priority ? a->desc.priority < b->desc.priority : a->id < b->id;
}

void cd_add_user_passes(cd_user_frame *frame, cd_frame_point point, cd_graph_image *image) {
    cd_graph_image *handed = point == CD_POINT_AFTER_GBUFFER   ? &frame->open.gbuffer
                             : point == CD_POINT_AFTER_TONEMAP ? &frame->open.display
                                                               : &frame->open.color;
    if (image)
        *handed = *image;
    const cd_user_passes *a = frame->passes.of_engine, *b = frame->passes.of_viewport;
    for (size_t i = 0, k = 0; i + k < a->count + b->count;) {
        bool from_a = k == b->count || (i < a->count && comes_before(&a->items[i], &b->items[k]));
        const cd_user_pass *pass = from_a ? &a->items[i++] : &b->items[k++];
        if (pass->desc.point == point)
            run_pass(frame, &pass->desc);
    }
    if (image)
        *image = *handed;
}

static const cd_user_frame *find_running(const cd_frame *open) {
    const cd_running_pass *running = cd_blackboard_get(open->graph, cd_running_pass);
    return running ? running->frame : NULL;
}

void cd_frame_draw_objects(cd_frame *open, cd_frame_targets *targets) {
    if (!open)
        return;
    const cd_user_frame *frame = find_running(open);
    if (frame && targets && targets->color_count <= CD_MAX_COLOR_TARGETS)
        cd_add_user_pass_draws(frame->context, frame->draws, frame->opaque, frame->lights, frame->running->label,
                               targets);
    else
        cd_graph_fail(open->graph, &(cd_error){CD_ERROR_ARGUMENT, "objects are drawn while a pass of the frame "
                                                                  "records, and into at most 8 colours"});
}

cd_graph_buffer cd_frame_trace_world(cd_frame *open, cd_pass *pass) {
    if (!open)
        return CD_NO_BUFFER;
    const cd_user_frame *frame = find_running(open);
    if (!frame || !frame->running->traces) {
        cd_graph_fail(open->graph, &(cd_error){CD_ERROR_ARGUMENT, "the world is traced while a pass of the frame "
                                                                  "records, whose description sets `traces`"});
        return CD_NO_BUFFER;
    }
    cd_pass_trace_scene(pass, frame->context, frame->rays);
    return frame->rays->constants;
}
