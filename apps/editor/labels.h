#ifndef EDITOR_LABELS_H
#define EDITOR_LABELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DOTS "\xE2\x80\xA6"

/* Ignores the case of ASCII letters. */
bool contains(const char *text, const char *part);
void format_bytes(char *text, size_t size, uint64_t bytes);
void format_count(char *text, size_t size, uint64_t count);

#endif
