#include "formats/text/ending.h"
#include "support.h"

#define HEADER "Traceback (most recent call last):\n"
#define INNER "  File \"train.py\", line 9, in fit\n    loss = 1 / step(batch)\n"
#define UNCAUGHT HEADER "  File \"train.py\", line 30, in <module>\n    fit()\n" INNER
#define CAUGHT HEADER INNER
#define CHAIN "\nDuring handling of the above exception, another exception occurred:\n\n"
#define STEP "step 7 loss 0.25\n"
#define CANCEL "slurmstepd: error: *** JOB 5 ON n1 CANCELLED AT 2026-01-02T03:04:05"
#define TORCHRUN(code)                                                                             \
    UNCAUGHT "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n=======\n"      \
             "train.py FAILED\n-------\nRoot Cause (first observed failure):\n[0]:\n"              \
             "  rank      : 1 (local_rank: 1)\n  exitcode  : " code " (pid: 77)\n=======\n"

static void expect(const char *log, const char *wanted) {
    outcome found = {0};
    buffer spelled = {0};

    if (ending_find(span_of(log), &found))
        buffer_printf(&spelled, "%s: %s", outcome_kind_name(found.kind), found.message);
    if (found.has_exit_code)
        buffer_printf(&spelled, ", status %d", found.exit_code);
    if (found.signal)
        buffer_printf(&spelled, ", signal %d", found.signal);
    assert_string_equal(buffer_text(&spelled), wanted);
    buffer_free(&spelled);
    outcome_free(&found);
}

static void a_last_traceback_is_a_failure(void **state) {
    (void)state;
    expect(STEP UNCAUGHT "ValueError: loss 5 is bad\n", "failed: ValueError: loss 5 is bad");
    expect(" 5%|#| 5/99 [00:01]" UNCAUGHT "StopIteration\n", "failed: StopIteration");
    expect(CAUGHT "KeyError: 1\n" CHAIN UNCAUGHT "a.Oops: no\n", "failed: a.Oops: no");
    expect("a.py:1: UserWarning: old\n" UNCAUGHT "OSError: full\n", "failed: OSError: full");
    expect(INNER "TypeError: cut\r\n", "failed: TypeError: cut");
    expect(UNCAUGHT "InvalidArgumentError: Graph execution error:\n\nDetected at node x\n" INNER
                    "Nan in summary histogram for: w\n",
           "failed: InvalidArgumentError: Graph execution error: Nan in summary histogram for: w");
}

static void prefixes_and_colours_hide_nothing(void **state) {
    (void)state;
    expect(" 3: [rank3]: " HEADER " 3: [rank3]:   File \"a.py\", line 1, in f\nINFO: other\n"
           " 3: [rank3]: \x1b[1;35mMemoryError\x1b[0m: \x1b[35mno\x1b[0m\n",
           "failed: MemoryError: no");
}

static void what_a_dying_job_still_prints_changes_nothing(void **state) {
    (void)state;
    expect(UNCAUGHT "OSError: full\nwandb: loss 0.25\n\r 6%|#| 6/99 [00:02, loss=0.2]\n"
                    "Exception ignored in: <function f>\n" CAUGHT "TypeError: late\n"
                    "srun: error: n1: task 0: Exited with exit code 1\n" CANCEL " ***\n",
           "failed: OSError: full");
}

static void a_launcher_gives_way_to_the_cause(void **state) {
    (void)state;
    expect(UNCAUGHT "KeyError: 'x'\n" TORCHRUN("1"), "failed: KeyError: 'x', status 1");
    expect(STEP TORCHRUN("-9"), "killed: a worker of torchrun got signal 9, signal 9");
}

static void a_user_interrupts(void **state) {
    (void)state;
    expect("^C" UNCAUGHT "KeyboardInterrupt\n" CHAIN UNCAUGHT "OSError: closed\n",
           "interrupted: KeyboardInterrupt, signal 2");
    expect(CANCEL " ***\n" UNCAUGHT "RuntimeError: worker is gone\n",
           "interrupted: JOB 5 ON n1 CANCELLED AT 2026-01-02T03:04:05");
}

static void schedulers_and_signals_kill(void **state) {
    (void)state;
    expect("\r 5%|#| 5/99" CANCEL " DUE TO TIME LIMIT ***\n" STEP,
           "killed: JOB 5 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT");
    expect("Killed\nslurmstepd: error: Detected 1 oom_kill event in StepId=5.\n",
           "killed: slurmstepd: error: Detected 1 oom_kill event in StepId=5.");
    expect("=>> PBS: job killed: walltime 9 exceeded limit 8\n",
           "killed: =>> PBS: job killed: walltime 9 exceeded limit 8");
    expect("job.sh: line 4:  812 Killed     python a.py\n", "killed: Killed, signal 9");
    expect("Segmentation fault (core dumped)\n", "killed: Segmentation fault, signal 11");
}

static void what_training_survives_is_no_outcome(void **state) {
    (void)state;
    expect(UNCAUGHT "OSError: busy\n" STEP, "");
    expect(UNCAUGHT "OSError: busy\n{'loss': '2.07'}\n", "");
    expect(UNCAUGHT "OSError: busy\n12 train 3.25", "");
    expect(UNCAUGHT "OSError: busy\n\r 5%|#| 5/99 [\r 6%|#| 6/99 [", "");
    expect(UNCAUGHT "OSError: busy\nRetrying in 5 s\n", "");
    expect("Exception ignored in: <f>\n" CAUGHT "KeyError: 1\n" CHAIN CAUGHT "OSError: x\n", "");
    expect("Exception in thread Thread-1:\n" CAUGHT "EOFError\n", "");
    expect("WARNING:root:could not upload\n" CAUGHT "OSError: busy\n", "");
    expect(CANCEL " DUE TO PREEMPTION ***\n" STEP STEP STEP STEP, "");
    expect("ValueError: only a word\nKilled 3 zombies\njob.sh: line 9: 81 Killed  nvidia-smi\n",
           "");
}

static void a_half_written_traceback_is_none_yet(void **state) {
    const char *log = STEP UNCAUGHT "ValueError: bad\n";
    outcome found;
    (void)state;

    for (size_t size = 0; size < strlen(log); size++)
        assert_false(ending_find((span){(const uint8_t *)log, size}, &found));
    expect(CAUGHT "KeyError: 1\n" CHAIN UNCAUGHT, "");
}

int ending_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_last_traceback_is_a_failure),
        cmocka_unit_test(prefixes_and_colours_hide_nothing),
        cmocka_unit_test(what_a_dying_job_still_prints_changes_nothing),
        cmocka_unit_test(a_launcher_gives_way_to_the_cause),
        cmocka_unit_test(a_user_interrupts),
        cmocka_unit_test(schedulers_and_signals_kill),
        cmocka_unit_test(what_training_survives_is_no_outcome),
        cmocka_unit_test(a_half_written_traceback_is_none_yet),
    };
    return cmocka_run_group_tests_name("ending", tests, NULL, NULL);
}
