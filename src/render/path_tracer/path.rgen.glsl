// Follows one path from each pixel, and adds it to that pixel's running mean. Where the paths so far have varied much,
// it splits into several.
#version 460
#include "render/ray_tracing/stage.glsl"

layout(constant_id = 2) const uint VARIANT = 0;
#define WITH(part) ((VARIANT & CD_PATHS_##part) != 0)

ARRAY(16) buffer Vec2sOut { vec2 at[]; };

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
    Floats found_focus;
    Vec2sOut moments; // for each pixel, the mean luminance of one path, and the mean of its square
    uint color_image, unlit_image, albedo_image, normal_image;
    uint path_index;
    uint centred; // it is the pixel's only path
    uint most_bounces;
    float lens_radius, focus_distance; // 0 takes found_focus
    uint first_row;
};

#define WITHOUT_CANDIDATES
#define CONSERVES_ENERGY
#include "render/camera.glsl"
#include "render/shading/punctual_light.glsl"
#include "render/shading/material.glsl"
#include "render/shading/plain_background.glsl"
#include "render/shading/bsdf.glsl"
#include "render/ray_tracing/trace.glsl"

#include "render/ray_tracing/light_sampling.glsl"
#include "render/path_tracer/scatter.glsl"
#include "render/ray_tracing/sequence.glsl"
#include "render/ray_tracing/light_tree.glsl"
#include "render/ray_tracing/members.glsl"

#include "render/path_tracer/next_event.glsl"
#include "render/fog/medium.glsl"
#include "render/path_tracer/shafts.glsl"

// The dimensions of one step of a path. The first two are used by the camera alone.
const uint D_PIXEL = 0, D_LENS = 1, D_SCATTER = 2, D_ROULETTE = 3, D_SKY = 4, D_EMITTER = 5, D_LAMP = 6, D_DISC = 7,
           D_CHANCE = 8, D_SHADOW_CHANCE = 9, DIMENSIONS = 12;
const uint MOST_STEPS = 256;
const float SHARP = 0.15; // the greatest roughness at which a surface still mirrors other things

struct Path {
    Ray ray;
    vec3 throughput;
    uint steps, bounces; // the second leaves out clear panes
    // The last scattering, and the density of its direction: 0 where no next-event estimation was done there.
    vec3 from;
    float density;
    float blur;          // the greatest roughness so far
    float width, spread; // of its ray cone
    vec3 absorption;     // of the solid that it is in
    bool direct;         // it has only passed through things, so it ends on the background
    bool dispersed;      // it carries one primary colour
    bool grounded;       // it restarted on the ground, to measure the shadow there
    bool guided;
};

Path path;
vec4 color, unlit;
vec3 guide_albedo, guide_normal;
float ground_loss, ground_light;
const uint MOST_CONNECTIONS = (HAS(AREA_LIGHTS) ? 4 : 3) + (WITH(SHAFTS) ? 1 : 0);
Connection connections[MOST_CONNECTIONS];
uint connection_count;
uint last_instance; // that the path met

vec2 draw(uint dimension) {
    return draw_pair(path.steps * DIMENSIONS + dimension);
}

void start_path(uvec2 pixel, uint branch) {
    start_sequence(pixel, path_index);
    sequence_seed += branch * 0x632be5abu;
    path.steps = 0;
    vec2 even = draw(D_PIXEL) - 0.5, tent = sign(even) * (1 - sqrt(1 - 2 * abs(even))); // as the rasteriser's filter
    float focus = lens_radius == 0 ? 1 : focus_distance > 0 ? focus_distance : found_focus.at[0];
    Ray ray = camera_ray(pixel + (centred != 0 ? vec2(0) : tent), sample_disc(draw(D_LENS)) * lens_radius, focus);
    float footprint = (centred != 0 ? 1 : 0.25) / frame.camera.focal.y;
    bool parallel = frame.camera.orthographic != 0;
    path = Path(ray, vec3(1), 0, 0, ray.origin, 0, 0, parallel ? footprint : 0, parallel ? 0 : footprint, vec3(0), true,
                false, false, false);
    color = vec4(0, 0, 0, 1);
    unlit = vec4(0);
    guide_albedo = guide_normal = vec3(0);
    ground_loss = ground_light = 0;
}

