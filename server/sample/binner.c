#include "sample/binner.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    BLOCK = 2048, /* is measured and then counted while it is in the fastest cache */
    LANES = 8,
    TALLIES = 4,
    MAX_PENDING = 1 << 30,
};

/* What a type needs of a grid for its arithmetic to be exact: a normal number as the width, and
 * keys that it holds exactly, as does an int32_t.
 */
typedef struct {
    int min_exponent;
    double max_key;
} type_limits;

static const type_limits LIMITS_float = {FLT_MIN_EXP - 1, 0x1p23};
static const type_limits LIMITS_double = {DBL_MIN_EXP - 1, 0x1p30};

typedef struct {
    double min, max, sum, squares;
} block_figures;

/* Counts that are not in the binner yet. Neighbouring values often share a bin, and would wait for
 * one another if they shared its counter too.
 */
typedef struct {
    uint32_t counts[TALLIES][BINNER_MAX_BINS];
    size_t total;
} tallies;

void binner_start(binner *bins) {
    *bins = (binner){.min = INFINITY, .max = -INFINITY, .exponent = DBL_MIN_EXP - 1};
}

static ALWAYS_INLINE void add_figures(block_figures *all, block_figures more) {
    all->min = more.min < all->min ? more.min : all->min;
    all->max = more.max > all->max ? more.max : all->max;
    all->sum += more.sum;
    all->squares += more.squares;
}

static ALWAYS_INLINE void tally_places(tallies *into, const int32_t *places, size_t count) {
    size_t i = 0;

    for (; i + TALLIES <= count; i += TALLIES) {
#pragma GCC unroll 4
        for (size_t each = 0; each < TALLIES; each++)
            into->counts[each][places[i + each]]++;
    }
    for (; i < count; i++)
        into->counts[0][places[i]]++;
    into->total += count;
}

static void settle_tallies(binner *bins, tallies *pending) {
    for (size_t each = 0; each < TALLIES; each++) {
        for (size_t i = 0; i < bins->bins; i++)
            bins->counts[i] += pending->counts[each][i];
    }
    *pending = (tallies){0};
}

static double key_of(double value, int exponent) {
    double key = floor(ldexp(value, -exponent));
    return key == 0 && value < 0 ? -1 : key; /* which underflow would hide */
}

static bool fits(const binner *bins, int exponent, type_limits limits) {
    double first = key_of(bins->min, exponent), last = key_of(bins->max, exponent);
    return first >= -limits.max_key && last < limits.max_key && last - first < BINNER_MAX_BINS;
}

/* The finest grid that holds the range, and that the present bins can merge into. */
static int choose_exponent(const binner *bins, type_limits limits) {
    double largest = fmax(fabs(bins->min), fabs(bins->max));
    int needed = largest > 0 ? ilogb(largest) - ilogb(limits.max_key) : limits.min_exponent;
    int exponent = needed > limits.min_exponent ? needed : limits.min_exponent;

    if (exponent < bins->exponent)
        exponent = bins->exponent;
    while (!fits(bins, exponent, limits))
        exponent++;
    return exponent;
}

static void regrid(binner *bins, int exponent) {
    binner old = *bins;
    int shift = exponent - old.exponent < 31 ? exponent - old.exponent : 31;

    bins->exponent = exponent;
    bins->first_key = (int32_t)key_of(bins->min, exponent);
    bins->bins = (size_t)((int32_t)key_of(bins->max, exponent) - bins->first_key) + 1;
    memset(bins->counts, 0, sizeof bins->counts);
    for (size_t i = 0; i < old.bins; i++)
        bins->counts[((old.first_key + (int32_t)i) >> shift) - bins->first_key] += old.counts[i];
}

/* Takes a block's figures, and widens the grid for its values. */
static void make_room(binner *bins, tallies *pending, block_figures block, size_t count,
                      type_limits limits) {
    bool is_wider = block.min < bins->min || block.max > bins->max;

    if (is_wider || pending->total > MAX_PENDING)
        settle_tallies(bins, pending);
    bins->finite += count;
    bins->sum += block.sum;
    bins->sum_squares += block.squares;
    if (!is_wider)
        return;

    bins->min = fmin(bins->min, block.min);
    bins->max = fmax(bins->max, block.max);
    regrid(bins, choose_exponent(bins, limits));
}

#define REAL float
#define NAME(verb) verb##_float
#include "sample/binner_block.h"
#undef REAL
#undef NAME

#define REAL double
#define NAME(verb) verb##_double
#include "sample/binner_block.h"

/* The same loops again, for the wider vectors that nearly every x86-64 has. */
#if defined(__x86_64__)
#define WIDE_TARGET __attribute__((target("avx2,fma")))
#define HAS_WIDE_VECTORS() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define WIDE_TARGET
#define HAS_WIDE_VECTORS() false
#endif

WIDE_TARGET static void add_floats_wide(binner *bins, const float *values, size_t count) {
    add_float(bins, values, count);
}

WIDE_TARGET static void add_doubles_wide(binner *bins, const double *values, size_t count) {
    add_double(bins, values, count);
}

void binner_add_floats(binner *bins, const float *values, size_t count) {
    if (HAS_WIDE_VECTORS())
        add_floats_wide(bins, values, count);
    else
        add_float(bins, values, count);
}

void binner_add_doubles(binner *bins, const double *values, size_t count) {
    if (HAS_WIDE_VECTORS())
        add_doubles_wide(bins, values, count);
    else
        add_double(bins, values, count);
}

static double left_edge(const binner *bins, size_t index) {
    return ldexp(bins->first_key + (double)index, bins->exponent);
}

size_t binner_buckets(const binner *bins, double limits[BINNER_MAX_BINS],
                      double counts[BINNER_MAX_BINS]) {
    size_t used = bins->bins, count = 0;

    /* A last bin that holds only the max would have no width, so the one before it takes that. */
    uint64_t at_max = used > 1 && left_edge(bins, used - 1) == bins->max ? bins->counts[--used] : 0;

    for (size_t i = 0; i < used; i++) {
        bool is_last = i + 1 == used;
        double held = (double)(bins->counts[i] + (is_last ? at_max : 0));
        count += !count || held > 0 || counts[count - 1] > 0;
        limits[count - 1] = is_last ? bins->max : left_edge(bins, i + 1);
        counts[count - 1] = held;
    }
    return count;
}
