#include "render/overlay/overlay.h"

#include "base/error.h"
#include "render/overlay/records.h"

#include "shaders.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_WORDS (1u << 28)

/* The pixels that a figure may cover, from the first to the last. */
typedef struct area {
    uint32_t low[2], high[2];
} area;

/* False where it covers none. */
static bool find_area(const cd_figure *figure, const uint32_t size[2], area *found) {
    const float *n = figure->numbers;
    const cd_glyph_bitmap *bitmap = figure->content;
    for (int i = 0; i < 2; i++) {
        float low = n[i], high = n[2 + i];
        if (figure->kind == CD_FIGURE_GLYPH) {
            high = low + (float)(i ? bitmap->height : bitmap->width);
        } else if (figure->kind == CD_FIGURE_LINE) {
            low = CD_MIN(n[i], n[2 + i]) - n[4] - 0.5F;
            high = CD_MAX(n[i], n[2 + i]) + n[4] + 0.5F;
        } else if (figure->kind == CD_FIGURE_TRIANGLE) {
            low = CD_MIN(CD_MIN(n[i], n[4 + i]), n[8 + i]);
            high = CD_MAX(CD_MAX(n[i], n[4 + i]), n[8 + i]);
        }
        low = CD_MAX(CD_MAX(low, figure->clip[i]), 0);
        high = CD_MIN(CD_MIN(high, figure->clip[2 + i]), (float)size[i]);
        if (!(low < high))
            return false;
        found->low[i] = (uint32_t)low;
        found->high[i] = (uint32_t)high - (high == (float)(uint32_t)high);
    }
    return true;
}

/* Cuts off what lies outside the picture, since the shader's floats would lose the place of a pixel along a very long
 * line. False where nothing is left. */
static bool shorten_line(cd_figure *line, const uint32_t size[2]) {
    float *n = line->numbers;
    double ends[2][3] = {{n[0], n[1], n[5]}, {n[2], n[3], n[6]}}, margin = n[4] + 1.0;
    for (int i = 0; i < 4; i++) {
        int axis = i / 2;
        double *end = ends[i % 2], *other = ends[1 - i % 2];
        double limit = fmin(fmax(end[axis], -margin), size[axis] + margin);
        if (limit == end[axis])
            continue;
        if ((end[axis] - limit) * (other[axis] - limit) > 0)
            return false;
        double share = (limit - other[axis]) / (end[axis] - other[axis]);
        for (int k = 0; k < 3; k++)
            end[k] = k == axis ? limit : other[k] + share * (end[k] - other[k]);
    }
    for (size_t i = 0; i < 2; i++) {
        n[2 * i] = (float)ends[i][0];
        n[2 * i + 1] = (float)ends[i][1];
        n[5 + i] = (float)ends[i][2];
    }
    return true;
}

/* Gives the place for so many more words, or NULL. */
static uint32_t *append(cd_figure_layer *layer, size_t count, cd_error *error) {
    size_t total = layer->words.count + count;
    if (!(total <= MOST_WORDS || cd_fail(error, CD_ERROR_LIMIT, "the overlay of one picture would take over 1 GiB")) ||
        !(cd_array_reserve(&layer->words, total) || cd_fail_memory(error)))
        return NULL;
    layer->words.count = total;
    return layer->words.items + (total - count);
}

/* Each bitmap goes up once, however often it is drawn. */
static bool describe_glyph(cd_figure_layer *layer, const cd_figure *figure, area covered, uint32_t *words,
                           cd_error *error) {
    const cd_glyph_bitmap *bitmap = figure->content;
    uint64_t first = cd_lookup_get(&layer->bitmaps, (uintptr_t)bitmap);
    if (first == 0) {
        size_t size = (size_t)bitmap->width * bitmap->height;
        first = layer->words.count + 1;
        uint32_t *copy = append(layer, cd_divide_up(size, sizeof *copy), error);
        if (!copy || !(cd_lookup_set(&layer->bitmaps, (uintptr_t)bitmap, first) || cd_fail_memory(error)))
            return false;
        copy[(size - 1) / sizeof *copy] = 0;
        memcpy(copy, bitmap->coverage, size);
    }
    uint32_t left = (uint32_t)((float)covered.low[0] - figure->numbers[0]);
    uint32_t top = (uint32_t)((float)covered.low[1] - figure->numbers[1]);
    words[0] = (uint32_t)((first - 1) * sizeof *words) + top * bitmap->width + left;
    words[1] = bitmap->width;
    return true;
}

