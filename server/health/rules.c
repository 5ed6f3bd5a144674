#include "health/rules.h"

static const struct {
    const char *name;
    rule *apply;
} RULES[FINDING_KIND_COUNT] = {
    [FINDING_NONFINITE] = {"nonfinite", rule_nonfinite},
    [FINDING_EXPLODING] = {"exploding", rule_exploding},
    [FINDING_DAMAGED] = {"damaged", rule_damaged},
};

void rules_apply(const subject *judged, finding_list *findings) {
    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        size_t first = findings->count;

        RULES[kind].apply(judged, findings);
        for (size_t i = first; i < findings->count; i++)
            findings->items[i].kind = kind;
    }
}

const char *finding_kind_name(finding_kind kind) {
    return RULES[kind].name;
}
