/* A pool of worker threads, with futures and a parallel loop. Every function may be called from any thread,
 * from inside a job too. */
#ifndef CANDELA_JOBS_H
#define CANDELA_JOBS_H

#include <candela/error.h>

typedef struct cd_jobs cd_jobs;
typedef struct cd_future cd_future;

/* Starts `workers` threads; 0 starts one for each processor but the caller's, and at least one. */
CD_API cd_jobs *cd_jobs_create(uint32_t workers, cd_error *error);
/* Finishes the queued jobs first. Every future must have been waited for. */
CD_API void cd_jobs_destroy(cd_jobs *jobs);
CD_API uint32_t cd_jobs_get_worker_count(const cd_jobs *jobs);

/* Queues `function(user)`. Wait for each future exactly once. */
CD_API cd_future *cd_jobs_run(cd_jobs *jobs, void *(*function)(void *user), void *user, cd_error *error);
CD_API bool cd_future_is_ready(const cd_future *future);
/* Gives the job's result and frees the future. A job that no worker has begun runs on the calling thread. */
CD_API void *cd_future_wait(cd_future *future);

/* One piece of a parallel loop. `thread` is at most the worker count, and no two pieces of one loop run at once
 * with the same value, so it can index scratch data. */
typedef void cd_loop_function(void *user, size_t begin, size_t end, uint32_t thread);

/* Covers 0 to `count` in pieces of at most `grain`, and returns when all are done. The caller takes part.
 * With no pool, it does all of them. */
CD_API void cd_jobs_loop(cd_jobs *jobs, size_t count, size_t grain, cd_loop_function *function, void *user);

#endif
