/* The last step of a load: fits the maps of older formats into glTF's channels. */
#include "asset/image/codecs.h"
#include "asset/model/reader.h"
#include "base/lookup.h"

#include <math.h>
#include <stdlib.h>

#define BUMP_DEPTH (1.0F / 128) /* from black to white, as a share of the image's width */
#define MASK_SHARE 8            /* an opacity map is a mask unless one in this many pixels that show is partly clear */

static float get_value(const cd_pixels *image, size_t pixel, int channel) {
    size_t at = 4 * pixel + (size_t)channel;
    return image->type == CD_PIXEL_UINT8    ? (float)((const uint8_t *)image->data)[at] / UINT8_MAX
           : image->type == CD_PIXEL_UINT16 ? (float)((const uint16_t *)image->data)[at] / UINT16_MAX
                                            : ((const float *)image->data)[at];
}

static void set_value(cd_pixels *image, size_t pixel, int channel, float value) {
    size_t at = 4 * pixel + (size_t)channel;
    float unit = value > 0 ? CD_MIN(value, 1) : 0;
    if (image->type == CD_PIXEL_UINT8)
        ((uint8_t *)image->data)[at] = (uint8_t)lrintf(unit * UINT8_MAX);
    else if (image->type == CD_PIXEL_UINT16)
        ((uint16_t *)image->data)[at] = (uint16_t)lrintf(unit * UINT16_MAX);
    else
        ((float *)image->data)[at] = value;
}

static size_t count_pixels(const cd_pixels *image) {
    return (size_t)image->width * image->height;
}

/* Stretches a channel of `from` over one of `to`. With no image, it is 1. */
static void copy_channel(cd_pixels *to, int channel, const cd_pixels *from, int source) {
    for (size_t y = 0; y < to->height; y++) {
        size_t row = from ? y * from->height / to->height * from->width : 0;
        for (size_t x = 0; x < to->width; x++)
            set_value(to, y * to->width + x, channel,
                      from ? get_value(from, row + x * from->width / to->width, source) : 1);
    }
}

/* As large as the larger of the two, and of the type of `a`. Each may be NULL. */
static cd_pixels *create_for(const cd_pixels *a, const cd_pixels *b, cd_error *error) {
    const cd_pixels *larger = !a || (b && count_pixels(b) > count_pixels(a)) ? b : a;
    return cd_pixels_create(larger ? larger->width : 1, larger ? larger->height : 1, a ? a->type : CD_PIXEL_UINT8,
                            error);
}

/* Opacity is in alpha where the image has any, and else in its grey. */
static cd_pixels *pack_opacity(const cd_pixels *color, const cd_pixels *opacity, cd_error *error) {
    if (color == opacity)
        return cd_shared_retain(opacity);
    bool has_alpha = cd_pixels_have_alpha(opacity);
    cd_pixels *packed = create_for(color, opacity, error);
    for (int channel = 0; packed && channel < 4; channel++)
        copy_channel(packed, channel, channel < 3 ? color : opacity, channel < 3 || has_alpha ? channel : 1);
    return packed;
}

/* Reads roughness from green and metallic from blue, which suits both a grey image and one that is already packed. */
static cd_pixels *pack_response(const cd_pixels *roughness, const cd_pixels *metallic, cd_error *error) {
    cd_pixels *packed = create_for(roughness, metallic, error);
    for (int channel = 0; packed && channel < 4; channel++)
        copy_channel(packed, channel, channel == 1 ? roughness : channel == 2 ? metallic : NULL, channel);
    return packed;
}

static cd_pixels *pack_glossy_response(const cd_pixels *glossiness, const cd_pixels *metallic, cd_error *error) {
    cd_pixels *packed = pack_response(glossiness, metallic, error);
    for (size_t i = 0; packed && i < count_pixels(packed); i++)
        set_value(packed, i, 1, 1 - get_value(packed, i, 1));
    return packed;
}

/* Many exporters put a normal map under the name of a bump map. Such a one is mostly blue, or has only red and green.
 */
