/* Writes clustered vertices in the layout of asset/layout.h, and bounds each cluster. */
#include "asset/geometry/build.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

typedef struct packing {
    cd_geometry *geometry;
    const cd_surface *surface;
    const cd_piece *pieces;
    cd_vec3 shift;
    const uint32_t *picks; /* of a refit; see cd_geometry_repack */
} packing;

static uint32_t snorm16(double value) {
    return (uint16_t)(int32_t)(value * 32767 + (value < 0 ? -0.5 : 0.5));
}

/* Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors" (2014). Zero becomes +Z. */
uint32_t cd_direction_pack(cd_vec3 v) {
    double size = fabs(v.x) + fabs(v.y) + fabs(v.z);
    if (size == 0)
        return 0;
    double x = v.x / size, y = v.y / size;
    if (v.z < 0)
        return snorm16(copysign(1 - fabs(y), x)) | snorm16(copysign(1 - fabs(x), y)) << 16;
    return snorm16(x) | snorm16(y) << 16;
}

cd_vec3 cd_direction_unpack(uint32_t bits) {
    double x = (int16_t)bits / 32767.0, y = (int16_t)(bits >> 16) / 32767.0, z = 1 - fabs(x) - fabs(y);
    return cd_vec3_normalize(z < 0 ? (cd_vec3){copysign(1 - fabs(y), x), copysign(1 - fabs(x), y), z}
                                   : (cd_vec3){x, y, z});
}

/* A tangent that is parallel to its normal is replaced by an arbitrary perpendicular one. */
static uint32_t pack_tangent(const float *tangent, cd_vec3 normal) {
    cd_vec3 v = cd_vec3_at(tangent, 0);
    double along = v.x * normal.x + v.y * normal.y + v.z * normal.z;
    double squares =
        (v.x * v.x + v.y * v.y + v.z * v.z) * (normal.x * normal.x + normal.y * normal.y + normal.z * normal.z);
    if (!(squares - along * along > 1e-6 * squares)) { /* the sine of their angle is at most 0.001 */
        normal = cd_vec3_normalize(normal);
        v = fabs(normal.x) < 0.9 ? (cd_vec3){1, 0, 0} : (cd_vec3){0, 1, 0};
        v = cd_vec3_subtract(v, cd_vec3_scale(normal, cd_vec3_dot(normal, v)));
    }
    return (cd_direction_pack(v) & ~1u) | (tangent[3] < 0);
}

static void pack_joints(cd_geometry *geometry, const cd_geometry_source *source, size_t from, size_t to) {
    size_t count = 4 * (size_t)source->joint_sets;
    const float *weights = &source->weights[from * count];
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += fmaxf(cd_finite_or_zero(weights[i]), 0);
    for (size_t i = 0; i < count; i++) {
        float weight = total > 0 ? (float)(fmaxf(cd_finite_or_zero(weights[i]), 0) / total) : (float)(i == 0);
        geometry->weights[to * count + i] = weight;
        geometry->joints[to * count + i] = total > 0 && weight > 0 ? source->joints[from * count + i] : 0;
    }
}

/* `in` has `in_count` vertices for each target, with `width` numbers each. */
static void pack_offsets(const cd_geometry *geometry, float *out, size_t to, const float *in, size_t from,
                         size_t in_count, size_t width) {
    for (size_t target = 0; out && target < geometry->morph_count; target++)
        for (size_t i = 0; i < width; i++)
            out[width * (target * geometry->vertex_count + to) + i] =
                cd_finite_or_zero(in[width * (target * in_count + from) + i]);
}

static void pack_morphs(cd_geometry *geometry, const cd_surface *surface, uint32_t vertex, size_t to) {
    const cd_geometry_source *source = surface->source;
    size_t from = cd_surface_get_original(surface, vertex), count = source->vertex_count;
    pack_offsets(geometry, geometry->morph_positions, to, source->morph_positions, from, count, 3);
    pack_offsets(geometry, geometry->morph_normals, to, source->morph_normals, from, count, 3);
    if (surface->morph_tangents)
        pack_offsets(geometry, geometry->morph_tangents, to, surface->morph_tangents, vertex, surface->vertex_count, 3);
    else
        pack_offsets(geometry, geometry->morph_tangents, to, source->morph_tangents, from, count, 3);
    for (int set = 0; set < 2; set++)
        pack_offsets(geometry, geometry->morph_uvs[set], to, source->morph_uvs[set], from, count, 2);
    pack_offsets(geometry, geometry->morph_colors, to, source->morph_colors, from, count, 4);
}

