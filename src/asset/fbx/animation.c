/* Each take becomes an animation. Its curves are bound to their properties, and all that depends on those is baked. */
#include "asset/fbx/bake.h"

#include <stdlib.h>

#define WIDEST 4 /* floats in a channel of a light, camera or material */

typedef struct binding {
    cd_fbx_property *property, rest;
    cd_fbx_object *owner;
} binding;

typedef struct take {
    cd_fbx_baker baker;
    CD_ARRAY(binding) bindings;
    CD_ARRAY(cd_model_channel) channels;
} take;

static void sample_transform(cd_fbx *fbx, const void *subject, const cd_model_channel *channel, float *value) {
    const cd_fbx_node *node = subject;
    bool compensator = channel->node == node->compensator;
    if (channel->path == CD_CHANNEL_ROTATION) {
        cd_quat q = cd_fbx_get_rotation(node, compensator);
        memcpy(value, (float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w}, sizeof(float[4]));
        return;
    }
    cd_vec3_store(value, channel->path == CD_CHANNEL_POSITION ? cd_fbx_get_position(fbx, node, compensator)
                                                              : cd_fbx_get_scale(fbx, node, compensator));
}

static void sample_visibility(cd_fbx *fbx, const void *node, const cd_model_channel *channel, float *value) {
    (void)channel;
    *value = cd_fbx_is_visible(fbx, node);
}

static void sample_weights(cd_fbx *fbx, const void *slider, const cd_model_channel *channel, float *value) {
    (void)fbx, (void)channel;
    cd_fbx_get_weights(slider, value);
}

static void sample_light(cd_fbx *fbx, const void *node, const cd_model_channel *channel, float *value) {
    cd_light light = cd_fbx_get_light(fbx, node);
    memcpy(value, (const char *)&light + channel->member, channel->width * sizeof *value);
}

/* An orthographic channel holds half of the side, as glTF's do. */
static void sample_camera(cd_fbx *fbx, const void *node, const cd_model_channel *channel, float *value) {
    cd_model_camera camera = cd_fbx_get_camera(fbx, node);
    *value = (float)(channel->member == offsetof(cd_model_camera, fov)      ? camera.fov
                     : channel->member == offsetof(cd_model_camera, height) ? camera.height / 2
                                                                            : camera.height * camera.aspect / 2);
}

static void sample_material(cd_fbx *fbx, const void *subject, const cd_model_channel *channel, float *value) {
    const cd_fbx_material *source = subject;
    cd_model_material material = fbx->model->materials.items[source->index];
    cd_fbx_read_factors(fbx, source, &material);
    for (int map = 0; map < CD_MAP_COUNT; map++)
        if (source->textures[map])
            cd_fbx_place_map(fbx, source->textures[map], &material.desc.maps[map]);
    memcpy(value, (const char *)&material.desc + channel->member, channel->width * sizeof *value);
}

/* Bakes a channel from the baker's drivers. It is left out if it only holds `rest`, unless that is NULL. */
static void add_channel(take *t, cd_fbx_sampler *sampler, const void *subject, cd_model_channel channel,
                        const void *rest) {
    if (cd_fbx_bake(&t->baker, sampler, subject, &channel) &&
        !(rest && channel.key_count == 1 && memcmp(channel.values, rest, channel.width * sizeof(float)) == 0))
        cd_fbx_check_memory(&t->baker.fbx->file, cd_array_push(&t->channels, channel));
}

/* Makes the curves of all of an object's properties the drivers. Returns whether the take sets any of those. */
static bool drive_by(take *t, const cd_fbx_object *object) {
    t->baker.drivers.count = 0;
    for (const cd_fbx_property *each = object && object->driven ? object->properties : NULL;
         each && cd_fbx_spend(&t->baker.fbx->file, 8); each = each->next)
        cd_fbx_baker_add(&t->baker, each);
    return object && object->driven;
}

