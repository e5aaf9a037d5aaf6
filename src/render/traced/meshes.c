/* The bottom levels of a scene, and the plain indices that they are built from. Rigid meshes are built once and
 * compacted; posed ones are refitted. */
#include "base/error.h"
#include "render/frame.h"

#include "shaders.h"

#include <stdlib.h>

#define BATCH_TRIANGLES (1u << 22) /* are built before they are compacted, which bounds the memory on the way */
#define TRIANGLE_BYTES (3 * sizeof(uint32_t))

static const cd_scene_instance *get_instance(const cd_scene *scene, uint32_t member) {
    return &scene->instances.slots.items[scene->traced.members.items[member].instance];
}

typedef struct job_list {
    CD_ARRAY(cd_index_job) jobs;
    uint32_t groups;
} job_list;

/* Gives each member its triangles, and lists the geometries that have none there yet. */
static bool place_indices(cd_scene *scene, job_list *list) {
    cd_scene_traced *all = &scene->traced;
    if (!cd_array_resize(&all->geometries, scene->geometry.slots.count))
        return false;
    for (size_t slot = 0; slot < all->geometries.count; slot++) {
        cd_traced_indices *own = &all->geometries.items[slot];
        if (own->version != scene->geometry.slots.items[slot].version) {
            cd_ranges_give_back(&all->index_ranges, own->range);
            *own = (cd_traced_indices){0};
        }
    }
    for (uint32_t member = 0; member < all->members.count; member++) {
        uint32_t slot = get_instance(scene, member)->geometry - 1;
        const cd_heap_geometry *geometry = &scene->geometry.slots.items[slot];
        cd_traced_indices *own = &all->geometries.items[slot];
        if (!own->version) {
            *own = (cd_traced_indices){cd_ranges_take(&all->index_ranges, geometry->triangle_count), geometry->version};
            if (!cd_array_push(&list->jobs, (cd_index_job){list->groups, geometry->index, (uint32_t)own->range.offset}))
                return false;
            list->groups += geometry->record.cluster_count;
        }
        all->members.items[member].first_triangle = (uint32_t)own->range.offset;
    }
    return true;
}

static cd_frame_state begin_frame(cd_scene *scene) {
    cd_frame_state frame = cd_frame_begin(scene->renderer, &(cd_graph_options){.timing = CD_OFF});
    frame.scene = scene;
    frame.heap = cd_table_import(frame.open.graph, &scene->geometry.heap);
    frame.rays.indices = cd_table_import(frame.open.graph, &scene->traced.indices);
    return frame;
}

static bool fill_indices(cd_scene *scene, const job_list *list, cd_error *error) {
    cd_scene_traced *all = &scene->traced;
    if (!cd_table_reserve(scene->gpu, &all->indices, all->index_ranges.end * TRIANGLE_BYTES, error) ||
        !cd_table_write(scene->gpu, &all->index_jobs, 0, list->jobs.items, list->jobs.count * sizeof(cd_index_job),
                        error))
        return false;
    cd_frame_state frame = begin_frame(scene);
    cd_step *step = cd_step_add(&frame, "list indices", (cd_kernel){&cd_shader_list_indices_comp});
    cd_step_read(step, frame.heap);
    cd_step_read(step, cd_table_import(frame.open.graph, &all->index_jobs));
    cd_step_write(step, &frame.rays.indices);
    cd_step_word(step, (uint32_t)list->jobs.count);
    cd_step_word(step, list->groups);
    cd_step_run_groups(step, list->groups);
    return cd_graph_submit(frame.open.graph, error);
}

static bool update_indices(cd_scene *scene, cd_error *error) {
    job_list list = {0};
    bool ok = (place_indices(scene, &list) || cd_fail_memory(error)) &&
              (list.jobs.count == 0 || fill_indices(scene, &list, error));
    free(list.jobs.items);
    return ok;
}

/* It grows whenever a part is posed for a later picture. */
static uint64_t identify_pose(const cd_scene *scene, const cd_traced_mesh *mesh) {
    uint64_t sum = 0;
    for (uint32_t i = 0; mesh->deforms && i < mesh->member_count; i++)
        sum += scene->instances.shapes.items[get_instance(scene, mesh->first_member + i)->shape - 1].stamp;
    return sum;
}

