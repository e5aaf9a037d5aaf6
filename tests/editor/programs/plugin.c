/* Two builds of one plugin. The second has lost `count`, gained `glow`, and changed the order and types of the rest. */
#include <candela/candela.h>

typedef struct mover {
#if BUILD == 1
    float speed;
    int32_t count, mood;
    char label[16];
    cd_object target;
    cd_component partner;
    cd_material paint;
    cd_list stops;
#else
    cd_list stops;
    float glow;
    cd_material paint;
    cd_component partner;
    cd_object target;
    char label[32];
    int32_t mood;
    double speed;
#endif
} mover;

#if BUILD == 1
static const char *const moods[] = {"calm", "wild", NULL};
static const mover defaults = {.speed = 1};
#else
static const char *const moods[] = {"wild", "sleepy", "calm", NULL};
static const mover defaults = {.speed = 1, .glow = 7};
#endif

static const cd_field fields[] = {
#if BUILD == 1
    CD_FIELD(mover, speed, CD_TYPE_FLOAT),
    CD_FIELD(mover, count, CD_TYPE_INT),
#else
    CD_FIELD(mover, speed, CD_TYPE_DOUBLE),
    CD_FIELD(mover, glow, CD_TYPE_FLOAT),
#endif
    CD_FIELD(mover, mood, CD_TYPE_ENUM, .choices = moods),
    CD_FIELD(mover, label, CD_TYPE_TEXT),
    CD_FIELD(mover, target, CD_TYPE_OBJECT),
    CD_FIELD(mover, partner, CD_TYPE_COMPONENT),
    CD_FIELD(mover, paint, CD_TYPE_MATERIAL),
    CD_FIELD(mover, stops, CD_TYPE_FLOAT, .list = true),
};

static void leave_mark(const cd_call *call) {
    cd_object_create(call->world, &(cd_object_desc){BUILD == 1 ? "woken by 1" : "woken by 2"}, NULL);
}

/* It changes all that a game may: its place, a shared material, and the set of objects. */
static void move(const cd_call *call) {
    const mover *self = call->data;
    cd_assets *assets = cd_world_get_assets(call->world);
    cd_material_desc paint = cd_material_defaults();
    paint.roughness = 0.125F;
    cd_material_update(assets, self->paint, &paint, NULL);
    cd_object_set_position(call->world, call->object, (cd_vec3){BUILD * self->speed * cd_world_get_time(call->world)},
                           NULL);
    cd_object_destroy(call->world, self->target, NULL);
}

static const cd_component_type mover_type = {
    "mover",       .size = sizeof(mover), .defaults = &defaults, .fields = CD_FIELDS(fields), .awake = leave_mark,
    .update = move};
static const cd_component_type lamp_type = {"lamp", &cd_light_type, sizeof(cd_light)};

const cd_component_type *const cd_plugin_types[] = {&mover_type, &lamp_type, NULL};
