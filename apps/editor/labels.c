/* Formats numbers for the panels, and searches text. */
#include "labels.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool contains(const char *text, const char *part) {
    for (;; text++) {
        size_t same = 0;
        while (part[same] && tolower((unsigned char)text[same]) == tolower((unsigned char)part[same]))
            same++;
        if (!part[same] || !*text)
            return !part[same];
    }
}

bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && contains(text + strlen(text) - strlen(end), end);
}

int measure_stem(const char *name) {
    const char *dot = strrchr(name, '.');
    return (int)(ends_with(name, SCENE_SUFFIX) ? strlen(name) - strlen(SCENE_SUFFIX)
                 : dot                         ? (size_t)(dot - name)
                                               : strlen(name));
}

void format_bytes(char *text, size_t size, uint64_t bytes) {
    snprintf(text, size, bytes >> 20 ? "%.1f MiB" : "%.1f KiB", (double)bytes / (bytes >> 20 ? 1 << 20 : 1 << 10));
}

void format_count(char *text, size_t size, uint64_t count) {
    if (count >= 1000000)
        snprintf(text, size, "%.2fM", (double)count / 1e6);
    else if (count >= 10000)
        snprintf(text, size, "%.1fk", (double)count / 1e3);
    else
        snprintf(text, size, "%u", (unsigned)count);
}
