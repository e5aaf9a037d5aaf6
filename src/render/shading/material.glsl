// A material's constants and maps at a hit.
#include "render/shading/hit.glsl"

const uint MAP_BASE_COLOR = 0, MAP_METALLIC_ROUGHNESS = 1, MAP_NORMAL = 2, MAP_OCCLUSION = 3, MAP_EMISSIVE = 4;

#define MATERIAL materials.at[hit.material]

// The vertex data that only maps and vertex colours need.
struct Attributes {
    uint geometry;
    uvec3 corners; // within the geometry
    mat3x2 uvs[2]; // of each corner
};

Attributes find_attributes(Hit hit, uint material_flags) {
    Attributes attributes;
    attributes.geometry = instances.at[hit.instance].geometry;
    attributes.corners = hit.corners - GEOMETRY(attributes.geometry).vertices;
    [[unroll]] for (int set = 0; set < 2; set++) {
        uint uvs = (material_flags & CD_FLAG_MAPS) != 0 ? GEOMETRY(attributes.geometry).uvs[set] : 0;
        attributes.uvs[set] = mat3x2(0);
        if (uvs != 0) {
            uvec3 at = uvs + attributes.corners;
            attributes.uvs[set] = mat3x2(Vec2s(heap).at[at.x], Vec2s(heap).at[at.y], Vec2s(heap).at[at.z]);
        }
    }
    return attributes;
}

// Neighbouring threads hold other triangles, so the gradients come from the hit and not from the hardware.
vec4 sample_map(Hit hit, Attributes attributes, uint which) {
    cd_map_record map = MATERIAL.maps[which];
    mat3x2 corners = map.sampling % 2 == 0 ? attributes.uvs[0] : attributes.uvs[1];
    mat2 edges = mat2(corners[1] - corners[0], corners[2] - corners[0]);
    mat2 turn = mat2(map.u.x, map.v.x, map.u.y, map.v.y);
    vec2 uv = turn * (corners[0] + edges * hit.weights.yz) + vec2(map.u.z, map.v.z);
    return textureGrad(nonuniformEXT(cd_sampler_2d(nonuniformEXT(map.image), nonuniformEXT(map.sampling / 2))), uv,
                       turn * (edges * hit.gradients[0].yz), turn * (edges * hit.gradients[1].yz));
}

vec4 vertex_color(Hit hit, Attributes attributes) {
    uint colors = GEOMETRY(attributes.geometry).colors;
    if (colors == 0)
        return vec4(1);
    vec4 color = vec4(0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        uvec2 bits = Pairs(heap).at[colors + attributes.corners[i]];
        color += hit.weights[i] * vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
    }
    return color;
}

bool is_cut_out(uint id, vec2 pixel) {
    Hit hit = find_hit(id, pixel);
    uint flags = MATERIAL.flags;
    Attributes attributes = find_attributes(hit, flags);
    float alpha = MATERIAL.base_color.a * vertex_color(hit, attributes).a;
    if ((flags & CD_FLAG_MAP(MAP_BASE_COLOR)) != 0)
        alpha *= sample_map(hit, attributes, MAP_BASE_COLOR).a;
    return alpha < MATERIAL.alpha_cutoff - 1e-6; // interpolating an alpha of 1 may round just below a cutoff of 1
}

// In the instance's own space, with the interpolated vectors left unnormalised, as MikkTSpace bakes them.
vec3 bend_normal(Hit hit, Attributes attributes, vec3 normal, vec3 texel) {
    uint tangents = GEOMETRY(attributes.geometry).tangents;
    vec3 tangent = vec3(0), bitangent;
    if (tangents != 0) {
        uint bits;
        [[unroll]] for (int i = 0; i < 3; i++) {
            bits = heap.at[tangents + attributes.corners[i]];
            tangent += hit.weights[i] * cd_unpack_direction(bits);
        }
        bitangent = cross(normal, tangent) * (bits % 2 == 0 ? 1 : -1);
    } else { // a map was put on a mesh that was made without tangents: use the triangle's own
        mat3x2 uvs = MATERIAL.maps[MAP_NORMAL].sampling % 2 == 0 ? attributes.uvs[0] : attributes.uvs[1];
        vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
        float handedness = a.x * b.y < a.y * b.x ? 1 : -1;
        tangent = hit.edges * vec2(-b.y, a.y) * handedness;
        tangent = normalize_or(tangent - normal * dot(normal, tangent), vec3(0));
        bitangent = cross(normal, tangent) * handedness;
    }
    texel = texel * 2 - 1;
    return mat3(tangent, bitangent, normal) * vec3(texel.xy * MATERIAL.normal_scale, texel.z);
}

cd_surface find_surface(Hit hit) {
    cd_surface surface;
    surface.base_color = MATERIAL.base_color.rgb;
    surface.emissive = MATERIAL.emissive * frame.exposure;
    surface.metallic = MATERIAL.metallic;
    surface.roughness = MATERIAL.roughness;
    surface.occlusion = 1;
    surface.unlit = HAS(UNLIT) && (hit.flags & CD_FLAG_UNLIT) != 0;

    bool flat_shaded = (hit.flags & CD_FLAG_FLAT) != 0;
    vec3 normal = vec3(0);
    [[unroll]] for (int i = 0; i < 3; i++)
        normal += hit.weights[i] * cd_unpack_direction(Vertices(heap).at[hit.corners[i]].normal);

    if (HAS(TEXTURES)) {
        uint flags = MATERIAL.flags;
        Attributes attributes = find_attributes(hit, flags);
        surface.base_color *= vertex_color(hit, attributes).rgb;
        if ((flags & CD_FLAG_MAP(MAP_BASE_COLOR)) != 0)
            surface.base_color *= sample_map(hit, attributes, MAP_BASE_COLOR).rgb;
        if ((flags & CD_FLAG_MAP(MAP_METALLIC_ROUGHNESS)) != 0) {
            vec4 texel = sample_map(hit, attributes, MAP_METALLIC_ROUGHNESS);
            surface.roughness *= texel.g;
            surface.metallic *= texel.b;
        }
        if ((flags & CD_FLAG_MAP(MAP_OCCLUSION)) != 0)
            surface.occlusion = mix(1, sample_map(hit, attributes, MAP_OCCLUSION).r, MATERIAL.occlusion_strength);
        if ((flags & CD_FLAG_MAP(MAP_EMISSIVE)) != 0)
            surface.emissive *= sample_map(hit, attributes, MAP_EMISSIVE).rgb;
        if ((flags & CD_FLAG_MAP(MAP_NORMAL)) != 0) {
            if (flat_shaded)
                normal = normalize_or(cross(hit.edges[0], hit.edges[1]), normal);
            flat_shaded = false;
            normal = bend_normal(hit, attributes, normal, sample_map(hit, attributes, MAP_NORMAL).rgb);
        }
    }

    // Cofactors, unlike the inverse, also serve a transform that flattens the mesh.
    normal = mat3(cross(hit.basis[1], hit.basis[2]), cross(hit.basis[2], hit.basis[0]), cross(hit.basis[0], hit.basis[1])) * normal;
    normal = hit.back != ((hit.flags & CD_FLAG_MIRRORED) != 0) ? -normal : normal;
    normal = flat_shaded || normal == vec3(0) ? hit.face_normal : normal;
    surface.normal = world_from_view(frame.camera, normalize_or(normal, vec3(0, 0, -1)));
    return surface;
}