// The denoiser's guides are of the first thing that is not a mirror or clear glass.
void guide(vec3 albedo, vec3 normal) {
    if (!WITH(GUIDES) || path.guided)
        return;
    guide_albedo = clamp(path.throughput * albedo, 0, 1);
    guide_normal = normal;
    path.guided = true;
}

float sky_share() {
    return path.density > 0 ? power_share(path.density, sky_density(path.ray.direction)) : 1;
}

void meet_sky() {
    bool plain = path.direct && frame.background.a > 0;
    vec3 light = plain ? look_at_plain_background(BAND_PIXEL, path.ray.direction, 0) : payload.light * frame.exposure;
    if (path.steps == 0 && frame.show_environment == 0)
        color = vec4(0);
    else if (plain)
        unlit.rgb += path.throughput * light;
    else
        color.rgb += path.throughput * light * sky_share();
    guide(color.a * light, vec3(0));
}

// A white matte floor, where a ray from the camera has missed all else.
bool meet_ground(out Spot spot, out cd_surface surface, out Layers layers) {
    const vec3 UP = vec3(0, 1, 0);
    float distance = (frame.ground_height - path.ray.origin.y) / min(path.ray.direction.y, -1e-6);
    spot.position = path.ray.origin + path.ray.direction * distance;
    spot.geometric_normal = UP;
    spot.area = 0;
    spot.margin = 2e-6 * max3(abs(spot.position));
    surface = cd_surface(vec3(1), UP, vec3(0), 1, 0, 1, false, false);
    layers = no_layers();
    layers.f0 = vec3(0);
    layers.f90 = 0;
    ground_light = dot(environment_irradiance(UP), LUMINANCE) * frame.exposure;
    path.grounded = path.ray.direction.y < -1e-6 && distance > 0;
    return path.grounded;
}

// The index of refraction for make_scatterer.
float find_index(Hit hit, inout cd_surface surface, inout Layers layers) {
    if (!HAS(SOLIDS) || (hit.flags & CD_FLAG_SOLID) == 0)
        return HAS(TRANSMISSION) && is_clear_pane(hit.flags, MATERIAL.roughness) ? 1 : 0;
    layers.ior = layers.ior > 0 ? max(layers.ior, 1.0001) : 1e3; // an index of 1 would make it a pane
    if (MATERIAL.dispersion > 0) {
        int primary = int(3 * draw_pair(D_ROULETTE).y);
        layers.ior += (primary - 1) * dispersion_spread(layers.ior, MATERIAL.dispersion);
        if (!path.dispersed)
            path.throughput *= 3 * vec3(primary == 0, primary == 1, primary == 2);
        path.dispersed = true;
    }
    if (hit.back)
        look_from_inside(surface, layers, -path.ray.direction);
    return hit.back ? 1 / layers.ior : layers.ior;
}

