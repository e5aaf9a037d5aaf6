// The one descriptor set. Indices come from cd_image_get_index, cd_gpu_get_sampler and cd_pass_get_*_index.
// Wrap an index that differs between threads in nonuniformEXT().
#ifndef CANDELA_BINDLESS_GLSL
#define CANDELA_BINDLESS_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_scalar_block_layout : require

layout(set = 0, binding = 0) uniform sampler cd_samplers[];
layout(set = 0, binding = 0) uniform samplerShadow cd_compare_samplers[];

layout(set = 0, binding = 1) writeonly uniform image2D cd_images_2d[];
layout(set = 0, binding = 1) writeonly uniform uimage2D cd_uimages_2d[];
layout(set = 0, binding = 1) writeonly uniform image2DArray cd_images_2d_array[];
layout(set = 0, binding = 1) writeonly uniform image3D cd_images_3d[];
layout(set = 0, binding = 1, rgba16f) uniform image2D cd_images_rgba16f[];
layout(set = 0, binding = 1, rgba32f) uniform image2D cd_images_rgba32f[];

layout(set = 0, binding = 2) uniform texture2D cd_textures_2d[];
layout(set = 0, binding = 2) uniform utexture2D cd_utextures_2d[];
layout(set = 0, binding = 2) uniform texture2DArray cd_textures_2d_array[];
layout(set = 0, binding = 2) uniform textureCube cd_textures_cube[];
layout(set = 0, binding = 2) uniform texture3D cd_textures_3d[];

#define cd_sampler_2d(image, sampling) sampler2D(cd_textures_2d[image], cd_samplers[sampling])
#define cd_sampler_2d_array(image, sampling) sampler2DArray(cd_textures_2d_array[image], cd_samplers[sampling])
#define cd_sampler_3d(image, sampling) sampler3D(cd_textures_3d[image], cd_samplers[sampling])
#define cd_sampler_shadow(image, sampling) sampler2DShadow(cd_textures_2d[image], cd_compare_samplers[sampling])
#define cd_sampler_cube(image, sampling) samplerCube(cd_textures_cube[image], cd_samplers[sampling])

#endif
