/* The data of a PLY file: vertices, faces, strips and edges. Other elements and properties are passed over. */
#include "asset/ply/ply.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPLAT_SCALE 0.28209479 /* the constant spherical harmonic, 1 / (2 sqrt(pi)) */

typedef CD_ARRAY(double) number_list;

typedef struct parsing {
    cd_reader *reader;
    cd_polygons *polygons;
    cd_scanner text;
    cd_ply_header header;
    const cd_ply_element *vertices;
    size_t vertex_uv_count; /* those that follow belong to corners */
    bool has_counted_lines, has_line_per_record;
    cd_scanner data; /* where the records start */

    /* The record at hand. */
    const cd_ply_element *element;
    size_t record;
    double values[CD_PLY_ROLE_COUNT];
    number_list indices, uvs, other;
} parsing;

static inline double decode(const char *bytes, cd_ply_type type, bool big_endian) {
    union {
        char bytes[8];
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        int64_t int64;
        float single;
        double twice;
    } value = {0};
    size_t size = cd_ply_type_get_size(type);
    if (size == 4 && !big_endian)
        memcpy(value.bytes, bytes, 4);
    else
        for (size_t i = 0; i < size; i++)
            value.bytes[i] = bytes[big_endian ? size - 1 - i : i];
    switch (type) {
    case CD_PLY_INT8:
        return value.int8;
    case CD_PLY_UINT8:
        return value.uint8;
    case CD_PLY_INT16:
        return value.int16;
    case CD_PLY_UINT16:
        return value.uint16;
    case CD_PLY_INT32:
        return value.int32;
    case CD_PLY_UINT32:
        return value.uint32;
    case CD_PLY_FLOAT:
        return value.single;
    case CD_PLY_DOUBLE:
        return value.twice;
    default:
        return (double)value.int64;
    }
}

static bool fail_short(const parsing *p) {
    return cd_fail(p->reader->error, CD_ERROR_FORMAT, "it is cut short in %.*s %zu of a count of %zu",
                   CD_SHOW(p->element->name), p->record, p->element->count);
}

static inline bool read_value(parsing *p, cd_ply_type type, double *value) {
    if (!p->header.binary) {
        if (cd_scanner_read_number(&p->text, value))
            return true;
        if (!cd_scanner_find_word(&p->text))
            return fail_short(p);
        return cd_scanner_read_number(&p->text, value) || cd_scanner_expect(&p->text, "a number", p->reader->error);
    }
    if ((size_t)(p->text.end - p->text.at) < cd_ply_type_get_size(type))
        return fail_short(p);
    *value = decode(p->text.at, type, p->header.big_endian);
    p->text.at += cd_ply_type_get_size(type);
    return true;
}

static bool read_list(parsing *p, const cd_ply_property *property, double length) {
    number_list *list = property->role == CD_PLY_INDICES ? &p->indices : property->role ? &p->uvs : &p->other;
    if (!(length >= 0 && length <= (double)(p->text.end - p->text.at)))
        return cd_fail(p->reader->error, CD_ERROR_FORMAT,
                       "%.*s %zu has a list of length %g, which is negative or reaches past the end",
                       CD_SHOW(p->element->name), p->record, length);
    list->count = 0;
    for (size_t i = 0; i < (size_t)length; i++) {
        double value;
        if (!read_value(p, property->type, &value))
            return false;
        if (!cd_array_push(list, value))
            return cd_fail_memory(p->reader->error);
    }
    return true;
}

/* What follows a record on its line is the next record, unless the text has a line for each. Some writers add values
 * that their header does not name, such as a face's colour. */
static void skip_surplus(parsing *p) {
    if (!p->has_counted_lines) {
        size_t lines = 0, records = 0;
        for (cd_scanner text = p->data; cd_scanner_find_word(&text); cd_scanner_next_line(&text))
            lines++;
        for (size_t i = 0; i < p->header.elements.count; i++)
            records += p->header.elements.items[i].property_count ? p->header.elements.items[i].count : 0;
        p->has_counted_lines = true;
        p->has_line_per_record = lines >= records;
    }
    if (p->has_line_per_record)
        cd_scanner_next_line(&p->text);
}

static bool read_record(parsing *p) {
    const cd_ply_property *property = &p->header.properties.items[p->element->first_property];
    for (const cd_ply_property *end = property + p->element->property_count; property < end; property++) {
        double *value = &p->values[property->role];
        if (!read_value(p, property->count_type ? property->count_type : property->type, value) ||
            (property->count_type && !read_list(p, property, *value)))
            return false;
    }
    if (!p->header.binary && cd_scanner_has_word(&p->text))
        skip_surplus(p);
    return true;
}

