/* The records and limits that the renderer's C and GLSL share.
 *
 * Spaces. Shading happens in world axes with the eye at the origin. View space has x right, y down and z forward.
 * Clip space is (x, y, d, w): xy / w is in pixels, with centres at whole numbers, and d / w is the depth, which
 * falls from 1 at the near plane towards 0. */
#ifndef CD_RENDER_RECORDS_H
#define CD_RENDER_RECORDS_H

#include "asset/layout.h"
#include "render/lens/records.h"

#define CD_TRIANGLE_BITS 7                 /* of a visibility id; the candidate has the other 25 */
#define CD_MAX_CANDIDATES ((1u << 25) - 1) /* clusters of the instances in view */
#define CD_MAX_PICTURE_SIZE 16384          /* with the guard band, edge functions step in 32 bits */
#define CD_RASTER_TILE 64                  /* likewise; the most pixels a side that one group fills */
#define CD_QUEUE_ROW 1024                  /* only 65,535 groups an axis are promised, so dispatches fold into rows */
#define CD_PIXEL_GROUP 8                   /* a side of a group of the passes with one thread per pixel */
#define CD_SCAN_THREADS 256
#define CD_PYRAMID_SHIFT 2   /* a texel of the depth pyramid's first level is 4 by 4 pixels */
#define CD_PYRAMID_STEP 4    /* levels that one pass builds: a group of 8 by 8 halves three times */
#define CD_LIGHT_SLICES 32   /* along the view axis */
#define CD_SPECULAR_SIZE 256 /* of a face: as sharp as a map 1,024 wide */
#define CD_SPECULAR_LEVELS 6
#define CD_SPECULAR_CURVE 1.5    /* roughness = (mip / last)^this, which keeps each lobe about as wide as a texel */
#define CD_ENVIRONMENT_CELLS 32  /* a side of a face, as the broad lobes see it */
#define CD_ENVIRONMENT_PATCH 4   /* cells a side that count as one where a lobe is smooth */
#define CD_BACKGROUND_QUEUE 2500 /* CD_QUEUE_BACKGROUND, for GLSL */
#define CD_METER_GRID 64         /* points a side at which exposure is metered */
#define CD_METER_BINS 128        /* two a stop, with a luminance of 1 in the middle */
#define CD_METER_WEIGHT 16       /* of a point on an opaque surface */
#define CD_SHADOW_LAYERS 2       /* blended casters that a shadow map's texel holds exactly; see shadow_layers.glsl */
#define CD_SURFACE_ALPHA 0.5     /* from this alpha on, a blended surface is the one that depth and id report */
#define CD_FAINTEST_ALPHA 0.02   /* below this, one is not even metered */
#define CD_VEILED 1              /* the id of a pixel with no depth, which shows only fainter blended surfaces */
#define CD_TONEMAP_RAW 5         /* shows numbers as they are, without even sRGB */
#define CD_BRDF_SIZE 64

/* What a shader is specialised for: its constant 0. Constant 1 is the size of a subgroup. */
#define CD_FEATURE_CPU 1u      /* its lanes share a load cheaply, but scattered ones and atomics are slow */
#define CD_FEATURE_TEXTURES 2u /* maps or vertex colours */
#define CD_FEATURE_MASKS 4u
#define CD_FEATURE_UNLIT 8u
#define CD_FEATURE_LIGHT_LISTS 16u
#define CD_FEATURE_ENVIRONMENT 32u
#define CD_FEATURE_ENVIRONMENT_MAP 64u
#define CD_FEATURE_ALL_LIGHTS 128u /* in place of the lists */
#define CD_FEATURE_TRANSPARENCY 0x100u
#define CD_FEATURE_SPECULAR 0x200u /* any reflectance but that of an index of 1.5 */
#define CD_FEATURE_CLEARCOAT 0x400u
#define CD_FEATURE_SHEEN 0x800u
#define CD_FEATURE_IRIDESCENCE 0x1000u
#define CD_FEATURE_ANISOTROPY 0x2000u
#define CD_FEATURE_DIFFUSE_TRANSMISSION 0x4000u
#define CD_FEATURE_TRANSMISSION 0x8000u
#define CD_FEATURE_SOLIDS 0x10000u
#define CD_FEATURE_SHADOWS 0x20000u
#define CD_FEATURE_MANY_VIEWS 0x40000u   /* one set of dispatches draws several views; see cd_context_add_views */
#define CD_FEATURE_SHADOW_MAPS 0x800000u /* those views are shadow maps, which hold depths alone */
#define CD_FEATURES_OF_VIEWS (CD_FEATURE_MANY_VIEWS | CD_FEATURE_SHADOW_MAPS)
#define CD_FEATURE_COPIES 0x1000000u /* some slots stand for parts that each view has to itself; see INSTANCE */
#define CD_FEATURE_TINTS 0x2000000u  /* some of those, or some instances, have a colour each */
#define CD_FEATURES_OF_ALL                                                                                             \
    (CD_FEATURE_CPU | CD_FEATURE_MANY_VIEWS | CD_FEATURE_COPIES | CD_FEATURE_TINTS) /* shaders                         \
                                                                                     */
