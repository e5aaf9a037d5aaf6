/* Sampling glTF animations (appendix C of the specification), and blending any number of them. */
#include "world/animation/animator.h"

#include <math.h>
#include <stdlib.h>

/* A channel's value at one time, as a weighted sum of up to four of its stored values. */
typedef struct sample {
    const float *values[4];
    double weights[4];
    int count;
} sample;

static sample sample_channel(const cd_model_channel *channel, double time) {
    uint32_t key = 0; /* the last that is not after `time`, or else the first */
    for (uint32_t end = channel->key_count; end - key > 1;) {
        uint32_t middle = key + (end - key) / 2;
        *(channel->times[middle] <= time ? &key : &end) = middle;
    }
    bool cubic = channel->interpolation == CD_INTERPOLATION_CUBIC;
    size_t width = channel->width;
    const float *value = channel->values + (cubic ? 3 * (size_t)key + 1 : key) * width;
    if (channel->interpolation == CD_INTERPOLATION_STEP || key + 1 == channel->key_count || time <= channel->times[key])
        return (sample){{value}, {1}, 1};
    double span = (double)channel->times[key + 1] - channel->times[key], t = (time - channel->times[key]) / span;
    if (!cubic)
        return (sample){{value, value + width}, {1 - t, t}, 2};
    return (sample){
        {value, value + width, value + 2 * width, value + 3 * width},
        {(2 * t - 3) * t * t + 1, span * ((t - 2) * t + 1) * t, span * (t - 1) * t * t, (3 - 2 * t) * t * t},
        4};
}

static double get_number(const sample *s, uint32_t index) {
    double sum = 0;
    for (int i = 0; i < s->count; i++)
        sum += s->weights[i] * s->values[i][index];
    return sum;
}

static cd_vec3 get_vector(const sample *s) {
    return (cd_vec3){get_number(s, 0), get_number(s, 1), get_number(s, 2)};
}

static cd_quat get_rotation(const sample *s) {
    if (s->count != 2)
        return cd_quat_normalize((cd_quat){get_number(s, 0), get_number(s, 1), get_number(s, 2), get_number(s, 3)});
    const float *a = s->values[0], *b = s->values[1];
    return cd_quat_slerp(cd_quat_normalize((cd_quat){a[0], a[1], a[2], a[3]}),
                         cd_quat_normalize((cd_quat){b[0], b[1], b[2], b[3]}), s->weights[1]);
}

static cd_vec3 mix(cd_vec3 from, cd_vec3 to, double share) {
    return cd_vec3_add(cd_vec3_scale(from, 1 - share), cd_vec3_scale(to, share));
}

/* A component's list is its own copy, so the weights are written in place. */
static void move_weights(cd_world *world, cd_node *node, const float *rest, const cd_model_channel *channel,
                         const sample *s, double share) {
    for (const cd_component_record *record = node->components; record; record = record->next) {
        if (record->class->role != CD_ROLE_SKINNED_MESH)
            continue;
        cd_list list = ((cd_skinned_mesh_renderer *)record->data)->weights;
        float *weights = (float *)list.items;
        for (uint32_t first = channel->member, i = first; i < CD_MIN(list.count, first + channel->width); i++)
            weights[i] = (float)((1 - share) * weights[i] + share * (s      ? get_number(s, i - first)
                                                                     : rest ? rest[i]
                                                                            : 0));
    }
    cd_node_mark_moved(world, node);
}

/* Moves what a channel drives `share` of the way to a sample, or to its rest pose where that is NULL. */
static void move_target(const cd_poser *p, const cd_model_channel *channel, const sample *s, double share) {
    const cd_object *targets = p->animator->targets.items;
    cd_node *node = cd_poser_get_target(p, channel->node);
    if (channel->path >= CD_CHANNEL_VISIBLE) {
        double values[CD_PROPERTY_WIDTH] = {0};
        for (uint32_t i = 0; s && i < channel->width; i++)
            values[i] = get_number(s, i);
        cd_property_move(p, node, channel, s ? values : NULL, share);
        return;
    }
    if (!node)
        return;
    const cd_model_node *rest = &p->model->data->nodes.items[channel->node];
    cd_transform local = node->local;
    if (channel->path == CD_CHANNEL_WEIGHTS) {
        move_weights(p->world, node, rest->weights, channel, s, share);
        uint32_t end = CD_MIN(rest->first_instance + rest->instance_count, p->animator->targets.count);
        for (uint32_t i = rest->first_instance; i < end; i++)
            if (cd_node_get(p->world, targets[i]))
                move_weights(p->world, cd_node_get(p->world, targets[i]), p->model->data->nodes.items[i].weights,
                             channel, s, share);
        return;
    }
    if (channel->path == CD_CHANNEL_POSITION) {
        local.position = mix(local.position, s ? get_vector(s) : rest->position, share);
    } else if (channel->path == CD_CHANNEL_SCALE) {
        local.scale = mix(local.scale, s ? get_vector(s) : rest->scale, share);
    } else {
        cd_quat to = s ? get_rotation(s) : rest->rotation;
        local.rotation = share == 1 ? to : cd_quat_slerp(local.rotation, to, share);
    }
    cd_node_set_transform(p->world, node, &local, NULL);
}

