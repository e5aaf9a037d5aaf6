/* The labels that --label gives, and the annotations, flow and datasets that are written of them. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bool read_label(const options *o, int file, uint32_t *label, cd_error *error) {
    int count = 0;
    char *end;
    for (const char *text = o->labels;; text = end + 1) {
        double number = strtod(text, &end);
        if (end == text || (*end && *end != ',') || !(number >= 0 && number <= UINT32_MAX) ||
            number != (uint32_t)number)
            return fail(error, CD_ERROR_ARGUMENT, "--label: \"%s\" is not a list of whole numbers from 0", o->labels);
        *label = count++ <= file ? (uint32_t)number : *label;
        if (!*end)
            break;
    }
    return count == 1 || count == o->file_count ||
           fail(error, CD_ERROR_ARGUMENT, "--label: give one label, or one for each of the %d files", o->file_count);
}

bool label_objects(const options *o, int file, cd_world *world, cd_object last, cd_error *error) {
    uint32_t label = 0;
    if (!o->labels)
        return true;
    bool ok = read_label(o, file, &label, error);
    cd_object top = last.id ? cd_object_get_next_sibling(world, last) : cd_object_get_first_child(world, CD_NO_OBJECT);
    for (; ok && label && top.id; top = cd_object_get_next_sibling(world, top))
        ok = cd_object_set_label(world, top, label, error);
    return ok;
}

static bool wants_flow(const options *o) {
    return o->label_files[LABEL_FILE_FLOW] || o->label_files[LABEL_FILE_BACKWARD_FLOW];
}

bool wants_labels(const options *o) {
    return o->dataset || o->label_files[LABEL_FILE_ANNOTATIONS] || wants_flow(o);
}

uint32_t split_dataset(const char *text, char folder[FILENAME_MAX]) {
    const char *colon = strrchr(text, ':');
    bool has_scene = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
    snprintf(folder, FILENAME_MAX, "%.*s", (int)(has_scene ? (size_t)(colon - text) : strlen(text)), text);
    unsigned long long scene = has_scene ? strtoull(colon + 1, NULL, 10) : 0;
    return scene < UINT32_MAX ? (uint32_t)scene : UINT32_MAX;
}

bool check_label_options(const options *o, cd_error *error) {
    char folder[FILENAME_MAX];
    if (o->dataset && (split_dataset(o->dataset, folder) >= CD_DATASET_NUMBERS || !folder[0]))
        return fail(error, CD_ERROR_ARGUMENT, "the dataset \"%s\" is not FOLDER, or FOLDER:SCENE with a scene below %d",
                    o->dataset, CD_DATASET_NUMBERS);
    for (int file = 0; file < LABEL_FILE_COUNT; file++) {
        const char *pattern = o->label_files[file], *suffix = pattern ? strrchr(pattern, '.') : NULL;
        if (pattern && file != LABEL_FILE_ANNOTATIONS && !(suffix && is_word(suffix, ".npy")))
            return fail(error, CD_ERROR_ARGUMENT, "%s: a file of flow must end in .npy", pattern);
        if (pattern && !check_output_name(o, pattern, error))
            return false;
    }
    bool is_named = o->flow_seconds > 0 || o->has_flow_pose, is_next_frame = is_sequence(o) && !has_orbit(o);
    if (is_named && is_next_frame)
        return fail(error, CD_ERROR_ARGUMENT,
                    "a sequence's flow leads to its next frame, so it takes no --flow-seconds or --flow-pose");
    return !wants_flow(o) || is_named || is_next_frame ||
           fail(error, CD_ERROR_ARGUMENT, "flow needs a second state: give --flow-seconds, --flow-pose or both");
}

/* `--label 0` says that none is meant. */
static void warn_of_no_labels(session *s) {
    static const char message[] = "no object has a label, so nothing is annotated; give --label, or a job's \"label\"";
    const options *o = s->options;
    bool found = o->labels != NULL;
    if (!o->label_files[LABEL_FILE_ANNOTATIONS] && (!o->dataset || o->dataset_formats == CD_DATASET_NERF))
        return;
    for (cd_object each = CD_NO_OBJECT; !found && (each = cd_object_get_next(s->world, each, CD_NO_OBJECT)).id;)
        found = cd_object_get_label(s->world, each) != 0;
    if (!found && o->command == COMMAND_JOB)
        add_warning(s, message);
    else if (!found)
        write_session_log(s, CD_LOG_WARNING, message);
}

/* A batch writes each index once, at its end. */
bool begin_labels(label_writer *writer, session *s, cd_error *error) {
    const options *o = s->options;
    char folder[FILENAME_MAX];
    *writer = (label_writer){s};
    warn_of_no_labels(s);
    if (!check_strict(s, error))
        return false;
    if (!o->dataset)
        return true;
    writer->scene = split_dataset(o->dataset, folder);
    cd_dataset_desc desc = {folder, o->dataset_formats, o->depth_scale, o->dataset_jpeg, o->command == COMMAND_JOB};
    writer->dataset = cd_dataset_open(s->engine, &desc, error);
    return writer->dataset != NULL;
}

