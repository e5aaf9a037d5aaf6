/* Reference counts. */
#include "base/memory.h"

#include <stdlib.h>

void *cd_shared_create(size_t size, void (*finish)(void *data)) {
    cd_shared *shared = calloc(1, size);
    if (shared) {
        atomic_init(&shared->references, 1);
        shared->finish = finish;
    }
    return shared;
}

void *cd_shared_retain(const void *data) {
    cd_shared *shared = (cd_shared *)data;
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void cd_shared_release(const void *data) {
    cd_shared *shared = (cd_shared *)data;
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    if (shared->finish)
        shared->finish(shared);
    free(shared);
}
