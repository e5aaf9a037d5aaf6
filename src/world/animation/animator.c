/* The animator: which animations play, their times and cross-fades, and what they report. */
#include "world/animation/animator.h"

#include "base/error.h"
#include "base/reflect.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_REPEATS 64 /* of one event in one update */

/* A notice, until all of an update's are in order. */
typedef struct report {
    cd_notice_kind kind;
    const char *name;
    double when; /* as a share of the update */
} report;

typedef struct animator_state {
    cd_shared shared;
    CD_ARRAY(cd_track) tracks;
    CD_ARRAY(report) reports;
    cd_switches switches;
    cd_channel_places clipped; /* what clips last put into the pose */
    char missed[64];           /* the name that cd_animator_find last did not find */
    uint64_t missed_at;        /* the world's count of updates then, plus 1 */
} animator_state;

static void finish_state(void *data) {
    animator_state *state = data;
    free(state->tracks.items);
    free(state->reports.items);
    free(state->clipped.items);
}

static animator_state *get_state(const cd_poser *p) {
    return p->record->state;
}

/* An animation's part in a pose. An animator's `older_animations` are a list of these. */
typedef struct layer {
    double animation, time, weight;
} layer;

#define LAYER_WIDTH 3
#define LEAST_WEIGHT 1e-6 /* a lighter layer is dropped, so that switching in every frame keeps the list short */

static uint32_t count_layers(const cd_animator *animator) {
    return animator->older_animations.count / LAYER_WIDTH + 2;
}

/* From the oldest to the current one. Their weights add up to 1. */
static layer get_layer(const cd_animator *animator, uint32_t index) {
    double fading = animator->fade_duration > 0 ? fmax(1 - animator->fade_time / animator->fade_duration, 0) : 0;
    const double *older = animator->older_animations.items;
    uint32_t older_count = count_layers(animator) - 2;
    if (index < older_count) {
        older += LAYER_WIDTH * (size_t)index;
        return (layer){fmin(fmax(older[0], CD_NO_ANIMATION), INT32_MAX), older[1], fading * fmin(fmax(older[2], 0), 1)};
    }
    if (index > older_count)
        return (layer){animator->animation, animator->time, 1 - fading};
    double left = 1;
    for (size_t i = 0; i < older_count; i++)
        left -= older[LAYER_WIDTH * i + 2];
    return (layer){animator->previous_animation, animator->previous_time, fading * fmin(fmax(left, 0), 1)};
}

static const char *get_animation_name(const void *data, uint32_t index) {
    return ((const cd_model_data *)data)->animations.items[index].name;
}

static int32_t find_animation(const cd_poser *p, const char *name) {
    uint32_t index = cd_pick(name, (uint32_t)p->model->data->animations.count, get_animation_name, p->model->data);
    return index == CD_NONE ? CD_NO_ANIMATION : (int32_t)index;
}

static bool fail_unknown(const cd_poser *p, const char *name, cd_error *error) {
    char known[512] = "none";
    const cd_model_data *data = p->model->data;
    for (size_t i = 0, used = 0; i < data->animations.count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s\"%s\"", i ? ", " : "",
                                 data->animations.items[i].name);
    return cd_fail(error, CD_ERROR_ARGUMENT, "%s has no animation \"%s\"; it has %s",
                   cd_asset_get_name(p->world->assets, p->animator->model.id), name, known);
}

/* Puts all that the playing and the fading animations drive at rest. */
static void relax(const cd_poser *p) {
    uint32_t count = count_layers(p->animator);
    for (uint32_t i = p->animator->fade_duration > 0 ? 0 : count - 1; i < count; i++)
        cd_poser_relax(p, (int32_t)get_layer(p->animator, i).animation);
}

static double confine(const cd_poser *p, int32_t index, bool loops, double time) {
    double duration = cd_poser_get_animation(p, index)->duration;
    if (loops && duration > 0 && (time < 0 || time > duration))
        time -= floor(time / duration) * duration;
    return fmin(fmax(time, 0), duration);
}

