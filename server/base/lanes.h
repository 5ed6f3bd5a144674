/* 64-bit integers that are worked on at once: four with AVX2, two with NEON, and else one.
 *
 * Not every x86 has AVX2. So a hot loop is written once, as INLINED. If processor_has_wide_vectors,
 * it is called through a function marked ON_WIDE_VECTORS, and otherwise directly.
 */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define LANE_COUNT 4
#define ON_WIDE_VECTORS __attribute__((target("avx2,bmi2")))
#elif defined(__aarch64__)
#define LANE_COUNT 2
#define ON_WIDE_VECTORS
#else
#define LANE_COUNT 1
#define ON_WIDE_VECTORS
#endif

#define INLINED inline __attribute__((always_inline))

typedef int64_t lanes __attribute__((vector_size(LANE_COUNT * sizeof(int64_t))));
typedef uint64_t unsigned_lanes __attribute__((vector_size(sizeof(lanes))));

typedef struct {
    lanes low, high;
} lane_ranges;

/* Lanes go by address, since how they are passed would depend on the mark. */
static INLINED void lane_ranges_widen(lane_ranges *ranges, const lanes *added) {
    lanes is_lower = *added < ranges->low;
    lanes is_higher = *added > ranges->high;

    ranges->low = (*added & is_lower) | (ranges->low & ~is_lower);
    ranges->high = (*added & is_higher) | (ranges->high & ~is_higher);
}

static INLINED bool lanes_are_zero(const unsigned_lanes *words) {
#if LANE_COUNT == 4
    typedef uint64_t half __attribute__((vector_size(sizeof *words / 2)));
    half both = (half){(*words)[0], (*words)[1]} | (half){(*words)[2], (*words)[3]};
    return !(both[0] | both[1]);
#else
    return !((*words)[0] | (*words)[LANE_COUNT - 1]);
#endif
}

static INLINED void lane_ranges_start(lane_ranges *ranges) {
    ranges->low = (lanes){0} + INT64_MAX;
    ranges->high = (lanes){0} + INT64_MIN;
}

#endif
