/* Finds the image behind a material's property, and how it lies on the surface. */
#include "asset/fbx/fbx.h"

#include "base/base64.h"
#include "base/text.h"

#define DEEPEST 16 /* textures between a material and an image */

static cd_word get_file_name(cd_fbx_document *file, const cd_fbx_object *object) {
    static const char *const fields[] = {"RelativeFilename", "FileName", "Filename"};
    static const char ending[] = "|filename"; /* of the image nodes in 3ds Max's shader graphs */
    cd_word name = {0};
    for (size_t i = 0; name.size == 0 && i < CD_COUNT_OF(fields); i++)
        name = cd_fbx_get_string(cd_fbx_find(file, object->element, fields[i]), 0);
    for (const cd_fbx_property *each = object->properties; each && name.size == 0 && cd_fbx_spend(file, 8);
         each = each->next)
        if (each->name.size > strlen(ending) &&
            cd_text_begins_in_any_case(each->name.text + each->name.size - strlen(ending), ending))
            name = each->text;
    return name;
}

/* NULL where the Video holds no file. */
static const cd_fbx_element *find_content(cd_fbx_document *file, const cd_fbx_object *video) {
    const cd_fbx_element *content = video ? cd_fbx_find(file, video->element, "Content") : NULL;
    return cd_fbx_get_string(content, 0).size ? content : NULL;
}

static uint64_t hash_name(cd_word name) {
    return cd_hash_bytes(CD_HASH_START, name.text, name.size);
}

/* Of several Videos of one file, only one holds it. */
bool cd_fbx_list_embedded(cd_fbx *fbx) {
    cd_fbx_document *file = &fbx->file;
    for (size_t i = 0; i < file->object_count; i++)
        if (file->objects[i].kind == CD_FBX_VIDEO && find_content(file, &file->objects[i]))
            cd_fbx_check_memory(
                file, cd_lookup_set(&fbx->embedded, hash_name(get_file_name(file, &file->objects[i])), i + 1));
    return !file->failed;
}

/* A text file has it in pieces of base64. Damage there shows when the image is decoded. */
static cd_bytes read_content(cd_fbx_document *file, const cd_fbx_element *content) {
    if (file->binary && content->value_count == 1)
        return (cd_bytes){(uint8_t *)content->values->bytes.text, content->values->bytes.size};
    size_t size = 0;
    for (size_t i = 0; i < content->value_count; i++)
        size += cd_fbx_get_string(content, i).size;
    cd_bytes all = {cd_fbx_allocate(file, &file->arena, size + 1, 1)};
    for (size_t i = 0; all.data && i < content->value_count; i++) {
        cd_word text = cd_fbx_get_string(content, i);
        cd_bytes piece = {memcpy(all.data + all.size, text.text, text.size), text.size};
        all.size += file->binary || cd_base64_decode(&piece) ? piece.size : 0;
    }
    return all;
}

/* CD_NONE where the texture names no file and holds none. */
static uint32_t name_image(cd_fbx *fbx, const cd_fbx_object *texture) {
    cd_fbx_document *file = &fbx->file;
    const cd_fbx_object *video = cd_fbx_find_input(file, texture, CD_FBX_VIDEO, NULL);
    cd_word name = get_file_name(file, texture);
    if (video && name.size == 0)
        name = get_file_name(file, video);
    uint64_t twin = name.size ? cd_lookup_get(&fbx->embedded, hash_name(video ? get_file_name(file, video) : name)) : 0;
    if (twin && !find_content(file, video))
        video = &file->objects[twin - 1];
    const cd_fbx_element *content = find_content(file, video);
    if ((!content && name.size == 0) || !cd_fbx_spend(file, name.size))
        return CD_NONE;
    char own[32]; /* embedded images may share a name */
    snprintf(own, sizeof own, "video %td", video ? video - file->objects : 0);
    uint32_t image =
        cd_reader_name_image(file->reader, content ? own : file->reader->path, name.size ? name.text : "", name.size);
    if (cd_fbx_check(file, image != CD_NONE) && content && !file->reader->images.items[image].embedded.data)
        file->reader->images.items[image].embedded = read_content(file, content);
    return image;
}

/* Versions of 3ds Max differ in the case of a map's name. */
static bool is_in_any_case(cd_word word, const char *text) {
    size_t same = 0;
    while (same < word.size && text[same] && cd_text_lower(word.text[same]) == cd_text_lower(text[same]))
        same++;
    return same == word.size && !text[same];
}

static bool is_texture(const cd_fbx_object *object) {
    return object->kind == CD_FBX_TEXTURE || object->kind == CD_FBX_LAYERED_TEXTURE;
}

/* Of layers, or of a shader graph, only the first image is used. Leaves its texture in `*texture`. */
static uint32_t find_image(cd_fbx *fbx, cd_fbx_object *material, const cd_fbx_object **texture) {
    uint32_t image = CD_NONE;
    for (int depth = 0; *texture && depth < DEEPEST && (image = name_image(fbx, *texture)) == CD_NONE; depth++) {
        const cd_fbx_link *link = (*texture)->inputs;
        for (*texture = NULL; link && cd_fbx_spend(&fbx->file, 8); link = link->next_input) {
            if (is_texture(link->source) && *texture && *texture != link->source)
                cd_fbx_warn(&fbx->file, "material", material, "combines textures, and shows only the first of them");
            else if (is_texture(link->source))
                *texture = link->source;
        }
    }
    return image;
}