/* Moves a time on, and gives the track that has played that stretch. */
static cd_track play_on(const cd_poser *p, int32_t index, bool loops, double *time, double step) {
    double from = confine(p, index, loops, *time);
    *time = confine(p, index, loops, *time + step);
    return (cd_track){index, *time, .from = from, .to = loops ? from + step : *time, .loops = loops};
}

/* Without the memory, it is lost. */
static void add_report(const cd_poser *p, report added) {
    animator_state *state = get_state(p);
    if (!cd_array_push(&state->reports, added))
        return;
    report *at = &state->reports.items[state->reports.count - 1];
    for (; at > state->reports.items && at[-1].when > added.when; at--)
        at[0] = at[-1];
    *at = added;
}

static void note_end(const cd_poser *p, const cd_track *track, double step, bool *finished) {
    const cd_model_animation *animation = cd_poser_get_animation(p, track->animation);
    bool at_end = step > 0 ? track->time >= animation->duration : track->time <= 0, before = *finished;
    if (step != 0)
        *finished = at_end && !track->loops && track->animation != CD_NO_ANIMATION;
    if (*finished && !before)
        add_report(p, (report){CD_NOTICE_ANIMATION_END, animation->name, INFINITY});
}

static bool list_own_tracks(const cd_poser *p, double step) {
    cd_animator *animator = p->animator;
    uint32_t count = count_layers(animator);
    for (uint32_t i = animator->fade_duration > 0 ? 0 : count - 1; i < count; i++) {
        double *time = i + 1 == count   ? &animator->time
                       : i + 2 == count ? &animator->previous_time
                                        : (double *)animator->older_animations.items + LAYER_WIDTH * (size_t)i + 1;
        cd_track track = play_on(p, (int32_t)get_layer(animator, i).animation, animator->loop, time, step);
        track.weight = get_layer(animator, i).weight;
        if (i + 1 == count)
            note_end(p, &track, step, &animator->finished);
        if (!cd_array_push(&get_state(p)->tracks, track))
            return false;
    }
    return true;
}

/* They are kept in the order of their layers. */
static bool list_clip_tracks(const cd_poser *p, double step) {
    animator_state *state = get_state(p);
    for (const cd_component_record *record = p->record->node->components; record; record = record->next) {
        if (record->class->role != CD_ROLE_CLIP || !record->enabled)
            continue;
        cd_clip *clip = record->data;
        cd_track track = play_on(p, find_animation(p, clip->animation), !clip->once, &clip->time, step * clip->speed);
        track.weight = clip->weight;
        track.layer = (uint64_t)clip->layer + 1;
        track.clip = clip;
        note_end(p, &track, step * clip->speed, &clip->finished);
        if (!cd_array_push(&state->tracks, track) || !cd_poser_list_driven(p, &track, &state->clipped))
            return false;
        cd_track *at = &state->tracks.items[state->tracks.count - 1];
        for (; at[-1].layer > track.layer; at--)
            at[0] = at[-1];
        *at = track;
    }
    return true;
}

/* A track passes the moments from its start up to its end, and that too where it stops there. `first` gets the share of
 * its stretch at which it first does. */
static uint32_t count_passes(const cd_track *track, double duration, double moment, double *first) {
    moment = moment <= duration * (1 + FLT_EPSILON) ? fmin(moment, duration) : moment; /* keys are floats */
    double side = track->to < track->from ? -1 : 1, from = side * (track->from - moment),
           to = side * (track->to - moment);
    if (!(track->weight > 0) || from == to || moment > duration)
        return 0;
    bool loops = track->loops && duration > 0;
    *first = ((loops ? ceil(from / duration) * duration : 0) - from) / (to - from);
    if (loops)
        return (uint32_t)fmin(ceil(to / duration) - ceil(from / duration), MOST_REPEATS);
    return from <= 0 && (to > 0 || (to == 0 && track->to == (side > 0 ? duration : 0)));
}

