/* Short stand-ins for text. */
#include "cli.h"

#include <string.h>

/* FNV-1a, with the closing zero. */
uint64_t digest_text(uint64_t digest, const char *text) {
    digest ^= UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
        digest = (digest ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return digest;
}
