/* Finds the object of each of a model's nodes among an animator's old targets. Assimp animated a node's pivot objects
 * one by one. Where a node moves, their transforms are therefore folded into one object, and the rest stand still. */
#include "base/error.h"
#include "base/vectors.h"
#include "world/scene_file/old_fbx.h"

#include <candela/animation.h>
#include <candela/builtin.h>

#include <string.h>

#define PIVOT "_$AssimpFbx$_" /* stands between a node's name and the part of its transform */

bool cd_old_fbx_has_name(const cd_node *object, const char *name) {
    const char *own = cd_node_get_name(object);
    size_t size = strlen(name);
    return strncmp(own, name, size) == 0 && strlen(own + size) == strspn(own + size, "0123456789") &&
           (own[size] == 0 || strlen(own + size) >= 3);
}

/* What a pivot object stands for, such as "RotationPivot", or NULL for any other object. */
static const char *get_term(const cd_node *node) {
    const char *mark = strstr(cd_node_get_name(node), PIVOT);
    return mark ? mark + strlen(PIVOT) : NULL;
}

static bool is_geometric(const char *term) {
    return strncmp(term, "Geometric", strlen("Geometric")) == 0;
}

/* Whether it only shows one material of its parent's mesh. */
static bool is_part(const cd_scene_reader *reader, const cd_node *node) {
    const cd_mesh_renderer *renderer = node->components ? cd_component_record_get_renderer(node->components) : NULL;
    const cd_mesh_content *mesh =
        renderer ? cd_asset_get_content(reader->world->assets, renderer->mesh.id, CD_TYPE_MESH) : NULL;
    bool part = mesh && (mesh->part_count > 1 || strcmp(cd_node_get_name(node), cd_node_get_name(node->parent)) == 0);
    cd_shared_release(mesh);
    return part;
}

static size_t find_own_node(const cd_model_data *data, size_t from) {
    while (from < data->nodes.count && data->nodes.items[from].purpose != CD_NODE_OF_FILE)
        from++;
    return from;
}

/* Both list the nodes in the same order, unless the file has changed. A renamed object takes the next node. */
static void match_nodes(const cd_scene_reader *reader, const cd_model_data *data, cd_list old, cd_object *targets,
                        json_t *by_name) {
    for (size_t i = 0, next = 0; i < old.count; i++) {
        const cd_node *node = cd_node_get(reader->world, ((const cd_object *)old.items)[i]);
        if (!node || get_term(node) || is_part(reader, node))
            continue;
        json_t *named = json_object_get(by_name, cd_node_get_name(node));
        size_t index = next = find_own_node(data, next);
        if (named && !(next < data->nodes.count && strcmp(cd_node_get_name(node), data->nodes.items[next].name) == 0) &&
            !targets[json_integer_value(named)].id)
            index = (size_t)json_integer_value(named);
        if (index == data->nodes.count || targets[index].id)
            continue;
        targets[index].id = node->handle;
        next = index + 1;
    }
}

static bool find_objects(const cd_scene_reader *reader, const cd_model_data *data, cd_list old, cd_object *targets) {
    json_t *by_name = json_object();
    bool ok = by_name != NULL;
    for (size_t i = data->nodes.count; ok && i-- > 0;)
        ok = data->nodes.items[i].purpose != CD_NODE_OF_FILE ||
             json_object_set_new_nocheck(by_name, data->nodes.items[i].name, json_integer((json_int_t)i)) == 0;
    if (ok)
        match_nodes(reader, data, old, targets, by_name);
    json_decref(by_name);
    for (size_t i = 0; i < data->nodes.count; i++)
        if (data->nodes.items[i].purpose == CD_NODE_HOLDER && data->nodes.items[i].mesh != CD_NONE)
            targets[i] = targets[data->nodes.items[i].parent];
    return ok;
}

/* Gives the object that now holds the node's whole transform. That is the first pivot, which leaves the geometric ones
 * in force, unless the object must also take the node's morph weights. NULL on a fault. */
static cd_node *fold_pivots(cd_world *world, cd_node *node, bool onto_itself, cd_error *error) {
    const cd_transform identity = {.rotation.w = 1, .scale = {1, 1, 1}};
    cd_matrix all = onto_itself ? cd_node_get_matrix(node) : cd_matrix_identity();
    cd_node *first = node;
    for (cd_node *above = node->parent; above->parent && get_term(above); above = above->parent) {
        if (is_geometric(get_term(above)) && strstr(get_term(above), "Inverse")) /* it ends the parent's chain */
            break;
        if (is_geometric(get_term(above)))
            continue;
        cd_matrix local = cd_node_get_matrix(first = above);
        all = cd_matrix_multiply(&local, &all);
        cd_node_set_transform(world, above, &identity, NULL);
    }
    cd_node *holder = onto_itself ? node : first;
    return first == node || cd_node_set_matrix(world, holder, &all, error) ? holder : NULL;
}

