/* Shared libraries. */
#ifndef CD_BASE_OS_LIBRARY_H
#define CD_BASE_OS_LIBRARY_H

#include "base/os/compiler.h"
#include "base/os/path.h"

#include <candela/error.h>

/* Finds a library that comes with Candela: in the lib/ of the tree that this code runs from, or else among the
 * dependencies it was built with, unless the tree is a package. */
bool cd_library_find(const char *name, char path[CD_PATH_SIZE]);
/* It stays loaded until the process ends: drivers and compilers do not survive unloading. */
void *cd_library_open(const char *path, cd_error *error);
/* Opens the one of that name that comes with Candela, or else the system's. */
void *cd_library_load(const char *name, cd_error *error);

/* Opens a copy of the file, so that rebuilding it harms nothing, and opening it again gives the new code. Every symbol
 * that it needs must be there at once. */
void *cd_library_open_copy(const char *path, cd_error *error);
const void *cd_library_get_data(void *library, const char *name);

typedef void cd_library_function(void);
cd_library_function *cd_library_get_function(void *library, const char *name);

typedef struct cd_library_import {
    const char *name;
    void *pointer; /* the address of a pointer to such a function */
} cd_library_import;

/* For a list of functions: the members of a struct named `library`, and the imports that fill them. */
#define CD_LIBRARY_MEMBER(name) CD_TYPEOF(name) * (name);
#define CD_LIBRARY_IMPORT(name) {#name, (void *)&library.name},

/* Calls cd_library_load, and finds each of the functions. */
bool cd_library_load_functions(const char *name, const cd_library_import *imports, size_t count, cd_error *error);

/* How many libraries the process has loaded, by any means. */
size_t cd_library_count_loaded(void);
/* Keeps those loaded since the count was `first` until the process ends, whoever closes them. */
void cd_library_keep_loaded(size_t first);

#endif
