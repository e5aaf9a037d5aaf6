/* From the faces of one batch to its geometry. */
#include "asset/polygons/polygons.h"

#include <math.h>
#include <stdlib.h>

typedef struct building {
    const cd_polygons *polygons;
    const cd_batch *batch;
    cd_geometry_source source;
    uint32_t *indices; /* of corners at first; of positions in a cloud */
    cd_float3 *positions, *normals;
    cd_float2 *uvs;
    cd_float4 *colors;
    bool colored;
} building;

/* Scanners mark a pixel that saw nothing with NaN. */
static void list_cloud(building *b) {
    uint32_t *next = b->indices;
    for (uint32_t i = 0; i < b->polygons->positions.count; i++)
        for (int corner = 0; corner < 3 && cd_vec3_is_finite(b->polygons->positions.items[i]); corner++)
            *next++ = i;
}

static bool list_corners(building *b, atomic_size_t *effort, cd_error *error) {
    uint32_t *next = b->indices;
    for (uint32_t i = 0; i < b->batch->faces.count; i++) {
        const cd_face *face = &b->polygons->faces.items[b->batch->faces.items[i]];
        if (!cd_face_list_items(b->polygons, face, next, effort, error))
            return false;
        next += 3 * (size_t)cd_face_count_items(face);
    }
    return true;
}

/* Whether the file's own vertices can serve as they are, which spares welding. */
static bool can_share(const building *b) {
    const cd_polygons *polygons = b->polygons;
    size_t count = 3 * b->batch->triangle_count;
    bool shares = !polygons->unshared && !((b->colored || b->batch->has_alpha) && polygons->face_colors.count) &&
                  count >= polygons->positions.count;
    for (size_t i = 0; shares && (b->batch->has_uvs || b->batch->has_normals) && i < count; i++) {
        cd_corner corner = polygons->corners.items[b->indices[i]];
        shares = (!b->batch->has_uvs || corner.uv == corner.position) &&
                 (!b->batch->has_normals || corner.normal == corner.position);
    }
    return shares;
}

static void write_vertex(const building *b, size_t to, cd_corner corner, uint32_t face) {
    const cd_polygons *polygons = b->polygons;
    cd_vec3 at = polygons->positions.items[corner.position], origin = b->batch->origin;
    b->positions[to] = (cd_float3){(float)(at.x - origin.x), (float)(at.y - origin.y), (float)(at.z - origin.z)};
    if (b->normals && corner.normal < polygons->normals.count)
        b->normals[to] = polygons->normals.items[corner.normal];
    if (b->uvs && corner.uv < polygons->uvs.count)
        b->uvs[to] = polygons->uvs.items[corner.uv];
    if (!b->colors)
        return;
    bool painted = face < polygons->face_colors.count && !isnan(polygons->face_colors.items[face].r);
    cd_color color = painted                  ? polygons->face_colors.items[face]
                     : polygons->colors.count ? polygons->colors.items[corner.position]
                                              : (cd_color){NAN};
    if (isnan(color.r) || !b->colored)
        color = (cd_color){1, 1, 1};
    b->colors[to] = (cd_float4){color.r, color.g, color.b, cd_polygons_get_alpha(polygons, face, corner.position)};
}

static void write_shared(building *b) {
    for (uint32_t i = 0; i < b->polygons->positions.count; i++)
        write_vertex(b, i, (cd_corner){i, i, i}, CD_NONE);
    for (size_t i = 0; b->batch->faces.count && i < 3 * b->batch->triangle_count; i++)
        b->indices[i] = b->polygons->corners.items[b->indices[i]].position;
    b->source.indices = b->indices;
}

static void write_corners(const building *b) {
    const cd_polygons *polygons = b->polygons;
    size_t to = 0;
    for (uint32_t i = 0; i < b->batch->faces.count; i++) {
        uint32_t face = b->batch->faces.items[i];
        for (size_t end = to + 3 * (size_t)cd_face_count_items(&polygons->faces.items[face]); to < end; to++)
            write_vertex(b, to, polygons->corners.items[b->indices[to]], face);
    }
}

static bool write_vertices(building *b, cd_error *error) {
    bool shares = !b->batch->faces.count || can_share(b), colored = b->colored || b->batch->has_alpha;
    size_t count = shares ? b->polygons->positions.count : 3 * b->batch->triangle_count;
    b->source.vertex_count = (uint32_t)count;
    b->positions = calloc(count, sizeof(cd_float3));
    b->normals = b->batch->has_normals ? calloc(count, sizeof(cd_float3)) : NULL;
    b->uvs = b->batch->has_uvs ? calloc(count, sizeof(cd_float2)) : NULL;
    b->colors = colored ? calloc(count, sizeof(cd_float4)) : NULL;
    if (!b->positions || (b->batch->has_normals && !b->normals) || (b->batch->has_uvs && !b->uvs) ||
        (colored && !b->colors))
        return cd_fail_memory(error);
    b->source.positions = (const float *)b->positions;
    b->source.normals = (const float *)b->normals;
    b->source.uvs[0] = (const float *)b->uvs;
    b->source.colors = (const float *)b->colors;
    if (shares)
        write_shared(b);
    else
        write_corners(b);
    return true;
}

cd_geometry *cd_batch_build(const cd_reader *reader, const cd_polygons *polygons, const cd_batch *batch,
                            atomic_size_t *effort, cd_error *error) {
    const cd_model_material *material = &reader->model->materials.items[batch->material];
    building b = {polygons,
                  batch,
                  {
                      .triangle_count = (uint32_t)batch->triangle_count,
                      .origin = batch->origin,
                      .center = &(cd_vec3){0},
                      .needs_tangents = batch->has_uvs && cd_model_material_find_tangent_set(material) != CD_NONE,
                      .topology = batch->topology,
                  },
                  calloc(batch->triangle_count, 3 * sizeof *b.indices)};
    /* Scanners write both, and the texture holds the same colours, only finer. */
    uint32_t image = material->images[CD_MAP_BASE_COLOR];
    bool textured = batch->has_uvs && image != CD_NONE && reader->model->images.items[image];
    b.colored = !textured && (polygons->colors.count || polygons->face_colors.count);
    bool ok = b.indices || cd_fail_memory(error);
    if (ok && !batch->faces.count)
        list_cloud(&b);
    ok = ok && (!batch->faces.count || list_corners(&b, effort, error)) && write_vertices(&b, error);
    cd_geometry *geometry = ok ? cd_geometry_build(&b.source, reader->options->jobs, error) : NULL;
    free(b.indices);
    free(b.positions);
    free(b.normals);
    free(b.uvs);
    free(b.colors);
    return geometry;
}
