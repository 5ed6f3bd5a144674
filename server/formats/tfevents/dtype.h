/* TensorFlow's element types: how each is stored, and what number its bits stand for. */
#ifndef FORMATS_TFEVENTS_DTYPE_H
#define FORMATS_TFEVENTS_DTYPE_H

#include "base/number.h"

/* The codes that are treated by name. dtype.c has them all. */
enum {
    DT_FLOAT = 1,
    DT_DOUBLE = 2,
    DT_STRING = 7,
    DT_HALF = 19,
    DT_RESOURCE = 20,
    DT_VARIANT = 21
};

typedef enum {
    ENCODING_FLOAT32,
    ENCODING_FLOAT64,
    ENCODING_SIGNED,
    ENCODING_UNSIGNED,
    ENCODING_BOOL,
    ENCODING_SMALL_FLOAT,        /* IEEE rules, in fewer than 32 bits */
    ENCODING_FINITE_FLOAT,       /* no infinities; all ones is NaN */
    ENCODING_UNSIGNED_ZERO_FLOAT /* no infinities; the sign bit alone is NaN */
} dtype_encoding;

/* The field of a Tensor message that lists the values when there is no `content`. */
typedef enum {
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_INT,
    FIELD_INT64,
    FIELD_UINT32,
    FIELD_UINT64,
    FIELD_BOOL,
    FIELD_HALF,
    FIELD_FLOAT8,
    FIELD_SCOMPLEX,
    FIELD_DCOMPLEX,
} dtype_field;

typedef struct {
    dtype_encoding encoding;
    dtype_field field;
    uint8_t bits; /* of one number; a complex element is two numbers */
    uint8_t fraction_bits, bias;
} dtype;

/* A reference to a tensor has its type's code plus 100. This gives the type's own. */
int32_t dtype_base_code(int32_t code);

/* NULL for a type that holds no numbers, or that we do not know. */
const dtype *dtype_find(int32_t code);

/* The number that the low `type->bits` of `bits` stand for. Small floats widen to float32. */
number dtype_number(const dtype *type, uint64_t bits);

static inline bool dtype_is_complex(const dtype *type) {
    return type->field == FIELD_SCOMPLEX || type->field == FIELD_DCOMPLEX;
}

#endif
