/* What the particles' C and GLSL share. */
#ifndef CD_RENDER_PARTICLES_RECORDS_H
#define CD_RENDER_PARTICLES_RECORDS_H

#include "render/records.h"

#define CD_PARTICLE_GROUP 64
#define CD_PARTICLE_KEYS 8 /* as CD_MAX_PARTICLE_KEYS */

/* As cd_particles. */
CD_STRUCT(cd_emitter_record) {
    cd_float3 extent;
    uint32_t shape;
    cd_float3 gravity;
    float drag;
    cd_float3 wind;
    float turbulence;
    float speed, spread, lifetime, variation;
    float spin, stretch, softness;
    uint32_t seed, layers, is_lit;
    cd_texture_record picture;
    uint32_t key_counts[3];
    uint32_t unused[2];
    cd_float4 keys[3 * CD_PARTICLE_KEYS]; /* of the colour, the alpha and the size, with the emitter's own factors */
};

/* As cd_emission. */
CD_STRUCT(cd_emission_record) {
    uint32_t first_slot; /* among all the scene's particles */
    uint32_t emitter, first, count;
    float age, interval;
    cd_float3 position_high, position_low; /* of the emitter, for the first */
    cd_float3 moved;                       /* by the last */
    cd_float3 axes[6];                     /* for the first, and for the last */
    float unused[3];
};

/* A particle as one view sees it. */
CD_STRUCT(cd_sprite) {
    cd_float2 center; /* in pixels */
    cd_float2 axis;   /* half its length */
    cd_float3 color;  /* exposed */
    float alpha;      /* 0 where it is not seen */
    float half_width, z, softness;
    uint32_t emitter;
};

/* Sprites are added up in fixed point, so that the order does not matter. Each kind of sum has its own scale, which
 * follows from a bound on it. */
#define CD_SUM_ADDITIVE 0
#define CD_SUM_LIT 1
#define CD_SUM_DEPTH 2 /* optical depth */
#define CD_SUM_KINDS 3
#define CD_SUM_OCTAVES 128

/* What is known of all the sprites of a view. */
CD_STRUCT(cd_sprite_survey) {
    float scales[CD_SUM_KINDS];
    uint32_t large_count;
    uint32_t nearness, farthest; /* the greatest bits of 1 / z and of z, among the lit ones */
    uint32_t unused[2];
    uint32_t octaves[CD_SUM_KINDS * CD_SUM_OCTAVES]; /* how many of a bound's terms reach each power of two */
};

/* The planes of a layer, each with a word for every pixel. Without lit particles, it has only the first three. */
#define CD_PLANE_ADDITIVE 0
#define CD_PLANE_LIT 3     /* a weighted sum of colours, and the sum of its weights */
#define CD_PLANE_MOMENTS 7 /* the optical depth, and that times the distance and its square */
#define CD_PLANE_COUNT 10

#endif