static cd_pixels *pack_bump(const cd_pixels *unused, const cd_pixels *bump, cd_error *error) {
    (void)unused;
    double sums[3] = {0};
    for (size_t i = 0; i < count_pixels(bump); i++)
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += get_value(bump, i, channel);
    if (sums[2] - sums[0] > 0.15 * (double)count_pixels(bump) || (sums[2] == 0 && sums[0] > 0 && sums[1] > 0))
        return cd_shared_retain(bump);
    cd_pixels *normals = cd_pixels_create(bump->width, bump->height, CD_PIXEL_UINT16, error); /* slopes are gentle */
    size_t width = bump->width, height = bump->height;
    for (size_t i = 0; normals && i < width * height; i++) {
        size_t x = i % width, y = i / width;
        float left = get_value(bump, i - x + (x + width - 1) % width, 1),
              right = get_value(bump, i - x + (x + 1) % width, 1);
        float above = get_value(bump, (y + height - 1) % height * width + x, 1),
              below = get_value(bump, (y + 1) % height * width + x, 1);
        cd_vec3 n = cd_vec3_normalize(
            (cd_vec3){(left - right) * (float)width, (below - above) * (float)height, 2 / BUMP_DEPTH});
        const double values[] = {n.x, n.y, n.z, 1};
        for (int channel = 0; channel < 4; channel++)
            set_value(normals, i, channel, (float)(values[channel] + 1) / 2);
    }
    return normals;
}

static cd_alpha_mode judge_opacity(const cd_pixels *image) {
    size_t shown = 0, partial = 0;
    for (size_t i = 0; i < count_pixels(image); i++) {
        float alpha = get_value(image, i, 3);
        shown += alpha > 0.05F;
        partial += alpha > 0.05F && alpha < 0.95F;
    }
    return partial * MASK_SHARE > shown  ? CD_ALPHA_BLEND
           : shown < count_pixels(image) ? CD_ALPHA_MASK
                                         : CD_ALPHA_OPAQUE;
}

/* Whether it has clear texels, and most of the rest are solid. Games keep other things in alpha, such as gloss. */
static bool is_cut_out(const cd_pixels *image) {
    size_t shown = 0, solid = 0;
    for (size_t i = 0; i < count_pixels(image); i++) {
        float alpha = get_value(image, i, 3);
        shown += alpha > 0.05F;
        solid += alpha >= 0.95F;
    }
    return shown < count_pixels(image) && 2 * solid > shown;
}

static bool infer_masks(cd_reader *reader) {
    cd_model_data *model = reader->model;
    struct {
        bool known, is_cut_out;
    } *judged = cd_arena_allocate(&reader->scratch, model->images.count, sizeof *judged);
    for (size_t i = 0; judged && i < model->materials.count; i++) {
        cd_model_material *material = &model->materials.items[i];
        uint32_t image = material->images[CD_MAP_BASE_COLOR];
        if (image == CD_NONE || material->desc.alpha_mode != CD_ALPHA_OPAQUE)
            continue;
        if (!judged[image].known && cd_pixels_have_alpha(model->images.items[image])) {
            cd_pixels *texels = cd_pixels_decompress(model->images.items[image], reader->options->jobs, reader->error);
            if (!texels)
                return false;
            judged[image].is_cut_out = is_cut_out(texels);
            cd_shared_release(texels);
        }
        judged[image].known = true;
        material->desc.alpha_mode = judged[image].is_cut_out ? CD_ALPHA_MASK : CD_ALPHA_OPAQUE;
    }
    return judged || cd_fail_memory(reader->error);
}

typedef struct packer {
    cd_pixels *(*pack)(const cd_pixels *a, const cd_pixels *b, cd_error *error);
    cd_lookup made; /* from a pair of images to the packed one, plus one */
} packer;

/* Either may be NULL. An image that needs no packing stays compressed. */
static cd_pixels *run_packer(cd_reader *reader, const packer *kind, const cd_pixels *a, const cd_pixels *b) {
    cd_pixels *first = a ? cd_pixels_decompress(a, reader->options->jobs, reader->error) : NULL;
    cd_pixels *second = a == b ? cd_shared_retain(first)
                        : b    ? cd_pixels_decompress(b, reader->options->jobs, reader->error)
                               : NULL;
    cd_pixels *packed = (first || !a) && (second || !b) ? kind->pack(first, second, reader->error) : NULL;
    if (packed && packed == second) {
        cd_shared_release(packed);
        packed = cd_shared_retain(b);
    }
    cd_shared_release(first);
    cd_shared_release(second);
    return packed;
}

/* Leaves the packed image in `*image`. */
static bool pack(cd_reader *reader, packer *kind, uint32_t a, uint32_t b, uint32_t *image) {
    cd_model_data *model = reader->model;
    uint64_t key = (uint64_t)a << 32 | b;
    if (!cd_lookup_get(&kind->made, key)) {
        const cd_pixels **images = model->images.items;
        if (atomic_load(&reader->image_bytes) > CD_MAX_DECOMPRESSED)
            return cd_fail(reader->error, CD_ERROR_LIMIT, "its images are past the limit when they are combined");
        cd_pixels *packed = run_packer(reader, kind, a == CD_NONE ? NULL : images[a], b == CD_NONE ? NULL : images[b]);
        if (!packed)
            return false;
        atomic_fetch_add(&reader->image_bytes, cd_pixels_get_size(packed));
        const char *name = model->image_names.items[a == CD_NONE ? b : a];
        if (!cd_array_push(&model->image_names, name) || !cd_array_push(&model->images, packed)) {
            cd_shared_release(packed);
            return cd_fail_memory(reader->error);
        }
        if (!cd_lookup_set(&kind->made, key, model->images.count))
            return cd_fail_memory(reader->error);
    }
    *image = (uint32_t)cd_lookup_get(&kind->made, key) - 1;
    return true;
}

