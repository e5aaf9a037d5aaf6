/* Files. Every error names the path and the cause. */
#ifndef CD_BASE_OS_FILE_H
#define CD_BASE_OS_FILE_H

#include <candela/error.h>

#include <stdio.h>

typedef struct cd_bytes {
    uint8_t *data;
    size_t size;
} cd_bytes;

#define CD_MAX_FILE_SIZE (UINT64_C(1) << 34) /* that is read */

/* Reads a whole regular file. A zero byte follows the content; free(bytes->data) ends it. */
bool cd_file_read(const char *path, cd_bytes *bytes, cd_error *error);

/* A number that changes when the file is written or replaced; 0 where there is none. */
uint64_t cd_file_get_stamp(const char *path);

typedef bool cd_file_writer(FILE *stream, const void *user, cd_error *error);

/* Calls `write` on a new file beside `path`, and renames that over `path` only if all went well. Failed writes to
 * the stream need no check: they are found here. A link is followed, and a stream such as /dev/stdout is added to. */
bool cd_file_write_with(const char *path, cd_file_writer *write, const void *user, cd_error *error);
/* The same, with the new file on the disk before the rename, so that a power cut leaves one or the other whole. */
bool cd_file_write_synced(const char *path, cd_file_writer *write, const void *user, cd_error *error);
bool cd_file_write(const char *path, const void *data, size_t size, cd_error *error);
/* Makes the folders that a file lies in. If it matters that this fails, writing the file says so. */
void cd_file_make_folders(const char *path, unsigned mode);
/* Makes the file where it is missing, and waits until no other thread or process holds its lock. Returns a descriptor
 * for cd_file_unlock, or -1. A process that is killed lets go. */
int cd_file_lock(const char *path, cd_error *error);
void cd_file_unlock(int descriptor);
/* For a descriptor that a driver has handed out. */
void cd_descriptor_close(int descriptor);

#endif
