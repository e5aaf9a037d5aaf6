// Reflections without global illumination, on their way to the colour. A pixel has what is to be added, with its
// roughness in alpha, and with HAS(UNLIT) the same for the unlit colour. The roughness is negative where no ray was worth
// tracing, and BORROWS more where the pixel takes its neighbours' rays.
#define REFLECTED(pixel) ((HAS(UNLIT) ? 2 : 1) * PIXEL_INDEX(pixel))

const float BORROWS = 2, SHARED_ROUGHNESS = 0.2;

// The pixel of a quad that traces in this frame, however rough it is.
uvec2 find_turn(uvec2 quad) {
    uint turn = frame.noise_index + quad.x + 2 * quad.y;
    return 2 * quad + uvec2(turn, turn ^ turn >> 1) % 2;
}
