/* Normals and tangents that a file lacks. Tangents follow Mikkelsen, "Simulation of Wrinkled Surfaces Revisited"
 * (2008), as glTF asks: normal maps are baked against them. */
#include "asset/geometry/build.h"

#include <string.h>

/* A triangle takes dozens of vector operations, and calling those of math.h would cost more than they do. */
static cd_vec3 minus(cd_vec3 a, cd_vec3 b) {
    return (cd_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static cd_vec3 times(cd_vec3 v, double factor) {
    return (cd_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static double dot(cd_vec3 a, cd_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline cd_vec3 unit(cd_vec3 v) {
    double length = sqrt(dot(v, v));
    return length > 0 ? times(v, 1 / length) : v;
}

static void accumulate(float *floats, cd_vec3 v) {
    cd_vec3_store(floats, (cd_vec3){floats[0] + v.x, floats[1] + v.y, floats[2] + v.z});
}

static cd_vec3 edge(const cd_surface *surface, uint32_t from, uint32_t to) {
    return minus(cd_vec3_at(surface->positions, to), cd_vec3_at(surface->positions, from));
}

static cd_vec3 face_normal(const cd_surface *surface, size_t triangle) {
    const uint32_t *v = &surface->indices[3 * triangle];
    return unit(cd_vec3_cross(edge(surface, v[0], v[1]), edge(surface, v[0], v[2])));
}

static bool is_direction(const float *v) {
    float size = fabsf(v[0]) + fabsf(v[1]) + fabsf(v[2]);
    return size > 1e-20f && size < INFINITY;
}

bool cd_surface_mend_normals(cd_surface *surface) {
    const float *given = surface->normals;
    size_t sound = 0;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        sound += is_direction(&given[3 * vertex]);
    if (sound == 0)
        surface->normals = NULL;
    if (sound == 0 || sound == surface->vertex_count)
        return true;
    float *normals = cd_arena_allocate(&surface->arena, surface->vertex_count, 12);
    if (!normals)
        return false;
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        size_t at = 3 * (size_t)surface->indices[corner];
        if (is_direction(&given[at]))
            memcpy(&normals[at], &given[at], 12);
        else
            accumulate(&normals[at], face_normal(surface, corner / 3));
    }
    surface->normals = normals;
    return true;
}

static void *gather(cd_arena *arena, const void *items, size_t size, const uint32_t *picks, size_t count) {
    char *gathered = cd_arena_allocate(arena, count, size);
    for (size_t i = 0; gathered && i < count; i++)
        memcpy(gathered + i * size, (const char *)items + picks[i] * size, size);
    return gathered;
}

/* Each corner becomes a vertex, and those of one vertex and one plane are joined again. */
static bool add_flat_normals(cd_surface *surface) {
    uint32_t corners = 3 * surface->triangle_count;
    float *normals = cd_arena_allocate(&surface->arena, corners, 12);
    if (!normals)
        return false;
    for (size_t corner = 0; corner < corners; corner++)
        cd_vec3_store(&normals[3 * corner], face_normal(surface, corner / 3));
    surface->normals = normals;
    surface->vertex_count = corners;
    surface->originals = surface->indices;
    surface->positions = gather(&surface->arena, surface->positions, 12, surface->originals, corners);
    surface->indices = cd_weld(&surface->arena, corners, (cd_stream[]){{surface->originals, 4}, {normals, 12}}, 2);
    return surface->positions && surface->indices;
}

/* Which way a triangle's texture is wound. */
enum {
    UPRIGHT,
    MIRRORED,
    EITHER
};

typedef struct tangent_sums {
    const float *uvs;       /* one a vertex, or NULL */
    const uint32_t *groups; /* the first vertex of the same position, normal and UV */
    float (*sums)[2][3];    /* [group][UPRIGHT or MIRRORED] */
    uint8_t *sides;         /* one a triangle */
} tangent_sums;

static cd_vec3 in_plane(cd_vec3 v, cd_vec3 normal) {
    return minus(v, times(normal, dot(normal, v)));
}

double cd_triangle_find_tangents(const cd_corner corners[3], cd_corner_tangent tangents[3]) {
    const cd_corner *a = &corners[0], *b = &corners[1], *c = &corners[2];
    double area = (b->u - a->u) * (c->v - a->v) - (c->u - a->u) * (b->v - a->v);
    if (area == 0 || !isfinite(area))
        return 0;
    cd_vec3 along_u = minus(times(minus(b->position, a->position), (c->v - a->v) / area),
                            times(minus(c->position, a->position), (b->v - a->v) / area));
    for (int i = 0; i < 3; i++) {
        cd_vec3 normal = unit(corners[i].normal), sides[2];
        for (int k = 0; k < 2; k++)
            sides[k] = unit(in_plane(minus(corners[(i + 1 + k) % 3].position, corners[i].position), normal));
        double cosine = dot(sides[0], sides[1]);
        tangents[i] = (cd_corner_tangent){in_plane(along_u, normal), acosf((float)CD_MAX(-1, CD_MIN(cosine, 1)))};
    }
    return area;
}

/* Adds the direction in which u grows to each corner's sum, weighted by the corner's angle. Gives the side. */
static uint8_t add_triangle(const cd_surface *surface, const tangent_sums *work, const uint32_t *v) {
    if (!work->uvs)
        return EITHER;
    cd_corner corners[3];
    cd_corner_tangent tangents[3] = {0};
    for (int i = 0; i < 3; i++)
        corners[i] = (cd_corner){cd_vec3_at(surface->positions, v[i]), cd_vec3_at(surface->normals, v[i]),
                                 work->uvs[2 * (size_t)v[i]], work->uvs[2 * (size_t)v[i] + 1]};
    double area = cd_triangle_find_tangents(corners, tangents);
    if (area == 0)
        return EITHER;
    uint8_t side = area < 0 ? UPRIGHT : MIRRORED; /* glTF's v runs down the image, and a normal map's +Y up */
    for (int i = 0; i < 3; i++)
        accumulate(work->sums[work->groups[v[i]]][side], times(unit(tangents[i].along_u), tangents[i].angle));
    return side;
}

/* Makes a vertex for each pair of an old vertex and a side that some corner uses. */
static bool split_by_side(cd_surface *surface, const tangent_sums *work) {
    cd_arena *arena = &surface->arena;
    size_t corners = 3 * (size_t)surface->triangle_count, most = CD_MIN(corners, 2 * (size_t)surface->vertex_count);
    uint32_t (*numbers)[2] = cd_arena_allocate(arena, surface->vertex_count, sizeof *numbers); /* plus one */
    uint32_t *indices = cd_arena_allocate(arena, corners, 4), *picks = cd_arena_allocate(arena, most, 4);
    float *tangents = cd_arena_allocate(arena, most, 16);
    if (!numbers || !indices || !picks || !tangents)
        return false;
    uint32_t count = 0;
    for (size_t corner = 0; corner < corners; corner++) {
        uint32_t vertex = surface->indices[corner];
        float (*sums)[3] = work->sums[work->groups[vertex]];
        uint8_t side = work->sides[corner / 3];
        if (side == EITHER)
            side = !is_direction(sums[UPRIGHT]) && is_direction(sums[MIRRORED]) ? MIRRORED : UPRIGHT;
        if (!numbers[vertex][side]) {
            memcpy(&tangents[4 * (size_t)count], sums[side], 12);
            tangents[4 * (size_t)count + 3] = side == UPRIGHT ? 1 : -1;
            picks[count] = vertex;
            numbers[vertex][side] = ++count;
        }
        indices[corner] = numbers[vertex][side] - 1;
    }
    surface->vertex_count = count;
    surface->indices = indices;
    surface->tangents = tangents;
    surface->positions = gather(arena, surface->positions, 12, picks, count);
    surface->normals = gather(arena, surface->normals, 12, picks, count);
    surface->originals = surface->originals ? gather(arena, surface->originals, 4, picks, count) : picks;
    return surface->positions && surface->normals && surface->originals;
}

bool cd_surface_add_tangents(cd_surface *surface) {
    if (!surface->normals && !add_flat_normals(surface))
        return false;
    cd_arena *arena = &surface->arena;
    tangent_sums work = {.uvs = surface->source->uvs[surface->source->tangent_uv_set]};
    if (work.uvs && surface->originals) {
        work.uvs = gather(arena, work.uvs, 8, surface->originals, surface->vertex_count);
        if (!work.uvs)
            return false;
    }
    const cd_stream identity[] = {{surface->positions, 12}, {surface->normals, 12}, {work.uvs, 8}};
    work.groups = cd_weld(arena, surface->vertex_count, identity, CD_COUNT_OF(identity));
    work.sums = cd_arena_allocate(arena, surface->vertex_count, sizeof *work.sums);
    work.sides = cd_arena_allocate(arena, surface->triangle_count, 1);
    if (!work.groups || !work.sums || !work.sides)
        return false;
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++)
        work.sides[triangle] = add_triangle(surface, &work, &surface->indices[3 * triangle]);
    return split_by_side(surface, &work);
}
