// Importance sampling of lights: chooses a leaf of a tree of sums in proportion to its weight. See cd_ray_constants.

const uvec2 SKY_CELLS = uvec2(1) << uvec2(CD_SKY_TREE_LEVELS - CD_SKY_TREE_LEVELS / 2, CD_SKY_TREE_LEVELS / 2);

// No sum of these overflows, and none is NaN.
float as_weight(float value) {
    return value > 0 ? min(value, 1e30) : 0;
}

float leaf_chance(Floats tree, uint levels, uint leaf) {
    return tree.at[(1u << levels) + leaf] / max(tree.at[1], 1e-37);
}

// The upper half of the tree's levels uses the second random number, and the lower half the first. Each is rescaled to
// be uniform from 0 to 1 again, so stratified samples stay stratified.
uint pick_leaf(Floats tree, uint levels, inout vec2 random) {
    uint node = 1;
    FOR_EACH(level, 0, levels, {
        vec2 children = uintBitsToFloat(fetch_pair(Pairs(tree), node));
        float left = children.x / max(children.x + children.y, 1e-37);
        bool upper = level < levels / 2;
        float number = upper ? random.y : random.x;
        bool right = number >= left;
        number = min(right ? (number - left) / max(1 - left, 1e-30) : number / left, 0.9999999);
        random = upper ? vec2(random.x, number) : vec2(number, random.y);
        node = 2 * node + uint(right);
    })
    return node - (1u << levels);
}
