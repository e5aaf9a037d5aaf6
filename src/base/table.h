/* A hash table from one 64-bit word to another. */
#ifndef CD_BASE_TABLE_H
#define CD_BASE_TABLE_H

#include "base/memory.h"

typedef struct cd_table_entry {
    uint64_t key, value;
} cd_table_entry;

/* Zeroed, it is empty; free(table.entries) ends it. A value of 0 stands for no entry. */
typedef struct cd_table {
    cd_table_entry *entries;
    size_t count, capacity;
} cd_table;

uint64_t cd_table_get(const cd_table *table, uint64_t key);
/* `value` is not 0. False, with the table as it was, where memory runs out. */
bool cd_table_set(cd_table *table, uint64_t key, uint64_t value);
void cd_table_remove(cd_table *table, uint64_t key);

#endif
