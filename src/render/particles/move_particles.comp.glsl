// One thread for each particle of each view: moves it, lights it, and makes its sprite.
#version 460
#include "render/particles/common.glsl"

ARRAY(16) restrict readonly buffer Emissions { cd_emission_record at[]; };

layout(local_size_x = CD_PARTICLE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    SHADING_ARGUMENTS;
    Emitters emitters;
    Emissions emissions;
    Sprites sprites;
    WordsOut large;
    Surveys surveys;
    uint froxels;
    uint count, emission_count;
    vec2 shift;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"
#include "render/fog/veil.glsl"
#include "render/fog/air.glsl"
#include "render/particles/motion.glsl"

// It still lacks its colour. One that is smaller than a pixel is widened, and dimmed to keep its light.
cd_sprite make_sprite(Particle particle) {
    vec3 view = view_from_world(frame.camera, particle.position);
    float size = read_over_life(particle, 2).x * particle.scale, near = distance_from_depth(frame.camera, 1);
    float z = max(view.z, 1e-20), w = frame.camera.orthographic != 0 ? 1 : z;
    vec2 center = frame.camera.focal * view.xy / w;
    vec3 heading = view_from_world(frame.camera, particle.velocity) * EMITTER.stretch;
    vec2 streak = (frame.camera.focal * heading.xy - center * (frame.camera.orthographic != 0 ? 0 : heading.z)) / w;
    float radius = size / (2 * pixel_width(z)), half_width = max(radius, 1), drawn_out = length(streak) / 2;
    vec2 axis = drawn_out > 1e-6 ? streak / (2 * drawn_out) : vec2(cos(particle.angle), sin(particle.angle));
    float alpha =
        read_over_life(particle, 1).x * (radius / half_width) * (radius + drawn_out) / (half_width + drawn_out);
    if (frame.camera.orthographic == 0) // it fades before it would fill the picture and vanish
        alpha *= smoothstep(0, 1, (z - near) / max(size, 1e-20));
    bool within = z > near &&
        (frame.camera.far_depth == 0 || z < distance_from_depth(frame.camera, frame.camera.far_depth));
    bool shows = within && particle.life < 1 && (EMITTER.layers & frame.layer_mask) != 0 &&
        abs(center.x) + abs(center.y) + half_width + drawn_out < 1e12;
    return cd_sprite(center + frame.camera.center + shift, axis * (half_width + drawn_out), vec3(0), shows ? alpha : 0,
                     half_width, z, max(EMITTER.softness > 0 ? EMITTER.softness : size / 2, 1e-20), particle.emitter);
}

// A lit particle takes half of the light that a surface would which faced each lamp, and the mean of the light around.
vec3 find_illumination(Particle particle, cd_sprite sprite, vec2 pixel) {
    Point point = find_point_at(uvec2(pixel), sprite.z, false);
    point.position = particle.position;
    vec3 sky = (environment_irradiance(point.view) + environment_irradiance(vec3(0, 1, 0))) / 2;
    if (!HAS(SUN) && frame.sun.radius > 0) { // gather_light has it, so it must not count twice
        float facing = max(dot(point.view, find_sun()), 0) + max(find_sun().y, 0);
        sky = max(sky - sun_irradiance() * (facing / (2 * PI)), 0);
    }
    return 2 * gather_light(point, 0, sprite.half_width * pixel_width(sprite.z)) +
        apply_indirect_light(find_indirect_light(point), sky);
}

vec3 find_color(Particle particle, cd_sprite sprite) {
    vec2 pixel = clamp(sprite.center, vec2(0), vec2(frame.width, frame.height) - 1);
    bool is_lit = WITH_LIT && EMITTER.is_lit != 0;
    vec3 color = read_over_life(particle, 0) * frame.exposure;
    if (is_lit)
        color *= find_illumination(particle, sprite, pixel);
    if (FOG.density > 0) {
        vec4 veil = find_veil(pixel, sprite.z);
        color = color * (1 - veil.a) + veil.rgb * float(is_lit);
    }
    return max3(color) < 1e15 ? color : vec3(0);
}

// Adds a subgroup's terms to the bound on a kind of sum.
void add_to_bound(uint kind, float term) {
    float sum = subgroupAdd(term);
    int octave = clamp(int(floatBitsToUint(sum) >> 23) - 126 + CD_SUM_OCTAVES / 2, 0, CD_SUM_OCTAVES - 1);
    if (subgroupElect() && sum > 0)
        atomicAdd(SURVEY.octaves[kind * CD_SUM_OCTAVES + octave], 1);
}

void survey(cd_sprite sprite, bool is_lit) {
    add_to_bound(CD_SUM_ADDITIVE, is_lit ? 0 : max3(sprite.color) * sprite.alpha);
    if (!WITH_LIT)
        return;
    add_to_bound(CD_SUM_LIT, is_lit ? max3(sprite.color) * sprite.alpha : 0);
    add_to_bound(CD_SUM_DEPTH, is_lit ? find_optical_depth(sprite.alpha) : 0);
    uvec2 extremes = subgroupMax(is_lit && sprite.alpha > 0 ? floatBitsToUint(vec2(1 / sprite.z, sprite.z)) : uvec2(0));
    if (subgroupElect() && (extremes.x > SURVEY.nearness || extremes.y > SURVEY.farthest)) {
        atomicMax(SURVEY.nearness, extremes.x);
        atomicMax(SURVEY.farthest, extremes.y);
    }
}

void list_large(uint slot, bool is_large) {
    uvec4 ballot = subgroupBallot(is_large);
    uint first = 0;
    if (subgroupElect() && ballot != uvec4(0))
        first = atomicAdd(SURVEY.large_count, subgroupBallotBitCount(ballot));
    first = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(ballot);
    if (is_large)
        large.at[view_index * count + first] = slot;
}

void main() {
    ENTER_LAYER_VIEW;
    uint slot = THREAD_INDEX;
    Particle particle = find_particle(min(slot, count - 1));
    cd_sprite sprite = make_sprite(particle);
    bool is_round = EMITTER.picture.size == 0;
    uint pixels = slot < count && sprite.alpha > 0 ?
        count_pixels(find_sprite_bounds(sprite, is_round, uvec2(frame.width, frame.height))) : 0;
    sprite.alpha = pixels > 0 ? sprite.alpha : 0;
    if (pixels > 0)
        sprite.color = find_color(particle, sprite);
    if (slot < count)
        sprites.at[view_index * count + slot] = sprite;
    survey(sprite, WITH_LIT && EMITTER.is_lit != 0);
    list_large(slot, pixels > SMALL_SPRITE);
}
