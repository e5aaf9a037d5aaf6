// The paths of the cache's cells. Each of a cell's threads leaves the mean of the light that its paths found, and for
// each path a link: the cell on which it ended, and its share of that cell's light.

bool begin_cell(inout Thread thread) {
    uint own = (gl_WorkGroupID.x * CD_PIXEL_GROUP * CD_PIXEL_GROUP + THREAD) / SPLIT, cell = own / CD_CELL_THREADS;
    thread.place = uvec2(own % CD_CELL_THREADS, cell);
    thread.index = view_index * cell_count + cell;
    Scout scout = scouts.at[thread.index];
    thread.origin = scout.position;
    thread.normal = cd_unpack_direction(scout.normal);
    return scout.key != 0 && find_cell(scout.key) == cell;
}

Path start_cell_path(Thread thread, uint ray) {
    uint stratum = ray * CD_CELL_THREADS + thread.place.x;
    uint cell_seed = hash(thread.place.y + (frame.noise_index << 16)), seed = cell_seed + stratum;
    vec2 random = stratify(stratum, findMSB(ray_count * CD_CELL_THREADS), draw_random(seed));
    return start_matte_path(thread.origin, thread.normal, thread.normal, random, cell_seed + stratum / 8);
}

uint find_results(Thread thread) {
    return (thread.index * CD_CELL_THREADS + thread.place.x) * CD_THREAD_PAIRS(ray_count);
}

void end_cell(Thread thread) {
    results.at[find_results(thread) / 2] = vec4(thread.sum.near_light.rgb / ray_count, 0);
}

// A path that reached no cell takes this one's light for what it missed.
void add_cell_path(inout Thread thread, uint ray, Gathered got, vec3 sky) {
    vec3 light =
        got.near_light + got.near_share * (got.far_light + got.share * sky * (got.escaped ? frame.exposure : 0));
    thread.sum.near_light.rgb += max3(light) < 1e30 ? light : vec3(0);
    vec3 share = got.escaped ? vec3(0) : got.is_far ? got.near_share * got.share : got.near_share;
    uvec3 bits = uvec3(clamp(share, 0, 1) * 1023 + 0.5);
    PairsOut(results).at[find_results(thread) + 2 + ray] =
        uvec2(got.cell != NO_CELL ? got.cell : thread.place.y, bits.r | bits.g << 10 | bits.b << 20);
    if (HAS(CPU) && ray == ray_count - 1)
        end_cell(thread);
}
