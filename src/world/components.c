/* Components as data: adding, committing and finding them. */
#include "base/error.h"
#include "base/reflect.h"
#include "world/animation/animator.h"
#include "world/extract/mirror.h"
#include "world/particles.h"

#include <candela/camera.h>

#include <stdlib.h>
#include <string.h>

/* The asset references and list copies that a component owns. They are kept apart from its data, so a write that is
 * never committed cannot upset a reference count. */
typedef struct cd_holdings {
    size_t asset_count;
    cd_asset assets[]; /* the copies of the lists follow them */
} cd_holdings;

static void release_assets(cd_world *world, const cd_holdings *holdings) {
    for (size_t i = 0; holdings && i < holdings->asset_count; i++)
        cd_asset_release(world->assets, holdings->assets[i]);
}

static void release_holdings(cd_world *world, cd_holdings *holdings) {
    release_assets(world, holdings);
    free(holdings);
}

cd_list cd_component_record_get_assets(const cd_component_record *record) {
    const cd_holdings *holdings = record->holdings;
    return holdings ? (cd_list){holdings->assets, (uint32_t)holdings->asset_count} : (cd_list){0};
}

static size_t get_list_bytes(const cd_field *field, cd_list values) {
    return field->list ? cd_align_up(values.count * cd_type_get_size(field->type), sizeof(double)) : 0;
}

static bool retain_assets(cd_world *world, cd_holdings *holdings, const cd_field *field, cd_list values,
                          cd_error *error) {
    for (uint32_t i = 0; cd_type_is_asset(field->type) && i < values.count; i++) {
        cd_asset asset = ((const cd_asset *)values.items)[i];
        if (asset && !cd_asset_retain_as(world->assets, asset, field->type, error)) {
            cd_error_prefix(error, "%s", field->name);
            return false;
        }
        if (asset)
            holdings->assets[holdings->asset_count++] = asset;
    }
    return true;
}

static bool take_holdings(cd_world *world, cd_component_record *record, cd_error *error) {
    cd_fields fields = record->class->whole.fields;
    size_t asset_room = 0, list_bytes = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        cd_list values = cd_field_get_values(&fields.items[i], record->data);
        asset_room += cd_type_is_asset(fields.items[i].type) ? values.count : 0;
        list_bytes += get_list_bytes(&fields.items[i], values);
    }
    cd_holdings *holdings = NULL;
    if (asset_room || list_bytes) {
        holdings = malloc(sizeof *holdings + asset_room * sizeof(cd_asset) + list_bytes);
        if (!holdings)
            return cd_fail_memory(error);
        holdings->asset_count = 0;
    }
    for (uint32_t i = 0; holdings && i < fields.count; i++) {
        const cd_field *field = &fields.items[i];
        if (!retain_assets(world, holdings, field, cd_field_get_values(field, record->data), error)) {
            release_holdings(world, holdings);
            return false;
        }
    }
    char *room = holdings ? (char *)&holdings->assets[asset_room] : NULL;
    for (uint32_t i = 0; room && i < fields.count; i++) {
        const cd_field *field = &fields.items[i];
        cd_list *list = (cd_list *)((char *)record->data + field->offset);
        if (field->list && list->count) {
            list->items = memcpy(room, list->items, list->count * cd_type_get_size(field->type));
            room += get_list_bytes(field, *list);
        }
    }
    release_holdings(world, record->holdings);
    record->holdings = holdings;
    return true;
}

static bool check_target(cd_world *world, const cd_camera *camera, cd_error *error) {
    cd_asset target = camera->target.id;
    if (!target)
        return true;
    const cd_pixels *pixels = cd_asset_get_content(world->assets, target, CD_TYPE_TEXTURE);
    bool is_target = pixels && pixels->is_target;
    cd_shared_release(pixels);
    /* take_holdings explains a stale handle. */
    return is_target || cd_asset_get_state(world->assets, target) == CD_ASSET_GONE ||
           cd_fail(error, CD_ERROR_ARGUMENT, "target: \"%s\" is not a render target",
                   cd_asset_get_name(world->assets, target));
}

