/* The objects of a mesh's parts hand them to one renderer on their parent. A part that the scene has moved or changed
 * keeps its own renderer, which shows the mesh with its other parts cut away. */
#include "base/error.h"
#include "world/scene_file/old_fbx.h"

#include <candela/builtin.h>

#include <string.h>

/* A material that draws nothing, or 0 on a fault. */
static cd_asset get_blank(cd_scene_reader *reader, cd_error *error) {
    cd_material_desc desc = cd_material_defaults();
    desc.alpha = 0;
    desc.alpha_mode = CD_ALPHA_MASK;
    if (!reader->blank)
        reader->blank = cd_material_create(reader->world->assets, "left out", &desc, error).id;
    return reader->blank;
}

static bool is_plain_part(const cd_component_record *record, const cd_model_mesh *mesh) {
    const cd_node *node = record->node;
    cd_matrix local = cd_node_get_matrix(node), identity = cd_matrix_identity();
    bool unmoved = true;
    for (int i = 0; i < 12; i++)
        unmoved &= local.m[i / 4][i % 4] == identity.m[i / 4][i % 4];
    return unmoved && node->active && !node->layers && record->enabled && node->components == record && !record->next &&
           node->parent->parent &&
           (mesh->morph_count || strcmp(cd_node_get_name(node), cd_node_get_name(node->parent)) == 0);
}

/* The renderer that takes a part, which is `record` itself if its parent cannot. NULL on a fault. */
static cd_component_record *choose_renderer(cd_scene_reader *reader, cd_component_record *record,
                                            const cd_model_mesh *mesh, uint32_t part, bool *fresh, cd_error *error) {
    const cd_mesh_renderer *own = record->data;
    *fresh = true;
    if (!is_plain_part(record, mesh))
        return record;
    for (cd_component_record *other = record->node->parent->components; other; other = other->next) {
        const cd_mesh_renderer *shared = cd_component_record_get_renderer(other);
        if (!shared)
            continue;
        *fresh = !(other->class == record->class && shared->mesh.id == own->mesh.id &&
                   shared->no_shadows == own->no_shadows && part < shared->materials.count &&
                   ((const cd_material *)shared->materials.items)[part].id == reader->blank);
        return *fresh ? record : other;
    }
    return cd_component_record_create(reader->world, record->node->parent, record->class, record->data, error);
}

/* A fresh renderer starts with every part cut away. */
static bool show_part(cd_scene_reader *reader, const cd_mesh_renderer *from, cd_mesh_renderer *to, uint32_t part,
                      uint32_t count, bool fresh, cd_error *error) {
    cd_material *materials = cd_arena_allocate(&reader->lists, count, sizeof *materials);
    if (!materials)
        return cd_fail_memory(error);
    cd_material own = from->materials.count ? *(const cd_material *)from->materials.items : (cd_material){0};
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        materials[i] = i == part ? (own.id ? own : from->material)
                       : fresh   ? (cd_material){reader->blank}
                                 : ((const cd_material *)to->materials.items)[i];
        any |= materials[i].id != 0;
    }
    to->material = (cd_material){0};
    to->materials = (cd_list){materials, any ? count : 0};
    return true;
}

/* The place in the skin of a saved joint: the first free one from `next` on that has its name, or CD_NONE. */
static uint32_t find_joint(const cd_model_data *data, const cd_model_skin *skin, const cd_node *joint, uint32_t next) {
    for (int exact = 1; joint && exact >= 0; exact--) {
        for (uint32_t i = 0, count = skin->joint_count - 1; i < count; i++) {
            uint32_t place = 1 + (next - 1 + i) % count;
            const char *name = data->nodes.items[skin->joints[place]].name;
            if (exact ? strcmp(cd_node_get_name(joint), name) == 0 : cd_old_fbx_has_name(joint, name))
                return place;
        }
    }
    return CD_NONE;
}

/* Both lists start with the mesh's own object, and have the bones in the same order, but Assimp left out those that do
 * not move the part. So a joint that has been renamed or removed is taken for the one after the last. */
