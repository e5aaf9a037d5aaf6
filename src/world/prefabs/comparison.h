/* The functions of candela/prefab.h. An instance is compared with the reading that it was made from, and is then made
 * equal to that or a later reading, but for the differences that are to stay. */
#ifndef CD_WORLD_PREFABS_COMPARISON_H
#define CD_WORLD_PREFABS_COMPARISON_H

#include "world/scene_file/scene_file.h"

#include <candela/prefab.h>

typedef struct cd_comparison {
    cd_world *world;
    const cd_original *original;
    cd_object *members; /* one for each of the original's; zero where that has left its place */
    cd_lookup matches;  /* from the handle of each of the original's components to the instance's */
    CD_ARRAY(cd_difference) differences;
    cd_lookup kept; /* has the hash of each difference that is to stay */
} cd_comparison;

/* comparison.c */

/* Always follow it with cd_comparison_end. */
bool cd_comparison_begin(cd_comparison *c, cd_world *world, cd_object instance, cd_error *error);
void cd_comparison_end(cd_comparison *c);
uint64_t cd_difference_hash(cd_difference difference);
/* A field's difference. Those of an unknown type cannot be told apart, and share one. */
cd_difference cd_difference_of_field(const cd_component_record *record, const cd_field *field);
/* The field that a difference names, or NULL. */
const cd_field *cd_difference_get_field(const cd_world *world, const cd_difference *difference);

/* merge.c */

/* Makes the instance equal to a reading, but for the differences that are kept. */
bool cd_comparison_merge(const cd_comparison *c, const cd_original *wanted, cd_object bin, cd_error *error);

#endif
