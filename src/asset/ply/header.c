#include "asset/ply/ply.h"

#include <math.h>

static bool read_type(cd_reader *reader, cd_scanner *text, cd_ply_type *type) {
    static const char *const names[][2] = {
        {"char", "int8"},   {"uchar", "uint8"},   {"short", "int16"},    {"ushort", "uint16"}, {"int", "int32"},
        {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}, {"long", "int64"},    {"ulong", "uint64"},
    };
    cd_word word = cd_scanner_read_word(text);
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        *type = (cd_ply_type)(i + 1);
        if (cd_word_is(word, names[i][0]) || cd_word_is(word, names[i][1]))
            return true;
    }
    return cd_scanner_fail(text, reader->error, "the header has a property of the unknown type \"%.*s\"",
                           CD_SHOW(word));
}

static cd_ply_role find_role(cd_word name, bool list) {
    static const struct {
        cd_ply_role first;
        const char *names[3];
    } families[] = {
        {CD_PLY_X, {"x", "y", "z"}},
        {CD_PLY_NX, {"nx", "ny", "nz"}},
        {CD_PLY_NX, {"normal_x", "normal_y", "normal_z"}},
        {CD_PLY_RED, {"red", "green", "blue"}},
        {CD_PLY_RED, {"r", "g", "b"}},
        {CD_PLY_RED, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
        {CD_PLY_ALPHA, {"alpha"}},
        {CD_PLY_ALPHA, {"a"}},
        {CD_PLY_ALPHA, {"diffuse_alpha"}},
        {CD_PLY_OPACITY, {"opacity"}},
        {CD_PLY_SPLAT, {"f_dc_0", "f_dc_1", "f_dc_2"}},
        {CD_PLY_U, {"u", "v"}},
        {CD_PLY_U, {"s", "t"}},
        {CD_PLY_U, {"texture_u", "texture_v"}},
        {CD_PLY_U, {"texture_s", "texture_t"}},
        {CD_PLY_END, {"vertex1", "vertex2"}},
        {CD_PLY_TEXTURE, {"texnumber"}},
        {CD_PLY_INDICES, {"vertex_indices", "texcoord"}},
        {CD_PLY_INDICES, {"vertex_index"}},
    };
    for (size_t i = 0; i < CD_COUNT_OF(families); i++)
        for (int k = 0; k < 3 && families[i].names[k]; k++)
            if (list == (families[i].first == CD_PLY_INDICES) && cd_word_is(name, families[i].names[k]))
                return families[i].first + k;
    return CD_PLY_OTHER;
}

static bool read_property(cd_reader *reader, cd_scanner *text, cd_ply_header *header) {
    if (header->elements.count == 0)
        return cd_scanner_fail(text, reader->error, "the header has a property before any element");
    cd_ply_element *element = &header->elements.items[header->elements.count - 1];
    cd_ply_property property = {0};
    cd_scanner after = *text;
    bool list = cd_word_is(cd_scanner_read_word(&after), "list");
    if (list)
        *text = after;
    if ((list && !read_type(reader, text, &property.count_type)) || !read_type(reader, text, &property.type))
        return false;
    cd_ply_role role = find_role(cd_scanner_read_word(text), list);
    property.role = element->types[role] ? CD_PLY_OTHER : role;
    element->types[property.role] = property.type;
    element->property_count++;
    element->least_size += header->binary ? cd_ply_type_get_size(list ? property.count_type : property.type) : 2;
    return cd_array_push(&header->properties, property) || cd_fail_memory(reader->error);
}

static bool read_element(cd_reader *reader, cd_scanner *text, cd_ply_header *header) {
    cd_ply_element element = {cd_scanner_read_word(text), .first_property = header->properties.count};
    double count;
    if (!cd_scanner_read_number(text, &count))
        return cd_scanner_expect(text, "an element's count", reader->error);
    if (!(count >= 0 && count < 0x1p53 && count == floor(count)))
        return cd_scanner_fail(text, reader->error, "the header gives \"%.*s\" a count of %g", CD_SHOW(element.name),
                               count);
    element.count = (size_t)count;
    return cd_array_push(&header->elements, element) || cd_fail_memory(reader->error);
}

static bool read_format(cd_reader *reader, cd_scanner *text, cd_ply_header *header) {
    cd_word name = cd_scanner_read_word(text);
    header->big_endian = cd_word_is(name, "binary_big_endian");
    header->binary = header->big_endian || cd_word_is(name, "binary_little_endian");
    return header->binary || cd_word_is(name, "ascii") ||
           cd_scanner_fail(text, reader->error, "the header has the unknown format \"%.*s\"", CD_SHOW(name));
}

/* MeshLab's "comment TextureFile NAME". */
static bool read_comment(cd_reader *reader, cd_scanner *text) {
    if (!cd_word_is(cd_scanner_read_word(text), "texturefile"))
        return true;
    cd_word name = cd_scanner_read_name(text);
    uint32_t index = cd_polygons_add_material(reader, cd_reader_keep_name(reader, name.text, name.size));
    if (index == CD_NONE)
        return false;
    cd_model_material *material = &reader->model->materials.items[index];
    material->desc.base_color = (cd_color){1, 1, 1};
    material->desc.maps[CD_MAP_BASE_COLOR].sampling.anisotropy = CD_READER_ANISOTROPY;
    material->images[CD_MAP_BASE_COLOR] = cd_reader_name_image(reader, reader->path, name.text, name.size);
    return material->images[CD_MAP_BASE_COLOR] != CD_NONE;
}

static bool check_counts(cd_reader *reader, const cd_scanner *text, const cd_ply_header *header) {
    size_t left = (size_t)(text->end - text->at) + !header->binary;
    for (size_t i = 0; i < header->elements.count; i++) {
        const cd_ply_element *element = &header->elements.items[i];
        if (element->least_size > 0 && element->count > left / element->least_size)
            return cd_fail(
                reader->error, CD_ERROR_FORMAT,
                "it is cut short: its header gives \"%.*s\" a count of %zu, but there is room for at most %zu",
                CD_SHOW(element->name), element->count, left / element->least_size);
        left -= element->count * element->least_size;
    }
    return true;
}

bool cd_ply_read_header(cd_reader *reader, cd_scanner *text, cd_ply_header *header) {
    if (!cd_scanner_find_word(text) || !cd_word_is(cd_scanner_read_word(text), "ply"))
        return cd_fail(reader->error, CD_ERROR_FORMAT, "it is not PLY: its header does not begin with \"ply\"");
    bool ok = true, has_format = false;
    while (ok && cd_scanner_next_line(text)) {
        cd_word key = cd_scanner_read_word(text);
        if (cd_word_is(key, "end_header")) {
            cd_scanner_next_line(text);
            return has_format ? check_counts(reader, text, header)
                              : cd_fail(reader->error, CD_ERROR_FORMAT, "its header states no format");
        }
        if (cd_word_is(key, "format") && !has_format && header->properties.count == 0)
            ok = has_format = read_format(reader, text, header);
        else if (cd_word_is(key, "element"))
            ok = read_element(reader, text, header);
        else if (cd_word_is(key, "property"))
            ok = read_property(reader, text, header);
        else if (cd_word_is(key, "comment"))
            ok = read_comment(reader, text);
    }
    return ok && cd_fail(reader->error, CD_ERROR_FORMAT, "it is cut short: its header has no end_header");
}
