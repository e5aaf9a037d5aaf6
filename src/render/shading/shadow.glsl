// Shadow map lookups: how much of a light reaches a point. Each texel is compared with the plane of the point's own
// triangle, and every margin is in texels or pixels, so there is no bias to tune at any scale.
#include "render/shading/point.glsl"
#include "render/shading/shadow_layers.glsl"

ARRAY(16) restrict readonly buffer LightShadows { cd_light_shadow at[]; };
ARRAY(16) restrict readonly buffer ShadowMaps { cd_shadow_map at[]; };

// A point as one map sees it.
struct Receiver {
    uint first_texel;
    int size;
    vec2 texel;
    float depth, z;
    vec2 slope; // of the depth, per texel
};

Receiver find_receiver(Point point, cd_shadow_map map) {
    vec3 position = view_from_world(map.camera,
            point.position - relative_to_eye(frame.camera, map.camera.eye_high, map.camera.eye_low));
    vec3 normal = view_from_world(map.camera, point.geometric_normal.xyz);
    bool flat_view = map.camera.orthographic != 0;
    vec3 ray = flat_view ? vec3(0, 0, 1) : normalize(position);
    float cosine = -dot(normal, ray);
    if (cosine < 0 && point.lit_from_behind) {
        normal = -normal;
        cosine = -cosine;
    }
    float texel_width = (flat_view ? 1 : position.z) / map.camera.focal.x;
    float rounding = 2e-6 * (point.z + position.z) + pixel_width(point.z) / 64;
    float straying = frame.lod_error * max(texel_width, pixel_width(point.z)); // each view chooses its own LOD
    position += normal * (0.6 * texel_width + straying + rounding + point.geometric_normal.w * fade(0.1, 0.5, cosine));

    vec4 clip = clip_from_view(map.camera, vec4(position, 1));
    vec2 slope = normal.xy * (1.05 / (map.camera.focal.x * max(cosine, 0.02)));
    slope *= flat_view ? map.camera.depth_scale : -map.camera.depth_offset / length(position);
    return Receiver(map.first_texel, int(map.size), clamp(clip.xy / max(clip.w, 1e-30), -1e6, 1e6),
                    clip.z / max(clip.w, 1e-30), position.z, slope);
}

// The depth of what blocks the light at a texel, or 0, and the share of the light that passes there. The receiver's
// plane can only turn a shadowed texel into a lit one, since where it slopes away from the light, it may pass behind
// other things.
float find_blocker(Receiver receiver, ivec2 texel, out float passed) {
    texel = max(min(texel, receiver.size - 1), 0); // lavapipe reads even for idle threads, whose size is 0
    uint index = receiver.first_texel + texel.y * receiver.size + texel.x;
    float depth = Floats(frame.shadow_texels).at[index];
    // The ground may lie beyond the far plane, at a negative depth, where an empty texel must still not block it.
    float own = max(receiver.depth + max(dot(receiver.slope, texel - receiver.texel), 0), 0);
    passed = float(!(depth > own));
    [[unroll]] for (int i = 1; HAS(BLENDED_CASTERS) && i <= CD_SHADOW_LAYERS; i++) {
        uint layer = Words(frame.shadow_texels).at[index + i * receiver.size * receiver.size];
        passed *= layer_depth(layer) > own ? 1 - layer_alpha(layer) : 1;
        depth = max(depth, layer_depth(layer));
    }
    return depth > own ? depth : 0;
}

float find_light(Receiver receiver, ivec2 texel) {
    float passed;
    find_blocker(receiver, texel, passed);
    return passed;
}

// Percentage-closer filtering through a cubic B-spline, 4 texels wide.
float filter_narrow(Receiver receiver) {
    vec2 corner = floor(receiver.texel) - 1;
    float lit = 0;
    for (int y = 0; y < 4; y++) {
        [[unroll]] for (int x = 0; x < 4; x++) {
            vec2 away = abs(corner + vec2(x, y) - receiver.texel), outer = 2 - away, inner = max(1 - away, 0);
            vec2 weights = (outer * outer * outer - 4 * inner * inner * inner) / 6;
            lit += find_light(receiver, to_whole(corner) + ivec2(x, y)) * (weights.x * weights.y);
        }
    }
    return lit;
}

// The same on average, from 2 by 2 texels: that spline is a tent, blurred by another.
float filter_narrow_by_chance(Receiver receiver, vec2 noise) {
    vec2 even = 2 * noise - 1, at = receiver.texel + sign(even) * (1 - sqrt(1 - abs(even))), corner = floor(at);
    float lit = 0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 weights = 1 - abs(corner + vec2(i % 2, i / 2) - at);
        lit += find_light(receiver, to_whole(corner) + ivec2(i % 2, i / 2)) * (weights.x * weights.y);
    }
    return lit;
}

