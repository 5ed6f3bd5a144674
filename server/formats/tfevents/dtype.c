#include "formats/tfevents/dtype.h"

#include <math.h>

#include "base/memory.h"

enum { REFERENCE_OFFSET = 100 };

static const dtype dtypes[] = {
    [DT_FLOAT] = {ENCODING_FLOAT32, FIELD_FLOAT, 32, 0, 0},
    [DT_DOUBLE] = {ENCODING_FLOAT64, FIELD_DOUBLE, 64, 0, 0},
    [3] = {ENCODING_SIGNED, FIELD_INT, 32, 0, 0},                  /* int32 */
    [4] = {ENCODING_UNSIGNED, FIELD_INT, 8, 0, 0},                 /* uint8 */
    [5] = {ENCODING_SIGNED, FIELD_INT, 16, 0, 0},                  /* int16 */
    [6] = {ENCODING_SIGNED, FIELD_INT, 8, 0, 0},                   /* int8 */
    [8] = {ENCODING_FLOAT32, FIELD_SCOMPLEX, 32, 0, 0},            /* complex64 */
    [9] = {ENCODING_SIGNED, FIELD_INT64, 64, 0, 0},                /* int64 */
    [10] = {ENCODING_BOOL, FIELD_BOOL, 8, 0, 0},                   /* bool */
    [11] = {ENCODING_SIGNED, FIELD_INT, 8, 0, 0},                  /* qint8 */
    [12] = {ENCODING_UNSIGNED, FIELD_INT, 8, 0, 0},                /* quint8 */
    [13] = {ENCODING_SIGNED, FIELD_INT, 32, 0, 0},                 /* qint32 */
    [14] = {ENCODING_SMALL_FLOAT, FIELD_HALF, 16, 7, 127},         /* bfloat16 */
    [15] = {ENCODING_SIGNED, FIELD_INT, 16, 0, 0},                 /* qint16 */
    [16] = {ENCODING_UNSIGNED, FIELD_INT, 16, 0, 0},               /* quint16 */
    [17] = {ENCODING_UNSIGNED, FIELD_INT, 16, 0, 0},               /* uint16 */
    [18] = {ENCODING_FLOAT64, FIELD_DCOMPLEX, 64, 0, 0},           /* complex128 */
    [DT_HALF] = {ENCODING_SMALL_FLOAT, FIELD_HALF, 16, 10, 15},    /* float16 */
    [22] = {ENCODING_UNSIGNED, FIELD_UINT32, 32, 0, 0},            /* uint32 */
    [23] = {ENCODING_UNSIGNED, FIELD_UINT64, 64, 0, 0},            /* uint64 */
    [24] = {ENCODING_SMALL_FLOAT, FIELD_FLOAT8, 8, 2, 15},         /* float8_e5m2 */
    [25] = {ENCODING_FINITE_FLOAT, FIELD_FLOAT8, 8, 3, 7},         /* float8_e4m3fn */
    [26] = {ENCODING_UNSIGNED_ZERO_FLOAT, FIELD_FLOAT8, 8, 3, 8},  /* float8_e4m3fnuz */
    [27] = {ENCODING_UNSIGNED_ZERO_FLOAT, FIELD_FLOAT8, 8, 3, 11}, /* float8_e4m3b11fnuz */
    [28] = {ENCODING_UNSIGNED_ZERO_FLOAT, FIELD_FLOAT8, 8, 2, 16}, /* float8_e5m2fnuz */
    [29] = {ENCODING_SIGNED, FIELD_INT, 4, 0, 0},                  /* int4, one to a byte */
    [30] = {ENCODING_UNSIGNED, FIELD_INT, 4, 0, 0},                /* uint4 */
    [31] = {ENCODING_SIGNED, FIELD_INT, 2, 0, 0},                  /* int2 */
    [32] = {ENCODING_UNSIGNED, FIELD_INT, 2, 0, 0},                /* uint2 */
};

int32_t dtype_base_code(int32_t code) {
    return code > REFERENCE_OFFSET ? code - REFERENCE_OFFSET : code;
}

const dtype *dtype_find(int32_t code) {
    size_t index = (size_t)dtype_base_code(code);
    return index < COUNT_OF(dtypes) && dtypes[index].bits ? &dtypes[index] : NULL;
}

static float widen(const dtype *type, uint32_t bits) {
    uint32_t sign = 1U << (type->bits - 1), magnitude = bits & (sign - 1);
    uint32_t implicit_one = 1U << type->fraction_bits, fraction = bits & (implicit_one - 1);
    int exponent = (int)(magnitude >> type->fraction_bits);

    if (type->encoding == ENCODING_SMALL_FLOAT && magnitude >= sign - implicit_one)
        return fraction ? NAN : bits & sign ? -INFINITY : INFINITY;
    if (type->encoding == ENCODING_FINITE_FLOAT && magnitude == sign - 1)
        return NAN;
    if (type->encoding == ENCODING_UNSIGNED_ZERO_FLOAT && bits == sign)
        return NAN;

    float real = ldexpf((float)(exponent ? implicit_one | fraction : fraction),
                        (exponent ? exponent : 1) - type->bias - type->fraction_bits);
    return bits & sign ? -real : real;
}

number dtype_number(const dtype *type, uint64_t bits) {
    int unused_bits = 64 - type->bits;
    uint64_t own = bits << unused_bits >> unused_bits;

    switch (type->encoding) {
    case ENCODING_FLOAT32:
        return (number){own, NUMBER_FLOAT32};
    case ENCODING_FLOAT64:
        return (number){own, NUMBER_FLOAT64};
    case ENCODING_SIGNED:
        return number_from_int((int64_t)(bits << unused_bits) >> unused_bits);
    case ENCODING_UNSIGNED:
        return (number){own, NUMBER_UINT64};
    case ENCODING_BOOL:
        return number_from_int(own != 0);
    default:
        return number_from_float(widen(type, (uint32_t)own));
    }
}
