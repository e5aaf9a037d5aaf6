/* The files of include/candela/glsl/, which the build embeds. */
#ifndef CD_GPU_GLSL_H
#define CD_GPU_GLSL_H

typedef struct cd_embedded_file {
    const char *name; /* as in an #include */
    const char *text;
} cd_embedded_file;

/* Ended by a zeroed entry. */
extern const cd_embedded_file cd_embedded_glsl[];

#endif
