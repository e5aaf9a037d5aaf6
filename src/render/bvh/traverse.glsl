// Walks the scene's BVH. On a GPU each thread goes its own way. On a CPU the lanes go together, as a packet (Wald and
// others, 2001), since a load that they share costs an eighth of one that they do not. Needs BVH_ARGUMENTS.
#extension GL_KHR_shader_subgroup_vote : require
#include "render/bvh/triangles.glsl"
#include "render/ray_tracing/ray.glsl"
#include "render/shading/bulb.glsl"

const uint NO_INSTANCE = 0xffffffffu;

// What a ray is for.
const uint TO_SURFACE = 0; // the nearest, of any kind
const uint TO_OPAQUE = 1;  // likewise, but past glass and blended surfaces
const uint TO_LIGHT = 2;   // a shadow ray, which what casts no shadows does not stop
const uint TO_EMITTER = 3; // a shadow ray

struct Found {
    uint instance, triangle; // NO_INSTANCE where nothing stopped it
    vec2 weights;
    float distance;
    vec3 passed; // of a shadow ray, the share of the light that arrives
};

#define ANY_LANE(condition) (HAS(CPU) ? subgroupAny(condition) : (condition))
#define FIRST_LANE(value) (HAS(CPU) ? subgroupBroadcastFirst(value) : (value))

// Whether this view's rays meet an instance. A copy's own objects are not in the tree where the copy has them.
bool is_traced(uint slot, uint layers) {
    return (layers & frame.layer_mask) != 0 && COPY_PART(slot) == 0;
}

// A ray in the space of the tree that it is in.
struct Walk {
    vec3 origin, direction, inverse;
};

Walk make_walk(vec3 origin, vec3 direction) {
    return Walk(origin, direction, 1 / mix(direction, vec3(1e-20), lessThan(abs(direction), vec3(1e-20))));
}

// Where it enters the box, or FARTHEST.
float enter_box(Walk walk, vec3 center, vec3 extent, float far) {
    vec3 middle = (center - walk.origin) * walk.inverse, reach = extent * abs(walk.inverse);
    float first = max(max3(middle - reach), 0);
    return first <= min(min3(middle + reach) * 1.000002, far) ? first : FARTHEST;
}

// The distance and two weights (Moller and Trumbore, 1997). Triangles overlap a little, so no ray slips between two.
bool meet_triangle(Walk walk, vec3 corner, vec3 a, vec3 b, out vec3 met) {
    const float OVERLAP = 2e-5;
    vec3 across = cross(walk.direction, b), apart = walk.origin - corner, turned = cross(apart, a);
    met = vec3(dot(b, turned), dot(apart, across), dot(walk.direction, turned)) * (1 / dot(a, across));
    return met.x > 0 && met.y >= -OVERLAP && met.z >= -OVERLAP && met.y + met.z <= 1 + OVERLAP;
}

// The share of a ray that goes straight through a masked, blended or transmissive triangle.
vec3 pass_triangle(uint slot, uint triangle, vec2 weights, bool is_shadow) {
    Spot spot;
    Hit hit = load_triangle(slot, triangle, weights, spot);
    vec4 base = find_base_color(hit, find_attributes(hit));
    bool is_cut_out = (hit.flags & CD_FLAG_MASKED) != 0 && is_below_cutoff(hit, base.a);
    vec3 through = base.rgb * (0.96 * (1 - MATERIAL.metallic) * MATERIAL.transmission);
    if ((hit.flags & CD_FLAG_SOLID) != 0) // each of its two faces takes half
        through = sqrt(through * exp(-MATERIAL.absorption * MATERIAL.thickness * length(hit.basis[0])));
    through = mix(vec3(1), through, (hit.flags & CD_FLAG_BLENDED) != 0 ? clamp(base.a, 0, 1) : 1);
    return is_cut_out ? vec3(1) : is_shadow ? through : vec3(0);
}

// `light` is in the instance's own space.
bool holds_light(uint slot, vec3 light, float radius) {
    cd_instance_record instance = instances.at[slot];
    return is_bulb(MATERIAL_OF(instance), instance.geometry, mat3(instance.axes[0], instance.axes[1], instance.axes[2]),
                   light, radius);
}

