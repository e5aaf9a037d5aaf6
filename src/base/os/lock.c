/* Taking turns with other processes. */
#include "base/error.h"
#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

int cd_file_lock(const char *path, cd_error *error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666), result = -1;
    while (descriptor >= 0 && (result = flock(descriptor, LOCK_EX)) != 0 && errno == EINTR)
        continue;
    if (result == 0)
        return descriptor;
    cd_error_set(error, CD_ERROR_FILE, "%s: cannot lock: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
void cd_file_unlock(int descriptor) {
    if (descriptor < 0)
        return;
    flock(descriptor, LOCK_UN);
    close(descriptor);
}
