/* Meshes from arrays in memory. */
#include "asset/store/store.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static void finish_mesh(void *data) {
    cd_mesh_content *mesh = data;
    for (uint32_t i = 0; i < mesh->part_count; i++)
        cd_shared_release(mesh->parts[i].geometry);
    free(mesh->array_storage);
}

cd_mesh_content *cd_mesh_content_create(uint32_t part_capacity, cd_error *error) {
    cd_mesh_content *mesh = cd_shared_create(sizeof *mesh + part_capacity * sizeof(cd_built_part), finish_mesh);
    if (!mesh)
        cd_error_memory(error);
    return mesh;
}

_Static_assert(CD_PRIMITIVE_LINES == (cd_primitive)CD_GEOMETRY_LINES &&
                   CD_PRIMITIVE_POINTS == (cd_primitive)CD_GEOMETRY_POINTS,
               "one is cast to the other");

/* The indices of one triangle, line or point. */
static uint32_t count_corners(const cd_mesh_desc *desc) {
    return 3 - (uint32_t)desc->primitive;
}

static const char *name_primitive(const cd_mesh_desc *desc) {
    return (const char *[]){"triangle", "line", "point"}[desc->primitive];
}

void cd_mesh_desc_list_arrays(cd_mesh_desc *desc, cd_mesh_array arrays[CD_MESH_ARRAY_COUNT]) {
    uint64_t floats = desc->vertex_count * sizeof(float), sets = (uint64_t)desc->vertex_count * desc->joint_sets;
    const cd_mesh_array all[CD_MESH_ARRAY_COUNT] = {
        {"indices", (const void **)&desc->indices, desc->triangle_count * sizeof(uint32_t) * count_corners(desc)},
        {"positions", (const void **)&desc->positions, 3 * floats},
        {"normals", (const void **)&desc->normals, 3 * floats},
        {"tangents", (const void **)&desc->tangents, 4 * floats},
        {"uvs_0", (const void **)&desc->uvs[0], 2 * floats},
        {"uvs_1", (const void **)&desc->uvs[1], 2 * floats},
        {"colors", (const void **)&desc->colors, 4 * floats},
        {"joints", (const void **)&desc->joints, sets * sizeof(uint16_t[4])},
        {"joint_weights", (const void **)&desc->joint_weights, sets * sizeof(float[4])},
        {"morph_positions", (const void **)&desc->morph_positions, 3 * floats * desc->morph_count, true},
        {"morph_normals", (const void **)&desc->morph_normals, 3 * floats * desc->morph_count, true},
        {"morph_tangents", (const void **)&desc->morph_tangents, 3 * floats * desc->morph_count, true},
    };
    memcpy(arrays, all, sizeof all);
}

/* Points mesh->arrays, which points at the caller's memory, at a copy. */
static bool keep_arrays(cd_mesh_content *mesh, cd_error *error) {
    cd_mesh_array arrays[CD_MESH_ARRAY_COUNT];
    cd_mesh_desc_list_arrays(&mesh->arrays, arrays);
    size_t used = mesh->arrays.part_count * sizeof(cd_mesh_part), size = used;
    for (int i = 0; i < CD_MESH_ARRAY_COUNT; i++)
        size += *arrays[i].pointer ? arrays[i].size : 0;
    char *storage = mesh->array_storage = malloc(size);
    if (!storage)
        return cd_fail_memory(error);
    mesh->arrays.name = NULL;
    mesh->arrays.parts = memcpy(storage, mesh->arrays.parts, used);
    for (int i = 0; i < CD_MESH_ARRAY_COUNT; i++) {
        if (*arrays[i].pointer) {
            *arrays[i].pointer = memcpy(storage + used, *arrays[i].pointer, arrays[i].size);
            used += arrays[i].size;
        }
    }
    return true;
}

static bool check_desc(const cd_mesh_desc *desc, cd_error *error) {
    if (!desc->positions || desc->vertex_count == 0 || desc->triangle_count == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "it needs positions, and at least one %s", name_primitive(desc));
    if (!desc->indices && desc->triangle_count > desc->vertex_count / count_corners(desc))
        return cd_fail(error, CD_ERROR_ARGUMENT, "with no indices, %u vertices are too few for %u %ss",
                       desc->vertex_count, desc->triangle_count, name_primitive(desc));
    if (desc->joint_sets && (!desc->joints || !desc->joint_weights))
        return cd_fail(error, CD_ERROR_ARGUMENT, "it has joint sets, but lacks joints or their weights");
    for (uint32_t i = 0; i < desc->part_count; i++) {
        const cd_mesh_part *part = &desc->parts[i];
        if (part->triangle_count == 0 || (uint64_t)part->first_triangle + part->triangle_count > desc->triangle_count)
            return cd_fail(error, CD_ERROR_ARGUMENT, "part %u is empty, or runs past the last triangle", i);
    }
    return true;
}

