/* still MODEL WIDTHxHEIGHT COUNT [SETTING=VALUE...]: the time that cd_render takes for a still, once all is loaded and
 * compiled. It uses the public interface alone. */
#include <candela/candela.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double get_seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: still MODEL WIDTHxHEIGHT COUNT [SETTING=VALUE...]\n", stderr);
        return 1;
    }
    cd_error error;
    char *rest;
    cd_render_desc desc = {(uint32_t)strtoul(argv[2], &rest, 10), .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR)};
    desc.height = *rest ? (uint32_t)strtoul(rest + 1, NULL, 10) : desc.width;
    desc.settings.graph.timing = CD_OFF;
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){.pin_threads = true}, &error);
    cd_world *world = cd_world_create(engine);
    bool ok = world && cd_world_load(world, argv[1], &error);
    for (int i = 4; ok && i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (value)
            *value++ = 0;
        ok = cd_render_settings_parse(&desc.settings, argv[i], value, &error);
    }
    double best = INFINITY;
    for (long i = 0, count = strtol(argv[3], NULL, 10); ok && i <= count; i++) {
        double began = get_seconds();
        cd_picture *picture = cd_render(world, &desc, &error);
        best = i > 0 ? fmin(best, get_seconds() - began) : best;
        ok = picture != NULL;
        cd_picture_destroy(picture);
    }
    if (ok)
        printf("%.3f ms, the best of %s\n", 1e3 * best, argv[3]);
    else
        fprintf(stderr, "still: %s\n", error.message);
    cd_engine_destroy(engine, NULL);
    return !ok;
}