static void drive_by_terms(take *t, const cd_fbx_node *node, cd_fbx_term first, cd_fbx_term last) {
    t->baker.drivers.count = 0;
    for (cd_fbx_term term = first; term <= last; term++)
        cd_fbx_baker_add(&t->baker, node->terms[term]);
}

static bool is_bound(const cd_fbx_property *property) {
    return property && property->bound;
}

static bool drive_by_property(take *t, const cd_fbx_property *property) {
    t->baker.drivers.count = 0;
    cd_fbx_baker_add(&t->baker, property);
    return is_bound(property);
}

/* Makes drivers of each scale that the node's own depends on. Returns whether the take sets any. */
static bool drive_by_scales(take *t, const cd_fbx_node *node) {
    bool bound = is_bound(node->terms[CD_FBX_SCALING]), compensated = node->compensator != CD_NONE;
    drive_by_terms(t, node, CD_FBX_SCALING, CD_FBX_SCALING);
    for (bool more = compensated || node->inheritance == CD_FBX_INHERIT_NONE;
         more && cd_fbx_spend(&t->baker.fbx->file, 8);
         more = compensated && node->inheritance != CD_FBX_INHERIT_WHOLE) {
        node = node->parent;
        bound |= is_bound(node->terms[CD_FBX_SCALING]);
        cd_fbx_baker_add(&t->baker, node->terms[CD_FBX_SCALING]);
    }
    return bound;
}

/* A take sets the whole transform of each node that it moves. */
static void add_motion(take *t, const cd_fbx_node *node, uint32_t index) {
    bool moves = drive_by_scales(t, node);
    for (int term = 0; term < CD_FBX_TERM_COUNT; term++)
        moves |= is_bound(node->terms[term]);
    if (!moves || index == CD_NONE)
        return;
    add_channel(t, sample_transform, node, (cd_model_channel){index, CD_CHANNEL_SCALE, .width = 3}, NULL);
    drive_by_terms(t, node, CD_FBX_ROTATION, CD_FBX_POST_ROTATION);
    add_channel(t, sample_transform, node, (cd_model_channel){index, CD_CHANNEL_ROTATION, .width = 4}, NULL);
    drive_by_terms(t, node, CD_FBX_TRANSLATION, cd_fbx_has_pivots(node) ? CD_FBX_SCALING : CD_FBX_ROTATION_OFFSET);
    add_channel(t, sample_transform, node, (cd_model_channel){index, CD_CHANNEL_POSITION, .width = 3}, NULL);
}

static void add_visibility(take *t, const cd_fbx_node *node) {
    const cd_fbx *fbx = t->baker.fbx;
    const cd_fbx_property *visibility = cd_fbx_find_property(&fbx->file, node->object, "Visibility");
    uint32_t index = node->hides_children ? node->index : node->holder;
    if (!drive_by_property(t, visibility) || node->suppressed || (!node->hides_children && index == node->index))
        return;
    add_channel(t, sample_visibility, node, (cd_model_channel){index, CD_CHANNEL_VISIBLE, .width = 1},
                &(float){!fbx->model->nodes.items[index].hidden});
}

/* Consecutive floats of a struct. */
typedef struct run {
    uint32_t member, width;
} run;

static void add_runs(take *t, cd_fbx_sampler *sampler, const void *subject, cd_model_channel channel, const void *rest,
                     const run *runs, size_t count) {
    uint32_t base = channel.member;
    for (size_t i = 0; i < count; i++) {
        channel.member = base + runs[i].member;
        channel.width = runs[i].width;
        add_channel(t, sampler, subject, channel, (const char *)rest + channel.member);
    }
}

