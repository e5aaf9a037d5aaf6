// Where the froxels lie. Each column follows the ray through a square of pixels. Its slices are spaced by the square
// of their number, so the near ones are thin. Needs medium.glsl.

struct FogRay {
    vec3 origin, direction;
    float stretch; // of a distance along it, over that along the view axis
};

FogRay find_fog_ray(vec2 pixel) {
    vec3 heading = ray_direction(frame.camera, pixel);
    return FogRay(world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, 0)),
                  normalize(world_from_view(frame.camera, heading)), length(heading));
}

float find_slice_start(float slice) {
    return FOG.range * (slice * slice) / (CD_FOG_SLICES * CD_FOG_SLICES);
}

bool has_column(uvec2 column) {
    return column.x < FOG.froxel_columns && column.y < FOG.froxel_rows;
}

// In a buffer that has `slices` items for each column.
uint find_froxel_index(uvec2 column, uint slice, uint slices) {
    return ((view_index * slices + slice) * FOG.froxel_rows + column.y) * FOG.froxel_columns + column.x;
}

// Of this view's columns in the image.
uvec2 find_froxel_corner() {
    uint across = max(FOG.views_across, 1);
    return uvec2(view_index % across * FOG.froxel_columns, view_index / across * FOG.froxel_rows);
}
