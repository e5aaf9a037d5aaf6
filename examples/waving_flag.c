/* Draws a striped flag with a shader of its own: waving_flag shaders/flag.shader PICTURE */
#include <candela/candela.h>

#include <stdio.h>

#define COLUMNS 64

static cd_mesh create_cloth(cd_assets *assets, cd_error *error) {
    float positions[COLUMNS + 1][2][3], uvs[COLUMNS + 1][2][2];
    uint32_t indices[COLUMNS][6];
    for (uint32_t column = 0; column <= COLUMNS; column++) {
        for (int row = 0; row < 2; row++) {
            positions[column][row][0] = uvs[column][row][0] = (float)column / COLUMNS;
            positions[column][row][1] = row ? 0 : 0.6F;
            positions[column][row][2] = 0;
            uvs[column][row][1] = (float)row;
        }
        for (int i = 0; column < COLUMNS && i < 6; i++)
            indices[column][i] = 2 * column + (uint32_t[]){0, 1, 2, 2, 1, 3}[i];
    }
    cd_mesh_desc desc = {.vertex_count = 2 * (COLUMNS + 1),
                         .triangle_count = 2 * COLUMNS,
                         .indices = indices[0],
                         .positions = positions[0][0],
                         .uvs = {uvs[0][0]}};
    return cd_mesh_create(assets, &desc, error);
}

static bool add_flag(cd_engine *engine, cd_world *world, const char *shader, cd_error *error) {
    static const uint8_t stripes[] = {200, 30, 30, 255, 240, 240, 240, 255, 30, 60, 170, 255};
    cd_assets *assets = cd_engine_get_assets(engine);
    cd_mesh_renderer flag = {create_cloth(assets, error),
                             cd_material_create_with_shader(engine, "flag", shader, error)};
    cd_texture picture =
        cd_texture_create(assets, &(cd_texture_desc){.width = 1, .height = 3, .texels = stripes}, error);
    cd_sampling sharp = {.magnify = CD_FILTER_NEAREST, .wrap_v = CD_WRAP_CLAMP};
    return flag.mesh.id && flag.material.id && picture.id &&
           cd_material_set_texture(engine, flag.material, "picture", picture, &sharp, error) &&
           cd_material_set_numbers(engine, flag.material, "amplitude", &(double){0.12}, 1, error) &&
           cd_component_add(world, cd_object_create(world, &(cd_object_desc){0}, error), &cd_mesh_renderer_type, &flag,
                            error)
               .id;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: waving_flag SHADER PICTURE\n", stderr);
        return 2;
    }
    cd_error error = {0};
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    cd_world *world = cd_world_create(engine);
    cd_picture *picture = NULL;
    if (world && add_flag(engine, world, argv[1], &error) && cd_world_update(world, 0.25, &error))
        picture = cd_render(world, &(cd_render_desc){.width = 320, .height = 240}, &error);
    bool saved = picture && cd_picture_save(picture, argv[2], &error);
    if (!saved)
        fprintf(stderr, "%s\n", error.message);
    cd_picture_destroy(picture);
    cd_engine_destroy(engine, NULL);
    return saved ? 0 : 1;
}
