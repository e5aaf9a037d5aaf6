#include "asset/model/formats.h"

#include "asset/polygons/polygons.h"
#include "asset/zip/zip.h"
#include "base/bytes.h"

#define PROBE_SIZE 4096 /* bytes in which a format shows itself */

#define BY_BLENDER "import it in Blender, and export it as glTF"
#define BY_FREECAD "open it in FreeCAD, and export it as glTF"
#define BY_MESHLAB "open it in MeshLab, and export it as PLY or OBJ"

static const struct unread {
    const char *name, *magics[2], *suffixes[4], *advice;
} unread[] = {
    {"a Blender file", {"BLENDER"}, {".blend", ".blend1"}, "open it in Blender, and choose File > Export > glTF 2.0"},
    {"USD", {"PXR-USDC", "#usda"}, {".usd", ".usda", ".usdc", ".usdz"}, BY_BLENDER},
    {"IFC", {NULL}, {".ifc"}, "convert it to .glb with IfcOpenShell's IfcConvert"},
    {"STEP", {"ISO-10303-21"}, {".step", ".stp", ".stpz", ".p21"}, BY_FREECAD},
    {"IGES", {NULL}, {".iges", ".igs"}, BY_FREECAD},
    {"a FreeCAD file", {NULL}, {".fcstd", ".brep"}, BY_FREECAD},
    {"an AutoCAD drawing", {NULL}, {".dwg", ".dxf"}, BY_FREECAD},
    {"AMF", {NULL}, {".amf"}, "open it in PrusaSlicer, and save it as 3MF"},
    {"Alembic", {"Ogawa"}, {".abc"}, BY_BLENDER},
    {"VRML or X3D", {"#VRML", "#X3D"}, {".wrl", ".vrml", ".x3d", ".x3dv"}, BY_MESHLAB},
    {"a LiDAR scan", {"LASF", "ASTM-E57"}, {".las", ".laz", ".e57"}, "open it in CloudCompare, and save it as PLY"},
    {"a PCL cloud", {"# .PCD"}, {".pcd"}, "convert it with pcl_pcd2ply"},
    {"a packed file of splats", {NULL}, {".splat", ".ksplat", ".spz", ".sog"}, "convert it to PLY"},
    {"a 3ds Max scene", {NULL}, {".max"}, "export it from 3ds Max as glTF or FBX"},
    {"a Maya scene", {"//Maya ASCII"}, {".ma", ".mb"}, "export it from Maya as FBX"},
    {"a Cinema 4D scene", {NULL}, {".c4d"}, "export it from Cinema 4D as glTF or FBX"},
    {"a Rhino file", {"3D Geometry File Format"}, {".3dm"}, "export it from Rhino as glTF or OBJ"},
    {"a SolidWorks file", {NULL}, {".sldprt", ".sldasm"}, "save it from SolidWorks as 3MF or STL"},
    {"a ZBrush file", {NULL}, {".ztl", ".zpr"}, "export it from ZBrush as OBJ or FBX"},
    {"a SketchUp file", {NULL}, {".skp"}, "export it from SketchUp as COLLADA or glTF"},
};

static bool has_suffix(const char *path, const char *suffix) {
    return suffix && cd_text_is_word(cd_path_get_extension(path), suffix);
}

/* By its suffix, or else by its first bytes. NULL where it is none of those. */
static const struct unread *find_unread(const char *path, const cd_bytes *content) {
    for (size_t i = 0; i < CD_COUNT_OF(unread); i++)
        for (size_t k = 0; k < CD_COUNT_OF(unread[i].suffixes); k++)
            if (has_suffix(path, unread[i].suffixes[k]))
                return &unread[i];
    const char *text = cd_text_skip_mark((const char *)content->data);
    for (size_t i = 0; i < CD_COUNT_OF(unread); i++)
        for (size_t k = 0; k < CD_COUNT_OF(unread[i].magics) && unread[i].magics[k]; k++)
            if (strncmp(text, unread[i].magics[k], strlen(unread[i].magics[k])) == 0)
                return &unread[i];
    return NULL;
}

