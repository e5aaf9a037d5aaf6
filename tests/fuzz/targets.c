#include "fuzz/targets.h"

#include "asset/image/codecs.h"
#include "asset/lod/packed.h"
#include "asset/store/store.h"
#include "world/world.h"

#include <candela/animation.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static char folder[] = P_tmpdir "/candela-fuzz-XXXXXX";
static char written[3][sizeof folder + 32];

static void require(bool holds) {
    if (!holds)
        abort();
}

static void remove_folder(void) {
    for (size_t i = 0; i < CD_COUNT_OF(written); i++)
        remove(written[i]);
    rmdir(folder);
}

/* Into a folder of the process's own, so that a model finds nothing else to read. */
static const char *write_file(int slot, const char *name, const void *data, size_t size) {
    if (!written[0][0] && !written[1][0])
        require(mkdtemp(folder) && atexit(remove_folder) == 0);
    snprintf(written[slot], sizeof written[slot], "%s/%s", folder, name);
    remove(written[slot]);
    FILE *stream = fopen(written[slot], "wb");
    require(stream && fwrite(data, 1, size, stream) == size);
    fclose(stream);
    return written[slot];
}

/* Instantiating, posing and measuring use every index that a reader gave. */
static void load(const char *path) {
    cd_error error = {0};
    cd_assets *assets = cd_assets_create(NULL, (cd_logger){0}, NULL);
    cd_world *world = cd_world_begin(assets);
    require(cd_world_load(world, path, &error) || (error.code != CD_OK && error.message[0]));
    cd_component animator =
        cd_component_find(world, CD_NO_OBJECT, &(cd_query){&cd_animator_type, .search = CD_SEARCH_CHILDREN});
    if (cd_animator_play(world, animator, 0, 1, NULL))
        cd_world_update(world, 0.6, NULL);
    cd_object_get_bounds(world, CD_NO_OBJECT);
    cd_world_end(world);
    cd_assets_destroy(assets);
}

static void fuzz_gltf(const uint8_t *data, size_t size) {
    load(write_file(0, "model.glb", data, size));
}

static void fuzz_obj(const uint8_t *data, size_t size) {
    load(write_file(0, "model.obj", data, size));
}

/* The input is both the library and, from its first zero byte on, the image "a". */
static void fuzz_mtl(const uint8_t *data, size_t size) {
    static const char model[] = "mtllib m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
                                "usemtl a\nf 1/1 2/2 3/3\nusemtl b\nf 3/1 2/2 1/3\n";
    size_t length = strnlen((const char *)data, size);
    write_file(1, "m", data, length);
    write_file(2, "a", data + length + (length < size), size - length - (length < size));
    load(write_file(0, "model.obj", model, strlen(model)));
}

static void fuzz_ply(const uint8_t *data, size_t size) {
    load(write_file(0, "model.ply", data, size));
}

static void fuzz_stl(const uint8_t *data, size_t size) {
    load(write_file(0, "model.stl", data, size));
}

static void fuzz_off(const uint8_t *data, size_t size) {
    load(write_file(0, "model.off", data, size));
}

static void fuzz_3ds(const uint8_t *data, size_t size) {
    load(write_file(0, "model.3ds", data, size));
}

