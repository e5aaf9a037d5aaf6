/* The glTF 2.0 reader. One thread checks the whole document and notes the heavy work, which then runs in parallel.
 *
 * The first fault is kept and later ones are dropped. A getter that fails gives its fallback, so a function may read
 * all its fields and test `failed` once, before it relies on them. */
#ifndef CD_ASSET_GLTF_GLTF_H
#define CD_ASSET_GLTF_GLTF_H

#include "asset/gltf/document.h"
#include "asset/model/reader.h"

typedef struct cd_span {
    const uint8_t *data;
    size_t size;
} cd_span;

#define CD_COMPONENT_UINT32 5125

/* A checked accessor: every element, and every sparse index, lies within its buffer. */
typedef struct cd_accessor {
    uint32_t index;
    uint32_t count, width; /* elements, and components in each */
    uint32_t component;    /* glTF's componentType */
    bool normalized;
    const uint8_t *data; /* NULL for zeros */
    size_t stride;
    uint32_t sparse_count, sparse_component;
    const uint8_t *sparse_indices, *sparse_values;
    const float *kept; /* its values in the model, once they are there */
    bool has_bounds;
    cd_box bounds;
} cd_accessor;

typedef enum cd_attribute {
    CD_ATTRIBUTE_POSITION,
    CD_ATTRIBUTE_NORMAL,
    CD_ATTRIBUTE_TANGENT,
    CD_ATTRIBUTE_UV0,
    CD_ATTRIBUTE_UV1,
    CD_ATTRIBUTE_COLOR,
    CD_ATTRIBUTE_COUNT,
} cd_attribute;

enum {
    CD_MODE_POINTS,
    CD_MODE_LINES,
    CD_MODE_LINE_LOOP,
    CD_MODE_LINE_STRIP,
    CD_MODE_TRIANGLES,
    CD_MODE_STRIP,
    CD_MODE_FAN
};

/* Everything that determines a geometry. It has no padding, so its bytes are the key by which primitives share one. */
typedef struct cd_recipe {
    cd_vec3 center;
    uint32_t mode, tangent_uv_set; /* CD_NONE where no tangents are needed */
    uint32_t joint_sets, morph_count;
    const cd_accessor *indices, *attributes[CD_ATTRIBUTE_COUNT];
    const cd_accessor *more[]; /* joints and weights of each set, then the attributes of each target */
} cd_recipe;

typedef struct cd_gltf_image_source {
    const char *uri; /* unless the image is in `bytes` */
    cd_span bytes;
} cd_gltf_image_source;

/* A geometry to build or an image to decode. */
typedef struct cd_gltf_task {
    const cd_recipe *recipe; /* NULL for an image */
    uint32_t index;          /* of the image, or of the first mesh that has the geometry */
    uint32_t primitive;
    cd_gltf_image_source image, fallback; /* the latter is tried where an extension's image cannot be read */
    size_t cost;                          /* the largest start first */
    void *result;
    uint32_t lost;   /* triangles; see cd_recipe_build */
    cd_error *error; /* where there is no result; NULL if memory ran out */
} cd_gltf_task;

typedef struct cd_gltf_material {
    uint32_t uv_sets[2]; /* the TEXCOORD_n that fill a geometry's two sets */
    bool used;
} cd_gltf_material;

/* A primitive that waits for its geometry. */
typedef struct cd_gltf_use {
    cd_model_primitive *primitive;
    size_t task;
} cd_gltf_use;

typedef struct cd_gltf {
    cd_reader *reader;
    const cd_read_options *options;
    cd_model_data *model;
    cd_error *error;
    bool failed;
    char subject[96]; /* what is being read, such as "accessor 3": faults begin with it */

    cd_document document;
    const json_t *root;
    cd_span binary; /* a GLB's second chunk */
    cd_arena scratch;
    CD_ARRAY(cd_bytes) buffers; /* each is read when first needed */
    size_t buffer_bytes;        /* of those read so far */
    cd_accessor **accessors;    /* likewise */
    cd_span *views;             /* likewise */
    CD_ARRAY(void *) decoded;   /* memory that accessors point into */
    cd_gltf_material *materials;
    uint32_t *node_numbers; /* in the model, for each node of the file, or CD_NONE */
    json_t *recipes;        /* a hash table from recipes to tasks */
    CD_ARRAY(cd_gltf_task) tasks;
    CD_ARRAY(cd_gltf_use) uses;
} cd_gltf;

