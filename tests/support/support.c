#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void fail_with(const char *call, const cd_error *error, const char *file, int line) {
    fail_msg("%s:%d: %s failed: %s", file, line, call, error->message);
    abort();
}

void check_error(const cd_error *error, cd_error_code code, const char *words, const char *file, int line) {
    if (error->code != code || !strstr(error->message, words))
        fail_msg("%s:%d: wanted error %d with \"%s\", got %d: %s", file, line, code, words, error->code,
                 error->message);
}

static char folder[] = P_tmpdir "/candela-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char paths[16][512];
    static unsigned count;
    if (count == 0) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    char *path = paths[count++ % 16];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}