#define CD_FEATURE_AO 0x80000u
#define CD_FEATURE_GI 0x100000u
#define CD_FEATURE_TRACED_SHADOWS 0x4000000u
#define CD_FEATURE_GEOMETRIC_NORMALS 0x41a0000u /* SHADOWS and those three: each needs the geometric normal */
#define CD_FEATURE_STILL 0x200000u              /* it is one of many samples, which can share out work */
#define CD_FEATURE_LOD 0x10000000u              /* some geometry has LODs, and an error is allowed */
#define CD_FEATURE_BLENDED_CASTERS 0x400000u    /* shadow maps have layers for blended surfaces */
#define CD_FEATURE_PADDED_MAPS 0x40000000u      /* see gpu/padding.h */
#define CD_FEATURE_USER_SHADERS 0x8000000u      /* users' shaders draw some of it */
#define CD_FEATURE_AREA_LIGHTS 0x20000000u
#define CD_FEATURE_SUN 0x80000000u /* the environment's sun is a light, and is not in its filtered maps */
/* UNLIT to ALL_LIGHTS, SHADOWS, AO, GI, STILL, BLENDED_CASTERS, AREA_LIGHTS and SUN */
#define CD_FEATURES_OF_SHADING 0xa07a00f8u
#define CD_FEATURE_OPAQUE_LAYERS 0x7e00u /* those from SPECULAR to DIFFUSE_TRANSMISSION */
#define CD_FEATURE_LAYERS 0x1fe00u       /* and on to SOLIDS */

/* Of a material, and so of a cd_placement. */
#define CD_FLAG_DOUBLE_SIDED 1u
#define CD_FLAG_MASKED 2u
#define CD_FLAG_BLENDED 4u
#define CD_FLAG_UNLIT 8u
#define CD_FLAG_LAYERED 16u /* no G-buffer holds it */
#define CD_FLAG_TRANSMISSIVE 32u
#define CD_FLAG_SOLID 64u         /* light refracts into it, and leaves through its back faces */
#define CD_FLAG_USER_SHADER 2048u /* a user's shader draws it */
#define CD_FLAG_TRANSPARENT (CD_FLAG_BLENDED | CD_FLAG_TRANSMISSIVE)
/* Of a placement alone. */
#define CD_FLAG_MIRRORED 128u
#define CD_FLAG_FLAT 256u             /* the geometry has no normals */
#define CD_FLAG_CONES 512u            /* clusters may be culled by their facing */
#define CD_FLAG_HIDDEN 1024u          /* behind the depth pyramid, as far as is known yet */
#define CD_FLAG_POINTS_OR_LINES 4096u /* the geometry is points or lines */
#define CD_FLAG_BITS 13
/* A surface is blended where its material and its geometry both have this, so no placement has it. */
#define CD_FLAG_VERTEX_ALPHA 0x10000u
/* Of a geometry alone: from outside, its back faces are all behind its front faces. */
#define CD_FLAG_CLOSED 0x20000u

#define CD_PHASE_EARLY 0
#define CD_PHASE_LATE 1
#define CD_PHASE_TRANSPARENT 2
#define CD_PHASE_SHADOW 3
#define CD_PHASE_COUNT 4

