/* Adds a pass to the engine's frame that draws an orange line round each object: outline MODEL */
#include <candela/candela.h>

#include <stdio.h>

static const char *const source =
    "#include \"candela/glsl/bindless.glsl\"\n"
    "layout(local_size_x = 8, local_size_y = 8) in;\n"
    "layout(push_constant) uniform Arguments { uint ids, display; };\n"
    "void main() {\n"
    "    ivec2 at = ivec2(gl_GlobalInvocationID), last = textureSize(cd_utextures_2d[ids], 0) - 1;\n"
    "    uint own = texelFetch(cd_utextures_2d[ids], min(at, last), 0).x;\n"
    "    for (int i = 0; i < 9 && at == min(at, last); i++)\n"
    "        if (texelFetch(cd_utextures_2d[ids], clamp(at + ivec2(i % 3, i / 3) - 1, ivec2(0), last), 0).x != own)\n"
    "            imageStore(cd_images_2d[display], at, vec4(1, 0.4, 0, 1));\n"
    "}\n";
static cd_pipeline pipeline;
static cd_frame seen;

static bool create(cd_gpu *gpu, void *user, cd_error *error) {
    pipeline = cd_pipeline_create(gpu, &(cd_pipeline_desc){"outline", .glsl.source = user}, error);
    return pipeline.id != 0;
}

static void destroy(cd_gpu *gpu, void *user __attribute__((unused))) {
    cd_pipeline_destroy(gpu, pipeline);
}

static void draw(cd_commands *commands, const cd_pass *pass, void *user) {
    const cd_frame *frame = user;
    uint32_t images[] = {cd_pass_get_sampled_index(pass, frame->id), cd_pass_get_storage_index(pass, frame->display)};
    cd_commands_set_pipeline(commands, pipeline);
    cd_commands_push(commands, images, sizeof images);
    cd_commands_dispatch(commands, (frame->width + 7) / 8, (frame->height + 7) / 8, 1);
}

static void record(cd_frame *frame, void *user __attribute__((unused))) {
    cd_pass *pass = cd_graph_add_pass(frame->graph, "outline", draw, &seen);
    cd_pass_read(pass, frame->id, CD_ACCESS_COMPUTE_SAMPLE);
    frame->display = cd_pass_write(pass, frame->display, CD_ACCESS_COMPUTE_STORE);
    seen = *frame;
}

int main(int argc, char **argv) {
    cd_error error = {.message = "usage: outline MODEL"};
    cd_frame_pass_desc pass = {"outline", CD_POINT_AFTER_TONEMAP, 0, (void *)source, create, NULL, record, destroy};
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){.validation = CD_ON}, &error);
    cd_world *world = cd_world_create(engine);
    const cd_picture *picture = NULL;
    if (argc > 1 && world && cd_world_load(world, argv[1], &error) && cd_engine_add_pass(engine, &pass, &error).id)
        picture =
            cd_render_borrow(world, &(cd_render_desc){320, 180, .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR)}, &error);
    bool ok = picture && cd_picture_save(picture, "outline.png", &error);
    ok = cd_engine_destroy(engine, ok ? &error : NULL) && ok;
    return ok ? 0 : (fprintf(stderr, "%s\n", error.message), 1);
}
