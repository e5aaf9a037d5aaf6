// A material's maps and a mesh's vertex colours at a hit.
#include "render/shading/hit.glsl"
#include "render/shading/padded.glsl"

// As cd_map.
const uint MAP_BASE_COLOR = 0, MAP_METALLIC_ROUGHNESS = 1, MAP_NORMAL = 2, MAP_OCCLUSION = 3, MAP_EMISSIVE = 4,
           MAP_SPECULAR = 5, MAP_SPECULAR_COLOR = 6, MAP_CLEARCOAT = 7, MAP_CLEARCOAT_ROUGHNESS = 8,
           MAP_CLEARCOAT_NORMAL = 9, MAP_SHEEN_COLOR = 10, MAP_SHEEN_ROUGHNESS = 11, MAP_IRIDESCENCE = 12,
           MAP_IRIDESCENCE_THICKNESS = 13, MAP_ANISOTROPY = 14, MAP_TRANSMISSION = 15, MAP_THICKNESS = 16,
           MAP_DIFFUSE_TRANSMISSION = 17, MAP_DIFFUSE_TRANSMISSION_COLOR = 18;

#define MATERIAL materials.at[hit.material]
// A material's first three vec4s, which every pixel needs.
#define MATERIAL_HEAD(group) fetch_vec4(Quads(materials), hit.material * CD_MATERIAL_QUADS + (group))

// The vertex data that only maps and vertex colours need.
struct Attributes {
    uint map_bits;
    uint geometry;
    uvec3 corners; // within the geometry
    mat3x2 uvs[2]; // of each corner
};

Attributes find_attributes(Hit hit) {
    Attributes attributes;
    attributes.map_bits = HAS(TEXTURES) ? MATERIAL.map_bits : 0;
    attributes.geometry = INSTANCE(hit.instance).geometry;
    attributes.corners = hit.corners - GEOMETRY(attributes.geometry).vertices;
    [[unroll]] for (int set = 0; set < 2; set++) {
        uint uvs = GEOMETRY(attributes.geometry).uvs[set];
        attributes.uvs[set] = mat3x2(0);
        if (uvs != 0) {
            uvec3 at = uvs + attributes.corners;
            attributes.uvs[set] = mat3x2(Vec2s(heap).at[at.x], Vec2s(heap).at[at.y], Vec2s(heap).at[at.z]);
        }
    }
    return attributes;
}

bool has_map(Attributes attributes, uint which) {
    return (attributes.map_bits >> which & 1) != 0;
}

vec4 read_map(cd_map_record map, vec2 uv, float level) {
    if (HAS(PADDED_MAPS) && map.padded_size != 0)
        return read_padded_map(map, uv, level);
    return textureLod(MAP_SAMPLER, uv, level);
}

// White where there is no such map. Neighbouring threads hold other triangles, so the gradients come from the hit and
// not from the hardware.
vec4 filter_map(Hit hit, Attributes attributes, uint which) {
    if (!has_map(attributes, which))
        return vec4(1);
    cd_map_record map = MATERIAL.maps[which];
    mat3x2 corners = map.sampling % 2 == 0 ? attributes.uvs[0] : attributes.uvs[1];
    mat2 edges = mat2(corners[1] - corners[0], corners[2] - corners[0]);
    mat2 turn = mat2(map.u.x, map.v.x, map.u.y, map.v.y);
    vec2 uv = turn * (corners[0] + edges * hit.weights.yz) + vec2(map.u.z, map.v.z);
    vec2 right = turn * (edges * hit.gradients[0].yz), down = turn * (edges * hit.gradients[1].yz);
    if (!HAS(CPU))
        return textureGrad(MAP_SAMPLER, uv, right, down);
    // lavapipe shares gradients between lanes, which here hold other triangles or none. So it is given a mip level, and
    // the taps along the footprint are taken here.
    vec2 size = vec2(map.size & 0xffff, map.size >> 16), lengths = vec2(length(right * size), length(down * size));
    float longest = max(lengths.x, lengths.y), most_taps = map.sampling >> 1 & 15;
    float taps = clamp(ceil(min(longest / max(min(lengths.x, lengths.y), 1), 16) - 0.25), 1, most_taps + 1);
    vec2 along = (lengths.x > lengths.y ? right : down) / taps;
    float level = log2(max(max(longest / taps, min(lengths.x, lengths.y)), 1e-6));
    vec4 sum = vec4(0);
    FOR_EACH(i, 0, uint(to_whole(taps.xx).x), sum += read_map(map, uv + along * (i - (taps - 1) / 2), level);)
    return sum / taps;
}

