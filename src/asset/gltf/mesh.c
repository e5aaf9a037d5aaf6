/* Checks each primitive, and turns it into a recipe for a geometry. */
#include "asset/gltf/gltf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_SIZE 24 /* of an attribute */

static const struct {
    const char *name;
    uint32_t narrowest, widest;
} attribute_kinds[CD_ATTRIBUTE_COUNT] = {
    {"POSITION", 3, 3},  {"NORMAL", 3, 3},    {"TANGENT", 4, 4},
    {"TEXCOORD_", 2, 2}, {"TEXCOORD_", 2, 2}, {"COLOR_0", 3, 4},
};

static const cd_accessor *read_attribute(cd_gltf *gltf, const json_t *attributes, const char *name, uint32_t narrowest,
                                         uint32_t widest, const cd_accessor *positions) {
    const cd_accessor *accessor = cd_gltf_accessor(gltf, json_object_get(attributes, name), name, narrowest, widest);
    if (accessor && accessor->count != positions->count)
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a count of %u for %s (accessor %u), but %u for POSITION (accessor %u)",
                     accessor->count, name, accessor->index, positions->count, positions->index);
    return accessor;
}

static uint32_t count_joint_sets(const json_t *attributes) {
    for (uint32_t count = 0;; count++) {
        char joints[24], weights[24];
        snprintf(joints, sizeof joints, "JOINTS_%u", count);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", count);
        if (!json_object_get(attributes, joints) || !json_object_get(attributes, weights))
            return count;
    }
}

static void read_deformation(cd_gltf *gltf, const json_t *attributes, const json_t *targets, char names[][NAME_SIZE],
                             cd_recipe *recipe) {
    const cd_accessor *positions = recipe->attributes[CD_ATTRIBUTE_POSITION], **next = recipe->more;
    if ((size_t)positions->count * ((size_t)recipe->joint_sets + recipe->morph_count) > CD_MAX_DEFORMING_VALUES)
        cd_gltf_fail(gltf, CD_ERROR_LIMIT, "has more than %u vertices times morph targets and joint sets",
                     CD_MAX_DEFORMING_VALUES);
    for (uint32_t i = 0; i < 2 * recipe->joint_sets && !gltf->failed; i++) {
        char name[24];
        snprintf(name, sizeof name, "%s_%u", i % 2 ? "WEIGHTS" : "JOINTS", i / 2);
        *next = read_attribute(gltf, attributes, name, 4, 4, positions);
        if (!*next++)
            cd_gltf_require(gltf, attributes, name);
    }
    for (uint32_t target = 0; target < recipe->morph_count && !gltf->failed; target++)
        for (int kind = 0; kind < CD_ATTRIBUTE_COUNT; kind++) {
            bool tangent = kind == CD_ATTRIBUTE_TANGENT; /* whose offsets have no handedness */
            *next++ = read_attribute(gltf, json_array_get(targets, target), names[kind],
                                     attribute_kinds[kind].narrowest - tangent, attribute_kinds[kind].widest - tangent,
                                     positions);
        }
}

