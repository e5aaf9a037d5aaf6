/* A component of one's own, and the main loop: balls bounce for a second, and the last frame is saved as balls.png. */
#include <candela/candela.h>

#include <math.h>
#include <stdio.h>

#define BALLS 7
#define FRAMES 12
#define GRAVITY 9.81
#define RADIUS 0.4

typedef struct bouncer {
    double height; /* of its centre above where it touches the floor */
} bouncer;

static void bounce(const cd_call *call) {
    const bouncer *self = call->data;
    double fall = sqrt(2 * self->height / GRAVITY); /* seconds from the top to the floor */
    double since_top = remainder(cd_world_get_time(call->world), 2 * fall);
    cd_vec3 position = cd_object_get_transform(call->world, call->object).position;
    position.y = RADIUS + self->height - GRAVITY * since_top * since_top / 2;
    cd_object_set_position(call->world, call->object, position, NULL);
}

static const cd_field bouncer_fields[] = {
    CD_FIELD(bouncer, height, CD_TYPE_DOUBLE, .min = 0.01, .max = 100, .unit = "m", .help = "How high it bounces"),
};

static const cd_component_type bouncer_type = {
    .name = "bouncer",
    .size = sizeof(bouncer),
    .fields = CD_FIELDS(bouncer_fields),
    .update = bounce,
};

/* The engine frees the assets when it ends. */
static bool build(cd_world *world, cd_error *error) {
    cd_assets *assets = cd_world_get_assets(world);
    cd_mesh_renderer ground = {.mesh = cd_mesh_create_plane(assets, BALLS + 1, 3, error)};
    cd_mesh_renderer ball = {.mesh = cd_mesh_create_sphere(assets, RADIUS, 0, error)};
    cd_object floor = cd_object_create(world, &(cd_object_desc){.name = "floor"}, error);
    bool ok =
        ground.mesh.id && ball.mesh.id && cd_component_add(world, floor, &cd_mesh_renderer_type, &ground, error).id;
    for (int i = 0; ok && i < BALLS; i++) {
        cd_material_desc paint = cd_material_defaults();
        paint.base_color = (cd_color){0.8f, 0.05f + 0.1f * i, 0.05f};
        ball.material = cd_material_create(assets, "paint", &paint, error);
        cd_object_desc desc = {.name = "ball", .position = {i - (BALLS - 1) / 2.0, 0, 0}};
        cd_object object = cd_object_create(world, &desc, error);
        ok = ball.material.id && cd_component_add(world, object, &cd_mesh_renderer_type, &ball, error).id &&
             cd_component_add(world, object, &bouncer_type, &(bouncer){.height = 0.5 + 0.25 * i}, error).id;
    }
    return ok;
}

/* On the graphics thread, while the main thread updates the next frame. */
static bool receive(void *user, const cd_picture *picture, cd_error *error) {
    int *received = user;
    return ++*received < FRAMES || cd_picture_save(picture, "balls.png", error);
}

int main(void) {
    cd_error error = {0};
    int received = 0;
    cd_matrix pose = cd_matrix_look_at((cd_vec3){0, 2.5, 6.5}, (cd_vec3){0, 1, 0}, (cd_vec3){0, 1, 0});
    cd_render_desc render = {.width = 320, .height = 180, .camera.pose = &pose, .settings.samples = 1};
    render.outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR);
    cd_loop_desc loop = {
        .frame = {.render = render, .wait_for_assets = true, .receive = receive, .user = &received},
        .frame_count = FRAMES,
        .step = 1.0 / FRAMES,
    };
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    cd_world *world = cd_world_create(engine);
    bool ok = world && build(world, &error) && cd_world_run(world, &loop, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    cd_engine_destroy(engine, NULL);
    return ok ? 0 : 1;
}
