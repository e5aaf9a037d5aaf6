#include "asset/model/reader.h"

#include "asset/image/codecs.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void cd_reader_end(cd_reader *reader) {
    cd_arena_free(&reader->scratch);
    free(reader->images.items);
    json_decref(reader->image_numbers);
}

bool cd_reader_warn(cd_reader *reader, const char *format, ...) {
    cd_model_data *model = reader->model;
    if (model->warnings.count > CD_MOST_WARNINGS)
        return true;
    char sentence[2 * sizeof reader->error->message] = "further warnings are left out";
    va_list arguments;
    va_start(arguments, format);
    if (model->warnings.count < CD_MOST_WARNINGS)
        vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    size_t size = strlen(reader->path) + strlen(sentence) + sizeof ": ";
    char *warning = cd_arena_allocate(&model->arena, size, 1);
    if (warning)
        snprintf(warning, size, "%s: %s", reader->path, sentence);
    return (warning && cd_array_push(&model->warnings, warning)) || cd_fail_memory(reader->error);
}

const char *cd_reader_keep_name(cd_reader *reader, const char *text, size_t size) {
    size = CD_MIN(size, CD_MAX_NAME);
    char *name = cd_arena_allocate(&reader->model->arena, size + 1, 1);
    json_t *valid = json_stringn(text, size);
    for (size_t i = 0; name && i < size; i++)
        name[i] = valid || (unsigned char)text[i] < 0x80 ? text[i] : '?';
    json_decref(valid);
    return name;
}

const char *cd_reader_keep_file_name(cd_reader *reader, const char *path) {
    const char *name = cd_path_get_name(path), *backslash = strrchr(name, '\\');
    name = backslash ? backslash + 1 : name;
    return cd_reader_keep_name(reader, name, strlen(name));
}

bool cd_reader_check_only_scene(cd_reader *reader) {
    const char *scene = reader->options->scene;
    return !scene || strcmp(scene, "0") == 0 ||
           cd_fail(reader->error, CD_ERROR_ARGUMENT, "the file has no scene \"%s\"", scene);
}

bool cd_reader_is_cancelled(const cd_reader *reader) {
    return reader->options->progress && atomic_load(&reader->options->progress->cancelled);
}

bool cd_reader_go_on(cd_reader *reader) {
    return !cd_reader_is_cancelled(reader) || cd_fail(reader->error, CD_ERROR_CANCELLED, "the load was cancelled");
}

void cd_reader_add_tasks(const cd_reader *reader, size_t count) {
    if (reader->options->progress)
        atomic_fetch_add(&reader->options->progress->total, (unsigned)count);
}

cd_error *cd_reader_end_task(const cd_reader *reader, const void *result, const cd_error *error) {
    if (reader->options->progress)
        atomic_fetch_add(&reader->options->progress->done, 1);
    cd_error *copy = result ? NULL : malloc(sizeof *copy);
    if (copy)
        *copy = *error;
    return copy;
}

cd_pixels *cd_reader_decode_image(cd_reader *reader, const uint8_t *data, size_t size, cd_error *error) {
    if (atomic_load(&reader->image_bytes) > CD_MAX_DECOMPRESSED) {
        cd_error_set(error, CD_ERROR_LIMIT, "the model's images are past the limit of %llu GiB when decoded",
                     (unsigned long long)(CD_MAX_DECOMPRESSED >> 30));
        return NULL;
    }
    cd_pixels *pixels = cd_pixels_decode(data, size, error);
    for (const cd_pixels *mip = pixels; mip; mip = mip->next_mip)
        atomic_fetch_add(&reader->image_bytes, cd_pixels_get_size(mip));
    return pixels;
}

uint32_t cd_reader_name_image(cd_reader *reader, const char *from, const char *name, size_t size) {
    size_t start = strlen(from) + 1, index = reader->images.count;
    char *key = cd_arena_allocate(&reader->scratch, start + size + 1, 1);
    if (!reader->image_numbers)
        reader->image_numbers = json_object();
    if (key) {
        memcpy(key, from, start);
        memcpy(key + start, name, size);
        const json_t *known = json_object_getn(reader->image_numbers, key, start + size);
        if (known)
            return (uint32_t)json_integer_value(known);
        const char *file_name = cd_reader_keep_file_name(reader, key + start);
        if (file_name && cd_array_push(&reader->model->image_names, file_name) &&
            cd_array_push(&reader->images, (cd_named_image){key, key + start}) &&
            cd_array_resize(&reader->model->images, index + 1) &&
            !json_object_setn_new_nocheck(reader->image_numbers, key, start + size, json_integer((json_int_t)index)))
            return (uint32_t)index;
    }
    cd_error_memory(reader->error);
    return CD_NONE;
}

typedef struct decoding {
    cd_reader *reader;
    cd_error **errors;
} decoding;

static void read_images(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const decoding *work = user;
    cd_reader *reader = work->reader;
    for (size_t i = begin; i < end && !cd_reader_is_cancelled(reader); i++) {
        cd_named_image image = reader->images.items[i];
        const cd_pixels **pixels = &reader->model->images.items[i];
        cd_bytes bytes = image.embedded;
        cd_error error;
        cd_referrer referrer = {reader->path,
                                reader->options,
                                image.from,
                                true,
                                .has_dos_names = reader->has_dos_names,
                                .archive = reader->archive};
        if ((bytes.data || cd_referred_read(&referrer, image.name, &bytes, NULL, &error)) &&
            !(*pixels = cd_reader_decode_image(reader, bytes.data, bytes.size, &error)))
            cd_error_prefix(&error, "%s", image.name);
        free(image.embedded.data ? NULL : bytes.data);
        work->errors[i] = cd_reader_end_task(reader, *pixels, &error);
    }
}

bool cd_reader_read_images(cd_reader *reader) {
    size_t count = reader->images.count;
    decoding work = {reader, cd_arena_allocate(&reader->scratch, count, sizeof(cd_error *))};
    if (!work.errors)
        return cd_fail_memory(reader->error);
    cd_reader_add_tasks(reader, count);
    cd_jobs_loop(reader->options->jobs, count, 1, read_images, &work);
    bool ok = cd_reader_go_on(reader);
    for (size_t i = 0; i < count; i++) {
        const cd_error *fault = work.errors[i];
        if (ok && !reader->model->images.items[i])
            ok = fault && fault->code != CD_ERROR_MEMORY
                     ? cd_reader_warn(reader, "a texture is left out: %s", fault->message)
                     : cd_fail(reader->error, CD_ERROR_MEMORY, "%s: out of memory", reader->images.items[i].name);
        free(work.errors[i]);
    }
    return ok;
}
