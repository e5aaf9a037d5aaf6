/* Image-based lighting (Karis, "Real Shading in Unreal Engine 4", 2013): the BRDF table, and for each map its
 * prefiltered specular mips and its irradiance. */
#include "render/assets/assets.h"

#include "base/error.h"
#include "gpu/padding.h"
#include "render/steps/step.h"

#include "shaders.h"

#include <math.h>
#include <stdlib.h>

#define FILTER_GROUP 8
#define IRRADIANCE_SIZE 32

static void run_cube(cd_step *step, uint32_t size) {
    cd_step_run(step, size / FILTER_GROUP, size / FILTER_GROUP, 6);
}

static cd_image_desc cube_desc(const char *label, uint32_t size, uint32_t mips) {
    return (cd_image_desc){.label = label,
                           .kind = CD_IMAGE_CUBE,
                           .format = CD_FORMAT_RGBA32F, /* a sun is brighter than a half float can be */
                           .width = size,
                           .height = size,
                           .mips = mips,
                           .usage = CD_USAGE_SAMPLED | CD_USAGE_STORAGE};
}

static float level_roughness(uint32_t level) {
    return (float)pow((double)level / (CD_SPECULAR_LEVELS - 1), CD_SPECULAR_CURVE);
}

static void add_filter(const cd_context *context, const cd_graph_buffer cells[2], cd_graph_image *image, uint32_t mip,
                       uint32_t size, float roughness) {
    cd_step *step = cd_step_add(context, "filter environment", (cd_kernel){&cd_shader_environment_filter_comp});
    cd_step_read(step, "cells", cells[0]);
    cd_step_read(step, "patches", cells[1]);
    cd_step_store_mip(step, "filtered", image, mip);
    cd_step_word(step, "size", size);
    cd_step_float(step, "roughness", roughness);
    run_cube(step, size);
}

static bool filter(const cd_gpu_assets *assets, const cd_gpu_environment *environment, const cd_pixels *map,
                   cd_error *error) {
    cd_context context = cd_context_begin(assets->backend, &(cd_graph_options){0});
    cd_graph *graph = context.graph;
    cd_image_desc sharp = cube_desc("environment cube", CD_SPECULAR_SIZE, 1);
    cd_graph_image cube = cd_graph_create_image(graph, &sharp);
    cd_graph_image specular = cd_graph_import_image(graph, environment->specular);
    cd_graph_image irradiance = cd_graph_import_image(graph, environment->irradiance);
    const uint32_t PATCHES = CD_ENVIRONMENT_CELLS / CD_ENVIRONMENT_PATCH;
    const uint64_t BYTES = 12 * sizeof(cd_float4); /* of one on each face */
    cd_graph_buffer cells[] = {
        cd_context_create_buffer(&context, "environment cells", BYTES * CD_ENVIRONMENT_CELLS * CD_ENVIRONMENT_CELLS),
        cd_context_create_buffer(&context, "environment patches", BYTES * PATCHES * PATCHES)};

    cd_step *step = cd_step_add(&context, "environment to cube", (cd_kernel){&cd_shader_environment_cube_comp});
    cd_step_sample(step, "panorama", cd_graph_import_image(graph, environment->map));
    cd_step_word(step, "sampling", assets->panorama_sampler);
    cd_step_word(step, "taps", (uint32_t)cd_divide_up(CD_MAX(map->width, 2 * map->height), 3 * CD_SPECULAR_SIZE));
    cd_step_word(step, "size", environment->size);
    cd_step_word(step, "padded_size", environment->padded_size);
    const cd_sun *sun = &environment->sun;
    cd_step_floats(step, "sun", (float[]){sun->peak.x, sun->peak.y, sun->peak.z, sun->ceiling}, 4);
    cd_step_store(step, "cube", &cube);
    cd_step_store(step, "first_level", &specular);
    run_cube(step, CD_SPECULAR_SIZE);

    step = cd_step_add(&context, "environment to cells", (cd_kernel){&cd_shader_environment_cells_comp});
    cd_step_write(step, "cells", &cells[0]);
    cd_step_write(step, "patches", &cells[1]);
    cd_step_sample(step, "cube", cube);
    cd_step_word(step, "sampling", assets->clamp_sampler);
    cd_step_run(step, PATCHES, PATCHES, 6);

    add_filter(&context, cells, &irradiance, 0, IRRADIANCE_SIZE, 0);
    for (uint32_t level = 2; level < CD_SPECULAR_LEVELS; level++)
        add_filter(&context, cells, &specular, level, CD_SPECULAR_SIZE >> level, level_roughness(level));

    step = cd_step_add(&context, "filter environment, glossy", (cd_kernel){&cd_shader_environment_gloss_comp});
    cd_step_sample(step, "cube", cube);
    cd_step_sample_mip(step, "next_level", specular, 2);
    cd_step_word(step, "sampling", assets->clamp_sampler);
    cd_step_store_mip(step, "filtered", &specular, 1);
    cd_step_word(step, "size", CD_SPECULAR_SIZE / 2);
    cd_step_float(step, "roughness", level_roughness(1));
    run_cube(step, CD_SPECULAR_SIZE / 2);
    return cd_backend_submit(assets->backend, error);
}

