/* What the fuzz targets share. Each NAME_fuzz.c is one program; fuzz.mk builds and runs them. */
#ifndef FUZZ_SUPPORT_H
#define FUZZ_SUPPORT_H

#include "base/buffer.h"
#include "base/memory.h"

/* libFuzzer calls this with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the program unless the condition holds, whatever NDEBUG says. */
#define require(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))

_Noreturn void fail_at(const char *file, int line, const char *condition);

/* These take from the front of an input. One that has run out gives less, or zeros. */
span take_bytes(span *rest, size_t size);
uint64_t take_word(span *rest, size_t size);

/* The bytes as a C string, which ends at their first NUL. The caller frees it. */
char *text_of(span bytes);

/* The target's own folder, which run.sh makes and removes. */
const char *scratch_folder(void);

/* Whether the bytes are one JSON value by RFC 8259, in UTF-8. cJSON is too lenient to judge. */
bool json_is_valid(span text);

#endif
