// Chooses the gain from the histogram. A picture that is already within a display's range keeps a gain of 1, so that a
// black model stays black and a white one white; one far outside it is brought to the middle.
#version 460
#include "render/common.glsl"

layout(local_size_x = 1) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Counters counters;
    float gain_before; // to ease away from, or 0
};

#include "render/shading/environment.glsl"

void main() {
    const float DIM = -4.5, BRIGHT = 0.6, MIDDLE = -1.2, EASING = 0.08; // in stops, but for the last
    float total = 0, passed = 0, stops = 0;
    for (uint bin = 0; bin < CD_METER_BINS; bin++)
        total += counters.value.histogram[bin];
    for (uint bin = 0; bin < CD_METER_BINS; bin++) { // the brighter half counts, without its highlights
        float next = passed + counters.value.histogram[bin] / max(total, 1);
        stops += (clamp(next, 0.5, 0.95) - clamp(passed, 0.5, 0.95)) / 0.45 * (float(bin) - CD_METER_BINS / 2);
        passed = next;
    }
    // What grey would show under the environment tells a dark model from a dark scene.
    float grey = 0.18 * dot(environment_irradiance(vec3(0, 1, 0)), LUMINANCE);
    if (grey > 0)
        stops = total > 0 ? max(stops, log2(grey)) : log2(grey);
    float shown = stops > BRIGHT ? mix(BRIGHT, MIDDLE, min((stops - BRIGHT) / 3, 1))
                  : stops < DIM  ? mix(DIM, MIDDLE - 1, min((DIM - stops) / 3, 1))
                                 : stops;
    float gain = shown - stops;
    counters.value.gain = exp2(gain_before > 0 ? mix(log2(gain_before), gain, EASING) : gain);
}
