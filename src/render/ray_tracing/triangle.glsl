// From a triangle that a ray found to the Hit that materials are read at. Needs SCENE_ARGUMENTS and shading/maps.glsl.

// Where a hit is, in the space of rays.
struct Spot {
    vec3 position;
    vec3 geometric_normal;   // the geometric normal, towards the ray
    float area;
    float margin; // a ray that starts this far off the triangle cannot hit it by rounding
};

// All but what depends on the ray. `corners` count within the instance's geometry. Its maps are read unfiltered.
Hit place_triangle(uint slot, uvec3 corners, vec2 weights, out Spot spot) {
    cd_instance_record instance = instances.at[slot];
    mat3 axes = mat3(instance.axes[0], instance.axes[1], instance.axes[2]), positions;
    Hit hit;
    hit.instance = slot;
    hit.material = MATERIAL_OF(instance);
    hit.flags = combine_flags(materials.at[hit.material].flags, GEOMETRY(instance.geometry).flags) |
        (determinant(axes) < 0 ? CD_FLAG_MIRRORED : 0);
    uint first_vertex = GEOMETRY(instance.geometry).vertices;
    [[unroll]] for (int i = 0; i < 3; i++) {
        hit.corners[i] = first_vertex + corners[i];
        uvec4 vertex = fetch_quad(Quads(heap), hit.corners[i]);
        positions[i] = uintBitsToFloat(vertex.xyz);
        hit.normals[i] = vertex.w;
        hit.basis[i] = view_from_world(frame.camera, axes[i]);
    }
    hit.edges = mat2x3(positions[1] - positions[0], positions[2] - positions[0]);
    hit.weights = vec3(1 - weights.x - weights.y, weights);
    hit.gradients = mat2x3(0);
    hit.back = false;

    vec3 origin = relative_to_eye(frame.camera, instance.position_high, instance.position_low);
    vec3 across = cross(axes * hit.edges[0], axes * hit.edges[1]);
    spot.position = axes * (positions[0] + hit.edges * weights) + origin;
    spot.geometric_normal = normalize_or(across, vec3(0, 1, 0));
    spot.area = dot(across, spot.geometric_normal) / 2;
    vec3 largest = max(abs(positions[0]), max(abs(positions[1]), abs(positions[2])));
    vec3 rounded = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * largest + abs(origin);
    spot.margin = 1e-6 * dot(rounded, abs(spot.geometric_normal)) + 3e-7 * max3(rounded);
    hit.corner = view_from_world(frame.camera, axes * positions[0] + origin);
    hit.face_normal = view_from_world(frame.camera, spot.geometric_normal);
    return hit;
}

// Turns a triangle to face a ray.
void face_ray(inout Hit hit, inout Spot spot, vec3 direction) {
    bool away = dot(spot.geometric_normal, direction) > 0;
    hit.back = away != ((hit.flags & CD_FLAG_MIRRORED) != 0);
    hit.face_normal = away ? -hit.face_normal : hit.face_normal;
    spot.geometric_normal = away ? -spot.geometric_normal : spot.geometric_normal;
}

// Filters the maps over a ray cone of this width (Akenine-Moller and others, "Texture Level of Detail Strategies for
// Real-Time Ray Tracing", 2019). The cone's two axes are the long and the short one of its footprint.
void set_footprint(inout Hit hit, Spot spot, vec3 direction, float width) {
    vec3 a = hit.basis * hit.edges[0], b = hit.basis * hit.edges[1], normal = hit.face_normal;
    vec3 ray = view_from_world(frame.camera, direction);
    vec3 narrow = normalize_or(cross(normal, ray), normalize_or(a, vec3(0)));
    mat2x3 axes = mat2x3(narrow, cross(normal, narrow) / max(abs(dot(normal, ray)), 0.05));
    float area = dot(cross(a, b), normal), scale = abs(area) > 1e-37 ? width / area : 0;
    [[unroll]] for (int i = 0; i < 2; i++) {
        vec2 along = vec2(dot(cross(axes[i], b), normal), dot(cross(a, axes[i]), normal)) * scale;
        hit.gradients[i] = vec3(-along.x - along.y, along);
    }
}

// A surface with one side emits on that side alone.
bool emits(Hit hit) {
    return !hit.back || (hit.flags & CD_FLAG_DOUBLE_SIDED) != 0;
}

// The exposed radiance that a shadow ray finds on an emissive triangle, with what its alpha leaves of it.
vec3 find_emission(Hit hit) {
    Attributes attributes = find_attributes(hit);
    vec3 radiance = MATERIAL.emissive * frame.exposure * sample_map(hit, attributes, MAP_EMISSIVE).rgb;
    if ((hit.flags & (CD_FLAG_MASKED | CD_FLAG_BLENDED)) != 0) {
        float alpha = find_base_color(hit, attributes).a;
        radiance *= (hit.flags & CD_FLAG_MASKED) != 0 ? float(!is_below_cutoff(hit, alpha)) : clamp(alpha, 0, 1);
    }
    return emits(hit) ? radiance : vec3(0);
}

// The weight of an emissive triangle in next-event estimation: its power, with its map filtered over all of it.
float find_power(Hit hit, Spot spot) {
    hit.gradients = mat2x3(-1, 1, 0, -1, 0, 1);
    return spot.area * dot(MATERIAL.emissive * sample_map(hit, find_attributes(hit), MAP_EMISSIVE).rgb, LUMINANCE);
}

// The probability density per steradian of a point that is chosen evenly on a triangle.
float triangle_density(Spot spot, vec3 from) {
    vec3 apart = spot.position - from;
    return dot(apart, apart) / max(spot.area * abs(dot(spot.geometric_normal, normalize_or(apart, vec3(0)))), 1e-30);
}
