#include "asset/model/import.h"

#include "asset/model/reader.h"
#include "base/os/library.h"
#include "base/os/process.h"
#include "base/vectors.h"

#include <stdlib.h>
#include <string.h>

#define MEGABYTE (UINT64_C(1) << 20)
#define FAR_FOR_FLOATS 8192 /* times a model's size: the rounding is then a pixel in a thousand */

bool cd_reader_import(const cd_reader *reader, const char *argument, cd_bytes input, cd_bytes *output,
                      cd_error *error) {
    char program[CD_PATH_SIZE];
    *output = (cd_bytes){0};
    if (!cd_library_find(CD_IMPORT_PROGRAM, program))
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "it needs the program " CD_IMPORT_PROGRAM ", which is missing from Candela's lib/");
    cd_progress *progress = reader->options->progress;
    /* The limits are ten times what the densest valid files need. */
    cd_process_desc desc = {program,
                            argument,
                            input,
                            .seconds = (uint32_t)(5 + 5 * input.size / MEGABYTE),
                            .memory = 2048 * MEGABYTE + 500 * input.size,
                            .cancelled = progress ? &progress->cancelled : NULL};
    const char *name = strcmp(argument, "dae") == 0 ? "COLLADA" : "Draco";
    cd_error cause;
    return cd_process_run(&desc, output, &cause) || cd_fail(error, cause.code, "the %s reader %s", name, cause.message);
}

/* Assimp reads coordinates as floats, which shows where all meshes lie far from their origins for their size. */
static bool check_rounding(cd_reader *reader) {
    cd_box all = cd_box_empty();
    for (size_t i = 0; i < reader->model->meshes.count; i++) {
        const cd_model_mesh *mesh = &reader->model->meshes.items[i];
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            const cd_geometry *geometry = mesh->primitives[k].geometry;
            cd_box_grow(&all, cd_vec3_add(geometry->origin, geometry->bounds.min));
            cd_box_grow(&all, cd_vec3_add(geometry->origin, geometry->bounds.max));
        }
    }
    double size = cd_vec3_length(cd_vec3_subtract(all.max, all.min));
    return cd_vec3_length(cd_box_get_center(all)) <= FAR_FOR_FLOATS * size ||
           cd_reader_warn(reader, "it lies so far from its origin that its coordinates are rounded visibly; "
                                  "OBJ and PLY keep them exact");
}

/* What the import program makes of the file is checked like any other GLB. */
bool cd_collada_read(cd_reader *reader, const cd_bytes *content) {
    cd_bytes converted;
    reader->infers_masks = reader->is_converted = true;
    bool ok = cd_reader_import(reader, "dae", *content, &converted, reader->error) &&
              cd_gltf_read(reader, &converted) && check_rounding(reader);
    free(converted.data);
    return ok;
}
