/* Meshes, textures, materials, environments, models and fonts, which all the worlds of an engine share. They are
 * reference counted: creating or loading one gives the caller a reference, and each component holds its own. The last
 * release frees the asset at once on the host, and on the device when each world that showed it is next drawn. The
 * meshes, materials and textures of a model share the model's count. Every function here may be called from any thread.
 */
#ifndef CANDELA_ASSET_H
#define CANDELA_ASSET_H

#include <candela/material.h>
#include <candela/reflect.h>

typedef struct cd_assets cd_assets;

typedef struct cd_mesh {
    uint64_t id;
} cd_mesh;
typedef struct cd_material {
    uint64_t id;
} cd_material;
typedef struct cd_environment {
    uint64_t id;
} cd_environment;
typedef struct cd_model {
    uint64_t id;
} cd_model;
typedef struct cd_font {
    uint64_t id;
} cd_font;

/* The id of any of those handles, or of a cd_texture. */
typedef uint64_t cd_asset;

/* Any asset */

typedef enum cd_asset_state {
    CD_ASSET_GONE, /* the handle is zero or stale */
    CD_ASSET_LOADING,
    CD_ASSET_READY,
    CD_ASSET_FAILED, /* cd_asset_wait gives the reason */
} cd_asset_state;

/* Takes another reference. It returns false for a stale handle. */
CD_API bool cd_asset_retain(cd_assets *assets, cd_asset asset);
/* Releasing the last reference to an asset that is still loading cancels the load. */
CD_API void cd_asset_release(cd_assets *assets, cd_asset asset);
CD_API cd_asset_state cd_asset_get_state(cd_assets *assets, cd_asset asset);
/* Returns how much of the load is done, from 0 to 1. */
CD_API float cd_asset_get_progress(cd_assets *assets, cd_asset asset);
/* The text is valid while the asset lives. It is empty for a stale handle. */
CD_API const char *cd_asset_get_name(cd_assets *assets, cd_asset asset);
/* Waits until the asset has loaded. If the load failed, it returns false with the reason. */
CD_API bool cd_asset_wait(cd_assets *assets, cd_asset asset, cd_error *error);
/* Cancels a load. It then fails with CD_ERROR_CANCELLED for everyone who holds the asset. */
CD_API void cd_asset_cancel(cd_assets *assets, cd_asset asset);
/* Returns the number of live assets, including the meshes, materials and textures of models. */
CD_API size_t cd_assets_get_count(cd_assets *assets);
/* Returns the model that a mesh, a material or a texture belongs to, or zero. The caller gets no reference. */
CD_API cd_model cd_asset_get_model(cd_assets *assets, cd_asset asset);

/* What some assets hold at one moment, as an editor needs it for undo. It copies nothing, and keeps them alive. */
typedef struct cd_snapshot cd_snapshot;

/* Takes one asset and those that it uses, or with 0, every asset that has loaded. */
CD_API cd_snapshot *cd_snapshot_take(cd_assets *assets, cd_asset asset, cd_error *error);
/* Takes back every update of those assets since then, so that scene files also save them as they would have then. */
CD_API void cd_snapshot_restore(const cd_snapshot *snapshot);
/* Call it before the engine is destroyed. NULL is ignored. */
CD_API void cd_snapshot_destroy(cd_snapshot *snapshot);

/* Loading. Each function returns at once, and a loading thread reads the file. Loading a path again returns the same
 * asset, unless the file or one that it refers to has changed. In that case it returns a new asset, and the old one
 * stays unchanged for those who hold it. A path that failed is tried again. */

/* A model may read files only from its own folder tree. This lets later loads also read from `path`, and search it for
 * files that they cannot find. */
CD_API bool cd_assets_allow_folder(cd_assets *assets, const char *path, cd_error *error);
/* Loads a glTF, OBJ, PLY, STL, OFF, FBX, COLLADA, 3MF or 3DS file. `scene` is an index or a name, and NULL takes the
 * file's default. */
CD_API cd_model cd_model_load(cd_assets *assets, const char *path, const char *scene, cd_error *error);
/* Loads one mesh of a model file. `mesh` is an index or a name, and NULL takes the first. */
CD_API cd_mesh cd_mesh_load(cd_assets *assets, const char *path, const char *mesh, cd_error *error);
CD_API cd_texture cd_texture_load(cd_assets *assets, const char *path, cd_error *error);
/* Loads an equirectangular image, a cube map in KTX2 or DDS, or six faces if the path holds "{face}" (see
 * docs/formats.md). The names "studio", "sky" and "dusk" give generated environments. */
CD_API cd_environment cd_environment_load(cd_assets *assets, const char *path, cd_error *error);

/* Loads a TrueType or OpenType font with outlines. Of a collection, it takes the first. */
CD_API cd_font cd_font_load(cd_assets *assets, const char *path, cd_error *error);

/* Meshes */

