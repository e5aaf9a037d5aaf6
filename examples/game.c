/* A third-person game: gather the gems, and click on the torches to light them. W, A, S and D or a gamepad walk, Space
 * jumps, the right button turns the camera, and Escape opens the menu. `game FILE` plays a saved game or a level. */
#include <candela/candela.h>
#include <candela/ui.h>

#include <math.h>
#include <stdio.h>

#define SAVED "saved.scene.json"
#define UP ((cd_vec3){0, 1, 0})
#define MAP_METRES 30.0

typedef struct hero {
    double yaw, pitch, rise, stride; /* the first two are the camera's */
    int32_t gems;
} hero;

typedef struct game {
    cd_window *window;
    cd_ui *ui;
    cd_world *world;
    cd_object hero;
    cd_mesh cube, ball;
    cd_material stone, glow;
    cd_texture map;
    bool paused, reloads, plain;
    cd_error error; /* the calls that take a failed one's result fail too, so it is checked once a frame */
} game;

static void walk(const cd_call *call) {
    hero *self = call->data;
    const cd_input *in = cd_world_get_input(call->world);
    cd_component feet = cd_component_get(call->world, call->object, &cd_character_type);
    const cd_character *met = cd_component_get_data(call->world, feet);
    cd_vec3 way = {in->down['D'] - in->down['A'] + (double)in->gamepads[0].left_x, 0,
                   in->down['S'] - in->down['W'] + (double)in->gamepads[0].left_y};
    way =
        cd_quat_rotate(cd_quat_from_axis_angle(UP, self->yaw), cd_vec3_scale(way, 4.5 / fmax(cd_vec3_length(way), 1)));
    bool jumps = in->pressed[CD_KEY_SPACE] || in->gamepads[0].pressed[CD_BUTTON_A];
    self->rise = met && met->grounded ? (jumps ? 6 : -1) : self->rise - 16 * call->seconds;
    cd_character_move(call->world, feet, cd_vec3_scale((cd_vec3){way.x, self->rise, way.z}, call->seconds), NULL);
    self->stride = cd_vec3_length(way) > 0 ? self->stride + 12 * call->seconds : 0;
    cd_quat facing = cd_object_get_transform(call->world, call->object).rotation;
    cd_quat wanted = self->stride > 0 ? cd_quat_from_axis_angle(UP, atan2(-way.x, -way.z)) : facing;
    cd_object_set_rotation(call->world, call->object, cd_quat_slerp(facing, wanted, 0.2), NULL);
    for (int side = -1; side <= 1; side += 2)
        cd_object_set_position(call->world, cd_object_find(call->world, call->object, side < 0 ? "left" : "right"),
                               (cd_vec3){0.15 * side, 0.08, 0.25 * side * sin(self->stride)}, NULL);
}

static void gather(const cd_call *call) {
    ((hero *)call->data)->gems += cd_object_destroy(call->world, call->other, NULL);
}

/* The camera comes closer where a wall would hide the hero. */
static void follow(const cd_call *call) {
    hero *self = call->data;
    const cd_input *in = cd_world_get_input(call->world);
    double drag = in->down[CD_KEY_MOUSE_RIGHT] ? 0.005 : 0, stick = 2.5 * call->seconds;
    self->yaw -= drag * in->moved_x + stick * in->gamepads[0].right_x;
    self->pitch = fmin(fmax(self->pitch + drag * in->moved_y + stick * in->gamepads[0].right_y, -0.3), 1.3);
    cd_vec3 head = cd_vec3_add(cd_object_get_world_position(call->world, call->object), (cd_vec3){0, 1.6, 0});
    cd_ray back = {head, {sin(self->yaw) * cos(self->pitch), sin(self->pitch), cos(self->yaw) * cos(self->pitch)}};
    cd_cast_hit wall = {0};
    cd_world_sweep_sphere(call->world, back, 0.2, &(cd_cast_filter){5.5, .ignore = call->object}, &wall, NULL);
    cd_vec3 eye = cd_vec3_add(head, cd_vec3_scale(back.direction, wall.object.id ? fmax(wall.distance, 0.1) : 5.5));
    cd_matrix pose = cd_matrix_look_at(eye, head, UP);
    cd_object_set_world_matrix(call->world, cd_world_get_main_camera(call->world), &pose, NULL);
}