/* A tint shows on every mesh below its object. */
static void spread_tint(cd_world *world, const cd_component_record *record) {
    if (record->class->role == CD_ROLE_TINT)
        cd_node_invalidate(world, record->node);
}

bool cd_component_record_commit(cd_world *world, cd_component_record *record, cd_error *error) {
    cd_role role = record->class->role;
    world->firsts_stale |= role == CD_ROLE_CAMERA;
    if ((role == CD_ROLE_CAMERA && !check_target(world, record->data, error)) ||
        (role == CD_ROLE_PARTICLES && !cd_particles_check(record->data, error)) ||
        (role == CD_ROLE_TEXT && !cd_text_refresh(world, record, error)) || !take_holdings(world, record, error)) {
        cd_error_prefix(error, "%s", record->class->whole.name);
        return false;
    }
    spread_tint(world, record);
    cd_marks_add(&world->edited, cd_pool_slot(record->handle));
    return true;
}

const cd_handles *cd_world_get_roster(cd_world *world, cd_role role) {
    cd_handles *roster = &world->rosters[role];
    if (roster->count == world->role_counts[role])
        return roster;
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++)
        if (cd_component_record_get(world, roster->items[i]))
            roster->items[kept++] = roster->items[i];
    roster->count = kept;
    return roster;
}

static bool make_room_for_role(cd_world *world, cd_role role) {
    cd_handles *roster = &world->rosters[role];
    if (roster->count > 2 * world->role_counts[role])
        cd_world_get_roster(world, role);
    return (role < CD_ROLE_CHARACTER || cd_array_reserve(roster, roster->count + 1)) &&
           (role != CD_ROLE_CAMERA || cd_array_reserve(&world->target_cameras, world->role_counts[role] + 1));
}

static void take_role(cd_world *world, const cd_component_record *record) {
    const cd_class *class = record->class;
    world->role_counts[class->role]++;
    if (class->role >= CD_ROLE_CHARACTER)
        world->rosters[class->role].items[world->rosters[class->role].count++] = record->handle;
    if (class->listed)
        cd_node_mark_listed(world, record->node);
}

static void leave_role(cd_world *world, cd_component_record *record) {
    cd_mirror_forget(world, record);
    world->role_counts[record->class->role]--;
    world->firsts_stale |= record->class->listed;
    spread_tint(world, record);
    cd_shared_release(record->state);
    record->state = NULL;
}

cd_component_record *cd_component_record_create(cd_world *world, cd_node *node, cd_class *class, const void *data,
                                                cd_error *error) {
    uint64_t handle = 0;
    void *copy = malloc(CD_MAX(class->whole.size, 1));
    cd_component_record *record = copy ? cd_pool_add(&world->components, &handle) : NULL;
    bool ok =
        (record && cd_marks_reserve(&world->edited, cd_pool_slot(handle)) && make_room_for_role(world, class->role)) ||
        cd_fail_memory(error);
    if (ok) {
        memcpy(copy, data ? data : class->whole.defaults, class->whole.size);
        *record = (cd_component_record){handle, class, node, .data = copy, .slot = CD_NONE, .enabled = true};
        ok = cd_component_record_commit(world, record, error);
    }
    if (!ok) {
        cd_shared_release(record ? record->state : NULL);
        cd_pool_remove(&world->components, handle);
        free(copy);
        return NULL;
    }
    cd_component_record **end = &node->components;
    while (*end)
        end = &(*end)->next;
    *end = record;
    take_role(world, record);
    return record;
}

