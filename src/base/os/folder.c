/* Folders, the user's settings, and the programs beside this one. */
#include <candela/system.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/os/cache.h"
#include "base/os/library.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int compare_entries(const void *left, const void *right) {
    const cd_listing_entry *a = left, *b = right;
    return a->is_folder != b->is_folder ? b->is_folder - a->is_folder : strcasecmp(a->name, b->name);
}

static bool read_entries(DIR *stream, cd_listing *folder) {
    size_t capacity = 0;
    int descriptor = dirfd(stream);
    for (const struct dirent *found; descriptor >= 0 && (found = readdir(stream));) {
        struct stat status;
        if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0 ||
            fstatat(descriptor, found->d_name, &status, 0) != 0)
            continue;
        if (!cd_reserve(&folder->entries, &capacity, folder->count + 1, sizeof *folder->entries))
            return false;
        cd_listing_entry *entry = &folder->entries[folder->count++];
        *entry = (cd_listing_entry){.is_folder = S_ISDIR(status.st_mode), .size = (uint64_t)status.st_size};
        snprintf(entry->name, sizeof entry->name, "%s", found->d_name);
    }
    if (folder->count > 0)
        qsort(folder->entries, folder->count, sizeof *folder->entries, compare_entries);
    return true;
}

cd_listing *cd_listing_read(const char *path, cd_error *error) {
    DIR *stream = opendir(path);
    if (!stream) {
        cd_error_set(error, CD_ERROR_FILE, "%s: cannot be listed: %s", path, strerror(errno));
        return NULL;
    }
    cd_listing *folder = calloc(1, sizeof *folder);
    bool ok = folder && (folder->path = realpath(path, NULL)) && read_entries(stream, folder);
    closedir(stream);
    if (ok)
        return folder;
    cd_listing_destroy(folder);
    cd_error_memory(error);
    return NULL;
}

void cd_listing_destroy(cd_listing *folder) {
    if (!folder)
        return;
    free(folder->path);
    free(folder->entries);
    free(folder);
}

char *cd_system_locate_settings(const char *name) {
    char *path = cd_user_file_locate("XDG_CONFIG_HOME", ".config", name);
    if (path)
        cd_folders_make_for(path, 0700);
    return path;
}

bool cd_system_switch_program(const char *name, char *const *arguments, cd_error *error) {
    char own[CD_PATH_SIZE] = "", path[2 * CD_PATH_SIZE];
    char *slash = realpath("/proc/self/exe", own) ? strrchr(own, '/') : NULL;
    snprintf(path, sizeof path, "%.*s/%s", slash ? (int)(slash - own) : 0, own, name);
    execv(path, arguments);
    return cd_fail(error, CD_ERROR_FILE, "%s: cannot be started: %s", path, strerror(errno));
}
