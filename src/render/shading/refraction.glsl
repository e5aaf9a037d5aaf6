// What is seen through glass. A ray bends into a solid, is followed to the back face that it leaves through, bends
// again, and is traced in screen space, through the picture of what lies behind. Needs `heads`, `fragments`, `behind`
// and `behind_unlit`, and fog/medium.glsl.
#include "render/shading/plain_background.glsl"
#include "render/shading/screen_trace.glsl"

struct Exit {
    bool found;
    float distance;
    vec3 normal; // into the solid
};

// The back face of a solid at a pixel that is nearest to a distance, or 0.
uint find_exit_fragment(ivec2 pixel, uint instance, float z) {
    uint best = 0;
    float best_gap = 3e38;
    for (uint at = heads.at[PIXEL_INDEX(pixel)]; at != 0; at = fragments.at[at].next) {
        cd_fragment fragment = fragments.at[at];
        float gap = distance_from_depth(frame.camera, fragment.depth) - z;
        if ((fragment.flags & CD_FRAGMENT_EXIT) != 0 && abs(gap) < best_gap &&
            candidates.at[fragment.id >> CD_TRIANGLE_BITS].instance == view_index * frame.instance_stride + instance) {
            best = at;
            best_gap = abs(gap);
        }
    }
    return best;
}

// Newton's method in screen space: the back face that is seen at the guess gives the plane for the next one. It starts
// from the entry, so the first is the back face right behind that (after Wyman, 2005).
Exit find_exit(uint instance, vec3 origin, vec3 direction) {
    Exit exit = Exit(false, 0, vec3(0));
    float guess = 0, inside = 0; // the farthest guess that had a back face
    int rounds = 7;
    do {
        vec3 point = origin + direction * guess;
        vec4 clip = clip_from_view(frame.camera, vec4(point, 1));
        vec2 pixel = clip.xy / max(clip.w, 1e-30), last = vec2(frame.width, frame.height) - 1;
        uint at = find_exit_fragment(ivec2(clamp(pixel + 0.5, vec2(0), last)), instance, point.z);
        if (at != 0) {
            Hit hit = find_hit(fragments.at[at].id, pixel);
            vec3 plane = normalize_or(hit.face_normal, vec3(0));
            float closing = dot(plane, direction), height = dot(plane, hit.corner - origin);
            inside = guess;
            guess = closing < -0.05 && height < 0 ? height / closing : max(distance(hit.corner, origin), 1.5 * guess);
            exit = Exit(true, guess, view_normal(hit, vertex_normal(hit)));
            rounds = abs(guess - inside) < 0.02 * pixel_width(point.z) ? 0 : rounds;
        } else {
            guess = (guess + inside) / 2;
        }
    } while (--rounds > 0 && exit.found);
    return exit;
}

// Of the glass that is being shaded. What the picture does not show may be a room's walls, and not the environment.
IndirectLight glass_surroundings = NO_INDIRECT_LIGHT;

// Where much of the sky is open, it is the better guess.
vec3 surround(vec3 environment) {
    return mix(apply_indirect_light(glass_surroundings, environment), environment,
               HAS(GI) ? smoothstep(0.2, 0.5, max3(glass_surroundings.sky)) : 1);
}

// `is_seen` where the picture shows the background that way.
Light look_at_background(vec2 pixel, vec3 direction, float roughness, bool is_seen) {
    vec3 environment = whole_specular(direction, roughness);
    return frame.background.a > 0 ? Light(vec3(0), look_at_plain_background(pixel, direction, roughness)) :
        Light((is_seen ? environment : surround(environment)) * frame.exposure, vec3(0));
}

