/* A C program gives a component as a struct, in which whatever it leaves out is zero. Where such a zero is of no use,
 * the member takes its default. */
#include "world/world.h"

#include <candela/animation.h>
#include <candela/camera.h>
#include <candela/collision.h>
#include <candela/effects.h>
#include <candela/text.h>

#include <string.h>

typedef struct rule {
    const cd_component_type *type;
    const char *field;
    const char *unless; /* a field that makes the zero a choice, unless it is zero too; or NULL */
} rule;

/* In this order, so that a rule sees an `unless` field as it was given. */
static const rule rules[] = {
    {&cd_light_type, "intensity", "color"},
    {&cd_light_type, "color"},
    {&cd_light_type, "outer_angle"},
    {&cd_sky_light_type, "intensity", "color"},
    {&cd_sky_light_type, "color"},
    {&cd_light_ring_type, "count"},
    {&cd_light_ring_type, "intensity"},
    {&cd_animator_type, "speed", "playing"},
    {&cd_clip_type, "weight", "speed"},
    {&cd_clip_type, "speed"},
    {&cd_spinner_type, "speed", "axis"},
    {&cd_spinner_type, "axis"},
    {&cd_orbit_camera_type, "sensitivity"},
    {&cd_fly_camera_type, "speed"},
    {&cd_fly_camera_type, "sensitivity"},
    {&cd_tint_type, "color"},
    {&cd_character_type, "step_height", "max_slope"},
    {&cd_character_type, "max_slope"},
    {&cd_character_type, "radius"},
    {&cd_character_type, "height"},
    {&cd_trigger_type, "size"},
    {&cd_trigger_type, "radius"},
    {&cd_text_type, "size"},
    {&cd_text_type, "color"},
    {&cd_fog_type, "density", "albedo"},
    {&cd_fog_type, "albedo"},
    {&cd_particles_type, "extent"},
    {&cd_particles_type, "color"},
    {&cd_particles_type, "size"},
};

static bool is_zero(const cd_component_type *type, const char *name, const void *data) {
    static const char zeros[sizeof(cd_vec3)];
    const cd_field *field = cd_fields_find(type->fields, name);
    return memcmp((const char *)data + field->offset, zeros, field->size) == 0;
}

/* A zeroed sky light is the way to have a dark sky. Particles that say nothing of when they come take the rate. */
static void fill_own(const cd_component_type *type, void *data) {
    if (type == &cd_sky_light_type && is_zero(type, "environment", data) && is_zero(type, "intensity", data))
        return;
    if (type == &cd_particles_type) {
        cd_particles *given = data, usual = cd_particles_defaults();
        given->rate = given->rate == 0 && given->burst == 0 && given->lifetime == 0 ? usual.rate : given->rate;
        given->lifetime = given->lifetime == 0 ? usual.lifetime : given->lifetime;
    }
    for (const rule *each = rules; each < rules + CD_COUNT_OF(rules); each++) {
        if (each->type != type || !is_zero(type, each->field, data) ||
            (each->unless && !is_zero(type, each->unless, data)))
            continue;
        const cd_field *field = cd_fields_find(type->fields, each->field);
        memcpy((char *)data + field->offset, (const char *)type->defaults + field->offset, field->size);
    }
}

bool cd_type_has_useless_zeros(const cd_component_type *type) {
    for (const rule *each = rules; each < rules + CD_COUNT_OF(rules); each++)
        if (each->type == type)
            return true;
    return false;
}

void cd_fill_useless_zeros(const cd_component_type *type, void *data) {
    for (; type; type = type->base)
        fill_own(type, data);
}
