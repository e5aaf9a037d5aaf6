#include "base/lens.h"

#include "base/memory.h"

#include <math.h>

#define FLATTEST 0.02    /* the slope at a lens's limit */
#define WIDEST_RADIUS 12 /* of a pinhole: 85 degrees */
#define LIMIT_STEPS 256

bool cd_lens_bends(const cd_lens *lens) {
    if (!lens)
        return false;
    const double *terms = lens->terms;
    return lens->model != CD_LENS_PINHOLE ||
           fabs(terms[0]) + fabs(terms[1]) + fabs(terms[2]) + fabs(terms[3]) + fabs(terms[4]) != 0;
}

static double find_slope(const cd_optics *optics, double radius) {
    const double *k = optics->radial, r2 = radius * radius;
    return radius > optics->limit ? CD_SLOPE_BEYOND_LIMIT
                                  : 1 + r2 * (3 * k[0] + r2 * (5 * k[1] + r2 * (7 * k[2] + r2 * 9 * k[3])));
}

static double bend(const cd_optics *optics, double radius) {
    const double *k = optics->radial, r = fmin(radius, optics->limit), r2 = r * r;
    return r * (1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])))) + (radius - r) * CD_SLOPE_BEYOND_LIMIT;
}

/* Newton's method, within a bracket. */
static double unbend(const cd_optics *optics, double bent) {
    double beyond = bent - bend(optics, optics->limit), low = 0, high = optics->limit, radius = fmin(bent, high);
    if (beyond >= 0)
        return high + beyond / CD_SLOPE_BEYOND_LIMIT;
    for (int i = 0; i < 60; i++) {
        double off = bend(optics, radius) - bent, next = radius - off / find_slope(optics, radius);
        if (fabs(off) < 1e-14)
            break;
        *(off > 0 ? &high : &low) = radius;
        radius = next > low && next < high ? next : (low + high) / 2;
    }
    return radius;
}

cd_optics cd_lens_get_optics(const cd_lens *lens) {
    const double *terms = lens->terms;
    cd_optics optics = {lens->model, {terms[0], terms[1], terms[4]}, {terms[2], terms[3]}, WIDEST_RADIUS};
    if (lens->model == CD_LENS_FISHEYE)
        optics = (cd_optics){lens->model, {terms[0], terms[1], terms[2], terms[3]}, .limit = CD_PI};
    double step = optics.limit / LIMIT_STEPS, low = 0;
    for (int i = 1; i <= LIMIT_STEPS && find_slope(&optics, i * step) > FLATTEST; i++)
        low = i * step;
    for (int i = 0; i < 30 && low < optics.limit; i++) {
        step /= 2;
        low += find_slope(&optics, low + step) > FLATTEST ? step : 0;
    }
    optics.limit = low;
    return optics;
}

static cd_vec3 find_tangential_shift(const cd_optics *optics, double x, double y) {
    const double *p = optics->tangential, r2 = x * x + y * y;
    return (cd_vec3){2 * p[0] * x * y + p[1] * (r2 + 2 * x * x), p[0] * (r2 + 2 * y * y) + 2 * p[1] * x * y, 0};
}

static cd_vec3 distort(const cd_optics *optics, double x, double y) {
    double radius = hypot(x, y), factor = radius > 0 ? bend(optics, radius) / radius : 1;
    return cd_vec3_add((cd_vec3){x * factor, y * factor, 0}, find_tangential_shift(optics, x, y));
}

cd_vec3 cd_optics_project(const cd_optics *optics, cd_vec3 direction) {
    double x = direction.x, y = direction.y, z = direction.z, aside = hypot(x, y);
    if (optics->model == CD_LENS_PANORAMA)
        return (cd_vec3){atan2(x, z), atan2(y, hypot(x, z)), 0};
    if (optics->model == CD_LENS_FISHEYE)
        return cd_vec3_scale((cd_vec3){x, y, 0}, aside > 0 ? bend(optics, atan2(aside, z)) / aside : 0);
    return z != 0 ? distort(optics, x / z, y / z) : (cd_vec3){x, y, 0};
}

/* Newton's method in the plane, from the solution without tangential terms. A step that does not help is halved. */
static cd_vec3 undistort(const cd_optics *optics, cd_vec3 wanted, cd_vec3 at) {
    const double STEP = 1e-6;
    cd_vec3 off = cd_vec3_subtract(distort(optics, at.x, at.y), wanted);
    double stride = 1;
    for (int i = 0; i < 20 && cd_vec3_length(off) > 1e-12; i++) {
        cd_vec3 here = cd_vec3_add(off, wanted);
        cd_vec3 right = cd_vec3_subtract(distort(optics, at.x + STEP, at.y), here);
        cd_vec3 down = cd_vec3_subtract(distort(optics, at.x, at.y + STEP), here);
        double gain = stride * STEP / (right.x * down.y - right.y * down.x);
        cd_vec3 next = {at.x - gain * (off.x * down.y - off.y * down.x),
                        at.y - gain * (off.y * right.x - off.x * right.y), 0};
        cd_vec3 then = cd_vec3_subtract(distort(optics, next.x, next.y), wanted);
        bool helps = cd_vec3_length(then) < cd_vec3_length(off);
        at = helps ? next : at;
        off = helps ? then : off;
        stride = helps ? 1 : stride / 2;
    }
    return at;
}

cd_vec3 cd_optics_unproject(const cd_optics *optics, double x, double y) {
    if (optics->model == CD_LENS_PANORAMA)
        return (cd_vec3){cos(y) * sin(x), sin(y), cos(y) * cos(x)};
    double bent = hypot(x, y), radius = unbend(optics, bent), each = bent > 0 ? 1 / bent : 0;
    if (optics->model == CD_LENS_FISHEYE)
        return radius > CD_PI ? (cd_vec3){0} : (cd_vec3){x * each * sin(radius), y * each * sin(radius), cos(radius)};
    cd_vec3 at = undistort(optics, (cd_vec3){x, y, 0}, (cd_vec3){x * each * radius, y * each * radius, 0});
    return cd_vec3_normalize((cd_vec3){at.x, at.y, 1});
}

bool cd_views_share_optics(const cd_view *a, const cd_view *b) {
    bool same = a->lens.model == b->lens.model && a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy;
    for (size_t i = 0; i < CD_COUNT_OF(a->lens.terms); i++)
        same &= a->lens.terms[i] == b->lens.terms[i];
    return same;
}
