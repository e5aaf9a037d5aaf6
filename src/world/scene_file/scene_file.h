/* Scene files, as docs/scene-files.md describes them. */
#ifndef CD_WORLD_SCENE_FILE_SCENE_FILE_H
#define CD_WORLD_SCENE_FILE_SCENE_FILE_H

#include "world/scene_file/prefabs.h"

#include <jansson.h>
#include <stdio.h>

#define CD_SCENE_FORMAT "candela-scene"
#define CD_SCENE_VERSION 3 /* one reader takes all versions; see old_fbx.h for what the last changed */

/* An object of an instance of a prefab, which a file describes by what differs from the prefab. */
typedef struct cd_scene_member {
    const cd_original *original;
    const cd_node *root;
    const cd_object *members; /* of the instance */
    uint32_t index;
    bool out_of_order; /* its children are not in the prefab's order */
} cd_scene_member;

typedef struct cd_scene_writer {
    cd_world *world;
    const char *location; /* of the file; empty where instances are only compared */
    json_t *assets;       /* the entries so far, by key */
    json_t *name_counts;  /* how many keys have been tried for each name */
    cd_lookup keys;       /* from an asset to its key's place in `key_list`, plus 1 */
    json_t *key_list;
    const cd_node *top; /* the world's root, or the one object that is saved */
    cd_lookup ids;      /* from the handle of each object that has an entry to its id */
    CD_ARRAY(cd_scene_member) members;
    cd_lookup member_places; /* from an object's handle to its place among those, plus 1 */
} cd_scene_writer;

/* A member of a model that the file changes. It is changed last, so that a wrong file changes nothing. */
typedef struct cd_scene_edit {
    cd_asset asset;
    cd_type type;
    const void *content;
} cd_scene_edit;

typedef struct cd_scene_reader {
    cd_world *world;
    const char *location;
    json_t *assets;
    cd_lookup loaded;  /* from the address of an entry of `assets` to its asset, with a reference */
    cd_lookup objects; /* from ids in the file to handles */
    cd_lookup entries; /* from the address of an entry of `components` to its component's handle */
    CD_ARRAY(cd_scene_edit) edits;
    CD_ARRAY(struct cd_scene_renumbering *) renumberings;
    cd_lookup renumbered; /* from the address of a model's entry to its place among those, plus 1 */
    json_int_t version;
    json_t *object_entries;
    /* See old_fbx.h. */
    CD_ARRAY(struct cd_old_meshes *) old_meshes;
    cd_lookup old_mesh_places; /* from a model to its place among those, plus 1 */
    cd_lookup old_parts;       /* from the address of a mesh's entry to the part that it stands for, plus 1 */
    cd_asset blank;            /* the material of parts that are cut away, with a reference; or 0 */
    cd_lookup warned;          /* has a hash of each field of a plugin that has had its warning */
    bool has_handles;          /* a reference is [type, handle], as cd_scene_read_stored writes it */
    cd_arena arena;
    cd_arena lists; /* the items of lists, until their component is committed */
} cd_scene_reader;

/* Where an object stands: its parent's id, and either the transform or, for shear, the matrix. */
typedef struct cd_scene_placement {
    uint32_t parent;
    bool active;
    cd_transform local;
    cd_matrix matrix;
    uint32_t layers, label;
} cd_scene_placement;

/* save.c and load.c */

#define CD_PLACEMENT_FIELD_COUNT 8
extern const cd_field cd_placement_fields[CD_PLACEMENT_FIELD_COUNT];
#define CD_CLOCK_FIELD_COUNT 3
extern const cd_field cd_clock_fields[CD_CLOCK_FIELD_COUNT];

bool cd_scene_file_load(cd_world *world, const char *path, cd_error *error);

/* The next object that is saved, in hierarchy order. NULL gives the first. */
cd_node *cd_scene_next_saved(const cd_scene_writer *writer, const cd_node *node);
/* A whole component's entry. */
json_t *cd_scene_write_component(cd_scene_writer *writer, const cd_component_record *record, cd_error *error);

/* differences.c: saving the instances of prefabs. */

/* Finds the members of instances, and gives an id of 1 to every object that needs an entry. False where memory runs
 * out. */
bool cd_scene_plan_entries(cd_scene_writer *writer);
/* Finds the members of one instance. False where memory runs out. */
bool cd_scene_list_instance(cd_scene_writer *writer, const cd_node *root);
/* An instance that is saved over its own prefab takes that file's ids, by which other scenes name its objects. */
void cd_scene_take_ids(const cd_scene_writer *writer, cd_scene_member member);
/* The object that stands in the place of one of the prefab's, or NULL. */
const cd_node *cd_scene_find_in_place(const cd_scene_writer *writer, const cd_scene_member *instance, uint32_t index);
/* Components are matched with the prefab's by type and in order, up to the first that has no match. */
cd_component_record *cd_scene_match_next(cd_component_record **rest, const cd_component_record *record);
bool cd_scene_is_same_field(const cd_scene_writer *writer, const cd_scene_member *member, const cd_field *field,
                            const cd_component_record *record, const cd_component_record *base);
/* NULL for an ordinary object. */
const cd_scene_member *cd_scene_find_member(const cd_scene_writer *writer, const cd_node *node);
/* The keys by which a member's entry names it. */
bool cd_scene_write_membership(cd_scene_writer *writer, const cd_scene_member *member, json_t *entry, cd_error *error);
/* Appends the entries of the components that differ from the prefab's. */
bool cd_scene_write_differences(cd_scene_writer *writer, const cd_scene_member *member, json_t *components,
                                cd_error *error);
