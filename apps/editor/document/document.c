#include "document.h"

#define MAX_COMPONENTS 256 /* of one object, that the editor reaches */

static bool add_trash(document *doc, cd_error *error) {
    doc->trash = cd_object_create(doc->world, &(cd_object_desc){.inactive = true}, error);
    return doc->trash.id && cd_object_set_saved(doc->world, doc->trash, false, error) &&
           cd_object_set_sibling_index(doc->world, doc->trash, 0, error);
}

document *document_create(cd_engine *engine, cd_error *error) {
    document *doc = calloc(1, sizeof *doc);
    if (!doc) {
        cd_engine_destroy(engine, NULL);
        fail(error, CD_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    doc->engine = engine;
    doc->world = cd_world_create(doc->engine);
    doc->archive = cd_world_create(doc->engine);
    if (doc->world && doc->archive) {
        doc->assets = cd_engine_get_assets(doc->engine);
        doc->viewport = cd_viewport_create(doc->world, NULL, error);
        doc->studio = cd_environment_load(doc->assets, "studio", error);
        doc->archive_root = cd_object_create(doc->archive, &(cd_object_desc){.inactive = true}, error);
    } else {
        fail(error, CD_ERROR_MEMORY, "out of memory");
    }
    if (!doc->viewport || !doc->studio.id || !doc->archive_root.id || !add_trash(doc, error)) {
        document_destroy(doc, NULL);
        return NULL;
    }
    document_set_path(doc, "");
    document_touch(doc);
    return doc;
}

bool document_destroy(document *doc, cd_error *error) {
    if (!doc)
        return true;
    history_cut(doc, 0);
    if (doc->world)
        cd_render_wait(doc->world, NULL); /* nobody will see that frame, so its failure is none */
    bool ok = cd_engine_destroy(doc->engine, error);
    free(doc->changes.items);
    free(doc->lights.items);
    free(doc->cameras.items);
    free(doc->animators.items);
    free(doc);
    return ok;
}

/* Only a world with no objects takes a scene file's clock. */
bool document_load(document *doc, const char *path, cd_error *error) {
    return cd_object_destroy(doc->world, doc->trash, error) && cd_world_load(doc->world, path, error) &&
           add_trash(doc, error);
}

void document_set_path(document *doc, const char *path) {
    snprintf(doc->name, sizeof doc->name, "%.255s", path[0] ? get_file_name(path) : "Untitled");
    if (path != doc->path)
        snprintf(doc->path, sizeof doc->path, "%s", cd_is_scene_file(path) ? path : "");
}

bool document_save(document *doc, const char *path, cd_error *error) {
    if (!cd_world_save(doc->world, path, error))
        return false;
    document_set_path(doc, path);
    history_mark_saved(doc);
    return true;
}

void document_touch(document *doc) {
    static uint64_t last_revision;
    doc->revision = ++last_revision;
}

bool is_within(const cd_world *world, cd_object object, cd_object top) {
    while (object.id && object.id != top.id)
        object = cd_object_get_parent(world, object);
    return object.id != 0;
}

bool document_has(const document *doc, cd_object object) {
    return cd_object_exists(doc->world, object) && !is_within(doc->world, object, doc->trash);
}

uint32_t get_sibling_index(const cd_world *world, cd_object object) {
    uint32_t index = 0;
    cd_object sibling = cd_object_get_first_child(world, cd_object_get_parent(world, object));
    for (; sibling.id && sibling.id != object.id; index++)
        sibling = cd_object_get_next_sibling(world, sibling);
    return index;
}

cd_component get_component_at(const cd_world *world, cd_object object, size_t index) {
    cd_component found[MAX_COMPONENTS];
    size_t count = object.id ? cd_component_find_all(world, object, &(cd_query){0}, found, MAX_COMPONENTS) : 0;
    return index < count && index < MAX_COMPONENTS ? found[index] : (cd_component){0};
}

/* With no memory, a light or a camera only lacks its marker. */
static void index_component(document *doc, cd_component component) {
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    component_list *list = type == &cd_light_type      ? &doc->lights
                           : type == &cd_camera_type   ? &doc->cameras
                           : type == &cd_animator_type ? &doc->animators
                                                       : NULL;
    cd_component *first = type == &cd_sky_light_type ? &doc->sky : type == &cd_light_ring_type ? &doc->ring : NULL;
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
    cd_world_update(world, 0, NULL);
    doc->indexed = doc->revision;
    doc->lights.count = doc->cameras.count = doc->animators.count = 0;
    doc->settings = find_world_settings(world);
    doc->sky = doc->ring = (cd_component){0};
    for (cd_object object = CD_NO_OBJECT; (object = cd_object_get_next(world, object, CD_NO_OBJECT)).id;) {
        cd_component found[MAX_COMPONENTS];
        size_t count = cd_component_find_all(world, object, &(cd_query){.only_enabled = true}, found, MAX_COMPONENTS);
        for (size_t i = 0; i < count && i < MAX_COMPONENTS; i++)
            index_component(doc, found[i]);
    }
    doc->object_count = cd_world_get_object_count(world) - count_within(world, doc->trash);
    if (!document_has(doc, doc->selected))
        doc->selected = CD_NO_OBJECT;
}
