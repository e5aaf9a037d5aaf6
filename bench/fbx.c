/* Loads FBX files of a terrain and of an animated skeleton, as binary and text and at two sizes, against Assimp.
 *
 *     build/bench/fbx [COUNT]     triangles, and keys: 1,000,000 by default, and a tenth of that
 *
 * Times are processor time. Both sides end with clustered geometry, and Assimp's parsing is also timed alone.
 * Files go in /tmp. */
#include "base/os/file.h"
#include "reading.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define BONES 100
#define FRAME_TICKS INT64_C(1539538600) /* at 30 frames a second */
#define CLAMPED_CUBIC 0x6108            /* the flags of Maya's baked keys */
#define RECORD_SIZE 13                  /* of a binary element's head, and of the zeros that end a list */

typedef struct sample {
    bool binary, animated;
    uint32_t count;
} sample;

typedef struct writer {
    FILE *stream;
    bool binary;
    struct {
        long start, values_end;
        uint32_t value_count, name_size;
    } open[8];
    int depth;
} writer;

static void write_words(const writer *w, const uint32_t *words, size_t count) {
    fwrite(words, sizeof *words, count, w->stream);
}

/* A binary name is "name", the bytes 0 and 1, and "Class", where a text one is "Class::name". */
static void write_string(const writer *w, const char *text) {
    const char *colons = strstr(text, "::");
    write_words(w, &(uint32_t){(uint32_t)strlen(text)}, 1);
    if (colons)
        fprintf(w->stream, "%s%c%c%.*s", colons + 2, 0, 1, (int)(colons - text), text);
    else
        fputs(text, w->stream);
}

static void write_array(const writer *w, char type, const void *items, uint32_t count) {
    uLongf size = (uLongf)count * (type == 'd' || type == 'l' ? 8 : 4), packed_size = compressBound(size);
    Bytef *packed = w->binary ? malloc(packed_size) : NULL;
    if (packed && compress2(packed, &packed_size, items, size, Z_BEST_SPEED) == Z_OK) {
        write_words(w, (uint32_t[]){count, 1, (uint32_t)packed_size}, 3);
        fwrite(packed, 1, packed_size, w->stream);
    }
    free(packed);
    if (w->binary)
        return;
    fprintf(w->stream, "*%u {\na: ", count);
    for (uint32_t i = 0; i < count; i++) {
        double number = type == 'd'   ? ((const double *)items)[i]
                        : type == 'f' ? ((const float *)items)[i]
                        : type == 'l' ? (double)((const int64_t *)items)[i]
                                      : ((const int32_t *)items)[i];
        fprintf(w->stream, "%s%.*g", i == 0 ? "" : i % 32 ? "," : ",\n", type == 'f' ? 7 : 15, number);
    }
    fputs("\n}", w->stream);
}

static void end(writer *w) {
    long start = w->open[--w->depth].start, values_end = w->open[w->depth].values_end;
    if (!w->binary) {
        fputs(values_end ? "}\n" : "", w->stream);
        return;
    }
    if (ftell(w->stream) > values_end)
        fwrite((char[RECORD_SIZE]){0}, 1, RECORD_SIZE, w->stream);
    long stop = ftell(w->stream);
    uint32_t size = (uint32_t)(values_end - start) - RECORD_SIZE - w->open[w->depth].name_size;
    fseek(w->stream, start, SEEK_SET);
    write_words(w, (uint32_t[]){(uint32_t)stop, w->open[w->depth].value_count, size}, 3);
    fseek(w->stream, stop, SEEK_SET);
}

/* `types` has the letter of each value. An array is a pointer and a count. With `parent`, call `end` after its
 * children. */
static void put(writer *w, bool parent, const char *name, const char *types, ...) {
    va_list values;
    va_start(values, types);
    long start = w->binary ? ftell(w->stream) : 0;
    if (w->binary)
        fprintf(w->stream, "%*s%c%s", RECORD_SIZE - 1, "", (int)strlen(name), name);
    else
        fprintf(w->stream, "%s: ", name);
    for (const char *type = types; *type; type++) {
        fputs(w->binary ? (char[]){*type, 0} : type > types ? ", " : "", w->stream);
        if (*type >= 'a') {
            const void *items = va_arg(values, const void *);
            write_array(w, *type, items, va_arg(values, uint32_t));
        } else if (*type == 'S' && w->binary) {
            write_string(w, va_arg(values, const char *));
        } else if (*type == 'S') {
            fprintf(w->stream, "\"%s\"", va_arg(values, const char *));
        } else if (w->binary) {
            fwrite(&(int64_t){va_arg(values, int)}, *type == 'L' ? 8 : 4, 1, w->stream);
        } else {
            fprintf(w->stream, "%d", va_arg(values, int));
        }
    }
    va_end(values);
    fputs(w->binary ? "" : parent ? " {\n" : "\n", w->stream);
    w->open[w->depth].start = start;
    w->open[w->depth].values_end = parent || w->binary ? ftell(w->stream) : 0;
    w->open[w->depth].value_count = (uint32_t)strlen(types);
    w->open[w->depth++].name_size = (uint32_t)strlen(name);
    if (!parent)
        end(w);
}

