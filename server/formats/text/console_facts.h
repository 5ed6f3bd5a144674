/* What one printed line says, and whether that is a report of a training's progress. */
#ifndef FORMATS_TEXT_CONSOLE_FACTS_H
#define FORMATS_TEXT_CONSOLE_FACTS_H

#include "formats/text/console_lex.h"
#include "formats/text/console_words.h"
#include "formats/text/rows.h"

enum { MAX_LINE_PAIRS = 512, MAX_PAIR_NAME_BYTES = 128 };

typedef struct {
    char name[MAX_PAIR_NAME_BYTES];
    printed_value value;
    tag_meaning meaning;
    column *known; /* if an earlier row had the name */
    bool is_metric;
    data_split section; /* what the line says of it, apart from its name */
} printed_pair;

typedef LIST(printed_pair) printed_pairs;

typedef struct {
    const map *columns;   /* borrowed: those of earlier rows */
    printed_pairs *pairs; /* borrowed */

    double time;
    printed_count step, epoch, rank;
    word_kind step_kind;
    printed_count leading; /* a bare number at the start: a step, or under srun a rank */
    bool has_task_prefix;  /* that number has `: ` after it */
    data_split label;      /* from the last word such as `Test:` that is part of no name */
    data_split named;      /* from the last name that begins with such a word */

    size_t metrics, stray_words, prose_words, settings;
    bool is_message, is_garbled, is_aligned;
    bool may_end_loop; /* `Epoch(val) [1][50/50]`, which has the results of the whole loop */
} line_facts;

/* A count that a word of that kind names. Returns false if the line has had one of that kind. */
bool facts_add_count(line_facts *facts, word_kind kind, printed_count count);

/* Returns false if the line is full. */
bool facts_add_pair(line_facts *facts, span name, printed_value value);

/* Whether an earlier row had the name, or it is that of a metric or of a gradient's size. */
bool facts_expect(const line_facts *facts, span name);

/* Whether its first metric has a running mean beside it, as in `loss: 2.1 (2.3)`. */
bool facts_have_running_mean(const line_facts *facts);

bool facts_are_progress(const line_facts *facts);

/* Whether the line only announces an epoch, as `Epoch 3/10` does. */
bool facts_are_heading(const line_facts *facts);

/* Adds what the text says: its pairs, counts, labels and dicts. See console_pairs.c. */
void facts_read_text(line_facts *facts, span text);

/* Takes a Python dict or a JSON object, if the text starts with one. See console_dicts.c. */
bool facts_read_dict(line_facts *facts, span *text);

#endif
