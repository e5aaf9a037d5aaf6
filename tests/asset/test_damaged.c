#include "asset/sample.h"
#include "base/os/file.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

#define PRIMITIVE "meshes/0/primitives/0/"

static void each_wrong_field_is_named(void **state) {
    (void)state;
    static const struct {
        const char *path, *value, *words;
        cd_error_code code; /* zero for CD_ERROR_FORMAT */
    } faults[] = {
        {"asset", NULL, "not glTF"},
        {"asset/version", "'1.0'", "version 1.0", CD_ERROR_UNSUPPORTED},
        {"asset/minVersion", "'2.1'", "version 2.1", CD_ERROR_UNSUPPORTED},
        {"extensionsRequired", "['ACME_fur']", "ACME_fur", CD_ERROR_UNSUPPORTED},
        {"extensionsRequired", "['ACME_fur']", "ACME_fur", CD_ERROR_UNSUPPORTED},
        {"nodes", "{}", "\"nodes\" that is not a list"},
        {"scene", "1", "names scene 1"},
        {"scenes/0/nodes/0", "4", "scene 0 names node 4"},
        {"buffers/0/uri", "'gone.bin'", "gone.bin: cannot open", CD_ERROR_FILE},
        {"buffers/0/uri", "'.'", "a folder", CD_ERROR_FILE},
        {"buffers/0/uri", "'a%00.bin'", "zero byte"},
        {"buffers/0/uri", "'https://models.invalid/a.bin'", "not a local file", CD_ERROR_UNSUPPORTED},
        {"buffers/0/uri", "'data:application/octet-stream;base64,AA*A'", "base64"},
        {"buffers/0/uri", "'data:application/octet-stream;base64,AAAA'", "its data URI holds 3"},
        {"buffers/0/byteLength", "1e6", "buffer 0 is cut short"},
        {"buffers/0/byteLength", "40", "buffer view 0 reaches 8 bytes past the end of buffer 0"},
        {"bufferViews/0/byteOffset", "-4", "buffer view 0 has a field \"byteOffset\""},
        {"bufferViews/0/byteOffset", "9e15", "buffer view 0 reaches"},
        {"bufferViews/0/byteStride", "8", "accessor 0 has elements of 12 bytes"},
        {"bufferViews/0/byteStride", "16", "accessor 0 reads 12 bytes past the end of buffer view 0"},
        {"bufferViews/0/buffer", "1", "names buffer 1"},
        {"bufferViews/0/extensions/EXT_meshopt_compression",
         "{'buffer': 0, 'byteLength': 48, 'byteStride': 12, 'count': 4, 'mode': 'ATTRIBUTES'}", "damaged meshopt"},
        {"bufferViews/0/extensions/EXT_meshopt_compression",
         "{'buffer': 0, 'byteLength': 48, 'byteStride': 12, 'count': 2e9, 'mode': 'ATTRIBUTES'}", "cannot hold"},
        {"accessors/0/count", "2000000000", "accessor 0 reads 23999999952 bytes past the end of buffer view 0"},
        {"accessors/0/count", "1e12", "accessor 0 has a count", CD_ERROR_LIMIT},
        {"accessors/0/count", "3.5", "\"count\" that is not a whole number"},
        {"accessors/0/count", NULL, "accessor 0 lacks the field \"count\""},
        {"accessors/0/type", "'VEC2'", "takes POSITION from accessor 0"},
        {"accessors/0/componentType", "5124", "componentType 5124"},
        {"accessors/0", "{'componentType': 5126, 'type': 'VEC3', 'count': 2e9}", "no buffer view", CD_ERROR_LIMIT},
        {"accessors/1/count", "3", "count of 3 for NORMAL"},
        {"accessors/3/componentType", "5120", "unsigned integers"},
        {"accessors/3/bufferView", "4", "triangle 0 has the index 9, but there are only 4 vertices"},
        {"accessors/10/sparse/count", "5", "5 sparse values"},
        {"accessors/10/sparse/count", "2", "accessor 10 reads 1 bytes past"},
        {"accessors/10/sparse/indices", "{'bufferView': 4, 'byteOffset': 2, 'componentType': 5121}", "sparse index 9"},
        {PRIMITIVE "mode", "7", "primitive 0 of mesh 0 has the unknown mode 7"},
        {PRIMITIVE "material", "1", "names material 1"},
        {PRIMITIVE "attributes/POSITION", "99", "names accessor 99"},
        {"meshes/0/weights", "[1, 2]", "mesh 0 has a field \"weights\""},
        {"materials/0/normalTexture/index", "1", "material 0 names texture 1"},
        {"materials/0/alphaMode", "'CLEAR'", "CLEAR"},
        {"textures/0/source", "1", "texture 0 names image 1"},
        {"nodes/0/children", "[0]", "node 0 is its own child"},
        {"nodes/2/children", "[1]", "cycle"},
        {"nodes/0/children", "[2]", "already a child"},
        {"nodes/0/mesh", "'0'", "node 0 has a mesh index"},
        {"nodes/0/scale", "[1, 1]", "\"scale\" that is not 3 finite numbers"},
        {"nodes/0/scale", "[1, 1, 1e300]", "\"scale\""},
        {"nodes/3", "7", "node 3 is not a JSON object"},
        {"cameras/0/perspective/yfov", "45", "camera 0 needs a yfov"},
        {"extensions/KHR_lights_punctual/lights/0/type", "'area'", "light 0 has the type \"area\""},
        {"skins/0/joints", "[1]", "joint index 1, but its skin has only 1"},
        {"skins/0/joints", "[1, 2, 3]", "only 2 inverse bind matrices"},
        {"skins/0/joints", "[1, 9]", "skin 0 names node 9"},
        {"animations/0/samplers/1/interpolation", "'STEP'", "channel 1 of animation 0 needs 2 values"},
        {"animations/0/channels/0/sampler", "2", "names sampler 2"},
        {"accessors/7", "{'bufferView': 5, 'byteOffset': 4, 'componentType': 5126, 'type': 'SCALAR', 'count': 2}",
         "times that go back"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(faults); i++) {
        sample file = sample_create_rich();
        sample_set(&file, faults[i].path, faults[i].value ? "%s" : NULL, faults[i].value);
        sample_refuse(&file, faults[i].code ? faults[i].code : CD_ERROR_FORMAT, faults[i].words);
    }
}

static size_t view_offset(const sample *file, size_t view) {
    return (size_t)json_integer_value(
        json_object_get(json_array_get(json_object_get(file->root, "bufferViews"), view), "byteOffset"));
}

static void positions_matrices_and_keys_must_be_finite(void **state) {
    (void)state;
    const size_t views[] = {0, 6, 7, 9};
    for (size_t i = 0; i < 2 * CD_COUNT_OF(views); i++) {
        sample file = sample_create_rich();
        memcpy(file.binary.items + view_offset(&file, views[i / 2]), &(float){i % 2 ? NAN : -INFINITY}, 4);
        sample_refuse(&file, CD_ERROR_FORMAT, "not finite");
    }
}

static void refuse_bytes(const void *data, size_t size, const char *words) {
    cd_error error;
    assert_ok(cd_file_write(scratch_path("bytes.glb"), data, size, &error), error);
    assert_null(cd_model_data_read(scratch_path("bytes.glb"), NULL, &error));
    assert_error(error, CD_ERROR_FORMAT, words);
    assert_error(error, CD_ERROR_FORMAT, "bytes.glb: ");
}

static void other_files_are_told_apart(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"", "empty"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
        {"<!DOCTYPE html>", "is not glTF"},
        {"{\"asset\":\n {\"version\": NaN}}", "invalid JSON at line 2"},
        {"{\"asset\": ", "cut short"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(files); i++)
        refuse_bytes(files[i][0], strlen(files[i][0]), files[i][1]);
    static char deep[200000] = "{\"extras\":";
    memset(deep + 10, '[', sizeof deep - 10);
    refuse_bytes(deep, sizeof deep, "depth");
}

static cd_bytes rich_bytes(void) {
    sample file = sample_create_rich();
    cd_bytes bytes;
    cd_error error;
    assert_ok(cd_file_read(sample_save(&file), &bytes, &error), error);
    sample_free(&file);
    return bytes;
}

static void a_glb_cut_anywhere_is_refused(void **state) {
    (void)state;
    cd_bytes bytes = rich_bytes();
    for (size_t size = 4; size < bytes.size; size += size < 32 ? 1 : 37)
        refuse_bytes(bytes.data, size, "cut short");
    free(bytes.data);
}

typedef struct outcomes {
    size_t read, refused;
} outcomes;

static void read_or_refuse(const char *path, outcomes *seen) {
    cd_error error = {0};
    cd_model_data *model = cd_model_data_read(path, NULL, &error);
    if (model)
        check_model(model);
    else
        assert_true(error.code != CD_OK && error.code != CD_ERROR_MEMORY && strstr(error.message, path));
    *(model ? &seen->read : &seen->refused) += 1;
    cd_shared_release(model);
}

static void replace_within(sample *file, json_t *parent, const json_t *wrong, outcomes *seen) {
    void *field = json_object_iter(parent);
    for (size_t index = 0; field || index < json_array_size(parent); index++) {
        json_t *right = json_incref(field ? json_object_iter_value(field) : json_array_get(parent, index));
        for (size_t i = 0; i <= json_array_size(wrong); i++) {
            json_t *value = i < json_array_size(wrong) ? json_array_get(wrong, i) : right;
            assert_int_equal(field ? json_object_iter_set(parent, field, value) : json_array_set(parent, index, value),
                             0);
            if (value != right)
                read_or_refuse(sample_save(file), seen);
        }
        replace_within(file, right, wrong, seen);
        json_decref(right);
        field = json_object_iter_next(parent, field);
    }
}

static void any_value_anywhere_is_read_or_refused(void **state) {
    (void)state;
    sample file = sample_create_rich();
    json_t *wrong = json_loads("[null, -1, 0, 1, 3, 4294967295, 3e38, \"\", [], {}]", 0, NULL);
    outcomes seen = {0};
    replace_within(&file, file.root, wrong, &seen);
    assert_true(seen.read > 300 && seen.refused > 1000);
    json_decref(wrong);
    sample_free(&file);
}

/* Digits become other digits, so that most files stay JSON and reach the deeper checks. */
static void random_damage_is_read_or_refused(void **state) {
    (void)state;
    cd_bytes sound = rich_bytes();
    uint8_t *bytes = malloc(sound.size);
    assert_non_null(bytes);
    uint64_t seed = 1;
    outcomes seen = {0};
    for (int round = 0; round < 3000; round++) {
        memcpy(bytes, sound.data, sound.size);
        for (int changes = 1 + round % 5; changes > 0;) {
            uint8_t *at = &bytes[random_below(&seed, (uint32_t)sound.size)];
            bool digit = *at >= '0' && *at <= '9';
            if (digit || *at < ' ' || round % 8 == 0) {
                *at = (uint8_t)(digit ? '0' + random_below(&seed, 10) : random_below(&seed, 256));
                changes--;
            }
        }
        cd_error error;
        assert_ok(cd_file_write(scratch_path("random.glb"), bytes, sound.size, &error), error);
        read_or_refuse(scratch_path("random.glb"), &seen);
    }
    assert_true(seen.read > 300 && seen.refused > 300);
    free(bytes);
    free(sound.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wrong_field_is_named),
        cmocka_unit_test(positions_matrices_and_keys_must_be_finite),
        cmocka_unit_test(other_files_are_told_apart),
        cmocka_unit_test(a_glb_cut_anywhere_is_refused),
        cmocka_unit_test(any_value_anywhere_is_read_or_refused),
        cmocka_unit_test(random_damage_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