const cd_model_animation *cd_poser_get_animation(const cd_poser *p, int32_t index) {
    static const cd_model_animation rest;
    const cd_model_data *data = p->model->data;
    return index >= 0 && (size_t)index < data->animations.count ? &data->animations.items[index] : &rest;
}

void cd_poser_relax(const cd_poser *p, int32_t index) {
    const cd_model_animation *animation = cd_poser_get_animation(p, index);
    for (uint32_t i = 0; i < animation->channel_count; i++)
        move_target(p, &animation->channels[i], NULL, 1);
}

bool cd_poser_sample_node(const cd_poser *p, int32_t index, uint32_t node, double time, cd_transform *local) {
    const cd_model_animation *animation = cd_poser_get_animation(p, index);
    bool moves = false;
    for (const cd_model_channel *channel = animation->channels;
         channel < animation->channels + animation->channel_count; channel++) {
        if (channel->node != node || channel->path > CD_CHANNEL_ROTATION)
            continue;
        sample s = sample_channel(channel, time);
        if (channel->path == CD_CHANNEL_POSITION)
            local->position = get_vector(&s);
        else
            local->rotation = get_rotation(&s);
        moves = true;
    }
    return moves;
}

bool cd_track_covers(const cd_poser *p, const cd_track *track, uint32_t node) {
    cd_list mask = track->clip ? track->clip->mask : (cd_list){0};
    const cd_node *target = cd_poser_get_target(p, node);
    for (uint32_t i = 0; i < mask.count; i++)
        if (cd_node_is_within(target, cd_node_get(p->world, ((const cd_object *)mask.items)[i])))
            return true;
    return mask.count == 0;
}

static bool drives(const cd_poser *p, const cd_track *track, const cd_model_channel *channel) {
    return track->weight > 0 &&
           cd_track_covers(p, track, channel->path == CD_CHANNEL_MATERIAL ? CD_NONE : channel->node);
}

bool cd_poser_list_driven(const cd_poser *p, const cd_track *track, cd_channel_places *places) {
    const cd_model_animation *animation = cd_poser_get_animation(p, track->animation);
    for (uint32_t i = 0; i < animation->channel_count; i++)
        if (drives(p, track, &animation->channels[i]) &&
            !cd_array_push(places, ((cd_channel_place){track->animation, i})))
            return false;
    return true;
}

/* The animator may have been given another model since they were listed. */
void cd_poser_relax_channels(const cd_poser *p, const cd_channel_places *places) {
    for (size_t i = 0; i < places->count; i++) {
        const cd_model_animation *animation = cd_poser_get_animation(p, places->items[i].animation);
        if (places->items[i].channel < animation->channel_count)
            move_target(p, &animation->channels[places->items[i].channel], NULL, 1);
    }
}

/* Equal for the channels that drive the same property. */
static uint64_t get_property(const cd_model_channel *channel) {
    uint64_t owner = channel->path == CD_CHANNEL_MATERIAL ? channel->material : channel->node;
    return owner << 32 | (uint64_t)channel->path << 24 | channel->member;
}

static void apply_alone(const cd_poser *p, const cd_track *track) {
    const cd_model_animation *animation = cd_poser_get_animation(p, track->animation);
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        sample s = sample_channel(&animation->channels[i], track->time);
        if (drives(p, track, &animation->channels[i]))
            move_target(p, &animation->channels[i], &s, fmin(track->weight, 1));
    }
}

void cd_poser_blend(const cd_poser *p, const cd_track *tracks, size_t count) {
    if (count == 1) {
        apply_alone(p, tracks);
        return;
    }
    cd_lookup numbers = {0};        /* from a property to its index in `weights`, plus one */
    CD_ARRAY(double) weights = {0}; /* of what each property holds so far */
    bool ok = true;
    for (const cd_track *track = tracks; ok && track < tracks + count; track++) {
        const cd_model_animation *animation = cd_poser_get_animation(p, track->animation);
        for (uint32_t k = 0; ok && k < animation->channel_count; k++) {
            uint64_t property = get_property(&animation->channels[k]), number = cd_lookup_get(&numbers, property);
            if (!number)
                ok = cd_array_push(&weights, 1.0) && cd_lookup_set(&numbers, property, number = weights.count);
            if (ok && weights.items && drives(p, track, &animation->channels[k]))
                weights.items[number - 1] = fmax(weights.items[number - 1] - track->weight, 0);
        }
    }
    for (const cd_track *track = tracks; ok && weights.items && track < tracks + count; track++) {
        const cd_model_animation *animation = cd_poser_get_animation(p, track->animation);
        for (uint32_t k = 0; k < animation->channel_count; k++) {
            if (!drives(p, track, &animation->channels[k]))
                continue;
            double *held = &weights.items[cd_lookup_get(&numbers, get_property(&animation->channels[k])) - 1];
            sample s = sample_channel(&animation->channels[k], track->time);
            *held += track->weight;
            move_target(p, &animation->channels[k], &s, track->weight / *held);
        }
    }
    free(numbers.entries);
    free(weights.items);
}