static const cd_field hero_fields[] = {CD_FIELD(hero, yaw, CD_TYPE_DOUBLE), CD_FIELD(hero, pitch, CD_TYPE_DOUBLE),
                                       CD_FIELD(hero, gems, CD_TYPE_INT)};
static const cd_component_type hero_type = {
    "hero",
    .size = sizeof(hero),
    .fields = CD_FIELDS(hero_fields),
    .late_update = follow,
    .fixed_update = walk,
    .trigger_enter = gather,
};

static cd_object add(game *g, cd_object_desc place, const cd_component_type *type, const void *data) {
    cd_object object = cd_object_create(g->world, &place, &g->error);
    cd_component_add(g->world, object, type, data, &g->error);
    return object;
}

/* Every shape shares one of two meshes and two materials, and has its own tint. */
static cd_object show(game *g, cd_object_desc place, cd_mesh mesh, cd_material material, cd_color color) {
    cd_object object = add(g, place, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material});
    cd_component_add(g->world, object, &cd_tint_type, &(cd_tint){color}, &g->error);
    return object;
}

static double scatter(double x, double z) { /* from 0 to 1, as if at random */
    return fmod(fabs(sin(12.9898 * x + 78.233 * z)) * 43758.5453, 1);
}

static void add_block(game *g, cd_vec3 at, cd_vec3 size) {
    float shade = 0.3F + 0.22F * (float)scatter(at.x + at.y, at.z);
    float moss = (float)scatter(at.z, at.x) / (3 + 6 * (float)fabs(at.y));
    cd_quat turn = cd_quat_from_axis_angle(UP, 0.05 * (scatter(at.y, at.x + at.z) - 0.5));
    show(g, (cd_object_desc){"block", CD_NO_OBJECT, at, turn, size}, g->cube, g->stone,
         (cd_color){shade * (1 - moss), shade * 0.9F, shade * (0.78F - moss)});
}

static void add_torch(game *g, cd_vec3 at, bool burns) {
    static const cd_color embers[] = {{9, 4.5F, 1}, {7, 1.6F, 0.15F}, {1.5F, 0.1F, 0}};
    cd_object torch = cd_object_create(g->world, &(cd_object_desc){"torch", .position = at}, &g->error);
    show(g, (cd_object_desc){"post", torch, {0, 0.7, 0}, .scale = {0.14, 1.4, 0.14}}, g->cube, g->stone,
         (cd_color){0.1F, 0.06F, 0.03F});
    show(g, (cd_object_desc){"bowl", torch, {0, 1.4, 0}, .scale = {0.55, 0.26, 0.55}}, g->ball, g->stone,
         (cd_color){0.15F, 0.1F, 0.06F});
    cd_object fire =
        add(g, (cd_object_desc){"fire", torch, {0, 1.55, 0}, .inactive = !burns}, &cd_particles_type,
            &(cd_particles){120, .prewarm = true, .shape = CD_EMITTER_DISC, .extent = {0.3, 0, 0.3}, .speed = 0.9F,
                            .lifetime = 0.7F, .variation = 0.6F, .turbulence = 0.06F, .color = {0.2F, 0.2F, 0.2F},
                            .size = 0.22F, .color_over_life = {embers, 3}, .size_over_life = {(float[]){1, 0.2F}, 2}});
    add(g, (cd_object_desc){"sparks", fire}, &cd_particles_type,
        &(cd_particles){25, .prewarm = true, .speed = 1.8F, .spread = 0.5F, .lifetime = 1.8F, .variation = 0.6F,
                        .drag = 1, .wind = {0.3, 0.4, 0}, .turbulence = 0.25F, .size = 0.025F,
                        .color_over_life = {embers, 3}, .stretch = 0.04F});
    add(g, (cd_object_desc){"light", fire, {0, 0.35, 0}}, &cd_light_type,
        &(cd_light){CD_LIGHT_POINT, {1, 0.42F, 0.12F}, 9, .range = 8});
}

