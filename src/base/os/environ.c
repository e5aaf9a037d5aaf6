#include "base/os/environ.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void cd_environ_lock(void) {
    pthread_mutex_lock(&mutex);
}

void cd_environ_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

bool cd_environ_has(const char *name) {
    const char *value = getenv(name);
    return value && value[0];
}

char *cd_environ_locate(const char *variable, const char *below_home, const char *name) {
    cd_environ_lock();
    const char *own = getenv(variable), *home = getenv("HOME");
    char *path = NULL;
    int length = -1;
    if (own && own[0] == '/')
        length = asprintf(&path, "%s/candela/%s", own, name);
    else if (home && home[0] == '/')
        length = asprintf(&path, "%s/%s/candela/%s", home, below_home, name);
    cd_environ_unlock();
    return length < 0 ? NULL : path;
}

cd_environ_change cd_environ_extend(const char *name, const char *addition, const char *separator) {
    const char *before = getenv(name);
    cd_environ_change change = {name, strdup(before ? before : "")};
    char *value;
    if (change.before &&
        asprintf(&value, "%s%s%s", change.before, change.before[0] && addition[0] ? separator : "", addition) >= 0) {
        setenv(name, value, 1);
        free(value);
    }
    return change;
}

void cd_environ_undo(cd_environ_change change) {
    if (change.before)
        setenv(change.name, change.before, 1);
    free(change.before);
}
