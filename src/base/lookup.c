#include "base/lookup.h"

#include <stdlib.h>

/* Fibonacci hashing, with the high half folded down, since keys differ in either half. */
static size_t home_of(const cd_lookup *table, uint64_t key) {
    uint64_t mixed = (key ^ key >> 32) * 0x9E3779B97F4A7C15u;
    return (mixed >> 32) & (table->capacity - 1);
}

/* The key's entry, or the empty one where it belongs. */
static cd_lookup_entry *probe(const cd_lookup *table, uint64_t key) {
    size_t at = home_of(table, key);
    while (table->entries[at].value && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

uint64_t cd_lookup_get(const cd_lookup *table, uint64_t key) {
    return table->count ? probe(table, key)->value : 0;
}

static bool grow(cd_lookup *table) {
    cd_lookup grown = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 16};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].value)
            *probe(&grown, table->entries[i].key) = table->entries[i];
    free(table->entries);
    *table = grown;
    return true;
}

bool cd_lookup_set(cd_lookup *table, uint64_t key, uint64_t value) {
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    cd_lookup_entry *entry = probe(table, key);
    table->count += entry->value == 0;
    *entry = (cd_lookup_entry){key, value};
    return true;
}

/* Later entries of the run move back into the hole, so no tombstones gather (Knuth, algorithm 6.4R). */
void cd_lookup_remove(cd_lookup *table, uint64_t key) {
    if (!cd_lookup_get(table, key))
        return;
    size_t mask = table->capacity - 1, hole = (size_t)(probe(table, key) - table->entries);
    for (size_t at = (hole + 1) & mask; table->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(table, table->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            table->entries[hole] = table->entries[at];
            hole = at;
        }
    }
    table->entries[hole].value = 0;
    table->count--;
}
