/* Base materials, colours and textures, and the groups that mix or layer them. */
#include "asset/3mf/3mf.h"
#include "base/srgb.h"

#include <stdlib.h>
#include <string.h>

#define MOST_LAYERS 64 /* of a mix of materials or properties */

static bool parse_color(cd_xml_text text, cd_color *color, float *alpha) {
    char digits[9] = "ffffffff", *end;
    if ((text.size != 7 && text.size != 9) || *text.text != '#')
        return false;
    unsigned long bits = strtoul(memcpy(digits, text.text + 1, text.size - 1), &end, 16);
    *color =
        (cd_color){(float)(bits >> 24 & 255) / 255, (float)(bits >> 16 & 255) / 255, (float)(bits >> 8 & 255) / 255};
    *alpha = (float)(bits & 255) / 255;
    return !*end;
}

uint32_t cd_3mf_add_material(cd_3mf *file, const char *name, cd_xml_text color) {
    uint32_t index = cd_polygons_add_material(file->reader, name);
    cd_color rgb;
    float alpha;
    if (index == CD_NONE || !parse_color(color, &rgb, &alpha))
        return index;
    cd_material_desc *desc = &file->reader->model->materials.items[index].desc;
    desc->base_color = (cd_color){cd_srgb_decode(rgb.r), cd_srgb_decode(rgb.g), cd_srgb_decode(rgb.b)};
    desc->alpha = alpha > 0 ? alpha : 1; /* nobody prints an invisible part */
    desc->alpha_mode = desc->alpha < 1 ? CD_ALPHA_BLEND : CD_ALPHA_OPAQUE;
    return index;
}

static uint32_t add_white_material(cd_3mf *file, const char *name) {
    return cd_3mf_add_material(file, name, (cd_xml_text){"#ffffff", 7});
}

static cd_wrap get_wrap(const cd_3mf *file, const char *name) {
    cd_xml_text style = cd_xml_get(&file->xml, name);
    return cd_xml_text_is(style, "mirror")                                   ? CD_WRAP_MIRROR
           : cd_xml_text_is(style, "clamp") || cd_xml_text_is(style, "none") ? CD_WRAP_CLAMP
                                                                             : CD_WRAP_REPEAT;
}

static bool read_texture(cd_3mf *file) {
    char path[CD_PATH_SIZE];
    size_t size = cd_xml_decode(cd_xml_get(&file->xml, "path"), path, sizeof path);
    uint32_t image = cd_reader_name_image(file->reader, file->part->name, path, size);
    uint32_t index =
        image == CD_NONE ? CD_NONE : add_white_material(file, file->reader->model->image_names.items[image]);
    if (index == CD_NONE)
        return false;
    cd_model_material *material = &file->reader->model->materials.items[index];
    bool is_nearest = cd_xml_text_is(cd_xml_get(&file->xml, "filter"), "nearest");
    material->images[CD_MAP_BASE_COLOR] = image;
    material->desc.maps[CD_MAP_BASE_COLOR].sampling =
        (cd_sampling){.magnify = is_nearest ? CD_FILTER_NEAREST : CD_FILTER_LINEAR,
                      .wrap_u = get_wrap(file, "tilestyleu"),
                      .wrap_v = get_wrap(file, "tilestylev"),
                      .anisotropy = is_nearest ? 0 : CD_READER_ANISOTROPY};
    return cd_3mf_add_resource(file, cd_3mf_get_index(file, "id", CD_NONE), (cd_3mf_resource){CD_3MF_TEXTURE, index});
}

const cd_3mf_property *cd_3mf_get_property(cd_3mf *file, uint32_t group, uint32_t index) {
    const cd_3mf_resource *found = cd_3mf_find(file, file->part, group, CD_3MF_GROUP);
    if (found && index < found->count)
        return &file->properties.items[found->first + index];
    file->lacks_properties = true;
    return NULL;
}

/* What the members of a group take from it. */
typedef struct group {
    uint32_t texture, materials; /* ids */
    uint32_t layers[MOST_LAYERS];
    size_t layer_count; /* a mix has indices of materials, and a stack has ids of groups */
} group;

/* Those that are not given are 0. Gives how many are. */
static size_t get_indices(const cd_3mf *file, const char *name, uint32_t indices[MOST_LAYERS]) {
    double numbers[MOST_LAYERS] = {0};
    size_t count = cd_3mf_get_numbers(file, name, numbers, MOST_LAYERS);
    for (size_t i = 0; i < MOST_LAYERS; i++)
        indices[i] = numbers[i] >= 0 && numbers[i] < CD_NONE ? (uint32_t)numbers[i] : CD_NONE;
    return CD_MIN(count, MOST_LAYERS);
}

