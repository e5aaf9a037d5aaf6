/* An FBX file in two layers: its tree of elements, and the objects, properties and connections that those describe. */
#ifndef CD_ASSET_FBX_DOCUMENT_H
#define CD_ASSET_FBX_DOCUMENT_H

#include "asset/model/reader.h"
#include "asset/polygons/scanner.h"
#include "base/lookup.h"

#include <string.h>

#define CD_FBX_DEEPEST 64 /* levels of elements; real files have five */
/* A file's parts can refer to each other so that a small one asks for endless work. It may take this many steps, each
 * about as costly as writing a byte. */
#define CD_FBX_WORK (UINT64_C(1) << 27)
#define CD_FBX_WORK_PER_BYTE 4096

typedef enum cd_fbx_form {
    CD_FBX_NUMBER,
    CD_FBX_STRING,
    CD_FBX_TEXT_ARRAY,
    CD_FBX_BINARY_ARRAY,
} cd_fbx_form;

/* An array stays as the file's bytes until something reads it. */
typedef struct cd_fbx_value {
    uint8_t form;
    char type; /* the letter of a binary array's items */
    bool deflated;
    uint32_t count; /* of an array's items */
    union {
        struct {
            double number;
            uint64_t id; /* a whole number's bits, which a double cannot all hold */
        };
        cd_word bytes;
    };
} cd_fbx_value;

typedef struct cd_fbx_element {
    cd_word name;
    cd_fbx_value *values;
    size_t value_count;
    struct cd_fbx_element *children, *next;
} cd_fbx_element;

typedef struct cd_fbx_numbers {
    double *items;
    size_t count;
} cd_fbx_numbers;

/* While a take is baked, its curves write into `values`, so the code that reads the rest pose also reads each key. */
typedef struct cd_fbx_property {
    const struct cd_fbx_object *owner;
    cd_word name, text;
    double values[3];                     /* finite */
    bool has_values;                      /* false for text, and for a property that only a take gives */
    bool bound;                           /* the take that is being baked sets it */
    const struct cd_fbx_curve *curves[3]; /* of that take */
    struct cd_fbx_property *next;
} cd_fbx_property;

typedef enum cd_fbx_kind {
    CD_FBX_MODEL,
    CD_FBX_GEOMETRY,
    CD_FBX_ATTRIBUTE,
    CD_FBX_MATERIAL,
    CD_FBX_TEXTURE,
    CD_FBX_LAYERED_TEXTURE,
    CD_FBX_VIDEO,
    CD_FBX_DEFORMER,
    CD_FBX_TAKE,
    CD_FBX_LAYER,
    CD_FBX_CURVE_NODE,
    CD_FBX_CURVE,
    CD_FBX_CONSTRAINT,
    CD_FBX_COLLECTION,
    CD_FBX_OTHER,
} cd_fbx_kind;

/* A connection. Its source belongs to its target, or to one property of that. */
typedef struct cd_fbx_link {
    struct cd_fbx_object *source, *target;
    cd_word property;
    struct cd_fbx_link *next_input, *next_output;
} cd_fbx_link;

typedef struct cd_fbx_object {
    cd_fbx_kind kind;
    cd_word name, subtype;
    const cd_fbx_element *element;
    cd_fbx_property *properties;
    const struct cd_fbx_object *defaults; /* the template of its kind, or NULL */
    cd_fbx_link *inputs, *outputs;        /* in the file's order */
    void *made;                           /* what the reader has made of it, by its kind */
    bool driven;                          /* by the take that is being baked */
    const char *warning;                  /* the last that it got */
} cd_fbx_object;

/* After the first fault, `failed` is set and every search comes up empty, so loops end by themselves. */
typedef struct cd_fbx_document {
    cd_reader *reader;
    const cd_bytes *content;
    bool failed, binary, big_endian;
    uint32_t version; /* 7400 for 7.4 */
    uint64_t work_left;
    cd_arena arena;
    cd_fbx_element root;
    cd_fbx_object *objects;
    size_t object_count;
    cd_fbx_object scene, settings; /* the parent of the top nodes, and GlobalSettings */
    cd_lookup properties;          /* from a hash of the owner and the name */
} cd_fbx_document;

static inline cd_word cd_fbx_word(const char *text) {
    return (cd_word){text, strlen(text)};
}

static inline bool cd_fbx_equal(cd_word a, cd_word b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.text, b.text, a.size) == 0);
}

