/* The table of cd_render_settings. A line here is also a flag of the command line. */
#include <candela/render.h>

#include <math.h>

#define CHOICES(...) CD_TYPE_ENUM, .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define SWITCH CHOICES("auto", "off", "on")
#define EFFECT CHOICES("auto", "off", "on", "traced")
#define SETTING(member, ...) CD_FIELD(cd_render_settings, member, __VA_ARGS__)
#define GRAPH(member, ...) CD_FIELD_NAMED(#member, cd_render_settings, graph.member, __VA_ARGS__)

static const cd_field fields[] = {
    SETTING(background, CHOICES("auto", "env", "transparent", "color"),
            .help = "What is shown behind the scene: the environment, nothing or a plain colour. Default: env"),
    SETTING(background_color, CD_TYPE_COLOR, .max = INFINITY,
            .help = "The colour of a plain background. It is linear, and is not tone mapped. Default: black"),
    SETTING(background_blur, CD_TYPE_FLOAT, .max = 1,
            .help = "Blurs the environment behind the scene, from 0 for sharp to 1. Default: 0"),
    SETTING(exposure, CD_TYPE_FLOAT, .min = 1e-30, .max = INFINITY, .zero = "auto",
            .help = "The gain that multiplies radiance. Default: metered from the picture, and applied to the colour "
                    "output alone"),
    SETTING(tonemap, CHOICES("auto", "neutral", "aces", "agx", "none"),
            .help = "The tone mapping operator, which maps radiance to screen colours. Default: Khronos PBR Neutral"),
    SETTING(samples, CD_TYPE_UINT, .min = 1, .max = CD_MAX_SAMPLES, .zero = "auto",
            .help = "Samples per pixel. With 1, each pixel is sampled at its centre. Default: 16, or for the path "
                    "tracer 256, and 32 with the denoiser"),
    SETTING(adaptive, SWITCH,
            .help = "Adaptive sampling: a still of 8 samples or more shades each pixel only until it has converged. "
                    "With off, every sample is shaded. Default: on"),
    SETTING(render_scale, CD_TYPE_FLOAT, .min = 0.1, .max = 2, .zero = "auto",
            .help = "Draws the world at this share of the picture's width and height, and resamples it, where the "
                    "colour is the only output. Default: 1"),
    SETTING(pipeline, CHOICES("auto", "deferred", "forward", "tiled", "clustered", "pathtrace"),
            .help = "The shading pipeline: deferred, forward, forward with tiled or clustered light culling, or the "
                    "path tracer. Default: deferred"),
    SETTING(raster, CHOICES("auto", "compute", "hardware"),
            .help = "Whether triangles are rasterised by compute shaders or by the hardware. It changes only the "
                    "speed, and depths by rounding. Default: in a window, the faster on this device; elsewhere "
                    "compute, if the device has 64-bit atomics"),
    SETTING(culling, CHOICES("auto", "occlusion", "frustum", "off"),
            .help = "How unseen geometry is skipped: by occlusion and frustum culling, by frustum culling alone, or "
                    "not at all. It changes only the speed. Default: occlusion"),
    SETTING(lod_error, CD_TYPE_FLOAT, .max = INFINITY, .unit = "px",
            .help = "The screen-space error that a simplified level of detail (LOD) may have, in pixels. Default: 0, "
                    "which draws the source triangles"),
    SETTING(effects, SWITCH,
            .help = "With off, shadows, global illumination, ambient occlusion, reflections, bloom and TAA are each "
                    "off unless they are turned on separately. Default: on"),
    SETTING(shadows, CHOICES("auto", "off", "pcf", "pcss", "traced"),
            .help = "The shadow technique: shadow maps with a fixed filter (pcf), shadow maps that soften with "
                    "distance (pcss), or ray tracing. Default: pcss"),
    SETTING(ground, CD_TYPE_BOOL,
            .help =
                "Adds a shadow catcher: an invisible floor under the scene that shows only its shadow. Default: off"),
    SETTING(gi, SWITCH,
            .help =
                "Global illumination: light that bounces, light from emissive surfaces, the scene's occlusion of the "
                "environment, and reflections of what the picture does not show. Default: on"),
    SETTING(ssao, EFFECT,
            .help = "Ambient occlusion, which dims the environment's light in creases. It is screen-space with on, or "
                    "ray traced. Default: on"),
    SETTING(ssao_radius, CD_TYPE_FLOAT, .min = 1e-30, .max = INFINITY, .zero = "auto", .unit = "m",
            .help = "The distance within which surfaces cause ambient occlusion, in metres. Default: 0.4 of the "
                    "picture's extent at each surface"),
    SETTING(reflections, EFFECT,
            .help = "Reflections of the scene in glossy surfaces. Without global illumination they are screen-space "
                    "with on, or ray traced. Default: on"),
    SETTING(taa, SWITCH,
            .help = "Temporal anti-aliasing, which blends each frame with those before it. It needs one sample per "
                    "pixel. Default: on in a run of frames, and off in a still"),
    SETTING(bloom, SWITCH, .help = "Spreads a glow around bright parts of the picture, as a lens does. Default: off"),
    SETTING(bloom_strength, CD_TYPE_FLOAT, .min = 1e-6, .max = 1, .zero = "auto",
            .help = "The fraction of the light that bloom spreads. Default: 0.06"),
    SETTING(point_size, CD_TYPE_FLOAT, .min = 1, .max = CD_MAX_THIN_SIZE, .zero = "auto", .unit = "px",
            .help = "The width of point primitives, in pixels. Default: 3"),
    SETTING(line_width, CD_TYPE_FLOAT, .min = 1, .max = CD_MAX_THIN_SIZE, .zero = "auto", .unit = "px",
            .help = "The width of line primitives, in pixels. Default: 1.5"),
    SETTING(time_limit, CD_TYPE_FLOAT, .min = 1e-6, .max = INFINITY, .zero = "none", .unit = "s",
            .help = "Stops the path tracer after this many seconds, with the samples that it has. Default: no limit"),
    SETTING(bounces, CD_TYPE_UINT, .min = 1, .max = 255, .zero = "auto",
            .help = "The most bounces that a traced path takes. With 1, only direct light is drawn. Default: 255"),
    SETTING(aperture, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m",
            .help = "The diameter of the path tracer's lens in metres, for depth of field. Default: 0, which keeps "
                    "everything sharp"),
    SETTING(focus_distance, CD_TYPE_FLOAT, .min = 1e-30, .max = INFINITY, .zero = "auto", .unit = "m",
            .help = "The distance at which the path tracer's lens is focused, in metres. Default: the surface at the "
                    "picture's centre"),
    SETTING(denoise, CD_TYPE_BOOL, .help = "Runs Open Image Denoise on the path tracer's picture. Default: off"),
    SETTING(view,
            CHOICES("auto", "final", "position", "normal", "albedo", "metallic", "roughness", "occlusion", "depth",
                    "motion", "clusters", "cascades", "lights"),
            .help = "A debug view, which shows one quantity in place of the shaded picture. Default: final, the shaded "
                    "picture"),
    GRAPH(aliasing, SWITCH,
          .help = "Lets the frame graph's transient resources share memory. It never changes the picture. Default: on"),
    GRAPH(async_compute, SWITCH,
          .help = "Runs some compute passes on a second queue. It never changes the picture. Default: on"),
    GRAPH(parallel_recording, SWITCH,
          .help = "Records passes on several threads. It never changes the picture. Default: on where that is faster"),
    GRAPH(
        timing, SWITCH,
        .help =
            "Measures the GPU time of each pass. Default: on where a picture's statistics are read, but off in Python "
            "and the batch renderer"),
};

cd_fields cd_render_settings_get_fields(void) {
    return (cd_fields)CD_FIELDS(fields);
}

cd_render_settings cd_render_settings_defaults(void) {
    return (cd_render_settings){0};
}

const cd_component_type cd_render_settings_type = {
    .name = "render_settings",
    .size = sizeof(cd_render_settings),
    .fields = CD_FIELDS(fields),
};
