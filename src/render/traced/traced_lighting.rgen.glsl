// The lighting pass as a generator of rays, so that every lamp that a pixel tries can trace its own shadow.
#version 460
#include "render/traced/stage.glsl"

#include "render/passes/lighting.glsl"
