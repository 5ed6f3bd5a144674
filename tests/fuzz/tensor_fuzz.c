/* The input is one value of a summary: a tensor, a histogram, an image, audio or hyperparameters.
 */
#include <math.h>

#include "base/text.h"
#include "formats/tfevents/hparams.h"
#include "formats/tfevents/value.h"
#include "wire.h"

enum { NEW_BINS = 7, ARENA_BYTES = 1 << 20 };

/* NaN if a count is one that no writer gives, and whose sum would then depend on its order. */
static double total_count(const histogram *built) {
    double sum = 0;

    for (size_t i = 0; i < built->bins; i++)
        sum += built->counts[i] >= 0 && built->counts[i] <= 0x1p53 ? built->counts[i] : NAN;
    return sum;
}

static void check_rebinning(histogram *built) {
    double low = NAN, high = NAN, before = total_count(built);

    histogram_widen_range(built, &low, &high);
    if (isnan(low))
        low = high = 0;
    require(histogram_rebin(built, low, high, NEW_BINS));

    double after = 0;
    for (size_t i = 0; i < NEW_BINS; i++) {
        require(isfinite(built->edges[i]) && built->edges[i] <= built->edges[i + 1]);
        after += built->counts[i];
    }
    require(isnan(before) || fabs(after - before) <= 1e-9 * before + 1e-300);
}

/* A raw tensor is counted here, so its figures must add up exactly. */
static void check_tensor(const sample *meaning, const histogram *built) {
    const tally *figures = &meaning->figures;

    require(figures->unbinned == figures->nan + figures->pos_inf + figures->neg_inf);
    require(meaning->nonfinite == (figures->unbinned > 0));
    require(total_count(built) + figures->unbinned == figures->count);
    if (figures->unbinned == figures->count)
        return;

    require(isfinite(figures->min) && isfinite(figures->max) && !isnan(figures->mean));
    require(built->edges[0] == figures->min && built->edges[built->bins] == figures->max);
    for (size_t i = 0; i < built->bins; i++)
        require(built->edges[i] <= built->edges[i + 1]);
}

/* Malformed contents must say why. Of the others, every part must be there to be read. */
static void check_opaque(const Tf__Value *message, sample_kind kind) {
    static arena memory; /* a new block each time would take most of the fuzzer's time */
    contents read = {0};

    arena_reset(&memory, ARENA_BYTES);
    contents_status status = value_contents(message, kind, &memory, &read);
    require(status != CONTENTS_GONE && (status == CONTENTS_MALFORMED) == (read.fault != NULL));
    if (status == CONTENTS_READ && kind == KIND_PR_CURVE)
        require(read.curve.threshold_count > 0 && read.curve.rows);
    for (size_t i = 0; status == CONTENTS_READ && i < read.part_count; i++)
        free(text_clean(read.labels ? read.labels[i] : read.parts[i]));
}

static void check_meaning(const event_value *value, sample_kind declared) {
    sample meaning = value_sample(value, declared);
    contents read = {0};
    arena memory = {0};

    if (meaning.kind == KIND_SCALAR)
        require(meaning.nonfinite == !isfinite(number_to_double(meaning.value)));
    else if (meaning.kind == KIND_OTHER)
        require(meaning.detail || declared == KIND_OTHER);
    else if (value_kind_is_opaque(meaning.kind))
        check_opaque(value->message, meaning.kind);
    else
        require(value_contents(value->message, meaning.kind, &memory, &read) == CONTENTS_READ);

    if (meaning.kind == KIND_IMAGE)
        require((double)read.part_count == meaning.figures.count);
    if (meaning.kind == KIND_TENSOR)
        check_tensor(&meaning, &read.buckets);
    if (meaning.kind == KIND_HISTOGRAM || meaning.kind == KIND_TENSOR)
        check_rebinning(&read.buckets);
    histogram_free(&read.buckets);
    arena_free(&memory);
}

static bool is_clean(const char *text) {
    buffer bytes = {0};

    text_append_with_nul(&bytes, text, span_of("0"));
    bool is_utf8 = text_is_utf8(buffer_span(&bytes));
    buffer_free(&bytes);
    return is_utf8;
}

static void check_hparams(const event_value *value) {
    hparam_list list = {0};
    arena memory = {0};

    arena_reset(&memory, ARENA_BYTES);
    hparams_read(&list, value, &memory);
    arena_free(&memory);

    for (size_t i = 0; i < list.count; i++) {
        const hparam *each = &list.items[i];
        require(is_clean(each->name) && (!i || strcmp(each[-1].name, each->name) < 0));
        require(each->type == HPARAM_TEXT ? is_clean(each->text) : !each->text);
    }
    hparams_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* With malloc, as an arena would hide the end of each array from the sanitizer. */
    Tf__Value *message = tf__value__unpack(NULL, size, data);
    if (!message)
        return 0;

    event_value value = {.message = message};
    for (sample_kind declared = 0; declared <= KIND_UNKNOWN; declared++)
        check_meaning(&value, declared);
    check_hparams(&value);
    tf__value__free_unpacked(message, NULL);
    return 0;
}
