/* Drawing a world: one picture at a time, or in a loop where logic overlaps drawing. */
#ifndef CANDELA_RENDER_H
#define CANDELA_RENDER_H

#include <candela/builtin.h>
#include <candela/camera.h>
#include <candela/engine.h>
#include <candela/frame.h>
#include <candela/settings.h>

#define CD_DEFAULT_WIDTH 1280
#define CD_DEFAULT_HEIGHT 720

/* See viewport.h. */
typedef struct cd_viewport cd_viewport;

/* What a picture does with the world's overlay and debug lines. */
typedef enum cd_overlay_use {
    CD_OVERLAY_TAKE, /* it shows them, and takes them away */
    CD_OVERLAY_KEEP, /* it shows them, and leaves them for the next picture, as that of a paused game needs */
    CD_OVERLAY_SKIP, /* it leaves them for the next picture, and does not show them */
} cd_overlay_use;

typedef struct cd_render_desc {
    uint32_t width, height; /* in pixels; both 0 for 1280 by 720 */
    cd_camera_choice camera;
    const cd_sky_light *environment; /* NULL takes the world's sky light, else the generated "studio" */
    uint32_t outputs;                /* CD_OUTPUT_BITs to read back */
    cd_render_settings settings;
    bool cut; /* nothing carries over from the frame before. A camera that jumps far cuts by itself. */
    /* It may be NULL. The path tracer calls it on the thread that draws, about ten times a second, with `user` and the
     * share that is done. False ends the picture with the paths that it has. */
    bool (*progress)(void *user, double done);
    void *user;
    bool present;    /* shows it in the engine's window */
    cd_switch vsync; /* for `present`; on by default */
    /* The label of an image of the frame, which is shown in place of the colour; see cd_engine_report_frame. With
     * NULL, or where the frame has no such image, the picture is shown. */
    const char *attachment;
    /* The gain that automatic exposure takes in place of metering this picture, or 0; see cd_exposure_meter. */
    float auto_exposure;
    /* For split screen and picture-in-picture: the picture is composed of those of these viewports, each in its region
     * and over those before it. `camera` is then unused, and the only output is the colour. */
    cd_viewport *const *viewports;
    uint32_t viewport_count;
    /* Bytes that are copied when the frame is handed over, for its passes to read as cd_frame.data. */
    const void *pass_data;
    size_t pass_data_size;
    /* A picture as the background, or zero. It is cropped to fill the frame, and is not exposed, tone mapped or bent by
     * a lens. Drawing waits for it to load. */
    cd_texture backdrop;
    cd_overlay_use overlay;
} cd_render_desc;

/* Describes cd_render_settings. */
CD_API cd_fields cd_render_settings_get_fields(void);
/* A component whose struct is cd_render_settings: how a scene asks to be drawn. A world uses the first that is enabled,
 * for each setting that a picture's own description does not give. */
CD_API const cd_component_type cd_render_settings_type;
/* Returns settings that give nothing, and so leave each to its default. */
CD_API cd_render_settings cd_render_settings_defaults(void);
/* The settings that a picture is drawn with: those of `given`, then the world's, then Candela's defaults. `continuous`
 * is for a run of frames, as cd_render_borrow and cd_render_submit draw. Either pointer may be NULL. Every field of the
 * result is given, and only what depends on the picture or the device is still automatic: exposure, ssao_radius,
 * focus_distance, raster and graph. */
CD_API cd_render_settings cd_world_resolve_settings(cd_world *world, const cd_render_settings *given, bool continuous);
/* The rasteriser that CD_RASTER_AUTO stands for in a run of frames with `present`. Give it as the setting where you
 * show the frames yourself. It opens the device. On a GPU it times both, once for each device and driver, and caches
 * the result on disk. It gives CD_RASTER_AUTO for a failure. */
CD_API cd_raster cd_engine_choose_raster(cd_engine *engine, cd_error *error);

/* Waits for the assets that the world shows, and draws it on the calling thread. With no outputs named, it gives
 * colour and radiance. End the picture with cd_picture_destroy. */
CD_API cd_picture *cd_render(cd_world *world, const cd_render_desc *desc, cd_error *error);
/* As cd_render, but the job pool reads the picture back while you go on to draw the next. cd_future_wait gives the
 * cd_picture, never NULL, on any thread; call it before the engine ends. */
CD_API cd_future *cd_render_ahead(cd_world *world, const cd_render_desc *desc, cd_error *error);
/* As cd_render, with no copy: the picture is the engine's, until any of its worlds is next drawn. With no outputs
 * named, the frame is drawn and nothing is read back. These pictures are a run of frames: automatic exposure eases from
 * one to the next, and TAA blends them, until `cut` is set. Each camera object and size has a run of its own, and no
 * still disturbs it. To keep apart the runs of cameras that are only poses, give each a cd_viewport. */
