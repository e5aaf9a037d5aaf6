/* The commands of a pass. Each is checked, and after a wrong one the rest do nothing. */
#include "gpu/internal.h"

#include <math.h>

#define MAX_UPDATE_BYTES 65536

/* Returns true if the condition holds and no earlier command failed. Otherwise it keeps the first error. */
#define require(commands, condition, ...)                                                                              \
    (!(commands)->error.code && ((condition) || cd_fail(&(commands)->error, CD_ERROR_ARGUMENT, __VA_ARGS__)))

void cd_commands_fail(cd_commands *commands, const cd_error *error) {
    if (!commands->error.code)
        commands->error = *error;
}

static VkBuffer find_buffer(cd_commands *commands, cd_buffer buffer, uint64_t offset, uint64_t size,
                            uint32_t alignment) {
    const cd_buffer_record *record =
        commands->error.code ? NULL : cd_buffer_find_range(commands->gpu, buffer, offset, size, &commands->error);
    bool ok = record && require(commands, offset % alignment == 0, "buffer \"%s\": the offset is not a multiple of %u",
                                record->label, alignment);
    return ok ? record->storage.handle : VK_NULL_HANDLE;
}

static const cd_image_record *find_image(cd_commands *commands, cd_image image, cd_image_range *range) {
    const cd_image_record *record = commands->error.code ? NULL : cd_image_find(commands->gpu, image, &commands->error);
    return record && cd_image_range_resolve(&record->desc, range, &commands->error) ? record : NULL;
}

/* Passes */

static bool describe_target(cd_commands *commands, const cd_target *target, VkRenderingAttachmentInfo *info) {
    cd_image_range range = {target->mip, 1, target->layer, 1};
    const cd_image_record *image = find_image(commands, target->image, &range);
    if (!image)
        return false;
    *info = (VkRenderingAttachmentInfo){
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = cd_image_find_view(image, range, CD_USAGE_ATTACHMENT)->handle,
        .imageLayout = target->read_only ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
        .loadOp = target->clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = target->read_only ? VK_ATTACHMENT_STORE_OP_NONE : VK_ATTACHMENT_STORE_OP_STORE,
        .clearValue = cd_format_make_clear_value(image->desc.format, target->clear_value),
    };
    return true;
}

static void begin_rendering(cd_commands *commands, const cd_targets *targets) {
    const VkPhysicalDeviceLimits *limits = &commands->gpu->properties.core.properties.limits;
    VkRenderingAttachmentInfo colors[CD_MAX_COLOR_TARGETS], depth;
    for (uint32_t i = 0; i < targets->color_count; i++)
        describe_target(commands, &targets->colors[i], &colors[i]);
    bool has_depth = targets->depth.image.id && describe_target(commands, &targets->depth, &depth);
    if (!require(commands,
                 targets->width <= limits->maxFramebufferWidth && targets->height <= limits->maxFramebufferHeight,
                 "its render area of %ux%u is more than the device's limit of %ux%u", targets->width, targets->height,
                 limits->maxFramebufferWidth, limits->maxFramebufferHeight))
        return;
    VkRenderingInfo info = {
        VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = {targets->width, targets->height},
        .layerCount = 1,
        .colorAttachmentCount = targets->color_count,
        .pColorAttachments = colors,
        .pDepthAttachment = has_depth ? &depth : NULL,
    };
    vkCmdBeginRendering(commands->handle, &info);
    commands->targets = targets;
    cd_commands_set_viewport(commands, 0, 0, (float)targets->width, (float)targets->height);
    cd_commands_set_scissor(commands, 0, 0, targets->width, targets->height);
}

void cd_commands_begin_pass(cd_commands *commands, const char *label, const cd_targets *targets) {
    commands->label = commands->error.code ? NULL : label;
    commands->pipeline = NULL;
    commands->index_count = commands->vertex_bytes = 0;
    commands->pushed = false;
    commands->gpu->begin_label(commands->handle,
                               &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, label});
    if (targets)
        begin_rendering(commands, targets);
}

