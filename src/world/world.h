/* The internals of a world. A cd_object is the handle of a cd_node, and a cd_component that of a cd_component_record.
 */
#ifndef CD_WORLD_WORLD_H
#define CD_WORLD_WORLD_H

#include "asset/store/store.h"
#include "base/lookup.h"
#include "base/marks.h"
#include "base/pool.h"

#include <candela/builtin.h>
#include <candela/input.h>

/* The members that moving an object touches come first, so that they share a cache line. */
typedef struct cd_node {
    uint64_t handle;
    struct cd_node *first_child;
    bool active : 1;
    bool active_in_hierarchy : 1;
    bool stale : 1;               /* to_world is out of date, and so is that of every node below */
    bool dying : 1;               /* it is being destroyed, and so is every node below */
    bool listed : 1;              /* it or a descendant has had a component whose class is `listed` */
    bool unsaved : 1;             /* scene files leave it out, with all below it */
    uint32_t layers_in_hierarchy; /* its own layers, or else those of its parent */
    cd_transform local;
    cd_matrix *shear; /* the local matrix but for its translation, where `local` cannot hold it; else NULL */
    struct cd_component_record *components;
    struct cd_node *parent, *next;
    struct cd_node *previous; /* the first child's is the last child */
    char *name;               /* or NULL */
    cd_sources *sources;      /* the files of the model whose top object it is; on the root, of scene files; or NULL */
    uint32_t layers;          /* 0 inherits them */
    uint32_t label;           /* 0 for none */
    uint32_t file_id;         /* its id in scene files, or 0 before it has been in one */
    cd_matrix to_world;       /* read it through cd_node_get_world_matrix */
} cd_node;

/* What the engine itself does with a component, which follows from the built-in type that it derives from. */
typedef enum cd_role {
    CD_ROLE_NONE,
    CD_ROLE_MESH,
    CD_ROLE_SKINNED_MESH,
    CD_ROLE_LIGHT,
    CD_ROLE_CAMERA,
    CD_ROLE_SKY,
    CD_ROLE_ANIMATOR,
    CD_ROLE_SETTINGS,
    CD_ROLE_FOG,
    CD_ROLE_TINT,
    CD_ROLE_TEXT,
    CD_ROLE_CLIP,
    CD_ROLE_ANIMATION_EVENT,
    CD_ROLE_PREFAB,
    /* The world keeps a roster of each of these; see cd_world_get_roster. */
    CD_ROLE_CHARACTER,
    CD_ROLE_TRIGGER,
    CD_ROLE_INTERPOLATOR,
    CD_ROLE_PARTICLES,
    CD_ROLE_COUNT,
} cd_role;

/* A component type as one world knows it. */
typedef struct cd_class {
    const cd_component_type *type;
    cd_component_type whole; /* with what it inherits filled in, and defaults that are never NULL */
    cd_role role;
    uint64_t plugin;          /* a hash of the location of the plugin that it came from, or 0 */
    bool has_lifecycle;       /* awake, enable, disable or destroy */
    bool has_frame;           /* start, fixed update, update or late update */
    bool has_useless_zeros;   /* see zeros.c */
    bool listed;              /* its components are looked up in hierarchy order */
    CD_ARRAY(uint64_t) order; /* its components, where it has a frame */
} cd_class;

typedef struct cd_component_record {
    uint64_t handle;
    cd_class *class;
    cd_node *node;
    struct cd_component_record *next; /* on the same node, in the order added */
    void *data;
    struct cd_holdings *holdings; /* the assets and lists that the data named when it was last committed */
    void *state;                  /* what its role keeps beside the data, as a cd_shared; or NULL */
    uint32_t slot;                /* in the mirror: the slot of its light or its first instance, or CD_NONE */
    bool enabled : 1;
    bool awake : 1;   /* awake has been called */
    bool waking : 1;  /* and has not returned yet */
    bool running : 1; /* enable has been called, and disable not since */
    bool started : 1;
    bool dying : 1;
    bool ended : 1;      /* destroy has been called */
    bool incomplete : 1; /* set by the mirror while its mesh is not ready */
} cd_component_record;

