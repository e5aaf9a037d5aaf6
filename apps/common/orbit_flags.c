/* The flags that place cameras around a model, and the one that normalises it. */
#include "flags.h"

#include <math.h>
#include <string.h>

static bool set_pattern(options *o, cd_orbit_pattern pattern, const char *text, cd_error *error) {
    if (o->orbit.count > 0 && o->orbit.pattern != pattern)
        return fail(error, CD_ERROR_ARGUMENT, "give only one of orbit, sphere and random");
    o->orbit.pattern = pattern;
    cd_field field = CD_FIELD(options, orbit.count, CD_TYPE_UINT, .min = 1, .max = CD_MAX_ORBIT_VIEWS);
    return cd_field_parse(&field, o, text, error);
}

bool set_orbit(options *o, const char *text, cd_error *error) {
    return set_pattern(o, CD_ORBIT_RINGS, text, error);
}

bool set_sphere(options *o, const char *text, cd_error *error) {
    return set_pattern(o, CD_ORBIT_SPHERE, text, error);
}

bool set_random(options *o, const char *text, cd_error *error) {
    return set_pattern(o, CD_ORBIT_RANDOM, text, error);
}

/* Returns how many numbers the list has, or 0 on failure. */
static uint32_t parse_list(const char *text, double *numbers, uint32_t most, double min, double max, cd_error *error) {
    uint32_t count = 1;
    for (const char *at = text; (at = strchr(at, ',')); at++)
        count++;
    if (count > most)
        return fail(error, CD_ERROR_ARGUMENT, "it takes at most %u numbers", most);
    cd_field field = {.size = count * sizeof *numbers, .type = CD_TYPE_DOUBLE, .min = min, .max = max};
    return cd_field_parse(&field, numbers, text, error) ? count : 0;
}

bool set_elevation(options *o, const char *text, cd_error *error) {
    o->orbit.elevation_count = parse_list(text, o->elevations, MAX_ELEVATIONS, -90, 90, error);
    for (uint32_t i = 0; i < o->orbit.elevation_count; i++)
        o->elevations[i] = o->elevations[i] / 180 * CD_PI;
    return o->orbit.elevation_count > 0;
}

bool set_distance(options *o, const char *text, cd_error *error) {
    double range[2] = {0};
    uint32_t count = parse_list(text, range, 2, 0, INFINITY, error);
    o->orbit.distance = range[0];
    o->orbit.max_distance = range[1];
    return count > 0 &&
           ((range[0] > 0 && range[count - 1] > 0) || fail(error, CD_ERROR_ARGUMENT, "it must be above 0"));
}

bool set_seed(options *o, const char *text, cd_error *error) {
    o->has_seed = true;
    return cd_field_parse(&(cd_field)CD_FIELD(options, orbit.seed, CD_TYPE_UINT), o, text, error);
}

bool set_normalize(options *o, const char *text, cd_error *error) {
    static const char *const choices[] = {"off", "cube", "sphere", NULL};
    return cd_field_parse(&(cd_field)CD_FIELD(options, normalize, CD_TYPE_ENUM, .choices = choices), o, text, error);
}

bool set_batch_renderer(options *o, const char *text, cd_error *error) {
    static const char *const choices[] = {"auto", "off", "on", NULL};
    cd_field field = CD_FIELD(options, batch_renderer, CD_TYPE_ENUM, .choices = choices);
    return cd_field_parse(&field, o, text, error);
}

bool has_orbit(const options *o) {
    return o->orbit.count > 0;
}

cd_orbit_desc describe_orbit(const options *o) {
    cd_orbit_desc orbit = o->orbit;
    orbit.elevations = o->elevations;
    orbit.center = o->has_target ? &o->target : NULL;
    return orbit;
}

bool check_orbit(const options *o, cd_error *error) {
    cd_orbit_desc orbit = describe_orbit(o);
    if (has_orbit(o) && o->command == COMMAND_RENDER && (o->turntable || o->has_frames))
        return fail(error, CD_ERROR_ARGUMENT,
                    "--orbit, --sphere and --random draw views of one moment, so they do not go with --turntable or "
                    "--frames");
    if (o->has_seed && !(has_orbit(o) && orbit.pattern == CD_ORBIT_RANDOM))
        return fail(error, CD_ERROR_ARGUMENT, "a seed is for random views");
    if (!has_orbit(o) && !o->turntable)
        return (orbit.elevation_count == 0 && orbit.distance == 0) ||
               fail(error, CD_ERROR_ARGUMENT,
                    "an elevation or a distance is for an orbit, a sphere, random views or a turntable");
    if (o->turntable && orbit.elevation_count > 1)
        return fail(error, CD_ERROR_ARGUMENT, "a turntable has one elevation; for several, use --orbit");
    orbit.count += o->turntable;
    return cd_orbit_count_views(&orbit, error) > 0;
}