void cd_commands_end_pass(cd_commands *commands) {
    if (commands->targets)
        vkCmdEndRendering(commands->handle);
    commands->targets = NULL;
    commands->gpu->end_label(commands->handle);
    if (commands->error.code && commands->label)
        cd_error_prefix(&commands->error, "pass \"%s\"", commands->label);
}

void cd_commands_timestamp(cd_commands *commands, uint32_t index) {
    if (commands->timestamps)
        vkCmdWriteTimestamp2(commands->handle, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, commands->timestamps, index);
}

/* State */

static bool fits_pass(cd_commands *commands, const cd_pipeline_record *pipeline) {
    const cd_targets *targets = commands->targets;
    const char *label = pipeline->label;
    if (pipeline->bind_point != VK_PIPELINE_BIND_POINT_GRAPHICS)
        return require(commands, !targets, "the %s pipeline \"%s\" cannot run in a graphics pass",
                       pipeline->bind_point == VK_PIPELINE_BIND_POINT_COMPUTE ? "compute" : "ray-tracing", label);
    if (!require(commands, targets, "the graphics pipeline \"%s\" needs an attachment or a render area", label) ||
        !require(commands, pipeline->color_count == targets->color_count,
                 "pipeline \"%s\" has %u colour targets, and the pass has %u", label, pipeline->color_count,
                 targets->color_count))
        return false;
    for (uint32_t i = 0; i < targets->color_count; i++) {
        const cd_image_record *image = find_image(commands, targets->colors[i].image, &(cd_image_range){0});
        if (!image || !require(commands, image->desc.format == pipeline->colors[i],
                               "pipeline \"%s\" draws %s as colour %u, and the pass has %s", label,
                               cd_format_get_name(pipeline->colors[i]), i, cd_format_get_name(image->desc.format)))
            return false;
    }
    return require(commands, pipeline->depth_test == (targets->depth.image.id != 0),
                   "pipeline \"%s\" must have a depth test exactly where the pass has a depth attachment", label) &&
           require(commands, !pipeline->depth_write || !targets->depth.read_only,
                   "pipeline \"%s\" writes depth, which is read-only here", label);
}

void cd_commands_set_pipeline(cd_commands *commands, cd_pipeline pipeline) {
    if (!commands)
        return;
    const cd_bindless *bindless = &commands->gpu->bindless;
    const cd_pipeline_record *record = cd_pool_get(&commands->gpu->pipelines, pipeline.id);
    if (!record)
        cd_commands_fail(commands, &(cd_error){CD_ERROR_STALE_HANDLE, "the pipeline's handle is zero or stale"});
    if (!record || !fits_pass(commands, record))
        return;
    commands->pipeline = record;
    if (record->shader_object)
        commands->gpu->shader_objects.vkCmdBindShadersEXT(
            commands->handle, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT}, &record->shader_object);
    else
        vkCmdBindPipeline(commands->handle, record->bind_point, record->handle);
    VkDescriptorSet *bound = &commands->bound_sets[CD_MIN((uint32_t)record->bind_point, 2)];
    if (*bound != bindless->set)
        vkCmdBindDescriptorSets(commands->handle, record->bind_point, bindless->pipeline_layout, 0, 1, &bindless->set,
                                0, NULL);
    *bound = bindless->set;
}

void cd_commands_push(cd_commands *commands, const void *data, uint32_t size) {
    if (!commands)
        return;
    commands->pushed |= size > 0;
    if (size > 0 && require(commands, data && size <= CD_MAX_PUSH_BYTES && size % 4 == 0,
                            "it pushes %u bytes; give a multiple of 4, up to %d", size, CD_MAX_PUSH_BYTES))
        vkCmdPushConstants(commands->handle, commands->gpu->bindless.pipeline_layout, commands->gpu->shader_stages, 0,
                           size, data);
}

