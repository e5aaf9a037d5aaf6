#include "base/base64.h"

#include <stdlib.h>
#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *cd_base64_encode(const void *data, size_t size) {
    const uint8_t *bytes = data;
    char *text = malloc((size + 2) / 3 * 4 + 1), *out = text;
    if (!text)
        return NULL;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *out++ = at + i <= size ? alphabet[bits >> (18 - 6 * i) & 63] : '=';
    }
    *out = 0;
    return text;
}

bool cd_base64_decode(cd_bytes *bytes) {
    enum {
        WRONG = 64,
        SKIPPED
    };
    uint8_t values[256];
    memset(values, WRONG, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;
    values['-'] = 62, values['_'] = 63;
    values['='] = values[' '] = values['\n'] = values['\r'] = SKIPPED;

    size_t size = 0;
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < bytes->size; i++) {
        uint8_t value = values[bytes->data[i]];
        if (value == WRONG)
            return false;
        if (value == SKIPPED)
            continue;
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes->data[size++] = (uint8_t)(bits >> count);
        }
    }
    bytes->size = size;
    return true;
}
