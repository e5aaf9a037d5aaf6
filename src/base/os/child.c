/* A conversation with another process. It goes over a socket, which unlike a pipe need not raise SIGPIPE. */
#include <candela/system.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/os/process.h"
#include "base/os/thread.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_SIZE 65536

struct cd_child {
    pid_t id; /* 0 once it has been waited for */
    int socket, status;
    CD_ARRAY(char) text; /* the output received so far */
    size_t given;        /* how much of it has been returned as lines */
};

cd_child *cd_child_start(const char *program, const char *const *arguments, cd_error *error) {
    if (!cd_given(error, arguments))
        return NULL;
    cd_child *child = calloc(1, sizeof *child);
    int ends[2] = {-1, -1};
    int fault = child && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0
                    ? cd_process_start(program ? program : "/proc/self/exe", arguments, ends[1], ends[1], STDERR_FILENO,
                                       &child->id)
                    : errno;
    if (ends[1] >= 0)
        close(ends[1]);
    if (child && !fault) {
        child->socket = ends[0];
        return child;
    }
    cd_error_set(error, CD_ERROR_FILE, "cannot be started: %s", strerror(fault));
    if (ends[0] >= 0)
        close(ends[0]);
    free(child);
    return NULL;
}

bool cd_child_write(cd_child *child, const char *text, cd_error *error) {
    if (!cd_given(error, child) || !cd_given(error, text))
        return false;
    for (size_t done = 0, size = strlen(text); done < size;) {
        ssize_t count = send(child->socket, text + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return cd_fail(error, CD_ERROR_FILE, "cannot be written to: %s", strerror(errno));
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void reap(cd_child *child) {
    if (child->id)
        child->status = cd_process_wait(child->id);
    child->id = 0;
}

static bool receive(cd_child *child, double deadline, cd_error *error) {
    if (!cd_array_reserve(&child->text, child->text.count + READ_SIZE))
        return cd_fail(error, CD_ERROR_MEMORY, "wrote more than fits in memory");
    child->text.count -= child->given;
    memmove(child->text.items, child->text.items + child->given, child->text.count);
    child->given = 0;
    double left = deadline - cd_seconds();
    if (poll(&(struct pollfd){child->socket, POLLIN}, 1, (int)ceil(1000 * fmin(fmax(left, 0), 60))) <= 0)
        return left > 0 || cd_fail(error, CD_ERROR_LIMIT, "did not answer in time");
    ssize_t count = read(child->socket, child->text.items + child->text.count, READ_SIZE);
    child->text.count += count > 0 ? (size_t)count : 0;
    if (count > 0 || (count < 0 && errno == EINTR))
        return true;
    reap(child);
    int sign = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0;
    bool own_fault = sign == SIGSEGV || sign == SIGABRT || sign == SIGILL || sign == SIGFPE || sign == SIGTRAP;
    if (sign)
        return cd_fail(error, own_fault ? CD_ERROR_FILE : CD_ERROR_CANCELLED, "crashed (%s)", strsignal(sign));
    return cd_fail(error, CD_ERROR_FILE, "ended with status %d", WEXITSTATUS(child->status));
}

const char *cd_child_read_line(cd_child *child, double seconds, cd_error *error) {
    if (!cd_given(error, child))
        return NULL;
    double deadline = cd_seconds() + seconds;
    do {
        char *text = child->text.items;
        char *end = text ? memchr(text + child->given, '\n', child->text.count - child->given) : NULL;
        if (end) {
            const char *line = text + child->given;
            *end = 0;
            child->given = (size_t)(end + 1 - text);
            return line;
        }
    } while (receive(child, deadline, error));
    return NULL;
}

bool cd_child_finish(cd_child *child, double seconds, cd_error *error) {
    if (!cd_given(error, child))
        return false;
    shutdown(child->socket, SHUT_WR);
    cd_error why;
    for (double deadline = cd_seconds() + seconds; receive(child, deadline, &why);)
        child->given = child->text.count;
    return (!child->id && child->status == 0) || cd_fail(error, why.code, "%s", why.message);
}

void cd_child_destroy(cd_child *child) {
    if (!child)
        return;
    if (child->id)
        kill(child->id, SIGKILL);
    reap(child);
    close(child->socket);
    free(child->text.items);
    free(child);
}
