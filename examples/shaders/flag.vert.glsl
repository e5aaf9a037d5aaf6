// Waves a flag that lies in the XY plane, with its pole at x = 0 and its free end at x = 1.
#include "flag.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec2 place;

const float TURN = 6.2831853;

void main() {
    float phase = TURN * (flag.waves * position.x - fract(flag.frequency * cd_time()));
    float height = flag.amplitude * position.x * sin(phase);
    float slope = flag.amplitude * (sin(phase) + position.x * TURN * flag.waves * cos(phase));
    world_normal = cd_world_normal(vec3(-slope, 0, 1));
    place = uv;
    gl_Position = cd_clip_from_object(position + vec3(0, 0, height));
}
