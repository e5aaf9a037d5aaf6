/* Makes a model of parsed faces: a node and a mesh for each object, and a primitive for each batch. */
#include "asset/polygons/polygons.h"

#include "base/lookup.h"
#include "base/srgb.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_MATERIALS (1u << 18) /* a line of the file costs over a kilobyte */
#define CORE_SAMPLES 256
#define GREY 0.6F
#define FAR_FOR_ITS_SIZE 1024 /* from here on, floats about the file's middle would keep under 14 bits of an object */

void cd_polygons_free(cd_polygons *polygons) {
    free(polygons->positions.items);
    free(polygons->colors.items);
    free(polygons->face_colors.items);
    free(polygons->alphas.items);
    free(polygons->face_alphas.items);
    free(polygons->normals.items);
    free(polygons->uvs.items);
    free(polygons->corners.items);
    free(polygons->faces.items);
    free(polygons->objects.items);
}

bool cd_polygons_add_face(cd_reader *reader, cd_polygons *polygons, cd_face face) {
    if (polygons->corners.count > CD_PLAIN_MAX_CORNERS)
        return cd_fail(reader->error, CD_ERROR_LIMIT, "it has more than the limit of %u corners", CD_PLAIN_MAX_CORNERS);
    face.count = (uint32_t)polygons->corners.count - face.first;
    if (face.count + face.topology > CD_GEOMETRY_POINTS)
        return cd_array_push(&polygons->faces, face) || cd_fail_memory(reader->error);
    polygons->corners.count = face.first;
    polygons->short_faces++;
    return true;
}

uint32_t cd_polygons_add_material(cd_reader *reader, const char *name) {
    cd_model_material material = cd_model_material_make(name);
    material.desc.base_color = (cd_color){GREY, GREY, GREY};
    material.desc.double_sided = true;
    size_t index = reader->model->materials.count;
    if (index >= MOST_MATERIALS)
        cd_error_set(reader->error, CD_ERROR_LIMIT, "it has more than the limit of %u materials", MOST_MATERIALS);
    else if (!name || !cd_array_push(&reader->model->materials, material))
        cd_error_memory(reader->error);
    return reader->model->materials.count > index ? (uint32_t)index : CD_NONE;
}

static void make_linear(cd_color *colors, size_t count) {
    float highest = 0, table[256];
    for (size_t i = 0; i < count; i++)
        highest = fmaxf(highest, fmaxf(colors[i].r, fmaxf(colors[i].g, colors[i].b)));
    for (int i = 0; i < 256; i++)
        table[i] = cd_srgb_decode((float)i / 255);
    for (float *value = (float *)colors, *end = count ? value + 3 * count : value; value != end; value++) {
        float level = highest > 2 ? *value : *value * 255;
        if (level > 0 && level <= 255 && fabsf(level - rintf(level)) < 1e-4F)
            *value = table[lrintf(level)];
        else
            *value = cd_srgb_decode(level / 255);
    }
}

/* Scanners fill an alpha that they do not use with 0, with 255, or with a byte of 1. All of these mean opaque. */
static void normalize_alphas(cd_alphas *alphas) {
    float highest = 0, lowest = 1;
    for (size_t i = 0; i < alphas->count; i++)
        highest = fmaxf(highest, alphas->items[i]);
    for (size_t i = 0; i < alphas->count; i++) {
        alphas->items[i] = fmaxf(fminf(alphas->items[i] / (highest > 2 ? 255.0F : 1.0F), 1), 0);
        lowest = fminf(lowest, alphas->items[i]);
    }
    if (lowest == 1 || highest < 1.5F / 255)
        alphas->count = 0;
}

typedef struct building {
    cd_reader *reader;
    cd_polygons *polygons;
    CD_ARRAY(cd_batch) batches;
    cd_lookup batch_numbers, one_sided; /* each value is an index plus one */
    uint32_t default_material;
    atomic_size_t effort;
} building;

