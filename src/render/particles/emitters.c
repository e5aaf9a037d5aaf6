#include "render/particles/emitters.h"

#include "base/error.h"
#include "render/particles/records.h"
#include "render/space.h"

#include <stdlib.h>

#define MOST_PARTICLES (1u << 26) /* their sprites then fit in 4 GiB */

_Static_assert(CD_PARTICLE_KEYS == CD_MAX_PARTICLE_KEYS, "a record holds every key");

static bool describe_emitter(cd_scene_particles *all, cd_gpu_assets *assets, const cd_emitter *emitter,
                             cd_emitter_record *record, cd_error *error) {
    const cd_particles *p = &emitter->fields;
    *record =
        (cd_emitter_record){cd_float3_from(p->extent),
                            p->shape,
                            cd_float3_from(p->gravity),
                            p->drag,
                            cd_float3_from(p->wind),
                            p->turbulence,
                            p->speed,
                            p->spread,
                            p->lifetime,
                            p->variation,
                            p->spin,
                            p->stretch,
                            p->softness,
                            p->seed,
                            emitter->layers,
                            p->shading == CD_PARTICLES_LIT,
                            .key_counts = {emitter->key_counts[0], emitter->key_counts[1], emitter->key_counts[2]}};
    for (int i = 0; i < CD_PARTICLE_KEYS; i++) {
        cd_color color = emitter->colors[i];
        record->keys[i] = (cd_float4){color.r * p->color.r, color.g * p->color.g, color.b * p->color.b};
        record->keys[CD_PARTICLE_KEYS + i].x = emitter->alphas[i];
        record->keys[2 * CD_PARTICLE_KEYS + i].x = emitter->sizes[i] * p->size;
    }
    all->has_lit |= record->is_lit;
    return !emitter->texture ||
           cd_texture_set_use(&all->textures, assets, emitter->texture, CD_WRAP_CLAMP, &record->picture, error);
}

static bool describe_emission(cd_scene_particles *all, const cd_emission *emission, cd_emission_record *record,
                              cd_error *error) {
    cd_vec3 start = cd_matrix_get_column(&emission->poses[0], 3);
    *record = (cd_emission_record){
        all->count,
        emission->emitter,
        emission->first,
        emission->count,
        (float)emission->age,
        (float)emission->interval,
        .moved = cd_float3_from(cd_vec3_subtract(cd_matrix_get_column(&emission->poses[1], 3), start))};
    cd_split_position(start, &record->position_high, &record->position_low);
    for (int i = 0; i < 6; i++)
        record->axes[i] = cd_float3_from(cd_matrix_get_column(&emission->poses[i / 3], i % 3));
    all->count += emission->count;
    return all->count <= MOST_PARTICLES ||
           cd_fail(error, CD_ERROR_LIMIT, "a world has at most %u particles alive", MOST_PARTICLES);
}

static bool upload(cd_scene_particles *all, cd_gpu_assets *assets, const cd_changes *changes, cd_error *error) {
    cd_gpu *gpu = assets->backend->gpu;
    cd_emitter_record *emitters = malloc(changes->emitters.count * sizeof *emitters);
    cd_emission_record *emissions = malloc(changes->emissions.count * sizeof *emissions);
    bool ok = (emitters && emissions) || cd_fail_memory(error);
    for (size_t i = 0; ok && i < changes->emitters.count; i++)
        ok = describe_emitter(all, assets, &changes->emitters.items[i], &emitters[i], error);
    for (size_t i = 0; ok && i < changes->emissions.count; i++)
        ok = describe_emission(all, &changes->emissions.items[i], &emissions[i], error);
    all->emitters.label = "emitters of particles";
    all->emissions.label = "emissions of particles";
    ok = ok && cd_table_write(gpu, &all->emitters, 0, emitters, changes->emitters.count * sizeof *emitters, error) &&
         cd_table_write(gpu, &all->emissions, 0, emissions, changes->emissions.count * sizeof *emissions, error);
    free(emitters);
    free(emissions);
    return ok;
}

bool cd_scene_particles_apply(cd_scene_particles *all, cd_gpu_assets *assets, const cd_changes *changes,
                              cd_error *error) {
    all->count = 0;
    all->emission_count = (uint32_t)changes->emissions.count;
    all->has_lit = false;
    bool ok = changes->emissions.count == 0 || upload(all, assets, changes, error);
    cd_texture_set_trim(&all->textures, assets);
    return ok;
}

void cd_scene_particles_free(cd_scene_particles *all, cd_gpu_assets *assets) {
    cd_table_free(assets->backend->gpu, &all->emitters);
    cd_table_free(assets->backend->gpu, &all->emissions);
    cd_texture_set_free(&all->textures, assets);
}