static void put_object(writer *w, const char *kind, int id, const char *class, const char *subtype) {
    char name[64];
    snprintf(name, sizeof name, "%s::n%d", class, id);
    put(w, true, kind, "LSS", id, name, subtype);
    put(w, false, "Version", "I", 232);
}

static void put_layer(writer *w, const char *kind, const char *name, const double *values, uint32_t count) {
    put(w, true, kind, "I", 0);
    put(w, false, "MappingInformationType", "S", "ByPolygonVertex");
    put(w, false, "ReferenceInformationType", "S", "Direct");
    put(w, false, name, "d", values, count);
    end(w);
    put(w, true, "Layer", "I", 0);
    put(w, true, "LayerElement", "");
    put(w, false, "Type", "S", kind);
    put(w, false, "TypedIndex", "I", 0);
    end(w);
    end(w);
}

/* Quads, with a normal and a UV for each corner, as tools write them. */
static void put_terrain(writer *w, uint32_t triangles) {
    size_t cells = (size_t)lround(sqrt(triangles / 2.0)), side = cells + 1, corners = 4 * cells * cells;
    double *points = malloc((3 * side * side + 6 * corners) * sizeof *points);
    if (!points)
        return;
    double *normals = points + 3 * side * side, *uvs = normals + 3 * corners;
    int32_t *indices = (int32_t *)(uvs + 2 * corners);
    for (size_t i = 0; i < side * side; i++) {
        size_t row = i / side;
        double x = (double)(i % side) / (double)side, z = (double)row / (double)side;
        memcpy(&points[3 * i], (double[]){x, sin(20 * x) * cos(17 * z) / 20, z}, sizeof(double[3]));
    }
    for (size_t i = 0; i < corners; i++) {
        size_t at = i / 4 / cells * side + i / 4 % cells + (size_t[]){0, side, side + 1, 1}[i % 4];
        size_t row = at / side;
        double x = (double)(at % side) / (double)side, z = (double)row / (double)side;
        indices[i] = i % 4 == 3 ? ~(int32_t)at : (int32_t)at;
        memcpy(&normals[3 * i], (double[]){-cos(20 * x) * cos(17 * z), 1, sin(20 * x) * sin(17 * z)},
               sizeof(double[3]));
        memcpy(&uvs[2 * i], (double[]){x, z}, sizeof(double[2]));
    }
    put_object(w, "Geometry", 2, "Geometry", "Mesh");
    put(w, false, "Vertices", "d", points, (uint32_t)(3 * side * side));
    put(w, false, "PolygonVertexIndex", "i", indices, (uint32_t)corners);
    put_layer(w, "LayerElementNormal", "Normals", normals, (uint32_t)(3 * corners));
    put_layer(w, "LayerElementUV", "UV", uvs, (uint32_t)(2 * corners));
    end(w);
    free(points);
}

/* A bone's id is followed by those of its two curve nodes, and then of their six curves. */
static int get_bone(int index) {
    return 10 * (index + 1);
}

/* A key on every frame, as motion capture has. */
static void put_skeleton(writer *w, uint32_t keys) {
    uint32_t frames = keys / (6 * BONES);
    int64_t *times = malloc(frames * (sizeof *times + sizeof(float)) + 1);
    if (!times)
        return;
    float *values = (float *)(times + frames);
    put_object(w, "AnimationStack", 3, "AnimStack", "");
    end(w);
    put_object(w, "AnimationLayer", 4, "AnimLayer", "");
    end(w);
    for (int i = 0; i < 9 * BONES; i++) {
        int id = get_bone(i / 9) + i % 9;
        const char *kind = i % 9 == 0 ? "Model" : i % 9 < 3 ? "AnimationCurveNode" : "AnimationCurve";
        put_object(w, kind, id, kind, i % 9 == 0 ? "LimbNode" : "");
        for (uint32_t k = 0; i % 9 >= 3 && k < frames; k++) {
            times[k] = k * FRAME_TICKS;
            values[k] = 40 * sinf((float)k / 20 + (float)id);
        }
        if (i % 9 >= 3) {
            put(w, false, "KeyTime", "l", times, frames);
            put(w, false, "KeyValueFloat", "f", values, frames);
            put(w, false, "KeyAttrFlags", "i", &(int32_t){CLAMPED_CUBIC}, 1U);
            put(w, false, "KeyAttrDataFloat", "f", (float[4]){0}, 4U);
            put(w, false, "KeyAttrRefCount", "i", &frames, 1U);
        }
        end(w);
    }
    free(times);
}

