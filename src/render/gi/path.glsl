// Follows a ray until it ends on the sky or on a cell of the cache. Surfaces on the way are matte, and get their direct
// light by shadow rays. After a short ray the path goes on, since a cell is too coarse for what is so near. The path
// of a reflection also mirrors in smooth metal, and may end on the picture. Needs GI_ARGUMENTS.
#include "render/bvh/traverse.glsl"
#include "render/gi/cache.glsl"
#include "render/gi/direct_light.glsl"
#include "render/gi/surface.glsl"

const float SKY_BLUR = 0.3; // a roughness, for rays that stand for many directions

struct Path {
    vec3 origin, direction, first_direction;
    vec3 from;     // where it last scattered
    float density; // of its direction, where next-event estimation there may find the same emitter; else 0
    vec2 random;   // stratified numbers, which each choice shifts by an amount that a packet of lanes shares
    uint seed;
    float chance;  // for choices between the layers of a surface
    uint ignored;
    float width, spread; // of its ray cone
    uint rays, bounces;
    bool is_sharp; // it is a reflection, and has met nothing matte
};

// Light is exposed.
struct Gathered {
    vec3 near_light, near_share;
    vec3 far_light; // not yet dimmed by the near share
    vec3 unlit;
    vec3 to_emitter, emitted; // what the probe's own shadow ray found, which the near light lacks
    bool is_far;              // it has left what is near
    bool is_open;             // its first ray met nothing within the reach of ambient occlusion
    bool escaped;             // it met nothing but panes, and the sky is the caller's to add
    uint cell;
    vec3 cell_light;
    vec3 share; // of that cell's light, or the sky's, or where it has neither, of the light that it did not reach
};

const Gathered NOTHING_GATHERED =
    Gathered(vec3(0), vec3(1), vec3(0), vec3(0), vec3(0), vec3(0), false, false, false, NO_CELL, vec3(0), vec3(1));

bool look_at_picture(Spot spot, float width, out mat2x3 light);

Path start_matte_path(vec3 origin, vec3 normal, vec3 facet, vec2 random, uint seed) {
    vec3 direction = sample_hemisphere(normal, facet, random);
    return Path(origin, direction, direction, origin, max(dot(normal, direction), 1e-3) / PI, random, seed,
                fract(7 * random.x + 13 * random.y), NO_INSTANCE, 0, 0.2, 0, 0, false);
}

vec2 draw_choice(inout Path path) {
    return fract(path.random + draw_random(path.seed));
}

void leave_near_part(inout Gathered got) {
    if (!got.is_far) {
        got.near_light = got.far_light;
        got.near_share = got.share;
        got.far_light = vec3(0);
        got.share = vec3(1);
        got.is_far = true;
    }
}

void meet_sky(Path path, inout Gathered got) {
    leave_near_part(got);
    got.is_open = got.is_open || path.bounces == 0;
    got.escaped = path.direction == path.first_direction;
    if (!got.escaped) {
        float blur = path.is_sharp ? sqrt(path.spread) : SKY_BLUR;
        got.far_light += got.share * environment_specular(path.direction, blur) * frame.exposure;
        got.share = vec3(0);
    }
}

vec3 find_emitted(Path path, Surface surface, Found found) {
    Hit hit = surface.hit;
    vec3 emitted = emits(hit) ? MATERIAL_HEAD(1).rgb * frame.exposure : vec3(0);
    if (max3(emitted) > 0) {
        emitted *= sample_map(hit, surface.attributes, MAP_EMISSIVE).rgb;
        cd_bvh_source source = BVH_TABLE(BvhSources, sources).at[found.instance];
        uint leaf = source.first_leaf + found.triangle - source.triangles;
        if (path.density > 0 && has_kind(EMITTERS))
            emitted *= power_share(path.density, find_emitter_density(leaf, surface.spot, path.from));
    }
    return emitted;
}

void mirror(inout Path path, Surface surface, inout Gathered got) {
    float alpha = surface.roughness * surface.roughness;
    got.share *= mix(surface.base.rgb, vec3(1), pow5(1 - abs(dot(surface.normal, path.direction))));
    vec3 lobe = axes_around(surface.normal) * vec3(sample_disc(draw_choice(path)) * alpha, 1);
    path.direction = keep_above(reflect(path.direction, normalize(lobe)), surface.spot.geometric_normal);
    path.spread += alpha;
    path.from = surface.spot.position;
}

// Gives the normal of the side that is lit.
vec3 scatter(inout Path path, Surface surface, float cell_width, inout Gathered got) {
    Hit hit = surface.hit;
    vec3 position = surface.spot.position;
    vec3 albedo = find_albedo(hit, surface.base.rgb, surface.metallic, surface.roughness);
    float side = 1;
    if ((hit.flags & CD_FLAG_LAYERED) != 0 && take_chance(MATERIAL.diffuse_transmission, path.chance)) {
        albedo = MATERIAL.diffuse_transmission_color;
        side = -1;
    }
    vec3 normal = side * surface.normal, facet = side * surface.spot.geometric_normal;
    got.share *= albedo;
    // Within a thin wall, the back of one face looks the same way as the front of the other, whose cell must not light it.
    bool is_within = hit.back && (hit.flags & CD_FLAG_DOUBLE_SIDED) == 0;
    if ((path.bounces > 0 && !is_within) || distance(path.from, position) > cell_width * (path.is_sharp ? 0.25 : 1))
        got.cell = consult_cache(position, facet, cell_width, path.is_sharp, path.random, got.cell_light);
    path.direction = sample_hemisphere(normal, facet, draw_choice(path));
    path.density = max(dot(normal, path.direction), 1e-3) / PI;
    path.spread = 0.3;
    path.from = position;
    path.is_sharp = false;
    path.bounces++;
    return normal;
}

