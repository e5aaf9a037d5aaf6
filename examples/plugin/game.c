/* A plugin with two components: one that makes its object hover, and one that walks it by the keys and shows a HUD.
 *
 *     cc -shared -fPIC -I include examples/plugin/game.c -o game.so -lm
 *     candela view level.scene.json --plugin game.so
 */
#include <candela/candela.h>

#include <math.h>
#include <stdio.h>

typedef struct hover {
    float height, period;
    cd_vec3 rest; /* it is no field, so it is not saved */
} hover;

static void begin_hovering(const cd_call *call) {
    ((hover *)call->data)->rest = cd_object_get_transform(call->world, call->object).position;
}

static void go_on_hovering(const cd_call *call) {
    const hover *self = call->data;
    double share = (1 - cos(2 * CD_PI * cd_world_get_time(call->world) / self->period)) / 2;
    cd_object_set_position(call->world, call->object, cd_vec3_add(self->rest, (cd_vec3){0, share * self->height, 0}),
                           NULL);
}

static const cd_field hover_fields[] = {
    CD_FIELD(hover, height, CD_TYPE_FLOAT, .max = 10, .unit = "m", .help = "How far it rises"),
    CD_FIELD(hover, period, CD_TYPE_FLOAT, .min = 0.1, .max = 60, .unit = "s", .help = "The time of one rise and fall"),
};
static const cd_component_type hover_type = {"hover",
                                             .size = sizeof(hover),
                                             .defaults = &(hover){0.5F, 2},
                                             .fields = CD_FIELDS(hover_fields),
                                             .start = begin_hovering,
                                             .update = go_on_hovering};

typedef struct walker {
    float speed;
    double walked;
} walker;

static void walk(const cd_call *call) {
    walker *self = call->data;
    const cd_input *in = cd_world_get_input(call->world);
    cd_vec3 way = cd_vec3_normalize((cd_vec3){in->down['D'] - in->down['A'], 0, in->down['S'] - in->down['W']});
    cd_vec3 step = cd_vec3_scale(way, self->speed * call->seconds);
    cd_object_set_world_position(call->world, call->object,
                                 cd_vec3_add(cd_object_get_world_position(call->world, call->object), step), NULL);
    self->walked += cd_vec3_length(step);
    char text[64];
    snprintf(text, sizeof text, "Walked %.1f m", self->walked);
    cd_draw_rect(call->world, (cd_rect){16, 16, 160, 36}, 18, 0x204080ff);
    cd_draw_text(call->world, 32, 22, text, &(cd_text_style){18});
}

static const cd_field walker_fields[] = {
    CD_FIELD(walker, speed, CD_TYPE_FLOAT, .max = 20, .unit = "m/s", .help = "How fast W, A, S and D move it"),
};
static const cd_component_type walker_type = {"walker", .size = sizeof(walker), .defaults = &(walker){3},
                                              .fields = CD_FIELDS(walker_fields), .update = walk};

const cd_component_type *const cd_plugin_types[] = {&hover_type, &walker_type, NULL};
