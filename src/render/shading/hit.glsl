// From a visibility id to the point of the triangle that a pixel sees. Needs CANDIDATE_ARGUMENTS, unless
// WITHOUT_CANDIDATES is defined.
#include <candela/glsl/gbuffer.glsl>

struct Hit {
    uint instance;
    uint flags, material;
    uvec3 corners;    // in the heap's vertices
    uvec3 normals;    // theirs, packed
    mat3 basis;       // from the instance's own space to view space
    mat2x3 edges;     // from the first corner, in its own space
    vec3 weights;     // barycentric
    mat2x3 gradients; // the weights' derivatives, one pixel right and one down
    vec3 corner;      // the first, in view space
    vec3 face_normal; // in view space, of any length, towards the camera
    bool back;
};

#ifndef WITHOUT_CANDIDATES
// Shears view space so that the pixel's ray is the z axis, which leaves a problem in the plane. It has no division by
// a vertex's w, so it holds for triangles that reach behind the camera, and its derivatives are exact.
Hit find_hit(uint id, vec2 pixel) {
    uvec4 words = fetch_quad(Quads(candidates), id >> CD_TRIANGLE_BITS);
    cd_candidate candidate = cd_candidate(words.x, words.y, words.z, words.w);
    vec4 rows[3];
    [[unroll]] for (int i = 0; i < 3; i++)
        rows[i] = fetch_vec4(Quads(placements), 4 * candidate.instance + i);
    Hit hit;
    hit.instance = candidate.instance - (HAS(MANY_VIEWS) ? view_index * frame.instance_stride : 0);
    hit.flags = fetch_quad(Quads(placements), 4 * candidate.instance + 3).w;
    hit.material = hit.flags >> CD_FLAG_BITS;
    uint triangle = heap.at[candidate.first_triangle + id % CD_CLUSTER_TRIANGLES];
    hit.corners = candidate.first_vertex + triangle_corners(triangle);
    hit.flags |= triangle >= CD_TRIANGLE_FLAT ? CD_FLAG_FLAT : 0;
    hit.basis = transpose(mat3(rows[0].xyz, rows[1].xyz, rows[2].xyz));

    mat3 positions;
    [[unroll]] for (int i = 0; i < 3; i++) {
        uvec4 vertex = fetch_quad(Quads(heap), hit.corners[i]);
        positions[i] = uintBitsToFloat(vertex.xyz);
        hit.normals[i] = vertex.w;
    }
    hit.edges = mat2x3(positions[1] - positions[0], positions[2] - positions[0]);
    vec3 origin = view_from_object(rows, positions[0]), a = hit.basis * hit.edges[0], b = hit.basis * hit.edges[1];

    vec3 ray = ray_direction(frame.camera, pixel);
    vec2 to_ray = view_from_pixel(frame.camera, pixel, origin.z).xy - origin.xy;
    vec2 flat_a = a.xy - ray.xy * a.z, flat_b = b.xy - ray.xy * b.z;
    float area = flat_a.x * flat_b.y - flat_a.y * flat_b.x;
    mat2 solve = mat2(flat_b.y, -flat_a.y, -flat_b.x, flat_a.x) * (abs(area) > 1e-37 ? 1 / area : 0);
    vec2 along = solve * to_ray;
    if ((hit.flags & CD_FLAG_POINTS_OR_LINES) != 0) // the place on a line that is nearest to the ray
        along = vec2(dot(to_ray, flat_a) / max(dot(flat_a, flat_a), 1e-37), 0);

    // Snapping can give a sliver a pixel that lies outside it.
    hit.weights = max(vec3(1 - along.x - along.y, along), 0);
    hit.weights *= 1 / (hit.weights.x + hit.weights.y + hit.weights.z);
    float z = origin.z + hit.weights.y * a.z + hit.weights.z * b.z;
    vec2 pixel_size = (frame.camera.orthographic != 0 ? 1 : z) * frame.footprint / frame.camera.focal;
    [[unroll]] for (int i = 0; i < 2; i++)
        hit.gradients[i] = vec3(-solve[i].x - solve[i].y, solve[i]) * pixel_size[i];

    hit.corner = origin;
    hit.face_normal = area > 0 ? cross(b, a) : cross(a, b);
    hit.back = (hit.flags & (CD_FLAG_DOUBLE_SIDED | CD_FLAG_SOLID | CD_FLAG_FLAT)) != 0 &&
               (area > 0) != ((hit.flags & CD_FLAG_MIRRORED) != 0);
    if ((hit.flags & CD_FLAG_POINTS_OR_LINES) != 0) { // its first normal stands in for a face
        vec3 normal = hit.basis * cd_unpack_direction(hit.normals.x);
        hit.back = dot(normal, ray) > 0;
        hit.face_normal = (hit.flags & CD_FLAG_FLAT) != 0 ? -ray : hit.back ? -normal : normal;
    }
    return hit;
}
#endif

// In the instance's own space, and not quite of unit length.
vec3 vertex_normal(Hit hit) {
    if ((hit.flags & CD_FLAG_FLAT) != 0)
        return normalize_or(cross(hit.edges[0], hit.edges[1]), vec3(0));
    vec3 normal = vec3(0);
    [[unroll]] for (int i = 0; i < 3; i++)
        normal += hit.weights[i] * cd_unpack_direction(hit.normals[i]);
    return normal;
}

// From the instance's own space to view space, on the side that is seen. Cofactors, unlike the inverse, also serve a
// transform that flattens the mesh.
vec3 view_normal(Hit hit, vec3 normal) {
    mat3 b = hit.basis;
    normal = mat3(cross(b[1], b[2]), cross(b[2], b[0]), cross(b[0], b[1])) * normal;
    normal = hit.back != ((hit.flags & CD_FLAG_MIRRORED) != 0) ? -normal : normal;
    return normalize_or(normal == vec3(0) ? hit.face_normal : normal, vec3(0, 0, -1));
}

// How far the smooth surface that the vertex normals describe lies above the triangle (Hanika, "Hacking the Shadow
// Terminator", 2021).
float smooth_lift(Hit hit, vec3 face_normal) {
    if ((hit.flags & CD_FLAG_FLAT) != 0)
        return 0;
    vec3 point = hit.edges * hit.weights.yz, lift = vec3(0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 normal = cd_unpack_direction(hit.normals[i]);
        lift -= normal * (hit.weights[i] * dot(point - (i == 0 ? vec3(0) : hit.edges[max(i - 1, 0)]), normal));
    }
    return max(dot(hit.basis * lift, face_normal), 0);
}

// The geometric normal in world space, which shadows use, and in w the smooth surface's lift above the triangle.
vec4 find_geometric_normal(Hit hit) {
    vec3 normal = normalize_or(hit.face_normal, vec3(0, 0, -1));
    return vec4(world_from_view(frame.camera, normal), smooth_lift(hit, normal));
}
