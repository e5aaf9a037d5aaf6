/* Which lights get shadow maps, how large, and which maps still hold from the picture before. */
#include "render/shadows/views.h"

#include "base/error.h"
#include "render/shadows/choice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TAA_SAMPLES 16 /* about so many frames make up its picture */

typedef struct planner {
    cd_shadow_cache *shadows;
    const cd_shadow_request *request;
    const cd_scene *scene;
    const cd_view *eye;
    uint32_t full_size; /* of a point or spot light's map */
} planner;

cd_shadow_cache cd_shadow_cache_empty(void) {
    return (cd_shadow_cache){
        .texels.label = "shadow maps", .map_table.label = "shadow views", .light_table.label = "shadows of lights"};
}

void cd_shadow_cache_free(cd_shadow_cache *shadows, cd_gpu *gpu) {
    cd_table_free(gpu, &shadows->texels);
    cd_table_free(gpu, &shadows->map_table);
    cd_table_free(gpu, &shadows->light_table);
    free(shadows->views.items);
    free(shadows->previous.items);
    free(shadows->by_light.items);
    free(shadows->ranges.gaps.items);
}

static uint32_t round_to_power(double size, uint32_t least, uint32_t most) {
    while (least < size && least < most)
        least *= 2;
    return least;
}

/* A small picture cannot show what a large map holds, so it gets two texels for each sample along a side. Beyond 512,
 * which keeps light from passing thin walls, four for each pixel will do. */
uint32_t cd_choose_shadow_size(cd_light_kind kind, uint32_t width, uint32_t height,
                               const cd_render_settings *settings) {
    double side = CD_MAX(width, height), samples = settings->taa == CD_ON ? TAA_SAMPLES : settings->samples;
    return CD_MIN(round_to_power(side, kind == CD_LIGHT_DIRECTIONAL ? 1024 : 512, 2048),
                  round_to_power(fmin(2 * side * sqrt(samples), fmax(4 * side, 512)), 256, 2048));
}

static const cd_light_change *get_source(const planner *plan, cd_shadow_caster caster) {
    return &plan->scene->lights.sources.items[caster.slot];
}

/* A point or spot light's map is as large as its reach looks. Where all must shrink by some halvings, a light is spared
 * one of them for each fourfold of the light that it gives beyond an equal share. */
static uint32_t choose_size(const planner *plan, const cd_shadow_casters *casters, size_t index, int shrink) {
    const cd_light_change *source = get_source(plan, casters->items[index]);
    double distance = cd_vec3_length(cd_vec3_subtract(source->position, cd_matrix_get_column(&plan->eye->pose, 3)));
    double looks =
        2 * source->light.range * plan->eye->fy / (plan->request->height * (plan->eye->orthographic ? 1 : distance));
    double halvings = source->light.range > 0 ? floor(-log2(fmin(looks, 1))) : 0;
    double spared = floor(log2(fmax(casters->items[index].share * (double)casters->count, 1)) / 2);
    return (uint32_t)fmax(ldexp(plan->full_size, -(int)fmin(halvings + fmax(shrink - spared, 0), 16)), CD_SMALLEST_MAP);
}

static int count_halvings_to_fit(const planner *plan, const cd_shadow_casters *casters) {
    for (int shrink = 0;; shrink++) {
        uint64_t texels = 0;
        for (size_t i = 0; i < casters->count; i++) {
            uint64_t size = choose_size(plan, casters, i, shrink);
            if (get_source(plan, casters->items[i])->light.kind != CD_LIGHT_DIRECTIONAL)
                texels += size * size * (size > 512 ? 2 : 6); /* a large cube has faces of half the size */
        }
        if (texels <= CD_LOCAL_TEXELS)
            return shrink;
    }
}

static cd_box get_bounds(const planner *plan) {
    return cd_scene_get_bounds(plan->scene, plan->request->eye->layer_mask);
}

