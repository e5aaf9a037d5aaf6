#include "asset/fbx/curve.h"

/* The bits of KeyAttrFlags. */
enum {
    CONSTANT = 0x2,
    CUBIC = 0x8,
    TAKES_NEXT = 0x100, /* of a constant key */
    TCB = 0x200,
    USER_SLOPES = 0x400,
    FLAT_BESIDE_EQUAL = 0x1000,
    TIME_INDEPENDENT = 0x2000,
    NO_OVERSHOOT = 0x4000,
    RIGHT_WEIGHT = 0x1000000,
    NEXT_LEFT_WEIGHT = 0x2000000,
};

#define BULGE 0.005       /* of a curve's range */
#define THIRD (1.0F / 3)  /* the weight with which time runs evenly along a span */
#define WEIGHT_UNIT 1e-4F /* a weight is stored as a whole number of these */
#define BITS_IN_TEXT 7200 /* from this version on, a text file writes a key's floats as their bits */

/* What a run of keys shares. The numbers are the right slope, the next key's left slope, and both weights. For
 * automatic slopes the first two are biases, and for TCB the three are tension, continuity and bias. */
typedef struct attributes {
    uint32_t flags;
    union {
        float numbers[3];
        uint32_t bits[3];
    };
} attributes;

static uint32_t to_bits(double whole) {
    return fabs(whole) <= UINT32_MAX ? (uint32_t)(int64_t)whole : 0;
}

static attributes get_attributes(const cd_fbx_document *file, cd_fbx_numbers flags, cd_fbx_numbers data, size_t run) {
    attributes found = {run < flags.count ? to_bits(flags.items[run]) : 0};
    for (size_t i = 0; i < 3 && 4 * run + i < data.count; i++) {
        double number = data.items[4 * run + i];
        if (!file->binary && file->version >= BITS_IN_TEXT && number == floor(number))
            found.bits[i] = to_bits(number);
        else
            found.numbers[i] = (float)number;
    }
    return found;
}

/* The lines from a key to its neighbours, as their durations in seconds and their slopes. One is 0 at a curve's end. */
typedef struct chords {
    double before, after, left, right;
} chords;

static chords get_chords(const cd_fbx_curve *curve, size_t i) {
    const cd_fbx_key *key = &curve->keys[i], *last = key - (i > 0), *next = key + (i + 1 < curve->count);
    chords c = {(key->time - last->time) / curve->ticks, (next->time - key->time) / curve->ticks};
    c.left = c.before > 0 ? ((double)key->value - last->value) / c.before : 0;
    c.right = c.after > 0 ? ((double)next->value - key->value) / c.after : 0;
    return c;
}

/* A bias beyond 500% also adds a slope of its own. */
static double get_excess(double bias, double direction) {
    double beyond = fmax(fabs(bias) / 100 - 5, 0);
    return copysign(40 * beyond * beyond, direction);
}

/* The bias is the percentage by which the slope leans to the right chord, or to the left one if it is negative. */
static double get_automatic_slope(const cd_fbx_key *key, chords c, uint32_t flags, double bias) {
    bool inner = c.before > 0 && c.after > 0;
    if ((flags & FLAT_BESIDE_EQUAL) && ((c.before > 0 && c.left == 0) || (c.after > 0 && c.right == 0)))
        return 0;
    if (!inner)
        return flags & NO_OVERSHOOT ? 0 : c.left + c.right + (flags & TIME_INDEPENDENT ? 0 : get_excess(bias, bias));
    double slope = (c.left * c.before + c.right * c.after) / (c.before + c.after);
    if (!(flags & TIME_INDEPENDENT)) {
        slope = (c.left + c.right) / 2;
        double lean = (bias > 0 ? c.right : c.left) - slope;
        slope += lean * fabs(bias) / 100 + get_excess(bias, fabs(lean) > 1e-5 ? lean : bias);
    }
    if (!(flags & NO_OVERSHOOT))
        return slope;
    double sign = copysign(1, slope);
    if (fabs(slope) * key->left.weight < sign * c.left && fabs(slope) * key->right.weight < sign * c.right)
        return slope;
    double left = sign * c.left / key->left.weight, right = sign * c.right / key->right.weight;
    return left > 0 && right > 0 ? sign * CD_MIN(fabs(slope), CD_MIN(left, right)) : 0;
}

/* Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control", 1984. */
static double get_tcb_slope(chords c, double tension, double continuity, double bias) {
    double sum = (1 + bias) * (1 + continuity) * c.left + (1 - bias) * (1 - continuity) * c.right;
    return (1 - tension) * sum / (c.before > 0 && c.after > 0 ? 2 : 1);
}

/* Sets the span after a key. The key's left handle holds what the key before it gave. */
static void shape_span(cd_fbx_curve *curve, size_t i, attributes a) {
    cd_fbx_key *key = &curve->keys[i];
    cd_fbx_handle next = {0, THIRD};
    chords c = a.flags & CUBIC ? get_chords(curve, i) : (chords){0};
    key->right = next;
    key->span = a.flags & CONSTANT ? (a.flags & TAKES_NEXT ? CD_FBX_HOLD_NEXT : CD_FBX_HOLD)
                : a.flags & CUBIC  ? CD_FBX_CUBIC
                                   : CD_FBX_LINEAR;
    if (key->span == CD_FBX_LINEAR && i + 1 < curve->count && key[1].time > key->time)
        key->right.slope = next.slope =
            (float)(((double)key[1].value - key->value) * curve->ticks / (key[1].time - key->time));
    if (key->span == CD_FBX_CUBIC) {
        key->right.slope = cd_finite_or_zero(a.numbers[0]);
        next.slope = cd_finite_or_zero(a.numbers[1]);
        if (a.flags & RIGHT_WEIGHT)
            key->right.weight = fminf((float)(a.bits[2] & 0xffff) * WEIGHT_UNIT, 1);
        if (a.flags & NEXT_LEFT_WEIGHT)
            next.weight = fminf((float)(a.bits[2] >> 16) * WEIGHT_UNIT, 1);
    }
    if (key->span == CD_FBX_CUBIC && (a.flags & TCB)) {
        key->left.slope = (float)get_tcb_slope(c, a.numbers[0], -a.numbers[1], a.numbers[2]);
        key->right.slope = (float)get_tcb_slope(c, a.numbers[0], a.numbers[1], a.numbers[2]);
        next = (cd_fbx_handle){0, THIRD};
    } else if (key->span == CD_FBX_CUBIC && !(a.flags & USER_SLOPES)) {
        double left_bias = -key->left.slope, right_bias = key->right.slope;
        key->left.slope = (float)get_automatic_slope(key, c, a.flags, left_bias);
        bool split = c.after > 0 && left_bias != right_bias && !(a.flags & TIME_INDEPENDENT);
        key->right.slope = split ? (float)get_automatic_slope(key, c, a.flags, right_bias) : key->left.slope;
    }
    if (i + 1 < curve->count)
        key[1].left = next;
}

static cd_fbx_extension read_extension(cd_fbx_document *file, const cd_fbx_object *object, const char *name) {
    const cd_fbx_element *element = cd_fbx_find(file, object->element, name);
    double cycles = cd_fbx_get_scalar(cd_fbx_find(file, element, "Repetition"), 0, -1);
    return (cd_fbx_extension){(char)(to_bits(cd_fbx_get_scalar(cd_fbx_find(file, element, "Type"), 0, 0)) & 0x7f),
                              cycles < 0 ? INFINITY : cycles};
}

bool cd_fbx_extension_repeats(cd_fbx_extension extension) {
    return extension.type == CD_FBX_REPEAT || extension.type == CD_FBX_REPEAT_WITH_OFFSET ||
           extension.type == CD_FBX_MIRROR;
}

static void classify(cd_fbx_curve *curve) {
    curve->constant = true;
    curve->jumps = curve->before.type == CD_FBX_REPEAT || curve->after.type == CD_FBX_REPEAT;
    float low = curve->keys->value, high = low;
    for (size_t i = 1; i < curve->count; i++) {
        low = CD_MIN(low, curve->keys[i].value);
        high = CD_MAX(high, curve->keys[i].value);
    }
    double tick = 1 / curve->ticks, most = BULGE * ((double)high - low);
    for (cd_fbx_key *key = curve->keys; key + 1 < curve->keys + curve->count; key++) {
        double rise = (double)key[1].value - key->value, seconds = (key[1].time - key->time) * tick;
        key->bulges =
            key->span == CD_FBX_CUBIC && /* it strays at most 4/27 of what each slope adds to the line */
            4.0 / 27 * (fabs(key->right.slope * seconds - rise) + fabs(key[1].left.slope * seconds - rise)) > most;
        curve->constant &= rise == 0 && !key->bulges;
        curve->jumps |= rise != 0 && (key->span >= CD_FBX_HOLD || seconds == 0);
    }
}

