/* rays shaders/rays.glsl: traces two striped squares with holes, and a sphere that has no triangles, into rays.png.
 * Each instance chooses its record in the binding table, and with it a hit group and a colour. Every pixel is then
 * checked against the geometry. */
#include <candela/picture.h>
#include <candela/rays.h>

#include <math.h>
#include <stdio.h>

#define SIZE 128
#define SHAPES 3
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    SQUARE,
    SPHERE
};

typedef struct shape {
    uint32_t kind;
    float x, y, z, radius;
    float tint[3];
} shape;

static const shape shapes[SHAPES] = {
    /* from back to front */
    {SQUARE, -0.875F, 0.625F, -3, 1, {1, 0.3F, 0.2F}},
    {SQUARE, 1, -1, -2, 0.75F, {0.3F, 0.9F, 0.4F}},
    {SPHERE, 0.25F, 0, 0, 0.875F, {1, 0.8F, 0.3F}},
};
static const float sky[3] = {0.1F, 0.15F, 0.3F}, period = 0.5F;
/* The square's two triangles, then the box around the sphere. */
static const float geometry[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, -1, -1, -1, 1, 1, 1};

typedef struct tracer {
    cd_gpu *gpu;
    cd_pipeline pipeline;
    cd_binding_table table;
    cd_structure bottoms[2], top;
    cd_graph_buffer pixels;
} tracer;

static bool make_shaders(tracer *t, const char *path, cd_error *error) {
    const cd_hit_group groups[] = {
        [SQUARE] = {.closest_hit = {"striped"}, .any_hit = {"hole"}},
        [SPHERE] = {.closest_hit = {"lit"}, .intersection = {"sphere"}},
    };
    cd_ray_pipeline_desc pipeline = {
        .label = "shapes",
        .glsl.path = path,
        .generators = &(cd_ray_shader){""},
        .generator_count = 1,
        .misses = &(cd_ray_shader){""},
        .miss_count = 1,
        .callables = &(cd_ray_shader){"stripes"},
        .callable_count = 1,
        .hit_groups = groups,
        .hit_group_count = COUNT(groups),
    };
    t->pipeline = cd_ray_pipeline_create(t->gpu, &pipeline, error);
    if (!t->pipeline.id)
        return false;
    cd_shader_record hits[SHAPES];
    for (int i = 0; i < SHAPES; i++)
        hits[i] = (cd_shader_record){shapes[i].kind, shapes[i].tint, sizeof shapes[i].tint};
    cd_binding_table_desc table = {
        .label = "shapes",
        .pipeline = t->pipeline,
        .misses = &(cd_shader_record){0, sky, sizeof sky},
        .miss_count = 1,
        .callables = &(cd_shader_record){0, &period, sizeof period},
        .callable_count = 1,
        .hits = hits,
        .hit_count = SHAPES,
    };
    t->table = cd_binding_table_create(t->gpu, &table, error);
    return t->table.id != 0;
}

static void add_builds(const tracer *t, cd_graph *graph, cd_graph_buffer data) {
    const cd_bottom_build bottoms[] = {
        {t->bottoms[SQUARE], &(cd_ray_geometry){data, .count = 6, .any_hit = true}, 1},
        {t->bottoms[SPHERE], &(cd_ray_geometry){data, .offset = 18 * sizeof(float), .count = 1, .boxes = true}, 1},
    };
    cd_graph_build_bottom_levels(graph, bottoms, COUNT(bottoms));
    cd_ray_instance instances[SHAPES];
    for (uint32_t i = 0; i < SHAPES; i++) {
        const shape *s = &shapes[i];
        instances[i] = (cd_ray_instance){t->bottoms[s->kind],
                                         {{s->radius, 0, 0, s->x}, {0, s->radius, 0, s->y}, {0, 0, s->radius, s->z}},
                                         .hit_record = i};
    }
    cd_graph_build_top_level(graph, &(cd_top_build){t->top, instances, .instance_count = SHAPES});
}

