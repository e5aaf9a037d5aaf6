/* One seeded script runs twice, making its changes from inside callbacks: on a world, and on a model that keeps flat
 * arrays and works everything out anew at each step. The two must make the same calls and give the same answers. */
#include "world/fixture.h"

#include <stdlib.h>

#define OBJECTS 32
#define COMPONENTS 64
#define TYPES 3
#define CHANGES 100000
#define TOP (-1)

typedef enum event {
    AWAKE,
    ENABLE,
    START,
    UPDATE,
    LATE,
    DISABLE,
    DESTROY,
    FRAME,
    ANSWER
} event;
typedef enum action {
    CREATE,
    ADD,
    DESTROY_OBJECT,
    DESTROY_COMPONENT,
    REPARENT,
    ACTIVATE,
    SET_ENABLED,
    PUT_FIRST
} action;

typedef struct change {
    action action;
    int object, parent, component, type, serial;
    bool flag;
} change;

typedef struct entry {
    event event;
    int value;
} entry;

typedef struct side {
    bool (*has_object)(int object);
    bool (*has_component)(int component);
    bool (*apply)(change c);
    void (*run_frame)(void);
    CD_ARRAY(entry) log;
} side;

static struct script {
    side *side;
    uint64_t seed;
    int depth, serial, changes;
} script;

static void record(event what, int value) {
    assert_true(cd_array_push(&script.side->log, (entry){what, value}));
}

/* A third of the changes are aimed at the caller itself. */
static void make_change(int own_object, int own_component) {
    static const action actions[] = {
        CREATE,      CREATE,         CREATE,           ADD,      ADD,      ADD,       ADD,
        ADD,         REPARENT,       REPARENT,         ACTIVATE, ACTIVATE, PUT_FIRST, SET_ENABLED,
        SET_ENABLED, DESTROY_OBJECT, DESTROY_COMPONENT};
    const side *s = script.side;
    bool own = next_random(&script.seed, 3) == 0 && own_object != TOP;
    change c = {.action = actions[next_random(&script.seed, CD_COUNT_OF(actions))], .serial = ++script.serial};
    c.object = own && c.action != CREATE ? own_object : (int)next_random(&script.seed, OBJECTS);
    c.component = own && c.action != ADD ? own_component : (int)next_random(&script.seed, COMPONENTS);
    c.parent = (int)next_random(&script.seed, OBJECTS);
    c.parent = s->has_object(c.parent) ? c.parent : TOP;
    c.type = (int)next_random(&script.seed, TYPES);
    c.flag = next_random(&script.seed, 4) > 0;
    bool on_component = c.action == DESTROY_COMPONENT || c.action == SET_ENABLED;
    if (on_component ? !s->has_component(c.component) : s->has_object(c.object) == (c.action == CREATE))
        return;
    if (c.action == ADD && s->has_component(c.component))
        return;
    script.changes += script.depth > 0;
    record(ANSWER, s->apply(c));
}

static void on_event(event what, int object, int component, int serial) {
    record(what, serial);
    script.depth++;
    while (script.depth < 5 && next_random(&script.seed, 5) < 2)
        make_change(object, component);
    script.depth--;
}

static void run_script(side *s, uint64_t seed) {
    script = (struct script){s, seed};
    while (script.changes < CHANGES) {
        for (int i = 0; i < 8; i++)
            make_change(TOP, 0);
        record(FRAME, 0);
        s->run_frame();
        record(FRAME, 1);
    }
}

/* The model */

static struct object {
    bool alive, dying, active;
    int parent, place, serial;
} objects[OBJECTS];

static struct component {
    bool alive, dying, enabled, awake, waking, running, started, ended;
    int object, type, serial;
} components[COMPONENTS];

typedef struct list {
    int count, serials[COMPONENTS];
} list;

static struct component *find(int serial) {
    for (int i = 0; i < COMPONENTS; i++)
        if (components[i].alive && components[i].serial == serial)
            return &components[i];
    return NULL;
}

static bool is_within(int object, int top) {
    return object == top || (object != TOP && is_within(objects[object].parent, top));
}

static bool is_active(int object) {
    return object == TOP || (objects[object].active && is_active(objects[object].parent));
}

static bool is_dying(int object) {
    return object != TOP && objects[object].dying;
}

static void list_tree(int top, list *l) {
    int first = l->count;
    for (int i = 0; i < COMPONENTS; i++) {
        if (!components[i].alive || components[i].object != top)
            continue;
        int at = l->count++;
        for (; at > first && l->serials[at - 1] > components[i].serial; at--)
            l->serials[at] = l->serials[at - 1];
        l->serials[at] = components[i].serial;
    }
    for (int done = INT32_MIN;;) {
        int next = TOP;
        for (int i = 0; i < OBJECTS; i++)
            if (objects[i].alive && objects[i].parent == top && objects[i].place > done &&
                (next == TOP || objects[i].place < objects[next].place))
                next = i;
        if (next == TOP)
            return;
        list_tree(next, l);
        done = objects[next].place;
    }
}

