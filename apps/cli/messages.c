/* Messages, JSON and file names. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

#define BAR_WIDTH 30

void print_text(FILE *stream, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool high_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        at += high_control;
        if (*at < ' ' || *at == 0x7F || high_control)
            fprintf(stream, "\\x%02x", *at);
        else
            fputc(*at, stream);
    }
}

void print_message(const char *prefix, const char *message) {
    fprintf(stderr, "candela: %s", prefix);
    print_text(stderr, message);
    fputc('\n', stderr);
}

void print_bar(double done, const char *count, double seconds_left) {
    char bar[BAR_WIDTH + 1] = {0}, left[32] = "";
    for (uint32_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH ? '#' : '.';
    if (seconds_left >= 0)
        snprintf(left, sizeof left, ", %.0f s left", seconds_left);
    fprintf(stderr, "\r[%s] %s%s   ", bar, count, left);
}

/* A zero byte would hide the rest of its line, so it becomes another that no JSON holds. */
char *read_line(FILE *stream) {
    char *line = NULL;
    for (size_t length = 0, capacity = 0;; length++) {
        int byte = getc(stream);
        if (byte == EOF && length == 0)
            return NULL;
        if (length == capacity) {
            char *grown = realloc(line, capacity = 2 * capacity + 256);
            if (!grown) {
                print_message("", "out of memory");
                _Exit(EXIT_FAILURE);
            }
            line = grown;
        }
        line[length] = (char)(byte == EOF || byte == '\n' ? 0 : byte ? byte : 1);
        if (!line[length])
            return line;
    }
}

/* FNV-1a, with the closing zero. */
uint64_t digest_text(uint64_t digest, const char *text) {
    digest ^= UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
        digest = (digest ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return digest;
}

json_t *text_to_json(const char *text) {
    json_t *json = json_string(text);
    size_t size = strlen(text) + 1;
    unsigned char *plain = json ? NULL : malloc(size);
    if (!plain)
        return json;
    for (size_t i = 0; i < size; i++)
        plain[i] = (unsigned char)text[i] < 0x80 ? text[i] : '?';
    json = json_string((char *)plain);
    free(plain);
    return json;
}

json_t *numbers_to_json(const double *numbers, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(numbers[i]));
    return array;
}

bool print_json(json_t *json, size_t flags, cd_error *error) {
    bool ok = json && json_dumpf(json, stdout, flags) == 0 && putchar('\n') != EOF;
    json_decref(json);
    return ok || fail(error, CD_ERROR_FILE, "cannot write to standard output");
}

bool is_scene_file(const char *path) {
    static const char suffix[] = ".scene.json";
    return strlen(path) >= strlen(suffix) && strcmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

bool number_path(const char *pattern, uint32_t frame, char *path, size_t size) {
    const char *mark = NULL, *rest = NULL;
    size_t digits = 0;
    for (const char *at = pattern; *at; at++) {
        size_t hashes = strspn(at, "#"), width = *at == '%' ? strspn(at + 1, "0123456789") : 0;
        if (*at == '/') {
            mark = NULL;
        } else if (hashes > 0 || (*at == '%' && width <= 2 && at[1 + width] == 'd')) {
            mark = at;
            digits = hashes ? hashes : strtoul(at + 1, NULL, 10);
            rest = at + (hashes ? hashes : width + 2);
            at = rest - 1;
        }
    }
    if (mark)
        snprintf(path, size, "%.*s%0*u%s", (int)(mark - pattern), pattern, (int)digits, frame, rest);
    else
        snprintf(path, size, "%s", pattern);
    return mark != NULL;
}
