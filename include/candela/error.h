/* Errors and the log. The library never exits, aborts or prints: a call that can fail takes a cd_error last, and
 * gives false, NULL or a zero handle when it fills it. Pass NULL to ignore the reason. */
#ifndef CANDELA_ERROR_H
#define CANDELA_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a function of the public interface. */
#ifdef __cplusplus
#define CD_API extern "C" __attribute__((visibility("default")))
#else
#define CD_API extern __attribute__((visibility("default")))
#endif

typedef enum cd_error_code {
    CD_OK,
    CD_ERROR_ARGUMENT,      /* the call itself is wrong */
    CD_ERROR_STALE_HANDLE,  /* the handle is zero, or what it named is destroyed */
    CD_ERROR_FILE,          /* a file cannot be read or written */
    CD_ERROR_FORMAT,        /* a file's content is damaged */
    CD_ERROR_UNSUPPORTED,   /* the file or request is sound, but Candela or the device lacks something it needs */
    CD_ERROR_LIMIT,         /* something is larger than a stated limit */
    CD_ERROR_MEMORY,        /* the host is out of memory or threads */
    CD_ERROR_DEVICE_MEMORY, /* the device is out of memory */
    CD_ERROR_NO_DEVICE,     /* no usable device matches the request */
    CD_ERROR_DEVICE_LOST,   /* the device stopped working; destroy the engine */
    CD_ERROR_SHADER,        /* a shader does not compile or does not fit its use */
    CD_ERROR_GRAPH,         /* the passes of a frame graph do not fit together */
    CD_ERROR_VALIDATION,    /* validation reported a message, or objects leaked */
    CD_ERROR_CANCELLED,     /* the caller stopped the work */
    CD_ERROR_NO_DISPLAY,    /* a window is asked for, and there is nowhere to show it */
} cd_error_code;

typedef struct cd_error {
    cd_error_code code;
    char message[1024]; /* one sentence that a person can act on */
} cd_error;

/* Fills an error as printf would, for your own callbacks. `error` may be NULL, and the arguments may point into it. */
CD_API __attribute__((format(printf, 3, 4))) void cd_error_set(cd_error *error, cd_error_code code, const char *format,
                                                               ...);

typedef enum cd_log_level {
    CD_LOG_DEBUG,
    CD_LOG_INFO,
    CD_LOG_WARNING,
    CD_LOG_ERROR,
} cd_log_level;

/* Where messages go. A zeroed logger drops them. */
typedef struct cd_logger {
    void (*write)(void *user, cd_log_level level, const char *message); /* may be called from any thread */
    void *user;
} cd_logger;

#endif