CD_STRUCT(cd_camera_record) {
    cd_float3 right, down, forward;
    cd_float3 eye_high, eye_low; /* their sum is the position */
    cd_float2 focal, center;
    float depth_scale, depth_offset; /* d = z * scale + offset */
    float far_depth;
    uint32_t orthographic; /* w is 1, not z */
};

#define CD_SUN_REACH 0.1 /* radians; a wider light stays in the environment */

/* As the environment's map holds it, before its rotation and its radiance. */
CD_STRUCT(cd_sun_record) {
    cd_float3 direction; /* towards it */
    float radius;        /* the tangent of half its width */
    cd_float3 irradiance;
    uint32_t slot; /* among the shadows of lights */
};

/* A texture that is no material's, as in cd_map_record. A size of 0 is none. */
CD_STRUCT(cd_texture_record) {
    uint32_t image, sampling, size, padded_size, modes;
};

#define CD_FOG_SLICES 64 /* of froxels, within the range; one more stands for all that lies beyond it */

/* As cd_fog. */
CD_STRUCT(cd_fog_record) {
    cd_float3 color;
    float density; /* 0 for no fog */
    cd_float3 albedo;
    float anisotropy;
    float falloff, height_high, height_low, reach;
    float range;                                       /* of the froxels */
    uint32_t froxel_size, froxel_columns, froxel_rows; /* the first is in pixels, and 0 where there are none */
    uint32_t views_across;                             /* in their image */
};

/* The words that begin the list of a sample's shaded quads: the arguments of a dispatch with a thread for each of their
 * pixels, those of one with a thread for each quad, and each view's count. Each view's quads follow. */
#define CD_LIST_PIXELS 0
#define CD_LIST_QUADS 4
#define CD_LIST_COUNTS 8

/* Everything of one view that is not an array. The views of one set of dispatches have an array of these. */
CD_STRUCT(cd_constants) {
    cd_address lights, global_lights;
    cd_address light_shadows, shadow_maps, shadow_texels;
    cd_address material_indices; /* from the scene's slots to the engine's table */
    cd_address copy_slots;       /* of a batch: for each slot, its part + 1, or 0 where all copies share it */
    cd_address copy_parts;       /* this view's: a record for each part, then each as it was before, then each tint */
    cd_address probes, probe_light;    /* of global illumination; see shading/probes.glsl */
    cd_address tints;                  /* a cd_tint_record for each of the first `tint_count` slots */
    cd_address quad_list, quad_shapes; /* of adaptive sampling; see SHADED_PIXEL */
    uint32_t quad_capacity;            /* of one view */
    uint32_t is_sparse;                /* this sample shades only the listed quads */
    float sample_share; /* from 0 to 1: each sample has a stratum of its own, and the first few are evenly spread */
    uint32_t unused;
    uint32_t tint_count;
    cd_fog_record fog_record;
    uint32_t probe_columns, probe_rows, probe_spacing, probe_layers;
    uint32_t part_count;
    uint32_t corner_x, corner_y; /* of this view, in the images that all the views share */
    uint32_t has_untraced;       /* the picture may show what the rays of global illumination do not meet */
    uint32_t layer_mask;
    float fixed_gain; /* of exposure in the tone map; 0 takes the metered one, at `gain_side` of the viewport's two */
    cd_sun_record sun;
    cd_float4 history[4];      /* columns: from view space to the clip space of the last depth pyramid */
    cd_camera_record camera;   /* jittered */
    cd_camera_record previous; /* of the picture before */
    uint32_t width, height;
    uint32_t seen; /* the scene's serial at the viewport's last picture; an instance with a later stamp has moved */
    uint32_t first_pixel; /* of this view, in the buffers that all the views share */
    uint32_t instance_count;
    uint32_t instance_stride; /* placements a view: the count, rounded up to whole blocks */
    uint32_t view_count;
    uint32_t sample_index, sample_count;
    uint32_t noise_index; /* counts samples, or the frames of TAA */
    uint32_t cull, cull_occluded, has_history;
    uint32_t pyramid_width, pyramid_height, pyramid_levels; /* the height is padded to a power of two */
    uint32_t candidate_capacity, triangle_capacity, tile_capacity, light_capacity, fragment_capacity;
    float footprint; /* the share of a pixel's width that one sample filters textures over */

    uint32_t light_count, global_light_count;
    uint32_t light_tile_shift, light_tiles_x, light_tiles_y;
    /* Cells in place of slices: one for a tile's opaque surfaces, and maybe one for the rest. */
    uint32_t light_depth_bounds;
    float slice_start, slice_shift, slice_scale, slice_bias; /* slice = log2(z + shift) * scale + bias */

    uint32_t traces_reflections;
    uint32_t soft_shadows;
    uint32_t first_sky_shadow, sky_shadow_count; /* maps towards the environment, for the ground */
    float ground_height;                         /* relative to the eye */

    float time, previous_time; /* the world's, now and for the picture before */

    float exposure;
    cd_float3 environment_radiance;
    cd_float2 environment_turn; /* cosine and sine */
    uint32_t show_environment;
    float background_blur;
    cd_float4 background;       /* a plain one, or zero */
    cd_texture_record backdrop; /* a picture in its place */
    cd_float2 backdrop_share;   /* of its width and its height, that the frame shows */
    float backdrop_level;
    uint32_t brdf_table, environment_map, specular_map, irradiance_map;
    uint32_t clamp_sampler, panorama_sampler;
    uint32_t environment_size, environment_padded_size; /* as in cd_map_record */
    float point_reach;                                  /* the pixels by which points and lines may pass their bounds */
    float lod_error;                                    /* in pixels */
    float brightest;                                    /* the most radiance that the images of effects hold */
    uint32_t gain_side;
    cd_lens_record lens; /* where the view is a face of a picture */
    float bulb_radius;   /* of the largest mesh round a light that counts as its bulb; see bulb.glsl */
};
#ifndef VULKAN
_Static_assert(offsetof(cd_constants, bulb_radius) + sizeof(float) == sizeof(cd_constants) &&
                   sizeof(cd_constants) % 16 == 0,
               "GLSL adds no padding after a struct, and reads this one in steps of 16 bytes");
