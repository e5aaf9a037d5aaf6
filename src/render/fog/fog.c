#include "render/fog/fog.h"

#include "render/screen_space/screen_space.h"
#include "render/steps/transfers.h"

#include "shaders.h"

#define SHORTEST_RANGE 16
#define LONGEST_RANGE 64
#define OPAQUE_DEPTH 5   /* the optical depth behind which under 1% shows */
#define MOST_COLUMNS 240 /* along the longer side of a picture */
#define SMALLEST_FROXEL 4

/* It moves in steps, so that the slices hold still while the camera moves a little. */
static double choose_range(const cd_fog *fog, const cd_scene *scene, const cd_view *view) {
    cd_box bounds = cd_box_merge(cd_scene_get_bounds(scene, view->layer_mask), scene->lights.bounds);
    double farthest = SHORTEST_RANGE;
    if (!cd_box_is_empty(bounds)) {
        cd_vec3 center = cd_box_get_center(bounds);
        farthest = fmax(farthest, cd_vec3_length(cd_vec3_subtract(center, cd_matrix_get_column(&view->pose, 3))) +
                                      cd_vec3_length(cd_vec3_subtract(bounds.max, center)));
    }
    double range = fmin(exp2(ceil(2 * log2(farthest)) / 2), LONGEST_RANGE);
    return fog->falloff == 0 ? fmin(range, OPAQUE_DEPTH / fog->density) : range;
}

cd_fog_record cd_fog_get_record(const cd_fog *fog, const cd_scene *scene, const cd_view *view) {
    if (!(fog->density > 0))
        return (cd_fog_record){0};
    cd_color albedo = fog->volumetric ? fog->albedo : (cd_color){0};
    cd_float3 high, low;
    cd_split_position((cd_vec3){.y = fog->height}, &high, &low);
    float reach = fog->reach > 0 ? fog->reach : 1e20F;
    return (cd_fog_record){{fog->color.r, fog->color.g, fog->color.b},
                           fog->density,
                           {albedo.r, albedo.g, albedo.b},
                           fog->anisotropy,
                           fog->falloff,
                           high.y,
                           low.y,
                           reach,
                           fminf(fog->range > 0 ? fog->range : (float)choose_range(fog, scene, view), reach)};
}

static uint32_t choose_froxel_size(uint32_t width, uint32_t height) {
    return (uint32_t)CD_MAX(cd_divide_up(CD_MAX(width, height), MOST_COLUMNS), SMALLEST_FROXEL);
}

uint64_t cd_froxels_measure(const cd_fog *fog, uint32_t width, uint32_t height) {
    uint32_t size = choose_froxel_size(width, height);
    uint64_t count = cd_divide_up(width, size) * cd_divide_up(height, size) * (CD_FOG_SLICES + 1);
    return cd_fog_is_volumetric(fog) ? count * 2 * sizeof(cd_float4) : 0;
}

static cd_graph_buffer add_column_ends(const cd_context *columns, cd_graph_buffer visibility) {
    cd_graph_buffer ends = cd_context_create_pixels(columns, "ends of froxel columns", sizeof(float));
    cd_step *step = cd_step_add(columns, "bound froxels", (cd_kernel){&cd_shader_bound_froxels_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_write(step, "ends", &ends);
    cd_step_run_pixels(step);
    return ends;
}

static cd_graph_buffer add_scattering(const cd_context *columns, const cd_lights *lights, cd_graph_buffer ends) {
    cd_context slices = cd_light_the_air(columns); /* one under another */
    slices.height *= CD_FOG_SLICES + 1;
    cd_graph_buffer scattered = cd_context_create_pixels(&slices, "scattered light", sizeof(cd_float4));
    cd_step *step = cd_step_add(&slices, "light froxels",
                                (cd_kernel){&cd_shader_light_froxels_comp, .features = CD_FEATURES_OF_AIR});
    cd_step_read_constants(step);
    cd_step_read_lights(step, lights);
    cd_step_read(step, "ends", ends);
    cd_step_write(step, "scattered", &scattered);
    cd_step_run_bands(step, 4 * cd_lights_estimate_work(&slices, lights));
    return scattered;
}

void cd_froxels_lay_out(const cd_context *context, uint32_t view_count) {
    cd_fog_record *fog = &context->values->fog_record;
    if (!cd_fog_scatters(fog))
        return;
    fog->froxel_size = choose_froxel_size(context->width, context->height);
    fog->froxel_columns = (uint32_t)cd_divide_up(context->width, fog->froxel_size);
    fog->froxel_rows = (uint32_t)cd_divide_up(context->height, fog->froxel_size);
    fog->views_across =
        (uint32_t)fmin(ceil(sqrt((double)view_count * fog->froxel_rows / fog->froxel_columns)), view_count);
}

cd_graph_image cd_add_froxels(const cd_context *context, const cd_lights *lights, cd_graph_buffer visibility) {
    const cd_fog_record *fog = &context->values->fog_record;
    if (fog->froxel_size == 0)
        return CD_NO_IMAGE;
    cd_context columns = *context;
    columns.width = fog->froxel_columns;
    columns.height = fog->froxel_rows;
    cd_graph_buffer scattered = add_scattering(&columns, lights, add_column_ends(&columns, visibility));

    cd_image_desc desc = {"froxels",
                          CD_IMAGE_3D,
                          cd_choose_radiance_format(context->settings),
                          columns.width * fog->views_across,
                          columns.height * (uint32_t)cd_divide_up(context->view_count, fog->views_across),
                          CD_FOG_SLICES + 1};
    if (context->features & CD_FEATURE_CPU) { /* so that it meets few sizes; see gpu/padding.h */
        desc.width = (uint32_t)exp2(ceil(log2(desc.width)));
        desc.height = (uint32_t)exp2(ceil(log2(desc.height)));
    }
    cd_graph_image froxels = cd_graph_create_image(context->graph, &desc);
    if ((uint64_t)desc.width * desc.height > cd_context_count_pixels(&columns)) /* a filter may touch the rest */
        cd_transfers_clear_image(cd_transfers_add(context, "clear froxels"), &froxels);
    cd_step *step = cd_step_add(&columns, "integrate froxels", (cd_kernel){&cd_shader_integrate_froxels_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "scattered", scattered);
    cd_step_store(step, "froxels", &froxels);
    cd_step_run_pixels(step);
    return froxels;
}

void cd_add_fog(const cd_context *context, cd_graph_buffer visibility, cd_graph_image froxels, cd_colors *colors) {
    if (context->values->fog_record.density == 0)
        return;
    cd_step *step = cd_step_add(context, "fog", (cd_kernel){&cd_shader_fog_comp, .features = CD_FEATURE_UNLIT});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_sample(step, "froxels", froxels);
    cd_step_modify(step, "color_image", &colors->lit);
    cd_step_modify(step, "unlit_image", &colors->unlit);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}
