// One exact output of the surface that each pixel sees, straight from the visibility buffer, to a buffer or an image.
#version 460
#include "render/common.glsl"
#include "render/lens/arguments.glsl"

const uint DEPTH = 2, ID = 3, NORMAL = 4, POSITION = 5, ALBEDO = 6, MOTION = 7; // as cd_output
const uint INSTANCE_ID = 8, CLASS = 9, CAMERA_NORMAL = 10, NOCS = 11, METALLIC = 12, ROUGHNESS = 13, DISPLACEMENT = 14;

layout(constant_id = 2) const uint VARIANT = DEPTH;
const uint OUTPUT = VARIANT & 255;
const bool THROUGH_LENS = VARIANT > 255; // a thread is then a pixel of the picture, which looks into this face or not
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Instances previous_instances;
    Pairs visibility;
    Words user_pixels;
    Words labels; // an instance and a class for each object; for NOCS, three rows for each slot
    WordsOut words; // 0 channels choose the image
    LENS_ARGUMENTS;
    uint channels, image;
};

#include "render/camera.glsl"
#include "render/scene/previous.glsl"
#include "render/user_shaders/pixels.glsl"
#include "render/shading/material.glsl"
#include "render/lens/lens.glsl"
#include "render/lens/source.glsl"

#define BENDS (THROUGH_LENS && LENS.model != CD_OPTICS_NONE)

#include "render/output/labels.glsl"

vec2 pixel_of(cd_camera_record camera, cd_instance_record instance, uvec3 corners, vec3 weights) {
    vec3 local = interpolate_position(corners, weights);
    precise vec3 world = mat3(instance.axes[0], instance.axes[1], instance.axes[2]) * local +
                         relative_to_eye(camera, instance.position_high, instance.position_low);
    if (BENDS)
        return project_through_lens(view_from_world(camera, world));
    vec4 clip = clip_from_view(camera, vec4(view_from_world(camera, world), 1));
    precise vec2 pixel = clamp(clip.xy / max(clip.w, 1e-30), -1e6, 1e6); // a point behind the camera has no pixel
    return pixel;
}

vec2 motion(Hit hit) {
    cd_instance_record now = INSTANCE(hit.instance);
    uint vertices = GEOMETRY(now.geometry).vertices, earlier = vertices;
    cd_instance_record before = find_previous(previous_instances, hit.instance, earlier);
    uvec3 corners = hit.corners - vertices + earlier;
    vec2 from = pixel_of(frame.previous, before, corners, hit.weights), to = pixel_of(frame.camera, now, hit.corners, hit.weights);
    return BENDS ? find_way_through_lens(from, to) : to - from;
}

vec2 user_motion(uvec2 pixel, vec2 at) {
    vec2 moved = read_user_motion(pixel);
    return BENDS ? find_way_through_lens(project_through_lens(ray_direction(frame.camera, at - moved)),
                                         project_through_lens(ray_direction(frame.camera, at))) : moved;
}

// `at` is the place of the ray, which a lens puts between the pixels.
uvec3 evaluate(Source source, vec2 at) {
    uvec2 seen = source.seen, pixel = source.pixel;
    float z = source.z;
    if (OUTPUT == ID || OUTPUT == INSTANCE_ID || OUTPUT == CLASS) {
        uint slot = candidates.at[seen.x >> CD_TRIANGLE_BITS].instance - view_index * frame.instance_stride;
        uint object = INSTANCE(slot).object;
        return uvec3(OUTPUT == ID ? object : labels.at[2 * object + uint(OUTPUT == CLASS)]);
    }
    if (OUTPUT == DEPTH && BENDS) {
        vec3 point = camera_from_face(view_from_pixel(frame.camera, at, z));
        z = LENS.model == CD_OPTICS_PANORAMA ? length(point) : point.z;
    }
    if (OUTPUT == DEPTH)
        return uvec3(floatBitsToUint(z));
    if (OUTPUT == POSITION) {
        precise vec3 position = frame.camera.eye_low +
            world_from_view(frame.camera, view_from_pixel(frame.camera, at, z)) + frame.camera.eye_high;
        return floatBitsToUint(position);
    }
    if (has_user_shader(seen.x)) {
        if (OUTPUT == NOCS)
            return floatBitsToUint(find_user_nocs(seen.x, view_from_pixel(frame.camera, at, z)));
        if (OUTPUT == DISPLACEMENT)
            return floatBitsToUint(find_user_displacement(pixel, z));
        return floatBitsToUint(OUTPUT == MOTION ? vec3(user_motion(pixel, at), 0) :
                               describe_surface(cd_unpack_surface(user_surface(pixel))));
    }
    Hit hit = find_hit(seen.x, at);
    if (OUTPUT == MOTION)
        return uvec3(floatBitsToUint(motion(hit)), 0);
    if (OUTPUT == NOCS)
        return floatBitsToUint(find_nocs(hit.instance, interpolate_position(hit.corners, hit.weights)));
    return floatBitsToUint(OUTPUT == DISPLACEMENT ? find_displacement(hit) : describe_surface(find_surface(hit)));
}

void main() {
    uvec2 pixel = THREAD_PIXEL;
    vec2 at = pixel;
    bool has_ray = true;
    if (THROUGH_LENS ? !look_through_lens(pixel, at, has_ray) : IS_OUTSIDE(pixel))
        return;
    Source source;
    if (BENDS) {
        source = find_source(at);
    } else {
        uvec2 seen = visibility.at[PIXEL_INDEX(pixel)];
        source = Source(pixel, seen, distance_from_depth(frame.camera, uintBitsToFloat(seen.y)));
    }
    uvec3 value = uvec3(0);
    if (source.seen.y != 0 && has_ray)
        value = evaluate(source, at);
    [[unroll]] for (uint i = 0; i < 3; i++) {
        if (i < channels)
            words.at[(THROUGH_LENS ? PICTURE_INDEX(pixel) : PIXEL_INDEX(pixel)) * channels + i] = value[i];
    }
    if (channels == 0 && OUTPUT == ID)
        imageStore(cd_uimages_2d[image], ivec2(pixel), uvec4(value, 0));
    else if (channels == 0)
        imageStore(cd_images_2d[image], ivec2(pixel), vec4(uintBitsToFloat(value), 0));
}