#endif

/* Lies in the geometry heap. Each array is an index into the heap in units of its own items; 0 is none. */
CD_STRUCT(cd_geometry_record) {
    cd_float3 center;
    uint32_t cluster_count;
    cd_float3 extent;
    uint32_t flags;
    uint32_t clusters, vertices, triangles, tangents;
    uint32_t uvs[2], colors;
    uint32_t joint_sets, joints, weights;
    uint32_t vertex_count, morph_positions, morph_normals, morph_tangents;
    uint32_t groups, group_count, members; /* its LODs, whose clusters and vertices follow its own */
    float pose_scale;                      /* its size over that at rest; 0 where it is not posed */
    uint32_t morph_uvs[2], morph_colors;
    uint32_t unused[3];
};

CD_STRUCT(cd_instance_record) {
    cd_float3 axes[3];
    cd_float3 position_high, position_low;
    uint32_t geometry; /* 0 for a vacant slot; in a viewport's table of previous instances, as cd_move.before */
    uint32_t material; /* the scene's slot, and CD_NO_SHADOWS */
    uint32_t object;
    uint32_t stamp; /* the scene's serial when it last changed */
    uint32_t layers;
};

CD_STRUCT(cd_tint_record) {
    cd_float4 color, custom;
};

#define CD_INSTANCE_QUADS 5 /* its size, in units of 16 bytes */

/* What an instance was before a change. Any other value is the index in the heap of the vertices that it had. */
#define CD_BEFORE_NOTHING 0u       /* it is new, so it has no motion */
#define CD_BEFORE_SAME_VERTICES 1u /* only its transform changed */
#define CD_BEFORE_OTHER_MESH 2u    /* no earlier vertex matches its own, so only its transform gives motion */

/* Goes with each changed instance record. */
CD_STRUCT(cd_move) {
    uint32_t slot;
    uint32_t before;
};

#define CD_NO_SHADOWS 0x80000000u

/* An instance whose new geometry counts its positions from another origin. */
CD_STRUCT(cd_rebase_record) {
    cd_float3 shift; /* of the origin, in the instance's own space */
    uint32_t slot;
};

/* One instance to skin and morph. */
CD_STRUCT(cd_pose_record) {
    uint32_t first_group; /* one a cluster */
    uint32_t unused;
    uint32_t rest, posed; /* geometries */
    uint32_t first_joint, joint_count;
    uint32_t first_weight, weight_count;
};

