/* The inside of the store, which store.c keeps and loader.c fills. */
#ifndef CD_ASSET_STORE_ENTRIES_H
#define CD_ASSET_STORE_ENTRIES_H

#include "asset/store/store.h"
#include "asset/text/text.h"
#include "base/lookup.h"
#include "base/os/thread.h"
#include "base/pool.h"

#define CD_LOADER_THREADS 2 /* so that a large file does not hold up a small one; each fans out to the job pool */

/* What a load reads. The reader shares it, since the asset may be released meanwhile. */
typedef struct cd_request {
    cd_shared shared;
    cd_type type;
    char *path;     /* as the caller gave it, for messages */
    char *location; /* resolved */
    char *choice;   /* or NULL */
    bool generated;
    cd_asset model;      /* that a mesh is taken from; the mesh holds a reference to it */
    uint64_t key;        /* a hash of the type, the location, the choice and the model */
    cd_sources *sources; /* a mesh shares its model's */
    cd_progress progress;
    bool begun;     /* under the store's mutex */
    cd_error error; /* written once, under the mutex, when the asset fails */
} cd_request;

typedef struct cd_entry {
    cd_asset handle;
    cd_type type;
    cd_asset_state state;
    size_t references; /* a member of a model counts on the model */
    cd_asset model;
    uint32_t index;
    bool edited;
    char *name;
    const void *content;
    cd_request *request; /* or NULL */
} cd_entry;

struct cd_assets {
    cd_jobs *jobs;
    cd_logger logger;
    _Atomic(cd_allowed_folder *) folders; /* it only grows, at its head, so a load reads it without the mutex */
    atomic_uint_fast64_t revision;        /* read without the mutex, so that a still frame takes no lock */

    cd_mutex mutex; /* guards all that follows */
    cd_condition queued, settled;
    cd_pool entries;
    cd_asset journal[CD_JOURNAL_LENGTH];
    cd_lookup files;          /* from a request's key to the newest asset that was loaded for it */
    CD_ARRAY(cd_asset) queue; /* oldest first; some may be begun or released by now */
    size_t queue_start;       /* those before it have been taken */
    cd_thread loaders[CD_LOADER_THREADS];
    uint32_t loader_count;
    bool stopping;
    const cd_font_content *default_fonts[CD_DEFAULT_FONT_COUNT]; /* NULL until they are needed */
};

/* A mesh uses materials, and a material uses textures. A use may be zero. */
uint32_t cd_content_count_uses(cd_type type, const void *content);
cd_asset cd_content_get_use(cd_type type, const void *content, uint32_t index);

/* The caller of each of these must hold the mutex. */

/* The entry that holds an asset's count. */
cd_entry *cd_entry_find_counted(cd_assets *assets, cd_asset asset);
/* An entry with one reference and no content. */
cd_entry *cd_entry_add(cd_assets *assets, cd_type type, const char *name, cd_error *error);
/* Makes it ready, and takes over the reference to `content` even where it fails. */
bool cd_entry_set_content(cd_assets *assets, cd_entry *entry, const void *content, cd_error *error);
/* Ends a load, and stops its reader. */
void cd_entry_fail(cd_assets *assets, cd_entry *entry, const cd_error *error);
/* Removes an entry, whatever its reference count. */
void cd_entry_remove(cd_assets *assets, cd_entry *entry);
void cd_entry_release(cd_assets *assets, cd_asset asset);

#endif