/* Puts an object above `node` that takes over its position. */
static cd_node *add_compensator(cd_world *world, cd_node *node, const char *name, cd_error *error) {
    cd_node *added = cd_node_create(world, node->parent, name, error);
    cd_matrix rest = cd_node_get_matrix(node);
    cd_transform place = {cd_matrix_get_column(&rest, 3), cd_quat_identity(), {1, 1, 1}};
    rest.m[0][3] = rest.m[1][3] = rest.m[2][3] = 0;
    return added && cd_node_set_transform(world, added, &place, error) &&
                   cd_node_set_matrix(world, node, &rest, error) &&
                   cd_object_set_parent(world, (cd_object){node->handle}, (cd_object){added->handle}, CD_KEEP_LOCAL,
                                        error)
               ? added
               : NULL;
}

static bool prepare_motion(cd_world *world, const cd_model_data *data, size_t index, cd_object *targets,
                           cd_error *error) {
    const cd_model_node *source = &data->nodes.items[index];
    cd_node *node = cd_node_get(world, targets[index]);
    if (!node || source->purpose != CD_NODE_OF_FILE)
        return true;
    if (!(node = fold_pivots(world, node, source->weights != NULL, error)))
        return false;
    targets[index].id = node->handle;
    if (source->parent == CD_NONE || data->nodes.items[source->parent].purpose != CD_NODE_COMPENSATOR ||
        !node->parent->parent)
        return true;
    const cd_node *added = add_compensator(world, node, data->nodes.items[source->parent].name, error);
    targets[source->parent].id = added ? added->handle : 0;
    return added != NULL;
}

/* Assimp left out the takes that move no node and no blend shape. */
static int32_t renumber_take(const cd_model_data *data, int32_t old) {
    for (size_t i = 0; old >= 0 && i < data->animations.count; i++) {
        const cd_model_animation *animation = &data->animations.items[i];
        bool counted = false;
        for (uint32_t k = 0; k < animation->channel_count; k++)
            counted |= animation->channels[k].path <= CD_CHANNEL_WEIGHTS;
        if (counted && old-- == 0)
            return (int32_t)i;
    }
    return CD_NO_ANIMATION;
}

static bool mend_animator(cd_scene_reader *reader, cd_component_record *record, cd_error *error) {
    cd_animator *animator = record->data;
    const cd_model_data *data = cd_old_fbx_get_data(reader, animator->model.id);
    cd_object *targets = cd_arena_allocate(&reader->lists, data->nodes.count, sizeof *targets);
    bool *moves = cd_arena_allocate(&reader->lists, data->nodes.count, sizeof *moves);
    if (!targets || !moves || !find_objects(reader, data, animator->targets, targets))
        return cd_fail_memory(error);
    for (size_t i = 0; i < data->animations.count; i++)
        for (uint32_t k = 0; k < data->animations.items[i].channel_count; k++)
            if (data->animations.items[i].channels[k].path == CD_CHANNEL_POSITION)
                moves[data->animations.items[i].channels[k].node] = true;
    for (size_t i = 0; i < data->nodes.count; i++)
        if (moves[i] && !prepare_motion(reader->world, data, i, targets, error))
            return false;
    animator->targets = (cd_list){targets, (uint32_t)data->nodes.count};
    animator->animation = renumber_take(data, animator->animation);
    animator->previous_animation = renumber_take(data, animator->previous_animation);
    return cd_component_record_commit(reader->world, record, error);
}

bool cd_old_fbx_mend_animators(cd_scene_reader *reader, json_t *object, cd_error *error) {
    json_t *components = json_object_get(object, "components");
    for (size_t i = 0; i < json_array_size(components); i++) {
        cd_component_record *record = cd_old_fbx_get_component(reader, json_array_get(components, i));
        if (record && record->class->role == CD_ROLE_ANIMATOR &&
            cd_old_fbx_is_model(reader, ((const cd_animator *)record->data)->model.id) &&
            !mend_animator(reader, record, error))
            return false;
        cd_arena_reset(&reader->lists);
    }
    return true;
}
