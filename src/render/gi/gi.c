/* The passes of global illumination. */
#include "render/gi/gi.h"

#include "render/steps/transfers.h"

#include "shaders.h"

#define PASS_RAYS 8 /* of a thread, which keeps a dispatch short */
#define BOUNCE_ROUNDS 8
#define FILTERED_SHARE 12U /* the widest filter reaches about one such part of the picture */
#define PATH_WORK 256      /* in units of one light at one pixel */
#define RARE_FEATURES (CD_FEATURE_MASKS | CD_FEATURE_TRANSPARENCY | CD_FEATURE_AREA_LIGHTS)

static cd_graph_buffer create_quads(const cd_context *context, const char *label, uint64_t count) {
    return cd_context_create_buffer(context, label, context->view_count * count * sizeof(cd_float4));
}

static cd_step *add_tracing(const cd_context *context, const char *label, cd_kernel kernel, const cd_gi *gi) {
    cd_step *step = cd_step_add(context, label, kernel);
    cd_step_read_bvh(step, &gi->bvh);
    cd_step_word(step, "cell_count", gi->cell_count);
    cd_step_word(step, "casts_shadows", context->settings->shadows != CD_SHADOWS_OFF);
    cd_step_reach(step, gi->lights->probes);
    cd_step_reach(step, gi->lights->listed);
    cd_step_reach(step, gi->lights->global);
    cd_step_reach_environment(step);
    return step;
}

/* One pass of follow_paths.comp.glsl. */
typedef struct paths {
    const char *label;
    uint32_t job;
    uint32_t first_ray, ray_count, frame_rays;
    cd_graph_buffer *results;
    cd_graph_buffer scouts;
    cd_gi_reflections picture;
    uint32_t split;
} paths;

/* The shader takes lavapipe seconds to compile, so there it comes in three kinds: plain, with maps, and with all. */
static uint32_t round_up_features(uint32_t features) {
    if (!(features & CD_FEATURE_CPU))
        return features;
    features |= features & RARE_FEATURES ? RARE_FEATURES | CD_FEATURE_TEXTURES : 0;
    return features | (features & CD_FEATURE_TEXTURES ? CD_FEATURE_PADDED_MAPS : 0);
}

/* `context` gets those features, and must last until the step is run. */
static cd_step *add_paths(cd_context *context, const cd_gi *gi, paths pass) {
    context->features = round_up_features(context->features) & (context->values->tint_count ? ~0U : ~CD_FEATURE_TINTS);
    cd_kernel kernel = {&cd_shader_follow_paths_comp, .features = RARE_FEATURES | CD_FEATURE_TEXTURES,
                        .variant = context->features & CD_FEATURE_CPU ? 0 : pass.job};
    cd_step *step = add_tracing(context, pass.label, kernel, gi);
    cd_step_read(step, "cache", gi->cache);
    cd_step_read(step, "scouts", pass.scouts);
    cd_step_write(step, "results", pass.results);
    cd_step_read(step, "visibility", pass.picture.opaque);
    cd_step_sample(step, "blurred", pass.picture.blurred.lit);
    cd_step_sample(step, "blurred_unlit", pass.picture.blurred.unlit);
    cd_step_word(step, "has_unlit", pass.picture.blurred.unlit.id != 0);
    cd_step_word(step, "job", pass.job);
    cd_step_word(step, "first_ray", pass.first_ray);
    cd_step_word(step, "ray_count", pass.ray_count);
    cd_step_word(step, "frame_rays", pass.frame_rays);
    cd_step_word(step, "split", pass.split);
    return step;
}