/* An animation that fades into itself passes a moment once. */
static void list_passes(const cd_poser *p, const cd_animation_event *event) {
    const animator_state *state = get_state(p);
    int32_t index = find_animation(p, event->animation);
    double duration = cd_poser_get_animation(p, index)->duration, first = 0, lap = 0;
    uint32_t most = 0;
    for (size_t i = 0; index != CD_NO_ANIMATION && i < state->tracks.count; i++) {
        const cd_track *track = &state->tracks.items[i];
        double share = 0;
        uint32_t count = track->animation == index ? count_passes(track, duration, event->time, &share) : 0;
        if (count > most) {
            most = count;
            first = share;
            lap = duration / fabs(track->to - track->from);
        }
    }
    for (uint32_t i = 0; i < most; i++)
        add_report(p, (report){CD_NOTICE_ANIMATION_EVENT, event->name, first + i * lap});
}

static void post_reports(const cd_poser *p) {
    const animator_state *state = get_state(p);
    for (const cd_component_record *record = p->record->node->components; record; record = record->next)
        if (record->class->role == CD_ROLE_ANIMATION_EVENT && record->enabled)
            list_passes(p, record->data);
    for (size_t i = 0; i < state->reports.count; i++)
        cd_world_post(p->world, state->reports.items[i].kind, (cd_object){p->record->node->handle}, CD_NO_OBJECT,
                      state->reports.items[i].name);
}

/* Plays every track on by a step, which may be 0, and poses the objects. Without the memory, they stay as they are. */
static void pose(const cd_poser *p, double step, double clip_step) {
    cd_animator *animator = p->animator;
    animator_state *state = get_state(p);
    cd_poser_relax_channels(p, &state->clipped);
    state->clipped.count = 0;
    if (animator->fade_duration > 0)
        relax(p);
    if (animator->fade_time >= animator->fade_duration) {
        animator->fade_duration = animator->fade_time = 0;
        animator->older_animations = (cd_list){0};
    }
    state->tracks.count = state->reports.count = 0;
    if (!list_own_tracks(p, step) || !list_clip_tracks(p, clip_step))
        return;
    cd_poser_relax_channels(p, &state->clipped);
    const cd_track *tracks = state->tracks.items;
    for (size_t first = 0, count; first < state->tracks.count; first += count) {
        count = cd_tracks_count_layer(tracks + first, state->tracks.count - first);
        cd_poser_blend(p, tracks + first, count);
    }
    post_reports(p);
    cd_animator_show_materials(p->world, p->record);
    if (animator->root_motion != CD_ROOT_MOTION_OFF)
        cd_poser_take_root_motion(p, tracks, state->tracks.count);
}

static bool begin_posing(cd_poser *p, const cd_world *world, cd_component component, cd_error *error) {
    cd_component_record *record = cd_component_record_require(world, component, CD_ROLE_ANIMATOR, "animator", error);
    if (!record ||
        !(cd_component_record_get_state(record, sizeof(animator_state), finish_state) || cd_fail_memory(error)))
        return false;
    *p = (cd_poser){(cd_world *)world, record, record->data, .switches = &((animator_state *)record->state)->switches};
    p->model = cd_asset_get_content(world->assets, p->animator->model.id, CD_TYPE_MODEL);
    return p->model || cd_fail(error, CD_ERROR_ARGUMENT, "the animator has no model that is loaded");
}

static void end_posing(const cd_poser *p) {
    cd_switches switches = *p->switches;
    *p->switches = (cd_switches){0};
    cd_shared_release(p->model);
    cd_switches_apply(p->world, &switches);
}

/* Clips need no animation of the animator's own to play, but they pause with one. */
static void update(const cd_call *call) {
    cd_animator *animator = call->data;
    const cd_component_record *record = cd_component_record_get(call->world, call->component.id);
    const animator_state *state = record->state;
    bool has_own = animator->animation != CD_NO_ANIMATION || animator->fade_duration > 0;
    bool has_clips = cd_node_find_role(record->node, CD_ROLE_CLIP) || (state && state->clipped.count > 0);
    animator->root_moved = (cd_vec3){0};
    animator->root_turned = 0;
    cd_poser p;
    if (!(has_own ? animator->playing : has_clips) || !begin_posing(&p, call->world, call->component, NULL))
        return;
    animator->fade_time += animator->fade_duration > 0 ? fabs(call->seconds) : 0;
    pose(&p, has_own ? animator->speed * call->seconds : 0, animator->speed * call->seconds);
    end_posing(&p);
}

