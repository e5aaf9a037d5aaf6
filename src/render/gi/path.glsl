// Follows a ray until it ends on the sky or on a cell of the cache. Surfaces on the way are matte, and get their direct
// light by shadow rays. After a short ray the path goes on, since a cell is too coarse for what is so near. The path
// of a reflection also mirrors in smooth metal, and may end on the picture. Needs GI_ARGUMENTS.
#include "render/bvh/traverse.glsl"
#include "render/gi/cache.glsl"
#include "render/shading/brdf.glsl"
#include "render/shading/environment.glsl"
#include "render/shading/punctual_light.glsl"
#include "render/ray_tracing/light_sampling.glsl"

// What next-event estimation samples at a vertex.
const uint EMITTERS = 1, SUN = 2, LIGHTS = 4;

struct Path {
    vec3 origin, normal, direction;
    uint samples;  // at its origin
    float density; // of its direction, where next-event estimation at its origin may find the same emitter; else 0
    vec2 random;   // stratified numbers for that, and for its first choices
    uint seed;
    uint ignored;
    float width, spread; // of its ray cone
};

struct Gathered {
    vec3 near_light, near_share;
    vec3 far_light; // not yet dimmed by the near share; it is exposed, as is the near light
    vec3 unlit;
    vec3 to_emitter, emitted; // what next-event estimation found at the origin, which is a part of the near light
    bool is_far;              // it has left what is near
    bool is_open;             // its first ray met nothing within the reach of ambient occlusion
    bool escaped;             // it met nothing but panes, and the sky is the caller's to add
    uint cell;
    vec3 cell_light;
    vec3 share; // of that cell's light, or the sky's, or where it has neither, of the light that it did not reach
};

const float SKY_BLUR = 0.3; // a roughness, for rays that stand for many directions

bool look_at_picture(Spot spot, float width, out mat2x3 light);

Path start_matte_path(vec3 origin, vec3 normal, vec3 facet, vec2 random, uint seed) {
    vec3 direction = sample_hemisphere(normal, facet, random);
    return Path(origin, normal, direction, 0, max(dot(normal, direction), 1e-3) / PI, random, seed, NO_INSTANCE, 0, 0.2);
}

float find_emitter_density(uint leaf, Spot emitter, vec3 from) {
    return leaf_chance(BVH_TABLE(Floats, tree), WORLD.tree_levels, leaf) * triangle_density(emitter, from);
}

// The exposed radiance of a white matte surface that one kind of light gives, if nothing stops `ray`.
vec3 aim_at_light(Path path, uint kind, vec2 choice, vec2 place, out Ray ray) {
    vec3 light = vec3(0);
    ray = Ray(path.origin, path.normal, 0, 0, NO_BULB);
    if (kind == EMITTERS) {
        uint leaf = min(pick_leaf(BVH_TABLE(Floats, tree), WORLD.tree_levels, place), WORLD.leaf_count - 1);
        Spot emitter;
        Hit hit = load_emitter(leaf, sqrt(place.x) * vec2(1 - place.y, place.y), emitter);
        ray.direction = normalize_or(emitter.position - path.origin, path.normal);
        face_ray(hit, emitter, ray.direction);
        ray.far = 0.9999 * distance(emitter.position + emitter.geometric_normal * emitter.margin, path.origin);
        float density = find_emitter_density(leaf, emitter, path.origin), cosine = dot(path.normal, ray.direction) / PI;
        if (density > 0 && cosine > 0 && is_traced(hit.instance, instances.at[hit.instance].layers))
            light = find_emission(hit) * (cosine / density * power_share(density, cosine));
    } else {
        LightSample chosen = LightSample(make_sun_light(), find_sun(), sun_irradiance(), vec3(0), vec3(0), 0);
        if (kind == LIGHTS)
            chosen = sample_light(path.origin, path.normal, 0, choice, place);
        ray = ray_to_sample(path.origin, path.origin, chosen, place);
        ray.far *= casts_shadows;
        light = chosen.irradiance * (max(dot(path.normal, chosen.direction), 0) * frame.exposure / PI);
    }
    return light;
}

// One loop holds the shadow rays of all kinds, so that the walk is compiled once.
vec3 sample_direct_light(inout Path path, bool is_origin, out vec3 direction) {
    uint present = (WORLD.tree_levels > 0 ? EMITTERS : 0) | (HAS(SUN) && frame.sun.radius > 0 ? SUN : 0) |
        (frame.global_light_count + frame.light_count > 0 ? LIGHTS : 0);
    vec3 sum = vec3(0);
    direction = path.normal;
    FOR_EACH(i, 0, 3, {
        if ((present & 1u << i) != 0 && (path.samples & 1u << i) != 0) {
            Ray ray;
            vec2 choice = fract(path.random + draw_random(path.seed));
            vec3 light = aim_at_light(path, 1u << i, choice, is_origin ? path.random : fract(choice + draw_random(path.seed)), ray);
            direction = ray.direction;
            if (max3(light) > 0)
                sum += light * trace_bvh(ray, i == 0 ? TO_EMITTER : TO_LIGHT, true, path.ignored).passed;
        }
    })
    return sum;
}

