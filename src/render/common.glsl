// What every shader of the renderer starts with. A shader's push constants are its arguments, which its pass gives by
// name (see steps/step.h); the includes that follow them use those names.
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#include <candela/glsl/bindless.glsl>

#include "render/records.h"

#ifdef FIXED_FEATURES
const uint FEATURES = FIXED_FEATURES;
#else
layout(constant_id = 0) const uint FEATURES = 0;
#endif
#define HAS(feature) ((FEATURES & CD_FEATURE_##feature) != 0)

const float PI = 3.14159265358979;
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

#define ARRAY(alignment) layout(buffer_reference, scalar, buffer_reference_align = alignment)
ARRAY(16) restrict readonly buffer Constants { cd_constants at[]; };
ARRAY(16) restrict readonly buffer Words { uint at[]; };
ARRAY(16) restrict readonly buffer Pairs { uvec2 at[]; };
ARRAY(16) restrict readonly buffer Floats { float at[]; };
ARRAY(16) restrict readonly buffer Vec2s { vec2 at[]; };
ARRAY(16) restrict readonly buffer Vec4s { vec4 at[]; };
ARRAY(16) restrict readonly buffer Vertices { cd_vertex at[]; };
ARRAY(16) restrict readonly buffer Clusters { cd_cluster at[]; };
ARRAY(16) restrict readonly buffer Geometries { cd_geometry_record at[]; };
ARRAY(16) restrict readonly buffer Instances { cd_instance_record at[]; };
ARRAY(16) restrict readonly buffer Materials { cd_material_record at[]; };
ARRAY(16) restrict readonly buffer Lights { cd_light_record at[]; };
ARRAY(16) restrict readonly buffer Placements { cd_placement at[]; };
ARRAY(16) restrict readonly buffer Candidates { cd_candidate at[]; };
ARRAY(16) restrict readonly buffer Fragments { cd_fragment at[]; };
ARRAY(16) buffer FragmentsOut { cd_fragment at[]; };
ARRAY(16) buffer WordsOut { uint at[]; };
ARRAY(16) buffer PairsOut { uvec2 at[]; };
ARRAY(16) buffer QuadsOut { uvec4 at[]; };
ARRAY(16) buffer FloatsOut { float at[]; };
ARRAY(16) buffer Vec4sOut { vec4 at[]; };
ARRAY(16) buffer InstancesOut { cd_instance_record at[]; };
ARRAY(16) buffer PlacementsOut { cd_placement at[]; };
ARRAY(16) buffer CandidatesOut { cd_candidate at[]; };
ARRAY(16) buffer LightCounts { cd_light_counts value; };
ARRAY(16) buffer Counters { cd_counters value; };

uint view_index = 0;
#define frame constants.at[view_index]

// Switches to the view of a placement, and gives its instance.
#define ENTER_VIEW(placement)                                                                                          \
    (HAS(MANY_VIEWS) ? (view_index = (placement) / frame.instance_stride, (placement) % frame.instance_stride) :     \
     (placement))

// These match cd_step_read_scene, cd_step_read_placements, cd_step_read_candidates and cd_step_read_lights.
#define SCENE_ARGUMENTS Constants constants; Words heap; Instances instances; Materials materials
#define CULL_ARGUMENTS SCENE_ARGUMENTS; Floats pyramid; Placements placements
#define CANDIDATE_ARGUMENTS SCENE_ARGUMENTS; Placements placements; Candidates candidates
#define SHADING_ARGUMENTS Pairs light_cells; Words light_entries; Pairs ambient

#define GEOMETRY(index) Geometries(heap).at[index]

// The record of a slot in the current view: the scene's, or in a batch, that of the view's own copy.
#define COPY_PART(slot) (HAS(COPIES) ? Words(frame.copy_slots).at[slot] : 0)
#define INSTANCE(slot)                                                                                                 \
    Instances(COPY_PART(slot) != 0 ? frame.copy_parts : uvec2(instances))                                              \
        .at[COPY_PART(slot) != 0 ? COPY_PART(slot) - 1 : (slot)]

// An instance's material, as an index into `materials`.
#define MATERIAL_OF(instance) Words(frame.material_indices).at[(instance).material & ~CD_NO_SHADOWS]

// The factor between the frame's colour and what the tone map sees. Needs `gains`.
#define GAIN (frame.fixed_gain > 0 ? frame.fixed_gain : gains.at[frame.gain_side])

// The CD_FLAGs that a material has on a geometry.
uint combine_flags(uint of_material, uint of_geometry) {
    return (of_material | of_geometry) & ~(CD_FLAG_VERTEX_ALPHA | CD_FLAG_CLOSED) |
        ((of_material & of_geometry & CD_FLAG_VERTEX_ALPHA) != 0 ? CD_FLAG_BLENDED : 0);
}