/* What a mesh is made of. Points and lines have the size in pixels that the render settings give. */
typedef enum cd_primitive {
    CD_PRIMITIVE_TRIANGLES,
    CD_PRIMITIVE_LINES,
    CD_PRIMITIVE_POINTS,
} cd_primitive;

/* A range of triangles that share one material (a submesh). */
typedef struct cd_mesh_part {
    uint32_t first_triangle, triangle_count;
    cd_material material; /* zero for the default */
} cd_mesh_part;

/* Describes a mesh by arrays with one entry per vertex. They are copied, and only the positions are required. */
typedef struct cd_mesh_desc {
    const char *name;
    uint32_t vertex_count;
    uint32_t triangle_count; /* with no indices, 0 takes all the vertices, which must be a multiple of 3 */
    const uint32_t *indices; /* three per triangle, counter-clockwise; NULL takes the vertices in order */
    cd_vec3 origin;          /* added to every position, so that floats can hold a mesh that lies far away */
    const float *positions;  /* xyz */
    const float *normals;    /* xyz; NULL shades flat */
    const float *tangents;   /* xyzw; NULL generates them from the first set of uvs */
    const float *uvs[2];     /* 0,0 is a texture's top left corner */
    const float *colors;     /* linear RGBA */

    uint32_t joint_sets;        /* each set holds four joints per vertex */
    const uint16_t *joints;     /* [vertex][set][4] */
    const float *joint_weights; /* laid out as `joints` */
    uint32_t morph_count;
    const float *morph_positions, *morph_normals, *morph_tangents; /* offsets, [target][vertex][3]; each may be NULL */

    const cd_mesh_part *parts; /* NULL makes one part of all the triangles, with the default material */
    uint32_t part_count;
    /* For lines and points, `triangle_count` and the parts count those, and each takes two indices or one. */
    cd_primitive primitive;
} cd_mesh_desc;

CD_API cd_mesh cd_mesh_create(cd_assets *assets, const cd_mesh_desc *desc, cd_error *error);
/* Replaces everything but the name, wherever the mesh is shown. A mesh that keeps its indices, its parts' ranges and
 * its set of attributes is refitted: it keeps its clusters, has true motion vectors, and is drawn without LOD. */
CD_API bool cd_mesh_update(cd_assets *assets, cd_mesh mesh, const cd_mesh_desc *desc, cd_error *error);

/* New values for a range of a mesh's vertices. Each array is laid out as in cd_mesh_desc, but holds only the
 * `vertex_count` vertices of the range. An attribute whose array is NULL keeps its values. */
typedef struct cd_mesh_vertices {
    uint32_t first_vertex, vertex_count;
    const float *positions; /* relative to the mesh's `origin` */
    const float *normals, *tangents, *uvs[2], *colors;
    const uint16_t *joints;
    const float *joint_weights;
    const float *morph_positions, *morph_normals, *morph_tangents;
} cd_mesh_vertices;

/* Refits a mesh that was made from a cd_mesh_desc. It must already have each attribute that is given. Flat normals
 * and generated tangents follow the new positions. After a failure the mesh is as it was. */
CD_API bool cd_mesh_update_vertices(cd_assets *assets, cd_mesh mesh, const cd_mesh_vertices *vertices, cd_error *error);

/* Shapes are centred on the origin, and have normals, tangents and uvs. */
CD_API cd_mesh cd_mesh_create_box(cd_assets *assets, cd_vec3 size, cd_error *error);
/* `segments` is the number of segments around the equator, from 3 to 4,096. 0 takes 64. */
CD_API cd_mesh cd_mesh_create_sphere(cd_assets *assets, double radius, uint32_t segments, cd_error *error);
/* The plane faces +Y, with its width along X. */
CD_API cd_mesh cd_mesh_create_plane(cd_assets *assets, double width, double depth, cd_error *error);

typedef struct cd_mesh_info {
    uint32_t part_count;
    uint64_t triangle_count, cluster_count;
    cd_box bounds; /* before skinning and morphing */
    uint64_t point_count, line_count;
    cd_vec3 origin; /* of a mesh that was made from a cd_mesh_desc; else zero */
} cd_mesh_info;

/* Returns zero counts and an empty box unless the mesh is ready. */
CD_API cd_mesh_info cd_mesh_get_info(cd_assets *assets, cd_mesh mesh);
/* Returns the material of one part, or zero. The caller gets no reference. */
CD_API cd_material cd_mesh_get_material(cd_assets *assets, cd_mesh mesh, uint32_t part);

/* Copies out the vertices and indices of one part of any mesh, before skinning and morphing, and waits for it to load.
 * The result has the counts, `origin`, `primitive`, indices and positions, and the normals, uvs and colours that the
 * mesh has. Equal vertices are joined, and their order is not that of the source. Release it with free(). */
CD_API cd_mesh_desc *cd_mesh_read(cd_assets *assets, cd_mesh mesh, uint32_t part, cd_error *error);

/* Textures and environments */

