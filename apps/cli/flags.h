/* The flags, and the commands that take each. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli.h"

#define PICTURING (COMMAND_RENDER | COMMAND_BENCH)
#define DRAWING (PICTURING | COMMAND_GRAPH)
#define LOADING (DRAWING | COMMAND_INFO)
#define JOBS (COMMAND_BATCH | COMMAND_JOB)      /* a batch's flag is the default of its jobs */
#define SETTING (DRAWING | JOBS | COMMAND_VIEW) /* these take the render settings */
#define AIMING (DRAWING | JOBS | COMMAND_CAMERA)

/* With no function, the member is text where the flag takes a value, and a bool where it takes none. */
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

#endif
