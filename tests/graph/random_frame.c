#include "graph/random_frame.h"

#include "support/random.h"

#include <stdio.h>

typedef struct generator {
    uint64_t seed;
    bool runnable;
    model_frame *frame;
    uint32_t newest[MODEL_RESOURCES];
    uint32_t written[MODEL_RESOURCES][MODEL_PASSES + 1]; /* the parts of each version that have content */
} generator;

static uint32_t below(generator *make, uint32_t limit) {
    return random_below(&make->seed, limit);
}

static bool one_in(generator *make, uint32_t count) {
    return below(make, count) == 0;
}

cd_image_desc describe_model_image(const model_resource *resource) {
    return (cd_image_desc){"image",        CD_IMAGE_2D_ARRAY, resource->is_depth ? CD_FORMAT_DEPTH32F : CD_FORMAT_R32UI,
                           resource->side, resource->side,    resource->layers,
                           resource->mips};
}

uint32_t model_parts(const model_resource *resource, cd_image_range range) {
    uint32_t parts = 0;
    for (uint32_t mip = range.mip; mip < range.mip + range.mip_count; mip++)
        parts |= ((1u << range.layer_count) - 1) << (mip * resource->layers + range.layer);
    return parts;
}

static model_resource make_resource(generator *make, bool imported) {
    if (one_in(make, 2)) /* large enough for a copy of any image */
        return (model_resource){
            .on_host = imported && one_in(make, 2), .mips = 1, .layers = 1, .size = 8192 + 4000 * below(make, 8)};
    return (model_resource){true, !make->runnable && one_in(make, 4),
                            .side = make->runnable ? 8u << below(make, 3) : 16, .mips = 1 + below(make, 3),
                            .layers = 1 + below(make, 2)};
}

static uint32_t pick_read(generator *make, model_kind kind, bool is_image) {
    static const uint32_t accesses[2][2][5] = {
        {{CD_ACCESS_COMPUTE_LOAD, CD_ACCESS_INDIRECT, CD_ACCESS_COPY_FROM, CD_ACCESS_COMPUTE_LOAD | CD_ACCESS_INDIRECT,
          CD_ACCESS_COMPUTE_LOAD},
         {CD_ACCESS_COMPUTE_SAMPLE, CD_ACCESS_COMPUTE_LOAD, CD_ACCESS_COPY_FROM, CD_ACCESS_COMPUTE_SAMPLE,
          CD_ACCESS_COMPUTE_SAMPLE}},
        {{CD_ACCESS_FRAGMENT_LOAD, CD_ACCESS_VERTEX_LOAD, CD_ACCESS_INDIRECT, CD_ACCESS_INDICES, CD_ACCESS_VERTICES},
         {CD_ACCESS_FRAGMENT_SAMPLE, CD_ACCESS_VERTEX_SAMPLE, CD_ACCESS_FRAGMENT_LOAD, CD_ACCESS_VERTEX_LOAD,
          CD_ACCESS_FRAGMENT_SAMPLE | CD_ACCESS_VERTEX_SAMPLE}},
    };
    return kind == KIND_COPY ? CD_ACCESS_COPY_FROM : accesses[kind][is_image][make->runnable ? 0 : below(make, 5)];
}

static uint32_t pick_write(generator *make, model_kind kind) {
    if (kind == KIND_COPY)
        return CD_ACCESS_COPY_TO;
    bool atomic = !make->runnable && one_in(make, 3);
    return kind == KIND_COMPUTE ? CD_ACCESS_COMPUTE_STORE | (atomic ? CD_ACCESS_COMPUTE_LOAD : 0)
                                : CD_ACCESS_FRAGMENT_STORE | (atomic ? CD_ACCESS_FRAGMENT_LOAD : 0);
}

static cd_image_range pick_range(generator *make, const model_resource *resource, model_kind kind, bool writes) {
    cd_image_range range = {below(make, resource->mips), 1, below(make, resource->layers), 1};
    if (make->runnable && kind != KIND_COPY)
        return range;
    if (make->runnable && !writes)
        return (cd_image_range){range.mip, 1, 0, resource->layers};
    if (one_in(make, 2))
        return (cd_image_range){0, resource->mips, 0, resource->layers};
    range.mip_count += below(make, resource->mips - range.mip);
    range.layer_count += below(make, resource->layers - range.layer);
    return range;
}

static bool is_attachment(const model_use *use) {
    return use->role != ROLE_READ && use->role != ROLE_WRITE;
}

/* One pass names one version of a resource, has one depth attachment, and leaves alone what it draws into. */
static bool fits(const generator *make, const model_pass *pass, model_use *use) {
    const model_resource *resource = &make->frame->resources[use->resource];
    for (const model_use *other = pass->uses; other < pass->uses + pass->use_count; other++) {
        if (is_attachment(use) && is_attachment(other) &&
            (use->range.mip != other->range.mip || (use->role != ROLE_COLOR && other->role != ROLE_COLOR)))
            return false;
        if (other->resource != use->resource)
            continue;
        bool overlap = model_parts(resource, use->range) & model_parts(resource, other->range);
        bool exclusive = make->runnable || use->role >= ROLE_COLOR || other->role >= ROLE_COLOR;
        if ((overlap && exclusive) || (use->role >= ROLE_WRITE && other->role < ROLE_WRITE))
            return false;
        use->version = other->version;
    }
    return use->role >= ROLE_WRITE ||
           !(model_parts(resource, use->range) & ~make->written[use->resource][use->version]);
}