// Adds the surface's own emission. False where the path ends there.
bool meet_surface(out Spot spot, out cd_surface surface, out Layers layers, out float index, out float lift,
                  out vec3 absorption_behind) {
    Hit hit = load_triangle(payload.member, payload.triangle, payload.weights, spot);
    face_ray(hit, spot, path.ray.direction);
    float distance = length(spot.position - path.ray.origin);
    path.width += path.spread * distance;
    set_footprint(hit, spot, path.ray.direction, path.width);
    volume_is_counted =
        (hit.flags & CD_FLAG_SOLID) != 0 || (hit.back && path.steps > 0 && hit.instance == last_instance);
    last_instance = hit.instance;
    surface = find_surface(hit, layers);
    bool solid = HAS(SOLIDS) && (hit.flags & CD_FLAG_SOLID) != 0;
    if (HAS(SOLIDS))
        path.throughput *= exp(-(solid && hit.back ? MATERIAL.absorption : path.absorption) * distance);
    absorption_behind = !solid ? path.absorption : hit.back ? vec3(0) : MATERIAL.absorption;
    if (HAS(UNLIT) && surface.unlit) {
        if (path.steps == 0) {
            color = vec4(0);
            unlit = vec4(surface.base_color, 1);
            return false;
        }
        if (path.direct || path.blur < SHARP) // it is seen, and keeps its colour; otherwise it lights what is
            unlit.rgb += path.throughput * surface.base_color;
        else
            color.rgb += path.throughput * surface.base_color;
        guide(surface.base_color, surface.normal);
        return false;
    }
    if (!emits(hit))
        surface.emissive = vec3(0);
    if (WITH(EMITTERS) && path.density > 0 && max3(surface.emissive) > 0) {
        uint leaf = RayMembers(rays.members).at[payload.member].first_leaf + payload.triangle;
        surface.emissive *= power_share(path.density, emitter_density(leaf, spot, path.from));
    }

    // After a rough bounce, sharp lobes widen, so that next-event estimation can find lights through them. It blurs
    // caustics, which would otherwise be fireflies (Kaplanyan and Dachsbacher, "Path Space Regularization", 2013).
    float least_roughness = max(min(path.blur, 0.3), (hit.flags & CD_FLAG_SOLID) != 0 ? 0 : 0.6 * path.blur);
    surface.roughness = max(surface.roughness, least_roughness);
    surface.normal = tame_normal(surface.normal, -path.ray.direction, spot.geometric_normal);
    if (HAS(CLEARCOAT)) {
        layers.clearcoat_roughness = max(layers.clearcoat_roughness, least_roughness);
        layers.clearcoat_normal = tame_normal(layers.clearcoat_normal, -path.ray.direction, spot.geometric_normal);
    }
    if (HAS(ANISOTROPY))
        layers.grain = normalize_or(layers.grain - surface.normal * dot(surface.normal, layers.grain),
                                    axes_around(surface.normal)[0]);
    index = find_index(hit, surface, layers);
    lift = WITH(LIGHTS) ? smooth_lift(hit, hit.face_normal) : 0;
    return true;
}

void add_connection(Connection connection) {
    connections[connection_count] = connection;
    connection_count += uint(max3(connection.light) > 0);
}

// Behind glass, a plain background takes the sky's place.
bool may_aim_at_sky(Scatterer s, vec3 direction) {
    return !(path.direct && s.thin > 0 && dot(s.geometric_normal, direction) < 0 &&
             frame.background.a + frame.background_blur > 0);
}

// Does next-event estimation, and chooses the next ray. One loop holds the BSDF, for all the directions, so it is
// compiled once.
bool leave_surface(Spot spot, Scatterer s, float lift, vec3 absorption_behind) {
    if (HAS(ENVIRONMENT_MAP)) {
        Connection to_sky = connect_to_sky(spot, draw(D_SKY));
        if (may_aim_at_sky(s, to_sky.incoming))
            add_connection(to_sky);
    }
    if (WITH(EMITTERS) && !path.grounded)
        add_connection(connect_to_emitter(spot, draw(D_EMITTER)));
    Scattering next = scatter(s, draw(D_SCATTER));
    if (WITH(LIGHTS)) {
        float spill = passes_light(s.r) ? 1 : s.r.coat > 0 ? 0.05 : 0;
        vec2 place = draw(D_DISC);
        LightSample chosen = sample_light(spot.position, s.r.normal, spill, draw(D_LAMP), place);
        add_connection(connect_to_light(spot, s.r.normal, lift, chosen, place, TO_LIGHT));
        if (HAS(AREA_LIGHTS) && chosen.density > 0 && !next.passed)
            add_connection(connect_to_light(spot, s.r.normal, lift, aim_anew(chosen, spot.position, next.direction),
                                            place, INTO_LIGHT));
    }

    vec3 bsdf;
    float density;
    uint i = 0;
    do {
        bool connects = i < connection_count;
        uint at = min(i, MOST_CONNECTIONS - 1);
        vec3 direction = connects ? connections[at].incoming : next.direction;
        bool to_light = connects && connections[at].kind != TO_RADIANCE;
        bsdf = to_light || sides_agree(s, direction) ? reflectance(s.r, direction) * (1 / PI) : vec3(0);
        density = scatter_density(s, direction);
        if (connects)
            connections[at].light *= path.throughput * bsdf * weigh_connection(connections[at], density);
    } while (++i <= connection_count);

    bool crosses = dot(s.geometric_normal, next.direction) < 0;
    if (next.direction == vec3(0) || (!next.passed && !(density > 0)))
        return false;
    path.throughput *= next.passed ? s.through / s.passing : bsdf / density;
    path.ray = Ray(step_off(spot, next.direction), next.direction, 0, FARTHEST, NO_BULB);
    if (crosses)
        path.absorption = absorption_behind;
    if (next.passed && s.index == 1)
        return true; // a clear pane: shadow rays from the last scattering came this way too
    path.density = next.passed || !may_aim_at_sky(s, next.direction) ? 0 : density;
    path.direct = path.direct && crosses && (next.passed || s.thin > 0);
    path.from = spot.position;
    path.blur = max(path.blur, next.roughness);
    path.spread += 0.05 * next.roughness * next.roughness;
    path.bounces++;
    return true;
}

