/* A node's transform is T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹, with offsets and pivots for both its rotation
 * and its scale. That is always one translation, one rotation and one scale.
 *
 * A node that does not inherit its parent's scale P whole has T P⁻¹ R S K instead, where K is the scale that it takes
 * over axis by axis. If P is the same on all axes, it commutes with R. Otherwise T P⁻¹ needs a node of its own, the
 * compensator. */
#include "asset/fbx/curve.h"
#include "asset/fbx/fbx.h"

#define EVEN 1e-4 /* the share by which the axes of an even scale may differ, as they do in baked files */

#define ZYX 5 /* the rotation order that undoes the default one */

static const cd_vec3 one = {1, 1, 1};

static cd_vec3 multiply(cd_vec3 a, cd_vec3 b) {
    return (cd_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* Nothing undoes a scale of zero, so the child vanishes with its parent. */
static cd_vec3 invert(cd_vec3 scale) {
    const double least = 1e-12;
    return (cd_vec3){fabs(scale.x) > least ? 1 / scale.x : 1, fabs(scale.y) > least ? 1 / scale.y : 1,
                     fabs(scale.z) > least ? 1 / scale.z : 1};
}

static cd_vec3 get_term(const cd_fbx_node *node, cd_fbx_term term) {
    return cd_fbx_property_get(node->terms[term], term == CD_FBX_SCALING ? one : (cd_vec3){0});
}

static bool is_zero(cd_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static cd_quat from_euler(cd_vec3 degrees, int order) {
    static const char axes[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    const double angles[] = {degrees.x, degrees.y, degrees.z};
    double q[] = {0, 0, 0, 1};
    for (int i = 0; i < 3; i++) {
        int axis = (int)axes[order][i];
        if (angles[axis] == 0)
            continue;
        double half = angles[axis] * CD_FBX_RADIANS / 2, sine = sin(half), cosine = cos(half);
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        const double old[] = {q[axis], q[next], q[last], q[3]}; /* the product with a turn about one axis */
        q[axis] = cosine * old[0] + sine * old[3];
        q[next] = cosine * old[1] - sine * old[2];
        q[last] = cosine * old[2] + sine * old[1];
        q[3] = cosine * old[3] - sine * old[0];
    }
    return (cd_quat){q[0], q[1], q[2], q[3]};
}

cd_quat cd_fbx_get_rotation(const cd_fbx_node *node, bool compensator) {
    if (compensator)
        return cd_quat_identity();
    cd_vec3 pre = get_term(node, CD_FBX_PRE_ROTATION), post = get_term(node, CD_FBX_POST_ROTATION);
    cd_quat turn = from_euler(get_term(node, CD_FBX_ROTATION), node->rotation_order);
    if (!is_zero(pre))
        turn = cd_quat_multiply(from_euler(pre, 0), turn);
    return is_zero(post) ? turn : cd_quat_multiply(turn, from_euler(cd_vec3_scale(post, -1), ZYX));
}

bool cd_fbx_has_pivots(const cd_fbx_node *node) {
    for (cd_fbx_term term = CD_FBX_SCALING_OFFSET; term <= CD_FBX_SCALING_PIVOT; term++)
        if (node->terms[term] && (node->terms[term]->bound || !is_zero(get_term(node, term))))
            return true;
    return false;
}

cd_vec3 cd_fbx_get_position(const cd_fbx *fbx, const cd_fbx_node *node, bool compensator) {
    if (!compensator && node->compensator != CD_NONE)
        return (cd_vec3){0};
    cd_vec3 moved = cd_vec3_add(get_term(node, CD_FBX_TRANSLATION), get_term(node, CD_FBX_ROTATION_OFFSET));
    if (!cd_fbx_has_pivots(node))
        return cd_vec3_scale(moved, fbx->unit);
    cd_vec3 scaling_pivot = get_term(node, CD_FBX_SCALING_PIVOT), pivot = get_term(node, CD_FBX_ROTATION_PIVOT);
    cd_vec3 at = cd_vec3_subtract(scaling_pivot, multiply(scaling_pivot, get_term(node, CD_FBX_SCALING)));
    at = cd_vec3_subtract(cd_vec3_add(at, get_term(node, CD_FBX_SCALING_OFFSET)), pivot);
    at = cd_vec3_add(cd_quat_rotate(cd_fbx_get_rotation(node, false), at), pivot);
    return cd_vec3_scale(cd_vec3_add(at, moved), fbx->unit);
}

/* K in the formula above. */
static cd_vec3 get_inherited_scale(cd_fbx *fbx, const cd_fbx_node *node) {
    cd_vec3 scale = one;
    for (; node->inheritance != CD_FBX_INHERIT_WHOLE && cd_fbx_spend(&fbx->file, 8); node = node->parent)
        if (node->inheritance == CD_FBX_INHERIT_BY_AXIS)
            scale = multiply(scale, get_term(node->parent, CD_FBX_SCALING));
    return scale;
}

cd_vec3 cd_fbx_get_scale(cd_fbx *fbx, const cd_fbx_node *node, bool compensator) {
    cd_vec3 own = get_term(node, CD_FBX_SCALING);
    if (compensator)
        return invert(multiply(get_term(node->parent, CD_FBX_SCALING), get_inherited_scale(fbx, node->parent)));
    if (node->compensator != CD_NONE)
        return multiply(own, get_inherited_scale(fbx, node));
    return node->inheritance == CD_FBX_INHERIT_NONE ? multiply(own, invert(get_term(node->parent, CD_FBX_SCALING)))
                                                    : own;
}

cd_fbx_pose cd_fbx_get_geometric_pose(const cd_fbx *fbx, const cd_fbx_node *node) {
    const cd_fbx_document *file = &fbx->file;
    return (cd_fbx_pose){
        cd_vec3_scale(cd_fbx_get_vector(file, node->object, "GeometricTranslation", (cd_vec3){0}), fbx->unit),
        from_euler(cd_fbx_get_vector(file, node->object, "GeometricRotation", (cd_vec3){0}), 0),
        cd_fbx_get_vector(file, node->object, "GeometricScaling", one)};
}

static bool is_even(const double scale[3]) {
    return fabs(scale[0] - scale[1]) + fabs(scale[0] - scale[2]) <= EVEN * fabs(scale[0]);
}

/* Whether a curve node keeps the scale even, at each key and halfway to the next. */
static bool stays_even(cd_fbx *fbx, const cd_fbx_object *curve_node, const cd_fbx_property *scaling) {
    cd_fbx_property driven = *scaling;
    cd_fbx_bind(fbx, curve_node, &driven);
    bool even = driven.curves[0] || driven.curves[1] || driven.curves[2] || is_even(driven.values);
    for (int axis = 0; axis < 3; axis++) {
        const cd_fbx_curve *curve = driven.curves[axis];
        size_t hints[3] = {0};
        for (size_t i = 0; even && curve && i < 2 * curve->count - 1 && cd_fbx_spend(&fbx->file, 32); i++) {
            double time = (curve->keys[i / 2].time + curve->keys[(i + 1) / 2].time) / 2;
            for (int k = 0; k < 3; k++)
                if (driven.curves[k])
                    driven.values[k] = cd_fbx_curve_evaluate(driven.curves[k], time, &hints[k]);
            even = is_even(driven.values);
        }
    }
    return even;
}

static bool has_even_scale(cd_fbx *fbx, const cd_fbx_node *node) {
    const cd_fbx_property *scaling = node->terms[CD_FBX_SCALING];
    bool even = !scaling || !scaling->has_values || is_even(scaling->values);
    CD_FBX_FOR_INPUTS (link, &fbx->file, node->object, CD_FBX_CURVE_NODE, NULL)
        if (even && scaling && cd_fbx_equal(link->property, scaling->name))
            even = stays_even(fbx, link->source, scaling);
    return even;
}

bool cd_fbx_prepare_transform(cd_fbx *fbx, cd_fbx_node *node) {
    static const char *const names[CD_FBX_TERM_COUNT] = {"Lcl Translation", "RotationOffset", "ScalingOffset",
                                                         "RotationPivot",   "ScalingPivot",   "Lcl Rotation",
                                                         "PreRotation",     "PostRotation",   "Lcl Scaling"};
    const cd_fbx_document *file = &fbx->file;
    for (int term = 0; term < CD_FBX_TERM_COUNT; term++)
        node->terms[term] = cd_fbx_find_property(file, node->object, names[term]);
    double order = cd_fbx_get_number(file, node->object, "RotationOrder", 0);
    if (cd_fbx_get_number(file, node->object, "RotationActive", 1) == 0 ||
        cd_fbx_get_number(file, node->object, "RotationSpaceForLimitOnly", 0) != 0)
        node->terms[CD_FBX_PRE_ROTATION] = node->terms[CD_FBX_POST_ROTATION] = NULL;
    else if (order > 0 && order < 6)
        node->rotation_order = (int)order;

    double type = cd_fbx_get_number(file, node->object, "InheritType", CD_FBX_INHERIT_WHOLE);
    const cd_fbx_node *parent = node->parent;
    node->inheritance = parent && (type == CD_FBX_INHERIT_BY_AXIS || type == CD_FBX_INHERIT_NONE)
                            ? (cd_fbx_inheritance)type
                            : CD_FBX_INHERIT_WHOLE;
    node->even_inherited = !parent || node->inheritance == CD_FBX_INHERIT_WHOLE ||
                           (node->inheritance == CD_FBX_INHERIT_NONE ? parent->even_inherited : parent->even_scale);
    node->even_scale = node->even_inherited && (!node->first_child || has_even_scale(fbx, node));
    return parent && node->inheritance != CD_FBX_INHERIT_WHOLE && !parent->even_scale;
}
