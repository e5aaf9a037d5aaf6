#include "world/animation/animator.h"

#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>

typedef struct move {
    const cd_model_channel *channel;
    const double *values;
    double share;
} move;

/* Blends a channel's floats in `data`, whose rest values are in `rest`. Returns whether any changed. */
static bool move_floats(const move *m, void *data, const void *rest, double lowest) {
    float *now = (float *)((char *)data + m->channel->member);
    const float *resting = (const float *)((const char *)rest + m->channel->member);
    bool changed = false;
    for (uint32_t i = 0; i < m->channel->width; i++) {
        float moved = (float)fmax((1 - m->share) * now[i] + m->share * (m->values ? m->values[i] : resting[i]), lowest);
        changed |= moved != now[i];
        now[i] = moved;
    }
    return changed;
}

static void move_material(const move *m, cd_assets *assets, cd_material material, const cd_model_content *model) {
    cd_material_desc desc;
    if (cd_material_get(assets, material, &desc, NULL) &&
        move_floats(m, &desc, &model->data->materials.items[m->channel->material].desc, -INFINITY))
        cd_material_update(assets, material, &desc, NULL);
}

/* xmag and ymag are half of the width and the height, and each moves without the other. */
static void move_orthographic_frame(const move *m, cd_camera *camera, const cd_model_camera *rest) {
    bool across = m->channel->member == offsetof(cd_model_camera, aspect);
    double width = camera->aspect * camera->height, *now = across ? &width : &camera->height;
    double to = m->values ? 2 * fabs(m->values[0]) : rest->height * (across ? rest->aspect : 1);
    if (to > 0 || across)
        *now += m->share * (to - *now);
    camera->aspect = camera->height > 0 ? width / camera->height : 0;
}

static bool move_camera(const move *m, cd_camera *camera, const cd_model_camera *rest) {
    size_t member = m->channel->member;
    double *now = member == offsetof(cd_model_camera, fov)          ? &camera->fov
                  : member == offsetof(cd_model_camera, height)     ? &camera->height
                  : member == offsetof(cd_model_camera, aspect)     ? &camera->aspect
                  : member == offsetof(cd_model_camera, near_plane) ? &camera->near_plane
                                                                    : &camera->far_plane;
    double to = m->values ? fabs(m->values[0]) : *(const double *)((const char *)rest + member);
    if (rest->orthographic && (now == &camera->height || now == &camera->aspect))
        move_orthographic_frame(m, camera, rest);
    else if (now != &camera->fov || to < CD_PI)
        *now += m->share * (to - *now);
    return true;
}

/* Without the memory, the object stays as it is. */
static void wish(cd_switches *switches, const cd_node *node, bool active) {
    if (cd_lookup_get(&switches->wishes, node->handle) ||
        (active != node->active && cd_array_push(&switches->objects, (cd_object){node->handle})))
        (void)cd_lookup_set(&switches->wishes, node->handle, 1 + (uint64_t)active);
}

void cd_switches_apply(cd_world *world, cd_switches *switches) {
    for (size_t i = 0; i < switches->objects.count; i++) {
        cd_object object = switches->objects.items[i];
        uint64_t wanted = cd_lookup_get(&switches->wishes, object.id);
        if (wanted && (wanted > 1) != cd_object_is_active(world, object))
            cd_object_set_active(world, object, wanted > 1, NULL);
    }
    free(switches->objects.items);
    free(switches->wishes.entries);
}

void cd_property_move(const cd_poser *p, cd_node *node, const cd_model_channel *channel, const double *values,
                      double share) {
    cd_world *world = p->world;
    const cd_model_content *model = p->model;
    const move m = {channel, values, share};
    const cd_model_data *data = model->data;
    if (channel->path == CD_CHANNEL_MATERIAL)
        move_material(&m, world->assets, cd_animator_own_material(world, p->record, model, channel->material), model);
    if (channel->path == CD_CHANNEL_MATERIAL || !node)
        return;
    const cd_model_node *rest = &data->nodes.items[channel->node];
    if (channel->path == CD_CHANNEL_VISIBLE) {
        if (share >= 0.5)
            wish(p->switches, node, values ? values[0] != 0 : !rest->hidden);
        return;
    }
    bool is_light = channel->path == CD_CHANNEL_LIGHT;
    cd_component_record *record = node->components;
    while (record && record->class->role != (is_light ? CD_ROLE_LIGHT : CD_ROLE_CAMERA))
        record = record->next;
    if (record && (is_light ? move_floats(&m, record->data, &data->lights.items[rest->light], 0)
                            : move_camera(&m, record->data, &data->cameras.items[rest->camera])))
        cd_component_record_commit(world, record, NULL);
}
