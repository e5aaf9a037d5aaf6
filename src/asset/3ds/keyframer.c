/* The tree of nodes. It is optional, and an object that it does not place stays where its vertices are. */
#include "asset/3ds/3ds.h"

#include <stdlib.h>
#include <string.h>

enum {
    AMBIENT_NODE_TAG = 0xb001,
    OBJECT_NODE_TAG = 0xb002,
    SPOTLIGHT_NODE_TAG = 0xb007,
    NODE_HDR = 0xb010,
    INSTANCE_NAME = 0xb011,
    PIVOT = 0xb013,
    POS_TRACK_TAG = 0xb020,
    SCL_TRACK_TAG = 0xb022,
    NODE_ID = 0xb030,
};

#define NO_PARENT 0xffff
#define HIDDEN 0x800 /* among a node's first flags */
#define DEEPEST 1024

static void read_node(cd_3ds *file, cd_3ds_chunk chunk, cd_lookup *by_id) {
    cd_3ds_node node = {"", .parent_id = NO_PARENT, .index = CD_NONE};
    uint32_t id = (uint32_t)file->nodes.count;
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);) {
        if (each.id == NODE_HDR) {
            node.object = cd_3ds_take_name(file, &each);
            node.hidden = cd_3ds_take_uint32(file, &each) & HIDDEN;
            node.parent_id = cd_3ds_take_uint16(file, &each);
        }
        id = each.id == NODE_ID ? cd_3ds_take_uint16(file, &each) : id;
        node.name = each.id == INSTANCE_NAME ? cd_3ds_take_name(file, &each) : node.name;
        node.pivot = each.id == PIVOT ? cd_3ds_take_vector(file, &each) : node.pivot;
        if (each.id >= POS_TRACK_TAG && each.id <= SCL_TRACK_TAG)
            node.tracks[each.id - POS_TRACK_TAG] = each;
    }
    node.pivot = cd_vec3_is_finite(node.pivot) ? node.pivot : (cd_vec3){0};
    node.is_usable = chunk.id == OBJECT_NODE_TAG && node.tracks[CD_CHANNEL_POSITION].id;
    cd_3ds_check_memory(file, cd_array_push(&file->nodes, node) && cd_lookup_set(by_id, id, file->nodes.count));
}

void cd_3ds_read_keyframer(cd_3ds *file, cd_3ds_chunk chunk) {
    cd_lookup by_id = {0};
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);)
        if (each.id >= AMBIENT_NODE_TAG && each.id <= SPOTLIGHT_NODE_TAG)
            read_node(file, each, &by_id);
    cd_3ds_node *nodes = file->nodes.items;
    for (size_t i = 0; i < file->nodes.count; i++)
        nodes[i].parent =
            nodes[i].parent_id == NO_PARENT ? CD_NONE : (uint32_t)cd_lookup_get(&by_id, nodes[i].parent_id) - 1;
    free(by_id.entries);
    for (size_t i = 0; i < file->nodes.count && !file->failed; i++) {
        uint32_t above = nodes[i].parent;
        for (int depth = 0; above != CD_NONE && nodes[above].is_usable && depth < DEEPEST; depth++)
            above = nodes[above].parent;
        nodes[i].is_usable &= above == CD_NONE;
        if (nodes[i].is_usable)
            cd_3ds_list_name(file, file->first_nodes, nodes[i].object, i);
    }
}

/* Gives its index, which is 0 on a fault. */
static uint32_t add(cd_3ds *file, const char *name, uint32_t parent, uint32_t mesh, bool hidden) {
    cd_model_data *model = file->reader->model;
    cd_model_node node = {
        name, parent, mesh, CD_NONE, CD_NONE, CD_NONE, .rotation.w = 1, .scale = {1, 1, 1}, .hidden = hidden};
    return cd_3ds_check_memory(file, name && cd_array_push(&model->nodes, node)) ? (uint32_t)model->nodes.count - 1 : 0;
}

static uint32_t find_mesh(const cd_lookup *meshes, const cd_3ds_object *object) {
    return (uint32_t)cd_lookup_get(meshes, (uintptr_t)object->name) - 1;
}

/* Hiding an object leaves its children in view, and each instance has a pivot of its own. Both take a holder. */
static uint32_t add_listed(cd_3ds *file, const cd_lookup *meshes, cd_3ds_node *node) {
    if (node->index != CD_NONE)
        return node->index;
    uint32_t parent = node->parent == CD_NONE ? 0 : add_listed(file, meshes, &file->nodes.items[node->parent]);
    uint32_t number = cd_3ds_find_name(file->object_numbers, node->object);
    const cd_3ds_object *object =
        number != CD_NONE && file->objects.items[number].is_local ? &file->objects.items[number] : NULL;
    const char *written = node->name && node->name[0] ? node->name : node->object;
    const char *name = cd_reader_keep_name(file->reader, written, strlen(written));
    cd_vec3 shift = object ? cd_vec3_subtract(object->pivot, node->pivot) : (cd_vec3){0};
    bool hidden = object && (object->hidden || node->hidden), has_holder = hidden || cd_vec3_length(shift) > 0;
    uint32_t mesh = object ? find_mesh(meshes, object) : CD_NONE;
    node->index = add(file, name, parent, has_holder ? CD_NONE : mesh, false);
    uint32_t holder = has_holder ? add(file, name, node->index, mesh, hidden) : 0;
    if (holder)
        file->reader->model->nodes.items[holder].position = shift;
    for (cd_channel_path path = CD_CHANNEL_POSITION; path <= CD_CHANNEL_SCALE && !file->failed; path++)
        if (node->tracks[path].id)
            cd_3ds_read_track(file, node->tracks[path], path, node->index);
    return node->index;
}

static void add_animation(cd_3ds *file) {
    cd_model_data *model = file->reader->model;
    size_t count = file->channels.count;
    cd_model_animation animation = {"keyframes", 0, cd_arena_allocate(&model->arena, count, sizeof(cd_model_channel)),
                                    (uint32_t)count};
    for (size_t i = 0; animation.channels && i < count; i++) {
        const cd_model_channel *channel = &file->channels.items[i];
        animation.channels[i] = *channel;
        animation.duration = fmax(animation.duration, channel->times[channel->key_count - 1]);
    }
    cd_3ds_check_memory(file, animation.channels && cd_array_push(&model->animations, animation));
}

void cd_3ds_add_nodes(cd_3ds *file) {
    cd_model_data *model = file->reader->model;
    cd_lookup meshes = {0};
    for (size_t i = 0; i < model->meshes.count; i++)
        cd_3ds_check_memory(file, cd_lookup_set(&meshes, (uintptr_t)model->meshes.items[i].name, i + 1));
    model->nodes.count = 0;
    add(file, "scene", CD_NONE, CD_NONE, false);
    if (!file->failed)
        model->nodes.items[0].rotation = cd_quat_from_axis_angle((cd_vec3){1, 0, 0}, -CD_PI / 2); /* +Z is up */
    for (size_t i = 0; i < file->nodes.count && !file->failed; i++)
        if (file->nodes.items[i].is_usable)
            add_listed(file, &meshes, &file->nodes.items[i]);
    for (const cd_3ds_object *object = file->objects.items; object < file->objects.items + file->objects.count;
         object++)
        if (!object->is_local)
            add(file, object->name, 0, find_mesh(&meshes, object), object->hidden);
    if (file->channels.count && !file->failed)
        add_animation(file);
    free(meshes.entries);
}