static void add_contents(take *t, const cd_fbx_node *node) {
    static const run lights[] = {{offsetof(cd_light, color), WIDEST}, {offsetof(cd_light, inner_angle), 2}};
    const cd_model_data *model = t->baker.fbx->model;
    const cd_model_node *holder = &model->nodes.items[node->holder];
    cd_model_channel channel = {node->holder, CD_CHANNEL_LIGHT};
    if (drive_by(t, node->light))
        add_runs(t, sample_light, node, channel, &model->lights.items[holder->light], lights, CD_COUNT_OF(lights));
    if (drive_by(t, node->camera)) {
        bool orthographic = model->cameras.items[holder->camera].orthographic;
        channel = (cd_model_channel){node->holder, CD_CHANNEL_CAMERA, .width = 1};
        channel.member = orthographic ? offsetof(cd_model_camera, height) : offsetof(cd_model_camera, fov);
        add_channel(t, sample_camera, node, channel, NULL);
        channel.member = offsetof(cd_model_camera, aspect);
        if (orthographic)
            add_channel(t, sample_camera, node, channel, NULL);
    }
    const cd_fbx_deformers *deformers = holder->weights ? node->geometry->made : NULL;
    for (const cd_fbx_slider *slider = deformers ? deformers->sliders : NULL;
         slider && cd_fbx_spend(&t->baker.fbx->file, 8); slider = slider->next)
        if (drive_by_property(t, slider->property))
            add_channel(
                t, sample_weights, slider,
                (cd_model_channel){node->holder, CD_CHANNEL_WEIGHTS, .width = slider->count, .member = slider->first},
                NULL);
}

static void add_material(take *t, const cd_fbx_material *source) {
    static const run factors[] = {{offsetof(cd_material_desc, base_color), WIDEST},
                                  {offsetof(cd_material_desc, metallic), 2},
                                  {offsetof(cd_material_desc, emissive), WIDEST}};
    static const run placement[] = {{offsetof(cd_material_map, offset), WIDEST},
                                    {offsetof(cd_material_map, rotation), 1}};
    cd_material_desc *desc = &t->baker.fbx->model->materials.items[source->index].desc;
    cd_model_channel channel = {0, CD_CHANNEL_MATERIAL, .material = source->index};
    size_t first = t->channels.count;
    if (drive_by(t, source->object))
        add_runs(t, sample_material, source, channel, desc, factors, CD_COUNT_OF(factors));
    const cd_model_channel *color = first < t->channels.count ? &t->channels.items[first] : NULL;
    for (size_t i = 0; color && color->member == factors[0].member && i < color->key_count; i++)
        if (color->values[WIDEST * i + 3] < 1)
            desc->alpha_mode = CD_ALPHA_BLEND;
    for (size_t map = 0; map < CD_MAP_COUNT; map++) {
        channel.member = (uint32_t)(offsetof(cd_material_desc, maps) + map * sizeof(cd_material_map));
        if (drive_by(t, source->textures[map]))
            add_runs(t, sample_material, source, channel, desc, placement, CD_COUNT_OF(placement));
    }
}

static bool has_curves(cd_fbx_document *file, const cd_fbx_object *layer) {
    CD_FBX_FOR_INPUTS (link, file, layer, CD_FBX_CURVE_NODE, NULL)
        if (cd_fbx_find_input(file, link->source, CD_FBX_CURVE, NULL))
            return true;
    return false;
}

/* The lowest layer that has curves, or NULL. */
static const cd_fbx_object *choose_layer(cd_fbx_document *file, const cd_fbx_object *stack) {
    const cd_fbx_object *chosen = NULL;
    CD_FBX_FOR_INPUTS (link, file, stack, CD_FBX_LAYER, NULL) {
        if (!has_curves(file, link->source))
            continue;
        if (!chosen)
            chosen = link->source;
        else if (cd_fbx_get_number(file, link->source, "Mute", 0) == 0)
            cd_fbx_warn(file, "animation layer", link->source, "is left out; merge the layers before you export");
    }
    return chosen;
}

