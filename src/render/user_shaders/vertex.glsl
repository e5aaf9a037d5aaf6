// Pulls a vertex from the heap, and runs the user's stage. The draw has one instance per cluster, and three vertices
// per triangle.
#include "render/user_shaders/wrapper.glsl"

#include "render/scene/previous.glsl"

layout(location = CD_USER_LOCATIONS) flat out uvec3 cd_triangle; // its id, placement and flags
layout(location = CD_USER_LOCATIONS + 1) out vec4 cd_clip_now;
layout(location = CD_USER_LOCATIONS + 2) out vec4 cd_clip_before;

// The user's inputs have become plain variables, and CD_INPUT_ marks those that there are.
void cd_pull(uint cd_geometry, uint cd_vertices, uvec3 cd_corners) {
    uint cd_at = cd_corners.x;
#ifdef CD_INPUT_position
    position = Vertices(heap).at[cd_vertices + cd_at].position;
#endif
#ifdef CD_INPUT_normal
    cd_vertex cd_own = Vertices(heap).at[cd_vertices + cd_at];
    normal = cd_unpack_direction(cd_own.normal);
    if ((GEOMETRY(cd_geometry).flags & CD_FLAG_FLAT) != 0)
        normal = normalize_or(cross(Vertices(heap).at[cd_vertices + cd_corners.y].position - cd_own.position,
                                    Vertices(heap).at[cd_vertices + cd_corners.z].position - cd_own.position),
                                        vec3(0, 1, 0));
#endif
#ifdef CD_INPUT_tangent
    tangent = vec4(1, 0, 0, 1);
    if (GEOMETRY(cd_geometry).tangents != 0) {
        uint cd_bits = heap.at[GEOMETRY(cd_geometry).tangents + cd_at];
        tangent = vec4(cd_unpack_direction(cd_bits), cd_bits % 2 == 0 ? 1 : -1);
    } else if (GEOMETRY(cd_geometry).uvs[0] != 0) { // the triangle's own
        uvec3 cd_uvs = GEOMETRY(cd_geometry).uvs[0] + cd_corners, cd_places = cd_vertices + cd_corners;
        vec2 cd_a = Vec2s(heap).at[cd_uvs.y] - Vec2s(heap).at[cd_uvs.x];
        vec2 cd_b = Vec2s(heap).at[cd_uvs.z] - Vec2s(heap).at[cd_uvs.x];
        vec3 cd_from = Vertices(heap).at[cd_places.x].position;
        tangent.w = cd_a.x * cd_b.y > cd_a.y * cd_b.x ? -1 : 1;
        tangent.xyz = normalize_or(tangent.w * (cd_a.y * (Vertices(heap).at[cd_places.z].position - cd_from) -
                                                cd_b.y * (Vertices(heap).at[cd_places.y].position - cd_from)),
                                   vec3(1, 0, 0));
    }
#endif
#ifdef CD_INPUT_uv
    uv = GEOMETRY(cd_geometry).uvs[0] != 0 ? Vec2s(heap).at[GEOMETRY(cd_geometry).uvs[0] + cd_at] : vec2(0);
#endif
#ifdef CD_INPUT_uv1
    uv1 = GEOMETRY(cd_geometry).uvs[1] != 0 ? Vec2s(heap).at[GEOMETRY(cd_geometry).uvs[1] + cd_at] : vec2(0);
#endif
#ifdef CD_INPUT_color
    color = vec4(1);
    if (GEOMETRY(cd_geometry).colors != 0) {
        uvec2 cd_pair = Pairs(heap).at[GEOMETRY(cd_geometry).colors + cd_at];
        color = vec4(unpackUnorm2x16(cd_pair.x), unpackUnorm2x16(cd_pair.y));
    }
#endif
}

void main() {
    uint id = cd_drawn.at[cd_first + gl_InstanceIndex], triangle = gl_VertexIndex / 3;
    cd_candidate candidate = candidates.at[id];
    bool exists = triangle < candidate.counts >> 8;
    cd_enter(candidate.instance);
    cd_triangle = uvec3(id << CD_TRIANGLE_BITS | triangle, candidate.instance, placements.at[candidate.instance].flags);
    cd_clip_now = vec4(0);
    cd_clip_before = vec4(0);
    gl_Position = vec4(0, 0, -1, 1);
    if (!exists)
        return;

    uint geometry = cd_instance.geometry, vertices = GEOMETRY(geometry).vertices;
    uvec3 shifts = 8 * ((gl_VertexIndex + uvec3(0, 1, 2)) % 3); // this vertex first
    uvec3 corners = candidate.first_vertex - vertices +
        (uvec3(heap.at[candidate.first_triangle + triangle]) >> shifts & 255u);
    if (CD_MODE == CD_USER_SURFACE) {
        uint earlier = vertices;
        cd_instance = find_previous(Instances(cd_target0), candidate.instance, earlier);
        cd_camera = frame.previous;
        cd_in_previous_frame = true;
        cd_pull(geometry, earlier, corners);
        cd_user_main();
        cd_clip_before = gl_Position;
        cd_enter(candidate.instance);
    }
    cd_pull(geometry, vertices, corners);
    cd_user_main();
    cd_clip_now = gl_Position;
}
