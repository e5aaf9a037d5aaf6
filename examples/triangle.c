/* Draws a triangle with the GPU layer and the frame graph alone, and writes it as triangle.png. */
#include <candela/graph.h>
#include <candela/picture.h>

#include <stdio.h>
#include <stdlib.h>

#define SIZE 256

static const char *const source = "#pragma stage vertex\n"
                                  "layout(location = 0) in vec2 position;\n"
                                  "layout(location = 1) in vec3 color;\n"
                                  "layout(location = 0) out vec3 tint;\n"
                                  "void main() { gl_Position = vec4(position, 0, 1); tint = color; }\n"
                                  "#pragma stage fragment\n"
                                  "layout(location = 0) in vec3 tint;\n"
                                  "layout(location = 0) out vec4 pixel;\n"
                                  "void main() { pixel = vec4(tint, 1); }\n";

static const float corners[3][5] = {{0, -0.75f, 1, 0, 0}, {-0.75f, 0.75f, 0, 1, 0}, {0.75f, 0.75f, 0, 0, 1}};

typedef struct triangle_pass {
    cd_pipeline pipeline;
    cd_graph_buffer vertices;
    cd_graph_image target;
} triangle_pass;

static void set_up_triangle(cd_graph *graph, cd_pass *pass, void *data) {
    (void)graph;
    triangle_pass *triangle = data;
    cd_pass_read(pass, triangle->vertices, CD_ACCESS_VERTICES);
    triangle->target = cd_pass_add_color(pass, &(cd_attachment_desc){.image = triangle->target, .clear = true});
}

static void record_triangle(cd_commands *commands, const cd_pass *pass, void *data) {
    const triangle_pass *triangle = data;
    cd_commands_set_pipeline(commands, triangle->pipeline);
    cd_commands_set_vertices(commands, cd_pass_get_buffer(pass, triangle->vertices), 0);
    cd_commands_draw(commands, 3, 1);
}

static bool draw(cd_gpu *gpu, uint8_t (*pixels)[4], cd_error *error) {
    cd_pipeline_desc shaders = {
        .label = "triangle", .glsl.source = source, .colors = {{CD_FORMAT_RGBA8}}, .color_count = 1};
    cd_image_desc picture = {
        .label = "picture", .width = SIZE, .height = SIZE, .usage = CD_USAGE_ATTACHMENT | CD_USAGE_HOST_READ};
    cd_pipeline pipeline = cd_pipeline_create(gpu, &shaders, error);
    cd_image target = cd_image_create(gpu, &picture, error);
    cd_buffer vertices = cd_buffer_create(gpu, &(cd_buffer_desc){"corners", sizeof corners, .data = corners}, error);
    cd_graph *graph = cd_graph_create(gpu, NULL, error);
    bool ok = pipeline.id && target.id && vertices.id && graph;
    if (ok) {
        triangle_pass triangle = {pipeline, cd_graph_import_buffer(graph, vertices),
                                  cd_graph_import_image(graph, target)};
        cd_graph_set_up_pass(graph,
                             &(cd_pass_desc){"triangle", set_up_triangle, record_triangle, &triangle, sizeof triangle});
        ok = cd_graph_submit(graph, error) &&
             cd_image_read(gpu, target, (cd_image_range){0}, pixels, sizeof *pixels * SIZE * SIZE, error);
    }
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, vertices);
    cd_image_destroy(gpu, target);
    cd_pipeline_destroy(gpu, pipeline);
    return ok;
}

int main(void) {
    static uint8_t pixels[SIZE * SIZE][4];
    cd_error error;
    cd_gpu *gpu = cd_gpu_create(&(cd_gpu_desc){.validation = CD_ON}, &error);
    bool ok = gpu && draw(gpu, pixels, &error) &&
              cd_picture_save(&(cd_picture){SIZE, SIZE, .pixels[CD_OUTPUT_COLOR] = pixels}, "triangle.png", &error);
    if (!cd_gpu_destroy(gpu, ok ? &error : NULL) || !ok) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    /* Its base and height are three quarters of the picture, and at its centre of mass each colour is a third. */
    int covered = 0, side = SIZE * 3 / 4;
    for (int i = 0; i < SIZE * SIZE; i++)
        covered += pixels[i][3] == 255;
    const uint8_t *centre = pixels[SIZE * 5 / 8 * SIZE + SIZE / 2];
    printf("It covers %d pixels, and its centre is %d, %d, %d.\n", covered, centre[0], centre[1], centre[2]);
    return covered != side * side / 2 || abs(centre[0] - 85) > 2 || abs(centre[1] - 85) > 2 || abs(centre[2] - 85) > 2;
}
