// From a point of a face to the pixel of the picture that shows it, as in base/lens.c. Needs `constants`.

#define LENS frame.lens

const float SLOPE_BEYOND_LIMIT = 0.5;

// The bent radius, and its slope.
vec2 bend(float radius) {
    vec4 k = LENS.radial;
    float r = min(radius, LENS.limit), r2 = r * r;
    return vec2(r * (1 + r2 * (k.x + r2 * (k.y + r2 * (k.z + r2 * k.w)))) + (radius - r) * SLOPE_BEYOND_LIMIT,
                radius > r ? SLOPE_BEYOND_LIMIT : 1 + r2 * (3 * k.x + r2 * (5 * k.y + r2 * (7 * k.z + r2 * 9 * k.w))));
}

// The distorted place, and its derivatives.
mat3x2 distort(vec2 at) {
    vec2 p = LENS.tangential.yx;
    float r2 = max(dot(at, at), 1e-20), radius = sqrt(r2);
    vec2 bent = bend(radius);
    float factor = bent.x / radius + 2 * dot(p, at);
    mat2 slopes = mat2(factor) + outerProduct(at, at * ((bent.y - bent.x / radius) / r2) + 2 * p) +
        outerProduct(2 * p, at);
    return mat3x2(at * factor + p * r2, slopes[0], slopes[1]);
}

// The built-in ones may be off by 2^-11, which is a good part of a pixel. `angle` is within pi of zero.
vec2 find_cosine_and_sine(float angle) {
    float x = angle / 4, x2 = x * x;
    vec2 turn = vec2(1 - x2 / 2 * (1 - x2 / 12 * (1 - x2 / 30 * (1 - x2 / 56))),
                     x * (1 - x2 / 6 * (1 - x2 / 20 * (1 - x2 / 42 * (1 - x2 / 72)))));
    [[unroll]] for (int i = 0; i < 2; i++)
        turn = vec2(turn.x * turn.x - turn.y * turn.y, 2 * turn.x * turn.y);
    return turn;
}

// Likewise: one step of Newton's method mends the built-in one.
float find_angle(float y, float x) {
    float rough = x == 0 && y == 0 ? 0 : atan(y, x);
    vec2 turn = find_cosine_and_sine(rough);
    return rough + (y * turn.x - x * turn.y) / max(x * turn.x + y * turn.y, 1e-30);
}

vec3 camera_from_face(vec3 v) {
    return mat3(LENS.axes[0], LENS.axes[1], LENS.axes[2]) * v;
}

// The pixel of the picture that shows a point of this face's view space.
vec2 project_through_lens(vec3 point) {
    vec3 v = camera_from_face(point);
    vec2 place;
    if (LENS.model == CD_OPTICS_PANORAMA)
        place = vec2(find_angle(v.x, v.z), find_angle(v.y, length(v.xz)));
    else if (LENS.model == CD_OPTICS_FISHEYE)
        place = v.xy * (bend(find_angle(length(v.xy), v.z)).x / max(length(v.xy), 1e-30));
    else
        place = distort(clamp(v.xy / max(v.z, 1e-30), -1e4, 1e4))[0];
    return clamp(place * LENS.focal + LENS.center, -1e6, 1e6);
}
