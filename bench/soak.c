/* soak MODEL [FRAMES ROUNDS ENGINES]: tiny frames in the threaded loop, rounds of loading and releasing the model,
 * and whole engines. It fails unless the first picture comes back after each, and memory ends within 5% of its level
 * after warm-up. */
#include <candela/candela.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIDE 16
#define PICTURE_BYTES ((size_t)SIDE * SIDE * 4)
#define SPARKS 8

static const char *model_path;
static cd_error error;
static const cd_sky_light sky = {.color = {0.2f, 0.4f, 0.8f}, .intensity = 1};
static const cd_render_desc tiny = {SIDE, SIDE, .environment = &sky, .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR),
                                    .settings = {.samples = 1, .exposure = 1}};

static void require(bool ok, const char *otherwise) {
    if (!ok) {
        fprintf(stderr, "soak: %s\n", otherwise);
        exit(1);
    }
}

/* Free pages of the heap go back first, so that only what is in use counts. */
static double get_resident_megabytes(void) {
    char line[256] = "";
    malloc_trim(0);
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file) && strchr(line, ' '), "cannot read /proc/self/statm");
    fclose(file);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static cd_world *open_world(cd_engine **engine) {
    *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    cd_world *world = cd_world_create(*engine);
    require(world && cd_world_load(world, model_path, &error), error.message);
    return world;
}

/* Gives the device's memory. */
static uint64_t check_picture(cd_world *world) {
    static uint8_t first[PICTURE_BYTES];
    static bool has_first;
    cd_render_desc still = tiny;
    still.cut = true; /* so that no frame before it shows */
    const cd_picture *picture = cd_render_borrow(world, &still, &error);
    require(picture, error.message);
    require(picture->stats.triangles.drawn > 0, "the picture shows nothing");
    if (!has_first)
        memcpy(first, picture->pixels[CD_OUTPUT_COLOR], PICTURE_BYTES);
    has_first = true;
    require(memcmp(first, picture->pixels[CD_OUTPUT_COLOR], PICTURE_BYTES) == 0, "the picture has changed");
    return picture->stats.gpu_bytes;
}

/* Each frame replaces one spark: an object with a mesh, a material, a texture, a light and a spinner of its own. */
static bool replace_spark(void *user, cd_world *world, uint64_t frame, cd_render_desc *render) {
    render->settings.effects = frame % 100 == 0 ? CD_ON : CD_OFF; /* shadow maps are large, however tiny the frame */
    cd_object *spark = (cd_object *)user + frame % SPARKS;
    cd_assets *assets = cd_world_get_assets(world);
    cd_material_desc paint = cd_material_defaults();
    paint.maps[0].texture = cd_texture_create(assets, &(cd_texture_desc){.width = 1, 1, .texels = &frame}, &error);
    cd_mesh_renderer renderer = {cd_mesh_create_box(assets, (cd_vec3){0.3, 0.3, 0.3}, &error),
                                 cd_material_create(assets, "spark", &paint, &error)};
    cd_object_destroy(world, *spark, NULL);
    *spark = cd_object_create(world, &(cd_object_desc){"spark", .position = {(double)(frame % 5) - 2, 1, 1}}, &error);
    require(cd_component_add(world, *spark, &cd_mesh_renderer_type, &renderer, &error).id &&
                cd_component_add(world, *spark, &cd_light_type, NULL, &error).id &&
                cd_component_add(world, *spark, &cd_spinner_type, NULL, &error).id,
            error.message);
    cd_asset_release(assets, paint.maps[0].texture.id);
    cd_asset_release(assets, renderer.material.id);
    cd_asset_release(assets, renderer.mesh.id);
    return true;
}

static uint64_t soak(cd_world *world, long frames, long rounds, long engines) {
    cd_object sparks[SPARKS] = {0};
    cd_loop_desc loop = {{tiny, .user = sparks}, (uint64_t)frames, 0.01, replace_spark};
    require(cd_world_run(world, &loop, &error), error.message);
    for (int i = 0; i < SPARKS; i++)
        cd_object_destroy(world, sparks[i], NULL);
    check_picture(world);
    for (long i = 0; i < rounds; i++) {
        require(cd_object_destroy(world, cd_object_get_first_child(world, CD_NO_OBJECT), &error), error.message);
        require(cd_assets_get_count(cd_world_get_assets(world)) == 0, "an asset outlived its last user");
        require((i % 2 || cd_render_borrow(world, &tiny, &error)) && cd_world_load(world, model_path, &error),
                error.message);
        check_picture(world);
    }
    for (long i = 0; i < engines; i++) {
        cd_engine *engine;
        check_picture(open_world(&engine));
        require(cd_engine_destroy(engine, &error), error.message);
    }
    return check_picture(world);
}

int main(int argc, char **argv) {
    require(argc == 2 || argc == 5, "give MODEL [FRAMES ROUNDS ENGINES]");
    long counts[3] = {150000, 1000, 200};
    for (int i = 2; i < argc; i++)
        counts[i - 2] = strtol(argv[i], NULL, 10);
    require(counts[0] > 0, "there must be frames");
    model_path = argv[1];
    /* malloc_trim leaves the free top of other threads' arenas, and glibc lets each grow to many megabytes. */
    mallopt(M_TRIM_THRESHOLD, 128 << 10);
    cd_engine *engine;
    cd_world *world = open_world(&engine);
    check_picture(world);
    double began = cd_system_get_seconds();
    double device_before = (double)soak(world, 300 + counts[0] / 50, 4 + counts[1] / 50, 2 + counts[2] / 50);
    double host_before = get_resident_megabytes();
    double device_after = (double)soak(world, counts[0], counts[1], counts[2]), host_after = get_resident_megabytes();
    printf("%ld frames, %ld rounds and %ld engines in %.0f s, with the right picture\n", counts[0], counts[1],
           counts[2], cd_system_get_seconds() - began);
    printf("host: %.1f MB after warm-up, %.1f MB at the end (%+.1f%%)\n", host_before, host_after,
           100 * (host_after / host_before - 1));
    printf("device: %.0f bytes after warm-up, %.0f at the end\n", device_before, device_after);
    require(cd_engine_destroy(engine, &error), error.message);
    require(device_after <= 1.05 * device_before, "the device's memory has grown by more than 5%");
#ifndef __SANITIZE_ADDRESS__ /* it holds freed memory back, and finds leaks itself */
    require(host_after <= 1.05 * host_before, "the host's memory has grown by more than 5%");
#endif
    return 0;
}
