/* Thumbnails are made one at a time, and only of what is in sight. A file is read and drawn on another thread, by an
 * engine of its own. An asset of the scene takes its turn among the scene's pictures. */
#include "../editor.h"

#define MOST_KEPT 1024
#define LARGEST_FILE (256u << 20) /* a larger one keeps its icon */

typedef struct shoot {
    cd_future *future;
    cd_engine *engine;
    uint64_t key;
    item_kind kind;
    char path[PATH_SIZE];
    cd_asset asset; /* with a reference; a material's is the job's own until it ends */
    cd_picture *picture;
    cd_error error;
} shoot;

/* It changes whenever the picture would. */
static uint64_t make_key(const editor *e, const item *which) {
    cd_material_desc desc;
    uint64_t key = digest_text(which->changed ^ which->handle, which->path ? which->path : "");
    if (!which->path && which->kind == ITEM_MATERIAL &&
        cd_material_get(e->edited->assets, (cd_material){which->handle}, &desc, NULL))
        for (size_t i = 0; i < sizeof desc; i++)
            key = key * 31 + ((const uint8_t *)&desc)[i];
    return key;
}

static thumbnail *find(const thumbnails *t, uint64_t key) {
    for (size_t i = 0; i < t->all.count; i++)
        if (t->all.items[i].key == key)
            return &t->all.items[i];
    return NULL;
}

static void clear(editor *e, thumbnail *entry) {
    cd_image_destroy(e->screen.gpu, entry->picture.image);
    free(entry->item.path);
    free(entry->failure);
    *entry = (thumbnail){0};
}

/* Takes the place of the one that was shown longest ago. NULL where all are in sight. */
static thumbnail *add(editor *e, const item *which, uint64_t key) {
    thumbnails *t = &e->thumbnails;
    if (t->all.count < MOST_KEPT)
        (void)PUSH(&t->all, (thumbnail){0});
    thumbnail *oldest = NULL;
    for (size_t i = 0; i < t->all.count; i++)
        if (!t->all.items[i].key ||
            (t->all.items[i].seen < t->frame && (!oldest || (oldest->key && t->all.items[i].seen < oldest->seen))))
            oldest = &t->all.items[i];
    char *path = oldest && which->path ? copy_text(which->path) : NULL;
    if (!oldest || (which->path && !path))
        return NULL;
    clear(e, oldest);
    *oldest = (thumbnail){key, .item = *which};
    oldest->item.path = path;
    return oldest;
}

const char *draw_thumbnail(editor *e, const item *which, ui_rect rect) {
    thumbnail *entry = NULL;
    if (which->kind != ITEM_FOLDER && which->size <= LARGEST_FILE) {
        uint64_t key = make_key(e, which);
        entry = find(&e->thumbnails, key);
        entry = entry ? entry : add(e, which, key);
    }
    if (entry)
        entry->seen = e->thumbnails.frame;
    if (entry && entry->picture.image.id) {
        ui_draw_image(rect, entry->picture.image);
        return NULL;
    }
    const char *failure = entry && which->path ? entry->failure : NULL;
    ui_fill_rect(rect, which->kind == ITEM_FOLDER ? 0 : UI_RAISED, 4);
    draw_large_icon(failure ? ICON_WARNING : get_kind_icon(which->kind), rect,
                    rect.height / (which->kind == ITEM_FOLDER ? 20.0f : 32.0f), failure ? UI_ERROR : UI_DIM);
    return failure;
}

static thumbnail *find_wanted(const thumbnails *t, uint64_t frame, bool of_file) {
    for (thumbnail *each = t->all.items; each && each < t->all.items + t->all.count; each++)
        if (each->key && !each->is_made && each->seen == frame && (each->item.path != NULL) == of_file)
            return each;
    return NULL;
}

/* Takes over the picture. */
static void finish(editor *e, uint64_t key, cd_picture *picture, const cd_error *failure) {
    thumbnail *entry = find(&e->thumbnails, key);
    if (entry && !entry->is_made) {
        entry->is_made = true;
        entry->failure = picture ? NULL : copy_text(failure->message);
        if (picture)
            screen_fill(&e->screen, &entry->picture, picture->width, picture->height, picture->pixels[CD_OUTPUT_COLOR],
                        NULL);
    }
    cd_picture_destroy(picture);
    wake_within(e, 0);
}

