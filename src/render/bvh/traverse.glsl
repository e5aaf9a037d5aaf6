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

const uint NO_LINK = 0xffffffffu;
uint bvh_stack[2 * CD_BVH_DEPTH + 2];
// A packet has one stack, which lavapipe would keep lane by lane if it were private.
const uint PACKET_STACK = 3 * CD_BVH_DEPTH + 8;
shared uint packet_stacks[HAS(CPU) ? PACKET_STACK * (gl_WorkGroupSize.x * gl_WorkGroupSize.y / 4) : 1];
#define PACKET_LINK(place) packet_stacks[gl_SubgroupID * PACKET_STACK + (place)]

// A turn of a loop costs lavapipe more than four boxes do, and a branch nearly as much. So a packet goes down two levels
// at a time, and takes no branch on the way.
uint find_leaf_together(Walk walk, float far, uint root, uint at, uint bottom, inout uint count) {
    count -= uint(at == NO_LINK);
    at = at == NO_LINK ? PACKET_LINK(count) : at;
    if (at < CD_BVH_LEAF) {
        do {
            uvec4 links;
            vec4 near;
            [[unroll]] for (int side = 0; side < 2; side++) {
                uint link = bvh.at[root + at].children[side].link;
                bool is_leaf = link >= CD_BVH_LEAF; // which then stands for itself
                cd_bvh_node node = bvh.at[root + (is_leaf ? at : link)];
                [[unroll]] for (int i = 0; i < 2; i++) {
                    links[2 * side + i] = node.children[i].link;
                    near[2 * side + i] = enter_box(walk, node.children[i].center, node.children[i].extent,
                                                   is_leaf && i != side ? -1 : far);
                }
            }
            uvec4 hits = uvec4(lessThan(near, vec4(FARTHEST))) << uvec4(0, 1, 2, 3);
            uint votes = subgroupOr(hits.x | hits.y | hits.z | hits.w | uint(near.x < near.y) << 4 |
                                    uint(near.z < near.w) << 5 | uint(min(near.x, near.y) < min(near.z, near.w)) << 6);
            hits = uvec4(votes) >> uvec4(0, 1, 2, 3) & 1u;
            bvec4 swaps = notEqual(uvec4(votes) & uvec4(16, 16, 32, 32), uvec4(0)), crosses = bvec4(votes >= 64);
            links = mix(links, links.yxwz, swaps);
            hits = mix(hits, hits.yxwz, swaps);
            links = mix(links, links.zwxy, crosses);
            hits = mix(hits, hits.zwxy, crosses);
            [[unroll]] for (int i = 0; i < 4; i++) { // the farthest first
                PACKET_LINK(count) = links[i];
                count += hits[i];
            }
            bool has_more = count > bottom;
            count -= uint(has_more);
            at = PACKET_LINK(count) | (has_more ? 0 : NO_LINK);
        } while (at < CD_BVH_LEAF);
    }
    return at;
}

// Goes on from a link, or from the stack where that is NO_LINK, to the next leaf that the ray may reach. Gives NO_LINK
// once the stack is back at `bottom`.
uint find_leaf(Walk walk, float far, uint root, uint at, uint bottom, inout uint count) {
    if (HAS(CPU))
        return find_leaf_together(walk, far, root, at, bottom, count);
    do {
        if (at == NO_LINK)
            at = bvh_stack[--count];
        if (at < CD_BVH_LEAF) {
            cd_bvh_node node = bvh.at[root + at];
            vec2 near = vec2(enter_box(walk, node.children[0].center, node.children[0].extent, far),
                             enter_box(walk, node.children[1].center, node.children[1].extent, far));
            uint votes = uint(near.x < FARTHEST) | uint(near.y < FARTHEST) << 1 | uint(near.x < near.y) << 2;
            uvec2 links = uvec2(node.children[0].link, node.children[1].link);
            links = votes >= 4 || votes == 1 ? links : links.yx;
            if (votes % 4 == 3)
                bvh_stack[count] = links.y;
            count += uint(votes % 4 == 3);
            at = votes != 0 ? links.x : NO_LINK;
        }
    } while (at < CD_BVH_LEAF || (at == NO_LINK && count > bottom));
    return at;
}

