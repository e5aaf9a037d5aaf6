/* Asking a world what is where: ray casts, sweeps and overlaps, a character controller, and triggers. They run on the
 * CPU and need no device. They meet both sides of the triangles of every visible mesh that has loaded, as it is posed
 * now. Points, lines, text and the holes of alpha masks play no part. */
#ifndef CANDELA_COLLISION_H
#define CANDELA_COLLISION_H

#include <candela/component.h>

/* All the points within `radius` of the segment from `a` to `b`. It is a sphere where the two are the same. */
typedef struct cd_capsule {
    cd_vec3 a, b;
    double radius;
} cd_capsule;

/* What a query may meet. A zeroed filter, or NULL, takes everything. */
typedef struct cd_cast_filter {
    double max_distance; /* of a cast or a sweep, in metres; 0 for no limit */
    uint32_t layer_mask; /* bit n takes the objects of layer n; 0 takes all layers */
    cd_object ignore;    /* this object and its descendants are left out */
} cd_cast_filter;

/* Everything is in world space. After a miss, all of it is zero. */
typedef struct cd_cast_hit {
    cd_object object; /* the one that has the mesh renderer */
    cd_vec3 point;    /* on the triangle */
    /* Of unit length. For a ray it is the triangle's, on its front side. For a sweep it points from `point` into the
     * shape, so it differs from the triangle's where the shape meets an edge. */
    cd_vec3 normal;
    double distance; /* that the ray or the shape has travelled, in metres */
    float uv[2];     /* of the mesh's first set, or 0 */
    uint32_t part;   /* of the mesh */
    bool back;       /* it met the triangle's back */
} cd_cast_hit;

/* Each finds the nearest hit. A miss is no failure: it returns true, and `hit->object` is CD_NO_OBJECT. A direction may
 * have any length but zero. */
CD_API bool cd_world_cast_ray(cd_world *world, cd_ray ray, const cd_cast_filter *filter, cd_cast_hit *hit,
                              cd_error *error);
CD_API bool cd_world_cast_rays(cd_world *world, const cd_ray *rays, size_t count, const cd_cast_filter *filter,
                               cd_cast_hit *hits, cd_error *error);
/* A shape that already overlaps a triangle hits it at a distance of 0, unless it moves away from it. */
CD_API bool cd_world_sweep_sphere(cd_world *world, cd_ray ray, double radius, const cd_cast_filter *filter,
                                  cd_cast_hit *hit, cd_error *error);
CD_API bool cd_world_sweep_capsule(cd_world *world, cd_capsule capsule, cd_vec3 direction, const cd_cast_filter *filter,
                                   cd_cast_hit *hit, cd_error *error);

/* Each lists the objects that have a triangle in the shape. `found` gets a list of cd_object, in the order of their
 * numbers, which is valid until the world's next overlap query. A shape that lies wholly inside a mesh does not find
 * it.
 */
CD_API bool cd_world_overlap_capsule(cd_world *world, cd_capsule capsule, const cd_cast_filter *filter, cd_list *found,
                                     cd_error *error);
/* The box is given in the space of `pose`, or of the world if that is NULL. The pose must not flatten it. */
CD_API bool cd_world_overlap_box(cd_world *world, cd_box box, const cd_matrix *pose, const cd_cast_filter *filter,
                                 cd_list *found, cd_error *error);

/* A character controller: an upright capsule whose lowest point is its object's position. It ignores the object's
 * rotation and scale, and the meshes at and below the object. It has no gravity of its own. */
typedef struct cd_character {
    double radius, height; /* 0.3 and 1.8 m by default */
    double step_height;    /* of the highest step that it climbs; 0.3 m by default */
    double max_slope;      /* of the steepest ground that it stands on, in radians; 45 degrees by default */
    uint32_t layer_mask;   /* the layers that stop it; 0 for all */

    /* What its last move found. */
    bool grounded, hit_wall, hit_ceiling;
    cd_object ground; /* that it stands on */
    cd_vec3 ground_normal;
} cd_character;

CD_API const cd_component_type cd_character_type;
CD_API cd_character cd_character_defaults(void);
/* Moves it by up to `displacement`, in world space. It slides along walls, climbs steps and slopes, and keeps to the
 * ground on the way down them. Whatever has moved into it first pushes it out. */
CD_API bool cd_character_move(cd_world *world, cd_component character, cd_vec3 displacement, cd_error *error);

typedef enum cd_trigger_shape {
    CD_TRIGGER_BOX,
    CD_TRIGGER_SPHERE,
} cd_trigger_shape;

/* A volume about its object that stops nothing, and notices what enters and leaves it. It is checked after each fixed
 * step and each update. The components of both objects then get `trigger_enter` or `trigger_leave`. */
typedef struct cd_trigger {
    cd_trigger_shape shape;
    cd_vec3 size;        /* of a box, before the object's scale; 1 m by default */
    double radius;       /* of a sphere, which the object's largest scale multiplies; 0.5 m by default */
    uint32_t layer_mask; /* the layers that it notices; 0 for all */
    bool meshes;         /* it notices meshes too, and not only characters */
} cd_trigger;

CD_API const cd_component_type cd_trigger_type;
CD_API cd_trigger cd_trigger_defaults(void);

#endif
