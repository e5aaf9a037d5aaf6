#include "base/os/cache.h"

#include "base/os/file.h"
#include "base/os/library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *cd_user_file_locate(const char *variable, const char *below_home, const char *name) {
    cd_environment_lock();
    const char *own = getenv(variable), *home = getenv("HOME");
    char *path = NULL;
    int length = -1;
    if (own && own[0] == '/')
        length = asprintf(&path, "%s/candela/%s", own, name);
    else if (home && home[0] == '/')
        length = asprintf(&path, "%s/%s/candela/%s", home, below_home, name);
    cd_environment_unlock();
    return length < 0 ? NULL : path;
}

char *cd_cache_locate(const char *folder, const char *name) {
    char *path = NULL;
    if (!folder || !folder[0])
        return cd_user_file_locate("XDG_CACHE_HOME", ".cache", name);
    return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

void cd_folders_make_for(const char *path, unsigned mode) {
    char *folder = strdup(path);
    for (char *slash = folder && folder[0] ? strchr(folder + 1, '/') : NULL; slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(folder, mode);
        *slash = '/';
    }
    free(folder);
}

bool cd_cache_write(const char *path, const void *data, size_t size, cd_error *error) {
    cd_folders_make_for(path, 0700);
    return cd_file_write(path, data, size, error);
}
