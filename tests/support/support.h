/* What every C test includes. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <candela/error.h>

#include <cmocka.h>
#include <string.h>

/* Fails with the error's own sentence where `call` gives false or NULL. */
#define assert_ok(call, error)                                                                                         \
    do {                                                                                                               \
        if (!(call))                                                                                                   \
            fail_with(#call, &(error), __FILE__, __LINE__);                                                            \
    } while (0)

#define assert_error(error, code, words) check_error(&(error), code, words, __FILE__, __LINE__)

_Noreturn void fail_with(const char *call, const cd_error *error, const char *file, int line);
void check_error(const cd_error *error, cd_error_code code, const char *words, const char *file, int line);

/* A path in a folder that is this program's own, and is removed when it ends. The last 16 results stay valid. */
const char *scratch_path(const char *name);

#endif
