/* Creates an engine from the options. */
#include "options.h"

/* Ray tracing must be enabled when the device opens. A scene file, a batch's job or the editor may ask for it later. */
static bool may_trace_rays(const options *o) {
    bool may = o->command & (COMMAND_BATCH | COMMAND_VIEW) || cd_render_settings_need_rays(&o->render.settings);
    for (int i = 0; i < o->file_count; i++)
        may |= cd_is_scene_file(o->files[i]);
    return may;
}

cd_engine *create_engine(const options *o, cd_logger logger, cd_error *error) {
    cd_engine_desc desc = {.device = o->device, .validation = o->validate ? CD_ON : CD_DEFAULT, .logger = logger};
    desc.pin_threads = true;
    desc.texture_budget = o->texture_budget;
    desc.rays = may_trace_rays(o) ? CD_ON : CD_OFF;
    cd_engine *engine = cd_engine_create(&desc, error);
    bool ok = engine != NULL;
    for (int i = 0; ok && i < o->folder_count; i++)
        ok = cd_assets_allow_folder(cd_engine_get_assets(engine), o->folders[i], error);
    if (ok)
        return engine;
    cd_engine_destroy(engine, NULL);
    return NULL;
}
