#include "asset/importer/importer.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_TICKS_A_SECOND 25

typedef struct track {
    glb *file;
    json_t *animation;
    double ticks_a_second;
    int node;
    size_t count, width;
    float *times, *values;
} track;

static void begin_channel(track *t, size_t count, size_t width) {
    t->count = count;
    t->width = width;
    t->times = allocate(count, sizeof *t->times);
    t->values = allocate(count * width, sizeof *t->values);
}

static void set_time(const track *t, size_t key, double ticks) {
    t->times[key] = (float)(ticks / t->ticks_a_second);
}

static void end_channel(const track *t, const char *path) {
    json_t *samplers = json_object_get(t->animation, "samplers");
    size_t width = strcmp(path, "weights") == 0 ? 1 : t->width;
    if (t->count > 0) {
        json_array_append_new(json_object_get(t->animation, "channels"),
                              json_pack("{s:i,s:{s:i,s:s}}", "sampler", (int)json_array_size(samplers), "target",
                                        "node", t->node, "path", path));
        int times = glb_add_accessor(t->file, t->times, t->count, GL_FLOAT, 1);
        int values = glb_add_accessor(t->file, t->values, t->count * t->width / width, GL_FLOAT, width);
        json_array_append_new(samplers, json_pack("{s:i,s:i}", "input", times, "output", values));
    }
    free(t->times);
    free(t->values);
}

static void add_vectors(track *t, const char *path, const struct aiVectorKey *keys, size_t count) {
    begin_channel(t, count, 3);
    for (size_t i = 0; i < count; i++) {
        set_time(t, i, keys[i].mTime);
        memcpy(&t->values[3 * i], &keys[i].mValue, sizeof(float[3]));
    }
    end_channel(t, path);
}

static void add_motion(track *t, const struct aiNodeAnim *motion) {
    t->node = glb_find_node(t->file, motion->mNodeName.data, motion->mNodeName.length);
    if (t->node < 0)
        return;
    add_vectors(t, "translation", motion->mPositionKeys, motion->mNumPositionKeys);
    add_vectors(t, "scale", motion->mScalingKeys, motion->mNumScalingKeys);
    begin_channel(t, motion->mNumRotationKeys, 4);
    for (size_t i = 0; i < t->count; i++) {
        struct aiQuaternion q = motion->mRotationKeys[i].mValue;
        set_time(t, i, motion->mRotationKeys[i].mTime);
        memcpy(&t->values[4 * i], (float[]){q.x, q.y, q.z, q.w}, sizeof(float[4]));
    }
    end_channel(t, "rotation");
}

static void add_weights(track *t, int node, const struct aiMeshMorphAnim *morph) {
    const struct aiMesh *mesh = glb_get_mesh(t->file, glb_get(t->file, "nodes", (size_t)node));
    if (!mesh || mesh->mNumAnimMeshes == 0)
        return;
    t->node = node;
    begin_channel(t, morph->mNumKeys, mesh->mNumAnimMeshes);
    for (size_t i = 0; i < t->count; i++) {
        const struct aiMeshMorphKey *key = &morph->mKeys[i];
        set_time(t, i, key->mTime);
        if (i > 0) /* a key names only the targets that have one there */
            memcpy(&t->values[i * t->width], &t->values[(i - 1) * t->width], t->width * sizeof *t->values);
        for (size_t k = 0; k < key->mNumValuesAndWeights; k++)
            if (key->mValues[k] < t->width)
                t->values[i * t->width + key->mValues[k]] = (float)key->mWeights[k];
    }
    end_channel(t, "weights");
}

/* It names a node, perhaps followed by "*" and a number. The nodes of its meshes follow that one, and have no matrix.
 */
static void add_morph(track *t, const struct aiMeshMorphAnim *morph) {
    int node = glb_find_node(t->file, morph->mName.data, strcspn(morph->mName.data, "*"));
    for (bool own = node >= 0; own;) {
        add_weights(t, node++, morph);
        const json_t *next = glb_get(t->file, "nodes", (size_t)node);
        own = next && !json_object_get(next, "matrix");
    }
}

void add_animations(glb *file) {
    for (unsigned i = 0; i < file->scene->mNumAnimations; i++) {
        const struct aiAnimation *source = file->scene->mAnimations[i];
        track t = {file, json_pack("{s:o,s:[],s:[]}", "name", make_text(&source->mName), "channels", "samplers"),
                   source->mTicksPerSecond > 0 ? source->mTicksPerSecond : DEFAULT_TICKS_A_SECOND};
        for (unsigned k = 0; k < source->mNumChannels; k++)
            add_motion(&t, source->mChannels[k]);
        for (unsigned k = 0; k < source->mNumMorphMeshChannels; k++)
            add_morph(&t, source->mMorphMeshChannels[k]);
        glb_add(file, "animations", t.animation);
    }
}
