/* A labelled object as one PLY mesh, with its parts as they are posed. */
#include "app/dataset/dataset.h"

#include "base/error.h"
#include "base/vectors.h"
#include "world/extract/mirror.h"

#include <stdlib.h>

#define BLOCK 64 /* vertices, which lie close together since they come cluster by cluster */

typedef struct triangle {
    uint32_t corners[3];
} triangle;

typedef struct model {
    cd_vec3 center;
    CD_ARRAY(cd_float3) positions;
    CD_ARRAY(triangle) triangles;
    cd_vec3 *normals; /* of any length */
    cd_arena arena;
} model;

static bool add_part(void *user, const cd_part *part) {
    model *m = user;
    const cd_geometry *geometry = part->geometry;
    uint32_t base = (uint32_t)m->positions.count;
    bool mirrors = cd_matrix_determinant(&part->transform) < 0;
    if (!cd_array_reserve(&m->positions, (size_t)base + geometry->vertex_count) ||
        !cd_array_reserve(&m->triangles, m->triangles.count + geometry->triangle_count))
        return false;
    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        cd_vec3 at =
            cd_matrix_transform_point(&part->transform, cd_pose_place_vertex(geometry, i, part->joints, &part->pose));
        at = cd_vec3_scale(cd_vec3_subtract(at, m->center), CD_MILLIMETRES);
        m->positions.items[m->positions.count++] = (cd_float3){(float)at.x, (float)at.y, (float)at.z};
    }
    for (uint32_t i = 0; geometry->topology == CD_GEOMETRY_TRIANGLES && i < geometry->cluster_count; i++) {
        const cd_cluster *cluster = &geometry->clusters[i];
        for (uint32_t k = 0; k < cluster->counts >> 8; k++) {
            uint32_t packed = geometry->triangles[cluster->first_triangle + k], first = base + cluster->first_vertex;
            uint32_t a = first + (packed & 255), b = first + (packed >> 8 & 255), c = first + (packed >> 16 & 255);
            m->triangles.items[m->triangles.count++] = (triangle){{a, mirrors ? c : b, mirrors ? b : c}};
        }
    }
    return true;
}

/* Clusters repeat the vertices on their borders, which would weigh twice in a pose's error. */
static bool weld(model *m) {
    uint32_t count = 0;
    uint32_t *numbers =
        cd_weld(&m->arena, (uint32_t)m->positions.count, &(cd_stream){m->positions.items, sizeof(cd_float3)}, 1);
    if (!numbers)
        return false;
    for (uint32_t i = 0; i < m->positions.count; i++) {
        bool is_first = numbers[i] == i;
        numbers[i] = is_first ? count++ : numbers[numbers[i]];
        m->positions.items[numbers[i]] = m->positions.items[i];
    }
    m->positions.count = count;
    for (size_t i = 0; i < m->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            m->triangles.items[i].corners[k] = numbers[m->triangles.items[i].corners[k]];
    return true;
}

/* Each face counts by its area. */
static bool add_normals(model *m) {
    m->normals = cd_arena_allocate(&m->arena, m->positions.count, sizeof *m->normals);
    for (size_t i = 0; m->normals && i < m->triangles.count; i++) {
        const uint32_t *corners = m->triangles.items[i].corners;
        cd_vec3 a = cd_vec3_from(m->positions.items[corners[0]]);
        cd_vec3 normal = cd_vec3_cross(cd_vec3_subtract(cd_vec3_from(m->positions.items[corners[1]]), a),
                                       cd_vec3_subtract(cd_vec3_from(m->positions.items[corners[2]]), a));
        for (int k = 0; k < 3; k++)
            m->normals[corners[k]] = cd_vec3_add(m->normals[corners[k]], normal);
    }
    return m->normals != NULL;
}

/* The square of the most that a point of one box may lie from a point of the other. */
static double span_boxes(const cd_box *a, const cd_box *b) {
    double x = CD_MAX(a->max.x - b->min.x, b->max.x - a->min.x), y = CD_MAX(a->max.y - b->min.y, b->max.y - a->min.y);
    double z = CD_MAX(a->max.z - b->min.z, b->max.z - a->min.z);
    return x * x + y * y + z * z;
}

/* The greater of `best` and the square of the farthest distance from a vertex to those from `first` to `end`. */
static double span_vertices(const model *m, cd_float3 from, size_t first, size_t end, double best) {
    for (const cd_float3 *to = m->positions.items + first; to < m->positions.items + CD_MIN(end, m->positions.count);
         to++) {
        double x = (double)to->x - from.x, y = (double)to->y - from.y, z = (double)to->z - from.z;
        best = CD_MAX(best, x * x + y * y + z * z);
    }
    return best;
}

/* Exact. It compares only the blocks whose boxes could hold a longer pair than the longest so far. */
static bool find_diameter(model *m, double *diameter) {
    size_t count = m->positions.count, blocks = cd_divide_up(count, BLOCK);
    cd_box *boxes = cd_arena_allocate(&m->arena, blocks, sizeof *boxes);
    if (!boxes)
        return false;
    for (size_t i = 0; i < count; i++) {
        boxes[i / BLOCK] = i % BLOCK ? boxes[i / BLOCK] : cd_box_empty();
        cd_box_grow(&boxes[i / BLOCK], cd_vec3_from(m->positions.items[i]));
    }
    double best = 0;
    for (size_t i = 0; i < count; i += count / BLOCK + 1)
        best = span_vertices(m, m->positions.items[i], 0, count, best);
    for (size_t a = 0; a < blocks; a++) {
        for (size_t b = a; b < blocks; b++) {
            for (size_t i = a * BLOCK; i < CD_MIN((a + 1) * BLOCK, count) && span_boxes(&boxes[a], &boxes[b]) > best;
                 i++) {
                cd_vec3 at = cd_vec3_from(m->positions.items[i]);
                if (span_boxes(&(cd_box){at, at}, &boxes[b]) > best)
                    best = span_vertices(m, m->positions.items[i], b * BLOCK, (b + 1) * BLOCK, best);
            }
        }
    }
    *diameter = sqrt(best);
    return true;
}

static bool write_model(FILE *stream, const void *user, cd_error *error) {
    (void)error;
    const model *m = user;
    fprintf(stream,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
            m->positions.count, m->triangles.count);
    for (size_t i = 0; i < m->positions.count; i++) {
        float normal[3];
        cd_vec3_store(normal, cd_vec3_normalize(m->normals[i]));
        fwrite(&m->positions.items[i], sizeof(cd_float3), 1, stream);
        fwrite(normal, sizeof normal, 1, stream);
    }
    for (size_t i = 0; i < m->triangles.count; i++) {
        fputc(3, stream);
        fwrite(&m->triangles.items[i], sizeof(triangle), 1, stream);
    }
    return true;
}

bool cd_ply_save_object(cd_world *world, const cd_annotation *note, uint32_t layer_mask, const char *path,
                        double *diameter, cd_error *error) {
    model m = {cd_box_get_center(note->bounds)};
    bool ok = (cd_node_visit_parts(world, cd_node_get(world, note->object), layer_mask, add_part, &m) && weld(&m) &&
               add_normals(&m) && find_diameter(&m, diameter)) ||
              cd_fail_memory(error);
    ok = ok && cd_file_write_with(path, write_model, &m, error);
    free(m.positions.items);
    free(m.triangles.items);
    cd_arena_free(&m.arena);
    return ok;
}