static void build_ruin(game *g) {
    for (int x = -8; x <= 8; x++)
        for (int z = -8; z <= 8; z++) {
            bool is_wall = x * x == 64 || z * z == 64, is_column = x * x == 9 && z % 2 == 0;
            int courses = is_wall ? 3 + (int)(6 * scatter(x / 2.0, z)) : is_column ? 6 : 0;
            add_block(g, (cd_vec3){1.6 * x, 0.03 * scatter(x, z) - 0.5, 1.6 * z}, (cd_vec3){1.56, 1, 1.56});
            for (int y = 0; y < courses; y++) {
                double side = is_wall ? 1.58 : y == 0 || y == 5 ? 1.1 : 0.8;
                add_block(g, (cd_vec3){1.6 * x, 0.4 + 0.8 * y, 1.6 * z}, (cd_vec3){side, 0.8, side});
            }
            if (is_column && !is_wall && x > 0 && z < 4)
                add_block(g, (cd_vec3){0, 5.05, 1.6 * z}, (cd_vec3){10.8, 0.5, 0.8});
        }
    for (int step = 0; step < 4; step++)
        add_block(g, (cd_vec3){0, 0.1 + 0.2 * step, -7}, (cd_vec3){7 - 1.2 * step, 0.2, 7 - 1.2 * step});
    for (int i = 0; i < 6; i++) {
        add_torch(g, (cd_vec3){i % 2 ? 3.2 : -3.2, 0, 4.8 - 3.2 * (i - i % 2) / 1.5}, i % 5 != 0);
        cd_vec3 at = {i < 2 ? 0 : i % 2 ? 9 : -9, i == 1 ? 1.7 : 0.9, i == 0 ? 2 : i == 1 || i > 3 ? -7 : 6};
        cd_object gem = add(g, (cd_object_desc){"gem", .position = at}, &cd_trigger_type, NULL);
        cd_component_add(g->world, gem, &cd_spinner_type, NULL, &g->error);
        cd_object_desc cut = {"cut", gem, .rotation = {0.325, 0, 0.325, 0.888}, .scale = {0.3, 0.3, 0.3}};
        show(g, cut, g->cube, g->glow, (cd_color){0.1F, 0.9F, 0.8F});
    }
    cd_object sun = add(g, (cd_object_desc){"sun", .position = {-6, 4.2, -9}}, &cd_light_type,
                        &(cd_light){CD_LIGHT_DIRECTIONAL, {1, 0.72F, 0.45F}, 5});
    cd_object_look_at(g->world, sun, (cd_vec3){0}, UP, &g->error);
    add(g, (cd_object_desc){"sky"}, &cd_sky_light_type, &(cd_sky_light){.color = {0.1F, 0.16F, 0.3F}, 1});
    add(g, (cd_object_desc){"fog"}, &cd_fog_type,
        &(cd_fog){{0.04F, 0.06F, 0.1F}, 0.016F, 0.15F, .volumetric = true, .anisotropy = 0.5F});
}

static void add_hero(game *g) {
    static const struct {
        cd_object_desc place;
        cd_color color;
    } parts[] = {{{"cloak", .position = {0, 0.62, 0}, .scale = {0.68, 0.95, 0.6}}, {0.6F, 0.04F, 0.03F}},
                 {{"head", .position = {0, 1.22, -0.03}, .scale = {0.44, 0.44, 0.44}}, {0.8F, 0.55F, 0.4F}},
                 {{"hat", .position = {0, 1.4, 0}, .scale = {0.8, 0.09, 0.8}}, {0.65F, 0.5F, 0.2F}},
                 {{"crown", .position = {0, 1.44, 0}, .scale = {0.4, 0.3, 0.4}}, {0.65F, 0.5F, 0.2F}},
                 {{"pack", .position = {0, 0.8, 0.28}, .scale = {0.42, 0.46, 0.3}}, {0.25F, 0.13F, 0.06F}},
                 {{"left", .scale = {0.18, 0.18, 0.3}}, {0.08F, 0.05F, 0.03F}},
                 {{"right", .scale = {0.18, 0.18, 0.3}}, {0.08F, 0.05F, 0.03F}}};
    g->hero = add(g, (cd_object_desc){"hero", .position = {0, 0.1, 6}}, &hero_type, &(hero){.pitch = 0.15});
    cd_component_add(g->world, g->hero, &cd_character_type, &(cd_character){.height = 1.6}, &g->error);
    cd_component_add(g->world, g->hero, &cd_interpolator_type, NULL, &g->error);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        cd_object_desc place = parts[i].place;
        place.parent = g->hero;
        show(g, place, g->ball, g->stone, parts[i].color);
    }
}

