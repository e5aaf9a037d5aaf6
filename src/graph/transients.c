/* The memory and objects behind transient resources. All are kept for a while after their last use, so that frames
 * of a few alternating shapes make nothing new. */
#include "graph/internal.h"

#include <stdlib.h>
#include <string.h>

#define KEEP_FRAMES 64

/* All that makes two resources interchangeable. It has no padding, so bytes compare. */
typedef struct shape {
    uint64_t size; /* of a buffer */
    uint32_t is_image, kind, format, width, height, layers, mips, usage;
} shape;

typedef struct cd_kept_block {
    cd_block handle;
    cd_footprint footprint;
    uint64_t used_at; /* the last frame that needed half of it or more */
} cd_kept_block;

typedef struct cd_kept_footprint {
    shape shape;
    cd_footprint footprint;
    uint64_t used_at;
} cd_kept_footprint;

typedef struct cd_kept_resource {
    shape shape;
    cd_block block;
    uint64_t offset, handle, used_at;
} cd_kept_resource;

static cd_image_desc describe_image(const cd_resource *resource) {
    cd_image_desc desc = resource->desc;
    desc.usage = resource->usage ? resource->usage : CD_USAGE_HOST_READ; /* it is only copied to */
    return desc;
}

static shape shape_of(const cd_resource *resource) {
    const cd_image_desc *desc = &resource->desc;
    if (!resource->is_image)
        return (shape){resource->size};
    return (shape){0,          true,           desc->kind, desc->format, desc->width, desc->height, desc->layers,
                   desc->mips, resource->usage};
}

static bool measure(cd_graph *graph, cd_resource *resource, cd_error *error) {
    cd_transients *kept = &graph->transients;
    cd_kept_footprint wanted = {shape_of(resource), .used_at = graph->frame};
    for (size_t i = 0; i < kept->footprints.count; i++) {
        cd_kept_footprint *known = &kept->footprints.items[i];
        if (memcmp(&known->shape, &wanted.shape, sizeof(shape)) == 0) {
            known->used_at = graph->frame;
            resource->footprint = known->footprint;
            return true;
        }
    }
    cd_image_desc desc = describe_image(resource);
    if (resource->is_image ? !cd_image_desc_resolve(graph->gpu, &desc, error) ||
                                 !cd_image_measure(graph->gpu, &desc, &wanted.footprint, error)
                           : !cd_buffer_measure(graph->gpu, resource->size, &wanted.footprint, error)) {
        cd_error_prefix(error, "%s \"%s\"", resource->is_image ? "image" : "buffer", resource->label);
        return false;
    }
    resource->footprint = wanted.footprint;
    return cd_array_push(&kept->footprints, wanted) || cd_fail_memory(error);
}

bool cd_transients_measure(cd_graph *graph, cd_error *error) {
    for (size_t i = 0; i < graph->resources.count; i++)
        if (cd_resource_needs_memory(&graph->resources.items[i]) && !measure(graph, &graph->resources.items[i], error))
            return false;
    return true;
}

/* Destroys the resources of one block, and those of any block that were last used before a frame. */
static void drop_resources(cd_graph *graph, cd_block block, uint64_t before) {
    cd_transients *kept = &graph->transients;
    size_t count = 0;
    for (size_t i = 0; i < kept->resources.count; i++) {
        const cd_kept_resource *resource = &kept->resources.items[i];
        if (resource->block.id != block.id && resource->used_at >= before)
            kept->resources.items[count++] = *resource;
        else if (resource->shape.is_image)
            cd_image_destroy(graph->gpu, (cd_image){resource->handle});
        else
            cd_buffer_destroy(graph->gpu, (cd_buffer){resource->handle});
    }
    kept->resources.count = count;
}

static void drop_block(cd_graph *graph, cd_kept_block *block) {
    drop_resources(graph, block->handle, 0);
    cd_block_destroy(graph->gpu, block->handle);
    *block = (cd_kept_block){0};
}

static void drop_unused(cd_graph *graph) {
    cd_transients *kept = &graph->transients;
    if (graph->frame < KEEP_FRAMES)
        return;
    uint64_t before = graph->frame - KEEP_FRAMES;
    drop_resources(graph, (cd_block){0}, before);
    for (size_t i = 0; i < kept->blocks.count; i++)
        if (kept->blocks.items[i].handle.id && kept->blocks.items[i].used_at < before)
            drop_block(graph, &kept->blocks.items[i]);
    for (size_t i = kept->footprints.count; i-- > 0;)
        if (kept->footprints.items[i].used_at < before)
            kept->footprints.items[i] = kept->footprints.items[--kept->footprints.count];
}