// A normal map with no blue, such as BC5, holds only x and y, and gets its z here.
vec4 sample_map(Hit hit, Attributes attributes, uint which) {
    vec4 texel = filter_map(hit, attributes, which);
    if (which == MAP_NORMAL || which == MAP_CLEARCOAT_NORMAL)
        texel.b = texel.b > 0 ? texel.b : 0.5 + sqrt(max(0.25 - dot(texel.rg - 0.5, texel.rg - 0.5), 0));
    return texel;
}

// With alpha: the constant, the vertex colours and the map.
vec4 find_base_color(Hit hit, Attributes attributes) {
    uint colors = HAS(TEXTURES) ? GEOMETRY(attributes.geometry).colors : 0;
    vec4 color = vec4(colors == 0);
    if (colors != 0) {
        [[unroll]] for (int i = 0; i < 3; i++) {
            uvec2 bits = Pairs(heap).at[colors + attributes.corners[i]];
            color += hit.weights[i] * vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
        }
    }
    color = MATERIAL_HEAD(0) * color * sample_map(hit, attributes, MAP_BASE_COLOR);
    if (!HAS(TINTS))
        return color;
    vec4 tinted = color;
    uint part = COPY_PART(hit.instance);
    if (part != 0)
        tinted *= Vec4s(frame.copy_parts).at[2 * CD_INSTANCE_QUADS * frame.part_count + part - 1];
    if (hit.instance < frame.tint_count)
        tinted *= Vec4s(frame.tints).at[2 * hit.instance];
    return min(tinted, max(color, 1));
}

// Interpolating an alpha of 1 may round just below a cutoff of 1.
bool is_below_cutoff(Hit hit, float alpha) {
    return alpha < MATERIAL.alpha_cutoff - 1e-6;
}

#ifndef WITHOUT_CANDIDATES
float find_alpha(uint id, vec2 pixel) {
    Hit hit = find_hit(id, pixel);
    return find_base_color(hit, find_attributes(hit)).a;
}

bool is_cut_out(uint id, vec2 pixel) {
    Hit hit = find_hit(id, pixel);
    return is_below_cutoff(hit, find_base_color(hit, find_attributes(hit)).a);
}
#endif

// Tangent, bitangent and normal in the instance's own space. They are left unnormalised, as MikkTSpace bakes them.
mat3 find_tangent_frame(Hit hit, Attributes attributes, vec3 normal) {
    uint tangents = GEOMETRY(attributes.geometry).tangents;
    vec3 tangent = vec3(0);
    float handedness;
    if (tangents != 0) {
        [[unroll]] for (int i = 0; i < 3; i++) {
            uint bits = heap.at[tangents + attributes.corners[i]];
            tangent += hit.weights[i] * cd_unpack_direction(bits);
            handedness = bits % 2 == 0 ? 1 : -1;
        }
    } else { // the mesh has no tangents, or is flat and deforms: use the triangle's own
        uint map = has_map(attributes, MAP_NORMAL) ? MAP_NORMAL :
            has_map(attributes, MAP_CLEARCOAT_NORMAL) ? MAP_CLEARCOAT_NORMAL : MAP_ANISOTROPY;
        mat3x2 uvs = MATERIAL.maps[map].sampling % 2 == 0 ? attributes.uvs[0] : attributes.uvs[1];
        vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
        handedness = a.x * b.y > a.y * b.x ? -1 : 1;
        tangent = hit.edges * vec2(-b.y, a.y) * handedness;
        tangent = normalize_or(tangent - normal * dot(normal, tangent), normalize_or(hit.edges[0], vec3(0)));
    }
    return mat3(tangent, cross(normal, tangent) * handedness, normal);
}
