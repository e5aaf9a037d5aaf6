/* Words, hashes and file names. */
#include "common.h"

#include <string.h>

char *to_lower(char *text) {
    for (char *at = text; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return text;
}

bool is_word(const char *text, const char *word) {
    char copy[64];
    snprintf(copy, sizeof copy, "%s", text);
    return strcmp(to_lower(copy), word) == 0;
}

char *copy_text(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

const char *get_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *get_built_in_name(const char *path) {
    static const char prefix[] = "builtin:";
    return strncmp(path, prefix, strlen(prefix)) == 0 ? path + strlen(prefix) : NULL;
}

/* FNV-1a. It includes the terminator, so that "ab", "c" differs from "a", "bc". */
uint64_t digest_text(uint64_t digest, const char *text) {
    digest ^= UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
        digest = (digest ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return digest;
}