static void notify(event what, const struct component *c) {
    on_event(what, c->object, (int)(c - components), c->serial);
}

static void settle(int serial) {
    struct component *c = find(serial);
    if (c && !c->awake && !c->dying && !is_dying(c->object) && is_active(c->object)) {
        c->awake = c->waking = true;
        notify(AWAKE, c);
        c = find(serial);
        if (c)
            c->waking = false;
    }
    if (c && c->awake && !c->waking &&
        c->running != (c->enabled && is_active(c->object) && !c->dying && !is_dying(c->object))) {
        c->running = !c->running;
        notify(c->running ? ENABLE : DISABLE, c);
    }
}

static void finish(int serial) {
    struct component *c = find(serial);
    if (c && c->awake && !c->ended) {
        c->ended = true;
        notify(DESTROY, c);
    }
}

static void destroy_tree(int top) {
    list doomed = {0};
    int serial = objects[top].serial;
    list_tree(top, &doomed);
    for (int i = 0; i < OBJECTS; i++)
        objects[i].dying |= objects[i].alive && is_within(i, top);
    for (int i = 0; i < doomed.count; i++)
        settle(doomed.serials[i]);
    for (int i = 0; i < doomed.count; i++)
        finish(doomed.serials[i]);
    if (!objects[top].alive || objects[top].serial != serial)
        return;
    for (int i = 0; i < COMPONENTS; i++)
        components[i].alive &= components[i].alive && !is_within(components[i].object, top);
    for (int i = 0; i < OBJECTS; i++)
        objects[i].alive &= objects[i].alive && !is_within(i, top);
}

static void destroy_component(struct component *c) {
    int serial = c->serial;
    c->dying = true;
    settle(serial);
    finish(serial);
    if (find(serial))
        c->alive = false;
}

static bool model_apply(change c) {
    struct object *object = &objects[c.object];
    struct component *component = &components[c.component];
    bool was_active = object->alive && is_active(c.object);
    switch (c.action) {
    case CREATE:
        *object = (struct object){!is_dying(c.parent), false, c.flag, c.parent, c.serial, c.serial};
        return object->alive;
    case ADD:
        if (object->dying)
            return false;
        *component = (struct component){true, .enabled = true, .object = c.object, c.type, c.serial};
        settle(c.serial);
        return true;
    case DESTROY_OBJECT:
        if (!object->dying)
            destroy_tree(c.object);
        return true;
    case DESTROY_COMPONENT:
        if (!component->dying && !is_dying(component->object))
            destroy_component(component);
        return true;
    case SET_ENABLED:
        if (component->enabled != c.flag) {
            component->enabled = c.flag;
            settle(component->serial);
        }
        return true;
    case PUT_FIRST:
        object->place = -c.serial;
        return true;
    case REPARENT:
        if (object->dying || is_dying(c.parent) || is_within(c.parent, c.object))
            return false;
        object->parent = c.parent;
        object->place = c.serial;
        break;
    case ACTIVATE:
        object->active = c.flag;
    }
    list below = {0};
    if (was_active != is_active(c.object))
        list_tree(c.object, &below);
    for (int i = 0; i < below.count; i++)
        settle(below.serials[i]);
    return true;
}

static int model_phase(event what) {
    list all = {0};
    int made = 0;
    list_tree(TOP, &all);
    for (int type = 0; type < TYPES; type++) {
        for (int i = 0; i < all.count; i++) {
            struct component *c = find(all.serials[i]);
            if (c && c->type == type && c->running && (what == START ? !c->started : c->started)) {
                c->started = true;
                notify(what, c);
                made++;
            }
        }
    }
    return made;
}

static void model_frame(void) {
    for (event what = UPDATE; what <= LATE; what++) {
        while (model_phase(START) > 0)
            continue;
        model_phase(what);
    }
}

static bool model_has_object(int object) {
    return objects[object].alive;
}

static bool model_has_component(int component) {
    return components[component].alive;
}

/* The world */

static cd_object object_handles[OBJECTS];
static cd_component component_handles[COMPONENTS];
static bool listening;

static void hear(const cd_call *call, event what) {
    const change *c = call->data;
    if (what == AWAKE)
        component_handles[c->component] = call->component;
    if (listening)
        on_event(what, c->object, c->component, c->serial);
}

#define HEARING(what)                                                                                                  \
    static void hear_##what(const cd_call *call) {                                                                     \
        hear(call, what);                                                                                              \
    }
HEARING(AWAKE)
HEARING(ENABLE)
HEARING(START)
HEARING(UPDATE)
HEARING(LATE)
HEARING(DISABLE)
HEARING(DESTROY)

