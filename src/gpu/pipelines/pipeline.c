#include "gpu/pipelines/stages.h"

#include <stdlib.h>

static bool make_compute(cd_gpu *gpu, const cd_pipeline_desc *desc, cd_stage_list *list, cd_pipeline_record *record,
                         cd_error *error) {
    if (!cd_stage_list_add(gpu, list, CD_SHADER_COMPUTE, desc->compute, error))
        return false;
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = list->stages.items[0],
                                        .layout = gpu->bindless.pipeline_layout};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL, gpu->info.subgroup_size};
    const uint32_t *size = list->infos.items[0]->group_size;
    if (size[0] > 0 && size[0] % gpu->info.subgroup_size == 0) {
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
        if ((gpu->properties.v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
            size[0] * size[1] * size[2] / gpu->info.subgroup_size <= gpu->properties.v13.maxComputeWorkgroupSubgroups)
            info.stage.pNext = &subgroup;
    }
    record->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    if (gpu->features.shader_objects.shaderObject)
        return cd_vulkan_allocate(gpu,
                                  cd_shader_object_create(gpu, desc->compute, &list->constants, info.stage.flags != 0,
                                                          &record->shader_object, record->fresh),
                                  "compile it", error);
    return cd_vulkan_allocate(
        gpu, vkCreateComputePipelines(gpu->device, gpu->pipeline_cache.handle, 1, &info, NULL, &record->handle),
        "compile it", error);
}

static VkPipelineColorBlendAttachmentState describe_blend(cd_blend blend) {
    static const struct {
        VkBlendFactor color, alpha, behind;
    } factors[] = {
        [CD_BLEND_ALPHA] = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
        [CD_BLEND_PREMULTIPLIED] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
        [CD_BLEND_ADD] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE},
        [CD_BLEND_MULTIPLY] = {VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_DST_ALPHA, VK_BLEND_FACTOR_ZERO},
    };
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = blend != CD_BLEND_NONE,
        .srcColorBlendFactor = factors[blend].color,
        .dstColorBlendFactor = factors[blend].behind,
        .srcAlphaBlendFactor = factors[blend].alpha,
        .dstAlphaBlendFactor = factors[blend].behind,
        .colorWriteMask =
            VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
    };
}

static bool check_graphics(const cd_gpu *gpu, const cd_pipeline_desc *desc, cd_error *error) {
    if ((uint32_t)desc->cull > CD_CULL_FRONT || (uint32_t)desc->topology > CD_TOPOLOGY_POINTS ||
        (uint32_t)desc->depth_test > CD_COMPARE_ALWAYS)
        return cd_fail(error, CD_ERROR_ARGUMENT, "its culling, topology or depth test is unknown");
    if (desc->depth_write && desc->depth_test == CD_COMPARE_NONE)
        return cd_fail(error, CD_ERROR_ARGUMENT, "writing depth needs a depth test, if only CD_COMPARE_ALWAYS");
    uint32_t most = CD_MIN(CD_MAX_COLOR_TARGETS, gpu->properties.core.properties.limits.maxColorAttachments);
    if (desc->color_count > most)
        return cd_fail(error, CD_ERROR_LIMIT, "it has %u colour targets, and the limit is %u", desc->color_count, most);
    for (uint32_t i = 0; i < desc->color_count; i++) {
        cd_color_target target = desc->colors[i];
        if (!cd_format_get_size(target.format) || (uint32_t)target.blend > CD_BLEND_MULTIPLY)
            return cd_fail(error, CD_ERROR_ARGUMENT, "colour target %u has an unknown format or blend", i);
        if (!(gpu->format_features[target.format] &
              (target.blend ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)))
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "the device cannot %s colour into %s",
                           target.blend ? "blend" : "draw", cd_format_get_name(target.format));
    }
    return true;
}

