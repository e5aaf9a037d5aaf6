#include "asset/polygons/scanner.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static bool ends_line(char c) {
    return c == '\n' || c == '\r';
}

cd_scanner cd_scanner_begin(const cd_bytes *content) {
    const char *text = (const char *)content->data;
    return (cd_scanner){text, cd_text_skip_mark(text), text + content->size};
}

bool cd_scanner_next_line(cd_scanner *scanner) {
    const char *at = scanner->at;
    while (at < scanner->end && !ends_line(*at))
        at++;
    scanner->at = at == scanner->end ? at : at + 1 + (at[0] == '\r' && at[1] == '\n');
    return scanner->at < scanner->end;
}

static bool joins_lines(const char *at) {
    return at[0] == '\\' && ends_line(at[1 + strspn(at + 1, " \t")]);
}

static inline void skip_blanks(cd_scanner *scanner) {
    for (;;) {
        const char *at = scanner->at;
        while ((unsigned char)*at <= ' ' && !ends_line(*at) && at < scanner->end)
            at++;
        scanner->at = at;
        if (!joins_lines(at))
            return;
        cd_scanner_next_line(scanner);
    }
}

bool cd_scanner_has_word(cd_scanner *scanner) {
    skip_blanks(scanner);
    return !cd_ends_word(*scanner->at);
}

bool cd_scanner_find_word(cd_scanner *scanner) {
    while (!cd_scanner_has_word(scanner))
        if (!cd_scanner_next_line(scanner))
            return false;
    return true;
}

cd_word cd_scanner_read_word(cd_scanner *scanner) {
    skip_blanks(scanner);
    cd_word word = {scanner->at};
    while (!cd_ends_word(word.text[word.size]))
        word.size++;
    scanner->at += word.size;
    return word;
}

cd_word cd_scanner_read_name(cd_scanner *scanner) {
    skip_blanks(scanner);
    cd_word name = {scanner->at};
    for (const char *at = name.text; *at && !ends_line(*at); scanner->at = ++at) {
        if (*at == '#' && cd_ends_word(at[1]) && (at == name.text || cd_ends_word(at[-1])))
            break;
        if ((unsigned char)*at > ' ')
            name.size = (size_t)(at + 1 - name.text);
    }
    return name;
}

/* Exact where both the digits and the power of ten fit a double (Clinger, 1990), and else within a unit of it. */
static double scale(uint64_t digits, int64_t exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (exponent <= 0 && -exponent < (int64_t)CD_COUNT_OF(powers))
        return (double)digits / powers[-exponent];
    return digits == 0 ? 0 : (double)digits * pow(10, (double)exponent);
}

static const char *read_exponent(const char *at, int64_t *exponent) {
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!cd_is_digit(*digit))
        return at;
    int64_t value = 0;
    for (; cd_is_digit(*digit); digit++)
        value = CD_MIN(10 * value + (*digit - '0'), 100000);
    *exponent += at[1] == '-' ? -value : value;
    return digit;
}

/* As C libraries print them: nan, -nan(ind), inf, 1.#QNAN0 and the like. */
static bool read_not_finite(cd_scanner *scanner, const char *at, double *number) {
    if (!cd_text_begins_in_any_case(at, "nan") && !cd_text_begins_in_any_case(at, "inf") &&
        !cd_text_begins_in_any_case(at, "1.#"))
        return false;
    size_t letters = strcspn(at, " \t\r\n(");
    if (*at != '1' && letters != 3 && !cd_word_is((cd_word){at, letters}, "infinity"))
        return false;
    scanner->at = at + strcspn(at, " \t\r\n");
    *number = NAN;
    return true;
}

static inline const char *parse_number(const char *text, bool decimal_comma, double *number) {
    const uint64_t full = (UINT64_MAX - 9) / 10;
    bool negative = *text == '-';
    const char *first = text + (negative || *text == '+'), *at = first;
    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; cd_is_digit(*at); at++) {
        exponent += digits > full;
        digits = digits > full ? digits : 10 * digits + (uint64_t)(*at - '0');
    }
    bool any = at > first;
    if ((*at == '.' && at[1] != '#') || (decimal_comma && *at == ',' && cd_is_digit(at[1]))) {
        for (any |= cd_is_digit(*++at); cd_is_digit(*at); at++) {
            exponent -= digits <= full;
            digits = digits > full ? digits : 10 * digits + (uint64_t)(*at - '0');
        }
    }
    if (*at == 'e' || *at == 'E')
        at = read_exponent(at, &exponent);
    if (any)
        *number = negative ? 0 - scale(digits, exponent) : scale(digits, exponent);
    return any ? at : NULL;
}

const char *cd_number_parse(const char *text, double *number) {
    return parse_number(text, false, number);
}

bool cd_scanner_read_number(cd_scanner *scanner, double *number) {
    skip_blanks(scanner);
    double found;
    const char *end = parse_number(scanner->at, true, &found);
    if (!end || !(cd_ends_word(*end) || joins_lines(end)))
        return read_not_finite(scanner, scanner->at + (*scanner->at == '-' || *scanner->at == '+'), number);
    *number = found;
    scanner->at = end;
    return true;
}

size_t cd_scanner_read_numbers(cd_scanner *scanner, double *numbers, size_t most) {
    size_t count = 0;
    while (count < most && cd_scanner_has_word(scanner) && cd_scanner_read_number(scanner, &numbers[count]))
        count++;
    return count;
}

void cd_scanner_set_fault(const cd_scanner *scanner, cd_error *error, const char *format, ...) {
    size_t line = 1;
    for (const char *at = scanner->start; at < scanner->at; at++)
        line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cd_error_set(error, CD_ERROR_FORMAT, "line %zu: %s", line, text);
}

bool cd_scanner_expect(cd_scanner *scanner, const char *wanted, cd_error *error) {
    cd_word found = cd_scanner_read_word(scanner);
    if (found.size > 0 && scanner->at < scanner->end)
        return cd_scanner_fail(scanner, error, "\"%.*s\" stands where %s should", CD_SHOW(found), wanted);
    return cd_scanner_fail(scanner, error, "the %s is cut short where %s should stand",
                           scanner->at == scanner->end ? "file" : "line", wanted);
}

bool cd_word_is(cd_word word, const char *text) {
    return word.size == strlen(text) && cd_text_begins_in_any_case(word.text, text);
}
