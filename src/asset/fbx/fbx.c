#include "asset/fbx/fbx.h"

#include "base/bytes.h"

#include <stdlib.h>

#define CLASSIC_TICKS 46186158000.0
#define CLASSIC_TIME_CODE 127 /* the TCDefinition of a file with those */
#define NEWER_TICKS 141120000.0

static bool read_settings(cd_fbx *fbx) {
    cd_fbx_document *file = &fbx->file;
    const cd_fbx_element *header = cd_fbx_find(file, &file->root, "FBXHeaderExtension");
    const cd_fbx_element *time_code = cd_fbx_find(file, cd_fbx_find(file, header, "OtherFlags"), "TCDefinition");
    cd_word creator = cd_fbx_get_string(cd_fbx_find(file, header, "Creator"), 0);
    double centimetres = cd_fbx_get_number(file, &file->settings, "UnitScaleFactor", 1);
    fbx->unit = (centimetres > 0 ? centimetres : 1) / 100;
    fbx->ticks = cd_fbx_get_scalar(time_code, 0, CLASSIC_TIME_CODE) == CLASSIC_TIME_CODE ? CLASSIC_TICKS : NEWER_TICKS;
    fbx->from_blender = cd_bytes_find(creator.text, creator.size, "Blender (stable FBX IO)");
    return !file->failed;
}

static void warn_of_constraint(cd_fbx_document *file, cd_fbx_object *constraint) {
    CD_FBX_FOR_INPUTS (link, file, constraint, CD_FBX_MODEL, NULL) {
        if (!cd_bytes_find(link->property.text, link->property.size, "Constrained"))
            continue;
        cd_fbx_check(file, cd_reader_warn(file->reader, "the constraint \"%s\" on \"%s\" is ignored; bake it into keys",
                                          cd_fbx_keep_name(file, constraint->name),
                                          cd_fbx_keep_name(file, link->source->name)));
        return;
    }
    cd_fbx_warn(file, "constraint", constraint, "is ignored; bake it into keys");
}

/* A display layer belongs to the tool's views, and not to the model. */
static void warn_of_display_layer(cd_fbx_document *file, const cd_fbx_object *layer) {
    CD_FBX_FOR_INPUTS (link, file, layer, CD_FBX_MODEL, NULL)
        cd_fbx_warn(file, "object", link->source, "is shown, though its display layer is switched off");
}

static bool warn_of_the_rest(cd_fbx_document *file) {
    for (cd_fbx_object *object = file->objects; object < file->objects + file->object_count; object++) {
        if (object->kind == CD_FBX_CONSTRAINT && cd_fbx_get_number(file, object, "Active", 1) != 0)
            warn_of_constraint(file, object);
        if (object->kind == CD_FBX_COLLECTION && cd_fbx_get_number(file, object, "Show", 1) == 0)
            warn_of_display_layer(file, object);
    }
    return !file->failed;
}

bool cd_fbx_read(cd_reader *reader, const cd_bytes *content) {
    cd_fbx fbx = {{reader, content}, reader->model};
    reader->model->from_fbx = true;
    bool ok = cd_reader_check_only_scene(reader) && cd_fbx_parse(&fbx.file) && cd_fbx_read_objects(&fbx.file) &&
              read_settings(&fbx) && cd_fbx_read_nodes(&fbx) && cd_fbx_list_embedded(&fbx) &&
              cd_fbx_read_meshes(&fbx) && cd_fbx_read_lights(&fbx) && cd_fbx_read_takes(&fbx) &&
              warn_of_the_rest(&fbx.file);
    free(fbx.nodes.items);
    free(fbx.materials.items);
    free(fbx.embedded.entries);
    cd_arena_free(&fbx.scratch);
    cd_arena_free(&fbx.times.arena);
    cd_fbx_document_free(&fbx.file);
    return ok;
}