// Gives the normal of a matte surface, which still lacks its direct light, or else zero.
vec3 meet_surface(inout Path path, Found found, inout Gathered got) {
    path.width += path.spread * found.distance;
    Surface surface = load_surface(found, path.direction, path.width);
    Hit hit = surface.hit;
    Spot spot = surface.spot;
    float cell_width = measure_cell(path.from, spot.position), cells = distance(path.from, spot.position) / cell_width;
    got.is_open = path.bounces > 0 ? got.is_open : cells > 4;
    if (cells > 1)
        leave_near_part(got);

    vec3 incoming = path.direction, matte_normal = vec3(0);
    if (!(HAS(TRANSPARENCY) && (hit.flags & CD_FLAG_BLENDED) != 0) || take_chance(surface.base.a, path.chance)) {
        bool is_unlit = (hit.flags & CD_FLAG_UNLIT) != 0;
        bool is_glass = HAS(TRANSPARENCY) && (hit.flags & CD_FLAG_TRANSMISSIVE) != 0 &&
            take_chance((1 - surface.metallic) * MATERIAL.transmission *
                        sample_map(hit, surface.attributes, MAP_TRANSMISSION).r,
                        path.chance);
        bool mirrors = path.is_sharp && surface.metallic > 0.5 && surface.roughness < 0.4;
        mat2x3 pictured = mat2x3(0);
        mat2x3 seen = mat2x3(find_emitted(path, surface, found), surface.base.rgb * float(is_unlit));
        bool is_shown =
            path.is_sharp && !(is_unlit || is_glass || mirrors) && look_at_picture(spot, path.width, pictured);
        seen = is_shown ? pictured : seen;
        got.far_light += got.share * (path.is_sharp ? seen[0] : seen[0] + seen[1]);
        got.unlit += got.near_share * got.share * seen[1] * float(path.is_sharp);
        if (is_unlit || is_shown) {
            got.share = vec3(0);
        } else if (is_glass) {
            path.direction = cross_glass(hit, surface.normal, incoming, path.chance);
            if (hit.back && (hit.flags & CD_FLAG_SOLID) != 0)
                got.share *= exp(-MATERIAL.absorption * found.distance);
            else if (dot(path.direction, spot.geometric_normal) < 0)
                got.share *= surface.base.rgb;
        } else if (mirrors) {
            mirror(path, surface, got);
        } else {
            matte_normal = scatter(path, surface, cell_width, got);
        }
    }
    bool crosses = dot(path.direction, spot.geometric_normal) < 0;
    path.origin = spot.position + (spot.geometric_normal - incoming) * (crosses ? -spot.margin : spot.margin);
    return matte_normal;
}

// One ray, and the shadow rays from its end. `probe` is a point and its normal that also want the emitters' light, or
// has no normal. False once the path has ended.
bool advance_path(inout Path path, mat2x3 probe, inout Gathered got) {
    const uint MOST_BOUNCES = 4, MOST_RAYS = 10;
    Found found = trace_bvh(Ray(path.origin, path.direction, 0, FARTHEST, NO_BULB), TO_SURFACE, false, path.ignored);
    vec3 normal = vec3(0);
    if (found.instance == NO_INSTANCE)
        meet_sky(path, got);
    else
        normal = meet_surface(path, found, got);

    // One loop holds the shadow rays of all kinds, so that the walk is compiled once.
    FOR_EACH(kind, 0, KINDS, {
        mat2x3 lit =
            kind == FROM_PROBE ? mat2x3(probe[0], probe[1] * float(path.rays == 0)) : mat2x3(path.origin, normal);
        if (has_kind(kind) && lit[1] != vec3(0)) {
            Ray ray;
            vec2 choice = draw_choice(path);
            vec3 light =
                aim_at_light(lit[0], lit[1], kind, choice, kind == FROM_PROBE ? path.random : draw_choice(path), ray);
            if (max3(light) > 0)
                light *= trace_bvh(ray, kind <= EMITTERS ? TO_EMITTER : TO_LIGHT, true, path.ignored).passed;
            got.emitted = kind == FROM_PROBE ? light : got.emitted;
            got.to_emitter = kind == FROM_PROBE ? ray.direction : got.to_emitter;
            got.far_light += kind == FROM_PROBE ? vec3(0) : got.share * light;
        }
    })
    return ++path.rays < MOST_RAYS && found.instance != NO_INSTANCE && got.cell == NO_CELL && max3(got.share) > 0 &&
        path.bounces < MOST_BOUNCES;
}

// A path that never left what is near has a far part only if it ended on a cell.
void end_path(inout Gathered got) {
    bool is_far = got.is_far || got.cell != NO_CELL;
    leave_near_part(got);
    got.is_far = is_far;
}
