#include "base/os/cache.h"

#include "base/error.h"
#include "base/os/file.h"
#include "base/os/library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *cd_cache_locate(const char *folder, const char *name) {
    cd_environment_lock();
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path = NULL;
    int length = -1;
    if (folder && folder[0])
        length = asprintf(&path, "%s/%s", folder, name);
    else if (cache && cache[0] == '/')
        length = asprintf(&path, "%s/candela/%s", cache, name);
    else if (home && home[0] == '/')
        length = asprintf(&path, "%s/.cache/candela/%s", home, name);
    cd_environment_unlock();
    return length < 0 ? NULL : path;
}

bool cd_cache_write(const char *path, const void *data, size_t size, cd_error *error) {
    char *folder = strdup(path);
    if (!folder)
        return cd_fail_memory(error);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(folder, 0700); /* if it matters that this fails, the write says so */
        *slash = '/';
    }
    free(folder);
    return cd_file_write(path, data, size, error);
}
