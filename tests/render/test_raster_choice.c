/* Which rasteriser `auto` takes, and the cache of that choice. */
#include "render/stage.h"

#include "app/engine.h"
#include "app/raster_choice.h"
#include "base/error.h"
#include "base/os/file.h"
#include "support/device.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

static const cd_device_info CARD = {"Card", "Driver 1", "0000-0001", .kind = CD_DEVICE_DISCRETE_GPU,
                                    .has_atomics64 = true};

static double hardware_seconds; /* against 1 for compute; 0 fails */
static int timings;

static bool pretend(const cd_gpu_desc *desc, uint32_t width, uint32_t height, cd_raster_times *times, cd_error *error) {
    assert_true(width * height > 0 && strncmp(desc->device, "0000-", 5) == 0);
    timings++;
    *times = (cd_raster_times){1, hardware_seconds};
    return hardware_seconds > 0 || cd_fail(error, CD_ERROR_DEVICE_MEMORY, "it is full");
}

static void expect(cd_device_info device, cd_gpu_desc desc, double seconds, cd_raster wanted, bool is_timed) {
    hardware_seconds = seconds;
    timings = 0;
    assert_int_equal(cd_raster_choose(&device, &desc, pretend), wanted);
    assert_int_equal(timings, is_timed);
}

static void only_a_gpu_with_both_is_timed_and_hardware_must_clearly_win(void **state) {
    (void)state;
    cd_gpu_desc uncached = {.pipeline_cache = CD_OFF, .cache_folder = scratch_path("unused")};
    expect(CARD, uncached, 0.5, CD_RASTER_HARDWARE, true);
    expect(CARD, uncached, 0.99, CD_RASTER_COMPUTE, true);
    expect(CARD, uncached, 2, CD_RASTER_COMPUTE, true);
    assert_int_equal(cd_file_get_stamp(uncached.cache_folder), 0);
    cd_device_info other = CARD;
    other.kind = CD_DEVICE_CPU;
    expect(other, uncached, 0.5, CD_RASTER_COMPUTE, false);
    other.has_atomics64 = false;
    expect(other, uncached, 2, CD_RASTER_HARDWARE, false);
}

static void the_choice_is_cached_by_device_and_driver(void **state) {
    (void)state;
    cd_gpu_desc desc = {.cache_folder = scratch_path("choices")};
    expect(CARD, desc, 0, CD_RASTER_COMPUTE, true); /* a failure is not kept */
    expect(CARD, desc, 0.5, CD_RASTER_HARDWARE, true);
    expect(CARD, desc, 2, CD_RASTER_HARDWARE, false);
    expect(CARD, (cd_gpu_desc){.pipeline_cache = CD_OFF, .cache_folder = desc.cache_folder}, 2, CD_RASTER_COMPUTE,
           true);
    cd_device_info updated = CARD, second = CARD;
    updated.driver[7] = second.uuid[8] = '2';
    expect(updated, desc, 2, CD_RASTER_COMPUTE, true);
    expect(updated, desc, 0.5, CD_RASTER_COMPUTE, false);
    expect(second, desc, 2, CD_RASTER_COMPUTE, true);
    expect(CARD, desc, 2, CD_RASTER_HARDWARE, false);

    glob_t files;
    assert_int_equal(glob(scratch_path("choices/*"), 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 3);
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_true(cd_file_write(files.gl_pathv[i], "hardw", 5, NULL));
    globfree(&files);
    expect(CARD, desc, 2, CD_RASTER_COMPUTE, true);
    expect(CARD, desc, 0.5, CD_RASTER_COMPUTE, false);
}

static void the_scene_is_timed_with_both(void **state) {
    (void)state;
    cd_gpu_desc desc = test_gpu_desc();
    cd_raster_times times;
    cd_error error;
    assert_ok(cd_raster_time_scene(&desc, 16, 9, &times, &error), error);
    assert_true(times.compute > 0 && times.hardware > 0 && isfinite(times.compute + times.hardware));
}

static cd_raster find_raster(stage *s, cd_viewport_use use, bool presents) {
    cd_error error;
    s->desc.present = presents;
    cd_packet *packet = cd_packet_prepare(s->world, &(cd_request){&s->desc, NULL, use, true}, &error);
    assert_ok(packet, error);
    cd_raster raster = packet->views.items[0].settings.raster;
    cd_packet_clear(packet);
    return raster;
}

static void only_a_run_of_frames_that_presents_takes_the_choice(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.engine->raster = CD_RASTER_HARDWARE;
    assert_int_equal(find_raster(&s, CD_USE_RUN, true), CD_RASTER_HARDWARE);
    assert_int_equal(find_raster(&s, CD_USE_RUN, false), CD_RASTER_AUTO);
    assert_int_equal(find_raster(&s, CD_USE_STILLS, true), CD_RASTER_AUTO);
    s.desc.settings.raster = CD_RASTER_COMPUTE;
    assert_int_equal(find_raster(&s, CD_USE_RUN, true), CD_RASTER_COMPUTE);
    stage_close(&s);

    stage_open(&s, CD_SIMULATE_NO_ATOMICS64);
    assert_int_equal(cd_engine_choose_raster(s.engine, NULL), CD_RASTER_HARDWARE);
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_gpu_with_both_is_timed_and_hardware_must_clearly_win),
        cmocka_unit_test(the_choice_is_cached_by_device_and_driver),
        cmocka_unit_test(the_scene_is_timed_with_both),
        cmocka_unit_test(only_a_run_of_frames_that_presents_takes_the_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
