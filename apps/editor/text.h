#ifndef EDITOR_TEXT_H
#define EDITOR_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DOTS "\xE2\x80\xA6"

/* Ignores the case of ASCII letters. */
bool contains(const char *text, const char *part);
/* From "base_color" to "Base color". */
void make_label(char *label, size_t size, const char *name);
const char *get_file_name(const char *path);
/* What follows "builtin:", or NULL for a file. */
const char *get_built_in_name(const char *path);
void format_bytes(char *text, size_t size, uint64_t bytes);
void format_count(char *text, size_t size, uint64_t count);

#endif