int32_t cd_animator_find(const cd_world *world, cd_component animator, const char *name) {
    cd_poser p;
    if (!name || !begin_posing(&p, world, animator, NULL))
        return CD_NO_ANIMATION;
    int32_t index = find_animation(&p, name);
    if (index == CD_NO_ANIMATION) {
        snprintf(get_state(&p)->missed, sizeof get_state(&p)->missed, "%s", name);
        get_state(&p)->missed_at = world->update_count + 1;
    }
    end_posing(&p);
    return index;
}

bool cd_check_animation_name(const cd_world *world, const cd_node *node, cd_role role, const void *data,
                             cd_error *error) {
    const char *name = role == CD_ROLE_CLIP              ? ((const cd_clip *)data)->animation
                       : role == CD_ROLE_ANIMATION_EVENT ? ((const cd_animation_event *)data)->animation
                                                         : "";
    cd_poser p;
    if (!name[0] ||
        !begin_posing(&p, world, cd_component_get(world, (cd_object){node->handle}, &cd_animator_type), NULL))
        return true;
    bool ok = find_animation(&p, name) != CD_NO_ANIMATION || fail_unknown(&p, name, error);
    end_posing(&p);
    return ok;
}

/* Adds the previous animation to the older ones, each with the weight that it has now. */
static bool keep_fading_layers(const cd_poser *p, cd_error *error) {
    cd_list before = p->animator->older_animations;
    uint32_t fading = count_layers(p->animator) - 1, count = 0;
    layer *kept = malloc(fading * sizeof *kept);
    if (!kept)
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < fading; i++) {
        kept[count] = get_layer(p->animator, i);
        count += kept[count].weight >= LEAST_WEIGHT;
    }
    p->animator->older_animations = (cd_list){count ? kept : NULL, LAYER_WIDTH * count};
    bool ok = cd_component_record_commit(p->world, p->record, error);
    if (!ok)
        p->animator->older_animations = before;
    free(kept);
    return ok;
}

