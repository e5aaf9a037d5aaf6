#include "base/os/locale.h"

#include <locale.h>
#include <stdlib.h>

double cd_read_double(const char *text, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        *end = (char *)text;
        return 0;
    }
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}
