/* A world's input: one frame's from its events, and one fixed step's from its frames. */
#include "world/world.h"

#include <string.h>

void cd_world_set_input(cd_world *world, const cd_input *input) {
    if (world)
        world->input = input;
}

const cd_input *cd_world_get_input(const cd_world *world) {
    static const cd_input none = {.scale = 1};
    if (world && world->stepping)
        return &world->step_input;
    return world && world->input ? world->input : &none;
}

void cd_input_forget_changes(cd_input *input) {
    memset(input->pressed, 0, sizeof input->pressed);
    memset(input->released, 0, sizeof input->released);
    input->moved_x = input->moved_y = input->wheel = 0;
    input->closing = false;
    for (cd_gamepad *pad = input->gamepads; pad < input->gamepads + CD_GAMEPAD_COUNT; pad++) {
        memset(pad->pressed, 0, sizeof pad->pressed);
        memset(pad->released, 0, sizeof pad->released);
    }
}

static void add_flags(bool *into, const bool *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        into[i] |= from[i];
}

void cd_input_gather(cd_input *gathered, const cd_input *frame) {
    cd_input sum = *frame;
    add_flags(sum.pressed, gathered->pressed, CD_KEY_COUNT);
    add_flags(sum.released, gathered->released, CD_KEY_COUNT);
    for (int i = 0; i < CD_GAMEPAD_COUNT; i++) {
        add_flags(sum.gamepads[i].pressed, gathered->gamepads[i].pressed, CD_BUTTON_COUNT);
        add_flags(sum.gamepads[i].released, gathered->gamepads[i].released, CD_BUTTON_COUNT);
    }
    sum.moved_x += gathered->moved_x;
    sum.moved_y += gathered->moved_y;
    sum.wheel += gathered->wheel;
    sum.closing |= gathered->closing;
    sum.events = NULL;
    sum.event_count = 0;
    *gathered = sum;
}

static void apply(cd_input *input, const cd_event *event) {
    bool down = event->kind == CD_EVENT_PRESS;
    if ((down || event->kind == CD_EVENT_RELEASE) && (unsigned)event->key < CD_KEY_COUNT) {
        (down ? input->pressed : input->released)[event->key] |= input->down[event->key] != down;
        input->down[event->key] = down;
    } else if (event->kind == CD_EVENT_MOVE) {
        input->moved_x += event->x - input->x;
        input->moved_y += event->y - input->y;
        input->x = event->x;
        input->y = event->y;
    }
    input->wheel += event->kind == CD_EVENT_WHEEL ? event->y : 0;
    input->closing |= event->kind == CD_EVENT_CLOSE;
}

void cd_input_advance(cd_input *input, const cd_event *events, uint32_t event_count) {
    if (!input)
        return;
    cd_input_forget_changes(input);
    input->events = events;
    input->event_count = events ? event_count : 0;
    for (uint32_t i = 0; i < input->event_count; i++)
        apply(input, &events[i]);
}