static void pack_vertex(const packing *pack, uint32_t vertex, size_t to) {
    cd_geometry *geometry = pack->geometry;
    const cd_surface *surface = pack->surface;
    const cd_geometry_source *source = surface->source;
    size_t from = cd_surface_get_original(surface, vertex);

    cd_vec3 at = cd_vec3_at(surface->positions, vertex);
    cd_vec3 normal = surface->normals ? cd_vec3_at(surface->normals, vertex) : (cd_vec3){0};
    geometry->vertices[to] =
        (cd_vertex){{(float)(at.x + pack->shift.x), (float)(at.y + pack->shift.y), (float)(at.z + pack->shift.z)},
                    cd_direction_pack(normal)};
    if (geometry->tangents)
        geometry->tangents[to] = pack_tangent(&surface->tangents[4 * (size_t)vertex], normal);
    for (int set = 0; set < 2; set++)
        if (geometry->uvs[set])
            geometry->uvs[set][to] = (cd_float2){cd_finite_or_zero(source->uvs[set][2 * from]),
                                                 cd_finite_or_zero(source->uvs[set][2 * from + 1])};
    for (int i = 0; geometry->colors && i < 4; i++) {
        float value = source->colors[4 * from + i];
        geometry->colors[4 * to + i] = value > 0 ? (uint16_t)lrintf(CD_MIN(value, 1) * 65535) : 0;
    }
    if (geometry->joint_sets > 0)
        pack_joints(geometry, source, from, to);
    if (geometry->morph_count > 0)
        pack_morphs(geometry, surface, vertex, to);
}

