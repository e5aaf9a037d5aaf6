/* The scene that is being edited, its selection and its history. Nothing in this folder needs a window. */
#ifndef EDITOR_DOCUMENT_H
#define EDITOR_DOCUMENT_H

#include "../../common/common.h"
#include "../../common/options.h"
#include "../labels.h"

#include <candela/candela.h>

#define PATH_SIZE 4096
#define MAX_COMPONENTS 256 /* of one object, that the editor reaches */

typedef ARRAY(cd_object) object_list;
typedef ARRAY(cd_component) component_list;

typedef enum change_kind {
    CHANGE_OBJECT,
    CHANGE_ASSETS,
    CHANGE_FILE,
} change_kind;

/* How one object, some assets or a file were. Undoing and redoing both exchange that with how they are. */
typedef struct change {
    change_kind kind;
    uint64_t step; /* changes of one step are undone together */
    const char *label;

    cd_object object, kept;    /* `kept` is its copy, in the archive */
    cd_object parent, next;    /* it stood before that sibling */
    cd_object main_camera;     /* the world's, at that time */
    component_list components; /* the handles that its components had */
    bool created;

    cd_asset asset; /* 0 for all */
    cd_snapshot *snapshot;

    char *path;
    ARRAY(char) bytes;
} change;

typedef struct last_note {
    cd_object object;
    uint64_t step;
} last_note;

typedef struct history {
    ARRAY(change) changes, pending; /* the second are those of an edit that may still be refused */
    size_t done;                    /* how many of the first are in effect */
    ARRAY(last_note) notes;         /* by an object's number */
    const char *label;
    uint64_t step, last_step, saved_step;
    bool step_is_open;
} history;

typedef struct selection {
    object_list objects;
    object_list marks; /* by an object's number: its handle while it is selected */
    object_list tops;
    uint64_t revision; /* rises with each change; no two documents share one */
    uint64_t tops_revision;
} selection;

typedef enum view_kind {
    VIEW_SCENE,
    VIEW_GAME,
    VIEW_PREVIEW,
    VIEW_COUNT,
} view_kind;

/* Each has an engine of its own, so that a file that is opened again is read again, with no edits left in its assets.
 * Its world is never updated, and its plugins are dormant. Playing makes a second document on the same engine. */
typedef struct document {
    cd_engine *engine;
    cd_assets *assets;
    cd_logger logger; /* gets the reason why an edit is refused */
    cd_world *world;
    cd_viewport *viewports[VIEW_COUNT]; /* they end with the world */
    cd_environment studio;
    char path[PATH_SIZE]; /* of its scene file, or empty */
    char name[256];
    bool is_recovered; /* it was read from the files of an editor that ended, which are still there */
    uint64_t revision; /* rises with each edit; no two documents share one */

    selection selection;
    cd_object selected; /* the last that joined the selection, which the Inspector shows */

    history history;
    cd_world *archive;          /* never drawn: its objects hold earlier names, transforms and components */
    cd_object archive_root;     /* the inactive parent of those copies */
    cd_object trash;            /* in the world, but neither seen nor saved: a deleted object keeps its handle there */
    cd_object clipboard;        /* in the trash, with the objects that were copied; or zero */
    cd_object copied_clipboard; /* of a played document: the clipboard that it was lent */
    bool clipboard_is_behind;   /* a prefab's file has been written since it was filled */

    struct document *played;   /* the copy that is playing, or NULL */
    cd_snapshot *unplayed;     /* the assets as they were before that */
    ARRAY(cd_world *) retired; /* empty worlds, which cannot end while a frame is being drawn */

    /* The enabled components that panels look for, as of `indexed`. */
    uint64_t indexed;
    component_list lights, cameras, animators, emitters;
    cd_component settings, sky, ring, layer_names;
    size_t object_count;
} document;

/* document.c */

/* Takes over the engine, also where it fails. `plugins` has MAX_PLUGINS entries. */
document *document_create(cd_engine *engine, cd_plugin *const *plugins, cd_logger logger, cd_error *error);
/* As cd_engine_destroy. */
bool document_destroy(document *doc, cd_error *error);
/* The steps of those two that a played document shares. The first makes empty worlds, and the second the trash. */
document *document_begin(cd_engine *engine, cd_plugin *const *plugins, cd_error *error);
bool document_add_trash(document *doc, cd_error *error);
void document_end(document *doc);
void document_set_path(document *doc, const char *path);
/* While it plays, this saves it as it was before. */
bool document_save(document *doc, const char *path, cd_error *error);
/* Moves all its components, and those of its history, to a new build of a plugin. */
bool document_take_plugin(document *doc, const cd_plugin *plugin, cd_error *error);
uint64_t make_revision(void);
void document_touch(document *doc);
/* Finds the components that panels look for, if anything has changed. */
void document_settle(document *doc);
/* Empties a world of the document's engine now, and leaves it for document_sweep to end. NULL is ignored. */
void document_retire(document *doc, cd_world *world);
/* Call it while no frame is being drawn. */
void document_sweep(document *doc);
/* Whether it is in the scene, and neither destroyed nor deleted. */
bool document_has(const document *doc, cd_object object);