static void record_trace(cd_commands *commands, const cd_pass *pass, void *user) {
    const tracer *t = user;
    uint64_t arguments[] = {cd_structure_get_address(t->gpu, t->top), cd_pass_get_address(pass, t->pixels)};
    cd_commands_set_pipeline(commands, t->pipeline);
    cd_commands_push(commands, arguments, sizeof arguments);
    cd_commands_trace(commands, t->table, SIZE, SIZE, 1);
}

static bool trace(cd_gpu *gpu, const char *path, uint8_t pixels[SIZE][SIZE][4], cd_error *error) {
    const uint64_t bytes = SIZE * sizeof *pixels;
    tracer t = {
        gpu,
        .bottoms = {cd_structure_create(gpu, &(cd_structure_desc){"square"}, error),
                    cd_structure_create(gpu, &(cd_structure_desc){"sphere"}, error)},
        .top = cd_structure_create(gpu, &(cd_structure_desc){"scene", CD_STRUCTURE_TOP}, error),
    };
    cd_buffer data = cd_buffer_create(gpu, &(cd_buffer_desc){"geometry", sizeof geometry, .data = geometry}, error);
    cd_buffer picture = cd_buffer_create(gpu, &(cd_buffer_desc){"picture", bytes}, error);
    cd_graph *graph = cd_graph_create(gpu, NULL, error);
    bool ok = t.top.id && data.id && picture.id && graph && make_shaders(&t, path, error);
    if (ok) {
        add_builds(&t, graph, cd_graph_import_buffer(graph, data));
        cd_pass *pass = cd_graph_add_pass(graph, "trace", record_trace, &t);
        cd_pass_trace(pass, t.top);
        t.pixels = cd_pass_write(pass, cd_graph_import_buffer(graph, picture), CD_ACCESS_RAY_STORE);
        ok = cd_graph_submit(graph, error) && cd_buffer_read(gpu, picture, 0, pixels, bytes, error);
    }
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, picture);
    cd_buffer_destroy(gpu, data);
    cd_structure_destroy(gpu, t.top);
    cd_structure_destroy(gpu, t.bottoms[SPHERE]);
    cd_structure_destroy(gpu, t.bottoms[SQUARE]);
    cd_binding_table_destroy(gpu, t.table);
    cd_pipeline_destroy(gpu, t.pipeline);
    return ok;
}

static double expect(int row, int column, int channel) {
    double x = (column + 0.5) * 4 / SIZE - 2, y = 2 - (row + 0.5) * 4 / SIZE, value = sky[channel];
    for (const shape *s = shapes; s < shapes + SHAPES; s++) {
        double u = (x - s->x) / s->radius, v = (y - s->y) / s->radius, away = hypot(u, v);
        if (s->kind == SPHERE && away < 1)
            value = s->tint[channel] * sqrt(1 - away * away);
        else if (s->kind == SQUARE && fmax(fabs(u), fabs(v)) < 1 && away >= 0.5)
            value = s->tint[channel] * (y / period - floor(y / period) < 0.5 ? 1 : 0.5);
    }
    return 255 * value;
}

int main(int count, char **words) {
    static uint8_t pixels[SIZE][SIZE][4];
    if (count != 2) {
        fprintf(stderr, "usage: rays shaders/rays.glsl\n");
        return 2;
    }
    cd_error error;
    cd_gpu *gpu = cd_gpu_create(&(cd_gpu_desc){.validation = CD_ON}, &error);
    bool ok = gpu && trace(gpu, words[1], pixels, &error) &&
              cd_picture_save(&(cd_picture){SIZE, SIZE, .pixels[CD_OUTPUT_COLOR] = pixels}, "rays.png", &error);
    if (!cd_gpu_destroy(gpu, ok ? &error : NULL) || !ok) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    int wrong = 0;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            for (int channel = 0; channel < 3; channel++)
                wrong += fabs(pixels[row][column][channel] - expect(row, column, channel)) > 1;
    printf("%d of %d numbers differ from the geometry's.\n", wrong, 3 * SIZE * SIZE);
    return wrong != 0;
}
