/* What triggers and animators report in an update, and telling components of it. */
#include "base/error.h"
#include "world/world.h"

#include <string.h>

void cd_world_post(cd_world *world, cd_notice_kind kind, cd_object object, cd_object other, const char *name) {
    cd_notice notice = {kind, object, other};
    size_t length = name ? CD_MIN(strlen(name), sizeof notice.name - 1) : 0;
    while (length > 0 && (name[length] & 0xC0) == 0x80) /* a long name is not cut within a character */
        length--;
    if (length > 0)
        memcpy(notice.name, name, length);
    (void)cd_array_push(&world->notices, notice);
}

static cd_callback *get_callback(const cd_component_record *record, cd_notice_kind kind) {
    const cd_component_type *type = &record->class->whole;
    return kind == CD_NOTICE_ENTER   ? type->trigger_enter
           : kind == CD_NOTICE_LEAVE ? type->trigger_leave
                                     : type->animation_event;
}

/* Tells the components of an object, and for an animation those of its ancestors too. */
static bool tell(cd_world *world, const cd_notice *notice, cd_object object, cd_object other) {
    size_t begin = world->calls.count;
    bool ok = true, rises = notice->kind >= CD_NOTICE_ANIMATION_EVENT;
    for (const cd_node *node = cd_node_get(world, object); ok && node; node = rises ? node->parent : NULL)
        for (const cd_component_record *record = node->components; ok && record; record = record->next)
            ok = !get_callback(record, notice->kind) || cd_array_push(&world->calls, record->handle);
    for (size_t i = begin; ok && i < world->calls.count; i++) {
        const cd_component_record *record = cd_component_record_get(world, world->calls.items[i]);
        if (record && cd_component_record_is_on(record))
            cd_component_record_call(world, record, get_callback(record, notice->kind), notice, other);
    }
    world->calls.count = begin;
    return ok;
}

bool cd_world_tell_notices(cd_world *world, cd_error *error) {
    while (world->told < world->notices.count) {
        cd_notice notice = world->notices.items[world->told++];
        if (!tell(world, &notice, notice.object, notice.other) || !tell(world, &notice, notice.other, notice.object))
            return cd_fail_memory(error);
    }
    return true;
}

cd_list cd_world_get_notices(const cd_world *world) {
    return world ? (cd_list){world->notices.items, (uint32_t)world->notices.count} : (cd_list){0};
}
