/* The callbacks of components, from awake to destroy.
 *
 * Any callback may change anything, so no pointer is kept across one. An operation first changes the flags, then
 * lists the handles that it concerns, and for each makes only those calls that are still due when its turn comes. */
#include "base/error.h"
#include "world/world.h"

#include <stdlib.h>

void cd_component_record_call(cd_world *world, const cd_component_record *record, cd_callback *callback,
                              const cd_notice *notice, cd_object other) {
    if (!callback)
        return;
    cd_call arguments = {
        .world = world,
        .object = {record->node->handle},
        .component = {record->handle},
        .data = record->data,
        .seconds = world->seconds,
        .user = record->class->whole.user,
        .unscaled_seconds = world->unscaled_seconds,
        .notice = notice,
        .other = other,
    };
    world->call_depth++;
    callback(&arguments);
    if (--world->call_depth == 0)
        while (world->retired.count > 0)
            free(world->retired.items[--world->retired.count]);
}

static void call(cd_world *world, const cd_component_record *record, cd_callback *callback) {
    cd_component_record_call(world, record, callback, NULL, CD_NO_OBJECT);
}

static bool is_dying(const cd_component_record *record) {
    return record->dying || record->node->dying;
}

void cd_component_record_wake(cd_world *world, uint64_t handle) {
    cd_component_record *record = cd_component_record_get(world, handle);
    if (record && !record->awake && record->node->active_in_hierarchy && !is_dying(record)) {
        record->awake = record->waking = true;
        call(world, record, record->class->whole.awake);
        record = cd_component_record_get(world, handle);
        if (record)
            record->waking = false;
    }
    if (!record || !record->awake || record->waking)
        return;
    bool running = cd_component_record_is_on(record) && !is_dying(record);
    if (running == record->running)
        return;
    record->running = running;
    world->starts_pending |= running && !record->started && record->class->has_frame;
    call(world, record, running ? record->class->whole.enable : record->class->whole.disable);
}

static void end_component(cd_world *world, uint64_t handle) {
    cd_component_record *record = cd_component_record_get(world, handle);
    if (record && record->awake && !record->ended) {
        record->ended = true;
        call(world, record, record->class->whole.destroy);
    }
}

/* Pushes a run on world->calls: the components at and below a node that have any callback. */
static bool list_calls(cd_world *world, const cd_node *top, cd_error *error) {
    size_t begin = world->calls.count;
    for (const cd_node *node = top; node; node = cd_node_next(node, top)) {
        for (const cd_component_record *record = node->components; record; record = record->next) {
            bool called = record->class->has_lifecycle || record->class->has_frame;
            if (called && !cd_array_push(&world->calls, record->handle)) {
                world->calls.count = begin;
                return cd_fail_memory(error);
            }
        }
    }
    return true;
}

bool cd_node_wake(cd_world *world, cd_node *top, cd_error *error) {
    size_t begin = world->calls.count;
    if (!list_calls(world, top, error))
        return false;
    for (size_t i = begin; i < world->calls.count; i++)
        cd_component_record_wake(world, world->calls.items[i]);
    world->calls.count = begin;
    return true;
}

cd_object cd_node_finish(cd_world *world, cd_node *top, bool ok, cd_error *error) {
    cd_object object = {top ? top->handle : 0};
    if (ok && top && cd_node_wake(world, top, error))
        return object;
    if (top)
        cd_node_remove(world, top);
    return CD_NO_OBJECT;
}

bool cd_node_destroy(cd_world *world, cd_node *top, cd_error *error) {
    size_t begin = world->calls.count;
    cd_object object = {top->handle};
    if (top->dying)
        return true;
    if (!list_calls(world, top, error))
        return false;
    for (cd_node *node = top; node; node = cd_node_next(node, top))
        node->dying = true;
    for (size_t i = begin; i < world->calls.count; i++)
        cd_component_record_wake(world, world->calls.items[i]);
    for (size_t i = begin; i < world->calls.count; i++)
        end_component(world, world->calls.items[i]);
    world->calls.count = begin;
    top = cd_node_get_top(world, object); /* a callback may have destroyed an ancestor */
    if (top)
        cd_node_remove(world, top);
    return true;
}

bool cd_object_destroy(cd_world *world, cd_object object, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    return node && cd_node_destroy(world, node, error);
}

void cd_component_record_end(cd_world *world, cd_component_record *record) {
    uint64_t handle = record->handle;
    record->dying = true;
    cd_component_record_wake(world, handle);
    end_component(world, handle);
}

bool cd_component_destroy(cd_world *world, cd_component component, cd_error *error) {
    cd_component_record *record = cd_component_record_get(world, component.id);
    if (!record)
        return cd_fail(error, CD_ERROR_STALE_HANDLE, "the component is destroyed, or was never made");
    if (is_dying(record))
        return true;
    cd_component_record_end(world, record);
    record = cd_component_record_get(world, component.id);
    if (record)
        cd_component_record_remove(world, record);
    return true;
}
