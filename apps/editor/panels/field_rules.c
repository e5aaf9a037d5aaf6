/* Which fields of the built-in components people see, and what their zeros stand for. */
#include "../editor.h"

#include <stdarg.h>

/* `names` has a space before and after each. */
static bool is_among(const cd_field *field, const char *names) {
    char word[80];
    snprintf(word, sizeof word, " %s ", field->name);
    return strstr(names, word) != NULL;
}

static const char *list_unused_of_light(const cd_light *light) {
    static const char *const unused[] = {
        [CD_LIGHT_POINT] = " inner_angle outer_angle height ",
        [CD_LIGHT_SPOT] = " height ",
        [CD_LIGHT_DIRECTIONAL] = " range inner_angle outer_angle falloff height ",
        [CD_LIGHT_RECTANGLE] = " inner_angle outer_angle falloff ",
        [CD_LIGHT_DISC] = " inner_angle outer_angle falloff height ",
        [CD_LIGHT_SPHERE] = " inner_angle outer_angle falloff height ",
    };
    return (size_t)light->kind < COUNT_OF(unused) ? unused[light->kind] : "";
}

static const char *list_unused_of_camera(const cd_camera *lens) {
    if (lens->projection == CD_PROJECTION_ORTHOGRAPHIC)
        return " fov lens lens_terms ";
    return lens->lens == CD_LENS_PANORAMA ? " fov height aspect lens_terms " : " height ";
}

/* Those that the other fields leave without effect. */
static const char *list_unused(const cd_component_type *type, const void *data) {
    if (type == &cd_light_type)
        return list_unused_of_light(data);
    if (type == &cd_camera_type)
        return list_unused_of_camera(data);
    if (type == &cd_trigger_type)
        return ((const cd_trigger *)data)->shape == CD_TRIGGER_BOX ? " radius " : " size ";
    if (type == &cd_fog_type && !((const cd_fog *)data)->volumetric)
        return " albedo anisotropy range ";
    if (type == &cd_particles_type && ((const cd_particles *)data)->shape == CD_EMITTER_POINT)
        return " extent ";
    if (type == &cd_animator_type && ((const cd_animator *)data)->root_motion == CD_ROOT_MOTION_OFF)
        return " root root_turns ";
    if (type == &cd_light_ring_type && ((const cd_light_ring *)data)->maps)
        return " base_color metallic roughness occlusion ";
    return "";
}

bool is_field_shown(const cd_component_type *type, const cd_field *field, const void *data) {
    static const struct {
        const cd_component_type *type;
        const char *names;
    } internal[] = {
        {&cd_animator_type,
         " targets previous_animation previous_time fade_duration fade_time older_animations materials "
         "finished root_moved root_turned "},
        {&cd_clip_type, " finished "},
        {&cd_character_type, " grounded "},
        {&cd_camera_type, " name imported "},
        {&cd_skinned_mesh_renderer_type, " joints inverse_binds "},
        {&cd_variants_type, " model "},
        {&cd_particles_type, " time "},
    };
    for (size_t i = 0; i < COUNT_OF(internal); i++)
        if (internal[i].type == type && is_among(field, internal[i].names))
            return false;
    return !is_among(field, list_unused(type, data));
}

void show_automatic(shown_field *shown, const char *format, ...) {
    char value[48];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    snprintf(shown->automatic, sizeof shown->automatic, "Auto (%s)", value);
    if (shown->field.type != CD_TYPE_ENUM) {
        shown->field.zero = shown->automatic;
        return;
    }
    size_t count = 0;
    for (; shown->field.choices[count] && count + 1 < COUNT_OF(shown->choices); count++)
        shown->choices[count] = count > 0 ? shown->field.choices[count] : shown->automatic;
    shown->choices[count] = NULL;
    shown->field.choices = shown->choices;
}

static void resolve_light(shown_field *shown, const cd_light *light) {
    bool is_sun = light->kind == CD_LIGHT_DIRECTIONAL;
    if (is_among(&shown->field, " intensity "))
        shown->field.unit = is_sun ? "lx" : "cd";
    if (is_among(&shown->field, " range "))
        shown->field.zero = "Unlimited";
    if (is_among(&shown->field, " height "))
        show_automatic(shown, "%.3g m", light->size > 0 ? (double)light->size : 1);
    if (is_among(&shown->field, " size ")) {
        shown->field.unit = is_sun ? "rad" : "m";
        show_automatic(shown, "%s", is_sun ? "0.5\xC2\xB0" : light->kind >= CD_LIGHT_RECTANGLE ? "1 m" : "1 cm");
    }
}

void resolve_field(shown_field *shown, const cd_component_type *type, const void *data) {
    const cd_field *field = &shown->field;
    if (type == &cd_light_type)
        resolve_light(shown, data);
    else if (type == &cd_camera_type && is_among(field, " fov "))
        show_automatic(shown, "%g\xC2\xB0", CD_DEFAULT_FOV * 180 / CD_PI);
    else if (type == &cd_camera_type && is_among(field, " height "))
        show_automatic(shown, "%g m", CD_DEFAULT_VIEW_HEIGHT);
    else if (type == &cd_camera_type && is_among(field, " near_plane far_plane aspect "))
        shown->field.zero = "None";
    else if (type == &cd_particles_type && is_among(field, " softness "))
        show_automatic(shown, "%.3g m", ((const cd_particles *)data)->size / 2.0);
    else if (type == &cd_text_type && is_among(field, " line_spacing "))
        show_automatic(shown, "1");
    else if (type == &cd_fog_type && is_among(field, " range "))
        show_automatic(shown, "up to 64 m");
}
