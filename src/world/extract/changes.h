/* The list of changes is all that passes from a world to the renderer: whatever differs from the previous list. It
 * holds its own references and no pointer into the world, so another thread can use it while the world goes on. Each
 * kind of item is identified by a small, dense slot, and slots are reused. A slot appears at most once in a list, with
 * its new state. After a whole list is applied, nothing refers to a vacant slot. */
#ifndef CD_WORLD_EXTRACT_CHANGES_H
#define CD_WORLD_EXTRACT_CHANGES_H

#include "asset/lod.h"
#include "asset/material_shader.h"
#include "asset/model.h"

#include <candela/builtin.h>
#include <candela/effects.h>

typedef struct cd_geometry_change {
    uint32_t slot;
    const cd_geometry *geometry; /* NULL vacates the slot; instances of a replaced one stand in the list too */
    const cd_lod *lod;           /* or NULL */
} cd_geometry_change;

typedef struct cd_texture_change {
    uint32_t slot;
    const cd_pixels *pixels; /* NULL vacates the slot */
} cd_texture_change;

typedef struct cd_material_change {
    uint32_t slot;
    bool vacant;
    cd_material_desc desc;            /* its texture handles mean nothing here */
    uint32_t textures[CD_MAP_COUNT];  /* slots, or CD_NONE */
    const cd_material_shader *shader; /* or NULL */
} cd_material_change;

/* One geometry of one visible object. Where surfaces coincide, the higher slot is seen. */
typedef struct cd_instance_change {
    uint32_t slot;
    uint32_t geometry; /* CD_NONE vacates the slot */
    uint32_t material;
    uint64_t object;     /* the handle; its slot + 1 is the id output */
    cd_matrix transform; /* object to world; the renderer adds the geometry's origin */
    bool no_shadows;
    uint32_t layers; /* never 0 */
} cd_instance_change;

/* Goes with each changed instance that has a tint. One without it has none. */
typedef struct cd_tint_change {
    uint32_t instance;
    cd_tint tint;
} cd_tint_change;

/* The shape of an instance whose geometry has joints or morph targets. It holds until the next one, or until the
 * instance is vacated or gets another geometry. An instance with none is drawn undeformed. */
typedef struct cd_pose_change {
    uint32_t instance;
    uint32_t first_joint, joint_count;   /* in `joints`: 0 for no skin, else at least the geometry's count */
    uint32_t first_weight, weight_count; /* in `weights`: 0, or the geometry's morph count */
    cd_box bounds;                       /* around the posed vertices, in the space of the geometry's positions */
} cd_pose_change;

/* From bind space to the instance's own, row by row. */
typedef struct cd_joint {
    float m[3][4];
} cd_joint;

typedef struct cd_light_change {
    uint32_t slot;
    bool vacant;
    cd_light light;
    cd_vec3 position;
    cd_vec3 direction; /* a unit vector, the way it shines */
    cd_vec3 right;     /* a unit vector across that, along a rectangle's width */
} cd_light_change;

/* An emitter of particles, as it is now. */
typedef struct cd_emitter {
    cd_particles fields;      /* its lists and its handle mean nothing here */
    const cd_pixels *texture; /* or NULL */
    uint32_t layers;
    uint32_t key_counts[3]; /* each is at least 1 */
    cd_color colors[CD_MAX_PARTICLE_KEYS];
    float alphas[CD_MAX_PARTICLE_KEYS], sizes[CD_MAX_PARTICLE_KEYS];
} cd_emitter;

/* Particles that one emitter gave at even intervals, while it moved evenly. */
typedef struct cd_emission {
    uint32_t emitter;
    uint32_t first, count; /* the number of the first, from which its random values come */
    double age, interval;  /* of the first; each next one is younger by the interval */
    cd_matrix poses[2];    /* of the emitter, for the first and for the last */
} cd_emission;

typedef struct cd_object_labels {
    uint32_t instance, label;
} cd_object_labels;

/* What the instance and class outputs show of each object, by its id. */
typedef struct cd_label_table {
    cd_shared shared;
    size_t count;
    cd_object_labels items[];
} cd_label_table;

typedef struct cd_changes {
    bool reset; /* vacate every slot first: the list holds the whole world */
    CD_ARRAY(cd_geometry_change) geometries;
    CD_ARRAY(cd_texture_change) textures;
    CD_ARRAY(cd_material_change) materials;
    CD_ARRAY(cd_instance_change) instances; /* uploads are fewest in the order of slots */
    CD_ARRAY(cd_pose_change) poses;
    CD_ARRAY(cd_joint) joints;
    CD_ARRAY(float) weights;
    CD_ARRAY(cd_light_change) lights;
    CD_ARRAY(cd_tint_change) tints;
    /* Every list holds all of these two, changed or not. */
    CD_ARRAY(cd_emitter) emitters;
    CD_ARRAY(cd_emission) emissions;
    /* A list holds these two only where its picture's outputs need them, and then whole. */
    const cd_label_table *labels;
    CD_ARRAY(cd_joint) nocs; /* for each slot, from the instance's own space to NOCS */
} cd_changes;

/* The environment light. A zeroed struct gives no light. */
typedef struct cd_surroundings {
    const cd_pixels *map; /* equirectangular and float; NULL for an even radiance */
    cd_color radiance;    /* multiplies the map */
    float rotation;       /* about +Y, in radians */
} cd_surroundings;

#endif
