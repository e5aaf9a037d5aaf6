/* Makes objects of the elements, with their properties and the connections between them. */
#include "asset/fbx/document.h"

#include <stdlib.h>

#define FIRST_VALUE 4 /* a property's name, type, label and flags come before its values */

static cd_fbx_kind find_kind(cd_word name) {
    static const char *const names[CD_FBX_OTHER] = {"Model",
                                                    "Geometry",
                                                    "NodeAttribute",
                                                    "Material",
                                                    "Texture",
                                                    "LayeredTexture",
                                                    "Video",
                                                    "Deformer",
                                                    "AnimationStack",
                                                    "AnimationLayer",
                                                    "AnimationCurveNode",
                                                    "AnimationCurve",
                                                    "Constraint",
                                                    "CollectionExclusive"};
    cd_fbx_kind kind = 0;
    while (kind < CD_FBX_OTHER && !cd_fbx_is(name, names[kind]))
        kind++;
    return kind;
}

static uint64_t hash_property(const cd_fbx_object *owner, cd_word name) {
    return cd_hash_bytes(cd_hash_bytes(CD_HASH_START, &(uintptr_t){(uintptr_t)owner}, sizeof(uintptr_t)), name.text,
                         name.size);
}

cd_fbx_property *cd_fbx_find_own(const cd_fbx_document *file, const cd_fbx_object *object, cd_word name) {
    if (!object || !object->properties)
        return NULL;
    uintptr_t address = cd_lookup_get(&file->properties, hash_property(object, name));
    cd_fbx_property *property = (cd_fbx_property *)address; // NOLINT(performance-no-int-to-ptr): it was a pointer
    return property && property->owner == object && cd_fbx_equal(property->name, name) ? property : NULL;
}

const cd_fbx_property *cd_fbx_find_property(const cd_fbx_document *file, const cd_fbx_object *object,
                                            const char *name) {
    const cd_fbx_property *own = cd_fbx_find_own(file, object, cd_fbx_word(name));
    return own || !object ? own : cd_fbx_find_own(file, object->defaults, cd_fbx_word(name));
}

cd_vec3 cd_fbx_get_vector(const cd_fbx_document *file, const cd_fbx_object *object, const char *name,
                          cd_vec3 otherwise) {
    return cd_fbx_property_get(cd_fbx_find_property(file, object, name), otherwise);
}

double cd_fbx_get_number(const cd_fbx_document *file, const cd_fbx_object *object, const char *name, double otherwise) {
    return cd_fbx_get_vector(file, object, name, (cd_vec3){otherwise}).x;
}

static void add_property(cd_fbx_document *file, cd_fbx_object *object, cd_fbx_property content) {
    cd_fbx_property *property = cd_fbx_allocate(file, &file->arena, 1, sizeof *property);
    if (!property)
        return;
    *property = content;
    property->owner = object;
    property->next = object->properties;
    object->properties = property;
    cd_fbx_check_memory(file,
                        cd_lookup_set(&file->properties, hash_property(object, content.name), (uintptr_t)property));
}

static void read_properties(cd_fbx_document *file, cd_fbx_object *object, const cd_fbx_element *element) {
    const cd_fbx_element *list = cd_fbx_find(file, element, "Properties70");
    for (const cd_fbx_element *each = list ? list->children : NULL; each && !file->failed; each = each->next) {
        cd_fbx_property property = {.name = cd_fbx_get_string(each, 0), .text = cd_fbx_get_string(each, FIRST_VALUE)};
        property.has_values = each->value_count > FIRST_VALUE && each->values[FIRST_VALUE].form == CD_FBX_NUMBER;
        for (size_t i = 0; i < CD_COUNT_OF(property.values); i++)
            property.values[i] = cd_fbx_get_scalar(each, FIRST_VALUE + i, 0);
        add_property(file, object, property);
    }
}

/* A text file has "Class::name", and a binary one the name, the bytes 0 and 1, and the class. */
static cd_word get_name(const cd_fbx_document *file, cd_word both) {
    for (size_t i = 0; i + 1 < both.size; i++) {
        if (file->binary && both.text[i] == 0)
            return (cd_word){both.text, i};
        if (!file->binary && both.text[i] == ':' && both.text[i + 1] == ':')
            return (cd_word){both.text + i + 2, both.size - i - 2};
    }
    return both;
}

/* A kind has one template, though its objects may be of several classes. So an attribute takes only that of its own. */
static const cd_fbx_object *choose_template(const cd_fbx_object *template, const cd_fbx_object *object) {
    const size_t prefix = strlen("Fbx");
    cd_word class = template->name;
    bool fits =
        object->kind != CD_FBX_ATTRIBUTE ||
        (class.size > prefix && cd_fbx_equal((cd_word){class.text + prefix, class.size - prefix}, object->subtype));
    return fits ? template : NULL;
}

