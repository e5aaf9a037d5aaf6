/* What cd_model_data_read shares with the reader of each format. */
#ifndef CD_ASSET_MODEL_READER_H
#define CD_ASSET_MODEL_READER_H

#include "asset/model.h"
#include "base/error.h"
#include "base/os/file.h"
#include "base/os/path.h"

#include <math.h>

#define CD_MOST_WARNINGS 100                    /* more would only bury the first */
#define CD_MAX_NAME 1024                        /* bytes that are kept of one */
#define CD_MAX_DECOMPRESSED (UINT64_C(1) << 34) /* bytes of one model's images; likewise of its buffers */
#define CD_MAX_DEFORMING_VALUES (1u << 27)      /* vertices times targets or joint sets: targets can share their data */
#define CD_READER_ANISOTROPY 8                  /* no format has a word for it, and floors blur without it */

typedef struct cd_named_image {
    const char *from, *name; /* the file that names it, and how */
    cd_bytes embedded;       /* the image file itself, where the model holds it */
} cd_named_image;

/* One load. Its errors do not name the model's file, which cd_model_data_read adds. */
typedef struct cd_reader {
    cd_model_data *model;
    const char *path;
    const cd_read_options *options;
    cd_error *error;
    cd_arena scratch;
    CD_ARRAY(cd_named_image) images; /* by their index in the model */
    struct json_t *image_numbers;    /* a hash table of those */
    atomic_uint_fast64_t image_bytes;
    bool infers_masks;      /* the format has no alpha mode, so a colour map's own alpha says what is cut out */
    bool has_dos_names;     /* as in cd_referrer */
    bool is_converted;      /* the import program has written the GLB at hand */
    struct cd_zip *archive; /* that holds the model and all that it refers to, or NULL */
    const char *document;   /* the COLLADA file in that */
} cd_reader;

/* Gives NaN for the largest float or double, which some scanners write for a point that they missed. */
static inline cd_vec3 cd_reader_mark_missed(cd_vec3 at) {
    const double largest = 3.4e38; /* as text may round it */
    return fabs(at.x) < largest && fabs(at.y) < largest && fabs(at.z) < largest ? at : (cd_vec3){NAN, NAN, NAN};
}

/* reader.c. What fails here sets the reader's error. */

void cd_reader_end(cd_reader *reader);
/* Adds "PATH: sentence" to the model's warnings. */
bool cd_reader_warn(cd_reader *reader, const char *format, ...) CD_PRINTF(2, 3);
/* As UTF-8 in the model's arena; NULL where memory runs out. */
const char *cd_reader_keep_name(cd_reader *reader, const char *text, size_t size);
/* The last part of a path, with either kind of separator, likewise. */
const char *cd_reader_keep_file_name(cd_reader *reader, const char *path);
/* For a format with one scene: false if the options ask for another. */
bool cd_reader_check_only_scene(cd_reader *reader);
/* False once the load is cancelled. */
bool cd_reader_go_on(cd_reader *reader);
void cd_reader_add_tasks(const cd_reader *reader, size_t count);
/* The index of an image for cd_reader_read_images, or CD_NONE. `from` lasts as long as the reader. */
uint32_t cd_reader_name_image(cd_reader *reader, const char *from, const char *name, size_t size);
bool cd_reader_read_images(cd_reader *reader);

/* Any thread may call these. */
bool cd_reader_is_cancelled(const cd_reader *reader);
/* Counts a task as done. Where it has no result, gives a copy of its error to free, or NULL if memory runs out. */
cd_error *cd_reader_end_task(const cd_reader *reader, const void *result, const cd_error *error);
cd_pixels *cd_reader_decode_image(cd_reader *reader, const uint8_t *data, size_t size, cd_error *error);
/* See asset/model/import.h. */
bool cd_reader_import(const cd_reader *reader, const char *argument, cd_bytes input, cd_bytes *output, cd_error *error);

/* references.c */

typedef struct cd_referrer {
    const char *model; /* whose folder tree may be read */
    const cd_read_options *options;
    const char *from;       /* the file that holds the reference, which may be the model */
    bool is_image;          /* which may also lie in a folder for images beside the model's */
    bool escapes;           /* names are URIs, so their percent signs are first taken for escapes */
    bool has_dos_names;     /* a file's name may have been cut to eight letters and three */
    struct cd_zip *archive; /* that holds `from`, and is then searched alone; or NULL */
} cd_referrer;

/* Finds and reads a file that another refers to, as docs/formats.md describes. Free `*path`, unless `path` is NULL.
 * Any thread may call it. */
bool cd_referred_read(const cd_referrer *referrer, const char *name, cd_bytes *bytes, char **path, cd_error *error);
/* Gives the length. A percent sign that starts no escape stays, as exporters often leave names unescaped. */
size_t cd_uri_unescape(char *out, const char *text);

/* maps.c */

/* Once images are decoded: drops the maps whose images are missing, and packs the separate ones. */
bool cd_reader_finish_maps(cd_reader *reader);

bool cd_gltf_read(cd_reader *reader, const cd_bytes *content);
bool cd_fbx_read(cd_reader *reader, const cd_bytes *content);
bool cd_3ds_read(cd_reader *reader, const cd_bytes *content);
bool cd_collada_read(cd_reader *reader, const cd_bytes *content);
bool cd_archive_read(cd_reader *reader, const cd_bytes *content);
/* From the reader's archive. */
bool cd_3mf_read(cd_reader *reader);

#endif
