#include "render/particles/particles.h"

#include "render/particles/records.h"
#include "render/steps/transfers.h"

#include "shaders.h"

/* The groups that share out the large sprites of all the views. */
#define GPU_GROUPS 16384
#define CPU_GROUPS 64

/* The bits of a variant, as in splat.glsl. */
enum {
    WITH_LIT = 1,
    MOMENTS = 2,
    LARGE = 4
};

typedef struct drawing {
    const cd_context *context;
    const cd_scene_particles *particles;
    cd_graph_buffer opaque, surfaces, sprites, large;
    cd_particle_layers made;
} drawing;

static uint32_t count_planes(const cd_scene_particles *particles) {
    return particles->has_lit ? CD_PLANE_COUNT : CD_PLANE_LIT;
}

uint64_t cd_particles_measure(const cd_scene_particles *particles, uint32_t width, uint32_t height) {
    return particles->count == 0
               ? 0
               : particles->count * (sizeof(cd_sprite) + sizeof(uint32_t)) + sizeof(cd_sprite_survey) +
                     2 * sizeof(uint32_t) * count_planes(particles) * width * height;
}

static void run_for_each_view(cd_step *step, const cd_context *context, uint64_t groups) {
    cd_step_run(step, (uint32_t)CD_MIN(groups, CD_QUEUE_ROW), (uint32_t)cd_divide_up(groups, CD_QUEUE_ROW),
                context->view_count);
}

static void add_sprites(drawing *work, const cd_lights *lights, cd_float2 shift) {
    const cd_scene_particles *particles = work->particles;
    cd_context air = cd_light_the_air(work->context);
    uint32_t lit = (CD_FEATURES_OF_AIR & ~CD_FEATURE_STILL) | CD_FEATURE_GI | CD_FEATURE_ENVIRONMENT_MAP;
    cd_step *step = cd_step_add(&air, "move particles",
                                (cd_kernel){&cd_shader_move_particles_comp, .features = particles->has_lit ? lit : 0,
                                            .variant = particles->has_lit});
    cd_step_read_constants(step);
    cd_step_read_lights(step, lights);
    cd_step_read(step, "emitters", cd_table_import(air.graph, &particles->emitters));
    cd_step_read(step, "emissions", cd_table_import(air.graph, &particles->emissions));
    cd_step_write(step, "sprites", &work->sprites);
    cd_step_write(step, "large", &work->large);
    cd_step_write(step, "surveys", &work->made.surveys);
    cd_step_sample(step, "froxels", lights->froxels);
    cd_step_word(step, "count", particles->count);
    cd_step_word(step, "emission_count", particles->emission_count);
    cd_step_floats(step, "shift", (float[]){shift.x, shift.y}, 2);
    run_for_each_view(step, &air, cd_divide_up(particles->count, CD_PARTICLE_GROUP));

    step = cd_step_add(&air, "scale sums of particles", (cd_kernel){&cd_shader_scale_sums_comp});
    cd_step_write(step, "surveys", &work->made.surveys);
    run_for_each_view(step, &air, 1);
}

static void add_splats(drawing *work, const char *label, uint32_t variant) {
    const cd_context *context = work->context;
    const cd_scene_particles *particles = work->particles;
    cd_step *step = cd_step_add(
        context, label, (cd_kernel){&cd_shader_splat_comp, .features = CD_FEATURE_TRANSPARENCY, .variant = variant});
    cd_step_read_constants(step);
    cd_step_read(step, "emitters", cd_table_import(context->graph, &particles->emitters));
    cd_step_read(step, "sprites", work->sprites);
    cd_step_read(step, "large", work->large);
    cd_step_read(step, "surveys", work->made.surveys);
    cd_step_read(step, "opaque", work->opaque);
    cd_step_read(step, "surfaces", work->surfaces);
    cd_step_write(step, "sums", &work->made.sums);
    cd_step_reach_textures(step, context->graph, &particles->textures);
    cd_step_word(step, "count", particles->count);
    uint64_t shared = cd_divide_up(context->features & CD_FEATURE_CPU ? CPU_GROUPS : GPU_GROUPS, context->view_count);
    run_for_each_view(step, context, variant & LARGE ? shared : cd_divide_up(particles->count, CD_PARTICLE_GROUP));
}

cd_particle_layers cd_add_particles(const cd_context *context, const cd_scene_particles *particles,
                                    const cd_lights *lights, cd_graph_buffer opaque, cd_graph_buffer surfaces,
                                    cd_float2 shift) {
    if (particles->count == 0)
        return (cd_particle_layers){0};
    uint64_t count = (uint64_t)particles->count * context->view_count;
    uint64_t survey_bytes = context->view_count * sizeof(cd_sprite_survey);
    uint64_t sum_bytes = cd_context_count_pixels(context) * count_planes(particles) * sizeof(uint32_t) *
                         (context->features & CD_FEATURE_TRANSPARENCY ? 2 : 1);
    drawing work = {context,
                    particles,
                    opaque,
                    surfaces,
                    cd_context_create_buffer(context, "sprites", count * sizeof(cd_sprite)),
                    cd_context_create_buffer(context, "large sprites", count * sizeof(uint32_t)),
                    {cd_context_create_buffer(context, "surveys of sprites", survey_bytes),
                     cd_context_create_buffer(context, "sums of particles", sum_bytes), count_planes(particles)}};
    cd_transfers *clears = cd_transfers_add(context, "clear sums of particles");
    cd_transfers_clear(clears, &work.made.surveys, survey_bytes);
    cd_transfers_clear(clears, &work.made.sums, sum_bytes);
    add_sprites(&work, lights, shift);
    uint32_t variant = particles->has_lit ? WITH_LIT : 0;
    if (particles->has_lit) {
        add_splats(&work, "moments of small particles", variant | MOMENTS);
        add_splats(&work, "moments of large particles", variant | MOMENTS | LARGE);
    }
    add_splats(&work, "small particles", variant);
    add_splats(&work, "large particles", variant | LARGE);
    return work.made;
}

void cd_add_particle_layer(const cd_context *context, const cd_particle_layers *layers, cd_particle_layer which,
                           cd_graph_buffer gains, cd_colors *colors) {
    if (!layers->sums.id)
        return;
    cd_kernel kernel = {&cd_shader_blend_particles_comp, .features = CD_FEATURE_UNLIT | CD_FEATURE_TRANSPARENCY,
                        .variant = layers->planes == CD_PLANE_COUNT ? WITH_LIT : 0};
    cd_step *step = cd_step_add(context, "blend particles", kernel);
    cd_step_read_constants(step);
    cd_step_read(step, "surveys", layers->surveys);
    cd_step_read(step, "sums", layers->sums);
    cd_step_read(step, "gains", gains);
    cd_step_word(step, "layer", which);
    cd_step_sample(step, "behind", colors->lit);
    cd_step_sample(step, "behind_unlit", colors->unlit);
    colors->lit = cd_context_create_image(context, "colour with particles", CD_FORMAT_RGBA32F);
    if (colors->unlit.id)
        colors->unlit = cd_context_create_image(context, "unlit colour with particles", CD_FORMAT_RGBA32F);
    cd_step_store(step, "color_image", &colors->lit);
    cd_step_store(step, "unlit_image", &colors->unlit);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}
