/* From the camera's flags to a choice of camera. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bool find_camera(session *s, const char *name, cd_error *error) {
    size_t count;
    cd_component *cameras = list_components(s->world, &cd_camera_type, &count, error);
    if (!cameras)
        return false;
    size_t found = name[0] && !name[strspn(name, "0123456789")] ? strtoul(name, NULL, 10) : count;
    for (size_t i = 0; found >= count && i < count; i++) {
        const cd_camera *camera = cd_component_get_data(s->world, cameras[i]);
        const char *object_name = cd_object_get_name(s->world, cd_component_get_object(s->world, cameras[i]));
        if (strcmp(object_name, name) == 0 || strcmp(camera->name, name) == 0)
            found = i;
    }
    if (found < count)
        s->render.camera.object = cd_component_get_object(s->world, cameras[found]);
    free(cameras);
    return found < count ||
           fail(error, CD_ERROR_ARGUMENT, "%s: has no camera \"%s\"; `candela info` lists the %zu it has",
                s->options->files[0], name, count);
}

cd_box get_visible_bounds(const session *s, cd_world *world) {
    return cd_object_get_framing_bounds(world, CD_NO_OBJECT, s->render.camera.layer_mask);
}

/* With no eye, it stands where the camera that was named does, or else where framing would put it. */
static bool aim(session *s, cd_error *error) {
    const options *o = s->options;
    cd_vec3 eye = o->eye;
    if (!o->has_eye) {
        cd_camera_choice choice = s->render.camera;
        cd_view view;
        choice.frame = !choice.object.id;
        if (!cd_world_get_view(s->world, &choice, s->render.width, s->render.height, &view, error))
            return false;
        eye = cd_matrix_get_column(&view.pose, 3);
    }
    cd_vec3 target = o->has_target ? o->target : cd_box_get_center(get_visible_bounds(s, s->world));
    s->pose = cd_matrix_look_at(eye, target, o->render.camera.up);
    return true;
}

cd_matrix convert_pose(const options *o, cd_matrix pose) {
    for (int i = 0; o->axes == AXES_OPENCV && i < 6; i++)
        pose.m[i / 2][1 + i % 2] *= -1;
    return pose;
}

cd_render_desc describe_for_copy(const session *s, const cd_world *copy) {
    cd_render_desc desc = s->render;
    desc.progress = NULL;
    desc.camera.object = cd_object_find_number(copy, cd_object_get_number(s->world, desc.camera.object));
    return desc;
}

bool choose_camera(session *s, cd_error *error) {
    const options *o = s->options;
    cd_camera_choice *choice = &s->render.camera;
    choice->frame = o->camera ? strcmp(o->camera, "auto") == 0 : o->has_up;
    if (o->camera && !choice->frame && !find_camera(s, o->camera, error)) { /* a file may have one called "Auto" */
        choice->frame = is_word(o->camera, "auto");
        if (!choice->frame)
            return false;
    }
    choice->lens = o->panorama ? (cd_lens){CD_LENS_PANORAMA} : choice->lens;
    if (!o->has_pose && !o->has_eye && !cd_render_find_shadow(s->world, &s->render, &choice->shadow, error))
        return false;
    s->pose = convert_pose(o, o->pose);
    if ((o->has_eye || o->has_target) && !aim(s, error))
        return false;
    choice->pose = o->has_pose || o->has_eye || o->has_target ? &s->pose : NULL;
    return true;
}

bool is_framed(const session *s) {
    const cd_camera_choice *choice = &s->render.camera;
    return !choice->pose && (choice->frame || (!choice->object.id && !cd_world_get_default_camera(s->world).id));
}

void fix_view(session *s, const cd_view *view) {
    s->pose = view->pose;
    s->render.camera = cd_view_get_choice(view, s->render.height);
    s->render.camera.pose = &s->pose;
}

cd_orbit_desc describe_session_orbit(const session *s) {
    cd_orbit_desc orbit = describe_orbit(s->options);
    orbit.camera = s->render.camera;
    orbit.width = s->render.width;
    orbit.height = s->render.height;
    return orbit;
}

uint32_t count_metered(const session *s, uint32_t count) {
    const options *o = s->options;
    cd_render_settings settings = cd_world_resolve_settings(s->world, &s->render.settings, false);
    bool shows_gain = o->output || o->aovs[CD_OUTPUT_COLOR] || o->stats || o->dataset;
    if (count < 2 || !shows_gain || settings.exposure > 0 || settings.view != CD_VIEW_FINAL)
        return 0;
    return count < METERED_VIEWS ? count : METERED_VIEWS;
}

uint32_t find_metered(uint32_t index, uint32_t metered, uint32_t count, bool is_round) {
    return (uint32_t)(is_round ? (uint64_t)index * count / metered : (uint64_t)index * (count - 1) / (metered - 1));
}
