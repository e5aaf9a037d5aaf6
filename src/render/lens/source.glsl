// The surface on a ray that passes between a face's pixels. Needs shading/hit.glsl and `visibility`.

const float SMALL_TRIANGLE = 4; // in pixels

struct Source {
    uvec2 pixel, seen; // of the face; `seen` is zero for the background
    float z;
};

// One of the four pixels round a place.
uvec2 find_corner(vec2 at, uint i) {
    return min(uvec2(to_whole(floor(at))) + uvec2(i % 2, i / 2), uvec2(frame.width, frame.height) - 1);
}

// Whether the ray meets the triangle that one of those shows, and at which `z`. A ray may fall between small triangles
// that those pixels do not show, so the nearest pixel's always counts if it is small.
bool meets_source(inout Source own, vec2 at) {
    Hit hit = find_hit(own.seen.x, at);
    vec3 point = hit.corner + hit.basis * (hit.edges * hit.weights.yz);
    vec3 start = view_from_pixel(frame.camera, at, 0);
    float width = pixel_width(point.z);
    float facing = dot(hit.face_normal, ray_direction(frame.camera, at));
    bool meets = point.z > 0 && distance(point, view_from_pixel(frame.camera, at, point.z)) < 0.01 * width;
    bool is_small = abs(facing) < 2 * SMALL_TRIANGLE * width * width;
    own.z = point.z;
    if ((hit.flags & (CD_FLAG_USER_SHADER | CD_FLAG_POINTS_OR_LINES)) != 0) {
        own.z = distance_from_depth(frame.camera, uintBitsToFloat(own.seen.y));
        meets = false;
        is_small = true;
    } else if (!meets && facing < 0) {
        own.z = clamp(dot(hit.face_normal, hit.corner - start) / facing, point.z - 3 * width, point.z + 3 * width);
    }
    bool has_holes = (hit.flags & (CD_FLAG_MASKED | CD_FLAG_BLENDED)) != 0;
    return own.pixel == uvec2(to_whole(at)) ? meets || is_small : meets && !has_holes;
}

// The ray is cut with the triangles of the four pixels round it, and the nearest that it meets counts.
Source find_source(vec2 at) {
    uvec2 nearest = to_whole(at);
    Source best = Source(nearest, uvec2(0), 3e38), fallback = best, background = best;
    bool meets_background = false;
    FOR_EACH(i, 0, 4, {
        uvec2 pixel = find_corner(at, i);
        Source own = Source(pixel, fetch_pair(visibility, PIXEL_INDEX(pixel)), 0);
        if (own.seen.y == 0) {
            background.pixel = meets_background && pixel != nearest ? background.pixel : pixel;
            meets_background = true;
        } else {
            if (meets_source(own, at) && own.z < best.z)
                best = own;
            if (pixel == nearest)
                fallback = own;
        }
    })
    return best.seen.y != 0 ? best : meets_background ? background : fallback;
}
