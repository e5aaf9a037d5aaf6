#include "screen.h"

#include "shaders.h"

static cd_pipeline make_pipeline(screen *s, const char *label, cd_shader_code vertex, cd_shader_code fragment,
                                 cd_blend blend, uint32_t constant, cd_error *error) {
    cd_pipeline_desc desc = {label,
                             .vertex = vertex,
                             .fragment = fragment,
                             .constants = &constant,
                             .constant_count = 1,
                             .colors = {{CD_FORMAT_RGBA8, blend}},
                             .color_count = 1};
    return cd_pipeline_create(s->gpu, &desc, error);
}

bool screen_open(screen *s, const cd_gpu_desc *desc, cd_error *error) {
    if (!(s->gpu = cd_gpu_create(desc, error)))
        return false;
    s->graph = cd_graph_create(s->gpu, NULL, error);
    s->textured = make_pipeline(s, "panels", cd_shader_panels_vert, cd_shader_panels_frag, CD_BLEND_ALPHA, 1, error);
    s->plain = make_pipeline(s, "plain panels", cd_shader_panels_vert, cd_shader_panels_frag, CD_BLEND_ALPHA, 0, error);
    s->overlay_pipeline =
        make_pipeline(s, "overlay", cd_shader_overlay_vert, cd_shader_overlay_frag, CD_BLEND_NONE, 0, error);
    cd_sampling clamped = {.mip = CD_MIP_NONE, .wrap_u = CD_WRAP_CLAMP, .wrap_v = CD_WRAP_CLAMP};
    s->sampler = cd_gpu_get_sampler(s->gpu, &clamped, error);
    return s->graph && s->textured.id && s->plain.id && s->overlay_pipeline.id && s->sampler != CD_NO_INDEX;
}

bool screen_close(screen *s, cd_error *error) {
    if (!s->gpu)
        return true;
    cd_graph_destroy(s->graph);
    cd_pipeline_destroy(s->gpu, s->textured);
    cd_pipeline_destroy(s->gpu, s->plain);
    cd_pipeline_destroy(s->gpu, s->overlay_pipeline);
    cd_buffer_destroy(s->gpu, s->vertices);
    cd_buffer_destroy(s->gpu, s->indices);
    cd_image_destroy(s->gpu, s->window.image);
    cd_image_destroy(s->gpu, s->picture.image);
    cd_image_destroy(s->gpu, s->depth_outline.image);
    cd_image_destroy(s->gpu, s->scene.image);
    cd_image_destroy(s->gpu, s->game.image);
    cd_image_destroy(s->gpu, s->preview.image);
    return cd_gpu_destroy(s->gpu, error);
}

static bool update_glyphs(void *user, uint64_t *id, uint32_t width, uint32_t height, const void *pixels,
                          cd_error *error) {
    const screen *s = user;
    if (!*id)
        *id =
            cd_image_create(s->gpu, &(cd_image_desc){"glyphs", CD_IMAGE_2D, CD_FORMAT_RGBA8, width, height}, error).id;
    return *id && cd_image_upload(s->gpu, (cd_image){*id}, (cd_image_range){0}, pixels, 4ULL * width * height, error);
}

static void drop_glyphs(void *user, uint64_t id) {
    cd_image_destroy(((const screen *)user)->gpu, (cd_image){id});
}

ui_textures screen_get_textures(screen *s) {
    return (ui_textures){update_glyphs, drop_glyphs, s};
}

bool screen_fill(screen *s, surface *target, uint32_t width, uint32_t height, const void *pixels, cd_error *error) {
    bool resized = target->width != width || target->height != height;
    if (resized) {
        cd_image_desc desc = {"editor", .format = target == &s->depth_outline ? CD_FORMAT_R32UI : CD_FORMAT_RGBA8,
                              .width = width, .height = height,
                              .usage = CD_USAGE_SAMPLED | (pixels ? 0 : CD_USAGE_ATTACHMENT)};
        cd_image_destroy(s->gpu, target->image);
        *target = (surface){cd_image_create(s->gpu, &desc, error)};
        if (!target->image.id)
            return false;
        *target = (surface){target->image, width, height};
    }
    s->overlay_is_stale |= target == &s->picture || target == &s->depth_outline || (resized && target == &s->scene);
    return !pixels || cd_image_upload(s->gpu, target->image, (cd_image_range){0}, pixels, 4ULL * width * height, error);
}