bool cd_model_refuse(const char *path, const cd_bytes *content, cd_error *error) {
    const struct unread *format = find_unread(path, content);
    if (format)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "it is %s, which Candela does not read; %s", format->name,
                       format->advice);
    if (cd_zip_is_likely(content))
        return cd_fail(error, CD_ERROR_FORMAT, "it is a ZIP archive, but not 3MF or ZAE; unpack it first");
    return cd_fail(error, CD_ERROR_FORMAT, "the file is not glTF, OBJ, PLY, STL, OFF, FBX, COLLADA, 3MF or 3DS");
}

static cd_model_format go_by_suffix(const char *path) {
    static const char *const suffixes[CD_MODEL_UNKNOWN][2] = {
        [CD_MODEL_GLTF] = {".gltf", ".glb"}, [CD_MODEL_OBJ] = {".obj"}, [CD_MODEL_PLY] = {".ply"},
        [CD_MODEL_STL] = {".stl"},           [CD_MODEL_OFF] = {".off"}, [CD_MODEL_FBX] = {".fbx"},
        [CD_MODEL_COLLADA] = {".dae"},       [CD_MODEL_3DS] = {".3ds"}, [CD_MODEL_ARCHIVE] = {".3mf", ".zae"},
    };
    cd_model_format format = 0;
    while (format < CD_MODEL_UNKNOWN && !has_suffix(path, suffixes[format][0]) &&
           !has_suffix(path, suffixes[format][1]))
        format++;
    return format;
}

/* Its one chunk holds the whole file. */
static bool is_3ds(const cd_bytes *content) {
    return content->size >= 16 && cd_bytes_get_uint16(content->data) == 0x4d4d &&
           cd_bytes_get_uint32(content->data + 2) == content->size;
}

/* The content decides where it can. A binary STL's title may begin with anything, and an OBJ has no mark at all. */
cd_model_format cd_model_recognise(const char *path, const cd_bytes *content) {
    const char *text = cd_text_skip_mark((const char *)content->data);
    size_t size = CD_MIN(content->size, PROBE_SIZE);
    cd_model_format named = go_by_suffix(path);
    text += strspn(text, " \t\r\n");
    if (cd_stl_has_exact_size(content))
        return CD_MODEL_STL;
    if (cd_zip_is_likely(content))
        return find_unread(path, content) ? CD_MODEL_UNKNOWN : CD_MODEL_ARCHIVE;
    if (strncmp(text, "glTF", 4) == 0 || (*text == '{' && named != CD_MODEL_STL))
        return CD_MODEL_GLTF;
    if (cd_text_begins_in_any_case(text, "ply") && cd_ends_word(text[3]))
        return CD_MODEL_PLY;
    if (cd_text_begins_in_any_case(text, "kaydara fbx") || cd_text_begins_in_any_case(text, "; fbx") ||
        cd_text_begins_in_any_case(text, "fbxheaderextension:"))
        return CD_MODEL_FBX;
    if (*text == '<' && cd_bytes_find(content->data, size, "<COLLADA"))
        return CD_MODEL_COLLADA;
    if (cd_text_begins_in_any_case(text, "solid"))
        return CD_MODEL_STL;
    if (is_3ds(content))
        return CD_MODEL_3DS;
    if (!memchr(content->data, 0, size) && cd_off_has_keyword(content))
        return CD_MODEL_OFF;
    if (named != CD_MODEL_STL && find_unread(named == CD_MODEL_UNKNOWN ? path : "", content))
        return CD_MODEL_UNKNOWN;
    bool has_vertex = strncmp(text, "v ", 2) == 0 || cd_bytes_find(content->data, size, "\nv ");
    return named == CD_MODEL_UNKNOWN && has_vertex ? CD_MODEL_OBJ : named;
}