static const cd_component_type types[TYPES] = {
    {"first", .size = sizeof(change), .awake = hear_AWAKE, hear_ENABLE, hear_START, hear_UPDATE, hear_LATE,
     hear_DISABLE, hear_DESTROY},
    {"second", &types[0], sizeof(change)},
    {"third", &types[1], sizeof(change)},
};

static bool world_has_object(int object) {
    return cd_object_exists(test_world, object_handles[object]);
}

static bool world_has_component(int component) {
    return cd_component_get_data(test_world, component_handles[component]) != NULL;
}

static bool world_apply(change c) {
    cd_object object = object_handles[c.object], parent = c.parent == TOP ? CD_NO_OBJECT : object_handles[c.parent];
    cd_component component = component_handles[c.component];
    switch (c.action) {
    case CREATE:
        object_handles[c.object] =
            cd_object_create(test_world, &(cd_object_desc){.parent = parent, .inactive = !c.flag}, NULL);
        return object_handles[c.object].id != 0;
    case ADD:
        component = cd_component_add(test_world, object, &types[c.type], &c, NULL);
        if (cd_component_get_data(test_world, component))
            component_handles[c.component] = component;
        return component.id != 0;
    case DESTROY_OBJECT:
        return cd_object_destroy(test_world, object, NULL);
    case DESTROY_COMPONENT:
        return cd_component_destroy(test_world, component, NULL);
    case SET_ENABLED:
        return cd_component_set_enabled(test_world, component, c.flag, NULL);
    case PUT_FIRST:
        return cd_object_set_sibling_index(test_world, object, 0, NULL);
    case REPARENT:
        return cd_object_set_parent(test_world, object, parent, CD_KEEP_WORLD, NULL);
    default:
        return cd_object_set_active(test_world, object, c.flag, NULL);
    }
}

static void world_frame(void) {
    must(cd_world_update(test_world, 0.1, &test_error));
}

/* The rules themselves, read from the log alone, so that a mistake which both sides share is found too. */
static void check_rules(const side *s, int serials) {
    struct life {
        bool awake, running, started, destroyed, owed; /* owed: it has been running since the frame began */
        int updates, lates;
    } *lives = calloc((size_t)serials + 1, sizeof *lives);
    int living[COMPONENTS + 1], count = 0, seen[ANSWER + 1] = {0};
    assert_non_null(lives);
    for (const entry *e = s->log.items; e < s->log.items + s->log.count; e++) {
        struct life *life = &lives[e->event < FRAME ? e->value : 0];
        seen[e->event]++;
        for (int i = 0; e->event == FRAME && i < count; i++) {
            struct life *each = &lives[living[i]];
            assert_true(e->value == 0 || !each->owed || (each->updates == 1 && each->lates == 1));
            *each = (struct life){each->awake, each->running, each->started, .owed = each->running};
        }
        if (e->event >= FRAME)
            continue;
        assert_false(life->destroyed);
        assert_true(life->awake == (e->event != AWAKE));
        assert_true(life->running == (e->event >= START && e->event <= DISABLE));
        assert_true((e->event != START || !life->started) && (e->event < UPDATE || e->event > LATE || life->started));
        life->awake = true;
        life->running = e->event >= ENABLE && e->event <= LATE;
        life->started |= e->event == START;
        life->destroyed = e->event == DESTROY;
        life->owed &= life->running;
        life->updates += e->event == UPDATE;
        life->lates += e->event == LATE;
        assert_true(life->updates <= 1 && life->lates <= 1 && count <= COMPONENTS);
        if (e->event == AWAKE)
            living[count++] = e->value;
        for (int i = 0; life->destroyed && i < count; i++)
            if (living[i] == e->value)
                living[i] = living[--count];
    }
    for (int what = AWAKE; what <= DESTROY; what++)
        assert_true(seen[what] > 1000);
    free(lives);
}

static void random_changes_from_callbacks_match_the_model(void **state) {
    (void)state;
    const char *chosen = getenv("CANDELA_TEST_SEED");
    uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    side model = {model_has_object, model_has_component, model_apply, model_frame};
    side real = {world_has_object, world_has_component, world_apply, world_frame};
    must(cd_world_register_type(test_world, &types[TYPES - 1], &test_error));
    run_script(&model, seed);
    listening = true;
    run_script(&real, seed);
    listening = false;
    for (size_t i = 0; i < CD_MIN(real.log.count, model.log.count); i++) {
        entry got = real.log.items[i], wanted = model.log.items[i];
        if (got.event != wanted.event || got.value != wanted.value)
            fail_msg("entry %zu is event %d of %d, and not %d of %d", i, got.event, got.value, wanted.event,
                     wanted.value);
    }
    assert_int_equal(real.log.count, model.log.count);
    check_rules(&real, script.serial);
    print_message("%d changes from callbacks, %zu log entries\n", script.changes, real.log.count);
    free(real.log.items);
    free(model.log.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {world_test(random_changes_from_callbacks_match_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
