/* Finds the files that a model refers to, and keeps it within the folders that it may read. */
#include "asset/image/codecs.h"
#include "asset/model/reader.h"
#include "asset/zip/zip.h"
#include "base/os/path.h"
#include "base/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TAILS 4 /* folders of a foreign path that may have come along with the file */

typedef struct search {
    const cd_referrer *referrer;
    char *roots[2]; /* the model's folder, and that of what it links to */
    char *found, *blocked;
    bool out_of_memory;
    bool completes; /* names that were cut short */
    char tried[640];
} search;

static int hex_value(char digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 'a' - 'A';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

size_t cd_uri_unescape(char *out, const char *text) {
    size_t length = 0;
    for (; *text; text++) {
        if (*text == '%' && hex_value(text[1]) >= 0 && hex_value(text[2]) >= 0) {
            out[length++] = (char)(hex_value(text[1]) * 16 + hex_value(text[2]));
            text += 2;
        } else {
            out[length++] = *text;
        }
    }
    out[length] = 0;
    return length;
}

static bool lies_within(const char *location, const char *folder) {
    return folder && cd_path_is_within(location, folder);
}

/* ShapeNet and Gazebo keep a model's textures beside its folder. `root` has no links in it, and nor has `location`. */
static bool lies_in_image_folder(const char *location, const char *root) {
    static const char *const names[] = {"images/", "textures/", "materials/", "maps/", "tex/"};
    size_t parent = root ? cd_path_get_prefix_length(root) : 0;
    for (size_t i = 0; parent && strncmp(location, root, parent) == 0 && i < CD_COUNT_OF(names); i++)
        if (cd_text_begins_in_any_case(location + parent, names[i]))
            return true;
    return false;
}

static bool is_allowed(const search *s, const char *location) {
    const cd_allowed_folder *folder = s->referrer->options->folders;
    while (folder && !lies_within(location, folder->location))
        folder = folder->next;
    bool allowed = folder != NULL;
    for (size_t i = 0; i < CD_COUNT_OF(s->roots); i++)
        allowed |= lies_within(location, s->roots[i]) ||
                   (s->referrer->is_image && lies_in_image_folder(location, s->roots[i]));
    return allowed;
}

/* Looks for `below` and then `name`, in the folder of `file`. True once the search is over. */
static bool try_path(search *s, const char *file, const char *below, const char *name) {
    char path[CD_PATH_SIZE];
    if (snprintf(path, sizeof path, "%s%s", below, name) >= (int)sizeof path || !cd_path_write_beside(path, path, file))
        return false;
    size_t folder = cd_path_is_absolute(name) ? 0 : cd_path_get_prefix_length(file);
    size_t used = strlen(s->tried), length = strlen(path);
    bool known = false;
    for (const char *at = s->tried; !known && (at = strstr(at, path)) && *at; at++)
        known = at > s->tried && at[-1] == ' ' && (at[length] == ',' || !at[length]);
    if (!known && used + length + 2 < sizeof s->tried)
        snprintf(s->tried + used, sizeof s->tried - used, "%s %.*s", used ? "," : "", (int)length, path);
    bool exists = cd_path_match_case(path, folder) || (s->completes && cd_path_complete_dos_name(path));
    char *location = exists ? cd_path_follow(path) : NULL;
    if (!location) {
        s->out_of_memory |= !cd_sources_note(s->referrer->options->sources, path);
    } else if (is_allowed(s, location)) {
        s->found = cd_copy_text(path);
        s->out_of_memory |= !s->found;
    } else if (!s->blocked) {
        s->blocked = location;
        return false;
    }
    free(location);
    return s->found != NULL;
}

static bool try_tail(search *s, const char *from, const char *tail) {
    if (try_path(s, from, "", tail) ||
        (strcmp(from, s->referrer->model) != 0 && try_path(s, s->referrer->model, "", tail)))
        return true;
    for (const cd_allowed_folder *folder = s->referrer->options->folders; folder; folder = folder->next) {
        char inside[CD_PATH_SIZE];
        snprintf(inside, sizeof inside, "%s/", folder->location);
        if (try_path(s, inside, "", tail))
            return true;
    }
    return false;
}

/* Resolves a path from another machine: it tries ever shorter suffixes, then the usual texture folders. */
static bool try_elsewhere(search *s, const char *from, const char *name) {
    size_t slashes = 0;
    for (const char *at = name; *at; at++)
        slashes += *at == '/';
    if (name[0] != '/' && name[1] != ':' && try_tail(s, from, name))
        return true;
    for (const char *at = name; (at = strchr(at, '/')); at++)
        if (slashes-- <= MOST_TAILS && at[1] != '/' && strncmp(at + 1, "../", 3) != 0 && try_tail(s, from, at + 1))
            return true;
    const char *model = s->referrer->model, *own = cd_path_get_name(model);
    char media[CD_PATH_SIZE];
    snprintf(media, sizeof media, "%.*s.fbm/", cd_path_get_stem_length(own), own);
    const char *const folders[] = {"textures/",  "texture/", "tex/",         "maps/",
                                   "images/",    media,      "../textures/", "../materials/textures/",
                                   "../images/", "../maps/", "../tex/",      "../materials/"};
    size_t listed = 0;
    for (size_t i = 0; i < CD_COUNT_OF(folders) && !s->found; i++) {
        try_path(s, model, folders[i], cd_path_get_name(name));
        listed = i == 0 ? strlen(s->tried) : listed;
    }
    s->tried[listed] = 0; /* the rest would only crowd the message */
    return s->found != NULL;
}

/* Drops quotation marks and the schemes of local files, Gazebo and ROS, and turns Windows' separators. */
static char *tidy(char *name) {
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '"' && name[length - 1] == '"') {
        name[length - 1] = 0;
        name++;
    }
    for (char *at = name; (at = strchr(at, '\\'));)
        *at = '/';
    name += cd_text_begins_in_any_case(name, "file://") ? strlen("file://") : 0;
    name += cd_text_begins_in_any_case(name, "model://") || cd_text_begins_in_any_case(name, "package://")
                ? strcspn(name, "/") + 2
                : 0;
    while (strncmp(name, "./", 2) == 0)
        name += 1 + strspn(name + 1, "/");
    return name;
}

