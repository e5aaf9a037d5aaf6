// Chooses each view's scales, so that no sum passes 2^31 even where all its sprites cover one pixel. The other half of
// a word is room for rounding.
#version 460
#include "render/particles/common.glsl"

layout(local_size_x = CD_SUM_KINDS) in;
layout(push_constant, scalar) uniform Arguments {
    Surveys surveys;
};

void main() {
    ENTER_LAYER_VIEW;
    uint kind = gl_LocalInvocationIndex;
    float bound = 1e-20;
    FOR_EACH(i, 0, CD_SUM_OCTAVES,
             bound += SURVEY.octaves[kind * CD_SUM_OCTAVES + i] * exp2(int(i) - CD_SUM_OCTAVES / 2);)
    SURVEY.scales[kind] = exp2(31) / bound;
}
