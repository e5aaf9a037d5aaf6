/* Opens an engine, and loads and poses the files. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bool load_file(session *s, cd_world *world, const char *path, cd_error *error) {
    const char *scene = s->options->scene;
    if (get_built_in_name(path) || cd_is_scene_file(path))
        return scene ? fail(error, CD_ERROR_ARGUMENT, "%s: --scene chooses within a model file, and this is not one",
                            path)
                     : cd_world_load(world, path, error);
    cd_model model = cd_model_load(cd_world_get_assets(world), path, scene, error);
    bool ok = model.id && cd_model_instantiate(world, model, CD_NO_OBJECT, error).id;
    if (!ok && model.id && !s->failed_files)
        s->failed_files = cd_asset_list_files(s->engine, model.id, NULL);
    cd_asset_release(cd_world_get_assets(world), model.id);
    return ok;
}

static bool refuse_animation(const options *o, cd_world *world, const cd_component *animators, size_t count,
                             cd_error *error) {
    cd_assets *assets = cd_world_get_assets(world);
    char known[512] = "";
    for (size_t i = 0; i < count; i++) {
        cd_model model = ((const cd_animator *)cd_component_get_data(world, animators[i]))->model;
        for (uint32_t index = 0; index < cd_model_get_info(assets, model).animation_count; index++) {
            char item[128];
            snprintf(item, sizeof item, "%u \"%.100s\"", index, cd_model_get_animation(assets, model, index).name);
            if (!strstr(known, item))
                snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", known[0] ? ", " : "", item);
        }
    }
    return fail(error, CD_ERROR_ARGUMENT, "%s: has no animation \"%s\"; it has %s", o->files[0], o->animation,
                known[0] ? known : "none");
}

/* As in glTF, an animation holds its ends; only in a sequence or a benchmark does it go round again. One that a scene
 * file has playing, or gives clips, is left as it is, unless --animation names another. */
static bool start_animations(const options *o, cd_world *world, cd_error *error) {
    size_t count, started = 0;
    cd_component *animators = list_components(world, &cd_animator_type, &count, error);
    bool ok = animators != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        cd_animator *animator = cd_component_get_data(world, animators[i]);
        int32_t index = o->animation ? cd_animator_find(world, animators[i], o->animation) : 0;
        if (index == CD_NO_ANIMATION || !animator->model.id ||
            (!o->animation && (animator->playing || has_clips(world, animators[i]))))
            continue;
        animator->loop = (is_sequence(o) && !has_orbit(o)) || o->command == COMMAND_BENCH;
        ok = cd_animator_play(world, animators[i], index, 0, error);
        started++;
    }
    if (ok && o->animation && started == 0)
        ok = refuse_animation(o, world, animators, count, error);
    free(animators);
    return ok;
}

cd_world *load_world(session *s, cd_error *error) {
    const options *o = s->options;
    cd_world *world = cd_world_create(s->engine);
    bool ok = world ? register_plugins(world, o->plugins, CD_PLUGIN_RUNNING, error)
                    : fail(error, CD_ERROR_MEMORY, "out of memory");
    for (int i = 0; ok && i < o->file_count; i++) {
        cd_object last = cd_object_get_last_child(world, CD_NO_OBJECT);
        ok = load_file(s, world, o->files[i], error) && label_objects(o, i, world, last, error);
    }
    s->time_scale = cd_world_get_clock(world).scale;
    cd_adaptation adaptation = {o->normalize, !o->model_lights, !o->model_cameras};
    ok = ok && cd_world_adapt(world, &adaptation, error) && cd_world_set_time_scale(world, 1, error) &&
         apply_changes(o, world, error);
    if (ok && (o->has_time || o->animation || (o->flow_seconds > 0 && wants_labels(o)) ||
               (is_sequence(o) && !o->turntable && !has_orbit(o))))
        ok = start_animations(o, world, error) && cd_world_update(world, o->time, error);
    if (ok)
        return world;
    cd_world_destroy(world);
    return NULL;
}

void begin_session(session *s, const options *o) {
    *s = (session){o, .warnings = json_array()};
    mtx_init(&s->mutex, mtx_plain);
}

static bool save_scene(session *s, cd_error *error) {
    return cd_world_set_time_scale(s->world, s->time_scale, error) &&
           cd_world_save(s->world, s->options->saved_scene, error) && cd_world_set_time_scale(s->world, 1, error);
}

bool load_session(session *s, cd_error *error) {
    const options *o = s->options;
    s->render = o->render;
    s->world = choose_sky(s, error) ? load_world(s, error) : NULL;
    return s->world && adjust_sky(s, error) &&
           (!o->sky_map || cd_asset_wait(cd_engine_get_assets(s->engine), s->sky.environment.id, error)) &&
           (!o->backdrop || cd_asset_wait(cd_engine_get_assets(s->engine), s->render.backdrop.id, error)) &&
           (o->command == COMMAND_JOB || check_outputs(s, 1, error)) &&
           (!o->saved_scene || (check_strict(s, error) && save_scene(s, error)));
}

bool visit_inputs(session *s, visitor *visit, void *user, cd_error *error) {
    cd_file_list *lists[] = {
        s->world ? cd_world_list_files(s->world, error) : NULL,
        s->own_map.id ? cd_asset_list_files(s->engine, s->own_map.id, error) : NULL,
        s->render.backdrop.id ? cd_asset_list_files(s->engine, s->render.backdrop.id, error) : NULL, s->failed_files};
    bool ok = (!s->world || lists[0]) && (!s->own_map.id || lists[1]) && (!s->render.backdrop.id || lists[2]);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; lists[list] && i < lists[list]->count; i++)
            visit(user, &lists[list]->files[i]);
    for (size_t list = 0; list < COUNT_OF(lists) - 1; list++)
        cd_file_list_destroy(lists[list]);
    const options *o = s->options;
    for (int i = 0; i < o->plugin_count; i++)
        visit(user, &(cd_file_info){(char *)o->plugin_paths[i], o->plugin_files[i].size,
                                    (int64_t)o->plugin_files[i].modified});
    return ok;
}

void end_session(session *s) {
    cd_file_list_destroy(s->failed_files);
    json_decref(s->warnings);
    mtx_destroy(&s->mutex);
}

bool open_session(session *s, const options *o, cd_error *error) {
    begin_session(s, o);
    s->engine = create_engine(o, (cd_logger){write_session_log, s}, error);
    return s->engine && load_session(s, error);
}

bool close_session(session *s, bool ok, cd_error *error) {
    ok = cd_engine_destroy(s->engine, ok ? error : NULL) && ok && check_strict(s, error);
    end_session(s);
    return ok;
}
