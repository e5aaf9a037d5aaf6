#include "base/os/library.h"

#include "base/error.h"
#include "base/os/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool find_in(const char *folder, const char *below, const char *name, char path[CD_PATH_SIZE]) {
    return snprintf(path, CD_PATH_SIZE, "%s%s/%s", folder, below, name) < CD_PATH_SIZE && access(path, R_OK) == 0;
}

bool cd_library_find(const char *name, char path[CD_PATH_SIZE]) {
    static const char within_this_code;
    Dl_info info;
    struct link_map *module = NULL;
    bool shared = dladdr1(&within_this_code, &info, (void **)&module, RTLD_DL_LINKMAP) && module->l_name[0];
    char own[CD_PATH_SIZE];
    char *slash = realpath(shared ? module->l_name : "/proc/self/exe", own) ? strrchr(own, '/') : NULL;
    if (slash) {
        *slash = 0;
        if (find_in(own, "/../lib", name, path))
            return true;
        /* A tree with its own Vulkan loader stands alone, and what it lacks was left out on purpose. */
        if (find_in(own, "/../lib", "libvulkan.so.1", path))
            return false;
    }
    return find_in(CD_DEPENDENCY_LIBRARIES, "", name, path);
}

void *cd_library_open(const char *path, cd_error *error) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        cd_error_set(error, CD_ERROR_UNSUPPORTED, "cannot load %s", dlerror());
    return library;
}

void *cd_library_load(const char *name, cd_error *error) {
    char path[CD_PATH_SIZE];
    return cd_library_open(cd_library_find(name, path) ? path : name, error);
}

/* The loader maps a file without checking its length, and would crash on one that is still being written. */
static bool is_whole(cd_bytes file) {
    ElfW(Ehdr) header;
    if (file.size < sizeof header || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, file.data, sizeof header);
    bool whole = header.e_shoff <= file.size &&
                 (size_t)header.e_shnum * header.e_shentsize <= file.size - header.e_shoff &&
                 header.e_phoff <= file.size && header.e_phnum * sizeof(ElfW(Phdr)) <= file.size - header.e_phoff;
    for (size_t i = 0; whole && i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        memcpy(&segment, file.data + header.e_phoff + i * sizeof segment, sizeof segment);
        whole = segment.p_offset <= file.size && segment.p_filesz <= file.size - segment.p_offset;
    }
    return whole;
}

/* Beside the original if it can be, so that $ORIGIN means the same. */
static bool write_copy(const char *path, cd_bytes file, char copy[CD_PATH_SIZE]) {
    char *absolute = cd_path_make_absolute(path);
    int descriptor =
        absolute && cd_path_write_beside(copy, ".candela-plugin-XXXXXX", absolute) ? mkostemp(copy, O_CLOEXEC) : -1;
    free(absolute);
    if (descriptor < 0) {
        snprintf(copy, CD_PATH_SIZE, "%s/candela-plugin-XXXXXX", P_tmpdir);
        descriptor = mkostemp(copy, O_CLOEXEC);
    }
    if (descriptor < 0)
        return false;
    size_t done = 0;
    for (ssize_t count; done < file.size && (count = write(descriptor, file.data + done, file.size - done)) > 0;)
        done += (size_t)count;
    if (close(descriptor) == 0 && done == file.size)
        return true;
    unlink(copy);
    return false;
}

void *cd_library_open_copy(const char *path, cd_error *error) {
    cd_bytes file;
    char copy[CD_PATH_SIZE];
    if (!cd_file_read(path, &file, error))
        return NULL;
    bool ok =
        (is_whole(file) || cd_fail(error, CD_ERROR_FORMAT, "%s: it is not a shared library, or is cut short", path)) &&
        (write_copy(path, file, copy) ||
         cd_fail(error, CD_ERROR_FILE, "%s: cannot be copied: %s", path, strerror(errno)));
    free(file.data);
    if (!ok)
        return NULL;
    void *library = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
    const char *reason = library ? NULL : dlerror();
    if (reason)
        cd_error_set(error, CD_ERROR_UNSUPPORTED, "%s: cannot be loaded: %s", path,
                     strncmp(reason, copy, strlen(copy)) == 0 ? reason + strlen(copy) + strlen(": ") : reason);
    unlink(copy);
    return library;
}

const void *cd_library_get_data(void *library, const char *name) {
    return dlsym(library, name);
}

cd_library_function *cd_library_get_function(void *library, const char *name) {
    return (cd_library_function *)dlsym(library, name);
}

bool cd_library_load_functions(const char *name, const cd_library_import *imports, size_t count, cd_error *error) {
    void *library = cd_library_load(name, error);
    for (size_t i = 0; library && i < count; i++) {
        cd_library_function **function = imports[i].pointer;
        *function = cd_library_get_function(library, imports[i].name);
        if (!*function)
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "%s has no %s", name, imports[i].name);
    }
    return library != NULL;
}

typedef struct library_search {
    size_t seen, wanted;
    char path[CD_PATH_SIZE];
} library_search;

static int visit_library(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    library_search *search = user;
    if (search->seen++ != search->wanted)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

size_t cd_library_count_loaded(void) {
    library_search search = {.wanted = SIZE_MAX};
    dl_iterate_phdr(visit_library, &search);
    return search.seen;
}

/* Each library takes its own walk, because dl_iterate_phdr holds a lock under which dlopen could deadlock. */
void cd_library_keep_loaded(size_t first) {
    for (library_search search = {.wanted = first}; dl_iterate_phdr(visit_library, &search); search.wanted++) {
        void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
        if (library)
            dlclose(library);
        search.seen = 0;
    }
}
