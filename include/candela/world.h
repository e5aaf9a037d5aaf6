/* A world is a hierarchy of objects, each with a name, an active flag, layers and a transform. Use a world from one
 * thread at a time. Given a stale handle, a getter returns zero, empty text or the identity. */
#ifndef CANDELA_WORLD_H
#define CANDELA_WORLD_H

#include <candela/asset.h>

typedef struct cd_world cd_world;

typedef struct cd_object {
    uint64_t id;
} cd_object;

/* The null object. As a parent, it stands for the root of the hierarchy. */
#ifdef __cplusplus
#define CD_NO_OBJECT (cd_object{0})
#else
#define CD_NO_OBJECT ((cd_object){0})
#endif

/* Worlds. The functions that create and destroy them are in engine.h. */

CD_API cd_assets *cd_world_get_assets(const cd_world *world);
/* Adds a model, a scene file, or a demo scene such as "builtin:showcase" to the world, and waits until it has loaded.
 * After a failure the world is unchanged. */
CD_API bool cd_world_load(cd_world *world, const char *path, cd_error *error);
/* Writes a scene file atomically. Assets that came from files are named by relative paths, and the others are embedded.
 * The usual name is *.scene.json. Any *.json name, or one without an extension, is accepted unless that file holds
 * something else. So is any file that already holds a scene. */
CD_API bool cd_world_save(cd_world *world, const char *path, cd_error *error);
/* Writes one object and its descendants as a scene file, which can then serve as a prefab. */
CD_API bool cd_object_save(cd_world *world, cd_object object, const char *path, cd_error *error);
/* Copies the children of `top` in another world of the same engine to `parent`, as if they had been saved and loaded,
 * but with the same assets. CD_NO_OBJECT stands for each world's root. A field that refers to an object that is not
 * copied becomes zero. After a failure the world is unchanged. */
CD_API bool cd_world_copy(cd_world *world, cd_object parent, const cd_world *from, cd_object top, cd_error *error);
/* Returns true if the name ends in .scene.json, in any letter case, or if the file's content is a scene. */
CD_API bool cd_is_scene_file(const char *path);
/* Adds an instance of a model, under a new object that is named after the model's file. It waits until the model has
 * loaded. */
CD_API cd_object cd_model_instantiate(cd_world *world, cd_model model, cd_object parent, cd_error *error);
/* Adds an instance of a scene file, and returns its root: the file's top object, or if it has several, a new object
 * above them. The file is read once, and again only after it has changed, so instances share their assets. */
CD_API cd_object cd_prefab_instantiate(cd_world *world, const char *path, cd_object parent, cd_error *error);
/* Runs one frame of logic that lasts `seconds`: start, fixed updates, update, animation and late update, in that order.
 */
CD_API bool cd_world_update(cd_world *world, double seconds, cd_error *error);
/* Returns the sum of the seconds that were passed to cd_world_update, each times the time scale. In fixed_update,
 * it is the time at the end of that step. */
CD_API double cd_world_get_time(const cd_world *world);

/* How a world's time passes. Scene files keep it. */
typedef struct cd_clock {
    double time;       /* as cd_world_get_time gives it */
    double scale;      /* multiplies the seconds of each update; 1 by default, and 0 pauses the world */
    double fixed_step; /* the seconds of one fixed update; 1 / 60 by default */
} cd_clock;

CD_API cd_clock cd_world_get_clock(const cd_world *world);
CD_API bool cd_world_set_clock(cd_world *world, cd_clock clock, cd_error *error);
/* Sets the clock's scale alone. */
CD_API bool cd_world_set_time_scale(cd_world *world, double scale, cd_error *error);
/* Returns how much of the next fixed step has passed, from 0 to 1, to blend between the states of the last two. */
CD_API double cd_world_get_interpolation(const cd_world *world);
CD_API size_t cd_world_get_object_count(const cd_world *world);

/* Objects */

/* A transform applies the scale, then the rotation, then the translation. */
typedef struct cd_transform {
    cd_vec3 position;
    cd_quat rotation;
    cd_vec3 scale;
} cd_transform;

