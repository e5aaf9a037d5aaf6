#include "world/particles.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SLACK 1e-9        /* so that a birth at the very end of a step falls in that step at any frame rate */
#define MOST_BURSTS 65536 /* alive at a time */

/* Each source numbers its particles from its own start, so that none changes the random values of another. */
#define FIRST_OF_BURSTS 0x80000000u
#define FIRST_OF_CALLS 0xc0000000u

typedef struct run {
    uint32_t first, count;
    double birth, interval; /* in the emitter's time */
    cd_matrix poses[2];
} run;

typedef struct emitter_log {
    cd_shared shared;
    bool begun;
    double time;    /* that it reaches up to */
    double emitted; /* by the rate: a particle is born at each whole number */
    uint32_t called;
    uint64_t rules; /* a hash of the fields that decide the births up to time 0 */
    cd_matrix pose;
    CD_ARRAY(run) runs; /* oldest first */
} emitter_log;

static void finish_log(void *data) {
    free(((emitter_log *)data)->runs.items);
}

static double count_bursts(const cd_particles *p) {
    return p->burst == 0 ? 0 : p->burst_interval > 0 ? ceil((double)p->lifetime / p->burst_interval) : 1;
}

bool cd_particles_check(const cd_particles *p, cd_error *error) {
    if (CD_MAX(CD_MAX(p->color_over_life.count, p->alpha_over_life.count), p->size_over_life.count) >
        CD_MAX_PARTICLE_KEYS)
        return cd_fail(error, CD_ERROR_LIMIT, "a list over life has at most %d keys", CD_MAX_PARTICLE_KEYS);
    double alive = (double)p->rate * p->lifetime + count_bursts(p) * p->burst;
    return (alive <= CD_MAX_PARTICLES && count_bursts(p) <= MOST_BURSTS) ||
           cd_fail(error, CD_ERROR_LIMIT,
                   "%.0f particles in %.0f bursts would be alive at a time, and the limits are %d and %d", alive,
                   count_bursts(p), CD_MAX_PARTICLES, MOST_BURSTS);
}

static bool same_pose(const cd_matrix *a, const cd_matrix *b) {
    bool same = true;
    for (int i = 0; i < 12; i++)
        same &= a->m[i / 4][i % 4] == b->m[i / 4][i % 4];
    return same;
}

/* One stretch of an emitter's time, in which it moves evenly. */
typedef struct stretch {
    double from, to;
    cd_matrix before, after;
} stretch;

static cd_matrix find_pose(const stretch *step, double time) {
    double share = step->to > step->from ? fmin(fmax((time - step->from) / (step->to - step->from), 0), 1) : 1;
    cd_matrix pose = step->before;
    for (int i = 0; i < 12; i++)
        pose.m[i / 4][i % 4] += share * (step->after.m[i / 4][i % 4] - pose.m[i / 4][i % 4]);
    return pose;
}

static double get_last_birth(const run *of) {
    return of->birth + (of->count - 1) * of->interval;
}

/* While the emitter rests, its particles stay one run. */
static bool add_run(emitter_log *log, const stretch *step, run added) {
    added.poses[0] = find_pose(step, added.birth);
    added.poses[1] = find_pose(step, get_last_birth(&added));
    run *last = log->runs.count ? &log->runs.items[log->runs.count - 1] : NULL;
    if (last && last->first + last->count == added.first && last->interval == added.interval &&
        fabs(get_last_birth(last) + last->interval - added.birth) <= 1e-3 * last->interval &&
        last->count + added.count <= 2 * CD_MAX_PARTICLES && same_pose(&last->poses[0], &added.poses[1]) &&
        same_pose(&last->poses[1], &added.poses[1]) && same_pose(&added.poses[0], &added.poses[1])) {
        last->count += added.count;
        return true;
    }
    return cd_array_push(&log->runs, added);
}

/* A whole number of any size, as the lowest bits of a particle's number. */
static uint32_t wrap_number(double number, uint32_t limit) {
    return (uint32_t)(number - floor(number / limit) * limit);
}

/* The numbers of the rate's particles start again where those of the bursts begin. A prewarmed emitter passes that. */
static bool add_steady_run(emitter_log *log, const stretch *step, run added) {
    uint32_t count = CD_MIN(added.count, FIRST_OF_BURSTS - added.first);
    run rest = {0, added.count - count, added.birth + count * added.interval, added.interval};
    added.count = count;
    return add_run(log, step, added) && (rest.count == 0 || add_run(log, step, rest));
}

