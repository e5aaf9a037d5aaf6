#include "workshop.h"

cd_error error;
document *doc;
cd_plugin *plugins[MAX_PLUGINS];
char complaints[4096];

static void note_complaint(void *user, cd_log_level level, const char *message) {
    (void)user;
    if (level >= CD_LOG_WARNING)
        snprintf(complaints + strlen(complaints), sizeof complaints - strlen(complaints), "%s\n", message);
}

void open_scene(const char *path) {
    cd_logger logger = {note_complaint};
    assert_ok(document_destroy(doc, &error), error);
    complaints[0] = 0;
    doc = document_create(cd_engine_create(&(cd_engine_desc){.logger = logger}, &error), plugins, logger, &error);
    assert_ok(doc && (!path || cd_world_load(doc->world, path, &error)), error);
    document_settle(doc);
}

int close_scene(void **state) {
    (void)state;
    bool ok = document_destroy(doc, &error);
    cd_plugin_destroy(plugins[0]);
    plugins[0] = NULL;
    doc = NULL;
    return !ok;
}

char *read_saved(const char *path) {
    size_t size = cd_system_examine_file(path).size;
    char *text = calloc(size + 1, 1);
    FILE *file = fopen(path, "rb");
    if (!text || !file)
        fail_with(path, &(cd_error){0}, __FILE__, __LINE__);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

void build_plugin(int build) {
    char built[PATH_SIZE];
    snprintf(built, sizeof built, "%s/plugin_%d.so", CANDELA_TEST_PROGRAMS, build);
    char *bytes = read_saved(built);
    assert_ok(cd_system_write_file(scratch_path("game.so"), bytes, cd_system_examine_file(built).size, &error), error);
    free(bytes);
    cd_plugin_destroy(plugins[0]);
    assert_ok(plugins[0] = cd_plugin_load(scratch_path("game.so"), &error), error);
    assert_ok(!doc || document_take_plugin(doc, plugins[0], &error), error);
}

const char *write_cart(void) {
    static const float numbers[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, /* times */ 0, 1, /* places */ 1, 0, 0, 5, 0, 0};
    static const char text[] =
        "{'asset':{'version':'2.0'},'extensions':{'KHR_materials_variants':{'variants':[{'name':'red'}]}},"
        "'scenes':[{'nodes':[0]}],'nodes':[{'name':'body','mesh':0,'children':[1]},{'name':'wheel','mesh':0}],"
        "'materials':[{'name':'plain'},{'name':'red'}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material'"
        ":0,"
        "'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}}]}],"
        "'animations':[{'name':'roll','samplers':[{'input':1,'output':2}],"
        "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}],"
        "'buffers':[{'uri':'cart.bin','byteLength':68}],'bufferViews':[{'buffer':0,'byteLength':68}],'accessors':["
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3','min':[0,0,0],'max':[1,1,0]},"
        "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':2,'type':'SCALAR','min':[0],'max':[1]},"
        "{'bufferView':0,'byteOffset':44,'componentType':5126,'count':2,'type':'VEC3'}]}";
    char json[sizeof text];
    for (size_t i = 0; i < sizeof text; i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    assert_ok(cd_system_write_file(scratch_path("cart.bin"), numbers, sizeof numbers, &error) &&
                  cd_system_write_file(scratch_path("cart.gltf"), json, strlen(json), &error),
              error);
    return scratch_path("cart.gltf");
}

char *save_text(void) {
    assert_ok(document_save(doc, scratch_path("level.scene.json"), &error), error);
    return read_saved(scratch_path("level.scene.json"));
}

void assert_saves_as(char *text) {
    char *now = save_text();
    size_t same = 0;
    while (text[same] && text[same] == now[same])
        same++;
    if (text[same] != now[same])
        fail_msg("the file had\n%.600s\nand now has\n%.600s", text + (same > 300 ? same - 300 : 0),
                 now + (same > 300 ? same - 300 : 0));
    free(now);
    free(text);
}

cd_object find(const char *name) {
    cd_object object = CD_NO_OBJECT;
    while ((object = get_next_saved(doc, object)).id && strcmp(cd_object_get_name(doc->world, object), name) != 0)
        continue;
    assert_true(object.id);
    return object;
}

cd_object create(preset which, const char *name, cd_object parent) {
    viewpoint view = {cd_matrix_compose((cd_vec3){0, 0, 6}, cd_quat_identity(), (cd_vec3){1, 1, 1})};
    assert_true(edit_create(doc, which, parent, &view));
    assert_ok(cd_object_set_name(doc->world, doc->selected, name, &error), error);
    return doc->selected;
}

cd_component add(cd_object object, const cd_component_type *type) {
    select_only(doc, object);
    assert_true(edit_add_component(doc, type));
    history_seal(doc);
    return cd_component_get(doc->world, object, type);
}

void move_to(cd_object object, cd_vec3 position) {
    select_only(doc, object);
    history_begin(doc, "Move");
    assert_true(history_finish(doc, transform_object(doc, object, &(cd_transform){position}, true, &error), &error));
    history_seal(doc);
}

void import(const char *path) {
    cd_world *world = cd_world_create(doc->engine);
    assert_ok(register_plugins(world, plugins, CD_PLUGIN_DORMANT, &error) && cd_world_load(world, path, &error), error);
    assert_true(edit_import(doc, world, get_file_name(path), &(placement){0}));
    cd_world_destroy(world);
}

void undo(void) {
    assert_ok(history_move(doc, false, &error), error);
    document_settle(doc);
}

void redo(void) {
    assert_ok(history_move(doc, true, &error), error);
    document_settle(doc);
}

static const cd_field *find_field(const cd_world *world, cd_component component, const char *name) {
    const cd_component_type *type = cd_component_get_type(world, component);
    const cd_field *field = type ? cd_fields_find(type->fields, name) : NULL;
    if (!field)
        fail_with(name, &(cd_error){0}, __FILE__, __LINE__);
    return field;
}

void *get_field(const cd_world *world, cd_component component, const char *name) {
    return (char *)cd_component_get_data(world, component) + find_field(world, component, name)->offset;
}

bool set_field(cd_component component, const char *name, const void *value) {
    const cd_field *field = find_field(doc->world, component, name);
    _Alignas(double) char data[4096];
    memcpy(data, cd_component_get_data(doc->world, component), cd_component_get_type(doc->world, component)->size);
    memcpy(data + field->offset, value, field->type == CD_TYPE_TEXT ? strlen(value) + 1 : field->size);
    if (!is_selected(doc, cd_component_get_object(doc->world, component)))
        select_only(doc, cd_component_get_object(doc->world, component));
    bool ok = edit_shared_field(doc, component, field, data);
    history_seal(doc);
    return ok;
}
