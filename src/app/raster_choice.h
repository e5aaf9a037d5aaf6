/* The rasteriser that `auto` stands for in a window: the faster one on this device and driver. */
#ifndef CD_APP_RASTER_CHOICE_H
#define CD_APP_RASTER_CHOICE_H

#include <candela/settings.h>

typedef struct cd_raster_times {
    double compute, hardware; /* seconds a frame */
} cd_raster_times;

typedef bool cd_raster_timer(const cd_gpu_desc *desc, uint32_t width, uint32_t height, cd_raster_times *times,
                             cd_error *error);

/* Draws a generated scene with each, in an engine of its own, which no pass or picture of the user's is a part of. */
cd_raster_timer cd_raster_time_scene;

/* It calls `time` only where there is a choice, and the cache of `desc` does not hold it. Where that fails, it takes
 * compute, and tells the log. */
cd_raster cd_raster_choose(const cd_device_info *device, const cd_gpu_desc *desc, cd_raster_timer *time);

#endif