void cd_commands_set_viewport(cd_commands *commands, float x, float y, float width, float height) {
    if (!commands)
        return;
    const VkPhysicalDeviceLimits *limits = &commands->gpu->properties.core.properties.limits;
    bool fits = width > 0 && height > 0 && width <= (float)limits->maxViewportDimensions[0] &&
                height <= (float)limits->maxViewportDimensions[1] && x >= limits->viewportBoundsRange[0] &&
                y >= limits->viewportBoundsRange[0] && fmaxf(x + width, y + height) <= limits->viewportBoundsRange[1];
    if (require(commands, commands->targets, "a viewport needs a graphics pass") &&
        require(commands, fits, "the viewport is empty, or beyond the device's limits"))
        vkCmdSetViewport(commands->handle, 0, 1, &(VkViewport){x, y, width, height, 0, 1});
}

void cd_commands_set_scissor(cd_commands *commands, uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    if (!commands)
        return;
    const cd_targets *targets = commands->targets;
    if (!require(commands, targets, "a scissor needs a graphics pass"))
        return;
    x = CD_MIN(x, targets->width); /* Vulkan leaves drawing outside the render area undefined */
    y = CD_MIN(y, targets->height);
    VkRect2D area = {{(int32_t)x, (int32_t)y},
                     {CD_MIN(width, targets->width - x), CD_MIN(height, targets->height - y)}};
    vkCmdSetScissor(commands->handle, 0, 1, &area);
}

void cd_commands_set_vertices(cd_commands *commands, cd_buffer vertices, uint64_t offset) {
    if (!commands)
        return;
    VkBuffer buffer = find_buffer(commands, vertices, offset, sizeof(float), sizeof(float));
    if (!require(commands, commands->targets, "vertices need a graphics pass"))
        return;
    vkCmdBindVertexBuffers(commands->handle, 0, 1, &buffer, &offset);
    commands->vertex_bytes = cd_buffer_find(commands->gpu, vertices, NULL)->storage.size - offset;
}

void cd_commands_set_indices(cd_commands *commands, cd_buffer indices, uint64_t offset, uint32_t index_size) {
    if (!commands)
        return;
    if (!require(commands, commands->targets, "indices need a graphics pass") ||
        !require(commands, index_size == 2 || index_size == 4, "an index has 2 or 4 bytes, not %u", index_size))
        return;
    VkBuffer buffer = find_buffer(commands, indices, offset, index_size, index_size);
    if (!buffer)
        return;
    vkCmdBindIndexBuffer(commands->handle, buffer, offset,
                         index_size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    commands->index_count = (cd_buffer_find(commands->gpu, indices, NULL)->storage.size - offset) / index_size;
}

/* Dispatches and draws */

/* Push constants mostly hold addresses, so missing ones would crash the device. */
static bool has_arguments(cd_commands *commands) {
    const cd_pipeline_record *pipeline = commands->pipeline;
    return require(commands, commands->pushed || !pipeline->has_push_constants,
                   "pipeline \"%s\" has push constants, and none are pushed", pipeline->label) &&
           require(commands, commands->vertex_bytes >= pipeline->vertex_stride,
                   "pipeline \"%s\" has vertex inputs, and no vertices are set", pipeline->label);
}

static bool begin_dispatch(cd_commands *commands) {
    commands->dispatches++;
    return require(commands, commands->pipeline && commands->pipeline->bind_point == VK_PIPELINE_BIND_POINT_COMPUTE,
                   "a dispatch needs a compute pipeline") &&
           has_arguments(commands);
}

static bool begin_draw(cd_commands *commands, bool indexed) {
    commands->draws++;
    return require(commands, commands->pipeline && commands->targets, "a draw needs a graphics pipeline") &&
           has_arguments(commands) &&
           require(commands, !indexed || commands->index_count > 0, "an indexed draw needs indices");
}

void cd_commands_dispatch(cd_commands *commands, uint32_t x, uint32_t y, uint32_t z) {
    if (!commands)
        return;
    const uint32_t *most = commands->gpu->properties.core.properties.limits.maxComputeWorkGroupCount;
    if (begin_dispatch(commands) &&
        require(commands, x <= most[0] && y <= most[1] && z <= most[2],
                "%ux%ux%u groups are more than the device's limit of %ux%ux%u", x, y, z, most[0], most[1], most[2]))
        vkCmdDispatch(commands->handle, x, y, z);
}

void cd_commands_dispatch_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset) {
    if (!commands)
        return;
    VkBuffer buffer = find_buffer(commands, arguments, offset, sizeof(VkDispatchIndirectCommand), 4);
    if (begin_dispatch(commands))
        vkCmdDispatchIndirect(commands->handle, buffer, offset);
}

