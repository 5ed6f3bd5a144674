/* What the unit tests share: cmocka, seeded randomness, hand-built events and scratch files. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "query/scan.h"

/* Each file's tests. They return how many failed. */
int number_tests(void), text_tests(void), map_tests(void), crc32c_tests(void);
int fast_path_tests(void), dtype_tests(void), histogram_tests(void), columns_tests(void);
int store_tests(void), buckets_tests(void), settle_tests(void), reader_tests(void);
int console_tests(void), growth_tests(void);
int alerts_tests(void), binner_tests(void), roots_tests(void), training_tests(void);
int budget_tests(void), repeats_tests(void), role_tests(void), json_tests(void);
int real_tests(void), json_scan_tests(void), json_logs_tests(void);
int settings_tests(void), ending_tests(void);
int allocation_tests(void);
int webhook_tests(void), machine_tests(void);

typedef struct {
    uint64_t state;
} dice;

uint64_t roll_bits(dice *from);
size_t roll_below(dice *from, size_t limit);
double roll_unit(dice *from);

/* Protocol buffer fields, written without protobuf-c. put_message frees `inner`. */
void put_varint(buffer *out, int field, uint64_t value);
void put_fixed(buffer *out, int field, const void *bytes, size_t size);
void put_bytes(buffer *out, int field, span bytes);
void put_message(buffer *out, int field, buffer *inner);

/* Appends a framed event with one PyTorch-style scalar. */
void put_scalar_record(buffer *out, const char *tag, int64_t step, double time, float value);

/* As cmocka fixtures, these make `*state` the path of an empty folder. */
int make_scratch_folder(void **state);
int remove_scratch_folder(void **state);

buffer read_file(const char *path);
void write_file(const char *path, const char *mode, span bytes);

/* Points with awkward steps, times and values of every type, made for a scalar segment. */
point *random_points(dice *from, size_t count);

point scalar_point(int64_t step, double time, number value);

/* Adds a file with the tag "t" to the run "r", committing in random pieces. */
source *add_scalar_file(store *data, const char *path, const point *points, size_t count,
                        dice *from);

series_view_list view_everything(store *data);

#endif