static cd_vec3 get_legacy_pair(const cd_fbx_object *texture, const char *name, double otherwise) {
    const cd_fbx_element *field = texture->element->children;
    for (int left = 32; field && !cd_fbx_is(field->name, name);) /* a texture has a dozen fields */
        field = --left ? field->next : NULL;
    return (cd_vec3){cd_fbx_get_scalar(field, 0, otherwise), cd_fbx_get_scalar(field, 1, otherwise)};
}

/* UVs are scaled, turned and moved, about pivots, with v upwards. A map's v runs down from the top left corner. */
void cd_fbx_place_map(const cd_fbx *fbx, const cd_fbx_object *texture, cd_material_map *map) {
    const cd_fbx_document *file = &fbx->file;
    cd_vec3 scale = cd_fbx_property_get(cd_fbx_find_own(file, texture, cd_fbx_word("Scaling")),
                                        get_legacy_pair(texture, "ModelUVScaling", 1));
    cd_vec3 shift = cd_fbx_property_get(cd_fbx_find_own(file, texture, cd_fbx_word("Translation")),
                                        get_legacy_pair(texture, "ModelUVTranslation", 0));
    cd_vec3 scaling_pivot = cd_fbx_get_vector(file, texture, "TextureScalingPivot", (cd_vec3){0});
    cd_vec3 pivot = cd_fbx_get_vector(file, texture, "TextureRotationPivot", (cd_vec3){0});
    double angle = cd_fbx_get_vector(file, texture, "Rotation", (cd_vec3){0}).z * CD_FBX_RADIANS;
    cd_vec3 corner = {scaling_pivot.x * (1 - scale.x), scaling_pivot.y * (1 - scale.y) + scale.y};
    corner = cd_quat_rotate(cd_quat_from_axis_angle((cd_vec3){0, 0, 1}, angle), cd_vec3_subtract(corner, pivot));
    corner = cd_vec3_add(cd_vec3_add(corner, pivot), shift);
    bool swaps = cd_fbx_get_number(file, texture, "UVSwap", 0) != 0;
    const double numbers[] = {swaps ? corner.y : corner.x, 1 - (swaps ? corner.x : corner.y), scale.x,
                              swaps ? -scale.y : scale.y, swaps ? CD_PI / 2 - angle : angle};
    float *const members[] = {&map->offset[0], &map->offset[1], &map->scale[0], &map->scale[1], &map->rotation};
    for (size_t i = 0; i < CD_COUNT_OF(members); i++)
        *members[i] = (float)fmin(fmax(numbers[i], -1e18), 1e18);
    map->sampling =
        (cd_sampling){.wrap_u = cd_fbx_get_number(file, texture, "WrapModeU", 0) ? CD_WRAP_CLAMP : CD_WRAP_REPEAT,
                      .wrap_v = cd_fbx_get_number(file, texture, "WrapModeV", 0) ? CD_WRAP_CLAMP : CD_WRAP_REPEAT,
                      .anisotropy = CD_READER_ANISOTROPY};
}

static uint32_t choose_uv_set(cd_fbx_document *file, cd_fbx_material *material, const cd_fbx_object *texture) {
    const cd_fbx_property *property = cd_fbx_find_property(file, texture, "UVSet");
    cd_word name = property && !cd_fbx_is(property->text, "default") ? property->text : cd_fbx_word("");
    uint32_t set = 0;
    while (set < CD_MIN(material->uv_set_count, CD_COUNT_OF(material->uv_sets)) &&
           !cd_fbx_equal(material->uv_sets[set], name))
        set++;
    if (set >= CD_COUNT_OF(material->uv_sets)) {
        cd_fbx_warn(file, "material", material->object,
                    "uses more than two UV sets, and the first stands in for the rest");
        return 0;
    }
    material->uv_sets[set] = name;
    material->uv_set_count = CD_MAX(material->uv_set_count, set + 1);
    return set;
}

uint32_t cd_fbx_use_texture(cd_fbx *fbx, cd_fbx_material *material, const char *property, cd_map map) {
    const cd_fbx_object *texture = NULL;
    for (const cd_fbx_link *link = material->object->inputs; link && !texture && cd_fbx_spend(&fbx->file, 8);
         link = link->next_input)
        if (is_texture(link->source) && is_in_any_case(link->property, property))
            texture = link->source;
    if (!texture)
        return CD_NONE;
    uint32_t image = find_image(fbx, material->object, &texture);
    if (image == CD_NONE)
        cd_fbx_warn(&fbx->file, "material", material->object, "has a texture without an image, which is left out");
    if (image == CD_NONE || material->textures[map])
        return image;
    cd_material_map *placed = &fbx->model->materials.items[material->index].desc.maps[map];
    material->textures[map] = texture;
    cd_fbx_place_map(fbx, texture, placed);
    placed->uv_set = choose_uv_set(&fbx->file, material, texture);
    return image;
}
