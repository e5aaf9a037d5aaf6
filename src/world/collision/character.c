/* The character controller. A move goes up, across and down, each by sweeps that slide along what they meet. The
 * capsule stops a little short of every surface, so that sliding never catches on the edges between triangles. */
#include "base/error.h"
#include "world/collision/collision.h"

#define SKIN 0.005 /* of the radius: the gap that it keeps */
#define MOST_SLIDES 8
#define MOST_PUSHES 8
#define MOST_STRIDES 64
#define LEAST_SUPPORT 0.01 /* the upward part of a contact's normal, below which no edge holds it */
#define UP ((cd_vec3){0, 1, 0})
#define DOWN ((cd_vec3){0, -1, 0})

typedef struct mover {
    cd_world *world;
    cd_character shape;
    cd_sieve sieve;
    double skin;
    double flattest_wall; /* a normal with at least this upward part is ground */
    cd_vec3 feet;
    cd_cast_hit ground; /* it has no object while the capsule is in the air */
    bool hit_wall, hit_ceiling;
    bool *failed;
} mover;

cd_capsule cd_character_get_capsule(const cd_character *character, cd_vec3 feet) {
    double radius = fmin(character->radius, character->height / 2);
    return (cd_capsule){cd_along(feet, UP, radius), cd_along(feet, UP, character->height - radius), radius};
}

/* Moves along `way` until the gap to a surface is the skin. Gives the share that is left. */
static double advance(mover *m, cd_vec3 way, cd_contact *contact) {
    double length = cd_vec3_length(way), reached = length;
    *contact = (cd_contact){0};
    if (length < 1e-9 * m->skin)
        return 0;
    cd_vec3 direction = cd_vec3_scale(way, 1 / length);
    *m->failed |= !cd_collision_sweep(m->world, cd_character_get_capsule(&m->shape, m->feet), direction,
                                      length + m->skin, m->sieve, contact);
    if (contact->hit.object.id)
        reached = fmin(fmax(contact->hit.distance + m->skin / cd_dot(contact->hit.normal, direction), 0), length);
    m->feet = cd_along(m->feet, direction, reached);
    return 1 - reached / length;
}

/* Whether a contact holds the capsule. On an edge the contact's normal says little, so a ray looks at what lies just
 * beyond: the top of a step, a drop, or more of a steep slope. It gives the contact that surface's normal. */
static bool holds(const mover *m, cd_contact *contact) {
    cd_vec3 normal = contact->hit.normal;
    bool on_edge = fabs(cd_dot(normal, contact->face_normal)) < 1 - 1e-9;
    if (!contact->hit.object.id || !on_edge || normal.y < LEAST_SUPPORT)
        return contact->hit.object.id && !on_edge && normal.y >= m->flattest_wall;
    double rise = 20 * m->skin;
    cd_vec3 beyond = cd_along(contact->hit.point, cd_vec3_normalize((cd_vec3){normal.x, 0, normal.z}), -m->skin / 2);
    beyond.y += rise;
    cd_contact top;
    *m->failed |= !cd_collision_sweep(m->world, (cd_capsule){beyond, beyond}, DOWN, 2 * rise, m->sieve, &top);
    if (top.hit.object.id && fabs(top.face_normal.y) < m->flattest_wall)
        return normal.y >= m->flattest_wall;
    contact->hit.normal = !top.hit.object.id ? UP : cd_vec3_scale(top.face_normal, top.hit.back ? -1 : 1);
    return true;
}

/* Moves down by at most `depth`, if it then stands. It looks farther than that, since a capsule that keeps its skin
 * from an edge at its side is well above the place where it would touch. */
static bool land(mover *m, double depth) {
    mover lowered = *m;
    cd_contact contact;
    advance(&lowered, cd_vec3_scale(DOWN, depth + m->skin / LEAST_SUPPORT), &contact);
    bool stands = m->feet.y - lowered.feet.y <= depth && holds(m, &contact);
    m->feet = stands ? lowered.feet : m->feet;
    m->ground = stands ? contact.hit : (cd_cast_hit){0};
    return stands;
}

