/* What the names of files mean. */
#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The length of a "%d" or "%04d" here. A name from a URL, as "my%20dog", has none, and neither has "100%done". */
static size_t measure_format(const char *at) {
    if (*at != '%')
        return 0;
    size_t width = at[1] == '0' ? strspn(at + 1, "0123456789") : 0;
    return width <= 3 && at[1 + width] == 'd' && (width > 0 || !isalpha((unsigned char)at[2])) ? width + 2 : 0;
}

bool number_path(const char *pattern, uint32_t frame, char path[FILENAME_MAX]) {
    const char *name = get_file_name(pattern), *mark = NULL;
    bool hashes = strchr(name, '#') != NULL;
    size_t length = 0;
    for (const char *at = cd_is_video_file(name) ? "" : name; *at; at++) {
        size_t found = hashes ? strspn(at, "#") : measure_format(at);
        if (found > 0) {
            mark = at;
            length = found;
            at += found - 1;
        }
    }
    if (mark)
        snprintf(path, FILENAME_MAX, "%.*s%0*u%s", (int)(mark - pattern), pattern,
                 (int)(hashes ? length : strtoul(mark + 1, NULL, 10)), frame, mark + length);
    else
        snprintf(path, FILENAME_MAX, "%s", pattern);
    return mark != NULL;
}