void cd_add_gi_reflections(const cd_context *context, const cd_gi *gi, const cd_gi_reflections *asked,
                           uint32_t ray_count, cd_colors *colors) {
    cd_graph_buffer requests = asked->requests,
                    sums = asked->visibility.id == asked->opaque.id ? gi->reflections : CD_NO_BUFFER;
    paths pass = {"trace reflections", CD_JOB_REFLECTIONS, 0, ray_count, .results = &requests, .picture = *asked};
    pass.split = cd_gi_split_reflections(context);
    cd_context threads = pass.split > 1 ? *context : cd_context_cover_quads(context);
    cd_step *step = add_paths(&threads, gi, pass);
    cd_step_run_bands(step, (uint64_t)PATH_WORK * ray_count * cd_context_count_pixels(context));
    cd_step_skip_converged(step, pass.split > 1 ? CD_LIST_PIXELS : CD_LIST_QUADS);
    step = cd_step_add(context, "add reflections",
                       (cd_kernel){&cd_shader_resolve_reflections_comp, .features = CD_FEATURE_UNLIT});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", asked->visibility);
    cd_step_read(step, "requests", requests);
    cd_step_write(step, "sums", &sums);
    cd_step_word(step, "has_sums", sums.id && cd_gi_sums_reflections(context));
    cd_step_modify(step, "color_image", &colors->lit);
    cd_step_modify(step, "unlit_image", &colors->unlit);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}

static void add_placing(const cd_context *grid, const cd_gi_surfaces *surfaces, cd_graph_buffer *probes) {
    cd_step *step = cd_step_add(grid, "place probes",
                                (cd_kernel){&cd_shader_place_probes_comp, .features = CD_FEATURE_USER_SHADERS});
    cd_step_read_visibility(step, surfaces->opaque);
    cd_step_read(step, "surfaces", surfaces->nearest->pixels);
    cd_step_read(step, "opaque_user_pixels", surfaces->opaque->user_pixels);
    cd_step_read(step, "front_user_pixels", surfaces->nearest->user_pixels);
    cd_step_read(step, "heads", surfaces->lists->heads);
    cd_step_read(step, "fragments", surfaces->lists->fragments);
    cd_step_write(step, "placed", probes);
    cd_step_run_pixels(step);
}