typedef struct cd_object_desc {
    const char *name; /* UTF-8 */
    cd_object parent; /* the object becomes its last child */
    cd_vec3 position;
    cd_quat rotation; /* zero means no rotation */
    cd_vec3 scale;    /* zero means 1, 1, 1 */
    bool inactive;
} cd_object_desc;

CD_API cd_object cd_object_create(cd_world *world, const cd_object_desc *desc, cd_error *error);
/* Copies an object and its descendants. The components' reflected fields are copied, and their other members take their
 * defaults. A field that refers to something within the original refers to its copy. */
CD_API cd_object cd_object_instantiate(cd_world *world, cd_object original, cd_object parent, cd_error *error);
/* Destroys an object and its descendants immediately. Every disable callback runs first, then every destroy callback.
 * During those calls the objects can be read, but cannot take a new parent, child or component. */
CD_API bool cd_object_destroy(cd_world *world, cd_object object, cd_error *error);
CD_API bool cd_object_exists(const cd_world *world, cd_object object);

/* The text is valid until the object is renamed or destroyed. */
CD_API const char *cd_object_get_name(const cd_world *world, cd_object object);
CD_API bool cd_object_set_name(cd_world *world, cd_object object, const char *name, cd_error *error);
/* Returns the object's id in CD_OUTPUT_ID. It is small, never 0, and the same in every run of the same program. */
CD_API uint32_t cd_object_get_number(const cd_world *world, cd_object object);

/* An object is drawn and updated only while it and all its ancestors are active. */
CD_API bool cd_object_set_active(cd_world *world, cd_object object, bool active, cd_error *error);
CD_API bool cd_object_is_active(const cd_world *world, cd_object object);
CD_API bool cd_object_is_active_in_hierarchy(const cd_world *world, cd_object object);

/* An object is in one or more of 32 layers, each a bit of a mask, and a camera sees the objects that share a bit with
 * its `layer_mask`. With 0, the default, an object is in the layers of its parent, and a top object is in layer 0. */
#define CD_LAYER(index) (1u << (index))
#define CD_LAYER_COUNT 32
CD_API bool cd_object_set_layers(cd_world *world, cd_object object, uint32_t layers, cd_error *error);
/* Returns the mask that was set, which may be 0. */
CD_API uint32_t cd_object_get_layers(const cd_world *world, cd_object object);
/* Returns the mask that is in effect: the object's own, or else the one that it inherits. */
CD_API uint32_t cd_object_get_layers_in_hierarchy(const cd_world *world, cd_object object);

/* A label is an object's class, for datasets. 0, the default, is none. Its descendants inherit it, and are the parts of
 * one instance, except for those that have a label of their own. */
CD_API bool cd_object_set_label(cd_world *world, cd_object object, uint32_t label, cd_error *error);
/* Returns the label that was set, which may be 0. */
CD_API uint32_t cd_object_get_label(const cd_world *world, cd_object object);
/* Returns the nearest object, from this one upwards, that has a label; with none, its top object. */
CD_API cd_object cd_object_get_instance(const cd_world *world, cd_object object);

/* Scene files leave out an object that is not saved, with its descendants. A field that refers to one is saved as null.
 */
CD_API bool cd_object_set_saved(cd_world *world, cd_object object, bool saved, cd_error *error);

/* The hierarchy. In hierarchy order (depth first), an object is followed by its descendants, and then by its next
 * sibling. */

typedef enum cd_keep {
    CD_KEEP_WORLD, /* the object keeps its world transform, and so stays where it is */
    CD_KEEP_LOCAL, /* the object keeps its local transform, and so moves with its new parent */
} cd_keep;

