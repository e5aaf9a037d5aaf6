// Cloth, lit as the engine lights its own materials.
#include "flag.glsl"

layout(location = 0) in vec3 world_normal;
layout(location = 1) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
    vec3 normal = normalize(cd_is_back_face() ? -world_normal : world_normal);
    color = vec4(cd_shade(cd_make_surface(cd_sample(flag.picture, place).rgb, normal)), 1);
}
