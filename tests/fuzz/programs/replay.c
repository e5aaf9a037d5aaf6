/* Runs a fuzz target on files, with any compiler: fuzz_replay TARGET FILE... */
#include "base/os/file.h"
#include "fuzz/targets.h"

#include <stdlib.h>

int main(int count, char **words) {
    fuzz_target *target = count > 2 ? fuzz_find_target(words[1]) : NULL;
    for (int i = 2; target && i < count; i++) {
        cd_bytes bytes;
        if (!cd_file_read(words[i], &bytes, NULL))
            return EXIT_FAILURE;
        puts(words[i]);
        fflush(stdout);
        target(bytes.data, bytes.size);
        free(bytes.data);
    }
    return target ? EXIT_SUCCESS : EXIT_FAILURE;
}
