#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bool cd_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity)
        return true;
    size_t grown = CD_MAX(wanted, *capacity + *capacity / 2), bytes;
    if (__builtin_mul_overflow(grown, item_size, &bytes))
        return false;
    void *data;
    memcpy(&data, items, sizeof data);
    void *moved = realloc(data, bytes);
    if (!moved)
        return false;
    memcpy(items, &moved, sizeof moved);
    *capacity = grown;
    return true;
}

bool cd_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size) {
    if (!cd_reserve(items, capacity, wanted, item_size))
        return false;
    if (wanted > *count) {
        char *data;
        memcpy(&data, items, sizeof data);
        memset(data + *count * item_size, 0, (wanted - *count) * item_size);
    }
    *count = wanted;
    return true;
}

typedef struct cd_arena_block {
    struct cd_arena_block *previous;
    size_t size, used;
    max_align_t data[];
} cd_arena_block;

void *cd_arena_allocate(cd_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 4)
        return NULL;
    size = cd_align_up(size, _Alignof(max_align_t));
    cd_arena_block *block = arena->block;
    if (!block || size > block->size - block->used) {
        size_t room = block ? 2 * block->size : 16384;
        room = CD_MAX(room, size);
        block = malloc(sizeof *block + room);
        if (!block)
            return NULL;
        *block = (cd_arena_block){.previous = arena->block, .size = room};
        arena->block = block;
    }
    void *memory = (char *)block->data + block->used;
    block->used += size;
    return memset(memory, 0, size);
}

char *cd_arena_copy_text(cd_arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = cd_arena_allocate(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void cd_arena_reset(cd_arena *arena) {
    if (!arena->block)
        return;
    cd_arena_free(&(cd_arena){arena->block->previous});
    arena->block->previous = NULL;
    arena->block->used = 0;
}

void cd_arena_free(cd_arena *arena) {
    while (arena->block) {
        cd_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
}

void *cd_shared_create(size_t size, void (*finish)(void *data)) {
    cd_shared *shared = calloc(1, size);
    if (shared) {
        atomic_init(&shared->references, 1);
        shared->finish = finish;
    }
    return shared;
}

void *cd_shared_retain(const void *data) {
    cd_shared *shared = (cd_shared *)data;
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void cd_shared_release(const void *data) {
    cd_shared *shared = (cd_shared *)data;
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    if (shared->finish)
        shared->finish(shared);
    free(shared);
}
