/* effects SCENE [WIDTH HEIGHT FRAMES]: what particles, text and fog add to a frame of a scene, seen by its default
 * camera, with shadows and no other effects. It prints medians: of the device's time in the passes that the feature
 * adds, and of the whole frame's time, from the update to the finished picture, with no read-back. */
#include <candela/candela.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WARM_UP 5
#define MOST_FRAMES 200
#define PARTICLES 1000000
#define LINES 100 /* of 100 glyphs each */

static cd_error error;

typedef struct bench {
    cd_world *world;
    cd_render_desc render;
    uint32_t frames;
    bool writes;
} bench;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "effects: %s\n", error.message);
        exit(1);
    }
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double find_median(double *values, uint32_t count) {
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void write_text(const bench *b) {
    char line[101] = "";
    for (int row = 0; row < LINES; row++) {
        for (int i = 0; i < 100; i++)
            line[i] = (char)('!' + (7 * i + 13 * row) % 94);
        cd_draw_text(b->world, (float)(row % 2 * b->render.width) / 2,
                     (float)((row - row % 2) * b->render.height) / LINES, line, NULL);
    }
}

/* Adds up the passes whose labels hold one of two words. */
static void measure(const bench *b, const char *title, const char *word, const char *other_word) {
    double own[MOST_FRAMES], whole[MOST_FRAMES];
    for (uint32_t i = 0; i < WARM_UP + b->frames; i++) {
        uint32_t at = i < WARM_UP ? 0 : i - WARM_UP;
        double start = cd_system_get_seconds();
        require(cd_world_update(b->world, 1.0 / 60, &error));
        if (b->writes)
            write_text(b);
        const cd_picture *picture = cd_render_borrow(b->world, &b->render, &error);
        require(picture);
        whole[at] = 1000 * (cd_system_get_seconds() - start);
        own[at] = 0;
        for (uint32_t k = 0; k < picture->stats.graph.pass_count; k++) {
            const cd_pass_time *pass = &picture->stats.graph.passes[k];
            own[at] += strstr(pass->name, word) || strstr(pass->name, other_word) ? pass->gpu_ms : 0;
        }
    }
    printf("%-52s %7.3f ms in its passes, %7.3f ms a frame\n", title, find_median(own, b->frames),
           find_median(whole, b->frames));
}

static void measure_component(const bench *b, const char *title, cd_vec3 at, const cd_component_type *type,
                              const void *data) {
    cd_object object = cd_object_create(b->world, &(cd_object_desc){.position = at}, &error);
    require(cd_component_add(b->world, object, type, data, &error).id);
    measure(b, title, type->name, "froxels");
    require(cd_object_destroy(b->world, object, &error));
}

/* They fill a ball in front of the scene, which is nearly as high as the picture. */
static void measure_particles(const bench *b, const cd_view *view, double distance) {
    cd_vec3 center = cd_matrix_transform_point(&view->pose, (cd_vec3){0, 0, -distance});
    double pixel = distance / view->fy, across = 0.9 * b->render.height * pixel;
    for (int i = 0; i < 4; i++) {
        int width = i % 2 ? 10 : 4;
        cd_particles particles = {PARTICLES / 2.0F,
                                  .prewarm = true,
                                  .shape = CD_EMITTER_SPHERE,
                                  .extent = {across, across, across},
                                  .lifetime = 2,
                                  .drag = 1,
                                  .turbulence = (float)(20 * pixel),
                                  .shading = i < 2 ? CD_PARTICLES_ADDITIVE : CD_PARTICLES_LIT,
                                  .color = {0.3F, 0.1F, 0.03F},
                                  .size = (float)(width * pixel)};
        char title[80];
        snprintf(title, sizeof title, "a million %s particles, %d pixels wide", i < 2 ? "additive" : "lit", width);
        measure_component(b, title, center, &cd_particles_type, &particles);
    }
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 5) {
        fprintf(stderr, "usage: effects SCENE [WIDTH HEIGHT FRAMES]\n");
        return 2;
    }
    uint32_t numbers[] = {1920, 1080, 60};
    for (int i = 2; i < argc; i++)
        numbers[i - 2] = (uint32_t)strtoul(argv[i], NULL, 10);
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    bench b = {cd_world_create(engine),
               {numbers[0], numbers[1],
                .settings =
                    {.samples = 1, .exposure = 1, .effects = CD_OFF, .shadows = CD_SHADOWS_PCF, .graph.timing = CD_ON}},
               numbers[2] < 1             ? 1
               : numbers[2] > MOST_FRAMES ? MOST_FRAMES
                                          : numbers[2]};
    cd_view view;
    require(engine && cd_world_load(b.world, argv[1], &error) &&
            cd_world_get_view(b.world, &b.render.camera, b.render.width, b.render.height, &view, &error));
    b.render.camera =
        (cd_camera_choice){.pose = &view.pose, .fx = view.fx, view.fy, view.cx, view.cy}; /* it holds still */
    measure(&b, "the scene alone", "overlay", "overlay");
    measure_particles(&b, &view, 1);
    measure_component(&b, "plain fog", (cd_vec3){0}, &cd_fog_type, NULL);
    measure_component(&b, "volumetric fog", (cd_vec3){0}, &cd_fog_type,
                      &(cd_fog){.density = 0.03F, .volumetric = true});
    b.writes = true;
    measure(&b, "10,000 glyphs of 16 pixels", "overlay", "overlay");
    require(cd_engine_destroy(engine, &error));
    return 0;
}