CD_STRUCT(cd_map_record) {
    cd_float3 u; /* the first row of the transform */
    uint32_t image;
    cd_float3 v;
    uint32_t sampling;    /* the UV set, the most taps less one << 1, and the sampler << 5 */
    uint32_t size;        /* the width, and the height << 16 */
    uint32_t padded_size; /* in the same form, or 0 where it is not padded */
    uint32_t modes;       /* of a padded one: the cd_wrap of u, that of v << 8, and the cd_mip_filter << 16 */
    uint32_t unused;
};

/* As cd_material_desc. */
CD_STRUCT(cd_material_record) {
    cd_float4 base_color;
    cd_float3 emissive;
    uint32_t flags;
    float metallic, roughness, normal_scale, occlusion_strength;
    float alpha_cutoff;
    uint32_t map_bits, queue;
    uint32_t specular_glossiness;

    cd_float3 reflectance; /* from the index and the specular colour; it may be above 1 until its map applies */
    float specular;
    float ior, clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    cd_float3 sheen_color;
    float sheen_roughness;
    float iridescence, iridescence_ior, iridescence_thickness_min, iridescence_thickness_max;
    cd_float2 anisotropy_direction;
    float anisotropy, transmission;
    cd_float3 absorption; /* a metre */
    float thickness;
    cd_float3 diffuse_transmission_color;
    float diffuse_transmission;
    float dispersion;
    float padding; /* how far a user's shader may move a vertex */
    uint32_t unused[2];
    cd_map_record maps[19]; /* in the order of cd_map */
};

#define CD_MATERIAL_QUADS 69 /* its size, in units of 16 bytes */

CD_STRUCT(cd_light_record) {
    cd_float3 position_high;
    float inverse_range; /* 0 for no range, and negative for a directional light */
    cd_float3 position_low;
    float radius; /* of a sphere around its reach; 0 for a light that is in no list */
    cd_float3 color;
    float cone_scale;
    cd_float3 direction;
    float cone_offset;
    cd_float3 falloff; /* it weakens as 1 / (x + y d + z d^2) */
    uint32_t slot;
    cd_float3 half_width; /* of an area light, along its X axis */
    float aspect;         /* a rectangle's height over its width, or one of those below; 0 for a punctual light */
    float shadow_radius;  /* for rays: cd_light_get_radius, or negative where it casts no shadows */
    float bulb_radius;    /* likewise: cd_light_get_bulb_radius */
    uint32_t unused[2];
};

#define CD_ASPECT_DISC (-1)
#define CD_ASPECT_SPHERE (-2)
#define CD_LIGHT_BYTES 112

#define CD_SHADOW_SINGLE 0
#define CD_SHADOW_CUBE 1 /* +X, -X, +Y, -Y, +Z, -Z */
#define CD_SHADOW_CASCADES 2
#define CD_MOST_LIGHT_VIEWS 6
#define CD_CASCADE_RATIO 3.5   /* of the reach of one to that of the one before */
#define CD_CASCADE_SLACK 0.125 /* the share of its size by which a cascade moves at a time */
#define CD_CUBE_SPREAD 1.15    /* the tangent of half a face's angle: past 45 degrees, for the filters' sake */
#define CD_WIDEST_SINGLE 1.1344640137963142 /* 65 degrees from the axis; a wider spot takes a cube */
#define CD_SMALLEST_MAP 32
#define CD_MOST_LOCAL_CASTERS 256  /* the point and spot lights of a view that get maps */
#define CD_SURELY_SMALL_BULB 1.0   /* in metres; see cd_light_get_bulb_radius */
#define CD_BRIGHTEST_WALL 100.0    /* in lux */
#define CD_LOCAL_TEXELS (1u << 24) /* for all the point and spot lights of a view; their maps shrink to fit */
#define CD_CASCADE_BLEND 0.85      /* from this share of its reach on, a cascade fades into the next */

CD_STRUCT(cd_light_shadow) {
    uint32_t first_map, map_count; /* no maps, no shadows */
    uint32_t kind;
    uint32_t unused;
};