/* How far the visible geometry reaches along some directions; see cd_world_measure. */
#define CD_EXTENT_DIRECTIONS 6
typedef struct cd_extent_cache {
    uint64_t revision; /* the world's, plus 1 */
    uint32_t layer_mask;
    bool skips_strays, has_strays; /* where there are none, it answers for either choice */
    cd_vec3 directions[CD_EXTENT_DIRECTIONS];
    double reach[CD_EXTENT_DIRECTIONS];
} cd_extent_cache;

typedef CD_ARRAY(uint64_t) cd_handles;

struct cd_world {
    cd_assets *assets;
    void *host; /* the engine's */
    cd_node root;
    cd_pool nodes, components;
    CD_ARRAY(cd_class *) classes;
    CD_ARRAY(cd_class *) busy;             /* those that have components in their `order`, as a phase takes them */
    CD_ARRAY(cd_class *) replaced_classes; /* by a later build of their plugin */
    CD_ARRAY(cd_node *) path;              /* scratch, with room for every node */

    CD_ARRAY(uint64_t) calls; /* a stack of components that wait for callbacks, a run for each nested operation */
    CD_ARRAY(void *) retired; /* data that a callback may still be using */
    uint32_t call_depth;
    bool starts_pending, order_stale, firsts_stale, labels_stale;
    size_t role_counts[CD_ROLE_COUNT];
    uint64_t firsts[CD_ROLE_COUNT];     /* the first component of each listed role that is on; see active.c */
    CD_ARRAY(cd_object) target_cameras; /* found with `firsts`; it has room for every camera */
    cd_object main_camera;              /* it may be destroyed by now */
    cd_handles rosters[CD_ROLE_COUNT];
    cd_clock clock;
    double seconds, unscaled_seconds; /* of the callbacks that are being made */
    double unstepped;                 /* the time since the last fixed step */
    uint64_t update_count;
    const cd_input *input; /* or NULL */
    cd_input step_input;   /* for fixed steps: what has happened since the last */
    bool stepping;
    CD_ARRAY(cd_notice) notices;
    size_t told; /* of those, how many components have been told of */

    struct cd_collision *collision; /* NULL until the first query */
    struct cd_overlay *overlay;     /* NULL until something is drawn */
    struct cd_prefabs *prefabs;     /* NULL until one is read */

    cd_marks moved;    /* nodes whose transform, visibility or components differ from the last list of changes */
    cd_marks touched;  /* the same since the last query, once there has been one */
    cd_marks edited;   /* components that the mirror has to read again */
    uint64_t revision; /* increases whenever a node is marked as moved */
    struct cd_mirror *mirror;
    struct cd_label_table *labels; /* NULL until a picture needs it */
    cd_extent_cache extents[2];    /* the newer first; a frame may want both framing and bounds */
};

/* world.c */

cd_world *cd_world_begin(cd_assets *assets);
void cd_world_end(cd_world *world);

/* objects.c */

static inline cd_node *cd_node_get(const cd_world *world, cd_object object) {
    return world ? cd_pool_get(&world->nodes, object.id) : NULL;
}

/* Like cd_node_get, but sets an error where it returns NULL. */
cd_node *cd_node_require(const cd_world *world, cd_object object, cd_error *error);
/* Like cd_node_get, but returns the root for CD_NO_OBJECT. */
cd_node *cd_node_get_top(const cd_world *world, cd_object object);
/* Like cd_node_get_top, but fails for a node that is being destroyed, as that cannot take children or components. */
cd_node *cd_node_require_parent(const cd_world *world, cd_object object, cd_error *error);
/* Returns the next descendant of `top` in hierarchy order, or NULL. */
cd_node *cd_node_next(const cd_node *node, const cd_node *top);
/* Like cd_node_next, but skips the descendants of `node`. */
cd_node *cd_node_skip(const cd_node *node, const cd_node *top);
/* Whether it is `top`, or lies below it. */
bool cd_node_is_within(const cd_node *node, const cd_node *top);
const char *cd_node_get_name(const cd_node *node);
/* Creates an active node with the identity transform, as the last child of `parent`. */
cd_node *cd_node_create(cd_world *world, cd_node *parent, const char *name, cd_error *error);
/* Sets the active flag of a node that has no children yet. */
void cd_node_init_active(cd_node *node, bool active);
/* Sets its own layers, and passes them on to the nodes below it that inherit them. */
void cd_node_set_layers(cd_world *world, cd_node *top, uint32_t layers);
/* Removes a node and its descendants without running any callback. */
void cd_node_remove(cd_world *world, cd_node *top);
void cd_node_mark_listed(cd_world *world, cd_node *node);