/* Leaves whatever overlaps the capsule. A thin sweep keeps a push from taking it through another surface. */
static void push_out(mover *m) {
    for (int i = 0; i < MOST_PUSHES; i++) {
        cd_capsule capsule = cd_character_get_capsule(&m->shape, m->feet);
        cd_contact deepest, blocker;
        double radius = capsule.radius;
        capsule.radius += m->skin / 4;
        *m->failed |= !cd_collision_find_deepest(m->world, capsule, m->sieve, &deepest);
        if (!deepest.hit.object.id)
            return;
        cd_vec3 way = deepest.hit.normal;
        double length = deepest.hit.distance + m->skin / 4;
        if (cd_dot(way, way) == 0) { /* the triangle crosses its axis, so it leaves on the side that has more of it */
            cd_vec3 middle = cd_minus(cd_along(m->feet, UP, m->shape.height / 2), deepest.hit.point);
            way = cd_vec3_scale(deepest.face_normal, cd_dot(middle, deepest.face_normal) < -m->skin ? -1 : 1);
            length -= fmin(cd_dot(cd_minus(capsule.a, deepest.hit.point), way),
                           cd_dot(cd_minus(capsule.b, deepest.hit.point), way));
        } else {
            capsule.radius = radius / 16;
            *m->failed |= !cd_collision_sweep(m->world, capsule, way, length, m->sieve, &blocker);
            length = blocker.hit.object.id ? blocker.hit.distance : length;
        }
        m->feet = cd_along(m->feet, way, length);
    }
}

static cd_vec3 clip_to_plane(cd_vec3 way, cd_vec3 normal) {
    return cd_along(way, normal, -fmin(cd_dot(way, normal), 0));
}

/* The level part of a way, raised or lowered to lie in a slope. */
static cd_vec3 follow_slope(cd_vec3 way, cd_vec3 slope) {
    return (cd_vec3){way.x, -(slope.x * way.x + slope.z * way.z) / slope.y, way.z};
}

/* Ground lifts the way and keeps its heading. Anything steeper counts as an upright wall, so that it lifts nothing. */
static void slide_across(mover *m, cd_vec3 wanted) {
    cd_vec3 way = wanted, wall = {0};
    for (int i = 0; i < MOST_SLIDES && cd_dot(way, wanted) > 0; i++) {
        cd_contact contact;
        double left = advance(m, way, &contact);
        if (left == 0)
            return;
        cd_vec3 normal = contact.hit.normal;
        wall = (1 - left) * cd_vec3_length(way) > m->skin ? (cd_vec3){0} : wall;
        wanted = cd_vec3_scale(wanted, left);
        way = cd_vec3_scale(way, left);
        if (normal.y >= m->flattest_wall) {
            way = follow_slope(way, normal);
            continue;
        }
        m->hit_wall = true;
        normal = cd_vec3_normalize((cd_vec3){normal.x, 0, normal.z});
        way = clip_to_plane(wanted, normal);
        if (cd_dot(way, wall) < -1e-9 * cd_vec3_length(way)) /* a corner */
            return;
        wall = normal;
    }
}

/* A wall has stopped it on its way from `raised`. It tries again from a step higher, and keeps that if it gets farther.
 */
static void step_up(mover *m, mover raised, cd_vec3 way) {
    cd_vec3 start = raised.feet;
    double highest = raised.ground.point.y + m->shape.step_height + m->skin;
    cd_contact ceiling;
    advance(&raised, (cd_vec3){0, highest - start.y, 0}, &ceiling);
    slide_across(&raised, way);
    if (cd_dot(cd_minus(raised.feet, m->feet), way) > 1e-6 * cd_dot(way, way) &&
        land(&raised, raised.feet.y - start.y + m->shape.step_height) && raised.ground.point.y <= highest)
        *m = raised;
}

/* One that stands keeps to the ground. It climbs one step in a stride, so a way that meets a wall is gone in strides
 * that are too short to reach a second step. */
static void walk(mover *m, cd_vec3 way, bool may_divide) {
    mover before = *m;
    double length = cd_vec3_length(way);
    m->hit_wall = false;
    slide_across(m, way);
    bool stood = before.ground.object.id, climbs = stood && m->hit_wall && m->shape.step_height > 0;
    int strides = (int)fmin(ceil(2 * length * SKIN / m->skin), MOST_STRIDES);
    if (climbs && may_divide && strides > 1) {
        *m = before;
        for (int i = 0; i < strides; i++)
            walk(m, cd_vec3_scale(way, 1.0 / strides), false);
        return;
    }
    if (climbs)
        step_up(m, before, way);
    m->hit_wall |= before.hit_wall;
    if (stood)
        land(m, 2 * m->skin + fmax(m->shape.step_height, length * tan(m->shape.max_slope)));
}