/* A square of depths, row by row. With CD_FEATURE_BLENDED_CASTERS, a square for each layer follows it. */
CD_STRUCT(cd_shadow_map) {
    cd_camera_record camera;
    uint32_t size, first_texel;
    float reach;        /* of a cascade, from the eye */
    float light_radius; /* for a directional light, the tangent of its angle */
    float bulb_radius;  /* as in cd_constants */
};

/* An instance in the frustum, as this frame's camera sees it. */
CD_STRUCT(cd_placement) {
    cd_float4 rows[3]; /* from its own space to view space */
    cd_float3 eye;     /* in its own space; the view's direction for an orthographic camera */
    uint32_t flags;    /* and the material << CD_FLAG_BITS */
};

/* The clusters of one group of an instance, or all its source clusters. */
CD_STRUCT(cd_run) {
    uint32_t placement, geometry;
    uint32_t first_member; /* in the heap; 0 for the source clusters */
    float scale;           /* of the placement */
};

/* A cluster of an instance in the frustum. Its index is the upper part of a visibility id. */
CD_STRUCT(cd_candidate) {
    uint32_t instance; /* its placement, which for shadow maps also tells the view */
    uint32_t counts;   /* as the cluster's once it is drawn; else 0, or CD_UNDECIDED until the late phase */
    uint32_t first_vertex, first_triangle; /* in the heap; while it is undecided, the first names its cluster there */
};
#define CD_UNDECIDED 0x80000000u
#define CD_NOT_PLACED 0x80000000u /* marks the first candidate of an instance that has none */

/* A triangle that is clipped and snapped, and one tile of the picture to fill with it. */
CD_STRUCT(cd_tile_record) {
    uint32_t x[3], tile; /* the tile's column, and its row << 16 */
    uint32_t y[3], id;
    cd_float3 depth;
    uint32_t flags;
};

/* A transparent surface at a pixel, in that pixel's linked list. Fragment 0 is none. */
CD_STRUCT(cd_fragment) {
    uint32_t next;
    uint32_t id;
    float depth;
    uint32_t flags; /* its placement's, CD_FRAGMENT_EXIT, and its queue << 16 */
};
#define CD_FRAGMENT_MULTIPLIES 0x4000u /* of a user's shader, whose colour lies where the next fragment would */
#define CD_FRAGMENT_EXIT 0x8000u       /* the back face of a solid, which is not shaded */

/* The head of a list that one pass appends to and another works through: it begins with a dispatch's arguments. */
CD_STRUCT(cd_queue) {
    uint32_t groups_x, groups_y, groups_z;
    uint32_t count; /* runs on past the list's capacity, which tells how far to grow it */
};

#define CD_WORK_CANDIDATES 0
#define CD_WORK_GROUPS 1
#define CD_WORK_CLUSTERS 2 /* this and the next two have one queue a phase */
#define CD_WORK_TRIANGLES (CD_WORK_CLUSTERS + CD_PHASE_COUNT)
#define CD_WORK_TILES (CD_WORK_TRIANGLES + CD_PHASE_COUNT)
#define CD_WORK_COUNT (CD_WORK_TILES + CD_PHASE_COUNT)

CD_STRUCT(cd_light_counts) {
    uint32_t entries;
    uint32_t most_entries; /* the highest that they reached past the capacity, in case they wrap round */
};

/* One bin of a histogram of exposure metering. */
CD_STRUCT(cd_meter_bin) {
    uint32_t weight;
    uint32_t moment; /* each point's weight times its place within the bin, from 0 to 256 */
};

CD_STRUCT(cd_counters) {
    cd_queue queues[CD_WORK_COUNT];
    uint32_t instances_drawn, triangles_drawn;
    uint32_t user_clusters;
    uint32_t fragments;
    float gain;                  /* of automatic exposure, or 1 */
    uint32_t metered, unmetered; /* the weight of the lit surfaces, and that of the points that show the background */
    uint32_t most_candidates, most_triangles, most_tiles, most_fragments; /* as most_entries */
    cd_light_counts lights; /* counted in a buffer of their own, so that the two queues share nothing that is written */
    /* Of the least and of the most that the illumination may be. They come last, since the host reads only the rest. */
    cd_meter_bin histograms[2][CD_METER_BINS];
};

#endif
