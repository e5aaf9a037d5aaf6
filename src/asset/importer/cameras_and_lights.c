/* COLLADA's cameras and lights. Assimp turns orthographic cameras into perspective ones and loses some fields of view,
 * so they are read here, and it sees only an empty node in place of each instance. That node's name says what it
 * stands for. */
#include "asset/importer/importer.h"
#include "asset/model/import.h"
#include "asset/xml/xml.h"

#include <assimp/cimport.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846
#define RADIANS (PI / 180)
#define DEFAULT_FOV 45            /* degrees */
#define DEFAULT_ASPECT (16.0 / 9) /* for a camera that states only its width */

/* The first element of each name that holds numbers, as a JSON array, or else as an empty one. */
static json_t *read_values(cd_xml *xml) {
    json_t *values = json_object();
    for (size_t depth = xml->depth; cd_xml_next(xml, depth);) {
        if (json_object_getn(values, xml->name.text, xml->name.size))
            continue;
        json_t *numbers = json_array();
        char *end = (char *)xml->at;
        for (const char *at = NULL; !xml->is_empty && at != end && json_array_size(numbers) < 3;) {
            double number = strtod(at = end, &end);
            if (at != end)
                json_array_append_new(numbers, json_real(fabs(number) < 1e30 ? number : 0));
        }
        json_object_setn_new_nocheck(values, xml->name.text, xml->name.size, numbers);
    }
    return values;
}

static double get(const json_t *values, const char *name, double otherwise) {
    const json_t *number = json_array_get(json_object_get(values, name), 0);
    return number ? json_real_value(number) : otherwise;
}

/* Any two of the width, the height and their ratio give the third. */
static json_t *convert_camera(const json_t *values, double unit) {
    bool is_flat = json_object_get(values, "orthographic");
    double x = is_flat ? fabs(get(values, "xmag", 0)) * unit : tan(get(values, "xfov", 0) * RADIANS / 2);
    double y = is_flat ? fabs(get(values, "ymag", 0)) * unit : tan(get(values, "yfov", 0) * RADIANS / 2);
    double aspect = x > 1e-30 && y > 1e-30 ? x / y : fmax(get(values, "aspect_ratio", 0), 0);
    if (!(y > 1e-30) && x > 1e-30) {
        aspect = aspect > 1e-30 ? aspect : DEFAULT_ASPECT;
        y = x / aspect;
    }
    json_t *lens =
        json_pack("{s:f,s:f}", "znear", get(values, "znear", 0) * unit, "zfar", get(values, "zfar", 0) * unit);
    if (is_flat) {
        y = y > 1e-30 ? y : unit;
        json_object_update_new(lens, json_pack("{s:f,s:f}", "xmag", y * aspect, "ymag", y));
    } else {
        double fov = y > 1e-9 && y < 1e9 ? 2 * atan(y) : DEFAULT_FOV * RADIANS;
        json_object_update_new(lens, json_pack("{s:f,s:f}", "yfov", fov, "aspectRatio", aspect));
    }
    const char *type = is_flat ? "orthographic" : "perspective";
    return json_pack("{s:s,s:o}", "type", type, type, lens);
}

void read_cameras_and_lights(glb *file, const char *text) {
    cd_xml xml = {text};
    while (cd_xml_next(&xml, 0)) {
        char value[AI_MAXLEN];
        if (cd_xml_is(&xml, "unit") && xml.depth == 3 && cd_xml_decode(cd_xml_get(&xml, "meter"), value, sizeof value))
            file->unit = strtod(value, NULL) > 1e-18 && strtod(value, NULL) < 1e18 ? strtod(value, NULL) : 1;
        if (cd_xml_is(&xml, "authoring_tool") && cd_xml_decode(cd_xml_get_content(&xml), value, sizeof value) &&
            strncmp(value, "Blender ", strlen("Blender ")) == 0)
            file->has_watts = strtod(value + strlen("Blender "), NULL) >= 2.8;
        bool is_camera = cd_xml_is(&xml, "camera");
        if (xml.depth == 3 && (is_camera || cd_xml_is(&xml, "light"))) {
            size_t start = (size_t)snprintf(value, sizeof value, "%s#", is_camera ? CAMERA_MARK : LIGHT_MARK);
            cd_xml_decode(cd_xml_get(&xml, "id"), value + start, sizeof value - start);
            json_object_set_new_nocheck(file->marked, value, read_values(&xml));
        }
    }
}

