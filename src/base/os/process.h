/* Running a program that may crash, hang or eat memory. */
#ifndef CD_BASE_OS_PROCESS_H
#define CD_BASE_OS_PROCESS_H

#include "base/os/file.h"

#include <stdatomic.h>
#include <sys/types.h>

typedef struct cd_process_desc {
    const char *program, *argument;
    cd_bytes input;               /* its standard input */
    uint32_t seconds;             /* of processor time; on a busy machine it may take ten times as long by the clock */
    uint64_t memory;              /* in bytes, for its address space and for its output alike */
    const atomic_bool *cancelled; /* or NULL */
} cd_process_desc;

/* Runs a program and returns its standard output, as cd_file_read would. If it exits with a failure, that output
 * becomes the error. Errors are worded to follow the program's name, as in "crashed (Segmentation fault)". */
bool cd_process_run(const cd_process_desc *desc, cd_bytes *output, cd_error *error);
/* Gives an errno. The child inherits none of the caller's handling of signals. `messages` becomes its standard error,
 * and with -1 that is discarded. */
int cd_process_start(const char *program, const char *const *arguments, int input, int output, int messages,
                     pid_t *child);
/* Gives its status, as waitpid does. */
int cd_process_wait(pid_t child);

#endif
