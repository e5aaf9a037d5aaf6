/* Small helpers that the command line and the editor share. */
#ifndef COMMON_COMMON_H
#define COMMON_COMMON_H

#include "array.h"

#include <candela/candela.h>

#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* messages.c */

/* Sets the error, and is always false. The function call lets it stand as a statement without a warning. */
#define fail(...) (cd_error_set(__VA_ARGS__), give_false())
static inline bool give_false(void) {
    return false;
}

/* Returns `memory`, or ends the process if that is NULL. */
void *need_memory(void *memory);
/* Escapes control characters, so that a name from a file cannot steer the terminal. */
void print_text(FILE *stream, const char *text);
void print_diagnostic(const char *prefix, const char *message);

/* text.c */

/* Lowers the ASCII letters, in place. */
char *to_lower(char *text);
/* Whether `text` equals the lower-case `word`, ignoring case. */
bool is_word(const char *text, const char *word);
/* Adds text to a running hash, which starts at 0. */
uint64_t digest_text(uint64_t digest, const char *text);
/* NULL where memory runs out; free ends it. */
char *copy_text(const char *text);
const char *get_file_name(const char *path);
/* What follows "builtin:", or NULL for a file. */
const char *get_built_in_name(const char *path);

/* components.c */

/* All the components of a type, in hierarchy order. Free the array, which is NULL only if memory runs out. */
cd_component *list_components(cd_world *world, const cd_component_type *type, size_t *count, cd_error *error);
/* The data of the world's first enabled component of a type, or NULL. */
void *find_enabled(cd_world *world, const cd_component_type *type);
/* Whether an animator has a clip to play, and so needs no animation of its own. */
bool has_clips(const cd_world *world, cd_component animator);
/* The world's own render settings, or zero. Those of a camera with a render target belong to that camera alone. */
cd_component find_world_settings(cd_world *world);

#endif
