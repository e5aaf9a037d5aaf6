// A ray, and choosing where it goes, whatever traces it. Needs camera.glsl.
#include "render/shading/area_light.glsl"

const float FARTHEST = 1e30;
const vec4 NO_BULB = vec4(0);

struct Ray {
    vec3 origin;
    vec3 direction; // of unit length
    float near, far;
    vec4 bulb; // of a shadow ray to a point or spot light: its position and its bulb's radius; else w is 0
};

// Two directions across a unit vector, and itself (Duff and others, "Building an Orthonormal Basis, Revisited", 2017).
mat3 axes_around(vec3 normal) {
    float side = normal.z < 0 ? -1 : 1, a = -1 / (side + normal.z), b = normal.x * normal.y * a;
    return mat3(1 + side * normal.x * normal.x * a, side * b, -side * normal.x,
                b, side + normal.y * normal.y * a, -normal.y, normal);
}

vec2 sample_disc(vec2 random) {
    return sqrt(random.x) * vec2(cos(2 * PI * random.y), sin(2 * PI * random.y));
}

vec3 sample_cosine(vec3 normal, vec2 random) {
    return axes_around(normal) * vec3(sample_disc(random), sqrt(max(1 - random.x, 1e-8)));
}

// From its centre to a point that is chosen evenly on it.
vec3 sample_emitter(Emitter emitter, vec2 random) {
    return emitter.axes * (emitter.rounded ? sample_disc(random) : 2 * random - 1);
}

// A shadow ray to a point of an area light, which stops short of a wall that the light lies on.
Ray ray_to_area(vec3 origin, cd_light_record light, vec3 aim) {
    vec3 position = relative_to_eye(frame.camera, light.position_high, light.position_low);
    return Ray(origin, normalize_or(aim, vec3(0, 1, 0)), 0, light.shadow_radius < 0 ? 0 : 0.999 * length(aim),
               vec4(position, min(light.bulb_radius, frame.bulb_radius)));
}

// A shadow ray towards a point of a punctual light's disc. It has no length for a light that casts no shadows.
Ray ray_to_light(vec3 origin, cd_light_record light, vec2 random) {
    float radius = light.shadow_radius;
    bool sun = light.inverse_range < 0;
    vec3 position = relative_to_eye(frame.camera, light.position_high, light.position_low);
    vec3 aim = sun ? -light.direction : position - origin;
    aim += mat2x3(axes_around(normalize_or(aim, vec3(0, 1, 0)))) * sample_disc(random) * radius;
    return Ray(origin, normalize_or(aim, vec3(0, 1, 0)), 0, radius < 0 ? 0 : sun ? FARTHEST : length(aim),
               sun ? NO_BULB : vec4(position, min(light.bulb_radius, frame.bulb_radius)));
}

// The power heuristic's weight for the first of two ways to choose a direction (Veach, 1997).
float power_share(float density, float other) {
    float ratio = other / density;
    return 1 / (1 + ratio * ratio);
}
