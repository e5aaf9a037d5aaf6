#include "asset/importer/draco.h"
#include "asset/importer/importer.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void refuse(const char *reason) {
    fputs(reason, stdout);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        refuse("it needs more than the limit of memory");
    return memory;
}

static void convert(const char *data, size_t size, const char *suffix) {
    glb file = {.root = json_pack("{s:{s:s}}", "asset", "version", "2.0"),
                .node_numbers = json_object(),
                .image_numbers = json_object(),
                .double_sided = true,
                .marked = json_object(),
                .unit = 1};
    char *mended = strcmp(suffix, "dae") == 0 ? mend_collada(&file, data, &size) : NULL;
    if (size > UINT_MAX)
        refuse("it is larger than the limit of 4 GiB");
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    unsigned steps = aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_GlobalScale |
                     aiProcess_TransformUVCoords | aiProcess_GenBoundingBoxes;
    file.scene = aiImportFileFromMemoryWithProperties(mended ? mended : data, (unsigned)size, 0, suffix, settings);
    free(mended);
    if (file.scene && file.has_holes)
        bridge_holes(file.scene);
    file.scene = file.scene ? aiApplyPostProcessing(file.scene, steps) : NULL;
    if (!file.scene || !file.scene->mRootNode)
        refuse(aiGetErrorString());
    add_materials(&file);
    add_meshes(&file);
    add_nodes(&file);
    add_animations(&file);
    glb_write(&file);
}

int main(int count, char **words) {
    long size = count == 2 && fseek(stdin, 0, SEEK_END) == 0 ? ftell(stdin) : -1;
    if (size < 0 || fseek(stdin, 0, SEEK_SET) != 0)
        refuse("Candela runs this program itself, as: candela-import dae|draco < FILE\n");
    uint8_t *data = allocate((size_t)size, 1);
    if (fread(data, 1, (size_t)size, stdin) != (size_t)size)
        refuse("its input cannot be read");
    const char *reason = NULL;
    if (strcmp(words[1], "draco") == 0)
        reason = decode_draco(data, (size_t)size);
    else
        convert((const char *)data, (size_t)size, words[1]);
    free(data);
    if (reason)
        refuse(reason);
    return EXIT_SUCCESS;
}