/* Texels have four channels, with straight alpha. Integer texels are read as sRGB by the maps that hold colours. */
typedef enum cd_texel_format {
    CD_TEXEL_UINT8,
    CD_TEXEL_UINT16,
    CD_TEXEL_FLOAT,
} cd_texel_format;

typedef struct cd_texture_desc {
    const char *name;
    uint32_t width, height;
    cd_texel_format format;
    const void *texels; /* tightly packed, top row first; they are copied */
} cd_texture_desc;

CD_API cd_texture cd_texture_create(cd_assets *assets, const cd_texture_desc *desc, cd_error *error);
/* Replaces everything but the name, wherever the texture is shown. */
CD_API bool cd_texture_update(cd_assets *assets, cd_texture texture, const cd_texture_desc *desc, cd_error *error);

/* New values for a rectangle of a texture, in the texture's own format. */
typedef struct cd_texture_region {
    uint32_t x, y, width, height; /* in texels, from the top left corner */
    cd_texel_format format;
    const void *texels; /* top row first; they are copied */
    size_t row_bytes;   /* from the start of one row to the next; 0 for tightly packed rows */
} cd_texture_region;

/* Updates part of a texture, wherever it is shown. Only that rectangle is uploaded again. */
CD_API bool cd_texture_update_region(cd_assets *assets, cd_texture texture, const cd_texture_region *region,
                                     cd_error *error);

typedef struct cd_target_desc {
    const char *name;
    uint32_t width, height;
} cd_target_desc;

/* Creates a render target: a texture of 8-bit sRGB colour and alpha that exists only on the GPU. A camera draws into
 * it (see cd_camera.target), and any material can sample it. It cannot be updated from the host. */
CD_API cd_texture cd_texture_create_target(cd_assets *assets, const cd_target_desc *desc, cd_error *error);

typedef struct cd_texture_info {
    uint32_t width, height;
    cd_texel_format format;
    bool is_target;
} cd_texture_info;

/* Returns zeros unless the texture is ready. */
CD_API cd_texture_info cd_texture_get_info(cd_assets *assets, cd_texture texture);
/* Copies out the texels of a texture that is no render target, and waits for it to load. The result has the size, the
 * format and the texels, which are decoded if its file was compressed. Release it with free(). */
CD_API cd_texture_desc *cd_texture_read(cd_assets *assets, cd_texture texture, cd_error *error);

/* Creates an environment from an equirectangular map of CD_TEXEL_FLOAT radiance. */
CD_API cd_environment cd_environment_create(cd_assets *assets, const cd_texture_desc *desc, cd_error *error);
/* Creates an environment from six square faces of one size: +X, -X, +Y, -Y, +Z and -Z, each oriented as in a Vulkan or
 * OpenGL cube map. Integer texels are sRGB. The environment takes the name of the first face. */
CD_API cd_environment cd_environment_create_cube(cd_assets *assets, const cd_texture_desc faces[6], cd_error *error);

/* Materials. Each holds a reference to its textures. */

CD_API cd_material cd_material_create(cd_assets *assets, const char *name, const cd_material_desc *desc,
                                      cd_error *error);
/* Creates a material with the name, the fields, the maps and any shader of another. They share their textures. */
CD_API cd_material cd_material_copy(cd_assets *assets, cd_material material, cd_error *error);
CD_API bool cd_material_get(cd_assets *assets, cd_material material, cd_material_desc *desc, cd_error *error);
CD_API bool cd_material_update(cd_assets *assets, cd_material material, const cd_material_desc *desc, cd_error *error);
/* Returns the reflection table of cd_material_desc, without its maps. */
CD_API cd_fields cd_material_get_fields(void);
/* Returns the reflection table of cd_material_map. */
CD_API cd_fields cd_material_map_get_fields(void);

/* Models. What these functions return is valid while the model lives, and the caller gets no reference to it. */

typedef struct cd_model_info {
    uint32_t node_count, mesh_count, material_count, texture_count, animation_count, variant_count;
} cd_model_info;

typedef struct cd_animation_info {
    const char *name; /* NULL where there is no such animation */
    double duration;  /* in seconds */
} cd_animation_info;

/* Returns zeros unless the model is ready. */
CD_API cd_model_info cd_model_get_info(cd_assets *assets, cd_model model);
CD_API cd_mesh cd_model_get_mesh(cd_assets *assets, cd_model model, uint32_t index);
CD_API cd_material cd_model_get_material(cd_assets *assets, cd_model model, uint32_t index);
/* Returns zero for a texture that the loaded scene does not use. */
CD_API cd_texture cd_model_get_texture(cd_assets *assets, cd_model model, uint32_t index);
CD_API cd_animation_info cd_model_get_animation(cd_assets *assets, cd_model model, uint32_t index);
/* Returns the name of a variant of KHR_materials_variants, or NULL if there is no such variant. */
CD_API const char *cd_model_get_variant_name(cd_assets *assets, cd_model model, uint32_t index);

#endif
