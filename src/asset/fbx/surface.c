/* Reads a geometry's control points, faces and layers. */
#include "asset/fbx/surface.h"

#include <stdlib.h>

static cd_fbx_layer read_layer(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *element,
                               const char *values, const char *indices, size_t width) {
    cd_word mapping = cd_fbx_get_string(cd_fbx_find(file, element, "MappingInformationType"), 0);
    cd_fbx_layer layer = {.width = width};
    if (cd_fbx_is(mapping, "ByVertice") || cd_fbx_is(mapping, "ByVertex") || cd_fbx_is(mapping, "ByControlPoint"))
        layer.mapping = CD_FBX_BY_POINT;
    else if (cd_fbx_is(mapping, "ByPolygon"))
        layer.mapping = CD_FBX_BY_FACE;
    else if (cd_fbx_is(mapping, "AllSame"))
        layer.mapping = CD_FBX_ALL_SAME;
    else if (!cd_fbx_is(mapping, "ByPolygonVertex"))
        return layer;
    layer.values = cd_fbx_read_array(file, arena, element, values);
    if (indices && !cd_fbx_is(cd_fbx_get_string(cd_fbx_find(file, element, "ReferenceInformationType"), 0), "Direct"))
        layer.indices = cd_fbx_read_array(file, arena, element, indices);
    return layer;
}

const cd_fbx_element *cd_fbx_find_uv_set(cd_fbx_document *file, const cd_fbx_object *geometry, cd_word name) {
    const cd_fbx_element *found = NULL;
    for (const cd_fbx_element *set = geometry->element->children; set && cd_fbx_spend(file, 4); set = set->next) {
        if (!cd_fbx_is(set->name, "LayerElementUV"))
            continue;
        if (name.size && cd_fbx_equal(cd_fbx_get_string(cd_fbx_find(file, set, "Name"), 0), name))
            return set;
        found = found ? found : set;
    }
    return found;
}

cd_fbx_layer cd_fbx_read_uvs(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *set) {
    return read_layer(file, arena, set, "UV", "UVIndex", 2);
}

static bool read_points(cd_fbx *fbx, cd_arena *scratch, const char *name, cd_fbx_surface *surface) {
    cd_fbx_numbers numbers = cd_fbx_read_array(&fbx->file, scratch, surface->node->geometry->element, name);
    if (!cd_fbx_check_memory(&fbx->file, cd_array_resize(&surface->polygons.positions, numbers.count / 3)))
        return false;
    cd_box box = cd_box_empty();
    for (size_t i = 0; i < numbers.count / 3; i++) {
        const double *at = &numbers.items[3 * i];
        surface->polygons.positions.items[i] =
            cd_vec3_scale(cd_reader_mark_missed((cd_vec3){at[0], at[1], at[2]}), fbx->unit);
        cd_box_grow(&box, surface->polygons.positions.items[i]);
    }
    surface->origin = cd_geometry_choose_center(box);
    if (!cd_vec3_is_finite(surface->origin)) /* building refuses what lies so far out */
        surface->origin = (cd_vec3){0};
    return true;
}

/* The last index of each face is stored as its complement. `object` is the face's number in the file. */
static bool read_faces(cd_fbx_document *file, cd_fbx_numbers indices, bool lines, cd_fbx_surface *surface) {
    cd_polygons *polygons = &surface->polygons;
    cd_fbx_object *object = surface->node->object;
    if (indices.count > CD_PLAIN_MAX_CORNERS)
        return cd_fbx_fail(file, object, CD_ERROR_LIMIT, "it has more than the limit of %u corners",
                           CD_PLAIN_MAX_CORNERS);
    if (!cd_fbx_check_memory(file, cd_array_resize(&polygons->corners, indices.count)))
        return false;
    cd_face face = {0};
    bool finite = true;
    for (uint32_t i = 0; i < indices.count; i++) {
        double index = indices.items[i] < 0 ? -1 - indices.items[i] : indices.items[i];
        if (!(index >= 0 && index < (double)polygons->positions.count))
            return cd_fbx_fail(file, object, CD_ERROR_FORMAT,
                               "the vertex index %.0f is out of range: there are only %zu", index,
                               polygons->positions.count);
        polygons->corners.items[i] = (cd_corner){(uint32_t)index, CD_NONE, CD_NONE};
        finite &= cd_vec3_is_finite(polygons->positions.items[(uint32_t)index]);
        if (indices.items[i] >= 0 && i + 1 < indices.count)
            continue;
        face.count = i + 1 - face.first;
        face.topology = face.count == 1            ? CD_GEOMETRY_POINTS
                        : lines || face.count == 2 ? CD_GEOMETRY_LINES
                                                   : CD_GEOMETRY_TRIANGLES;
        if (!finite)
            cd_fbx_warn(file, "object", object, "has vertices that are not finite, whose faces are left out");
        else if (!cd_fbx_check_memory(file, cd_array_push(&polygons->faces, face)))
            return false;
        face = (cd_face){i + 1, .object = face.object + 1};
        finite = true;
    }
    return !file->failed;
}