// A thread's index in its workgroup. lavapipe takes 16 divisions to work out gl_LocalInvocationID.
#define THREAD (HAS(CPU) ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationIndex)
#define THREAD_XY uvec2(THREAD % gl_WorkGroupSize.x, THREAD / gl_WorkGroupSize.x)
// A thread's pixel in a workgroup of 8 by 8. Each 8 lanes cover 4 by 2 pixels, which share a triangle and a light list
// more often than a row of 8 would.
#define THREAD_IN_BLOCKS uvec2(THREAD % 4 + THREAD / 8 % 2 * 4, THREAD / 4 % 2 + THREAD / 16 * 2)

// For the passes with one thread per pixel. A CPU driver gives each core one run of groups, so there the dispatch has
// several layers, whose rows interleave: no core gets only the sky.
// With many views, each layer is one of them, and THREAD_PIXEL switches to it.
#define ENTER_LAYER_VIEW (view_index = HAS(MANY_VIEWS) ? gl_WorkGroupID.z : 0)
#define GROUP_ROW (HAS(MANY_VIEWS) ? gl_WorkGroupID.y : gl_WorkGroupID.y * gl_NumWorkGroups.z + gl_WorkGroupID.z)
#ifdef TRACED
#define THREAD_PIXEL gl_LaunchIDEXT.xy
#else
#define THREAD_PIXEL                                                                                                   \
    (ENTER_LAYER_VIEW,                                                                                                 \
     uvec2(gl_WorkGroupID.x, GROUP_ROW) * gl_WorkGroupSize.xy + (HAS(CPU) ? THREAD_IN_BLOCKS : THREAD_XY))
#endif
// For the passes of cd_step_run_bands, whose last argument is `first_row`.
#define BAND_PIXEL (THREAD_PIXEL + uvec2(0, first_row))
#define IS_OUTSIDE(pixel) ((pixel).x >= frame.width || (pixel).y >= frame.height)
#define PIXEL_INDEX(pixel) ((HAS(MANY_VIEWS) ? frame.first_pixel : 0) + (pixel).y * frame.width + (pixel).x)
// Where a pixel lies in an image, or in one that is so many levels smaller. Many views lie side by side, as an atlas.
#define LEVEL_TEXEL(pixel, level)                                                                                      \
    (ivec2(pixel) + (HAS(MANY_VIEWS) ? ivec2(frame.corner_x, frame.corner_y) >> (level) : ivec2(0)))
#define TEXEL(pixel) LEVEL_TEXEL(pixel, 0)

// In place of THREAD_PIXEL and BAND_PIXEL, for the passes of cd_step_skip_converged. In a sparse sample, threads take
// the listed quads of 2 by 2 pixels, and what such a pass writes is undefined wherever IS_SHADED is false.
const uint NO_QUAD = 0x7fff7fffu;
#define QUAD_INDEX(quad) (view_index * frame.quad_capacity + (quad).y * ((frame.width + 1) / 2) + (quad).x)
#define LIST_START (CD_LIST_COUNTS + frame.view_count + view_index * frame.quad_capacity)
#define IS_SHADED(pixel)                                                                                               \
    (frame.is_sparse == 0 || Words(frame.quad_shapes).at[4 * QUAD_INDEX(uvec2(pixel) / 2) + 3] == frame.sample_index)
#ifdef TRACED
#define SHADED_PIXEL(first_row) (THREAD_PIXEL + uvec2(0, first_row))
#else
#define LAYERS (HAS(MANY_VIEWS) ? 1 : gl_NumWorkGroups.z)
#define LISTED_THREAD(first_row)                                                                                       \
    ((((gl_WorkGroupID.y + (first_row) / (CD_PIXEL_GROUP * LAYERS)) * gl_NumWorkGroups.x + gl_WorkGroupID.x) * LAYERS + \
      (HAS(MANY_VIEWS) ? 0 : gl_WorkGroupID.z)) * (CD_PIXEL_GROUP * CD_PIXEL_GROUP) + THREAD)
#define LISTED_QUAD(item) find_listed_quad(Words(frame.quad_list), LIST_START, item)
#define SHADED_QUAD(first_row)                                                                                         \
    (ENTER_LAYER_VIEW, frame.is_sparse != 0 ? LISTED_QUAD(LISTED_THREAD(first_row)) : THREAD_PIXEL + uvec2(0, first_row))
#define SHADED_PIXEL(first_row)                                                                                        \
    (ENTER_LAYER_VIEW,                                                                                                 \
     frame.is_sparse != 0 ? 2 * LISTED_QUAD(LISTED_THREAD(first_row) / 4) + uvec2(THREAD % 2, THREAD / 2 % 2)          \
                          : THREAD_PIXEL + uvec2(0, first_row))

