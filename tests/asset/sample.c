#include "asset/sample.h"

#include "base/os/file.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#define RED_PIXEL                                                                                                      \
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/"                  \
    "pLvAAAAAElFTkSuQmCC"

static json_t *parse(char *text) {
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!value)
        fail_msg("the test's own JSON is wrong: %s", text);
    return value;
}

void sample_set(sample *file, const char *path, const char *format, ...) {
    json_t *parent = file->root;
    char key[64], text[1024];
    for (;;) {
        size_t length = strcspn(path, "/");
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        if (!path[length])
            break;
        path += length + 1;
        if (json_is_object(parent) && !json_object_get(parent, key))
            json_object_set_new(parent, key, *path == '-' ? json_array() : json_object());
        parent = json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10)) : json_object_get(parent, key);
    }
    if (!format) {
        assert_int_equal(json_object_del(parent, key), 0);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!json_is_array(parent))
        assert_int_equal(json_object_set_new(parent, key, parse(text)), 0);
    else if (key[0] == '-')
        assert_int_equal(json_array_append_new(parent, parse(text)), 0);
    else
        assert_int_equal(json_array_set_new(parent, strtoul(key, NULL, 10), parse(text)), 0);
}

int sample_add_view(sample *file, const void *data, size_t size) {
    size_t offset = file->binary.count;
    assert_true(cd_array_resize(&file->binary, cd_align_up(offset + size, 4)));
    memcpy(file->binary.items + offset, data, size);
    sample_set(file, "buffers/0/byteLength", "%zu", file->binary.count);
    sample_set(file, "bufferViews/-", "{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}", offset, size);
    return (int)json_array_size(json_object_get(file->root, "bufferViews")) - 1;
}

int sample_add_accessor(sample *file, const void *data, size_t size, int component, const char *type, int count) {
    sample_set(file, "accessors/-", "{'bufferView': %d, 'componentType': %d, 'type': '%s', 'count': %d}",
               sample_add_view(file, data, size), component, type, count);
    return (int)json_array_size(json_object_get(file->root, "accessors")) - 1;
}

