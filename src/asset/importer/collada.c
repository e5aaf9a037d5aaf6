/* Rewrites the parts of a COLLADA file that Assimp misreads. It takes a skin with no bind shape matrix for one of
 * zeros, loses which material an embedded image belongs to, and gives faces with no material the one whose id sorts
 * first. */
#include "asset/importer/importer.h"

#include <stdlib.h>
#include <string.h>

#define IDENTITY "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>"

#define PLAIN_MATERIAL                                                                                                 \
    "<library_effects><effect id=\"!\"><profile_COMMON><technique sid=\"t\"><lambert/></technique></profile_COMMON>"   \
    "</effect></library_effects><library_materials><material id=\"!\" name=\"default\"><instance_effect url=\"#!\"/>"  \
    "</material></library_materials>"

static bool opens(const char *tag, const char *name) {
    size_t length = strlen(name);
    return strncmp(tag + 1, name, length) == 0 && strchr("> \t\r\n", tag[length + 1]);
}

/* Gives the image a name of its own, under which materials then find it. */
static void embed(glb *file, const char *digits, size_t length, char *name, size_t room) {
    static const char hex[] = "0123456789abcdef";
    uint8_t *bytes = allocate(length / 2, 1);
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        const char *digit = digits[i] > ' ' ? strchr(hex, digits[i] | ' ') : NULL;
        if (digit) {
            bytes[count / 2] = (uint8_t)(16 * bytes[count / 2] + (digit - hex));
            count++;
        }
    }
    int image = glb_add(file, "images", json_pack("{s:i}", "bufferView", glb_add_view(file, bytes, count / 2)));
    snprintf(name, room, "embedded-image-%d", image);
    json_object_set_new(file->image_numbers, name, json_integer(image));
    free(bytes);
}

char *mend_collada(glb *file, const char *text, size_t *size) {
    char *mended = NULL;
    const char *done = text, *end = text + *size;
    FILE *out = open_memstream(&mended, size);
    if (!out)
        refuse("it needs more than the limit of memory");
    for (const char *tag = text, *inside; (tag = strchr(tag, '<')) && (inside = strchr(tag, '>')); tag = inside) {
        bool hex = opens(tag, "hex"), empty = *(inside++ - 1) == '/';
        const char *closing = !empty && (hex || opens(tag, "data")) ? strchr(inside, '<') : NULL;
        if (opens(tag, "authoring_tool") && memmem(inside, strcspn(inside, "<"), "SketchUp", strlen("SketchUp")))
            file->double_sided = false;     /* it writes both sides of each face */
        if (opens(tag, "skin") && !empty) { /* the file's own comes later, and wins */
            fwrite(done, 1, (size_t)(inside - done), out);
            fputs(IDENTITY, out);
            done = inside;
        } else if (opens(tag, "library_materials")) {
            fwrite(done, 1, (size_t)(tag - done), out);
            fputs(PLAIN_MATERIAL, out);
            done = tag;
        } else if (closing && closing[1] == '/' && strchr(closing, '>')) {
            char name[32];
            embed(file, inside, (size_t)(closing - inside), name, sizeof name);
            fwrite(done, 1, (size_t)(tag - done), out);
            fprintf(out, hex ? "<ref>%s</ref>" : "<init_from>%s</init_from>", name);
            done = inside = strchr(closing, '>') + 1;
        }
    }
    fwrite(done, 1, (size_t)(end - done), out);
    if (fclose(out) != 0)
        refuse("it needs more than the limit of memory");
    return mended;
}
