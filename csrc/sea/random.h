// Random numbers that need no state.
#pragma once

#include <stdint.h>

// The index-th number from 0 to 1 of a seed's sequence, by SplitMix64.
static inline float random_share(uint32_t seed, int64_t index) {
    uint64_t bits = ((uint64_t)seed << 32) + (uint64_t)index * 0x9e3779b97f4a7c15U + 1;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (float)((bits ^ bits >> 31) >> 40) * 0x1p-24f;
}
