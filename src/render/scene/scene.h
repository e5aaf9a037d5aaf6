/* The GPU's copy of a world: its instances and lights, and references to the engine's assets. Nothing here depends on a
 * camera. Each part takes its share of a list of changes. */
#ifndef CD_RENDER_SCENE_SCENE_H
#define CD_RENDER_SCENE_SCENE_H

#include "render/assets/assets.h"
#include "render/bvh/bvh_scene.h"
#include "render/particles/emitters.h"
#include "render/ray_tracing/ray_scene.h"
#include "render/scene/observer.h"
#include "render/space.h"
#include "render/user_shaders/user_shaders.h"

#include <candela/world.h>

typedef struct cd_scene_geometries {
    CD_ARRAY(cd_gpu_geometry *) slots;
    CD_ARRAY(cd_gpu_geometry *) replaced; /* by the list that is being applied */
    uint32_t colored_count, point_and_line_count;
} cd_scene_geometries;

typedef struct cd_scene_texture {
    cd_gpu_texture *shared; /* NULL for a vacant slot */
    bool changed;           /* by the list that is being applied */
} cd_scene_texture;

typedef struct cd_scene_material {
    cd_material_change source;
    uint32_t index;       /* in the engine's table, or CD_NONE */
    uint64_t caster_hash; /* of all that a shadow map sees of it */
} cd_scene_material;

typedef struct cd_scene_materials {
    CD_ARRAY(cd_scene_texture) textures;
    CD_ARRAY(const cd_gpu_texture *) targets; /* those of the textures that are render targets */
    CD_ARRAY(cd_scene_material) slots;
    cd_table indices;                /* each slot's, on the device */
    uint32_t first_stale, stale_end; /* the range of those that are out of date */
    uint32_t features;
} cd_scene_materials;

typedef struct cd_scene_instance {
    cd_gpu_geometry *geometry; /* NULL for a vacant slot */
    cd_vec3 position;
    uint64_t object; /* the handle, which no later object shares */
    cd_float3 axes[3];
    cd_float3 center, extent; /* of its geometry, or of its pose */
    float padding;            /* of its extent, for a user's shader */
    uint32_t geometry_slot, material, layers;
    uint32_t shape;               /* in `shapes`, + 1; or 0 */
    uint32_t stamp, vertex_stamp; /* the serials at which it last changed, and at which its vertices did */
    uint32_t move;                /* its place among the moves, while its stamp is the scene's serial */
    bool no_shadows;
} cd_scene_instance;

/* The vertices and bounds that a posed instance has to itself. */
typedef struct cd_scene_shape {
    uint32_t instance;
    uint32_t index; /* of its record in the heap */
    cd_geometry_record record;
    cd_heap_block *block;
    cd_heap_block *vertices, *spare; /* these take turns while a viewport holds the pose before */
} cd_scene_shape;

/* Uploaded, and waiting for the passes that put them in place. */
typedef struct cd_scene_updates {
    CD_ARRAY(cd_instance_record) records;
    CD_ARRAY(cd_move) moves; /* one for each record */
    CD_ARRAY(cd_rebase_record) rebases;
    CD_ARRAY(cd_pose_record) poses;
    uint32_t pose_groups;
    cd_table record_table, move_table, rebase_table, pose_table, joint_table, weight_table;
} cd_scene_updates;

typedef struct cd_scene_instances {
    cd_table table;
    CD_ARRAY(cd_scene_instance) slots;
    CD_ARRAY(cd_scene_shape) shapes;
    uint64_t count, cluster_count, candidate_count, triangle_count;
    cd_box bounds;                       /* around every instance; it may still hold places that they have left */
    cd_box layer_bounds[CD_LAYER_COUNT]; /* the same, around the instances of each layer */
    size_t loose_bounds;                 /* changes since it was exact */
    uint64_t change_count;               /* ever */
} cd_scene_instances;

typedef struct cd_scene_tints {
    cd_table table;
    CD_ARRAY(cd_tint_record) slots; /* up to the last instance that has had one */
} cd_scene_tints;

/* As the last list that had them gave them. */
typedef struct cd_scene_labels {
    cd_table table, nocs;
    const cd_label_table *source; /* of `table`, with a reference; or NULL */
} cd_scene_labels;

/* Whether a change in a light's power is a leap. */
static inline bool cd_is_light_switched(double before, double after) {
    return CD_MIN(before, after) < 0.7 * CD_MAX(before, after);
}

typedef struct cd_scene_lights {
    cd_table table;
    cd_table globals; /* copies of those that reach everywhere */
    CD_ARRAY(cd_light_record) slots;
    CD_ARRAY(cd_light_change) sources; /* likewise by slot */
    uint32_t global_count, listed_count, area_count;
    uint64_t switches; /* how often the power of one has leapt */
    cd_box bounds;     /* around the reach of the listed lights */
    size_t loose_bounds;
} cd_scene_lights;

/* An instance whose material samples a render target. */
typedef struct cd_monitor {
    uint32_t instance;
    const cd_gpu_texture *target;
    bool shapes_shadows; /* the target may decide its alpha, or move its vertices */
} cd_monitor;

/* What is found by going over all instances. */
typedef struct cd_scene_survey {
    uint32_t features; /* CD_FEATURE_TRANSPARENCY and CD_FEATURE_BLENDED_CASTERS, where an instance needs them */
    CD_ARRAY(cd_monitor) monitors;
    uint64_t revision;
} cd_scene_survey;

