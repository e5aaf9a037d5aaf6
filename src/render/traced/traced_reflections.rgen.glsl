// The pass of reflections as a generator of rays.
#version 460
#include "render/traced/stage.glsl"

#include "render/passes/reflections.glsl"