/* The texels that a step of one pixel covers, at most; and whether the coordinates leave the texture. */
static float measure_mapping(const cd_figure *figure, bool *repeats) {
    const cd_pixels *pixels = figure->content;
    const float *n = figure->numbers, width = (float)pixels->width, height = (float)pixels->height;
    bool boxed = figure->kind == CD_FIGURE_IMAGE;
    for (int i = 0; i < (boxed ? 4 : 6); i++)
        *repeats |= fabsf(n[boxed ? 4 + i : i / 2 * 4 + 2 + i % 2] - 0.5F) > 0.5001F;
    if (boxed)
        return fmaxf(fabsf(n[6] - n[4]) * width / (n[2] - n[0]), fabsf(n[7] - n[5]) * height / (n[3] - n[1]));
    float on_picture = (n[4] - n[0]) * (n[9] - n[1]) - (n[5] - n[1]) * (n[8] - n[0]);
    float on_texture = (n[6] - n[2]) * (n[11] - n[3]) - (n[7] - n[3]) * (n[10] - n[2]);
    return sqrtf(fabsf(on_texture * width * height / on_picture));
}

static bool describe_texture(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_figure *figure, uint32_t *words,
                             cd_error *error) {
    if (!figure->content)
        return true;
    bool repeats = false;
    float level = log2f(fminf(fmaxf(measure_mapping(figure, &repeats), 1), 1e9F));
    cd_wrap wrap = repeats ? CD_WRAP_REPEAT : CD_WRAP_CLAMP;
    memcpy(&words[CD_FIGURE_WORD_LEVEL], &level, sizeof level);
    cd_texture_record texture = {0};
    bool ok = cd_texture_set_use(&layer->textures, assets, figure->content, wrap, &texture, error);
    memcpy(&words[CD_FIGURE_WORD_TEXTURE], &texture, sizeof texture);
    return ok;
}

/* Gives its first word, or NULL. */
static const uint32_t *add_record(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_figure *figure, area covered,
                                  cd_error *error) {
    static const size_t number_counts[] = {
        [CD_FIGURE_RECT] = 6, [CD_FIGURE_LINE] = 7, [CD_FIGURE_IMAGE] = 8, [CD_FIGURE_TRIANGLE] = 12};
    uint32_t words[CD_FIGURE_WORD_NUMBERS + 12 + 2] = {figure->kind, figure->colors[0],
                                                       covered.low[0] | covered.low[1] << 16,
                                                       covered.high[0] | covered.high[1] << 16};
    size_t count = CD_FIGURE_WORD_HIGH + 1;
    bool ok = true;
    if (figure->kind == CD_FIGURE_GLYPH) {
        ok = describe_glyph(layer, figure, covered, &words[count], error);
        count += 2;
    } else if (figure->kind == CD_FIGURE_IMAGE || figure->kind == CD_FIGURE_TRIANGLE) {
        ok = describe_texture(layer, assets, figure, words, error);
        count = CD_FIGURE_WORD_NUMBERS;
    }
    memcpy(&words[count], figure->numbers, number_counts[figure->kind] * sizeof *words);
    count += number_counts[figure->kind];
    for (int i = 1; figure->kind == CD_FIGURE_TRIANGLE && i < 3; i++)
        words[count++] = figure->colors[i];
    uint32_t *record = ok ? append(layer, count, error) : NULL;
    return record ? memcpy(record, words, count * sizeof *words) : NULL;
}

/* A slanted line misses most of the tiles of its bounds. */
static bool may_touch(const cd_figure *figure, uint32_t column, uint32_t row) {
    if (figure->kind != CD_FIGURE_LINE)
        return true;
    const float *n = figure->numbers;
    double x = (column + 0.5) * CD_OVERLAY_TILE - n[0], y = (row + 0.5) * CD_OVERLAY_TILE - n[1];
    double right = (double)n[2] - n[0], down = (double)n[3] - n[1];
    return fabs(x * down - y * right) <= (fabs(right) + fabs(down)) * (CD_OVERLAY_TILE / 2.0 + n[4] + 1);
}

