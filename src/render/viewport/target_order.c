#include "render/viewport/viewport.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

bool cd_picture_may_see(const cd_picture_plan *plan, const cd_gpu_texture *target) {
    const cd_scene *scene = plan->state->scene;
    for (size_t i = 0; i < scene->survey.monitors.count; i++) {
        const cd_monitor *monitor = &scene->survey.monitors.items[i];
        const cd_scene_instance *instance = &scene->instances.slots.items[monitor->instance];
        if (monitor->target == target && (instance->layers & plan->view.layer_mask) &&
            (plan->needs_rays || (monitor->shapes_shadows && (plan->features & CD_FEATURE_SHADOWS)) ||
             cd_view_may_see(&plan->view, plan->desc->width, plan->desc->height, cd_scene_instance_get_box(instance))))
            return true;
    }
    return false;
}

typedef struct node {
    cd_picture_plan plan;
    bool visited;
    uint32_t parent, next; /* in a depth-first walk: whence it was reached, and the next that it may see */
} node;

bool cd_sort_target_pictures(cd_picture_plan *plans, uint32_t count, cd_error *error) {
    if (count < 2)
        return true;
    node *nodes = malloc(count * sizeof *nodes);
    if (!nodes)
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (node){plans[i], .parent = CD_NONE};
    for (uint32_t root = 0, done = 0; root < count; root++) {
        for (uint32_t at = nodes[root].visited ? CD_NONE : root; at != CD_NONE;) {
            nodes[at].visited = true;
            uint32_t other = nodes[at].next++;
            if (other == count) {
                plans[done++] = nodes[at].plan;
                at = nodes[at].parent;
            } else if (!nodes[other].visited && cd_picture_may_see(&nodes[at].plan, nodes[other].plan.owner->target)) {
                nodes[other].parent = at;
                at = other;
            }
        }
    }
    free(nodes);
    return true;
}
