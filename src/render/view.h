/* From a cd_view to the camera that shaders read. */
#ifndef CD_RENDER_VIEW_H
#define CD_RENDER_VIEW_H

#include "render/space.h"

#include <candela/picture.h>

/* The view with clip planes that cut nothing off, where it gave none. */
cd_view cd_view_fit(cd_view view, cd_box bounds);
/* The same view, for a picture whose sides are so many times as long. */
cd_view cd_view_scale(cd_view view, double x, double y);
/* Moves it by a sample's offset within the pixel. The offsets average to zero, and the last is zero. */
cd_view cd_view_jitter(cd_view view, uint32_t sample, uint32_t sample_count);
/* From 0 to 1, in a stratum of the sample's own. From 8 samples on, these and the offsets come in opposite pairs, of
 * which the first few are spread evenly. */
float cd_find_sample_share(uint32_t sample, uint32_t count);
/* As cd_view_jitter, for a frame of TAA. The first offset is zero. */
cd_view cd_view_jitter_in_time(cd_view view, uint32_t frame);
/* By how many pixels that moves it. */
cd_float2 cd_find_jitter_in_time(uint32_t frame);
/* The least and the greatest distance of a box along the view axis. */
void cd_view_measure(const cd_view *view, cd_box box, double *nearest, double *farthest);
/* Whether any part of a box may lie within its frustum. */
bool cd_view_may_see(const cd_view *view, uint32_t width, uint32_t height, cd_box box);
/* Whether every field is the same. */
bool cd_view_equals(const cd_view *a, const cd_view *b);
cd_camera_record cd_view_get_record(const cd_view *view);
/* The columns of the matrix from the view space of `now` to the clip space of `before`. */
void cd_view_get_reprojection(const cd_view *now, const cd_view *before, cd_float4 columns[4]);

#endif