bool end_labels(label_writer *writer, bool ok, cd_error *error) {
    return cd_dataset_close(writer->dataset, ok ? error : NULL) && ok;
}

/* All but the flow. */
static bool label_view(const label_writer *writer, cd_world *world, cd_render_desc desc, uint32_t index,
                       cd_error *error) {
    const options *o = writer->session->options;
    bool ok = true;
    if (o->label_files[LABEL_FILE_ANNOTATIONS]) {
        char path[FILENAME_MAX];
        name_output(o, o->label_files[LABEL_FILE_ANNOTATIONS], index, path);
        cd_annotations *notes = cd_world_annotate(world, &desc, error);
        ok = notes && cd_annotations_save(notes, path, error);
        cd_annotations_destroy(notes);
    }
    desc.outputs = 0;
    return ok && (!writer->dataset || cd_dataset_add(writer->dataset, world, &desc, writer->scene, index, error));
}

/* From `first` to the world as it is now. */
static bool write_flow(const options *o, cd_world *world, const cd_state *first, const cd_render_desc *desc,
                       uint32_t index, cd_error *error) {
    cd_state *second = cd_world_capture(world, desc, error);
    cd_flow *flow = second ? cd_world_find_flow(world, first, second, error) : NULL;
    bool ok = flow != NULL;
    for (cd_flow_direction way = CD_FLOW_FORWARD; ok && way <= CD_FLOW_BACKWARD; way++) {
        const char *pattern = o->label_files[way == CD_FLOW_FORWARD ? LABEL_FILE_FLOW : LABEL_FILE_BACKWARD_FLOW];
        char path[FILENAME_MAX];
        if (pattern)
            name_output(o, pattern, index, path);
        ok = !pattern || cd_flow_save(flow, way, path, error);
    }
    cd_flow_destroy(flow);
    cd_state_destroy(second);
    return ok;
}

/* A framed camera stays where it was, and a file's camera moves as the file says. */
static bool write_named_flow(session *s, cd_world *world, cd_render_desc desc, uint32_t index, cd_error *error) {
    const options *o = s->options;
    cd_view view;
    cd_state *first = cd_world_get_view(world, &desc.camera, desc.width, desc.height, &view, error)
                          ? cd_world_capture(world, &desc, error)
                          : NULL;
    if (first && (o->has_flow_pose || is_framed(s))) {
        view.pose = o->has_flow_pose ? convert_pose(o, o->flow_pose) : view.pose;
        desc.camera = cd_view_get_choice(&view, desc.height);
    }
    bool ok = first && (o->flow_seconds == 0 || cd_world_update(world, o->flow_seconds, error)) &&
              write_flow(o, world, first, &desc, index, error);
    cd_state_destroy(first);
    return ok;
}

/* Time passes in a second copy of the world, so that the other views still show the first moment. */
bool label_still(const label_writer *writer, const cd_render_desc *desc, uint32_t index, cd_error *error) {
    session *s = writer->session;
    if (!label_view(writer, s->world, *desc, index, error))
        return false;
    if (!wants_flow(s->options) || s->options->flow_seconds == 0)
        return !wants_flow(s->options) || write_named_flow(s, s->world, *desc, index, error);
    cd_world *copy = load_world(s, error);
    cd_render_desc own = *desc;
    own.camera.object = own.camera.object.id ? describe_for_copy(s, copy).camera.object : CD_NO_OBJECT;
    bool ok = copy && write_named_flow(s, copy, own, index, error);
    cd_world_destroy(copy);
    return ok;
}

static bool step(const cd_loop_desc *loop, cd_world *world, uint64_t frame, cd_render_desc *desc, cd_error *error) {
    if (loop->logic)
        loop->logic(loop->frame.user, world, frame, desc);
    return cd_world_update(world, frame > 0 ? loop->step : 0, error);
}

bool label_sequence(const label_writer *writer, const cd_loop_desc *loop, cd_error *error) {
    session *s = writer->session;
    if (!wants_labels(s->options))
        return true;
    cd_world *copy = load_world(s, error);
    cd_render_desc desc = describe_for_copy(s, copy);
    bool ok = copy && step(loop, copy, 0, &desc, error), flows = wants_flow(s->options);
    for (uint32_t frame = 0; ok && frame < loop->frame_count; frame++) {
        cd_state *first = flows ? cd_world_capture(copy, &desc, error) : NULL;
        ok = (first || !flows) && label_view(writer, copy, desc, frame, error) &&
             step(loop, copy, frame + 1, &desc, error) &&
             (!flows || write_flow(s->options, copy, first, &desc, frame, error));
        cd_state_destroy(first);
    }
    cd_world_destroy(copy);
    return ok;
}