/* Which of cd_placement_fields, but for the parent, differ between two nodes. */
void cd_scene_compare_placements(const cd_node *node, const cd_node *base, bool differ[CD_PLACEMENT_FIELD_COUNT]);

/* recognise.c */

/* That saving a scene there would neither mislead nor replace a file of another kind. */
bool cd_scene_file_check_target(const char *path, cd_error *error);

/* From here on, `error` is not NULL, and its code is CD_OK until something fails. A function that gives JSON gives a
 * new reference, or NULL; with no error, memory ran out. */

/* fields.c */

/* Takes over `value`, which may be NULL: then `error` is left as it is, or says that memory ran out. */
bool cd_json_put(json_t *object, const char *key, json_t *value, cd_error *error);
json_t *cd_json_make_text(const char *text, cd_error *error);
json_t *cd_scene_write_handle(cd_scene_writer *writer, cd_type type, uint64_t handle, cd_error *error);
bool cd_scene_write_fields(cd_scene_writer *writer, cd_fields fields, const void *owner, json_t *into, cd_error *error);
bool cd_scene_read_handle(cd_scene_reader *reader, cd_type type, json_t *json, uint64_t *handle, cd_error *error);
/* Reads the fields that are there. Any other key is an error, unless `others`, which ends with NULL, lists it. */
bool cd_scene_read_fields(cd_scene_reader *reader, cd_fields fields, const char *const *others, json_t *json,
                          void *owner, cd_error *error);
/* Reads a component's fields. A plugin's may have changed since the file was saved, so one of those that is gone, or
 * cannot hold its value, only gives a warning. */
bool cd_scene_read_component(cd_scene_reader *reader, const cd_class *class, json_t *json, void *data, cd_error *error);
/* Warns once for each field that a plugin's type could not take over. */
void cd_scene_warn_of_field(cd_scene_reader *reader, const cd_class *class, const char *field, const char *reason);

/* assets.c */

/* Adds the asset's entry where it is new, and gives its key. */
json_t *cd_scene_write_asset(cd_scene_writer *writer, cd_asset asset, cd_error *error);
/* Makes every asset, and waits for those that load. */
bool cd_scene_read_assets(cd_scene_reader *reader, cd_error *error);
/* Gives no reference. It is 0 with no error for a member that its model has lost since the scene was saved. */
cd_asset cd_scene_read_asset(cd_scene_reader *reader, const char *key, cd_type type, cd_error *error);
/* The type of an asset that the file has. */
bool cd_scene_get_asset_type(const cd_scene_reader *reader, const char *key, cd_type *type, cd_error *error);

/* names.c: finding the parts of a model again, after an export has renumbered them. */

bool cd_scene_write_names(const cd_model_data *data, json_t *entry, cd_error *error);
/* Waits for the model of an entry, and warns where it differs from the entry's names. */
bool cd_scene_read_names(cd_scene_reader *reader, json_t *entry, cd_asset model, cd_error *error);
/* The present index of the member that an entry names; CD_NONE where it is gone. */
uint32_t cd_scene_renumber_member(const cd_scene_reader *reader, json_t *entry, cd_type type, uint32_t index);
/* Follows the model's animations, nodes, joints and variants, once the component's fields are read. */
bool cd_scene_renumber_component(cd_scene_reader *reader, json_t *fields, cd_component_record *record, cd_error *error);

/* contents.c: what an asset holds, where no file does. */

bool cd_scene_write_content(cd_scene_writer *writer, cd_type type, const void *content, json_t *into, cd_error *error);
const void *cd_scene_read_content(cd_scene_reader *reader, cd_type type, json_t *json, cd_error *error);

/* shaders.c: the "shader" and "parameters" of a material's entry. */

bool cd_scene_write_shader(cd_scene_writer *writer, const cd_material_content *material, json_t *into, cd_error *error);
/* Leaves the material as it is where the entry has neither. */
bool cd_scene_read_shader(cd_scene_reader *reader, json_t *json, cd_material_content *material, cd_error *error);

/* unknown.c: a component whose type is not registered. */

extern const cd_component_type cd_unknown_component_type;
/* Gives a new one its name, until its entry is read. */
cd_component_record *cd_scene_create_unknown(cd_world *world, cd_node *node, const char *name, cd_error *error);
bool cd_scene_read_unknown(cd_scene_reader *reader, json_t *component, void *data, cd_error *error);
json_t *cd_scene_write_unknown(cd_scene_writer *writer, const void *data, cd_error *error);
/* Reads what such a component has stored into the struct of a class. */
bool cd_scene_read_stored(cd_scene_reader *reader, const cd_component_record *record, const cd_class *class, void *data,
                          cd_error *error);
/* If it holds a change to a component whose type is known by now, this applies the change and removes it. */
void cd_scene_merge_stored_change(cd_scene_reader *reader, cd_component_record *record);
/* The name that files give a component's type. It is empty for an unknown one that only holds a change to the fields of
 * another, which cannot be merged without knowing the type. */
const char *cd_scene_get_type_name(const cd_component_record *record);
/* Files name a component of an instance by its type, and its place among those of that type. */
int cd_scene_count_namesakes_before(const cd_component_record *record);
/* NULL where there is none. */
cd_component_record *cd_scene_find_namesake(const cd_node *node, const char *type_name, json_int_t index);

/* print.c */

/* One line for each value, reference and row of numbers, so that a change of one thing is a change of one line. */
void cd_json_print(FILE *stream, json_t *json, int depth);

#endif