static void connect_skeleton(writer *w) {
    static const char *const axes[] = {"d|X", "d|Y", "d|Z"}, *const terms[] = {"Lcl Translation", "Lcl Rotation"};
    put(w, false, "C", "SLL", "OO", 4, 3);
    for (int i = 0; i < BONES; i++) {
        int bone = get_bone(i);
        put(w, false, "C", "SLL", "OO", bone, i ? get_bone((i - 1) / 2) : 0);
        for (int k = 0; k < 2; k++) {
            put(w, false, "C", "SLL", "OO", bone + 1 + k, 4);
            put(w, false, "C", "SLLS", "OP", bone + 1 + k, bone, terms[k]);
        }
        for (int k = 0; k < 6; k++)
            put(w, false, "C", "SLLS", "OP", bone + 3 + k, bone + 1 + k / 3, axes[k % 3]);
    }
}

static bool write_sample(FILE *stream, const void *user, cd_error *error) {
    (void)error;
    const sample *s = user;
    writer w = {stream, s->binary};
    if (s->binary)
        fwrite("Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0", 1, 27, stream); /* version 7400 */
    put(&w, true, "FBXHeaderExtension", "");
    put(&w, false, "FBXVersion", "I", 7400);
    end(&w);
    put(&w, true, "Objects", "");
    put_object(&w, "Model", 1, "Model", "Mesh");
    end(&w);
    put_terrain(&w, s->animated ? 2 : s->count);
    if (s->animated)
        put_skeleton(&w, s->count);
    end(&w);
    put(&w, true, "Connections", "");
    put(&w, false, "C", "SLL", "OO", 1, 0);
    put(&w, false, "C", "SLL", "OO", 2, 1);
    if (s->animated)
        connect_skeleton(&w);
    end(&w);
    fwrite((char[RECORD_SIZE]){0}, 1, s->binary ? RECORD_SIZE : 0, stream);
    return true;
}

/* It spares Assimp the child process and the GLB that the import program costs. */
static bool load_with_assimp(const char *path) {
    const struct aiScene *scene = aiImportFile(path, aiProcess_Triangulate | aiProcess_GlobalScale);
    const struct aiMesh *mesh = scene && scene->mNumMeshes ? scene->mMeshes[0] : NULL;
    if (!mesh)
        return false;
    uint32_t *indices = calloc(mesh->mNumFaces, sizeof(uint32_t[3]));
    float *uvs = calloc(mesh->mNumVertices, sizeof(float[2]));
    for (size_t i = 0; indices && i < mesh->mNumFaces; i++)
        memcpy(&indices[3 * i], mesh->mFaces[i].mIndices, sizeof(uint32_t[3]));
    for (size_t i = 0; uvs && mesh->mTextureCoords[0] && i < mesh->mNumVertices; i++)
        memcpy(&uvs[2 * i], &mesh->mTextureCoords[0][i], sizeof(float[2]));
    cd_geometry_source source = {mesh->mNumVertices,
                                 mesh->mNumFaces,
                                 indices,
                                 .positions = (const float *)mesh->mVertices,
                                 .normals = (const float *)mesh->mNormals,
                                 .uvs = {uvs}};
    bool ok = cd_geometry_build(&source, cd_jobs_create(0, NULL), NULL) != NULL;
    free(indices);
    free(uvs);
    return ok;
}

static bool compare(sample s, cd_error *error) {
    char path[64];
    snprintf(path, sizeof path, P_tmpdir "/candela-bench-%d.fbx", (int)getpid());
    cost own[2];
    for (int large = 0; large < 2; large++) {
        if (!cd_file_write_with(path, write_sample, &(sample){s.binary, s.animated, large ? s.count : s.count / 10},
                                error))
            return false;
        own[large] = measure(load, path);
    }
    cost assimp = measure(load_with_assimp, path), parsed = measure(parse_with_assimp, path);
    remove(path);
    printf("%s, %u %s: %.0f ms and %.0f MB; Assimp %.0f ms and %.0f MB, of which %.0f ms parsing; against a tenth, "
           "%.1fx the time and %.1fx the "
           "memory\n",
           s.binary ? "binary" : "text", s.count, s.animated ? "keys" : "triangles", 1000 * own[1].processor_seconds,
           own[1].megabytes, 1000 * assimp.processor_seconds, assimp.megabytes, 1000 * parsed.processor_seconds,
           own[1].processor_seconds / own[0].processor_seconds, own[1].megabytes / own[0].megabytes);
    return fflush(stdout) == 0;
}

int main(int count, char **words) {
    cd_error error = {.message = "usage: fbx [COUNT], from 10,000 to 10,000,000"};
    double size = count > 1 ? strtod(words[1], NULL) : 1e6;
    bool ok = size >= 1e4 && size <= 1e7;
    for (int kind = 0; ok && kind < 4; kind++)
        ok = compare((sample){kind % 2 == 0, kind >= 2, (uint32_t)size}, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return !ok;
}
