/* The component that drives builtin:lights. Its lights are ordinary objects, so scene files hold them like any other.
 */
#include "asset/store/store.h"
#include "base/error.h"
#include "base/lookup.h"
#include "world/demo_scenes/demo.h"

#include <math.h>
#include <stdio.h>

#define GOLDEN_RATIO 1.6180339887498949
#define SATURATION 0.9

static float get_channel(double hue, double sixths) {
    double k = fmod(sixths + 6 * hue, 6);
    return (float)(1 - SATURATION * fmax(fmin(fmin(k, 4 - k), 1), 0));
}

static cd_color get_color(uint32_t index) {
    double hue = fmod(index * GOLDEN_RATIO, 1);
    return (cd_color){get_channel(hue, 5), get_channel(hue, 3), get_channel(hue, 1)};
}

static cd_object add_light(cd_demo *s, const cd_light_ring *ring, uint32_t index) {
    char name[32];
    snprintf(name, sizeof name, "light %u", index);
    cd_object bulb_object = cd_demo_add_object(s, ring->lamps, name, (cd_vec3){0});
    cd_demo_add(s, bulb_object, &cd_light_type, &(cd_light){CD_LIGHT_POINT, get_color(index), .size = 0.2f});
    if (ring->bulb.id)
        cd_demo_show_bulb(s, bulb_object, ring->bulb, get_color(index));
    return bulb_object;
}

static cd_vec3 get_place(const cd_light_ring *ring, uint32_t index) {
    double angle = CD_TURN * index / ring->count, radius = 8 + 2 * (index % 4);
    return (cd_vec3){radius * cos(angle), 2 + 1.8 * (index % 3), radius * sin(angle)};
}

static void set_light(cd_demo *s, const cd_light_ring *ring, cd_object bulb_object, uint32_t index) {
    cd_object_set_position(s->world, bulb_object, get_place(ring, index), cd_demo_get_error(s));
    cd_component component = cd_component_get(s->world, bulb_object, &cd_light_type);
    cd_light *light = cd_component_get_data(s->world, component);
    if (!light)
        return;
    light->intensity = ring->intensity;
    light->falloff = ring->falloff;
    light->range = ring->range;
    cd_component_commit(s->world, component, cd_demo_get_error(s));
}

static void arrange_lights(cd_demo *s, const cd_light_ring *ring) {
    cd_object next = cd_object_get_first_child(s->world, ring->lamps);
    for (uint32_t i = 0; (i < ring->count || next.id) && cd_demo_get_error(s); i++) {
        cd_object bulb_object = next.id ? next : add_light(s, ring, i);
        next = cd_object_get_next_sibling(s->world, bulb_object);
        if (i < ring->count)
            set_light(s, ring, bulb_object, i);
        else
            cd_object_destroy(s->world, bulb_object, cd_demo_get_error(s));
    }
}

static cd_vec3 paint_black(double u, double v) {
    (void)u, (void)v;
    return (cd_vec3){0};
}

/* A material has no constant for occlusion, so a black occlusion map of adjustable strength acts as one. */
static cd_material make_plain(cd_demo *s, const cd_light_ring *ring) {
    cd_material_desc plain = cd_demo_describe(ring->base_color, ring->metallic, ring->roughness);
    plain.maps[CD_MAP_OCCLUSION] = cd_demo_make_map(s, "black", paint_black, 1, 1);
    plain.occlusion_strength = 1 - ring->occlusion;
    return cd_demo_make_material(s, "constants", &plain);
}

static void dress_model(cd_demo *s, const cd_light_ring *ring) {
    cd_component component = cd_component_get(s->world, ring->model, &cd_mesh_renderer_type);
    cd_mesh_renderer *renderer = cd_component_get_data(s->world, component);
    if (!renderer)
        return;
    renderer->material = ring->maps ? ring->mapped : make_plain(s, ring);
    cd_component_commit(s->world, component, cd_demo_get_error(s));
}

static uint64_t digest(const cd_light_ring *ring) {
    uint64_t hash = CD_HASH_START;
    cd_fields fields = cd_light_ring_type.fields;
    for (uint32_t i = 0; i < fields.count; i++)
        hash = cd_hash_bytes(hash, (const char *)ring + fields.items[i].offset, fields.items[i].size);
    return hash;
}