/* Makes the object the last child of `parent`. */
CD_API bool cd_object_set_parent(cd_world *world, cd_object object, cd_object parent, cd_keep keep, cd_error *error);
/* Moves the object among its siblings. An index past the end makes it the last. */
CD_API bool cd_object_set_sibling_index(cd_world *world, cd_object object, uint32_t index, cd_error *error);
CD_API cd_object cd_object_get_parent(const cd_world *world, cd_object object);
/* For CD_NO_OBJECT, these two return the first and the last top-level object. */
CD_API cd_object cd_object_get_first_child(const cd_world *world, cd_object object);
CD_API cd_object cd_object_get_last_child(const cd_world *world, cd_object object);
CD_API cd_object cd_object_get_next_sibling(const cd_world *world, cd_object object);
/* Returns the next descendant of `top` in hierarchy order. Start with `top` itself as `object`. CD_NO_OBJECT walks the
 * whole world. */
CD_API cd_object cd_object_get_next(const cd_world *world, cd_object object, cd_object top);

/* Returns the first descendant of `top` with that name, in hierarchy order. */
CD_API cd_object cd_object_find(const cd_world *world, cd_object top, const char *name);
/* Follows a path of names, such as "robot/arm/hand", starting at the children of `top`. */
CD_API cd_object cd_object_find_path(const cd_world *world, cd_object top, const char *path);
/* Returns the object that has an id, as cd_object_get_number gives it. */
CD_API cd_object cd_object_find_number(const cd_world *world, uint32_t number);

/* Transforms. They are relative to the parent, unless the function's name says "world". All numbers must be finite. */

CD_API cd_transform cd_object_get_transform(const cd_world *world, cd_object object);
CD_API bool cd_object_set_transform(cd_world *world, cd_object object, const cd_transform *transform, cd_error *error);
CD_API bool cd_object_set_position(cd_world *world, cd_object object, cd_vec3 position, cd_error *error);
CD_API bool cd_object_set_rotation(cd_world *world, cd_object object, cd_quat rotation, cd_error *error);
CD_API bool cd_object_set_scale(cd_world *world, cd_object object, cd_vec3 scale, cd_error *error);
/* Adds a rotation about an axis in the parent's space. */
CD_API bool cd_object_rotate(cd_world *world, cd_object object, cd_vec3 axis, double radians, cd_error *error);
/* Aims the object's -Z axis at a point in world space, as for a camera or a light. */
CD_API bool cd_object_look_at(cd_world *world, cd_object object, cd_vec3 target, cd_vec3 up, cd_error *error);

CD_API cd_matrix cd_object_get_matrix(const cd_world *world, cd_object object);
/* The matrix may have shear, which is kept until the rotation or the scale is set. */
CD_API bool cd_object_set_matrix(cd_world *world, cd_object object, const cd_matrix *matrix, cd_error *error);
CD_API cd_matrix cd_object_get_world_matrix(cd_world *world, cd_object object);
CD_API bool cd_object_set_world_matrix(cd_world *world, cd_object object, const cd_matrix *matrix, cd_error *error);
/* Sets the world matrices of `count` objects. Parents and children may come in any order, and an object that is listed
 * twice takes its last pose. After a failure the world is unchanged. */
CD_API bool cd_world_set_poses(cd_world *world, const cd_object *objects, const cd_matrix *poses, size_t count,
                               cd_error *error);
CD_API cd_vec3 cd_object_get_world_position(cd_world *world, cd_object object);
CD_API bool cd_object_set_world_position(cd_world *world, cd_object object, cd_vec3 position, cd_error *error);

/* Returns the world-space bounding box of the visible meshes of an object and its descendants, as they are posed.
 * CD_NO_OBJECT takes the whole world. The box is exact up to a million vertices, and slightly too large beyond that. */
CD_API cd_box cd_object_get_bounds(cd_world *world, cd_object object);
/* Like cd_object_get_bounds, but counts only the meshes in the layers of a mask. A mask of 0 takes all layers. */
CD_API cd_box cd_object_get_bounds_in_layers(cd_world *world, cd_object object, uint32_t layer_mask);
/* Like cd_object_get_bounds_in_layers, but without the stray points of clouds. Automatic framing shows this box. */
CD_API cd_box cd_object_get_framing_bounds(cd_world *world, cd_object object, uint32_t layer_mask);

#endif