/* NULL where the primitive has no triangles, or a fault. */
static cd_recipe *read_recipe(cd_gltf *gltf, const json_t *primitive, const cd_model_primitive *looks,
                              uint32_t morph_count) {
    const json_t *attributes = cd_gltf_object(gltf, primitive, "attributes");
    const cd_accessor *positions = cd_gltf_accessor(gltf, json_object_get(attributes, "POSITION"), "POSITION", 3, 3);
    if (!positions && !gltf->failed)
        cd_gltf_warn(gltf, "%s has no POSITION, and is left out", gltf->subject);
    uint32_t joint_sets = count_joint_sets(attributes);
    cd_recipe *recipe = positions ? cd_gltf_borrow(gltf, 1, cd_recipe_get_size(joint_sets, morph_count)) : NULL;
    if (!recipe)
        return NULL;
    recipe->mode = (uint32_t)cd_gltf_size(gltf, primitive, "mode", CD_MODE_TRIANGLES);
    recipe->joint_sets = joint_sets;
    recipe->morph_count = morph_count;
    char names[CD_ATTRIBUTE_COUNT][NAME_SIZE];
    for (int kind = 0; kind < CD_ATTRIBUTE_COUNT; kind++) {
        if (kind == CD_ATTRIBUTE_UV0 || kind == CD_ATTRIBUTE_UV1)
            snprintf(names[kind], NAME_SIZE, "%s%u", attribute_kinds[kind].name,
                     gltf->materials[looks->material].uv_sets[kind - CD_ATTRIBUTE_UV0]);
        else
            snprintf(names[kind], NAME_SIZE, "%s", attribute_kinds[kind].name);
        recipe->attributes[kind] = read_attribute(gltf, attributes, names[kind], attribute_kinds[kind].narrowest,
                                                  attribute_kinds[kind].widest, positions);
    }
    read_deformation(gltf, attributes, cd_gltf_array(gltf, primitive, "targets"), names, recipe);
    recipe->indices = cd_gltf_accessor(gltf, json_object_get(primitive, "indices"), "its indices", 1, 1);
    if (recipe->indices && !cd_accessor_is_unsigned(recipe->indices))
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "takes its indices from accessor %u, which does not hold unsigned integers",
                     recipe->indices->index);
    if (!gltf->failed && cd_recipe_count_triangles(recipe) > CD_GEOMETRY_MAX_TRIANGLES)
        cd_gltf_fail(gltf, CD_ERROR_LIMIT, "has more than %u triangles", CD_GEOMETRY_MAX_TRIANGLES);
    uint32_t corners = (recipe->indices ? recipe->indices : positions)->count;
    if (recipe->mode == CD_MODE_TRIANGLES && corners % 3 != 0)
        cd_gltf_warn(gltf, "%s has %u corners, so its last triangle is incomplete and left out", gltf->subject,
                     corners);
    else if (recipe->mode == CD_MODE_LINES && corners % 2 != 0)
        cd_gltf_warn(gltf, "%s has %u ends, so its last line is incomplete and left out", gltf->subject, corners);
    else if (corners > 0 && cd_recipe_count_triangles(recipe) == 0)
        cd_gltf_warn(gltf, "%s has only %u vertices, too few for its mode, so it is left out", gltf->subject, corners);

    const cd_model_material *materials = gltf->model->materials.items;
    recipe->tangent_uv_set = cd_model_material_find_tangent_set(&materials[looks->material]);
    for (uint32_t i = 0; i < looks->mapping_count && recipe->tangent_uv_set == CD_NONE; i++)
        recipe->tangent_uv_set = cd_model_material_find_tangent_set(&materials[looks->mappings[i].material]);
    return !gltf->failed && cd_recipe_count_triangles(recipe) > 0 ? recipe : NULL;
}

