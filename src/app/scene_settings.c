/* The render settings that a scene holds as a component. */
#include "app/engine.h"

#include <string.h>

/* The world's layer knows no settings, so the type is given its role from here. */
bool cd_world_register_settings(cd_world *world) {
    cd_class *class = cd_class_require(world, &cd_render_settings_type, NULL);
    if (class) {
        class->role = CD_ROLE_SETTINGS;
        class->listed = true;
    }
    return class != NULL;
}

cd_render_settings cd_world_complete_settings(cd_world *world, const cd_render_settings *given) {
    static const char zeros[sizeof *given];
    const cd_attachment *own = cd_world_get_first(world, CD_ROLE_SETTINGS);
    cd_fields fields = cd_render_settings_get_fields();
    cd_render_settings settings = *given;
    for (const cd_field *field = fields.items; own && field < fields.items + fields.count; field++) {
        char *value = (char *)&settings + field->offset;
        if (memcmp(value, zeros, field->size) == 0)
            memcpy(value, (const char *)own->data + field->offset, field->size);
    }
    return settings;
}
