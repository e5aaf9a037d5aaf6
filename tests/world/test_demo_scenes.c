#include "world/fixture.h"

static cd_object find(const char *name) {
    return cd_object_find(test_world, CD_NO_OBJECT, name);
}

static cd_material_desc get_material(cd_object object) {
    const cd_query query = {&cd_mesh_renderer_type, .search = CD_SEARCH_CHILDREN};
    const cd_mesh_renderer *renderer = cd_component_get_data(test_world, cd_component_find(test_world, object, &query));
    cd_material_desc desc;
    must(cd_material_get(test_assets, renderer->material, &desc, &test_error));
    return desc;
}

static double get_hue(cd_color c) {
    double most = fmaxf(c.r, fmaxf(c.g, c.b)), chroma = most - fminf(c.r, fminf(c.g, c.b));
    return (most == c.r ? (c.g - c.b) / chroma : most == c.g ? 2 + (c.b - c.r) / chroma : 4 + (c.r - c.g) / chroma) / 6;
}

static void expect_ring(uint32_t count, float intensity, cd_falloff falloff) {
    static cd_component found[10000];
    const cd_query query = {&cd_light_type, .search = CD_SEARCH_CHILDREN};
    assert_int_equal(cd_component_find_all(test_world, CD_NO_OBJECT, &query, found, CD_COUNT_OF(found)), count);
    for (uint32_t i = 0; i < count; i++) {
        const cd_light *light = cd_component_get_data(test_world, found[i]);
        double angle = 2 * CD_PI * i / count, radius = 8 + 2 * (i % 4);
        assert_near(cd_object_get_world_position(test_world, cd_component_get_object(test_world, found[i])),
                    radius * cos(angle), 2 + 1.8 * (i % 3), radius * sin(angle), 1e-9);
        assert_true(light->kind == CD_LIGHT_POINT && light->intensity == intensity && light->falloff == falloff);
        assert_double_equal(remainder(get_hue(light->color) - i * (1 + sqrt(5)) / 2, 1), 0, 1e-5);
    }
}

static cd_light_ring *load_ring(void) {
    must(cd_world_load(test_world, "builtin:lights", &test_error));
    return cd_component_get_data(test_world, cd_component_get(test_world, find("lights"), &cd_light_ring_type));
}

static void the_ring_follows_its_fields(void **state) {
    (void)state;
    cd_light_ring *ring = load_ring();
    expect_ring(32, ring->intensity, CD_FALLOFF_CLASSIC);
    static const uint32_t counts[] = {1, 10000, 7};
    for (size_t i = 0; i < CD_COUNT_OF(counts); i++) {
        ring->count = counts[i];
        ring->intensity = 8;
        ring->falloff = CD_FALLOFF_PHYSICAL;
        must(cd_world_update(test_world, 0, &test_error));
        expect_ring(counts[i], 8, CD_FALLOFF_PHYSICAL);
    }
    ring->count = 10001;
    must(cd_world_update(test_world, 0, &test_error));
    expect_ring(7, 8, CD_FALLOFF_PHYSICAL);
    assert_non_null(strstr(test_warnings, "count"));
}

static void a_switch_changes_the_maps_for_constants(void **state) {
    (void)state;
    cd_light_ring *ring = load_ring();
    cd_material_desc desc = get_material(find("knot"));
    assert_true(desc.maps[CD_MAP_BASE_COLOR].texture.id && desc.maps[CD_MAP_METALLIC_ROUGHNESS].texture.id &&
                desc.maps[CD_MAP_OCCLUSION].texture.id);
    ring->maps = false;
    ring->metallic = 0.5f;
    ring->roughness = 0.75f;
    ring->occlusion = 0.25f;
    must(cd_world_update(test_world, 0, &test_error));
    desc = get_material(find("knot"));
    assert_false(desc.maps[CD_MAP_BASE_COLOR].texture.id || desc.maps[CD_MAP_METALLIC_ROUGHNESS].texture.id);
    assert_true(desc.metallic == 0.5f && desc.roughness == 0.75f);
    const cd_pixels *map = cd_asset_get_content(test_assets, desc.maps[CD_MAP_OCCLUSION].texture.id, CD_TYPE_TEXTURE);
    assert_double_equal(1 + desc.occlusion_strength * (*(const uint8_t *)map->data / 255.0 - 1), 0.25, 1e-6);
    cd_shared_release(map);
}

static void the_showcase_has_a_glass_ball_a_sun_and_five_panes(void **state) {
    (void)state;
    must(cd_world_load(test_world, "builtin:showcase", &test_error));
    cd_material_desc glass = get_material(find("glass ball"));
    assert_true(glass.transmission == 1 && glass.thickness > 0);
    const cd_light *sun = cd_component_get_data(test_world, cd_component_get(test_world, find("sun"), &cd_light_type));
    assert_true(sun->kind == CD_LIGHT_DIRECTIONAL && sun->size > 0);
    int count = 0;
    for (cd_object pane = cd_object_get_first_child(test_world, find("panes")); pane.id;
         pane = cd_object_get_next_sibling(test_world, pane))
        count += get_material(pane).alpha_mode == CD_ALPHA_BLEND;
    assert_int_equal(count, 5);
}

static void the_room_has_a_mirror_a_glowing_panel_and_a_sky(void **state) {
    (void)state;
    must(cd_world_load(test_world, "builtin:room", &test_error));
    cd_material_desc mirror = get_material(find("mirror")), panel = get_material(find("panel"));
    assert_true(mirror.metallic == 1 && mirror.roughness == 0);
    assert_true(panel.emissive.r * panel.emissive_strength > 1);
    assert_true(cd_component_get(test_world, find("sky"), &cd_sky_light_type).id);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(the_ring_follows_its_fields),
        world_test(a_switch_changes_the_maps_for_constants),
        world_test(the_showcase_has_a_glass_ball_a_sun_and_five_panes),
        world_test(the_room_has_a_mirror_a_glowing_panel_and_a_sky),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