CD_API const cd_picture *cd_render_borrow(cd_world *world, const cd_render_desc *desc, cd_error *error);

/* Compiles the shaders that such frames need, by drawing two that are not shown. The world then keeps to shaders that
 * serve every kind of material it holds now, so adding or removing those kinds never compiles again. */
CD_API bool cd_render_warm_up(cd_world *world, const cd_render_desc *desc, cd_error *error);

/* Finds the shadow that the setting `ground` would show, as far as it is more than faint. It waits for the world's
 * meshes and the environment. */
CD_API bool cd_render_find_shadow(cd_world *world, const cd_render_desc *desc, cd_shadow_outline *shadow,
                                  cd_error *error);

/* Finds one gain for several pictures, so that the views of an object or the frames of a film do not flicker. Start it
 * at zero, add each view, and set cd_render_desc.auto_exposure to its gain. */
typedef struct cd_exposure_meter {
    float gain;
    bool has_surfaces; /* some view showed one; those that show only the background then do not count */
} cd_exposure_meter;

/* Draws a tiny picture of that view, unless its exposure is set. */
CD_API bool cd_exposure_meter_add(cd_exposure_meter *meter, cd_world *world, const cd_render_desc *desc,
                                  cd_error *error);
/* The lowest gain that any view asks for, so that none is overexposed; 0 where none was metered. */
CD_API float cd_exposure_meter_get_gain(const cd_exposure_meter *meter);

/* GraphViz text of the frame that was drawn last, by any of the engine's worlds; free() ends it. */
CD_API char *cd_engine_frame_to_dot(cd_engine *engine, cd_error *error);
/* That frame as data, and the device's memory after it; free() ends each. These two and cd_engine_frame_to_dot wait for
 * a frame that is being drawn. */
CD_API cd_graph_report *cd_engine_report_frame(cd_engine *engine, cd_error *error);
CD_API cd_memory_report *cd_engine_report_memory(cd_engine *engine, cd_error *error);

/* Adds a pass of your own to every viewport of the engine's worlds. It opens the device. While there is such a pass,
 * each frame is finished before the next is recorded; see cd_viewport_add_pass. */
CD_API cd_frame_pass cd_engine_add_pass(cd_engine *engine, const cd_frame_pass_desc *desc, cd_error *error);
CD_API bool cd_engine_remove_pass(cd_engine *engine, cd_frame_pass pass, cd_error *error);

/* Called on the graphics thread, with a picture that lasts until it returns. It must not touch the world, or draw.
 * False, with `error` filled, fails the frame. */
typedef bool cd_picture_function(void *user, const cd_picture *picture, cd_error *error);

typedef struct cd_submit_desc {
    cd_render_desc render;
    bool wait_for_assets;         /* otherwise what is still loading is left out of the frame */
    cd_picture_function *receive; /* or NULL */
    void *user;
} cd_submit_desc;

/* Hands the world, as it is now, to the graphics thread, and returns once that is done with the frame before. The world
 * is then free to change. A frame with no receiver stays in flight on the device while the next is recorded. Where the
 * world's frame before failed, this gives its error and draws nothing. */
CD_API bool cd_render_submit(cd_world *world, const cd_submit_desc *desc, cd_error *error);
/* Waits until the device has finished the world's submitted frames, and gives their error. */
CD_API bool cd_render_wait(cd_world *world, cd_error *error);
/* Whether a frame of any world is being drawn, so that cd_render_submit and cd_render_wait would wait. */
CD_API bool cd_engine_is_drawing(cd_engine *engine);

typedef struct cd_loop_desc {
    cd_submit_desc frame;
    uint64_t frame_count; /* 0 for no limit */
    double step;          /* seconds per frame; 0 follows the clock. The first frame takes no time. */
    /* Called on this thread before each frame's updates, with `frame.user`. It may change how that frame and later
     * ones are drawn. False ends the loop. It may be NULL where there is a frame count or a window. */
    bool (*logic)(void *user, cd_world *world, uint64_t frame, cd_render_desc *render);
} cd_loop_desc;

/* The main loop: updates the world on this thread, while the graphics thread draws the frame before. Where the
 * engine has a window, the world gets its input, frames take its size and are shown in it, the loop rests while it is
 * minimised, and closing it ends the loop. */
CD_API bool cd_world_run(cd_world *world, const cd_loop_desc *desc, cd_error *error);

#endif
