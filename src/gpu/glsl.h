/* The GLSL files that the build embeds, and what code that wraps users' stages needs of the compiler. */
#ifndef CD_GPU_GLSL_H
#define CD_GPU_GLSL_H

#include <candela/shader.h>

typedef struct cd_embedded_file {
    const char *name; /* as in an #include */
    const char *text;
} cd_embedded_file;

#define CD_SHADER_STAGE_COUNT (CD_SHADER_CALLABLE + 1)

/* As in a `#pragma stage`. */
extern const char *const cd_shader_stage_names[CD_SHADER_STAGE_COUNT];

/* Ended by a zeroed entry. */
extern const cd_embedded_file cd_embedded_glsl[];

/* Copies what one stage sees of a file's text, line for line. `out` has room for two bytes more than its length. */
bool cd_glsl_select_stage(const char *name, const char *text, cd_shader_stage stage, char *out, cd_error *error);
/* Whether the vertex stage feeds every input of the fragment stage. */
bool cd_shader_check_link(const cd_shader_info *vertex, const cd_shader_info *fragment, cd_error *error);

#endif