static void shape_spans(cd_fbx_document *file, cd_arena *scratch, const cd_fbx_object *object, cd_fbx_curve *curve) {
    cd_fbx_numbers flags = cd_fbx_read_array(file, scratch, object->element, "KeyAttrFlags"),
                   data = cd_fbx_read_array(file, scratch, object->element, "KeyAttrDataFloat"),
                   lengths = cd_fbx_read_array(file, scratch, object->element, "KeyAttrRefCount");
    attributes shared = {0};
    curve->keys[0].left.weight = THIRD;
    for (size_t i = 0, run = 0, end = 0; i < curve->count; i++) {
        for (; i >= end && run < flags.count; run++) {
            shared = get_attributes(file, flags, data, run);
            end += run < lengths.count ? to_bits(lengths.items[run]) : 1;
        }
        shape_span(curve, i, shared);
    }
    curve->before = read_extension(file, object, "Pre-Extrapolation");
    curve->after = read_extension(file, object, "Post-Extrapolation");
    classify(curve);
}

/* The curves of a baked take all have the same times, which are then decoded once. */
static cd_fbx_numbers read_times(cd_fbx *fbx, const cd_fbx_object *curve) {
    const cd_fbx_element *element = cd_fbx_find(&fbx->file, curve->element, "KeyTime");
    const cd_fbx_value *array = element && element->value_count ? element->values : NULL, *last = fbx->times.array;
    if (!array || !last || array->form < CD_FBX_TEXT_ARRAY || array->form != last->form || array->type != last->type ||
        array->count != last->count || !cd_fbx_equal(array->bytes, last->bytes)) {
        cd_arena_reset(&fbx->times.arena);
        fbx->times.numbers = cd_fbx_read_array(&fbx->file, &fbx->times.arena, curve->element, "KeyTime");
        fbx->times.array = array;
    }
    return fbx->times.numbers;
}

/* NULL where it has no keys. */
static const cd_fbx_curve *read_curve(cd_fbx *fbx, cd_fbx_object *object) {
    cd_fbx_document *file = &fbx->file;
    if (object->made)
        return object->made;
    cd_arena_reset(&fbx->scratch);
    cd_fbx_numbers times = read_times(fbx, object),
                   values = cd_fbx_read_array(file, &fbx->scratch, object->element, "KeyValueFloat");
    if (times.count != values.count)
        cd_fbx_set_fault(file, NULL, CD_ERROR_FORMAT, "the curve at byte %td has %zu times, but %zu values",
                         (const uint8_t *)object->element->name.text - file->content->data, times.count, values.count);
    cd_fbx_curve *curve =
        times.count ? cd_fbx_allocate(file, &file->arena, 1, sizeof *curve + times.count * sizeof(cd_fbx_key)) : NULL;
    if (!curve)
        return NULL;
    *curve = (cd_fbx_curve){(cd_fbx_key *)(curve + 1), times.count, fbx->ticks};
    double time = -CD_FBX_LATEST;
    for (size_t i = 0; i < times.count; i++) {
        time = times.items[i] > time ? (double)(int64_t)CD_MIN(times.items[i], CD_FBX_LATEST) : time;
        curve->keys[i].time = time;
        curve->keys[i].value = cd_finite_or_zero((float)values.items[i]);
    }
    shape_spans(file, &fbx->scratch, object, curve);
    return object->made = curve;
}

/* A curve node has the parts d|X, d|Y and d|Z, or a single one with any name. */
static int get_axis(cd_word part) {
    return cd_fbx_is(part, "d|Y") ? 1 : cd_fbx_is(part, "d|Z") ? 2 : 0;
}

