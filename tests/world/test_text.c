#include "asset/text/text.h"
#include "world/fixture.h"

#include <dlfcn.h>
#include <stdlib.h>

extern const unsigned char cd_font_IBMPlexSans_Regular[], cd_font_DejaVuSans[];
extern const int cd_font_IBMPlexSans_Regular_size, cd_font_DejaVuSans_size;

/* From the fonts' head, hhea and OS/2 tables. */
#define PLEX_EM 1000
#define PLEX_ASCENT 1025
#define PLEX_LINE 1300
#define PLEX_CAPITALS 698
#define DEJAVU_EM 2048

static const char *write_font(const char *name, const void *bytes, size_t size) {
    must(cd_file_write(scratch_path(name), bytes, size, &test_error));
    return scratch_path(name);
}

static const char *write_default_font(uint32_t index) {
    return index ? write_font("dejavu.ttf", cd_font_DejaVuSans, (size_t)cd_font_DejaVuSans_size)
                 : write_font("plex.ttf", cd_font_IBMPlexSans_Regular, (size_t)cd_font_IBMPlexSans_Regular_size);
}

static cd_font load_font(const char *path) {
    return (cd_font){until_end(cd_font_load(test_assets, path, &test_error).id)};
}

/* The result is valid until the next. */
static const cd_text_layout *lay_out(const char *text, cd_text_style style) {
    static cd_text_layout *last;
    free(last);
    must(last = cd_text_lay_out(test_assets, text, &style, &test_error));
    return last;
}

static int count_libraries(void) {
    int count = 0;
    const char *const names[] = {"libfreetype.so.6", "libharfbuzz.so.0", "libfribidi.so.0"};
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
        count += library && dlclose(library) == 0;
    }
    return count;
}

/* It must run first. */
static void no_library_is_loaded_until_there_is_text(void **state) {
    (void)state;
    must(cd_world_load(test_world, "builtin:showcase", &test_error));
    attach(make_object("sign", CD_NO_OBJECT, (cd_vec3){0}), &cd_text_type, NULL);
    cd_draw_rect(test_world, (cd_rect){0, 0, 9, 9}, 0, 0xff);
    pass_time(1);
    must(cd_mirror_complete(test_world, &test_error));
    assert_int_equal(count_libraries(), 0);
    lay_out("a", (cd_text_style){0});
    assert_int_equal(count_libraries(), 3);
}

/* Compares the glyphs from `*at` on with what hb-shape gives for one run, which begins at the pen and at `offset`. */
static void check_run(const cd_glyph **at, double *pen, uint32_t font, const char *text, uint32_t offset) {
    char command[1024];
    write_text(scratch_path("run.txt"), text);
    snprintf(command, sizeof command,
             "LC_ALL=C hb-shape --utf8-clusters --no-glyph-names -O json '%s' --text-file '%s'",
             write_default_font(font), scratch_path("run.txt"));
    FILE *output = popen(command, "r"); // NOLINT(bugprone-command-processor): it names only this test's files
    assert_non_null(output);
    double unit = 1000.0 / (font ? DEJAVU_EM : PLEX_EM), got[5];
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): each number is compared
    while (fscanf(output, "%*c{\"g\":%lf,\"cl\":%lf,\"dx\":%lf,\"dy\":%lf,\"ax\":%lf,\"ay\":0}", &got[0], &got[1],
                  &got[2], &got[3], &got[4]) == 5) {
        const cd_glyph *glyph = (*at)++;
        assert_true(glyph->index == got[0] && glyph->font == font && glyph->offset == offset + got[1]);
        assert_near(((cd_vec3){glyph->x, glyph->y}), *pen + got[2] * unit, PLEX_ASCENT - got[3] * unit, 0, 0.01);
        *pen += got[4] * unit;
    }
    assert_int_equal(pclose(output), 0);
}

typedef struct text_run {
    const char *text;
    uint32_t font;
} text_run;

/* The runs are given from left to right, and end with an empty one. */
static void check_shaping(const char *text, const text_run *runs) {
    const cd_text_layout *layout = lay_out(text, (cd_text_style){1000});
    const cd_glyph *at = layout->glyphs;
    double pen = 0;
    for (; runs->text; runs++)
        check_run(&at, &pen, runs->font, runs->text, (uint32_t)(strstr(text, runs->text) - text));
    assert_int_equal(at - layout->glyphs, layout->glyph_count);
    assert_double_equal(layout->width, pen, 0.01);
}

