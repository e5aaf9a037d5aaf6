#include "render/scene/scene.h"

#include "asset/bvh.h"
#include "base/error.h"

#include <stdlib.h>

#define BUILT_A_FRAME 256 /* instances: in a run of frames, building the top level takes this much time on average */
#define FARTHEST 1e18

static bool is_seen(const cd_scene_instance *instance) {
    return instance->geometry && !instance->geometry->source->topology && instance->geometry->source->triangle_count;
}

static bool deforms(const cd_scene_instance *instance) {
    return instance->shape || instance->geometry->bvh->geometry_id != instance->geometry->id;
}

static bool build_meshes(cd_scene *scene, cd_error *error) {
    CD_ARRAY(cd_gpu_geometry *) lacking = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scene->instances.slots.count; i++) {
        const cd_scene_instance *instance = &scene->instances.slots.items[i];
        ok = !is_seen(instance) || instance->geometry->bvh || cd_array_push(&lacking, instance->geometry);
    }
    ok = (ok || cd_fail_memory(error)) && cd_gpu_bvhs_build(scene->assets, lacking.items, lacking.count, error);
    free(lacking.items);
    return ok;
}

static bool take_range(cd_scene *scene, cd_range *range, uint64_t bytes, cd_error *error) {
    cd_gpu_assets *assets = scene->assets;
    cd_ranges_give_back(&assets->bvh_ranges, *range);
    *range = cd_ranges_take(&assets->bvh_ranges, cd_divide_up(bytes, sizeof(cd_bvh_node)));
    return cd_table_reserve(scene->gpu, &assets->bvh_table, assets->bvh_ranges.end * sizeof(cd_bvh_node), error);
}

static bool upload(cd_scene *scene, uint64_t offset, const void *data, uint64_t size, cd_error *error) {
    return cd_table_write(scene->gpu, &scene->assets->bvh_table, offset, data, size, error);
}

static float to_item_space(double value, double origin) {
    return (float)fmin(fmax(value - origin, -FARTHEST), FARTHEST);
}

/* Vacant slots have leaves too, and a large tree has some to spare, so that a new instance needs only a refit. */
static bool build_top(cd_scene *scene, cd_error *error) {
    cd_bvh_scene *all = &scene->bvh;
    const cd_scene_instances *instances = &scene->instances;
    size_t used = instances->slots.count, count = CD_MAX(used + (used > BUILT_A_FRAME ? used / 8 : 0), 1);
    cd_box bounds = cd_box_is_empty(instances->bounds) ? (cd_box){0} : instances->bounds;
    cd_vec3 origin = cd_box_get_center(bounds);
    cd_bvh tree = {malloc(count * sizeof *tree.items), (uint32_t)count, 1};
    for (uint32_t slot = 0; tree.items && slot < count; slot++) {
        cd_box box = slot < used ? cd_scene_instance_get_box(&instances->slots.items[slot]) : cd_box_empty();
        box = cd_box_is_empty(box) ? (cd_box){bounds.min, bounds.min} : box;
        tree.items[slot] = (cd_bvh_item){{to_item_space(box.min.x, origin.x), to_item_space(box.min.y, origin.y),
                                          to_item_space(box.min.z, origin.z)},
                                         slot,
                                         {to_item_space(box.max.x, origin.x), to_item_space(box.max.y, origin.y),
                                          to_item_space(box.max.z, origin.z)}};
    }
    bool ok = (tree.items && cd_bvh_build(&tree, 1, scene->backend->jobs)) || cd_fail_memory(error);
    all->top_nodes = ok ? tree.node_count : 0;
    for (uint32_t i = 0; i < 2 * all->top_nodes; i++) {
        cd_bvh_child *child = &tree.nodes[i / 2].children[i % 2];
        if (child->link & CD_BVH_LEAF)
            child->link = CD_BVH_LEAF | tree.items[(child->link & ~CD_BVH_LEAF) >> 2].id << 2;
    }
    uint64_t bytes = all->top_nodes * sizeof *tree.nodes;
    ok = ok && take_range(scene, &all->top, bytes, error) &&
         upload(scene, all->top.offset * sizeof *tree.nodes, tree.nodes, bytes, error);
    cd_bvh_free(&tree);
    cd_split_position(origin, &all->world.origin_high, &all->world.origin_low);
    all->world.root = (uint32_t)all->top.offset;
    all->world.slot_count = ok ? (uint32_t)count : 0;
    all->built_at = instances->change_count;
    all->refits = 0;
    return ok;
}

typedef struct tables {
    CD_ARRAY(cd_bvh_source) sources;
    CD_ARRAY(cd_refit_job) jobs; /* the first is a place for that of the top level */
    CD_ARRAY(cd_bvh_emitter) emitters;
    uint64_t own_nodes, leaves;
} tables;

