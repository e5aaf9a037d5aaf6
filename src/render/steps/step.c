#include "render/steps/step.h"

#include "base/error.h"

#include <string.h>

#define MOST_ARGUMENTS (CD_MAX_PUSH_BYTES / 4)
#define WRAPPED_PREFIX "cd_engine_" /* which user_shaders/wrapper.glsl puts before some of the engine's names */

typedef enum resource_kind {
    ADDRESS,
    SAMPLED,
    STORAGE,
} resource_kind;

/* An argument that is known only when the graph is recorded. */
typedef struct resource {
    uint64_t id;
    resource_kind kind;
    uint32_t offset;  /* in the push constants */
    uint64_t skipped; /* bytes of a buffer */
} resource;

struct cd_step {
    const cd_context *context; /* this group serves only while it is declared */
    const char *label;
    const cd_variables *arguments;
    uint32_t given, next; /* a bit for each argument, and the one that is likely to come next */

    cd_pass *pass;
    const cd_backend *backend; /* NULL for one of draws */
    size_t pipeline;           /* among the backend's */
    cd_binding_table table;    /* of one that traces */
    bool draws;
    uint8_t push[CD_MAX_PUSH_BYTES];
    uint32_t push_size;
    resource resources[MOST_ARGUMENTS];
    uint32_t resource_count;

    uint32_t groups[3];
    uint32_t band_groups, group_rows; /* along y in one dispatch, or 0 for all; and the rows of pixels of each group */
    uint32_t varying[2];              /* the offsets of the arguments that differ between its dispatches or draws */
    cd_graph_buffer indirect;
    uint64_t indirect_offset;
    cd_graph_buffer indices;
    const cd_step_draw *list; /* in place of the pipeline */
    uint32_t list_count;
};

static void dispatch(cd_commands *commands, const cd_step *step, uint32_t rows) {
    if (step->table.id)
        cd_commands_trace(commands, step->table, step->groups[0], rows, step->groups[2]);
    else
        cd_commands_dispatch(commands, step->groups[0], rows, step->groups[2]);
}

static void record_bands(cd_commands *commands, const cd_step *step, uint8_t *push) {
    uint32_t row;
    memcpy(&row, push + step->varying[0], sizeof row);
    for (uint32_t done = 0; done < step->groups[1]; done += step->band_groups) {
        memcpy(push + step->varying[0], &(uint32_t){row + done * step->group_rows}, sizeof row);
        cd_commands_push(commands, push, step->push_size);
        dispatch(commands, step, CD_MIN(step->band_groups, step->groups[1] - done));
    }
}

static void record_draws(cd_commands *commands, const cd_pass *pass, const cd_step *step, uint8_t *push) {
    for (const cd_step_draw *draw = step->list; draw < step->list + step->list_count; draw++) {
        memcpy(push + step->varying[0], &draw->first, sizeof draw->first);
        memcpy(push + step->varying[1], &draw->parameters, sizeof draw->parameters);
        cd_commands_set_pipeline(commands, draw->pipeline);
        cd_commands_push(commands, push, step->push_size);
        cd_commands_draw_indirect(commands, cd_pass_get_buffer(pass, step->indirect), draw->offset);
    }
}

static void record_indexed(cd_commands *commands, const cd_pass *pass, const cd_step *step) {
    cd_buffer arguments = cd_pass_get_buffer(pass, step->indirect);
    cd_commands_set_indices(commands, cd_pass_get_buffer(pass, step->indices), 0, sizeof(uint32_t));
    cd_commands_draw_indexed_indirect(commands, arguments, step->indirect_offset);
    cd_commands_draw_indirect(commands, arguments, step->indirect_offset + CD_STEP_INDEXED_BYTES);
}

static void record(cd_commands *commands, const cd_pass *pass, void *user) {
    cd_step *step = user;
    for (const resource *item = step->resources; item < step->resources + step->resource_count; item++) {
        cd_graph_image image = {item->id};
        if (item->kind == ADDRESS)
            memcpy(step->push + item->offset,
                   &(uint64_t){cd_pass_get_address(pass, (cd_graph_buffer){item->id}) + item->skipped}, 8);
        else if (item->kind == SAMPLED)
            memcpy(step->push + item->offset, &(uint32_t){cd_pass_get_sampled_index(pass, image)}, 4);
        else
            memcpy(step->push + item->offset, &(uint32_t){cd_pass_get_storage_index(pass, image)}, 4);
    }
    if (!step->backend) {
        if (step->list_count > 0)
            record_draws(commands, pass, step, step->push);
        return;
    }
    cd_commands_set_pipeline(commands, step->backend->pipelines.items[step->pipeline].pipeline);
    if (step->band_groups) {
        record_bands(commands, step, step->push);
        return;
    }
    cd_commands_push(commands, step->push, step->push_size);
    if (!step->indirect.id)
        dispatch(commands, step, step->groups[1]);
    else if (step->draws)
        record_indexed(commands, pass, step);
    else
        cd_commands_dispatch_indirect(commands, cd_pass_get_buffer(pass, step->indirect), step->indirect_offset);
}

