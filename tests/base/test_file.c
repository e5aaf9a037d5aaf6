#include "base/error.h"
#include "base/os/file.h"
#include "support/support.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_content(const char *path, const char *text) {
    cd_error error;
    cd_bytes bytes;
    assert_ok(cd_file_read(path, &bytes, &error), error);
    assert_int_equal(bytes.size, strlen(text));
    assert_string_equal((char *)bytes.data, text);
    free(bytes.data);
    glob_t leftovers;
    assert_int_equal(glob(scratch_path(".candela-*"), 0, NULL, &leftovers), GLOB_NOMATCH);
}

static void replacing_keeps_the_mode_and_the_link(void **state) {
    (void)state;
    cd_error error;
    const char *path = scratch_path("b\xc3\xbcro 1.txt"), *link = scratch_path("link");
    assert_ok(cd_file_write(path, "", 0, &error), error);
    expect_content(path, "");
    assert_int_equal(chmod(path, 0640) | symlink(path, link), 0);
    assert_ok(cd_file_write(link, "new", 3, &error), error);
    expect_content(path, "new");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

static bool give_up(FILE *stream, const void *user, cd_error *error) {
    fputs(user, stream);
    return cd_fail(error, CD_ERROR_LIMIT, "too much");
}

static void a_failed_write_leaves_the_earlier_file(void **state) {
    (void)state;
    cd_error error;
    const char *path = scratch_path("kept.txt");
    assert_ok(cd_file_write(path, "earlier", 7, &error), error);
    assert_false(cd_file_write_with(path, give_up, "half", &error));
    assert_error(error, CD_ERROR_LIMIT, "too much");
    expect_content(path, "earlier");

    static const char large[1 << 20];
    struct rlimit limit; /* stands in for a full disk */
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, limit.rlim_max}), 0);
    bool written = cd_file_write(path, large, sizeof large, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_false(written);
    assert_error(error, CD_ERROR_FILE, "kept.txt: cannot write");
    expect_content(path, "earlier");
}

static void errors_name_the_path_and_the_cause(void **state) {
    (void)state;
    cd_error error;
    cd_bytes bytes;
    assert_false(cd_file_read(scratch_path("gone"), &bytes, &error));
    assert_error(error, CD_ERROR_FILE, "gone: cannot open: No such file");
    assert_false(cd_file_read(scratch_path("."), &bytes, &error));
    assert_error(error, CD_ERROR_FILE, "is a folder");
    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_false(cd_file_read(scratch_path("pipe"), &bytes, &error));
    assert_error(error, CD_ERROR_FILE, "pipe: is not a regular file");
    assert_false(cd_file_write(scratch_path("gone/file"), "", 0, &error));
    assert_error(error, CD_ERROR_FILE, "gone/file: cannot write");
    cd_error_prefix(&error, "scene %d", 2);
    assert_error(error, CD_ERROR_FILE, "scene 2: /");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replacing_keeps_the_mode_and_the_link),
        cmocka_unit_test(a_failed_write_leaves_the_earlier_file),
        cmocka_unit_test(errors_name_the_path_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
