/* Wavefront OBJ: polygons, lines and points, with the common extension of colours after a position. */
#include "asset/polygons/polygons.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_LIBRARIES 256 /* each is read whole, and the same one may go by many names */

#define MOST_PADDING 8 /* bytes from a zero on; a download that broke off leaves more */

/* An index may name what a later line defines, so the highest of each kind is checked at the end. */
typedef struct highest {
    uint64_t number;
    const char *at;
} highest;

typedef struct parsing {
    cd_reader *reader;
    cd_polygons *polygons;
    cd_scanner text;
    cd_face face; /* the state that the next one takes */
    cd_word object, group;
    bool regrouped, has_curves, uses_materials;
    bool from_blender;                       /* which writes no usemtl for an object that has no material */
    json_t *objects, *materials, *libraries; /* by name */
    size_t library_count;
    size_t next_painted; /* the position that polypaint colours next */
    bool after_face;     /* no position has come since one */
    highest highest[3];
} parsing;

static bool read_position(parsing *p) {
    cd_polygons *polygons = p->polygons;
    double v[7];
    size_t count = cd_scanner_read_numbers(&p->text, v, 7);
    if (count < 3)
        return cd_scanner_expect(&p->text, "a vertex's coordinate", p->reader->error);
    p->next_painted = p->after_face ? polygons->positions.count : p->next_painted;
    p->after_face = false;
    while (count >= 6 && polygons->colors.count <= polygons->positions.count)
        if (!cd_array_push(&polygons->colors, (cd_color){NAN}))
            return cd_fail_memory(p->reader->error);
    if (count >= 6)
        polygons->colors.items[polygons->positions.count] = (cd_color){(float)v[3], (float)v[4], (float)v[5]};
    while (count == 7 && polygons->alphas.count <= polygons->positions.count)
        if (!cd_array_push(&polygons->alphas, NAN))
            return cd_fail_memory(p->reader->error);
    if (count == 7)
        polygons->alphas.items[polygons->positions.count] = (float)v[6];
    return cd_array_push(&polygons->positions, (cd_vec3){v[0], v[1], v[2]}) || cd_fail_memory(p->reader->error);
}

