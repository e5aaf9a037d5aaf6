/* The vertices and triangles of one object, with their properties or a slicer's paint. */
#include "asset/3mf/3mf.h"

#include <string.h>

#define DEEPEST_PAINT 64 /* splits of one triangle */

typedef struct parsing {
    cd_3mf *file;
    cd_polygons *polygons;
    uint32_t group, index;                  /* the object's property */
    uint32_t first_vertex, vertex_count;    /* those that are added for colours and paint follow them */
    uint32_t triangle_count;                /* so far */
    const cd_3mf_settings *volume, *beyond; /* those that are still to come */
    cd_xml_text paint;                      /* what is left of the triangle's */
} parsing;

static bool add_position(parsing *p, cd_vec3 position, cd_color color, uint32_t *index) {
    cd_polygons *polygons = p->polygons;
    if (polygons->positions.count >= CD_PLAIN_MAX_CORNERS)
        return cd_fail(p->file->reader->error, CD_ERROR_LIMIT, "it has more than the limit of %u vertices",
                       CD_PLAIN_MAX_CORNERS);
    *index = (uint32_t)polygons->positions.count;
    bool ok = cd_array_push(&polygons->positions, position);
    while (ok && (polygons->colors.count || !isnan(color.r)) && polygons->colors.count <= *index)
        ok = cd_array_push(&polygons->colors, polygons->colors.count == *index ? color : (cd_color){NAN});
    return cd_3mf_check_memory(p->file, ok);
}

static bool read_vertex(parsing *p) {
    cd_vec3 at;
    uint32_t index;
    if (cd_3mf_get_numbers(p->file, "x", &at.x, 1) != 1 || cd_3mf_get_numbers(p->file, "y", &at.y, 1) != 1 ||
        cd_3mf_get_numbers(p->file, "z", &at.z, 1) != 1)
        return cd_3mf_fail(p->file, "a vertex needs a number for each of x, y and z");
    if (p->triangle_count > 0)
        return cd_3mf_fail(p->file, "a vertex follows its mesh's triangles");
    p->vertex_count++;
    return add_position(p, at, (cd_color){NAN}, &index);
}

/* `uvs` may be NULL. */
static bool add_face(parsing *p, const uint32_t vertices[3], const uint32_t *uvs, uint32_t material) {
    cd_polygons *polygons = p->polygons;
    cd_face face = {(uint32_t)polygons->corners.count, .object = (uint32_t)polygons->objects.count - 1,
                    .material = material};
    for (int i = 0; i < 3; i++)
        if (!cd_array_push(&polygons->corners, (cd_corner){vertices[i], uvs ? uvs[i] : CD_NONE, CD_NONE}))
            return cd_3mf_check_memory(p->file, false);
    return cd_polygons_add_face(p->file->reader, polygons, face);
}

/* A corner with a colour gets a vertex of its own, which building welds again. */
static bool add_with_properties(parsing *p, uint32_t vertices[3], const cd_3mf_property *first, uint32_t group) {
    static const char *const names[] = {"p1", "p2", "p3"};
    uint32_t uvs[3];
    for (int i = 0; i < 3; i++) {
        uint32_t index = i > 0 ? cd_3mf_get_index(p->file, names[i], CD_NONE) : CD_NONE;
        const cd_3mf_property *own = index == CD_NONE ? NULL : cd_3mf_get_property(p->file, group, index);
        own = own && own->material == first->material ? own : first;
        uvs[i] = own->uv;
        if (!isnan(own->color.r) &&
            !add_position(p, p->polygons->positions.items[vertices[i]], own->color, &vertices[i]))
            return false;
    }
    p->polygons->unshared |= !isnan(first->color.r);
    return add_face(p, vertices, first->uv == CD_NONE ? NULL : uvs, first->material);
}

/* Paint is read from its last hexadecimal digit to its first. */
static uint32_t take_digit(parsing *p) {
    int digit = p->paint.size ? cd_text_lower(p->paint.text[--p->paint.size]) : '0';
    return (uint32_t)(digit >= 'a' ? digit - 'a' + 10 : digit - '0') & 15;
}

/* A digit's low two bits count the sides that are halved. With none, its high bits give a filament, and 3 means that
 * further digits add to it. Else they give the corner that the split starts from, and its pieces follow, last first. */