/* fields.c: faults, and checked access to JSON. An absent or null field gives the fallback, and `object` may be NULL.
 */

/* A fault is the subject followed by the text. Always false, so that a function can `return cd_gltf_fail(...)`. */
#define cd_gltf_fail(...) cd_gltf_false((cd_gltf_set_fault(__VA_ARGS__), false))
#define cd_gltf_fail_memory(gltf) cd_gltf_fail(gltf, CD_ERROR_MEMORY, "cannot be read: out of memory")
void cd_gltf_set_fault(cd_gltf *gltf, cd_error_code code, const char *format, ...) CD_PRINTF(3, 4);
/* A call's result may go unused with no warning, unlike a bare value. */
static inline bool cd_gltf_false(bool value) {
    return value;
}
void cd_gltf_warn(cd_gltf *gltf, const char *format, ...) CD_PRINTF(2, 3);
/* Both are zeroed, and fail where memory runs out. What is kept lasts as long as the model. */
void *cd_gltf_keep(cd_gltf *gltf, size_t count, size_t size);
void *cd_gltf_borrow(cd_gltf *gltf, size_t count, size_t size);

/* The length of one of the document's lists, such as "meshes". */
uint32_t cd_gltf_count(cd_gltf *gltf, const char *list);
/* An item of a list, which becomes the subject. NULL once anything has failed. */
const json_t *cd_gltf_enter(cd_gltf *gltf, const json_t *list, const char *noun, size_t index);
void cd_gltf_set_subject(cd_gltf *gltf, const char *format, ...) CD_PRINTF(2, 3);

const json_t *cd_gltf_object(cd_gltf *gltf, const json_t *object, const char *key);
const json_t *cd_gltf_array(cd_gltf *gltf, const json_t *object, const char *key);
const json_t *cd_gltf_extension(cd_gltf *gltf, const json_t *object, const char *name);
const char *cd_gltf_text(cd_gltf *gltf, const json_t *object, const char *key, const char *fallback);
/* The object's name, kept in the model; empty where it has none. */
const char *cd_gltf_name(cd_gltf *gltf, const json_t *object);
bool cd_gltf_flag(cd_gltf *gltf, const json_t *object, const char *key);
/* Numbers fit a float, and sizes are whole and not negative. */
double cd_gltf_number(cd_gltf *gltf, const json_t *object, const char *key, double fallback);
size_t cd_gltf_size(cd_gltf *gltf, const json_t *object, const char *key, size_t fallback);
/* False, with `values` as they were, where the field is absent. */
bool cd_gltf_numbers(cd_gltf *gltf, const json_t *object, const char *key, double *values, size_t count);
/* An index below `count`, or CD_NONE. `noun` names what it points to. */
uint32_t cd_gltf_index(cd_gltf *gltf, const json_t *value, const char *noun, size_t count);
/* Fails where the field is absent. */
bool cd_gltf_require(cd_gltf *gltf, const json_t *object, const char *key);

/* container.c */

bool cd_gltf_parse(cd_gltf *gltf, const cd_bytes *content);
/* The content of a data URI, or of a file that the model refers to. Any thread may call it. */
bool cd_gltf_fetch(const cd_gltf *gltf, const char *uri, bool is_image, cd_bytes *bytes, cd_error *error);
/* The bytes of the buffer view that `reference` numbers. `stride` is 0 where it states none. */
bool cd_gltf_view(cd_gltf *gltf, const json_t *reference, cd_span *span, size_t *stride);

/* compression.c */

/* Replaces the compressed bytes of a view by what they stand for. */
bool cd_gltf_decompress(cd_gltf *gltf, const json_t *extension, cd_span *span);

/* accessor.c */

/* The accessor that `reference` numbers, which must have from `narrowest` to `widest` components. NULL where there is
 * no reference, or a fault. `use` names it in faults. */