/* A separate map takes the place of its constant. */
static bool pack_material(cd_reader *reader, packer packers[4], cd_model_material *material) {
    const uint32_t *separate = material->separate;
    bool glossy = separate[CD_SEPARATE_GLOSSINESS] != CD_NONE;
    uint32_t *images = material->images, roughness = separate[glossy ? CD_SEPARATE_GLOSSINESS : CD_SEPARATE_ROUGHNESS],
             metallic = separate[CD_SEPARATE_METALLIC];
    cd_material_desc *desc = &material->desc;
    if (separate[CD_SEPARATE_OPACITY] != CD_NONE) {
        if (!pack(reader, &packers[0], images[CD_MAP_BASE_COLOR], separate[CD_SEPARATE_OPACITY],
                  &images[CD_MAP_BASE_COLOR]))
            return false;
        desc->alpha = desc->alpha > 0 ? desc->alpha : 1;
        cd_pixels *texels = cd_pixels_decompress(reader->model->images.items[images[CD_MAP_BASE_COLOR]],
                                                 reader->options->jobs, reader->error);
        if (!texels)
            return false;
        if (desc->alpha_mode != CD_ALPHA_MASK)
            desc->alpha_mode = desc->alpha < 1 ? CD_ALPHA_BLEND : judge_opacity(texels);
        cd_shared_release(texels);
    }
    desc->roughness = roughness != CD_NONE ? 1 : desc->roughness;
    desc->metallic = metallic != CD_NONE ? 1 : desc->metallic;
    if ((roughness != CD_NONE || metallic != CD_NONE) &&
        !pack(reader, &packers[glossy ? 3 : 1], roughness, metallic, &images[CD_MAP_METALLIC_ROUGHNESS]))
        return false;
    return separate[CD_SEPARATE_BUMP] == CD_NONE || images[CD_MAP_NORMAL] != CD_NONE ||
           pack(reader, &packers[2], CD_NONE, separate[CD_SEPARATE_BUMP], &images[CD_MAP_NORMAL]);
}

static bool drop_if_missing(const cd_model_data *model, uint32_t *image) {
    bool missing = *image != CD_NONE && !model->images.items[*image];
    *image = missing ? CD_NONE : *image;
    return missing;
}

static bool release_unused(cd_reader *reader) {
    cd_model_data *model = reader->model;
    bool *used = cd_arena_allocate(&reader->scratch, model->images.count, sizeof *used);
    for (size_t i = 0; used && i < model->materials.count; i++)
        for (int kind = 0; kind < CD_MAP_COUNT; kind++)
            if (model->materials.items[i].images[kind] != CD_NONE)
                used[model->materials.items[i].images[kind]] = true;
    for (size_t i = 0; used && i < model->images.count; i++) {
        cd_shared_release(used[i] ? NULL : model->images.items[i]);
        model->images.items[i] = used[i] ? model->images.items[i] : NULL;
    }
    return used || cd_fail_memory(reader->error);
}

bool cd_reader_finish_maps(cd_reader *reader) {
    cd_model_data *model = reader->model;
    packer packers[] = {{pack_opacity}, {pack_response}, {pack_bump}, {pack_glossy_response}};
    bool ok = true;
    for (size_t i = 0; ok && i < model->materials.count; i++) {
        cd_model_material *material = &model->materials.items[i];
        for (int kind = 0; kind < CD_MAP_COUNT; kind++)
            if (drop_if_missing(model, &material->images[kind]) && kind == CD_MAP_EMISSIVE)
                material->desc.emissive = (cd_color){0}; /* its factor alone would make the whole surface glow */
        for (int kind = 0; kind < CD_SEPARATE_COUNT; kind++)
            drop_if_missing(model, &material->separate[kind]);
        ok = pack_material(reader, packers, material);
    }
    for (size_t i = 0; i < CD_COUNT_OF(packers); i++)
        free(packers[i].made.entries);
    return ok && (!reader->infers_masks || infer_masks(reader)) && release_unused(reader);
}
