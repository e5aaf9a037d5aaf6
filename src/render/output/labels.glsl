// The outputs that describe a surface's material, its place in its object, and its way through the world. It is a part
// of surface_output.comp.glsl.

vec3 describe_surface(cd_surface surface) {
    vec3 in_view = view_from_world(frame.camera, surface.normal);
    return OUTPUT == NORMAL          ? surface.normal
           : OUTPUT == CAMERA_NORMAL ? (BENDS ? camera_from_face(in_view) : in_view) * vec3(1, -1, -1)
           : OUTPUT == METALLIC      ? vec3(surface.metallic)
           : OUTPUT == ROUGHNESS     ? vec3(surface.roughness)
                                     : surface.base_color;
}

// In the instance's own space.
vec3 interpolate_position(uvec3 corners, vec3 weights) {
    precise vec3 local = mat3(Vertices(heap).at[corners.x].position, Vertices(heap).at[corners.y].position,
                              Vertices(heap).at[corners.z].position) * weights;
    return local;
}

vec3 find_nocs(uint slot, vec3 local) {
    Vec4s rows = Vec4s(labels);
    return vec4(local, 1) * mat3x4(rows.at[3 * slot], rows.at[3 * slot + 1], rows.at[3 * slot + 2]);
}

// A user's vertex stage may have moved the triangle, so this goes back from the point that is seen, in view space.
vec3 find_user_nocs(uint id, vec3 point) {
    uint slot = candidates.at[id >> CD_TRIANGLE_BITS].instance;
    vec4 rows[3] = placements.at[slot].rows;
    mat3 turned = mat3(rows[0].xyz, rows[1].xyz, rows[2].xyz);
    vec3 local = (point - vec3(rows[0].w, rows[1].w, rows[2].w)) * inverse(turned);
    return find_nocs(slot, determinant(turned) != 0 ? local : vec3(0));
}

vec3 find_displacement(Hit hit) {
    cd_instance_record now = INSTANCE(hit.instance);
    uint vertices = GEOMETRY(now.geometry).vertices, earlier = vertices;
    cd_instance_record before = find_previous(previous_instances, hit.instance, earlier);
    precise vec3 turn =
        mat3(now.axes[0], now.axes[1], now.axes[2]) * interpolate_position(hit.corners, hit.weights) -
        mat3(before.axes[0], before.axes[1], before.axes[2]) *
            interpolate_position(hit.corners - vertices + earlier, hit.weights);
    precise vec3 shift = (now.position_high - before.position_high) + (now.position_low - before.position_low);
    return turn + shift;
}

vec3 find_user_displacement(uvec2 pixel, float z) {
    vec3 now = view_from_pixel(frame.camera, pixel, z);
    vec3 before = view_from_pixel(frame.previous, pixel - USER_PIXEL(pixel).motion, USER_PIXEL(pixel).previous_z);
    return world_from_view(frame.camera, now) - world_from_view(frame.previous, before) +
        relative_to_eye(frame.previous, frame.camera.eye_high, frame.camera.eye_low);
}
