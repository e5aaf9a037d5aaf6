#include "document.h"

bool document_add_trash(document *doc, cd_error *error) {
    doc->trash = cd_object_create(doc->world, &(cd_object_desc){.inactive = true}, error);
    return doc->trash.id && cd_object_set_saved(doc->world, doc->trash, false, error) &&
           cd_object_set_sibling_index(doc->world, doc->trash, 0, error);
}

document *document_begin(cd_engine *engine, cd_plugin *const *plugins, cd_error *error) {
    document *doc = calloc(1, sizeof *doc);
    if (!doc) {
        fail(error, CD_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    doc->engine = engine;
    doc->assets = cd_engine_get_assets(engine);
    doc->world = cd_world_create(engine);
    doc->archive = cd_world_create(engine);
    bool ok = ((doc->world && doc->archive) || fail(error, CD_ERROR_MEMORY, "out of memory")) &&
              register_plugins(doc->world, plugins, CD_PLUGIN_DORMANT, error) &&
              register_plugins(doc->archive, plugins, CD_PLUGIN_DORMANT, error) &&
              (doc->archive_root = cd_object_create(doc->archive, &(cd_object_desc){.inactive = true}, error)).id;
    for (int i = 0; ok && i < VIEW_COUNT; i++)
        ok = (doc->viewports[i] = cd_viewport_create(doc->world, NULL, error)) != NULL;
    document_touch(doc);
    if (ok)
        return doc;
    free(doc); /* its worlds end with the engine */
    return NULL;
}

document *document_create(cd_engine *engine, cd_plugin *const *plugins, cd_logger logger, cd_error *error) {
    document *doc = document_begin(engine, plugins, error);
    if (!doc) {
        cd_engine_destroy(engine, NULL);
        return NULL;
    }
    doc->logger = logger;
    doc->studio = cd_environment_load(doc->assets, "studio", error);
    document_set_path(doc, "");
    if (doc->studio.id && document_add_trash(doc, error))
        return doc;
    document_destroy(doc, NULL);
    return NULL;
}

void document_end(document *doc) {
    history_end(doc);
    void *arrays[] = {doc->lights.items,
                      doc->cameras.items,
                      doc->animators.items,
                      doc->emitters.items,
                      doc->selection.objects.items,
                      doc->selection.marks.items,
                      doc->selection.tops.items,
                      doc->retired.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(doc);
}

bool document_destroy(document *doc, cd_error *error) {
    if (!doc)
        return true;
    cd_engine *engine = doc->engine;
    document_stop(doc);
    cd_render_wait(doc->world, NULL); /* nobody will see that frame, so its failure is none */
    document_end(doc);
    return cd_engine_destroy(engine, error);
}

void document_set_path(document *doc, const char *path) {
    snprintf(doc->name, sizeof doc->name, "%.255s", path[0] ? get_file_name(path) : "Untitled");
    if (path != doc->path)
        snprintf(doc->path, sizeof doc->path, "%s", cd_is_scene_file(path) ? path : "");
}

bool document_save(document *doc, const char *path, cd_error *error) {
    cd_snapshot *played = doc->played ? cd_snapshot_take(doc->assets, 0, error) : NULL;
    if (doc->played && !played)
        return false;
    cd_snapshot_restore(doc->unplayed);
    bool ok = cd_world_save(doc->world, path, error);
    cd_snapshot_restore(played);
    cd_snapshot_destroy(played);
    if (ok) {
        document_set_path(doc, path);
        history_mark_saved(doc, true);
    }
    return ok;
}

static bool register_plugin(document *doc, const cd_plugin *plugin, cd_plugin_mode mode, cd_error *error) {
    document_touch(doc);
    return cd_world_register_plugin(doc->world, plugin, mode, error) &&
           cd_world_register_plugin(doc->archive, plugin, CD_PLUGIN_DORMANT, error);
}

bool document_take_plugin(document *doc, const cd_plugin *plugin, cd_error *error) {
    return register_plugin(doc, plugin, CD_PLUGIN_DORMANT, error) &&
           (!doc->played || register_plugin(doc->played, plugin, CD_PLUGIN_RUNNING, error));
}

uint64_t make_revision(void) {
    static uint64_t last;
    return ++last;
}

void document_touch(document *doc) {
    doc->revision = make_revision();
}

/* Without the memory, it ends with the engine. */
void document_retire(document *doc, cd_world *world) {
    if (!world)
        return;
    empty_world(world);
    (void)PUSH(&doc->retired, world);
}

void document_sweep(document *doc) {
    while (doc->retired.count > 0)
        cd_world_destroy(doc->retired.items[--doc->retired.count]);
}

bool document_has(const document *doc, cd_object object) {
    return cd_object_exists(doc->world, object) && !is_within(doc->world, object, doc->trash);
}

/* With no memory, a light or a camera only lacks its marker. */
static void index_component(document *doc, cd_component component) {
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    while (type->base)
        type = type->base;
    component_list *list = type == &cd_light_type       ? &doc->lights
                           : type == &cd_camera_type    ? &doc->cameras
                           : type == &cd_animator_type  ? &doc->animators
                           : type == &cd_particles_type ? &doc->emitters
                                                        : NULL;
    cd_component *first = type == &cd_sky_light_type     ? &doc->sky
                          : type == &cd_light_ring_type  ? &doc->ring
                          : type == &cd_layer_names_type ? &doc->layer_names
                                                         : NULL;
    if (list)
        (void)PUSH(list, component);
    if (first && !first->id)
        *first = component;
}

static size_t count_within(const cd_world *world, cd_object top) {
    size_t count = 0;
    for (cd_object object = top; object.id; object = cd_object_get_next(world, object, top))
        count++;
    return count;
}

void document_settle(document *doc) {
    if (doc->indexed == doc->revision)
        return;
    cd_world *world = doc->world;
    doc->indexed = doc->revision;
    doc->lights.count = doc->cameras.count = doc->animators.count = doc->emitters.count = 0;
    doc->settings = find_world_settings(world);
    doc->sky = doc->ring = doc->layer_names = (cd_component){0};
    for (cd_object object = CD_NO_OBJECT; (object = cd_object_get_next(world, object, CD_NO_OBJECT)).id;) {
        cd_component found[MAX_COMPONENTS];
        size_t count = cd_component_find_all(world, object, &(cd_query){.only_enabled = true}, found, MAX_COMPONENTS);
        for (size_t i = 0; i < count && i < MAX_COMPONENTS; i++)
            index_component(doc, found[i]);
    }
    doc->object_count = cd_world_get_object_count(world) - count_within(world, doc->trash);
    prune_selection(doc);
}
