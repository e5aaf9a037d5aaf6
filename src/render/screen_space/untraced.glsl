// What only the picture knows of, since the rays of global illumination do not meet it: a copy's own objects in a
// batch, points and lines, and vertices that a user's shader moves. Needs CANDIDATE_ARGUMENTS.

bool is_untraced(uint id) {
    uint placement = candidates.at[id >> CD_TRIANGLE_BITS].instance, flags = placements.at[placement].flags;
    return COPY_PART(placement - (HAS(MANY_VIEWS) ? view_index * frame.instance_stride : 0)) != 0 ||
        (flags & CD_FLAG_POINTS_OR_LINES) != 0 ||
        ((flags & CD_FLAG_USER_SHADER) != 0 && materials.at[flags >> CD_FLAG_BITS].padding > 0);
}
