// The BSDF of a surface with all its layers, which every pipeline shares.
#include <candela/glsl/gbuffer.glsl>

#include "render/shading/brdf.glsl"
#include "render/shading/environment.glsl"
#include "render/shading/indirect.glsl"
#include "render/shading/iridescence.glsl"
#include "render/shading/layers.glsl"

// The terms of the BSDF at one point that are the same for every light.
struct Bsdf {
    vec3 normal, view;
    float nv, roughness, alpha2, metallic;
    vec3 f0;
    float f90;
    vec3 gain; // of the specular lobe, for the light that scatters more than once (Turquin, 2019)
    vec3 film; // the Fresnel term of the iridescent film
    // What the dielectric does not reflect leaves in one of three ways.
    vec3 diffuse, diffuse_behind, transmitted;
    vec3 specular_albedo;
    float entering;     // the share of uniform light that the dielectric does not reflect
    float sheen_albedo; // of its lobe alone
    float coat;         // the share that the clear coat reflects
    Layers layers;
};

vec4 read_brdf_table(float cosine, float roughness) {
    vec2 at = (vec2(cosine, roughness) * (CD_BRDF_SIZE - 1) + 0.5) / CD_BRDF_SIZE;
    return textureLod(cd_sampler_2d(frame.brdf_table, frame.clamp_sampler), at, 0);
}

float clamped_cosine(vec3 normal, vec3 view) {
    return clamp(abs(dot(normal, view)), 1e-4, 1);
}

float alpha_squared(float roughness) {
    float alpha = max(roughness * roughness, MIN_ALPHA);
    return alpha * alpha;
}

Bsdf make_bsdf(cd_surface surface, Layers layers, vec3 view) {
    Bsdf r;
    r.layers = layers;
    r.normal = surface.normal;
    r.view = view;
    r.nv = clamped_cosine(r.normal, view);
    r.roughness = surface.roughness;
    r.metallic = surface.metallic;
    r.alpha2 = alpha_squared(surface.roughness);
    r.f0 = mix(layers.f0, surface.base_color, surface.metallic);
    r.f90 = mix(layers.f90, 1, surface.metallic);

    vec4 table = read_brdf_table(r.nv, surface.roughness);
    float lost = 1 / table.x - 1, dielectric = max3(layers.f0);
    r.gain = 1 + r.f0 * lost;
    r.specular_albedo = (r.f0 * table.x + (r.f90 - r.f0) * mix(table.w, table.y, surface.metallic)) * r.gain;
    r.entering = 1 - (dielectric * table.x + (layers.f90 - dielectric) * table.w) * (1 + dielectric * lost);
    r.film = vec3(0);
    if (HAS(IRIDESCENCE) && layers.iridescence > 0) {
        r.film = film_fresnel(r.f0, layers.film_ior, layers.film_thickness, r.nv);
        vec3 film_albedo = r.film * table.x * r.gain;
        r.specular_albedo = mix(r.specular_albedo, film_albedo, layers.iridescence);
        r.entering = mix(r.entering, 1 - max3(film_albedo), layers.iridescence);
    }

    float scattered = (1 - surface.metallic) * (1 - layers.transmission);
    r.diffuse = surface.base_color * scattered * (1 - layers.diffuse_transmission);
    r.diffuse_behind = layers.diffuse_transmission_color * scattered * layers.diffuse_transmission;
    r.transmitted = surface.base_color * (1 - surface.metallic) * layers.transmission;
    r.sheen_albedo = 0;
    if (HAS(SHEEN) && max3(layers.sheen) > 0)
        r.sheen_albedo = read_brdf_table(r.nv, layers.sheen_roughness).z;
    r.coat = 0;
    if (HAS(CLEARCOAT))
        r.coat = layers.clearcoat * mix(DIELECTRIC_F0, 1, pow5(1 - clamped_cosine(layers.clearcoat_normal, view)));
    return r;
}

float under_sheen(Bsdf r, float albedo) {
    return HAS(SHEEN) ? 1 - max3(r.layers.sheen) * min(albedo, 1) : 1;
}

