/* Text files give the same result however they were saved, and whatever locale the program has set. */
#include "asset/material_shader.h"
#include "base/os/file.h"
#include "support/support.h"

#include <candela/candela.h>

#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char obj[] = "mtllib größe.mtl\nusemtl grün\nv 0 0 0\n  v\t1.25  0 0\nv 0 2.5e-1 0\nf 1 2 3\n";
static const char mtl[] = "newmtl grün\nKd 0.25 0.5 0.75\n";
static const char gltf[] =
    "{\"asset\": {\"version\": \"2.0\"},\n\"nodes\": [{\"name\": \"größe\", \"mesh\": 0, \"scale\": [1.25, 0.25, "
    "1]}],\n"
    "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],\n"
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5120, \"count\": 3, \"type\": \"VEC3\"}],\n"
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 9}],\n"
    "\"buffers\": [{\"byteLength\": 9, \"uri\": \"data:;base64,AAAAAQAAAAEA\"}]}\n";
static const char shader[] =
    "{\"format\": \"candela-shader\",\n\"version\": 1, \"stages\": \"größe.glsl\",\n\"padding\": 0.25}\n";

/* With a byte-order mark, Windows' line ends, and tabs after colons. */
static const char *save_on_windows(const char *name, const char *text) {
    char *out = malloc(3 + 3 * strlen(text)), *next = out;
    assert_non_null(out);
    next = mempcpy(next, "\xef\xbb\xbf", 3);
    for (; *text; text++) {
        const char *swap = *text == '\n' ? " \r\n" : *text == ' ' && text[-1] == ':' ? " \t" : NULL;
        next = mempcpy(next, swap ? swap : text, swap ? strlen(swap) : 1);
    }
    assert_true(cd_file_write(scratch_path(name), out, (size_t)(next - out), NULL));
    free(out);
    return scratch_path(name);
}

/* Few machines have such a locale installed, so one is compiled. False where that cannot be done. */
static bool use_decimal_comma(void) {
    static const char source[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
    assert_true(cd_file_write(scratch_path("comma.txt"), source, strlen(source), NULL));
    char *words[] = {
        "localedef", "--quiet", "-c", "-i", (char *)scratch_path("comma.txt"), (char *)scratch_path("comma"), NULL};
    pid_t child;
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path(""), 1);
    return setlocale(LC_NUMERIC, "comma") && strcmp(localeconv()->decimal_point, ",") == 0;
}

/* Gives the world, whose model is 1.25 by 0.25. */
static cd_world *load(cd_engine *engine, const char *path) {
    cd_error error;
    cd_world *world = cd_world_create(engine);
    assert_ok(cd_world_load(world, path, &error), error);
    cd_box box = cd_object_get_bounds(world, CD_NO_OBJECT);
    assert_true(box.max.x == 1.25 && box.max.y == 0.25);
    return world;
}

static void check_files(void) {
    cd_error error;
    cd_engine *engine = cd_engine_create(&(cd_engine_desc){0}, &error);
    cd_assets *assets = cd_engine_get_assets(engine);
    save_on_windows("größe.mtl", mtl);
    load(engine, save_on_windows("größe.obj", obj));
    cd_model model = cd_model_load(assets, scratch_path("größe.obj"), NULL, &error);
    cd_material_desc desc;
    assert_ok(cd_material_get(assets, cd_model_get_material(assets, model, 0), &desc, &error), error);
    assert_true(desc.base_color.b == 0.75F);

    cd_world *world = load(engine, save_on_windows("größe.gltf", gltf));
    cd_bytes scene;
    assert_ok(cd_world_save(world, scratch_path("a.scene.json"), &error), error);
    assert_ok(cd_file_read(scratch_path("a.scene.json"), &scene, &error), error);
    assert_non_null(strstr((char *)scene.data, "1.25"));
    load(engine, save_on_windows("größe.scene.json", (char *)scene.data));
    free(scene.data);

    cd_shader_file file = {0};
    assert_ok(cd_shader_file_read(save_on_windows("größe.shader", shader), &file, &error), error);
    assert_true(file.padding == 0.25F);
    assert_string_equal(file.stages[CD_SHADER_VERTEX], scratch_path("größe.glsl"));
    cd_shader_file_free(&file);
    assert_ok(cd_engine_destroy(engine, &error), error);
}

static void files_that_were_saved_on_windows_read_the_same(void **state) {
    (void)state;
    check_files();
}

static void files_read_the_same_with_a_decimal_comma(void **state) {
    (void)state;
    if (!use_decimal_comma())
        skip();
    check_files();
    setlocale(LC_NUMERIC, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_that_were_saved_on_windows_read_the_same),
        cmocka_unit_test(files_read_the_same_with_a_decimal_comma),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