static bool list_light_views(const planner *plan) {
    cd_shadow_cache *all = plan->shadows;
    cd_box bounds = get_bounds(plan);
    cd_shadow_casters casters = {0};
    bool ok = cd_shadows_choose_casters(plan->request, &all->warned, &casters) &&
              cd_array_reserve(&all->views, CD_MOST_LIGHT_VIEWS * casters.count);
    int shrink = ok ? count_halvings_to_fit(plan, &casters) : 0;
    for (size_t i = 0; ok && i < casters.count; i++) {
        const cd_light_change *source = get_source(plan, casters.items[i]);
        cd_light_shadow *shadow = &all->by_light.items[source->slot];
        shadow->first_map = (uint32_t)all->views.count;
        if (source->light.kind == CD_LIGHT_DIRECTIONAL) {
            uint32_t size = cd_choose_shadow_size(CD_LIGHT_DIRECTIONAL, plan->request->width, plan->request->height,
                                                  plan->request->settings);
            shadow->kind = cd_add_cascade_views(&all->views, source, size, bounds, plan->request);
        } else {
            float bulb = fminf(cd_light_get_bulb_radius(&source->light), cd_scene_get_bulb_radius(plan->scene));
            shadow->kind =
                cd_add_local_views(&all->views, source, choose_size(plan, &casters, i, shrink), bulb, bounds);
        }
        shadow->map_count = (uint32_t)all->views.count - shadow->first_map;
    }
    all->caster_count = (uint32_t)casters.count;
    free(casters.items);
    return ok;
}

static bool list_sun_views(const planner *plan) {
    cd_shadow_cache *all = plan->shadows;
    const cd_shadow_request *request = plan->request;
    const cd_sun_record *sun = &request->sun->record;
    if (!cd_array_reserve(&all->views, all->views.count + CD_MOST_LIGHT_VIEWS))
        return false;
    cd_vec3 own = cd_vec3_from(sun->direction);
    double cosine = cosf(request->surroundings->rotation), sine = sinf(request->surroundings->rotation);
    cd_light_change light = {(uint32_t)all->by_light.count - 1,
                             .light = {CD_LIGHT_DIRECTIONAL, .size = 2 * atanf(sun->radius)},
                             .direction = {-cosine * own.x - sine * own.z, -own.y, sine * own.x - cosine * own.z}};
    uint32_t size = cd_choose_shadow_size(CD_LIGHT_DIRECTIONAL, request->width, request->height, request->settings);
    uint32_t first = (uint32_t)all->views.count;
    uint32_t kind = cd_add_cascade_views(&all->views, &light, size, get_bounds(plan), request);
    all->by_light.items[light.slot] = (cd_light_shadow){first, (uint32_t)all->views.count - first, kind};
    all->caster_count++;
    return true;
}

static bool list_views(const planner *plan) {
    cd_shadow_cache *all = plan->shadows;
    const cd_render_settings *settings = plan->request->settings;
    cd_color sky = plan->request->surroundings->radiance;
    all->views.count = all->by_light.count = all->sky_count = all->caster_count = 0;
    if (!cd_array_resize(&all->by_light, plan->scene->lights.sources.count + 1))
        return false;
    if (cd_box_is_empty(get_bounds(plan)))
        return true;
    bool wanted = settings->shadows != CD_SHADOWS_OFF;
    if (settings->shadows == CD_SHADOWS_TRACED) /* maps still serve all but the engine's own opaque surfaces */
        wanted = settings->ground || plan->request->lights_air ||
                 ((plan->scene->materials.features | plan->scene->survey.features) &
                  (CD_FEATURE_TRANSPARENCY | CD_FEATURE_USER_SHADERS));
    bool lit = sky.r + sky.g + sky.b > 0;
    if (wanted && !(list_light_views(plan) && (!lit || !cd_sun_shines(plan->request->sun) || list_sun_views(plan))))
        return false;
    if (!settings->ground || !lit)
        return true;
    if (!cd_array_reserve(&all->views, all->views.count + CD_SKY_VIEWS))
        return false;
    cd_add_sky_views(&all->views, plan->request, get_bounds(plan));
    all->sky_count = CD_SKY_VIEWS;
    return true;
}

/* For records that are without padding. */
static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static bool still_holds(const cd_stirred *stirred, const cd_shadow_view *before, const cd_shadow_view *now) {
    bool holds = before->drawn && before->map.bulb_radius == now->map.bulb_radius &&
                 same_bits(&before->map.camera, &now->map.camera, sizeof now->map.camera);
    for (uint32_t i = 0; holds && i < stirred->count; i++)
        holds = !cd_view_may_see(&now->view, now->map.size, now->map.size, stirred->boxes[i]);
    return holds;
}

