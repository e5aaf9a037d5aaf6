// For the filters that take the noise out of an effect. Needs `visibility`.

// 1 for a place on the plane of a point in view space, falling to 0 for one on another surface, which may be
// the next wall in a corner.
float weigh_by_plane(vec3 there, vec3 position, vec3 normal, float pixels_away) {
    return clamp(1.2 - abs(dot(there - position, normal)) / (0.25 * pixels_away * pixel_width(position.z)), 0, 1);
}

// The same for what a pixel shows.
float plane_weight(ivec2 pixel, vec3 position, vec3 normal, float pixels_away) {
    uint depth = IS_OUTSIDE(uvec2(pixel)) ? 0 : visibility.at[PIXEL_INDEX(pixel)].y;
    if (depth == 0)
        return 0;
    vec3 there = view_from_pixel(frame.camera, pixel, distance_from_depth(frame.camera, uintBitsToFloat(depth)));
    return weigh_by_plane(there, position, normal, pixels_away);
}
