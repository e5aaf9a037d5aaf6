/* A document without a window, and what the tests of the editor do with it. */
#ifndef TESTS_EDITOR_WORKSHOP_H
#define TESTS_EDITOR_WORKSHOP_H

#include "../../apps/editor/document/document.h"
#undef fail /* cmocka has its own */
#include "support/support.h"

extern cd_error error;
extern document *doc;
extern cd_plugin *plugins[MAX_PLUGINS];
extern char complaints[4096]; /* the warnings and errors since the document was opened */

/* Closes the document, and opens a file; or with NULL, an empty one. */
void open_scene(const char *path);
/* A teardown. It also forgets the plugin. */
int close_scene(void **state);
/* Puts a build of programs/plugin.c in the place of the last, and loads it. */
void build_plugin(int build);
/* A model with a body and a wheel, the variant "red", and the animation "roll". Gives its path. */
const char *write_cart(void);

/* free ends it. */
char *read_saved(const char *path);
/* Saves the document as level.scene.json, and gives that text. */
char *save_text(void);
/* Takes over `text`. */
void assert_saves_as(char *text);

/* It must be there. */
cd_object find(const char *name);
/* Each is a step of its own, and selects its object. */
cd_object create(preset which, const char *name, cd_object parent);
cd_component add(cd_object object, const cd_component_type *type);
void move_to(cd_object object, cd_vec3 position);
void import(const char *path);
void undo(void);
void redo(void);
/* The address of a field of a component's own type. */
void *get_field(const cd_world *world, cd_component component, const char *name);
/* Sets such a field as the Inspector does. */
bool set_field(cd_component component, const char *name, const void *value);

#endif
