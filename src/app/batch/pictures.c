/* The memory that a batch is drawn into. */
#include "app/batch/batch_renderer.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static cd_picture_set *get_set(const cd_batch_pictures *pictures) {
    return (cd_picture_set *)((const char *)pictures - offsetof(cd_picture_set, open));
}

static uint64_t measure(const cd_batch_pictures *pictures, cd_output output) {
    return (uint64_t)pictures->copies * pictures->camera_count * pictures->width * pictures->height *
           cd_output_get_pixel_size(output);
}

static void finish(void *data) {
    cd_picture_set *set = data;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        if (set->open.cuda_index < 0)
            free(set->open.pixels[output]);
        cd_cuda_memory_free(&set->memory[output]);
    }
    free(set->empty_views.items);
}

static void drop(cd_gpu *gpu, cd_picture_set *set) {
    for (int output = 0; set && output < CD_OUTPUT_COUNT; output++)
        cd_buffer_destroy(gpu, set->buffers[output]);
    cd_shared_release(set);
}

static bool allocate(cd_gpu *gpu, cd_picture_set *set, cd_output output, cd_error *error) {
    const uint64_t ALIGNMENT = 256; /* as DLPack asks */
    uint64_t size = measure(&set->open, output);
    if (set->open.cuda_index < 0) {
        set->open.pixels[output] = aligned_alloc(ALIGNMENT, cd_align_up(size, ALIGNMENT));
        return set->open.pixels[output] || cd_fail_memory(error);
    }
    cd_buffer_desc desc = {"batch pictures", size};
    set->buffers[output] = cd_cuda_create_buffer(gpu, &desc, &set->memory[output], error);
    set->open.pixels[output] = set->memory[output].address;
    return set->buffers[output].id != 0;
}

static cd_picture_set *create(const cd_batch_renderer *renderer, cd_error *error) {
    const cd_batch_desc *desc = &renderer->desc;
    cd_gpu *gpu = renderer->host->engine->gpu;
    cd_picture_set *set = cd_shared_create(sizeof *set, finish);
    if (!set) {
        cd_error_memory(error);
        return NULL;
    }
    set->open = (cd_batch_pictures){desc->copies, (uint32_t)renderer->cameras.count, desc->width, desc->height,
                                    .cuda_index = renderer->cuda_index};
    for (int output = 0; !renderer->frame.receive && output < CD_OUTPUT_COUNT; output++) {
        if ((desc->outputs & CD_OUTPUT_BIT(output)) && !allocate(gpu, set, output, error)) {
            drop(gpu, set);
            return NULL;
        }
    }
    return set;
}

cd_picture_set *cd_batch_take_pictures(cd_batch_renderer *renderer, cd_error *error) {
    cd_picture_set **sets = renderer->sets;
    size_t found = 0;
    while (found < CD_KEPT_PICTURES - 1 && sets[found] && atomic_load(&sets[found]->shared.references) > 1)
        found++;
    cd_picture_set *set = sets[found];
    if (!set || atomic_load(&set->shared.references) > 1) { /* the oldest is then the caller's alone */
        drop(renderer->host->engine->gpu, set);
        set = sets[found] = create(renderer, error);
    }
    for (size_t i = found; set && i > 0; i--) {
        sets[i] = sets[i - 1];
        sets[i - 1] = set;
    }
    return set;
}

void cd_batch_drop_pictures(cd_batch_renderer *renderer) {
    for (size_t i = 0; i < CD_KEPT_PICTURES; i++)
        drop(renderer->host->engine->gpu, renderer->sets[i]);
}

bool cd_batch_pictures_read(const cd_batch_pictures *pictures, cd_output output, void *pixels, cd_error *error) {
    if (!cd_given(error, pictures) || !cd_given(error, pixels))
        return false;
    if ((unsigned)output >= CD_OUTPUT_COUNT || !pictures->pixels[output])
        return cd_fail(error, CD_ERROR_ARGUMENT, "the batch was drawn without that output");
    if (pictures->cuda_index >= 0)
        return cd_cuda_memory_read(&get_set(pictures)->memory[output], pixels, measure(pictures, output), error);
    memcpy(pixels, pictures->pixels[output], measure(pictures, output));
    return true;
}

void cd_batch_pictures_destroy(cd_batch_pictures *pictures) {
    if (pictures)
        cd_shared_release(get_set(pictures));
}
