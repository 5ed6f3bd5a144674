#include "health/rules.h"

#include "base/memory.h"
#include "health/evidence.h"
#include "health/shortlist.h"

enum {
    BROKEN = FINDING_BIT(FINDING_NONFINITE),
    ANY_ERROR = BROKEN | FINDING_BIT(FINDING_BLOWUP),
    STARVED = FINDING_BIT(NOTE_DEAD) | FINDING_BIT(NOTE_VANISHING),
    ZERO = FINDING_BIT(NOTE_ZERO_LOSS),
};

typedef struct {
    const char *name;
    rule *apply;
    const char *advice;
    const char *reward_advice; /* in its place, if there is one and the series is a reward */
    unsigned symptom_of;       /* it is not applied after an error or a note of these kinds */
    bool is_note;
    bool has_onset; /* its step is where something began, so what came before is evidence */
} rule_row;

static const rule_row RULES[FINDING_KIND_COUNT] = {
    [FINDING_NONFINITE] = {"nonfinite", rule_nonfinite, .has_onset = true,
                           .advice = "You could go back to a checkpoint from before this step, and "
                                     "try a lower learning rate or gradient clipping."},
    [FINDING_BLOWUP] = {"blowup", rule_blowup, .symptom_of = BROKEN, .has_onset = true,
                        .advice =
                            "You could go back to a checkpoint from before this step, and try "
                            "a lower learning rate, or check the data from there on."},
    [FINDING_EXPLODING] = {"exploding", rule_exploding, .is_note = false},
    [FINDING_DAMAGED] = {"damaged", rule_damaged, .is_note = false},
    [FINDING_CRASHED] = {"crashed", rule_crashed, .is_note = false},
    [NOTE_DEAD] = {"dead", rule_dead, .is_note = true, .symptom_of = BROKEN, .has_onset = true,
                   .advice = "You could try a lower learning rate, another initialisation, or a "
                             "leaky activation in this layer."},
    [NOTE_VANISHING] = {"vanishing", rule_vanishing, .is_note = true,
                        .symptom_of = ANY_ERROR | STARVED,
                        .advice = "You could try residual connections, normalisation, or an "
                                  "activation that does not saturate."},
    [NOTE_FROZEN] = {"frozen", rule_frozen, .is_note = true, .symptom_of = ANY_ERROR | STARVED,
                     .advice = "If that is not intended, you could check that the optimizer has "
                               "these weights, and that they require gradients."},
    [NOTE_ZERO_LOSS] = {"zero_loss", rule_zero_loss, .is_note = true, .symptom_of = ANY_ERROR,
                        .has_onset = true,
                        .advice = "You could look for a NaN that is logged as 0 (in Hugging Face, "
                                  "set logging_nan_inf_filter=False), or for labels that are all "
                                  "masked."},
    [NOTE_NOT_LEARNING] = {"not_learning", rule_not_learning, .is_note = true,
                           .symptom_of = ANY_ERROR | ZERO,
                           .advice = "You could try to overfit one batch. If that fails, check the "
                                     "learning rate, the labels and the optimizer's step.",
                           .reward_advice =
                               "You could check that the reward ever changes, and try "
                               "more exploration, another learning rate, or more steps."},
    [NOTE_COLLAPSE] = {"collapse", rule_collapse, .is_note = true, .symptom_of = ANY_ERROR | ZERO,
                       .has_onset = true,
                       .advice = "You could go back to a checkpoint from before this step, and try "
                                 "smaller updates."},
    [NOTE_OVERFIT] = {"overfit", rule_overfit, .is_note = true, .symptom_of = ANY_ERROR | ZERO,
                      .advice = "You could keep the checkpoint of this step, and try early "
                                "stopping, more data or more regularisation."},
    [NOTE_SPIKE] = {"spike", rule_spike, .is_note = true, .symptom_of = ANY_ERROR,
                    .has_onset = true,
                    .advice = "You could look at the batches near this step, and try gradient "
                              "clipping."},
    [NOTE_SLOWDOWN] = {"slowdown", rule_slowdown, .is_note = true, .has_onset = true,
                       .advice = "You could look for another job on the machine, throttling, or "
                                 "data that loads more slowly."},
};

/* A warning about a value is no cause of anything. */
static bool is_cause(const finding *found) {
    return found->is_error || RULES[found->kind].is_note;
}

static const char *advice_on(const finding *found) {
    const rule_row *row = &RULES[found->kind];
    bool is_reward = found->role == ROLE_SCORE && found->about && found->about->meaning.is_game;

    return is_reward && row->reward_advice ? row->reward_advice : row->advice;
}

/* The earliest error leads, or else the first note. The other notes follow from it or stand alone.
 */
static void tell_story(trial *judged, finding_list *findings) {
    finding *first_error = NULL;
    const finding *starved = NULL;

    for (size_t i = 0; i < findings->count; i++) {
        finding *each = &findings->items[i];
        if (each->is_error && !first_error)
            first_error = each;
        if (each != first_error && !RULES[each->kind].is_note)
            continue;

        if (each->kind == NOTE_NOT_LEARNING && starved) {
            evidence_add(judged, each, starved->about, (moment){starved->step, starved->time},
                         must_strdup(starved->message));
            continue;
        }
        each->advice = advice_on(each);
        if (RULES[each->kind].has_onset)
            evidence_gather(judged, each, findings);
        starved = FINDING_BIT(each->kind) & STARVED ? each : starved;
    }
}

finding_list rules_apply(trial *judged) {
    finding_list findings = {0};
    unsigned causes = 0;

    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        size_t first = findings.count;
        if (RULES[kind].symptom_of & causes)
            continue;

        bool may_recall = judged->earlier && FINDING_BIT(kind) & LAYER_RULES;
        if (!may_recall || !shortlist_recall_layers(judged, kind, &findings))
            RULES[kind].apply(judged, &findings);
        judged->applied |= FINDING_BIT(kind);
        for (size_t i = first; i < findings.count; i++) {
            findings.items[i].kind = kind;
            causes |= is_cause(&findings.items[i]) ? FINDING_BIT(kind) : 0;
        }
        if (!RULES[kind].is_note)
            findings_sort_by_time(&findings);
    }
    tell_story(judged, &findings);
    return findings;
}

const char *finding_kind_name(finding_kind kind) {
    return RULES[kind].name;
}

bool finding_kind_is_note(finding_kind kind) {
    return RULES[kind].is_note;
}
