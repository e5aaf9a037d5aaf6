/* Reads OBJ and PLY files of a terrain at two sizes, against Assimp; and draws a cloud of points.
 *
 *     build/bench/formats parse [TRIANGLES]     2,000,000 by default, and a tenth of that
 *     build/bench/formats points [COUNT]        10,000,000 by default, at 1920x1080 on the best device
 *
 * Files go in /tmp. */
#include "asset/polygons/polygons.h"
#include "base/os/thread.h"
#include "reading.h"

#include <candela/candela.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAMES 21

typedef enum form {
    OBJ,
    BINARY_PLY,
    TEXT_PLY,
    CLOUD,
} form;

typedef struct terrain {
    form form;
    uint32_t side; /* in vertices */
} terrain;

static void write_face(FILE *stream, form kind, uint32_t a, uint32_t b, uint32_t c) {
    if (kind == OBJ)
        fprintf(stream, "f %u %u %u\n", a + 1, b + 1, c + 1);
    else if (kind == TEXT_PLY)
        fprintf(stream, "3 %u %u %u\n", a, b, c);
    else if (fputc(3, stream) != EOF)
        fwrite((uint32_t[]){a, b, c}, 4, 3, stream);
}

static bool write_terrain(FILE *stream, const void *user, cd_error *error) {
    (void)error;
    const terrain *t = user;
    uint32_t side = t->side, cells = t->form == CLOUD ? 0 : side - 1;
    if (t->form != OBJ)
        fprintf(stream,
                "ply\nformat %s 1.0\nelement vertex %u\nproperty float x\nproperty float y\nproperty float z\n%s"
                "element face %u\nproperty list uchar int vertex_indices\nend_header\n",
                t->form == TEXT_PLY ? "ascii" : "binary_little_endian", side * side,
                t->form == CLOUD ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
                2 * cells * cells);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        float x = (float)(i % side) / (float)side, z = (float)row / (float)side, y = sinf(20 * x) * cosf(17 * z) / 20;
        if (t->form == OBJ || t->form == TEXT_PLY)
            fprintf(stream, "%s%f %f %f\n", t->form == OBJ ? "v " : "", x, y, z);
        else
            fwrite((float[]){x, y, z}, 4, 3, stream);
        if (t->form == CLOUD)
            fwrite((uint8_t[]){(uint8_t)(255 * x), (uint8_t)(128 + 2500 * y), (uint8_t)(255 * z)}, 1, 3, stream);
    }
    for (uint32_t i = 0; i < cells * cells; i++) {
        uint32_t at = i / cells * side + i % cells;
        write_face(stream, t->form, at, at + side, at + 1);
        write_face(stream, t->form, at + 1, at + side, at + side + 1);
    }
    return true;
}

static bool parse(const char *path) {
    cd_reader reader = {&(cd_model_data){0}, path, &(cd_read_options){0}};
    cd_bytes content;
    cd_polygons plain = {0};
    bool ok = cd_file_read(path, &content, NULL) &&
              (strstr(path, ".obj") ? cd_obj_parse : cd_ply_parse)(&reader, &content, &plain);
    cd_polygons_free(&plain);
    free(content.data);
    return ok;
}

static bool save(terrain t, char path[64], cd_error *error) {
    snprintf(path, 64, P_tmpdir "/candela-bench-%d.%s", (int)getpid(), t.form == OBJ ? "obj" : "ply");
    return cd_file_write_with(path, write_terrain, &t, error);
}

static bool compare(form kind, double triangles, cd_error *error) {
    static const char *const names[] = {"OBJ", "binary PLY", "text PLY"};
    char path[64];
    cost parsed[2], loaded[2];
    for (int large = 0; large < 2; large++) {
        if (!save((terrain){kind, 1 + (uint32_t)lround(sqrt(triangles / (large ? 2 : 20)))}, path, error))
            return false;
        parsed[large] = measure(parse, path);
        loaded[large] = measure(load, path);
    }
    cost assimp = measure(parse_with_assimp, path);
    remove(path);
    printf("%s: parsed in %.0f ms, Assimp in %.0f ms (%.1fx as fast); loaded and clustered in %.0f ms and %.0f MB\n"
           "  against a tenth of the triangles: parsing %.1fx the time and %.1fx the memory, loading %.1fx and %.1fx\n",
           names[kind], 1000 * parsed[1].seconds, 1000 * assimp.seconds, assimp.seconds / parsed[1].seconds,
           1000 * loaded[1].seconds, loaded[1].megabytes, parsed[1].seconds / parsed[0].seconds,
           parsed[1].megabytes / parsed[0].megabytes, loaded[1].seconds / loaded[0].seconds,
           loaded[1].megabytes / loaded[0].megabytes);
    return fflush(stdout) == 0;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_points(cd_world *world, float size, cd_error *error) {
    cd_render_desc desc = {.width = 1920,
                           .height = 1080,
                           .settings = {.samples = 1, .effects = CD_OFF, .point_size = size, .graph.timing = CD_ON}};
    double points[FRAMES] = {0}, frames[FRAMES] = {0};
    unsigned long long drawn = 0;
    for (int i = 0; i < FRAMES; i++) {
        cd_picture *picture = cd_render(world, &desc, error);
        if (!picture)
            return false;
        const cd_graph_stats *graph = &picture->stats.graph;
        for (uint32_t k = 0; k < graph->pass_count; k++) {
            frames[i] += graph->passes[k].gpu_ms;
            points[i] += strstr(graph->passes[k].name, "points") ? graph->passes[k].gpu_ms : 0;
        }
        drawn = picture->stats.triangles.drawn;
        cd_picture_destroy(picture);
    }
    qsort(points, FRAMES, sizeof *points, by_size);
    qsort(frames, FRAMES, sizeof *frames, by_size);
    printf("%llu points of %g px: %.3f ms to rasterise, and %.3f ms for all passes\n", drawn, size, points[FRAMES / 2],
           frames[FRAMES / 2]);
    return true;
}

static bool draw_cloud(double count, cd_error *error) {
    char path[64];
    cd_engine *engine = save((terrain){CLOUD, (uint32_t)ceil(sqrt(count))}, path, error)
                            ? cd_engine_create(&(cd_engine_desc){.pin_threads = true}, error)
                            : NULL;
    cd_world *world = engine ? cd_world_create(engine) : NULL;
    double start = cd_seconds();
    bool ok = world && cd_world_load(world, path, error);
    double seconds = cd_seconds() - start;
    remove(path);
    const cd_device_info *device = ok ? cd_engine_open_device(engine, error) : NULL;
    if (device)
        printf("%s; loaded in %.2f s\n", device->name, seconds);
    ok = device && time_points(world, 1, error) && time_points(world, 3, error);
    return cd_engine_destroy(engine, ok ? error : NULL) && ok;
}

int main(int count, char **words) {
    cd_error error = {.message = "usage: formats parse|points [COUNT]"};
    bool points = count > 1 && strcmp(words[1], "points") == 0,
         ok = points || (count > 1 && strcmp(words[1], "parse") == 0);
    double size = count > 2 ? strtod(words[2], NULL) : points ? 1e7 : 2e6;
    if (points)
        ok = draw_cloud(size, &error);
    for (form kind = OBJ; ok && !points && kind < CLOUD; kind++)
        ok = compare(kind, size, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return !ok;
}