static cd_bottom_build describe_build(const cd_frame_state *frame, cd_traced_mesh *mesh) {
    const cd_scene *scene = frame->scene;
    cd_ray_geometry *parts = cd_graph_allocate(frame->open.graph, mesh->member_count * sizeof *parts);
    for (uint32_t i = 0; parts && i < mesh->member_count; i++) {
        const cd_ray_member *member = &scene->traced.members.items[mesh->first_member + i];
        const cd_scene_instance *instance = &scene->instances.slots.items[member->instance];
        const cd_geometry_record *record = instance->shape
                                               ? &scene->instances.shapes.items[instance->shape - 1].record
                                               : &scene->geometry.slots.items[instance->geometry - 1].record;
        parts[i] = (cd_ray_geometry){
            .data = frame->heap,
            .offset = record->vertices * sizeof(cd_vertex),
            .stride = sizeof(cd_vertex),
            .count = record->vertex_count,
            .any_hit = cd_traced_is_see_through(scene, member->instance),
            .indices = frame->rays.indices,
            .index_offset = member->first_triangle * TRIANGLE_BYTES,
            .index_count = 3 * instance->triangle_count,
        };
    }
    mesh->pose = identify_pose(scene, mesh);
    return (cd_bottom_build){mesh->structure, parts, mesh->member_count, .refit = true};
}

/* Builds the missing meshes from `*next` on, as far as one batch goes. */
static bool build_batch(cd_scene *scene, size_t *next, cd_error *error) {
    cd_scene_traced *all = &scene->traced;
    cd_frame_state frame = begin_frame(scene);
    size_t most = all->meshes.count - *next;
    cd_bottom_build *builds = cd_graph_allocate(frame.open.graph, most * sizeof *builds);
    cd_structure *rigid = cd_graph_allocate(frame.open.graph, most * sizeof *rigid);
    if (!builds || !rigid)
        return cd_fail_memory(error);
    uint32_t count = 0, rigid_count = 0;
    for (uint64_t triangles = 0; *next < all->meshes.count && triangles < BATCH_TRIANGLES; ++*next) {
        cd_traced_mesh *mesh = &all->meshes.items[*next];
        if (mesh->structure.id || mesh->member_count == 0)
            continue;
        cd_structure_desc desc = {"bottom level", mesh->deforms ? CD_STRUCTURE_DEFORMING : CD_STRUCTURE_RIGID};
        mesh->structure = cd_structure_create(scene->gpu, &desc, error);
        if (!mesh->structure.id)
            return false;
        builds[count++] = describe_build(&frame, mesh);
        if (!mesh->deforms)
            rigid[rigid_count++] = mesh->structure;
        for (uint32_t i = 0; i < mesh->member_count; i++)
            triangles += get_instance(scene, mesh->first_member + i)->triangle_count;
    }
    cd_graph_build_bottom_levels(frame.open.graph, builds, count);
    return count == 0 ||
           (cd_graph_submit(frame.open.graph, error) && cd_structures_compact(scene->gpu, rigid, rigid_count, error));
}

bool cd_traced_build_meshes(cd_scene *scene, cd_error *error) {
    bool ok = update_indices(scene, error);
    for (size_t next = 0; ok && next < scene->traced.meshes.count;)
        ok = build_batch(scene, &next, error);
    return ok;
}

void cd_add_refits(cd_frame_state *frame) {
    cd_scene_traced *all = &frame->scene->traced;
    cd_bottom_build *builds =
        cd_graph_allocate(frame->open.graph, frame->scene->instances.shapes.count * sizeof *builds);
    uint32_t count = 0;
    for (size_t i = 0; builds && frame->scene->instances.shapes.count > 0 && i < all->meshes.count; i++) {
        cd_traced_mesh *mesh = &all->meshes.items[i];
        if (mesh->member_count > 0 && mesh->pose != identify_pose(frame->scene, mesh))
            builds[count++] = describe_build(frame, mesh);
    }
    cd_graph_build_bottom_levels(frame->open.graph, builds, count);
}
