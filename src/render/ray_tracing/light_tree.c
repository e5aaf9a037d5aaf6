#include "render/ray_tracing/rays.h"

#include "shaders.h"

void cd_step_fill_tree(const cd_context *context, cd_step *step, cd_buffer_slice *tree, uint32_t levels) {
    for (uint32_t nodes = 1u << levels;; nodes /= 2) {
        cd_step_write_slice(step, "tree", tree);
        cd_step_word(step, nodes == 1u << levels ? "leaves" : "nodes", nodes);
        cd_step_run_groups(step, cd_divide_up(nodes, CD_TREE_GROUP));
        if (nodes == 1)
            break;
        step = cd_step_add(context, "sum tree", (cd_kernel){&cd_shader_sum_level_comp});
    }
}
