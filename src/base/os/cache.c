#include "base/os/cache.h"

#include "base/os/environ.h"
#include "base/os/file.h"

char *cd_cache_locate(const char *folder, const char *name) {
    char *path = NULL;
    if (!folder || !folder[0])
        return cd_environ_locate("XDG_CACHE_HOME", ".cache", name);
    return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

bool cd_cache_write(const char *path, const void *data, size_t size, cd_error *error) {
    cd_file_make_folders(path, 0700);
    return cd_file_write(path, data, size, error);
}
