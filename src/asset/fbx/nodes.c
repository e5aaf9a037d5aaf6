/* The hierarchy: which nodes the model gets, where they stand, and which of them are hidden. */
#include "asset/fbx/fbx.h"

#include "base/text.h"

#define COMPENSATOR " (unscaled)" /* ends the name of one */

/* The values of a LOD group's DisplayLevels. */
enum {
    LEVEL_BY_DISTANCE,
    LEVEL_SHOWN,
};

static uint32_t add_node(cd_fbx *fbx, const char *name, uint32_t parent, cd_fbx_pose pose, cd_node_purpose purpose) {
    cd_model_node node = {name,    parent,        CD_NONE,       CD_NONE,    CD_NONE,
                          CD_NONE, pose.position, pose.rotation, pose.scale, .purpose = purpose};
    return cd_fbx_check_memory(&fbx->file, cd_array_push(&fbx->model->nodes, node))
               ? (uint32_t)fbx->model->nodes.count - 1
               : CD_NONE;
}

/* The root turns the file's axes into +X right, +Y up and +Z towards the viewer. */
static cd_fbx_pose get_root_pose(const cd_fbx_document *file) {
    static const char *const names[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    cd_matrix axes = {0};
    for (int row = 0; row < 3; row++) {
        double axis = cd_fbx_get_number(file, &file->settings, names[row][0], row);
        if (axis >= 0 && axis < 3)
            axes.m[row][(int)axis] = cd_fbx_get_number(file, &file->settings, names[row][1], 1) < 0 ? -1 : 1;
    }
    cd_fbx_pose pose;
    cd_matrix_decompose(cd_matrix_determinant(&axes) != 0 ? &axes : NULL, &pose.position, &pose.rotation, &pose.scale);
    return pose;
}

static cd_matrix place(const cd_matrix *parent, const cd_model_node *node) {
    cd_matrix local = cd_matrix_compose(node->position, node->rotation, node->scale);
    return cd_matrix_multiply(parent, &local);
}

bool cd_fbx_is_visible(const cd_fbx *fbx, const cd_fbx_node *node) {
    return cd_fbx_get_number(&fbx->file, node->object, "Visibility", 1) > 0;
}

static bool inherits_visibility(const cd_fbx *fbx, const cd_fbx_node *node) {
    return cd_fbx_get_number(&fbx->file, node->object, "Visibility Inheritance", 1) != 0;
}

static bool is_in_lod_group(const cd_fbx_node *node) {
    return node->parent && cd_fbx_is(node->parent->object->subtype, "LodGroup");
}

/* A group shows its finest level, since Candela makes the coarser ones itself. */
static void choose_level(cd_fbx *fbx, const cd_fbx_node *group) {
    const cd_fbx_object *levels = cd_fbx_find_input(&fbx->file, group->object, CD_FBX_ATTRIBUTE, "LodGroup");
    bool chosen = false;
    size_t level = 0;
    for (cd_fbx_node *child = group->first_child; child; child = child->next_sibling) {
        char name[48];
        snprintf(name, sizeof name, "DisplayLevels|Level%zu", level++);
        double mode = cd_fbx_get_number(&fbx->file, levels, name, LEVEL_BY_DISTANCE);
        child->suppressed = mode == LEVEL_BY_DISTANCE ? chosen : mode != LEVEL_SHOWN;
        chosen |= mode == LEVEL_BY_DISTANCE;
    }
}

static void find_contents(cd_fbx *fbx, cd_fbx_node *node) {
    cd_fbx_document *file = &fbx->file;
    CD_FBX_FOR_INPUTS (link, file, node->object, CD_FBX_GEOMETRY, NULL) {
        if (!cd_fbx_is(link->source->subtype, "Mesh") && !cd_fbx_is(link->source->subtype, "Line"))
            cd_fbx_warn(file, "object", node->object, "is NURBS or a patch, and is left out; convert it to polygons");
        else if (!node->geometry)
            node->geometry = link->source;
        else if (node->geometry != link->source)
            cd_fbx_warn(file, "object", node->object, "has several geometries, and shows only the first");
    }
    static const char viewport[] = "producer "; /* MotionBuilder's own views */
    cd_word name = node->object->name;
    if (node->geometry || (name.size > strlen(viewport) && cd_text_begins_in_any_case(name.text, viewport)))
        return;
    node->camera = cd_fbx_find_input(file, node->object, CD_FBX_ATTRIBUTE, "Camera");
    node->light = node->camera ? NULL : cd_fbx_find_input(file, node->object, CD_FBX_ATTRIBUTE, "Light");
}

/* A camera looks along +X and a light along -Y, where Candela's both look along -Z. */
static cd_fbx_pose get_holder_pose(const cd_fbx *fbx, const cd_fbx_node *node) {
    if (node->geometry)
        return cd_fbx_get_geometric_pose(fbx, node);
    cd_vec3 axis = {node->light != NULL, node->camera != NULL, 0};
    return (cd_fbx_pose){.rotation = cd_quat_from_axis_angle(axis, -CD_PI / 2), .scale = {1, 1, 1}};
}

static bool is_identity(cd_fbx_pose pose) {
    return cd_vec3_length(pose.position) == 0 && pose.rotation.w == 1 &&
           cd_vec3_length(cd_vec3_subtract(pose.scale, (cd_vec3){1, 1, 1})) == 0;
}

/* What moves or hides the contents without the children goes on a child that holds them. */
static void add_holder(cd_fbx *fbx, cd_fbx_node *node, const char *name) {
    bool inherited = node->parent && node->parent->invisible && inherits_visibility(fbx, node);
    bool filled = node->geometry || node->camera || node->light;
    bool unshown = filled && !is_in_lod_group(node) && cd_fbx_get_number(&fbx->file, node->object, "Show", 1) == 0;
    node->hides_children = true;
    for (const cd_fbx_node *child = node->first_child; child; child = child->next_sibling)
        node->hides_children &= inherits_visibility(fbx, child);
    node->invisible = inherited || !cd_fbx_is_visible(fbx, node);
    node->suppressed |=
        (inherited && !node->parent->hides_children && node->hides_children) || (unshown && !node->first_child);
    fbx->model->nodes.items[node->index].hidden =
        node->suppressed || (node->hides_children && !cd_fbx_is_visible(fbx, node));
    node->holder = node->index;
    if (!filled)
        return;
    cd_fbx_pose pose = get_holder_pose(fbx, node);
    if (!is_identity(pose) || !node->hides_children || (unshown && node->first_child))
        node->holder = add_node(fbx, name, node->index, pose, CD_NODE_HOLDER);
    if (node->holder != node->index && node->holder != CD_NONE)
        fbx->model->nodes.items[node->holder].hidden =
            (unshown && node->first_child) || (!node->hides_children && node->invisible);
}

static uint32_t add_posed(cd_fbx *fbx, cd_fbx_node *node, const char *name, uint32_t parent, bool compensator) {
    uint32_t index =
        add_node(fbx, name, parent,
                 (cd_fbx_pose){cd_fbx_get_position(fbx, node, compensator), cd_fbx_get_rotation(node, compensator),
                               cd_fbx_get_scale(fbx, node, compensator)},
                 compensator ? CD_NODE_COMPENSATOR : CD_NODE_OF_FILE);
    if (index != CD_NONE)
        node->world = place(&node->world, &fbx->model->nodes.items[index]);
    return index;
}

static bool add_object(cd_fbx *fbx, cd_fbx_node *node) {
    const char *name = cd_fbx_keep_name(&fbx->file, node->object->name);
    uint32_t parent = node->parent ? node->parent->index : 0;
    node->world = node->parent ? node->parent->world : place(NULL, fbx->model->nodes.items);
    node->compensator = CD_NONE;
    if (cd_fbx_prepare_transform(fbx, node)) {
        char longer[CD_MAX_NAME + sizeof COMPENSATOR];
        snprintf(longer, sizeof longer, "%s" COMPENSATOR, name);
        node->compensator = add_posed(fbx, node, cd_fbx_keep_name(&fbx->file, cd_fbx_word(longer)), parent, true);
        parent = node->compensator;
    }
    node->index = add_posed(fbx, node, name, parent, false);
    if (!cd_fbx_check_memory(&fbx->file, cd_array_push(&fbx->nodes, node)))
        return false;
    if (cd_fbx_is(node->object->subtype, "LodGroup"))
        choose_level(fbx, node);
    find_contents(fbx, node);
    add_holder(fbx, node, name);
    return !fbx->file.failed;
}

static bool add_tree(cd_fbx *fbx, cd_fbx_node *top) {
    for (cd_fbx_node *node = top; add_object(fbx, node);) {
        if (node->first_child) {
            node = node->first_child;
            continue;
        }
        while (node != top && !node->next_sibling)
            node = node->parent;
        if (node == top)
            return true;
        node = node->next_sibling;
    }
    return false;
}

/* A node that several claim stays with the first. */
static void adopt_children(cd_fbx_document *file, cd_fbx_node *parent) {
    cd_fbx_node **last = &parent->first_child;
    CD_FBX_FOR_INPUTS (link, file, parent->object, CD_FBX_MODEL, NULL) {
        cd_fbx_node *child = link->source->made;
        if (link->property.size || child->parent)
            continue;
        child->parent = parent;
        *last = child;
        last = &child->next_sibling;
    }
}

/* Turns a camera or light towards its target, as both stand at rest. */
static void aim(cd_fbx *fbx, const cd_fbx_node *node) {
    CD_FBX_FOR_INPUTS (link, &fbx->file, node->object, CD_FBX_MODEL, NULL) {
        const cd_fbx_node *target = link->source->made;
        cd_matrix inverse;
        if (!cd_fbx_is(link->property, "LookAtProperty") || !cd_matrix_invert(&node->world, &inverse))
            continue;
        cd_vec3 at = cd_matrix_transform_point(&inverse, cd_matrix_get_column(&target->world, 3));
        cd_matrix look =
            cd_matrix_look_at((cd_vec3){0}, at, cd_matrix_transform_direction(&inverse, (cd_vec3){0, 1, 0}));
        if (cd_vec3_length(at) > 0)
            cd_matrix_decompose(&look, NULL, &fbx->model->nodes.items[node->holder].rotation, NULL);
        if (cd_fbx_find_input(&fbx->file, node->object, CD_FBX_CURVE_NODE, NULL) ||
            cd_fbx_find_input(&fbx->file, target->object, CD_FBX_CURVE_NODE, NULL))
            cd_fbx_warn(&fbx->file, "object", node->object, "does not follow its target in a take; bake it into keys");
    }
}

static void add_camera(cd_fbx *fbx, const cd_fbx_node *node) {
    cd_model_node *holder = &fbx->model->nodes.items[node->holder];
    cd_model_camera camera = cd_fbx_get_camera(fbx, node);
    camera.name = holder->name;
    holder->camera = (uint32_t)fbx->model->cameras.count;
    cd_fbx_check_memory(&fbx->file, cd_array_push(&fbx->model->cameras, camera));
}

bool cd_fbx_read_nodes(cd_fbx *fbx) {
    cd_fbx_document *file = &fbx->file;
    cd_fbx_object *end = file->objects + file->object_count;
    for (cd_fbx_object *object = file->objects; object < end; object++) {
        cd_fbx_node *node = object->kind == CD_FBX_MODEL ? cd_fbx_allocate(file, &file->arena, 1, sizeof *node) : NULL;
        if (node)
            *(cd_fbx_node *)(object->made = node) = (cd_fbx_node){object};
    }
    for (cd_fbx_object *object = file->objects; object < end && !file->failed; object++)
        if (object->kind == CD_FBX_MODEL)
            adopt_children(file, object->made);
    add_node(fbx, "RootNode", CD_NONE, get_root_pose(file), CD_NODE_OF_FILE);
    CD_FBX_FOR_INPUTS (link, file, &file->scene, CD_FBX_MODEL, NULL) {
        cd_fbx_node *node = link->source->made;
        if (!node->parent && !node->index)
            add_tree(fbx, node);
    }
    for (cd_fbx_object *object = file->objects; object < end && !file->failed; object++) {
        cd_fbx_node *node = object->made;
        if (object->kind == CD_FBX_MODEL && !node->parent && !node->index)
            add_tree(fbx, node);
    }
    for (cd_fbx_object *object = file->objects; object < end && !file->failed; object++) {
        const cd_fbx_node *node = object->made;
        if (object->kind != CD_FBX_MODEL)
            continue;
        if (!node->index)
            return cd_fbx_fail(file, object, CD_ERROR_FORMAT,
                               "it is in or below a cycle of nodes that are each other's children");
        if (node->camera || node->light)
            aim(fbx, node);
        if (node->camera)
            add_camera(fbx, node);
    }
    return !file->failed;
}
