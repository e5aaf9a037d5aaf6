/* Measures the reading of a file. Each round runs in a process of its own, so that its peak memory is its own. */
#ifndef BENCH_READING_H
#define BENCH_READING_H

#include "asset/model.h"
#include "base/os/thread.h"

#include <assimp/cimport.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 3

typedef struct cost {
    double seconds, processor_seconds, megabytes; /* NaN where it failed */
} cost;

static inline bool load(const char *path) {
    return cd_model_data_read(path, &(cd_read_options){cd_jobs_create(0, NULL)}, NULL) != NULL;
}

static inline bool parse_with_assimp(const char *path) {
    return aiImportFile(path, 0) != NULL;
}

static inline cost measure(bool (*read)(const char *path), const char *path) {
    cost best = {NAN, NAN, NAN};
    for (int round = 0; round < ROUNDS; round++) {
        double start = cd_seconds();
        pid_t child = fork();
        if (child == 0)
            _exit(!read(path));
        int status = 1;
        struct rusage usage = {0};
        if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
            continue;
        double used = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
        best = (cost){fmin(best.seconds, cd_seconds() - start), fmin(best.processor_seconds, used),
                      (double)usage.ru_maxrss / 1024};
    }
    return best;
}

#endif
