/* Skins and blend shapes. */
#include "asset/fbx/surface.h"

#define MOST_BONES (UINT16_MAX - 1)
#define FULL 100 /* per cent */

/* A matrix is stored column by column. */
static cd_matrix read_bind(cd_fbx *fbx, const cd_fbx_object *cluster) {
    cd_fbx_numbers numbers = cd_fbx_read_array(&fbx->file, &fbx->scratch, cluster->element, "Transform");
    cd_matrix bind = cd_matrix_identity();
    for (int i = 0; numbers.count >= 16 && i < 12; i++) {
        double value = numbers.items[4 * (i / 3) + i % 3] * (i >= 9 ? fbx->unit : 1);
        bind.m[i % 3][i / 3] = isfinite(value) ? value : 0;
    }
    return bind;
}

static size_t count_inputs(cd_fbx_document *file, const cd_fbx_object *object, cd_fbx_kind kind, const char *subtype) {
    size_t count = 0;
    CD_FBX_FOR_INPUTS (link, file, object, kind, subtype)
        count++;
    return count;
}

static void read_skin(cd_fbx *fbx, cd_fbx_node *node, const cd_fbx_object *skin, cd_fbx_deformers *deformers) {
    cd_fbx_document *file = &fbx->file;
    size_t count = count_inputs(file, skin, CD_FBX_DEFORMER, "Cluster");
    if (count > MOST_BONES)
        cd_fbx_set_fault(file, node->object, CD_ERROR_LIMIT, "it has more than the limit of %d bones", MOST_BONES);
    deformers->bones = cd_fbx_allocate(file, &file->arena, count, sizeof *deformers->bones);
    CD_FBX_FOR_INPUTS (link, file, skin, CD_FBX_DEFORMER, "Cluster") {
        const cd_fbx_object *bone = cd_fbx_find_input(file, link->source, CD_FBX_MODEL, NULL);
        if (bone)
            deformers->bones[deformers->bone_count++] =
                (cd_fbx_bone){link->source, bone->made, read_bind(fbx, link->source)};
    }
    cd_word method = cd_fbx_get_string(cd_fbx_find(file, skin->element, "SkinningType"), 0);
    if (cd_fbx_is(method, "DualQuaternion") ||
        (cd_fbx_is(method, "Blend") && cd_fbx_read_array(file, &fbx->scratch, skin->element, "BlendWeights").count))
        cd_fbx_warn(file, "object", node->object, "has a dual-quaternion skin, which is blended linearly");
    if (count_inputs(file, node->geometry, CD_FBX_DEFORMER, "Skin") > 1)
        cd_fbx_warn(file, "object", node->object, "has several skins, and only the first moves it");
}

/* Puts a new slider at `*last`, and moves that on. NULL on a fault. */
static cd_fbx_slider *add_slider(cd_fbx_document *file, cd_fbx_deformers *deformers, cd_fbx_slider ***last,
                                 size_t count) {
    if (deformers->morph_count + count > UINT16_MAX)
        cd_fbx_set_fault(file, NULL, CD_ERROR_LIMIT, "a mesh has more than the limit of %d blend shapes", UINT16_MAX);
    cd_fbx_slider *slider = cd_fbx_allocate(file, &file->arena, 1, sizeof *slider + count * sizeof(cd_fbx_stop));
    if (!slider)
        return NULL;
    *slider = (cd_fbx_slider){.first = deformers->morph_count, .count = (uint32_t)count};
    deformers->morph_count += slider->count;
    **last = slider;
    *last = &slider->next;
    return slider;
}

/* Maya writes "deformer.name". */
static cd_word drop_prefix(cd_word name, cd_word deformer) {
    size_t size = deformer.size + 1;
    return name.size > size && name.text[deformer.size] == '.' &&
                   cd_fbx_equal((cd_word){name.text, deformer.size}, deformer)
               ? (cd_word){name.text + size, name.size - size}
               : name;
}