static uint32_t get_whole(const cd_fbx_layer *layer, const cd_polygons *polygons, const cd_face *face) {
    const double *value =
        cd_fbx_layer_get(layer, face->first, polygons->corners.items[face->first].position, face->object);
    return value && fabs(*value) <= UINT32_MAX ? (uint32_t)(int64_t)*value : 0;
}

/* Without normals, faces of one smoothing group are smooth together, and so are all if no edge is hard. */
static bool make_normals(cd_fbx_document *file, cd_arena *scratch, cd_fbx_surface *surface) {
    const cd_fbx_element *element = cd_fbx_find(file, surface->node->geometry->element, "LayerElementSmoothing");
    cd_fbx_layer groups = read_layer(file, scratch, element, "Smoothing", NULL, 1);
    cd_fbx_numbers edges =
        groups.values.count ? (cd_fbx_numbers){0} : cd_fbx_read_array(file, scratch, element, "Smoothing");
    bool soft = edges.count > 0;
    for (size_t i = 0; i < edges.count; i++)
        soft &= edges.items[i] != 0;
    cd_polygons *polygons = &surface->polygons;
    bool any = soft;
    for (size_t i = 0; i < polygons->faces.count; i++)
        any |= (polygons->faces.items[i].smoothing =
                    soft ? 1 : get_whole(&groups, polygons, &polygons->faces.items[i])) != 0;
    for (size_t i = 0; any && i < polygons->faces.count; i++) /* a flat face among smooth ones is a group of its own */
        if (!polygons->faces.items[i].smoothing)
            polygons->faces.items[i].smoothing = UINT32_MAX - (uint32_t)i;
    return cd_fbx_check_memory(file, cd_polygons_smooth(polygons));
}

/* A colour layer that nobody painted is all black. */
static cd_fbx_layer read_colors(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *geometry) {
    cd_fbx_layer colors =
        read_layer(file, arena, cd_fbx_find(file, geometry, "LayerElementColor"), "Colors", "ColorIndex", 4);
    for (size_t i = 0; i < colors.values.count; i++)
        if (i % 4 < 3 && colors.values.items[i] > 0)
            return colors;
    return (cd_fbx_layer){0};
}

static void warn_of_subdivision(cd_fbx_document *file, const cd_fbx_node *node) {
    const cd_fbx_element *geometry = node->geometry->element;
    if (cd_fbx_get_scalar(cd_fbx_find(file, geometry, "Smoothness"), 0, 0) > 0 &&
        (cd_fbx_get_scalar(cd_fbx_find(file, geometry, "PreviewDivisionLevels"), 0, 1) > 0 ||
         cd_fbx_get_scalar(cd_fbx_find(file, geometry, "RenderDivisionLevels"), 0, 0) > 0))
        cd_fbx_warn(file, "object", node->object, "is drawn without its subdivision; apply that before you export");
}

bool cd_fbx_read_surface(cd_fbx *fbx, cd_arena *arena, cd_fbx_surface *surface) {
    cd_fbx_document *file = &fbx->file;
    const cd_fbx_element *geometry = surface->node->geometry->element;
    bool lines = cd_fbx_is(surface->node->geometry->subtype, "Line");
    cd_arena *scratch = &fbx->scratch;
    cd_arena_reset(scratch);
    if (!read_points(fbx, scratch, lines ? "Points" : "Vertices", surface) ||
        !read_faces(file, cd_fbx_read_array(file, scratch, geometry, lines ? "PointsIndex" : "PolygonVertexIndex"),
                    lines, surface))
        return false;
    cd_polygons *polygons = &surface->polygons;
    cd_fbx_layer slots =
        read_layer(file, scratch, cd_fbx_find(file, geometry, "LayerElementMaterial"), "Materials", NULL, 1);
    for (size_t i = 0; i < polygons->faces.count; i++)
        polygons->faces.items[i].material = get_whole(&slots, polygons, &polygons->faces.items[i]);
    surface->normals =
        read_layer(file, arena, cd_fbx_find(file, geometry, "LayerElementNormal"), "Normals", "NormalsIndex", 3);
    surface->short_diagonals = !fbx->from_blender;
    surface->colors = read_colors(file, arena, geometry);
    warn_of_subdivision(file, surface->node);
    return surface->normals.values.count ? !file->failed : make_normals(file, scratch, surface);
}
