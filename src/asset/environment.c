/* Environment maps: read from a file, or painted from a function of direction. */
#include "asset/image/codecs.h"
#include "asset/model.h"

#include <math.h>
#include <string.h>

#define WIDTH 1024
#define HEIGHT 512
#define DEGREES ((float)CD_PI / 180)

static float dot(cd_float3 a, cd_float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The azimuth turns from +Z towards +X. Both are in degrees. */
static cd_float3 direction_at(float azimuth, float elevation) {
    float level = cosf(elevation * DEGREES);
    return (cd_float3){level * sinf(azimuth * DEGREES), sinf(elevation * DEGREES), level * cosf(azimuth * DEGREES)};
}

static float smooth_step(float from, float to, float value) {
    float t = (value - from) / (to - from);
    t = t < 0 ? 0 : CD_MIN(t, 1);
    return t * t * (3 - 2 * t);
}

static float blend(float a, float b, float t) {
    return a + (b - a) * t;
}

static cd_color blend_colors(cd_color a, cd_color b, float t) {
    return (cd_color){blend(a.r, b.r, t), blend(a.g, b.g, t), blend(a.b, b.b, t)};
}

static cd_color add_scaled(cd_color a, cd_color b, float scale) {
    return (cd_color){a.r + b.r * scale, a.g + b.g * scale, a.b + b.b * scale};
}

/* A rectangle of light one unit from the centre. */
typedef struct softbox {
    cd_float3 towards, right, up; /* the last two are divided by half its size */
    float radiance;
} softbox;

static softbox place_softbox(float azimuth, float elevation, float half_width, float half_height, float radiance) {
    cd_float3 right = direction_at(azimuth + 90, 0), up = direction_at(azimuth, elevation + 90);
    return (softbox){direction_at(azimuth, elevation),
                     {right.x / half_width, right.y / half_width, right.z / half_width},
                     {up.x / half_height, up.y / half_height, up.z / half_height},
                     radiance};
}

static float softbox_radiance(const softbox *box, cd_float3 direction) {
    float facing = dot(box->towards, direction);
    if (facing < 0.5f)
        return 0;
    float x = fabsf(dot(box->right, direction)) / facing, y = fabsf(dot(box->up, direction)) / facing;
    float hot_spot = 1 - 0.15f * (x * x + y * y);
    return box->radiance * hot_spot * smooth_step(1.1f, 0.8f, x) * smooth_step(1.1f, 0.8f, y);
}

typedef struct painting {
    cd_color (*radiance)(const struct painting *painting, cd_float3 direction);
    float *pixels;
    cd_float2 columns[WIDTH]; /* the cosine and sine of each one's longitude */
    softbox boxes[4];
    cd_float3 sun;
} painting;

static cd_color studio_radiance(const painting *studio, cd_float3 direction) {
    float floor = 0.17f + 0.16f * smooth_step(-0.2f, 1, direction.z); /* brighter where the lights spill */
    float wall = 0.33f - 0.13f * smooth_step(0.2f, 1, direction.y);
    float radiance = blend(floor, wall, smooth_step(-0.75f, 0.25f, direction.y));
    for (size_t i = 0; i < CD_COUNT_OF(studio->boxes); i++)
        radiance += softbox_radiance(&studio->boxes[i], direction);
    return (cd_color){radiance, radiance, radiance};
}

static float lattice_value(int32_t x, int32_t y) {
    uint32_t hash = (uint32_t)x * 0x9e3779b1u ^ (uint32_t)y * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    return (float)((hash ^ hash >> 13) & 0xffff) / 0xffff;
}

/* Value noise around 0.5. Octaves finer than `footprint` fade out, so that far clouds do not sparkle. */
static float cloud_noise(float x, float y, float footprint) {
    float sum = 0.5f, amplitude = 0.5f;
    for (int octave = 0; octave < 6 && footprint < 1; octave++) {
        int32_t column = (int32_t)x - (x < 0), row = (int32_t)y - (y < 0);
        float s = smooth_step(0, 1, x - (float)column), t = smooth_step(0, 1, y - (float)row);
        float value = blend(blend(lattice_value(column, row), lattice_value(column + 1, row), s),
                            blend(lattice_value(column, row + 1), lattice_value(column + 1, row + 1), s), t);
        sum += (value - 0.5f) * amplitude * smooth_step(1, 0.4f, footprint);
        float turned = 1.6f * x - 1.2f * y + 17; /* twice as fine, and off the lattice's axes */
        y = 1.2f * x + 1.6f * y + 5;
        x = turned;
        amplitude *= 0.55f;
        footprint *= 2;
    }
    return sum;
}

/* A flat layer that bends down at the horizon, shaded by whether it thins towards the sun. */
static cd_color add_clouds(cd_color sky, cd_float3 direction, cd_float3 sun, float glow) {
    float distance = 2.1f / (direction.y + 0.16f), footprint = distance * distance * (float)CD_PI / (2 * HEIGHT);
    float x = direction.x * distance + 31.3f, y = direction.z * distance + 8.7f;
    float density = cloud_noise(x, y, footprint);
    float cover = smooth_step(0.55f, 0.8f, density) * smooth_step(0.01f, 0.2f, direction.y);
    if (cover == 0)
        return sky;
    float lit = smooth_step(-0.16f, 0.12f, density - cloud_noise(x + 0.2f * sun.x, y + 0.2f * sun.z, 3 * footprint));
    cd_color cloud = blend_colors((cd_color){0.56f, 0.56f, 0.66f}, (cd_color){1.0f, 0.88f, 0.76f}, lit);
    return blend_colors(sky, add_scaled(cloud, (cd_color){1, 0.72f, 0.42f}, 1.2f * glow), 0.9f * cover);
}

/* Painted to look right, not simulated. */
static cd_color sky_radiance(const painting *sky, cd_float3 direction) {
    const cd_color zenith = {0.075f, 0.19f, 0.52f}, low_sky = {0.27f, 0.47f, 0.80f}, sunlight = {1, 0.80f, 0.56f};
    const cd_color cool_haze = {0.70f, 0.72f, 0.78f}, warm_haze = {1.15f, 0.88f, 0.60f},
                   ground = {0.21f, 0.185f, 0.155f};
    const cd_color aureole = {1.5f, 1.3f, 0.92f};
    const float sun_radius = 1.2f * DEGREES, sun_irradiance = 3.2f; /* wide enough to cover a few dozen texels */

    float cosine = dot(direction, sky->sun);
    cd_color haze = blend_colors(cool_haze, warm_haze, smooth_step(-0.1f, 1.05f, cosine));
    if (direction.y < 0)
        return blend_colors(ground, haze, 0.8f * expf(direction.y * 22) + 0.2f * expf(direction.y * 4));

    float angle = sqrtf(CD_MAX(2 - 2 * cosine, 0)); /* the chord, which is as good near the sun */
    float glow = 0.55f * expf(-3.2f * angle) + 1.6f * expf(-16 * angle);
    cd_color color = blend_colors(zenith, low_sky, expf(-3 * direction.y));
    color = blend_colors(color, haze, expf(-8 * direction.y));
    color = blend_colors(color, aureole, (1 - expf(-glow)) * smooth_step(0, 0.2f, direction.y));
    color = blend_colors(color, add_clouds(color, direction, sky->sun, glow), smooth_step(0.05f, 0.3f, angle));
    float disc = smooth_step(1.25f * sun_radius, 0.75f * sun_radius, angle);
    return add_scaled(color, sunlight, disc * sun_irradiance / ((float)CD_PI * sun_radius * sun_radius));
}

static void paint_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const painting *work = user;
    for (size_t y = begin; y < end; y++) {
        float polar = ((float)y + 0.5f) * (float)CD_PI / HEIGHT, level = sinf(polar), up = cosf(polar);
        float *pixel = &work->pixels[4 * y * WIDTH];
        for (size_t x = 0; x < WIDTH; x++, pixel += 4) {
            cd_color color =
                work->radiance(work, (cd_float3){level * work->columns[x].x, up, level * work->columns[x].y});
            pixel[0] = color.r, pixel[1] = color.g, pixel[2] = color.b, pixel[3] = 1;
        }
    }
}

