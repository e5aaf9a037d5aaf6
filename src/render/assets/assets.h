/* The engine's GPU assets: geometry, textures, materials, filtered environments and BLASes. Each exists once, however
 * many worlds show it, and is counted by reference. `acquire` gives a reference, or NULL or CD_NONE with an error;
 * `release` takes those too. */
#ifndef CD_RENDER_ASSETS_ASSETS_H
#define CD_RENDER_ASSETS_ASSETS_H

#include "base/lookup.h"
#include "base/ranges.h"
#include "render/assets/sun.h"
#include "render/steps/context.h"
#include "world/extract/changes.h"

/* All geometry lies in one buffer, the heap, so that shaders name its parts with 32 bits. */
#define CD_HEAP_ALIGNMENT sizeof(cd_geometry_record) /* every other item's size divides it */

/* A part of the heap. A viewport holds one with vertices that have since changed, for its motion vectors. */
typedef struct cd_heap_block {
    uint32_t references;
    cd_range range;
} cd_heap_block;

#define CD_BVH_WITNESSES 128

/* A mesh's BVH: its nodes, and then its triangles in the order of the leaves. A geometry shares it with its refits. */
typedef struct cd_gpu_bvh {
    uint32_t references;
    uint32_t node_count;
    uint64_t geometry_id;                    /* of the one whose vertices its boxes hold */
    cd_range range;                          /* in the table of BVHs, in nodes */
    uint32_t witnesses[CD_BVH_WITNESSES][2]; /* pairs of triangles that are neighbours in it, each as two words */
    double wear;                             /* when it was built; see bvhs.c */
} cd_gpu_bvh;

typedef struct cd_gpu_geometry {
    uint32_t references;
    uint64_t key, id; /* the id is never used again */
    const cd_geometry *source;
    const cd_lod *lod; /* until it is uploaded */
    cd_heap_block *block;
    bool uploaded;
    uint32_t index; /* of its record in the heap */
    cd_geometry_record record;
    uint32_t candidate_count; /* its clusters, with those of its LODs */
    cd_range ray_triangles;   /* in the table of ray indices; empty until a BLAS needs them */
    cd_gpu_bvh *bvh;          /* NULL until global illumination needs it */
} cd_gpu_geometry;

typedef struct cd_gpu_texture {
    uint32_t references;
    const cd_pixels *pixels;
    cd_image images[2];   /* linear and sRGB, each made when a map first needs it */
    cd_image padded[2];   /* the same, for the standard material, where its size is one to pad */
    cd_switch alpha;      /* whether any texel's is below 1; CD_DEFAULT until that is asked */
    uint64_t revision;    /* of a render target: it rises whenever a different picture may have been drawn into it */
    uint64_t id;          /* higher for later ones */
    uint64_t whole_bytes; /* that its images would take with all their mips */
    uint32_t dropped;     /* the top mips that its images lack, for the budget's sake */
    bool is_pinned;       /* more than the table of materials names its images, so they cannot be replaced */
} cd_gpu_texture;

/* One of a texture's images. */
typedef struct cd_texture_form {
    bool srgb, padded;
    uint32_t dropped;
} cd_texture_form;

typedef struct cd_texture_budget {
    uint64_t wanted;                /* the sum of the textures' whole_bytes */
    uint64_t settled_at, warned_at; /* what was wanted then */
    bool has_news;                  /* a texture has been acquired since it was settled */
    bool reduces;                   /* a texture may lack mips */
} cd_texture_budget;

typedef struct cd_gpu_material {
    uint32_t references;
    uint64_t hash;
    cd_material_record record;
    bool is_replaced; /* an image of it has been, and the table still names the old one */
} cd_gpu_material;

/* An environment map, and what is filtered from it. */
typedef struct cd_gpu_environment {
    uint32_t references;
    uint64_t id, last_used; /* the id is never used again */
    const cd_pixels *source;
    cd_image map, specular, irradiance;
    uint32_t size, padded_size; /* of the map, as in cd_map_record */
    cd_sun sun;                 /* which the filtered maps leave out */
    cd_sun_record found_sun;    /* the map's, also where they hold it */
} cd_gpu_environment;