static bool is_splat(const cd_ply_element *element) {
    return element->types[CD_PLY_SPLAT] && element->types[CD_PLY_OPACITY];
}

static bool has_color(const cd_ply_element *element) {
    return element->types[CD_PLY_RED] || element->types[CD_PLY_SPLAT];
}

static float get_fraction(cd_ply_type type, double value) {
    if (type == CD_PLY_INT8 && value < 0)
        value += 256;
    return (float)(type == CD_PLY_FLOAT || type == CD_PLY_DOUBLE ? value
                                                                 : value / (type == CD_PLY_UINT16 ? 65535 : 255));
}

static float get_channel(const parsing *p, int channel) {
    cd_ply_type type = p->element->types[CD_PLY_RED];
    return type ? get_fraction(type, p->values[CD_PLY_RED + channel])
                : (float)fmin(0.5 + SPLAT_SCALE * p->values[CD_PLY_SPLAT + channel], 1);
}

static float get_alpha(const parsing *p) {
    cd_ply_type type = p->element->types[CD_PLY_ALPHA];
    if (is_splat(p->element))
        return (float)(1 / (1 + exp(-p->values[CD_PLY_OPACITY])));
    return type ? get_fraction(type, p->values[CD_PLY_ALPHA]) : NAN;
}

static cd_color get_color(const parsing *p) {
    return (cd_color){get_channel(p, 0), get_channel(p, 1), get_channel(p, 2)};
}

static bool add_vertex(parsing *p) {
    cd_polygons *polygons = p->polygons;
    const double *at = &p->values[CD_PLY_X], *n = &p->values[CD_PLY_NX], *uv = &p->values[CD_PLY_U];
    polygons->positions.items[p->record] = (cd_vec3){at[0], at[1], at[2]};
    if (polygons->normals.count)
        polygons->normals.items[p->record] = (cd_float3){(float)n[0], (float)n[1], (float)n[2]};
    if (polygons->colors.count)
        polygons->colors.items[p->record] = get_color(p);
    if (polygons->alphas.count)
        polygons->alphas.items[p->record] = get_alpha(p);
    if (p->vertex_uv_count)
        polygons->uvs.items[p->record] = (cd_float2){(float)uv[0], (float)(1 - uv[1])};
    return true;
}

/* `uvs` has a pair for each corner, or is NULL. */
static bool add_face(parsing *p, cd_geometry_kind topology, const double *indices, size_t count, const double *uvs) {
    cd_polygons *polygons = p->polygons;
    double texture = p->values[CD_PLY_TEXTURE];
    bool textured = (uvs || p->vertex_uv_count) && texture >= 0 && texture < (double)p->reader->model->materials.count;
    cd_face face = {(uint32_t)polygons->corners.count, .material = textured ? (uint32_t)texture : CD_NONE,
                    .topology = topology};
    for (size_t i = 0; i < count; i++) {
        if (!(indices[i] >= 0 && indices[i] < (double)polygons->positions.count))
            return cd_fail(p->reader->error, CD_ERROR_FORMAT,
                           "%.*s %zu has the vertex index %.0f, which is out of range: there are only %zu",
                           CD_SHOW(p->element->name), p->record, indices[i], polygons->positions.count);
        uint32_t index = (uint32_t)indices[i];
        uint32_t uv = uvs ? (uint32_t)polygons->uvs.count : p->vertex_uv_count ? index : CD_NONE;
        if (!cd_array_push(&polygons->corners, (cd_corner){index, uv, polygons->normals.count ? index : CD_NONE}) ||
            (uvs && !cd_array_push(&polygons->uvs, (cd_float2){(float)uvs[2 * i], (float)(1 - uvs[2 * i + 1])})))
            return cd_fail_memory(p->reader->error);
    }
    if (!cd_polygons_add_face(p->reader, polygons, face))
        return false;
    while ((has_color(p->element) || polygons->face_colors.count) &&
           polygons->face_colors.count < polygons->faces.count) {
        bool own = has_color(p->element) && polygons->face_colors.count + 1 == polygons->faces.count;
        if (!cd_array_push(&polygons->face_colors, own ? get_color(p) : (cd_color){NAN}) ||
            !cd_array_push(&polygons->face_alphas, own ? get_alpha(p) : NAN))
            return cd_fail_memory(p->reader->error);
    }
    return true;
}

static bool add_polygon(parsing *p) {
    size_t count = p->indices.count;
    return add_face(p, count == 2 ? CD_GEOMETRY_LINES : CD_GEOMETRY_TRIANGLES, p->indices.items, count,
                    p->uvs.count == 2 * count ? p->uvs.items : NULL);
}

