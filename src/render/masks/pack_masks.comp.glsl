// One thread for each piece of a column of the picture. Appends a cd_mask_strip for the labelled objects that cover it.
#version 460
#include "render/common.glsl"
#include "render/lens/arguments.glsl"
#include "render/masks/records.h"

ARRAY(4) buffer Strips { uint count; cd_mask_strip at[]; };

layout(constant_id = 2) const uint THROUGH_LENS = 0;
layout(local_size_x = CD_STRIP_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    Words heads;
    Fragments fragments;
    Pairs labels;
    Strips strips;
    LENS_ARGUMENTS;
    uint room;
};

#include "render/camera.glsl"
#include "render/shading/maps.glsl"
#include "render/lens/lens.glsl"
#include "render/lens/source.glsl"

// The strips that this thread is filling, the newest first. Few objects cover one piece, so few leave early.
uvec4 open_instances = uvec4(0), open_bits = uvec4(0);
uint place;

void append(uint instance, uint bits) {
    if (bits != 0) {
        uint index = atomicAdd(strips.count, 1);
        if (index < room)
            strips.at[index] = cd_mask_strip(instance, place, bits);
    }
}

void mark(uint instance, uint row) {
    if (!any(equal(open_instances, uvec4(instance)))) {
        append(open_instances.w, open_bits.w);
        open_instances = uvec4(instance, open_instances.xyz);
        open_bits = uvec4(0, open_bits.xyz);
    }
    open_bits |= uvec4(equal(open_instances, uvec4(instance))) << row;
}

// Of a visibility id; 0 where its object has no label.
uint find_instance(uint id) {
    uvec2 found = labels.at[instances.at[candidates.at[id >> CD_TRIANGLE_BITS].instance].object];
    return found.y != 0 ? found.x : 0;
}

// Likewise of a fragment, if the outputs would report it. The rasteriser has cut out masks, and a user's shader has
// judged its own alpha.
uint find_instance(cd_fragment fragment, uvec2 pixel) {
    bool counts = (fragment.flags & CD_FRAGMENT_EXIT) == 0;
    if (HAS(TRANSPARENCY) && (fragment.flags & (CD_FLAG_BLENDED | CD_FLAG_USER_SHADER)) == CD_FLAG_BLENDED)
        counts = counts && find_alpha(fragment.id, pixel) >= CD_SURFACE_ALPHA - 1e-6;
    return counts ? find_instance(fragment.id) : 0;
}

#define FOR_EACH_FRAGMENT(fragment, pixel, body)                                                                       \
    {                                                                                                                  \
        uint link = heads.at[PIXEL_INDEX(pixel)];                                                                      \
        if (link != 0) { do { cd_fragment fragment = fragments.at[link]; body link = fragment.next; } while (link != 0); } \
    }

bool covers_all_corners(uint instance, vec2 at) {
    uint found = 0;
    FOR_EACH(i, 0, 4, {
        uvec2 pixel = find_corner(at, i);
        FOR_EACH_FRAGMENT(other, pixel, { found |= uint(find_instance(other, pixel) == instance) << i; })
    })
    return found == 15;
}

// An object counts where find_source would choose it, were it alone. One that is not behind the surface that was chosen
// has been judged by that already.
void mark_between_pixels(vec2 at, float visible_z, uint row) {
    FOR_EACH(i, 0, 4, {
        uvec2 pixel = find_corner(at, i);
        FOR_EACH_FRAGMENT(fragment, pixel, {
            Source own = Source(pixel, uvec2(fragment.id, floatBitsToUint(fragment.depth)), 0);
            uint instance = find_instance(fragment, pixel);
            bool counts = meets_source(own, at);
            if (instance != 0 && !counts && pixel == to_whole(at))
                counts = covers_all_corners(instance, at);
            if (instance != 0 && counts && own.z >= visible_z * (1 - 1e-5))
                mark(2 * instance, row);
        })
    })
}

void mark_pixel(uvec2 pixel, uint row) {
    vec2 at = pixel;
    bool has_ray = true;
    Source source = Source(pixel, uvec2(0), 0);
    if (THROUGH_LENS == 0)
        source.seen = visibility.at[PIXEL_INDEX(pixel)];
    else if (look_through_lens(pixel, at, has_ray) && has_ray)
        source = find_source(at);
    if (source.seen.y != 0) {
        uint visible = find_instance(source.seen.x);
        if (visible != 0)
            mark(2 * visible + 1, row);
        if (THROUGH_LENS != 0) {
            mark_between_pixels(at, source.z, row);
        } else {
            FOR_EACH_FRAGMENT(fragment, pixel, {
                uint instance = find_instance(fragment, pixel);
                if (instance != 0 && instance != visible)
                    mark(2 * instance, row);
            })
        }
    }
}

void main() {
    uvec2 size = THROUGH_LENS != 0 ? picture_size : uvec2(frame.width, frame.height);
    uvec2 first = uvec2(THREAD_INDEX % size.x, THREAD_INDEX / size.x * CD_STRIP_PIXELS);
    uint rows = min(size.y - min(first.y, size.y), CD_STRIP_PIXELS);
    place = first.x << 16 | first.y;
    FOR_EACH(row, 0, rows, { mark_pixel(first + uvec2(0, row), row); })
    [[unroll]] for (int i = 0; i < 4; i++)
        append(open_instances[i], open_bits[i]);
}