// What reaches the eye of the light that comes straight through.
vec3 transmittance(Bsdf r) {
    return r.transmitted * (r.entering * under_sheen(r, r.sheen_albedo) * (1 - r.coat));
}

vec3 half_vector(vec3 view, vec3 light) {
    return (view + light) * inversesqrt(max(dot(view + light, view + light), 1e-12));
}

// The distribution times pi, times the visibility.
float ggx_lobe(vec3 normal, vec3 between, float nv, float nl, float alpha2) {
    return ggx_distribution(clamp(dot(normal, between), 0, 1), alpha2) * ggx_visibility(nv, nl, alpha2);
}

// glTF's own way of mixing the lobes gains light at grazing angles, which many bounces would heap up. So paths mix them
// as the environment's light does: by albedo, and with a dielectric's exact curve.
#ifdef CONSERVES_ENERGY
float grazing_share(Bsdf r, float cosine) {
    return mix(dielectric_grazing(cosine), pow5(1 - cosine), r.metallic);
}

float entering_share(Bsdf r, float grazing) {
    return max(r.entering, 0);
}
#else
float grazing_share(Bsdf r, float cosine) {
    return pow5(1 - cosine);
}

float entering_share(Bsdf r, float grazing) {
    return 1 - mix(mix(max3(r.layers.f0), r.layers.f90, grazing), max3(r.film), r.layers.iridescence);
}
#endif

float thin_alpha_squared(Bsdf r) {
    return alpha_squared(r.roughness * clamp(2 * r.layers.ior - 2, 0, 1));
}

// A thin wall mirrors the light behind it into its front, and blurs it less than a reflection.
vec3 light_from_behind(Bsdf r, vec3 to_light, float nl) {
    vec3 between = half_vector(r.view, to_light + 2 * nl * r.normal), sum = r.diffuse_behind;
    if (HAS(TRANSMISSION) && r.layers.transmission > 0)
        sum += r.transmitted * ggx_lobe(r.normal, between, r.nv, nl, thin_alpha_squared(r));
    return sum * (nl * entering_share(r, pow5(1 - clamp(dot(r.view, between), 0, 1))) * under_sheen(r, r.sheen_albedo));
}

bool passes_light(Bsdf r) {
    return (HAS(TRANSMISSION) || HAS(DIFFUSE_TRANSMISSION)) &&
        r.layers.transmission + r.layers.diffuse_transmission > 0;
}

// The BSDF times the cosine, times pi.
vec3 reflectance(Bsdf r, vec3 to_light) {
    float nl = dot(r.normal, to_light);
    vec3 between = half_vector(r.view, to_light), sum = vec3(0);
    if (nl > 0) {
        float grazing = grazing_share(r, clamp(dot(r.view, between), 0, 1));
        float lobe = ggx_lobe(r.normal, between, r.nv, nl, r.alpha2);
        if (HAS(ANISOTROPY) && r.layers.anisotropy > 0) {
            mat2x3 plane = mat2x3(r.layers.grain, cross(r.normal, r.layers.grain));
            float alpha = sqrt(r.alpha2);
            lobe = anisotropic_lobe(vec3(r.view * plane, r.nv), vec3(to_light * plane, nl),
                                    vec3(between * plane, dot(r.normal, between)),
                                    vec2(mix(alpha, 1, r.layers.anisotropy * r.layers.anisotropy), alpha));
        }
        vec3 fresnel = mix(mix(r.f0, vec3(r.f90), grazing), r.film, r.layers.iridescence);
        sum = lobe * r.gain * fresnel + entering_share(r, grazing) * r.diffuse;
        if (HAS(SHEEN) && r.sheen_albedo > 0) {
            float albedo = max(r.sheen_albedo, read_brdf_table(nl, r.layers.sheen_roughness).z);
            float sheen = sheen_lobe(r.nv, min(nl, 1), dot(r.normal, between), r.layers.sheen_roughness);
            sum = sum * under_sheen(r, albedo) + r.layers.sheen * (sheen / max(r.sheen_albedo, 1));
        }
        sum *= nl;
    } else if (passes_light(r)) {
        sum = light_from_behind(r, to_light, max(-nl, 1e-6));
    }
    if (HAS(CLEARCOAT) && r.coat > 0) {
        vec3 normal = r.layers.clearcoat_normal;
        float coat_nl = max(dot(normal, to_light), 0);
        float lobe = ggx_lobe(normal, between, clamped_cosine(normal, r.view), coat_nl,
                              alpha_squared(r.layers.clearcoat_roughness));
        sum = mix(sum, vec3(lobe * coat_nl), r.coat);
    }
    return sum;
}