/* objects.c */

void empty_world(cd_world *world);
/* Whether it is `top`, or lies below that. */
bool is_within(const cd_world *world, cd_object object, cd_object top);
/* Makes it a child of `parent`, before `next`, or last if that is no child of it. */
bool put_before(cd_world *world, cd_object object, cd_object parent, cd_object next, cd_keep keep, cd_error *error);
/* The component of an object at a place in the order added, or zero. */
cd_component get_component_at(const cd_world *world, cd_object object, size_t index);
/* The component of `object` that has the type of `component`, and its place among those of that type; or zero. */
cd_component find_counterpart(const cd_world *world, cd_component component, cd_object object);
/* The struct of an object's first component of a type, or NULL. */
void *find_data(const cd_world *world, cd_object object, const cd_component_type *type);
/* Where a sibling has its name, it gets a number, as in "crate (2)". */
bool make_name_unique(cd_world *world, cd_object object, cd_error *error);
/* The instance of a prefab or of a model that an object is a part of, or else the object itself. */
cd_object find_whole(const cd_world *world, cd_object object);
/* How far to move something with these bounds and this origin, so that it rests on a surface at a point. */
cd_vec3 find_resting_shift(cd_box bounds, cd_vec3 origin, cd_vec3 point, cd_vec3 normal);

/* selection.c */

bool is_selected(const document *doc, cd_object object);
/* The nearest selected object at or above one, or zero. */
cd_object find_selected_above(const document *doc, cd_object object);
/* CD_NO_OBJECT empties the selection. */
void select_only(document *doc, cd_object object);
void select_also(document *doc, cd_object object);
void toggle_selected(document *doc, cd_object object);
/* Drops the objects that are gone. */
void prune_selection(document *doc);
/* The selected objects that lie below no other, in hierarchy order. The list lasts until the next call. */
const object_list *get_selected_tops(document *doc);
cd_box get_selected_bounds(document *doc);

/* history.c. An edit begins, notes each thing before changing it, and finishes. Edits with one label join one step,
 * until history_seal. */

void history_begin(document *doc, const char *label);
bool history_note_object(document *doc, cd_object object, cd_error *error);
/* An object and its descendants. */
bool history_note_tree(document *doc, cd_object top, cd_error *error);
/* For one that has just been made. An object that the step has noted already is left as it is. */
bool history_note_creation(document *doc, cd_object object, cd_error *error);
/* One asset, or all for 0. */
bool history_note_assets(document *doc, cd_asset asset, cd_error *error);
/* A file that does not exist yet is not noted, so undo never deletes one. */
bool history_note_file(document *doc, const char *path, cd_error *error);
/* Gives `ok`. Without it, the edit is taken back, leaves the history as it was, and has its error logged. */
bool history_finish(document *doc, bool ok, const cd_error *error);
void history_seal(document *doc);
/* The label of the step that would be undone or redone, or NULL. */
const char *history_peek(const document *doc, bool redo);
bool history_move(document *doc, bool redo, cd_error *error);
bool history_is_unsaved(const document *doc);
void history_mark_saved(document *doc, bool saved);
void history_end(document *doc);

/* copies.c */

/* Gives `target` the name, transform, flags and components of `source`. */
bool copy_object(const cd_world *from, cd_object source, cd_world *to, cd_object target, cd_error *error);
/* As cd_component_add, but a zero stays a zero, so that a black light stays black. */
cd_component add_exactly(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                         cd_error *error);
/* Copies the fields of `data` into a component, and commits it. After a failure it is as it was. */
bool set_fields(cd_world *world, cd_component component, const void *data, cd_error *error);
/* Makes every field that refers to one component refer to another. */
void redirect_component(cd_world *world, cd_component from, cd_component to);

/* Each function named edit_ is one edit of the history, and gives whether it was made. One that takes no object acts
 * on the selection. */

/* edits.c */

bool edit_duplicate(document *doc);
bool edit_delete(document *doc);
/* Puts the selection under a new object at its middle. The second is that step within another edit. */
bool edit_group(document *doc);
cd_object group_selection(document *doc, const char *name, cd_error *error);
bool edit_name(document *doc, cd_object object, const char *name);
/* Hides or shows an object, and the rest of the selection if it is selected. */
bool edit_visibility(document *doc, cd_object object);
/* Sets the bits of `changed` to those of `layers`. */
bool edit_layers(document *doc, uint32_t layers, uint32_t changed);
bool edit_label(document *doc, uint32_t label);
bool edit_main_camera(document *doc, cd_object object, bool is_main);
/* Puts it before a child of `parent`, or last, and keeps its place in the world. */
bool edit_parent(document *doc, cd_object parent, cd_object before);
/* A step of an edit. With `only_moved`, only the position is set, so that the object keeps any shear. */
bool transform_object(document *doc, cd_object object, const cd_transform *transform, bool only_moved, cd_error *error);
/* Lowers each object onto what lies below it, or onto the grid. */
bool edit_drop(document *doc);
/* The nearest surface along a ray that is no part of the selection. */
cd_cast_hit cast_past_selection(const document *doc, cd_ray ray);

