/* `candela batch` is two processes. The first keeps the list and the results. The second, the worker, has the engine,
 * and is started anew when a job crashes it or hangs.
 *
 * The worker reads a line "SLOT JOB" for each job, and answers in lines of JSON:
 *   {"ready": true} or {"fault": why}       once, when it has opened the device or failed to
 *   {"slot": n, "busy": b, "done": share}   a sign of life; a job that is not busy waits for another
 *   {"slot": n, "inputs": {...}}            the files that the job has loaded
 *   {"slot": n, "result": {...}}            the job's end
 *   {"slot": n, "fault": why}               the engine is past use, perhaps through no fault of this job */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "../cli.h"

#define BATCH_SLOTS 3 /* jobs in hand: one loads, one draws, and one is being written */
#define KEY_SIZE 17
#define MAX_VIEWS CD_MAX_ORBIT_VIEWS

/* input.c. Where memory runs out, this ends the process, and the next run resumes. */

/* A line of any length, without its end; NULL at the stream's. End it with free. */
char *read_line(FILE *stream);

/* files.c: what a job writes and reads. Its inputs are a JSON object, with a stamp for each path. */

typedef ARRAY(uint64_t) digests;

/* Fills `files` with the digest of each view's paths. `job` is a job or a result, or NULL. */
void list_outputs(const json_t *job, uint32_t views, digests *files);
/* Whether each of a result's files is there, is not empty, and is no older than `since`. */
bool has_outputs(const json_t *result, uint64_t since);
/* Those that the job or the batch's flags name: its models, its environment and the plugins. */
json_t *stamp_named_inputs(const options *defaults, const json_t *job);
void stamp_input(void *inputs, const cd_file_info *file);
bool have_changed(json_t *inputs);
uint64_t find_newest(json_t *inputs);

/* job.c: a line of the list, as options. */

typedef struct batch_job {
    options options;
    json_t *json;
    json_t *words;   /* keeps the text that options point to */
    json_t *cameras; /* within `json`: a list, an orbit or NULL */
    uint32_t view_count;
} batch_job;

/* With its keys in lower case. NULL where it is no JSON; `why` may be NULL. */
json_t *load_job(const char *line, json_error_t *why);
/* 0 where the job's cameras are wrong. */
uint32_t count_views(const json_t *job);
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
    bool is_stream; /* it is only written to */
} results;

/* Always follow it with close_results. */
bool open_results(results *r, const options *o, cd_error *error);
/* Gives `ok`, unless closing fails. */
bool close_results(results *r, bool ok, cd_error *error);
/* What tells a job from all others: its line, the flags that it inherits, and why it is refused, or "". */
void get_job_key(const options *o, const char *line, const char *refusal, char key[KEY_SIZE]);
void set_error(json_t *result, const char *why);
/* Marks a failure as one that came from outside the job, so that the next run tries it again. */
void set_transient(json_t *result);
/* The last result of that key, or NULL. */
json_t *find_result(results *r, const char *key);
/* Whether it needs no new try; a dry run also shows a transient failure.
 * `fresh` is how a result of the same job begins now. */
bool is_up_to_date(const options *o, json_t *result, json_t *fresh);
bool add_result(results *r, const json_t *result, cd_error *error);

/* supervisor.c: starts, feeds and watches the worker. */

typedef struct job_slot {
    char *text;     /* NULL where the slot is free */
    json_t *result; /* so far: what names the job */
    bool sent, busy;
    double heard; /* when */
    double done;  /* from 0 to 1 */
} job_slot;

typedef struct supervisor {
    const options *options;
    /* Gets each job's result. */
    bool (*receive)(void *user, json_t *result, cd_error *error);
    /* Called when a job has made progress. */
    void (*notify)(void *user);
    void *user;
    cd_child *worker;
    job_slot job_slots[BATCH_SLOTS];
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
    mtx_t drawing;                     /* held for all the views of one job */
    mtx_t queue;                       /* guards the next, and the `inherited` of each of them */
    struct task *waiting[BATCH_SLOTS]; /* the jobs that have loaded, and wait for their turn to draw */
} worker;

/* In seconds. */
typedef struct job_times {
    double load, wait, meter, draw;
    double write; /* the sum over the threads that encode and write */
} job_times;

typedef struct task {
    worker *worker;
    int slot;
    batch_job job;
    session session;
    double done;
    float exposure;
    bool inputs_unknown, has_opened_dataset;
    cd_world *inherited;       /* of a job before, which keeps the same models on the device; or NULL */
    json_t *cameras, *objects; /* for the result */
    uint32_t batched_views;
    job_times times;
} task;

bool run_worker(const options *o, cd_error *error);
/* Tells the supervisor how far the task is. */
void report_task(const task *t, bool busy);
/* Draws and writes each view of a loaded world, and destroys the world. */
bool draw_views(task *t, cd_error *error);

#endif