static inline bool cd_fbx_is(cd_word word, const char *text) {
    return cd_fbx_equal(word, cd_fbx_word(text));
}

/* document.c */

/* Reads the elements. End the document with cd_fbx_document_free, even if this fails. */
bool cd_fbx_parse(cd_fbx_document *file);
void cd_fbx_document_free(cd_fbx_document *file);
/* Keeps the first fault, with the name of the object unless that is NULL. */
void cd_fbx_set_fault(cd_fbx_document *file, const cd_fbx_object *object, cd_error_code code, const char *format, ...)
    CD_PRINTF(4, 5);
#define cd_fbx_fail(...) (cd_fbx_set_fault(__VA_ARGS__), false)
/* Returns whether all is still well. `done` is false where memory ran out. */
bool cd_fbx_check_memory(cd_fbx_document *file, bool done);
/* Likewise, for a call that has set the reader's error where it failed. */
bool cd_fbx_check(cd_fbx_document *file, bool done);
/* Adds a warning that starts with the noun and the object's name. A repeat of its last one is left out. */
void cd_fbx_warn(cd_fbx_document *file, const char *noun, cd_fbx_object *object, const char *sentence);
/* False past the limit of work. */
bool cd_fbx_spend(cd_fbx_document *file, uint64_t steps);
/* Zeroed memory, or NULL on a fault. It counts as work. */
void *cd_fbx_allocate(cd_fbx_document *file, cd_arena *arena, size_t count, size_t size);
/* The text in the model's arena, without a text file's escapes. It is never NULL. */
const char *cd_fbx_keep_name(cd_fbx_document *file, cd_word name);

/* In these, an element may be NULL. */
const cd_fbx_element *cd_fbx_find(cd_fbx_document *file, const cd_fbx_element *parent, const char *name);
cd_word cd_fbx_get_string(const cd_fbx_element *element, size_t index);
double cd_fbx_get_scalar(const cd_fbx_element *element, size_t index, double otherwise);
/* The array of a child, which is empty where there is none. */
cd_fbx_numbers cd_fbx_read_array(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *parent,
                                 const char *name);

/* binary.c and text.c */

#define CD_FBX_BINARY_MARK "Kaydara FBX Binary"
bool cd_fbx_parse_binary(cd_fbx_document *file);
bool cd_fbx_parse_text(cd_fbx_document *file);
/* Each writes the array's items, and is false where the array is damaged. */
bool cd_fbx_decode_binary(const cd_fbx_document *file, const cd_fbx_value *array, double *items);
bool cd_fbx_decode_text(const cd_fbx_value *array, double *items);
/* Refuses a version before 7. */
bool cd_fbx_check_version(cd_fbx_document *file);

/* objects.c */

bool cd_fbx_read_objects(cd_fbx_document *file);
/* The first input from `link` on whose source has that kind, and that subtype unless it is NULL. */
const cd_fbx_link *cd_fbx_skip_to(cd_fbx_document *file, const cd_fbx_link *link, cd_fbx_kind kind,
                                  const char *subtype);
#define CD_FBX_FOR_INPUTS(link, file, object, kind, subtype)                                                           \
    for (const cd_fbx_link *(link) = cd_fbx_skip_to(file, (object)->inputs, kind, subtype); (link);                    \
         (link) = cd_fbx_skip_to(file, (link)->next_input, kind, subtype))
/* The source of the first such input, or NULL. */
cd_fbx_object *cd_fbx_find_input(cd_fbx_document *file, const cd_fbx_object *object, cd_fbx_kind kind,
                                 const char *subtype);
/* The object's own property, or NULL. */
cd_fbx_property *cd_fbx_find_own(const cd_fbx_document *file, const cd_fbx_object *object, cd_word name);
/* Its own, or else its template's, or NULL. */
const cd_fbx_property *cd_fbx_find_property(const cd_fbx_document *file, const cd_fbx_object *object, const char *name);
double cd_fbx_get_number(const cd_fbx_document *file, const cd_fbx_object *object, const char *name, double otherwise);
cd_vec3 cd_fbx_get_vector(const cd_fbx_document *file, const cd_fbx_object *object, const char *name,
                          cd_vec3 otherwise);

static inline cd_vec3 cd_fbx_property_get(const cd_fbx_property *property, cd_vec3 otherwise) {
    return property && property->has_values ? (cd_vec3){property->values[0], property->values[1], property->values[2]}
                                            : otherwise;
}

#endif
