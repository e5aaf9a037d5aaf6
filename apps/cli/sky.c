/* The environment and the backdrop that the flags ask for. */
#include "cli.h"

#include <math.h>

/* They load on threads of their own while the model does. */
bool choose_sky(session *s, cd_error *error) {
    const options *o = s->options;
    s->sky = (cd_sky_light){.color = o->sky_color, .intensity = 1};
    s->render.environment = o->has_sky ? &s->sky : NULL;
    if (o->backdrop && !(s->render.backdrop = cd_texture_load(cd_engine_get_assets(s->engine), o->backdrop, error)).id)
        return false;
    if (o->sky_map)
        s->sky.environment = s->own_map = cd_environment_load(cd_engine_get_assets(s->engine), o->sky_map, error);
    return !o->sky_map || s->sky.environment.id;
}

/* The flags turn and scale whichever environment there would be without them. */
bool adjust_sky(session *s, cd_error *error) {
    const options *o = s->options;
    if (o->sky_degrees == 0 && o->sky_gain == 1)
        return true;
    const cd_sky_light *own = find_enabled(s->world, &cd_sky_light_type);
    if (!o->has_sky)
        s->sky = own ? *own : cd_sky_light_defaults();
    s->sky.rotation += (float)(fmod(o->sky_degrees, 360) * CD_PI / 180);
    s->sky.intensity *= (float)o->sky_gain;
    s->render.environment = &s->sky;
    if (o->has_sky || own)
        return true;
    s->sky.environment = s->own_map = cd_environment_load(cd_engine_get_assets(s->engine), "studio", error);
    return s->sky.environment.id != 0;
}
