#ifndef EDITOR_LABELS_H
#define EDITOR_LABELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DOTS "\xE2\x80\xA6"
#define SCENE_SUFFIX ".scene.json"

/* Ignores the case of ASCII letters. */
bool contains(const char *text, const char *part);
/* Ignores case in the same way. */
bool ends_with(const char *text, const char *end);
/* The length of a file's name without its suffix, of which ".scene.json" is one. */
int measure_stem(const char *name);
void format_bytes(char *text, size_t size, uint64_t bytes);
void format_count(char *text, size_t size, uint64_t count);

#endif