/* A lone shape has the name of its channel. Blender fills FullWeights with a weight for each vertex, and no stops. */
static void read_channel(cd_fbx *fbx, const cd_fbx_link *channel, cd_fbx_slider *slider) {
    cd_fbx_document *file = &fbx->file;
    const cd_fbx_object *object = channel->source;
    cd_fbx_numbers percents = cd_fbx_read_array(file, &fbx->scratch, object->element, "FullWeights");
    slider->channel = object->element;
    slider->property = cd_fbx_find_own(file, object, cd_fbx_word("DeformPercent"));
    slider->rest = cd_fbx_get_scalar(cd_fbx_find(file, object->element, "DeformPercent"), 0, 0);
    size_t i = 0;
    CD_FBX_FOR_INPUTS (link, file, object, CD_FBX_GEOMETRY, "Shape") {
        bool stated = !fbx->from_blender && percents.count == slider->count && isfinite(percents.items[i]);
        cd_word name = slider->count > 1 || !object->name.size ? link->source->name : object->name;
        slider->stops[i] = (cd_fbx_stop){stated ? percents.items[i] : FULL * (double)(i + 1) / slider->count,
                                         link->source->element, drop_prefix(name, channel->target->name)};
        i++;
    }
}

/* The mesh itself is a stop at 0, with the number `count`. */
static double get_stop(const cd_fbx_slider *slider, uint32_t index) {
    return index < slider->count ? slider->stops[index].percent : 0;
}

/* The nearest stop past `from`, upwards if `side` is 1 and downwards if it is -1; or CD_NONE. */
static uint32_t find_stop(const cd_fbx_slider *slider, double from, int side, bool inclusive) {
    uint32_t best = CD_NONE;
    for (uint32_t i = 0; i <= slider->count; i++) {
        double ahead = side * (get_stop(slider, i) - from);
        if ((ahead > 0 || (inclusive && ahead == 0)) &&
            (best == CD_NONE || ahead < side * (get_stop(slider, best) - from)))
            best = i;
    }
    return best;
}

/* A slider blends between the two stops around it. Past the outermost stop, it carries on from the last two. */
void cd_fbx_get_weights(const cd_fbx_slider *slider, float *weights) {
    double percent = cd_fbx_property_get(slider->property, (cd_vec3){slider->rest}).x;
    uint32_t low = find_stop(slider, percent, -1, true), high = find_stop(slider, percent, 1, false);
    if (low == CD_NONE)
        low = find_stop(slider, get_stop(slider, high), 1, false);
    else if (high == CD_NONE)
        high = find_stop(slider, get_stop(slider, low), -1, false);
    memset(weights, 0, slider->count * sizeof *weights);
    if (low == CD_NONE || high == CD_NONE)
        return;
    double share = (percent - get_stop(slider, low)) / (get_stop(slider, high) - get_stop(slider, low));
    share = fmin(fmax(share, -1e6), 1e6);
    if (low < slider->count)
        weights[low] = (float)(1 - share);
    if (high < slider->count)
        weights[high] = (float)share;
}