void cd_commands_trace(cd_commands *commands, cd_binding_table table, uint32_t width, uint32_t height, uint32_t depth) {
    if (!commands)
        return;
    const cd_gpu *gpu = commands->gpu;
    const cd_table_record *record = cd_pool_get(&gpu->rays.tables, table.id);
    if (!record) {
        cd_commands_fail(commands, &(cd_error){CD_ERROR_STALE_HANDLE, "the binding table's handle is zero or stale"});
        return;
    }
    const VkPhysicalDeviceLimits *limits = &gpu->properties.core.properties.limits;
    const uint32_t size[] = {width, height, depth};
    bool fits = (double)width * height * depth <= gpu->rays.pipeline_limits.maxRayDispatchInvocationCount;
    for (int i = 0; i < 3; i++)
        fits &= size[i] <= (uint64_t)limits->maxComputeWorkGroupCount[i] * limits->maxComputeWorkGroupSize[i];
    const VkStridedDeviceAddressRegionKHR *regions = record->regions;
    commands->dispatches++;
    if (require(commands, commands->pipeline && commands->pipeline == cd_pool_get(&gpu->pipelines, record->pipeline.id),
                "binding table \"%s\" needs its own pipeline to be set", record->label) &&
        has_arguments(commands) &&
        require(commands, fits, "%ux%ux%u rays are more than the device's limit", width, height, depth))
        gpu->rays.vkCmdTraceRaysKHR(commands->handle, &regions[CD_TABLE_REGION_GENERATOR],
                                    &regions[CD_TABLE_REGION_MISS], &regions[CD_TABLE_REGION_HIT],
                                    &regions[CD_TABLE_REGION_CALLABLE], width, height, depth);
}

void cd_commands_draw(cd_commands *commands, uint32_t vertices, uint32_t instances) {
    if (!commands)
        return;
    if (begin_draw(commands, false) &&
        require(commands, (uint64_t)vertices * commands->pipeline->vertex_stride <= commands->vertex_bytes,
                "%u vertices run past their buffer", vertices))
        vkCmdDraw(commands->handle, vertices, instances, 0, 0);
}

void cd_commands_draw_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset) {
    if (!commands)
        return;
    VkBuffer buffer = find_buffer(commands, arguments, offset, sizeof(VkDrawIndirectCommand), 4);
    if (begin_draw(commands, false))
        vkCmdDrawIndirect(commands->handle, buffer, offset, 1, 0);
}

void cd_commands_draw_indexed(cd_commands *commands, uint32_t first_index, uint32_t indices, int32_t vertex_offset,
                              uint32_t instances) {
    if (!commands)
        return;
    if (begin_draw(commands, true) && require(commands, (uint64_t)first_index + indices <= commands->index_count,
                                              "%u indices from %u run past their buffer", indices, first_index))
        vkCmdDrawIndexed(commands->handle, indices, instances, first_index, vertex_offset, 0);
}

void cd_commands_draw_indexed_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset) {
    if (!commands)
        return;
    VkBuffer buffer = find_buffer(commands, arguments, offset, sizeof(VkDrawIndexedIndirectCommand), 4);
    if (begin_draw(commands, true))
        vkCmdDrawIndexedIndirect(commands->handle, buffer, offset, 1, 0);
}

/* Copies */

static bool may_copy(cd_commands *commands) {
    return require(commands, !commands->targets, "a graphics pass cannot copy, fill, update or clear");
}

