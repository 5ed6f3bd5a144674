#include "support.h"

#include <ftw.h>
#include <stdio.h>

#include "formats/tfevents/record.h"
#include "store/batch.h"

/* SplitMix64. */
uint64_t roll_bits(dice *from) {
    uint64_t bits = from->state += 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

size_t roll_below(dice *from, size_t limit) {
    return limit ? (size_t)(roll_bits(from) % limit) : 0;
}

double roll_unit(dice *from) {
    return (double)(roll_bits(from) >> 11) * 0x1p-53;
}

static void put_raw_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_putc(out, (char)(value | 0x80));
    buffer_putc(out, (char)value);
}

void put_varint(buffer *out, int field, uint64_t value) {
    put_raw_varint(out, (uint64_t)field << 3);
    put_raw_varint(out, value);
}

void put_fixed(buffer *out, int field, const void *bytes, size_t size) {
    put_raw_varint(out, (uint64_t)field << 3 | (size == 8 ? 1 : 5));
    buffer_append(out, bytes, size);
}

void put_bytes(buffer *out, int field, span bytes) {
    put_raw_varint(out, (uint64_t)field << 3 | 2);
    put_raw_varint(out, bytes.size);
    buffer_append(out, bytes.data, bytes.size);
}

void put_message(buffer *out, int field, buffer *inner) {
    put_bytes(out, field, buffer_span(inner));
    buffer_free(inner);
}

void put_scalar_record(buffer *out, const char *tag, int64_t step, double time, float value) {
    buffer body = {0}, values = {0}, message = {0};

    put_bytes(&body, 1, span_of(tag));
    put_fixed(&body, 2, &value, sizeof value);
    put_message(&values, 1, &body);
    put_fixed(&message, 1, &time, sizeof time);
    put_varint(&message, 2, (uint64_t)step);
    put_message(&message, 5, &values);
    record_append(out, buffer_span(&message));
    buffer_free(&message);
}

int make_scratch_folder(void **state) {
    const char *parent = getenv("TMPDIR");

    *state = must_format("%s/tailboard-unit-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(*state) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

int remove_scratch_folder(void **state) {
    int result = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return result;
}

buffer read_file(const char *path) {
    FILE *in = fopen(path, "rb");
    buffer bytes = {0};

    assert_non_null(in);
    for (size_t got; (got = fread(buffer_reserve(&bytes, BUFSIZ), 1, BUFSIZ, in));)
        bytes.size += got;
    fclose(in);
    return bytes;
}

void write_file(const char *path, const char *mode, span bytes) {
    FILE *out = fopen(path, mode);

    assert_non_null(out);
    if (bytes.size)
        assert_int_equal(fwrite(bytes.data, 1, bytes.size, out), bytes.size);
    assert_int_equal(fclose(out), 0);
}

point scalar_point(int64_t step, double time, number value) {
    bool nonfinite = !isfinite(number_to_double(value));
    return (point){step, time, value.bits, point_flags(value.type, nonfinite, (uint32_t)step)};
}

static number random_value(dice *from) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, -0.0F, 1e-45F, 3.4e38F};

    switch (roll_below(from, 200)) {
    case 0:
        return number_from_float(odd[roll_below(from, COUNT_OF(odd))]);
    case 1:
        return (number){roll_bits(from), NUMBER_FLOAT64};
    case 2:
        return (number){roll_bits(from), roll_below(from, 2) ? NUMBER_INT64 : NUMBER_UINT64};
    default:
        return number_from_float((float)roll_unit(from) - 0.25F);
    }
}

point *random_points(dice *from, size_t count) {
    point *points = must_zalloc(count, sizeof *points);
    int64_t step = (int64_t)roll_below(from, 2000) - 1000,
            stride = 1 + (int64_t)roll_below(from, 9);
    bool is_wild = roll_below(from, 4) == 0;
    double time = 1.7e9;

    for (size_t i = 0; i < count; i++) {
        step += roll_below(from, 1500) ? stride : -(int64_t)roll_below(from, 3000);
        time += roll_unit(from) / 8;
        points[i] = scalar_point(step, time, random_value(from));

        if (is_wild && !roll_below(from, 300))
            points[i].step = (int64_t)roll_bits(from);
        if (is_wild && !roll_below(from, 300))
            points[i].time = roll_below(from, 2) ? NAN : number_to_double(random_value(from));
    }
    return points;
}

source *add_scalar_file(store *data, const char *path, const point *points, size_t count,
                        dice *from) {
    source *file = source_new(data, path);
    label *tag = label_new("t");
    segment *part = segment_new(file, tag, KIND_SCALAR, NULL, 0);
    size_t mean_piece = (size_t)1 << roll_below(from, 13);
    file_facts facts = {0};
    batch pending = {0};

    store_attach(data, file, "r", NULL);
    for (size_t i = 0; i < count; i++) {
        *batch_add(&pending, part, NULL) = points[i];
        timeline_add(&facts.times, points[i].time);
        if (i + 1 == count || !roll_below(from, mean_piece))
            store_commit(data, file, &pending, &facts);
    }
    batch_free(&pending);
    label_release(tag);
    return file;
}

series_view_list view_everything(store *data) {
    selection all = selection_all();
    return view_series(data, &all);
}