/* creation.c */

typedef enum preset {
    PRESET_EMPTY,
    PRESET_CUBE,
    PRESET_SPHERE,
    PRESET_PLANE,
    PRESET_POINT_LIGHT,
    PRESET_SPOT_LIGHT,
    PRESET_SUN,
    PRESET_CAMERA,
    PRESET_PARTICLES,
    PRESET_FOG,
    PRESET_TEXT,
    PRESET_TRIGGER,
    PRESET_COUNT,
} preset;

/* What the user is looking at, which decides a new object's place and size. */
typedef struct viewpoint {
    cd_matrix pose;
    cd_camera lens;
    cd_vec3 target;
} viewpoint;

/* Where something that comes from a file goes. A zeroed one leaves it where its file has it. */
typedef struct placement {
    cd_object parent;
    bool rests; /* on the surface at `point` */
    cd_vec3 point, normal;
} placement;

const char *get_preset_name(preset which);
/* Of a preset that is a shape. The caller gets a reference. */
cd_mesh make_shape(cd_assets *assets, preset which, cd_error *error);
bool edit_create(document *doc, preset which, cd_object parent, const viewpoint *view);
/* Copies the objects of another world. Several get a parent of that name. */
bool edit_import(document *doc, const cd_world *from, const char *name, const placement *place);
/* It reads the file, unless has_instance_of is true. */
bool edit_instantiate(document *doc, const char *prefab, const placement *place);
bool edit_show_mesh(document *doc, cd_mesh mesh, const placement *place);

/* components.c */

/* Sets the fields of a component. With none, it first makes an object for one of `type`. */
bool edit_component(document *doc, cd_component component, const cd_component_type *type, const void *data);
/* Sets one field to its value in `data`, in the component and in its counterparts in the selection. */
bool edit_shared_field(document *doc, cd_component component, const cd_field *field, const void *data);
bool edit_add_component(document *doc, const cd_component_type *type);
/* These two also act on its counterparts. */
bool edit_remove_component(document *doc, cd_component component);
bool edit_enable_component(document *doc, cd_component component, bool enabled);
/* Copies those numbers of a field that differ between `before` and `after` to `to`, or any other field whole. */
void copy_difference(const cd_field *field, const void *before, const void *after, void *to);

/* materials.c */

bool edit_material(document *doc, cd_material material, const cd_material_desc *desc);
bool edit_parameter(document *doc, cd_material material, const cd_material_parameter *parameter);
#define ALL_PARTS UINT32_MAX
/* Gives a material to one part of an object's mesh, or to every mesh at and below the object. */
bool edit_assign_material(document *doc, cd_object object, uint32_t part, cd_material material);
/* The same, with a new material that has the texture as its base colour. */
bool edit_assign_texture(document *doc, cd_object object, uint32_t part, cd_texture texture);

/* clipboard.c */

bool copy_selection(document *doc, cd_error *error);
/* Fills the clipboard with the children of an object of another world on the same engine. */
bool take_clipboard(document *doc, const cd_world *from, cd_object top, cd_error *error);
/* Beside the selected object, each where it stood when it was copied. */
bool edit_paste(document *doc);

/* prefabs.c */

/* The nearest root of an instance at or above an object, or zero. */
cd_object find_instance(const cd_world *world, cd_object object);
const char *get_prefab_path(const cd_world *world, cd_object instance);
bool has_instance_of(const document *doc, const char *prefab);
/* A step of an edit: makes the instances at and below the selection follow their files. */
bool update_selected_instances(document *doc, cd_error *error);
/* Several objects are grouped first. */
bool edit_make_prefab(document *doc, const char *path);
/* Writes the instance to its prefab, and updates every other instance. Undo also restores the file. */
bool edit_apply(document *doc, cd_object instance);
/* One difference, or all for NULL. */
bool edit_revert(document *doc, cd_object instance, const cd_difference *difference);
bool edit_unpack(document *doc, cd_object instance);

/* playing.c */

/* Makes doc->played. Until it is woken, it has the same objects in the same order. */
bool document_play(document *doc, cd_error *error);
/* Walks that order, from CD_NO_OBJECT. */
cd_object get_next_saved(const document *doc, cd_object object);
/* Lets the plugins run in a played document, and starts its animations. */
bool document_wake(document *played, cd_plugin *const *plugins, cd_error *error);
/* Gives the played document, if it has no clipboard, a copy of this one's. It starts without, since a game that
 * searches its world would find those objects. */
bool document_lend_clipboard(document *doc, cd_error *error);
/* Ends it, if there is one, and gives the assets back what they held. */
void document_stop(document *doc);

#endif
