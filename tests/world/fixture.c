#include "world/fixture.h"

#include "base/base64.h"

#include <stdlib.h>

cd_assets *test_assets;
cd_world *test_world;
cd_error test_error;
char test_warnings[4096];

static cd_asset kept[64];
static size_t kept_count;

static void remember(void *user, cd_log_level level, const char *message) {
    (void)user;
    size_t used = strlen(test_warnings);
    if (level == CD_LOG_WARNING)
        snprintf(test_warnings + used, sizeof test_warnings - used, "%s\n", message);
}

int begin_world(void **state) {
    (void)state;
    test_warnings[0] = 0;
    kept_count = 0;
    test_assets = cd_assets_create(NULL, (cd_logger){remember}, NULL);
    test_world = cd_world_begin(test_assets);
    return 0;
}

int end_world(void **state) {
    (void)state;
    cd_world_end(test_world);
    while (kept_count > 0)
        cd_asset_release(test_assets, kept[--kept_count]);
    size_t alive = cd_assets_get_count(test_assets);
    cd_assets_destroy(test_assets);
    assert_int_equal(alive, 0);
    return 0;
}

cd_object make_object(const char *name, cd_object parent, cd_vec3 position) {
    cd_object object = cd_object_create(test_world, &(cd_object_desc){name, parent, position}, &test_error);
    must(object.id);
    return object;
}

cd_component attach(cd_object object, const cd_component_type *type, const void *data) {
    cd_component component = cd_component_add(test_world, object, type, data, &test_error);
    must(component.id);
    return component;
}

cd_asset until_end(cd_asset asset) {
    must(asset && kept_count < CD_COUNT_OF(kept));
    return kept[kept_count++] = asset;
}

cd_mesh make_box(cd_vec3 size) {
    return (cd_mesh){until_end(cd_mesh_create_box(test_assets, size, &test_error).id)};
}

cd_material make_material(float roughness, cd_texture texture) {
    cd_material_desc desc = cd_material_defaults();
    desc.roughness = roughness;
    desc.maps[CD_MAP_BASE_COLOR].texture = texture;
    return (cd_material){until_end(cd_material_create(test_assets, "paint", &desc, &test_error).id)};
}

cd_texture make_texture(uint8_t grey) {
    cd_texture_desc desc = {"grey", 1, 1, CD_TEXEL_UINT8, (uint8_t[]){grey, grey, grey, 255}};
    return (cd_texture){until_end(cd_texture_create(test_assets, &desc, &test_error).id)};
}

void check_near(cd_vec3 got, cd_vec3 wanted, double tolerance, const char *file, int line) {
    if (!(cd_vec3_length(cd_vec3_subtract(got, wanted)) <= tolerance))
        fail_msg("%s:%d: got %.9g, %.9g, %.9g, and wanted %.9g, %.9g, %.9g", file, line, got.x, got.y, got.z, wanted.x,
                 wanted.y, wanted.z);
}

/* Knuth's MMIX constants. */
uint32_t next_random(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}

double next_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * next_random(seed, UINT32_MAX) / UINT32_MAX;
}

cd_vec3 next_vector(uint64_t *seed, double reach) {
    double x = next_between(seed, -reach, reach), y = next_between(seed, -reach, reach);
    return (cd_vec3){x, y, next_between(seed, -reach, reach)};
}

void pass_time(double seconds) {
    must(cd_world_update(test_world, seconds, &test_error));
}

void place_object(cd_object object, cd_vec3 position) {
    must(cd_object_set_position(test_world, object, position, &test_error));
}

uint32_t count_notices(cd_notice_kind kind) {
    cd_list notices = cd_world_get_notices(test_world);
    uint32_t count = 0;
    for (uint32_t i = 0; i < notices.count; i++)
        count += ((const cd_notice *)notices.items)[i].kind == kind;
    return count;
}

void write_text(const char *path, const char *text) {
    must(cd_file_write(path, text, strlen(text), &test_error));
}

const char *write_json(const char *name, char *text) {
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    const char *path = scratch_path(name);
    write_text(path, text);
    return path;
}

char *read_text(const char *path) {
    cd_bytes bytes;
    must(cd_file_read(path, &bytes, &test_error));
    return (char *)bytes.data;
}

static const char puppet[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1,3,4]}],"
    "'nodes':[{'name':'body','mesh':0,'skin':0,'translation':[50,0,0]},{'name':'hip','children':[2]},"
    "{'name':'knee','translation':[0,1,0]},{'name':'face','mesh':1},{'name':'eye','camera':0,'translation':[0,0,9]}],"
    "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':0.25,'zfar':40}}],"
    "'materials':[{'name':'cloth'}],'skins':[{'joints':[1,2],'inverseBindMatrices':3}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},'material':0}]},"
    "{'name':'mask','primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':4}]}]}],"
    "'animations':["
    "{'name':'step','samplers':[{'input':5,'output':6,'interpolation':'STEP'}],"
    "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]},"
    "{'name':'linear','samplers':[{'input':5,'output':6}],"
    "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]},"
    "{'name':'cubic','samplers':[{'input':5,'output':7,'interpolation':'CUBICSPLINE'}],"
    "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]},"
    "{'name':'bend','samplers':[{'input':5,'output':8}],"
    "'channels':[{'sampler':0,'target':{'node':2,'path':'rotation'}}]},"
    "{'name':'smile','samplers':[{'input':5,'output':9}],"
    "'channels':[{'sampler':0,'target':{'node':3,'path':'weights'}}]}],";

const char *write_puppet(const char *name) {
    static const struct {
        const char *type;
        int count;
        float values[32];
    } accessors[] = {
        {"VEC3", 3, {0, 0, 0, 1, 1, 0, 0, 2, 0}},
        {"VEC4", 3, {0}}, /* the joints, which are bytes */
        {"VEC4", 3, {1, 0, 0, 0, 0.5f, 0.5f, 0, 0, 0, 1, 0, 0}},
        {"MAT4", 2, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}},
        {"VEC3", 3, {0, 0, 0, 0, 0, 0, 0, 0, 2}},
        {"SCALAR", 2, {1, 3}},
        {"VEC3", 2, {2, 0, 0, 6, 0, 0}},
        {"VEC3", 6, {77, 0, 0, 2, 0, 0, 1, 0, 0, -3, 0, 0, 6, 0, 0, 77, 0, 0}},
        {"VEC4", 2, {0, 0, 0, 1, 0, 0, 0.70710678f, 0.70710678f}},
        {"SCALAR", 2, {0, 1}},
    };
    float data[CD_COUNT_OF(accessors)][32];
    char text[8192];
    int used = snprintf(text, sizeof text, "%s'accessors':[", puppet);
    for (size_t i = 0; i < CD_COUNT_OF(accessors); i++) {
        memcpy(data[i], accessors[i].values, sizeof data[i]);
        used += snprintf(text + used, sizeof text - used,
                         "%s{'bufferView':0,'byteOffset':%zu,'componentType':%d,'type':'%s','count':%d}", i ? "," : "",
                         i * sizeof data[i], i == 1 ? 5121 : 5126, accessors[i].type, accessors[i].count);
    }
    memcpy(data[1], (uint8_t[12]){0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, 12);
    char *encoded = cd_base64_encode(data, sizeof data);
    snprintf(text + used, sizeof text - used,
             "],'bufferViews':[{'buffer':0,'byteLength':%zu}],"
             "'buffers':[{'byteLength':%zu,'uri':'data:application/octet-stream;base64,%s'}]}",
             sizeof data, sizeof data, encoded);
    free(encoded);
    return write_json(name, text);
}