// The radius in texels of the light's disc, as it is seen from the receiver at a blocker's distance.
float penumbra(Receiver receiver, cd_shadow_map map, float blocker_z) {
    float radius = map.light_radius * (receiver.z - blocker_z) * map.camera.focal.x;
    return map.camera.orthographic != 0 ? radius : radius / (receiver.z * blocker_z);
}

// Percentage-closer soft shadows (Fernando, 2005), on spirals of the golden angle.
float map_visibility(Point point, uint index, bool soft) {
    const int SEARCH_TAPS = 16;
    bool is_shared = frame.footprint < 1; // among samples or frames
    int filter_taps = is_shared ? 16 : 32;
    const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    cd_shadow_map map = ShadowMaps(frame.shadow_maps).at[index];
    Receiver receiver = find_receiver(point, map);
    float widest = soft ? min(penumbra(receiver, map, map.camera.orthographic != 0 ? 0 : receiver.z / 5),
                              receiver.size / 4.0) : 0;
    float radius = 0;
    vec2 noise = pixel_noise(point.pixel), towards = vec2(cos(2 * PI * noise.x), sin(2 * PI * noise.x));
    if (widest > 1) {
        float count = 0;
        for (int i = 0; i < SEARCH_TAPS; i++, towards = GOLDEN_TURN * towards) {
            float away = widest * (i * i) / ((SEARCH_TAPS - 1) * (SEARCH_TAPS - 1)); // densest near the middle
            float passed, depth = find_blocker(receiver, to_whole(receiver.texel + towards * away), passed);
            float own = penumbra(receiver, map, distance_from_depth(map.camera, depth));
            if (depth > 0 && away < 2 * own + 1) { // a blocker farther aside cannot hide the light
                radius += own;
                count++;
            }
        }
        radius = min(radius / max(count, 1), widest);
    }
    if (is_shared && widest > 1 && radius == 0) // the search has found no blocker, so this is nearly always 1
        return filter_narrow_by_chance(receiver, noise);
    if (radius <= 1)
        return filter_narrow(receiver);
    float lit = 0;
    for (int i = 0; i < filter_taps; i++, towards = GOLDEN_TURN * towards) {
        vec2 at = receiver.texel + towards * sqrt((i + noise.y) / filter_taps * (radius * radius + 1));
        lit += find_light(receiver, to_whole(at));
    }
    return lit / filter_taps;
}

// The cascade depends on the distance from the eye, so turning the camera does not change it. The fraction is the share
// of the next.
float find_cascade(Point point, cd_light_shadow shadow) {
    float away = frame.camera.orthographic != 0 ? point.z : length(point.position), cascade = 0;
    FOR_EACH(i, 0, shadow.map_count - 1, {
        float reach = ShadowMaps(frame.shadow_maps).at[shadow.first_map + i].reach;
        cascade += smoothstep(CD_CASCADE_BLEND * reach, reach, away);
    })
    return cascade;
}

// Which of a light's maps holds a point. The fraction is as find_cascade's.
float choose_shadow_map(Point point, cd_light_shadow shadow, vec3 to_light) {
    float map = 0;
    if (shadow.kind == CD_SHADOW_CASCADES) {
        map = find_cascade(point, shadow);
    } else if (shadow.kind == CD_SHADOW_CUBE) {
        vec3 size = abs(to_light);
        map = size.x >= max(size.y, size.z) ? float(to_light.x > 0) : size.y >= size.z ? 2 + float(to_light.y > 0) :
            4 + float(to_light.z > 0);
    }
    return map;
}

float light_visibility(Point point, cd_light_record light, vec3 to_light) {
    cd_light_shadow shadow = LightShadows(frame.light_shadows).at[light.slot];
    if (shadow.map_count == 0)
        return 1;
    // Part of an area still lights a curved surface after its centre has set. From a little higher, the centre shows.
    if (is_area_light(light) && !point.lit_from_behind) {
        vec3 center = relative_to_eye(frame.camera, light.position_high, light.position_low) - point.position;
        float radius = ShadowMaps(frame.shadow_maps).at[shadow.first_map].light_radius;
        float sunk = clamp(radius - dot(center, point.geometric_normal.xyz), 0, 2 * radius);
        vec3 lift = point.geometric_normal.xyz * (sunk * sunk / (4 * max(length(center), radius)));
        point.position += lift;
        to_light = center - lift;
    }
    float map = choose_shadow_map(point, shadow, to_light), lit = 0;
    // A cast, and not to_whole: the idle lanes of a fragment shader may hold NaN here, and lavapipe still loads for them.
    FOR_EACH(i, uint(map), uint(ceil(map)) + 1,
             lit += (1 - abs(map - i)) * map_visibility(point, shadow.first_map + i, frame.soft_shadows != 0);)
    return lit;
}
