// From a pixel of the picture to a place in a face, as in base/lens.c. Needs LENS_ARGUMENTS.
#include "render/lens/projection.glsl"

#define PICTURE_INDEX(pixel) (((view_index / face_count) * picture_size.y + (pixel).y) * picture_size.x + (pixel).x)

float unbend(float bent) {
    float low = 0, high = LENS.limit, beyond = bent - bend(high).x, radius = min(bent, high);
    bool is_done = beyond >= 0;
    for (int i = 0; i < 24 && !is_done; i++) {
        vec2 here = bend(radius);
        float off = here.x - bent, next = radius - off / here.y;
        high = off > 0 ? radius : high;
        low = off > 0 ? low : radius;
        is_done = abs(off) <= 2e-7 * bent;
        radius = is_done ? radius : next > low && next < high ? next : (low + high) / 2;
    }
    return beyond >= 0 ? LENS.limit + beyond / SLOPE_BEYOND_LIMIT : radius;
}

vec2 undistort(vec2 wanted, vec2 at) {
    mat3x2 here = distort(at);
    float stride = 1;
    for (int i = 0; i < 20 && distance(here[0], wanted) > 3e-7 * length(wanted); i++) {
        vec2 next = at - stride * (inverse(mat2(here[1], here[2])) * (here[0] - wanted));
        mat3x2 then = distort(next);
        bool helps = distance(then[0], wanted) < distance(here[0], wanted);
        at = helps ? next : at;
        here = helps ? then : here;
        stride = helps ? 1 : stride / 2;
    }
    return at;
}

// In the camera's view space, and of any length; zero where the pixel has none.
vec3 find_lens_ray(vec2 pixel) {
    vec2 place = (pixel - LENS.center) / LENS.focal;
    if (LENS.model == CD_OPTICS_PANORAMA) {
        vec2 across = find_cosine_and_sine(place.x), down = find_cosine_and_sine(place.y);
        return vec3(down.x * across.y, down.y, down.x * across.x);
    }
    float radius = unbend(length(place));
    vec2 outward = place / max(length(place), 1e-20);
    if (LENS.model == CD_OPTICS_PINHOLE)
        return vec3(undistort(place, outward * radius), 1);
    vec2 turn = find_cosine_and_sine(min(radius, PI));
    return radius > PI ? vec3(0) : vec3(outward * turn.y, turn.x);
}

// The short way from one pixel of the picture to another, since a panorama's sides meet.
vec2 find_way_through_lens(vec2 from, vec2 to) {
    vec2 way = to - from;
    return way - vec2(LENS.model == CD_OPTICS_PANORAMA ? round(way.x / picture_size.x) * picture_size.x : 0, 0);
}

vec2 find_place_in_face(vec3 ray) {
    vec3 own = ray * mat3(LENS.axes[0], LENS.axes[1], LENS.axes[2]);
    return clamp(own.xy / max(own.z, 1e-20) * LENS.face_focal + LENS.face_center, vec2(0),
                 vec2(frame.width, frame.height) - 1);
}

// Whether this face gives a pixel, and at which of its own places. The first face also gives those that have no ray.
bool look_through_lens(uvec2 pixel, out vec2 at, out bool has_ray) {
    vec3 ray = LENS.model == CD_OPTICS_NONE ? vec3(0, 0, 1) : find_lens_ray(pixel);
    uint best = CD_MOST_FACES;
    float most = -3e38;
    [[unroll]] for (uint face = 0; face < CD_MOST_FACES; face++) {
        float along = ray.zxy[face / 2] * (face % 2 == 0 ? 1 : -1);
        bool is_better = (LENS.faces >> face & 1) != 0 && along > most;
        best = is_better ? face : best;
        most = is_better ? along : most;
    }
    at = LENS.model == CD_OPTICS_NONE ? vec2(pixel) : find_place_in_face(ray);
    has_ray = ray != vec3(0);
    return best == LENS.face && all(lessThan(pixel, picture_size));
}
