// What global illumination gives a point.
#ifndef INDIRECT_GLSL
#define INDIRECT_GLSL

// Light arrives as the environment's times `sky`, plus `bounced`, which is the radiance of a white matte surface.
struct IndirectLight {
    vec3 sky, bounced;
    vec3 gradient; // of the logarithm of both, as the normal turns
    vec3 normal;   // that they were gathered for
    float open;    // the share of directions that no surface close by blocks
};

const IndirectLight NO_INDIRECT_LIGHT = IndirectLight(vec3(1), vec3(0), vec3(0), vec3(0), 1);

// What a surface gets that faces this way, or a broad lobe that points this way.
IndirectLight turn_indirect_light(IndirectLight light, vec3 direction) {
    float gain = HAS(GI) ? max(1 + dot(light.gradient, direction - light.normal), 0.2) : 1;
    return IndirectLight(light.sky * gain, light.bounced * gain, light.gradient, light.normal, light.open);
}

// The same for a radiance of the environment.
vec3 apply_indirect_light(IndirectLight light, vec3 environment) {
    return HAS(GI) ? environment * light.sky + light.bounced : environment;
}

#endif