/* The whole pose of this moment fades out, also where it is itself a blend. */
static bool switch_to(const cd_poser *p, int32_t animation, double fade_seconds, cd_error *error) {
    cd_animator *animator = p->animator;
    if (!(fade_seconds >= 0 && isfinite(fade_seconds)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a fade must take a finite time that is not negative");
    relax(p);
    if (fade_seconds == 0 || animator->fade_duration == 0)
        animator->older_animations = (cd_list){0};
    else if (!keep_fading_layers(p, error))
        return false;
    animator->previous_animation = animator->animation;
    animator->previous_time = animator->time;
    animator->fade_duration = fade_seconds;
    animator->fade_time = 0;
    animator->animation = animation;
    animator->time = animator->speed < 0 ? cd_poser_get_animation(p, animation)->duration : 0;
    animator->playing = true;
    animator->finished = false;
    pose(p, 0, 0);
    return true;
}

static bool check_index(const cd_poser *p, int32_t animation, cd_error *error) {
    animator_state *state = get_state(p);
    size_t count = p->model->data->animations.count;
    if (animation != CD_NO_ANIMATION)
        return (animation >= 0 && (size_t)animation < count) ||
               cd_fail(error, CD_ERROR_ARGUMENT, "there is no animation %d: the model has %zu", animation, count);
    bool missed = state->missed_at == p->world->update_count + 1;
    state->missed_at = 0;
    return !missed || fail_unknown(p, state->missed, error);
}

bool cd_animator_play(cd_world *world, cd_component animator, int32_t animation, double fade_seconds, cd_error *error) {
    cd_poser p;
    if (!begin_posing(&p, world, animator, error))
        return false;
    bool ok = check_index(&p, animation, error) && switch_to(&p, animation, fade_seconds, error);
    end_posing(&p);
    return ok;
}

bool cd_animator_play_named(cd_world *world, cd_component animator, const char *name, double fade_seconds,
                            cd_error *error) {
    cd_poser p;
    if (!cd_given(error, name) || !begin_posing(&p, world, animator, error))
        return false;
    int32_t index = find_animation(&p, name);
    bool ok = index == CD_NO_ANIMATION ? fail_unknown(&p, name, error) : switch_to(&p, index, fade_seconds, error);
    end_posing(&p);
    return ok;
}

bool cd_animator_seek(cd_world *world, cd_component animator, double seconds, cd_error *error) {
    cd_poser p;
    if (!isfinite(seconds))
        return cd_fail(error, CD_ERROR_ARGUMENT, "an animation's time must be finite");
    if (!begin_posing(&p, world, animator, error))
        return false;
    p.animator->finished &= p.animator->time == seconds;
    p.animator->time = seconds;
    pose(&p, 0, 0);
    end_posing(&p);
    return true;
}

static const cd_animator defaults = {
    .animation = CD_NO_ANIMATION, .speed = 1, .loop = true, .previous_animation = CD_NO_ANIMATION};

static const char *const root_motions[] = {"off", "move", "report", NULL};

#define FIELD(...) CD_FIELD(cd_animator, __VA_ARGS__)
static const cd_field fields[] = {
    FIELD(model, CD_TYPE_MODEL, .help = "The model that holds the animations"),
    FIELD(targets, CD_TYPE_OBJECT, .list = true, .help = "The object that each node of the model animates"),
    FIELD(animation, CD_TYPE_INT, .min = -1, .max = INFINITY,
          .help = "The index of the current animation, or -1 for the rest pose"),
    FIELD(time, CD_TYPE_DOUBLE, .unit = "s", .help = "The current time in the animation"),
    FIELD(speed, CD_TYPE_DOUBLE, .help = "The playback speed. A negative speed plays backwards"),
    FIELD(loop, CD_TYPE_BOOL, .help = "Repeats the animation when it ends"),
    FIELD(playing, CD_TYPE_BOOL, .help = "Whether the animation advances. Turn it off to pause"),
    FIELD(previous_animation, CD_TYPE_INT, .min = -1, .max = INFINITY,
          .help = "The index of the animation that is fading out"),
    FIELD(previous_time, CD_TYPE_DOUBLE, .unit = "s", .help = "The current time in the animation that is fading out"),
    FIELD(fade_duration, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "s",
          .help = "The length of the cross-fade between the two animations, or 0 for none"),
    FIELD(fade_time, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "s", .help = "The time since the cross-fade began"),
    FIELD(older_animations, CD_TYPE_DOUBLE, .list = true,
          .help = "The index, time and weight of each older animation that is still fading out"),
    FIELD(materials, CD_TYPE_MATERIAL, .list = true,
          .help = "This instance's own copy of each of the model's materials that it has animated"),
    FIELD(finished, CD_TYPE_BOOL, .help = "Whether an animation that does not loop has reached its end"),
    FIELD(root_motion, CD_TYPE_ENUM, .choices = root_motions,
          .help =
              "Takes the root joint's way over the ground out of the pose, to move the object or only to report it"),
    FIELD(root, CD_TYPE_OBJECT, .help = "The root joint. By default, the first object whose position is animated"),
    FIELD(root_turns, CD_TYPE_BOOL, .help = "Takes the root joint's turning about +Y as root motion too"),
    FIELD(root_moved, CD_TYPE_VEC3, .unit = "m", .help = "The root motion of the last update, in world space"),
    FIELD(root_turned, CD_TYPE_DOUBLE, .unit = "rad", .help = "The root joint's turn in the last update"),
};

const cd_component_type cd_animator_type = {
    .name = "animator",
    .size = sizeof(cd_animator),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
    .update = update,
};

cd_animator cd_animator_defaults(void) {
    return defaults;
}