/* The box of the meshes at and below a node, as they are placed. */
static void measure(const struct aiScene *scene, const struct aiNode *node, struct aiMatrix4x4 world,
                    struct aiAABB *box) {
    aiMultiplyMatrix4(&world, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        struct aiAABB own = scene->mMeshes[node->mMeshes[i]]->mAABB;
        for (int k = 0; k < 8; k++) {
            struct aiVector3D at = {k & 1 ? own.mMax.x : own.mMin.x, k & 2 ? own.mMax.y : own.mMin.y,
                                    k & 4 ? own.mMax.z : own.mMin.z};
            aiTransformVecByMatrix4(&at, &world);
            box->mMin =
                (struct aiVector3D){fminf(box->mMin.x, at.x), fminf(box->mMin.y, at.y), fminf(box->mMin.z, at.z)};
            box->mMax =
                (struct aiVector3D){fmaxf(box->mMax.x, at.x), fmaxf(box->mMax.y, at.y), fmaxf(box->mMax.z, at.z)};
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        measure(scene, node->mChildren[i], world, box);
}

/* In metres, from a node to the model's middle; and at least a quarter of the model's size. */
static double find_reach(glb *file, const struct aiNode *node) {
    if (!file->is_measured) {
        file->bounds = (struct aiAABB){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
        measure(file->scene, file->scene->mRootNode, (struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1},
                &file->bounds);
        file->is_measured = true;
    }
    struct aiVector3D at = {0}, low = file->bounds.mMin, high = file->bounds.mMax;
    for (; node; node = node->mParent)
        aiTransformVecByMatrix4(&at, &node->mTransformation);
    struct aiVector3D way = {(low.x + high.x) / 2 - at.x, (low.y + high.y) / 2 - at.y, (low.z + high.z) / 2 - at.z};
    aiVector3Subtract(&high, &low);
    double reach = fmaxf(aiVector3Length(&way), aiVector3Length(&high) / 4);
    return reach > 0 && isfinite(reach) ? reach : file->unit;
}

/* A colour of 1 makes a white surface white, which takes an illuminance of π. Candela's lights fade with the square of
 * the distance, so one that fades otherwise has its own brightness at the model's middle. */
static double find_intensity(glb *file, const struct aiNode *node, const json_t *values) {
    if (json_object_get(values, "directional"))
        return file->has_watts ? 1 : PI;
    if (file->has_watts)
        return 1 / (4 * PI);
    double reach = find_reach(file, node), distance = reach / file->unit;
    double fading = get(values, "constant_attenuation", 1) + get(values, "linear_attenuation", 0) * distance +
                    get(values, "quadratic_attenuation", 0) * distance * distance;
    return PI * reach * reach / (fading > 1e-30 ? fading : 1);
}

static json_t *convert_light(glb *file, const struct aiNode *node, const json_t *values) {
    float color[3], brightest = 0;
    for (size_t i = 0; i < 3; i++) {
        const json_t *channel = json_array_get(json_object_get(values, "color"), i);
        brightest = fmaxf(brightest, color[i] = channel ? (float)json_real_value(channel) : 1);
    }
    for (int i = 0; i < 3 && brightest > 0; i++)
        color[i] /= brightest;
    /* Maya and 3ds Max add a factor in their own profiles. */
    double factor = get(values, "intensity", get(values, "multiplier", 1));
    double outer = get(values, "falloff_angle", 180) * RADIANS / 2;
    double inner = json_object_get(values, "hotspot_beam")  ? get(values, "hotspot_beam", 0) * RADIANS / 2
                   : json_object_get(values, "spotblend")   ? outer * (1 - get(values, "spotblend", 0))
                   : get(values, "falloff_exponent", 0) > 0 ? 0
                                                            : outer;
    const char *type = json_object_get(values, "directional") ? "directional"
                       : json_object_get(values, "spot")      ? "spot"
                                                              : "point";
    return json_pack("{s:s,s:o,s:f,s:{s:f,s:f}}", "type", type, "color", make_numbers(color, 3), "intensity",
                     fmin(fmax(brightest * factor * find_intensity(file, node, values), 0), 1e30), "spot",
                     "innerConeAngle", inner, "outerConeAngle", outer);
}

static void add_light(glb *file, json_t *object, json_t *light) {
    if (!json_object_get(file->root, "extensions"))
        json_object_set_new(file->root, "extensions", json_pack("{s:{s:[]}}", "KHR_lights_punctual", "lights"));
    json_t *lights =
        json_object_get(json_object_get(json_object_get(file->root, "extensions"), "KHR_lights_punctual"), "lights");
    json_object_set_new(object, "extensions",
                        json_pack("{s:{s:i}}", "KHR_lights_punctual", "light", (int)json_array_size(lights)));
    json_array_append_new(lights, light);
}

bool attach_marked(glb *file, json_t *object, const struct aiNode *child) {
    const char *name = child->mName.data;
    bool is_camera = strncmp(name, CAMERA_MARK, strlen(CAMERA_MARK)) == 0;
    if (!is_camera && strncmp(name, LIGHT_MARK, strlen(LIGHT_MARK)) != 0)
        return false;
    const json_t *values = json_object_get(file->marked, name);
    const char *owner = json_string_value(json_object_get(object, "name"));
    if (!values || json_object_get(values, "ambient"))
        return true;
    if (json_object_get(object, is_camera ? "camera" : "extensions"))
        glb_add(file, CD_WARNINGS_KEY,
                json_sprintf("the node \"%s\" has several %s, and keeps only the first", owner,
                             is_camera ? "cameras" : "lights"));
    else if (is_camera)
        json_object_set_new(object, "camera",
                            json_integer(glb_add(file, "cameras", convert_camera(values, file->unit))));
    else
        add_light(file, object, convert_light(file, child, values));
    return true;
}
