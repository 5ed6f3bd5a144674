/* The input is a URL, which is asked of the awkward logs that seeds.js writes. */
#include "replies.h"
#include "tail/tail.h"

/* libFuzzer calls this once, before any input. */
int LLVMFuzzerInitialize(int *count, char ***arguments);

/* Loaded at the first call, and kept until the program ends. */
static const api *loaded_logs(void) {
    static const health_options rules;
    static tail_options reading = {.is_once = true, .is_silent = true};
    static tail *follower;
    static api answers;

    if (!follower) {
        store *data = store_new();
        *list_add(&reading.paths) = getenv("FUZZ_LOGS");
        require(reading.paths.items[0] != NULL);

        answers = (api){.data = data,
                        .verdicts = verdict_cache_new(data, &rules),
                        .judging = &rules,
                        .logdirs = &reading.paths,
                        .is_loaded_once = true};
        follower = tail_start(data, &reading);
        require(follower && store_wait_loaded(data, INFINITY));
        require(store_read_status(data).points > 0);
    }
    return &answers;
}

/* Loading takes threads, whose paths would count for the first input and differ from run to run. */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count;
    (void)arguments;
    loaded_logs();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *url = text_of((span){data, size});
    buffer body = {0};

    checked_answer(loaded_logs(), url, &body);
    free(url);
    buffer_free(&body);
    return 0;
}