static bool add_painted(parsing *p, const uint32_t vertices[3], uint32_t material, int depth) {
    /* 0 to 2 are the corners, and 3 to 5 the middles of the sides that start at them. */
    static const uint8_t pieces[3][4][3] = {
        {{0, 1, 4}, {4, 2, 0}}, {{0, 3, 5}, {3, 1, 5}, {1, 2, 5}}, {{0, 3, 5}, {3, 1, 4}, {4, 2, 5}, {3, 4, 5}}};
    uint32_t digit = take_digit(p), halved = digit & 3, high = digit >> 2, points[6];
    if (halved == 0) {
        for (uint32_t more = high == 3 ? 15 : 0; more == 15; high += more)
            more = take_digit(p);
        return add_face(p, vertices, NULL, cd_3mf_get_filament(p->file, high, material));
    }
    if (depth == DEEPEST_PAINT)
        return cd_3mf_fail(p->file, "a triangle's paint splits it more than the limit of %d times", DEEPEST_PAINT);
    for (uint32_t i = 0; i < 3; i++)
        points[i] = vertices[(high + i) % 3];
    for (int i = 0; i < 3; i++) {
        const cd_vec3 *positions = p->polygons->positions.items;
        cd_vec3 middle = cd_vec3_scale(cd_vec3_add(positions[points[i]], positions[points[(i + 1) % 3]]), 0.5);
        if (!add_position(p, middle, (cd_color){NAN}, &points[3 + i]))
            return false;
    }
    for (uint32_t i = halved + 1; i-- > 0;) {
        const uint8_t *piece = pieces[halved - 1][i];
        if (!add_painted(p, (uint32_t[]){points[piece[0]], points[piece[1]], points[piece[2]]}, material, depth + 1))
            return false;
    }
    return true;
}

/* Of the triangle at hand, or NULL. */
static const cd_3mf_settings *find_volume(parsing *p) {
    while (p->volume != p->beyond && p->volume->last_triangle < p->triangle_count)
        p->volume++;
    return p->volume != p->beyond && p->volume->first_triangle <= p->triangle_count ? p->volume : NULL;
}

static bool read_triangle(parsing *p) {
    static const char *const names[] = {"v1", "v2", "v3"};
    cd_3mf *file = p->file;
    uint32_t vertices[3];
    for (int i = 0; i < 3; i++) {
        uint32_t index = cd_3mf_get_index(file, names[i], CD_NONE);
        if (index >= p->vertex_count)
            return cd_3mf_fail(file, "a triangle's vertex index %s is missing or out of range: there are only %u",
                               names[i], p->vertex_count);
        vertices[i] = p->first_vertex + index;
    }
    const cd_3mf_settings *volume = find_volume(p);
    if (++p->triangle_count % 65536 == 0 && !cd_reader_go_on(file->reader))
        return false;
    if (volume && volume->is_modifier)
        return true;
    uint32_t material = cd_3mf_get_filament(file, volume ? volume->filament : 0, file->plain);
    p->paint = cd_xml_get(&file->xml, "paint_color");
    p->paint = p->paint.size ? p->paint : cd_xml_get(&file->xml, "mmu_segmentation");
    if (p->paint.size && file->filaments.count)
        return add_painted(p, vertices, material, 0);
    uint32_t group = cd_3mf_get_index(file, "pid", p->group);
    uint32_t index = cd_3mf_get_index(file, "p1", group == p->group ? p->index : 0);
    const cd_3mf_property *first = group == CD_NONE ? NULL : cd_3mf_get_property(file, group, index);
    return first ? add_with_properties(p, vertices, first, group) : add_face(p, vertices, NULL, material);
}

bool cd_3mf_read_mesh(cd_3mf *file, const cd_3mf_resource *object, uint32_t group, uint32_t index) {
    cd_xml *xml = &file->xml;
    parsing p = {file, &file->polygons, group, index, (uint32_t)file->polygons.positions.count};
    if (object->settings != CD_NONE) {
        p.volume = &file->settings.items[object->settings] + 1;
        p.beyond = p.volume + file->settings.items[object->settings].volume_count;
    }
    bool ok = cd_3mf_check_memory(file, cd_array_push(&file->polygons.objects, object->name));
    for (size_t depth = xml->depth; ok && cd_xml_next(xml, depth);) {
        if (cd_xml_is(xml, "triangle"))
            ok = read_triangle(&p);
        else if (cd_xml_is(xml, "vertex"))
            ok = read_vertex(&p);
        else if (cd_xml_is(xml, "beamlattice"))
            ok = cd_reader_warn(file->reader, "the beam lattice of the object \"%s\" is left out", object->name);
    }
    return ok;
}