uvec2 find_listed_quad(Words list, uint start, uint item) {
    uint word = item < list.at[CD_LIST_COUNTS + view_index] ? list.at[start + item] : NO_QUAD;
    return uvec2(word & 0xffff, word >> 16);
}
#endif

// Interleaves runs of items over 8 equal parts of a dispatch, so that each core of a CPU gets its share of the costly
// ones, and of the last row's empty groups. Runs are long enough that the cores seldom write to one cache line. A long
// dispatch is even enough as it is.
uint deal(uint group, uint count) {
    const uint HANDS = 8;
    uint shift = count < 256 ? 1 : count < 4096 ? 3 : 7, each = count / HANDS >> shift << shift;
    if (group >= each * HANDS || count > 8 * CD_QUEUE_ROW)
        return group;
    uint hand = group / each, place = group - hand * each;
    return ((place >> shift) * HANDS + hand << shift) + (place & (1 << shift) - 1);
}

// For dispatches that are folded into rows.
#define FOLDED_INDEX (gl_WorkGroupID.y * CD_QUEUE_ROW + gl_WorkGroupID.x)
#define GROUP_INDEX (HAS(CPU) ? deal(FOLDED_INDEX, gl_NumWorkGroups.x * gl_NumWorkGroups.y) : FOLDED_INDEX)
#define THREAD_INDEX (GROUP_INDEX * gl_WorkGroupSize.x + THREAD)

// A counted loop that tests at its end. lavapipe runs the body of a `for` loop once more, with no lane active, and a
// load of one address for all lanes then still happens: past the end of an array, or from an address that was never
// set. So a loop that holds another, or loads by its counter, tests at its end, and has no `break` or `continue`.
#define FOR_EACH(i, begin, end, body) if ((begin) < (end)) { uint i = (begin); do { body } while (++i < (end)); }

ARRAY(16) restrict readonly buffer Quads { uvec4 at[]; };
ARRAY(16) restrict readonly buffer Addresses { Words at[]; }; // 64 bits at once, also without 64-bit integers

// Loads of 8 and of 16 bytes, for the hottest paths. lavapipe gathers each component lane by lane, which costs the same
// for 64 bits as for 32, while the lanes that agree with the first can share one plain load.
uvec2 fetch_pair(Pairs array, uint index) {
    return HAS(CPU) ? uvec2(Addresses(array).at[index]) : array.at[index];
}

uvec4 fetch_quad(Quads array, uint index) {
    if (!HAS(CPU))
        return array.at[index];
#ifndef TRACED // a device need have no subgroup operations in the stages of ray tracing
    uint first = subgroupBroadcastFirst(index);
    if (first == index)
        return array.at[first];
#endif
    return uvec4(fetch_pair(Pairs(array), 2 * index), fetch_pair(Pairs(array), 2 * index + 1));
}

vec4 fetch_vec4(Quads array, uint index) {
    return uintBitsToFloat(fetch_quad(array, index));
}

// Reserves one item of a queue, and a group to work on it. The item exists only if it is below the capacity.
uint enqueue(Counters counters, uint queue, uint capacity) {
    uint item = atomicAdd(counters.value.queues[queue].count, 1);
    if (item < CD_QUEUE_ROW)
        atomicAdd(counters.value.queues[queue].groups_x, 1);
    if (item % CD_QUEUE_ROW == 0 && item < capacity)
        atomicAdd(counters.value.queues[queue].groups_y, 1);
    return item;
}

uvec3 triangle_corners(uint triangle) {
    return uvec3(triangle, triangle >> 8, triangle >> 16) & 255u;
}

uvec2 advance(uvec2 address, uint bytes) {
    uint carry;
    address.x = uaddCarry(address.x, bytes, carry);
    return address + uvec2(0, carry);
}

float max3(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

float min3(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

// Falls from 1 to 0 between the two bounds.
float fade(float begin, float end, float x) {
    return 1 - smoothstep(begin, end, x);
}

// Rounds a float within 2^22 of zero to the nearest integer. It avoids a cast, which lavapipe does lane by lane.
ivec2 to_whole(vec2 v) {
    const float BIAS = 3 << 22; // floats this large are whole numbers
    return floatBitsToInt(v + BIAS) - floatBitsToInt(BIAS);
}

// Works at any length that a float can hold; gives `otherwise` for zero, infinity and NaN.
vec3 normalize_or(vec3 v, vec3 otherwise) {
    float size = abs(v.x) + abs(v.y) + abs(v.z);
    return size > 1e-37 && size < 1e37 ? normalize(v * (1 / size)) : otherwise;
}
