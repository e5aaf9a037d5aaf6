// All the stages of examples/rays.c. Parallel rays go along -Z, over x and y from -2 to 2.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_tracing : require

layout(buffer_reference) buffer Pixels { uint at[]; };
layout(push_constant) uniform Arguments { uvec2 scene; Pixels pixels; };

// What the callable shader works on.
struct Paint {
    vec3 color;
    float height;
};

#pragma stage generator
layout(location = 0) rayPayloadEXT vec3 color;
void main() {
    vec2 at = ((vec2(gl_LaunchIDEXT.xy) + 0.5) / vec2(gl_LaunchSizeEXT.xy) - 0.5) * vec2(4, -4);
    traceRayEXT(accelerationStructureEXT(scene), gl_RayFlagsNoneEXT, 0xff, 0, 0, 0, vec3(at, 10), 0, vec3(0, 0, -1),
                100, 0);
    pixels.at[gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x] = packUnorm4x8(vec4(color, 1));
}

#pragma stage miss
layout(location = 0) rayPayloadInEXT vec3 color;
layout(shaderRecordEXT) buffer Record { vec3 sky; };
void main() {
    color = sky;
}

#pragma stage any_hit hole
void main() {
    if (length((gl_ObjectRayOriginEXT + gl_HitTEXT * gl_ObjectRayDirectionEXT).xy) < 0.5)
        ignoreIntersectionEXT;
}

#pragma stage closest_hit striped
layout(location = 0) rayPayloadInEXT vec3 color;
layout(location = 1) callableDataEXT Paint paint;
layout(shaderRecordEXT) buffer Record { vec3 tint; };
void main() {
    paint = Paint(tint, gl_WorldRayOriginEXT.y);
    executeCallableEXT(0, 1);
    color = paint.color;
}

#pragma stage callable stripes
layout(location = 1) callableDataInEXT Paint paint;
layout(shaderRecordEXT) buffer Record { float period; };
void main() {
    paint.color *= fract(paint.height / period) < 0.5 ? 1 : 0.5;
}

#pragma stage intersection sphere
hitAttributeEXT vec3 normal;
void main() {
    vec3 origin = gl_ObjectRayOriginEXT, direction = gl_ObjectRayDirectionEXT;
    float nearest = -dot(origin, direction) / dot(direction, direction);
    vec3 closest = origin + nearest * direction;
    float half_chord2 = (1 - dot(closest, closest)) / dot(direction, direction);
    if (half_chord2 > 0) {
        normal = closest - sqrt(half_chord2) * direction;
        reportIntersectionEXT(nearest - sqrt(half_chord2), 0);
    }
}

#pragma stage closest_hit lit
layout(location = 0) rayPayloadInEXT vec3 color;
layout(shaderRecordEXT) buffer Record { vec3 tint; };
hitAttributeEXT vec3 normal;
void main() {
    color = tint * normal.z;
}