/* Windows programs write names in their code page, and an archive's files are unpacked in UTF-8. `out` has twice the
 * room. False where the name is UTF-8 already. */
static bool convert_latin_1(const char *name, char *out) {
    json_t *valid = json_string(name);
    bool converts = !valid;
    json_decref(valid);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at >= 0x80)
            *out++ = (char)(0xc0 | *at >> 6);
        *out++ = (char)(*at >= 0x80 ? *at & 0xbf : *at);
    }
    *out = 0;
    return converts;
}

static bool find(search *s, const char *given, cd_error *error) {
    char written[CD_PATH_SIZE], unescaped[CD_PATH_SIZE], converted[2 * CD_PATH_SIZE];
    if (snprintf(written, sizeof written, "%s", given) >= (int)sizeof written)
        return cd_fail(error, CD_ERROR_LIMIT, "the name %.60s... is longer than any path", given);
    if (cd_uri_unescape(unescaped, given) != strlen(unescaped))
        return cd_fail(error, CD_ERROR_FORMAT, "the name %s holds a zero byte", given);
    const char *from = s->referrer->from;
    const char *names[3] = {tidy(s->referrer->escapes ? unescaped : written),
                            tidy(s->referrer->escapes ? written : unescaped)};
    size_t count = strcmp(names[0], names[1]) == 0 ? 1 : 2;
    if (!names[0][0] || !names[1][0])
        return cd_fail(error, CD_ERROR_FORMAT, "a file's name is empty");
    if (strstr(names[0], "://") && names[0][1] != ':')
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "%s is not a local file, and nothing is downloaded", given);
    if (convert_latin_1(names[0], converted))
        names[count++] = converted;
    for (size_t i = 0; i < count && !s->found; i++)
        try_path(s, from, "", names[i]);
    /* Where a relative name leads to a real file, another of that name would be the wrong one. */
    for (size_t i = 0; i < count && !s->found && (!s->blocked || cd_path_is_absolute(names[0])); i++)
        try_elsewhere(s, from, names[i]);
    s->completes = s->referrer->has_dos_names && !s->found && !s->blocked;
    for (size_t i = 0; i < count && !s->found && s->completes; i++)
        if (!try_path(s, from, "", names[i]))
            try_elsewhere(s, from, names[i]);
    if (s->out_of_memory)
        return cd_fail_memory(error);
    if (!s->found && s->blocked)
        return cd_fail(
            error, CD_ERROR_FILE,
            "%s lies outside the model's folder; --allow-folder '%.*s' or cd_assets_allow_folder lets it be read",
            s->blocked, cd_path_get_folder_length(s->blocked), s->blocked);
    return s->found ||
           cd_fail(error, CD_ERROR_FILE, "%.300s: cannot open it, as it is not found; tried%s", given, s->tried);
}

static char *follow_folder(const char *file) {
    char *folder = file ? cd_path_beside(".", file) : NULL, *location = folder ? cd_path_follow(folder) : NULL;
    free(folder);
    return location;
}

/* Tries ever shorter suffixes, since several folders may have a file of the same name. */
static const cd_zip_entry *find_in_archive(const cd_referrer *referrer, const char *name) {
    const cd_zip_entry *entry = NULL;
    for (const char *tail = name; !entry && *tail; tail += strcspn(tail, "/"), tail += strspn(tail, "/")) {
        entry = cd_zip_find(referrer->archive, referrer->from, tail);
        entry = entry ? entry : cd_zip_find(referrer->archive, "", tail);
    }
    return entry ? entry : cd_zip_find_anywhere(referrer->archive, name);
}

static bool read_from_archive(const cd_referrer *referrer, const char *name, cd_bytes *bytes, cd_error *error) {
    char written[CD_PATH_SIZE];
    bool fits = snprintf(written, sizeof written, "%s", name) < (int)sizeof written;
    const cd_zip_entry *entry = fits ? find_in_archive(referrer, tidy(written)) : NULL;
    *bytes = (cd_bytes){0};
    return entry ? cd_zip_read(referrer->archive, entry, bytes, error)
                 : cd_fail(error, CD_ERROR_FILE, "%.300s: it is not found in the archive", name);
}

bool cd_referred_read(const cd_referrer *referrer, const char *name, cd_bytes *bytes, char **path, cd_error *error) {
    if (path)
        *path = NULL;
    if (referrer->archive)
        return read_from_archive(referrer, name, bytes, error);
    char *target = cd_path_follow(referrer->model);
    search s = {referrer, {follow_folder(referrer->model), follow_folder(target)}};
    *bytes = (cd_bytes){0};
    bool ok = find(&s, name, error) && cd_sources_read(referrer->options->sources, s.found, bytes, error);
    if (ok && !cd_check_not_placeholder(bytes->data, bytes->size, error)) {
        cd_error_prefix(error, "%s", s.found);
        free(bytes->data);
        *bytes = (cd_bytes){0};
        ok = false;
    }
    if (path)
        *path = s.found;
    else
        free(s.found);
    free(s.blocked);
    free(s.roots[0]);
    free(s.roots[1]);
    free(target);
    return ok;
}
