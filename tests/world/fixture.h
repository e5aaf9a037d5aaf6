/* A world with no engine and no device, and small things to put in it. */
#ifndef TESTS_WORLD_FIXTURE_H
#define TESTS_WORLD_FIXTURE_H

#include "support/support.h"
#include "world/extract/mirror.h"

#include <candela/candela.h>

#include <math.h>
#include <stdio.h>

extern cd_assets *test_assets;
extern cd_world *test_world;
extern cd_error test_error;
extern char test_warnings[4096];

/* Ending fails where an asset is still alive. */
int begin_world(void **state);
int end_world(void **state);
#define world_test(name) cmocka_unit_test_setup_teardown(name, begin_world, end_world)
#define must(call) assert_ok(call, test_error)

cd_object make_object(const char *name, cd_object parent, cd_vec3 position);
cd_component attach(cd_object object, const cd_component_type *type, const void *data);
/* Releases the asset when the test ends. */
cd_asset until_end(cd_asset asset);
cd_mesh make_box(cd_vec3 size);
cd_material make_material(float roughness, cd_texture texture);
cd_texture make_texture(uint8_t grey);

void check_near(cd_vec3 got, cd_vec3 wanted, double tolerance, const char *file, int line);
#define assert_near(got, x, y, z, tolerance) check_near(got, (cd_vec3){x, y, z}, tolerance, __FILE__, __LINE__)

/* From 0 up to `limit`, by a generator that is the same everywhere. */
uint32_t next_random(uint64_t *seed, uint32_t limit);
double next_between(uint64_t *seed, double low, double high);
/* Each coordinate lies within `reach` of 0. */
cd_vec3 next_vector(uint64_t *seed, double reach);

void pass_time(double seconds);
void place_object(cd_object object, cd_vec3 position);
/* How many of the last update's notices are of that kind. */
uint32_t count_notices(cd_notice_kind kind);

void write_text(const char *path, const char *text);
/* Turns single quotes into double ones, writes the text to a scratch file, and gives its path. */
const char *write_json(const char *name, char *text);
/* End it with free. */
char *read_text(const char *path);

/* Writes a glTF and gives its path. Its nodes are "body", a triangle skinned to "hip" and to its child "knee", which
 * is 1 above it; "face", a triangle with one morph target of +2 in z; and "eye", a camera. Its animations, each with
 * keys at 1 s and 3 s, are:
 *   "step", "linear" and "cubic"  move the hip from x = 2 to x = 6; the tangents between are 1 and -3 a second
 *   "bend"                        turns the knee from 0 to 90 degrees about Z
 *   "smile"                       takes the face's weight from 0 to 1 */
const char *write_puppet(const char *name);

#endif