/* Each rises when its kind of thing changes, and never falls. Whatever is derived from the scene keeps the revision
 * that it was made at. */
typedef struct cd_revisions {
    uint64_t any;
    uint64_t materials; /* or textures */
    uint64_t grouping;  /* which instances there are, and what they show: anything but their transforms and poses */
    uint64_t motion;    /* transforms, poses and layers */
    uint64_t casters;   /* a change that may show in any shadow map; see cd_observer for those with a place */
} cd_revisions;

struct cd_scene {
    cd_gpu_assets *assets;
    cd_backend *backend;
    cd_gpu *gpu;
    cd_observer *observers;
    uint32_t serial; /* counts the lists that changed an instance, since the last reset */
    cd_revisions revisions;

    cd_scene_geometries geometries;
    cd_scene_materials materials;
    cd_scene_instances instances;
    cd_scene_tints tints;
    cd_scene_labels labels;
    cd_scene_particles particles;
    cd_scene_updates updates;
    cd_stirred stirred; /* until the observers are told */
    cd_scene_lights lights;
    cd_scene_survey survey;
    uint32_t kept_features; /* CD_FEATUREs that it has even with no material that needs them */
    cd_user_scene user;
    cd_ray_scene rays;
    cd_bvh_scene bvh;
    cd_error untold; /* an overflow that no logger has heard of, for cd_renderer_finish to report */
};

/* scene.c */

cd_scene *cd_scene_make(cd_gpu_assets *assets, cd_error *error);
/* Before each frame: brings users' shaders and the survey up to date. */
bool cd_scene_prepare(cd_scene *scene, cd_programs *library, cd_error *error);

/* geometries.c */

bool cd_scene_apply_geometries(cd_scene *scene, const cd_changes *changes, cd_error *error);
/* Once no instance points to them. */
void cd_scene_release_replaced(cd_scene *scene);
void cd_scene_free_geometries(cd_scene *scene);

/* materials.c */

bool cd_scene_apply_materials(cd_scene *scene, const cd_changes *changes, cd_error *error);
/* Makes a slot stand for the engine's material of that value. */
bool cd_scene_bind_material(cd_scene *scene, uint32_t slot, const cd_material_record *record, cd_error *error);
bool cd_scene_upload_material_indices(cd_scene *scene, cd_error *error);
void cd_scene_free_materials(cd_scene *scene);

/* survey.c */

/* Whether it is tagged as blended, and only the alpha of a mesh's vertex colours could make it so. */
bool cd_material_blends_by_vertices(const cd_scene *scene, const cd_material_change *material);
/* These two need users' shaders to be bound. */
bool cd_scene_is_blended(const cd_scene *scene, const cd_scene_instance *instance);
bool cd_scene_update_survey(cd_scene *scene, cd_error *error);

/* instances.c */

bool cd_scene_apply_instances(cd_scene *scene, const cd_changes *changes, cd_error *error);
cd_box cd_scene_instance_get_box(const cd_scene_instance *instance);
/* Its geometry's record, or that of its pose. */
const cd_geometry_record *cd_scene_get_geometry_record(const cd_scene *scene, const cd_scene_instance *instance);
/* Its record as the device gets it. */
cd_instance_record cd_scene_get_instance_record(const cd_scene *scene, const cd_scene_instance *instance);
/* Notes that something has changed within an instance's box, and takes that into the bounds. */
void cd_scene_stir(cd_scene *scene, const cd_scene_instance *instance);
void cd_scene_tighten_bounds(cd_scene *scene);
void cd_scene_clear_bounds(cd_scene *scene);
/* Returns a box around the instances that a view with this mask sees. */
cd_box cd_scene_get_bounds(const cd_scene *scene, uint32_t layer_mask);

/* tints.c */

bool cd_scene_apply_tints(cd_scene *scene, const cd_changes *changes, cd_error *error);

/* poses.c */

bool cd_scene_apply_poses(cd_scene *scene, const cd_changes *changes, cd_error *error);
void cd_scene_drop_shape(cd_scene *scene, cd_scene_instance *instance);
/* Before an instance gets other vertices. Gives the `before` of its move. */
uint32_t cd_scene_keep_vertices(cd_scene *scene, cd_scene_instance *instance);

/* lights.c */

bool cd_scene_apply_lights(cd_scene *scene, const cd_changes *changes, cd_error *error);
/* Half its width in metres, or for a directional light, the tangent of half its angle. */
float cd_light_get_radius(const cd_light *light);
/* A mesh round a light is its bulb only if its radius is below both of these. */
float cd_light_get_bulb_radius(const cd_light *light);
float cd_scene_get_bulb_radius(const cd_scene *scene);

/* updates.c */

bool cd_scene_upload_updates(cd_scene *scene, const cd_changes *changes, cd_error *error);
/* The passes that put them in place. Once those have been submitted, call the next. */
void cd_add_scene_updates(const cd_context *context, const cd_scene *scene);
void cd_scene_forget_updates(cd_scene *scene);
/* Does both, in a graph of its own. */
bool cd_scene_flush(cd_scene *scene, cd_error *error);
/* The newest versions. */
cd_scene_buffers cd_scene_import(const cd_scene *scene, cd_graph *graph);

#endif