static void read_sliders(cd_fbx *fbx, const cd_fbx_object *geometry, cd_fbx_deformers *deformers) {
    cd_fbx_document *file = &fbx->file;
    cd_fbx_slider **last = &deformers->sliders;
    CD_FBX_FOR_INPUTS (deformer, file, geometry, CD_FBX_DEFORMER, "BlendShape") {
        CD_FBX_FOR_INPUTS (link, file, deformer->source, CD_FBX_DEFORMER, "BlendShapeChannel") {
            size_t count = count_inputs(file, link->source, CD_FBX_GEOMETRY, "Shape");
            cd_fbx_slider *slider = count ? add_slider(file, deformers, &last, count) : NULL;
            if (slider)
                read_channel(fbx, link, slider);
        }
    }
    for (const cd_fbx_element *shape = geometry->element->children; shape; shape = shape->next) {
        cd_fbx_slider *slider = cd_fbx_is(shape->name, "Shape") ? add_slider(file, deformers, &last, 1) : NULL;
        if (!slider)
            continue;
        slider->stops[0] = (cd_fbx_stop){FULL, shape, cd_fbx_get_string(shape, 0)};
        slider->property = cd_fbx_find_own(file, geometry, slider->stops[0].name);
    }
    if (!deformers->sliders)
        return;
    float *weights = cd_fbx_allocate(file, &fbx->model->arena, deformers->morph_count, sizeof *weights);
    const char **names = cd_fbx_allocate(file, &fbx->model->arena, deformers->morph_count, sizeof *names);
    deformers->weights = weights;
    deformers->morph_names = names;
    for (const cd_fbx_slider *slider = deformers->sliders; slider && !file->failed; slider = slider->next) {
        cd_fbx_get_weights(slider, &weights[slider->first]);
        for (uint32_t i = 0; i < slider->count; i++)
            names[slider->first + i] = cd_fbx_keep_name(file, slider->stops[i].name);
    }
}

const cd_fbx_deformers *cd_fbx_read_deformers(cd_fbx *fbx, cd_fbx_node *node) {
    cd_fbx_document *file = &fbx->file;
    if (node->geometry->made)
        return node->geometry->made;
    cd_fbx_deformers *deformers = cd_fbx_allocate(file, &file->arena, 1, sizeof *deformers);
    if (!deformers)
        return NULL;
    cd_arena_reset(&fbx->scratch);
    const cd_fbx_object *skin = cd_fbx_find_input(file, node->geometry, CD_FBX_DEFORMER, "Skin");
    if (skin)
        read_skin(fbx, node, skin, deformers);
    read_sliders(fbx, node->geometry, deformers);
    if (cd_fbx_find_input(file, node->geometry, CD_FBX_DEFORMER, "VertexCacheDeformer"))
        cd_fbx_warn(file, "object", node->object, "is drawn without its vertex cache");
    return file->failed ? NULL : (node->geometry->made = deformers);
}

/* The bones alone place a skinned vertex, wherever its node has moved since it was bound. */
bool cd_fbx_attach_deformers(cd_fbx *fbx, const cd_fbx_node *node, const cd_fbx_deformers *deformers) {
    cd_model_data *model = fbx->model;
    model->nodes.items[node->holder].weights = deformers->weights;
    if (deformers->bone_count == 0)
        return true;
    size_t count = deformers->bone_count + 1;
    cd_model_skin skin = {(uint32_t)count, cd_fbx_allocate(&fbx->file, &model->arena, count, sizeof *skin.joints),
                          cd_fbx_allocate(&fbx->file, &model->arena, count, sizeof *skin.inverse_binds)};
    if (fbx->file.failed)
        return false;
    cd_fbx_pose pose = cd_fbx_get_geometric_pose(fbx, node);
    cd_matrix geometric = cd_matrix_compose(pose.position, pose.rotation, pose.scale);
    skin.joints[0] = node->holder;
    skin.inverse_binds[0] = cd_matrix_identity();
    for (size_t i = 1; i < count; i++) {
        skin.joints[i] = deformers->bones[i - 1].node->index;
        skin.inverse_binds[i] = cd_matrix_multiply(&deformers->bones[i - 1].bind, &geometric);
    }
    model->nodes.items[node->holder].skin = (uint32_t)model->skins.count;
    return cd_fbx_check_memory(&fbx->file, cd_array_push(&model->skins, skin));
}

/* Exporters leave indices of deleted points in clusters and shapes, and those are skipped. */
static bool pulls(cd_fbx_numbers points, cd_fbx_numbers weights, size_t i, size_t point_count) {
    return i < weights.count && weights.items[i] > 0 && points.items[i] >= 0 && points.items[i] < (double)point_count;
}