static void apply(const cd_call *call) {
    cd_light_ring *ring = call->data;
    if (ring->applied == digest(ring))
        return;
    cd_demo s = {call->world};
    if (cd_component_commit(s.world, call->component, &s.error)) {
        if (!cd_object_exists(s.world, ring->lamps))
            ring->lamps = cd_demo_add_object(&s, call->object, "lamps", (cd_vec3){0});
        arrange_lights(&s, ring);
        dress_model(&s, ring);
    }
    ring->applied = digest(ring);
    if (!cd_demo_finish(&s))
        cd_log(cd_assets_get_logger(cd_world_get_assets(s.world)), CD_LOG_WARNING, "%s", s.error.message);
}

/* Whether any light is as these fields would set it. The first stands in the same place for every count. */
static bool has_been_arranged(const cd_world *world, const cd_light_ring *ring) {
    cd_object lamp =
        cd_object_exists(world, ring->lamps) ? cd_object_get_first_child(world, ring->lamps) : CD_NO_OBJECT;
    for (uint32_t i = 0; lamp.id && i < ring->count; i++) {
        const cd_light *light = cd_component_get_data(world, cd_component_get(world, lamp, &cd_light_type));
        cd_vec3 away = cd_vec3_subtract(cd_object_get_transform(world, lamp).position, get_place(ring, i));
        lamp = cd_object_get_next_sibling(world, lamp);
        if ((i > 0 || (ring->count == 1 && !lamp.id)) && light && cd_vec3_length(away) < 1e-9 &&
            light->intensity == ring->intensity && light->falloff == ring->falloff && light->range == ring->range)
            return true;
    }
    return false;
}

/* A ring that is loaded or copied with its lights leaves them alone, so that edits to them last. */
static void wake(const cd_call *call) {
    cd_light_ring *ring = call->data;
    if (ring->applied || !has_been_arranged(call->world, ring)) {
        apply(call);
        return;
    }
    cd_demo s = {call->world};
    dress_model(&s, ring);
    ring->applied = digest(ring);
    cd_demo_finish(&s);
}

static const cd_light_ring defaults = {
    .count = 32,
    .intensity = 2,
    .falloff = CD_FALLOFF_CLASSIC,
    .range = 18,
    .maps = true,
    .base_color = {0.8f, 0.8f, 0.8f},
    .roughness = 0.3f,
    .occlusion = 1,
};
static const char *const falloffs[] = {"physical", "classic", NULL};
#define RING(...) CD_FIELD(cd_light_ring, __VA_ARGS__)
static const cd_field fields[] = {
    RING(count, CD_TYPE_UINT, .min = 1, .max = 10000, .help = "The number of lights in the ring"),
    RING(intensity, CD_TYPE_FLOAT, .min = 0.1, .max = 8, .unit = "cd", .help = "The intensity of each light"),
    RING(falloff, CD_TYPE_ENUM, .choices = falloffs, .help = "How each light weakens with distance"),
    RING(range, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m",
         .help = "The distance at which each light has faded to zero. 0 sets no limit"),
    RING(maps, CD_TYPE_BOOL, .help = "Gives the model its textured material, in place of the constant values below"),
    RING(base_color, CD_TYPE_COLOR, .max = 1, .help = "The model's base colour, while its maps are off"),
    RING(metallic, CD_TYPE_FLOAT, .max = 1, .help = "How metallic the model is, while its maps are off"),
    RING(roughness, CD_TYPE_FLOAT, .max = 1, .help = "The model's roughness, while its maps are off"),
    RING(occlusion, CD_TYPE_FLOAT, .max = 1,
         .help = "The fraction of the sky's light that reaches the model, while its maps are off"),
    RING(lamps, CD_TYPE_OBJECT, .help = "The object whose children are the ring's lights"),
    RING(bulb, CD_TYPE_MESH, .help = "The mesh that is shown at each light"),
    RING(model, CD_TYPE_OBJECT, .help = "The object whose material the ring sets"),
    RING(mapped, CD_TYPE_MATERIAL, .help = "The textured material that the model has while its maps are on"),
};

const cd_component_type cd_light_ring_type = {
    .name = "light_ring",
    .size = sizeof(cd_light_ring),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
    .awake = wake,
    .update = apply,
};

cd_light_ring cd_light_ring_defaults(void) {
    return defaults;
}
