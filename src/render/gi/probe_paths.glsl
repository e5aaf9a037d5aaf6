// The paths of the probes, which add to their sums. A probe's 32 strata of directions are shared out over its rays, and
// over frames. Within a stratum, neighbouring probes take different parts, so a filter over them sees a finer grid of
// directions (Keller and Heidrich, "Interleaved Sampling", 2001).

bool begin_probe(inout Thread thread) {
    uint layer;
    bool exists = find_probe(uvec2(thread.place.x / SPLIT, thread.place.y), thread.place, layer);
    thread.index = exists ? probe_index(thread.place, layer) : 0;
    Probe probe = Probes(frame.probes).at[thread.index];
    vec4 facet = unpack_geometric_normal(probe.geometric_normal, probe.z);
    thread.origin = start_off_picture(probe.position, facet, probe.z);
    thread.normal = cd_unpack_direction(probe.normal);
    thread.facet = facet.xyz;
    thread.ignored = probe.ignored;
    thread.history = probe.history;
    return exists && probe.normal != 0;
}

Path start_probe_path(Thread thread, uint ray) {
    uvec2 place = thread.place;
    uint turn =
        (place.x ^ place.y) % 2 + place.y % 2 * 2 + (place.x ^ place.y) / 2 % 2 * 4 + place.y / 2 % 2 * 8; // Bayer's
    uint number = frame.noise_index * frame_rays + first_ray + ray;
    uint stratum = bitfieldReverse(number + turn * frame_rays) >> 32 - findMSB(CD_PROBE_STRATA);
    uint seed = stratum + number / CD_PROBE_STRATA * CD_PROBE_STRATA;
    vec2 random = stratify(stratum, findMSB(CD_PROBE_STRATA), fract(lattice_noise(place, 0) + draw_random(seed)));
    Path path =
        start_matte_path(thread.origin, thread.normal, thread.facet, random, seed + place.x / 4 + (place.y / 2 << 16));
    path.ignored = thread.ignored;
    return path;
}

// The gradient of irradiance, for a direction that is drawn by its cosine.
vec3 find_gradient(vec3 normal, vec3 direction, vec3 light) {
    float cosine = dot(normal, direction);
    return (direction - normal * cosine) * (dot(light, LUMINANCE) / max(cosine, 0.2));
}

void end_probe(Thread thread) {
    float before = thread.history + first_ray, total = before + ray_count;
    Sums earlier = NO_SUMS;
    if (before > 0)
        earlier = ProbeSums(results).at[thread.index];
    ProbeSums(results).at[thread.index] = add_sums(earlier, before / total, thread.sum, 1 / total);
}

void add_probe_path(inout Thread thread, uint ray, vec3 direction, Gathered got, vec3 whole_sky) {
    float weight = got.is_far ? dot(got.near_share, LUMINANCE) : 0;
    vec3 sky = got.escaped ? got.share * whole_sky : vec3(0);
    vec3 emitted = got.emitted / frame.exposure, near = got.near_light / frame.exposure + emitted;
    vec3 far = got.far_light / frame.exposure;
    vec2 luminances = vec2(dot(near, LUMINANCE), dot(far + sky, LUMINANCE));
    vec3 gradient = find_gradient(thread.normal, direction, near - emitted + (far + sky) * weight) +
        find_gradient(thread.normal, got.to_emitter, emitted);
    Sums own = Sums(vec4(near, luminances.x * luminances.x), vec4(got.near_share, weight),
                    vec4(far, luminances.y * luminances.y) * weight, vec4(sky, got.escaped) * weight,
                    vec4(whole_sky, got.is_open), vec4(gradient, luminances.x + luminances.y * weight));
    if (luminances.x + luminances.y < 1e18)
        thread.sum = add_sums(thread.sum, 1, own, 1);
    if (HAS(CPU) && ray == ray_count - 1)
        end_probe(thread);
}
