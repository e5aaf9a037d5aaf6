/* From a mesh's clusters back to plain arrays. */
#include "asset/geometry/build.h"

#include <candela/asset.h>

#include <stdlib.h>

/* Gives each of the geometry's vertices its number among the distinct ones, and counts those. A vertex on the border of
 * a cluster stands in the geometry more than once. */
static uint32_t *number_vertices(cd_arena *arena, const cd_geometry *geometry, uint32_t *count) {
    cd_float3 *positions = cd_arena_allocate(arena, geometry->vertex_count, sizeof *positions);
    for (uint32_t i = 0; positions && i < geometry->vertex_count; i++)
        positions[i] = geometry->vertices[i].position;
    const cd_stream all[] = {{positions, sizeof *positions},
                             {geometry->has_normals ? geometry->vertices : NULL, sizeof(cd_vertex)},
                             {geometry->uvs[0], sizeof(cd_float2)},
                             {geometry->uvs[1], sizeof(cd_float2)},
                             {geometry->colors, sizeof(uint16_t[4])}};
    cd_stream streams[CD_COUNT_OF(all)];
    size_t stream_count = 0;
    for (size_t i = 0; i < CD_COUNT_OF(all); i++)
        if (all[i].data)
            streams[stream_count++] = all[i];
    uint32_t *numbers = positions ? cd_weld(arena, geometry->vertex_count, streams, stream_count) : NULL;
    for (uint32_t i = 0; numbers && i < geometry->vertex_count; i++)
        numbers[i] = numbers[i] == i ? (*count)++ : numbers[numbers[i]];
    return numbers;
}

static float *take_floats(float **room, bool wanted, size_t count) {
    float *taken = wanted ? *room : NULL;
    *room += wanted ? count : 0;
    return taken;
}

static void fill_vertices(cd_mesh_desc *desc, const cd_geometry *geometry, const uint32_t *numbers, float *room) {
    size_t count = desc->vertex_count;
    float *positions = take_floats(&room, true, 3 * count);
    float *normals = take_floats(&room, geometry->has_normals, 3 * count);
    float *colors = take_floats(&room, geometry->colors, 4 * count), *uvs[2];
    for (int set = 0; set < 2; set++)
        desc->uvs[set] = uvs[set] = take_floats(&room, geometry->uvs[set], 2 * count);
    desc->positions = positions;
    desc->normals = normals;
    desc->colors = colors;
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        size_t to = numbers[i];
        cd_vec3_store(&positions[3 * to], cd_vec3_from(geometry->vertices[i].position));
        if (normals)
            cd_vec3_store(&normals[3 * to], cd_vec3_normalize(cd_direction_unpack(geometry->vertices[i].normal)));
        for (size_t k = 0; colors && k < 4; k++)
            colors[4 * to + k] = (float)geometry->colors[4 * i + k] / UINT16_MAX;
        for (int set = 0; set < 2; set++)
            if (uvs[set])
                ((cd_float2 *)uvs[set])[to] = geometry->uvs[set][i];
    }
}

cd_mesh_desc *cd_geometry_read(const cd_geometry *geometry) {
    cd_arena arena = {0};
    uint32_t count = 0, *numbers = number_vertices(&arena, geometry, &count),
             corners = 3 - (uint32_t)geometry->topology;
    size_t floats =
        3 + 3 * geometry->has_normals + 2 * !!geometry->uvs[0] + 2 * !!geometry->uvs[1] + 4 * !!geometry->colors;
    size_t words = (size_t)corners * geometry->triangle_count + floats * count;
    cd_mesh_desc *desc = numbers ? malloc(sizeof *desc + words * sizeof(uint32_t)) : NULL;
    if (desc) {
        uint32_t *index = (uint32_t *)(desc + 1);
        *desc = (cd_mesh_desc){NULL,
                               count,
                               geometry->triangle_count,
                               index,
                               geometry->origin,
                               .primitive = (cd_primitive)geometry->topology};
        for (const cd_cluster *cluster = geometry->clusters; cluster < geometry->clusters + geometry->cluster_count;
             cluster++)
            for (uint32_t i = 0; i < corners * (cluster->counts >> 8 & 255); i++)
                *index++ =
                    numbers[cluster->first_vertex +
                            (geometry->triangles[cluster->first_triangle + i / corners] >> 8 * (i % corners) & 255)];
        fill_vertices(desc, geometry, numbers, (float *)index);
    }
    cd_arena_free(&arena);
    return desc;
}