/* Goes up or down, along steep surfaces and the creases between them. One that it can fall no farther in holds it. */
static void slide_vertically(mover *m, double height) {
    cd_vec3 way = {0, height, 0}, before = {0};
    double start = m->feet.y;
    cd_contact contact = {0};
    for (int i = 0; i < MOST_SLIDES && way.y * height > 0; i++) {
        double left = advance(m, way, &contact);
        cd_vec3 normal = contact.hit.normal;
        if (height < 0 && holds(m, &contact)) {
            m->ground = contact.hit;
            return;
        }
        m->hit_ceiling |= height > 0 && normal.y <= -m->flattest_wall;
        if (left == 0 || (height > 0 && m->hit_ceiling))
            return;
        cd_vec3 rest = cd_vec3_scale(way, left), crease = cd_vec3_normalize(cd_cross(normal, before));
        way = clip_to_plane(rest, normal);
        way = cd_dot(way, before) < 0 ? cd_vec3_scale(crease, cd_dot(rest, crease)) : way;
        before = normal;
    }
    if (height < 0 && start - m->feet.y < -0.05 * height)
        m->ground = contact.hit;
}

static void move(mover *m, cd_vec3 displacement) {
    push_out(m);
    if (displacement.y > 0)
        slide_vertically(m, displacement.y);
    else
        land(m, 2 * m->skin);
    walk(m, (cd_vec3){displacement.x, 0, displacement.z}, true);
    if (displacement.y <= 0 && !m->ground.object.id && !land(m, 2 * m->skin))
        slide_vertically(m, displacement.y);
}

bool cd_character_move(cd_world *world, cd_component component, cd_vec3 displacement, cd_error *error) {
    cd_component_record *record = cd_component_record_require(world, component, CD_ROLE_CHARACTER, "character", error);
    if (!record || !cd_collision_refresh(world, error))
        return false;
    if (!cd_vec3_is_finite(displacement))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a character's displacement must be finite");
    cd_character *character = record->data;
    cd_object object = {record->node->handle};
    bool failed = false;
    mover m = {world,
               *character,
               {character->layer_mask, record->node},
               SKIN * fmin(character->radius, character->height / 2),
               cos(character->max_slope) - 1e-7,
               cd_object_get_world_position(world, object),
               .failed = &failed};
    cd_vec3 start = m.feet;
    move(&m, displacement);
    character->grounded = m.ground.object.id != 0;
    character->ground = m.ground.object;
    character->ground_normal = m.ground.normal;
    character->hit_wall = m.hit_wall;
    character->hit_ceiling = m.hit_ceiling;
    /* One that rests is left alone, so that the picture can come to rest too. */
    return (!failed || cd_fail_memory(error)) && (cd_vec3_length(cd_minus(m.feet, start)) < 1e-6 * m.skin ||
                                                  cd_object_set_world_position(world, object, m.feet, error));
}

static const cd_character defaults = {.radius = 0.3, .height = 1.8, .step_height = 0.3, .max_slope = CD_PI / 4};

#define FIELD(...) CD_FIELD(cd_character, __VA_ARGS__)
static const cd_field fields[] = {
    FIELD(radius, CD_TYPE_DOUBLE, .min = 1e-6, .max = INFINITY, .unit = "m", .help = "The radius of the capsule"),
    FIELD(height, CD_TYPE_DOUBLE, .min = 1e-6, .max = INFINITY, .unit = "m",
          .help = "The full height of the capsule, from the object's position upwards"),
    FIELD(step_height, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m", .help = "The highest step that it climbs"),
    FIELD(max_slope, CD_TYPE_DOUBLE, .max = 1.5, .unit = "rad", .help = "The steepest ground that it stands on"),
    FIELD(layer_mask, CD_TYPE_UINT, .zero = "all", .help = "The layers that stop it, with bit n set for layer n"),
    FIELD(grounded, CD_TYPE_BOOL, .help = "Whether it stood on something after its last move"),
};

const cd_component_type cd_character_type = {
    .name = "character",
    .size = sizeof(cd_character),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
};

cd_character cd_character_defaults(void) {
    return defaults;
}
