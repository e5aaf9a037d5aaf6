/* Keeps the engine's textures within the device's budget for them, by dropping the top mips of the largest. */
#include "render/assets/assets.h"

#include "base/error.h"

#include <stdlib.h>

#define LEAST_SIDE 16 /* below which a mip is not worth dropping */
#define FORM_COUNT 4
#define MIB 1048576.0

typedef struct share {
    cd_gpu_texture *texture;
    uint32_t dropped;
    uint64_t bytes;
} share;

static cd_texture_form get_form(int index, uint32_t dropped) {
    return (cd_texture_form){.srgb = index % 2, .padded = index / 2, .dropped = dropped};
}

/* One that has no image yet is about to get one. */
static uint64_t measure(const cd_gpu_assets *assets, cd_gpu_texture *texture, uint32_t dropped) {
    uint64_t bytes = 0;
    for (int i = 0; i < FORM_COUNT; i++)
        if (cd_gpu_texture_find_image(texture, get_form(i, dropped))->id)
            bytes += cd_texture_image_measure(assets, texture->pixels, get_form(i, dropped));
    return bytes ? bytes : cd_texture_image_measure(assets, texture->pixels, get_form(0, dropped));
}

void cd_texture_budget_count(cd_gpu_assets *assets, cd_gpu_texture *texture) {
    uint64_t bytes = texture->references > 0 ? measure(assets, texture, 0) : 0;
    assets->budget.wanted += bytes - texture->whole_bytes;
    texture->whole_bytes = bytes;
}

static int by_falling_age(const void *a, const void *b) {
    uint64_t first = ((const share *)a)->texture->id, second = ((const share *)b)->texture->id;
    return (first < second) - (first > second);
}

/* Halves those above a cap, which itself is halved until all fit. Among equals, the newest go first. */
static void deal(const cd_gpu_assets *assets, share *shares, size_t count) {
    uint64_t total = 0, budget = assets->backend->device->texture_budget;
    for (size_t i = 0; i < count; i++) {
        shares[i].dropped = shares[i].texture->is_pinned ? shares[i].texture->dropped : 0;
        total += shares[i].bytes = measure(assets, shares[i].texture, shares[i].dropped);
    }
    qsort(shares, count, sizeof *shares, by_falling_age);
    for (uint64_t cap = total; cap > 0 && total > budget; cap /= 2) {
        for (share *each = shares; each < shares + count && total > budget; each++) {
            const cd_pixels *pixels = each->texture->pixels;
            if (each->bytes <= cap || each->texture->is_pinned ||
                CD_MAX(pixels->width, pixels->height) >> each->dropped <= LEAST_SIDE)
                continue;
            total -= each->bytes;
            total += each->bytes = measure(assets, each->texture, ++each->dropped);
        }
    }
}

/* After a failure, the texture is as it was. */
static bool remake(cd_gpu_assets *assets, cd_gpu_texture *texture, uint32_t dropped, cd_error *error) {
    cd_gpu *gpu = assets->backend->gpu;
    cd_image made[FORM_COUNT] = {0};
    bool ok = true;
    for (int i = 0; ok && i < FORM_COUNT; i++) {
        if (cd_gpu_texture_find_image(texture, get_form(i, dropped))->id) {
            made[i] = cd_texture_image_create(assets, texture->pixels, get_form(i, dropped), error);
            ok = made[i].id != 0;
        }
    }
    for (int i = 0; i < FORM_COUNT; i++) {
        cd_image *image = cd_gpu_texture_find_image(texture, get_form(i, dropped));
        if (ok && made[i].id)
            cd_gpu_materials_replace_image(assets, *image, made[i]);
        cd_image_destroy(gpu, ok ? *image : made[i]);
        *image = ok ? made[i] : *image;
    }
    texture->dropped = ok ? dropped : texture->dropped;
    return ok;
}

/* It speaks again only when more is wanted than when it last did. */
static void warn(cd_gpu_assets *assets, const share *shares, size_t count) {
    cd_texture_budget *budget = &assets->budget;
    const share *worst = shares;
    size_t reduced = 0;
    for (const share *each = shares; each < shares + count; each++) {
        reduced += each->dropped > 0;
        worst = each->dropped > worst->dropped ? each : worst;
    }
    budget->reduces = reduced > 0;
    if (reduced > 0 && budget->wanted > budget->warned_at) {
        const cd_pixels *pixels = worst->texture->pixels;
        cd_image_desc desc = cd_texture_image_describe(assets, pixels, get_form(0, worst->dropped));
        cd_log(
            &assets->backend->logger, CD_LOG_WARNING,
            "the textures need %.1f MiB and the texture budget is %.1f MiB, so top mips are dropped from %zu of %zu; "
            "%s is drawn at %ux%u in place of %ux%u",
            (double)budget->wanted / MIB, (double)assets->backend->device->texture_budget / MIB, reduced, count,
            pixels->label ? pixels->label : "an image", desc.width, desc.height, pixels->width, pixels->height);
    }
    budget->warned_at = reduced > 0 ? CD_MAX(budget->warned_at, budget->wanted) : 0;
}

static bool plan(cd_gpu_assets *assets, cd_error *error) {
    share *shares = calloc(assets->textures.count + 1, sizeof *shares);
    if (!shares)
        return cd_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < assets->textures.capacity; i++)
        if (assets->textures.entries[i].value)
            shares[count++].texture = cd_gpu_assets_find(&assets->textures, assets->textures.entries[i].key);
    deal(assets, shares, count);
    warn(assets, shares, count);
    bool ok = true;
    for (int growing = 0; growing < 2; growing++) /* those that shrink make room first */
        for (const share *each = shares; ok && each < shares + count; each++)
            if (growing ? each->dropped < each->texture->dropped : each->dropped > each->texture->dropped)
                ok = remake(assets, each->texture, each->dropped, error);
    free(shares);
    assets->budget.reduces |= !ok;
    return ok;
}

bool cd_texture_budget_settle(cd_gpu_assets *assets, cd_error *error) {
    cd_texture_budget *budget = &assets->budget;
    bool binds = budget->reduces || budget->wanted > assets->backend->device->texture_budget;
    bool ok = (!binds || plan(assets, error)) && cd_gpu_materials_upload_replaced(assets, error);
    budget->has_news = !ok;
    budget->settled_at = budget->wanted;
    return ok;
}
