/* Tables that describe a struct's fields. Scene files, command-line flags and checks of values all come from them. */
#ifndef CANDELA_REFLECT_H
#define CANDELA_REFLECT_H

#include <candela/error.h>

typedef enum cd_type {
    CD_TYPE_BOOL,
    CD_TYPE_INT,  /* int32_t */
    CD_TYPE_UINT, /* uint32_t */
    CD_TYPE_ENUM, /* any enum that counts from 0 */
    CD_TYPE_FLOAT,
    CD_TYPE_DOUBLE,
    CD_TYPE_VEC3,
    CD_TYPE_QUAT,
    CD_TYPE_MATRIX,
    CD_TYPE_COLOR,
    CD_TYPE_TEXT, /* an array of char that holds UTF-8 and a closing zero */
    CD_TYPE_OBJECT,
    CD_TYPE_COMPONENT,
    CD_TYPE_MESH,
    CD_TYPE_TEXTURE,
    CD_TYPE_MATERIAL,
    CD_TYPE_MODEL,
    CD_TYPE_ENVIRONMENT,
    CD_TYPE_FONT,
} cd_type;

/* Any number of values of one type. A component keeps its own copy of them. */
typedef struct cd_list {
    const void *items;
    uint32_t count;
} cd_list;

/* A member that is one value, a C array of values, or a cd_list of them. */
typedef struct cd_field {
    const char *name;
    size_t offset, size; /* of the member, in bytes */
    cd_type type;
    bool list;                  /* the member is a cd_list */
    double min, max;            /* of each number; they hold only where min is below max, and either may be infinite */
    const char *zero;           /* a word for a zero that has a meaning of its own, such as "auto"; or NULL */
    const char *const *choices; /* of an enum: the word for each value, then NULL */
    const char *unit;           /* or NULL */
    const char *help;           /* one line */
} cd_field;

/* CD_FIELD(cd_light, range, CD_TYPE_FLOAT, .unit = "m", .help = "Where the light fades to zero") */
#define CD_FIELD(owner, member, ...) CD_FIELD_NAMED(#member, owner, member, __VA_ARGS__)
#define CD_FIELD_NAMED(field_name, owner, member, ...)                                                                 \
    {.name = field_name, .offset = offsetof(owner, member), .size = sizeof(((owner *)0)->member), .type = __VA_ARGS__}

/* A table of fields. */
typedef struct cd_fields {
    const cd_field *items;
    uint32_t count;
} cd_fields;

#define CD_FIELDS(array) {array, sizeof(array) / sizeof((array)[0])}

/* NULL where there is none of that name. */
CD_API const cd_field *cd_fields_find(cd_fields fields, const char *name);
/* The bytes of one value; 1 for text. */
CD_API size_t cd_type_get_size(cd_type type);
/* The values of a field in `owner`, a struct that its table describes. */
CD_API cd_list cd_field_get_values(const cd_field *field, const void *owner);
/* Whether each number is finite and in range, an enum has a word, and text is closed. The error names the field. */
CD_API bool cd_field_check(const cd_field *field, const void *owner, cd_error *error);
/* Sets a field from text: a word in any letter case, "on" or "off", or numbers with commas between them. It does not
 * read lists or handles, and it does not depend on the locale. After a failure the field is as it was. */
CD_API bool cd_field_parse(const cd_field *field, void *owner, const char *text, cd_error *error);
/* Writes what cd_field_parse takes, as "a|b|c" or "R,G,B", cut to `size` bytes. */
CD_API void cd_field_describe(const cd_field *field, char *text, size_t size);

#endif
