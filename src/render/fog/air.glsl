// The light that reaches a point in mid-air, for fog and particles. Needs shading/light.glsl and medium.glsl.

// One texel decides. The maps hold every caster, so what lies beside them is lit.
float find_air_visibility(Point point, cd_light_record light, vec3 to_light) {
    cd_light_shadow shadow = LightShadows(frame.light_shadows).at[light.slot];
    float lit = 1;
    if (shadow.map_count > 0) {
        cd_shadow_map map =
            ShadowMaps(frame.shadow_maps).at[shadow.first_map + uint(choose_shadow_map(point, shadow, to_light) + 0.5)];
        vec3 position = view_from_world(map.camera,
                point.position - relative_to_eye(frame.camera, map.camera.eye_high, map.camera.eye_low));
        vec4 clip = clip_from_view(map.camera, vec4(position, 1));
        vec3 seen = clip.xyz / max(clip.w, 1e-30);
        if (seen.xy == clamp(seen.xy, -0.5, map.size - 0.5))
            lit = find_light(Receiver(map.first_texel, int(map.size), seen.xy, seen.z, position.z, vec2(0)),
                             to_whole(seen.xy));
    }
    return lit;
}

// `radius` is that of the space which the point stands for. A lamp within it is no brighter than at its rim.
vec3 scatter_light(Point point, cd_light_record light, bool casts, float anisotropy, float radius) {
    vec3 to_light, apart = relative_to_eye(frame.camera, light.position_high, light.position_low) - point.position;
    float strength = light_strength(light, point.position, true, to_light), distance2 = dot(apart, apart);
    if (is_area_light(light)) {
        Emitter emitter = find_emitter_of(light, point.position);
        distance2 = max(dot(emitter.center, emitter.center), 1e-20);
        to_light = emitter.center * inversesqrt(distance2);
        strength = emitter.strength * emitter.area * max(-dot(to_light, emitter.normal), 0) /
            (distance2 + emitter.area / PI);
    }
    if (light.inverse_range >= 0)
        strength *= min(distance2 / max(radius * radius, 1e-30), 1);
    if (HAS(SHADOWS) && casts && strength > 0)
        strength *= find_air_visibility(point, light, to_light);
    return light.color * (strength * find_phase(anisotropy, -dot(point.view, to_light)));
}

// The sum of each light's irradiance, times the phase function.
vec3 gather_light(Point point, float anisotropy, float radius) {
    uvec2 range = HAS(LIGHT_LISTS) ? light_range(light_cell(point)) : uvec2(0);
    uint global_count = frame.global_light_count, own_count = global_count + range.y - range.x;
    vec3 sum = vec3(0);
    FOR_EACH(i, 0, own_count + uint(frame.sun.radius > 0), {
        cd_light_record light = make_sun_light();
        bool is_listed = i >= global_count && i < own_count;
        // A product, since the compiler drops a choice that a branch repeats, and lavapipe loads in a branch not taken.
        uint entry = (i - global_count + range.x) * uint(is_listed);
        entry = HAS(ALL_LIGHTS) ? entry : light_entries.at[entry];
        if (i < own_count)
            light = Lights(is_listed ? frame.lights : frame.global_lights).at[is_listed ? entry : i];
        if (!is_listed || light.radius > 0)
            sum += scatter_light(point, light, i < own_count || HAS(SUN), anisotropy, radius);
    })
    return sum;
}
