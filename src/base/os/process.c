#include "base/os/process.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/os/environ.h"
#include "base/os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLOCK_FACTOR 10
#define POLL_MILLISECONDS 50
#define READ_SIZE 65536

typedef CD_ARRAY(uint8_t) byte_array;

/* A file in memory, which unlike a pipe can neither fill up nor raise SIGPIPE. */
static bool write_all(int file, cd_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(file, bytes.data + done, bytes.size - done, (off_t)done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void limit(pid_t child, const cd_process_desc *desc) {
    prlimit(child, RLIMIT_CPU, &(struct rlimit){desc->seconds, desc->seconds + 1}, NULL);
    prlimit(child, RLIMIT_AS, &(struct rlimit){desc->memory, desc->memory}, NULL);
    prlimit(child, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
}

int cd_process_start(const char *program, const char *const *arguments, int input, int output, int messages,
                     pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int status = ENOMEM;
    if (!posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
        (messages == STDERR_FILENO ||
         !(messages < 0 ? posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)
                        : posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO)))) {
        cd_environ_lock();
        status = posix_spawn(child, program, &actions, &attributes, (char *const *)arguments, environ);
        cd_environ_unlock();
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

int cd_process_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static bool fail_late(const cd_process_desc *desc, cd_error *error) {
    return cd_fail(error, CD_ERROR_LIMIT, "was stopped at its time limit of %u s", desc->seconds);
}

static bool collect(const cd_process_desc *desc, int pipe, byte_array *output, cd_error *error) {
    for (double deadline = cd_seconds() + (double)CLOCK_FACTOR * desc->seconds; cd_seconds() < deadline;) {
        if (desc->cancelled && atomic_load(desc->cancelled))
            return cd_fail(error, CD_ERROR_CANCELLED, "was cancelled");
        if (output->count > desc->memory)
            return cd_fail(error, CD_ERROR_LIMIT, "wrote more than its limit of %llu bytes",
                           (unsigned long long)desc->memory);
        if (!cd_array_reserve(output, output->count + READ_SIZE + 1))
            return cd_fail(error, CD_ERROR_MEMORY, "wrote more than fits in memory");
        if (poll(&(struct pollfd){pipe, POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t count = read(pipe, output->items + output->count, READ_SIZE);
        output->count += count > 0 ? (size_t)count : 0;
        output->items[output->count] = 0;
        if (count == 0)
            return true;
    }
    return fail_late(desc, error);
}

/* If the caller ignores SIGCHLD there is no exit status, so only the output tells whether the child succeeded. */
static bool follow(const cd_process_desc *desc, pid_t child, int pipe, byte_array *output, cd_error *error) {
    limit(child, desc);
    bool ended = collect(desc, pipe, output, error);
    if (!ended)
        kill(child, SIGKILL);
    int status = cd_process_wait(child);
    if (!ended)
        return false;
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM))
        return cd_fail(error, CD_ERROR_CANCELLED, "was stopped from outside (%s)", strsignal(WTERMSIG(status)));
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGXCPU
                   ? fail_late(desc, error)
                   : cd_fail(error, CD_ERROR_FORMAT, "crashed (%s), so the file is likely damaged",
                             strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0 && output->count == 0)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "failed with status %d", WEXITSTATUS(status));
    return WEXITSTATUS(status) == 0 || cd_fail(error, CD_ERROR_FORMAT, "refused it: %.600s", (char *)output->items);
}

bool cd_process_run(const cd_process_desc *desc, cd_bytes *output, cd_error *error) {
    int input = memfd_create("candela", MFD_CLOEXEC), ends[2] = {-1, -1};
    pid_t child = 0;
    const char *arguments[] = {desc->program, desc->argument, NULL};
    int fault = input >= 0 && write_all(input, desc->input) && pipe2(ends, O_CLOEXEC) == 0
                    ? cd_process_start(desc->program, arguments, input, ends[1], -1, &child)
                    : errno;
    if (ends[1] >= 0)
        close(ends[1]);
    byte_array got = {0};
    bool ok = child > 0 && !fault ? follow(desc, child, ends[0], &got, error)
                                  : cd_fail(error, CD_ERROR_FILE, "cannot be started: %s", strerror(fault));
    if (ends[0] >= 0)
        close(ends[0]);
    if (input >= 0)
        close(input);
    *output = ok ? (cd_bytes){got.items, got.count} : (cd_bytes){0};
    if (!ok)
        free(got.items);
    return ok;
}
