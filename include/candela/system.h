/* The few things that programs on Candela need from the operating system, and that C lacks. */
#ifndef CANDELA_SYSTEM_H
#define CANDELA_SYSTEM_H

#include <candela/error.h>

#include <stdio.h>

/* On a clock that never goes back. */
CD_API double cd_system_get_seconds(void);
/* The most memory that the process has had resident, in bytes. */
CD_API uint64_t cd_system_get_peak_memory(void);
/* Whether standard error is a terminal. */
CD_API bool cd_system_has_terminal(void);
/* Writes a file whole, or else leaves the earlier one as it was. A link is followed, and a stream is added to. */
CD_API bool cd_system_write_file(const char *path, const void *data, size_t size, cd_error *error);
/* Likewise, with what `write` puts in the stream. Its failed writes need no check: they are found here. */
CD_API bool cd_system_write_stream(const char *path, bool (*write)(FILE *stream, const void *user, cd_error *error),
                                   const void *user, cd_error *error);
/* Whether a file could be written there, so that a missing folder is found before any work is done. */
CD_API bool cd_system_check_output(const char *path, cd_error *error);
/* Claims a file that is open for writing, until this process closes it. False only where another process has. */
CD_API bool cd_system_lock_file(FILE *file);
/* Whether there is a file or a folder of that name. */
CD_API bool cd_system_has_file(const char *path);
/* Makes the folders that a file lies in. If it matters that this fails, writing the file says so. */
CD_API void cd_system_make_folders(const char *path);

/* What a path leads to. All but `is_link` is zero where that is nothing. */
typedef struct cd_path_info {
    bool exists, is_link, is_folder;
    bool is_stream;    /* a pipe, a device, or an open descriptor such as /dev/stdout */
    uint64_t size;     /* in bytes */
    uint64_t identity; /* the same for each name of one file, hard links too */
    uint64_t modified; /* in nanoseconds since 1970; a copy may keep its original's */
    uint64_t changed;  /* when this very file was last made, written or moved */
} cd_path_info;

CD_API cd_path_info cd_system_examine_file(const char *path);
/* The absolute path with no link, "." or ".." in it. The file and its folders need not exist. free() ends it. */
CD_API char *cd_system_resolve_path(const char *path);

/* A program that this one talks to in lines of text, over its standard input and output. Its errors read on from its
 * name, as in "crashed (Segmentation fault)". */
typedef struct cd_child cd_child;

/* NULL as the `program` takes this one. `arguments` begin with its name and end with NULL. */
CD_API cd_child *cd_child_start(const char *program, const char *const *arguments, cd_error *error);
CD_API bool cd_child_write(cd_child *child, const char *text, cd_error *error);
/* Its next line, without the end, valid until the next call. The error is CD_ERROR_LIMIT where none comes within
 * `seconds`, and CD_ERROR_CANCELLED where it was killed from outside; any other says how it ended. */
CD_API const char *cd_child_read_line(cd_child *child, double seconds, cd_error *error);
/* Closes its input, and waits for it to end with a status of 0. */
CD_API bool cd_child_finish(cd_child *child, double seconds, cd_error *error);
/* Kills it, unless it has ended. NULL is ignored. */
CD_API void cd_child_destroy(cd_child *child);

/* The path of a file in candela/ of the user's configuration folder, which it makes. NULL where the user has none;
 * free() ends it. */
CD_API char *cd_system_locate_settings(const char *name);
/* The path of an installed font that has outlines for a Unicode character, as fontconfig chooses it. NULL where there
 * is none, or no fontconfig; free() ends it. */
CD_API char *cd_system_find_font(uint32_t character);
/* Runs the program `name`, from this one's folder, in place of this one. `arguments` begin with its name and end with
 * NULL. It returns only where it fails. */
CD_API bool cd_system_switch_program(const char *name, char *const *arguments, cd_error *error);

typedef struct cd_listing_entry {
    char name[256];
    bool is_folder; /* or a link to one */
    uint64_t size;  /* in bytes */
} cd_listing_entry;

/* What a folder holds. */
typedef struct cd_listing {
    char *path;                /* absolute */
    cd_listing_entry *entries; /* folders first, then by name; without "." and ".." */
    size_t count;
} cd_listing;

CD_API cd_listing *cd_listing_read(const char *path, cd_error *error);
/* NULL is ignored. */
CD_API void cd_listing_destroy(cd_listing *folder);

#endif
