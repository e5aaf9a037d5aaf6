/* The package and its model parts. */
#include "asset/3mf/3mf.h"

#include <stdlib.h>
#include <string.h>

#define FARTHEST 1e18 /* of a number in a transform */

static bool read_relationships(cd_3mf *file) {
    char type[256], target[CD_PATH_SIZE];
    while (cd_xml_next(&file->xml, 1)) {
        cd_xml_decode(cd_xml_get(&file->xml, "Type"), type, sizeof type);
        cd_xml_decode(cd_xml_get(&file->xml, "Target"), target, sizeof target);
        if (!file->root && strcmp(cd_path_get_name(type), "3dmodel") == 0)
            file->root = cd_zip_find(file->zip, "", target);
    }
    return true;
}

static bool find_root(cd_3mf *file) {
    const cd_zip_entry *relationships = cd_zip_find(file->zip, "", "_rels/.rels");
    if (relationships && !cd_3mf_read_part(file, relationships, read_relationships))
        return false;
    file->root = file->root ? file->root : cd_zip_find_anywhere(file->zip, "3dmodel.model");
    return file->root || cd_fail(file->reader->error, CD_ERROR_FORMAT, "it is not 3MF: its archive has no model part");
}

static bool read_unit(cd_3mf *file) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"", 1e-3},       {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    cd_xml_text unit = cd_xml_get(&file->xml, "unit");
    for (size_t i = 0; i < CD_COUNT_OF(units); i++)
        file->unit = cd_xml_text_is(unit, units[i].name) ? units[i].metres : file->unit;
    return file->unit > 0 || cd_3mf_fail(file, "\"%.*s\" is not a unit of 3MF", CD_SHOW(unit));
}

static bool read_instance(cd_3mf *file, cd_3mf_instance *instance) {
    char path[CD_PATH_SIZE];
    bool is_elsewhere = cd_xml_decode(cd_xml_get(&file->xml, "path"), path, sizeof path) > 0;
    *instance = (cd_3mf_instance){is_elsewhere ? cd_zip_find(file->zip, "", path) : file->part,
                                  cd_3mf_get_index(file, "objectid", CD_NONE), cd_matrix_identity()};
    if (!instance->part)
        return cd_3mf_fail(file, "the archive has no part %.200s", path);
    if (instance->object == CD_NONE)
        return cd_3mf_fail(file, "an item or component has no objectid");
    double columns[12];
    size_t count = cd_3mf_get_numbers(file, "transform", columns, 12);
    for (size_t i = 0; i < count; i++) {
        if (count != 12 || !(fabs(columns[i]) <= FARTHEST))
            return cd_3mf_fail(file, "a transform needs 12 finite numbers");
        instance->transform.m[i % 3][i / 3] = columns[i];
    }
    return true;
}

static bool read_object(cd_3mf *file) {
    cd_xml *xml = &file->xml;
    uint32_t id = cd_3mf_get_index(file, "id", CD_NONE);
    uint32_t group = cd_3mf_get_index(file, "pid", CD_NONE), index = cd_3mf_get_index(file, "pindex", 0);
    cd_3mf_resource object = {CD_3MF_OBJECT, (uint32_t)file->components.count, .name = cd_3mf_keep_name(file, "name"),
                              .settings = file->part == file->root ? (uint32_t)cd_lookup_get(&file->set_objects, id) - 1
                                                                   : CD_NONE};
    bool ok = cd_3mf_check_memory(file, object.name);
    for (size_t depth = xml->depth; ok && cd_xml_next(xml, depth);) {
        cd_3mf_instance component;
        if (xml->depth > depth + 1 && cd_xml_is(xml, "component"))
            ok = read_instance(file, &component) &&
                 cd_3mf_check_memory(file, cd_array_push(&file->components, component));
        else if (cd_xml_is(xml, "mesh"))
            ok = cd_3mf_read_mesh(file, &object, group, index);
        else if (cd_xml_is(xml, "booleanshape") || cd_xml_is(xml, "displacementmesh") || cd_xml_is(xml, "levelset"))
            ok = cd_reader_warn(file->reader, "the object \"%s\" is a %.*s, and is left out", object.name,
                                CD_SHOW(xml->name));
    }
    object.count = (uint32_t)file->components.count - object.first;
    return ok && cd_3mf_add_resource(file, id, object);
}

/* Only the root part's unit and build count. */
static bool read_model(cd_3mf *file) {
    cd_xml *xml = &file->xml;
    bool is_root = file->part == file->root;
    bool ok = cd_xml_is(xml, "model") ? !is_root || read_unit(file) : cd_3mf_fail(file, "its root is not a <model>");
    while (ok && cd_xml_next(xml, 1)) {
        cd_3mf_instance item;
        if (cd_xml_is(xml, "object"))
            ok = read_object(file);
        else if (cd_xml_is(xml, "item") && is_root)
            ok = read_instance(file, &item) && cd_3mf_check_memory(file, cd_array_push(&file->items, item));
        else
            ok = cd_3mf_read_properties(file);
    }
    return ok;
}

/* The root, and then each part that an item or a component names. */
static bool read_models(cd_3mf *file) {
    bool *done = cd_arena_allocate(&file->reader->scratch, file->zip->entries.count, sizeof *done);
    if (!cd_3mf_check_memory(file, done) || !cd_3mf_read_part(file, file->root, read_model))
        return false;
    for (size_t i = 0, items = file->items.count; i < items + file->components.count; i++) {
        const cd_zip_entry *part = i < items ? file->items.items[i].part : file->components.items[i - items].part;
        if (part != file->root && !done[part - file->zip->entries.items] && !cd_3mf_read_part(file, part, read_model))
            return false;
        done[part - file->zip->entries.items] = true;
    }
    if (file->polygons.faces.count == 0 || file->items.count == 0)
        return cd_fail(file->reader->error, CD_ERROR_FORMAT, "it is empty: %s",
                       file->polygons.faces.count ? "its build has no items"
                                                  : "it holds no triangles, as when a slicer exports only G-code");
    return !file->lacks_properties ||
           cd_reader_warn(file->reader, "it uses colours or materials that it does not define, so those are grey");
}

bool cd_3mf_read(cd_reader *reader) {
    cd_3mf file = {reader, reader->archive, .colored = CD_NONE};
    file.plain = cd_polygons_add_material(reader, cd_reader_keep_name(reader, "", 0));
    bool ok = file.plain != CD_NONE && cd_reader_check_only_scene(reader) && find_root(&file) &&
              cd_3mf_read_slicer_settings(&file) && read_models(&file) && cd_polygons_build(reader, &file.polygons) &&
              cd_3mf_add_nodes(&file);
    cd_polygons_free(&file.polygons);
    free(file.resources.items);
    free(file.properties.items);
    free(file.components.items);
    free(file.items.items);
    free(file.settings.items);
    free(file.filaments.items);
    free(file.resource_numbers.entries);
    free(file.set_objects.entries);
    return ok;
}
