/* Growing arrays, arenas and reference counts. */
#ifndef CD_BASE_MEMORY_H
#define CD_BASE_MEMORY_H

#include "base/os/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CD_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CD_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t cd_divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline uint64_t cd_align_up(uint64_t value, uint64_t alignment) {
    return cd_divide_up(value, alignment) * alignment;
}

static inline uint32_t cd_mip_size(uint32_t size, uint32_t mip) {
    return size >> mip ? size >> mip : 1;
}

/* A dynamic array. A zeroed one is empty, and free(array.items) releases it. The macros take its address, and evaluate
 * that more than once. */
#define CD_ARRAY(type)                                                                                                 \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot stand in brackets */                         \
        size_t count, capacity;                                                                                        \
    }

/* If memory runs out, each returns false and leaves the array as it was. Resizing zeroes the items that it adds. */
#define cd_array_reserve(array, wanted)                                                                                \
    cd_reserve(&(array)->items, &(array)->capacity, wanted, sizeof(CD_TYPEOF(*(array)->items)))
#define cd_array_resize(array, wanted)                                                                                 \
    cd_resize(&(array)->items, &(array)->count, &(array)->capacity, wanted, sizeof(CD_TYPEOF(*(array)->items)))
#define cd_array_push(array, ...)                                                                                      \
    (((array)->count < (array)->capacity || cd_array_reserve(array, (array)->count + 1)) &&                            \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count += 1, true))

bool cd_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size);
bool cd_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size);

/* Copies text to the heap, as C23's strdup and strndup do. The result is NULL if memory runs out. */
char *cd_copy_text(const char *text);
char *cd_copy_text_prefix(const char *text, size_t most);

/* An arena: many small allocations that are freed together. A zeroed arena is empty. */
typedef struct cd_arena {
    struct cd_arena_block *block;
} cd_arena;

/* Returns zeroed memory that is aligned for any type, or NULL if memory runs out. */
void *cd_arena_allocate(cd_arena *arena, size_t count, size_t item_size);
char *cd_arena_copy_text(cd_arena *arena, const char *text);
/* Frees every allocation, but keeps the largest block for reuse. */
void cd_arena_reset(cd_arena *arena);
void cd_arena_free(cd_arena *arena);

/* The reference count of immutable data that threads share. It must be that data's first member. */
typedef struct cd_shared {
    atomic_uint references;
    void (*finish)(void *data); /* frees what the data owns, or is NULL */
} cd_shared;

/* Zeroed data of `size` bytes with one reference; NULL where memory runs out. */
void *cd_shared_create(size_t size, void (*finish)(void *data));
/* Both accept NULL. cd_shared_retain returns its argument. */
void *cd_shared_retain(const void *data);
void cd_shared_release(const void *data);

#endif