// Whether the random number takes this chance. It is then uniform from 0 to 1 again.
bool take_chance(float chance, inout float number) {
    bool taken = number < chance;
    number = min(taken ? number / chance : (number - chance) / (1 - chance), 0.99999);
    return taken;
}

// Where a ray goes that meets glass. `normal` faces it.
vec3 cross_glass(Hit hit, vec3 normal, vec3 direction, inout float chance) {
    bool solid = (hit.flags & CD_FLAG_SOLID) != 0;
    float ior = MATERIAL.ior > 0 ? MATERIAL.ior : 1e3;
    vec3 bent = solid ? refract(direction, normal, hit.back ? ior : 1 / ior) : direction;
    float cosine = min(abs(dot(normal, solid && hit.back ? bent : direction)), 1);
    float mirrored = MATERIAL.specular * mix(min(max3(MATERIAL.reflectance), 1), 1, dielectric_grazing(cosine));
    return bent == vec3(0) || take_chance(mirrored, chance) ? reflect(direction, normal) : bent;
}

// All that the surface reflects of uniform light, with a fit to the mean of the BRDF table for its gloss.
vec3 find_albedo(Hit hit, vec3 base, float metallic, float roughness) {
    float reflectance = min(max3(MATERIAL.reflectance), 1);
    float gloss = MATERIAL.specular * mix(reflectance, 1, mix(0.052, 0.008, roughness)) * (1 - 0.56 * roughness * roughness);
    return mix(base, vec3(1), gloss * (1 - metallic));
}

// Gives a cell that serves a point, and its light. A sharp reflection would show the cells, so it takes the mean of
// those nearby, of two sizes.
uint consult_cache(vec3 position, vec3 normal, float width, bool blends, vec2 random, out vec3 light) {
    uint cell = NO_CELL, tap = 0;
    vec4 sum = vec4(0);
    mat2x3 plane = mat2x3(axes_around(normal));
    do {
        vec2 aside = blends ? sample_disc(fract(random + vec2(0.25, 0.618034) * tap)) : vec2(0);
        float size = tap < 4 ? width : 2 * width;
        uint found = find_cell_at(position + plane * aside * size, position, normal, size);
        if (found != NO_CELL) {
            cell = found;
            sum += vec4(Vec4s(cache).at[CELL_LIGHT(cell)].rgb, 1);
        }
    } while (blends && ++tap < (sum.w > 0 ? 4 : 8));
    light = sum.rgb / max(sum.w, 1);
    return cell;
}

