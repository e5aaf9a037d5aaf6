// Choosing one light for a point, and a place on it. Needs shading/punctual_light.glsl and ray.glsl.

struct LightSample {
    cd_light_record light;
    vec3 direction;  // towards it
    vec3 irradiance; // on a surface that faces it, over the chance that it was chosen; zero for no light
    // Of an area light; for others, the density is 0.
    vec3 radiance;   // over the chance of the light alone
    vec3 aim;        // from the point to the place
    float density;   // of the direction, once the light is chosen
};

// Roughly as light_strength, and above 0 wherever it gives light. `spread` is the sine of its angular radius.
float guess_area_strength(cd_light_record light, vec3 position, out vec3 to_light, out float spread) {
    Emitter emitter = find_emitter_of(light, position);
    float distance2 = max(dot(emitter.center, emitter.center), 1e-20);
    to_light = emitter.center * inversesqrt(distance2);
    spread = min(length(emitter.axes[0] + emitter.axes[1]) * inversesqrt(distance2), 2);
    return emitter.strength * emitter.area *
        max(-dot(to_light, emitter.normal), 0.05) / (distance2 + emitter.area / PI);
}

// Each of a few lights is weighed by what it would give, and one is kept (Talbot and others, "Importance Resampling for
// Global Illumination", 2005). Where there are many, only an evenly spaced subset is weighed. `spill` counts lights
// behind the surface.
LightSample sample_light(vec3 position, vec3 normal, float spill, vec2 random, vec2 place) {
    const uint MOST_WEIGHED = 32;
    uvec2 counts = uvec2(frame.global_light_count, frame.light_count);
    uvec2 strides = max((counts + MOST_WEIGHED - 1) / MOST_WEIGHED, 1), weighed = (counts + strides - 1) / strides;
    LightSample chosen;
    chosen.direction = normal;
    uint chosen_index = 0;
    float total = 0, scale = 0;
    bool global = counts.x > 0;
    FOR_EACH(i, 0, weighed.x + weighed.y, {
        bool listed = i >= weighed.x;
        uint stride = listed ? strides.y : strides.x;
        uint count = listed ? counts.y : counts.x;
        uint index = (listed ? i - weighed.x : i) * stride + uint(random.y * stride);
        cd_light_record light = Lights(listed ? frame.lights : frame.global_lights).at[min(index, count - 1)];
        vec3 direction;
        float spread = 0;
        float strength = stride * (is_area_light(light) ? guess_area_strength(light, position, direction, spread)
                                                        : light_strength(light, position, true, direction));
        float facing = max(dot(normal, direction) + spread, 0) + spill;
        float weight =
            index < count && (!listed || light.radius > 0) ? dot(light.color * strength, LUMINANCE) * facing : 0;
        if (weight > 0) {
            total += weight;
            float share = weight / total;
            bool taken = random.x < share;
            random.x = min(taken ? random.x / share : (random.x - share) / (1 - share), 0.9999999);
            if (taken) {
                chosen_index = index;
                global = !listed;
                chosen.direction = direction;
                scale = (is_area_light(light) ? stride : strength) / weight;
            }
        }
    })
    chosen.light = Lights(global ? frame.global_lights : frame.lights).at[chosen_index];
    chosen.irradiance = total > 0 ? chosen.light.color * (scale * total) : vec3(0);
    chosen.density = 0;
    if (total > 0 && is_area_light(chosen.light)) {
        Emitter emitter = find_emitter_of(chosen.light, position);
        chosen.radiance = chosen.irradiance * emitter.strength;
        chosen.aim = emitter.center + sample_emitter(emitter, place);
        chosen.direction = normalize_or(chosen.aim, normal);
        chosen.density = max(emitter_density_at(emitter, chosen.aim), 1e-30);
        chosen.irradiance = chosen.radiance / chosen.density;
    }
    return chosen;
}

// The shadow ray for it, from a point just off the surface at `position`.
Ray ray_to_sample(vec3 position, vec3 origin, LightSample chosen, vec2 place) {
    return HAS(AREA_LIGHTS) && chosen.density > 0 ? ray_to_area(origin, chosen.light, position - origin + chosen.aim)
                                                  : ray_to_light(origin, chosen.light, place);
}
