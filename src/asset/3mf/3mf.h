/* The 3D Manufacturing Format: its core, and its materials and production extensions. Assimp is not used, since it
 * ignores the unit, and the further model parts in which slicers keep their meshes. */
#ifndef CD_ASSET_3MF_3MF_H
#define CD_ASSET_3MF_3MF_H

#include "asset/polygons/polygons.h"
#include "asset/xml/xml.h"
#include "asset/zip/zip.h"
#include "base/lookup.h"

/* What a corner of a triangle looks like. */
typedef struct cd_3mf_property {
    uint32_t material;
    uint32_t uv;    /* or CD_NONE */
    cd_color color; /* sRGB, or NaN where the material says all */
} cd_3mf_property;

typedef enum cd_3mf_kind {
    CD_3MF_OBJECT,
    CD_3MF_GROUP, /* of properties */
    CD_3MF_TEXTURE,
} cd_3mf_kind;

typedef struct cd_3mf_resource {
    cd_3mf_kind kind;
    uint32_t first, count; /* an object's components, a group's properties, or a texture's material */
    const char *name;      /* of an object; its mesh has the same pointer as its name */
    uint32_t settings;     /* an object's, from a slicer; or CD_NONE */
} cd_3mf_resource;

/* A component, or an item of the build. */
typedef struct cd_3mf_instance {
    const cd_zip_entry *part;
    uint32_t object;
    cd_matrix transform;
} cd_3mf_instance;

/* What a slicer says of an object, or of one of its volumes, which follow it in the list. A volume is a component in
 * Bambu Studio, and a range of triangles in PrusaSlicer. */
typedef struct cd_3mf_settings {
    const char *name; /* or NULL */
    uint32_t volume_count;
    uint32_t component, first_triangle, last_triangle; /* each may be CD_NONE */
    uint32_t filament;                                 /* counted from 1; 0 for none of its own */
    bool is_modifier;                                  /* it only steers the slicer, and is not printed */
    bool is_negative;                                  /* a modifier that is cut out of the others */
} cd_3mf_settings;

typedef struct cd_3mf {
    cd_reader *reader;
    cd_zip *zip;
    const cd_zip_entry *root;
    double unit; /* in metres */
    cd_polygons polygons;
    CD_ARRAY(cd_3mf_resource) resources;
    CD_ARRAY(cd_3mf_property) properties;
    CD_ARRAY(cd_3mf_instance) components, items;
    CD_ARRAY(cd_3mf_settings) settings;
    CD_ARRAY(uint32_t) filaments;            /* their materials */
    cd_lookup resource_numbers, set_objects; /* each value is an index plus one */
    uint32_t plain, colored;                 /* the materials of faces with no property, and with colours */
    bool lacks_properties;

    /* The part at hand. */
    const cd_zip_entry *part;
    cd_bytes text;
    cd_xml xml;
} cd_3mf;

/* part.c. What fails here sets the reader's error. */

/* Walks over a part with `read`, which starts at the root element. */
bool cd_3mf_read_part(cd_3mf *file, const cd_zip_entry *part, bool (*read)(cd_3mf *file));
/* Sets "PART: line N: text". Always false. */
bool cd_3mf_fail(cd_3mf *file, const char *format, ...) CD_PRINTF(2, 3);
bool cd_3mf_check_memory(cd_3mf *file, bool ok);
/* These read attributes of the element at hand. */
uint32_t cd_3mf_get_index(const cd_3mf *file, const char *name, uint32_t otherwise);
/* Gives how many it found, or SIZE_MAX if it holds anything else or more. */
size_t cd_3mf_get_numbers(const cd_3mf *file, const char *name, double *numbers, size_t most);
/* In the model's arena; NULL where memory runs out. */
const char *cd_3mf_keep_name(cd_3mf *file, const char *name);
/* To the part at hand. */
bool cd_3mf_add_resource(cd_3mf *file, uint32_t id, cd_3mf_resource resource);
/* NULL where the part has no such resource of that kind. */
cd_3mf_resource *cd_3mf_find(const cd_3mf *file, const cd_zip_entry *part, uint32_t id, cd_3mf_kind kind);

/* properties.c */

/* Reads the element at hand if it is a texture or a group of properties. */
bool cd_3mf_read_properties(cd_3mf *file);
/* NULL, with a warning to come, where the part at hand has no such property. */
const cd_3mf_property *cd_3mf_get_property(cd_3mf *file, uint32_t group, uint32_t index);
/* Of a colour such as #RRGGBB or #RRGGBBAA; grey for any other text. CD_NONE on a fault. */
uint32_t cd_3mf_add_material(cd_3mf *file, const char *name, cd_xml_text color);

/* mesh.c. Reads the <mesh> at hand. `group` and `index` are its object's property. */
bool cd_3mf_read_mesh(cd_3mf *file, const cd_3mf_resource *object, uint32_t group, uint32_t index);

/* slicer.c */

bool cd_3mf_read_slicer_settings(cd_3mf *file);
/* The material of a filament, counted from 1. */
uint32_t cd_3mf_get_filament(const cd_3mf *file, uint32_t filament, uint32_t otherwise);

/* nodes.c. Replaces the model's nodes with those of the build. */
bool cd_3mf_add_nodes(cd_3mf *file);

#endif
