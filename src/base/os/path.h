/* All that the library knows about the syntax of paths, and about where they lead. A function that returns `char *`
 * allocates the result, which the caller frees, and returns NULL if memory runs out. */
#ifndef CD_BASE_OS_PATH_H
#define CD_BASE_OS_PATH_H

#include <stdbool.h>
#include <stddef.h>

#define CD_PATH_SIZE 4096 /* the longest path, with its terminator */
#define CD_MAX_LINKS 40   /* the longest chain of symbolic links, as in Linux */

/* Syntax. These functions do not touch the file system. */

bool cd_path_is_absolute(const char *path);
/* Points to what follows the last separator. */
const char *cd_path_get_name(const char *path);
/* Points to the name's last dot, or to the end of the path if the name has none. */
const char *cd_path_get_extension(const char *path);
/* The length of the name without its extension. */
int cd_path_get_stem_length(const char *path);
/* The length of all that precedes the name, including the last separator. */
size_t cd_path_get_prefix_length(const char *path);
/* The length of the folder's own path, which ends in a separator only if it is the root. */
int cd_path_get_folder_length(const char *path);
/* The path of `name` within `folder`. An empty folder is the current one. */
char *cd_path_join(const char *folder, const char *name);
/* What `name` means when it is written in `file`: a relative name starts from that file's folder. */
char *cd_path_beside(const char *name, const char *file);
/* The same, written to `path`, which may be either argument. If it is too long, this sets errno and returns false. */
bool cd_path_write_beside(char path[CD_PATH_SIZE], const char *name, const char *file);
/* The inverse of cd_path_beside: the relative path from the folder of `file` to `path`. Both must be resolved. */
char *cd_path_make_relative(const char *path, const char *file);
/* Whether `path` is `folder` or lies below it. Both must be resolved. */
bool cd_path_is_within(const char *path, const char *folder);

/* Lookups in the file system. */

/* The absolute path, with no link resolved. */
char *cd_path_make_absolute(const char *path);
/* The absolute path, with the links among its folders resolved. If the folder is missing, the path is kept as it is. */
char *cd_path_resolve(const char *path);
/* The absolute path with every link resolved, including the last name. It is NULL if there is no such file. */
char *cd_path_follow(const char *path);
/* Reads the target of a symbolic link. Returns false if `path` is not one. */
bool cd_path_read_link(const char *path, char target[CD_PATH_SIZE]);
/* Changes the ASCII letters from `start` on, in place, to the case of a file that exists. Returns false if none does.
 */
bool cd_path_match_case(char *path, size_t start);
/* Lengthens a name that was cut for MS-DOS, as BRICK_WA.JPG or BRICK_~1.JPG, in place. Returns false unless exactly one
 * file of its folder fits. */
bool cd_path_complete_dos_name(char path[CD_PATH_SIZE]);
bool cd_path_is_folder(const char *path);
/* The paths that match a shell pattern, joined by colons. It is NULL if none matches. */
char *cd_path_glob(const char *pattern);

#endif
