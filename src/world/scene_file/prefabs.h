/* Prefabs. A prefab's file is read into a world of its own, in which nothing wakes. Instances are copies of that
 * original, and saving compares them with it. */
#ifndef CD_WORLD_SCENE_FILE_PREFABS_H
#define CD_WORLD_SCENE_FILE_PREFABS_H

#include "world/world.h"

/* An object of a prefab. */
typedef struct cd_prefab_member {
    const cd_node *node;
    uint32_t parent; /* its index; CD_NONE for the root */
    const char *key; /* its id in the file; within a nested prefab, that instance's id, a slash and its key there */
} cd_prefab_member;

/* One reading of a prefab's file. It lasts as long as any world that lists it. */
typedef struct cd_original {
    cd_shared shared;
    char *location;
    uint64_t checksum; /* of the file */
    cd_world *world;
    size_t class_count;                 /* of the world that it was read for, then */
    CD_ARRAY(cd_prefab_member) members; /* in hierarchy order */
    cd_lookup indices;                  /* from a node's handle to its member's index, plus 1 */
    cd_lookup contents;                 /* from each asset that it uses to its content then, with a reference */
    cd_arena keys;
} cd_original;

typedef struct cd_prefabs {
    CD_ARRAY(cd_original *) originals;
    const struct cd_prefab_chain *chain; /* of an original's own world: the files that are being read around it */
} cd_prefabs;

/* prefabs.c */

void cd_prefabs_destroy(cd_prefabs *prefabs);
/* Whether its file now has other bytes. One that cannot be read has not. */
bool cd_original_is_overwritten(const cd_original *original);
/* The prefab as its file is now. It is read only if the world has no such reading. */
const cd_original *cd_world_find_original(cd_world *world, const char *path, cd_error *error);
/* Its place in the world's list, from 1, to which it is added if need be; 0 where memory runs out. */
uint32_t cd_world_share_original(cd_world *world, const cd_original *original, cd_error *error);
/* Makes a node the root of an instance with these members, in place of any that it was the root of. */
bool cd_node_mark_instance(cd_world *world, cd_node *root, const cd_original *original, const cd_object *members,
                           cd_error *error);
/* Removes the mark of a prefab from a node, if it has one. */
void cd_node_unmark_instance(cd_world *world, cd_node *node);
/* Makes an instance, and does not wake it. It leaves nothing behind where it fails. */
cd_node *cd_prefab_build(cd_world *world, const char *path, cd_node *parent, cd_error *error);
/* What the instance with this root was made from, and its members; NULL where the node is no such root. */
const cd_original *cd_node_get_original(const cd_world *world, const cd_node *root, const cd_object **members);
/* Whether an asset, and all that it uses, still holds what it held when the prefab was read. */
bool cd_original_has_asset(const cd_original *original, cd_asset asset);
/* Gives them back what they held then. */
void cd_original_restore_asset(const cd_original *original, cd_asset asset);

/* Files leave the mark of a prefab out of an object's components. These two step over it. */
static inline cd_component_record *cd_skip_prefab_marks(cd_component_record *record) {
    while (record && record->class->role == CD_ROLE_PREFAB)
        record = record->next;
    return record;
}

#define CD_FOR_EACH_SAVED(record, node)                                                                                \
    for (cd_component_record * (record) = cd_skip_prefab_marks((node)->components); (record);                          \
         (record) = cd_skip_prefab_marks((record)->next))

#endif