static inline void cd_node_mark_moved(cd_world *world, const cd_node *node) {
    cd_marks_add(&world->moved, cd_pool_slot(node->handle));
    if (world->collision)
        cd_marks_add(&world->touched, cd_pool_slot(node->handle));
    world->revision++;
}

/* labels.c */

/* The next descendant of `top` that is a part of the same instance, or NULL. */
cd_node *cd_node_next_part(const cd_node *node, const cd_node *top);
/* Its world matrix without scale, shear or mirror. */
cd_matrix cd_node_get_rigid_pose(cd_world *world, cd_node *node);

/* transforms.c */

/* Call it after changing `local`. */
void cd_node_invalidate(cd_world *world, cd_node *top);
bool cd_node_set_transform(cd_world *world, cd_node *node, const cd_transform *transform, cd_error *error);
bool cd_node_set_matrix(cd_world *world, cd_node *node, const cd_matrix *matrix, cd_error *error);
cd_matrix cd_node_get_matrix(const cd_node *node);
const cd_matrix *cd_node_get_world_matrix(cd_world *world, cd_node *node);
/* Sets its local matrix so that under `parent` it would lie at `matrix`. */
bool cd_node_place(cd_world *world, cd_node *node, cd_node *parent, const cd_matrix *matrix, cd_error *error);

/* classes.c */

/* Registers the type where it is new. */
cd_class *cd_class_require(cd_world *world, const cd_component_type *type, cd_error *error);
/* The same for a plugin's type, and for any new base of it. With `dormant`, their own callbacks are left out. */
cd_class *cd_class_require_from(cd_world *world, const cd_component_type *type, uint64_t plugin, bool dormant,
                                cd_error *error);
/* The world's class for the type of another world's class. Where it has none, it takes a copy of that one. */
cd_class *cd_class_share(cd_world *world, const cd_class *other, cd_error *error);
void cd_class_destroy(cd_class *class);

/* components.c */

static inline cd_component_record *cd_component_record_get(const cd_world *world, uint64_t handle) {
    return world ? cd_pool_get(&world->components, handle) : NULL;
}

static inline bool cd_component_record_is_on(const cd_component_record *record) {
    return record->enabled && record->node->active_in_hierarchy;
}

/* Like cd_component_record_get, but it sets an error unless the component is live and has that role. */
cd_component_record *cd_component_record_require(const cd_world *world, cd_component component, cd_role role,
                                                 const char *type_name, cd_error *error);
/* Its state, which is made zeroed at the first call. NULL where memory runs out. */
void *cd_component_record_get_state(cd_component_record *record, size_t size, void (*finish)(void *state));
/* The mesh that a component shows; NULL for one that shows none. */
const cd_mesh_renderer *cd_component_record_get_renderer(const cd_component_record *record);
/* The first component of a role that is on, or NULL. */
cd_component_record *cd_node_find_role(const cd_node *node, cd_role role);
/* The handles of the components of a role from CD_ROLE_CHARACTER on, oldest first. None of them is stale. */
const cd_handles *cd_world_get_roster(cd_world *world, cd_role role);

/* Creates a component without checking its fields' ranges or running callbacks. Follow it with cd_node_wake. */
cd_component_record *cd_component_record_create(cd_world *world, cd_node *node, cd_class *class, const void *data,
                                                cd_error *error);
/* Gives it another class and struct, and leaves it asleep. It takes over `data`, which may point into the old struct's
 * lists. It runs no callback, and none may be running. */
bool cd_component_record_change_class(cd_world *world, cd_component_record *record, cd_class *class, void *data,
                                      cd_error *error);
