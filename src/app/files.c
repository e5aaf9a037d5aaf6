/* Gathers the files of a world or an asset. The store knows those that it read, and the programs know their own. */
#include <candela/files.h>

#include "app/engine.h"
#include "base/error.h"
#include "base/reflect.h"
#include "render/user_shaders/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each function that takes one is false where memory runs out. */
typedef struct gathering {
    cd_engine *engine;
    cd_sources *all;
    cd_lookup assets, shaders; /* those that have been visited; a shader by the hash of its location */
} gathering;

static bool note_stages(gathering *g, const cd_shader_file *file) {
    bool ok = true;
    for (int stage = CD_SHADER_VERTEX; ok && stage <= CD_SHADER_FRAGMENT; stage++)
        ok = !file->stages[stage] || cd_sources_note(g->all, file->stages[stage]);
    return ok;
}

/* Asking for a program compiles it again where a file has changed, so its files are now as they were read. */
static bool visit_shader(gathering *g, const char *location) {
    uint64_t key = cd_hash_bytes(CD_HASH_START, location, strlen(location));
    if (cd_lookup_get(&g->shaders, key))
        return true;
    const cd_program *program = cd_programs_get(g->engine->programs, location, NULL);
    cd_shader_file broken = {0};
    if (!program)
        cd_shader_file_read(location, &broken, NULL);
    bool ok = cd_lookup_set(&g->shaders, key, 1) && cd_sources_note(g->all, location) &&
              note_stages(g, program ? &program->file : &broken);
    for (int stage = CD_SHADER_VERTEX; program && stage <= CD_SHADER_FRAGMENT; stage++)
        for (uint32_t i = 0; ok && i < program->stages[stage]->file_count; i++)
            ok = cd_sources_note(g->all, program->stages[stage]->files[i]);
    cd_shader_file_free(&broken);
    cd_shared_release(program);
    return ok;
}

static bool visit_asset(gathering *g, cd_asset asset);

static bool visit_content(gathering *g, cd_type type, const void *content) {
    const cd_model_content *model = type == CD_TYPE_MODEL ? content : NULL;
    const cd_mesh_content *mesh = type == CD_TYPE_MESH ? content : NULL;
    const cd_material_content *material = type == CD_TYPE_MATERIAL ? content : NULL;
    bool ok = !material || !material->shader || visit_shader(g, material->shader->location);
    for (size_t i = 0; ok && model && i < model->member_count; i++)
        ok = visit_asset(g, model->members[i]);
    for (uint32_t i = 0; ok && mesh && i < mesh->part_count; i++)
        ok = visit_asset(g, mesh->parts[i].material.id);
    for (int map = 0; ok && material && map < CD_MAP_COUNT; map++)
        ok = visit_asset(g, material->desc.maps[map].texture.id);
    return ok;
}

static bool visit_asset(gathering *g, cd_asset asset) {
    cd_asset_origin origin;
    if (!asset || cd_lookup_get(&g->assets, asset) || !cd_asset_get_origin(g->engine->assets, asset, &origin))
        return true;
    const void *content = cd_asset_get_content(g->engine->assets, asset, origin.type);
    bool ok = cd_lookup_set(&g->assets, asset, 1) && cd_sources_merge(g->all, origin.sources) &&
              visit_asset(g, origin.model) && visit_content(g, origin.type, content);
    cd_shared_release(content);
    return ok;
}

static bool visit_world(gathering *g, const cd_world *world) {
    bool ok = true;
    for (const cd_node *node = &world->root; ok && node; node = cd_node_next(node, &world->root)) {
        ok = cd_sources_merge(g->all, node->sources);
        for (const cd_component_record *record = node->components; record; record = record->next) {
            cd_list held = cd_component_record_get_assets(record);
            for (uint32_t i = 0; ok && i < held.count; i++)
                ok = visit_asset(g, ((const cd_asset *)held.items)[i]);
        }
    }
    return ok;
}

static cd_file_list *gather(cd_engine *engine, const cd_world *world, cd_asset asset, cd_asset other, cd_error *error) {
    gathering g = {engine, cd_sources_create()};
    cd_file_list *list = g.all && (!world || visit_world(&g, world)) && visit_asset(&g, asset) && visit_asset(&g, other)
                             ? cd_sources_list(g.all)
                             : NULL;
    if (!list)
        cd_error_memory(error);
    cd_shared_release(g.all);
    free(g.assets.entries);
    free(g.shaders.entries);
    return list;
}

bool cd_host_list_inputs(cd_host *host, cd_error *error) {
    cd_file_list *list =
        host->inputs ? NULL : gather(host->engine, host->world, host->inputs_sky, host->inputs_backdrop, error);
    if (!list)
        return host->inputs != NULL;
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->files[i].path) + 1;
    char *next = host->inputs = calloc(size, 1);
    for (size_t i = 0; next && i < list->count; i++)
        if (!list->files[i].missing)
            next += sprintf(next, "%s", list->files[i].path) + 1;
    cd_file_list_destroy(list);
    return host->inputs || cd_fail_memory(error);
}

cd_file_list *cd_world_list_files(cd_world *world, cd_error *error) {
    return cd_given(error, world) ? gather(((cd_host *)world->host)->engine, world, 0, 0, error) : NULL;
}

cd_file_list *cd_asset_list_files(cd_engine *engine, cd_asset asset, cd_error *error) {
    if (!cd_given(error, engine))
        return NULL;
    if (!cd_asset_retain(engine->assets, asset)) {
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the asset is released, or was never made by this engine");
        return NULL;
    }
    cd_file_list *list = gather(engine, NULL, asset, 0, error);
    cd_asset_release(engine->assets, asset);
    return list;
}