Gathered follow_path(Path path, bool is_reflection) {
    const uint MOST_BOUNCES = 4, MOST_RAYS = 10;
    Gathered got = Gathered(vec3(0), vec3(1), vec3(0), vec3(0), vec3(0), vec3(0), false, false, false, NO_CELL, vec3(0), vec3(1));
    uint bounces = 0, rays = 0;
    vec3 from = path.origin, first_direction = path.direction;
    float chance = is_reflection ? path.random.x : fract(path.random.x * 7 + path.random.y * 13);
    bool goes_on = true, is_sharp = is_reflection, ended = false;
    do {
        vec3 aimed, direct = sample_direct_light(path, rays == 0, aimed);
        got.far_light += got.share * direct;
        got.emitted = rays == 0 ? direct : got.emitted;
        got.to_emitter = rays == 0 ? aimed : got.to_emitter;
        path.samples = 0;
        goes_on = !ended && bounces < MOST_BOUNCES && rays++ < MOST_RAYS;
        if (goes_on) {
            Found found = trace_bvh(Ray(path.origin, path.direction, 0, FARTHEST, NO_BULB), TO_SURFACE, false, path.ignored);
            vec3 end = path.origin + path.direction * (found.instance != NO_INSTANCE ? found.distance : 0);
            float cell_width = measure_cell(from, end);
            bool is_long = found.instance == NO_INSTANCE || distance(from, end) > cell_width;
            got.is_open = bounces > 0 ? got.is_open : found.instance == NO_INSTANCE || distance(from, end) > 4 * cell_width;
            if (is_long && !got.is_far) {
                got.near_light = got.far_light;
                got.near_share = got.share;
                got.far_light = vec3(0);
                got.share = vec3(1);
                got.is_far = true;
            }
            if (found.instance == NO_INSTANCE) {
                got.escaped = path.direction == first_direction;
                if (!got.escaped) {
                    vec3 sky = environment_specular(path.direction, is_sharp ? sqrt(path.spread) : SKY_BLUR);
                    got.far_light += got.share * sky * frame.exposure;
                    got.share = vec3(0);
                }
                goes_on = false;
            } else {
                Spot spot;
                Hit hit = load_triangle(found.instance, found.triangle, found.weights, spot);
                face_ray(hit, spot, path.direction);
                path.width += path.spread * found.distance;
                set_footprint(hit, spot, -spot.geometric_normal, path.width);
                Attributes attributes = find_attributes(hit);
                vec4 base = find_base_color(hit, attributes);
                vec2 response = MATERIAL_HEAD(2).xy * sample_map(hit, attributes, MAP_METALLIC_ROUGHNESS).bg;
                vec3 normal = world_from_view(frame.camera, view_normal(hit, vertex_normal(hit)));
                normal = dot(normal, path.direction) < 0 ? normal : spot.geometric_normal;
                vec3 incoming = path.direction, side = spot.geometric_normal;
                bool passes = HAS(TRANSPARENCY) && (hit.flags & CD_FLAG_BLENDED) != 0 && !take_chance(base.a, chance);
                vec3 emitted = passes || !emits(hit) ? vec3(0) : MATERIAL_HEAD(1).rgb * frame.exposure;
                if (max3(emitted) > 0) {
                    emitted *= sample_map(hit, attributes, MAP_EMISSIVE).rgb;
                    cd_bvh_source source = BVH_TABLE(BvhSources, sources).at[found.instance];
                    if (path.density > 0 && WORLD.tree_levels > 0)
                        emitted *= power_share(path.density, find_emitter_density(source.first_leaf + found.triangle - source.triangles, spot, from));
                }
                bool is_glass = !passes && HAS(TRANSPARENCY) && (hit.flags & CD_FLAG_TRANSMISSIVE) != 0 &&
                    take_chance((1 - response.x) * MATERIAL.transmission * sample_map(hit, attributes, MAP_TRANSMISSION).r, chance);
                bool mirrors = false, is_unlit = !passes && (hit.flags & CD_FLAG_UNLIT) != 0;
                mirrors = is_sharp && response.x > 0.5 && response.y < 0.4;
                mat2x3 seen = mat2x3(vec3(0), base.rgb);
                if (is_sharp && !passes && !is_glass && (is_unlit || (!mirrors && look_at_picture(spot, path.width, seen)))) {
                    got.unlit += got.near_share * got.share * seen[1];
                    emitted = seen[0];
                    base = vec4(0);
                    is_unlit = true;
                }
                got.far_light += got.share * (is_unlit ? emitted + base.rgb : emitted);
                if (is_unlit) {
                    got.share = vec3(0);
                    goes_on = false;
                } else if (is_glass) {
                    path.direction = cross_glass(hit, normal, incoming, chance);
                    if (hit.back && (hit.flags & CD_FLAG_SOLID) != 0)
                        got.share *= exp(-MATERIAL.absorption * found.distance);
                    else if (dot(path.direction, side) < 0)
                        got.share *= base.rgb;
                } else if (mirrors && !passes) {
                    got.share *= mix(base.rgb, vec3(1), pow5(1 - abs(dot(normal, incoming))));
                    path.spread += response.y * response.y;
                    vec3 lobe = axes_around(normal) * vec3(sample_disc(draw_random(path.seed)) * (response.y * response.y), 1);
                    path.direction = reflect(incoming, normalize(lobe));
                    path.direction -= side * (2 * min(dot(path.direction, side), 0));
                    from = spot.position;
                } else if (!passes) {
                    vec3 albedo = find_albedo(hit, base.rgb, response.x, response.y);
                    if ((hit.flags & CD_FLAG_LAYERED) != 0 && take_chance(MATERIAL.diffuse_transmission, chance)) {
                        albedo = MATERIAL.diffuse_transmission_color;
                        normal = -normal;
                        side = -side;
                    }
                    got.share *= albedo;
                    if (is_sharp ? distance(from, end) > cell_width / 4 : is_long || bounces > 0)
                        got.cell = consult_cache(spot.position, side, cell_width, is_sharp, path.random, got.cell_light);
                    ended = got.cell != NO_CELL || max3(got.share) == 0;
                    path.normal = normal;
                    path.direction = sample_hemisphere(normal, side, fract(path.random + draw_random(path.seed)));
                    path.density = max(dot(normal, path.direction), 1e-3) / PI;
                    path.samples = EMITTERS | SUN | LIGHTS;
                    path.spread = 0.3;
                    from = spot.position;
                    is_sharp = false;
                    bounces++;
                }
                bool crosses = dot(path.direction, spot.geometric_normal) < 0;
                path.origin = spot.position + (spot.geometric_normal - incoming) * (crosses ? -spot.margin : spot.margin);
            }
        }
    } while (goes_on);
    if (!got.is_far) {
        got.near_light = got.far_light;
        got.near_share = got.share;
        got.far_light = vec3(0);
        got.share = vec3(got.cell != NO_CELL);
        got.is_far = got.cell != NO_CELL;
    }
    return got;
}