static void destroy(cd_gpu *gpu, cd_gpu_environment *environment) {
    cd_image_destroy(gpu, environment->map);
    cd_image_destroy(gpu, environment->specular);
    cd_image_destroy(gpu, environment->irradiance);
    cd_shared_release(environment->source);
    free(environment);
}

/* Shadows need it as a light, and so do rays that would seldom hit it. The path tracer samples the whole map. */
static bool wants_sun(const cd_render_settings *settings) {
    return (settings->shadows != CD_SHADOWS_OFF || settings->gi != CD_OFF) &&
           settings->pipeline != CD_SHADING_PATH_TRACED;
}

static bool fill(const cd_gpu_assets *assets, cd_gpu_environment *environment, bool takes_sun, cd_error *error) {
    cd_gpu *gpu = assets->backend->gpu;
    const cd_pixels *map = cd_gpu_assets_fit_image(assets, environment->source, false, error);
    if (!map)
        return false;
    cd_sun sun = cd_sun_find(map);
    environment->found_sun = sun.record;
    environment->sun = takes_sun ? sun : (cd_sun){0};
    uint32_t padding = cd_padding_choose(gpu, CD_SIZE_OF_TEXTURE, map->width, map->height);
    environment->size = map->width | map->height << 16;
    environment->padded_size = padding ? cd_padding_pack_size(map->width, map->height) : 0;
    const cd_image_desc descs[] = {
        {"environment", .format = CD_FORMAT_RGBA32F, .width = map->width, .height = map->height,
         .usage = CD_USAGE_SAMPLED | padding, .data = map->data},
        cube_desc("specular environment", CD_SPECULAR_SIZE, CD_SPECULAR_LEVELS),
        cube_desc("irradiance", IRRADIANCE_SIZE, 1),
    };
    cd_image *images[] = {&environment->map, &environment->specular, &environment->irradiance};
    bool ok = true;
    for (size_t i = 0; ok && i < CD_COUNT_OF(images); i++) {
        *images[i] = cd_image_create(gpu, &descs[i], error);
        ok = images[i]->id != 0;
    }
    ok = ok && filter(assets, environment, map, error);
    cd_shared_release(map);
    return ok;
}

bool cd_gpu_environment_serves(const cd_gpu_environment *environment, const cd_pixels *map,
                               const cd_render_settings *settings) {
    if (!environment || environment->source != map)
        return !environment && !map;
    return cd_sun_shines(&environment->sun) == (wants_sun(settings) && environment->found_sun.radius > 0);
}

cd_gpu_environment *cd_gpu_environment_acquire(cd_gpu_assets *assets, const cd_pixels *map,
                                               const cd_render_settings *settings, cd_error *error) {
    for (size_t i = 0; i < assets->environments.count; i++) {
        if (cd_gpu_environment_serves(assets->environments.items[i], map, settings)) {
            assets->environments.items[i]->references++;
            return assets->environments.items[i];
        }
    }
    cd_gpu_environment *environment = malloc(sizeof *environment);
    if (!environment) {
        cd_error_memory(error);
        return NULL;
    }
    *environment = (cd_gpu_environment){1, ++assets->clock, .source = cd_shared_retain(map)};
    if (fill(assets, environment, wants_sun(settings), error) &&
        (cd_array_push(&assets->environments, environment) || cd_fail_memory(error)))
        return environment;
    destroy(assets->backend->gpu, environment);
    return NULL;
}