static void *run_shoot(void *user) {
    shoot *s = user;
    cd_render_desc desc;
    cd_world *world = cd_world_create(s->engine);
    if (s->kind == ITEM_MATERIAL)
        s->asset = cd_material_create_with_shader(s->engine, "", s->path, &s->error).id;
    bool ok = s->kind == ITEM_SCENE ? cd_world_load(world, s->path, &s->error)
                                    : s->asset && cd_asset_wait(cd_engine_get_assets(s->engine), s->asset, &s->error);
    if (ok && stage_asset(world, s->kind, s->asset, &desc, &s->error))
        s->picture = cd_render(world, &desc, &s->error);
    cd_world_destroy(world);
    return NULL;
}

static void start_shoot(editor *e, const thumbnail *entry) {
    thumbnails *t = &e->thumbnails;
    shoot *s = t->job = calloc(1, sizeof *s);
    if (!s)
        return;
    s->key = entry->key;
    s->kind = entry->item.kind;
    snprintf(s->path, sizeof s->path, "%s", entry->item.path);
    if (!(s->engine = t->engine = t->engine ? t->engine : create_engine(e->options, (cd_logger){0}, &s->error)))
        return;
    if (s->kind == ITEM_SCENE || s->kind == ITEM_MATERIAL ||
        (s->asset = load_asset(cd_engine_get_assets(s->engine), get_asset_type(s->kind), s->path, &s->error)))
        s->future = cd_jobs_run(e->jobs, run_shoot, s, &s->error);
}

static void finish_shoot(editor *e) {
    shoot *s = e->thumbnails.job;
    if (s->future)
        cd_future_wait(s->future);
    cd_asset_release(cd_engine_get_assets(s->engine), s->asset);
    finish(e, s->key, s->picture, &s->error);
    free(s);
    e->thumbnails.job = NULL;
}

/* The scene that the user has asked for is read first. */
void thumbnails_update(editor *e) {
    thumbnails *t = &e->thumbnails;
    if (t->job && (!t->job->future || cd_future_is_ready(t->job->future)))
        finish_shoot(e);
    const thumbnail *wanted = t->job || e->loading.job ? NULL : find_wanted(t, t->frame, true);
    if (wanted)
        start_shoot(e, wanted);
    if (t->job)
        wake_within(e, JOB_POLL_SECONDS / 2);
    t->frame++;
}

bool thumbnails_submit(editor *e) {
    thumbnails *t = &e->thumbnails;
    const thumbnail *wanted = find_wanted(t, t->frame - 1, false);
    if (!wanted)
        return false;
    cd_viewport_desc desc = {0};
    cd_error error;
    t->stage = t->stage ? t->stage : cd_world_create(e->edited->engine);
    t->viewport = t->viewport ? t->viewport : cd_viewport_create(t->stage, NULL, &error);
    t->staged = wanted->key;
    bool ok = t->viewport && stage_asset(t->stage, wanted->item.kind, wanted->item.handle, &desc.render, &error) &&
              views_launch(e, t->stage, t->viewport, &desc, &error);
    empty_world(t->stage);
    if (!ok)
        finish(e, t->staged, NULL, &error);
    return ok;
}

void thumbnails_receive(editor *e, cd_picture *picture, const cd_error *failure) {
    finish(e, e->thumbnails.staged, picture, failure);
}

void thumbnails_forget_assets(editor *e) {
    thumbnails *t = &e->thumbnails;
    t->stage = NULL;
    t->viewport = NULL;
    for (size_t i = 0; i < t->all.count; i++)
        t->all.items[i].is_made &= t->all.items[i].item.path != NULL;
}

void thumbnails_end(editor *e) {
    thumbnails *t = &e->thumbnails;
    cd_error error;
    if (t->job && t->job->kind != ITEM_MATERIAL)
        cd_asset_cancel(cd_engine_get_assets(t->engine), t->job->asset);
    if (t->job)
        finish_shoot(e);
    for (size_t i = 0; i < t->all.count; i++)
        clear(e, &t->all.items[i]);
    free(t->all.items);
    e->faulty |= t->engine && !check(e, cd_engine_destroy(t->engine, &error), &error);
}
