/* Builds BLASes, and the plain indices that they are built from. A rigid mesh is built once for the engine, and
 * compacted; one that deforms is refitted. */
#include "render/scene/scene.h"

#include "base/error.h"
#include "render/steps/step.h"

#include "shaders.h"

#include <stdlib.h>

#define BATCH_TRIANGLES (1u << 22) /* are built before they are compacted, which bounds the memory on the way */
#define TRIANGLE_BYTES (3 * sizeof(uint32_t))

static const cd_scene_instance *get_instance(const cd_scene *scene, uint32_t member) {
    return &scene->instances.slots.items[scene->rays.members.items[member].instance];
}

typedef struct job_list {
    CD_ARRAY(cd_index_job) jobs;
    CD_ARRAY(cd_gpu_geometry *) geometries; /* theirs */
    uint32_t groups;
} job_list;

/* Gives each member its triangles, and lists the geometries that have none there yet. */
static bool place_indices(cd_scene *scene, job_list *list) {
    for (uint32_t member = 0; member < scene->rays.members.count; member++) {
        cd_gpu_geometry *geometry = get_instance(scene, member)->geometry;
        if (geometry->ray_triangles.size == 0) {
            if (!cd_array_push(&list->geometries, geometry))
                return false;
            geometry->ray_triangles = cd_ranges_take(&scene->assets->ray_ranges, geometry->source->triangle_count);
            if (!cd_array_push(&list->jobs,
                               (cd_index_job){list->groups, geometry->index, (uint32_t)geometry->ray_triangles.offset}))
                return false;
            list->groups += geometry->record.cluster_count;
        }
        scene->rays.members.items[member].first_triangle = (uint32_t)geometry->ray_triangles.offset;
    }
    return true;
}

static bool fill_indices(cd_scene *scene, const job_list *list, cd_error *error) {
    cd_gpu_assets *assets = scene->assets;
    if (!cd_table_reserve(scene->gpu, &assets->ray_indices, assets->ray_ranges.end * TRIANGLE_BYTES, error) ||
        !cd_table_write(scene->gpu, &scene->rays.index_jobs, 0, list->jobs.items,
                        list->jobs.count * sizeof(cd_index_job), error))
        return false;
    cd_context context = cd_context_begin(scene->backend, &(cd_graph_options){.timing = CD_OFF});
    cd_graph_buffer indices = cd_table_import(context.graph, &assets->ray_indices);
    cd_step *step = cd_step_add(&context, "list indices", (cd_kernel){&cd_shader_list_indices_comp});
    cd_step_read(step, "heap", cd_table_import(context.graph, &assets->heap));
    cd_step_read(step, "jobs", cd_table_import(context.graph, &scene->rays.index_jobs));
    cd_step_write(step, "indices", &indices);
    cd_step_word(step, "job_count", (uint32_t)list->jobs.count);
    cd_step_word(step, "group_count", list->groups);
    cd_step_run_groups(step, list->groups);
    return cd_backend_submit(context.backend, error);
}

static bool update_indices(cd_scene *scene, cd_error *error) {
    job_list list = {0};
    bool ok = (place_indices(scene, &list) || cd_fail_memory(error)) &&
              (list.jobs.count == 0 || fill_indices(scene, &list, error));
    for (size_t i = 0; !ok && i < list.geometries.count; i++) {
        cd_ranges_give_back(&scene->assets->ray_ranges, list.geometries.items[i]->ray_triangles);
        list.geometries.items[i]->ray_triangles = (cd_range){0};
    }
    free(list.jobs.items);
    free(list.geometries.items);
    return ok;
}