static bool make_graphics(cd_gpu *gpu, const cd_pipeline_desc *desc, cd_stage_list *list, cd_pipeline_record *record,
                          cd_error *error) {
    static const VkPrimitiveTopology topologies[] = {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                                     VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                                     VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    static const VkCullModeFlags culls[] = {VK_CULL_MODE_NONE, VK_CULL_MODE_BACK_BIT, VK_CULL_MODE_FRONT_BIT};
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkVertexInputAttributeDescription attributes[CD_MAX_VERTEX_INPUTS];
    if (!check_graphics(gpu, desc, error) || !cd_stage_list_add(gpu, list, CD_SHADER_VERTEX, desc->vertex, error) ||
        (desc->fragment.words && (!cd_stage_list_add(gpu, list, CD_SHADER_FRAGMENT, desc->fragment, error) ||
                                  !cd_shader_check_link(list->infos.items[0], list->infos.items[1], error))) ||
        !cd_shader_lay_out_vertex(list->infos.items[0], attributes, &record->vertex_stride, error))
        return false;
    record->bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    record->color_count = desc->color_count;
    record->depth_test = desc->depth_test != CD_COMPARE_NONE;
    record->depth_write = desc->depth_write;
    VkFormat formats[CD_MAX_COLOR_TARGETS];
    VkPipelineColorBlendAttachmentState blends[CD_MAX_COLOR_TARGETS];
    for (uint32_t i = 0; i < desc->color_count; i++) {
        record->colors[i] = desc->colors[i].format;
        formats[i] = cd_format_to_vulkan(desc->colors[i].format);
        blends[i] = describe_blend(desc->colors[i].blend);
    }
    VkPipelineRenderingCreateInfo targets = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = desc->color_count,
        .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = record->depth_test ? cd_format_to_vulkan(CD_FORMAT_DEPTH32F) : VK_FORMAT_UNDEFINED};
    VkVertexInputBindingDescription vertices = {0, record->vertex_stride, VK_VERTEX_INPUT_RATE_VERTEX};
    VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                  NULL,
                                                  0,
                                                  vertices.stride > 0,
                                                  &vertices,
                                                  list->infos.items[0]->inputs.count,
                                                  attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = topologies[desc->topology]};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = culls[desc->cull],
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .depthBiasEnable = desc->depth_bias != 0 || desc->depth_bias_slope != 0,
        .depthBiasConstantFactor = desc->depth_bias,
        .depthBiasSlopeFactor = desc->depth_bias_slope,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = record->depth_test,
        .depthWriteEnable = desc->depth_write, .depthCompareOp = cd_compare_to_vulkan(desc->depth_test)};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = desc->color_count, .pAttachments = blends};
    VkPipelineDynamicStateCreateInfo states = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                               .dynamicStateCount = CD_COUNT_OF(dynamic), .pDynamicStates = dynamic};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &targets,
        .stageCount = (uint32_t)list->stages.count,
        .pStages = list->stages.items,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &states,
        .layout = gpu->bindless.pipeline_layout,
    };
    return cd_vulkan_allocate(
        gpu, vkCreateGraphicsPipelines(gpu->device, gpu->pipeline_cache.handle, 1, &info, NULL, &record->handle),
        "compile it", error);
}

static bool make_pipeline(cd_gpu *gpu, const cd_pipeline_desc *desc, cd_pipeline_record *record, cd_error *error) {
    if (desc->compute.words ? desc->vertex.words || desc->fragment.words : !desc->vertex.words)
        return cd_fail(error, CD_ERROR_ARGUMENT, "it needs a compute shader alone, or else a vertex shader");
    cd_stage_list list = {0};
    bool ok = cd_stage_list_begin(&list, desc->constants, desc->constant_count, error) &&
              (desc->compute.words ? make_compute : make_graphics)(gpu, desc, &list, record, error);
    cd_stage_list_end(gpu, &list, record);
    return ok;
}