static bool open_level(game *g, cd_engine *engine, const char *path) {
    cd_world_destroy(g->world);
    g->world = cd_world_create(engine);
    if (!cd_world_register_type(g->world, &hero_type, &g->error) || (path && !cd_world_load(g->world, path, &g->error)))
        return false;
    if (!path)
        build_ruin(g);
    g->hero = cd_object_find(g->world, CD_NO_OBJECT, "hero");
    if (!cd_component_get(g->world, g->hero, &hero_type).id)
        add_hero(g);
    cd_object camera = add(g, (cd_object_desc){"camera"}, &cd_camera_type, &(cd_camera){.fov = 0.95});
    cd_object above = add(
        g, (cd_object_desc){"map", .position = {0, 4.7, 0}, cd_quat_from_axis_angle((cd_vec3){1, 0, 0}, -CD_PI / 2)},
        &cd_camera_type, &(cd_camera){CD_PROJECTION_ORTHOGRAPHIC, .height = MAP_METRES, .target = g->map});
    cd_component_add(g->world, above, &cd_render_settings_type,
                     &(cd_render_settings){.exposure = 1, .effects = CD_OFF, .shadows = CD_SHADOWS_OFF}, &g->error);
    cd_object_set_saved(g->world, camera, false, &g->error);
    cd_object_set_saved(g->world, above, false, &g->error);
    return cd_world_set_main_camera(g->world, camera, &g->error) && g->error.code == CD_OK;
}

/* Marks the torch under the pointer, if it is within 5 m, and lights it at a click. */
static void pick(game *g, const cd_input *in, const cd_render_desc *render) {
    cd_view view;
    cd_cast_hit hit = {0};
    if (!g->paused && cd_world_get_view(g->world, &render->camera, render->width, render->height, &view, &g->error))
        cd_world_sweep_sphere(g->world, cd_view_get_ray(&view, in->x, in->y), 0.1, &(cd_cast_filter){.ignore = g->hero},
                              &hit, &g->error);
    cd_object torch = cd_object_get_parent(g->world, hit.object);
    cd_object fire = torch.id ? cd_object_find(g->world, torch, "fire") : torch;
    double away = cd_vec3_length(cd_vec3_subtract(hit.point, cd_object_get_world_position(g->world, g->hero)));
    if (!fire.id || away > 5 || cd_object_is_active(g->world, fire))
        return;
    cd_debug_box(g->world, cd_object_get_bounds(g->world, torch), NULL, &(cd_debug_style){0xffd080ff});
    cd_object_set_active(g->world, fire, in->pressed[CD_KEY_MOUSE_LEFT], &g->error);
}

static void draw_hud(game *g, cd_world *world, const cd_render_desc *render) {
    float scale = (float)cd_world_get_overlay_scale(world), side = fminf(160, (float)render->height / scale / 3);
    const hero *self = cd_component_get_data(world, cd_component_get(world, g->hero, &hero_type));
    size_t left = cd_component_find_all(world, CD_NO_OBJECT,
                                        &(cd_query){&cd_trigger_type, .search = CD_SEARCH_CHILDREN}, NULL, 0);
    char score[64];
    snprintf(score, sizeof score, left ? "%d of %zu gems" : "All %d gems!", self->gems, self->gems + left);
    cd_draw_rect(world, (cd_rect){16, 16, 168, 40}, 20, 0x000000a0);
    cd_draw_rect(world, (cd_rect){30, 28, 16, 16}, 5, 0x60f0e0ff);
    cd_draw_text(world, 56, 23, score, &(cd_text_style){20});
    if (g->window)
        cd_window_set_title(g->window, g->paused ? "Paused" : score);
    cd_rect map = {(float)render->width / scale - side - 16, 16, side, side};
    cd_vec3 at = cd_vec3_scale(cd_object_get_world_position(world, g->hero), side / MAP_METRES);
    cd_draw_image(world, map, g->map, NULL, 0xffffffe0);
    cd_draw_outline(world, map, 0, 2, 0xffffffa0);
    cd_rect dot = {map.x + side / 2 + (float)at.x - 4, map.y + side / 2 + (float)at.z - 4, 8, 8};
    cd_draw_rect(world, dot, 4, 0xff4030ff);
}

