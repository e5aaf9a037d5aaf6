/* What rays see of a scene: a BLAS for each mesh, and the groups of instances that a TLAS is made of. All of it is
 * empty until a picture asks for rays. */
#ifndef CD_RENDER_RAY_TRACING_RAY_SCENE_H
#define CD_RENDER_RAY_TRACING_RAY_SCENE_H

#include "render/assets/assets.h"
#include "render/ray_tracing/records.h"

typedef struct cd_scene cd_scene;

/* Objects with the same parts share one, unless they are posed. */
typedef struct cd_ray_mesh {
    uint64_t key;
    cd_gpu_blas *blas;                   /* NULL until it is needed */
    uint32_t first_member, member_count; /* of an object that shows it; no count where none does */
    uint32_t geometry_slot;              /* of its first part: a rigid one is kept while that holds `geometry_id` */
    uint64_t geometry_id;
    bool deforms;  /* it is posed or refitted, so its BLAS is this scene's own */
    uint64_t pose; /* tells the vertices that it was built from */
} cd_ray_mesh;

/* An instance of the TLAS: the parts of one object. */
typedef struct cd_ray_object {
    uint32_t mesh, first_member;
} cd_ray_object;

typedef struct cd_ray_scene {
    CD_ARRAY(cd_ray_mesh) meshes;
    CD_ARRAY(cd_ray_object) groups;
    CD_ARRAY(cd_ray_member) members;
    uint64_t emitter_count; /* emissive triangles */
    cd_table index_jobs, member_table, group_table;
    uint64_t groups_revision, refits_revision;
} cd_ray_scene;

/* ray_scene.c */

cd_ray_scene cd_ray_scene_empty(void);
void cd_ray_scene_free(cd_scene *scene);
/* Before a frame that needs rays. It may submit graphs of its own. */
bool cd_ray_scene_prepare(cd_scene *scene, cd_error *error);

/* groups.c */

/* Makes the members, the groups and the list of meshes anew. */
bool cd_ray_scene_regroup(cd_scene *scene, cd_error *error);
bool cd_ray_scene_is_emissive(const cd_scene *scene, uint32_t instance);
/* Whether any-hit shaders must see an instance, and whether both its faces are seen. */
bool cd_ray_scene_is_see_through(const cd_scene *scene, uint32_t instance);
bool cd_ray_scene_is_double_sided(const cd_scene *scene, uint32_t instance);
/* It changes whenever the vertices of these members do. */
uint64_t cd_ray_scene_identify_pose(const cd_scene *scene, uint32_t first_member, uint32_t count);

/* blas.c */

/* Builds the BLASes that are missing, in graphs of their own. */
bool cd_ray_scene_build_meshes(cd_scene *scene, cd_error *error);
/* Refits those whose vertices have changed. If the graph then fails, call the next. */
void cd_add_refits(const cd_context *context, cd_scene *scene);
void cd_ray_scene_forget_refits(cd_scene *scene);

#endif
