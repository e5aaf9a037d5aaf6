/* The input goes over a socket, which unlike a pipe need not raise SIGPIPE. */
#include "base/os/converter.h"

#include "base/error.h"
#include "base/os/environ.h"
#include "base/os/path.h"
#include "base/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define COPY_SIZE 65536

struct cd_converter {
    pid_t id; /* 0 once it has been waited for */
    int status;
    int input, output, messages;
};

/* An empty entry, which a shell would take for the working folder, is passed over. */
char *cd_find_program(const char *name) {
    char path[CD_PATH_SIZE];
    bool found = false;
    cd_environ_lock();
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/usr/local/bin:/usr/bin:/bin"; !found && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        found = length > 0 && (size_t)snprintf(path, sizeof path, "%.*s/%s", length, at, name) < sizeof path &&
                eaccess(path, X_OK) == 0 && !cd_path_is_folder(path);
        at += length;
    }
    cd_environ_unlock();
    return found ? cd_path_make_absolute(path) : NULL;
}

/* It lies on the disk where it can, since it may be large. */
static int open_nameless_file(void) {
    cd_environ_lock();
    const char *folder = getenv("TMPDIR");
    int file = open(folder && folder[0] ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    cd_environ_unlock();
    return file >= 0 ? file : memfd_create("candela", MFD_CLOEXEC);
}

cd_converter *cd_converter_start(const char *program, const char *const *arguments, cd_error *error) {
    cd_converter *converter = malloc(sizeof *converter);
    if (!converter) {
        cd_error_memory(error);
        return NULL;
    }
    *converter = (cd_converter){.output = open_nameless_file(), .messages = memfd_create("candela", MFD_CLOEXEC)};
    int ends[2] = {-1, -1};
    bool ready = converter->output >= 0 && converter->messages >= 0 &&
                 socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t id = 0;
    int fault =
        ready ? cd_process_start(program, arguments, ends[1], converter->output, converter->messages, &id) : errno;
    converter->input = ends[0];
    if (ends[1] >= 0)
        close(ends[1]);
    if (ready && !fault) {
        converter->id = id;
        return converter;
    }
    cd_error_set(error, CD_ERROR_FILE, "cannot be started: %s", strerror(fault));
    cd_converter_destroy(converter);
    return NULL;
}

static void reap(cd_converter *converter) {
    if (converter->id) {
        shutdown(converter->input, SHUT_WR);
        converter->status = cd_process_wait(converter->id);
    }
    converter->id = 0;
}

static bool report_end(const cd_converter *converter, cd_error *error) {
    if (WIFSIGNALED(converter->status))
        return cd_fail(error, CD_ERROR_FILE, "was stopped (%s)", strsignal(WTERMSIG(converter->status)));
    char text[600];
    ssize_t length = pread(converter->messages, text, sizeof text, 0);
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        length--;
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\n')
            text[i] = ' ';
    return cd_fail(error, CD_ERROR_FILE, "failed with status %d%s%.*s", WEXITSTATUS(converter->status),
                   length > 0 ? ": " : "", length > 0 ? (int)length : 0, text);
}

bool cd_converter_write(cd_converter *converter, const void *data, size_t size, cd_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = send(converter->input, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            reap(converter);
            return report_end(converter, error);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* If the caller ignores SIGCHLD there is no exit status, so the output must not be empty either. */
bool cd_converter_finish(cd_converter *converter, cd_error *error) {
    reap(converter);
    return (converter->status == 0 && lseek(converter->output, 0, SEEK_END) > 0) || report_end(converter, error);
}

bool cd_converter_copy_output(FILE *stream, const void *converter, cd_error *error) {
    char piece[COPY_SIZE];
    for (off_t done = 0;;) {
        ssize_t count = pread(((const cd_converter *)converter)->output, piece, sizeof piece, done);
        if (count <= 0)
            return count == 0 || cd_fail(error, CD_ERROR_FILE, "cannot read a temporary file: %s", strerror(errno));
        fwrite(piece, 1, (size_t)count, stream);
        done += count;
    }
}

void cd_converter_destroy(cd_converter *converter) {
    if (!converter)
        return;
    if (converter->id)
        kill(converter->id, SIGKILL);
    reap(converter);
    const int files[] = {converter->input, converter->output, converter->messages};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (files[i] >= 0)
            close(files[i]);
    free(converter);
}