static bool provide_blocks(cd_graph *graph, cd_error *error) {
    cd_transients *kept = &graph->transients;
    if (kept->blocks.count < graph->blocks.count && !cd_array_resize(&kept->blocks, graph->blocks.count))
        return cd_fail_memory(error);
    for (size_t i = 0; i < graph->blocks.count; i++) {
        cd_kept_block *block = &kept->blocks.items[i];
        cd_footprint wanted = graph->blocks.items[i];
        if (block->footprint.size < wanted.size || block->footprint.alignment < wanted.alignment ||
            block->footprint.memory_type != wanted.memory_type) {
            drop_block(graph, block);
            block->handle = cd_block_create(graph->gpu, "transient resources", wanted, error);
            if (!block->handle.id)
                return false;
            block->footprint = wanted;
        }
        if (2 * wanted.size >= block->footprint.size)
            block->used_at = graph->frame;
    }
    return true;
}

/* The search starts where the last one ended, which in a frame like the last is the right place. */
static bool provide_resource(cd_graph *graph, cd_resource *resource, size_t *cursor, cd_error *error) {
    cd_transients *kept = &graph->transients;
    cd_kept_resource wanted = {shape_of(resource), kept->blocks.items[resource->block].handle, resource->offset,
                               .used_at = graph->frame};
    for (size_t i = 0; i < kept->resources.count; i++) {
        cd_kept_resource *known = &kept->resources.items[(*cursor)++ % kept->resources.count];
        if (known->offset == wanted.offset && known->block.id == wanted.block.id &&
            memcmp(&known->shape, &wanted.shape, sizeof(shape)) == 0) {
            known->used_at = graph->frame;
            resource->handle = known->handle;
            return true;
        }
    }
    if (!cd_array_reserve(&kept->resources, kept->resources.count + 1))
        return cd_fail_memory(error);
    cd_image_desc image = describe_image(resource);
    cd_buffer_desc buffer = {resource->label, resource->size};
    wanted.handle = resource->is_image ? cd_image_place(graph->gpu, &image, wanted.block, wanted.offset, error).id
                                       : cd_buffer_place(graph->gpu, &buffer, wanted.block, wanted.offset, error).id;
    if (!wanted.handle)
        return false;
    resource->handle = wanted.handle;
    kept->resources.items[kept->resources.count++] = wanted;
    return true;
}

static bool provide_views(cd_graph *graph, const cd_use *use, cd_error *error) {
    cd_image image = {graph->resources.items[use->resource].handle};
    if (use->access & CD_ACCESS_ATTACHMENTS)
        return cd_image_prepare_view(graph->gpu, image, use->declared, CD_USAGE_ATTACHMENT, error);
    for (uint32_t i = 0; i < use->range.mip_count && (use->access & CD_ACCESS_STORAGE); i++) {
        cd_image_range mip = {use->range.mip + i, 1, use->declared.layer, use->declared.layer_count};
        if (!cd_image_prepare_view(graph->gpu, image, mip, CD_USAGE_STORAGE, error))
            return false;
    }
    return !(use->access & CD_ACCESS_SAMPLES) ||
           cd_image_prepare_view(graph->gpu, image, use->declared, CD_USAGE_SAMPLED, error);
}

bool cd_transients_realize(cd_graph *graph, cd_error *error) {
    drop_unused(graph);
    if (!provide_blocks(graph, error))
        return false;
    for (size_t i = 0, cursor = 0; i < graph->resources.count; i++)
        if (cd_resource_needs_memory(&graph->resources.items[i]) &&
            !provide_resource(graph, &graph->resources.items[i], &cursor, error))
            return false;
    for (const cd_step *step = graph->steps; step->pass; step++) {
        for (const cd_use *use = step->pass->uses; use; use = use->next) {
            if (graph->resources.items[use->resource].is_image && !provide_views(graph, use, error)) {
                cd_error_prefix(error, "pass \"%s\"", step->pass->label);
                return false;
            }
        }
    }
    return true;
}

void cd_transients_destroy(cd_graph *graph) {
    cd_transients *kept = &graph->transients;
    for (size_t i = 0; i < kept->blocks.count; i++)
        drop_block(graph, &kept->blocks.items[i]);
    free(kept->blocks.items);
    free(kept->footprints.items);
    free(kept->resources.items);
}
