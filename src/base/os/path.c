#include "base/os/path.h"

#include "base/text.h"

#include <candela/system.h>

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(CD_PATH_SIZE >= PATH_MAX, "realpath writes up to PATH_MAX bytes");

bool cd_path_is_absolute(const char *path) {
    return path[0] == '/';
}

const char *cd_path_get_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *cd_path_get_extension(const char *path) {
    const char *dot = strrchr(cd_path_get_name(path), '.');
    return dot ? dot : path + strlen(path);
}

int cd_path_get_stem_length(const char *path) {
    return (int)(cd_path_get_extension(path) - cd_path_get_name(path));
}

size_t cd_path_get_prefix_length(const char *path) {
    return (size_t)(cd_path_get_name(path) - path);
}

int cd_path_get_folder_length(const char *path) {
    int length = (int)cd_path_get_prefix_length(path);
    return length > 1 ? length - 1 : length;
}

char *cd_path_join(const char *folder, const char *name) {
    char *path;
    return asprintf(&path, "%s%s%s", folder, *cd_path_get_name(folder) ? "/" : "", name) < 0 ? NULL : path;
}

static int get_inherited_length(const char *name, const char *file) {
    return cd_path_is_absolute(name) ? 0 : (int)cd_path_get_prefix_length(file);
}

char *cd_path_beside(const char *name, const char *file) {
    char *path;
    return asprintf(&path, "%.*s%s", get_inherited_length(name, file), file, name) < 0 ? NULL : path;
}

bool cd_path_write_beside(char path[CD_PATH_SIZE], const char *name, const char *file) {
    char whole[CD_PATH_SIZE];
    if (snprintf(whole, sizeof whole, "%.*s%s", get_inherited_length(name, file), file, name) >= CD_PATH_SIZE) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path, whole, strlen(whole) + 1);
    return true;
}

char *cd_path_make_relative(const char *path, const char *file) {
    size_t shared = 0, ups = 0;
    for (size_t i = 0; path[i] && path[i] == file[i]; i++)
        shared = path[i] == '/' ? i + 1 : shared;
    for (const char *at = file + shared; *at; at++)
        ups += *at == '/';
    size_t rest = strlen(path + shared) + 1;
    char *relative = malloc(3 * ups + rest);
    if (!relative)
        return NULL;
    for (size_t i = 0; i < 3 * ups; i++)
        relative[i] = i % 3 == 2 ? '/' : '.';
    memcpy(relative + 3 * ups, path + shared, rest);
    return relative;
}

bool cd_path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || !path[length]);
}

char *cd_path_make_absolute(const char *path) {
    char *folder = cd_path_is_absolute(path) ? NULL : getcwd(NULL, 0);
    char *absolute = cd_path_join(folder ? folder : "", path);
    free(folder);
    return absolute;
}

char *cd_path_resolve(const char *path) {
    char *folder = cd_path_beside(".", path), *real = folder ? realpath(folder, NULL) : NULL;
    char *location = real ? cd_path_join(real, cd_path_get_name(path)) : strdup(path);
    free(real);
    free(folder);
    return location;
}

char *cd_path_follow(const char *path) {
    return realpath(path, NULL);
}

bool cd_path_read_link(const char *path, char target[CD_PATH_SIZE]) {
    ssize_t length = readlink(path, target, CD_PATH_SIZE - 1);
    target[length > 0 ? length : 0] = 0;
    return length > 0;
}

