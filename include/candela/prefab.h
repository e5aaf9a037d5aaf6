/* Editing prefabs: making one, and finding, reverting and applying what an instance has changed. cd_prefab_instantiate
 * is in world.h. An `instance` is the object that has the cd_prefab component. */
#ifndef CANDELA_PREFAB_H
#define CANDELA_PREFAB_H

#include <candela/component.h>

typedef enum cd_difference_kind {
    /* `name` is "name", "active", "position", "rotation", "scale", "matrix", "layers", "label", or "order" for its
     * children. */
    CD_DIFFERENCE_PROPERTY,
    CD_DIFFERENCE_FIELD,             /* `name` is the field's; or "fields", for a type that is not registered */
    CD_DIFFERENCE_ENABLED,           /* `name` is the component's type, as in the next two */
    CD_DIFFERENCE_ADDED_COMPONENT,   /* the prefab lacks `component` */
    CD_DIFFERENCE_REMOVED_COMPONENT, /* `object` lacks a component that it has in the prefab */
    CD_DIFFERENCE_ADDED_OBJECT,      /* the prefab lacks `object` */
    CD_DIFFERENCE_REMOVED_OBJECT,    /* `object` lacks its child `name` */
} cd_difference_kind;

typedef struct cd_difference {
    cd_difference_kind kind;
    cd_object object;
    cd_component component; /* or zero */
    const char *name;       /* valid until the world next changes */
    uint32_t index;         /* tells apart the things that were removed */
} cd_difference;

/* Lists how an instance differs from its prefab. The root's name, position and rotation are always its own, and are not
 * listed. Release the result with free(). */
CD_API cd_difference *cd_prefab_list_differences(cd_world *world, cd_object instance, size_t *count, cd_error *error);
/* Reverts one of those, or all for NULL. An object that has to go becomes a child of `bin`, or with CD_NO_OBJECT is
 * destroyed. */
CD_API bool cd_prefab_revert(cd_world *world, cd_object instance, const cd_difference *difference, cd_object bin,
                             cd_error *error);
/* Writes an object and its descendants as a prefab, with the root at the origin, and makes the object an instance of
 * it. Given an instance and its own prefab's path, this applies its differences to the prefab. That fails if the file
 * has other contents than when the instance was made or updated. */
CD_API bool cd_prefab_save(cd_world *world, cd_object object, const char *path, cd_error *error);
/* Whether the prefab's file, or any file that it reads, has changed since the instance was made or updated. */
CD_API bool cd_prefab_is_outdated(const cd_world *world, cd_object instance);
/* Makes an instance follow its prefab as the file is now. It keeps its differences, and its objects their handles.
 * `bin` is as in cd_prefab_revert. */
CD_API bool cd_prefab_update(cd_world *world, cd_object instance, cd_object bin, cd_error *error);

#endif