sample sample_create(void) {
    char text[] = "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}], 'buffers': [{}],"
                  " 'nodes': [{'name': 'square', 'mesh': 0}],"
                  " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2},"
                  "                             'indices': 3, 'material': 0}]}],"
                  " 'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}],"
                  " 'textures': [{'source': 0, 'sampler': 0}], 'samplers': [{}], 'images': [{'uri': '" RED_PIXEL "'}]}";
    sample file = {parse(text)};
    sample_add_accessor(&file, (float[]){0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, 48, GL_FLOAT, "VEC3", 4);
    sample_add_accessor(&file, (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 48, GL_FLOAT, "VEC3", 4);
    sample_add_accessor(&file, (float[]){0, 1, 1, 1, 1, 0, 0, 0}, 32, GL_FLOAT, "VEC2", 4);
    sample_add_accessor(&file, (uint8_t[]){0, 1, 2, 0, 2, 3}, 6, GL_UBYTE, "SCALAR", 6);
    return file;
}

sample sample_create_rich(void) {
    sample file = sample_create();
    const float binds[32] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,
                             1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1};
    sample_add_accessor(&file, (uint8_t[16]){0, 1, 9, 9, 1}, 16, GL_UBYTE, "VEC4", 4);                 /* 4 */
    sample_add_accessor(&file, (float[16]){1, 3, 0, 0, 1, 0, 0, 0, 1}, 64, GL_FLOAT, "VEC4", 4);       /* 5 */
    sample_add_accessor(&file, binds, sizeof binds, GL_FLOAT, "MAT4", 2);                              /* 6 */
    sample_add_accessor(&file, (float[]){0.5f, 2}, 8, GL_FLOAT, "SCALAR", 2);                          /* 7 */
    sample_add_accessor(&file, (int16_t[]){0, 0, 0, 32767, 0, -32768, 0, 0}, 16, GL_SHORT, "VEC4", 2); /* 8 */
    sample_add_accessor(&file, (float[]){0, 1, 2, 3, 4, 5}, 24, GL_FLOAT, "SCALAR", 6);                /* 9 */
    sample_set(&file, "accessors/8/normalized", "true");
    int indices = sample_add_view(&file, (uint8_t[]){2}, 1), values = sample_add_view(&file, (float[]){0, 0, 7}, 12);
    sample_set(&file, "accessors/-",
               "{'componentType': 5126, 'type': 'VEC3', 'count': 4, 'sparse': {'count': 1,"
               " 'indices': {'bufferView': %d, 'componentType': 5121}, 'values': {'bufferView': %d}}}",
               indices, values);
    sample_set(&file, "meshes/0/primitives/0/attributes/JOINTS_0", "4");
    sample_set(&file, "meshes/0/primitives/0/attributes/WEIGHTS_0", "5");
    sample_set(&file, "meshes/0/primitives/0/targets", "[{'POSITION': 10}]");
    sample_set(&file, "meshes/0/weights", "[0.25]");
    sample_set(&file, "materials/0/normalTexture",
               "{'index': 0, 'scale': 2, 'extensions': {'KHR_texture_transform': {'offset': [1, 2], 'rotation': 3}}}");
    sample_set(&file, "nodes/0/skin", "0");
    sample_set(&file, "nodes/-", "{'name': 'hip', 'children': [2], 'matrix': [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1]}");
    sample_set(&file, "nodes/-", "{'name': 'knee', 'translation': [0, 2, 0], 'rotation': [0, 0, 0, 1]}");
    sample_set(&file, "nodes/-", "{'name': 'eye', 'camera': 0, 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    sample_set(&file, "scenes/0/nodes", "[0, 1, 3]");
    sample_set(&file, "skins", "[{'joints': [1, 2], 'inverseBindMatrices': 6}]");
    sample_set(&file, "cameras", "[{'type': 'perspective', 'perspective': {'yfov': 0.75, 'znear': 0.5}}]");
    sample_set(&file, "extensions/KHR_lights_punctual/lights",
               "[{'type': 'spot', 'intensity': 40, 'range': 6, 'spot': {'innerConeAngle': 0.25}}]");
    sample_set(&file, "extensionsUsed", "['KHR_lights_punctual', 'KHR_texture_transform']");
    sample_set(
        &file, "animations",
        "[{'name': 'kick', 'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'rotation'}},"
        "                               {'sampler': 1, 'target': {'node': 0, 'path': 'weights'}}],"
        "  'samplers': [{'input': 7, 'output': 8}, {'input': 7, 'output': 9, 'interpolation': 'CUBICSPLINE'}]}]");
    return file;
}

void sample_free(sample *file) {
    json_decref(file->root);
    free(file->binary.items);
}

const char *sample_save(sample *file) {
    char *text = json_dumps(file->root, 0);
    const char *path = scratch_path("model.glb");
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    uint32_t text_size = (uint32_t)cd_align_up(strlen(text), 4), binary_size = (uint32_t)file->binary.count;
    fwrite((uint32_t[]){0x46546c67, 2, 28 + text_size + binary_size, text_size, 0x4e4f534a}, 4, 5, stream);
    fprintf(stream, "%-*s", (int)text_size, text);
    fwrite((uint32_t[]){binary_size, 0x004e4942}, 4, 2, stream);
    fwrite(file->binary.items, 1, binary_size, stream);
    assert_int_equal(fclose(stream), 0);
    free(text);
    return path;
}

cd_model_data *sample_try(sample *file, cd_error *error) {
    cd_model_data *model = cd_model_data_read(sample_save(file), NULL, error);
    sample_free(file);
    if (model)
        check_model(model);
    return model;
}

cd_model_data *sample_load(sample *file) {
    cd_error error;
    cd_model_data *model;
    assert_ok(model = sample_try(file, &error), error);
    return model;
}

void sample_refuse(sample *file, cd_error_code code, const char *words) {
    cd_error error = {0};
    if (sample_try(file, &error))
        fail_msg("a file was read that should give \"%s\"", words);
    assert_error(error, code, words);
    assert_error(error, code, "model.glb: ");
}

uint32_t *list_corners(const cd_geometry *geometry) {
    uint32_t *corners = calloc(geometry->triangle_count, 3 * sizeof *corners);
    assert_non_null(corners);
    for (const cd_cluster *c = geometry->clusters; c < geometry->clusters + geometry->cluster_count; c++)
        for (uint32_t i = c->first_triangle; i < c->first_triangle + (c->counts >> 8); i++)
            for (uint32_t k = 0; k < 3; k++)
                corners[3 * i + k] = c->first_vertex + (geometry->triangles[i] >> 8 * k & 255);
    return corners;
}

cd_vec3 get_position(const cd_geometry *geometry, uint32_t vertex) {
    cd_float3 at = geometry->vertices[vertex].position;
    return cd_vec3_add(geometry->origin, (cd_vec3){at.x, at.y, at.z});
}

uint32_t find_vertex(const cd_geometry *geometry, double x, double y) {
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        if (get_position(geometry, i).x == x && get_position(geometry, i).y == y)
            return i;
    fail_msg("no vertex lies at %g, %g", x, y);
    return 0;
}

cd_vec3 unpack_direction(uint32_t packed) {
    double x = (int16_t)packed / 32767.0, y = (int16_t)(packed >> 16) / 32767.0, z = 1 - fabs(x) - fabs(y);
    return cd_vec3_normalize(z < 0 ? (cd_vec3){copysign(1 - fabs(y), x), copysign(1 - fabs(x), y), z}
                                   : (cd_vec3){x, y, z});
}

static void check_cluster(const cd_geometry *geometry, const cd_cluster *cluster) {
    uint32_t vertices = cluster->counts & 255, triangles = cluster->counts >> 8;
    assert_uint_in_range(vertices, 1, CD_CLUSTER_VERTICES);
    assert_uint_in_range(triangles, 1, CD_CLUSTER_TRIANGLES);
    assert_true(cluster->cone_cutoff >= 0 && cluster->cone_cutoff <= 1);
    for (uint32_t i = 0; i < triangles; i++) {
        uint32_t packed = geometry->triangles[cluster->first_triangle + i];
        assert_true((packed & 255) < vertices && (packed >> 8 & 255) < vertices && packed >> 16 < vertices);
    }
    for (uint32_t i = 0; i < vertices; i++) {
        cd_float3 at = geometry->vertices[cluster->first_vertex + i].position, middle = cluster->center;
        cd_vec3 v = cd_vec3_subtract((cd_vec3){at.x, at.y, at.z}, (cd_vec3){middle.x, middle.y, middle.z});
        assert_true(fabs(v.x) <= cluster->extent.x && fabs(v.y) <= cluster->extent.y && fabs(v.z) <= cluster->extent.z);
        assert_true(cd_vec3_length(v) <= cluster->radius);
        cd_box box = geometry->bounds;
        assert_true(at.x >= box.min.x && at.y >= box.min.y && at.z >= box.min.z);
        assert_true(at.x <= box.max.x && at.y <= box.max.y && at.z <= box.max.z);
    }
}

void check_geometry(const cd_geometry *geometry) {
    uint32_t vertices = 0, triangles = 0;
    for (const cd_cluster *c = geometry->clusters; c < geometry->clusters + geometry->cluster_count; c++) {
        assert_int_equal(c->first_vertex, vertices);
        assert_int_equal(c->first_triangle, triangles);
        check_cluster(geometry, c);
        vertices += c->counts & 255;
        triangles += c->counts >> 8;
    }
    assert_int_equal(vertices, geometry->vertex_count);
    assert_int_equal(triangles, geometry->triangle_count);
    for (size_t i = 0, width = 4 * (size_t)geometry->joint_sets; i < vertices; i++) {
        for (int set = 0; set < 2; set++)
            assert_true(!geometry->uvs[set] ||
                        (isfinite(geometry->uvs[set][i].x) && isfinite(geometry->uvs[set][i].y)));
        double total = width == 0;
        for (size_t k = i * width; k < (i + 1) * width; k++) {
            assert_true(geometry->joints[k] < geometry->joint_count);
            total += geometry->weights[k];
        }
        assert_true(fabs(total - 1) < 1e-5);
    }
}

static void check_index(uint32_t index, size_t count) {
    assert_true(index == CD_NONE || index < count);
}

static void check_node(const cd_model_data *model, size_t index) {
    const cd_model_node *node = &model->nodes.items[index];
    assert_non_null(node->name);
    check_index(node->parent, index);
    check_index(node->mesh, model->meshes.count);
    check_index(node->camera, model->cameras.count);
    check_index(node->light, model->lights.count);
    check_index(node->skin, model->skins.count);
    assert_true(isfinite(cd_vec3_length(node->position) + cd_vec3_length(node->scale) + node->rotation.w));
    if (node->mesh == CD_NONE)
        return;
    const cd_model_mesh *mesh = &model->meshes.items[node->mesh];
    assert_int_equal(node->weights != NULL, mesh->morph_count > 0);
    for (uint32_t i = 0; node->skin != CD_NONE && i < mesh->primitive_count; i++)
        assert_true(mesh->primitives[i].geometry->joint_count <= model->skins.items[node->skin].joint_count);
}

void check_model(const cd_model_data *model) {
    for (size_t i = 0; i < model->nodes.count; i++)
        check_node(model, i);
    for (size_t i = 0; i < model->meshes.count; i++) {
        const cd_model_mesh *mesh = &model->meshes.items[i];
        for (uint32_t j = 0; j < mesh->primitive_count; j++) {
            const cd_geometry *geometry = mesh->primitives[j].geometry;
            assert_true(mesh->primitives[j].material < model->materials.count);
            assert_true(geometry->morph_count == 0 || geometry->morph_count == mesh->morph_count);
            check_geometry(geometry);
        }
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        for (int map = 0; map < CD_MAP_COUNT; map++) {
            uint32_t image = model->materials.items[i].images[map];
            assert_true(image == CD_NONE || (image < model->images.count && model->images.items[image]));
            assert_true(model->materials.items[i].desc.maps[map].uv_set < 2);
        }
    }
    for (size_t i = 0; i < model->skins.count; i++)
        for (uint32_t j = 0; j < model->skins.items[i].joint_count; j++)
            assert_true(model->skins.items[i].joints[j] < model->nodes.count);
    for (size_t i = 0; i < model->animations.count; i++) {
        for (uint32_t j = 0; j < model->animations.items[i].channel_count; j++) {
            const cd_model_channel *channel = &model->animations.items[i].channels[j];
            size_t keys = channel->key_count * (channel->interpolation == CD_INTERPOLATION_CUBIC ? (size_t)3 : 1);
            assert_true(channel->node < model->nodes.count && keys > 0);
            assert_true(isfinite(channel->values[keys * channel->width - 1]));
        }
    }
}
