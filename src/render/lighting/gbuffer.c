#include "render/lighting/lighting.h"

#include "shaders.h"

cd_gbuffer cd_add_gbuffer(const cd_context *context, const cd_visibility *visibility) {
    bool is_kept = context->features & CD_FEATURE_AO; /* which reads the surfaces that occlude */
    cd_gbuffer made = {is_kept ? cd_context_keep_image(context, CD_KEPT_GBUFFER, "G-buffer", CD_FORMAT_RGBA32UI, 1)
                               : cd_context_create_image(context, "G-buffer", CD_FORMAT_RGBA32UI)};
    bool keeps_normals = (context->features & CD_FEATURE_GEOMETRIC_NORMALS) || context->values->traces_reflections;
    if (keeps_normals)
        made.geometric_normals = cd_context_create_image(context, "geometric normals", CD_FORMAT_R32UI);
    cd_kernel kernel = {&cd_shader_gbuffer_comp,
                        .features = CD_FEATURE_TEXTURES | CD_FEATURE_UNLIT | CD_FEATURE_USER_SHADERS,
                        .variant = keeps_normals};
    cd_step *step = cd_step_add(context, "G-buffer", kernel);
    cd_step_read_visibility(step, visibility);
    cd_step_read(step, "user_pixels", visibility->user_pixels);
    (is_kept && context->quad_list.id ? cd_step_modify : cd_step_store)(step, "gbuffer", &made.surfaces);
    cd_step_store(step, "geometric_normals", &made.geometric_normals);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
    return made;
}