void cd_commands_fill_buffer(cd_commands *commands, cd_buffer buffer, uint64_t offset, uint64_t size, uint32_t word) {
    if (!commands)
        return;
    VkBuffer to = find_buffer(commands, buffer, offset, size, 4);
    if (may_copy(commands) && require(commands, size % 4 == 0, "a fill covers a multiple of 4 bytes") && size > 0)
        vkCmdFillBuffer(commands->handle, to, offset, size, word);
}

void cd_commands_update_buffer(cd_commands *commands, cd_buffer buffer, uint64_t offset, const void *data,
                               uint32_t size) {
    if (!commands)
        return;
    VkBuffer to = find_buffer(commands, buffer, offset, size, 4);
    if (may_copy(commands) && size > 0 &&
        require(commands, data && size % 4 == 0 && size <= MAX_UPDATE_BYTES,
                "it updates %u bytes; give a multiple of 4, up to %d", size, MAX_UPDATE_BYTES))
        vkCmdUpdateBuffer(commands->handle, to, offset, size, data);
}

void cd_commands_copy_buffer(cd_commands *commands, cd_buffer from, uint64_t from_offset, cd_buffer to,
                             uint64_t to_offset, uint64_t size) {
    if (!commands)
        return;
    VkBuffer source = find_buffer(commands, from, from_offset, size, 1);
    VkBuffer target = find_buffer(commands, to, to_offset, size, 1);
    if (may_copy(commands) && size > 0 &&
        require(commands, source != target || from_offset + size <= to_offset || to_offset + size <= from_offset,
                "a copy overlaps itself"))
        vkCmdCopyBuffer(commands->handle, source, target, 1, &(VkBufferCopy){from_offset, to_offset, size});
}

static void copy_image(cd_commands *commands, cd_image image, uint32_t mip, cd_buffer buffer, uint64_t offset,
                       bool to_image) {
    cd_image_range range = {mip, 1};
    const cd_image_record *record = find_image(commands, image, &range);
    if (!record)
        return;
    VkBuffer bytes = find_buffer(commands, buffer, offset, cd_image_get_bytes(&record->desc, range),
                                 cd_format_get_size(record->desc.format));
    if (!may_copy(commands))
        return;
    VkBufferImageCopy copy = cd_image_make_copy(&record->desc, range, offset);
    if (to_image)
        vkCmdCopyBufferToImage(commands->handle, bytes, record->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    else
        vkCmdCopyImageToBuffer(commands->handle, record->handle, VK_IMAGE_LAYOUT_GENERAL, bytes, 1, &copy);
}

void cd_commands_copy_image_to_buffer(cd_commands *commands, cd_image from, uint32_t mip, cd_buffer to,
                                      uint64_t to_offset) {
    if (!commands)
        return;
    copy_image(commands, from, mip, to, to_offset, false);
}

void cd_commands_copy_buffer_to_image(cd_commands *commands, cd_buffer from, uint64_t from_offset, cd_image to,
                                      uint32_t mip) {
    if (!commands)
        return;
    copy_image(commands, to, mip, from, from_offset, true);
}

void cd_commands_clear_image(cd_commands *commands, cd_image image, cd_image_range range, const double value[4]) {
    if (!commands)
        return;
    const cd_image_record *record = find_image(commands, image, &range);
    if (!record || !may_copy(commands) || !require(commands, value, "a clear needs a value") ||
        !require(commands, !cd_format_is_compressed(record->desc.format), "a compressed image cannot be cleared"))
        return;
    VkClearValue clear = cd_format_make_clear_value(record->desc.format, value);
    VkImageSubresourceRange part = cd_image_range_to_vulkan(&record->desc, range);
    if (record->desc.format == CD_FORMAT_DEPTH32F)
        vkCmdClearDepthStencilImage(commands->handle, record->handle, VK_IMAGE_LAYOUT_GENERAL, &clear.depthStencil, 1,
                                    &part);
    else
        vkCmdClearColorImage(commands->handle, record->handle, VK_IMAGE_LAYOUT_GENERAL, &clear.color, 1, &part);
}
