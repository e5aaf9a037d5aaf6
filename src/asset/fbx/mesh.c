/* Gives each node its mesh. Materials belong to nodes, so instances share a mesh only if they have the same ones.
 * Parts wait until there are enough to build side by side. */
#include "asset/fbx/surface.h"

#include <stdlib.h>

#define WAITING_CORNERS (1u << 21)
#define TOPOLOGIES 3

typedef struct meshing {
    cd_fbx *fbx;
    cd_lookup meshes;                /* from a hash of a geometry and its materials to a mesh, plus 1 */
    CD_ARRAY(cd_fbx_object *) slots; /* the materials of the present node */
    cd_arena arena;                  /* of all that waits */
    cd_fbx_surface *surfaces;
    CD_ARRAY(cd_fbx_part) parts;
    size_t corner_count;
    atomic_size_t effort;
} meshing;

static void build_parts(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    meshing *m = user;
    const cd_reader *reader = m->fbx->file.reader;
    for (cd_fbx_part *part = &m->parts.items[begin]; part < &m->parts.items[end]; part++) {
        cd_error error = {0};
        if (!cd_reader_is_cancelled(reader))
            part->primitive->geometry = cd_fbx_build_part(reader, part, &m->effort, &error);
        part->error = cd_reader_end_task(reader, part->primitive->geometry, &error);
    }
}

static void build_waiting(meshing *m) {
    cd_fbx_document *file = &m->fbx->file;
    if (!file->failed) {
        cd_reader_add_tasks(file->reader, m->parts.count);
        cd_jobs_loop(file->reader->options->jobs, m->parts.count, 1, build_parts, m);
        cd_fbx_check(file, cd_reader_go_on(file->reader));
    }
    for (size_t i = 0; i < m->parts.count; i++) {
        const cd_fbx_part *part = &m->parts.items[i];
        if (part->error)
            cd_fbx_set_fault(file, part->surface->node->object, part->error->code, "%s", part->error->message);
        cd_fbx_check_memory(file, part->primitive->geometry);
        free(part->error);
    }
    for (; m->surfaces; m->surfaces = m->surfaces->next)
        cd_polygons_free(&m->surfaces->polygons);
    cd_arena_reset(&m->arena);
    m->parts.count = m->corner_count = 0;
}

/* Adds a part for each material and topology, in the order of their first faces. */
static void sort_faces(meshing *m, cd_fbx_surface *surface) {
    cd_fbx_document *file = &m->fbx->file;
    cd_polygons *polygons = &surface->polygons;
    size_t first = m->parts.count;
    size_t *places = cd_fbx_allocate(file, &m->arena, TOPOLOGIES * (m->slots.count + 1), sizeof *places); /* plus 1 */
    for (cd_face *face = polygons->faces.items; !file->failed && face < polygons->faces.items + polygons->faces.count;
         face++) {
        size_t slot = face->material < m->slots.count ? face->material : 0,
               *place = &places[TOPOLOGIES * slot + face->topology];
        if (!*place) {
            cd_fbx_part part = {surface, cd_fbx_use_material(m->fbx, m->slots.count ? m->slots.items[slot] : NULL),
                                face->topology};
            if (!cd_fbx_check_memory(file, cd_array_push(&m->parts, part)))
                break;
            *place = m->parts.count;
        }
        face->material = (uint32_t)(*place - 1);
        m->parts.items[face->material].face_count++;
        m->parts.items[face->material].triangle_count += cd_face_count_items(face);
    }
    for (size_t i = first; i < m->parts.count; i++) {
        cd_fbx_part *part = &m->parts.items[i];
        part->faces = cd_fbx_allocate(file, &m->arena, part->face_count, sizeof *part->faces);
        part->face_count = 0;
        if (part->triangle_count > CD_GEOMETRY_MAX_TRIANGLES)
            cd_fbx_set_fault(file, surface->node->object, CD_ERROR_LIMIT,
                             "it has more than %u triangles of one material", CD_GEOMETRY_MAX_TRIANGLES);
    }
    for (uint32_t i = 0; !file->failed && i < polygons->faces.count; i++) {
        cd_fbx_part *part = &m->parts.items[polygons->faces.items[i].material];
        part->faces[part->face_count++] = i;
    }
}

/* Each UV set is decoded once for all the parts that use it. */
static void read_uv_sets(meshing *m, const cd_fbx_object *geometry, size_t first) {
    cd_fbx_document *file = &m->fbx->file;
    cd_lookup users = {0}; /* from a set's element to its first use, as twice the part plus the set, plus 1 */
    for (size_t use = 2 * first; !file->failed && use < 2 * m->parts.count; use++) {
        cd_fbx_part *part = &m->parts.items[use / 2];
        if (use % 2 && part->material->uv_set_count < 2)
            continue;
        const cd_fbx_element *set = cd_fbx_find_uv_set(file, geometry, part->material->uv_sets[use % 2]);
        uint64_t earlier = cd_lookup_get(&users, (uintptr_t)set);
        part->uvs[use % 2] =
            earlier ? m->parts.items[(earlier - 1) / 2].uvs[(earlier - 1) % 2] : cd_fbx_read_uvs(file, &m->arena, set);
        cd_fbx_check_memory(file, cd_lookup_set(&users, (uintptr_t)set, use + 1));
    }
    free(users.entries);
}

