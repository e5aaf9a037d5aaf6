/* Geomview's Object File Format, as text: [ST][C][N][4]OFF, the counts, and then a line for each vertex and face. */
#include "asset/polygons/polygons.h"

#include <string.h>

#define MOST_VALUES 13 /* of a vertex: a homogeneous position, a normal, a colour and texture coordinates */

typedef struct parsing {
    cd_reader *reader;
    cd_polygons *polygons;
    cd_scanner text;
    bool has_uvs, has_colors, has_normals, is_homogeneous;
} parsing;

static bool take(cd_scanner *text, const char *letters) {
    bool found = cd_text_begins_in_any_case(text->at, letters);
    text->at += found ? strlen(letters) : 0;
    return found;
}

/* ModelNet's files have the first count right after the keyword. */
static bool read_keyword(parsing *p) {
    cd_scanner_find_word(&p->text);
    p->has_uvs = take(&p->text, "st");
    p->has_normals = take(&p->text, "n");
    p->has_colors = take(&p->text, "c");
    p->has_normals |= take(&p->text, "n");
    p->is_homogeneous = take(&p->text, "4");
    return take(&p->text, "off") && (cd_ends_word(*p->text.at) || cd_is_digit(*p->text.at));
}

bool cd_off_has_keyword(const cd_bytes *content) {
    return read_keyword(&(parsing){.text = cd_scanner_begin(content)});
}

/* A whole number below `limit`, on this line or a later one. */
static bool read_whole(parsing *p, const char *noun, size_t limit, uint32_t *value) {
    double number;
    cd_scanner_find_word(&p->text);
    if (!cd_scanner_read_number(&p->text, &number))
        return cd_scanner_expect(&p->text, noun, p->reader->error);
    if (!(number >= 0 && number < (double)limit && number == floor(number)))
        return cd_scanner_fail(&p->text, p->reader->error, "%.10g is out of range for %s, which must be below %zu",
                               number, noun, limit);
    *value = (uint32_t)number;
    return true;
}

static bool read_vertex(parsing *p) {
    cd_polygons *polygons = p->polygons;
    double v[MOST_VALUES];
    cd_scanner_find_word(&p->text);
    size_t count = cd_scanner_read_numbers(&p->text, v, MOST_VALUES);
    size_t normal = 3 + p->is_homogeneous, color = normal + (p->has_normals ? 3 : 0), uvs = p->has_uvs ? 2 : 0;
    if (count < color + uvs)
        return cd_scanner_expect(&p->text, "a vertex's coordinate", p->reader->error);
    size_t channels = count - color - uvs;
    const double *n = &v[normal], *c = &v[color];
    cd_color rgb = channels >= 3 ? (cd_color){(float)c[0], (float)c[1], (float)c[2]} : (cd_color){NAN};
    cd_scanner_next_line(&p->text);
    return (cd_array_push(&polygons->positions,
                          cd_vec3_scale((cd_vec3){v[0], v[1], v[2]}, p->is_homogeneous ? 1 / v[3] : 1)) &&
            (!p->has_normals ||
             cd_array_push(&polygons->normals, (cd_float3){(float)n[0], (float)n[1], (float)n[2]})) &&
            (!uvs || cd_array_push(&polygons->uvs, (cd_float2){(float)v[count - 2], (float)(1 - v[count - 1])})) &&
            (!p->has_colors || (cd_array_push(&polygons->colors, rgb) &&
                                cd_array_push(&polygons->alphas, channels >= 4 ? (float)c[3] : NAN)))) ||
           cd_fail_memory(p->reader->error);
}

/* A single number would be a place in Geomview's colour map, which no file holds. */
static bool read_face_color(parsing *p) {
    cd_polygons *polygons = p->polygons;
    double c[4];
    size_t channels = cd_scanner_read_numbers(&p->text, c, 4);
    while (channels >= 3 && polygons->face_colors.count < polygons->faces.count) {
        bool own = polygons->face_colors.count + 1 == polygons->faces.count;
        cd_color rgb = own ? (cd_color){(float)c[0], (float)c[1], (float)c[2]} : (cd_color){NAN};
        if (!cd_array_push(&polygons->face_colors, rgb) ||
            !cd_array_push(&polygons->face_alphas, own && channels == 4 ? (float)c[3] : NAN))
            return cd_fail_memory(p->reader->error);
    }
    return true;
}

static bool read_face(parsing *p) {
    cd_polygons *polygons = p->polygons;
    uint32_t count = 0;
    if (!read_whole(p, "a count of corners", CD_PLAIN_MAX_CORNERS, &count))
        return false;
    cd_face face = {(uint32_t)polygons->corners.count, .material = CD_NONE,
                    .topology = count == 1   ? CD_GEOMETRY_POINTS
                                : count == 2 ? CD_GEOMETRY_LINES
                                             : CD_GEOMETRY_TRIANGLES};
    for (uint32_t i = 0, index = 0; i < count; i++) {
        if (!read_whole(p, "a vertex index", polygons->positions.count, &index))
            return false;
        cd_corner corner = {index, p->has_uvs ? index : CD_NONE, p->has_normals ? index : CD_NONE};
        if (!cd_array_push(&polygons->corners, corner))
            return cd_fail_memory(p->reader->error);
    }
    bool ok = cd_polygons_add_face(p->reader, polygons, face) && (count == 0 || read_face_color(p));
    cd_scanner_next_line(&p->text);
    return ok;
}

bool cd_off_parse(cd_reader *reader, const cd_bytes *content, cd_polygons *polygons) {
    parsing p = {reader, polygons, cd_scanner_begin(content)};
    if (!read_keyword(&p)) /* it is optional */
        p = (parsing){reader, polygons, cd_scanner_begin(content)};
    cd_scanner after = p.text;
    if (cd_word_is(cd_scanner_read_word(&after), "binary"))
        return cd_fail(reader->error, CD_ERROR_UNSUPPORTED, "it is binary OFF; only OFF as text can be read");
    uint32_t vertices = 0, faces = 0;
    bool ok = read_whole(&p, "a count of vertices", CD_PLAIN_MAX_CORNERS, &vertices) &&
              read_whole(&p, "a count of faces", CD_PLAIN_MAX_CORNERS, &faces);
    cd_scanner_next_line(&p.text);
    for (uint32_t i = 0; ok && i < vertices + faces; i++)
        ok = (i < vertices ? read_vertex(&p) : read_face(&p)) && (i % 65536 != 0 || cd_reader_go_on(reader));
    cd_polygons_drop_unpainted_faces(polygons);
    return ok;
}