typedef struct cd_gpu_blas {
    uint32_t references;
    uint64_t key; /* 0 for one that is not shared */
    cd_structure structure;
    bool built;
} cd_gpu_blas;

typedef struct cd_gpu_assets {
    cd_backend *backend;
    uint64_t clock; /* gives ids, and tells which environment was used last */

    cd_table heap, ray_indices, bvh_table;
    cd_ranges heap_ranges, ray_ranges, bvh_ranges;
    cd_lookup geometries, textures, blases, bvhs; /* to the addresses of the entries */
    cd_texture_budget budget;

    cd_table material_table;
    CD_ARRAY(cd_gpu_material) materials;
    CD_ARRAY(uint32_t) vacant_materials;
    cd_lookup material_lookup; /* from a record's hash to its index + 1 */
    bool has_replaced_materials;

    CD_ARRAY(cd_gpu_environment *) environments;
    cd_image brdf, white;
    uint32_t clamp_sampler, panorama_sampler;
} cd_gpu_assets;

/* assets.c */

cd_gpu_assets cd_gpu_assets_empty(cd_backend *backend);
/* Every reference must have been released. */
void cd_gpu_assets_free(cd_gpu_assets *assets);
/* Gives back the memory of the tables that are empty, and settles the texture budget. */
void cd_gpu_assets_trim(cd_gpu_assets *assets);
/* The entry that a lookup holds for a key, or NULL. */
void *cd_gpu_assets_find(const cd_lookup *lookup, uint64_t key);

/* geometry.c */

/* A block has its place at once, and memory once cd_heap_reserve has been called. */
cd_heap_block *cd_heap_take(cd_gpu_assets *assets, uint64_t size, cd_error *error);
void cd_heap_release(cd_gpu_assets *assets, cd_heap_block *block);
bool cd_heap_reserve(cd_gpu_assets *assets, cd_error *error);
/* Acquire all that are needed before uploading any, so that the heap grows once. Uploading twice does nothing. */
cd_gpu_geometry *cd_gpu_geometry_acquire(cd_gpu_assets *assets, const cd_geometry *source, const cd_lod *lod,
                                         cd_error *error);
bool cd_gpu_geometry_upload(cd_gpu_assets *assets, cd_gpu_geometry *geometry, cd_error *error);
void cd_gpu_geometry_release(cd_gpu_assets *assets, cd_gpu_geometry *geometry);
void cd_geometry_record_set_bounds(cd_geometry_record *record, cd_box bounds);

/* textures.c */

cd_gpu_texture *cd_gpu_texture_acquire(cd_gpu_assets *assets, const cd_pixels *pixels, cd_error *error);
/* Exchanges a reference to `old`, which may be NULL, for one to the texture of `pixels`. Where those are a partial
 * update of a texture that nothing else holds, only that part is uploaded. */
cd_gpu_texture *cd_gpu_texture_replace(cd_gpu_assets *assets, cd_gpu_texture *old, const cd_pixels *pixels,
                                       cd_error *error);
void cd_gpu_texture_release(cd_gpu_assets *assets, cd_gpu_texture *texture);
/* Made where it is not there yet. With no texture, it is white. It pins the texture. */
cd_image cd_gpu_texture_get_image(cd_gpu_assets *assets, cd_gpu_texture *texture, bool srgb, cd_error *error);
/* Describes the texture as a map of the standard material. */
bool cd_gpu_texture_fill_map(cd_gpu_assets *assets, cd_gpu_texture *texture, const cd_material_map *map, cd_map which,
                             cd_map_record *record, cd_error *error);
bool cd_gpu_texture_has_alpha(cd_gpu_texture *texture);
/* Sets the index and the sizes. */
void cd_map_record_set_image(cd_map_record *record, const cd_gpu *gpu, cd_image image);

static inline cd_image *cd_gpu_texture_find_image(cd_gpu_texture *texture, cd_texture_form form) {
    return form.padded ? &texture->padded[form.srgb] : &texture->images[form.srgb];
}

