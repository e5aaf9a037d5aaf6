/* Text comparison that is the same in every locale. */
#ifndef CD_BASE_TEXT_H
#define CD_BASE_TEXT_H

#include <stdbool.h>

/* Whether `text` begins with `start`, which is in lower case, in either case of the ASCII letters. */
static inline bool cd_text_begins_in_any_case(const char *text, const char *start) {
    for (; *start; text++, start++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *start)
            return false;
    return true;
}

#endif
