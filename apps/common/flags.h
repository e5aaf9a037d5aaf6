/* The flags, and the commands that take each. */
#ifndef COMMON_FLAGS_H
#define COMMON_FLAGS_H

#include "common.h"
#include "options.h"

#define WRITING (COMMAND_RENDER | COMMAND_BENCH)
#define DRAWING (WRITING | COMMAND_GRAPH)
#define LOADING (DRAWING | COMMAND_INFO)
#define JOBS (COMMAND_BATCH | COMMAND_JOB)      /* a batch's flag is the default of its jobs */
#define SETTING (DRAWING | JOBS | COMMAND_VIEW) /* these take the render settings */
#define CAMERA_COMMANDS (DRAWING | JOBS | COMMAND_CAMERA)
#define ORBITS (COMMAND_RENDER | COMMAND_CAMERA)

/* A flag without a `set` function is stored at `member`: as text if it takes a value, and otherwise as a bool. */
typedef struct flag {
    const char *name, *value;
    unsigned commands;
    const char *help;
    bool (*set)(options *o, const char *text, cd_error *error);
    size_t member;
} flag;

/* The last has no name. */
extern const flag flags[];

const flag *find_flag(const char *name, unsigned commands);
/* Sets a render setting, and notes that it was given. */
bool set_setting(options *o, const char *name, const char *text, cd_error *error);

/* orbit_flags.c */

bool set_orbit(options *o, const char *text, cd_error *error);
bool set_sphere(options *o, const char *text, cd_error *error);
bool set_random(options *o, const char *text, cd_error *error);
bool set_elevation(options *o, const char *text, cd_error *error);
bool set_distance(options *o, const char *text, cd_error *error);
bool set_seed(options *o, const char *text, cd_error *error);
bool set_normalize(options *o, const char *text, cd_error *error);
bool set_batch_renderer(options *o, const char *text, cd_error *error);
/* Refuses those that contradict each other. */
bool check_orbit(const options *o, cd_error *error);

#endif