static cd_step *add(const cd_context *context, const char *label, const cd_variables *arguments, bool draws) {
    cd_step *step = cd_graph_allocate(context->graph, sizeof *step);
    if (!step)
        return NULL;
    step->context = context;
    step->label = label;
    step->arguments = arguments;
    step->draws = draws;
    step->pass = cd_graph_add_pass(context->graph, label, record, step);
    if (draws)
        cd_pass_set_render_area(step->pass, context->width, context->height);
    return step;
}

cd_step *cd_step_add(const cd_context *context, const char *label, cd_kernel kernel) {
    cd_error error;
    kernel.features |= kernel.features & CD_FEATURE_TEXTURES ? CD_FEATURE_PADDED_MAPS : 0;
    kernel.features = context->features & (kernel.features | CD_FEATURES_OF_ALL);
    size_t index;
    if (!cd_backend_find_pipeline(context->backend, label, kernel, &index, &error)) {
        cd_graph_fail(context->graph, &error);
        return NULL;
    }
    const cd_kernel_pipeline *found = &context->backend->pipelines.items[index];
    cd_step *step = add(context, label, &found->info->push_constants, kernel.fragment || kernel.depth);
    if (step) {
        step->backend = context->backend;
        step->pipeline = index;
        step->table = found->table;
    }
    return step;
}

cd_step *cd_step_add_draws(const cd_context *context, const char *label, const cd_variables *arguments) {
    return add(context, label, arguments, true);
}

cd_pass *cd_step_get_pass(const cd_step *step) {
    return step ? step->pass : NULL;
}

static void fail(const cd_step *step, const char *name, const char *fault) {
    cd_error error;
    cd_error_set(&error, CD_ERROR_GRAPH, "pass \"%s\": the shader's argument \"%s\" %s", step->label, name, fault);
    cd_graph_fail(step->context->graph, &error);
}

static bool has_name(const cd_variable *argument, const char *name) {
    const char *own = argument->name;
    if (own[0] == name[0] && strcmp(own, name) == 0)
        return true;
    return own[0] == WRAPPED_PREFIX[0] && strncmp(own, WRAPPED_PREFIX, strlen(WRAPPED_PREFIX)) == 0 &&
           strcmp(own + strlen(WRAPPED_PREFIX), name) == 0;
}

/* Marks an argument as given. NULL where the step has nothing to run, or the shader takes no such argument. */
static const cd_variable *claim(cd_step *step, const char *name, cd_variable_type type, uint32_t size) {
    uint32_t count = step && step->arguments ? step->arguments->count : 0, tried = 0;
    if (count == 0)
        return NULL;
    uint32_t index = step->next < count ? step->next : 0;
    for (; tried < count && !has_name(&step->arguments->items[index], name); tried++)
        index = index + 1 < count ? index + 1 : 0;
    const cd_variable *argument = &step->arguments->items[index];
    bool fits =
        argument->size == size && (argument->type == CD_VARIABLE_INT ? CD_VARIABLE_UINT : argument->type) == type;
    if (tried == count || !fits || step->given >> index & 1) {
        fail(step, name, tried == count ? "does not exist" : !fits ? "has another type" : "is given twice");
        return NULL;
    }
    step->given |= 1U << index;
    step->next = index + 1;
    step->push_size = CD_MAX(step->push_size, argument->offset + size);
    return argument;
}

static void give(cd_step *step, const char *name, cd_variable_type type, const void *value, uint32_t size) {
    const cd_variable *argument = claim(step, name, type, size);
    if (argument)
        memcpy(step->push + argument->offset, value, size);
}

static void give_resource(cd_step *step, const char *name, resource_kind kind, uint64_t id, uint64_t skipped) {
    const cd_variable *argument =
        claim(step, name, kind == ADDRESS ? CD_VARIABLE_ADDRESS : CD_VARIABLE_UINT, kind == ADDRESS ? 8 : 4);
    if (argument && id)
        step->resources[step->resource_count++] = (resource){id, kind, argument->offset, skipped};
    else if (argument && kind == ADDRESS)
        memcpy(step->push + argument->offset, &step->context->backend->nothing_address, 8);
}

/* The accesses of a step's shaders. */
typedef struct accesses {
    uint32_t sample, load, store;
} accesses;