// `counts` is false in a lane that only follows its packet.
void trace_instance(Ray ray, uint slot, cd_bvh_instance instance, bool is_shadow, bool counts, uint bottom,
                    inout Found found) {
    mat3 inverse = mat3(instance.inverse[0], instance.inverse[1], instance.inverse[2]);
    vec3 position = relative_to_eye(frame.camera, instance.position_high, instance.position_low);
    Walk walk = make_walk(inverse * (ray.origin - position), inverse * ray.direction);
    uint examined = (HAS(MASKS) ? CD_FLAG_MASKED : 0) | (HAS(TRANSPARENCY) && is_shadow ? CD_FLAG_TRANSPARENT : 0);
    uint count = bottom, start = 0, leaf;
    do {
        leaf = find_leaf(walk, counts ? found.distance : -1, instance.root, start, bottom, count);
        start = NO_LINK;
        uint first = instance.triangles + ((leaf & ~CD_BVH_LEAF) >> 2);
        FOR_EACH(i, first, (leaf != NO_LINK ? first + leaf % 4 + 1 : first), {
            uvec3 corners = instance.vertices + unpack_corners(Pairs(bvh).at[i]);
            vec3 corner = Vec4s(heap).at[corners.x].xyz;
            vec3 a = Vec4s(heap).at[corners.y].xyz - corner;
            vec3 b = Vec4s(heap).at[corners.z].xyz - corner;
            vec3 met;
            // Of two that coincide, the later instance wins, so the tree's shape has no say.
            bool stops = meet_triangle(walk, corner, a, b, met) && counts &&
                (met.x < found.distance || (met.x == found.distance && slot > found.instance));
            if (is_shadow && stops && ray.bulb.w > 0 && dot(cross(a, b), walk.direction) < 0)
                stops = !holds_light(slot, walk.origin + walk.direction * ray.far, ray.bulb.w);
            if (stops && (instance.flags & examined) != 0) {
                vec3 passed = pass_triangle(slot, i, met.yz, is_shadow);
                found.passed *= passed;
                stops = !(max3(passed) > 0);
            }
            found.instance = stops ? slot : found.instance;
            found.triangle = stops ? i : found.triangle;
            found.weights = stops ? met.yz : found.weights;
            found.distance = !stops ? found.distance : is_shadow ? -1 : met.x;
        })
    } while (count > bottom && (!is_shadow || ANY_LANE(found.distance > 0)));
}

// `ignored` is an instance that the ray passes, or NO_INSTANCE.
Found trace_bvh(Ray ray, uint purpose, bool is_shadow, uint ignored) {
    bool valid = dot(abs(ray.origin) + abs(ray.direction), vec3(1)) < FARTHEST && ray.far > 0;
    Found found = Found(NO_INSTANCE, 0, vec2(0), valid ? min(ray.far, FARTHEST / 2) : -1, vec3(1));
    Walk walk =
        make_walk(ray.origin - relative_to_eye(frame.camera, WORLD.origin_high, WORLD.origin_low), ray.direction);
    uint skipped = purpose == TO_OPAQUE ? CD_FLAG_TRANSPARENT : purpose == TO_LIGHT ? CD_NO_SHADOWS : 0;
    uint count = 0, start = 0;
    do {
        uint leaf = find_leaf(walk, found.distance, WORLD.root, start, 0, count);
        start = NO_LINK;
        if (leaf != NO_LINK) {
            uint slot = (leaf & ~CD_BVH_LEAF) >> 2;
            cd_bvh_instance instance = BVH_TABLE(BvhInstances, instances).at[slot];
            if (is_traced(slot, instance.layers) && (instance.flags & skipped) == 0)
                trace_instance(ray, slot, instance, is_shadow, slot != ignored, count, found);
        }
    } while (count > 0 && (!is_shadow || ANY_LANE(found.distance > 0)));
    found.passed *= float(found.instance == NO_INSTANCE);
    return found;
}
