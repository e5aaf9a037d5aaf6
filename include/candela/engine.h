/* An engine: a device, threads and assets, which any number of worlds share. */
#ifndef CANDELA_ENGINE_H
#define CANDELA_ENGINE_H

#include <candela/gpu.h>
#include <candela/jobs.h>
#include <candela/window.h>
#include <candela/world.h>

typedef struct cd_engine cd_engine;

typedef struct cd_engine_desc {
    const char *device;   /* as in cd_gpu_desc: "auto" (the default), "cpu", "gpu", "cuda:N", an index or a UUID */
    cd_switch validation; /* Vulkan's; on by default in debug builds */
    cd_logger logger;     /* also gets the warnings of each file that loads */
    uint32_t workers;     /* of the job pool; 0 for one fewer than the processors that affinity and quota allow */
    cd_window *window;    /* that its frames can be shown in, or NULL; it must outlive the engine */
    cd_switch rays;       /* on by default; off, an NVIDIA device opens sooner and with less memory */
    bool pin_threads;     /* as in cd_gpu_desc */
    /* The bytes of device memory for the textures of all its worlds. Above it, the largest lose their top mips, with a
     * warning. The default is two thirds of the memory that is free when the device is opened. */
    uint64_t texture_budget;
} cd_engine_desc;

/* As "1.2.3". */
CD_API const char *cd_get_version(void);

/* The device is opened only when something is first drawn, so a program that draws nothing needs none. */
CD_API cd_engine *cd_engine_create(const cd_engine_desc *desc, cd_error *error);
/* Always destroys, and its worlds and assets too. False where validation spoke, or a submitted frame failed. */
CD_API bool cd_engine_destroy(cd_engine *engine, cd_error *error);
/* Opens the device now, unless it is open, and describes it. */
CD_API const cd_device_info *cd_engine_open_device(cd_engine *engine, cd_error *error);
CD_API cd_assets *cd_engine_get_assets(const cd_engine *engine);
CD_API cd_jobs *cd_engine_get_jobs(const cd_engine *engine);

/* An empty world; NULL where memory runs out. Different worlds may be used from different threads. */
CD_API cd_world *cd_world_create(cd_engine *engine);
/* Destroys its objects, with their callbacks, and waits for its frame if one is being drawn. */
CD_API void cd_world_destroy(cd_world *world);

#endif