/* A mesh whose topology the new one keeps, and the range of vertices in which the two differ. */
typedef struct refit {
    const cd_mesh_content *before; /* NULL where there is none */
    uint32_t first, end;
} refit;

static bool uses_changed_vertex(const cd_mesh_desc *desc, size_t first, size_t count, const refit *from) {
    for (size_t corner = first; corner < first + count; corner++) {
        size_t vertex = desc->indices ? desc->indices[corner] : corner;
        if (vertex >= from->first && vertex < from->end)
            return true;
    }
    return false;
}

static cd_geometry *build_part(const cd_mesh_desc *desc, uint32_t index, const refit *from, cd_jobs *jobs,
                               cd_error *error) {
    const cd_mesh_part *part = &desc->parts[index];
    const cd_geometry *before = from->before ? from->before->parts[index].geometry : NULL;
    size_t corners = count_corners(desc), first = part->first_triangle * corners;
    if (before && !uses_changed_vertex(desc, first, part->triangle_count * corners, from))
        return cd_shared_retain(before);
    /* A geometry takes three indices for a line or a point too. */
    bool are_ready = desc->indices && corners == 3;
    size_t count = are_ready ? 0 : (size_t)part->triangle_count * 3;
    uint32_t *in_order = are_ready ? NULL : malloc((count + 1) * sizeof *in_order);
    if (!are_ready && !in_order) {
        cd_error_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        size_t corner = first + i / 3 * corners + i % 3 % corners;
        in_order[i] = desc->indices ? desc->indices[corner] : (uint32_t)corner;
    }
    cd_geometry_source source = {
        .vertex_count = desc->vertex_count,
        .triangle_count = part->triangle_count,
        .indices = are_ready ? desc->indices + first : in_order,
        .topology = (cd_geometry_kind)desc->primitive,
        .origin = desc->origin,
        .positions = desc->positions,
        .normals = desc->normals,
        .tangents = desc->tangents,
        .uvs = {desc->uvs[0], desc->uvs[1]},
        .colors = desc->colors,
        .needs_tangents = desc->uvs[0] != NULL, /* a renderer may give it a normal map at any time */
        .joint_sets = desc->joint_sets,
        .joints = desc->joints,
        .weights = desc->joint_weights,
        .morph_count = desc->morph_count,
        .morph_positions = desc->morph_positions,
        .morph_normals = desc->morph_normals,
        .morph_tangents = desc->morph_tangents,
        .refittable = true,
    };
    cd_geometry *geometry =
        before
            ? cd_geometry_refit(before, &source,
                                (cd_vertex_change){from->first, from->end, from->before->arrays.positions}, jobs, error)
            : cd_geometry_build(&source, jobs, error);
    free(in_order);
    return geometry;
}

/* Checks the description, fills in its defaults and copies its arrays. The mesh has no parts yet. */
static cd_mesh_content *begin_mesh(const cd_mesh_desc *given, cd_error *error) {
    cd_mesh_desc desc = *given;
    if ((unsigned)desc.primitive > CD_PRIMITIVE_POINTS) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "its primitive must be triangles, lines or points");
        return NULL;
    }
    if (!desc.indices && desc.triangle_count == 0) {
        uint32_t corners = count_corners(&desc);
        desc.triangle_count = desc.vertex_count / corners;
        if (desc.vertex_count % corners != 0) {
            cd_error_set(
                error, CD_ERROR_ARGUMENT, "with no indices, each %s vertices are a %s, but %u vertices leave %u over",
                corners == 3 ? "three" : "two", name_primitive(&desc), desc.vertex_count, desc.vertex_count % corners);
            return NULL;
        }
    }
    cd_mesh_part whole = {0, desc.triangle_count};
    if (!desc.parts || desc.part_count == 0) {
        desc.parts = &whole;
        desc.part_count = 1;
    }
    cd_mesh_content *mesh = check_desc(&desc, error) ? cd_mesh_content_create(desc.part_count, error) : NULL;
    if (!mesh)
        return NULL;
    mesh->arrays = desc;
    if (keep_arrays(mesh, error))
        return mesh;
    cd_shared_release(mesh);
    return NULL;
}

/* Builds the parts of a mesh from begin_mesh, which may be NULL. It releases the mesh where that fails. */
static cd_mesh_content *end_mesh(cd_mesh_content *mesh, refit from, cd_jobs *jobs, cd_error *error) {
    for (uint32_t i = 0; mesh && i < mesh->arrays.part_count; i++) {
        cd_geometry *geometry = build_part(&mesh->arrays, i, &from, jobs, error);
        if (!geometry) {
            cd_shared_release(mesh);
            return NULL;
        }
        mesh->parts[mesh->part_count++] = (cd_built_part){geometry, mesh->arrays.parts[i].material};
    }
    return mesh;
}

