/* Root motion: the root joint's place and heading on the ground, in the space of the animator's object. */
#include "world/animation/animator.h"

#include <candela/collision.h>

#include <math.h>

#define MOST_LOOPS 1024 /* in one update */
#define UP ((cd_vec3){0, 1, 0})

/* A turn about +Y, and then a move over the ground. */
typedef struct stride {
    cd_vec3 move;
    double turn;
} stride;

static cd_vec3 turn_by(cd_vec3 v, double angle) {
    return cd_quat_rotate(cd_quat_from_axis_angle(UP, angle), v);
}

/* `b`, then `a`. */
static stride join(stride a, stride b) {
    return (stride){cd_vec3_add(a.move, turn_by(b.move, a.turn)), a.turn + b.turn};
}

static stride invert(stride s) {
    return (stride){turn_by(cd_vec3_scale(s.move, -1), -s.turn), -s.turn};
}

static stride between(stride from, stride to) {
    stride step = join(invert(from), to);
    return (stride){step.move, remainder(step.turn, 2 * CD_PI)};
}

typedef struct root_joint {
    const cd_poser *poser;
    uint32_t index; /* among the model's nodes */
    cd_transform rest;
    cd_matrix to_object; /* from its parent's space */
    cd_quat parent_rotation;
} root_joint;

static stride find_footing(const root_joint *root, cd_transform local) {
    cd_vec3 at = cd_matrix_transform_point(&root->to_object, local.position);
    cd_quat rest = cd_quat_multiply(root->parent_rotation, root->rest.rotation);
    cd_quat turned = cd_quat_multiply(cd_quat_multiply(root->parent_rotation, local.rotation),
                                      (cd_quat){-rest.x, -rest.y, -rest.z, rest.w});
    return (stride){{at.x, 0, at.z}, root->poser->animator->root_turns ? 2 * atan2(turned.y, turned.w) : 0};
}

static stride sample_footing(const root_joint *root, const cd_track *track, double time) {
    cd_transform local = root->rest;
    cd_poser_sample_node(root->poser, track->animation, root->index, time, &local);
    return find_footing(root, local);
}

/* Each loop goes on from where the one before has ended. */
static stride follow_track(const root_joint *root, const cd_track *track) {
    double duration = cd_poser_get_animation(root->poser, track->animation)->duration, time = track->from;
    double laps = track->loops && duration > 0 ? round((track->to - track->time) / duration) : 0;
    stride sum = {0};
    for (int lap = 0; lap < fmin(fabs(laps), MOST_LOOPS); lap++) {
        double end = laps > 0 ? duration : 0;
        sum = join(sum, between(sample_footing(root, track, time), sample_footing(root, track, end)));
        time = duration - end;
    }
    return join(sum, between(sample_footing(root, track, time), sample_footing(root, track, track->time)));
}

/* With the weights that cd_poser_blend gives the root joint. */
static stride blend_tracks(const root_joint *root, const cd_track *tracks, size_t count) {
    stride blended = {0};
    for (size_t first = 0, end; first < count; first = end) {
        end = first + cd_tracks_count_layer(tracks + first, count - first);
        stride sum = {0};
        double total = 0;
        for (const cd_track *track = tracks + first; track < tracks + end; track++) {
            if (!(track->weight > 0) || !cd_track_covers(root->poser, track, root->index) ||
                !cd_poser_sample_node(root->poser, track->animation, root->index, 0, &(cd_transform){0}))
                continue;
            stride own = follow_track(root, track);
            sum = (stride){cd_vec3_add(sum.move, cd_vec3_scale(own.move, track->weight)),
                           sum.turn + own.turn * track->weight};
            total += track->weight;
        }
        double below = fmax(1 - total, 0), scale = 1 / fmax(total, 1);
        blended = (stride){cd_vec3_add(cd_vec3_scale(blended.move, below), cd_vec3_scale(sum.move, scale)),
                           blended.turn * below + sum.turn * scale};
    }
    return blended;
}

