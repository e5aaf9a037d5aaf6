/* A named object's triangles. Its vertices lie where it stands in the world, and repeat wherever its UVs part. */
#include "asset/3ds/3ds.h"

#include <stdlib.h>
#include <string.h>

enum {
    OBJ_HIDDEN = 0x4010,
    N_TRI_OBJECT = 0x4100,
    POINT_ARRAY = 0x4110,
    FACE_ARRAY = 0x4120,
    MSH_MAT_GROUP = 0x4130,
    TEX_VERTS = 0x4140,
    SMOOTH_GROUP = 0x4150,
    MESH_MATRIX = 0x4160,
};

#define GROUPS 32 /* of smoothing; a face has a bit for each that it is in */

typedef struct parsing {
    cd_3ds *file;
    cd_polygons *polygons;
    cd_3ds_chunk points, faces, uvs, matrix;
    uint32_t first_position, first_uv, first_face, vertex_count, uv_count, face_count;
    uint32_t *welded;    /* for each vertex, the first one at its place */
    cd_3ds_chunk groups; /* a word for each face */
} parsing;

/* Gives the way from the world to the space that the object's nodes place. They leave out any mirroring. */
static cd_matrix choose_space(const parsing *p, const char *name, cd_3ds_object *object) {
    cd_3ds *file = p->file;
    uint32_t node = cd_3ds_find_name(file->first_nodes, name);
    cd_matrix matrix = cd_matrix_identity(), inverse;
    cd_3ds_chunk chunk = p->matrix;
    for (int i = 0; chunk.id && i < 12; i++)
        matrix.m[i % 3][i / 3] = cd_finite_or_zero(cd_3ds_take_float(file, &chunk));
    object->is_local = node != CD_NONE && cd_matrix_invert(&matrix, &inverse);
    if (!object->is_local)
        return cd_matrix_identity();
    object->pivot = file->nodes.items[node].pivot;
    cd_matrix shift = cd_matrix_compose(cd_vec3_scale(object->pivot, -1), cd_quat_identity(),
                                        (cd_vec3){cd_matrix_determinant(&matrix) < 0 ? -1 : 1, 1, 1});
    return cd_matrix_multiply(&shift, &inverse);
}

static void read_vertices(parsing *p, const cd_matrix *space) {
    cd_3ds *file = p->file;
    cd_lookup places = {0};
    p->vertex_count = cd_3ds_take_uint16(file, &p->points);
    cd_3ds_check_memory(file, (p->welded = calloc(p->vertex_count + 1, sizeof *p->welded)));
    for (uint32_t i = 0; i < p->vertex_count && !file->failed; i++) {
        cd_vec3 at = cd_vec3_add(cd_3ds_take_vector(file, &p->points), (cd_vec3){0}); /* adding turns -0 into 0 */
        uint64_t key = cd_hash_bytes(CD_HASH_START, &at, sizeof at);
        if (cd_3ds_check_memory(file, (cd_lookup_get(&places, key) || cd_lookup_set(&places, key, i + 1)) &&
                                          cd_array_push(&p->polygons->positions, cd_matrix_transform_point(space, at))))
            p->welded[i] = (uint32_t)cd_lookup_get(&places, key) - 1;
    }
    free(places.entries);
    p->uv_count = p->uvs.id ? cd_3ds_take_uint16(file, &p->uvs) : 0;
    for (uint32_t i = 0; i < p->uv_count && !file->failed; i++) {
        float u = cd_3ds_take_float(file, &p->uvs), v = cd_3ds_take_float(file, &p->uvs);
        cd_3ds_check_memory(file, cd_array_push(&p->polygons->uvs, (cd_float2){u, 1 - v}));
    }
}

static void read_material_group(parsing *p, cd_3ds_chunk chunk) {
    uint32_t material = cd_3ds_find_name(p->file->materials, cd_3ds_take_name(p->file, &chunk));
    for (uint32_t count = cd_3ds_take_uint16(p->file, &chunk); count > 0 && !p->file->failed; count--) {
        uint32_t face = cd_3ds_take_uint16(p->file, &chunk);
        if (face < p->face_count)
            p->polygons->faces.items[p->first_face + face].material = material;
    }
}