static void bind_layer(take *t, const cd_fbx_object *layer) {
    cd_fbx *fbx = t->baker.fbx;
    CD_FBX_FOR_INPUTS (member, &fbx->file, layer, CD_FBX_CURVE_NODE, NULL) {
        for (const cd_fbx_link *link = member->source->outputs; link && cd_fbx_spend(&fbx->file, sizeof(binding));
             link = link->next_output) {
            cd_fbx_property *property = cd_fbx_find_own(&fbx->file, link->target, link->property);
            if (!property || property->bound ||
                !cd_fbx_check_memory(&fbx->file,
                                     cd_array_push(&t->bindings, (binding){property, *property, link->target})))
                continue;
            cd_fbx_bind(fbx, member->source, property);
            property->bound = link->target->driven = true;
        }
    }
}

/* A take that states no range lasts as long as its keys. */
static void set_range(take *t, const cd_fbx_object *stack) {
    static const char *const names[][2] = {{"LocalStart", "LocalStop"}, {"ReferenceStart", "ReferenceStop"}};
    cd_fbx_baker *baker = &t->baker;
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        baker->start = cd_fbx_get_number(&baker->fbx->file, stack, names[i][0], 0);
        baker->stop = cd_fbx_get_number(&baker->fbx->file, stack, names[i][1], 0);
        if (baker->stop > baker->start && baker->start >= -CD_FBX_LATEST && baker->stop <= CD_FBX_LATEST)
            return;
    }
    baker->start = CD_FBX_LATEST;
    baker->stop = -CD_FBX_LATEST;
    for (size_t i = 0; i < 3 * t->bindings.count; i++) {
        const cd_fbx_curve *curve = t->bindings.items[i / 3].property->curves[i % 3];
        baker->start = curve ? fmin(baker->start, curve->keys[0].time) : baker->start;
        baker->stop = curve ? fmax(baker->stop, curve->keys[curve->count - 1].time) : baker->stop;
    }
    baker->stop = fmax(baker->stop, baker->start);
}

static void read_take(take *t, const cd_fbx_object *stack, const cd_fbx_object *layer) {
    cd_fbx *fbx = t->baker.fbx;
    t->bindings.count = t->channels.count = 0;
    bind_layer(t, layer);
    set_range(t, stack);
    for (size_t i = 0; i < fbx->nodes.count && cd_fbx_spend(&fbx->file, 64); i++) {
        const cd_fbx_node *node = fbx->nodes.items[i];
        add_motion(t, node, node->compensator);
        add_motion(t, node, node->index);
        add_visibility(t, node);
        add_contents(t, node);
    }
    for (size_t i = 0; i < fbx->materials.count && cd_fbx_spend(&fbx->file, 64); i++)
        add_material(t, fbx->materials.items[i]);
    for (size_t i = 0; i < t->bindings.count; i++) {
        *t->bindings.items[i].property = t->bindings.items[i].rest;
        t->bindings.items[i].owner->driven = false;
    }
    cd_model_animation animation = {
        cd_fbx_keep_name(&fbx->file, stack->name), (t->baker.stop - t->baker.start) / fbx->ticks,
        cd_fbx_allocate(&fbx->file, &fbx->model->arena, t->channels.count, sizeof(cd_model_channel)),
        (uint32_t)t->channels.count};
    if (animation.channels && t->channels.count)
        memcpy(animation.channels, t->channels.items, t->channels.count * sizeof(cd_model_channel));
    cd_fbx_check_memory(&fbx->file, cd_array_push(&fbx->model->animations, animation));
}

bool cd_fbx_read_takes(cd_fbx *fbx) {
    cd_fbx_document *file = &fbx->file;
    take t = {{fbx}};
    for (const cd_fbx_object *object = file->objects; object < file->objects + file->object_count; object++) {
        const cd_fbx_object *layer = object->kind == CD_FBX_TAKE ? choose_layer(file, object) : NULL;
        if (layer && cd_fbx_check(file, cd_reader_go_on(file->reader)))
            read_take(&t, object, layer);
    }
    cd_fbx_baker_free(&t.baker);
    free(t.bindings.items);
    free(t.channels.items);
    return !file->failed;
}
