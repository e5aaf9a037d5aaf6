#include "base/os/location.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cd_location_get_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *cd_location_join(const char *path, const char *file) {
    int folder_length = path[0] == '/' ? 0 : (int)(cd_location_get_name(file) - file);
    char *joined;
    return asprintf(&joined, "%.*s%s", folder_length, file, path) < 0 ? NULL : joined;
}

char *cd_location_resolve(const char *path) {
    char *folder = cd_location_join(".", path), *real = folder ? realpath(folder, NULL) : NULL, *location;
    if (!real)
        location = strdup(path);
    else if (asprintf(&location, "%s/%s", strcmp(real, "/") == 0 ? "" : real, cd_location_get_name(path)) < 0)
        location = NULL;
    free(real);
    free(folder);
    return location;
}

char *cd_location_relative(const char *location, const char *file) {
    size_t shared = 0, ups = 0;
    for (size_t i = 0; location[i] && location[i] == file[i]; i++)
        shared = location[i] == '/' ? i + 1 : shared;
    for (const char *at = file + shared; *at; at++)
        ups += *at == '/';
    size_t rest = strlen(location + shared) + 1;
    char *relative = malloc(3 * ups + rest);
    if (!relative)
        return NULL;
    for (size_t i = 0; i < 3 * ups; i++)
        relative[i] = i % 3 == 2 ? '/' : '.';
    memcpy(relative + 3 * ups, location + shared, rest);
    return relative;
}
