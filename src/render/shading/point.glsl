// A point to light.

struct Point {
    uvec2 pixel;
    float z;
    vec3 position, view;
    vec4 facet; // see find_facet
    bool opaque, shadowed, lit_from_behind;
};

Point find_point_at(uvec2 pixel, float z, bool opaque) {
    vec3 view = -normalize(world_from_view(frame.camera, ray_direction(frame.camera, pixel)));
    return Point(pixel, z, world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, z)), view, vec4(view, 0), opaque, true, false);
}

Point find_point(uvec2 pixel, float depth, bool opaque) {
    return find_point_at(pixel, distance_from_depth(frame.camera, depth), opaque);
}

// From 0 to 1, spread evenly both over neighbouring pixels and over the samples of a still: Roberts's R2 sequence.
float pixel_noise(uvec2 pixel) {
    return (pixel.x * 3242174889u + pixel.y * 2447445414u + frame.sample_index * 2654435769u >> 8) * exp2(-24);
}
