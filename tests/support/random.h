/* Seeded random numbers that are the same on every machine (Steele, Lea and Flood's SplitMix64). */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    uint64_t bits = *seed += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)((bits >> 32) * limit >> 32);
}

static inline double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * random_below(seed, UINT32_MAX) / UINT32_MAX;
}

#endif
