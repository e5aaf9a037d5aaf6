#include "asset/model/import.h"

#include "asset/model/reader.h"
#include "base/os/library.h"
#include "base/os/process.h"

#include <string.h>

#define MEGABYTE (UINT64_C(1) << 20)

bool cd_reader_import(const cd_reader *reader, const char *argument, cd_bytes input, cd_bytes *output,
                      cd_error *error) {
    char program[CD_PATH_SIZE];
    *output = (cd_bytes){0};
    if (!cd_library_find(CD_IMPORT_PROGRAM, program))
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "it needs the program " CD_IMPORT_PROGRAM ", which is missing from Candela's lib/");
    cd_progress *progress = reader->options->progress;
    /* The limits are ten times what the densest valid files need. */
    cd_process_desc desc = {program,
                            argument,
                            input,
                            .seconds = (uint32_t)(5 + 5 * input.size / MEGABYTE),
                            .memory = 2048 * MEGABYTE + 500 * input.size,
                            .cancelled = progress ? &progress->cancelled : NULL};
    cd_error cause;
    return cd_process_run(&desc, output, &cause) ||
           cd_fail(error, cause.code, "the %s reader %s", strcmp(argument, "dae") == 0 ? "COLLADA" : "Draco",
                   cause.message);
}