static cd_vec3 offset(cd_float3 from, cd_float3 to) {
    return (cd_vec3){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

static float round_up(double value) {
    float rounded = (float)value;
    return rounded < value ? nextafterf(rounded, INFINITY) : rounded;
}

static void bound_vertices(cd_cluster *cluster, const cd_vertex *vertices, uint32_t count) {
    cd_float3 low = vertices[0].position, high = low;
    for (uint32_t i = 1; i < count; i++) {
        cd_float3 at = vertices[i].position;
        low = (cd_float3){CD_MIN(low.x, at.x), CD_MIN(low.y, at.y), CD_MIN(low.z, at.z)};
        high = (cd_float3){CD_MAX(high.x, at.x), CD_MAX(high.y, at.y), CD_MAX(high.z, at.z)};
    }
    cluster->center = (cd_float3){(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
    cd_vec3 below = offset(low, cluster->center), above = offset(cluster->center, high);
    cluster->extent = (cd_float3){round_up(fmax(below.x, above.x)), round_up(fmax(below.y, above.y)),
                                  round_up(fmax(below.z, above.z))};
    double farthest = 0;
    for (uint32_t i = 0; i < count; i++) {
        cd_vec3 v = offset(cluster->center, vertices[i].position);
        double square = v.x * v.x + v.y * v.y + v.z * v.z;
        farthest = CD_MAX(farthest, square);
    }
    cluster->radius = round_up(sqrt(farthest));
}

/* The axis is the middle of the box around the faces' normals, which is close to that of the narrowest cone. */
static void bound_normals(cd_cluster *cluster, const cd_vertex *vertices, const uint32_t *triangles, uint32_t count) {
    cd_vec3 normals[CD_CLUSTER_TRIANGLES], low = {1, 1, 1}, high = {-1, -1, -1};
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        cd_float3 first = vertices[triangles[i] & 255].position;
        cd_vec3 a = offset(first, vertices[triangles[i] >> 8 & 255].position);
        cd_vec3 b = offset(first, vertices[triangles[i] >> 16].position);
        cd_vec3 n = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
        double square = n.x * n.x + n.y * n.y + n.z * n.z;
        if (square == 0) /* it covers no pixel from any side */
            continue;
        double scale = 1 / sqrt(square);
        normals[found++] = n = (cd_vec3){n.x * scale, n.y * scale, n.z * scale};
        low = (cd_vec3){CD_MIN(low.x, n.x), CD_MIN(low.y, n.y), CD_MIN(low.z, n.z)};
        high = (cd_vec3){CD_MAX(high.x, n.x), CD_MAX(high.y, n.y), CD_MAX(high.z, n.z)};
    }
    cd_vec3 axis = cd_vec3_normalize(cd_vec3_add(low, high));
    double cosine = found > 0;
    for (uint32_t i = 0; i < found; i++) {
        double dot = axis.x * normals[i].x + axis.y * normals[i].y + axis.z * normals[i].z;
        cosine = CD_MIN(cosine, dot);
    }
    const double margin = 1e-3; /* for the shaders' rounding */
    cluster->cone_axis = (cd_float3){(float)axis.x, (float)axis.y, (float)axis.z};
    cluster->cone_cutoff = cosine > 0 ? (float)fmin(sqrt(1 - cosine * cosine) + margin, 1) : 1;
}

cd_cluster cd_cluster_pack(const cd_piece *piece, const struct meshopt_Meshlet *meshlet, const cd_vertex *vertices,
                           uint32_t *triangles) {
    const uint8_t *corners = &piece->corners[meshlet->triangle_offset];
    for (uint32_t i = 0; i < meshlet->triangle_count; i++)
        triangles[i] = corners[3 * i] | (uint32_t)corners[3 * i + 1] << 8 | (uint32_t)corners[3 * i + 2] << 16;
    cd_cluster cluster = {.counts = meshlet->vertex_count | meshlet->triangle_count << 8};
    bound_vertices(&cluster, vertices, meshlet->vertex_count);
    bound_normals(&cluster, vertices, triangles, meshlet->triangle_count);
    return cluster;
}

static void pack_piece(const packing *pack, const cd_piece *piece) {
    cd_geometry *geometry = pack->geometry;
    uint32_t first_vertex = piece->first_vertex, first_triangle = piece->first_triangle;
    for (uint32_t index = 0; index < piece->cluster_count; index++) {
        const struct meshopt_Meshlet *meshlet = &piece->meshlets[index];
        for (uint32_t i = 0; i < meshlet->vertex_count; i++)
            pack_vertex(pack, piece->vertices[meshlet->vertex_offset + i], first_vertex + i);
        cd_cluster *cluster = &geometry->clusters[piece->first_cluster + index];
        *cluster =
            cd_cluster_pack(piece, meshlet, &geometry->vertices[first_vertex], &geometry->triangles[first_triangle]);
        cluster->first_vertex = first_vertex;
        cluster->first_triangle = first_triangle;
        first_vertex += meshlet->vertex_count;
        first_triangle += meshlet->triangle_count;
    }
}

static void pack_pieces(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const packing *pack = user;
    for (size_t i = begin; i < end; i++)
        pack_piece(pack, &pack->pieces[i]);
}

/* NULL where it is not `wanted`; clears `ok` where memory runs out. */
static void *allocate(bool wanted, size_t count, size_t size, bool *ok) {
    void *memory = wanted && size > 0 ? calloc(count, size) : NULL;
    *ok = *ok && (memory || !wanted || size == 0);
    return memory;
}

static bool allocate_arrays(cd_geometry *geometry, const cd_surface *surface) {
    const cd_geometry_source *source = surface->source;
    size_t count = geometry->vertex_count, sets = source->joint_sets, targets = source->morph_count;
    geometry->has_normals = surface->normals != NULL;
    geometry->topology = source->topology;
    geometry->joint_sets = source->joint_sets;
    geometry->morph_count = source->morph_count;
    bool ok = true;
    geometry->clusters = allocate(true, geometry->cluster_count, sizeof(cd_cluster), &ok);
    geometry->triangles = allocate(true, geometry->triangle_count, 4, &ok);
    geometry->vertices = allocate(true, count, sizeof(cd_vertex), &ok);
    geometry->tangents = allocate(surface->tangents, count, 4, &ok);
    geometry->uvs[0] = allocate(source->uvs[0], count, 8, &ok);
    geometry->uvs[1] = allocate(source->uvs[1], count, 8, &ok);
    geometry->colors = allocate(source->colors, count, 8, &ok);
    geometry->joints = allocate(true, count, 8 * sets, &ok);
    geometry->weights = allocate(true, count, 16 * sets, &ok);
    geometry->morph_positions = allocate(source->morph_positions, count, 12 * targets, &ok);
    geometry->morph_normals = allocate(source->morph_normals && surface->normals, count, 12 * targets, &ok);
    geometry->morph_tangents =
        allocate(surface->morph_tangents || (source->morph_tangents && surface->tangents), count, 12 * targets, &ok);
    for (int set = 0; set < 2; set++)
        geometry->morph_uvs[set] = allocate(source->morph_uvs[set] && source->uvs[set], count, 8 * targets, &ok);
    geometry->morph_colors = allocate(source->morph_colors && source->colors, count, 16 * targets, &ok);
    return ok;
}

static void count_joints(cd_geometry *geometry) {
    for (size_t i = 0; i < 4 * (size_t)geometry->joint_sets * geometry->vertex_count; i++)
        geometry->joint_count = CD_MAX(geometry->joint_count, geometry->joints[i] + 1u);
}

bool cd_geometry_pack(cd_geometry *geometry, const cd_surface *surface, const cd_pieces *pieces, cd_vec3 shift,
                      cd_jobs *jobs) {
    const cd_piece *last = &pieces->items[pieces->count - 1];
    geometry->cluster_count = last->first_cluster + last->cluster_count;
    geometry->vertex_count = last->first_vertex + last->vertex_count;
    geometry->triangle_count = last->first_triangle + last->triangle_count;
    if (!allocate_arrays(geometry, surface))
        return false;
    cd_jobs_loop(jobs, pieces->count, 1, pack_pieces, &(packing){geometry, surface, pieces->items, shift});
    count_joints(geometry);
    return true;
}

static void repack_clusters(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const packing *pack = user;
    cd_geometry *geometry = pack->geometry;
    for (cd_cluster *cluster = geometry->clusters + begin; cluster < geometry->clusters + end; cluster++) {
        const uint32_t *from = &pack->picks[cluster->first_vertex];
        uint32_t vertex_count = cluster->counts & 255;
        bool changed = false;
        for (uint32_t i = 0; i < vertex_count; i++) {
            if (from[i] != CD_KEEP_VERTEX) {
                pack_vertex(pack, from[i], cluster->first_vertex + i);
                changed = true;
            }
        }
        if (!changed)
            continue;
        bound_vertices(cluster, &geometry->vertices[cluster->first_vertex], vertex_count);
        cluster->cone_cutoff = 1; /* as for a skinned mesh: finding the cone anew costs more than culling by it saves */
    }
}

static bool copy_streams(cd_geometry *geometry, const cd_geometry *before) {
    size_t most = CD_VERTEX_STREAMS + CD_MORPH_STREAMS * (size_t)before->morph_count;
    cd_stream *to = malloc(2 * most * sizeof *to);
    if (!to)
        return false;
    cd_stream *from = to + most;
    cd_geometry_list_streams(before, from);
    for (size_t i = 0, count = cd_geometry_list_streams(geometry, to); i < count; i++)
        if (to[i].data && from[i].data)
            memcpy((void *)to[i].data, from[i].data, from[i].size * before->vertex_count);
    free(to);
    return true;
}

bool cd_geometry_repack(cd_geometry *geometry, const cd_geometry *before, const cd_surface *surface, cd_vec3 shift,
                        const uint32_t *picks, cd_jobs *jobs) {
    geometry->cluster_count = before->cluster_count;
    geometry->vertex_count = before->vertex_count;
    geometry->triangle_count = before->triangle_count;
    geometry->refit = cd_shared_retain(before->refit);
    if (!allocate_arrays(geometry, surface) || !copy_streams(geometry, before))
        return false;
    memcpy(geometry->clusters, before->clusters, before->cluster_count * sizeof *before->clusters);
    memcpy(geometry->triangles, before->triangles, before->triangle_count * sizeof *before->triangles);
    cd_jobs_loop(jobs, geometry->cluster_count, 128, repack_clusters,
                 &(packing){geometry, surface, NULL, shift, picks});
    count_joints(geometry);
    return true;
}

size_t cd_geometry_list_streams(const cd_geometry *geometry, cd_stream *streams) {
    const cd_stream plain[CD_VERTEX_STREAMS] = {
        {geometry->vertices, sizeof(cd_vertex)},
        {geometry->tangents, 4},
        {geometry->uvs[0], 8},
        {geometry->uvs[1], 8},
        {geometry->colors, 8},
        {geometry->joints, 8 * (size_t)geometry->joint_sets},
        {geometry->weights, 16 * (size_t)geometry->joint_sets},
    };
    memcpy(streams, plain, sizeof plain);
    size_t count = CD_VERTEX_STREAMS;
    const cd_stream morphs[CD_MORPH_STREAMS] = {{geometry->morph_positions, 12}, {geometry->morph_normals, 12},
                                                {geometry->morph_tangents, 12},  {geometry->morph_uvs[0], 8},
                                                {geometry->morph_uvs[1], 8},     {geometry->morph_colors, 16}};
    for (size_t i = 0; i < CD_COUNT_OF(morphs); i++)
        for (size_t target = 0; target < geometry->morph_count; target++)
            streams[count++] = cd_stream_skip(morphs[i], target * geometry->vertex_count);
    return count;
}