// Along a ray in view space. Beyond the picture, and through its transparent parts, is the background.
Light look_behind(vec3 origin, vec3 direction, float roughness) {
    Trace trace = trace_screen(origin, direction);
    float spread = 0.7 * roughness * roughness * frame.camera.focal.y, trust = 1;
    bool is_straight = dot(direction, frame.camera.orthographic != 0 ? vec3(0, 0, 1) : normalize(origin)) > 0.9999;
    vec2 margins = min(trace.pixel, vec2(frame.width, frame.height) - 1 - trace.pixel);
    if (trace.hit) {
        spread *= trace.distance / (frame.camera.orthographic != 0 ? 1 : trace.z);
    } else {
        bool vanishes = min(margins.x, margins.y) > 0 && direction.z > 0;
        trust = vanishes && (frame.camera.orthographic == 0 || direction.z > 0.9999) &&
            opaque_depth(ivec2(trace.pixel + 0.5)) == 0 ? 1 : 0;
        trust *= clamp(1 - spread / (0.1 * frame.height), 0, 1); // the environment's own blur reaches past the picture
    }
    vec4 lit = read_blurred(behind, trace.pixel, spread) * trust;
    vec4 unlit = HAS(UNLIT) ? read_blurred(behind_unlit, trace.pixel, spread) * trust : vec4(0);
    Light seen = Light(lit.rgb, unlit.rgb);
    if (lit.a + unlit.a > 0.999)
        return seen;
    direction = world_from_view(frame.camera, direction);
    vec4 veil = FOGGED != 0 ? find_plain_veil(vec3(0), direction, ENDLESS) * (1 - trust) : vec4(0);
    return seen + Light(veil.rgb, vec3(0)) + (1 - lit.a - unlit.a - veil.a) *
        look_at_background(trace.pixel, direction, max(roughness, frame.background_blur), trust > 0 || is_straight);
}

Light look_through_solid(Hit hit, Bsdf r, vec3 origin, float ior, float roughness) {
    vec3 normal = view_from_world(frame.camera, r.normal), entering = view_from_world(frame.camera, -r.view);
    normal = faceforward(normal, entering, normal);
    vec3 inside = normalize_or(refract(entering, normal, 1 / ior), entering), leaving = entering;
    Exit exit = find_exit(hit.instance, origin, inside);
    float mirrored = 0;
    if (!exit.found) { // an open mesh: take it for a slab of the material's thickness
        float scale = (length(hit.basis[0]) + length(hit.basis[1]) + length(hit.basis[2])) / 3;
        exit.distance = r.layers.thickness * scale;
    } else {
        exit.normal = faceforward(exit.normal, inside, exit.normal);
        leaving = refract(inside, exit.normal, ior);
        float f0 = (ior - 1) / (ior + 1);
        if (leaving == vec3(0)) // total internal reflection; in a box, it then leaves as it came in, mirrored
            leaving = reflect(entering, exit.normal);
        else
            mirrored = mix(f0 * f0, 1, pow5(1 - abs(dot(leaving, exit.normal))));
        // The thin wall of a hollow thing hardly bends a ray, and its far wall undoes most of that. Any more comes of
        // the error in two normals that should nearly cancel.
        vec3 sizes = GEOMETRY(INSTANCE(hit.instance).geometry).extent *
            vec3(length(hit.basis[0]), length(hit.basis[1]), length(hit.basis[2]));
        float thin = fade(0.06, 0.2, exit.distance / max(min3(sizes), 1e-30));
        leaving = normalize_or(mix(leaving, entering, thin), entering);
        mirrored = mix(mirrored, mix(f0 * f0, 1, pow5(1 - r.nv)), thin);
    }
    Light light = look_behind(origin + inside * exit.distance, leaving, roughness);
    vec3 kept = exp(-MATERIAL.absorption * exit.distance);
    vec3 bounce =
        surround(environment_specular(world_from_view(frame.camera, reflect(inside, exit.normal)), r.roughness));
    return tint(light * (1 - mirrored) + Light(bounce * frame.exposure * kept * mirrored, vec3(0)), kept);
}

Light look_through(Hit hit, Bsdf r, Point point) {
    vec3 origin = view_from_world(frame.camera, point.position);
    float ior = r.layers.ior > 0 ? r.layers.ior : 1e3, roughness = r.roughness * clamp(2 * ior - 2, 0, 1);
    if (!HAS(SOLIDS) || r.layers.thickness == 0)
        return look_behind(origin, view_from_world(frame.camera, -r.view), roughness);
    float spread = dispersion_spread(ior, MATERIAL.dispersion); // dispersion: one ray for each primary colour
    Light light = Light(0);
    FOR_EACH(i, 0, (spread > 0 ? 3 : 1), {
        Light one = look_through_solid(hit, r, origin, spread > 0 ? ior + (i - 1.0) * spread : ior, roughness);
        light += spread > 0 ? tint(one, vec3(i == 0, i == 1, i == 2)) : one;
    })
    return light;
}