static bool list_instance(cd_scene *scene, uint32_t slot, tables *made) {
    const cd_scene_instance *instance = &scene->instances.slots.items[slot];
    scene->bvh.has_untraced |= instance->geometry && (!is_seen(instance) || instance->padding > 0);
    if (!is_seen(instance))
        return true;
    const cd_gpu_bvh *mesh = instance->geometry->bvh;
    uint32_t root = (uint32_t)mesh->range.offset, first_thread = (uint32_t)made->own_nodes;
    uint64_t triangles = (root + mesh->node_count) * (sizeof(cd_bvh_node) / (2 * sizeof(uint32_t)));
    made->sources.items[slot] = (cd_bvh_source){root, (uint32_t)triangles, (uint32_t)made->leaves, true};
    if (cd_ray_scene_is_emissive(scene, slot)) {
        if (!cd_array_push(&made->emitters, (cd_bvh_emitter){(uint32_t)made->leaves, slot}))
            return false;
        made->leaves += instance->geometry->source->triangle_count;
    }
    made->own_nodes += deforms(instance) ? mesh->node_count : 0;
    return !deforms(instance) || cd_array_push(&made->jobs, (cd_refit_job){first_thread, root, 0, slot});
}

static bool upload_tables(cd_scene *scene, tables *made, cd_error *error) {
    cd_bvh_world *world = &scene->bvh.world;
    world->leaf_count = made->leaves <= CD_MOST_EMITTERS ? (uint32_t)made->leaves : 0;
    for (world->tree_levels = world->leaf_count > 0; 1u << world->tree_levels < world->leaf_count;)
        world->tree_levels++;
    world->job_count = (uint32_t)made->jobs.count;
    world->emitter_count = (uint32_t)made->emitters.count;
    const struct {
        uint32_t *offset;
        uint64_t size;
        const void *data;
    } parts[] = {{&world->sources, world->slot_count * sizeof(cd_bvh_source), made->sources.items},
                 {&world->instances, world->slot_count * sizeof(cd_bvh_instance)},
                 {&world->jobs, world->job_count * sizeof(cd_refit_job), made->jobs.items},
                 {&world->emitters, world->emitter_count * sizeof(cd_bvh_emitter), made->emitters.items},
                 {&world->tree, 2 * sizeof(float) << world->tree_levels}};
    uint64_t size = made->own_nodes * sizeof(cd_bvh_node);
    for (size_t i = 0; i < CD_COUNT_OF(parts); i++)
        size += cd_align_up(parts[i].size, sizeof(cd_bvh_node));
    bool ok = take_range(scene, &scene->bvh.tables, size, error);

    uint32_t first_node = (uint32_t)scene->bvh.tables.offset;
    made->jobs.items[0] = (cd_refit_job){0, world->root, world->root};
    for (cd_refit_job *job = made->jobs.items + 1; job < made->jobs.items + made->jobs.count; job++) {
        made->sources.items[job->slot].root = job->root = first_node + job->first_thread;
        job->first_thread += scene->bvh.top_nodes;
    }
    world->thread_count = scene->bvh.top_nodes + (uint32_t)made->own_nodes;
    uint64_t offset = (first_node + made->own_nodes) * sizeof(cd_bvh_node);
    for (size_t i = 0; ok && i < CD_COUNT_OF(parts); i++) {
        *parts[i].offset = (uint32_t)offset;
        ok = !parts[i].data || upload(scene, offset, parts[i].data, parts[i].size, error);
        offset += cd_align_up(parts[i].size, sizeof(cd_bvh_node));
    }
    return ok;
}

static bool make_tables(cd_scene *scene, cd_error *error) {
    tables made = {0};
    scene->bvh.has_untraced = false;
    bool ok = cd_array_resize(&made.sources, scene->bvh.world.slot_count) && cd_array_resize(&made.jobs, 1);
    for (uint32_t slot = 0; ok && slot < scene->instances.slots.count; slot++)
        ok = list_instance(scene, slot, &made);
    ok = (ok || cd_fail_memory(error)) && upload_tables(scene, &made, error);
    free(made.sources.items);
    free(made.jobs.items);
    free(made.emitters.items);
    return ok;
}

bool cd_bvh_scene_prepare(cd_scene *scene, bool continuous, cd_error *error) {
    cd_bvh_scene *all = &scene->bvh;
    bool regrouped = all->grouping != scene->revisions.grouping;
    if (!regrouped && all->motion == scene->revisions.motion)
        return true;
    size_t count = scene->instances.slots.count;
    bool is_worn = scene->instances.change_count - all->built_at > count / 4;
    bool rebuilds = all->world.slot_count < CD_MAX(count, 1) ||
                    (is_worn && (!continuous || ++all->refits >= count / BUILT_A_FRAME));
    all->grouping = all->is_fitted = 0;
    if ((regrouped && !build_meshes(scene, error)) || (rebuilds && !build_top(scene, error)) ||
        ((regrouped || rebuilds) && !make_tables(scene, error)))
        return false;
    all->grouping = scene->revisions.grouping;
    all->motion = scene->revisions.motion;
    return true;
}

void cd_bvh_scene_free(cd_scene *scene) {
    cd_ranges_give_back(&scene->assets->bvh_ranges, scene->bvh.top);
    cd_ranges_give_back(&scene->assets->bvh_ranges, scene->bvh.tables);
}