static uint32_t choose_material(building *b, uint32_t material, bool twinned) {
    cd_model_data *model = b->reader->model;
    if (material == CD_NONE && b->default_material == CD_NONE) {
        b->default_material = cd_polygons_add_material(b->reader, "");
        if (b->default_material != CD_NONE && (b->polygons->colors.count || b->polygons->face_colors.count))
            model->materials.items[b->default_material].desc.base_color = (cd_color){1, 1, 1};
    }
    material = material == CD_NONE ? b->default_material : material;
    if (!twinned || material == CD_NONE)
        return material;
    if (!cd_lookup_get(&b->one_sided, material)) {
        cd_model_material copy = model->materials.items[material];
        copy.desc.double_sided = false;
        if (!cd_array_push(&model->materials, copy) || !cd_lookup_set(&b->one_sided, material, model->materials.count))
            cd_error_memory(b->reader->error);
    }
    return (uint32_t)cd_lookup_get(&b->one_sided, material) - 1;
}

/* NULL on a fault. */
static cd_batch *find_batch(building *b, const cd_face *face) {
    const cd_corner *corner = &b->polygons->corners.items[face->first];
    cd_batch batch = {face->object, choose_material(b, face->material, face->twinned), face->topology,
                      corner->normal != CD_NONE, corner->uv != CD_NONE};
    if (batch.material == CD_NONE)
        return NULL;
    uint64_t key = (uint64_t)batch.object << 32 | batch.material << 4 | batch.topology << 2 | batch.has_normals << 1 |
                   batch.has_uvs;
    uint64_t number = cd_lookup_get(&b->batch_numbers, key);
    if (!number &&
        !(cd_array_push(&b->batches, batch) && cd_lookup_set(&b->batch_numbers, key, number = b->batches.count))) {
        cd_error_memory(b->reader->error);
        return NULL;
    }
    return &b->batches.items[number - 1];
}

static bool sort_faces(building *b) {
    const cd_polygons *polygons = b->polygons;
    for (uint32_t i = 0; i < polygons->faces.count; i++) {
        cd_batch *batch = find_batch(b, &polygons->faces.items[i]);
        if (!batch)
            return false;
        const cd_face *face = &polygons->faces.items[i];
        batch->triangle_count += cd_face_count_items(face);
        for (uint32_t k = face->first; k < face->first + face->count; k++)
            batch->has_alpha |= cd_polygons_get_alpha(polygons, i, polygons->corners.items[k].position) < 1;
        if (!cd_array_push(&batch->faces, i))
            return cd_fail_memory(b->reader->error);
    }
    return true;
}

static bool add_cloud(building *b) {
    const cd_polygons *polygons = b->polygons;
    size_t count = polygons->positions.count;
    cd_batch batch = {0, choose_material(b, CD_NONE, false), CD_GEOMETRY_POINTS, polygons->normals.count == count};
    batch.has_alpha = polygons->alphas.count > 0;
    for (size_t i = 0; i < count; i++)
        batch.triangle_count += cd_vec3_is_finite(polygons->positions.items[i]);
    if (batch.triangle_count == 0)
        return cd_fail(b->reader->error, CD_ERROR_FORMAT, "it is empty: it holds no %s",
                       count ? "vertex that is finite" : "vertices, or is not of the format that its name says");
    return batch.material != CD_NONE && (cd_array_push(&b->batches, batch) || cd_fail_memory(b->reader->error));
}