static bool add_entries(cd_figure_layer *layer, const cd_figure *figure, uint32_t record, area covered,
                        uint32_t columns) {
    for (uint32_t row = covered.low[1] / CD_OVERLAY_TILE; row <= covered.high[1] / CD_OVERLAY_TILE; row++) {
        for (uint32_t column = covered.low[0] / CD_OVERLAY_TILE; column <= covered.high[0] / CD_OVERLAY_TILE;
             column++) {
            if (!may_touch(figure, column, row))
                continue;
            cd_tile_entry entry = {row * columns + column, record};
            if (layer->entries.count == MOST_WORDS || !cd_array_push(&layer->entries, entry))
                return false;
            layer->tile_count += layer->tile_ends.items[entry.tile]++ == 0;
        }
    }
    return true;
}

/* A counting sort, which keeps the order of drawing within each tile. */
static bool add_lists(cd_figure_layer *layer, uint32_t columns, cd_error *error) {
    uint32_t next = (uint32_t)layer->words.count;
    layer->first_tile = next + (uint32_t)layer->entries.count;
    if (!append(layer, layer->entries.count + (size_t)CD_TILE_WORDS * layer->tile_count, error))
        return false;
    uint32_t *words = layer->words.items, *tile = words + layer->first_tile, *ends = layer->tile_ends.items;
    for (uint32_t i = 0; i < layer->tile_ends.count; i++) {
        uint32_t count = ends[i];
        if (count == 0)
            continue;
        *tile++ = (i % columns | i / columns << 16) * CD_OVERLAY_TILE;
        *tile++ = ends[i] = next;
        *tile++ = next += count;
    }
    for (size_t i = 0; i < layer->entries.count; i++)
        words[ends[layer->entries.items[i].tile]++] = layer->entries.items[i].figure;
    return true;
}

static bool fill(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_figures *figures, const uint32_t size[2],
                 cd_error *error) {
    uint32_t columns = (uint32_t)cd_divide_up(size[0], CD_OVERLAY_TILE);
    layer->words.count = layer->entries.count = layer->tile_ends.count = layer->bitmaps.count = 0;
    if (layer->bitmaps.entries)
        memset(layer->bitmaps.entries, 0, layer->bitmaps.capacity * sizeof *layer->bitmaps.entries);
    if (!cd_array_resize(&layer->tile_ends, columns * cd_divide_up(size[1], CD_OVERLAY_TILE)))
        return cd_fail_memory(error);
    for (size_t i = 0; i < figures->count; i++) {
        cd_figure figure = figures->items[i];
        area covered;
        if ((figure.kind == CD_FIGURE_LINE && !shorten_line(&figure, size)) || !find_area(&figure, size, &covered))
            continue;
        const uint32_t *record = add_record(layer, assets, &figure, covered, error);
        if (!record || !(add_entries(layer, &figure, (uint32_t)(record - layer->words.items), covered, columns) ||
                         cd_fail_memory(error)))
            return false;
    }
    layer->table.label = "figures";
    return layer->tile_count == 0 || (add_lists(layer, columns, error) &&
                                      cd_table_write(assets->backend->gpu, &layer->table, 0, layer->words.items,
                                                     layer->words.count * sizeof(uint32_t), error));
}

bool cd_figure_layer_fill(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_figures *figures, uint32_t width,
                          uint32_t height, cd_error *error) {
    layer->tile_count = 0;
    bool ok = !figures || figures->count == 0 || fill(layer, assets, figures, (uint32_t[]){width, height}, error);
    cd_texture_set_trim(&layer->textures, assets);
    return ok;
}

void cd_figure_layer_free(cd_figure_layer *layer, cd_gpu_assets *assets) {
    cd_table_free(assets->backend->gpu, &layer->table);
    cd_texture_set_free(&layer->textures, assets);
    free(layer->words.items);
    free(layer->tile_ends.items);
    free(layer->entries.items);
    free(layer->bitmaps.entries);
}

void cd_add_figures(const cd_context *context, const char *label, const cd_figure_layer *layer,
                    cd_graph_buffer visibility, cd_graph_image *display) {
    if (layer->tile_count == 0)
        return;
    cd_step *step = cd_step_add(context, label, (cd_kernel){&cd_shader_draw_figures_comp});
    cd_step_read(step, "words", cd_table_import(context->graph, &layer->table));
    cd_step_read(step, "visibility", visibility);
    cd_step_reach_textures(step, context->graph, &layer->textures);
    cd_step_modify(step, "display", display);
    cd_step_words(step, "size", (uint32_t[]){context->width, context->height}, 2);
    cd_step_word(step, "first_tile", layer->first_tile);
    cd_step_word(step, "tile_count", layer->tile_count);
    cd_step_run_groups(step, layer->tile_count);
}
