// The indirect light at a point of the picture, from the probes round it. Each square of pixels has a probe on an
// opaque surface, and where there is transparency, a second one in front. Needs shading/point.glsl.
#include "render/shading/indirect.glsl"

uint probe_index(uvec2 place, uint layer) {
    return ((view_index * frame.probe_layers + layer) * frame.probe_rows + place.y) * frame.probe_columns + place.x;
}

// Its position, and its normal, which is 0 where there is no probe.
uvec4 fetch_probe(Pairs probes, uint index) {
    return uvec4(fetch_pair(probes, 4 * index), fetch_pair(probes, 4 * index + 1));
}

// 1 on the point's own surface. It falls as the probe turns away, or lies more than `tolerance` off that surface.
float weigh_probe(vec3 position, vec3 normal, vec3 probe_position, vec3 probe_normal, float tolerance) {
    vec3 apart = (probe_position - position) / tolerance;
    float off = max(abs(dot(apart, normal + probe_normal)) / 2, 0.025 * length(apart));
    float facing = max(dot(normal, probe_normal), 0.1);
    return facing * facing * facing * facing / (1 + min(off * off * off * off, 1e12));
}

IndirectLight find_indirect_light(Point point) {
    if (!HAS(GI))
        return NO_INDIRECT_LIGHT;
    vec2 place = (point.pixel + 0.5) / frame.probe_spacing - 0.5, corner = floor(place);
    float tolerance = 0.4 * frame.probe_spacing * pixel_width(point.z), total = 0;
    IndirectLight sum = IndirectLight(vec3(0), vec3(0), vec3(0), vec3(0), 0);
    uint layers = point.opaque ? 1 : frame.probe_layers, tap = 0;
    // The four nearest; and where none of those is on this surface, the twelve round them.
    do {
        uint order = uint((tap / layers < 8 ? 0x3210a965u : 0xfedcb874u) >> 4 * (tap / layers % 8)) & 15;
        vec2 offset = vec2(ivec2(order % 4, order / 4) - 1), tent = max(1 - abs(corner + offset - place), 0);
        ivec2 at = clamp(to_whole(corner + offset), ivec2(0), ivec2(frame.probe_columns, frame.probe_rows) - 1);
        uint index = probe_index(at, tap % layers);
        uvec4 probe = fetch_probe(Pairs(frame.probes), index);
        if (probe.w != 0) {
            vec3 normal = cd_unpack_direction(probe.w);
            float weight = (tent.x * tent.y + 0.03) *
                weigh_probe(point.position, point.geometric_normal.xyz, uintBitsToFloat(probe.xyz), normal, tolerance);
            uvec2 first = fetch_pair(Pairs(frame.probe_light), 3 * index);
            uvec2 second = fetch_pair(Pairs(frame.probe_light), 3 * index + 1);
            uvec2 third = fetch_pair(Pairs(frame.probe_light), 3 * index + 2);
            sum.bounced += weight * uintBitsToFloat(uvec3(first, second.x));
            sum.gradient += 2 * weight * unpackSnorm4x8(second.y).xyz;
            sum.sky += weight * vec3(unpackHalf2x16(third.x), unpackHalf2x16(third.y).x);
            sum.open += weight * unpackHalf2x16(third.y).y;
            sum.normal += weight * normal;
            total += weight;
        }
    } while (++tap < (total > 0.02 ? 4 : 16) * layers);
    if (total == 0)
        return NO_INDIRECT_LIGHT;
    return IndirectLight(sum.sky / total, sum.bounced / total, sum.gradient / total, sum.normal / total,
                         sum.open / total);
}