cd_accessor *cd_gltf_accessor(cd_gltf *gltf, const json_t *reference, const char *use, uint32_t narrowest,
                              uint32_t widest);
/* Its type and count alone, with no data. NULL on a fault. */
cd_accessor *cd_gltf_describe_accessor(cd_gltf *gltf, uint32_t index);
/* Kept in the model, once however many share them, and all finite. NULL on a fault. */
const float *cd_gltf_keep_floats(cd_gltf *gltf, cd_accessor *accessor);
size_t cd_accessor_get_element_size(const cd_accessor *accessor);
bool cd_accessor_is_unsigned(const cd_accessor *accessor);
/* Each element goes to every `stride`th value of `out`. Any thread may call these. */
void cd_accessor_read_floats(const cd_accessor *accessor, float *out, size_t stride);
void cd_accessor_read_integers(const cd_accessor *accessor, uint32_t *out, size_t stride);
/* The accessor's own bytes where they are packed, aligned floats or 32-bit integers; else NULL. */
const float *cd_accessor_view_floats(const cd_accessor *accessor);
const uint32_t *cd_accessor_view_integers(const cd_accessor *accessor);

/* The elements that `picks` number, packed in `arena`, from an accessor that is not sparse. NULL where memory runs out.
 */
const cd_accessor *cd_accessor_pick(const cd_accessor *accessor, const uint32_t *picks, uint32_t count,
                                    cd_arena *arena);

/* The stages, in their order. */

bool cd_gltf_decode_draco(cd_gltf *gltf);
bool cd_gltf_read_cameras(cd_gltf *gltf);
bool cd_gltf_read_lights(cd_gltf *gltf);
bool cd_gltf_read_materials(cd_gltf *gltf);
/* The index of the image that a texture shows, or NULL. */
const json_t *cd_gltf_find_texture_source(const json_t *texture);
bool cd_gltf_read_variants(cd_gltf *gltf);
bool cd_gltf_read_nodes(cd_gltf *gltf);
/* Reads a mesh when the first node names it. */
bool cd_gltf_use_mesh(cd_gltf *gltf, uint32_t index);
/* The materials that a primitive has in variants, once it has its own. */
void cd_gltf_read_mappings(cd_gltf *gltf, const json_t *object, cd_model_primitive *primitive);
bool cd_gltf_read_skins(cd_gltf *gltf);
bool cd_gltf_read_animations(cd_gltf *gltf);
bool cd_gltf_read_instances(cd_gltf *gltf);
bool cd_gltf_plan_images(cd_gltf *gltf);
bool cd_gltf_run_tasks(cd_gltf *gltf);
bool cd_gltf_check_joints(cd_gltf *gltf);

/* material.c: where a material keeps its numbers and maps. */

typedef struct cd_gltf_factor {
    const char *extension, *key;
    size_t member; /* of cd_material_desc */
    double highest;
    bool is_color;
} cd_gltf_factor;

typedef struct cd_gltf_map_key {
    const char *extension, *key; /* the extension is NULL for the core's */
} cd_gltf_map_key;

extern const cd_gltf_factor cd_gltf_layer_factors[]; /* the last has no key */
extern const cd_gltf_map_key cd_gltf_map_keys[CD_MAP_COUNT];

/* animation.c and pointer.c. Both set a channel's path, member and width, which for all of a node's weights is 0. */

bool cd_gltf_find_path(const char *name, cd_model_channel *channel);
/* `index` becomes the file's node, material, light or camera. False where nothing is moved, or on a fault. */
bool cd_gltf_follow_pointer(cd_gltf *gltf, const char *pointer, cd_model_channel *channel, uint32_t *index);

/* recipe.c */

size_t cd_recipe_get_size(size_t joint_sets, size_t morph_count);
/* Counts a primitive's triangles, lines or points. */
size_t cd_recipe_count_triangles(const cd_recipe *recipe);
/* Any thread may call it. */
/* `lost` counts the triangles that it leaves out, since a position of theirs is not finite. */
cd_geometry *cd_recipe_build(const cd_recipe *recipe, cd_jobs *jobs, uint32_t *lost, cd_error *error);

#endif