cd_mesh_content *cd_mesh_content_build(const cd_mesh_desc *given, cd_jobs *jobs, cd_error *error) {
    cd_mesh_content *mesh = end_mesh(begin_mesh(given, error), (refit){0}, jobs, error);
    if (!mesh)
        cd_error_prefix(error, "mesh \"%s\"", given->name ? given->name : "");
    return mesh;
}

cd_mesh cd_mesh_create(cd_assets *assets, const cd_mesh_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return (cd_mesh){0};
    const void *content = cd_mesh_content_build(desc, cd_assets_get_jobs(assets), error);
    return (cd_mesh){cd_asset_create(assets, CD_TYPE_MESH, desc->name, content, error)};
}

static bool has_same_counts(const cd_mesh_desc *a, const cd_mesh_desc *b) {
    bool same = a->primitive == b->primitive && a->vertex_count == b->vertex_count &&
                a->triangle_count == b->triangle_count && a->joint_sets == b->joint_sets &&
                a->morph_count == b->morph_count && a->part_count == b->part_count;
    for (uint32_t i = 0; same && i < a->part_count; i++)
        same = a->parts[i].first_triangle == b->parts[i].first_triangle &&
               a->parts[i].triangle_count == b->parts[i].triangle_count;
    return same;
}

/* Widens the range of changed vertices to hold those in which two arrays of `size` bytes a vertex differ. */
static void add_differences(refit *found, const char *a, const char *b, size_t size, uint32_t vertex_count) {
    uint32_t first = 0, end = vertex_count;
    if (memcmp(a, b, size * vertex_count) == 0)
        return;
    while (memcmp(a + first * size, b + first * size, size) == 0)
        first++;
    while (memcmp(a + (end - 1) * size, b + (end - 1) * size, size) == 0)
        end--;
    found->first = CD_MIN(found->first, first);
    found->end = CD_MAX(found->end, end);
}

static refit compare_meshes(const cd_mesh_content *before, cd_mesh_desc now) {
    cd_mesh_desc was = before->arrays;
    if (!has_same_counts(&was, &now))
        return (refit){0};
    cd_mesh_array old[CD_MESH_ARRAY_COUNT], new[CD_MESH_ARRAY_COUNT];
    cd_mesh_desc_list_arrays(&was, old);
    cd_mesh_desc_list_arrays(&now, new);
    bool moved = cd_vec3_length(cd_vec3_subtract(was.origin, now.origin)) != 0;
    refit found = moved ? (refit){before, 0, now.vertex_count} : (refit){before, now.vertex_count, 0};
    for (int i = 0; i < CD_MESH_ARRAY_COUNT; i++) {
        const char *a = *old[i].pointer, *b = *new[i].pointer;
        if (!a != !b || (a && i == 0 && memcmp(a, b, old[i].size) != 0))
            return (refit){0};
        size_t copies = old[i].per_morph ? now.morph_count : 1;
        for (size_t copy = 0; a && b && i > 0 && copy < copies; copy++) {
            size_t bytes = old[i].size / copies;
            add_differences(&found, a + copy * bytes, b + copy * bytes, bytes / now.vertex_count, now.vertex_count);
        }
    }
    return found;
}

bool cd_mesh_update(cd_assets *assets, cd_mesh mesh, const cd_mesh_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return false;
    const cd_mesh_content *before = cd_asset_get_content(assets, mesh.id, CD_TYPE_MESH);
    cd_mesh_content *content = begin_mesh(desc, error);
    refit from = before && content ? compare_meshes(before, content->arrays) : (refit){0};
    content = end_mesh(content, from, cd_assets_get_jobs(assets), error);
    cd_shared_release(before);
    if (!content)
        cd_error_prefix(error, "mesh \"%s\"", desc->name ? desc->name : cd_asset_get_name(assets, mesh.id));
    return cd_asset_update(assets, mesh.id, CD_TYPE_MESH, content, error);
}

