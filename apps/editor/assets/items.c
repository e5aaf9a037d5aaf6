/* The kinds of files and assets. */
#include "../editor.h"

static const struct {
    const char *suffixes; /* each has a space after it */
    icon look;
    cd_type type;
} kinds[] = {
    [ITEM_NONE] = {"", ICON_FILE},
    [ITEM_FOLDER] = {"", ICON_FOLDER},
    [ITEM_SCENE] = {"", ICON_PREFAB, CD_TYPE_MODEL},
    [ITEM_MODEL] = {".glb .gltf .obj .ply .stl .off .fbx .dae .zae .3mf .3ds ", ICON_MESH, CD_TYPE_MODEL},
    [ITEM_MESH] = {"", ICON_MESH, CD_TYPE_MESH},
    [ITEM_MATERIAL] = {".shader ", ICON_MATERIAL, CD_TYPE_MATERIAL},
    [ITEM_TEXTURE] = {".png .jpg .jpeg .webp .avif .tif .tiff .ktx2 .dds .tga .bmp ", ICON_IMAGE, CD_TYPE_TEXTURE},
    [ITEM_ENVIRONMENT] = {".hdr .exr ", ICON_SKY, CD_TYPE_ENVIRONMENT},
    [ITEM_FONT] = {".ttf .otf .ttc ", ICON_FONT, CD_TYPE_FONT},
    [ITEM_OBJECT] = {"", ICON_OBJECT, CD_TYPE_OBJECT},
};

item_kind get_file_kind(const char *path) {
    const char *dot = strrchr(get_file_name(path), '.');
    char suffix[16];
    snprintf(suffix, sizeof suffix, "%s ", dot ? dot : ".");
    for (item_kind kind = ITEM_MODEL; kind < ITEM_OBJECT; kind++)
        if (contains(kinds[kind].suffixes, suffix))
            return kind;
    return ends_with(path, SCENE_SUFFIX) ? ITEM_SCENE : ITEM_NONE;
}

item_kind get_asset_kind(cd_type type) {
    for (item_kind kind = ITEM_MODEL; kind < ITEM_OBJECT; kind++)
        if (kinds[kind].type == type)
            return kind;
    return ITEM_NONE;
}

cd_type get_asset_type(item_kind kind) {
    return kinds[kind].type;
}

bool can_fill(item_kind kind, cd_type type) {
    if (type == CD_TYPE_TEXTURE || type == CD_TYPE_ENVIRONMENT)
        return kind == ITEM_TEXTURE || kind == ITEM_ENVIRONMENT;
    return kind != ITEM_NONE && kind == (type == CD_TYPE_MESH ? ITEM_MODEL : get_asset_kind(type));
}

icon get_kind_icon(item_kind kind) {
    return kinds[kind].look;
}

const char *get_item_name(const editor *e, const item *which, char text[UI_NAME_SIZE]) {
    return which->path ? get_file_name(which->path)
                       : get_handle_name(e->document, get_asset_type(which->kind), which->handle, text);
}
