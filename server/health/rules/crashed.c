/* The job died. Its logs may look healthy to the last point, so this is told apart from them. */
#include "base/memory.h"
#include "base/text.h"
#include "health/evidence.h"
#include "health/machine_evidence.h"
#include "health/rules.h"

enum { MAX_BAD_BEFORE = 3, MAX_SIGNS = 4 };

typedef struct {
    const char *signs[MAX_SIGNS]; /* the message has one of them, in any case */
    const char *advice;
    bool is_numeric; /* values went bad, so what the logs show of that is evidence */
} death;

/* The first that fits counts. */
static const death DEATHS[] = {
    {{"Nan in summary histogram", "Infinity in summary histogram"},
     "The tensor that it names is only the first that was checked, and seldom the cause. You could "
     "look at what went bad before it, and try a lower learning rate or gradient clipping.",
     true},
    {{"Trace already enabled"},
     "Two things trace at once, such as a TensorBoard callback and tf.summary.trace_on. You could "
     "remove one, or give the callback profile_batch=0 and write_graph=False.",
     false},
    {{"CUDA out of memory", "CUDA error: out of memory", "CUDA_ERROR_OUT_OF_MEMORY",
      "OOM when allocating"},
     "You could try a smaller batch with gradient accumulation, mixed precision or activation "
     "checkpointing, and look for another process on the GPU.",
     false},
    {{"DUE TO TIME LIMIT", "job killed: walltime", "TERM_RUNLIMIT"},
     "You could resume from the last checkpoint, and ask the scheduler for more time.",
     false},
    {{"oom-kill", "oom_kill", "out of memory", "memory limit"},
     "You could ask for more memory, use fewer workers to load data, or look for something that "
     "grows with every step.",
     false},
};

static const death *death_of(const char *message) {
    for (size_t i = 0; i < COUNT_OF(DEATHS); i++) {
        for (size_t s = 0; s < MAX_SIGNS && DEATHS[i].signs[s]; s++) {
            if (text_find_ignoring_case(message, DEATHS[i].signs[s]))
                return &DEATHS[i];
        }
    }
    return NULL;
}

static char *describe(const outcome *ending) {
    if (ending->message)
        return must_strdup(ending->message);
    if (ending->signal)
        return must_format("the job was killed by signal %d", ending->signal);
    if (ending->has_exit_code)
        return must_format("the job exited with status %d", ending->exit_code);
    return must_strdup(ending->kind == OUTCOME_KILLED ? "the job was killed" : "the job failed");
}

/* The earlier rules' findings are in time order. If there are none, the job died before a bad value
 * reached the disk, and all that is left is what moved before the last step.
 */
static void gather(trial *judged, finding *crash, const finding_list *findings) {
    for (size_t i = 0; i < findings->count && crash->before.count < MAX_BAD_BEFORE; i++) {
        const finding *each = &findings->items[i];
        if (each->tag && each->about)
            evidence_add(judged, crash, each->about, (moment){each->step, each->time},
                         must_format("%s was bad already: %.*s", each->tag->text,
                                     (int)each->brief_size, each->message));
    }

    crash->about = judged->loss;
    if (!crash->before.count && crash->about)
        evidence_gather(judged, crash, findings);
}

void rule_crashed(trial *judged, finding_list *findings) {
    for (size_t run_index = 0; run_index < judged->runs->count; run_index++) {
        const run_view *owner = &judged->runs->items[run_index];
        if (!outcome_is_crash(&owner->outcome) || trial_is_outdated(judged, run_index))
            continue;

        finding crash = {.kind = FINDING_CRASHED,
                         .step = owner->last_step,
                         .time = time_is_known(owner->outcome.time) ? owner->outcome.time : NAN,
                         .message = describe(&owner->outcome),
                         .run_index = run_index};
        const death *known = death_of(crash.message);

        crash.brief_size = strlen(crash.message);
        crash.advice = known ? known->advice : NULL;
        if (known && known->is_numeric)
            gather(judged, &crash, findings);
        machine_evidence_for_crash(judged, &crash, &owner->outcome);
        *list_add(findings) = crash;
    }
}
