// The BRDF of glTF 2.0, appendix B: GGX with height-correlated Smith visibility, over Lambert.

const float MIN_ALPHA = 0.002; // keeps the highlight of a point light finite
const float DIELECTRIC_F0 = 0.04;

float pow5(float x) {
    return x * x * (x * x) * x;
}

// Times pi.
float ggx_distribution(float nh, float alpha2) {
    float d = (1 - nh) * (1 + nh) + nh * nh * alpha2;
    return alpha2 / (d * d);
}

// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014; over 4 nv nl.
float ggx_visibility(float nv, float nl, float alpha2) {
    return 0.5 / (nl * sqrt(nv * nv * (1 - alpha2) + alpha2) + nv * sqrt(nl * nl * (1 - alpha2) + alpha2));
}

vec2 hammersley(uint index, uint count) {
    return vec2(index + 0.5, bitfieldReverse(index) * exp2(-32) * count + 0.5) / count;
}

// A half vector around +z, in proportion to the distribution times its cosine.
vec3 sample_ggx(vec2 random, float alpha2) {
    float sin2 = alpha2 * random.x / (1 + (alpha2 - 1) * random.x), turn = 2 * PI * random.y;
    return vec3(sqrt(sin2) * vec2(cos(turn), sin(turn)), sqrt(1 - sin2));
}