static accesses accesses_of(const cd_step *step) {
    if (step->table.id)
        return (accesses){CD_ACCESS_RAY_SAMPLE, CD_ACCESS_RAY_LOAD, CD_ACCESS_RAY_STORE};
    if (step->draws)
        return (accesses){CD_ACCESS_FRAGMENT_SAMPLE | CD_ACCESS_VERTEX_SAMPLE, CD_ACCESS_FRAGMENT_LOAD,
                          CD_ACCESS_FRAGMENT_STORE};
    return (accesses){CD_ACCESS_COMPUTE_SAMPLE, CD_ACCESS_COMPUTE_LOAD, CD_ACCESS_COMPUTE_STORE};
}

void cd_step_reach(cd_step *step, cd_graph_buffer buffer) {
    if (step && buffer.id)
        cd_pass_read_buffer(step->pass, buffer, accesses_of(step).load | (step->draws ? CD_ACCESS_VERTEX_LOAD : 0));
}

void cd_step_read(cd_step *step, const char *name, cd_graph_buffer buffer) {
    cd_step_reach(step, buffer);
    give_resource(step, name, ADDRESS, buffer.id, 0);
}

void cd_step_read_slice(cd_step *step, const char *name, cd_buffer_slice slice) {
    cd_step_reach(step, slice.buffer);
    give_resource(step, name, ADDRESS, slice.buffer.id, slice.offset);
}

void cd_step_write_slice(cd_step *step, const char *name, cd_buffer_slice *slice) {
    if (step && slice->buffer.id)
        slice->buffer =
            cd_pass_write_buffer(step->pass, slice->buffer, accesses_of(step).load | accesses_of(step).store);
    give_resource(step, name, ADDRESS, slice->buffer.id, slice->offset);
}

void cd_step_write(cd_step *step, const char *name, cd_graph_buffer *buffer) {
    cd_buffer_slice whole = {buffer ? *buffer : CD_NO_BUFFER};
    cd_step_write_slice(step, name, &whole);
    if (buffer)
        *buffer = whole.buffer;
}

static void reach_range(cd_step *step, cd_graph_image image, cd_image_range range) {
    if (step && image.id)
        cd_pass_read_image_range(step->pass, image, range, accesses_of(step).sample);
}

void cd_step_reach_image(cd_step *step, cd_graph_image image) {
    reach_range(step, image, (cd_image_range){0});
}

void cd_step_sample(cd_step *step, const char *name, cd_graph_image image) {
    cd_step_reach_image(step, image);
    give_resource(step, name, SAMPLED, image.id, 0);
}

void cd_step_sample_mip(cd_step *step, const char *name, cd_graph_image image, uint32_t mip) {
    reach_range(step, image, (cd_image_range){.mip = mip, .mip_count = 1});
    give_resource(step, name, SAMPLED, image.id, 0);
}

static void store(cd_step *step, const char *name, cd_graph_image *image, uint32_t mip, bool loads) {
    if (step && image && image->id)
        *image = cd_pass_write_image_range(step->pass, *image, (cd_image_range){.mip = mip, .mip_count = 1},
                                           accesses_of(step).store | (loads ? accesses_of(step).load : 0));
    give_resource(step, name, STORAGE, image ? image->id : 0, 0);
}

void cd_step_store(cd_step *step, const char *name, cd_graph_image *image) {
    store(step, name, image, 0, false);
}

void cd_step_store_mip(cd_step *step, const char *name, cd_graph_image *image, uint32_t mip) {
    store(step, name, image, mip, false);
}

void cd_step_modify(cd_step *step, const char *name, cd_graph_image *image) {
    store(step, name, image, 0, true);
}

void cd_step_words(cd_step *step, const char *name, const uint32_t *values, uint32_t count) {
    give(step, name, CD_VARIABLE_UINT, values, count * sizeof *values);
}

void cd_step_word(cd_step *step, const char *name, uint32_t value) {
    cd_step_words(step, name, &value, 1);
}

void cd_step_floats(cd_step *step, const char *name, const float *values, uint32_t count) {
    give(step, name, CD_VARIABLE_FLOAT, values, count * sizeof *values);
}

void cd_step_float(cd_step *step, const char *name, float value) {
    cd_step_floats(step, name, &value, 1);
}

void cd_step_read_constants(cd_step *step) {
    if (step)
        cd_step_read_slice(step, "constants", step->context->constants);
}

void cd_step_read_scene(cd_step *step) {
    if (!step)
        return;
    const cd_scene_buffers *scene = &step->context->scene;
    cd_step_read_constants(step);
    cd_step_read(step, "heap", scene->heap);
    cd_step_read(step, "instances", scene->instances);
    cd_step_read(step, "materials", scene->materials);
    cd_step_reach(step, scene->material_indices);
    cd_step_reach(step, scene->tints);
    cd_step_reach(step, scene->copy_parts);
    for (uint32_t i = 0; i < scene->target_count; i++)
        cd_step_reach_image(step, scene->targets[i]);
}