static bool set_color(cd_3mf *file, cd_3mf_property *property, cd_color color) {
    if (file->colored == CD_NONE)
        file->colored = add_white_material(file, "colors");
    *property = (cd_3mf_property){file->colored, CD_NONE, color};
    return file->colored != CD_NONE;
}

static bool read_uv(cd_3mf *file, const group *g, cd_3mf_property *property) {
    const cd_3mf_resource *texture = cd_3mf_find(file, file->part, g->texture, CD_3MF_TEXTURE);
    double u = 0, v = 0;
    cd_3mf_get_numbers(file, "u", &u, 1);
    cd_3mf_get_numbers(file, "v", &v, 1);
    file->lacks_properties |= !texture;
    property->material = texture ? texture->first : file->plain;
    property->uv = (uint32_t)file->polygons.uvs.count;
    return cd_3mf_check_memory(file, cd_array_push(&file->polygons.uvs, (cd_float2){(float)u, (float)(1 - v)}));
}

/* In linear light, and in equal shares where none is given. */
static bool read_mix(cd_3mf *file, const group *g, cd_3mf_property *property) {
    double shares[MOST_LAYERS] = {0}, total = 0;
    cd_vec3 sum = {0};
    cd_3mf_get_numbers(file, "values", shares, MOST_LAYERS);
    for (size_t i = 0; i < g->layer_count; i++)
        total += shares[i];
    for (size_t i = 0; i < g->layer_count; i++) {
        const cd_3mf_property *base = cd_3mf_get_property(file, g->materials, g->layers[i]);
        cd_color color = file->reader->model->materials.items[base ? base->material : file->plain].desc.base_color;
        double share = total > 0 ? fmax(fmin(shares[i] / total, 1), 0) : 1 / (double)g->layer_count;
        sum = cd_vec3_add(sum, cd_vec3_scale((cd_vec3){color.r, color.g, color.b}, share));
    }
    return set_color(file, property,
                     (cd_color){cd_srgb_encode((float)fmin(sum.x, 1)), cd_srgb_encode((float)fmin(sum.y, 1)),
                                cd_srgb_encode((float)fmin(sum.z, 1))});
}

/* The topmost texture stands for all layers, or else the topmost layer. */
static void read_stack(cd_3mf *file, const group *g, cd_3mf_property *property) {
    uint32_t indices[MOST_LAYERS];
    get_indices(file, "pindices", indices);
    for (size_t i = 0; i < g->layer_count; i++) {
        const cd_3mf_property *layer = cd_3mf_get_property(file, g->layers[i], indices[i]);
        if (layer && (layer->uv != CD_NONE || property->uv == CD_NONE))
            *property = *layer;
    }
}

static bool read_member(cd_3mf *file, const group *g) {
    const cd_xml *xml = &file->xml;
    cd_3mf_property property = {file->plain, CD_NONE, {NAN}};
    cd_color color;
    float alpha; /* only blends a colour with the layers below it */
    bool ok = true;
    if (cd_xml_is(xml, "base")) {
        property.material = cd_3mf_add_material(file, cd_3mf_keep_name(file, "name"), cd_xml_get(xml, "displaycolor"));
        ok = property.material != CD_NONE;
    } else if (cd_xml_is(xml, "color")) {
        ok = !parse_color(cd_xml_get(xml, "color"), &color, &alpha) || set_color(file, &property, color);
    } else if (cd_xml_is(xml, "tex2coord")) {
        ok = read_uv(file, g, &property);
    } else if (cd_xml_is(xml, "composite")) {
        ok = read_mix(file, g, &property);
    } else if (cd_xml_is(xml, "multi")) {
        read_stack(file, g, &property);
    } else {
        return true;
    }
    return ok && cd_3mf_check_memory(file, cd_array_push(&file->properties, property));
}

bool cd_3mf_read_properties(cd_3mf *file) {
    cd_xml *xml = &file->xml;
    if (cd_xml_is(xml, "texture2d"))
        return read_texture(file);
    if (!cd_xml_is(xml, "basematerials") && !cd_xml_is(xml, "colorgroup") && !cd_xml_is(xml, "texture2dgroup") &&
        !cd_xml_is(xml, "compositematerials") && !cd_xml_is(xml, "multiproperties"))
        return true;
    group g = {cd_3mf_get_index(file, "texid", CD_NONE), cd_3mf_get_index(file, "matid", CD_NONE)};
    g.layer_count = get_indices(file, cd_xml_is(xml, "multiproperties") ? "pids" : "matindices", g.layers);
    uint32_t id = cd_3mf_get_index(file, "id", CD_NONE), first = (uint32_t)file->properties.count;
    for (size_t depth = xml->depth; cd_xml_next(xml, depth);)
        if (!read_member(file, &g))
            return false;
    return cd_3mf_add_resource(file, id,
                               (cd_3mf_resource){CD_3MF_GROUP, first, (uint32_t)file->properties.count - first});
}