// A rough lobe peaks nearer the normal than the mirror direction. Anisotropy bends it as a bundle of threads would.
vec3 specular_peak(Bsdf r) {
    vec3 normal = r.normal;
    if (HAS(ANISOTROPY) && r.layers.anisotropy > 0) {
        vec3 thread = cross(r.normal, r.layers.grain);
        float kept = 1 - r.layers.anisotropy * (1 - r.roughness);
        normal = normalize(mix(normalize_or(r.view - thread * dot(thread, r.view), normal), normal,
                               kept * kept * kept * kept));
    }
    return mix(reflect(-r.view, normal), normal, r.alpha2);
}

vec3 coat_peak(Bsdf r) {
    vec3 normal = r.layers.clearcoat_normal;
    return mix(reflect(-r.view, normal), normal, alpha_squared(r.layers.clearcoat_roughness));
}

// See pack_occlusion.
struct Ambient {
    vec3 bend;
    float open;
    vec3 bounced;
    IndirectLight indirect;
};

const Ambient OPEN_AMBIENT = Ambient(vec3(0), 1, vec3(0), NO_INDIRECT_LIGHT);

// What is left of a material's own ambient occlusion, once global illumination has darkened the same crease.
float discount_baked(Ambient ambient, float baked) {
    return HAS(GI) ? min(baked / max(ambient.indirect.open, 0.05), 1) : baked;
}

// `baked` is the material's own ambient occlusion. The darker of the two counts, since both may hold the same crease.
vec3 diffuse_occlusion(Ambient ambient, float baked) {
    return min(ambient.open, baked) + ambient.bounced;
}

// Specular occlusion: a reflection along the bent normal escapes more, and so does that of a smooth surface seen head
// on (Lagarde and de Rousiers, 2014).
vec3 specular_occlusion(Bsdf r, Ambient ambient, float baked) {
    // Where rays are traced, they know better what a smooth surface sees.
    float open = min(mix(ambient.open, 1, frame.traces_reflections * fade(0.15, 0.55, r.roughness)), baked);
    if (open == 1)
        return vec3(1);
    float along = clamp(open + dot(reflect(-r.view, r.normal), ambient.bend) * (1 - r.roughness), 0, 1);
    float escaping = clamp(pow(r.nv + along, exp2(-16 * sqrt(r.alpha2) - 1)) - 1 + along, 0, 1);
    return escaping + (1 - escaping) * min(ambient.bounced / max(1 - min(ambient.open, baked), 1e-3), 1);
}