static void scripts_are_shaped_as_harfbuzz_says(void **state) {
    (void)state;
    const text_run samples[] = {
        {"AVATAR: a fine office, To Åse x\u0301"},
        {"Съешь ещё этих мягких булок, ГАУ"},
        {"السَّلَام عليكم لا", 1},
        {"שָׁלוֹם עולם", 1},
    };
    for (size_t i = 0; i < CD_COUNT_OF(samples); i++)
        check_shaping(samples[i].text, (text_run[2]){samples[i]});
}

/* By Unicode's annex 9: the first strong letter gives a paragraph its direction, and digits read left to right. */
static void mixed_directions_take_their_visual_order(void **state) {
    (void)state;
#define SHALOM "שלום"
#define OLAM "עולם"
    check_shaping("say " SHALOM " " OLAM "!", (text_run[]){{"say "}, {SHALOM " " OLAM, 1}, {"!"}, {0}});
    check_shaping(SHALOM "abc" OLAM, (text_run[]){{OLAM, 1}, {"abc"}, {SHALOM, 1}, {0}});
    const cd_glyph *glyphs = lay_out(SHALOM "(12)", (cd_text_style){0})->glyphs;
    const uint32_t offsets[] = {11, 9, 10, 8, 6};
    for (size_t i = 0; i < CD_COUNT_OF(offsets); i++)
        assert_int_equal(glyphs[i].offset, offsets[i]);
    uint32_t mirrored = glyphs[0].index;
    assert_int_equal(lay_out("(", (cd_text_style){0})->glyphs->index, mirrored);
    const cd_text_layout *wrapped = lay_out(SHALOM " " OLAM, (cd_text_style){10, .width = 30});
    assert_true(wrapped->line_count == 2 && wrapped->glyphs[0].offset == 6 && wrapped->glyphs[7].offset == 9);
}

static void each_invalid_byte_shows_as_the_replacement_character(void **state) {
    (void)state;
    cd_glyph mark = *lay_out("\uFFFD", (cd_text_style){0})->glyphs;
    assert_int_not_equal(mark.index, 0);
    const char *const wrong[] = {"\xff", "\x80", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < 2 * CD_COUNT_OF(wrong); i++) {
        char text[16];
        snprintf(text, sizeof text, "a%s%s", wrong[i / 2], i % 2 ? "z" : "");
        const cd_text_layout *layout = lay_out(text, (cd_text_style){0});
        assert_int_equal(layout->glyph_count, strlen(text));
        for (size_t k = 0; k < layout->glyph_count; k++)
            assert_int_equal(layout->glyphs[k].index == mark.index && layout->glyphs[k].font == mark.font,
                             text[k] != 'a' && text[k] != 'z');
    }
}

static void a_character_comes_from_the_first_font_that_has_it(void **state) {
    (void)state;
    cd_font plex = load_font(write_default_font(0)), dejavu = load_font(write_default_font(1));
    const cd_glyph *glyphs =
        lay_out("a☃止", (cd_text_style){.font = plex, .fallbacks = {(cd_font[]){{0}, dejavu}, 2}})->glyphs;
    assert_true(glyphs[0].font == 0 && glyphs[1].font == 1 && glyphs[1].index != 0 && glyphs[2].index == 0);
    assert_int_equal(lay_out("☃", (cd_text_style){.font = plex})->glyphs->font, 2);
    assert_int_equal(lay_out("☃", (cd_text_style){.font = dejavu})->glyphs->font, 0);
}

static float measure(const char *text) {
    return lay_out(text, (cd_text_style){10})->width;
}

static void check_line_starts(const char *text, float width, uint32_t count, const uint32_t *offsets) {
    const cd_text_layout *layout = lay_out(text, (cd_text_style){10, .width = width});
    assert_int_equal(layout->line_count, count);
    for (uint32_t i = 0, line = 0; i < layout->glyph_count; i++) {
        line += i > 0 && layout->glyphs[i].y > layout->glyphs[i - 1].y;
        assert_true(layout->glyphs[i].offset >= offsets[line]);
        assert_true(line + 1 == count || layout->glyphs[i].offset < offsets[line + 1]);
    }
}

static void lines_wrap_at_the_last_chance_that_fits(void **state) {
    (void)state;
    check_line_starts("one two one two", measure("one two"), 2, (uint32_t[]){0, 8});
    check_line_starts("one two one two", measure("one two") - 0.5F, 4, (uint32_t[]){0, 4, 8, 12});
    check_line_starts("well-made", measure("well-m"), 2, (uint32_t[]){0, 5});
    check_line_starts("mmmmm", measure("mm") + 1, 3, (uint32_t[]){0, 2, 4});
    check_line_starts("ax\u0301b", 0.01F, 3, (uint32_t[]){0, 1, 4});
    check_line_starts("止止。止", measure("止止") + 1, 3, (uint32_t[]){0, 3, 9});
    check_line_starts("a\r\nb\nc", 0, 3, (uint32_t[]){0, 3, 5});
}

