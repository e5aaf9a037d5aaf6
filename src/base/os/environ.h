/* The process's environment variables. */
#ifndef CD_BASE_OS_ENVIRON_H
#define CD_BASE_OS_ENVIRON_H

#include <stdbool.h>

/* Whether it is there, and not empty. */
bool cd_environ_has(const char *name);
/* The path of `name` in candela/ of the folder that an XDG variable names, or else of this one below the home. NULL
 * where the user has neither; free ends it. */
char *cd_environ_locate(const char *variable, const char *below_home, const char *name);

/* One lock for the process, held around changes to the environment and the calls that depend on them. */
void cd_environ_lock(void);
void cd_environ_unlock(void);

/* A change, with what undoes it. */
typedef struct cd_environ_change {
    const char *name;
    char *before;
} cd_environ_change;

/* Both need the lock. One that was unset is left empty, as only replacing is safe beside other threads' reads. Where
 * memory runs out, nothing changes. */
cd_environ_change cd_environ_extend(const char *name, const char *addition, const char *separator);
void cd_environ_undo(cd_environ_change change);

#endif