static bool upload(cd_gpu *gpu, cd_buffer *buffer, uint64_t *room, const void *data, uint64_t size, cd_error *error) {
    if (size >= *room) {
        cd_buffer_destroy(gpu, *buffer);
        *room = 2 * size + 256;
        *buffer = cd_buffer_create(gpu, &(cd_buffer_desc){"panels", *room}, error);
    }
    return buffer->id && (size == 0 || cd_buffer_upload(gpu, *buffer, 0, data, size, error));
}

static void record_overlay(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)pass;
    const screen *s = user;
    overlay arguments = s->overlay;
    arguments.picture = cd_image_get_index(s->gpu, s->picture.image);
    arguments.depth_outline = cd_image_get_index(s->gpu, s->depth_outline.image);
    arguments.sampler = s->sampler;
    cd_commands_set_pipeline(commands, s->overlay_pipeline);
    cd_commands_push(commands, &arguments, sizeof arguments);
    cd_commands_draw(commands, 3, 1);
}

static void add_overlay(screen *s) {
    cd_pass *pass = cd_graph_add_pass(s->graph, "grid and outline", record_overlay, s);
    cd_pass_read(pass, cd_graph_import_image(s->graph, s->picture.image), CD_ACCESS_FRAGMENT_SAMPLE);
    cd_pass_read(pass, cd_graph_import_image(s->graph, s->depth_outline.image), CD_ACCESS_FRAGMENT_SAMPLE);
    cd_pass_add_color(pass, &(cd_attachment_desc){cd_graph_import_image(s->graph, s->scene.image)});
}

typedef struct panels_pass {
    const screen *screen;
    const ui_drawing *drawing;
    float scale;
} panels_pass;

static void record_panels(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)pass;
    const panels_pass *self = user;
    const screen *s = self->screen;
    struct {
        float to_clip[2];
        uint32_t image, sampler;
    } arguments = {{2 * self->scale / s->window.width, 2 * self->scale / s->window.height}, 0, s->sampler};
    cd_commands_set_vertices(commands, s->vertices, 0);
    cd_commands_set_indices(commands, s->indices, 0, sizeof(uint16_t));
    for (uint32_t i = 0; i < self->drawing->batch_count; i++) {
        const ui_batch *batch = &self->drawing->batches[i];
        arguments.image = cd_image_get_index(s->gpu, (cd_image){batch->texture});
        cd_commands_set_pipeline(commands, batch->plain ? s->plain : s->textured);
        cd_commands_push(commands, &arguments, sizeof arguments);
        cd_commands_set_scissor(commands, batch->clip[0], batch->clip[1], batch->clip[2], batch->clip[3]);
        cd_commands_draw_indexed(commands, batch->first_index, batch->index_count, (int32_t)batch->first_vertex, 1);
    }
}

static void add_panels(screen *s, panels_pass *panels) {
    cd_pass *pass = cd_graph_add_pass(s->graph, "panels", record_panels, panels);
    const ui_batch *batches = panels->drawing->batches;
    cd_pass_read(pass, cd_graph_import_buffer(s->graph, s->vertices), CD_ACCESS_VERTICES);
    cd_pass_read(pass, cd_graph_import_buffer(s->graph, s->indices), CD_ACCESS_INDICES);
    for (uint32_t i = 0; i < panels->drawing->batch_count; i++)
        if (i == 0 || batches[i].texture != batches[i - 1].texture)
            cd_pass_read(pass, cd_graph_import_image(s->graph, (cd_image){batches[i].texture}),
                         CD_ACCESS_FRAGMENT_SAMPLE);
    cd_attachment_desc target = {cd_graph_import_image(s->graph, s->window.image), .clear = true};
    for (int i = 0; i < 4; i++)
        target.clear_value[i] = (UI_BACKDROP >> (24 - 8 * i) & 255) / 255.0;
    cd_pass_add_color(pass, &target);
}

bool screen_draw(screen *s, const ui_drawing *drawing, const cd_input *input, float scale, bool vsync,
                 cd_error *error) {
    if (!screen_fill(s, &s->window, input->width, input->height, NULL, error) ||
        !upload(s->gpu, &s->vertices, &s->vertex_room, drawing->vertices, drawing->vertex_bytes, error) ||
        !upload(s->gpu, &s->indices, &s->index_room, drawing->indices, drawing->index_bytes, error))
        return false;
    cd_graph_begin(s->graph, &(cd_graph_options){.timing = CD_OFF});
    if (s->overlay_is_stale && s->scene.image.id && s->picture.image.id && s->depth_outline.image.id)
        add_overlay(s);
    s->overlay_is_stale = false;
    panels_pass panels = {s, drawing, scale};
    add_panels(s, &panels);
    return cd_graph_submit(s->graph, error) && cd_gpu_present(s->gpu, s->window.image, vsync ? CD_ON : CD_OFF, error);
}