/* Logs the births of a stretch, but for those that have died by its end. */
static bool emit(emitter_log *log, const cd_particles *p, const stretch *step) {
    double end = p->duration > 0 ? fmin(step->to, p->duration) : step->to, oldest = step->to - p->lifetime;
    double before = log->emitted, rate = p->rate;
    log->emitted += rate * fmax(end - step->from, 0);
    double first = floor(before + rate * fmax(oldest - step->from, 0) + SLACK) + 1, last = floor(log->emitted + SLACK);
    bool ok = !(rate > 0 && last >= first) || add_steady_run(log, step,
                                                             (run){wrap_number(first, FIRST_OF_BURSTS),
                                                                   (uint32_t)fmin(last - first + 1, CD_MAX_PARTICLES),
                                                                   step->from + (first - before) / rate, 1 / rate});
    double interval = p->burst_interval;
    first = interval > 0 ? floor(fmax(step->from, oldest) / interval + SLACK) + 1 : 0;
    last = interval > 0 ? floor(end / interval + SLACK) : step->from < 0 && end >= 0 ? 0 : -1;
    for (uint32_t i = 0; ok && p->burst > 0 && i < fmin(last - first + 1, MOST_BURSTS); i++)
        ok = add_run(log, step,
                     (run){FIRST_OF_BURSTS + wrap_number((first + i) * p->burst, FIRST_OF_CALLS - FIRST_OF_BURSTS),
                           p->burst, (first + i) * interval});
    return ok;
}

static void drop_dead(emitter_log *log, const cd_particles *p) {
    size_t kept = 0;
    for (run *each = log->runs.items; each && each < log->runs.items + log->runs.count; each++) {
        double overdue = log->time - p->lifetime - each->birth;
        if (get_last_birth(each) < log->time - p->lifetime)
            continue;
        if (overdue > 0 && same_pose(&each->poses[0], &each->poses[1])) {
            uint32_t dead = (uint32_t)fmin(floor(overdue / each->interval), each->count - 1);
            each->first += dead;
            each->count -= dead;
            each->birth += dead * each->interval;
        }
        log->runs.items[kept++] = *each;
    }
    log->runs.count = kept;
}

/* Writes the log anew where the emitter's time has been set, and while it still waits to start. NULL where memory runs
 * out. */
static emitter_log *get_log(cd_world *world, cd_component_record *record) {
    emitter_log *log = cd_component_record_get_state(record, sizeof *log, finish_log);
    const cd_particles *p = record->data;
    const float rules[] = {p->rate, (float)p->burst, p->burst_interval, p->duration, p->lifetime, p->prewarm};
    uint64_t hash = cd_hash_bytes(CD_HASH_START, rules, sizeof rules);
    const cd_matrix *pose = cd_node_get_world_matrix(world, record->node);
    bool waits = log && p->time == 0 && log->called == 0 && (hash != log->rules || !same_pose(pose, &log->pose));
    if (!log || (log->begun && log->time == p->time && !waits))
        return log;
    double start = p->prewarm ? -p->lifetime : -2 * SLACK * fmax(p->burst_interval, 1);
    log->runs.count = log->called = 0;
    log->emitted = p->prewarm ? p->rate * start : 0; /* a stretch that is not warm begins just before the first burst */
    log->time = p->time;
    log->rules = hash;
    log->pose = *pose;
    log->begun = true;
    return emit(log, p, &(stretch){start, fmax(p->time, 0), *pose, *pose}) ? log : NULL;
}

typedef bool visitor(cd_world *world, cd_component_record *record, emitter_log *log, void *user);

static bool visit(cd_world *world, visitor *step, void *user) {
    const cd_handles *roster = cd_world_get_roster(world, CD_ROLE_PARTICLES);
    for (size_t i = 0; i < roster->count; i++) {
        cd_component_record *record = cd_component_record_get(world, roster->items[i]);
        if (!cd_component_record_is_on(record))
            continue;
        emitter_log *log = get_log(world, record);
        if (!log || !step(world, record, log, user))
            return false;
    }
    return true;
}

/* An emitter that was off leaves no trail from where it then stood. */
static void begin_trail(const cd_call *call) {
    cd_component_record *record = cd_component_record_get(call->world, call->component.id);
    emitter_log *log = record->state;
    if (log && log->time != 0)
        log->pose = *cd_node_get_world_matrix(call->world, record->node);
}

