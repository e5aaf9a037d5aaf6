#include "asset/3ds/3ds.h"

#include "base/bytes.h"

#include <jansson.h>
#include <stdlib.h>

enum {
    MDATA = 0x3d3d,
    NAMED_OBJECT = 0x4000,
    M3DMAGIC = 0x4d4d,
    MAT_ENTRY = 0xafff,
    KFDATA = 0xb000,
};

static void read_each(cd_3ds *file, cd_3ds_chunk parent, uint32_t id, void (*read)(cd_3ds *, cd_3ds_chunk)) {
    for (cd_3ds_chunk each; cd_3ds_next(file, &parent, &each);) {
        if (each.id == id)
            read(file, each);
        file->failed = file->failed || !cd_reader_go_on(file->reader);
    }
}

/* Objects come last, since they need their materials and their nodes' pivots. */
static bool read_chunks(cd_3ds *file, const cd_bytes *content) {
    if (content->size < 2 || cd_bytes_get_uint16(content->data) != M3DMAGIC)
        return cd_fail(file->reader->error, CD_ERROR_FORMAT, "it is not 3DS: it does not begin with the chunk 0x4D4D");
    cd_3ds_chunk all = {0, content->data, content->data + content->size}, root = {0}, meshes = {0}, keyframer = {0};
    cd_3ds_next(file, &all, &root);
    for (cd_3ds_chunk each; cd_3ds_next(file, &root, &each);) {
        meshes = each.id == MDATA ? each : meshes;
        keyframer = each.id == KFDATA ? each : keyframer;
    }
    cd_3ds_read_keyframer(file, keyframer);
    read_each(file, meshes, MAT_ENTRY, cd_3ds_read_material);
    read_each(file, meshes, NAMED_OBJECT, cd_3ds_read_object);
    return !file->failed && (file->polygons.faces.count > 0 ||
                             cd_fail(file->reader->error, CD_ERROR_FORMAT, "it is empty: it holds no triangles"));
}

bool cd_3ds_read(cd_reader *reader, const cd_bytes *content) {
    cd_3ds file = {reader, content->data, .materials = json_object(), .object_numbers = json_object(),
                   .first_nodes = json_object()};
    bool ok = cd_3ds_check_memory(&file, file.materials && file.object_numbers && file.first_nodes) &&
              cd_reader_check_only_scene(reader) && read_chunks(&file, content) &&
              cd_polygons_build(reader, &file.polygons);
    if (ok)
        cd_3ds_add_nodes(&file);
    cd_polygons_free(&file.polygons);
    free(file.nodes.items);
    free(file.objects.items);
    free(file.channels.items);
    json_decref(file.materials);
    json_decref(file.object_numbers);
    json_decref(file.first_nodes);
    return ok && !file.failed;
}
