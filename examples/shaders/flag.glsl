#include <candela/glsl/material.glsl>

CD_PARAMETERS {
    float amplitude; // at the free end; at most the padding of flag.shader
    float waves;     // along the flag
    float frequency; // waves a second
    cd_color_texture picture;
} flag;