// The environment's mean radiance over the specular lobe. One lookup takes every lobe as round (Karis, 2013). A still
// can afford the true shape: its samples share out directions over the lobe, each read at a part of the roughness.
vec3 lobe_radiance(Bsdf r) {
    const uint TAPS = 8;
    const float FILTERED = 0.6; // of the roughness; the directions make up the rest of alpha squared
    // The lookup is exact head on, and near enough for the sharpest lobes.
    float shaped = max(fade(0.7, 0.95, r.nv) * smoothstep(0.05, 0.1, r.roughness), min(10 * r.layers.anisotropy, 1));
    vec3 round_lobe = environment_specular(specular_peak(r), r.roughness);
    if (!HAS(ENVIRONMENT_MAP) || !HAS(STILL) || shaped == 0)
        return round_lobe;
    vec3 tangent = normalize_or(r.view - r.normal * dot(r.normal, r.view),
                                normalize(cross(r.normal, vec3(0.6, 0.64, 0.48))));
    vec2 alphas = vec2(sqrt(r.alpha2));
    float roughness = min(FILTERED * r.roughness, 0.45);
    if (HAS(ANISOTROPY) && r.layers.anisotropy > 0) {
        tangent = r.layers.grain;
        alphas.x = mix(alphas.x, 1, r.layers.anisotropy * r.layers.anisotropy);
        roughness = max(roughness, 0.3 * sqrt(alphas.x - alphas.y));
    }
    alphas *= mix(sqrt(1 - FILTERED * FILTERED * FILTERED * FILTERED), 1, r.alpha2);
    mat3 axes = mat3(tangent, cross(r.normal, tangent), r.normal);
    vec3 view = vec3(r.view * mat2x3(axes), r.nv);
    vec4 sum = vec4(0);
    float turn = frame.sample_index % 2 * 0.5 + frame.sample_index / 2 * 0.190983; // a pair's are opposite
    FOR_EACH(i, 0, TAPS, {
        vec2 random = vec2((i + frame.sample_share) / TAPS, fract(i * 0.618034 + turn));
        vec3 light;
        vec3 between;
        float weight;
        if (alphas.y < 0.5) {
            between = sample_visible_normal(view, alphas, random);
            light = reflect(-view, between);
            weight = max(light.z, 0) * ggx_visibility(r.nv, max(light.z, 0), alphas.x * alphas.y);
        } else { // so broad a lobe would send half its directions below the horizon: draw them by the cosine
            light = vec3(sqrt(random.x) * vec2(cos(2 * PI * random.y), sin(2 * PI * random.y)), sqrt(1 - random.x));
            between = half_vector(view, light);
            weight = anisotropic_lobe(view, light, between, alphas);
        }
        weight = weight * mix(max3(r.f0), r.f90, pow5(1 - clamp(dot(view, between), 0, 1))) + 1e-9;
        sum += vec4(environment_specular(axes * light, roughness), 1) * weight;
    })
    return mix(round_lobe, sum.rgb / sum.a, shaped);
}

vec3 environment_light(Bsdf r, Ambient ambient, float baked) {
    baked = discount_baked(ambient, baked);
    vec3 occlusion = diffuse_occlusion(ambient, baked), escaping = specular_occlusion(r, ambient, baked);
    IndirectLight facing = turn_indirect_light(ambient.indirect, r.normal);
    // Without GI, occlusion has weighted each direction by its light already, so a bent normal would count that twice.
    vec3 irradiance = apply_indirect_light(facing, environment_irradiance(r.normal + ambient.bend * float(HAS(GI))));
    vec3 diffuse = r.diffuse * irradiance * occlusion;
    if (HAS(DIFFUSE_TRANSMISSION) && r.layers.diffuse_transmission > 0)
        diffuse +=
            r.diffuse_behind * apply_indirect_light(ambient.indirect, environment_irradiance(-r.normal)) * occlusion;
    vec3 lobe = apply_indirect_light(turn_indirect_light(ambient.indirect, specular_peak(r)), lobe_radiance(r));
    // On a rough surface, light that scatters more than once has forgotten its direction (Fdez-Aguera, 2019).
    vec3 sum = r.specular_albedo * mix(lobe, irradiance, (1 - 1 / r.gain) * r.roughness * r.roughness) * escaping +
        diffuse * r.entering;
    if (HAS(SHEEN) && r.sheen_albedo > 0) { // its lobe is a broad ring near the horizon, on the viewer's side
        vec3 ring =
            apply_indirect_light(facing, environment_irradiance(mix(r.normal, reflect(-r.view, r.normal), 0.5)));
        sum = sum * under_sheen(r, r.sheen_albedo) + r.layers.sheen * ring * occlusion * min(r.sheen_albedo, 1);
    }
    if (HAS(CLEARCOAT) && r.coat > 0) {
        vec3 sky = environment_specular(coat_peak(r), r.layers.clearcoat_roughness);
        sum =
            mix(sum, apply_indirect_light(turn_indirect_light(ambient.indirect, coat_peak(r)), sky) * escaping, r.coat);
    }
    return sum;
}
