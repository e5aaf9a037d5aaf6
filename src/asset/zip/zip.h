/* ZIP archives in memory, which 3MF and ZAE files are: stored or deflated, with or without ZIP64. */
#ifndef CD_ASSET_ZIP_ZIP_H
#define CD_ASSET_ZIP_ZIP_H

#include "base/error.h"
#include "base/memory.h"
#include "base/os/file.h"

#define CD_ZIP_MOST_ENTRIES (1u << 20)
#define CD_ZIP_MAX_INFLATED (UINT64_C(1) << 34) /* bytes that are read from one archive */

typedef struct cd_zip_entry {
    const char *name; /* in lower case, with / between its folders and none before them */
    uint64_t offset, stored_size, size;
    uint32_t flags, method, checksum;
} cd_zip_entry;

/* Release it with cd_zip_close, also where opening fails. */
typedef struct cd_zip {
    cd_bytes content; /* the caller's */
    CD_ARRAY(cd_zip_entry) entries;
    struct json_t *by_path, *by_file_name; /* indices */
    cd_arena arena;
    atomic_uint_fast64_t inflated;
} cd_zip;

bool cd_zip_is_likely(const cd_bytes *content);
bool cd_zip_open(cd_zip *zip, const cd_bytes *content, cd_error *error);
void cd_zip_close(cd_zip *zip);

/* Any thread may call the rest. */

/* The entry that the one called `from` means by a path or URI, in any case of the ASCII letters; or NULL. */
const cd_zip_entry *cd_zip_find(const cd_zip *zip, const char *from, const char *name);
/* The first entry that has the path's last part as its own, in any folder; or NULL. */
const cd_zip_entry *cd_zip_find_anywhere(const cd_zip *zip, const char *name);
/* The bytes have a zero after them; free them. */
bool cd_zip_read(cd_zip *zip, const cd_zip_entry *entry, cd_bytes *bytes, cd_error *error);

#endif
