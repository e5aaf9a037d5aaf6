/* A game in a window. Roll the ball with the arrow keys, gather the gems, and jump over the bar with Space.
 * The mouse turns the camera, and Escape ends it. */
#include <candela/candela.h>

#include <math.h>
#include <stdio.h>

#define GEMS 8
#define ARENA 6.0 /* its radius */
#define BALL 0.4  /* likewise */
#define BAR 4.0   /* from the middle to either end */
#define UP ((cd_vec3){0, 1, 0})
#define START ((cd_vec3){0, BALL, 5.2})

typedef struct player {
    cd_vec3 velocity;
    cd_object gems, bar; /* the first is their parent */
    int score, hits;
} player;

typedef struct game {
    cd_window *window;
    const player *player;
    int shown; /* the sum of the two counts that the title has */
} game;

static cd_vec3 roll(player *self, const cd_input *input, cd_vec3 at, double seconds) {
    cd_vec3 push = {input->down[CD_KEY_RIGHT] - input->down[CD_KEY_LEFT], 0,
                    input->down[CD_KEY_DOWN] - input->down[CD_KEY_UP]};
    double grip = 1 - exp(-5 * seconds);
    self->velocity.x += (4 * push.x - self->velocity.x) * grip;
    self->velocity.z += (4 * push.z - self->velocity.z) * grip;
    self->velocity.y = at.y > BALL ? self->velocity.y - 14 * seconds : input->pressed[CD_KEY_SPACE] ? 6 : 0;
    at = cd_vec3_add(at, cd_vec3_scale(self->velocity, seconds));
    double inside = fmin((ARENA - BALL) / hypot(at.x, at.z), 1);
    return (cd_vec3){at.x * inside, fmax(at.y, BALL), at.z * inside};
}

static bool touches_bar(cd_world *world, cd_object bar, cd_vec3 at) {
    cd_matrix from_bar = cd_object_get_world_matrix(world, bar), to_bar;
    cd_vec3 local = cd_matrix_invert(&from_bar, &to_bar) ? cd_matrix_transform_point(&to_bar, at) : at;
    return fabs(local.x) < BAR + BALL && hypot(local.y, local.z) < BALL + 0.15;
}

static void play(const cd_call *call) {
    player *self = call->data;
    cd_world *world = call->world;
    cd_vec3 at = cd_object_get_world_position(world, call->object);
    at = roll(self, cd_world_get_input(world), at, call->seconds);
    if (touches_bar(world, self->bar, at)) {
        at = START;
        self->hits++;
    }
    cd_object_set_position(world, call->object, at, NULL);
    cd_object first = cd_object_get_first_child(world, self->gems);
    for (cd_object gem = first; gem.id; gem = cd_object_get_next_sibling(world, gem)) {
        double distance = cd_vec3_length(cd_vec3_subtract(cd_object_get_world_position(world, gem), at));
        if (distance < 2 * BALL && cd_object_is_active(world, gem))
            self->score += cd_object_set_active(world, gem, false, NULL);
    }
}

static const cd_component_type player_type = {.name = "player", .size = sizeof(player), .update = play};

/* Where a call fails, so do those that take its result, and `error` has a reason. */
static cd_object show(cd_world *world, cd_object_desc place, cd_mesh mesh, cd_color color, cd_error *error) {
    cd_material_desc paint = cd_material_defaults();
    paint.base_color = color;
    cd_material material = cd_material_create(cd_world_get_assets(world), place.name, &paint, error);
    cd_object object = cd_object_create(world, &place, error);
    cd_component_add(world, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material}, error);
    return object;
}

static const player *build(cd_world *world, cd_error *error) {
    cd_assets *assets = cd_world_get_assets(world);
    cd_mesh sphere = cd_mesh_create_sphere(assets, BALL, 48, error);
    cd_mesh cube = cd_mesh_create_box(assets, (cd_vec3){0.4, 0.4, 0.4}, error);
    cd_mesh beam = cd_mesh_create_box(assets, (cd_vec3){2 * BAR, 0.3, 0.3}, error);
    cd_object_desc floor = {"floor", .scale = {ARENA / BALL, 0.01, ARENA / BALL}};
    show(world, floor, sphere, (cd_color){0.07f, 0.12f, 0.18f}, error);

    player rules = {.gems = cd_object_create(world, &(cd_object_desc){"gems"}, error)};
    rules.bar = show(world, (cd_object_desc){"bar", .position.y = 0.3}, beam, (cd_color){0.8f, 0.04f, 0.03f}, error);
    cd_component_add(world, rules.bar, &cd_spinner_type, &(cd_spinner){UP, 0.7}, error);
    for (int i = 0; i < GEMS; i++) {
        double angle = 2 * CD_PI * i / GEMS + 0.4, radius = i % 2 ? 2.5 : 5.2;
        cd_object_desc place = {"gem",
                                rules.gems,
                                {radius * sin(angle), 0.5, radius * cos(angle)},
                                cd_quat_from_axis_angle((cd_vec3){1, 0, 1}, 0.95)};
        cd_component_add(world, show(world, place, cube, (cd_color){1, 0.65f, 0.05f}, error), &cd_spinner_type, NULL,
                         error);
    }

    cd_object sun = cd_object_create(world, &(cd_object_desc){"sun", .position = {2, 5, 3}}, error);
    cd_object_look_at(world, sun, (cd_vec3){0}, UP, error);
    cd_component_add(world, sun, &cd_light_type, &(cd_light){CD_LIGHT_DIRECTIONAL, {1, 0.95f, 0.9f}, 2}, error);
    cd_object camera = cd_object_create(world, &(cd_object_desc){"camera", .position = {0, 9, 11}}, error);
    cd_component_add(world, camera, &cd_camera_type, NULL, error);
    cd_component_add(world, camera, &cd_orbit_camera_type, NULL, error);

    cd_object ball = show(world, (cd_object_desc){"ball", .position = START}, sphere, (cd_color){1, 1, 1}, error);
    cd_component component = cd_component_add(world, ball, &player_type, &rules, error);
    return error->code == CD_OK ? cd_component_get_data(world, component) : NULL;
}

static bool keep_score(void *user, cd_world *world, uint64_t frame, cd_render_desc *render) {
    (void)render;
    game *self = user;
    int score = self->player->score, hits = self->player->hits;
    if (frame == 0 || self->shown != score + hits) {
        char title[80];
        snprintf(title, sizeof title, "%s%d of %d gems, %d hits", score == GEMS ? "You win! " : "", score, GEMS, hits);
        cd_window_set_title(self->window, title);
        self->shown = score + hits;
    }
    return !cd_world_get_input(world)->pressed[CD_KEY_ESCAPE];
}

int main(void) {
    cd_error error = {0};
    game self = {cd_window_create(&(cd_window_desc){"Gems", 800, 450}, &error)};
    cd_engine *engine = self.window ? cd_engine_create(&(cd_engine_desc){.window = self.window}, &error) : NULL;
    cd_world *world = cd_world_create(engine);
    self.player = world ? build(world, &error) : NULL;

    cd_loop_desc loop = {.frame = {.wait_for_assets = true, .user = &self}, .logic = keep_score};
    loop.frame.render.settings =
        (cd_render_settings){.samples = 1, .exposure = 1, .effects = CD_OFF, .shadows = CD_SHADOWS_PCF};
    bool ok = self.player && cd_world_run(world, &loop, &error);
    ok = cd_engine_destroy(engine, ok ? &error : NULL) && ok;
    cd_window_destroy(self.window);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? 0 : 1;
}