static bool compile_and_make(cd_gpu *gpu, const void *given, cd_pipeline_record *record, cd_error *error) {
    cd_pipeline_desc desc = *(const cd_pipeline_desc *)given;
    if (!desc.glsl.path && !desc.glsl.source)
        return make_pipeline(gpu, &desc, record, error);
    if (desc.compute.words || desc.vertex.words || desc.fragment.words)
        return cd_fail(error, CD_ERROR_ARGUMENT, "it has both GLSL and SPIR-V");
    cd_shader *shader = cd_shader_compile(&desc.glsl, error);
    if (!shader)
        return false;
    desc.compute = shader->compute;
    desc.vertex = shader->vertex;
    desc.fragment = shader->fragment;
    bool ok = make_pipeline(gpu, &desc, record, error);
    cd_shader_destroy(shader);
    return ok;
}

cd_pipeline cd_pipeline_add(cd_gpu *gpu, const char *label, cd_pipeline_function *make, const void *desc,
                            cd_error *error) {
    cd_pipeline pipeline = {0};
    if (!gpu || !desc) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "a pipeline needs a device and a description");
        return pipeline;
    }
    cd_pipeline_record *record = cd_record_add(&gpu->pipelines, label, &pipeline.id, error);
    if (record && make(gpu, desc, record, error)) {
        if (record->shader_object)
            cd_gpu_name_object(gpu, VK_OBJECT_TYPE_SHADER_EXT, record->shader_object, record->label);
        else
            cd_gpu_name_object(gpu, VK_OBJECT_TYPE_PIPELINE, record->handle, record->label);
        return pipeline;
    }
    cd_error_prefix(error, "pipeline \"%s\"", cd_label_or_default(label));
    cd_pipeline_destroy(gpu, pipeline);
    return (cd_pipeline){0};
}

cd_pipeline cd_pipeline_create(cd_gpu *gpu, const cd_pipeline_desc *desc, cd_error *error) {
    return cd_pipeline_add(gpu, desc ? desc->label : NULL, compile_and_make, desc, error);
}

/* One of several that are made side by side. */
typedef struct draft {
    cd_gpu *gpu;
    const cd_pipeline_desc *desc;
    cd_pipeline_record record;
    cd_error error;
} draft;

static void make_drafts(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (draft *one = (draft *)user + begin; one < (draft *)user + end; one++)
        compile_and_make(one->gpu, one->desc, &one->record, &one->error);
}

static bool adopt(cd_gpu *gpu, const void *given, cd_pipeline_record *record, cd_error *error) {
    (void)gpu;
    const draft *one = given;
    char *label = record->label;
    *record = one->record;
    record->label = label;
    record->fresh = NULL;
    return one->error.code == CD_OK || cd_fail(error, one->error.code, "%s", one->error.message);
}

static void discard(cd_gpu *gpu, const cd_pipeline_record *record) {
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_PIPELINE, record->handle});
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_SHADER_OBJECT, record->shader_object});
}

bool cd_pipelines_create(cd_gpu *gpu, cd_jobs *jobs, const cd_pipeline_desc *descs, size_t count, cd_pipeline *made,
                         cd_error *error) {
    draft *drafts = calloc(count, sizeof *drafts);
    cd_bytes *fresh = calloc(count, sizeof *fresh);
    bool ok = (drafts && fresh) || cd_fail_memory(error);
    count = ok ? count : 0;
    for (size_t i = 0; i < count; i++)
        drafts[i] = (draft){gpu, &descs[i], {.fresh = &fresh[i]}};
    cd_jobs_loop(jobs, count, 1, make_drafts, drafts);
    if (ok)
        cd_shaders_rehearse(gpu, jobs, fresh, count);
    for (size_t i = 0; i < count; i++) {
        made[i] = cd_pipeline_add(gpu, descs[i].label, adopt, &drafts[i], ok ? error : NULL);
        if (!made[i].id) /* one that failed by itself holds nothing */
            discard(gpu, &drafts[i].record);
        ok = ok && made[i].id;
        free(fresh[i].data);
    }
    free(drafts);
    free(fresh);
    return ok;
}

void cd_pipeline_destroy(cd_gpu *gpu, cd_pipeline pipeline) {
    cd_pipeline_record *record = gpu ? cd_pool_get(&gpu->pipelines, pipeline.id) : NULL;
    if (!record)
        return;
    discard(gpu, record);
    cd_record_remove(&gpu->pipelines, pipeline.id);
}
