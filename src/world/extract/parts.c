/* The shape of a labelled object, in its own space. */
#include "base/vectors.h"
#include "world/extract/mirror.h"

typedef struct walk {
    cd_world *world;
    cd_matrix from_world;
    cd_changes scratch;
    bool (*visit)(void *user, const cd_part *part);
    void *user;
} walk;

static bool visit_renderer(walk *w, const cd_component_record *renderer) {
    const cd_mirror *mirror = w->world->mirror;
    const cd_instance *instance;
    for (uint32_t slot = renderer->slot; slot != CD_NONE; slot = instance->next) {
        instance = cd_slot_get(&mirror->instances, slot);
        const cd_binding *binding = cd_slot_get(&mirror->geometries.slots, instance->geometry);
        cd_part part = {slot, binding->content, .joints = &w->scratch};
        cd_matrix to_world;
        cd_changes_clear(&w->scratch);
        if (!cd_pose_compute(w->world, renderer, slot, &w->scratch, &part.pose, &to_world))
            return false;
        cd_matrix origin = cd_matrix_compose(part.geometry->origin, cd_quat_identity(), (cd_vec3){1, 1, 1});
        to_world = cd_matrix_multiply(&to_world, &origin);
        part.transform = cd_matrix_multiply(&w->from_world, &to_world);
        if (!w->visit(w->user, &part))
            return false;
    }
    return true;
}

bool cd_node_visit_parts(cd_world *world, cd_node *top, uint32_t layer_mask,
                         bool (*visit)(void *user, const cd_part *part), void *user) {
    walk w = {world, cd_matrix_identity(), .visit = visit, .user = user};
    cd_matrix pose = cd_node_get_rigid_pose(world, top);
    cd_matrix_invert(&pose, &w.from_world);
    bool ok = true;
    for (const cd_node *node = top; ok && node; node = cd_node_next_part(node, top)) {
        for (const cd_component_record *record = node->components; ok && record; record = record->next) {
            if (record->class->role != CD_ROLE_LIGHT && (node->layers_in_hierarchy & layer_mask) &&
                cd_component_record_is_on(record))
                ok = visit_renderer(&w, record);
        }
    }
    cd_changes_free(&w.scratch);
    return ok;
}

static void add_vertices(cd_box *box, const cd_part *part, uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; i++)
        cd_box_grow(box, cd_matrix_transform_point(&part->transform,
                                                   cd_pose_place_vertex(part->geometry, i, part->joints, &part->pose)));
}

static bool holds(cd_box outer, cd_box inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

/* Whether each axis of the result comes from one axis alone, so that a box stays tight. */
static bool keeps_axes(const cd_matrix *transform) {
    bool keeps = true;
    for (int row = 0; row < 3; row++) {
        double x = fabs(transform->m[row][0]), y = fabs(transform->m[row][1]), z = fabs(transform->m[row][2]);
        keeps &= x + y + z <= (1 + 1e-6) * fmax(x, fmax(y, z));
    }
    return keeps;
}

/* Only the clusters that reach beyond the box so far are read. A vertex of each goes first, so that those are few. */
static bool add_part(void *user, const cd_part *part) {
    cd_box *box = user;
    const cd_geometry *geometry = part->geometry;
    if (part->pose.joint_count + part->pose.weight_count > 0) {
        add_vertices(box, part, 0, geometry->vertex_count);
        return true;
    }
    if (keeps_axes(&part->transform) && !geometry->refitted) {
        *box = cd_box_merge(*box, cd_box_transform(geometry->bounds, &part->transform));
        return true;
    }
    for (uint32_t i = 0; i < geometry->cluster_count; i++)
        add_vertices(box, part, geometry->clusters[i].first_vertex, 1);
    for (const cd_cluster *cluster = geometry->clusters; cluster < geometry->clusters + geometry->cluster_count;
         cluster++) {
        cd_vec3 center = cd_vec3_from(cluster->center), half = cd_vec3_from(cluster->extent);
        cd_box own = {cd_vec3_subtract(center, half), cd_vec3_add(center, half)};
        if (!holds(*box, cd_box_transform(own, &part->transform)))
            add_vertices(box, part, cluster->first_vertex, cluster->counts & 255);
    }
    return true;
}

bool cd_node_bound_parts(cd_world *world, cd_node *top, uint32_t layer_mask, cd_box *box) {
    *box = cd_box_empty();
    return cd_node_visit_parts(world, top, layer_mask, add_part, box);
}
