/* Fog. Its transmittance has a closed form, so every pass that needs it works it out exactly. The light that volumetric
 * fog scatters comes from a 3D image of froxels (Wronski, "Volumetric Fog", 2014). */
#ifndef CD_RENDER_FOG_FOG_H
#define CD_RENDER_FOG_FOG_H

#include "render/lighting/lighting.h"

static inline bool cd_fog_is_volumetric(const cd_fog *fog) {
    return fog->density > 0 && fog->volumetric;
}

static inline bool cd_fog_scatters(const cd_fog_record *fog) {
    return fog->albedo.x + fog->albedo.y + fog->albedo.z > 0;
}

/* It has no froxels until they are laid out. */
cd_fog_record cd_fog_get_record(const cd_fog *fog, const cd_scene *scene, const cd_view *view);
/* The bytes that one view's froxels take. */
uint64_t cd_froxels_measure(const cd_fog *fog, uint32_t width, uint32_t height);
/* Fills in the constants' part. It comes before a batch's views are made from them. */
void cd_froxels_lay_out(const cd_context *context, uint32_t view_count);
/* None where the fog scatters no light. */
cd_graph_image cd_add_froxels(const cd_context *context, const cd_lights *lights, cd_graph_buffer visibility);
/* Puts the fog over the opaque surfaces and the background. */
void cd_add_fog(const cd_context *context, cd_graph_buffer visibility, cd_graph_image froxels, cd_colors *colors);

#endif