/* Writes the new values over a mesh's own copy of its arrays. */
static bool write_vertices(cd_mesh_desc *desc, const cd_mesh_vertices *given, cd_error *error) {
    cd_mesh_desc range = {
        .positions = given->positions,
        .normals = given->normals,
        .tangents = given->tangents,
        .uvs = {given->uvs[0], given->uvs[1]},
        .colors = given->colors,
        .joints = given->joints,
        .joint_weights = given->joint_weights,
        .morph_positions = given->morph_positions,
        .morph_normals = given->morph_normals,
        .morph_tangents = given->morph_tangents,
    };
    cd_mesh_array to[CD_MESH_ARRAY_COUNT], from[CD_MESH_ARRAY_COUNT];
    cd_mesh_desc_list_arrays(desc, to);
    cd_mesh_desc_list_arrays(&range, from);
    for (int i = 0; i < CD_MESH_ARRAY_COUNT; i++) {
        if (!*from[i].pointer)
            continue;
        if (!*to[i].pointer || to[i].size == 0)
            return cd_fail(error, CD_ERROR_ARGUMENT, "it has no %s to update; cd_mesh_update can add them", to[i].name);
        size_t copies = to[i].per_morph ? desc->morph_count : 1, size = to[i].size / copies / desc->vertex_count;
        for (size_t copy = 0; copy < copies; copy++)
            memcpy((char *)*to[i].pointer + (copy * desc->vertex_count + given->first_vertex) * size,
                   (const char *)*from[i].pointer + copy * given->vertex_count * size, given->vertex_count * size);
    }
    return true;
}

typedef struct vertex_update {
    const cd_mesh_vertices *vertices;
    cd_jobs *jobs;
} vertex_update;

static const void *update_vertices(const void *content, const void *user, cd_error *error) {
    const cd_mesh_content *before = content;
    const vertex_update *update = user;
    uint32_t first = update->vertices->first_vertex, count = update->vertices->vertex_count;
    cd_mesh_content *mesh = NULL;
    if (!before->array_storage)
        cd_error_set(error, CD_ERROR_ARGUMENT,
                     "it is a shape or comes from a file, and only the vertices of a mesh that was made from arrays "
                     "can be updated");
    else if (count == 0 || (uint64_t)first + count > before->arrays.vertex_count)
        cd_error_set(error, CD_ERROR_ARGUMENT,
                     "the range of %u vertices from %u is empty, or does not lie within its %u vertices", count, first,
                     before->arrays.vertex_count);
    else
        mesh = begin_mesh(&before->arrays, error);
    if (mesh && write_vertices(&mesh->arrays, update->vertices, error))
        return end_mesh(mesh, (refit){before, first, first + count}, update->jobs, error);
    cd_shared_release(mesh);
    return NULL;
}

bool cd_mesh_update_vertices(cd_assets *assets, cd_mesh mesh, const cd_mesh_vertices *vertices, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, vertices))
        return false;
    vertex_update update = {vertices, cd_assets_get_jobs(assets)};
    return cd_asset_edit(assets, mesh.id, CD_TYPE_MESH, update_vertices, &update, error);
}

cd_mesh_info cd_mesh_get_info(cd_assets *assets, cd_mesh mesh) {
    cd_mesh_info info = {.bounds = cd_box_empty()};
    const cd_mesh_content *content = cd_asset_get_content(assets, mesh.id, CD_TYPE_MESH);
    for (; content && info.part_count < content->part_count; info.part_count++) {
        const cd_geometry *geometry = content->parts[info.part_count].geometry;
        uint64_t *counts[] = {&info.triangle_count, &info.line_count, &info.point_count};
        *counts[geometry->topology] += geometry->triangle_count;
        info.cluster_count += geometry->cluster_count;
        info.bounds = cd_box_merge(info.bounds, (cd_box){cd_vec3_add(geometry->bounds.min, geometry->origin),
                                                         cd_vec3_add(geometry->bounds.max, geometry->origin)});
    }
    info.origin = content ? content->arrays.origin : info.origin;
    cd_shared_release(content);
    return info;
}

cd_material cd_mesh_get_material(cd_assets *assets, cd_mesh mesh, uint32_t part) {
    const cd_mesh_content *content = cd_asset_get_content(assets, mesh.id, CD_TYPE_MESH);
    cd_material material = content && part < content->part_count ? content->parts[part].material : (cd_material){0};
    cd_shared_release(content);
    return material;
}

cd_mesh_desc *cd_mesh_read(cd_assets *assets, cd_mesh mesh, uint32_t part, cd_error *error) {
    if (!cd_given(error, assets) || !cd_asset_retain_as(assets, mesh.id, CD_TYPE_MESH, error))
        return NULL;
    const cd_mesh_content *content =
        cd_asset_wait(assets, mesh.id, error) ? cd_asset_get_content(assets, mesh.id, CD_TYPE_MESH) : NULL;
    cd_mesh_desc *desc = NULL;
    if (content && part >= content->part_count)
        cd_error_set(error, CD_ERROR_ARGUMENT, "mesh \"%s\" has %u parts, so there is no part %u",
                     cd_asset_get_name(assets, mesh.id), content->part_count, part);
    else if (content && !(desc = cd_geometry_read(content->parts[part].geometry)))
        cd_error_memory(error);
    cd_shared_release(content);
    cd_asset_release(assets, mesh.id);
    return desc;
}
