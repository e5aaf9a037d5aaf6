// The surface on a ray that passes between a face's pixels. Needs shading/hit.glsl and `visibility`.

const float SMALL_TRIANGLE = 4; // in pixels

struct Source {
    uvec2 pixel, seen; // of the face; `seen` is zero for the background
    float z;
};

// The ray is cut with the triangles of the four pixels round it, and the nearest that it meets counts. A ray may fall
// between small triangles that those pixels do not show, so the nearest pixel's always counts if it is small.
Source find_source(vec2 at) {
    uvec2 last = uvec2(frame.width, frame.height) - 1, nearest = to_whole(at), corner = to_whole(floor(at));
    Source best = Source(nearest, uvec2(0), 3e38), fallback = best, background = best;
    bool meets_background = false;
    FOR_EACH(i, 0, 4, {
        uvec2 pixel = min(corner + uvec2(i % 2, i / 2), last);
        uvec2 seen = fetch_pair(visibility, PIXEL_INDEX(pixel));
        if (seen.y == 0) {
            background.pixel = meets_background && pixel != nearest ? background.pixel : pixel;
            meets_background = true;
        } else {
            Hit hit = find_hit(seen.x, at);
            vec3 point = hit.corner + hit.basis * (hit.edges * hit.weights.yz);
            vec3 start = view_from_pixel(frame.camera, at, 0);
            float width = pixel_width(point.z);
            float facing = dot(hit.face_normal, ray_direction(frame.camera, at));
            bool meets = point.z > 0 && distance(point, view_from_pixel(frame.camera, at, point.z)) < 0.01 * width;
            bool is_small = abs(facing) < 2 * SMALL_TRIANGLE * width * width;
            Source own = Source(pixel, seen, point.z);
            if ((hit.flags & (CD_FLAG_USER_SHADER | CD_FLAG_POINTS_OR_LINES)) != 0) {
                own.z = distance_from_depth(frame.camera, uintBitsToFloat(seen.y));
                meets = false;
                is_small = true;
            } else if (!meets && facing < 0) {
                own.z = clamp(dot(hit.face_normal, hit.corner - start) / facing, point.z - 3 * width, point.z + 3 * width);
            }
            bool has_holes = (hit.flags & (CD_FLAG_MASKED | CD_FLAG_BLENDED)) != 0;
            if ((pixel == nearest ? meets || is_small : meets && !has_holes) && own.z < best.z)
                best = own;
            if (pixel == nearest)
                fallback = own;
        }
    })
    return best.seen.y != 0 ? best : meets_background ? background : fallback;
}
