/* The acceleration structures of a scene. Rigid meshes are built once and compacted, posed ones are refitted, and the
 * top level is built from the instances on the device, so a move costs the CPU nothing more. */
#include "base/error.h"
#include "render/frame.h"

#include "shaders.h"

#include <stdlib.h>

#define BATCH_TRIANGLES (1u << 22) /* are built before they are compacted, which bounds the memory on the way */
#define TRIANGLE_BYTES (3 * sizeof(uint32_t))
#define TOP_RECORD_BYTES 64

bool cd_settings_trace_paths(const cd_render_settings *settings) {
    return settings->pipeline == CD_SHADING_PATH_TRACED && settings->view == CD_VIEW_FINAL;
}

bool cd_render_settings_need_rays(const cd_render_settings *settings) {
    return cd_settings_trace_paths(settings) || settings->shadows == CD_SHADOWS_TRACED ||
           settings->ssao == CD_EFFECT_TRACED || settings->reflections == CD_EFFECT_TRACED;
}

static const cd_scene_instance *get_instance(const cd_scene *scene, uint32_t member) {
    return &scene->instances.slots.items[scene->traced.members.items[member].instance];
}

/* Indices */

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

/* Bottom levels */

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

static bool upload_groups(cd_scene *scene, cd_error *error) {
    cd_scene_traced *all = &scene->traced;
    cd_ray_group *records = malloc((all->groups.count + 1) * sizeof *records);
    if (!records)
        return cd_fail_memory(error);
    for (size_t i = 0; i < all->groups.count; i++) {
        cd_traced_group group = all->groups.items[i];
        uint32_t mask = CD_MASK_SEEN | (get_instance(scene, group.first_member)->no_shadows ? 0 : CD_MASK_CASTS);
        records[i] = (cd_ray_group){cd_structure_get_address(scene->gpu, all->meshes.items[group.mesh].structure),
                                    group.first_member | mask << 24,
                                    cd_traced_is_double_sided(scene, all->members.items[group.first_member].instance)};
    }
    bool ok = cd_table_write(scene->gpu, &all->group_table, 0, records, all->groups.count * sizeof *records, error) &&
              cd_table_write(scene->gpu, &all->member_table, 0, all->members.items,
                             all->members.count * sizeof(cd_ray_member), error);
    free(records);
    return ok;
}

bool cd_traced_prepare(cd_scene *scene, cd_error *error) {
    cd_scene_traced *all = &scene->traced;
    if (!all->top.id)
        all->top = cd_structure_create(scene->gpu, &(cd_structure_desc){"top level", CD_STRUCTURE_TOP}, error);
    if (!all->top.id || !cd_traced_upload_light_radii(scene, error))
        return false;
    if (all->groups_hold)
        return true;
    all->top_holds = all->emitters_hold = false;
    bool ok = cd_scene_flush(scene, error) && cd_traced_regroup(scene, error) && update_indices(scene, error);
    for (size_t next = 0; ok && next < all->meshes.count;)
        ok = build_batch(scene, &next, error);
    all->groups_hold = ok && upload_groups(scene, error);
    return all->groups_hold;
}

/* The frame */

static void add_refits(cd_frame_state *frame) {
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

static void add_top_level(cd_frame_state *frame) {
    const cd_scene_traced *all = &frame->scene->traced;
    cd_top_build build = {all->top, .instance_count = (uint32_t)all->groups.count};
    if (build.instance_count > 0) {
        build.records = cd_frame_create_buffer(frame, "ray instances", all->groups.count * TOP_RECORD_BYTES);
        cd_step *step = cd_step_add(frame, "place ray instances", (cd_kernel){&cd_shader_place_groups_comp});
        cd_step_read(step, frame->constants);
        cd_step_read(step, frame->instances);
        cd_step_read(step, frame->rays.members);
        cd_step_read(step, cd_table_import(frame->open.graph, &all->group_table));
        cd_step_write(step, &build.records);
        cd_step_word(step, build.instance_count);
        cd_step_run_groups(step, cd_divide_up(build.instance_count, CD_TREE_GROUP));
    }
    cd_graph_build_top_level(frame->open.graph, &build);
}

static void record_constants(cd_commands *commands, const cd_pass *pass, void *user) {
    const cd_frame_rays *rays = user;
    cd_commands_update_buffer(commands, cd_pass_get_buffer(pass, rays->constants), 0, rays->values,
                              sizeof *rays->values);
}

void cd_add_structures(cd_frame_state *frame) {
    cd_scene_traced *all = &frame->scene->traced;
    const cd_scene_lights *lights = &frame->scene->lights;
    cd_frame_rays *rays = &frame->rays, *copy = cd_graph_allocate(frame->open.graph, sizeof *copy);
    rays->values = cd_graph_allocate(frame->open.graph, sizeof *rays->values);
    if (!copy || !rays->values)
        return;
    *rays->values = (cd_ray_constants){
        .members = cd_frame_import_table(frame, &all->member_table, &rays->members),
        .indices = cd_frame_import_table(frame, &all->indices, &rays->indices),
        .lights = cd_frame_import_table(frame, &lights->table, &rays->lights),
        .global_lights = cd_frame_import_table(frame, &lights->globals, &rays->global_lights),
        .light_radii = cd_frame_import_table(frame, &all->light_radii, &rays->light_radii),
        .sky_tree = frame->renderer->nothing_address,
        .emitter_tree = frame->renderer->nothing_address,
        .member_count = (uint32_t)all->members.count,
        .light_count = lights->listed_count > 0 ? (uint32_t)lights->slots.count : 0,
        .global_light_count = lights->global_count,
    };
    cd_pass *pass = cd_graph_add_pass(frame->open.graph, "ray constants", record_constants, copy);
    rays->constants = cd_pass_write_buffer(pass, cd_frame_create_buffer(frame, "ray constants", sizeof *rays->values),
                                           CD_ACCESS_COPY_TO);
    *copy = *rays;

    cd_vec3 eye = cd_matrix_get_column(&frame->open.view.pose, 3);
    if (!all->top_holds)
        add_refits(frame);
    if (!all->top_holds || eye.x != all->eye.x || eye.y != all->eye.y || eye.z != all->eye.z)
        add_top_level(frame);
    all->top_holds = true;
    all->eye = eye;
    rays->values->top_level = cd_structure_get_address(frame->open.gpu, all->top);
}

void cd_step_read_rays(cd_step *step, const cd_frame_state *frame) {
    const cd_frame_rays *rays = &frame->rays;
    const cd_graph_buffer reached[] = {rays->members,     rays->indices,  rays->lights,      rays->global_lights,
                                       rays->light_radii, rays->sky_tree, rays->emitter_tree};
    cd_step_read(step, rays->constants);
    for (size_t i = 0; i < CD_COUNT_OF(reached); i++)
        cd_step_reach(step, reached[i]);
}

cd_step *cd_step_add_rays(cd_frame_state *frame, const char *label, cd_kernel kernel) {
    kernel.traces = true;
    kernel.features |= CD_FEATURE_TEXTURES | CD_FEATURE_TRANSMISSION;
    cd_step *step = cd_step_add(frame, label, kernel);
    cd_pass_trace(cd_step_get_pass(step), frame->scene->traced.top);
    cd_step_reach_environment(step, frame);
    cd_step_read_rays(step, frame);
    return step;
}

uint32_t cd_frame_share_rays(const cd_frame_state *frame, uint32_t total) {
    return frame->temporal ? 2 : (uint32_t)cd_divide_up(total, CD_MAX(frame->open.sample_count, 4));
}