static bool place_joints(cd_scene_reader *reader, const cd_model_data *data, const cd_model_skin *skin,
                         const cd_skinned_mesh_renderer *from, cd_component_record *target, bool fresh,
                         cd_error *error) {
    cd_skinned_mesh_renderer *to = target->data;
    cd_object *joints = cd_arena_allocate(&reader->lists, skin->joint_count, sizeof *joints);
    cd_matrix *binds = cd_arena_allocate(&reader->lists, skin->joint_count, sizeof *binds);
    if (!joints || !binds)
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        bool kept = !fresh && i < to->joints.count && i < to->inverse_binds.count;
        joints[i] = kept ? ((const cd_object *)to->joints.items)[i] : (cd_object){i ? 0 : target->node->handle};
        binds[i] = kept ? ((const cd_matrix *)to->inverse_binds.items)[i] : cd_matrix_identity();
    }
    for (uint32_t i = 1, next = 1; i < from->joints.count; i++) {
        cd_object joint = ((const cd_object *)from->joints.items)[i];
        uint32_t place = find_joint(data, skin, cd_node_get(reader->world, joint), next);
        place = place == CD_NONE ? next : place;
        if (place == skin->joint_count)
            continue;
        joints[place] = joint;
        if (i < from->inverse_binds.count)
            binds[place] = ((const cd_matrix *)from->inverse_binds.items)[i];
        next = place + 1;
    }
    to->joints = (cd_list){joints, skin->joint_count};
    to->inverse_binds = (cd_list){binds, skin->joint_count};
    return true;
}

static const cd_model_skin *find_skin(const cd_model_data *data, uint32_t mesh) {
    for (const cd_model_node *node = data->nodes.items; node < data->nodes.items + data->nodes.count; node++)
        if (node->mesh == mesh && node->skin != CD_NONE)
            return &data->skins.items[node->skin];
    return NULL;
}

static bool mend_renderer(cd_scene_reader *reader, cd_component_record *record, uint32_t part, cd_error *error) {
    const cd_mesh_renderer *from = record->data;
    cd_asset_origin origin;
    if (!cd_asset_get_origin(reader->world->assets, from->mesh.id, &origin))
        return true;
    const cd_model_data *data = cd_old_fbx_get_data(reader, origin.model);
    const cd_model_mesh *mesh = &data->meshes.items[origin.index];
    const cd_skinned_mesh_renderer *skinned = record->class->role == CD_ROLE_SKINNED_MESH ? record->data : NULL;
    const cd_model_skin *skin = skinned && skinned->joints.count ? find_skin(data, origin.index) : NULL;
    cd_component_record *target = record;
    bool fresh = true;
    if (mesh->primitive_count > 1 &&
        !(get_blank(reader, error) && (target = choose_renderer(reader, record, mesh, part, &fresh, error)) &&
          show_part(reader, from, target->data, part, mesh->primitive_count, fresh, error)))
        return false;
    if ((skin && !place_joints(reader, data, skin, skinned, target, fresh, error)) ||
        !cd_component_record_commit(reader->world, target, error))
        return false;
    if (target != record)
        cd_component_record_remove(reader->world, record);
    return true;
}

bool cd_old_fbx_mend_renderers(cd_scene_reader *reader, json_t *object, cd_error *error) {
    json_t *components = json_object_get(object, "components");
    for (size_t i = 0; i < json_array_size(components); i++) {
        cd_component_record *record = cd_old_fbx_get_component(reader, json_array_get(components, i));
        const char *key;
        if (!record || !cd_component_record_get_renderer(record) ||
            json_unpack(json_array_get(components, i), "{s:{s:{s:s}}}", "fields", "mesh", "asset", &key) != 0)
            continue;
        uint64_t part = cd_lookup_get(&reader->old_parts, (uintptr_t)json_object_get(reader->assets, key));
        if (part && !mend_renderer(reader, record, (uint32_t)part - 1, error))
            return false;
        cd_arena_reset(&reader->lists);
    }
    return true;
}
