/* `candela batch` is two processes. The first keeps the list and the results. The second, the worker, has the engine,
 * and is started anew when a job crashes it or hangs.
 *
 * The worker reads a line "SLOT JOB" for each job, and answers in lines of JSON:
 *   {"ready": true} or {"fault": why}       once, when it has opened the device or failed to
 *   {"slot": n, "busy": b, "done": share}   a sign of life; a job that is not busy waits for another
 *   {"slot": n, "result": {...}}            the job's end
 *   {"slot": n, "fault": why}               the engine is past use, perhaps through no fault of this job */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "../cli.h"

#define BATCH_SLOTS 3 /* jobs in hand: one loads, one draws, and one is being written */
#define KEY_SIZE 17

/* input.c. Where memory runs out, these end the process, and the next run goes on. */

/* Gives an array with room for one more item than `count`. */
void *make_room(void *items, size_t count, size_t *capacity, size_t item_size);
/* A line of any length, without its end; NULL at the stream's. End it with free. */
char *read_line(FILE *stream);

/* claims.c: which of several owners, numbered from 1, a file belongs to. */

typedef struct claims {
    struct claim *items;
    size_t count, capacity;
} claims;

/* Of the first view's files. `job` is a job or a result, or NULL. */
void add_claims(claims *all, const json_t *job, size_t owner);
/* Ends the claims, and gives those who have lost a file to a lower owner, or else to a higher. */
json_t *settle_claims(claims *all, bool first_wins);
/* 0 for one who has lost none. */
size_t find_winner(const json_t *losers, size_t owner);

/* job.c: a line of the list, as options. */

typedef struct batch_job {
    options options;
    json_t *json;
    json_t *words;   /* keeps the text that options point to */
    json_t *cameras; /* within `json`: a list, an orbit or NULL */
    uint32_t view_count;
    bool orbits, has_elevation;
    double elevation; /* in radians */
} batch_job;

/* `defaults` are the flags of the batch. Always follow it with free_job. */
bool parse_job(batch_job *job, const options *defaults, const char *line, cd_error *error);
void free_job(batch_job *job);
/* The job's options, with those of one view's camera. */
bool get_view_options(batch_job *job, uint32_t view, options *o, cd_error *error);

/* results.c: the file with a line for each job that has ended. */

typedef struct results {
    char path[FILENAME_MAX]; /* empty where none is kept */
    FILE *file;
    json_t *offsets; /* of each key's last line */
    size_t waste;    /* lines that are cut short, or that later ones replace */
    bool has_grown;
} results;

/* Always follow it with close_results. */
bool open_results(results *r, const options *o, cd_error *error);
/* Gives `ok`, unless closing fails. */
bool close_results(results *r, bool ok, cd_error *error);
/* What tells a job from all others: its line, the flags that it inherits, and why it is refused, or "". */
void get_job_key(const options *o, const char *line, const char *refusal, char key[KEY_SIZE]);
void set_error(json_t *result, const char *why);
/* A result that still stands: an error, or files that are all there. Otherwise NULL. */
json_t *find_result(results *r, const options *o, const char *key);
bool add_result(results *r, const json_t *result, cd_error *error);

/* supervisor.c: starts, feeds and watches the worker. */

typedef struct ticket {
    char *text;     /* NULL where the slot is free */
    json_t *result; /* so far: what names the job */
    bool sent, busy;
    double heard; /* when */
    double done;  /* from 0 to 1 */
} ticket;

typedef struct supervisor {
    const options *options;
    /* Gets each job's result. */
    bool (*receive)(void *user, json_t *result, cd_error *error);
    /* Called when a job has made progress. */
    void (*notify)(void *user);
    void *user;
    cd_child *worker;
    ticket tickets[BATCH_SLOTS];
    bool isolating; /* the jobs in hand were caught in a crash together, and go one at a time */
} supervisor;

/* Returns when a slot is free again. It takes over `text` and `result`. A failure is the batch's, never a job's. */
bool submit_job(supervisor *s, char *text, json_t *result, cd_error *error);
bool finish_jobs(supervisor *s, cd_error *error);
/* Gives `ok`, unless the worker ends badly. */
bool close_supervisor(supervisor *s, bool ok, cd_error *error);

/* worker.c and views.c */

typedef struct worker {
    const options *options;
    cd_engine *engine;
    const char *device;
    cd_jobs *encoders;
    mtx_t drawing; /* held for all the views of one job */
} worker;

typedef struct task {
    worker *worker;
    int slot;
    batch_job job;
    session session;
    double done;
    json_t *cameras, *objects; /* for the result */
} task;

bool run_worker(const options *o, cd_error *error);
/* Tells the supervisor how far the task is. */
void report_task(const task *t, bool busy);
/* Draws and writes each view of a loaded world, and destroys the world. */
bool draw_views(task *t, cd_error *error);

#endif