static bool add_edge(parsing *p) {
    return add_face(p, CD_GEOMETRY_LINES, &p->values[CD_PLY_END], 2, NULL);
}

/* A negative index starts a new strip. */
static bool add_strips(parsing *p) {
    const double *at = p->indices.items;
    for (size_t i = 0, length = 0; i < p->indices.count; i++) {
        length = at[i] < 0 ? 0 : length + 1;
        if (length >= 3 && !add_face(p, CD_GEOMETRY_TRIANGLES,
                                     (double[]){at[i - 1 - length % 2], at[i - 2 + length % 2], at[i]}, 3, NULL))
            return false;
    }
    return true;
}

static bool read_element(parsing *p, const cd_ply_element *element) {
    bool (*add)(parsing *) = NULL;
    if (element == p->vertices)
        add = add_vertex;
    else if (cd_word_is(element->name, "face") && element->types[CD_PLY_INDICES])
        add = add_polygon;
    else if (cd_word_is(element->name, "tristrips") && element->types[CD_PLY_INDICES])
        add = add_strips;
    else if (cd_word_is(element->name, "edge") && element->types[CD_PLY_END] && element->types[CD_PLY_END + 1])
        add = add_edge;
    else if (cd_word_is(element->name, "face") && element->count > 0)
        return cd_fail(p->reader->error, CD_ERROR_FORMAT, "its faces have no list of vertex_indices");
    p->element = element;
    p->uvs.count = 0;
    memset(p->values, 0, sizeof p->values);
    for (p->record = 0; element->property_count > 0 && p->record < element->count; p->record++)
        if (!read_record(p) || (add && !add(p)) || (p->record % 65536 == 0 && !cd_reader_go_on(p->reader)))
            return false;
    return true;
}

/* Faces may come first, so room for the vertices is made at once. */
static bool prepare_vertices(parsing *p) {
    for (size_t i = 0; !p->vertices && i < p->header.elements.count; i++)
        if (cd_word_is(p->header.elements.items[i].name, "vertex"))
            p->vertices = &p->header.elements.items[i];
    const cd_ply_element *element = p->vertices;
    if (element && !element->types[CD_PLY_X] && cd_word_is(p->header.elements.items[0].name, "chunk"))
        return cd_fail(p->reader->error, CD_ERROR_UNSUPPORTED,
                       "it holds compressed Gaussian splats; export it from SuperSplat as plain PLY");
    if (!element || !element->types[CD_PLY_X] || !element->types[CD_PLY_X + 1])
        return cd_fail(p->reader->error, CD_ERROR_FORMAT,
                       "its header has no vertex element with the properties x and y");
    if (element->count > CD_PLAIN_MAX_CORNERS)
        return cd_fail(p->reader->error, CD_ERROR_LIMIT, "it has more than the limit of %u vertices",
                       CD_PLAIN_MAX_CORNERS);
    cd_polygons *polygons = p->polygons;
    p->vertex_uv_count = element->types[CD_PLY_U] && element->types[CD_PLY_U + 1] ? element->count : 0;
    return (cd_array_resize(&polygons->positions, element->count) &&
            cd_array_resize(&polygons->uvs, p->vertex_uv_count) &&
            cd_array_resize(&polygons->normals, element->types[CD_PLY_NX] ? element->count : 0) &&
            cd_array_resize(&polygons->alphas, is_splat(element) || (has_color(element) && element->types[CD_PLY_ALPHA])
                                                   ? element->count
                                                   : 0) &&
            cd_array_resize(&polygons->colors, has_color(element) ? element->count : 0)) ||
           cd_fail_memory(p->reader->error);
}

bool cd_ply_parse(cd_reader *reader, const cd_bytes *content, cd_polygons *polygons) {
    parsing p = {reader, polygons, cd_scanner_begin(content)};
    bool ok = cd_ply_read_header(reader, &p.text, &p.header) && prepare_vertices(&p);
    p.data = p.text;
    if (ok && p.vertices->types[CD_PLY_SPLAT])
        ok = cd_reader_warn(reader, "its Gaussian splats are shown as points, with their base colour and opacity");
    for (size_t i = 0; ok && i < p.header.elements.count; i++)
        ok = read_element(&p, &p.header.elements.items[i]);
    if (ok && !p.header.binary && cd_scanner_find_word(&p.text))
        ok = cd_reader_warn(reader, "it holds more data than its header counts, which is left out");
    cd_polygons_drop_unpainted_faces(polygons);
    free(p.header.elements.items);
    free(p.header.properties.items);
    free(p.indices.items);
    free(p.uvs.items);
    free(p.other.items);
    return ok;
}
