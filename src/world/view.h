/* What a picture needs of a world besides its list of changes. */
#ifndef CD_WORLD_VIEW_H
#define CD_WORLD_VIEW_H

#include <candela/camera.h>

/* cd_world_get_view, but it frames only what has loaded. */
bool cd_world_choose_view(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height,
                          cd_view *view, cd_error *error);

#endif
