/* What fields and handles are called on the screen. */
#include "fields.h"

#include <candela/component.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

void make_label(char *label, size_t size, const char *name) {
    static const char *const capitals[] = {"ssao", "taa", "lod", "ior", "fov", "uv", "pcf", "pcss", "aces", "gi"};
    snprintf(label, size, "%s", name);
    for (char *word = label; *word;) {
        size_t length = strcspn(word, "_"), raised = word == label;
        for (size_t i = 0; i < sizeof capitals / sizeof *capitals; i++)
            raised = strlen(capitals[i]) == length && strncmp(word, capitals[i], length) == 0 ? length : raised;
        for (size_t i = 0; i < raised; i++)
            word[i] = (char)toupper((unsigned char)word[i]);
        word += length;
        if (*word)
            *word++ = ' ';
    }
}

const char *name_handle(const cd_world *world, cd_type type, uint64_t handle, char text[UI_NAME_SIZE]) {
    cd_object object =
        type == CD_TYPE_COMPONENT ? cd_component_get_object(world, (cd_component){handle}) : (cd_object){handle};
    bool asset = type > CD_TYPE_COMPONENT;
    if (!handle || (!asset && !cd_object_exists(world, object)))
        return "None";
    const char *name =
        asset ? cd_asset_get_name(cd_world_get_assets(world), handle) : cd_object_get_name(world, object);
    cd_model model = asset && !name[0] ? cd_asset_get_model(cd_world_get_assets(world), handle) : (cd_model){0};
    if (model.id) {
        snprintf(text, UI_NAME_SIZE, "Part of %s", cd_asset_get_name(cd_world_get_assets(world), model.id));
        return text;
    }
    if (type != CD_TYPE_COMPONENT)
        return name[0] ? name : "(unnamed)";
    snprintf(text, UI_NAME_SIZE, "%s: %s", name, cd_component_get_type_name(world, (cd_component){handle}));
    return text;
}

void name_layer(const char *names, uint32_t layer, char name[UI_NAME_SIZE]) {
    for (uint32_t i = 0; names && i < layer; i++)
        names = strchr(names, '\n') ? strchr(names, '\n') + 1 : NULL;
    snprintf(name, UI_NAME_SIZE, "%.*s", names ? (int)strcspn(names, "\n") : 0, names ? names : "");
}
