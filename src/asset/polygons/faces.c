/* Finds smooth normals, and twins: pairs of faces with the same corners in opposite order. */
#include "asset/polygons/polygons.h"
#include "base/lookup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static cd_vec3 get_position(const cd_polygons *polygons, const cd_face *face, uint32_t corner) {
    return polygons->positions.items[polygons->corners.items[face->first + corner].position];
}

cd_vec3 cd_face_get_normal(const cd_polygons *polygons, const cd_face *face) {
    cd_vec3 sum = {0}, first = get_position(polygons, face, 0), before = {0};
    for (uint32_t i = 1; i < face->count; i++) {
        cd_vec3 at = cd_vec3_subtract(get_position(polygons, face, i), first);
        sum = cd_vec3_add(sum, cd_vec3_cross(before, at));
        before = at;
    }
    return sum;
}

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15u; /* 2^64 over the golden ratio */
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15u;
    return bits ^ bits >> 32;
}

static uint64_t hash_position(cd_vec3 at) {
    uint64_t words[3];
    memcpy(words, (double[]){at.x + 0.0, at.y + 0.0, at.z + 0.0}, sizeof words); /* adding turns -0 into 0 */
    return mix(mix(mix(words[0] + 1) + words[1]) + words[2]);
}

/* A sum over the edges, so it is the same from any first corner, and the face's reverse has its negative. */
static uint64_t hash_face(const cd_polygons *polygons, const cd_face *face, const uint64_t *places) {
    const cd_corner *corners = &polygons->corners.items[face->first];
    uint64_t sum = 0, from = places[corners[face->count - 1].position];
    for (uint32_t i = 0; face->topology == CD_GEOMETRY_TRIANGLES && i < face->count; i++) {
        uint64_t to = places[corners[i].position];
        sum += mix(3 * from + to) - mix(3 * to + from);
        from = to;
    }
    return sum;
}

/* A hash and its negative start at the same slot. Gives the one that holds `hash`, or the vacant one for it. */
static uint64_t *find_slot(uint64_t *table, size_t slots, uint64_t hash) {
    size_t slot = CD_MIN(hash, 0 - hash) % slots;
    while (table[slot] && table[slot] != hash)
        slot = slot + 1 < slots ? slot + 1 : 0;
    return &table[slot];
}

bool cd_polygons_find_twins(cd_polygons *polygons) {
    size_t count = polygons->faces.count, slots = count + count / 2 + 1;
    uint64_t *table = count ? calloc(slots + count + polygons->positions.count, sizeof *table) : NULL;
    if (!table)
        return count == 0;
    uint64_t *hashes = table + slots, *places = hashes + count;
    for (size_t i = 0; i < polygons->positions.count; i++)
        places[i] = hash_position(polygons->positions.items[i]);
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_face(polygons, &polygons->faces.items[i], places);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        any |= hashes[i] && *find_slot(table, slots, 0 - hashes[i]);
        *find_slot(table, slots, hashes[i]) = hashes[i];
    }
    for (size_t i = 0; any && i < count; i++)
        polygons->faces.items[i].twinned = hashes[i] && *find_slot(table, slots, 0 - hashes[i]);
    free(table);
    return true;
}

size_t cd_polygons_drop_unplaced(cd_polygons *polygons) {
    size_t count = polygons->faces.count, kept = 0, colors = 0, alphas = 0, finite = 0;
    while (finite < polygons->positions.count && cd_vec3_is_finite(polygons->positions.items[finite]))
        finite++;
    if (finite == polygons->positions.count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        cd_face face = polygons->faces.items[i];
        bool placed = true;
        for (uint32_t k = 0; k < face.count; k++)
            placed &= cd_vec3_is_finite(get_position(polygons, &face, k));
        if (!placed)
            continue;
        polygons->faces.items[kept++] = face;
        if (i < polygons->face_colors.count)
            polygons->face_colors.items[colors++] = polygons->face_colors.items[i];
        if (i < polygons->face_alphas.count)
            polygons->face_alphas.items[alphas++] = polygons->face_alphas.items[i];
    }
    polygons->faces.count = kept;
    polygons->face_colors.count = colors;
    polygons->face_alphas.count = alphas;
    return count - kept;
}