static bool advance(cd_world *world, cd_component_record *record, emitter_log *log, void *user) {
    (void)user;
    cd_particles *p = record->data;
    stretch step = {p->time, p->time + world->seconds, log->pose, *cd_node_get_world_matrix(world, record->node)};
    p->time = fmax(step.to, 0);
    if (!(world->seconds > 0)) /* going back is setting the time */
        return true;
    log->time = p->time;
    log->pose = step.after;
    drop_dead(log, p);
    return emit(log, p, &step);
}

bool cd_particles_advance(cd_world *world, cd_error *error) {
    return visit(world, advance, NULL) || cd_fail_memory(error);
}

bool cd_particles_emit(cd_world *world, cd_component particles, uint32_t count, cd_error *error) {
    cd_component_record *record =
        cd_component_record_require(world, particles, CD_ROLE_PARTICLES, "emitter of particles", error);
    emitter_log *log = record ? get_log(world, record) : NULL;
    if (!log)
        return record && cd_fail_memory(error);
    uint64_t alive = count;
    for (size_t i = 0; i < log->runs.count; i++)
        alive += log->runs.items[i].first >= FIRST_OF_CALLS ? log->runs.items[i].count : 0;
    if (alive > CD_MAX_PARTICLES)
        return cd_fail(error, CD_ERROR_LIMIT, "an emitter has at most %d particles alive", CD_MAX_PARTICLES);
    const cd_matrix *pose = cd_node_get_world_matrix(world, record->node);
    run added = {FIRST_OF_CALLS | log->called, count, log->time, 0, {*pose, *pose}};
    log->called += count;
    return count == 0 || cd_array_push(&log->runs, added) || cd_fail_memory(error);
}

static uint32_t copy_keys(void *keys, cd_list given, cd_list otherwise, size_t size) {
    given = given.count ? given : otherwise;
    given.count = CD_MIN(given.count, CD_MAX_PARTICLE_KEYS);
    memcpy(keys, given.items, given.count * size);
    return given.count;
}

static bool collect(cd_world *world, cd_component_record *record, emitter_log *log, void *user) {
    static const float ones[] = {1, 1, 1}, fade[] = {1, 0};
    cd_changes *changes = user;
    const cd_particles *p = record->data;
    if (log->runs.count == 0)
        return true;
    if (!cd_array_reserve(&changes->emitters, changes->emitters.count + 1) ||
        !cd_array_reserve(&changes->emissions, changes->emissions.count + log->runs.count))
        return false;
    cd_emitter emitter = {*p, cd_asset_get_content(world->assets, p->texture.id, CD_TYPE_TEXTURE),
                          record->node->layers_in_hierarchy};
    if (p->texture.id && !emitter.texture) /* it is still loading */
        return true;
    emitter.key_counts[0] = copy_keys(emitter.colors, p->color_over_life, (cd_list){ones, 1}, sizeof(cd_color));
    emitter.key_counts[1] = copy_keys(emitter.alphas, p->alpha_over_life, (cd_list){fade, 2}, sizeof(float));
    emitter.key_counts[2] = copy_keys(emitter.sizes, p->size_over_life, (cd_list){ones, 1}, sizeof(float));
    const cd_matrix *now = cd_node_get_world_matrix(world, record->node);
    for (const run *each = log->runs.items; each < log->runs.items + log->runs.count; each++)
        changes->emissions.items[changes->emissions.count++] =
            (cd_emission){(uint32_t)changes->emitters.count,
                          each->first,
                          each->count,
                          log->time - each->birth,
                          each->interval,
                          {p->local ? *now : each->poses[0], p->local ? *now : each->poses[1]}};
    changes->emitters.items[changes->emitters.count++] = emitter;
    return true;
}

bool cd_particles_collect(cd_world *world, cd_changes *changes) {
    return visit(world, collect, changes);
}

bool cd_particles_wait(cd_world *world, cd_error *error) {
    const cd_handles *roster = cd_world_get_roster(world, CD_ROLE_PARTICLES);
    for (size_t i = 0; i < roster->count; i++) {
        const cd_particles *p = cd_component_record_get(world, roster->items[i])->data;
        if (p->texture.id && !cd_asset_wait(world->assets, p->texture.id, error))
            return false;
    }
    return true;
}

