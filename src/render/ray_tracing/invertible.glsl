// Rays enter an instance through the inverse of its transform. This gives a mesh that is scaled flat a thickness below
// rounding. False for one that is scaled to a line or a point, which rays do not see.
bool make_invertible(inout mat3 axes) {
    // A quarter turn leaves rounding errors in place of zeros. With those, NVIDIA's driver loses some flat meshes.
    [[unroll]] for (int i = 0; i < 3; i++)
        axes[i] *= step(2e-7 * max3(abs(axes[i])), abs(axes[i]));
    mat3 units;
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 a = axes[(i + 1) % 3], b = axes[(i + 2) % 3];
        if (axes[i] == vec3(0))
            axes[i] = normalize_or(cross(a, b), vec3(0)) * (1e-7 * min(length(a), length(b)));
        units[i] = normalize_or(axes[i], vec3(0));
    }
    return abs(determinant(units)) > 1e-6;
}
