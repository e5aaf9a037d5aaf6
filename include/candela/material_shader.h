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

#endif
