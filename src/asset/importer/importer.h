/* The import program; see asset/model/import.h. It is no part of the library. It lives for one file, so it frees
 * nothing, and exits where anything goes wrong. */
#ifndef CD_ASSET_IMPORTER_IMPORTER_H
#define CD_ASSET_IMPORTER_IMPORTER_H

#include <assimp/scene.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    GL_UNSIGNED_SHORT = 5123,
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT
};

/* A GLB in the making. */
typedef struct glb {
    const struct aiScene *scene;
    json_t *root;
    uint8_t *binary;
    size_t size, capacity;
    json_t *node_numbers, *image_numbers; /* by name */
    bool double_sided;                    /* every material is, as other programs show them */
    bool has_holes;                       /* in its polygons */

    json_t *marked; /* the values of each camera and light, by the name of the nodes that stand for it */
    double unit;    /* in metres */
    bool has_watts; /* in its lights' colours, as Blender writes them from 2.8 on */
    bool is_measured;
    struct aiAABB bounds; /* of its meshes, once it is measured */
} glb;

/* A node whose name is one of these and a URL stands for an instance of that camera or light. */
#define CAMERA_MARK "!camera"
#define LIGHT_MARK "!light"

/* main.c */

/* Its output is then the reason alone. */
_Noreturn void refuse(const char *reason);
/* Zeroed. */
void *allocate(size_t count, size_t size);

/* glb.c. Those that add an item give its index, and `add` takes over the reference to it. */

int glb_add(glb *file, const char *list, json_t *item);
int glb_add_view(glb *file, const void *data, size_t size);
int glb_add_accessor(glb *file, const void *data, size_t count, int component, size_t width);
json_t *glb_get(const glb *file, const char *list, size_t index);
/* NULL where the node shows none. */
const struct aiMesh *glb_get_mesh(const glb *file, const json_t *node);
/* The node of this name, or -1. */
int glb_find_node(const glb *file, const char *name, size_t length);
json_t *make_text(const struct aiString *text);
/* JSON has no NaN or infinity, so those become 0. */
json_t *make_numbers(const float *numbers, size_t count);
void glb_write(glb *file);

/* collada.c. `text` ends in a zero. Gives a copy, and sets `size` to that of the copy. */
char *mend_collada(glb *file, const char *text, size_t *size);

/* cameras_and_lights.c */

void read_cameras_and_lights(glb *file, const char *text);
/* False unless `child` stands for a camera or light, which its parent's `object` then gets. */
bool attach_marked(glb *file, json_t *object, const struct aiNode *child);

/* holes.c. It comes before triangulation. */
void bridge_holes(const struct aiScene *scene);

void add_materials(glb *file);
void add_meshes(glb *file);
/* With their skins. */
void add_nodes(glb *file);
void add_animations(glb *file);

#endif