static void try_use(generator *make, model_pass *pass, bool writes) {
    model_use use = {below(make, MODEL_RESOURCES)};
    const model_resource *resource = &make->frame->resources[use.resource];
    use.version = make->newest[use.resource];
    if (!writes && one_in(make, 6))
        use.version = below(make, use.version + 1);
    use.role = writes ? ROLE_WRITE : ROLE_READ;
    use.access = writes ? pick_write(make, pass->kind) : pick_read(make, pass->kind, resource->is_image);
    use.range = pick_range(make, resource, pass->kind, writes);
    bool can_attach = pass->kind == KIND_GRAPHICS && resource->is_image && (writes || resource->is_depth);
    if (can_attach && (make->runnable || !one_in(make, 4))) {
        use.role = !writes ? ROLE_DEPTH_TEST : resource->is_depth ? ROLE_DEPTH : ROLE_COLOR;
        use.range.mip_count = use.range.layer_count = 1;
        use.clear = writes && one_in(make, 2);
    }
    if (resource->is_depth && (use.access & (CD_ACCESS_COPY_FROM | CD_ACCESS_COPY_TO)))
        pass->async = false;
    if (fits(make, pass, &use))
        pass->uses[pass->use_count++] = use;
}

static void make_pass(generator *make, model_pass *pass) {
    *pass = (model_pass){below(make, 3), .kept = one_in(make, 6), .salt = below(make, 1u << 24)};
    pass->async = pass->kind != KIND_GRAPHICS && one_in(make, 3);
    for (uint32_t writes = make->runnable ? 1 : 1 + below(make, 3); writes > 0; writes--)
        try_use(make, pass, true);
    uint32_t writes = pass->use_count, reads = below(make, 4);
    if (make->runnable && pass->kind == KIND_COPY) /* an image is cleared, and a buffer is copied to once */
        reads = reads > 0 && !make->frame->resources[pass->uses[0].resource].is_image;
    for (int tries = 0; tries < 20 && pass->use_count < writes + reads; tries++)
        try_use(make, pass, false);
    for (const model_use *use = pass->uses; use < pass->uses + writes; use++) {
        uint32_t *written = make->written[use->resource];
        make->newest[use->resource] = use->version + 1;
        written[use->version + 1] |=
            written[use->version] | model_parts(&make->frame->resources[use->resource], use->range);
    }
}

void make_random_frames(uint64_t seed, bool runnable, model_frame frames[MODEL_FRAMES]) {
    for (model_frame *frame = frames; frame < frames + MODEL_FRAMES; frame++) {
        generator make = {seed, runnable, frame};
        frame->options = (cd_graph_options){one_in(&make, 4) ? CD_OFF : CD_ON, one_in(&make, 3) ? CD_OFF : CD_ON,
                                            one_in(&make, 2) ? CD_OFF : CD_ON, one_in(&make, 4) ? CD_ON : CD_OFF};
        for (uint32_t i = 0; i < MODEL_RESOURCES; i++) {
            bool imported = i < MODEL_IMPORTS;
            frame->resources[i] = imported && frame > frames ? frames->resources[i] : make_resource(&make, imported);
            make.written[i][0] = imported ? UINT32_MAX : 0;
        }
        frame->pass_count = 1 + below(&make, MODEL_PASSES);
        for (uint32_t i = 0; i < frame->pass_count; i++)
            make_pass(&make, &frame->passes[i]);
        seed = make.seed;
    }
}

static uint64_t declare_use(cd_pass *pass, const model_use *use, bool is_image, uint64_t handle) {
    cd_graph_image image = {handle};
    cd_attachment_desc attachment = {image, use->range.mip, use->range.layer, use->clear,
                                     .read_only = use->role == ROLE_DEPTH_TEST};
    if (is_attachment(use))
        return (use->role == ROLE_COLOR ? cd_pass_add_color : cd_pass_set_depth)(pass, &attachment).id;
    if (use->role == ROLE_WRITE)
        return is_image ? cd_pass_write_image_range(pass, image, use->range, use->access).id
                        : cd_pass_write(pass, (cd_graph_buffer){handle}, use->access).id;
    if (is_image)
        cd_pass_read_image_range(pass, image, use->range, use->access);
    else
        cd_pass_read(pass, (cd_graph_buffer){handle}, use->access);
    return handle;
}

void declare_model(cd_graph *graph, model_frame *frame, model_handles handles, cd_record_function *record) {
    for (uint32_t i = MODEL_IMPORTS; i < MODEL_RESOURCES; i++) {
        const model_resource *resource = &frame->resources[i];
        cd_image_desc image = describe_model_image(resource);
        handles[i][0] = resource->is_image
                            ? cd_graph_create_image(graph, &image).id
                            : cd_graph_create_buffer(graph, &(cd_buffer_desc){"buffer", resource->size}).id;
    }
    for (uint32_t i = 0; i < frame->pass_count; i++) {
        model_pass *model = &frame->passes[i];
        char label[32];
        snprintf(label, sizeof label, "pass %u", i);
        cd_pass *pass = cd_graph_add_pass(graph, label, record, model);
        bool attached = false;
        for (const model_use *use = model->uses; use < model->uses + model->use_count; use++) {
            uint64_t *versions = &handles[use->resource][use->version];
            versions[use->role >= ROLE_WRITE] =
                declare_use(pass, use, frame->resources[use->resource].is_image, *versions);
            attached |= is_attachment(use);
        }
        if (model->kind == KIND_GRAPHICS && !attached)
            cd_pass_set_render_area(pass, 1, 1);
        if (model->async)
            cd_pass_set_async(pass);
        if (model->kept)
            cd_pass_keep(pass);
    }
}
