/* The mirror is the world's record of what the renderer holds: the slot of each geometry, texture, material, instance
 * and light. Comparing the world with it gives the list of changes. */
#ifndef CD_WORLD_EXTRACT_MIRROR_H
#define CD_WORLD_EXTRACT_MIRROR_H

#include "world/extract/changes.h"
#include "world/world.h"

/* A slot that stands for shared content, for as long as anything uses it. */
typedef struct cd_binding {
    uint64_t key; /* an asset, or a geometry's address */
    uint32_t uses;
    const void *content;             /* NULL for a texture that is not ready, and for the default material */
    uint32_t textures[CD_MAP_COUNT]; /* of a material: its textures' slots */
    cd_box *pose_boxes;              /* of a geometry, once it has been posed; see pose.c */
    double *joint_weights;           /* of a posed geometry: each joint's weight, summed over the vertices */
    const cd_lod *lod;               /* of a geometry, once a picture has asked for LOD */
    bool has_siblings;               /* a geometry that is one of several in a mesh */
} cd_binding;

typedef struct cd_bindings {
    cd_pool slots;
    cd_lookup by_key; /* to handles in `slots` */
    cd_marks changed, unused;
} cd_bindings;

/* One part of one mesh renderer. It keeps its slot while it is hidden, so showing it again uploads no geometry. */
typedef struct cd_instance {
    uint32_t geometry, material;
    uint32_t next;   /* of the same renderer, or CD_NONE */
    bool shown;      /* the renderer has it */
    bool deformable; /* its geometry has joints or morph targets */
    bool no_shadows; /* copied from its mesh renderer, so that a move reads no component data */
} cd_instance;

typedef struct cd_lod_batch cd_lod_batch;

typedef struct cd_mirror {
    cd_bindings geometries, textures, materials;
    cd_pool instances, lights; /* a light is a bool: whether it is shown */
    cd_marks hidden_instances, hidden_lights;
    CD_ARRAY(uint64_t) skins; /* skinned mesh renderers, among them some that are destroyed */
    cd_lookup skin_set;
    size_t incomplete; /* meshes and textures that are used, but not ready */
    uint64_t asset_revision;
    cd_lod_batch *lod_batch; /* under way, or NULL */
    bool lacks_lod;          /* geometries have come since the last batch began */
    bool rebind_all;         /* a refresh failed half-way */
    bool in_step;            /* the renderer has had every list so far */
} cd_mirror;

/* NULL for a vacant slot. */
static inline void *cd_slot_get(const cd_pool *pool, uint32_t slot) {
    return cd_pool_get(pool, cd_pool_handle(pool, slot));
}

/* mirror.c */

cd_mirror *cd_mirror_create(void);
void cd_mirror_destroy(cd_mirror *mirror);
void cd_mirror_forget(cd_world *world, cd_component_record *component);
/* Brings the slots in line with the components and the assets. */
bool cd_mirror_refresh(cd_world *world, cd_error *error);
/* Like cd_mirror_refresh, but first waits for every asset that the world shows, and fails if one of those loads does.
 */
bool cd_mirror_complete(cd_world *world, cd_error *error);

/* lod.c */

/* Starts building the levels of detail that are missing, and puts those that are ready into the next list. */
bool cd_mirror_add_lod(cd_world *world, cd_jobs *jobs, bool waits, cd_error *error);
/* Cancels what is being built. */
void cd_mirror_drop_batch(cd_mirror *mirror);

/* changes.c */

/* Fills an empty list with what has changed since the last, which the renderer must have applied. */
bool cd_world_collect(cd_world *world, cd_changes *changes, cd_error *error);
/* Adds the nodes of the skins whose joints are among the marks, since a skin moves with its joints wherever they are.
 */
void cd_mirror_mark_skins(cd_world *world, cd_marks *marks);
/* Fills an empty list with every visible instance and its assets, once those have loaded, but with no LOD and no
 * vacancy. The next list of changes still holds all that has changed. */
bool cd_world_copy_surfaces(cd_world *world, cd_changes *changes, cd_error *error);
/* Makes the next list a reset. */
void cd_world_resend(cd_world *world);
/* Empties a list, and keeps a fitting amount of its memory. */
void cd_changes_clear(cd_changes *changes);
void cd_changes_free(cd_changes *changes);

/* labels.c */

/* Adds to a list that has just been collected what these CD_OUTPUT_BITs need. */
bool cd_world_collect_labels(cd_world *world, uint32_t outputs, cd_changes *changes, cd_error *error);

/* parts.c */

/* One geometry of a labelled object, as it is posed. */
typedef struct cd_part {
    uint32_t slot;
    const cd_geometry *geometry;
    cd_matrix transform; /* from the space of cd_pose_place_vertex to that of the object's rigid pose */
    cd_pose_change pose;
    const cd_changes *joints; /* which `pose` refers to */
} cd_part;

/* Calls `visit` with each visible part of the instance `top` in the layers of a mask, until it returns false. The
 * mirror must be fresh. False also where memory runs out. */
bool cd_node_visit_parts(cd_world *world, cd_node *top, uint32_t layer_mask,
                         bool (*visit)(void *user, const cd_part *part), void *user);
/* The exact box around those parts, in the space of its rigid pose. */
bool cd_node_bound_parts(cd_world *world, cd_node *top, uint32_t layer_mask, cd_box *box);

/* pose.c */

/* Appends an instance's joints and weights to a list, and gives its pose and its transform. */
bool cd_pose_compute(cd_world *world, const cd_component_record *renderer, uint32_t instance, cd_changes *changes,
                     cd_pose_change *pose, cd_matrix *transform);
/* Where a vertex goes, in the instance's space. */
cd_vec3 cd_pose_place_vertex(const cd_geometry *geometry, uint32_t vertex, const cd_changes *changes,
                             const cd_pose_change *pose);

/* bounds.c */

/* For each direction, the largest dot product with a visible point at or below `top`, in the layers of a mask (0 for
 * all); -INFINITY where there is none. Stray points are left out, as framing needs. The last two answers for the whole
 * world are kept until something changes. */
bool cd_world_measure(cd_world *world, const cd_node *top, uint32_t layer_mask,
                      const cd_vec3 directions[CD_EXTENT_DIRECTIONS], double reach[CD_EXTENT_DIRECTIONS],
                      cd_error *error);
/* Raises `*radius` to the distance from `center` of the farthest visible point at or below `top`. */
bool cd_world_measure_radius(cd_world *world, const cd_node *top, cd_vec3 center, double *radius, cd_error *error);

#endif