// Shades what the ray has found. False where the path ends.
bool take_step(bool hits) {
    if (WITH(GROUND) && path.grounded) {
        if (hits)
            ground_loss += dot(path.throughput * environment_blurred(path.ray.direction, 0), LUMINANCE) *
                frame.exposure * sky_share();
        return false;
    }
    Spot spot;
    cd_surface surface;
    Layers layers;
    float index = 0, lift = 0;
    vec3 absorption_behind = vec3(0);
    bool scatters;
    if (hits) {
        scatters = meet_surface(spot, surface, layers, index, lift, absorption_behind);
    } else {
        meet_sky();
        scatters = WITH(GROUND) && path.steps == 0 && meet_ground(spot, surface, layers);
    }
    if (!scatters)
        return false;
    Scatterer s = make_scatterer(surface, layers, -path.ray.direction, spot.geometric_normal, index);
    color.rgb += path.throughput * surface.emissive * (1 - s.r.coat);
    if (surface.roughness > SHARP || s.diffuse > 0.2 || path.steps > 3)
        guide(s.r.specular_albedo + (s.r.diffuse + s.r.diffuse_behind + s.r.transmitted) * s.r.entering + s.through,
              s.r.normal);
    return path.bounces < most_bounces && leave_surface(spot, s, lift, absorption_behind);
}

// Fog lies on what is seen, also in a mirror and through glass. As with the rasteriser, it dims no light on its way to
// a matte surface.
bool take_foggy_step(bool hits) {
    bool is_first = path.steps == 0;
    bool is_clear = is_first && !hits && frame.show_environment == 0 && frame.background.a == 0;
    Ray ray = path.ray;
    vec3 arriving = path.throughput;
    Spot spot;
    if (hits)
        load_triangle(payload.member, payload.triangle, payload.weights, spot);
    float reach = FOG.reach - (path.direct ? clamp(dot(ray.origin, ray.direction), 0, FOG.reach) : 0); // from the eye
    float depth = min(hits ? distance(spot.position, ray.origin) : ENDLESS, reach);
    vec4 veil = find_plain_veil(ray.origin, ray.direction, depth);
    float hidden = veil.a;
    veil *= is_clear || path.grounded ? 0 : path.direct ? 1 : fade(0.1, 0.4, path.blur);
    path.throughput *= 1 - veil.a;
    bool goes_on = take_step(hits);
    if (is_first && color.a == 0) { // it ended on something unlit, or on a plain background
        unlit *= 1 - veil.a;
        color.a = veil.a;
    }
    color.rgb += arriving * veil.rgb;
    if (WITH(SHAFTS) && veil.a > 0) {
        uint first = MOST_STEPS * DIMENSIONS + 3 * path.steps;
        Connection shaft = connect_in_fog(ray, hidden, draw_pair(first), draw_pair(first + 1), draw_pair(first + 2));
        shaft.light *= arriving * (veil.a / hidden);
        add_connection(shaft);
    }
    return goes_on;
}

