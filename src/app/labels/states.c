/* A state is a whole list of changes. An empty world's scene is given two of them in turn, and so draws the
 * displacement from one to the other, for skins, changed vertices and users' vertex stages alike. */
#include "app/labels/states.h"

#include "base/error.h"
#include "base/lookup.h"
#include "world/extract/mirror.h"

#include <stdlib.h>

cd_state *cd_world_capture(cd_world *world, const cd_render_desc *desc, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, desc))
        return NULL;
    cd_state *state = calloc(1, sizeof *state);
    if (!(state || cd_fail_memory(error)) || !cd_world_plan_plain(world, desc, &state->picture, error) ||
        !cd_world_copy_surfaces(world, &state->surfaces, error)) {
        cd_state_destroy(state);
        return NULL;
    }
    state->world = (uintptr_t)world;
    state->clock = cd_world_get_clock(world);
    state->picture.settings.lod_error = 0;
    return state;
}

void cd_state_destroy(cd_state *state) {
    if (state)
        cd_changes_free(&state->surfaces);
    free(state);
}

static bool list_vacancies(const cd_changes *before, const cd_changes *now, cd_changes *vacancies) {
    cd_lookup kept = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < now->instances.count; i++)
        ok = cd_lookup_set(&kept, now->instances.items[i].slot + UINT64_C(1), 1);
    for (size_t i = 0; ok && i < before->instances.count; i++) {
        uint32_t slot = before->instances.items[i].slot;
        ok = cd_lookup_get(&kept, slot + UINT64_C(1)) ||
             cd_array_push(&vacancies->instances, (cd_instance_change){slot, .geometry = CD_NONE});
    }
    free(kept.entries);
    return ok;
}

/* `before` is the state that the stage shows, or NULL. */
static cd_picture *draw_state(cd_world *stage, const cd_state *before, const cd_state *state, cd_error *error) {
    cd_host *host = stage->host;
    cd_changes vacancies = {0};
    bool ok = !before || list_vacancies(&before->surfaces, &state->surfaces, &vacancies) || cd_fail_memory(error);
    cd_engine_take_device(host->engine);
    ok = ok && cd_scene_apply(host->scene, &vacancies, error) && cd_scene_apply(host->scene, &state->surfaces, error);
    cd_engine_give_device(host->engine);
    cd_changes_free(&vacancies);

    cd_render_desc desc = cd_plain_picture_describe(&state->picture);
    desc.outputs = CD_OUTPUT_BIT(CD_OUTPUT_DEPTH);
    if (before)
        desc.outputs |= CD_OUTPUT_BIT(CD_OUTPUT_ID) | CD_OUTPUT_BIT(CD_OUTPUT_DISPLACEMENT) |
                        (state->picture.view.lens.model == CD_LENS_FISHEYE ? CD_OUTPUT_BIT(CD_OUTPUT_POSITION) : 0);
    return ok && cd_world_set_clock(stage, state->clock, error) ? cd_render(stage, &desc, error) : NULL;
}

bool cd_draw_states(cd_engine *engine, const cd_state *first, const cd_state *second, cd_picture *pictures[2],
                    cd_error *error) {
    cd_world *stage = cd_world_create_unlisted(engine);
    bool ok = (stage || cd_fail_memory(error)) && cd_world_send(stage, false, 0, error);
    cd_picture *history = ok ? draw_state(stage, NULL, second, error) : NULL;
    pictures[0] = history ? draw_state(stage, second, first, error) : NULL;
    pictures[1] = pictures[0] ? draw_state(stage, first, second, error) : NULL;
    cd_picture_destroy(history);
    cd_world_destroy(stage);
    return pictures[1] != NULL;
}