// `ignored` is an instance that the ray passes, or NO_INSTANCE.
Found trace_bvh(Ray ray, uint purpose, bool is_shadow, uint ignored) {
    const uint NEXT = 0xffffffffu, DONE = 0xfffffffeu, OUTSIDE = 0xffffffffu;
    bool valid = dot(abs(ray.origin) + abs(ray.direction), vec3(1)) < FARTHEST && ray.far > 0;
    Found found = Found(NO_INSTANCE, 0, vec2(0), valid ? min(ray.far, FARTHEST / 2) : -1, vec3(1));
    vec3 eye = -relative_to_eye(frame.camera, WORLD.origin_high, WORLD.origin_low);
    Walk outside = make_walk(ray.origin + eye, ray.direction), walk = outside;
    uint stack[2 * CD_BVH_DEPTH], count = 0, entered_at = OUTSIDE;
    uint at = 0, root = WORLD.root, slot = 0, triangles = 0, vertices = 0, flags = 0;
    bool counts = true; // for this lane, the instance that the packet is in
    do {
        if (at < CD_BVH_LEAF) {
            cd_bvh_node node = bvh.at[root + at];
            float far = counts ? found.distance : -1;
            vec2 near = vec2(enter_box(walk, node.children[0].center, node.children[0].extent, far),
                             enter_box(walk, node.children[1].center, node.children[1].extent, far));
            bool first = ANY_LANE(near.x < FARTHEST), second = ANY_LANE(near.y < FARTHEST);
            at = first ? node.children[0].link : second ? node.children[1].link : NEXT;
            if (first && second) {
                bool swapped = FIRST_LANE(near.y < near.x);
                stack[count++] = swapped ? at : node.children[1].link;
                at = swapped ? node.children[1].link : at;
            }
        } else if (entered_at == OUTSIDE) {
            slot = (at & ~CD_BVH_LEAF) >> 2;
            cd_bvh_instance instance = BVH_TABLE(BvhInstances, instances).at[slot];
            at = NEXT;
            if (is_traced(slot, instance.layers)) {
                flags = instance.flags;
                counts = slot != ignored &&
                    (flags & (purpose == TO_OPAQUE ? CD_FLAG_TRANSPARENT : purpose == TO_LIGHT ? CD_NO_SHADOWS : 0)) == 0;
                mat3 inverse = mat3(instance.inverse[0], instance.inverse[1], instance.inverse[2]);
                vec3 position = relative_to_eye(frame.camera, instance.position_high, instance.position_low);
                walk = make_walk(inverse * (ray.origin - position), inverse * ray.direction);
                root = instance.root;
                triangles = instance.triangles;
                vertices = instance.vertices;
                entered_at = count;
                at = 0;
            }
        } else {
            uint first = triangles + ((at & ~CD_BVH_LEAF) >> 2);
            FOR_EACH(i, first, first + at % 4 + 1, {
                uvec3 corners = vertices + unpack_corners(Pairs(bvh).at[i]);
                vec3 corner = Vec4s(heap).at[corners.x].xyz;
                vec3 a = Vec4s(heap).at[corners.y].xyz - corner;
                vec3 b = Vec4s(heap).at[corners.z].xyz - corner;
                vec3 met;
                // Of two that coincide, the later instance wins, so the tree's shape has no say.
                bool stops = meet_triangle(walk, corner, a, b, met) && counts &&
                    (met.x < found.distance || (met.x == found.distance && slot > found.instance));
                if (is_shadow && stops && ray.bulb.w > 0 && dot(cross(a, b), walk.direction) < 0)
                    stops = !holds_light(slot, walk.origin + walk.direction * ray.far, ray.bulb.w);
                uint examined = (HAS(MASKS) ? CD_FLAG_MASKED : 0) | (HAS(TRANSPARENCY) && is_shadow ? CD_FLAG_TRANSPARENT : 0);
                if (stops && (flags & examined) != 0) {
                    vec3 passed = pass_triangle(slot, i, met.yz, is_shadow);
                    found.passed *= passed;
                    stops = !(max3(passed) > 0);
                }
                if (stops)
                    found = Found(slot, i, met.yz, is_shadow ? -1 : met.x, vec3(0));
            })
            at = is_shadow && !ANY_LANE(found.distance > 0) ? DONE : NEXT;
        }
        if (at == NEXT) {
            if (count == entered_at) {
                walk = outside;
                root = WORLD.root;
                entered_at = OUTSIDE;
                counts = true;
            }
            at = DONE;
            if (count > 0) {
                at = stack[--count];
                at = FIRST_LANE(at);
            }
        }
    } while (at != DONE);
    return found;
}