/* Measured, since the min and max that a file states are often wrong. */
static cd_box measure_positions(cd_gltf *gltf, uint32_t index) {
    cd_accessor *accessor = gltf->accessors[index];
    if (accessor->has_bounds)
        return accessor->bounds;
    const float *positions = cd_accessor_view_floats(accessor);
    float *converted = NULL;
    if (!positions) {
        positions = converted = calloc(accessor->count + (size_t)1, 3 * sizeof *converted);
        if (!converted) {
            cd_gltf_fail_memory(gltf);
            return cd_box_empty();
        }
        cd_accessor_read_floats(accessor, converted, 3);
    }
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t vertex = 0; vertex < accessor->count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = CD_MIN(positions[3 * vertex + axis], low[axis]);
            high[axis] = CD_MAX(positions[3 * vertex + axis], high[axis]);
        }
    }
    free(converted);
    accessor->has_bounds = true;
    return accessor->bounds = (cd_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/* Finds or adds the task that builds the recipe. */
static bool plan_geometry(cd_gltf *gltf, cd_gltf_task task, cd_model_primitive *primitive) {
    const char *key = (const char *)task.recipe;
    size_t key_size = cd_recipe_get_size(task.recipe->joint_sets, task.recipe->morph_count);
    const json_t *known = json_object_getn(gltf->recipes, key, key_size);
    size_t index = known ? (size_t)json_integer_value(known) : gltf->tasks.count;
    if (!known && (json_object_setn_new_nocheck(gltf->recipes, key, key_size, json_integer((json_int_t)index)) != 0 ||
                   !cd_array_push(&gltf->tasks, task)))
        return cd_gltf_fail_memory(gltf);
    return cd_array_push(&gltf->uses, (cd_gltf_use){primitive, index}) || cd_gltf_fail_memory(gltf);
}

static bool check_primitive(cd_gltf *gltf, const json_t *primitive) {
    if (!json_is_object(primitive))
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is not a JSON object");
    size_t mode = cd_gltf_size(gltf, primitive, "mode", CD_MODE_TRIANGLES);
    if (mode > CD_MODE_FAN)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has the unknown mode %zu", mode);
    return cd_gltf_require(gltf, primitive, "attributes");
}

static uint32_t use_material(cd_gltf *gltf, const json_t *primitive) {
    uint32_t count = cd_gltf_count(gltf, "materials");
    uint32_t material = cd_gltf_index(gltf, json_object_get(primitive, "material"), "material", count);
    if (material == CD_NONE) {
        material = count;
        gltf->model->materials.count = count + (size_t)1;
    }
    gltf->materials[material].used = true;
    return material;
}

/* By a convention that the specification notes, they are in the mesh's extras. */
static void read_morph_names(cd_gltf *gltf, const json_t *object, cd_model_mesh *mesh) {
    const json_t *names = json_object_get(json_object_get(object, "extras"), "targetNames");
    if (mesh->morph_count == 0 || json_array_size(names) != mesh->morph_count)
        return;
    mesh->morph_names = cd_gltf_keep(gltf, mesh->morph_count, sizeof *mesh->morph_names);
    for (uint32_t i = 0; i < mesh->morph_count && !gltf->failed; i++) {
        const json_t *name = json_array_get(names, i);
        mesh->morph_names[i] =
            json_is_string(name) ? cd_reader_keep_name(gltf->reader, json_string_value(name), json_string_length(name))
                                 : "";
        if (!mesh->morph_names[i])
            cd_gltf_fail_memory(gltf);
    }
}

bool cd_gltf_use_mesh(cd_gltf *gltf, uint32_t index) {
    cd_model_mesh *mesh = &gltf->model->meshes.items[index];
    if (mesh->primitives)
        return true;
    const json_t *object = cd_gltf_enter(gltf, json_object_get(gltf->root, "meshes"), "mesh", index);
    cd_gltf_require(gltf, object, "primitives");
    const json_t *list = cd_gltf_array(gltf, object, "primitives");
    size_t count = json_array_size(list);
    mesh->primitives = cd_gltf_keep(gltf, count, sizeof *mesh->primitives);
    cd_gltf_task *tasks = cd_gltf_borrow(gltf, count, sizeof *tasks);
    for (size_t i = 0; i < count; i++) {
        size_t targets = json_array_size(json_object_get(json_array_get(list, i), "targets"));
        mesh->morph_count = CD_MAX(mesh->morph_count, (uint32_t)targets);
    }
    read_morph_names(gltf, object, mesh);

    cd_box bounds = cd_box_empty();
    bool skinned = false;
    for (uint32_t i = 0; i < count && !gltf->failed; i++) {
        const json_t *primitive = json_array_get(list, i);
        cd_gltf_set_subject(gltf, "primitive %u of mesh %u", i, index);
        if (!check_primitive(gltf, primitive))
            continue;
        cd_model_primitive looks = {.material = use_material(gltf, primitive)};
        cd_gltf_read_mappings(gltf, primitive, &looks);
        bool morphs = json_array_size(json_object_get(primitive, "targets")) > 0;
        const cd_recipe *recipe = read_recipe(gltf, primitive, &looks, morphs ? mesh->morph_count : 0);
        if (!recipe)
            continue;
        bounds = cd_box_merge(bounds, measure_positions(gltf, recipe->attributes[CD_ATTRIBUTE_POSITION]->index));
        skinned |= recipe->joint_sets > 0;
        tasks[mesh->primitive_count] = (cd_gltf_task){recipe, index, i, .cost = 16 * cd_recipe_count_triangles(recipe)};
        mesh->primitives[mesh->primitive_count++] = looks;
    }
    for (uint32_t i = 0; i < mesh->primitive_count && !gltf->failed; i++) {
        ((cd_recipe *)tasks[i].recipe)->center = skinned ? (cd_vec3){0} : cd_geometry_choose_center(bounds);
        plan_geometry(gltf, tasks[i], &mesh->primitives[i]);
    }
    return !gltf->failed;
}