static void add_reprojection(const cd_context *grid, const cd_gi_plan *plan, const cd_gi_store *store,
                             cd_graph_image motion, cd_graph_buffer *probes, cd_graph_buffer *sums) {
    cd_step *step = cd_step_add(grid, "reproject probes", (cd_kernel){&cd_shader_reproject_probes_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "probes_before", cd_table_import(grid->graph, &store->probes[!plan->side]));
    cd_step_read(step, "sums_before", cd_table_import(grid->graph, &store->sums[!plan->side]));
    cd_step_write(step, "placed", probes);
    cd_step_write(step, "sums", sums);
    cd_step_sample(step, "motion", motion);
    cd_step_word(step, "rays_before", plan->rays_before);
    cd_step_float(step, "longest_history", (float)plan->history);
    cd_step_word(step, "rests", plan->rests);
    cd_step_run_pixels(step);
}

static void add_cache(const cd_context *grid, const cd_gi_plan *plan, cd_gi *gi) {
    uint64_t cells = gi->cell_count;
    uint32_t groups = gi->cell_count / CD_CELL_GROUP;
    cd_transfers_clear(cd_transfers_add(grid, "clear the irradiance cache"), &gi->cache,
                       grid->view_count * cells * CD_CELL_QUADS * sizeof(cd_float4));
    cd_graph_buffer scouts = create_quads(grid, "scouts", 2 * cells);
    cd_kernel kernel = {&cd_shader_scout_cells_comp,
                        .features = grid->features & CD_FEATURE_MASKS ? CD_FEATURE_MASKS | CD_FEATURE_TEXTURES : 0};
    cd_step *step = add_tracing(grid, "scout cells", kernel, gi);
    cd_step_write(step, "cache", &gi->cache);
    cd_step_write(step, "scouts", &scouts);
    cd_step_run(step, groups, 1, grid->view_count);

    uint32_t rays = cd_gi_count_cell_rays(grid->values, plan);
    cd_graph_buffer links =
        create_quads(grid, "links between cells", cells * CD_CELL_THREADS * CD_THREAD_PAIRS(rays) / 2);
    cd_context tracing = *grid;
    paths pass = {"trace cells", CD_JOB_CELLS, 0, rays, .results = &links, scouts, .split = cd_gi_split(grid, rays)};
    step = add_paths(&tracing, gi, pass);
    cd_step_word(step, "first_row", 0);
    uint32_t threads = gi->cell_count * CD_CELL_THREADS * pass.split;
    cd_step_run(step, threads / (CD_PIXEL_GROUP * CD_PIXEL_GROUP), 1, grid->view_count);

    cd_graph_buffer latest = create_quads(grid, "latest bounces", 2 * cells);
    for (uint32_t round = 0; round < BOUNCE_ROUNDS; round++) {
        step = cd_step_add(grid, "bounce between cells", (cd_kernel){&cd_shader_bounce_cells_comp});
        cd_step_read_constants(step);
        cd_step_write(step, "cache", &gi->cache);
        cd_step_read(step, "scouts", scouts);
        cd_step_read(step, "links", links);
        cd_step_write(step, "latest", &latest);
        cd_step_word(step, "cell_count", gi->cell_count);
        cd_step_word(step, "ray_count", rays);
        cd_step_word(step, "round_index", round);
        cd_step_word(step, "is_last", round == BOUNCE_ROUNDS - 1);
        cd_step_run(step, gi->cell_count, 1, grid->view_count);
    }
}

static void add_gathering(const cd_context *grid, uint32_t rays, const cd_gi *gi, cd_graph_buffer *sums) {
    uint32_t split = cd_gi_split(grid, rays), most = PASS_RAYS * split;
    for (uint32_t first = 0; first < rays; first += most) {
        paths pass = {"gather at probes", CD_JOB_PROBES, first, CD_MIN(rays - first, most), rays, sums, .split = split};
        cd_context tracing = *grid;
        tracing.width *= split;
        cd_step *step = add_paths(&tracing, gi, pass);
        cd_step_word(step, "first_row", 0);
        cd_step_run_pixels(step);
    }
}

static void add_filtering(const cd_context *grid, uint32_t rays, cd_graph_buffer sums, cd_lights *lights) {
    uint32_t side = CD_MIN(grid->values->probe_columns, grid->values->probe_rows), levels = 3;
    while (FILTERED_SHARE << levels < side)
        levels++;
    for (uint32_t level = 0; level < levels; level++) {
        bool is_last = level == levels - 1;
        cd_step *step = cd_step_add(grid, "filter probes", (cd_kernel){&cd_shader_filter_probes_comp});
        cd_step_read_constants(step);
        cd_step_reach(step, lights->probes);
        cd_step_read(step, "noisy", sums);
        if (!is_last)
            sums = create_quads(grid, "filtered probe sums", (uint64_t)CD_SUM_QUADS * grid->width * grid->height);
        cd_step_write(step, "filtered", is_last ? &lights->probe_light : &sums);
        cd_step_word(step, "level", level);
        cd_step_word(step, "is_last", is_last);
        cd_step_word(step, "frame_rays", rays);
        cd_step_run_pixels(step);
    }
}

cd_gi cd_add_gi(const cd_context *context, cd_scene *scene, const cd_gi_plan *plan, const cd_gi_store *store,
                const cd_gi_surfaces *surfaces, cd_lights *lights) {
    const cd_constants *values = context->values;
    cd_gi gi = {cd_add_bvh(context, scene), cd_table_import(context->graph, &store->cache),
                cd_table_import(context->graph, &store->reflections), cd_gi_count_cells(values), lights};
    lights->probes = cd_table_import(context->graph, &store->probes[plan->side]);
    lights->probe_light = cd_table_import(context->graph, &store->light);
    if (values->sample_index > 0 || plan->rays == 0)
        return gi;
    cd_context grid = *context; /* its pixels are the probes */
    grid.width = values->probe_columns;
    grid.height = values->probe_rows * values->probe_layers;
    cd_graph_buffer sums = context->temporal
                               ? cd_table_import(context->graph, &store->sums[plan->side])
                               : create_quads(&grid, "probe sums", (uint64_t)CD_SUM_QUADS * grid.width * grid.height);
    if (!plan->rests)
        add_placing(&grid, surfaces, &lights->probes);
    if (plan->rays_before > 0)
        add_reprojection(&grid, plan, store, surfaces->motion, &lights->probes, &sums);
    add_cache(&grid, plan, &gi);
    add_gathering(&grid, plan->rays, &gi, &sums);
    add_filtering(&grid, plan->rays, sums, lights);
    return gi;
}