/* As `realpath --canonicalize-missing`. */
static bool resolve(const char *path, char real[CD_PATH_SIZE], int links) {
    if (realpath(path[0] ? path : ".", real))
        return true;
    const char *name = cd_path_get_name(path);
    char *other = path[0] && links < CD_MAX_LINKS && strlen(path) < CD_PATH_SIZE ? calloc(1, CD_PATH_SIZE) : NULL;
    if (!other)
        return false;
    memcpy(other, path, (size_t)cd_path_get_folder_length(path));
    bool ok = resolve(other, real, links);
    char *slash = ok ? strrchr(real, '/') : NULL;
    if (slash && strcmp(name, "..") == 0) {
        slash[slash == real] = 0;
    } else if (ok && name[0] && strcmp(name, ".") != 0) {
        size_t length = real[1] ? strlen(real) : 0;
        ok = (size_t)snprintf(real + length, CD_PATH_SIZE - length, "/%s", name) < CD_PATH_SIZE - length;
        if (ok && cd_path_read_link(real, other))
            ok = cd_path_write_beside(other, other, real) && resolve(other, real, links + 1);
    }
    free(other);
    return ok;
}

char *cd_system_resolve_path(const char *path) {
    char real[CD_PATH_SIZE];
    return path ? strdup(resolve(path, real, 0) ? real : path) : NULL;
}

bool cd_path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Of several that differ only in case, the first in byte order, so that the choice is the same on every disk. */
static bool match_name(char *path) {
    char *name = (char *)cd_path_get_name(path), *parent = cd_path_beside(".", path);
    DIR *folder = parent ? opendir(parent) : NULL;
    size_t length = strlen(name);
    bool found = false;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        size_t same = 0;
        while (same < length && cd_text_lower(entry->d_name[same]) == cd_text_lower(name[same]))
            same++;
        if (same == length && !entry->d_name[same] && (!found || strcmp(entry->d_name, name) < 0)) {
            memcpy(name, entry->d_name, length + 1);
            found = true;
        }
    }
    if (folder)
        closedir(folder);
    free(parent);
    return found;
}

bool cd_path_match_case(char *path, size_t start) {
    bool exists = true;
    for (char *end = path + start; exists && *end;) {
        end += 1 + strcspn(end + 1, "/");
        char kept = *end;
        *end = 0;
        exists = access(path, F_OK) == 0 || match_name(path);
        *end = kept;
    }
    return exists;
}

/* Whether `part` is as `cut`, which is in lower case, or begins so where `cut` has the `most` letters that fit. */
static bool is_cut_to(const char *part, int length, const char *cut, int most) {
    int kept = (int)strlen(cut);
    return (length == kept || (length > kept && kept == most)) && cd_text_begins_in_any_case(part, cut);
}

bool cd_path_complete_dos_name(char path[CD_PATH_SIZE]) {
    char stem[sizeof "12345678"] = "", extension[sizeof ".123"] = "", whole[NAME_MAX + 1];
    const char *name = cd_path_get_name(path), *dot = cd_path_get_extension(path);
    if ((size_t)(dot - name) >= sizeof stem || strlen(dot) >= sizeof extension)
        return false;
    for (const char *at = name; *at; at++)
        *(at < dot ? &stem[at - name] : &extension[at - dot]) = (char)cd_text_lower(*at);
    int most = stem[6] == '~' ? 6 : 8, count = 0;
    stem[most] = 0;
    char *parent = cd_path_beside(".", path);
    DIR *folder = parent ? opendir(parent) : NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *own = cd_path_get_extension(entry->d_name);
        if (is_cut_to(entry->d_name, (int)(own - entry->d_name), stem, most) &&
            is_cut_to(own, (int)strlen(own), extension, sizeof extension - 1) && count++ == 0)
            snprintf(whole, sizeof whole, "%s", entry->d_name);
    }
    if (folder)
        closedir(folder);
    free(parent);
    return count == 1 && cd_path_write_beside(path, whole, path);
}

char *cd_path_glob(const char *pattern) {
    glob_t found;
    char *list = NULL;
    size_t size;
    FILE *stream = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? open_memstream(&list, &size) : NULL;
    for (size_t i = 0; stream && i < found.gl_pathc; i++)
        fprintf(stream, "%s%s", i > 0 ? ":" : "", found.gl_pathv[i]);
    if (stream)
        fclose(stream);
    globfree(&found);
    return list;
}