bool cd_component_record_change_class(cd_world *world, cd_component_record *record, cd_class *class, void *data,
                                      cd_error *error) {
    cd_component_record changed = {
        record->handle, class, record->node, record->next, data, .slot = CD_NONE, .enabled = record->enabled};
    if (!(make_room_for_role(world, class->role) || cd_fail_memory(error)) ||
        !cd_component_record_commit(world, &changed, error)) {
        cd_shared_release(changed.state);
        free(data);
        return false;
    }
    cd_handles *roster = &world->rosters[record->class->role];
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++)
        if (roster->items[i] != record->handle)
            roster->items[kept++] = roster->items[i];
    roster->count = kept;
    leave_role(world, record);
    release_holdings(world, record->holdings);
    free(record->data);
    *record = changed;
    take_role(world, record);
    cd_node_mark_moved(world, record->node);
    world->order_stale = true;
    return true;
}

/* Frees memory once no callback is running. If it cannot be queued, it leaks, which is safer than freeing it in use. */
static void retire(cd_world *world, void *memory) {
    if (world->call_depth == 0)
        free(memory);
    else
        (void)cd_array_push(&world->retired, memory);
}

void cd_component_record_remove(cd_world *world, cd_component_record *record) {
    cd_component_record **link = &record->node->components;
    while (*link != record)
        link = &(*link)->next;
    *link = record->next;
    leave_role(world, record);
    release_assets(world, record->holdings);
    retire(world, record->holdings);
    retire(world, record->data);
    cd_pool_remove(&world->components, record->handle);
}

static cd_component_record *require(const cd_world *world, cd_component component, cd_error *error) {
    cd_component_record *record = cd_component_record_get(world, component.id);
    if (!world)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the world is NULL");
    else if (!record)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the component is destroyed, or was never made in this world");
    return record;
}

cd_component_record *cd_component_record_require(const cd_world *world, cd_component component, cd_role role,
                                                 const char *type_name, cd_error *error) {
    cd_component_record *record = cd_component_record_get(world, component.id);
    if (record && record->class->role == role)
        return record;
    cd_error_set(error, record ? CD_ERROR_ARGUMENT : CD_ERROR_STALE_HANDLE, "the component is not a live %s",
                 type_name);
    return NULL;
}

void *cd_component_record_get_state(cd_component_record *record, size_t size, void (*finish)(void *state)) {
    if (!record->state)
        record->state = cd_shared_create(size, finish);
    return record->state;
}

const cd_mesh_renderer *cd_component_record_get_renderer(const cd_component_record *record) {
    cd_role role = record ? record->class->role : CD_ROLE_NONE;
    if (role == CD_ROLE_TEXT)
        return cd_text_get_renderer(record);
    return role == CD_ROLE_MESH || role == CD_ROLE_SKINNED_MESH ? record->data : NULL;
}

cd_component_record *cd_node_find_role(const cd_node *node, cd_role role) {
    cd_component_record *record = node->components;
    while (record && !(record->class->role == role && cd_component_record_is_on(record)))
        record = record->next;
    return record;
}

/* A field may hold a handle that has since been destroyed, but not one from another world. */
static bool check_handles(const cd_world *world, cd_fields fields, const void *data, cd_error *error) {
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->type != CD_TYPE_OBJECT && field->type != CD_TYPE_COMPONENT)
            continue;
        const cd_pool *pool = field->type == CD_TYPE_OBJECT ? &world->nodes : &world->components;
        cd_list values = cd_field_get_values(field, data);
        for (uint32_t i = 0; i < values.count; i++) {
            uint64_t handle = ((const uint64_t *)values.items)[i];
            if (handle && !cd_pool_has_issued(pool, handle))
                return cd_fail(error, CD_ERROR_STALE_HANDLE, "%s: it names something of another world", field->name);
        }
    }
    return true;
}