/* cd_component_commit without the check of numbers. */
bool cd_component_record_commit(cd_world *world, cd_component_record *record, cd_error *error);
/* The cd_asset of each reference that it holds. */
cd_list cd_component_record_get_assets(const cd_component_record *record);
/* Removes a component without running any callback. */
void cd_component_record_remove(cd_world *world, cd_component_record *record);

/* active.c */

/* The world's default camera, its sky or its settings; or NULL. */
cd_component_record *cd_world_get_first(cd_world *world, cd_role role);
/* The first camera of a node that is on and has a target, or else its first camera; or NULL. */
cd_component_record *cd_node_get_camera(const cd_node *node);

/* lifecycle.c */

/* Calls awake, enable or disable, at and below a node, wherever they are due. The node may be gone afterwards. */
bool cd_node_wake(cd_world *world, cd_node *top, cd_error *error);
void cd_component_record_wake(cd_world *world, uint64_t handle);
/* Calls its disable and its destroy, where they are due, and leaves it in place. It may be gone afterwards. */
void cd_component_record_end(cd_world *world, cd_component_record *record);
/* Destroys it and all below it, with callbacks. */
bool cd_node_destroy(cd_world *world, cd_node *top, cd_error *error);
/* Wakes a tree that has been built, or removes it where building failed. */
cd_object cd_node_finish(cd_world *world, cd_node *top, bool ok, cd_error *error);

/* `notice` is NULL, and `other` zero, for a callback that tells of none. */
void cd_component_record_call(cd_world *world, const cd_component_record *record, cd_callback *callback,
                              const cd_notice *notice, cd_object other);

/* update.c */

#define CD_DEFAULT_CLOCK ((cd_clock){0, 1, 1.0 / 60})
bool cd_clock_check(cd_clock clock, cd_error *error);

/* notices.c */

/* Adds one to this update's list. Without the memory, it is lost. `name` may be NULL. */
void cd_world_post(cd_world *world, cd_notice_kind kind, cd_object object, cd_object other, const char *name);
/* Makes the callbacks for those that were posted since the last call. */
bool cd_world_tell_notices(cd_world *world, cd_error *error);

/* input.c */

/* Adds this frame's input to what the next fixed step sees, and empties that after a step. */
void cd_input_gather(cd_input *gathered, const cd_input *frame);
void cd_input_forget_changes(cd_input *input);

/* interpolator.c */

/* Before a frame's fixed steps, each object goes back to the pose of the last; afterwards it is placed between two. */
void cd_interpolators_restore(cd_world *world);
void cd_interpolators_begin_step(cd_world *world);
void cd_interpolators_blend(cd_world *world);

/* copy.c */

/* From the handles of an original to those of its copy. */
typedef struct cd_copies {
    cd_lookup objects, components;
    /* The original's world, if that is another whose handles mean nothing here; else NULL. Objects that are not saved
     * are then left out. */
    const cd_world *from;
    bool keeps_ids; /* those of scene files */
} cd_copies;

/* Makes a committed field refer to the copies. */
void cd_field_redirect(const cd_field *field, void *data, const cd_copies *map);

/* Copies the descendants and the components of `source`, and its transform and flags, to a new node, and wakes nothing.
 * An original of another world is a prefab, whose own marks of prefabs are left out. */
bool cd_node_copy_tree(cd_world *world, const cd_node *source, bool is_prefab, cd_node *top, cd_copies *map,
                       cd_error *error);

/* text.c */

/* Makes the mesh and the material that show a text component, where they are out of date. */
bool cd_text_refresh(cd_world *world, cd_component_record *record, cd_error *error);
const cd_mesh_renderer *cd_text_get_renderer(const cd_component_record *record);
/* Gives one text component the mesh and the material of another. */
void cd_text_share(cd_component_record *record, const cd_component_record *original);

/* zeros.c */

/* Of exactly this type, ignoring its base types. */
bool cd_type_has_useless_zeros(const cd_component_type *type);
/* Gives the zeros that would make a built-in component useless their defaults. */
void cd_fill_useless_zeros(const cd_component_type *type, void *data);

/* builtin.c */

bool cd_world_register_builtins(cd_world *world, cd_error *error);
/* Returns the role of exactly this type, ignoring its base types. */
cd_role cd_type_get_role(const cd_component_type *type);

#endif