static cd_bottom_build describe_build(cd_graph *graph, const cd_scene *scene, cd_ray_mesh *mesh) {
    cd_ray_geometry *parts = cd_graph_allocate(graph, mesh->member_count * sizeof *parts);
    for (uint32_t i = 0; parts && i < mesh->member_count; i++) {
        const cd_ray_member *member = &scene->rays.members.items[mesh->first_member + i];
        const cd_scene_instance *instance = &scene->instances.slots.items[member->instance];
        const cd_geometry_record *record = cd_scene_get_geometry_record(scene, instance);
        parts[i] = (cd_ray_geometry){
            .data = cd_table_import(graph, &scene->assets->heap),
            .offset = record->vertices * sizeof(cd_vertex),
            .stride = sizeof(cd_vertex),
            .count = record->vertex_count,
            .any_hit = cd_ray_scene_is_see_through(scene, member->instance),
            .indices = cd_table_import(graph, &scene->assets->ray_indices),
            .index_offset = member->first_triangle * TRIANGLE_BYTES,
            .index_count = 3 * instance->geometry->source->triangle_count,
        };
    }
    mesh->pose = cd_ray_scene_identify_pose(scene, mesh->first_member, mesh->member_count);
    return (cd_bottom_build){mesh->blas->structure, parts, mesh->member_count, .refit = true};
}

/* Builds the missing meshes from `*next` on, as far as one batch goes. */
static bool build_batch(cd_scene *scene, size_t *next, cd_error *error) {
    cd_ray_scene *all = &scene->rays;
    cd_graph *graph = cd_context_begin(scene->backend, &(cd_graph_options){.timing = CD_OFF}).graph;
    size_t first = *next, most = all->meshes.count - first;
    cd_bottom_build *builds = cd_graph_allocate(graph, most * sizeof *builds);
    cd_structure *rigid = cd_graph_allocate(graph, most * sizeof *rigid);
    if (!builds || !rigid)
        return cd_fail_memory(error);
    uint32_t count = 0, rigid_count = 0;
    for (uint64_t triangles = 0; *next < all->meshes.count && triangles < BATCH_TRIANGLES; ++*next) {
        cd_ray_mesh *mesh = &all->meshes.items[*next];
        if (mesh->member_count == 0)
            continue;
        if (!mesh->blas)
            mesh->blas = cd_gpu_blas_acquire(scene->assets, mesh->deforms ? 0 : mesh->key,
                                             mesh->deforms ? CD_STRUCTURE_DEFORMING : CD_STRUCTURE_RIGID, error);
        if (!mesh->blas)
            return false;
        if (mesh->blas->built)
            continue;
        builds[count++] = describe_build(graph, scene, mesh);
        if (!mesh->deforms)
            rigid[rigid_count++] = mesh->blas->structure;
        for (uint32_t i = 0; i < mesh->member_count; i++)
            triangles += get_instance(scene, mesh->first_member + i)->geometry->source->triangle_count;
    }
    cd_graph_build_bottom_levels(graph, builds, count);
    if (count > 0 &&
        !(cd_backend_submit(scene->backend, error) && cd_structures_compact(scene->gpu, rigid, rigid_count, error)))
        return false;
    for (size_t i = first; i < *next; i++) {
        if (all->meshes.items[i].member_count > 0)
            all->meshes.items[i].blas->built = true;
    }
    return true;
}

bool cd_ray_scene_build_meshes(cd_scene *scene, cd_error *error) {
    bool ok = update_indices(scene, error);
    for (size_t next = 0; ok && next < scene->rays.meshes.count;)
        ok = build_batch(scene, &next, error);
    return ok;
}

void cd_add_refits(const cd_context *context, cd_scene *scene) {
    cd_ray_scene *all = &scene->rays;
    if (all->refits_revision == scene->revisions.motion)
        return;
    all->refits_revision = scene->revisions.motion;
    cd_bottom_build *builds = NULL;
    uint32_t count = 0;
    for (size_t i = 0; i < all->meshes.count; i++) {
        cd_ray_mesh *mesh = &all->meshes.items[i];
        if (!mesh->deforms || mesh->member_count == 0 ||
            mesh->pose == cd_ray_scene_identify_pose(scene, mesh->first_member, mesh->member_count))
            continue;
        builds = builds ? builds : cd_graph_allocate(context->graph, (all->meshes.count - i) * sizeof *builds);
        if (builds)
            builds[count++] = describe_build(context->graph, scene, mesh);
    }
    cd_graph_build_bottom_levels(context->graph, builds, count);
}

void cd_ray_scene_forget_refits(cd_scene *scene) {
    scene->rays.refits_revision = 0;
    for (size_t i = 0; i < scene->rays.meshes.count; i++)
        scene->rays.meshes.items[i].pose = 0;
}