/* An inactive object may keep a copy of any component, as an editor does for undo in a world of its own. */
static bool check_data(const cd_world *world, const cd_node *node, const cd_class *class, const void *data,
                       cd_error *error) {
    data = data ? data : class->whole.defaults;
    if (cd_fields_check(class->whole.fields, data, error) &&
        (!node->active_in_hierarchy || (check_handles(world, class->whole.fields, data, error) &&
                                        cd_check_animation_name(world, node, class->role, data, error))))
        return true;
    cd_error_prefix(error, "%s", class->whole.name);
    return false;
}

cd_component cd_component_add(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                              cd_error *error) {
    cd_node *node = cd_node_require(world, object, error) ? cd_node_require_parent(world, object, error) : NULL;
    cd_class *class = node ? cd_class_require(world, type, error) : NULL;
    bool fills = class && data && class->has_useless_zeros;
    void *filled = fills ? malloc(class->whole.size) : NULL;
    if (filled) {
        cd_fill_useless_zeros(type, memcpy(filled, data, class->whole.size));
        data = filled;
    }
    bool ok = class && (filled || !fills || cd_fail_memory(error)) && check_data(world, node, class, data, error);
    cd_component_record *record = ok ? cd_component_record_create(world, node, class, data, error) : NULL;
    free(filled);
    cd_component component = {record ? record->handle : 0};
    cd_component_record_wake(world, component.id);
    return component;
}

bool cd_component_commit(cd_world *world, cd_component component, cd_error *error) {
    cd_component_record *record = require(world, component, error);
    return record && check_data(world, record->node, record->class, record->data, error) &&
           cd_component_record_commit(world, record, error);
}

bool cd_component_set_enabled(cd_world *world, cd_component component, bool enabled, cd_error *error) {
    cd_component_record *record = require(world, component, error);
    if (record && record->enabled != enabled) {
        record->enabled = enabled;
        world->firsts_stale |= record->class->listed;
        cd_node_mark_moved(world, record->node);
        spread_tint(world, record);
        cd_component_record_wake(world, component.id);
    }
    return record != NULL;
}

bool cd_component_is_enabled(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    return record && record->enabled;
}

void *cd_component_get_data(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    return record ? record->data : NULL;
}

const cd_component_type *cd_component_get_type(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    return record ? record->class->type : NULL;
}

cd_object cd_component_get_object(const cd_world *world, cd_component component) {
    const cd_component_record *record = cd_component_record_get(world, component.id);
    return (cd_object){record ? record->node->handle : 0};
}

static bool matches(const cd_component_record *record, const cd_query *query) {
    if (query->only_enabled && !cd_component_record_is_on(record))
        return false;
    for (const cd_component_type *type = record->class->type; type; type = type->base)
        if (query->type ? type == query->type : !query->type_name || strcmp(type->name, query->type_name) == 0)
            return true;
    return false;
}

/* Stops at `limit` matches. */
static size_t search(const cd_world *world, cd_object object, const cd_query *query, cd_component *found,
                     size_t capacity, size_t limit) {
    const cd_node *top = query ? cd_node_get_top(world, object) : NULL;
    size_t count = 0;
    for (const cd_node *node = top; node && count < limit;) {
        for (const cd_component_record *record = node->components; record; record = record->next)
            if (matches(record, query) && count++ < capacity)
                found[count - 1].id = record->handle;
        if (query->search == CD_SEARCH_CHILDREN)
            node = cd_node_next(node, top);
        else
            node = query->search == CD_SEARCH_PARENTS ? node->parent : NULL;
    }
    return count;
}

size_t cd_component_find_all(const cd_world *world, cd_object object, const cd_query *query, cd_component *found,
                             size_t capacity) {
    return search(world, object, query, found, found ? capacity : 0, SIZE_MAX);
}

cd_component cd_component_find(const cd_world *world, cd_object object, const cd_query *query) {
    cd_component found = {0};
    search(world, object, query, &found, 1, 1);
    return found;
}

cd_component cd_component_get(const cd_world *world, cd_object object, const cd_component_type *type) {
    return cd_component_find(world, object, &(cd_query){.type = type});
}
