// Where a particle is, from its number and its age. Every force has a closed form, so nothing is kept between frames,
// and the frame rate plays no part. Needs `emitters`, `emissions`, `emission_count` and camera.glsl.
#include "render/ray_tracing/hash.glsl"

#define EMITTER emitters.at[particle.emitter]

struct Particle {
    uint emitter;
    float life; // from 0 at birth to 1 at death
    vec3 position, velocity;
    float scale, angle;
};

uint random_state;

float draw() {
    random_state = hash(random_state + 0x9e3779b9u);
    return (random_state >> 8) * exp2(-24);
}

vec3 draw_three() {
    float x = draw(), y = draw();
    return vec3(x, y, draw());
}

// Evenly over the directions within an angle of +Y.
vec3 draw_direction(float spread) {
    float sine = sin(spread / 2), drop = 2 * sine * sine * draw(), turn = 2 * PI * draw();
    return vec3(vec2(cos(turn), sin(turn)) * sqrt(max(drop * (2 - drop), 0)), 1 - drop).xzy;
}

// Within a shape of size 1. It draws as many numbers for each shape.
vec3 draw_place(uint shape) {
    const uint SPHERE = 1, BOX = 2, DISC = 3; // as cd_emitter_shape
    vec3 cube = draw_three(), direction = draw_direction(PI);
    return shape == SPHERE ? direction * (0.5 * pow(max(cube.x, 1e-9), 1.0 / 3)) : shape == BOX ? cube - 0.5 :
        shape == DISC ? vec3(cos(2 * PI * cube.y), 0, sin(2 * PI * cube.y)) * (0.5 * sqrt(cube.x)) : vec3(0);
}

uint find_emission(uint slot) {
    uint low = 0, span = emission_count;
    do {
        uint middle = low + span / 2;
        low = emissions.at[middle].first_slot <= slot ? middle : low;
        span -= span / 2;
    } while (span > 1);
    return low;
}

// Drag is linear: the velocity nears the wind's, plus gravity over the drag.
void apply_forces(inout Particle particle, float age) {
    float decay = EMITTER.drag * age, kept = exp(-min(decay, 80));
    float pulled = decay < 0.1 ? 0.5 - decay * (1.0 / 6 - decay / 24) : (decay - 1 + kept) / (decay * decay);
    float coasted = decay < 0.1 ? 1 - decay * pulled : (1 - kept) / decay;
    vec3 own = particle.velocity - EMITTER.wind;
    particle.position += (EMITTER.wind + own * coasted + EMITTER.gravity * (age * pulled)) * age;
    particle.velocity = EMITTER.wind + own * kept + EMITTER.gravity * (age * coasted);
    vec3 rates = 1.5 + 3 * draw_three(), phases = 2 * PI * draw_three();
    particle.position += (sin(rates * age + phases) - sin(phases)) * (EMITTER.turbulence / 2);
    particle.velocity += cos(rates * age + phases) * rates * (EMITTER.turbulence / 2);
}

Particle find_particle(uint slot) {
    cd_emission_record emission = emissions.at[find_emission(slot)];
    uint index = slot - emission.first_slot;
    Particle particle;
    particle.emitter = emission.emitter;
    random_state = hash(emission.first + index) ^ hash(~EMITTER.seed);
    float age = max(emission.age - index * emission.interval, 0), along = index / float(max(emission.count - 1, 1));
    mat3 axes = mat3(mix(emission.axes[0], emission.axes[3], along), mix(emission.axes[1], emission.axes[4], along),
                     mix(emission.axes[2], emission.axes[5], along));
    vec3 factors = 1 - EMITTER.variation * draw_three();
    particle.life = age / max(EMITTER.lifetime * factors.x, 1e-30);
    particle.scale = factors.y;
    particle.position = relative_to_eye(frame.camera, emission.position_high, emission.position_low) +
        emission.moved * along + axes * (EMITTER.extent * draw_place(EMITTER.shape));
    axes = mat3(normalize_or(axes[0], vec3(1, 0, 0)), normalize_or(axes[1], vec3(0, 1, 0)),
                normalize_or(axes[2], vec3(0, 0, 1)));
    particle.velocity = axes * draw_direction(EMITTER.spread) * (EMITTER.speed * factors.z);
    particle.angle = 2 * PI * draw() * sign(EMITTER.spin);
    particle.angle += (2 * draw() - 1) * EMITTER.spin * age;
    apply_forces(particle, age);
    return particle;
}

// `which` is 0 for the colour, 1 for the alpha and 2 for the size.
vec3 read_over_life(Particle particle, uint which) {
    uint last = EMITTER.key_counts[which] - 1;
    float place = min(particle.life, 1) * last;
    uint key = which * CD_PARTICLE_KEYS + uint(place);
    return mix(EMITTER.keys[key].xyz, EMITTER.keys[min(key + 1, which * CD_PARTICLE_KEYS + last)].xyz, fract(place));
}
