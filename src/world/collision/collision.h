/* What a world keeps for its queries: a collider for each visible part of a mesh, and a BVH over those. */
#ifndef CD_WORLD_COLLISION_COLLISION_H
#define CD_WORLD_COLLISION_COLLISION_H

#include "world/collision/shapes.h"
#include "world/collision/trees.h"
#include "world/extract/changes.h"
#include "world/world.h"

typedef struct cd_collider {
    cd_matrix to_local; /* from the world, less `position`, to the space of its tree */
    cd_vec3 position;
    uint32_t layers; /* 0 for a vacant one */
    uint32_t leaf;   /* twice its node in the world's tree, plus its side there; or CD_NONE while it is loose */
    cd_mesh_tree *tree;
    cd_matrix to_world; /* with no translation */
    cd_node *node;
    cd_object object; /* the node's handle, so that a hit need not fetch the node */
    uint32_t instance, part;
    bool mirrored;
    cd_box bounds;
    uint64_t renderer;
    uint32_t next; /* of the same node, or CD_NONE */
} cd_collider;

/* Something that is in a trigger. */
typedef struct cd_visit {
    uint64_t trigger; /* the component */
    cd_object object, other;
} cd_visit;

typedef CD_ARRAY(cd_object) cd_objects;
typedef CD_ARRAY(cd_visit) cd_visits;

typedef struct cd_collision {
    CD_ARRAY(cd_collider) colliders;
    CD_ARRAY(uint32_t) vacant;
    CD_ARRAY(uint32_t) firsts; /* for each node's slot: its first collider + 1, or 0 */
    cd_lookup trees;           /* from a topology's id to the tree that its rigid instances share */

    cd_bvh tree;
    cd_vec3 origin;           /* of the tree's floats */
    CD_ARRAY(uint32_t) loose; /* colliders that have come since it was built; a query tries each */
    double area, built_area;  /* of all its boxes, now and then */
    size_t emptied;           /* of its leaves */
    cd_changes pose;          /* scratch */

    cd_objects found; /* by the last overlap query */
    cd_visits visits; /* sorted */
} cd_collision;

/* colliders.c */

/* Brings the colliders and their tree in line with the world. */
cd_collision *cd_collision_refresh(cd_world *world, cd_error *error);
/* Poses and fits a collider's tree. False where memory runs out. */
bool cd_collider_fit(cd_world *world, const cd_collider *collider);
void cd_collision_destroy(cd_collision *all);

/* queries.c. These need a fresh cd_collision, and are false where memory runs out. */

/* As cd_cast_filter. */
typedef struct cd_sieve {
    uint32_t layer_mask;
    const cd_node *ignore;
} cd_sieve;

typedef struct cd_contact {
    cd_cast_hit hit;
    cd_vec3 face_normal;
} cd_contact;

/* `direction` has unit length. With no radius and no length, the capsule is a ray's origin. */
bool cd_collision_sweep(cd_world *world, cd_capsule capsule, cd_vec3 direction, double limit, cd_sieve sieve,
                        cd_contact *contact);
/* The triangle that reaches farthest into a capsule. The hit's distance is how far. */
bool cd_collision_find_deepest(cd_world *world, cd_capsule capsule, cd_sieve sieve, cd_contact *contact);
/* Each fills a list, in the order of the objects' numbers. */
bool cd_collision_overlap_capsule(cd_world *world, cd_capsule capsule, cd_sieve sieve, cd_objects *found);
bool cd_collision_overlap_box(cd_world *world, cd_box box, const cd_matrix *pose, cd_sieve sieve, cd_objects *found);

/* character.c */

cd_capsule cd_character_get_capsule(const cd_character *character, cd_vec3 feet);

/* triggers.c: posts a notice for each that has entered or left one. */

bool cd_triggers_check(cd_world *world, cd_error *error);

#endif