static const cd_particles defaults = {.rate = 50,
                                      .extent = {1, 1, 1},
                                      .speed = 1,
                                      .spread = 0.4F,
                                      .lifetime = 2,
                                      .variation = 0.3F,
                                      .color = {1, 1, 1},
                                      .size = 0.1F};
static const char *const shapes[] = {"point", "sphere", "box", "disc", NULL};
static const char *const shadings[] = {"additive", "lit", NULL};

#define FIELD(...) CD_FIELD(cd_particles, __VA_ARGS__)
#define AMOUNT(member, ...) FIELD(member, CD_TYPE_FLOAT, .max = INFINITY, __VA_ARGS__)
static const cd_field fields[] = {
    AMOUNT(rate, .unit = "1/s", .help = "The particles that it emits each second"),
    FIELD(burst, CD_TYPE_UINT, .help = "The particles that it emits at once, at time 0"),
    AMOUNT(burst_interval, .zero = "never", .unit = "s", .help = "The time after which the burst repeats"),
    AMOUNT(duration, .zero = "endless", .unit = "s", .help = "The time after which it emits no more"),
    FIELD(prewarm, CD_TYPE_BOOL, .help = "Starts as if it had always been emitting"),
    FIELD(seed, CD_TYPE_UINT, .help = "Chooses the random values. One seed always gives the same particles"),
    FIELD(shape, CD_TYPE_ENUM, .choices = shapes, .help = "The shape within which particles are born"),
    FIELD(extent, CD_TYPE_VEC3, .max = INFINITY, .unit = "m", .help = "The size of that shape"),
    FIELD(speed, CD_TYPE_FLOAT, .unit = "m/s", .help = "A particle's speed at birth"),
    FIELD(spread, CD_TYPE_FLOAT, .max = CD_PI, .unit = "rad",
          .help = "The greatest angle between a particle's direction at birth and the object's +Y"),
    FIELD(lifetime, CD_TYPE_FLOAT, .min = 1e-6, .max = INFINITY, .unit = "s", .help = "How long a particle lives"),
    FIELD(variation, CD_TYPE_FLOAT, .max = 1,
          .help = "The share by which a particle's speed, lifetime and size may fall short"),
    FIELD(local, CD_TYPE_BOOL, .help = "Particles move with the object, where they would stay behind"),
    FIELD(gravity, CD_TYPE_VEC3, .unit = "m/s2", .help = "An acceleration, in world space"),
    AMOUNT(drag, .unit = "1/s", .help = "How quickly particles take on the wind's velocity"),
    FIELD(wind, CD_TYPE_VEC3, .unit = "m/s", .help = "The velocity that drag pulls particles towards"),
    AMOUNT(turbulence, .unit = "m", .help = "How far particles wander from their path"),
    FIELD(shading, CD_TYPE_ENUM, .choices = shadings,
          .help = "Whether particles give light, as sparks do, or take it and hide what is behind, as smoke does"),
    FIELD(color, CD_TYPE_COLOR, .max = INFINITY,
          .help = "The radiance of additive particles, or the albedo of lit ones"),
    AMOUNT(size, .unit = "m", .help = "The width of a particle"),
    FIELD(color_over_life, CD_TYPE_COLOR, .list = true, .max = INFINITY,
          .help = "Factors of the colour, evenly spaced from birth to death"),
    FIELD(alpha_over_life, CD_TYPE_FLOAT, .list = true, .max = 1,
          .help = "The opacity, evenly spaced from birth to death. With no keys it fades from 1 to 0"),
    AMOUNT(size_over_life, .list = true, .help = "Factors of the size, evenly spaced from birth to death"),
    FIELD(texture, CD_TYPE_TEXTURE,
          .help = "Multiplies the colour and the alpha. Without one, a particle is a soft disc"),
    AMOUNT(spin, .unit = "rad/s", .help = "The fastest that a particle turns"),
    AMOUNT(stretch, .unit = "s", .help = "Draws a particle out along the way that it moves in this time"),
    AMOUNT(softness, .zero = "auto", .unit = "m",
           .help = "The distance over which a particle fades in front of an opaque surface"),
    FIELD(time, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "s", .help = "The time for which the emitter has run"),
};

const cd_component_type cd_particles_type = {
    .name = "particles",
    .size = sizeof(cd_particles),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
    .enable = begin_trail,
};

cd_particles cd_particles_defaults(void) {
    return defaults;
}
