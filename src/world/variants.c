/* The variants of a model's materials. Choosing one writes to the mesh renderers, so scene files need nothing more. */
#include "base/error.h"
#include "base/reflect.h"
#include "world/animation/animator.h"

#include <candela/builtin.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cd_variants defaults = {.chosen = CD_NO_VARIANT};
static const cd_field fields[] = {
    CD_FIELD(cd_variants, model, CD_TYPE_MODEL, .help = "The model that has the material variants"),
    CD_FIELD(cd_variants, chosen, CD_TYPE_INT, .min = CD_NO_VARIANT, .max = INT32_MAX,
             .help = "The index of the variant that was chosen last, or -1 for none"),
};

const cd_component_type cd_variants_type = {
    .name = "variants",
    .size = sizeof(cd_variants),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
};

static const char *get_name(const void *data, uint32_t index) {
    return ((const cd_model_data *)data)->variants.items[index];
}

static bool find_variant(const cd_model_data *data, const char *name, uint32_t *index, cd_error *error) {
    *index = name ? cd_pick(name, (uint32_t)data->variants.count, get_name, data) : CD_NONE;
    if (!name || *index != CD_NONE)
        return true;
    char names[sizeof error->message] = "";
    for (size_t i = 0; i < data->variants.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%zu \"%s\"", i ? ", " : "", i,
                 data->variants.items[i]);
    return cd_fail(error, CD_ERROR_ARGUMENT, "has no variant \"%s\"; it has %s", name, names[0] ? names : "none");
}

/* Parts that no variant changes keep whatever material the program gave them. */
static bool dress(cd_world *world, cd_component component, const cd_model_content *model, const cd_model_mesh *mesh,
                  uint32_t variant, cd_error *error) {
    cd_mesh_renderer *renderer = cd_component_get_data(world, component);
    cd_list before = renderer->materials;
    cd_material *materials = calloc(mesh->primitive_count + (size_t)1, sizeof *materials);
    if (!materials)
        return cd_fail_memory(error);
    uint32_t part = 0;
    for (; part < mesh->primitive_count; part++) {
        const cd_model_primitive *primitive = &mesh->primitives[part];
        if (primitive->mapping_count == 0 && part < before.count)
            materials[part] = ((const cd_material *)before.items)[part];
        for (uint32_t k = 0; k < primitive->mapping_count; k++)
            if (primitive->mappings[k].variant == variant)
                materials[part].id = model->materials[primitive->mappings[k].material];
    }
    while (part > 0 && !materials[part - 1].id)
        part--;
    renderer->materials = (cd_list){part ? materials : NULL, part};
    bool ok = cd_component_commit(world, component, error);
    if (!ok)
        renderer->materials = before;
    free(materials);
    return ok;
}

static bool dress_tree(cd_world *world, const cd_node *top, cd_model handle, const cd_model_content *model,
                       uint32_t variant, cd_error *error) {
    bool ok = true;
    for (const cd_node *node = top; ok && node;) {
        cd_component component = cd_component_get(world, (cd_object){node->handle}, &cd_mesh_renderer_type);
        const cd_mesh_renderer *renderer = cd_component_get_data(world, component);
        cd_asset_origin origin;
        if (node != top && cd_component_get(world, (cd_object){node->handle}, &cd_variants_type).id) {
            node = cd_node_skip(node, top); /* another copy, with a choice of its own */
            continue;
        }
        if (renderer && cd_asset_get_origin(world->assets, renderer->mesh.id, &origin) && origin.model == handle.id)
            ok = dress(world, component, model, &model->data->meshes.items[origin.index], variant, error);
        node = cd_node_next(node, top);
    }
    return ok;
}

bool cd_variants_choose(cd_world *world, cd_component component, const char *name, cd_error *error) {
    if (cd_component_get_type(world, component) != &cd_variants_type)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the component is destroyed, or its type is not \"variants\"");
    cd_variants *variants = cd_component_get_data(world, component);
    if (!cd_asset_wait(world->assets, variants->model.id, error))
        return false;
    const cd_model_content *model = cd_asset_get_content(world->assets, variants->model.id, CD_TYPE_MODEL);
    const cd_node *top = cd_node_get(world, cd_component_get_object(world, component));
    uint32_t index = CD_NONE;
    bool ok = (model || cd_fail(error, CD_ERROR_ARGUMENT, "is not a model")) &&
              find_variant(model->data, name, &index, error) &&
              dress_tree(world, top, variants->model, model, index, error);
    if (ok)
        variants->chosen = name ? (int32_t)index : CD_NO_VARIANT;
    else
        cd_error_prefix(error, "%s", cd_asset_get_name(world->assets, variants->model.id));
    for (const cd_component_record *record = top->components; record; record = record->next)
        if (record->class->role == CD_ROLE_ANIMATOR)
            cd_animator_show_materials(world, record);
    cd_shared_release(model);
    return ok;
}

cd_variants cd_variants_defaults(void) {
    return *(const cd_variants *)cd_variants_type.defaults;
}
