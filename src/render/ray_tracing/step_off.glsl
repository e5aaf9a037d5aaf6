// Where a ray starts from a point that the rasteriser has drawn. Needs shading/point.glsl.

// Its depth comes from snapped vertices, and from a LOD, while rays meet the source triangles.
vec3 step_off_picture(Point point, vec3 direction) {
    float margin = 4e-6 * length(point.position) + pixel_width(point.z) * (1.0 / 32 + 2 * frame.lod_error);
    float cosine = dot(point.geometric_normal.xyz, direction);
    return point.position +
           point.geometric_normal.xyz * (cosine < 0 && point.lit_from_behind
                                             ? -margin
                                             : margin + point.geometric_normal.w * fade(0.1, 0.5, cosine));
}
