/* The scene that is being edited, and its history. */
#ifndef EDITOR_DOCUMENT_H
#define EDITOR_DOCUMENT_H

#include "../../common/common.h"
#include "../labels.h"

#include <candela/candela.h>

#define PATH_SIZE 4096

/* How one object or material was. Undoing and redoing both exchange that with how it is. */
typedef struct change {
    uint64_t step; /* changes of one step are undone together */
    const char *label;
    cd_object object, kept; /* `kept` is its snapshot, in the archive */
    cd_object parent;
    uint32_t index;        /* among its siblings */
    cd_object main_camera; /* the world's, at that time */
    bool created;
    cd_material material, kept_material;
    cd_material_parameter *parameters;
    uint32_t parameter_count;
} change;

typedef ARRAY(cd_component) component_list;

/* Each has an engine of its own, so that a file that is opened again is read again, with no edits left in its assets.
 */
typedef struct document {
    cd_engine *engine;
    cd_assets *assets;
    cd_world *world;
    cd_viewport *viewport; /* draws the Scene panel's picture, and ends with the world */
    cd_environment studio;
    char path[PATH_SIZE]; /* of its scene file, or empty */
    char name[256];
    cd_object selected;
    uint64_t revision; /* rises with each edit; no two documents share one */

    cd_world *archive;      /* never drawn: its objects hold earlier names, transforms and components */
    cd_object archive_root; /* the inactive parent of those snapshots */
    cd_object trash;        /* in the world, but neither seen nor saved: a deleted object keeps its handle there */
    ARRAY(change) changes;
    size_t done; /* how many of them are in effect */
    uint64_t last_step, saved_step;
    bool step_is_open;

    /* The enabled components that panels look for, as of `indexed`. */
    uint64_t indexed;
    component_list lights, cameras, animators;
    cd_component settings, sky, ring;
    size_t object_count;
} document;

/* document.c */

/* Takes over the engine, also where it fails. */
document *document_create(cd_engine *engine, cd_error *error);
/* As cd_engine_destroy. */
bool document_destroy(document *doc, cd_error *error);
/* Loads a file into a new document. */
bool document_load(document *doc, const char *path, cd_error *error);
void document_set_path(document *doc, const char *path);
bool document_save(document *doc, const char *path, cd_error *error);
void document_touch(document *doc);
/* Lets components act on the edits since the last call, and finds them again. */
void document_settle(document *doc);
/* Whether it is `top`, or lies below that. */
bool is_within(const cd_world *world, cd_object object, cd_object top);
/* Whether it is in the scene, and neither destroyed nor deleted. */
bool document_has(const document *doc, cd_object object);
uint32_t get_sibling_index(const cd_world *world, cd_object object);
/* The component of an object at a place in the order added, or zero. */
cd_component get_component_at(const cd_world *world, cd_object object, size_t index);

/* history.c. Note a thing before changing it. Notes with one label join one step, until history_seal. */

bool history_note_object(document *doc, const char *label, cd_object object, cd_error *error);
/* For one that has just been made. */
bool history_note_creation(document *doc, const char *label, cd_object object, cd_error *error);
bool history_note_material(document *doc, cd_material material, cd_error *error);
/* Notes the component's object and any others that the component changes, and sets its fields to those of `data`. */
bool history_edit_component(document *doc, const char *label, cd_component component, const void *data,
                            cd_error *error);
/* Adds a component with its defaults, and notes its object and any that the component makes. */
bool history_add_component(document *doc, cd_object object, const cd_component_type *type, cd_error *error);
void history_seal(document *doc);
/* The label of the step that would be undone or redone, or NULL. */
const char *history_peek(const document *doc, bool redo);
bool history_move(document *doc, bool redo, cd_error *error);
bool history_is_unsaved(const document *doc);
void history_mark_saved(document *doc);
/* Forgets the changes from this one on. */
void history_cut(document *doc, size_t first);

/* copies.c */

/* Gives `target` the name, transform, active flag and components of `source`. */
bool copy_object(const cd_world *from, cd_object source, cd_world *to, cd_object target, cd_error *error);
/* As cd_component_add, but a zero stays a zero, so that a black light stays black. */
cd_component add_exactly(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                         cd_error *error);
/* Copies the fields of `data` into a component and has them take effect. After a failure it is as it was. */
bool set_fields(cd_world *world, cd_component component, const void *data, cd_error *error);
bool set_parameter(cd_engine *engine, cd_material material, const cd_material_parameter *parameter, cd_error *error);
/* NULL only where memory runs out; free ends it. */
cd_material_parameter *copy_parameters(cd_engine *engine, cd_material material, uint32_t *count);

#endif
