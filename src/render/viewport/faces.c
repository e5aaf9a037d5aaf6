/* What the faces of one picture through a lens have in common. */
#include "render/viewport/viewport.h"

void cd_mark_last_faces(cd_picture_plan *plans, size_t count) {
    for (size_t i = 0; i < count; i++) {
        plans[i].is_last_face = true;
        for (size_t later = i + 1; plans[i].desc->face_count > 1 && later < count; later++)
            plans[i].is_last_face &= plans[later].owner != plans[i].owner;
    }
}

static bool shares_gain(const cd_picture_plan *plan) {
    return plan->desc->face_count > 1 && cd_draw_is_metered(plan->desc);
}

bool cd_faces_need_metering(const cd_picture_plan *plan) {
    return shares_gain(plan) && !plan->continuity.eases;
}

/* The geometric mean, in which each face counts by the surfaces that it shows. */
void cd_share_face_gains(cd_picture_plan *plans, size_t count) {
    for (cd_picture_plan *plan = plans; plan < plans + count; plan++) {
        double sum = 0, total = 0;
        for (const cd_picture_plan *face = plans; shares_gain(plan) && face < plans + count; face++) {
            const cd_counters *found = &face->state->queues.last;
            double weight = face->owner == plan->owner && found->gain > 0 ? found->metered + 1e-3 : 0;
            sum += weight > 0 ? weight * log((double)found->gain) : 0;
            total += weight;
        }
        plan->shared_gain = total > 0 ? (float)exp(sum / total) : 0;
    }
}
