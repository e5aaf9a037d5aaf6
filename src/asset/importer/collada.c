/* Rewrites the parts of a COLLADA file that Assimp misreads. It takes a skin with no bind shape matrix for one of
 * zeros, loses which material an embedded image belongs to, and gives faces with no material the one whose id sorts
 * first. It refuses polygons with holes, and misreads cameras. */
#include "asset/importer/importer.h"
#include "asset/xml/xml.h"
#include "base/bytes.h"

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

typedef struct text_buffer {
    char *data;
    size_t size, capacity;
} text_buffer;

static void append(text_buffer *out, const char *text, size_t length) {
    if (!out->data || out->size + length > out->capacity) {
        out->capacity = out->size + length + out->size / 2;
        char *grown = realloc(out->data, out->capacity + 1);
        if (!grown)
            refuse("it needs more than the limit of memory");
        out->data = grown;
    }
    memcpy(out->data + out->size, text, length);
    out->size += length;
    out->data[out->size] = 0;
}

/* How many indices a corner has at least, for an <input> of its polygons. */
static size_t count_indices(const char *tag, const char *end) {
    const char *offset = (const char *)cd_bytes_find(tag, (size_t)(end - tag), "offset");
    return offset ? strtoul(offset + strcspn(offset, "0123456789>"), NULL, 10) + 1 : 1;
}

/* Writes the rings between `inside` and </ph> as one <p>, in the form that holes.c reads. Gives the end of </ph>. */
static const char *append_rings(text_buffer *out, const char *inside, size_t stride) {
    append(out, "<p>", 3);
    const char *tag = inside;
    while ((tag = strchr(inside, '<')) && (inside = strchr(tag, '>')) && !opens(tag, "/ph")) {
        inside++;
        if (!opens(tag, "p") && !opens(tag, "h"))
            continue;
        const char *second = inside;
        for (size_t i = 0; i < stride && *second && *second != '<'; i++) {
            second += strspn(second, " \t\r\n");
            second += strcspn(second, " \t\r\n<");
        }
        for (int copy = 0; copy < 3; copy++) {
            append(out, inside, copy == 0 ? strcspn(inside, "<") : (size_t)(second - inside));
            append(out, " ", 1);
        }
    }
    if (!tag || !inside)
        refuse("it is cut short in a polygon with holes");
    append(out, "</p>", 4);
    return inside + 1;
}

/* Writes a node in place of the instance of a camera or light that starts at `tag`. Gives the end of that. */
static const char *append_mark(text_buffer *out, const char *tag, const char *mark) {
    cd_xml xml = {tag};
    cd_xml_text url = cd_xml_next(&xml, 0) ? cd_xml_get(&xml, "url") : (cd_xml_text){0};
    while (cd_xml_next(&xml, 1))
        continue;
    if (url.text) {
        append(out, "<node id=", strlen("<node id="));
        append(out, url.text - 1, 1);
        append(out, mark, strlen(mark));
        append(out, url.text, url.size + 1);
        append(out, "/>", 2);
    }
    return xml.at;
}

/* Windows writes NaN as -nan(ind), 1.#QNAN and the like, which Assimp refuses. Gives the end of the numbers. */
static const char *append_numbers(text_buffer *out, const char *text) {
    for (size_t plain; text[plain = strcspn(text, "#(<")] && text[plain] != '<';) {
        const char *end = text + plain + strcspn(text + plain, " \t\r\n<");
        while (plain > 0 && text[plain - 1] > ' ')
            plain--;
        append(out, text, plain);
        append(out, "nan", 3);
        text = end;
    }
    size_t rest = strcspn(text, "<");
    append(out, text, rest);
    return text + rest;
}

char *mend_collada(glb *file, const char *text, size_t *size) {
    read_cameras_and_lights(file, text);
    text_buffer out = {0};
    size_t stride = 1;
    const char *done = text, *end = text + *size;
    for (const char *tag = text, *inside; (tag = strchr(tag, '<')) && (inside = strchr(tag, '>')); tag = inside) {
        if (strncmp(tag, "<!--", 4) == 0 && strstr(tag, "-->")) {
            inside = strstr(tag, "-->");
            continue;
        }
        bool hex = opens(tag, "hex"), empty = *(inside++ - 1) == '/';
        const char *closing = !empty && (hex || opens(tag, "data")) ? strchr(inside, '<') : NULL;
        if (opens(tag, "authoring_tool") && cd_bytes_find(inside, strcspn(inside, "<"), "SketchUp"))
            file->double_sided = false; /* it writes both sides of each face */
        stride = opens(tag, "polygons") ? 1 : stride;
        if (opens(tag, "input") && count_indices(tag, inside) > stride)
            stride = count_indices(tag, inside);
        if (opens(tag, "ph") && !empty) {
            append(&out, done, (size_t)(tag - done));
            done = inside = append_rings(&out, inside, stride);
            file->has_holes = true;
        } else if (opens(tag, "instance_camera") || opens(tag, "instance_light")) {
            append(&out, done, (size_t)(tag - done));
            done = inside = append_mark(&out, tag, opens(tag, "instance_light") ? LIGHT_MARK : CAMERA_MARK);
        } else if (opens(tag, "float_array") && !empty) {
            append(&out, done, (size_t)(inside - done));
            done = inside = append_numbers(&out, inside);
        } else if (opens(tag, "skin") && !empty) { /* the file's own comes later, and wins */
            append(&out, done, (size_t)(inside - done));
            append(&out, IDENTITY, strlen(IDENTITY));
            done = inside;
        } else if (opens(tag, "library_materials")) {
            append(&out, done, (size_t)(tag - done));
            append(&out, PLAIN_MATERIAL, strlen(PLAIN_MATERIAL));
            done = tag;
        } else if (closing && closing[1] == '/' && strchr(closing, '>')) {
            char name[32], element[64];
            embed(file, inside, (size_t)(closing - inside), name, sizeof name);
            append(&out, done, (size_t)(tag - done));
            snprintf(element, sizeof element, hex ? "<ref>%s</ref>" : "<init_from>%s</init_from>", name);
            append(&out, element, strlen(element));
            done = inside = strchr(closing, '>') + 1;
        }
    }
    append(&out, done, (size_t)(end - done));
    *size = out.size;
    return out.data;
}
