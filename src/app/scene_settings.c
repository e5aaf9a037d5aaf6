/* Where a picture's settings come from: its description, then the scene's component, then the defaults. */
#include "app/engine.h"

#include "base/error.h"

#include <string.h>

_Static_assert(offsetof(cd_render_settings, given) <= 256, "`given` has one bit for each four bytes");

/* The world's layer knows no settings, so the type is given its role from here. */
bool cd_world_register_settings(cd_world *world) {
    cd_class *class = cd_class_require(world, &cd_render_settings_type, NULL);
    if (class) {
        class->role = CD_ROLE_SETTINGS;
        class->listed = true;
    }
    return class != NULL;
}

bool cd_render_settings_parse(cd_render_settings *settings, const char *name, const char *text, cd_error *error) {
    if (!settings || !name || !text)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a setting needs a struct, a name and a value");
    const cd_field *field = cd_fields_find(cd_render_settings_get_fields(), name);
    if (!field)
        return cd_fail(error, CD_ERROR_ARGUMENT, "there is no setting \"%s\"", name);
    if (!cd_field_parse(field, settings, text, error))
        return false;
    settings->given |= CD_GIVEN_AT(field->offset);
    return true;
}

/* The CD_GIVEN bits of the fields that are marked as given, or are not zero. */
static uint64_t find_given(const cd_render_settings *settings) {
    static const char zeros[sizeof *settings];
    cd_fields fields = cd_render_settings_get_fields();
    uint64_t given = settings->given;
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++)
        if (memcmp((const char *)settings + field->offset, zeros, field->size) != 0)
            given |= CD_GIVEN_AT(field->offset);
    return given;
}

cd_render_settings cd_render_settings_merge(const cd_render_settings *base, const cd_render_settings *over) {
    cd_render_settings merged = base ? *base : (cd_render_settings){0};
    if (!over)
        return merged;
    uint64_t given = find_given(over);
    if (over->effects == CD_OFF)
        given |=
            CD_GIVEN(shadows) | CD_GIVEN(gi) | CD_GIVEN(ssao) | CD_GIVEN(reflections) | CD_GIVEN(taa) | CD_GIVEN(bloom);
    if (over->background == CD_BACKGROUND_COLOR)
        given |= CD_GIVEN(background_color);
    cd_fields fields = cd_render_settings_get_fields();
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++)
        if (given & CD_GIVEN_AT(field->offset))
            memcpy((char *)&merged + field->offset, (const char *)over + field->offset, field->size);
    if (given & CD_GIVEN(background_color) && !(given & CD_GIVEN(background)))
        merged.background = CD_BACKGROUND_COLOR;
    merged.given |= given;
    return merged;
}

#define DEFAULT_TO(member, value) (s.member = s.member ? s.member : (value))

cd_render_settings cd_world_resolve_settings(cd_world *world, const cd_render_settings *given, bool continuous) {
    const cd_component_record *own = world ? cd_world_get_first(world, CD_ROLE_SETTINGS) : NULL;
    cd_render_settings s = cd_render_settings_merge(own ? own->data : NULL, given);
    DEFAULT_TO(background, CD_BACKGROUND_ENVIRONMENT);
    DEFAULT_TO(tonemap, CD_TONEMAP_NEUTRAL);
    DEFAULT_TO(pipeline, CD_SHADING_DEFERRED);
    DEFAULT_TO(culling, CD_CULLING_OCCLUSION);
    DEFAULT_TO(view, CD_VIEW_FINAL);
    DEFAULT_TO(adaptive, CD_ON);
    DEFAULT_TO(render_scale, 1);
    DEFAULT_TO(point_size, 3);
    DEFAULT_TO(line_width, 1.5F);
    DEFAULT_TO(bounces, 255); /* Russian roulette ends nearly all paths long before */

    bool effects = DEFAULT_TO(effects, CD_ON) == CD_ON;
    DEFAULT_TO(shadows, effects || s.ground ? CD_SHADOWS_PCSS : CD_SHADOWS_OFF);
    DEFAULT_TO(gi, effects ? CD_ON : CD_OFF);
    DEFAULT_TO(ssao, effects ? CD_EFFECT_ON : CD_EFFECT_OFF);
    DEFAULT_TO(reflections, effects ? CD_EFFECT_ON : CD_EFFECT_OFF);
    DEFAULT_TO(bloom, CD_OFF);
    DEFAULT_TO(bloom_strength, 0.06F);

    bool final = s.view == CD_VIEW_FINAL, traced = s.pipeline == CD_SHADING_PATH_TRACED && final;
    if (traced)
        DEFAULT_TO(samples, s.time_limit > 0 ? CD_MAX_SAMPLES : s.denoise ? 32 : 256);
    else
        DEFAULT_TO(samples, continuous && s.taa == CD_ON ? 1 : 16);
    DEFAULT_TO(taa, continuous && effects && final ? CD_ON : CD_OFF);
    if (s.taa == CD_ON && (traced || s.samples > 1))
        s.taa = CD_OFF;
    s.given = UINT64_MAX;
    return s;
}
