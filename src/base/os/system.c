#include <candela/system.h>

#include "base/os/cache.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#include <sys/resource.h>
#include <unistd.h>

double cd_system_get_seconds(void) {
    return cd_seconds();
}

uint64_t cd_system_get_peak_memory(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * 1024 : 0;
}

bool cd_system_has_terminal(void) {
    return isatty(STDERR_FILENO);
}

bool cd_system_has_file(const char *path) {
    return access(path, F_OK) == 0;
}

void cd_system_make_folders(const char *path) {
    cd_folders_make_for(path, 0777);
}

bool cd_system_write_file(const char *path, const void *data, size_t size, cd_error *error) {
    return cd_file_write(path, data, size, error);
}
