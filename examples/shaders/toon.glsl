// Light in a few flat bands, with a dark line round the edge.
#include <candela/glsl/material.glsl>

CD_PARAMETERS {
    vec3 tint;
    int bands;
    float ink; // the cosine to the eye below which the surface is black
} material;

#pragma stage vertex
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 world_normal;

void main() {
    world_normal = cd_world_normal(normal);
    gl_Position = cd_clip_from_object(position);
}

#pragma stage fragment
layout(location = 0) in vec3 world_normal;
layout(location = 0) out vec4 color;

const float PI = 3.14159265;
const float AMBIENT = 0.15; // little of the sky, so that the bands stand out

void main() {
    vec3 normal = normalize(world_normal), light = AMBIENT * cd_environment_diffuse(vec3(0, 1, 0));
    for (uint i = 0; i < cd_light_count(); i++) {
        cd_incoming_light incoming = cd_get_light(i);
        float facing = max(dot(normal, incoming.direction), 0) * step(0.5, incoming.shadow);
        light += incoming.irradiance / PI * ceil(facing * material.bands) / material.bands;
    }
    cd_report_surface(cd_make_surface(material.tint, normal));
    color = vec4(material.tint * light * step(material.ink, dot(normal, cd_to_eye())), 1);
}
