#include "asset/gltf/document.h"

#include "asset/json_file.h"

#include <stdlib.h>
#include <string.h>

#define SLICE_SIZE 65536
#define FLAGS (JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL) /* as reals, so that no long integer overflows */

/* Whole items of a list that is a field of the root, each with its comma. A list's last item is in no slice. */
typedef struct cd_document_slice {
    const char *key, *text;
    size_t key_size, size;
    json_t *items;
} slice;

/* From one quotation mark to the one that closes it, or to `end`. */
static const char *skip_string(const char *at, const char *end) {
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/* It only follows brackets and strings. Where the text is wrong, so is some part, which jansson then finds. */
static bool find_slices(cd_document *document, const char *text, const char *end) {
    slice next = {0};
    size_t depth = 0;
    for (const char *at = text; at < end; at++) {
        if (*at == '"') {
            const char *start = at + 1;
            at = skip_string(at, end);
            if (at == end)
                return false;
            if (depth == 1)
                next = (slice){.key = start, .key_size = (size_t)(at - start)};
        } else if (*at == '[' || *at == '{') {
            if (++depth == 2)
                next.text = *at == '[' && next.key ? at + 1 : NULL;
        } else if (*at == ']' || *at == '}') {
            depth--;
        } else if (*at == ',' && depth == 2 && next.text && at - next.text > SLICE_SIZE) {
            next.size = (size_t)(at + 1 - next.text);
            if (!cd_array_push(&document->slices, next))
                return false;
            next.text = at + 1;
        }
    }
    return document->slices.count > 0;
}

static void parse_slices(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (slice *part = (slice *)user + begin; part < (slice *)user + end; part++) {
        char *list = malloc(part->size + 1);
        if (!list)
            continue;
        list[0] = '[';
        memcpy(list + 1, part->text, part->size);
        list[part->size] = ']'; /* in place of the last comma */
        part->items = cd_json_parse(list, part->size + 1, FLAGS, NULL);
        free(list);
    }
}

static json_t *parse_remainder(const cd_document *document, const char *text, const char *end) {
    char *rest = malloc((size_t)(end - text));
    size_t size = 0;
    for (size_t i = 0; rest && i <= document->slices.count; i++) {
        const slice *part = i < document->slices.count ? &document->slices.items[i] : &(slice){.text = end};
        memcpy(rest + size, text, (size_t)(part->text - text));
        size += (size_t)(part->text - text);
        text = part->text + part->size;
    }
    json_t *root = rest ? cd_json_parse(rest, size, FLAGS | JSON_REJECT_DUPLICATES, NULL) : NULL;
    free(rest);
    return root;
}

/* Puts the items of one list's slices before those that stayed in the root. */
static bool join_list(json_t *root, const slice *first, const slice *end) {
    json_t *tail = json_object_getn(root, first->key, first->key_size), *list = json_array();
    bool ok = json_array_size(tail) > 0;
    for (const slice *part = first; ok && part < end; part++)
        ok = json_array_size(part->items) > 0 && json_array_extend(list, part->items) == 0;
    ok = ok && json_array_extend(list, tail) == 0 && json_object_setn(root, first->key, first->key_size, list) == 0;
    json_decref(list);
    return ok;
}

static bool parse_in_slices(cd_document *document, const char *text, size_t size, cd_jobs *jobs) {
    if (!find_slices(document, text, text + size))
        return false;
    slice *slices = document->slices.items;
    cd_jobs_loop(jobs, document->slices.count, 1, parse_slices, slices);
    document->root = parse_remainder(document, text, text + size);
    for (size_t first = 0, end = 0; first < document->slices.count; first = end) {
        while (end < document->slices.count && slices[end].key == slices[first].key)
            end++;
        if (!join_list(document->root, &slices[first], &slices[end]))
            return false;
    }
    return true;
}

/* Python writes NaN and Infinity, which JSON lacks, into the bounds of an accessor with such a vertex. Bounds are not
 * used, so those become zeros. Gives whether it found any. */
static bool clear_bounds(char *text, const char *end) {
    bool found = false, in_bounds = false;
    for (char *at = text; at < end; at++) {
        size_t left = (size_t)(end - at);
        size_t size = left >= 3 && memcmp(at, "NaN", 3) == 0 ? 3 : left >= 8 && memcmp(at, "Infinity", 8) == 0 ? 8 : 0;
        if (*at == '"') {
            in_bounds = left >= 5 && (memcmp(at, "\"min\"", 5) == 0 || memcmp(at, "\"max\"", 5) == 0);
            at += CD_MIN((size_t)(skip_string(at, end) - at), left - 1);
        } else if (in_bounds && size) {
            memset(at, ' ', size);
            *at = '0';
            found = true;
        }
    }
    return found;
}

bool cd_document_parse(cd_document *document, const char *text, size_t size, cd_jobs *jobs, json_error_t *fault) {
    if (jobs && parse_in_slices(document, text, size, jobs))
        return true;
    cd_document_free(document, jobs);
    document->root = cd_json_parse(text, size, FLAGS, fault);
    char *copy = document->root ? NULL : malloc(size + 1);
    if (copy && clear_bounds(memcpy(copy, text, size), copy + size))
        document->root = cd_json_parse(copy, size, FLAGS, fault);
    free(copy);
    return document->root != NULL;
}

static void free_slices(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t i = begin; i < end; i++)
        json_decref(((slice *)user)[i].items);
}

/* The slices hold the last references to their items, so that these are freed in parallel too. */
void cd_document_free(cd_document *document, cd_jobs *jobs) {
    json_decref(document->root);
    cd_jobs_loop(jobs, document->slices.count, 1, free_slices, document->slices.items);
    free(document->slices.items);
    *document = (cd_document){0};
}