void cd_step_reach_environment(cd_step *step) {
    for (size_t i = 0; step && i < CD_COUNT_OF(step->context->environment); i++)
        cd_step_reach_image(step, step->context->environment[i]);
    for (size_t i = 0; step && i < step->context->other_environment_count; i++)
        cd_step_reach_image(step, step->context->other_environments[i]);
}

static void check_complete(const cd_step *step) {
    for (uint32_t i = 0; step->arguments && i < step->arguments->count; i++) {
        if (!(step->given >> i & 1))
            fail(step, step->arguments->items[i].name, "is missing");
    }
}

void cd_step_run(cd_step *step, uint32_t x, uint32_t y, uint32_t z) {
    if (!step)
        return;
    memcpy(step->groups, (uint32_t[]){x, y, z}, sizeof step->groups);
    check_complete(step);
}

void cd_step_run_groups(cd_step *step, uint64_t count) {
    cd_step_run(step, (uint32_t)CD_MIN(count, CD_QUEUE_ROW), (uint32_t)cd_divide_up(count, CD_QUEUE_ROW), 1);
}

static void cover_rows(cd_step *step, uint32_t rows) {
    uint32_t side = step->table.id ? 1 : CD_PIXEL_GROUP;
    bool many = step->context->features & CD_FEATURE_MANY_VIEWS;
    uint32_t layers = step->table.id && !many ? 1 : cd_context_count_layers(step->context);
    step->group_rows = many ? side : side * layers;
    cd_step_run(step, (uint32_t)cd_divide_up(step->context->width, side),
                (uint32_t)cd_divide_up(rows, step->group_rows), layers);
}

void cd_step_run_pixels(cd_step *step) {
    if (step)
        cover_rows(step, step->context->height);
}

void cd_step_run_rows(cd_step *step, uint32_t first_row, uint32_t rows, uint64_t work) {
    const cd_variable *argument = claim(step, "first_row", CD_VARIABLE_UINT, sizeof first_row);
    if (!argument)
        return;
    step->varying[0] = argument->offset;
    memcpy(step->push + argument->offset, &first_row, sizeof first_row);
    cover_rows(step, rows);
    uint64_t bands = cd_divide_up(CD_MAX(work, 1), step->context->backend->dispatch_work);
    step->band_groups = (uint32_t)CD_MAX(step->groups[1] / bands, 1);
}

void cd_step_run_bands(cd_step *step, uint64_t work) {
    if (step)
        cd_step_run_rows(step, 0, step->context->height, work);
}

void cd_step_reach_quads(cd_step *step) {
    if (step) {
        cd_step_reach(step, step->context->quad_list);
        cd_step_reach(step, step->context->quad_shapes);
    }
}

void cd_step_skip_converged(cd_step *step, uint32_t threads) {
    cd_step_reach_quads(step);
    if (!step || !step->context->quad_list.id || (step->band_groups > 0 && step->band_groups < step->groups[1]))
        return; /* bands stay as they are, and their threads beyond the list do nothing */
    step->band_groups = 0;
    step->indirect = step->context->quad_list;
    step->indirect_offset = threads * sizeof(uint32_t);
    cd_pass_read_buffer(step->pass, step->indirect, CD_ACCESS_INDIRECT);
}

void cd_step_run_queue(cd_step *step, cd_graph_buffer counters, uint32_t queue) {
    if (!step)
        return;
    step->indirect = counters;
    step->indirect_offset = queue * sizeof(cd_queue);
    cd_pass_read_buffer(step->pass, counters, CD_ACCESS_INDIRECT);
    check_complete(step);
}

void cd_step_run_indexed(cd_step *step, cd_graph_buffer indices, cd_graph_buffer indirect, uint64_t offset) {
    if (!step)
        return;
    step->indices = indices;
    step->indirect = indirect;
    step->indirect_offset = offset;
    cd_pass_read_buffer(step->pass, indices, CD_ACCESS_INDICES);
    cd_pass_read_buffer(step->pass, indirect, CD_ACCESS_INDIRECT);
    check_complete(step);
}

void cd_step_run_draws(cd_step *step, cd_graph_buffer indirect, const cd_step_draw *draws, uint32_t count) {
    const cd_variable *first = claim(step, "cd_first", CD_VARIABLE_UINT, sizeof draws->first);
    const cd_variable *parameters = claim(step, "cd_parameter_words", CD_VARIABLE_ADDRESS, sizeof draws->parameters);
    if (!first || !parameters)
        return;
    step->varying[0] = first->offset;
    step->varying[1] = parameters->offset;
    step->list = draws;
    step->list_count = count;
    step->indirect = indirect;
    cd_pass_read_buffer(step->pass, indirect, CD_ACCESS_INDIRECT);
    check_complete(step);
}