static cd_pixels *paint(cd_color (*radiance)(const painting *, cd_float3), cd_jobs *jobs, cd_error *error) {
    cd_pixels *pixels = cd_pixels_create(WIDTH, HEIGHT, CD_PIXEL_FLOAT, error);
    if (!pixels)
        return NULL;
    painting work = {
        .radiance = radiance,
        .pixels = pixels->data,
        .boxes = {place_softbox(-38, 30, 0.40f, 0.32f, 6.2f), /* key */
                  place_softbox(62, 10, 0.32f, 0.45f, 2.0f),  /* fill */
                  place_softbox(112, 38, 0.12f, 0.36f, 7.0f), /* rim */
                  place_softbox(0, 82, 0.50f, 0.26f, 2.8f)},  /* top */
        .sun = direction_at(45, 25),
    };
    for (int x = 0; x < WIDTH; x++) {
        float longitude = (((float)x + 0.5f) / WIDTH - 0.5f) * 2 * (float)CD_PI;
        work.columns[x] = (cd_float2){cosf(longitude), sinf(longitude)};
    }
    cd_jobs_loop(jobs, HEIGHT, 16, paint_rows, &work);
    return pixels;
}

static float decode_srgb(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static cd_pixels *radiance_from_srgb(const cd_pixels *image, cd_error *error) {
    cd_pixels *map = cd_pixels_create(image->width, image->height, CD_PIXEL_FLOAT, error);
    if (!map)
        return NULL;
    float *out = map->data, levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = decode_srgb((float)i / 255);
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i++) {
        if (i % 4 == 3)
            out[i] = 1;
        else if (image->type == CD_PIXEL_UINT8)
            out[i] = levels[((const uint8_t *)image->data)[i]];
        else
            out[i] = decode_srgb((float)((const uint16_t *)image->data)[i] / 65535);
    }
    return map;
}

cd_pixels *cd_environment_read(const char *path, cd_jobs *jobs, cd_error *error) {
    if (strcmp(path, "studio") == 0)
        return paint(studio_radiance, jobs, error);
    if (strcmp(path, "sky") == 0)
        return paint(sky_radiance, jobs, error);
    cd_pixels *image = cd_pixels_read(path, error);
    if (!image || image->type == CD_PIXEL_FLOAT)
        return image;
    cd_pixels *map = radiance_from_srgb(image, error);
    cd_shared_release(image);
    if (!map)
        cd_error_prefix(error, "%s", path);
    return map;
}
