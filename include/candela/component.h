/* Components add data and behaviour to objects. Their callbacks and the order of calls follow Unity's (see
 * docs/world.md). */
#ifndef CANDELA_COMPONENT_H
#define CANDELA_COMPONENT_H

#include <candela/world.h>

typedef struct cd_component {
    uint64_t id;
} cd_component;

typedef enum cd_notice_kind {
    CD_NOTICE_ENTER,           /* `other` has entered the trigger */
    CD_NOTICE_LEAVE,           /* it has left; or either of the two is switched off, or destroyed */
    CD_NOTICE_ANIMATION_EVENT, /* an animation has passed a cd_animation_event, whose name is `name` */
    CD_NOTICE_ANIMATION_END,   /* the animation `name`, which does not loop, has reached its end */
} cd_notice_kind;

/* Something that has happened in an update. */
typedef struct cd_notice {
    cd_notice_kind kind;
    cd_object object; /* that has the trigger or the animator */
    cd_object other;
    char name[64];
} cd_notice;

/* Returns the cd_notices of the last cd_world_update, in order, for code that has no component to be called on. */
CD_API cd_list cd_world_get_notices(const cd_world *world);

/* The argument of every callback. */
typedef struct cd_call {
    cd_world *world;
    cd_object object;
    cd_component component;
    void *data;              /* the component's struct; valid until the callback returns, even if it destroys itself */
    double seconds;          /* the length of this frame, times the time scale; in fixed_update, the fixed step */
    void *user;              /* the `user` of the component's type */
    double unscaled_seconds; /* the length of this frame, also while the time scale pauses the world */
    const cd_notice *notice; /* in the three callbacks that tell of one; else NULL */
    cd_object other;         /* in trigger_enter and trigger_leave: the other of the two objects */
} cd_call;

/* A callback may create, destroy or reparent any object or component. It may not update or destroy the world. */
typedef void cd_callback(const cd_call *call);

/* A type is identified by its address, so it must outlive the worlds that use it. Make it a static constant. */
typedef struct cd_component_type {
    const char *name; /* unique in a world; scene files store it */
    /* An optional base type. The struct must begin with the base's struct. It inherits the base's fields, and each
     * callback that it leaves NULL. */
    const struct cd_component_type *base;
    size_t size;          /* of the struct */
    const void *defaults; /* a whole struct; NULL takes the base's defaults, and zero for the rest */
    cd_fields fields;     /* the members that are saved, copied and checked */

    cd_callback *awake;       /* once, when its object is first active, even if it is itself disabled */
    cd_callback *enable;      /* whenever it becomes both enabled and active, after awake */
    cd_callback *start;       /* once, in a frame, before its first update or late update */
    cd_callback *update;      /* each frame: a type at a time, in hierarchy order, then in the order added */
    cd_callback *late_update; /* in the same order, after every update and after animation */
    cd_callback *disable;     /* whenever it stops being both enabled and active, also before destroy */
    cd_callback *destroy;     /* once, at the end, if it was ever awake */
    void *user;
    cd_callback *fixed_update;    /* before update, once for each fixed step that has passed */
    cd_callback *trigger_enter;   /* its object has entered a trigger, or has a trigger that something has entered */
    cd_callback *trigger_leave;   /* the reverse */
    cd_callback *animation_event; /* an animator at or below its object has passed an event, or reached an end */
} cd_component_type;

/* Adding a component registers its type automatically. Register a type yourself before loading a scene file that names
 * it, or to fix the order of updates, which is the order of registration. The built-in types are always registered. */
CD_API bool cd_world_register_type(cd_world *world, const cd_component_type *type, cd_error *error);
/* Returns NULL if no type of that name is registered. */
CD_API const cd_component_type *cd_world_find_type(const cd_world *world, const char *name);
/* Returns the registered type at an index, or NULL past the last. */
CD_API const cd_component_type *cd_world_get_type(const cd_world *world, uint32_t index);

/* Adds a component. `data` is a whole struct, which is copied, and NULL takes the defaults. A zero that would make a
 * built-in component useless, such as a light's colour, takes its default too; docs/world.md lists these. On an active
 * object, awake and enable are called before this returns. */
CD_API cd_component cd_component_add(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                                     cd_error *error);
CD_API bool cd_component_destroy(cd_world *world, cd_component component, cd_error *error);

/* Returns the component's struct, whose address never changes, or NULL for a stale handle. */
CD_API void *cd_component_get_data(const cd_world *world, cd_component component);
/* Call this after writing to a built-in component, or to an asset or list field of any component. It checks the fields,
 * takes a reference to each asset, copies each list, and passes the change to the renderer. After a failure, correct
 * the field that the error names and commit again. */
CD_API bool cd_component_commit(cd_world *world, cd_component component, cd_error *error);
/* Returns NULL for a stale handle. */
CD_API const cd_component_type *cd_component_get_type(const cd_world *world, cd_component component);
/* Returns the name of its type, also where a scene file has named a type that is not registered. */
CD_API const char *cd_component_get_type_name(const cd_world *world, cd_component component);
/* Returns the entry that a scene file had for a component of such a type, as JSON, or NULL for any other component.
 * In a reference to an asset, the asset's type stands in place of its key. */
CD_API const char *cd_component_get_stored(const cd_world *world, cd_component component);
CD_API cd_object cd_component_get_object(const cd_world *world, cd_component component);
/* A disabled mesh renderer is hidden, a disabled light is off, and a disabled component of your own gets no updates. */
CD_API bool cd_component_set_enabled(cd_world *world, cd_component component, bool enabled, cd_error *error);
CD_API bool cd_component_is_enabled(const cd_world *world, cd_component component);

typedef enum cd_search {
    CD_SEARCH_SELF,
    CD_SEARCH_CHILDREN, /* the object and its descendants, in hierarchy order; the whole world for CD_NO_OBJECT */
    CD_SEARCH_PARENTS,  /* the object, then its ancestors upwards */
} cd_search;

/* A zeroed query matches every component of the object. A type also matches the types that derive from it. */
typedef struct cd_query {
    const cd_component_type *type;
    const char *type_name; /* in place of `type` */
    cd_search search;
    bool only_enabled; /* leaves out those that are disabled, or on an inactive object */
} cd_query;

/* Returns the object's first component of a type, or zero. */
CD_API cd_component cd_component_get(const cd_world *world, cd_object object, const cd_component_type *type);
/* Returns the first match, or zero. */
CD_API cd_component cd_component_find(const cd_world *world, cd_object object, const cd_query *query);
/* Fills up to `capacity` entries, and returns the total number of matches. */
CD_API size_t cd_component_find_all(const cd_world *world, cd_object object, const cd_query *query, cd_component *found,
                                    size_t capacity);

#endif