static void add_mesh(meshing *m, const cd_fbx_node *node, const cd_fbx_deformers *deformers) {
    cd_fbx *fbx = m->fbx;
    cd_fbx_document *file = &fbx->file;
    cd_fbx_surface *surface = cd_fbx_allocate(file, &m->arena, 1, sizeof *surface);
    if (!surface)
        return;
    *surface = (cd_fbx_surface){node, .next = m->surfaces};
    m->surfaces = surface;
    size_t first = m->parts.count;
    if (cd_fbx_read_surface(fbx, &m->arena, surface) && cd_fbx_deform_surface(fbx, &m->arena, deformers, surface))
        sort_faces(m, surface);
    read_uv_sets(m, node->geometry, first);
    size_t corners = surface->polygons.corners.count;
    cd_fbx_spend(file, corners * (32 + 4 * ((uint64_t)surface->morph_count + surface->joint_sets)));
    size_t count = m->parts.count - first;
    for (uint32_t i = 0; i < surface->morph_count; i++) /* each part looks through every shape */
        cd_fbx_spend(file, count * surface->shapes[i].points.count);
    cd_model_mesh mesh = {cd_fbx_keep_name(file, node->geometry->name.size ? node->geometry->name : node->object->name),
                          cd_fbx_allocate(file, &fbx->model->arena, count, sizeof *mesh.primitives), (uint32_t)count,
                          deformers->morph_count, deformers->morph_names};
    if (file->failed || (count && !cd_fbx_check_memory(file, cd_array_push(&fbx->model->meshes, mesh)))) {
        m->parts.count = first;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        m->parts.items[first + i].primitive = &mesh.primitives[i];
        mesh.primitives[i].material = m->parts.items[first + i].material->index;
    }
    m->corner_count += corners;
}

static uint64_t list_materials(meshing *m, const cd_fbx_node *node) {
    cd_fbx_document *file = &m->fbx->file;
    uint64_t hash = cd_hash_bytes(CD_HASH_START, &(ptrdiff_t){node->geometry - file->objects}, sizeof(ptrdiff_t));
    m->slots.count = 0;
    CD_FBX_FOR_INPUTS (link, file, node->object, CD_FBX_MATERIAL, NULL) {
        hash = cd_hash_bytes(hash, &(ptrdiff_t){link->source - file->objects}, sizeof(ptrdiff_t));
        cd_fbx_check_memory(file, cd_array_push(&m->slots, link->source));
    }
    return hash;
}

static void give_mesh(meshing *m, cd_fbx_node *node) {
    cd_fbx *fbx = m->fbx;
    const cd_fbx_deformers *deformers = cd_fbx_read_deformers(fbx, node);
    if (!deformers)
        return;
    uint64_t key = list_materials(m, node), known = cd_lookup_get(&m->meshes, key);
    if (known && fbx->model->meshes.items[known - 1].morph_names != deformers->morph_names) /* the hashes collide */
        known = 0;
    size_t index = known ? known - 1 : fbx->model->meshes.count;
    if (!known)
        add_mesh(m, node, deformers);
    if (index == fbx->model->meshes.count) /* it has no faces */
        return;
    fbx->model->nodes.items[node->holder].mesh = (uint32_t)index;
    if (cd_fbx_check_memory(&fbx->file, cd_lookup_set(&m->meshes, key, index + 1)))
        cd_fbx_attach_deformers(fbx, node, deformers);
}

bool cd_fbx_read_meshes(cd_fbx *fbx) {
    meshing m = {fbx};
    for (int pass = 0; pass < 2; pass++) { /* each geometry's first instance, and then the others */
        for (size_t i = 0; i < fbx->nodes.count && !fbx->file.failed; i++) {
            cd_fbx_node *node = fbx->nodes.items[i];
            if (node->geometry &&
                (pass ? fbx->model->nodes.items[node->holder].mesh == CD_NONE : !node->geometry->made))
                give_mesh(&m, node);
            if (m.corner_count > WAITING_CORNERS)
                build_waiting(&m);
        }
    }
    build_waiting(&m);
    free(m.meshes.entries);
    free(m.slots.items);
    free(m.parts.items);
    cd_arena_free(&m.arena);
    return !fbx->file.failed && cd_fbx_read_images(fbx);
}