static void read_faces(parsing *p) {
    cd_3ds *file = p->file;
    cd_polygons *polygons = p->polygons;
    p->face_count = cd_3ds_take_uint16(file, &p->faces);
    for (uint32_t i = 0; i < p->face_count && !file->failed; i++) {
        cd_face face = {(uint32_t)polygons->corners.count, .object = (uint32_t)file->objects.count,
                        .material = CD_NONE};
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = cd_3ds_take_uint16(file, &p->faces);
            if (vertex >= p->vertex_count) {
                cd_3ds_fail(file, &p->faces, "has a vertex index that is out of range");
                return;
            }
            cd_corner corner = {p->first_position + p->welded[vertex],
                                vertex < p->uv_count ? p->first_uv + vertex : CD_NONE, CD_NONE};
            cd_3ds_check_memory(file, cd_array_push(&polygons->corners, corner));
        }
        if (cd_3ds_take(file, &p->faces, 2)) /* which of its edges an editor shows */
            file->failed = !cd_polygons_add_face(file->reader, polygons, face);
    }
    for (cd_3ds_chunk each; cd_3ds_next(file, &p->faces, &each);) {
        if (each.id == MSH_MAT_GROUP)
            read_material_group(p, each);
        p->groups = each.id == SMOOTH_GROUP ? each : p->groups;
    }
}

static uint32_t find_lowest_bit(uint32_t bits) {
    uint32_t bit = 0;
    while (!(bits >> bit & 1))
        bit++;
    return bit;
}

/* For each group at a vertex, `linked` has all that some face there joins it to. */
static void link_groups(uint32_t linked[GROUPS], uint32_t groups) {
    uint32_t all = groups;
    for (uint32_t bit = 0; bit < GROUPS; bit++)
        all |= groups >> bit & 1 ? linked[bit] : 0;
    for (uint32_t bit = 0; bit < GROUPS; bit++)
        linked[bit] = all >> bit & 1 ? all : linked[bit];
}

/* Faces are smooth together at a vertex where they share a group. A face in no group is flat. */
static void smooth(parsing *p) {
    cd_3ds *file = p->file;
    cd_polygons *polygons = p->polygons;
    uint32_t (*linked)[GROUPS] = calloc(p->vertex_count + 1, sizeof *linked);
    cd_lookup normals = {0};
    for (int pass = 0; pass < 2 && cd_3ds_check_memory(file, linked); pass++) {
        cd_3ds_chunk chunk = p->groups;
        for (uint32_t i = 0; i < p->face_count && chunk.end - chunk.at >= 4 && !file->failed; i++) {
            uint32_t groups = cd_3ds_take_uint32(file, &chunk);
            cd_face face = polygons->faces.items[p->first_face + i];
            cd_vec3 normal = cd_vec3_normalize(cd_face_get_normal(polygons, &face));
            for (uint32_t k = 0; k < 3 && groups && cd_vec3_is_finite(normal); k++) {
                uint32_t *own = linked[polygons->corners.items[face.first + k].position - p->first_position];
                if (pass == 0) {
                    link_groups(own, groups);
                } else {
                    face.smoothing = own[find_lowest_bit(groups)];
                    cd_3ds_check_memory(file, cd_polygons_add_to_normal(polygons, &normals, &face, k, normal));
                }
            }
        }
    }
    free(normals.entries);
    free(linked);
}

void cd_3ds_read_object(cd_3ds *file, cd_3ds_chunk chunk) {
    cd_polygons *polygons = &file->polygons;
    parsing p = {file, polygons, .first_position = (uint32_t)polygons->positions.count,
                 .first_uv = (uint32_t)polygons->uvs.count, .first_face = (uint32_t)polygons->faces.count};
    const char *name = cd_3ds_take_name(file, &chunk);
    cd_3ds_object object = {cd_reader_keep_name(file->reader, name, strlen(name))};
    for (cd_3ds_chunk each, part; cd_3ds_next(file, &chunk, &each);) {
        object.hidden |= each.id == OBJ_HIDDEN;
        while (each.id == N_TRI_OBJECT && cd_3ds_next(file, &each, &part)) {
            p.points = part.id == POINT_ARRAY ? part : p.points;
            p.faces = part.id == FACE_ARRAY ? part : p.faces;
            p.uvs = part.id == TEX_VERTS ? part : p.uvs;
            p.matrix = part.id == MESH_MATRIX ? part : p.matrix;
        }
    }
    if (!p.points.id || !p.faces.id || file->failed)
        return;
    /* Names are cut to ten letters, so several objects may have one. The nodes of that name place only the first. */
    bool is_first = cd_3ds_find_name(file->object_numbers, name) == CD_NONE;
    cd_matrix space = is_first ? choose_space(&p, name, &object) : cd_matrix_identity();
    read_vertices(&p, &space);
    read_faces(&p);
    if (p.groups.id && !file->failed)
        smooth(&p);
    free(p.welded);
    cd_3ds_list_name(file, file->object_numbers, name, file->objects.count);
    cd_3ds_check_memory(file, object.name && cd_array_push(&file->objects, object) &&
                                  cd_array_push(&polygons->objects, object.name));
}
