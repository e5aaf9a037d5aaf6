/* Loads a model and saves a picture of it: first_picture MODEL [PICTURE] */
#include <candela/candela.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: first_picture MODEL [PICTURE]\n", stderr);
        return 2;
    }
    cd_error error = {0};
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    cd_world *world = cd_world_create(engine);
    cd_picture *picture = NULL;
    if (world && cd_world_load(world, argv[1], &error))
        picture = cd_render(world, &(cd_render_desc){.width = 1280, .height = 720}, &error);
    bool saved = picture && cd_picture_save(picture, argc > 2 ? argv[2] : "picture.png", &error);
    if (!saved)
        fprintf(stderr, "%s\n", error.message);
    cd_picture_destroy(picture);
    cd_engine_destroy(engine, NULL);
    return saved ? 0 : 1;
}