/* texture_image.c */

cd_image_desc cd_texture_image_describe(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form);
/* In bytes, without what the driver adds for alignment. */
uint64_t cd_texture_image_measure(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form);
cd_image cd_texture_image_create(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form,
                                 cd_error *error);
uint32_t cd_gpu_assets_get_max_size(const cd_gpu_assets *assets);
/* cd_pixels_fit, to the largest size that a texture may have. */
const cd_pixels *cd_gpu_assets_fit_image(const cd_gpu_assets *assets, const cd_pixels *pixels, bool srgb,
                                         cd_error *error);

/* texture_budget.c */

/* Call it when a texture is made, gains an image, or loses its last reference. */
void cd_texture_budget_count(cd_gpu_assets *assets, cd_gpu_texture *texture);
/* Chooses how many mips each texture drops, and replaces the images of those for which that changes. No material's
 * record may be half made. */
bool cd_texture_budget_settle(cd_gpu_assets *assets, cd_error *error);

/* materials.c: materials are shared by their value. Whoever holds one also holds the textures of its maps. */

uint32_t cd_gpu_material_acquire(cd_gpu_assets *assets, const cd_material_record *record, cd_error *error);
void cd_gpu_material_release(cd_gpu_assets *assets, uint32_t index);
/* Changes every record that names `old`. The table follows with the second call. */
void cd_gpu_materials_replace_image(cd_gpu_assets *assets, cd_image old, cd_image image);
bool cd_gpu_materials_upload_replaced(cd_gpu_assets *assets, cd_error *error);

/* material_record.c */

/* The CD_FEATUREs that a material needs, blending aside, and its record but for the maps. */
uint32_t cd_material_features(const cd_material_change *material);
cd_material_record cd_material_record_make(const cd_material_change *material);

/* environment.c: these submit graphs of their own, so they come before a frame is declared. */

bool cd_brdf_table_prepare(cd_gpu_assets *assets, cd_error *error);
cd_gpu_environment *cd_gpu_environment_acquire(cd_gpu_assets *assets, const cd_pixels *map,
                                               const cd_render_settings *settings, cd_error *error);
/* Whether that call would give this one, which may be NULL. */
bool cd_gpu_environment_serves(const cd_gpu_environment *environment, const cd_pixels *map,
                               const cd_render_settings *settings);
/* A few that nothing holds are kept, for as long as their assets live, since filtering is slow. */
void cd_gpu_environment_release(cd_gpu_assets *assets, cd_gpu_environment *environment);
void cd_gpu_environments_trim(cd_gpu_assets *assets, size_t kept);
/* Imports the images, and names them in the constants. `environment` may be NULL. */
void cd_gpu_environment_import(const cd_gpu_assets *assets, const cd_gpu_environment *environment, cd_graph *graph,
                               cd_graph_image images[4], cd_constants *values);

/* blases.c. A new one is not built yet. Those of one key but 0 are shared. */

cd_gpu_blas *cd_gpu_blas_acquire(cd_gpu_assets *assets, uint64_t key, cd_structure_kind kind, cd_error *error);
void cd_gpu_blas_release(cd_gpu_assets *assets, cd_gpu_blas *blas);

/* bvhs.c */

/* Gives each of these a BVH, where it has none. The list may name one twice. */
bool cd_gpu_bvhs_build(cd_gpu_assets *assets, cd_gpu_geometry *const *geometries, size_t count, cd_error *error);
/* Gives it the one that an earlier geometry of its topology has, if any. */
void cd_gpu_bvh_inherit(cd_gpu_assets *assets, cd_gpu_geometry *geometry);
void cd_gpu_bvh_release(cd_gpu_assets *assets, cd_gpu_geometry *geometry);

/* targets.c */

/* Copies the context's picture, as a display shows it, into a render target of its size, and makes the mips. With no
 * picture, the target turns transparent black. */
void cd_add_target_update(const cd_context *context, cd_graph_image picture, const cd_gpu_texture *target);

#endif
