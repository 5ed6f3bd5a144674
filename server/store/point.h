/* What the store keeps of one logged value. Both structs are whole 64-bit words, so that
 * columns.h can compress them without knowing what they mean.
 */
#ifndef STORE_POINT_H
#define STORE_POINT_H

#include <math.h>

#include "base/number.h"
#include "sample/extent.h"
#include "sample/tally.h"

enum { POINT_TYPE_MASK = 3, POINT_NONFINITE = 4, POINT_ORDER_SHIFT = 3 };

typedef struct {
    int64_t step;
    double time;
    uint64_t bits; /* a scalar's value */
    /* The number's type. A non-finite point adds POINT_NONFINITE and its place among its file's
     * values, which says what broke first when times are equal. Finite points go without, so that
     * this word costs nothing in a healthy log.
     */
    uint64_t flags;
} point;

/* Beside each point that is no scalar: where its contents lie in the file, and their figures. */
typedef struct {
    uint64_t offset; /* in the file, of the event that holds it */
    uint64_t index;  /* of the value in its event */
    uint64_t width, height;
    tally figures;
    value_extent within;
} payload;

static inline uint64_t point_flags(number_type type, bool nonfinite, uint64_t order) {
    return nonfinite ? type | POINT_NONFINITE | order << POINT_ORDER_SHIFT : type;
}

static inline number point_value(const point *at) {
    return (number){at->bits, (number_type)(at->flags & POINT_TYPE_MASK)};
}

/* A figure of a histogram or a tensor, in the type that its values were logged in. */
static inline number point_typed(const point *at, double figure) {
    return point_value(at).type == NUMBER_FLOAT32 ? number_from_float((float)figure)
                                                  : number_from_double(figure);
}

static inline bool point_is_nonfinite(const point *at) {
    return at->flags & POINT_NONFINITE;
}

static inline uint64_t point_order(const point *at) {
    return at->flags >> POINT_ORDER_SHIFT;
}

/* A time that can be sorted: NaN counts as the earliest. */
static inline double time_key(double time) {
    return isnan(time) ? -INFINITY : time;
}

#endif
