/* The JSON of --stats. */
#include "cli.h"

json_t *objects_to_json(cd_world *world) {
    json_t *list = json_array();
    for (cd_object object = CD_NO_OBJECT; (object = cd_object_get_next(world, object, CD_NO_OBJECT)).id;) {
        uint32_t label = cd_object_get_label(world, object);
        if (label || cd_component_get(world, object, &cd_mesh_renderer_type).id)
            json_array_append_new(list,
                                  json_pack("{s:I,s:o,s:o*}", "id", (json_int_t)cd_object_get_number(world, object),
                                            "name", text_to_json(cd_object_get_name(world, object)), "label",
                                            label ? json_integer(label) : NULL));
    }
    return list;
}

/* `intrinsics` and `pose` are as the flags of those names take them. */
json_t *camera_to_json(const cd_picture *picture) {
    const cd_view *view = &picture->stats.view;
    json_t *pose = json_array();
    for (int row = 0; row < 4; row++)
        json_array_append_new(pose, numbers_to_json(row < 3 ? view->pose.m[row] : (double[]){0, 0, 0, 1}, 4));
    const cd_lens *lens = &view->lens;
    const char *projection = view->orthographic                ? "orthographic"
                             : lens->model == CD_LENS_FISHEYE  ? "fisheye"
                             : lens->model == CD_LENS_PANORAMA ? "panorama"
                                                               : "perspective";
    json_t *camera = json_pack("{s:i,s:i,s:s,s:o,s:o,s:s,s:f,s:f}", "width", (int)picture->width, "height",
                               (int)picture->height, "projection", projection, "intrinsics",
                               numbers_to_json((double[]){view->fx, view->fy, view->cx, view->cy}, 4), "pose", pose,
                               "pose_axes", "opengl", "near", view->near_plane, "far", view->far_plane);
    if (lens->model == CD_LENS_FISHEYE)
        json_object_set_new(camera, "fisheye", numbers_to_json(lens->terms, 4));
    else if (lens->model == CD_LENS_PINHOLE && cd_lens_bends(lens))
        json_object_set_new(camera, "distortion", numbers_to_json(lens->terms, 5));
    return camera;
}

static json_t *passes_to_json(const cd_graph_stats *graph) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < graph->pass_count; i++) {
        const cd_pass_time *pass = &graph->passes[i];
        json_array_append_new(list,
                              json_pack("{s:o,s:f,s:f,s:s}", "name", text_to_json(pass->name), "gpu_ms", pass->gpu_ms,
                                        "start_ms", pass->start_ms, "queue", pass->async ? "async" : "main"));
    }
    return list;
}

static json_t *count_to_json(cd_count count) {
    return json_pack("{s:I,s:I}", "total", (json_int_t)count.total, "drawn", (json_int_t)count.drawn);
}

static bool write_json(FILE *stream, const void *json, cd_error *error) {
    return (json_dumpf(json, stream, JSON_INDENT(2)) == 0 && fputc('\n', stream) != EOF) ||
           fail(error, CD_ERROR_MEMORY, "out of memory for the statistics");
}

bool write_stats(session *s, const char *path, const char *device, json_t *objects, const cd_picture *picture,
                 cd_error *error) {
    const cd_render_stats *stats = &picture->stats;
    json_t *memory = json_pack("{s:I,s:I,s:I}", "gpu_bytes", (json_int_t)stats->gpu_bytes, "transient_bytes",
                               (json_int_t)stats->graph.transient_bytes, "unaliased_bytes",
                               (json_int_t)stats->graph.unaliased_bytes);
    json_t *json = json_pack("{s:o,s:o,s:f,s:o,s:o,s:I,s:I,s:o,s:o,s:o,s:o,s:O}", "device", text_to_json(device),
                             "camera", camera_to_json(picture), "exposure", (double)stats->exposure, "warnings",
                             copy_warnings(s), "passes", passes_to_json(&stats->graph), "draw_calls",
                             (json_int_t)stats->graph.draws, "dispatches", (json_int_t)stats->graph.dispatches,
                             "instances", count_to_json(stats->instances), "clusters", count_to_json(stats->clusters),
                             "triangles", count_to_json(stats->triangles), "memory", memory, "objects", objects);
    bool ok = cd_system_write_stream(path, write_json, json, error);
    json_decref(json);
    return ok;
}
