/* .shader files, and the values that materials give their parameters. Nothing here compiles. */
#ifndef CD_ASSET_MATERIAL_SHADER_H
#define CD_ASSET_MATERIAL_SHADER_H

#include "base/memory.h"

#include <candela/material.h>
#include <candela/shader.h>

#define CD_MAX_PARAMETER_NUMBERS 16

struct json_t;

typedef struct cd_parameter_value {
    char name[64];
    uint32_t count; /* of numbers; 0 for a texture */
    uint32_t map;   /* the one of its material's maps that holds a texture */
    double numbers[CD_MAX_PARAMETER_NUMBERS];
} cd_parameter_value;

typedef CD_ARRAY(cd_parameter_value) cd_parameter_values;

/* What a material has in place of the engine's shading. */
typedef struct cd_material_shader {
    cd_shared shared;
    char *location; /* of the .shader file, resolved */
    cd_parameter_values values;
} cd_material_shader;

/* With no values yet. */
cd_material_shader *cd_material_shader_create(const char *path, cd_error *error);
cd_material_shader *cd_material_shader_copy(const cd_material_shader *shader, cd_error *error);
/* Adds a value, or replaces the one of its name. It chooses a texture's map, and leaves that in `value`. */
bool cd_material_shader_set(cd_material_shader *shader, cd_parameter_value *value, cd_error *error);
bool cd_parameter_value_set_name(cd_parameter_value *value, const char *name, cd_error *error);
/* From a number, true or false, or a list of numbers. */
bool cd_parameter_value_read(cd_parameter_value *value, const char *name, struct json_t *json, cd_error *error);

enum {
    CD_STAND_IN_BASE_COLOR,
    CD_STAND_IN_EMISSIVE,
    CD_STAND_IN_ALPHA,
    CD_STAND_IN_METALLIC,
    CD_STAND_IN_ROUGHNESS,
    CD_STAND_IN_COUNT,
};

/* One value of the plain material that rays see in place of a shader. */
typedef struct cd_stand_in_value {
    uint32_t count; /* 3 for a colour, or 1 */
    float numbers[3];
    char parameter[64]; /* that gives them instead, or empty */
} cd_stand_in_value;

typedef struct cd_shader_file {
    char *stages[CD_SHADER_FRAGMENT + 1]; /* the paths of the vertex and the fragment stage */
    char *pass;                           /* the label of a user's pass, or NULL for the engine's own */
    uint32_t queue;                       /* a CD_QUEUE_ */
    uint32_t cull, blend;                 /* in the order of cd_cull and cd_blend */
    uint32_t depth_test;                  /* less, greater or always, of the distance */
    bool depth_write;
    float padding;
    cd_parameter_values defaults;
    cd_stand_in_value stand_in[CD_STAND_IN_COUNT];
} cd_shader_file;

/* `file` starts zeroed, and needs cd_shader_file_free even after a failure. */
bool cd_shader_file_read(const char *location, cd_shader_file *file, cd_error *error);
void cd_shader_file_free(cd_shader_file *file);

#endif
