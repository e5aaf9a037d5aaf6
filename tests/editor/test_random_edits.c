/* Seeded edits of every kind, which undo must take back to the very bytes. */
#include "support/random.h"
#include "workshop.h"

#define EDIT_COUNT 1000
#define MOST_OBJECTS 400

typedef enum kind {
    CREATE,
    IMPORT,
    INSTANTIATE,
    DUPLICATE,
    PASTE,
    GROUP,
    DELETE,
    RENAME,
    HIDE,
    LAYERS,
    LABEL,
    MAIN_CAMERA,
    REPARENT,
    TRANSFORM,
    DROP,
    ADD,
    REMOVE,
    ENABLE,
    FIELD,
    MATERIAL,
    ASSIGN,
    MAKE_PREFAB,
    APPLY,
    REVERT,
    UNPACK,
    KIND_COUNT,
} kind;

static uint64_t seed;

static uint32_t below(size_t count) {
    return random_below(&seed, (uint32_t)count);
}

static double between(double least, double most) {
    return random_between(&seed, least, most);
}

static cd_object pick_object(void) {
    cd_object object = CD_NO_OBJECT;
    for (uint32_t i = below(doc->object_count) + 1; i > 0; i--)
        object = get_next_saved(doc, object);
    return object;
}

/* Of the scene, with NULL for any type; or zero. */
static cd_component pick_component(const cd_component_type *type) {
    size_t count;
    cd_component *all = list_components(doc->world, type, &count, &error), picked = {0};
    for (size_t i = 0, first = count ? below(count) : 0; !picked.id && i < count; i++)
        if (document_has(doc, cd_component_get_object(doc->world, all[(first + i) % count])))
            picked = all[(first + i) % count];
    free(all);
    return picked;
}

static cd_material pick_material(void) {
    return cd_mesh_renderer_get_material(doc->assets,
                                         cd_component_get_data(doc->world, pick_component(&cd_mesh_renderer_type)), 0);
}

static const cd_component_type *pick_type(void) {
    uint32_t count = 0;
    while (cd_world_get_type(doc->archive, count))
        count++;
    const cd_component_type *type = cd_world_get_type(doc->archive, below(count));
    return type == &cd_prefab_type ? cd_plugin_get_type(plugins[0], 0) : type;
}

/* Some values are out of range, so some edits are refused. */
static bool change_field(void) {
    cd_component component = pick_component(pick_type());
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    const cd_field *field = type && type->fields.count ? &type->fields.items[below(type->fields.count)] : NULL;
    if (!field || field->list || field->type > CD_TYPE_COMPONENT)
        return false;
    _Alignas(double) char data[4096];
    char text[80];
    void *value = data + field->offset;
    memcpy(data, cd_component_get_data(doc->world, component), type->size);
    snprintf(text, sizeof text, field->type >= CD_TYPE_VEC3 ? "%u,1,0.5" : "%u", below(3));
    if (field->type == CD_TYPE_OBJECT || field->type == CD_TYPE_COMPONENT)
        *(uint64_t *)value = field->type == CD_TYPE_OBJECT ? pick_object().id : pick_component(NULL).id;
    else if (field->type == CD_TYPE_ENUM)
        *(uint32_t *)value = below(2);
    else if (field->type == CD_TYPE_FLOAT)
        *(float *)value = (float)between(-0.1, 1);
    else if (!cd_field_parse(field, data, text, NULL))
        return false;
    select_also(doc, cd_component_get_object(doc->world, component));
    return edit_shared_field(doc, component, field, data);
}

static bool transform(void) {
    cd_transform wanted = {{between(-5, 5), between(0, 5), between(-5, 5)},
                           cd_quat_from_axis_angle((cd_vec3){1, 2, 3}, between(0, 6)),
                           {between(0.5, 2), 1, between(0.5, 2)}};
    history_begin(doc, "Transform");
    return history_finish(doc, transform_object(doc, doc->selected, &wanted, below(2), &error), &error);
}

static bool revert(cd_object instance) {
    size_t count;
    cd_difference *list = cd_prefab_list_differences(doc->world, instance, &count, NULL);
    bool ok = count > 0 && edit_revert(doc, instance, below(3) ? &list[below(count)] : NULL);
    free(list);
    return ok;
}