static void text_is_measured_and_aligned(void **state) {
    (void)state;
    float wide = measure("wide one"), narrow = measure("i"), line = 10.0F * PLEX_LINE / PLEX_EM;
    for (int i = 0; i < 6; i++) {
        cd_text_style style = {10, .width = i < 3 ? 0 : 100, .align = i % 3, .line_spacing = 2};
        const cd_text_layout *layout = lay_out("i\n\nwide one", style);
        assert_true(layout->line_count == 3 && layout->width == wide);
        assert_double_equal(layout->height, 5 * line, 1e-4);
        assert_double_equal(layout->glyphs[0].x, (style.width - narrow) * (i % 3) / 2, 1e-4);
        assert_double_equal(layout->glyphs[1].y - layout->glyphs[0].y, 4 * line, 1e-4);
    }
    assert_true(measure("") == 0 && measure("\xef\xbb\xbfi") == narrow);
    assert_double_equal(lay_out("i", (cd_text_style){0})->width, 1.6 * narrow, 1e-5);
    assert_null(cd_text_lay_out(test_assets, "a", &(cd_text_style){NAN}, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "finite");
    assert_null(cd_text_lay_out(test_assets, "a", &(cd_text_style){.font = {make_texture(1).id}}, &test_error));
    assert_int_equal(test_error.code, CD_ERROR_ARGUMENT);
}

static void a_damaged_font_is_refused_or_drawn_within_bounds(void **state) {
    (void)state;
    cd_text_style style = {.font = load_font(write_font("notes.ttf", "no font", 7))};
    assert_null(cd_text_lay_out(test_assets, "a", &style, &test_error));
    assert_error(test_error, CD_ERROR_FORMAT, "notes.ttf: it is not a TrueType");
    size_t size = (size_t)cd_font_IBMPlexSans_Regular_size;
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    uint64_t seed = 1;
    int shown = 0;
    for (int round = 0; round < 60; round++) {
        memcpy(bytes, cd_font_IBMPlexSans_Regular, size);
        for (int i = 0; i < (round % 2 ? 3000 : 6); i++) /* anywhere, or in the first tables */
            bytes[next_random(&seed, round % 2 ? (uint32_t)size : 600)] = (uint8_t)next_random(&seed, 256);
        uint8_t *head = memmem(bytes, size, "\x5f\x0f\x3c\xf5", 4);
        if (round % 10 == 0 && head) /* an em of a few units makes every glyph huge */
            memcpy(head + 6, (uint8_t[]){0, (uint8_t)(16 + round)}, 2);
        char name[16];
        snprintf(name, sizeof name, "%d.ttf", round);
        cd_text text = {"Affine Åx\u0301", .font = load_font(write_font(name, bytes, round % 7 ? size : size / 2))};
        cd_object sign = make_object("sign", CD_NO_OBJECT, (cd_vec3){0});
        if (cd_component_add(test_world, sign, &cd_text_type, &text, &test_error).id)
            shown++;
        else
            assert_true(test_error.code == CD_ERROR_FORMAT || test_error.code == CD_ERROR_UNSUPPORTED);
        must(cd_object_destroy(test_world, sign, &test_error));
    }
    assert_true(shown > 10 && shown < 60);
    free(bytes);
}

/* The box around the texels that are mostly covered, in the world. */
static cd_box measure_ink(cd_object sign) {
    cd_box quad = cd_object_get_bounds(test_world, sign), ink = cd_box_empty();
    const cd_mesh_renderer *renderer = cd_component_record_get_renderer(cd_node_get(test_world, sign)->components);
    cd_material_desc desc;
    must(cd_material_get(test_assets, renderer->material, &desc, &test_error));
    const cd_pixels *pixels =
        cd_asset_get_content(test_assets, desc.maps[CD_MAP_BASE_COLOR].texture.id, CD_TYPE_TEXTURE);
    for (uint32_t y = 0; y < pixels->height; y++) {
        for (uint32_t x = 0; x < pixels->width; x++) {
            cd_vec3 at = {quad.min.x + (quad.max.x - quad.min.x) * (x + 0.5) / pixels->width,
                          quad.max.y - (quad.max.y - quad.min.y) * (y + 0.5) / pixels->height};
            if (((const uint8_t *)pixels->data)[4 * (y * pixels->width + x) + 3] > 127)
                ink = cd_box_merge(ink, (cd_box){at, at});
        }
    }
    cd_shared_release(pixels);
    return ink;
}

static void the_component_shows_text_of_its_size_in_its_place(void **state) {
    (void)state;
    cd_object sign = make_object("sign", CD_NO_OBJECT, (cd_vec3){0});
    cd_component component = attach(sign, &cd_text_type, &(cd_text){"HH"});
    cd_text *text = cd_component_get_data(test_world, component);
    const float sizes[] = {0.25F, 1e-6F, 5e4F}, widths[] = {0, 0, 3e38F};
    double advance = measure("HH") / 10, baseline = (PLEX_LINE / 2.0 - PLEX_ASCENT) / PLEX_EM;
    for (int i = 0; i < 9; i++) {
        *text = (cd_text){"HH", sizes[i / 3], .width = widths[i / 3], .align = i % 3};
        must(cd_component_commit(test_world, component, &test_error));
        cd_box ink = measure_ink(sign);
        assert_double_equal(ink.min.y / text->size, baseline, 0.02);
        assert_double_equal(ink.max.y / text->size, baseline + (double)PLEX_CAPITALS / PLEX_EM, 0.02);
        assert_double_equal(cd_box_get_center(ink).x / text->size, advance * (1 - i % 3) / 2, 0.02);
    }
    size_t assets = cd_assets_get_count(test_assets);
    must(cd_object_instantiate(test_world, sign, CD_NO_OBJECT, &test_error).id);
    assert_int_equal(cd_assets_get_count(test_assets), assets);
    *text = (cd_text){"  ", 1};
    must(cd_component_commit(test_world, component, &test_error));
    assert_true(cd_box_is_empty(cd_object_get_bounds(test_world, sign)));
}

static void a_scene_file_keeps_text_and_names_its_font(void **state) {
    (void)state;
    cd_text text = {"Привет", .font = load_font(write_default_font(1))};
    attach(make_object("sign", CD_NO_OBJECT, (cd_vec3){0}), &cd_text_type, &text);
    cd_box before = cd_object_get_bounds(test_world, CD_NO_OBJECT);
    must(cd_world_save(test_world, scratch_path("sign.scene.json"), &test_error));
    end_world(NULL);
    begin_world(NULL);
    must(cd_world_load(test_world, scratch_path("sign.scene.json"), &test_error));
    assert_near(cd_object_get_bounds(test_world, CD_NO_OBJECT).max, before.max.x, before.max.y, 0, 0);
    char *file = read_text(scratch_path("sign.scene.json"));
    assert_true(strstr(file, "\"dejavu.ttf\"") && !strstr(file, "texels"));
    free(file);
}

static void a_billboard_faces_the_camera_and_rests_with_it(void **state) {
    (void)state;
    cd_object eye = make_object("eye", CD_NO_OBJECT, (cd_vec3){3, 4, 0});
    cd_object sign = make_object("sign", CD_NO_OBJECT, (cd_vec3){0, 0, 1});
    attach(eye, &cd_camera_type, NULL);
    attach(sign, &cd_text_type, &(cd_text){"a", .billboard = true});
    must(cd_object_look_at(test_world, eye, (cd_vec3){0}, (cd_vec3){0, 1, 0}, &test_error));
    pass_time(1);
    cd_matrix pose = cd_object_get_world_matrix(test_world, sign);
    assert_near(cd_matrix_get_column(&pose, 2), 0.6, 0.8, 0, 1e-12);
    uint64_t revision = test_world->revision;
    pass_time(1);
    assert_int_equal(test_world->revision, revision);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(no_library_is_loaded_until_there_is_text),
        world_test(scripts_are_shaped_as_harfbuzz_says),
        world_test(mixed_directions_take_their_visual_order),
        world_test(each_invalid_byte_shows_as_the_replacement_character),
        world_test(a_character_comes_from_the_first_font_that_has_it),
        world_test(lines_wrap_at_the_last_chance_that_fits),
        world_test(text_is_measured_and_aligned),
        world_test(a_damaged_font_is_refused_or_drawn_within_bounds),
        world_test(the_component_shows_text_of_its_size_in_its_place),
        world_test(a_scene_file_keeps_text_and_names_its_font),
        world_test(a_billboard_faces_the_camera_and_rests_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
