#include "asset/geometry/build.h"

#include <stdlib.h>
#include <string.h>

#define VACANT UINT32_MAX

static const char *attribute(const cd_stream *stream, uint32_t vertex) {
    return (const char *)stream->data + vertex * stream->size;
}

static uint64_t hash_vertex(const cd_stream *streams, size_t stream_count, uint32_t vertex) {
    uint64_t hash = 0;
    for (const cd_stream *stream = streams; stream < streams + stream_count; stream++) {
        for (size_t offset = 0; stream->data && offset < stream->size; offset += 4) {
            uint32_t word;
            memcpy(&word, attribute(stream, vertex) + offset, 4);
            hash = (hash ^ word) * 0x9e3779b97f4a7c15u; /* 2^64 over the golden ratio */
            hash ^= hash >> 32;
        }
    }
    return hash;
}

static bool are_equal(const cd_stream *streams, size_t stream_count, uint32_t a, uint32_t b) {
    for (const cd_stream *stream = streams; stream < streams + stream_count; stream++)
        if (stream->data && memcmp(attribute(stream, a), attribute(stream, b), stream->size) != 0)
            return false;
    return true;
}

uint32_t *cd_weld(cd_arena *arena, uint32_t vertex_count, const cd_stream *streams, size_t stream_count) {
    size_t slots = 16;
    while (slots < (size_t)vertex_count + vertex_count / 2)
        slots *= 2;
    uint32_t *firsts = cd_arena_allocate(arena, vertex_count, sizeof *firsts);
    uint32_t *table = firsts ? malloc(slots * sizeof *table) : NULL;
    if (!table)
        return NULL;
    memset(table, 0xff, slots * sizeof *table);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        size_t slot = hash_vertex(streams, stream_count, vertex) & (slots - 1);
        while (table[slot] != VACANT && !are_equal(streams, stream_count, table[slot], vertex))
            slot = (slot + 1) & (slots - 1);
        if (table[slot] == VACANT)
            table[slot] = vertex;
        firsts[vertex] = table[slot];
    }
    free(table);
    return firsts;
}
