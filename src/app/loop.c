/* The main loop. */
#include "base/error.h"
#include "base/os/thread.h"

#include <candela/render.h>

bool cd_world_run(cd_world *world, const cd_loop_desc *desc, cd_error *error) {
    if (!world || (!desc->logic && desc->frame_count == 0))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a loop needs a world, and logic or a frame count to end it");
    cd_submit_desc frame = desc->frame;
    double before = 0;
    bool ok = true;
    for (uint64_t index = 0; ok && (desc->frame_count == 0 || index < desc->frame_count); index++) {
        if (desc->logic && !desc->logic(frame.user, world, index, &frame.render))
            break;
        double now = cd_seconds(), seconds = desc->step != 0 ? desc->step : now - before;
        before = now;
        ok = cd_world_update(world, index == 0 ? 0 : seconds, error) && cd_render_submit(world, &frame, error);
    }
    return cd_render_wait(world, ok ? error : NULL) && ok;
}
