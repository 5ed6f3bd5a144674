/* The protocol buffer wire format, with no schema, for the targets whose input is a message. */
#ifndef FUZZ_WIRE_H
#define FUZZ_WIRE_H

#include "support.h"

typedef struct {
    uint64_t number;
    bool has_length;
    span body;      /* if it has a length */
    uint64_t value; /* if not */
} wire_field;

/* Returns false, and takes nothing, unless `rest` starts with a whole field. */
bool wire_take_field(span *rest, wire_field *field);

/* libFuzzer uses this in place of its own mutator in a program that has it. That one seldom changes
 * the size of a nested field without breaking the lengths around it. This one goes down into a
 * field, has libFuzzer change that alone, and mends the lengths.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

#endif
