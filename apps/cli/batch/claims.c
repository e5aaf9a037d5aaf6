/* Finds jobs that write the same file. A list can have millions, so each is kept only as a digest. */
#include "batch.h"

#include <stdlib.h>

typedef struct claim {
    uint64_t path;
    size_t owner;
} claim;

void add_claims(claims *all, const json_t *job, size_t owner) {
    const char *name;
    json_t *pattern;
    json_object_foreach(json_object_get(job, "outputs"), name, pattern) {
        if (!json_is_string(pattern))
            continue;
        char path[FILENAME_MAX];
        number_path(json_string_value(pattern), 0, path);
        all->items = make_room(all->items, all->count, &all->capacity, sizeof(claim));
        all->items[all->count++] = (claim){digest_path(path), owner};
    }
}

static int compare_claims(const void *left, const void *right) {
    const claim *a = left, *b = right;
    return a->path != b->path ? (a->path > b->path) - (a->path < b->path)
                              : (a->owner > b->owner) - (a->owner < b->owner);
}

static const char *name_owner(size_t owner, char name[24]) {
    snprintf(name, 24, "%zu", owner);
    return name;
}

json_t *settle_claims(claims *all, bool first_wins) {
    json_t *losers = json_object();
    if (all->count > 0)
        qsort(all->items, all->count, sizeof(claim), compare_claims);
    for (size_t first = 0, i = 1; i < all->count; i++) {
        first = all->items[i].path == all->items[first].path ? first : i;
        size_t earlier = all->items[first_wins ? first : i - 1].owner, later = all->items[i].owner;
        char name[24];
        if (first < i && earlier != later)
            json_object_set_new(losers, name_owner(first_wins ? later : earlier, name),
                                json_integer((json_int_t)(first_wins ? earlier : later)));
    }
    free(all->items);
    *all = (claims){0};
    return losers;
}

size_t find_winner(const json_t *losers, size_t owner) {
    char name[24];
    return (size_t)json_integer_value(json_object_get(losers, name_owner(owner, name)));
}