static uint32_t find_root(const cd_poser *p) {
    const cd_model_data *data = p->model->data;
    uint32_t found = CD_NONE;
    for (uint32_t i = 0; p->animator->root.id && i < CD_MIN(p->animator->targets.count, data->nodes.count); i++)
        found = ((const cd_object *)p->animator->targets.items)[i].id == p->animator->root.id ? i : found;
    for (size_t i = 0; !p->animator->root.id && i < data->animations.count; i++) {
        const cd_model_animation *animation = &data->animations.items[i];
        for (uint32_t k = 0; k < animation->channel_count; k++)
            if (animation->channels[k].path == CD_CHANNEL_POSITION)
                found = CD_MIN(found, animation->channels[k].node);
    }
    return found;
}

/* Puts the joint back over its place of rest. */
static void hold_joint(const root_joint *root, cd_node *node, const cd_matrix *from_object) {
    stride back = join(find_footing(root, root->rest), invert(find_footing(root, node->local)));
    cd_vec3 at = cd_matrix_transform_point(&root->to_object, node->local.position);
    cd_quat parent = root->parent_rotation;
    cd_vec3 axis = cd_quat_rotate((cd_quat){-parent.x, -parent.y, -parent.z, parent.w}, UP);
    cd_transform held = {cd_matrix_transform_point(from_object, cd_vec3_add(turn_by(at, back.turn), back.move)),
                         cd_quat_multiply(cd_quat_from_axis_angle(axis, back.turn), node->local.rotation),
                         node->local.scale};
    cd_node_set_transform(root->poser->world, node, &held, NULL);
}

/* The nearest character, from the object upwards, carries the model. */
static void move_object(const cd_poser *p) {
    cd_world *world = p->world;
    cd_object object = {p->record->node->handle};
    cd_component character = cd_component_find(
        world, object, &(cd_query){&cd_character_type, .search = CD_SEARCH_PARENTS, .only_enabled = true});
    cd_vec3 moved = p->animator->root_moved;
    if (character.id) {
        object = cd_component_get_object(world, character);
        cd_character_move(world, character, moved, NULL);
    } else {
        cd_object_set_world_position(world, object, cd_vec3_add(cd_object_get_world_position(world, object), moved),
                                     NULL);
    }
    cd_quat rotation = cd_object_get_transform(world, object).rotation;
    if (p->animator->root_turned != 0)
        cd_object_rotate(world, object, cd_quat_rotate(rotation, UP), p->animator->root_turned, NULL);
}

void cd_poser_take_root_motion(const cd_poser *p, const cd_track *tracks, size_t count) {
    root_joint root = {p, find_root(p), .to_object = cd_matrix_identity()};
    cd_node *node = cd_poser_get_target(p, root.index), *top = p->record->node;
    if (!node || !cd_node_is_within(node->parent, top))
        return;
    for (const cd_node *above = node->parent; above != top; above = above->parent) {
        cd_matrix local = cd_node_get_matrix(above);
        root.to_object = cd_matrix_multiply(&local, &root.to_object);
    }
    cd_matrix from_object;
    if (!cd_matrix_invert(&root.to_object, &from_object))
        return;
    cd_matrix_decompose(&root.to_object, NULL, &root.parent_rotation, NULL);
    const cd_model_node *rest = &p->model->data->nodes.items[root.index];
    root.rest = (cd_transform){rest->position, rest->rotation, rest->scale};
    hold_joint(&root, node, &from_object);

    stride home = find_footing(&root, root.rest),
           step = join(join(home, blend_tracks(&root, tracks, count)), invert(home));
    if (cd_vec3_length(step.move) < 1e-12 && fabs(step.turn) < 1e-12)
        return;
    p->animator->root_moved = cd_matrix_transform_direction(cd_node_get_world_matrix(p->world, top), step.move);
    p->animator->root_turned = step.turn;
    if (p->animator->root_motion == CD_ROOT_MOTION_MOVE)
        move_object(p);
}