static uint64_t count_words(const cd_scene *scene, const cd_shadow_view *view) {
    uint64_t squares = scene->survey.features & CD_FEATURE_BLENDED_CASTERS ? 1 + CD_SHADOW_LAYERS : 1;
    return squares * view->map.size * view->map.size;
}

/* Both lists are in the order of their lights, so one walk pairs each view with the one it was. */
static void place_views(cd_shadow_cache *all, const cd_scene *scene, const cd_stirred *stirred) {
    cd_shadow_view *before = all->previous.items;
    size_t next = 0;
    for (size_t i = 0; i < all->views.count; i++) {
        cd_shadow_view *view = &all->views.items[i];
        while (next < all->previous.count && before[next].light < view->light)
            next++;
        if (next == all->previous.count || before[next].light != view->light)
            continue;
        cd_shadow_view *was = &before[next++];
        if (was->range.size == count_words(scene, view)) {
            view->range = was->range;
            view->drawn = still_holds(stirred, was, view);
            was->range.size = 0;
        }
    }
    for (size_t i = 0; i < all->previous.count; i++)
        cd_ranges_give_back(&all->ranges, before[i].range);
    for (size_t i = 0; i < all->views.count; i++) {
        cd_shadow_view *view = &all->views.items[i];
        if (view->range.size == 0)
            view->range = cd_ranges_take(&all->ranges, count_words(scene, view));
        view->map.first_texel = (uint32_t)view->range.offset;
    }
}

static bool same_maps(const cd_shadow_views *a, const cd_shadow_views *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->items[i].light == b->items[i].light &&
               same_bits(&a->items[i].map, &b->items[i].map, sizeof(cd_shadow_map));
    return same;
}

static bool upload(cd_shadow_cache *all, const cd_scene *scene, cd_error *error) {
    if (all->views.count == 0) {
        cd_table_free(scene->gpu, &all->texels);
        return true;
    }
    bool ok = cd_table_reserve(scene->gpu, &all->texels, all->ranges.end * sizeof(float), error) &&
              cd_table_reserve(scene->gpu, &all->map_table, all->views.count * sizeof(cd_shadow_map), error) &&
              cd_table_write(scene->gpu, &all->light_table, 0, all->by_light.items,
                             all->by_light.count * sizeof(cd_light_shadow), error);
    for (size_t i = 0; ok && i < all->views.count; i++)
        ok = cd_table_write(scene->gpu, &all->map_table, i * sizeof(cd_shadow_map), &all->views.items[i].map,
                            sizeof(cd_shadow_map), error);
    return ok;
}

static uint64_t hash_request(const cd_shadow_request *request) {
    const uint64_t words[] = {request->scene->revisions.casters, request->eye->layer_mask};
    const double numbers[] = {request->settings->lod_error, request->scene->user.animated ? request->time : 0};
    return cd_hash_bytes(cd_hash_bytes(CD_HASH_START, words, sizeof words), numbers, sizeof numbers);
}

bool cd_shadows_plan(cd_shadow_cache *shadows, const cd_shadow_request *request, cd_stirred *stirred, cd_error *error) {
    const cd_render_settings *settings = request->settings;
    if (settings->shadows == CD_SHADOWS_OFF && !settings->ground && shadows->views.count == 0)
        return true;
    uint64_t hash = hash_request(request);
    if (hash != shadows->hash)
        cd_shadows_forget(shadows);
    shadows->hash = hash;
    planner plan = {shadows, request, request->scene, request->eye,
                    cd_choose_shadow_size(CD_LIGHT_POINT, request->width, request->height, settings)};
    cd_shadow_views spare = shadows->previous;
    shadows->previous = shadows->views;
    shadows->views = spare;
    size_t known_lights = shadows->by_light.count;
    bool listed = list_views(&plan);
    if (!listed)
        shadows->views.count = 0;
    place_views(shadows, request->scene, stirred);
    stirred->count = 0;
    if (!listed)
        return cd_fail_memory(error);
    if (!shadows->uploaded || known_lights != shadows->by_light.count ||
        !same_maps(&shadows->views, &shadows->previous))
        shadows->uploaded = upload(shadows, request->scene, error);
    return shadows->uploaded;
}

void cd_shadows_forget(cd_shadow_cache *shadows) {
    for (size_t i = 0; i < shadows->views.count; i++)
        shadows->views.items[i].drawn = false;
}