void cd_fbx_bind(cd_fbx *fbx, const cd_fbx_object *curve_node, cd_fbx_property *property) {
    if (!property->has_values && cd_fbx_is(property->name, "Lcl Scaling"))
        property->values[0] = property->values[1] = property->values[2] = 1;
    for (const cd_fbx_property *part = curve_node->properties; part && cd_fbx_spend(&fbx->file, 8); part = part->next) {
        if (!part->has_values || part->name.size <= strlen("d|"))
            continue;
        property->values[get_axis(part->name)] = part->values[0];
        property->has_values = true;
    }
    CD_FBX_FOR_INPUTS (link, &fbx->file, curve_node, CD_FBX_CURVE, NULL) {
        const cd_fbx_curve *curve = read_curve(fbx, link->source);
        if (!curve)
            continue;
        property->curves[get_axis(link->property)] = curve;
        property->values[get_axis(link->property)] = curve->keys[0].value;
        property->has_values = true;
    }
}

static double bezier(double first, double second, double end, double t) {
    return t * (3 * (1 - t) * ((1 - t) * first + t * second) + t * t * end);
}

/* Finds where a span's time has run `share` of its way. It never runs backwards, so bisection is safe. */
static double solve_time(double right_weight, double left_weight, double share) {
    if (fabs(right_weight - THIRD) + fabs(left_weight - THIRD) < 2 * WEIGHT_UNIT)
        return share;
    double low = 0, high = 1;
    for (int i = 0; i < 24; i++)
        *(bezier(right_weight, 1 - left_weight, 1, (low + high) / 2) < share ? &low : &high) = (low + high) / 2;
    return (low + high) / 2;
}

/* The last key that is not after `time`, or else the first. */
static inline const cd_fbx_key *find_key(const cd_fbx_curve *curve, double time, size_t *hint) {
    const cd_fbx_key *keys = curve->keys;
    size_t i = keys[*hint].time <= time ? *hint : 0;
    for (size_t end = i + 2 < curve->count && keys[i + 2].time > time ? i + 2 : curve->count; end - i > 1;) {
        size_t middle = i + (end - i) / 2;
        *(keys[middle].time <= time ? &i : &end) = middle;
    }
    *hint = i;
    return &keys[i];
}

bool cd_fbx_curve_bulges(const cd_fbx_curve *curve, double time, size_t *hint) {
    if (time < curve->keys[0].time)
        return cd_fbx_extension_repeats(curve->before);
    return time < curve->keys[curve->count - 1].time ? find_key(curve, time, hint)->bulges
                                                     : cd_fbx_extension_repeats(curve->after);
}

static double evaluate_within(const cd_fbx_curve *curve, double time, size_t *hint) {
    const cd_fbx_key *key = find_key(curve, time, hint), *next = key + 1;
    if (time <= key->time || *hint + 1 == curve->count || key->span == CD_FBX_HOLD)
        return key->value;
    if (key->span == CD_FBX_HOLD_NEXT)
        return next->value;
    double share = (time - key->time) / (next->time - key->time), rise = (double)next->value - key->value;
    if (key->span == CD_FBX_LINEAR)
        return key->value + share * rise;
    double seconds = (next->time - key->time) / curve->ticks;
    return key->value + bezier(seconds * key->right.weight * key->right.slope,
                               rise - seconds * next->left.weight * next->left.slope, rise,
                               solve_time(key->right.weight, next->left.weight, share));
}

double cd_fbx_curve_evaluate(const cd_fbx_curve *curve, double time, size_t *hint) {
    const cd_fbx_key *first = curve->keys, *last = first + curve->count - 1;
    if (time >= first->time && time <= last->time)
        return evaluate_within(curve, time, hint);
    bool early = time < first->time;
    const cd_fbx_key *edge = early ? first : last;
    cd_fbx_extension extension = early ? curve->before : curve->after;
    double period = last->time - first->time;
    if (extension.type == CD_FBX_KEEP_SLOPE)
        return edge->value + (early ? first->right : last->left).slope * (time - edge->time) / curve->ticks;
    if (!cd_fbx_extension_repeats(extension) || period == 0)
        return edge->value;
    time = fmin(fmax(time, first->time - extension.cycles * period), last->time + extension.cycles * period);
    double cycle = early ? floor((time - first->time) / period) : ceil((time - last->time) / period);
    double phase = time - first->time - cycle * period;
    if (extension.type == CD_FBX_MIRROR && fmod(cycle, 2) != 0)
        phase = period - phase;
    double offset = extension.type == CD_FBX_REPEAT_WITH_OFFSET ? cycle * ((double)last->value - first->value) : 0;
    return evaluate_within(curve, first->time + phase, hint) + offset;
}
