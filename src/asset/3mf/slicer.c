/* What PrusaSlicer, Bambu Studio and their forks keep beside the model: names, modifiers, and filaments' colours. */
#include "asset/3mf/3mf.h"

#include <stdlib.h>
#include <string.h>

#define MOST_FILAMENTS 256

static bool read_metadata(cd_3mf *file, cd_3mf_settings *settings) {
    cd_xml_text key = cd_xml_get(&file->xml, "key"), value = cd_xml_get(&file->xml, "value");
    if (cd_xml_text_is(key, "extruder"))
        settings->filament = cd_3mf_get_index(file, "value", 0);
    settings->is_negative |= cd_xml_text_is(key, "volume_type") && cd_xml_text_is(value, "NegativeVolume");
    settings->is_modifier |= (cd_xml_text_is(key, "volume_type") && !cd_xml_text_is(value, "ModelPart")) ||
                             (cd_xml_text_is(key, "modifier") && cd_xml_text_is(value, "1"));
    return !cd_xml_text_is(key, "name") ||
           cd_3mf_check_memory(file, (settings->name = cd_3mf_keep_name(file, "value")));
}

static bool add_settings(cd_3mf *file) {
    cd_xml_text subtype = cd_xml_get(&file->xml, "subtype");
    cd_3mf_settings settings = {.component = cd_3mf_get_index(file, "id", CD_NONE),
                                .first_triangle = cd_3mf_get_index(file, "firstid", CD_NONE),
                                .last_triangle = cd_3mf_get_index(file, "lastid", CD_NONE),
                                .is_modifier = subtype.size && !cd_xml_text_is(subtype, "normal_part"),
                                .is_negative = cd_xml_text_is(subtype, "negative_part")};
    return cd_3mf_check_memory(file, cd_array_push(&file->settings, settings));
}

static bool read_object(cd_3mf *file) {
    cd_xml *xml = &file->xml;
    size_t own = file->settings.count;
    bool ok =
        add_settings(file) &&
        cd_3mf_check_memory(file, cd_lookup_set(&file->set_objects, file->settings.items[own].component, own + 1));
    for (size_t depth = xml->depth; ok && cd_xml_next(xml, depth);) {
        if (cd_xml_is(xml, "volume") || cd_xml_is(xml, "part"))
            ok = add_settings(file);
        else if (cd_xml_is(xml, "metadata"))
            ok = read_metadata(file, &file->settings.items[xml->depth == depth + 1 ? own : file->settings.count - 1]);
    }
    if (!ok)
        return false;
    cd_3mf_settings *object = &file->settings.items[own];
    object->volume_count = (uint32_t)(file->settings.count - own - 1);
    for (uint32_t i = 1; ok && i <= object->volume_count; i++)
        ok = !object[i].is_negative ||
             cd_reader_warn(file->reader, "the negative volume \"%s\" is not cut out of its object",
                            object[i].name ? object[i].name : "");
    return ok;
}

static bool read_objects(cd_3mf *file) {
    while (cd_xml_next(&file->xml, 1))
        if (cd_xml_is(&file->xml, "object") && !read_object(file))
            return false;
    return true;
}

/* Fills the places that are still empty from the list after `key`. That is a line with semicolons between its colours,
 * or else a JSON array. */
static void list_colors(const char *text, const char *key, cd_xml_text colors[MOST_FILAMENTS]) {
    const char *at = strstr(text, key);
    size_t index = 0;
    for (at = at ? at + strlen(key) : ""; *at && *at != (*key == '"' ? ']' : '\n') && index < MOST_FILAMENTS; at++) {
        if (*at == '#' && !colors[index].size)
            colors[index] = (cd_xml_text){at, 1 + strspn(at + 1, "0123456789abcdefABCDEF")};
        index += *at == ';' || *at == ',';
    }
}

static bool read_filaments(cd_3mf *file, const cd_zip_entry *part) {
    cd_bytes text;
    cd_xml_text colors[MOST_FILAMENTS] = {0};
    if (!cd_zip_read(file->zip, part, &text, file->reader->error))
        return false;
    list_colors((const char *)text.data, "; extruder_colour =", colors);
    list_colors((const char *)text.data, "; filament_colour =", colors);
    list_colors((const char *)text.data, "\"filament_colour\"", colors);
    bool ok = true;
    for (int i = 0; ok && i < MOST_FILAMENTS && colors[i].size; i++) {
        char name[32];
        size_t size = (size_t)snprintf(name, sizeof name, "filament %d", i + 1);
        uint32_t material = cd_3mf_add_material(file, cd_reader_keep_name(file->reader, name, size), colors[i]);
        ok = material != CD_NONE && cd_3mf_check_memory(file, cd_array_push(&file->filaments, material));
    }
    free(text.data);
    return ok;
}

static const cd_zip_entry *find_either(const cd_3mf *file, const char *bambu, const char *prusa) {
    const cd_zip_entry *part = cd_zip_find(file->zip, "metadata/", bambu);
    return part ? part : cd_zip_find(file->zip, "metadata/", prusa);
}

/* Slicers do not always escape the names that they write, and the model is whole without them. */
static bool try_objects(cd_3mf *file, const cd_zip_entry *part) {
    cd_reader *reader = file->reader;
    cd_error *error = reader->error, cause = {0};
    reader->error = &cause;
    bool ok = cd_3mf_read_part(file, part, read_objects);
    reader->error = error;
    if (ok)
        return true;
    free(file->set_objects.entries);
    file->set_objects = (cd_lookup){0};
    return cause.code == CD_ERROR_MEMORY
               ? cd_fail_memory(error)
               : cd_reader_warn(reader, "the slicer's settings are left out: %s", cause.message);
}

bool cd_3mf_read_slicer_settings(cd_3mf *file) {
    const cd_zip_entry *objects = find_either(file, "model_settings.config", "Slic3r_PE_model.config");
    const cd_zip_entry *project = find_either(file, "project_settings.config", "Slic3r_PE.config");
    return (!objects || try_objects(file, objects)) && (!project || read_filaments(file, project));
}

uint32_t cd_3mf_get_filament(const cd_3mf *file, uint32_t filament, uint32_t otherwise) {
    return filament > 0 && filament <= file->filaments.count ? file->filaments.items[filament - 1] : otherwise;
}