// Russian roulette: a dim path survives only by chance, and is then weighted up. So does a long one, which in
// a white room would never dim.
bool survives() {
    float chance = min(max3(path.throughput) * (path.steps < 2 ? 1e30 : 4),
                       path.steps < 8 ? 1 : 0.95);
    path.throughput /= max(chance, 1e-30);
    return draw(D_ROULETTE).x < chance && ++path.steps < MOST_STEPS;
}

void cast_shadows() {
    FOR_EACH(i, 0, connection_count, {
        vec3 light = connections[i].light;
        bool punctual = connections[i].kind != TO_RADIANCE;
        if (max3(light) > 0) {
            draw_chance(path.steps * DIMENSIONS + D_SHADOW_CHANCE + i);
            vec3 arriving = light * trace_shadow(connections[i].ray, punctual ? FOR_PUNCTUAL_LIGHT : FOR_SKY_LIGHT);
            if (WITH(GROUND) && path.grounded && connections[i].kind != IN_FOG) {
                ground_loss += dot(light - arriving, LUMINANCE);
                ground_light += punctual ? dot(light, LUMINANCE) : 0;
            } else {
                color.rgb += arriving;
            }
        }
    })
}

void add_to_mean(uint image, ivec2 pixel, vec4 value) {
    if (path_index > 0) {
        vec4 before = imageLoad(cd_images_rgba32f[image], pixel);
        value = before + (value - before) / (path_index + 1);
    }
    imageStore(cd_images_rgba32f[image], pixel, value);
}

void follow_path() {
    bool goes_on;
    do {
        draw_chance(path.steps * DIMENSIONS + D_CHANCE);
        uint purpose = path.direct ? FOR_BACKGROUND : path.density == 0 && path.blur > 0.5 ? FOR_CAUSTIC : FOR_SURFACE;
        connection_count = 0;
        bool hits = trace_surface(path.ray, purpose, path.steps == 0, SKY_MISS);
        goes_on = WITH(FOG) ? take_foggy_step(hits) : take_step(hits);
        cast_shadows();
    } while (goes_on && survives());
    if (WITH(GROUND) && ground_loss > 0)
        color = mix(color, vec4(0, 0, 0, 1), ground_loss / max(ground_light, 1e-30));
}

// Enough to bring the variance over the squared mean down to a set level. Only earlier paths decide it, so the mean
// stays unbiased.
uint count_branches(vec2 moment) {
    const float LEVEL = 4, MOST = 6, FEWEST_PATHS = 16;
    return path_index < FEWEST_PATHS ? 1 : uint(clamp(moment.y / max(moment.x * moment.x, 1e-36) / LEVEL, 1, MOST));
}

// One NaN would stay for ever.
vec4 tame(vec4 value) {
    return dot(abs(value), vec4(1)) < 1e30 ? value : vec4(0, 0, 0, 1);
}

void main() {
    uvec2 pixel = BAND_PIXEL;
    vec2 before = path_index > 0 ? moments.at[PIXEL_INDEX(pixel)] : vec2(0), moment = vec2(0);
    uint branches = count_branches(before);
    mat4 sums = mat4(0);
    FOR_EACH(branch, 0, branches, {
        start_path(pixel, branch);
        follow_path();
        sums += mat4(tame(color), tame(unlit), tame(vec4(guide_albedo, 1)), tame(vec4(guide_normal, 1))) / branches;
        float luminance = min(dot(tame(color).rgb, LUMINANCE), 1e18);
        moment += vec2(luminance, luminance * luminance) / branches;
    })
    moments.at[PIXEL_INDEX(pixel)] = before + (moment - before) / (path_index + 1);
    add_to_mean(color_image, ivec2(pixel), sums[0]);
    if (HAS(UNLIT))
        add_to_mean(unlit_image, ivec2(pixel), sums[1]);
    if (WITH(GUIDES)) {
        add_to_mean(albedo_image, ivec2(pixel), sums[2]);
        add_to_mean(normal_image, ivec2(pixel), sums[3]);
    }
}