void cd_polygons_drop_unpainted_faces(cd_polygons *polygons) {
    const cd_color *colors = polygons->face_colors.items;
    size_t same = 0;
    while (same < polygons->face_colors.count &&
           (isnan(colors[same].r) ||
            (colors[same].r == colors->r && colors[same].g == colors->g && colors[same].b == colors->b)))
        same++;
    if (polygons->colors.count > 0 && same == polygons->face_colors.count)
        polygons->face_colors.count = polygons->face_alphas.count = 0;
}

/* Weighted by the angle at the corner, so that how a surface is cut into faces does not matter. */
bool cd_polygons_add_to_normal(cd_polygons *polygons, cd_lookup *normals, const cd_face *face, uint32_t i,
                               cd_vec3 normal) {
    cd_corner *corner = &polygons->corners.items[face->first + i];
    uint64_t key = (uint64_t)face->smoothing << 32 | corner->position, number = cd_lookup_get(normals, key);
    if (!number && !(cd_array_push(&polygons->normals, (cd_float3){0}) &&
                     cd_lookup_set(normals, key, number = polygons->normals.count)))
        return false;
    corner->normal = (uint32_t)(number - 1);
    cd_vec3 at = get_position(polygons, face, i);
    cd_vec3 a = cd_vec3_subtract(get_position(polygons, face, (i + 1) % face->count), at);
    cd_vec3 b = cd_vec3_subtract(get_position(polygons, face, (i + face->count - 1) % face->count), at);
    cd_float3 *sum = &polygons->normals.items[corner->normal];
    double weight = atan2(cd_vec3_length(cd_vec3_cross(a, b)), cd_vec3_dot(a, b));
    if (face->twinned && sum->x * normal.x + sum->y * normal.y + sum->z * normal.z < 0) /* or the sides cancel */
        weight = -weight;
    *sum = (cd_float3){sum->x + (float)(weight * normal.x), sum->y + (float)(weight * normal.y),
                       sum->z + (float)(weight * normal.z)};
    return true;
}

/* A twin that faces away from the normal that it shares takes the opposite one. */
static bool turn_normals(cd_polygons *polygons, const cd_face *face, size_t first_made) {
    cd_vec3 own = cd_face_get_normal(polygons, face);
    for (cd_corner *corner = &polygons->corners.items[face->first], *end = corner + face->count; corner < end;
         corner++) {
        cd_float3 n = polygons->normals.items[corner->normal];
        if (corner->normal < first_made || n.x * own.x + n.y * own.y + n.z * own.z >= 0)
            continue;
        corner->normal = (uint32_t)polygons->normals.count;
        if (!cd_array_push(&polygons->normals, (cd_float3){-n.x, -n.y, -n.z}))
            return false;
    }
    return true;
}

static bool is_smooth(const cd_face *face) {
    return face->smoothing && face->topology == CD_GEOMETRY_TRIANGLES;
}

bool cd_polygons_smooth(cd_polygons *polygons) {
    cd_lookup normals = {0};
    size_t first_made = polygons->normals.count;
    bool ok = true;
    for (size_t i = 0; ok && i < polygons->faces.count; i++) {
        const cd_face *face = &polygons->faces.items[i];
        cd_vec3 normal = is_smooth(face) ? cd_vec3_normalize(cd_face_get_normal(polygons, face)) : (cd_vec3){0};
        for (uint32_t k = 0; ok && is_smooth(face) && k < face->count; k++)
            ok = polygons->corners.items[face->first + k].normal != CD_NONE ||
                 cd_polygons_add_to_normal(polygons, &normals, face, k, normal);
    }
    for (size_t i = 0; ok && i < polygons->faces.count; i++)
        if (is_smooth(&polygons->faces.items[i]) && polygons->faces.items[i].twinned)
            ok = turn_normals(polygons, &polygons->faces.items[i], first_made);
    free(normals.entries);
    return ok;
}