void cd_gpu_environment_release(cd_gpu_assets *assets, cd_gpu_environment *environment) {
    if (environment && --environment->references == 0)
        environment->last_used = ++assets->clock;
}

void cd_gpu_environments_trim(cd_gpu_assets *assets, size_t kept) {
    cd_gpu_environment **all = assets->environments.items;
    for (size_t i = assets->environments.count; i-- > 0;) {
        size_t newer = 0;
        for (size_t k = 0; all[i]->references == 0 && k < assets->environments.count; k++)
            newer += all[k]->references == 0 && all[k]->last_used > all[i]->last_used;
        if (all[i]->references == 0 && (newer >= kept || atomic_load(&all[i]->source->shared.references) == 1)) {
            destroy(assets->backend->gpu, all[i]);
            all[i] = all[--assets->environments.count];
        }
    }
}

bool cd_brdf_table_prepare(cd_gpu_assets *assets, cd_error *error) {
    if (assets->brdf.id)
        return true;
    cd_gpu *gpu = assets->backend->gpu;
    cd_sampling clamp = {.wrap_u = CD_WRAP_CLAMP, .wrap_v = CD_WRAP_CLAMP, .wrap_w = CD_WRAP_CLAMP};
    assets->clamp_sampler = cd_gpu_get_sampler(gpu, &clamp, error);
    assets->panorama_sampler =
        cd_gpu_get_sampler(gpu, &(cd_sampling){.wrap_v = CD_WRAP_CLAMP, .mip = CD_MIP_NONE}, error);
    if (assets->clamp_sampler == CD_NO_INDEX || assets->panorama_sampler == CD_NO_INDEX)
        return false;
    cd_image_desc desc = {"BRDF table", .format = CD_FORMAT_RGBA32F, .width = CD_BRDF_SIZE, .height = CD_BRDF_SIZE,
                          .usage = CD_USAGE_SAMPLED | CD_USAGE_STORAGE};
    cd_image brdf = cd_image_create(gpu, &desc, error);
    if (!brdf.id)
        return false;

    cd_context context = cd_context_begin(assets->backend, &(cd_graph_options){0});
    cd_graph_image table = cd_graph_import_image(context.graph, brdf);
    cd_step *step = cd_step_add(&context, "BRDF table", (cd_kernel){&cd_shader_brdf_table_comp});
    cd_step_store(step, "table", &table);
    cd_step_run(step, CD_BRDF_SIZE / FILTER_GROUP, CD_BRDF_SIZE / FILTER_GROUP, 1);
    if (cd_backend_submit(context.backend, error))
        assets->brdf = brdf;
    else
        cd_image_destroy(gpu, brdf);
    return assets->brdf.id != 0;
}

void cd_gpu_environment_import(const cd_gpu_assets *assets, const cd_gpu_environment *environment, cd_graph *graph,
                               cd_graph_image images[4], cd_constants *values) {
    environment = environment ? environment : &(cd_gpu_environment){0};
    const cd_image own[] = {assets->brdf, environment->map, environment->specular, environment->irradiance};
    uint32_t *indices[] = {&values->brdf_table, &values->environment_map, &values->specular_map,
                           &values->irradiance_map};
    for (size_t i = 0; i < CD_COUNT_OF(own); i++) {
        images[i] = own[i].id ? cd_graph_import_image(graph, own[i]) : CD_NO_IMAGE;
        *indices[i] = own[i].id ? cd_image_get_index(assets->backend->gpu, own[i]) : 0;
    }
    values->clamp_sampler = assets->clamp_sampler;
    values->panorama_sampler = assets->panorama_sampler;
    values->sun = environment->found_sun;
    values->environment_size = environment->size;
    values->environment_padded_size = environment->padded_size;
}
