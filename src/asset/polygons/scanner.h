/* Words and numbers of a text file, the same in every locale and with any line ends. */
#ifndef CD_ASSET_POLYGONS_SCANNER_H
#define CD_ASSET_POLYGONS_SCANNER_H

#include "base/error.h"
#include "base/os/file.h"

/* A zero byte lies at `end`, as cd_file_read leaves one. */
typedef struct cd_scanner {
    const char *start, *at, *end;
} cd_scanner;

typedef struct cd_word {
    const char *text; /* with no zero after it */
    size_t size;
} cd_word;

/* For "%.*s" in a message. */
#define CD_SHOW(word) (int)((word).size < 60 ? (word).size : 60), (word).text

/* Starts after any byte-order mark. */
cd_scanner cd_scanner_begin(const cd_bytes *content);
/* Goes to the start of the next line; false where there is none. */
bool cd_scanner_next_line(cd_scanner *scanner);
/* Skips blanks, and tells whether a word follows on this line. A backslash at a line's end joins the next to it, and
 * # begins a comment. */
bool cd_scanner_has_word(cd_scanner *scanner);
/* Likewise, on this line or a later one. */
bool cd_scanner_find_word(cd_scanner *scanner);
/* Empty at the end of the line. */
cd_word cd_scanner_read_word(cd_scanner *scanner);
/* The rest of the line as a name, which may hold spaces. Only a # that stands alone begins a comment. */
cd_word cd_scanner_read_name(cd_scanner *scanner);
/* False, with the scanner before it, unless the next word of the line is a number. Any spelling of NaN or infinity
 * gives NaN, and a comma may be the decimal mark. */
bool cd_scanner_read_number(cd_scanner *scanner, double *number);
/* Gives how many it found. */
size_t cd_scanner_read_numbers(cd_scanner *scanner, double *numbers, size_t most);

/* Reads a finite decimal number at the start of `text`. Gives its end, or NULL. */
const char *cd_number_parse(const char *text, double *number);

/* Sets "line N: text", of CD_ERROR_FORMAT. */
void cd_scanner_set_fault(const cd_scanner *scanner, cd_error *error, const char *format, ...) CD_PRINTF(3, 4);
#define cd_scanner_fail(...) (cd_scanner_set_fault(__VA_ARGS__), false)
/* Says what stands where `wanted` should. Always false. */
bool cd_scanner_expect(cd_scanner *scanner, const char *wanted, cd_error *error);

/* In either case of the ASCII letters; `text` is in lower case. */
bool cd_word_is(cd_word word, const char *text);

static inline bool cd_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool cd_ends_word(char c) {
    return (unsigned char)c <= ' ' || c == '#';
}

#endif
