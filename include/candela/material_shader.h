/* Materials that a shader of your own draws; see docs/shaders.md. Any thread may call these, and none opens the
 * device. Of such a material's cd_material_desc only `queue` counts, and its maps hold its texture parameters. */
#ifndef CANDELA_MATERIAL_SHADER_H
#define CANDELA_MATERIAL_SHADER_H

#include <candela/engine.h>

/* Compiles a .shader file, unless the engine has done so already. From then on, saving it or any of its GLSL reloads
 * it; an error goes to the engine's logger, and the last good shader stays. */
CD_API cd_material cd_material_create_with_shader(cd_engine *engine, const char *name, const char *path,
                                                  cd_error *error);
/* Sets a parameter of `count` numbers: 1 for a float, int, uint or bool, 3 for a vec3, 16 for a mat4, column by
 * column. A wrong name or type is an error that lists the shader's parameters. */
CD_API bool cd_material_set_numbers(cd_engine *engine, cd_material material, const char *name, const double *numbers,
                                    uint32_t count, cd_error *error);
/* Likewise for a cd_texture or cd_color_texture. A zero texture is white, and NULL `sampling` is the default. */
CD_API bool cd_material_set_texture(cd_engine *engine, cd_material material, const char *name, cd_texture texture,
                                    const cd_sampling *sampling, cd_error *error);

/* One parameter of a material's shader, with the value that is in use. */
typedef struct cd_material_parameter {
    char name[64];
    cd_type type;   /* CD_TYPE_FLOAT, CD_TYPE_INT, CD_TYPE_UINT, which a bool is too, or CD_TYPE_TEXTURE */
    uint32_t count; /* of numbers; 0 for a texture */
    double numbers[16];
    cd_texture texture; /* it comes with no reference */
    cd_sampling sampling;
} cd_material_parameter;

/* The path of its .shader file, valid until the material next changes; NULL for a material with none. */
CD_API const char *cd_material_get_shader_path(cd_engine *engine, cd_material material);
/* Fills up to `capacity` entries, and gives the number of parameters: 0 with no shader, or none that compiles. */
CD_API uint32_t cd_material_get_parameters(cd_engine *engine, cd_material material, cd_material_parameter *parameters,
                                           uint32_t capacity);

#endif