/* False to quit. */
static bool show_menu(game *g, cd_render_desc *render) {
    cd_ui_begin_panel(g->ui, &(cd_ui_panel){"Paused", CD_UI_ANCHOR_CENTER});
    g->paused = !cd_ui_button(g->ui, "Resume");
    if (cd_ui_button(g->ui, "Save"))
        g->paused = !cd_world_save(g->world, SAVED, &g->error);
    FILE *saved = cd_ui_button(g->ui, "Load") ? fopen(SAVED, "r") : NULL;
    g->reloads = saved && fclose(saved) == 0;
    bool quits = cd_ui_button(g->ui, "Quit"), fills = g->window && cd_window_is_fullscreen(g->window);
    cd_ui_slider(g->ui, "Render scale", &render->settings.render_scale, 0.25F, 1);
    cd_ui_checkbox(g->ui, "Plain light", &g->plain);
    if (g->window && cd_ui_checkbox(g->ui, "Full screen", &fills))
        cd_window_set_fullscreen(g->window, fills);
    cd_ui_end_panel(g->ui);
    return !quits && !g->reloads;
}

static bool run_frame(void *user, cd_world *world, uint64_t frame, cd_render_desc *render) {
    game *g = user;
    const cd_input *in = cd_world_get_input(world);
    g->paused = frame > 0 && g->paused != (in->pressed[CD_KEY_ESCAPE] || in->gamepads[0].pressed[CD_BUTTON_START]);
    cd_world_set_time_scale(world, !g->paused, &g->error);
    pick(g, in, render);
    draw_hud(g, world, render);
    cd_ui_begin(g->ui, world, render->width, render->height);
    bool goes_on = !g->paused || show_menu(g, render);
    render->settings.effects = g->plain ? CD_OFF : CD_ON;
    return cd_ui_end(g->ui, &g->error) && goes_on && g->error.code == CD_OK;
}

static bool start(game *g, cd_engine *engine, const char *path) {
    cd_assets *assets = cd_engine_get_assets(engine);
    cd_material_desc paint = cd_material_defaults();
    paint.metallic = 0;
    paint.roughness = 0.7F;
    g->stone = cd_material_create(assets, "stone", &paint, &g->error);
    paint.emissive = (cd_color){0.05F, 1.1F, 0.9F};
    g->glow = cd_material_create(assets, "glow", &paint, &g->error);
    g->cube = cd_mesh_create_box(assets, (cd_vec3){1, 1, 1}, &g->error);
    g->ball = cd_mesh_create_sphere(assets, 0.5, 24, &g->error);
    g->map = cd_texture_create_target(assets, &(cd_target_desc){"map", 192, 192}, &g->error);
    g->ui = cd_ui_create(engine, &(cd_ui_desc){g->window}, &g->error);
    return open_level(g, engine, path);
}

int main(int argc, char **argv) {
    game g = {0};
    g.window = cd_window_create(&(cd_window_desc){"Ruin", 960, 540}, &g.error);
    cd_engine *engine = g.window ? cd_engine_create(&(cd_engine_desc){.window = g.window}, &g.error) : NULL;
    const cd_device_info *device = engine ? cd_engine_open_device(engine, &g.error) : NULL;
    g.plain = device && device->kind == CD_DEVICE_CPU;
    cd_loop_desc loop = {{.wait_for_assets = true, .user = &g}, .logic = run_frame};
    loop.frame.render.settings = (cd_render_settings){
        .exposure = 1.3F, .samples = 1, .shadows = CD_SHADOWS_PCF, .bloom = CD_ON, .render_scale = g.plain ? 0.33F : 1};
    bool ok = device && start(&g, engine, argc > 1 ? argv[1] : NULL);
    for (; ok && cd_world_run(g.world, &loop, &g.error) && g.reloads; g.reloads = false)
        ok = open_level(&g, engine, SAVED);
    cd_ui_destroy(g.ui);
    cd_engine_destroy(engine, g.error.code == CD_OK ? &g.error : NULL);
    cd_window_destroy(g.window);
    if (g.error.code != CD_OK)
        fprintf(stderr, "%s\n", g.error.message);
    return g.error.code != CD_OK;
}