static void read_joints(cd_fbx *fbx, cd_arena *arena, const cd_fbx_deformers *deformers, cd_fbx_surface *surface) {
    cd_fbx_document *file = &fbx->file;
    size_t count = surface->polygons.positions.count, most = 1;
    uint32_t *used = cd_fbx_allocate(file, &fbx->scratch, count, sizeof *used);
    cd_fbx_numbers(*lists)[2] = cd_fbx_allocate(file, &fbx->scratch, deformers->bone_count, sizeof *lists);
    for (size_t bone = 0; bone < deformers->bone_count && !file->failed; bone++) {
        lists[bone][0] = cd_fbx_read_array(file, &fbx->scratch, deformers->bones[bone].cluster->element, "Indexes");
        lists[bone][1] = cd_fbx_read_array(file, &fbx->scratch, deformers->bones[bone].cluster->element, "Weights");
        for (size_t i = 0; i < lists[bone][0].count; i++) {
            size_t slots =
                pulls(lists[bone][0], lists[bone][1], i, count) ? ++used[(size_t)lists[bone][0].items[i]] : 0;
            most = CD_MAX(most, slots);
        }
    }
    surface->joint_sets = (uint32_t)cd_divide_up(most, 4);
    size_t width = 4 * (size_t)surface->joint_sets;
    surface->joints = cd_fbx_allocate(file, arena, count, width * sizeof *surface->joints);
    surface->weights = cd_fbx_allocate(file, arena, count, width * sizeof *surface->weights);
    for (size_t bone = 0; bone < deformers->bone_count && !file->failed; bone++) {
        for (size_t i = 0; i < lists[bone][0].count; i++) {
            if (!pulls(lists[bone][0], lists[bone][1], i, count))
                continue;
            size_t point = (size_t)lists[bone][0].items[i], slot = point * width + --used[point];
            surface->joints[slot] = (uint16_t)(bone + 1);
            surface->weights[slot] = (float)lists[bone][1].items[i];
        }
    }
}

static void read_shape(cd_fbx *fbx, cd_arena *arena, const cd_fbx_element *element, cd_fbx_numbers mask,
                       cd_fbx_surface *surface) {
    cd_fbx_shape *shape = &surface->shapes[surface->morph_count++];
    *shape = (cd_fbx_shape){cd_fbx_read_array(&fbx->file, arena, element, "Indexes"),
                            cd_fbx_read_array(&fbx->file, arena, element, "Vertices"),
                            cd_fbx_read_array(&fbx->file, arena, element, "Normals")};
    shape->points.count = CD_MIN(shape->points.count, shape->positions.count / 3);
    for (size_t i = 0; i < 3 * shape->points.count; i++)
        shape->positions.items[i] *= fbx->unit * (mask.count == shape->points.count ? mask.items[i / 3] / FULL : 1);
    for (size_t i = 0; i < shape->normals.count; i++)
        surface->morphs_normals |= shape->normals.items[i] != 0;
}

bool cd_fbx_deform_surface(cd_fbx *fbx, cd_arena *arena, const cd_fbx_deformers *deformers, cd_fbx_surface *surface) {
    cd_fbx_document *file = &fbx->file;
    cd_arena_reset(&fbx->scratch);
    if (deformers->bone_count)
        read_joints(fbx, arena, deformers, surface);
    surface->shapes = cd_fbx_allocate(file, arena, deformers->morph_count, sizeof *surface->shapes);
    for (const cd_fbx_slider *slider = deformers->sliders; slider && !file->failed; slider = slider->next) {
        cd_fbx_numbers mask = fbx->from_blender ? cd_fbx_read_array(file, &fbx->scratch, slider->channel, "FullWeights")
                                                : (cd_fbx_numbers){0};
        for (uint32_t i = 0; i < slider->count; i++)
            read_shape(fbx, arena, slider->stops[i].shape, mask, surface);
    }
    return !file->failed;
}