static bool make_edit(kind which) {
    char name[32];
    cd_object instance = cd_component_get_object(doc->world, pick_component(&cd_prefab_type)), other = pick_object();
    cd_component component = get_component_at(doc->world, doc->selected, below(2));
    cd_material_desc desc = cd_material_defaults();
    desc.roughness = (float)between(0, 1);
    snprintf(name, sizeof name, "part %u.scene.json", below(3));
    switch (which) {
    case CREATE:
        return create(below(PRESET_COUNT), "new", below(2) ? other : CD_NO_OBJECT).id;
    case IMPORT:
        import(scratch_path("cart.gltf"));
        return true;
    case INSTANTIATE:
        return edit_instantiate(doc, scratch_path("torch.scene.json"), &(placement){other, true, {1, 2, 3}, {0, 1, 0}});
    case DUPLICATE:
        return edit_duplicate(doc);
    case PASTE:
        return copy_selection(doc, &error) && edit_paste(doc);
    case GROUP:
        return edit_group(doc);
    case DELETE:
        return doc->object_count > 60 && edit_delete(doc);
    case RENAME:
        return edit_name(doc, other, name);
    case HIDE:
        return edit_visibility(doc, doc->selected);
    case LAYERS:
        return edit_layers(doc, below(8), UINT32_MAX);
    case LABEL:
        return edit_label(doc, below(4));
    case MAIN_CAMERA:
        return edit_main_camera(doc, cd_component_get_object(doc->world, pick_component(&cd_camera_type)), below(4));
    case REPARENT:
        return below(2) ? edit_parent(doc, other, CD_NO_OBJECT)
                        : edit_parent(doc, cd_object_get_parent(doc->world, other), other);
    case TRANSFORM:
        return transform();
    case DROP:
        return edit_drop(doc);
    case ADD:
        return edit_add_component(doc, pick_type());
    case REMOVE:
        return component.id && edit_remove_component(doc, component);
    case ENABLE:
        return component.id && edit_enable_component(doc, component, below(2));
    case FIELD:
        return change_field();
    case MATERIAL:
        return edit_material(doc, pick_material(), &desc);
    case ASSIGN:
        return edit_assign_material(doc, other, below(2) ? 0 : ALL_PARTS, pick_material());
    case MAKE_PREFAB:
        return edit_make_prefab(doc, scratch_path(name));
    case APPLY:
        return instance.id && edit_apply(doc, instance);
    case REVERT:
        return instance.id && revert(instance);
    default:
        return instance.id && edit_unpack(doc, instance);
    }
}

static void build_level(void) {
    build_plugin(1);
    open_scene("builtin:lights");
    assert_true(set_field(doc->ring, "count", &(uint32_t){6}));
    import(write_cart());
    cd_component mover = add(doc->selected, cd_plugin_get_type(plugins[0], 0));
    cd_object torch = create(PRESET_CUBE, "torch", CD_NO_OBJECT);
    cd_component flame = cd_component_get(doc->world, create(PRESET_POINT_LIGHT, "flame", torch), &cd_light_type);
    assert_true(set_field(mover, "partner", &flame));
    select_only(doc, torch);
    assert_true(edit_make_prefab(doc, scratch_path("torch.scene.json")) && edit_duplicate(doc));
    cd_mesh_renderer *knot = find_data(doc->world, find("knot"), &cd_mesh_renderer_type);
    knot->mesh =
        ((const cd_mesh_renderer *)find_data(doc->world, torch, &cd_mesh_renderer_type))->mesh; /* a small one */
    assert_ok(
        cd_component_commit(doc->world, cd_component_get(doc->world, find("knot"), &cd_mesh_renderer_type), &error),
        error);
    free(save_text());
    open_scene(scratch_path("level.scene.json"));
}

/* CANDELA_TEST_SEED chooses other edits. */
static void a_thousand_edits_are_undone_and_redone_to_the_same_bytes(void **state) {
    (void)state;
    const char *given = getenv("CANDELA_TEST_SEED");
    seed = given ? strtoull(given, NULL, 10) : 20;
    build_level();
    char *before = save_text();
    size_t made[KIND_COUNT] = {0};
    for (size_t count = 0; count < EDIT_COUNT;) {
        document_settle(doc);
        select_only(doc, pick_object());
        while (below(3) == 0)
            select_also(doc, pick_object());
        kind which = doc->object_count > MOST_OBJECTS ? DELETE : below(4) ? below(KIND_COUNT) : FIELD;
        bool ok = doc->selected.id && make_edit(which);
        history_seal(doc);
        made[which] += ok;
        count += ok;
        for (uint32_t back = below(20) ? 0 : below(4); back > 0; back--)
            undo();
        if (doc->object_count == 0)
            undo();
    }
    for (kind each = 0; each < KIND_COUNT; each++)
        assert_true(made[each] >= 5);
    while (history_peek(doc, true))
        redo();
    char *after = save_text();
    while (history_peek(doc, false))
        undo();
    assert_saves_as(before);
    while (history_peek(doc, true))
        redo();
    assert_saves_as(after);
    open_scene(scratch_path("level.scene.json"));
    assert_true(doc->object_count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_thousand_edits_are_undone_and_redone_to_the_same_bytes, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
