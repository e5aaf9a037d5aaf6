/* A node for each item of the build, and below it one for each of its components. */
#include "asset/3mf/3mf.h"

#include <stdlib.h>

#define DEEPEST 64
#define SPARE_NODES 65536    /* components within components multiply, so a file may have this many more than bytes */
#define SHEAR_TOLERANCE 1e-5 /* above the rounding of a rotation written with six digits */

typedef struct building {
    cd_3mf *file;
    cd_model_data *model;
    cd_lookup meshes, tinted; /* by the address of a name; by a mesh and a material. Each is an index plus one. */
} building;

/* A material that was copied for twins keeps the address of its name. */
static bool is_plain(const building *b, uint32_t material) {
    return b->model->materials.items[material].name == b->model->materials.items[b->file->plain].name;
}

/* Objects that share a mesh may be of different filaments, so each filament has a copy with the same geometry. */
static bool tint(building *b, uint32_t *index, uint32_t material) {
    cd_model_mesh mesh = b->model->meshes.items[*index];
    uint64_t key = (uint64_t)*index << 32 | material;
    if (!cd_lookup_get(&b->tinted, key)) {
        const cd_model_primitive *own = mesh.primitives;
        mesh.primitives = cd_arena_allocate(&b->model->arena, mesh.primitive_count, sizeof *mesh.primitives);
        if (!mesh.primitives || !cd_array_push(&b->model->meshes, mesh))
            return false;
        for (uint32_t i = 0; i < mesh.primitive_count; i++)
            mesh.primitives[i] = (cd_model_primitive){cd_shared_retain(own[i].geometry),
                                                      is_plain(b, own[i].material) ? material : own[i].material};
        if (!cd_lookup_set(&b->tinted, key, b->model->meshes.count))
            return false;
    }
    *index = (uint32_t)cd_lookup_get(&b->tinted, key) - 1;
    return true;
}

static bool place(building *b, cd_model_node *node, const cd_matrix *matrix) {
    cd_matrix_decompose(matrix, &node->position, &node->rotation, &node->scale);
    if (!cd_matrix_has_shear(matrix, node->rotation, node->scale, SHEAR_TOLERANCE))
        return true;
    cd_matrix *kept = cd_arena_allocate(&b->model->arena, 1, sizeof *kept);
    if (kept)
        *kept = *matrix;
    node->matrix = kept;
    return kept != NULL;
}

/* `settings` are those of the volume that it is, or NULL. */
static bool add_node(building *b, const cd_3mf_instance *instance, const cd_3mf_settings *settings, uint32_t filament,
                     uint32_t parent, int depth) {
    cd_3mf *file = b->file;
    const cd_3mf_resource *object = cd_3mf_find(file, instance->part, instance->object, CD_3MF_OBJECT);
    if (!object)
        return cd_fail(file->reader->error, CD_ERROR_FORMAT, "it uses the object %u, which %s does not define",
                       instance->object, instance->part->name);
    if (depth > DEEPEST)
        return cd_fail(file->reader->error, CD_ERROR_LIMIT,
                       "its components hold themselves, or nest deeper than the limit of %d", DEEPEST);
    if (b->model->nodes.count > SPARE_NODES + file->zip->content.size)
        return cd_fail(file->reader->error, CD_ERROR_LIMIT,
                       "its components make more objects than the limit of %d, plus one for each byte", SPARE_NODES);
    const cd_3mf_settings *own = object->settings == CD_NONE ? NULL : &file->settings.items[object->settings];
    settings = settings ? settings : own;
    filament = settings && settings->filament ? settings->filament : filament;
    uint32_t index = (uint32_t)b->model->nodes.count, material = cd_3mf_get_filament(file, filament, file->plain);
    cd_model_node node = {settings && settings->name ? settings->name : object->name,
                          parent,
                          (uint32_t)cd_lookup_get(&b->meshes, (uintptr_t)object->name) - 1,
                          CD_NONE,
                          CD_NONE,
                          CD_NONE};
    if (!cd_3mf_check_memory(file, (node.mesh == CD_NONE || !file->filaments.count || tint(b, &node.mesh, material)) &&
                                       place(b, &node, &instance->transform) && cd_array_push(&b->model->nodes, node)))
        return false;
    for (uint32_t i = 0; i < object->count; i++) {
        const cd_3mf_instance *component = &file->components.items[object->first + i];
        const cd_3mf_settings *volume =
            own && i < own->volume_count && own[1 + i].component == component->object ? &own[1 + i] : NULL;
        if (!(volume && volume->is_modifier) && !add_node(b, component, volume, filament, index, depth + 1))
            return false;
    }
    return true;
}

/* Where tinted copies have taken their place, the meshes before `count` are dropped. */
static void drop_first_meshes(cd_model_data *model, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < model->meshes.items[i].primitive_count; k++)
            cd_shared_release(model->meshes.items[i].primitives[k].geometry);
    model->meshes.count -= count;
    for (size_t i = 0; i < model->meshes.count; i++)
        model->meshes.items[i] = model->meshes.items[count + i];
    for (size_t i = 0; i < model->nodes.count; i++)
        model->nodes.items[i].mesh -= model->nodes.items[i].mesh == CD_NONE ? 0 : (uint32_t)count;
}

bool cd_3mf_add_nodes(cd_3mf *file) {
    building b = {file, file->reader->model};
    const double unit = file->unit;
    const cd_matrix y_up = {{{unit, 0, 0, 0}, {0, 0, unit, 0}, {0, -unit, 0, 0}}};
    size_t count = b.model->meshes.count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = cd_3mf_check_memory(file, cd_lookup_set(&b.meshes, (uintptr_t)b.model->meshes.items[i].name, i + 1));
    b.model->nodes.count = 0;
    for (size_t i = 0; ok && i < file->items.count; i++) {
        cd_3mf_instance item = file->items.items[i];
        item.transform = cd_matrix_multiply(&y_up, &item.transform);
        ok = add_node(&b, &item, NULL, 1, CD_NONE, 1);
    }
    if (ok && file->filaments.count)
        drop_first_meshes(b.model, count);
    free(b.meshes.entries);
    free(b.tinted.entries);
    return ok;
}
