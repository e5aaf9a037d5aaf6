/* What queries cost on one core, with no device: the first cast into a scene, and then each kind of ray or shape in
 * random order. A rate is the median of several runs, after one that lets the trees of clusters be built.
 *
 * usage: casts MODEL, such as the city.glb or dense.glb that peers/make_scenes.py writes */
#include <candela/candela.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define RAYS 200000
#define RUNS 5
#define EYE_HEIGHT 1.8

static cd_error error;
static cd_world *world;
static cd_view view;
static cd_box bounds;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static double get_cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double pick(double low, double high) {
    return low + (high - low) * drand48();
}

static cd_vec3 pick_point(void) {
    double x = pick(bounds.min.x, bounds.max.x), y = pick(bounds.min.y, bounds.max.y);
    return (cd_vec3){x, y, pick(bounds.min.z, bounds.max.z)};
}

static cd_vec3 pick_direction(void) {
    double y = pick(-1, 1), angle = pick(0, 2 * CD_PI);
    return (cd_vec3){sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
}

static cd_ray from_camera(void) {
    double x = pick(0, 1920);
    return cd_view_get_ray(&view, x, pick(0, 1080));
}

static cd_ray from_eye_height(void) {
    cd_vec3 at = pick_point();
    return (cd_ray){{at.x, bounds.min.y + EYE_HEIGHT, at.z}, pick_direction()};
}

static cd_ray through_bounds(void) {
    cd_vec3 from = pick_point();
    return (cd_ray){from, cd_vec3_subtract(pick_point(), from)};
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* With a radius, it sweeps an upright capsule as high as a person. */
static void measure(const char *title, cd_ray (*make)(void), double radius, double max_distance) {
    static cd_ray rays[RAYS];
    size_t count = radius > 0 ? RAYS / 10 : RAYS, hits = 0;
    double rates[RUNS + 1];
    for (int run = 0; run <= RUNS; run++) {
        for (size_t i = 0; i < count; i++)
            rays[i] = make();
        double began = get_cpu_seconds();
        for (size_t i = 0; i < count; i++) {
            cd_cast_filter filter = {max_distance};
            cd_capsule body = {rays[i].origin, cd_vec3_add(rays[i].origin, (cd_vec3){0, -1.2, 0}), radius};
            cd_cast_hit hit;
            require(radius > 0 ? cd_world_sweep_capsule(world, body, rays[i].direction, &filter, &hit, &error)
                               : cd_world_cast_ray(world, rays[i], &filter, &hit, &error));
            hits += hit.object.id != 0;
        }
        rates[run] = (double)count / (get_cpu_seconds() - began);
    }
    qsort(rates + 1, RUNS, sizeof *rates, compare);
    printf("%s: %.0f a CPU second, and %.0f%% hit\n", title, rates[1 + RUNS / 2],
           100.0 * (double)hits / (double)(count * (RUNS + 1)));
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: casts MODEL\n", stderr);
        return 2;
    }
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    require(engine && (world = cd_world_create(engine)) && cd_world_load(world, argv[1], &error) &&
            cd_world_get_view(world, &(cd_camera_choice){0}, 1920, 1080, &view, &error));
    cd_cast_hit hit;
    double began = cd_system_get_seconds(), cpu_began = get_cpu_seconds();
    require(cd_world_cast_ray(world, cd_view_get_ray(&view, 960, 540), NULL, &hit, &error));
    printf("the first cast: %.1f ms, and %.1f ms of CPU time\n", 1e3 * (cd_system_get_seconds() - began),
           1e3 * (get_cpu_seconds() - cpu_began));
    bounds = cd_object_get_bounds(world, CD_NO_OBJECT);
    srand48(1);
    measure("rays through random pixels of the camera", from_camera, 0, 0);
    measure("rays from anywhere at eye height, in any direction", from_eye_height, 0, 0);
    measure("rays from one random point of the bounds through another", through_bounds, 0, 0);
    measure("capsules swept 10 m from anywhere at eye height", from_eye_height, 0.3, 10);
    require(cd_engine_destroy(engine, &error));
    return 0;
}
