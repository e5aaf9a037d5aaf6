// The irradiance cache: a hash table of cells on surfaces (after Binder and others, 2018). It is made anew for each
// picture, from the places that the view's own rays reach. So it holds nothing stale, and no cell stands on the far
// side of a closed wall. Needs CACHE_ARGUMENTS.
#include <candela/glsl/gbuffer.glsl>

#include "render/ray_tracing/hash.glsl"

const uint NO_CELL = 0xffffffffu;

// A view's table has two entries for each cell, so it never fills. Each is a key, and the cell + 1.
#define CELL_ENTRY(entry) (2 * CD_CELL_QUADS * view_index * cell_count + (entry))
#define CELL_LIGHT(cell) (CD_CELL_QUADS * view_index * cell_count + cell_count + 4 * (cell))
// A normal, and its product with the plane's points. The first is the cell's own surface.
#define CELL_PLANE(cell, plane) (2 * CELL_LIGHT(cell) + 2 + (plane))

// About an eighth of what the picture spans at the farther end of a ray, so that no scale needs tuning.
float measure_cell(vec3 from, vec3 to) {
    float span = min(frame.width, frame.height) * pixel_width(sqrt(max(dot(from, from), dot(to, to))));
    return uintBitsToFloat(floatBitsToUint(0.17 * span) & 0x7f800000u);
}

uint find_key(vec3 position, vec3 normal, float width) {
    vec3 shift = fract(vec3(0.3819, 0.7071, 0.2247) * (1 + frame.noise_index * uint(frame.sample_count == 1)));
    uvec3 place = floatBitsToUint(floor(position / width + shift) + 0.25);
    vec3 size = abs(normal) * vec3(1, 1.03, 1.06);
    uint side = size.x >= max(size.y, size.z) ? uint(normal.x < 0) : size.y >= size.z ? 2 + uint(normal.y < 0) :
        4 + uint(normal.z < 0);
    return hash(place.x + hash(place.y + hash(place.z + hash(floatBitsToUint(width) + side)))) | 0x80000000u;
}

uint find_cell(uint key) {
    uint entry = key;
    uvec2 found;
    do {
        found = fetch_pair(Pairs(cache), CELL_ENTRY(entry++ & 2 * cell_count - 1));
    } while (found.x != key && found.x != 0);
    return found.y - 1;
}

// A wall may run through a cell, however thin it is. So a cell is fenced by the planes that it sees along its surface,
// and serves only the points on its own side of them.
uint find_cell_at(vec3 place, vec3 position, vec3 normal, float width) {
    uint cell = find_cell(find_key(place, normal, width));
    bool serves = cell != NO_CELL;
    [[unroll]] for (uint i = 0; i <= CD_CELL_FENCES; i++) {
        uvec2 plane = fetch_pair(Pairs(cache), CELL_PLANE(cell & cell_count - 1, i));
        float height = dot(cd_unpack_direction(plane.x), position) - uintBitsToFloat(plane.y);
        serves = serves && (i == 0 ? abs(height) < 0.3 * width : height > -1e-3 * width);
    }
    return serves ? cell : NO_CELL;
}

// Gives a cell that serves a point, and its light. A sharp reflection would show the cells, so it takes the mean of
// those nearby, of two sizes.
uint consult_cache(vec3 position, vec3 normal, float width, bool blends, vec2 random, out vec3 light) {
    uint cell = NO_CELL, tap = 0;
    vec4 sum = vec4(0);
    mat2x3 plane = mat2x3(axes_around(normal));
    do {
        vec2 aside = blends ? sample_disc(fract(random + vec2(0.25, 0.618034) * tap)) : vec2(0);
        float size = tap < 4 ? width : 2 * width;
        uint found = find_cell_at(position + plane * aside * size, position, normal, size);
        if (found != NO_CELL) {
            cell = found;
            sum += vec4(Vec4s(cache).at[CELL_LIGHT(cell)].rgb, 1);
        }
    } while (blends && ++tap < (sum.w > 0 ? 4 : 8));
    light = sum.rgb / max(sum.w, 1);
    return cell;
}

vec2 draw_random(inout uint seed) {
    seed = hash(seed + 0x9e3779b9u);
    return vec2(ivec2(seed & 0xffff, seed >> 16)) * exp2(-16) + exp2(-17);
}

// Mirrors a direction that would go below the triangle.
vec3 keep_above(vec3 direction, vec3 geometric_normal) {
    return direction - geometric_normal * (2 * min(dot(direction, geometric_normal), 0));
}

// Cosine-weighted. Neighbours with nearly one normal get nearly one frame, also on floors and walls, so their strata
// agree.
vec3 sample_hemisphere(vec3 normal, vec3 geometric_normal, vec2 random) {
    const mat3 TILT = mat3(0.8, 0, -0.6, -0.384, 0.768375, -0.512, 0.461025, 0.64, 0.6147);
    vec3 direction = TILT * sample_cosine(normal * TILT, random);
    return normalize(keep_above(direction, geometric_normal));
}