static uint8_t *put(uint8_t *at, size_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

/* Checksums stop nearly every mutation of an archive. So an input that is not one holds the parts of one, with a zero
 * byte between them. */
static void fuzz_3mf(const uint8_t *data, size_t size) {
    static const char *const names[] = {
        "3D/3dmodel.model", "b", "Metadata/model_settings.config", "Metadata/project_settings.config",
        "_rels/.rels",      "a"};
    if (size >= 2 && data[0] == 'P' && data[1] == 'K') {
        load(write_file(0, "model.3mf", data, size));
        return;
    }
    uint8_t directory[1024] = {0}, *listed = directory, *archive = calloc(size + 2 * sizeof directory, 1),
            *at = archive;
    require(archive);
    size_t count = 0;
    for (size_t start = 0, length; count < CD_COUNT_OF(names) && start < size; start += length + 1, count++) {
        length = count + 1 < CD_COUNT_OF(names) ? strnlen((const char *)data + start, size - start) : size - start;
        put(listed, 0x02014b50, 4);
        put(put(put(put(listed + 16, crc32_z(0, data + start, length), 4), length, 4), length, 4), strlen(names[count]),
            2);
        listed = mempcpy(put(listed + 42, (size_t)(at - archive), 4), names[count], strlen(names[count]));
        at = mempcpy(put(at, 0x04034b50, 4) + 26, data + start, length);
    }
    uint8_t *end = mempcpy(at, directory, (size_t)(listed - directory));
    put(put(put(end, 0x06054b50, 4) + 6, count, 2) + 4, (size_t)(at - archive), 4);
    load(write_file(0, "model.3mf", archive, (size_t)(end + 22 - archive)));
    free(archive);
}

static void fuzz_fbx(const uint8_t *data, size_t size) {
    load(write_file(0, "model.fbx", data, size));
}

static void fuzz_scene(const uint8_t *data, size_t size) {
    load(write_file(0, "a.scene.json", data, size));
}

static void fuzz_shader(const uint8_t *data, size_t size) {
    cd_shader_file file = {0};
    cd_error error = {0};
    require(cd_shader_file_read(write_file(0, "a.shader", data, size), &file, &error) || error.code != CD_OK);
    cd_shader_file_free(&file);
}

static void decode(cd_pixels *(*decoder)(const uint8_t *, size_t, cd_error *), const uint8_t *data, size_t size) {
    cd_error error = {0};
    cd_pixels *pixels = decoder(data, size, &error);
    require(pixels || error.code != CD_OK);
    cd_shared_release(pixels);
}

static void fuzz_hdr(const uint8_t *data, size_t size) {
    decode(cd_hdr_decode, data, size);
}

static void fuzz_tga(const uint8_t *data, size_t size) {
    if (cd_tga_is_likely(data, size))
        decode(cd_tga_decode, data, size);
}

/* Checks the chain of mips, and sends any blocks through their decoder and their encoder. */
static void decode_texture(cd_pixels *(*decoder)(const uint8_t *, size_t, cd_error *), const uint8_t *data,
                           size_t size) {
    cd_error error = {0};
    cd_pixels *first = decoder(data, size, &error);
    require(first || error.code != CD_OK);
    for (const cd_pixels *image = first; image; image = image->next_mip ? image->next_mip : image->next_face) {
        const cd_pixels *mip = image->next_mip;
        require(!mip || (mip->width == CD_MAX(image->width / 2, 1) && mip->height == CD_MAX(image->height / 2, 1) &&
                         mip->type == image->type && mip->compression == image->compression));
        if (!image->compression)
            continue;
        cd_pixels *texels = cd_pixels_decompress(image, NULL, NULL);
        require(texels && cd_pixels_have_alpha(texels) == cd_pixels_have_alpha(image));
        cd_shared_release(cd_pixels_compress(texels, image->compression, NULL, NULL));
        cd_shared_release(texels);
    }
    cd_shared_release(first);
}

static void fuzz_ktx2(const uint8_t *data, size_t size) {
    decode_texture(cd_ktx2_decode, data, size);
}

static void fuzz_dds(const uint8_t *data, size_t size) {
    decode_texture(cd_dds_decode, data, size);
}

static void fuzz_bmp(const uint8_t *data, size_t size) {
    decode(cd_bmp_decode, data, size);
}

/* Follows every index of a member, as the renderer does. */
static void follow_member(const cd_geometry *geometry, const cd_lod *levels, cd_member member) {
    require(member.maker == CD_NO_MAKER || isfinite(levels->groups.items[member.maker].error));
    if (member.cluster < geometry->cluster_count)
        return;
    const cd_cluster *cluster = &levels->clusters.items[member.cluster - geometry->cluster_count];
    for (uint32_t corner = 0; corner < 3 * (cluster->counts >> 8); corner++) {
        uint32_t word = levels->triangles.items[cluster->first_triangle - geometry->triangle_count + corner / 3];
        uint32_t vertex = word >> corner % 3 * 8 & 255;
        require(vertex < (cluster->counts & 255) && vertex < CD_CLUSTER_VERTICES && corner < 3 * CD_CLUSTER_TRIANGLES);
        require(levels->sources.items[cluster->first_vertex - geometry->vertex_count + vertex] <
                geometry->vertex_count);
    }
}

/* The input is what follows the key and the checksum in a file of the cache, for a square. */
static void fuzz_levels(const uint8_t *data, size_t size) {
    const cd_geometry square = {.vertex_count = 4, .triangle_count = 2, .cluster_count = 1};
    cd_lod *levels = cd_lod_unpack(&square, data, size);
    if (!levels)
        return;
    size_t count = 0;
    for (const cd_group *group = levels->groups.items; group < levels->groups.items + levels->groups.count; group++)
        for (uint32_t i = 0; i < group->member_count; i++, count++)
            follow_member(&square, levels, levels->members.items[group->first_member + i]);
    require(count == square.cluster_count + levels->clusters.count && levels->moved.count <= levels->sources.count);
    uint8_t *again = malloc(cd_lod_pack(levels, NULL));
    require(again && cd_lod_pack(levels, again) == size && memcmp(again, data, size) == 0);
    free(again);
    cd_shared_release(levels);
}

fuzz_target *fuzz_find_target(const char *name) {
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {{"gltf", fuzz_gltf},   {"obj", fuzz_obj},       {"mtl", fuzz_mtl}, {"ply", fuzz_ply},
                   {"stl", fuzz_stl},     {"off", fuzz_off},       {"3ds", fuzz_3ds}, {"3mf", fuzz_3mf},
                   {"scene", fuzz_scene}, {"shader", fuzz_shader}, {"hdr", fuzz_hdr}, {"tga", fuzz_tga},
                   {"bmp", fuzz_bmp},     {"levels", fuzz_levels}, {"fbx", fuzz_fbx}, {"ktx2", fuzz_ktx2},
                   {"dds", fuzz_dds}};
    for (size_t i = 0; name && i < CD_COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    return NULL;
}
