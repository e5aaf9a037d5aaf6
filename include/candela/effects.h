/* The built-in components for fog and particles. */
#ifndef CANDELA_EFFECTS_H
#define CANDELA_EFFECTS_H

#include <candela/component.h>

/* Fog passes exp(-density * distance) of what lies behind it, and fills the rest with its colour. It covers every
 * surface and the background, unless that is transparent. A world uses its first enabled fog. */
typedef struct cd_fog {
    cd_color color; /* its own radiance, which is exposed and tone mapped; a bluish grey in the defaults */
    float density;  /* per metre; 0.02 by default */
    /* The density at a height y is density * exp(-falloff * (y - height)). A falloff of 0 makes it the same everywhere.
     */
    float falloff;
    double height;
    float reach; /* it ends this far from the camera, so that the sky still shows; 0 for no end */

    bool volumetric;  /* it also scatters the lights and the environment's sun, so that shadows cut shafts into it */
    cd_color albedo;  /* the share of that light which it scatters; white by default */
    float anisotropy; /* Henyey and Greenstein's g: 0 scatters evenly, and towards 1 more and more forwards */
    float range;      /* how far from the camera shafts are drawn; 0 follows the scene and the density, up to 64 m */
} cd_fog;

CD_API const cd_component_type cd_fog_type;
CD_API cd_fog cd_fog_defaults(void);

typedef enum cd_emitter_shape {
    CD_EMITTER_POINT,
    CD_EMITTER_SPHERE, /* anywhere within the ellipsoid that `extent` holds */
    CD_EMITTER_BOX,
    CD_EMITTER_DISC, /* within the ellipse in its XZ plane */
} cd_emitter_shape;

typedef enum cd_particle_shading {
    CD_PARTICLES_ADDITIVE, /* they give light and hide nothing, as sparks and flames do */
    CD_PARTICLES_LIT,      /* they take light and hide what is behind them, as smoke and snow do */
} cd_particle_shading;

#define CD_MAX_PARTICLES 16777216 /* that one emitter has alive at a time */
#define CD_MAX_PARTICLE_KEYS 8

/* Emits particles about its object's +Y: sprites that face the camera, and that the GPU moves and draws. They show in
 * the colour and the radiance alone. One seed gives the same particles at any frame rate. */
typedef struct cd_particles {
    float rate;           /* particles a second; 50 by default */
    uint32_t burst;       /* particles at once, at time 0 */
    float burst_interval; /* seconds after which the burst repeats; 0 for never */
    float duration;       /* seconds after which it emits no more; 0 for no end */
    bool prewarm;         /* it starts as if it had always been emitting */
    uint32_t seed;

    cd_emitter_shape shape;
    cd_vec3 extent; /* the shape's size; 1 m by default */
    float speed;    /* at birth; 1 m/s in the defaults */
    float spread;   /* the greatest angle from +Y at birth, in radians; pi takes all directions */
    float lifetime; /* 2 s by default */
    /* From 0 to 1: the share by which each particle's speed, lifetime and size may fall short of those given. */
    float variation;
    bool local; /* they move with the object, where they would stay behind in the world */

    cd_vec3 gravity;  /* an acceleration, in world space */
    float drag;       /* per second: how quickly they take on the wind's velocity */
    cd_vec3 wind;     /* in world space */
    float turbulence; /* how far they wander from their path, in metres */

    cd_particle_shading shading;
    cd_color color; /* the radiance of additive ones, and the albedo of lit ones; white by default */
    float size;     /* the width; 0.1 m by default */
    /* Each has up to CD_MAX_PARTICLE_KEYS factors, evenly spaced from birth to death. The first is of cd_color, and the
     * others of float. An empty list changes nothing, except that an empty alpha fades from 1 to 0. */
    cd_list color_over_life, alpha_over_life, size_over_life;
    cd_texture texture; /* multiplies colour and alpha; zero for a soft disc */
    float spin;         /* the fastest that one turns, in radians a second; above 0, each starts at a random angle */
    float stretch;      /* each is drawn out along the way that it moves in so many seconds */
    float softness;     /* they fade over this distance in front of an opaque surface; 0 takes half their size */

    /* The seconds for which it has run. After you set it, the particles are those that the emitter would have by then,
     * had it always stood where it is now. */
    double time;
} cd_particles;

CD_API const cd_component_type cd_particles_type;
CD_API cd_particles cd_particles_defaults(void);
/* Emits that many more particles now. A scene file does not keep them. */
CD_API bool cd_particles_emit(cd_world *world, cd_component particles, uint32_t count, cd_error *error);

#endif