/* ZBrush follows each run of positions with comments that hold MMRRGGBB for each: a mask and a colour. */
static bool read_polypaint(parsing *p) {
    static const char mark[] = "#MRGB ";
    cd_polygons *polygons = p->polygons;
    if (strncmp(p->text.at, mark, strlen(mark)) != 0)
        return true;
    const char *at = p->text.at + strlen(mark);
    for (size_t count = strspn(at, "0123456789abcdefABCDEF") / 8; count > 0; count--, at += 8) {
        char digits[7] = "";
        unsigned long rgb = strtoul(memcpy(digits, at + 2, 6), NULL, 16);
        while (polygons->colors.count <= p->next_painted)
            if (!cd_array_push(&polygons->colors, (cd_color){NAN}))
                return cd_fail_memory(p->reader->error);
        polygons->colors.items[p->next_painted++] =
            (cd_color){(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255, (float)(rgb & 255) / 255};
    }
    return true;
}

static bool read_uv(parsing *p) {
    double v[2] = {0, 0};
    if (cd_scanner_read_numbers(&p->text, v, 2) < 2 && cd_scanner_has_word(&p->text))
        return cd_scanner_expect(&p->text, "a texture coordinate", p->reader->error);
    return cd_array_push(&p->polygons->uvs, (cd_float2){(float)v[0], (float)(1 - v[1])}) ||
           cd_fail_memory(p->reader->error);
}

static bool read_normal(parsing *p) {
    double v[3];
    if (cd_scanner_read_numbers(&p->text, v, 3) < 3)
        return cd_scanner_expect(&p->text, "a normal's coordinate", p->reader->error);
    return cd_array_push(&p->polygons->normals, (cd_float3){(float)v[0], (float)v[1], (float)v[2]}) ||
           cd_fail_memory(p->reader->error);
}

/* Gives CD_NONE where there is none, or a zero. False for one that reaches back past the first of `count`. */
static bool read_index(parsing *p, int kind, size_t count, uint32_t *index) {
    const char *at = p->text.at;
    bool back = *at == '-';
    uint64_t number = 0;
    for (at += back || *at == '+'; cd_is_digit(*at); at++)
        number = CD_MIN(10 * number + (uint64_t)(*at - '0'), UINT64_MAX / 16);
    if (back && number > count)
        return cd_scanner_fail(&p->text, p->reader->error, "the index -%llu reaches back past the %zu before it",
                               (unsigned long long)number, count);
    if (!back && number > p->highest[kind].number)
        p->highest[kind] = (highest){number, at};
    *index = number == 0 ? CD_NONE : (uint32_t)(back ? count - number : number - 1);
    p->text.at = at;
    return true;
}

static bool read_corner(parsing *p) {
    cd_polygons *polygons = p->polygons;
    const size_t counts[] = {polygons->positions.count, polygons->uvs.count, polygons->normals.count};
    uint32_t indices[] = {CD_NONE, CD_NONE, CD_NONE};
    const char *start = p->text.at;
    for (int kind = 0; kind < 3 && (kind == 0 || *p->text.at == '/'); kind++) {
        p->text.at += kind > 0;
        if (!read_index(p, kind, counts[kind], &indices[kind]))
            return false;
    }
    if (indices[0] == CD_NONE || !(cd_ends_word(*p->text.at) || *p->text.at == '\\')) {
        p->text.at = start;
        return cd_scanner_expect(&p->text, "a vertex index from 1", p->reader->error);
    }
    return cd_array_push(&polygons->corners, (cd_corner){indices[0], indices[1], indices[2]}) ||
           cd_fail_memory(p->reader->error);
}

/* Faces of one object and group stay together, wherever in the file they stand. */
static bool choose_object(parsing *p) {
    const char *name = cd_reader_keep_name(p->reader, p->group.size ? p->group.text : p->object.text,
                                           p->group.size ? p->group.size : p->object.size);
    json_t *groups = json_object_getn(p->objects, p->object.text, p->object.size);
    if (!groups && json_object_setn_new_nocheck(p->objects, p->object.text, p->object.size, groups = json_object()))
        return false;
    const json_t *known = json_object_getn(groups, p->group.text, p->group.size);
    p->face.object = (uint32_t)(known ? (size_t)json_integer_value(known) : p->polygons->objects.count);
    p->regrouped = false;
    return known || (name && cd_array_push(&p->polygons->objects, name) &&
                     !json_object_setn_new_nocheck(groups, p->group.text, p->group.size, json_integer(p->face.object)));
}

static bool read_face(parsing *p, cd_geometry_kind topology) {
    if (p->regrouped && !choose_object(p))
        return cd_fail_memory(p->reader->error);
    p->face.first = (uint32_t)p->polygons->corners.count;
    p->face.topology = topology;
    p->after_face = true;
    while (cd_scanner_has_word(&p->text))
        if (!read_corner(p))
            return false;
    if (p->text.at == p->text.end && p->polygons->corners.count - p->face.first < 3 - topology)
        return cd_scanner_expect(&p->text, "a vertex index", p->reader->error);
    return cd_polygons_add_face(p->reader, p->polygons, p->face);
}

static bool add_material(parsing *p, cd_word name) {
    p->face.material = cd_polygons_add_material(p->reader, cd_reader_keep_name(p->reader, name.text, name.size));
    return p->face.material != CD_NONE &&
           (!json_object_setn_new_nocheck(p->materials, name.text, name.size, json_integer(p->face.material)) ||
            cd_fail_memory(p->reader->error));
}

static bool use_material(parsing *p) {
    cd_word name = cd_scanner_read_name(&p->text);
    const json_t *known = json_object_getn(p->materials, name.text, name.size);
    p->uses_materials = true;
    p->face.material = known ? (uint32_t)json_integer_value(known) : CD_NONE;
    return known || name.size == 0 || cd_word_is(name, "(null)") || add_material(p, name);
}

static void choose_smoothing(parsing *p) {
    double group = 0;
    if (!cd_scanner_read_number(&p->text, &group))
        group = cd_word_is(cd_scanner_read_word(&p->text), "on");
    p->face.smoothing = group >= 1 ? (uint32_t)fmin(group, UINT32_MAX) : 0;
}

static cd_word read_short_name(parsing *p) {
    cd_word name = cd_scanner_read_name(&p->text);
    p->regrouped = true;
    return (cd_word){name.text, CD_MIN(name.size, CD_MAX_NAME)};
}

static bool read_statement(parsing *p) {
    cd_word key = cd_scanner_read_word(&p->text);
    if (cd_word_is(key, "v"))
        return read_position(p);
    if (cd_word_is(key, "f") || cd_word_is(key, "fo"))
        return read_face(p, CD_GEOMETRY_TRIANGLES);
    if (cd_word_is(key, "vt"))
        return read_uv(p);
    if (cd_word_is(key, "vn"))
        return read_normal(p);
    if (cd_word_is(key, "l") || cd_word_is(key, "p"))
        return read_face(p, cd_word_is(key, "l") ? CD_GEOMETRY_LINES : CD_GEOMETRY_POINTS);
    if (cd_word_is(key, "usemtl"))
        return use_material(p);
    if (cd_word_is(key, "mtllib")) {
        cd_word names = cd_scanner_read_name(&p->text);
        return !json_object_setn_new_nocheck(p->libraries, names.text, names.size, json_null()) ||
               cd_fail_memory(p->reader->error);
    }
    if (cd_word_is(key, "s"))
        choose_smoothing(p);
    if (cd_word_is(key, "g"))
        p->group = read_short_name(p);
    if (cd_word_is(key, "o")) {
        p->object = read_short_name(p);
        p->group.size = 0;
        p->face.material = p->from_blender ? CD_NONE : p->face.material;
    }
    p->has_curves |= cd_word_is(key, "curv") || cd_word_is(key, "surf");
    return true;
}

/* Some exporters name texture coordinates or normals, and write none at all. */
static bool check_indices(parsing *p) {
    static const char *const nouns[] = {"vertex", "texture coordinate", "normal"};
    cd_polygons *polygons = p->polygons;
    const size_t counts[] = {polygons->positions.count, polygons->uvs.count, polygons->normals.count};
    bool lacking = false;
    for (int kind = 0; kind < 3; kind++) {
        if (p->highest[kind].number <= counts[kind])
            continue;
        p->text.at = p->highest[kind].at;
        if (kind == 0 || counts[kind] > 0)
            return cd_scanner_fail(&p->text, p->reader->error, "the %s index %llu is out of range: there are only %zu",
                                   nouns[kind], (unsigned long long)p->highest[kind].number, counts[kind]);
        lacking = true;
    }
    for (cd_corner *c = polygons->corners.items; lacking && c < polygons->corners.items + polygons->corners.count; c++)
        *c = (cd_corner){c->position, counts[1] ? c->uv : CD_NONE, counts[2] ? c->normal : CD_NONE};
    while (polygons->colors.count > 0 && polygons->colors.count < polygons->positions.count)
        if (!cd_array_push(&polygons->colors, (cd_color){NAN}))
            return cd_fail_memory(p->reader->error);
    return true;
}

/* False, with the reason in `missing`, where it is not found. `*ok` is cleared where the whole load fails. */
static bool read_library(parsing *p, const char *name, size_t size, bool *ok, cd_error *missing) {
    if (++p->library_count > MOST_LIBRARIES)
        return cd_fail(missing, CD_ERROR_LIMIT, "more than %d are named", MOST_LIBRARIES);
    char *copy = cd_copy_text_prefix(name, size), *path = NULL;
    cd_bytes content = {0};
    bool found = copy ? cd_referred_read(&(cd_referrer){p->reader->path, p->reader->options, p->reader->path}, copy,
                                         &content, &path, missing)
                      : cd_fail_memory(missing);
    if (!found && missing->code == CD_ERROR_MEMORY)
        *ok = cd_fail(p->reader->error, CD_ERROR_MEMORY, "%s", missing->message);
    *ok = *ok && (!found || cd_mtl_parse(p->reader, path, &content, p->materials));
    free(content.data);
    free(path);
    free(copy);
    return found;
}

/* The line holds one name with spaces in it, or several names. */
static bool read_libraries(parsing *p, const char *names, bool *complete) {
    cd_error missing;
    bool ok = true, any = false;
    if (read_library(p, names, strlen(names), &ok, &missing))
        return ok;
    bool several = names[strcspn(names, " \t")] != 0, all = several;
    for (const char *at = names; several && *at; at += strspn(at, " \t")) {
        size_t size = strcspn(at, " \t");
        bool found = read_library(p, at, size, &ok, &(cd_error){0});
        any |= found;
        all &= found;
        at += size;
    }
    *complete &= all;
    return ok && (all ||
                  cd_reader_warn(p->reader, "%s material library is left out: %s", any ? "a" : "the", missing.message));
}

static bool read_materials(parsing *p) {
    const char *name;
    json_t *value;
    bool complete = true, ok = true;
    json_object_foreach(p->libraries, name, value) {
        if (name[0] && json_object_size(p->materials) > 0 && !read_libraries(p, name, &complete))
            return false;
    }
    if (json_object_size(p->materials) > 0) { /* a model that is renamed often takes its library along */
        const char *own = cd_path_get_name(p->reader->path);
        char beside[512];
        snprintf(beside, sizeof beside, "%.*s.mtl", cd_path_get_stem_length(own), own);
        read_library(p, beside, strlen(beside), &ok, &(cd_error){0});
    }
    json_object_foreach(p->materials, name, value) {
        if (ok && complete && name[0])
            ok = cd_reader_warn(p->reader, "no library defines the material \"%s\", so it is grey",
                                p->reader->model->materials.items[json_integer_value(value)].name);
    }
    return ok;
}

/* Some scanners name a library and no material, and mean the texture of its first. */
static bool read_implied_material(parsing *p) {
    if (json_object_size(p->libraries) == 0 || p->polygons->uvs.count == 0)
        return true;
    if (!add_material(p, (cd_word){""}) || !read_materials(p))
        return false;
    bool textured = p->reader->model->materials.items[p->face.material].images[CD_MAP_BASE_COLOR] != CD_NONE;
    for (size_t i = 0; textured && i < p->polygons->faces.count; i++)
        p->polygons->faces.items[i].material = p->face.material;
    p->reader->model->materials.count = textured;
    return true;
}

bool cd_obj_parse(cd_reader *reader, const cd_bytes *content, cd_polygons *polygons) {
    parsing p = {reader, polygons, cd_scanner_begin(content), {.material = CD_NONE}, {""}, {""}, .regrouped = true};
    p.from_blender = cd_polygons_is_from_blender(&p.text);
    p.objects = json_object();
    p.materials = json_object();
    p.libraries = json_object();
    bool ok = (p.objects && p.materials && p.libraries) || cd_fail_memory(reader->error);
    size_t length = strlen(p.text.start);
    size_t padded = length;
    while (padded < content->size && content->data[padded] <= ' ') /* ZBrush ends the text with a zero and a line end */
        padded++;
    if (ok && (padded < content->size || content->size - length > MOST_PADDING))
        ok = cd_fail(reader->error, CD_ERROR_FORMAT,
                     "it is not OBJ text, or is damaged: there is a zero byte at offset %zu", length);
    for (size_t lines = 0; ok && p.text.at < p.text.end; cd_scanner_next_line(&p.text))
        ok = (cd_scanner_has_word(&p.text) ? read_statement(&p) : read_polypaint(&p)) &&
             (++lines % 65536 != 0 || cd_reader_go_on(reader));
    ok = ok && check_indices(&p) && (p.uses_materials ? read_materials(&p) : read_implied_material(&p)) &&
         (!p.has_curves || cd_reader_warn(reader, "its free-form curves and surfaces are left out"));
    json_decref(p.objects);
    json_decref(p.materials);
    json_decref(p.libraries);
    return ok;
}