static void read_templates(cd_fbx_document *file, cd_fbx_object *templates) {
    const cd_fbx_element *definitions = cd_fbx_find(file, &file->root, "Definitions");
    for (const cd_fbx_element *type = definitions ? definitions->children : NULL; type; type = type->next) {
        cd_fbx_kind kind = find_kind(cd_fbx_get_string(type, 0));
        const cd_fbx_element *template = cd_fbx_find(file, type, "PropertyTemplate");
        if (kind == CD_FBX_OTHER || !template)
            continue;
        templates[kind].name = cd_fbx_get_string(template, 0);
        read_properties(file, &templates[kind], template);
    }
}

static uint64_t get_id(const cd_fbx_element *element, size_t index) {
    return index < element->value_count && element->values[index].form == CD_FBX_NUMBER ? element->values[index].id
                                                                                        : UINT64_MAX;
}

static cd_fbx_object *find_object(cd_fbx_document *file, const cd_lookup *places, uint64_t id) {
    uint64_t place = cd_lookup_get(places, id);
    return place ? &file->objects[place - 1] : id == 0 ? &file->scene : NULL;
}

/* A take writes into the property that it drives, so that must be the object's own and not its template's. */
static void own_property(cd_fbx_document *file, cd_fbx_object *object, cd_word name) {
    if (cd_fbx_find_own(file, object, name))
        return;
    const cd_fbx_property *inherited = cd_fbx_find_own(file, object->defaults, name);
    add_property(file, object, inherited ? *inherited : (cd_fbx_property){.name = name, .text = {""}});
}

/* A connection to an object that the file lacks is skipped, as exporters leave those behind. */
static void read_links(cd_fbx_document *file, const cd_fbx_element *list, const cd_lookup *places) {
    size_t count = 0;
    for (const cd_fbx_element *each = list->children; each; each = each->next)
        count++;
    cd_fbx_link *links = cd_fbx_allocate(file, &file->arena, count, sizeof *links), *end = links;
    for (const cd_fbx_element *each = list->children; links && each; each = each->next) {
        cd_word type = cd_fbx_get_string(each, 0);
        *end = (cd_fbx_link){find_object(file, places, get_id(each, 1)), find_object(file, places, get_id(each, 2)),
                             cd_fbx_get_string(each, 3)};
        end += end->source && end->target && (cd_fbx_is(type, "OO") || cd_fbx_is(type, "OP"));
    }
    while (end != links) {
        cd_fbx_link *link = --end;
        link->next_input = link->target->inputs;
        link->next_output = link->source->outputs;
        link->target->inputs = link->source->outputs = link;
        if (link->source->kind == CD_FBX_CURVE_NODE && link->property.size)
            own_property(file, link->target, link->property);
    }
}

bool cd_fbx_read_objects(cd_fbx_document *file) {
    const cd_fbx_element *list = cd_fbx_find(file, &file->root, "Objects"),
                         *connections = cd_fbx_find(file, &file->root, "Connections");
    if (!list || (list->children && !connections))
        return cd_fbx_fail(file, NULL, CD_ERROR_FORMAT, "the file is cut short, or is not FBX: it has no %s",
                           list ? "Connections" : "Objects");
    size_t count = 0;
    for (const cd_fbx_element *each = list->children; each; each = each->next)
        count++;
    file->objects = cd_fbx_allocate(file, &file->arena, count + CD_FBX_OTHER + 1, sizeof *file->objects);
    if (!file->objects)
        return false;
    cd_fbx_object *templates = file->objects + count;
    cd_lookup places = {0};
    file->scene.kind = CD_FBX_OTHER;
    read_templates(file, templates);
    read_properties(file, &file->settings, cd_fbx_find(file, &file->root, "GlobalSettings"));
    for (const cd_fbx_element *each = list->children; each && !file->failed; each = each->next) {
        cd_fbx_object *object = &file->objects[file->object_count++];
        *object = (cd_fbx_object){find_kind(each->name), get_name(file, cd_fbx_get_string(each, 1)),
                                  cd_fbx_get_string(each, 2), each};
        object->defaults = choose_template(&templates[object->kind], object);
        if (object->kind != CD_FBX_OTHER)
            read_properties(file, object, each);
        if (get_id(each, 0) && !cd_lookup_get(&places, get_id(each, 0)))
            cd_fbx_check_memory(file, cd_lookup_set(&places, get_id(each, 0), file->object_count));
    }
    if (connections)
        read_links(file, connections, &places);
    free(places.entries);
    return !file->failed;
}

const cd_fbx_link *cd_fbx_skip_to(cd_fbx_document *file, const cd_fbx_link *link, cd_fbx_kind kind,
                                  const char *subtype) {
    for (; link && cd_fbx_spend(file, 8); link = link->next_input)
        if (link->source->kind == kind && (!subtype || cd_fbx_is(link->source->subtype, subtype)))
            return link;
    return NULL;
}

cd_fbx_object *cd_fbx_find_input(cd_fbx_document *file, const cd_fbx_object *object, cd_fbx_kind kind,
                                 const char *subtype) {
    const cd_fbx_link *link = cd_fbx_skip_to(file, object->inputs, kind, subtype);
    return link ? link->source : NULL;
}
