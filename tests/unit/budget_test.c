/* Parcels, held against the seeds that their bytes are made from. */
#include <pthread.h>

#include "support.h"

enum { LIMIT_BYTES = 1 << 20, MEAN_BYTES = 9000, PLACES = 300, THREADS = 3 };

typedef struct {
    parcel kept;
    uint64_t seed; /* 0 while the place is empty */
} place;

static buffer bytes_of(uint64_t seed) {
    dice from = {seed};
    buffer bytes = {0};
    size_t words = 1 + roll_below(&from, roll_below(&from, 50) ? 1500 : SPILL_SLOT_BYTES / 8);

    for (; words; words--)
        buffer_append(&bytes, &(uint64_t){roll_bits(&from)}, sizeof(uint64_t));
    return bytes;
}

static void fill(place *empty, budget *memory, uint64_t seed) {
    buffer bytes = bytes_of(seed);

    empty->seed = seed;
    parcel_init(&empty->kept, memory, buffer_span(&bytes), bytes.size % 2 ? LIFE_SHORT : LIFE_LONG);
    buffer_free(&bytes);
}

/* Returns whether the parcel was intact. */
static bool clear(place *filled) {
    buffer expected = bytes_of(filled->seed);
    uint8_t *got = must_alloc(filled->kept.size);

    parcel_read(&filled->kept, got);
    bool is_intact = span_equal((span){got, filled->kept.size}, buffer_span(&expected));
    parcel_free(&filled->kept);
    filled->seed = 0;
    free(got);
    buffer_free(&expected);
    return is_intact;
}

typedef struct {
    budget *memory;
    dice from;
    size_t damaged;
    uint64_t most_resident, most_spilled;
} churner;

/* Some places are replaced all the time, as a live run's last chunks are, and others seldom. */
static void *churn(void *argument) {
    churner *self = argument;
    place *places = must_zalloc(PLACES, sizeof *places);

    for (int round = 0; round < 3000; round++) {
        place *chosen = &places[roll_below(&self->from, roll_below(&self->from, 2) ? 10 : PLACES)];
        self->damaged += chosen->seed && !clear(chosen);
        fill(chosen, self->memory, roll_bits(&self->from) | 1);
        budget_enforce(self->memory, 0);

        budget_usage usage = budget_read_usage(self->memory);
        if (usage.resident_bytes > self->most_resident)
            self->most_resident = usage.resident_bytes;
        if (usage.spilled_bytes > self->most_spilled)
            self->most_spilled = usage.spilled_bytes;
    }
    for (size_t i = 0; i < PLACES; i++)
        self->damaged += places[i].seed && !clear(&places[i]);
    free(places);
    return NULL;
}

static void parcels_come_back_intact_and_memory_stays_within_the_limit(void **state) {
    churner alone = {budget_new(LIMIT_BYTES, (spill_options){.folder = *state}), .from = {21}};

    churn(&alone);
    assert_int_equal(alone.damaged, 0);
    assert_true(alone.most_resident <= LIMIT_BYTES && alone.most_spilled > LIMIT_BYTES);
    assert_true(alone.most_spilled < 3 * MEAN_BYTES * PLACES);

    budget_usage usage = budget_read_usage(alone.memory);
    assert_true(usage.parcel_count == 0 && usage.spilled_bytes == 0 && usage.error == 0);
    budget_free(alone.memory);
}

static void replaced_parcels_give_their_memory_back(void **state) {
    churner alone = {budget_new(UINT64_MAX, (spill_options){.folder = *state}), .from = {22}};

    churn(&alone);
    assert_int_equal(alone.damaged, 0);
    assert_int_equal(alone.most_spilled, 0);
    assert_true(alone.most_resident < 3 * MEAN_BYTES * PLACES);
    budget_free(alone.memory);
}

static void threads_share_a_budget(void **state) {
    budget *memory = budget_new(LIMIT_BYTES, (spill_options){.folder = *state});
    churner each[THREADS];
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++) {
        each[i] = (churner){memory, .from = {23 + i}};
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &each[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(each[i].damaged, 0);
    assert_int_equal(budget_read_usage(memory).spilled_bytes, 0);
    budget_free(memory);
}

static void the_spill_file_reuses_its_slots(void **state) {
    spill *file = spill_new((spill_options){.folder = *state});
    uint64_t slots[3];

    assert_int_equal(spill_put(file, span_of("a"), &slots[0]), 0);
    assert_int_equal(spill_put(file, span_of("b"), &slots[1]), 0);
    spill_drop(file, slots[0]);
    assert_int_equal(spill_put(file, span_of("c"), &slots[2]), 0);
    assert_true(slots[2] == slots[0] && slots[1] != slots[0]);
    spill_free(file);
}

int budget_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parcels_come_back_intact_and_memory_stays_within_the_limit),
        cmocka_unit_test(replaced_parcels_give_their_memory_back),
        cmocka_unit_test(threads_share_a_budget),
        cmocka_unit_test(the_spill_file_reuses_its_slots),
    };
    return cmocka_run_group_tests_name("budget", tests, make_scratch_folder, remove_scratch_folder);
}