/* The box's middle where that lies more than `ratio` times its size from `otherwise`. */
static cd_vec3 choose_origin(cd_box box, double ratio, cd_vec3 otherwise) {
    cd_vec3 middle = cd_box_get_center(box);
    double size = cd_vec3_length(cd_vec3_subtract(box.max, box.min));
    double distance = cd_vec3_length(cd_vec3_subtract(middle, otherwise));
    return distance > ratio * size && distance < 1e18 ? middle : otherwise; /* building refuses what lies farther */
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The box between the quartiles of a cloud, which no stray point stretches. The cloud has a finite point. */
static cd_box find_core(const cd_polygons *polygons) {
    double axes[3][CORE_SAMPLES];
    size_t count = 0, step = polygons->positions.count / CORE_SAMPLES + 1;
    for (size_t i = 0; i < polygons->positions.count; i++) {
        cd_vec3 at = polygons->positions.items[i];
        if (i >= count * step && cd_vec3_is_finite(at))
            axes[0][count] = at.x, axes[1][count] = at.y, axes[2][count++] = at.z;
    }
    for (int axis = 0; axis < 3; axis++)
        qsort(axes[axis], count, sizeof(double), compare);
    size_t low = count / 4, high = count - 1 - low;
    return (cd_box){{axes[0][low], axes[1][low], axes[2][low]}, {axes[0][high], axes[1][high], axes[2][high]}};
}

/* Objects share an origin where they can, so that no cracks open between them. */
static bool choose_origins(building *b) {
    const cd_polygons *polygons = b->polygons;
    cd_box all = cd_box_empty(),
           *boxes = cd_arena_allocate(&b->reader->scratch, polygons->objects.count, sizeof *boxes);
    if (!boxes)
        return cd_fail_memory(b->reader->error);
    for (size_t i = 0; i < polygons->objects.count; i++)
        boxes[i] = all;
    for (size_t i = 0; polygons->faces.count == 0 && i < polygons->positions.count; i++)
        cd_box_grow(&boxes[0], polygons->positions.items[i]);
    for (size_t i = 0; i < polygons->faces.count; i++) {
        const cd_face *face = &polygons->faces.items[i];
        for (uint32_t k = face->first; k < face->first + face->count; k++)
            cd_box_grow(&boxes[face->object], polygons->positions.items[polygons->corners.items[k].position]);
    }
    for (size_t i = 0; i < polygons->objects.count; i++)
        all = cd_box_merge(all, boxes[i]);
    cd_vec3 common = choose_origin(all, 2, (cd_vec3){0});
    if (polygons->faces.count == 0) { /* a survey may have a few points at 0, 0, 0 */
        cd_box core = find_core(polygons);
        boxes[0] = cd_vec3_length(cd_vec3_subtract(core.max, core.min)) > 0 ? core : boxes[0];
    }
    for (size_t i = 0; i < b->batches.count; i++)
        b->batches.items[i].origin = choose_origin(boxes[b->batches.items[i].object], FAR_FOR_ITS_SIZE, common);
    return true;
}

static void build_batches(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    building *b = user;
    for (cd_batch *batch = &b->batches.items[begin]; batch < &b->batches.items[end]; batch++) {
        cd_error error = {0};
        if (batch->triangle_count > CD_GEOMETRY_MAX_TRIANGLES)
            cd_error_set(&error, CD_ERROR_LIMIT, "it has more than %u triangles of one material",
                         CD_GEOMETRY_MAX_TRIANGLES);
        else if (!cd_reader_is_cancelled(b->reader))
            batch->geometry = cd_batch_build(b->reader, b->polygons, batch, &b->effort, &error);
        batch->error = cd_reader_end_task(b->reader, batch->geometry, &error);
    }
}

static bool add_objects(building *b) {
    cd_model_data *model = b->reader->model;
    uint32_t *counts = cd_arena_allocate(&b->reader->scratch, b->polygons->objects.count, 2 * sizeof *counts);
    if (!counts)
        return false;
    uint32_t *meshes = counts + b->polygons->objects.count;
    for (size_t i = 0; i < b->batches.count; i++)
        counts[b->batches.items[i].object]++;
    for (size_t i = 0; i < b->polygons->objects.count; i++) {
        meshes[i] = (uint32_t)model->meshes.count;
        cd_model_mesh mesh = {b->polygons->objects.items[i],
                              cd_arena_allocate(&model->arena, counts[i], sizeof *mesh.primitives)};
        cd_model_node node = {mesh.name, CD_NONE, meshes[i],       CD_NONE,
                              CD_NONE,   CD_NONE, .rotation.w = 1, .scale = {1, 1, 1}};
        if (counts[i] &&
            !(mesh.primitives && cd_array_push(&model->meshes, mesh) && cd_array_push(&model->nodes, node)))
            return false;
    }
    for (const cd_batch *batch = b->batches.items; batch < b->batches.items + b->batches.count; batch++) {
        cd_model_mesh *mesh = &model->meshes.items[meshes[batch->object]];
        mesh->primitives[mesh->primitive_count++] =
            (cd_model_primitive){cd_shared_retain(batch->geometry), batch->material};
        cd_material_desc *material = &model->materials.items[batch->material].desc;
        if (batch->has_alpha && material->alpha_mode == CD_ALPHA_OPAQUE)
            material->alpha_mode = CD_ALPHA_BLEND;
    }
    return true;
}

static bool build(building *b) {
    cd_reader *reader = b->reader;
    cd_polygons *polygons = b->polygons;
    if (polygons->short_faces &&
        !cd_reader_warn(reader, "%zu faces or lines have too few corners, and are left out", polygons->short_faces))
        return false;
    for (size_t i = 0; i < polygons->positions.count; i++)
        polygons->positions.items[i] = cd_reader_mark_missed(polygons->positions.items[i]);
    size_t lost = cd_polygons_drop_unplaced(polygons);
    if (lost && polygons->faces.count == 0)
        return cd_fail(reader->error, CD_ERROR_FORMAT, "every face has a vertex that is not finite (NaN or infinite)");
    if (lost && !cd_reader_warn(reader, "%zu faces or lines have a vertex that is not finite, and are left out", lost))
        return false;
    make_linear(polygons->colors.items, polygons->colors.count);
    make_linear(polygons->face_colors.items, polygons->face_colors.count);
    normalize_alphas(&polygons->alphas);
    normalize_alphas(&polygons->face_alphas);
    if ((polygons->objects.count == 0 && !cd_array_push(&polygons->objects, "")) || !cd_polygons_find_twins(polygons) ||
        !cd_polygons_smooth(polygons))
        return cd_fail_memory(reader->error);
    if (!(polygons->faces.count ? sort_faces(b) : add_cloud(b)) || !choose_origins(b))
        return false;
    cd_reader_add_tasks(reader, b->batches.count);
    cd_jobs_loop(reader->options->jobs, b->batches.count, 1, build_batches, b);
    if (!cd_reader_go_on(reader))
        return false;
    for (const cd_batch *batch = b->batches.items; batch < b->batches.items + b->batches.count; batch++)
        if (!batch->geometry)
            return batch->error ? cd_fail(reader->error, batch->error->code, "%s", batch->error->message)
                                : cd_fail_memory(reader->error);
    return add_objects(b) || cd_fail_memory(reader->error);
}

bool cd_polygons_build(cd_reader *reader, cd_polygons *polygons) {
    building b = {reader, polygons, .default_material = CD_NONE};
    bool ok = cd_reader_read_images(reader) && build(&b);
    for (size_t i = 0; i < b.batches.count; i++) {
        cd_shared_release(b.batches.items[i].geometry);
        free(b.batches.items[i].faces.items);
        free(b.batches.items[i].error);
    }
    free(b.batches.items);
    free(b.batch_numbers.entries);
    free(b.one_sided.entries);
    return ok;
}

bool cd_polygons_read(cd_reader *reader, const cd_bytes *content, cd_polygons_parser *parse) {
    cd_polygons polygons = {0};
    bool ok =
        cd_reader_check_only_scene(reader) && parse(reader, content, &polygons) && cd_polygons_build(reader, &polygons);
    cd_polygons_free(&polygons);
    return ok;
}
