/* Parses the arguments. The flags of render settings come from the engine's own table. */
#include "flags.h"

#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 32
#define HELP_WIDTH 68

bool is_sequence(const options *o) {
    return o->command == COMMAND_RENDER && (o->has_frames || o->turntable || has_orbit(o));
}

/* The field lod_error is the flag --lod-error. */
static void name_setting(const cd_field *field, char *name, size_t size) {
    snprintf(name, size, "--%s", field->name);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
}

static const cd_field *find_setting(const char *name) {
    cd_fields fields = cd_render_settings_get_fields();
    for (uint32_t i = 0; i < fields.count; i++) {
        char own[64];
        name_setting(&fields.items[i], own, sizeof own);
        if (strcmp(own, name) == 0)
            return &fields.items[i];
    }
    return NULL;
}

/* The help stands in a column of its own, and wraps at spaces. */
static void print_option(const char *name, const char *value, const char *help) {
    int column = printf("  %s %s", name, value ? value : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (const char *rest = help; *rest; column = 0) {
        int length = (int)strlen(rest);
        if (length > HELP_WIDTH)
            for (length = HELP_WIDTH; length > 1 && rest[length] != ' ';)
                length--;
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, rest);
        rest += length + (rest[length] == ' ');
    }
}

void print_options(command which) {
    for (const flag *each = flags; each->name; each++)
        if (each->commands & which && each->help)
            print_option(each->name, each->value, each->help);
    cd_fields fields = cd_render_settings_get_fields();
    for (uint32_t i = 0; which & SETTING && i < fields.count; i++) {
        char name[64], value[256];
        name_setting(&fields.items[i], name, sizeof name);
        cd_field_describe(&fields.items[i], value, sizeof value);
        if (i == 0)
            puts("\nRender settings. A scene file's own setting replaces the default, and a flag replaces both.");
        if (!find_flag(name, which))
            print_option(name, fields.items[i].type == CD_TYPE_BOOL ? "[on|off]" : value, fields.items[i].help);
    }
}

static bool set_value(options *o, const char *name, const char *value, cd_error *error) {
    const flag *own = find_flag(name, o->command);
    if (own && own->set)
        return own->set(o, value, error);
    if (own) {
        *(const char **)((char *)o + own->member) = value;
        return true;
    }
    return set_setting(o, find_setting(name)->name, value, error);
}

bool has_flag(command which, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    return strcmp(to_lower(name), "--help") != 0 && (find_flag(name, which) || (which & SETTING && find_setting(name)));
}

/* A switch stands alone, or takes the next word where that is one such as "on" or "off". */
static int set_switch(options *o, const char *name, const char *joined, const char *next, cd_error *error) {
    static const cd_field field = {.size = sizeof(bool), .type = CD_TYPE_BOOL};
    bool on = true, takes_next = !joined && next && cd_field_parse(&field, &on, next, NULL);
    if (joined && !cd_field_parse(&field, &on, joined + 1, error))
        return fail(error, error->code, "%s: %s", name, error->message);
    const flag *own = find_flag(name, o->command);
    if (own)
        *((bool *)o + own->member) = on;
    return own || set_value(o, name, on ? "on" : "off", error) ? 1 + takes_next : 0;
}

int parse_flag(options *o, const char *word, const char *next, cd_error *error) {
    char given[64];
    const char *joined = word[1] == '-' ? strchr(word, '=') : NULL;
    snprintf(given, sizeof given, "%.*s", (int)(joined ? (size_t)(joined - word) : strlen(word)), word);
    to_lower(given);
    const char *name = strcmp(given, "--output") == 0 ? "-o" : strcmp(given, "-h") == 0 ? "--help" : given;
    const flag *own = find_flag(name, o->command);
    const cd_field *setting = !own && o->command & SETTING ? find_setting(name) : NULL;
    if (!own && !setting)
        return fail(error, CD_ERROR_ARGUMENT, "this command has no option %s", given);
    if (own ? !own->value : setting->type == CD_TYPE_BOOL)
        return set_switch(o, name, joined, next, error);
    if (!joined && !next)
        return fail(error, CD_ERROR_ARGUMENT, "%s needs a value", given);
    if (!set_value(o, name, joined ? joined + 1 : next, error))
        return fail(error, error->code, "%s: %s", given, error->message);
    return joined ? 1 : 2;
}

bool check_options(options *o, cd_error *error) {
    const cd_camera_choice *camera = &o->render.camera;
    const cd_render_settings *settings = &o->render.settings;
    if (o->command == COMMAND_DEVICES && o->file_count > 0)
        return fail(error, CD_ERROR_ARGUMENT, "this command takes no file, but was given \"%s\"", o->files[0]);
    if (o->command == COMMAND_BATCH)
        return o->file_count == 1 ||
               fail(error, CD_ERROR_ARGUMENT, "give one list of jobs, as in `candela batch jobs.jsonl`");
    if (o->file_count == 0)
        o->files[o->file_count++] = "builtin:showcase";
    if (o->has_eye && o->has_target && cd_vec3_length(cd_vec3_subtract(o->eye, o->target)) == 0)
        return fail(error, CD_ERROR_ARGUMENT, "--eye and --target are the same point");
    if (camera->fov >= CD_PI && camera->lens.model != CD_LENS_FISHEYE)
        return fail(error, CD_ERROR_ARGUMENT, "--fov: %g is not below 180 degrees", camera->fov * 180 / CD_PI);
    if (camera->far_plane > 0 && camera->far_plane <= camera->near_plane)
        return fail(error, CD_ERROR_ARGUMENT, "--far must be beyond --near");
    if (settings->pipeline != CD_SHADING_PATH_TRACED && !(o->file_count == 1 && cd_is_scene_file(o->files[0])) &&
        (settings->denoise || settings->aperture > 0 || settings->time_limit > 0 || settings->bounces > 0))
        return fail(error, CD_ERROR_ARGUMENT,
                    "--denoise, --aperture, --time-limit and --bounces need --pipeline pathtrace");
    const char *suffix = o->saved_scene ? strrchr(o->saved_scene, '.') : NULL;
    if (suffix && !strchr(suffix, '/') && !is_word(suffix, ".json") && !cd_is_scene_file(o->saved_scene))
        return fail(error, CD_ERROR_ARGUMENT, "--save-scene: %s does not end in .scene.json or .json", o->saved_scene);
    return check_orbit(o, error);
}

bool parse_options(options *o, command which, int count, char **words, cd_error *error) {
    *o = (options){which, calloc((size_t)count + 1, sizeof *o->files), .render = {1280, 720}, .sky_gain = 1, .fps = 30};
    o->render.camera.up = (cd_vec3){0, 1, 0};
    o->words = words;
    o->word_count = count;
    o->model_lights = o->model_cameras = true;
    o->shard_count = 1;
    o->timeout = 300;
    if (!o->files)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    bool only_files = false;
    for (int i = 0, taken = 1; i < count; i += taken, taken = 1) {
        if (only_files || words[i][0] != '-' || !words[i][1])
            o->files[o->file_count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            only_files = true;
        else
            taken = parse_flag(o, words[i], i + 1 < count ? words[i + 1] : NULL, error);
        if (taken == 0)
            return false;
        for (int word = 0; !only_files && word < taken && has_flag(COMMAND_JOB, words[i]); word++)
            o->job_digest = digest_text(o->job_digest, words[i + word]);
    }
    return true;
}
