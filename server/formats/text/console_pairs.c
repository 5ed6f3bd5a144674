/* Finds the named numbers of a printed line, in one pass.
 *
 * Words with single spaces between them gather into a phrase. A number after the phrase makes it a
 * name. Anything else ends it, and its words are then stray: a label, a prefix or a sentence.
 */
#include "formats/text/console_facts.h"

#include "formats/text/date.h"

enum { MAX_NAME_WORDS = 7, MAX_UNMARKED_NAME_WORDS = 4, MAX_BRACKET_BYTES = 24 };
enum { MAX_BARE_EPOCH = 1000 }; /* a higher number in brackets is a process's id */
enum { MAX_DAY = 31 };

static const char WIDE_COLON[] = "\xef\xbc\x9a"; /* as Chinese and Japanese keyboards type it */

typedef struct {
    span text;
    word_kind kind;
} word;

typedef struct {
    line_facts *facts;
    span line, rest;
    word phrase[MAX_NAME_WORDS];
    size_t word_count;
    bool is_sentence; /* the phrase is the end of something that is no name */
    bool has_bare_count;
} line_reader;

static void stop(line_reader *reader) {
    reader->rest = span_after(reader->rest, reader->rest.size);
    reader->word_count = 0;
}

static void stop_at_message(line_reader *reader) {
    reader->facts->is_message = true;
    stop(reader);
}

static bool names_failure(span text) {
    return span_equal(text, span_of("ERROR")) || span_equal(text, span_of("error")) ||
           (text.size > strlen("Error") && lex_ends_with(text, "Error")) ||
           lex_ends_with(text, "Warning") || lex_ends_with(text, "Exception");
}

/* Ends the phrase, of which the first `count` words are stray. */
static void end_phrase_with(line_reader *reader, size_t count) {
    line_facts *facts = reader->facts;

    for (size_t i = 0; i < count; i++) {
        word_kind kind = reader->phrase[i].kind;
        if (word_split(kind)) {
            facts->label = word_split(kind);
            facts->named = SPLIT_NONE;
        } else if (names_failure(reader->phrase[i].text)) {
            stop_at_message(reader);
        } else {
            facts->stray_words += kind != WORD_BEGIN && kind != WORD_GLOBAL;
        }
    }
    reader->word_count = 0;
    reader->is_sentence = false;
}

static void end_phrase(line_reader *reader) {
    end_phrase_with(reader, reader->word_count);
}

static span first_words(const line_reader *reader, size_t count) {
    span first = reader->phrase[0].text, last = reader->phrase[count - 1].text;
    return (span){first.data, (size_t)(last.data - first.data) + last.size};
}

static word_kind kind_from_end(const line_reader *reader, size_t back) {
    return back < reader->word_count ? reader->phrase[reader->word_count - 1 - back].kind
                                     : WORD_PLAIN;
}

/* All so far was a logger's prefix, of which the time, the rank and a label still hold. */
static void end_prefix(line_reader *reader) {
    line_facts *facts = reader->facts;

    end_phrase(reader);
    if (facts->metrics || facts->epoch.is_given || facts->step_kind > WORD_BATCH)
        return;
    facts->pairs->count = facts->stray_words = facts->prose_words = facts->settings = 0;
    facts->step = (printed_count){0};
    facts->step_kind = WORD_PLAIN;
    facts->is_aligned = reader->has_bare_count = false;
}

static void add_count(line_reader *reader, word_kind kind, printed_count count) {
    line_facts *facts = reader->facts;

    /* Such as `[trainer:310]`. */
    if (!facts->metrics && facts->pairs->count == 1 && !facts->pairs->items[0].meaning.role &&
        !facts->pairs->items[0].value.decimals)
        facts->pairs->count = 0;

    /* A second report has run into the line. */
    if (!facts_add_count(facts, kind, count) && facts->metrics && kind != WORD_BATCH)
        stop(reader);
}

static word_kind kind_of_count(const line_reader *reader) {
    word_kind last = kind_from_end(reader, 0), before = kind_from_end(reader, 1);

    if (last == WORD_RANK)
        return reader->word_count == 1 && !reader->facts->metrics ? last : WORD_PLAIN;
    if (!word_counts_steps(last) && last != WORD_EPOCH)
        return WORD_PLAIN;
    if (before == WORD_GLOBAL && (last == WORD_STEP || last == WORD_STEPS))
        return WORD_GLOBAL_STEP;
    if (before == WORD_QUALIFIER || before == WORD_BEST ||
        (last == WORD_STEPS && reader->word_count > 1))
        return WORD_PLAIN;
    return last;
}

static bool take_count_of(word_kind kind, span *text, printed_count *count) {
    span rest = *text;
    printed_value value;
    bool is_bracketed = lex_mark(&rest, "[(");

    lex_marks(&rest, " #");
    if (!lex_count(&rest, count)) {
        if (kind != WORD_EPOCH || !lex_is_digit(lex_peek(rest, 0)) || !lex_value(&rest, &value) ||
            value.kind != VALUE_NUMBER || !value.decimals || !lex_is_digit(rest.data[-1]))
            return false;
        *count = (printed_count){.is_given = true, .at = value.real};
    }
    if (is_bracketed)
        lex_marks(&rest, " ])");
    *text = rest;
    return true;
}

/* In `loss at step 100: 0.5`, the count stands between a name and its value. */
static bool take_value_past_count(line_reader *reader) {
    span rest = reader->rest;
    printed_value value;
    if (reader->word_count < 3 || kind_from_end(reader, 1) != WORD_LINK || reader->is_sentence)
        return false;

    span name = first_words(reader, reader->word_count - 2);
    if (!lex_marks(&rest, " :=") || !lex_value(&rest, &value) || !value.decimals ||
        !facts_expect(reader->facts, name))
        return false;
    facts_add_pair(reader->facts, name, value);
    reader->rest = rest;
    return true;
}

static bool take_named_count(line_reader *reader) {
    word_kind kind = kind_of_count(reader);
    printed_count count;
    if (!kind || !take_count_of(kind, &reader->rest, &count))
        return false;

    end_phrase_with(reader, take_value_past_count(reader) ? 0 : reader->word_count - 1);
    if (!reader->facts->is_message)
        add_count(reader, kind, count);
    return true;
}

/* timm's `Train: 3 [ 50/1251`. */
static bool take_labelled_epoch(line_reader *reader) {
    printed_count count;
    span rest = reader->rest;
    if (!word_split(kind_from_end(reader, 0)) || !lex_count(&rest, &count) ||
        !span_starts_with(rest, span_of(" [")))
        return false;

    reader->rest = rest;
    end_phrase(reader);
    add_count(reader, WORD_EPOCH, count);
    return true;
}

static bool is_name(const line_reader *reader, bool is_marked) {
    return !reader->is_sentence && reader->phrase[0].kind != WORD_LINK &&
           kind_from_end(reader, 0) != WORD_LINK &&
           (is_marked || reader->word_count <= MAX_UNMARKED_NAME_WORDS);
}

static bool starts_list(span rest) {
    printed_value next;

    return lex_mark(&rest, " ") && lex_value(&rest, &next) && next.decimals &&
           (!rest.size || (lex_mark(&rest, " ") && lex_is_digit(lex_peek(rest, 0))));
}

/* Takes the number that the phrase names. `is_marked` says that `:` or `=` stood between them. */
static bool take_named(line_reader *reader, bool is_marked) {
    printed_value value;
    if (!reader->word_count)
        return false;
    if (take_named_count(reader) || take_labelled_epoch(reader))
        return true;

    /* `Loss [0.5]` is an array, but `Test [5]` is a count. */
    span rest = reader->rest;
    if (!lex_value(&rest, &value) || (!is_marked && reader->rest.data[0] == '[' && !value.decimals))
        return false;
    reader->rest = rest;

    /* With more numbers after it, as in `a,b 0.1 0.2`, it may be another name's. */
    if (!is_name(reader, is_marked) || starts_list(reader->rest)) {
        end_phrase(reader);
        return true;
    }
    facts_add_pair(reader->facts, first_words(reader, reader->word_count), value);
    end_phrase_with(reader, 0);
    return true;
}

/* Letters of any script count, but not the arrows, blocks and pictures that adorn a line. */
static size_t letter_size(span text) {
    uint8_t lead = lex_peek(text, 0), second = lex_peek(text, 1);
    size_t size = lead >= 0xe0 ? 3 : 2;

    if (lead < 0x80)
        return lex_is_letter(lead) || lead == '_';
    if (lead < 0xc3 || lead == 0xe2 || lead >= 0xef || (lead == 0xe3 && second == 0x80))
        return 0;
    for (size_t i = 1; i < size; i++) {
        if ((lex_peek(text, i) & 0xc0) != 0x80)
            return 0;
    }
    return size;
}

static span take_word(span *text) {
    span start = *text;

    for (size_t size = 1; size && text->size; *text = span_after(*text, size)) {
        span next = span_after(*text, 1);
        bool joins = lex_is_among(text->data[0], "/@.-'") &&
                     (letter_size(next) || lex_is_digit(lex_peek(next, 0)));
        size = joins || lex_is_digit(text->data[0]) ? 1 : letter_size(*text);
    }
    return lex_between(start, *text);
}

/* Takes a bracket that belongs to a name, as in `mAP50(B)` and `time (ms):`, and gives its inside.
 */
static span take_name_bracket(span *text) {
    span rest = *text;
    bool is_apart = lex_mark(&rest, " ");
    if (!lex_mark(&rest, "(") || !(letter_size(rest) || lex_peek(rest, 0) == '%'))
        return (span){0};

    size_t size = 0;
    while (size < MAX_BRACKET_BYTES && size < rest.size && !lex_is_among(rest.data[size], ":=,)"))
        size++;
    if (lex_peek(rest, size) != ')' || (is_apart && lex_peek(rest, size + 1) != ':'))
        return (span){0};
    *text = span_after(rest, size + 1);
    return (span){rest.data, size};
}

/* Such as `Epoch3` and `[rank0]`. */
static bool take_glued_count(line_reader *reader) {
    span rest = reader->rest;
    printed_count count;

    while (lex_is_letter(lex_peek(rest, 0)))
        rest = span_after(rest, 1);

    span head = lex_between(reader->rest, rest);
    if (!lex_count(&rest, &count) || lex_is_among(lex_peek(rest, 0), "-./"))
        return false;

    bool is_rank = lex_peek(rest, 0) == ']' &&
                   (span_equal(head, span_of("default")) || span_equal(head, span_of("GPU")));
    word_kind kind = is_rank ? WORD_RANK : word_kind_of(head);
    if (kind != WORD_RANK && kind != WORD_EPOCH && kind != WORD_STEP)
        return false;

    reader->rest = rest;
    end_phrase(reader);
    add_count(reader, kind, count);
    return true;
}

static bool is_source_file(span text) {
    return lex_ends_with(text, ".py") || lex_ends_with(text, ".cc") || lex_ends_with(text, ".cpp");
}

/* Such as `Adam(lr=0.1)`, which is code or a printed object. */
static bool opens_call(span text) {
    return lex_mark(&text, "(") && take_word(&text).size && lex_mark(&text, "=");
}

static void add_word(line_reader *reader, word added) {
    line_facts *facts = reader->facts;

    if (reader->word_count == MAX_NAME_WORDS) {
        end_phrase(reader);
        reader->is_sentence = true;
    }
    facts->prose_words += added.kind == WORD_PROSE || added.kind == WORD_IS;
    reader->is_sentence |= added.kind == WORD_PROSE || added.kind == WORD_IS;
    reader->phrase[reader->word_count++] = added;
}

/* `nan` is a word in `number of nan iterations`, and a value in `loss nan`. */
static bool take_spelled_value(line_reader *reader) {
    span rest = reader->rest;
    printed_value value;

    return reader->word_count && lex_value(&rest, &value) &&
           facts_expect(reader->facts, first_words(reader, reader->word_count)) &&
           take_named(reader, false);
}

static bool take_value_after_is(line_reader *reader) {
    if (!reader->facts->step.is_given && !reader->facts->epoch.is_given)
        return false;

    span before = reader->rest;
    lex_marks(&reader->rest, " :");
    if (take_named(reader, false))
        return true;
    reader->rest = before;
    return false;
}

static void read_word(line_reader *reader) {
    line_facts *facts = reader->facts;
    if (take_spelled_value(reader) || take_glued_count(reader))
        return;

    span start = reader->rest, text = take_word(&reader->rest);
    word_kind kind = word_kind_of(text);
    if (kind == WORD_LEVEL || is_source_file(text)) {
        lex_marks(&reader->rest, kind == WORD_LEVEL ? "" : ": ");
        if (kind != WORD_LEVEL && lex_digits(&reader->rest) && lex_peek(reader->rest, 0) == '/')
            stop(reader);
        end_prefix(reader);
        return;
    }

    if (kind == WORD_MESSAGE || (kind == WORD_BEST && !facts->metrics) ||
        opens_call(reader->rest)) {
        stop_at_message(reader);
        return;
    }
    if (kind == WORD_IS && take_value_after_is(reader))
        return;

    span inside = take_name_bracket(&reader->rest);
    data_split split = word_split(word_kind_of(inside));
    if (split && (kind == WORD_EPOCH || kind == WORD_STEP)) {
        facts->label = split;
        facts->may_end_loop = true;
    } else if (inside.size) {
        kind = WORD_PLAIN;
    }
    add_word(reader, (word){lex_between(start, reader->rest), kind});

    /* An abbreviation, as in `acc.: 0.9`. */
    if (lex_peek(reader->rest, 1) == ':')
        lex_mark(&reader->rest, ".");
}

static void read_separator(line_reader *reader) {
    bool is_equals = reader->rest.data[0] == '=';
    bool has_name = reader->word_count;

    if (!lex_text(&reader->rest, WIDE_COLON))
        reader->rest = span_after(reader->rest, 1);
    lex_blanks(&reader->rest);
    if (take_named(reader, true))
        return;

    /* A name with a text for its value. */
    span rest = reader->rest;
    lex_mark(&rest, "'\"");
    span text = take_word(&rest);
    bool is_constant = span_equal(text, span_of("True")) || span_equal(text, span_of("False")) ||
                       span_equal(text, span_of("None"));
    if (has_name && text.size && (is_equals || is_constant) && !word_split(word_kind_of(text))) {
        reader->facts->settings++;
        reader->rest = rest;
        end_phrase_with(reader, 0);
    }
    end_phrase(reader);
}

static void read_blanks(line_reader *reader) {
    bool is_tab = reader->rest.data[0] == '\t';
    if (lex_blanks(&reader->rest) == 1 && !is_tab)
        return;

    if (lex_is_among(lex_peek(reader->rest, 0), ":=")) {
        reader->facts->is_aligned = true;
    } else if (!letter_size(reader->rest)) {
        return;
    } else if (!take_spelled_value(reader)) {
        end_phrase(reader);
    }
}

/* Of two counts with no name, as in `[3/25][100/1583]`, the first is the epoch. */
static void add_bare_count(line_reader *reader, printed_count count) {
    line_facts *facts = reader->facts;

    if (reader->has_bare_count && facts->step_kind == WORD_BATCH && !facts->epoch.is_given &&
        !facts->metrics) {
        facts->epoch = facts->step;
        facts->step = count;
    } else {
        add_count(reader, WORD_BATCH, count);
    }
    reader->has_bare_count = true;
}

static bool starts_time_of_day(span text) {
    return lex_mark(&text, " ") && lex_digits(&text) == 2 && lex_mark(&text, ":") &&
           lex_digits(&text) == 2;
}

static bool take_bare_count(span *text, printed_count *count) {
    span rest = *text;
    if (!lex_count(&rest, count))
        return false;

    bool is_date = count->total <= MAX_DAY && starts_time_of_day(rest); /* `02/13 16:01:00` */
    if (count->total > 0 && (count->at > count->total || is_date))
        return false;
    *text = rest;
    return true;
}

/* `[100]`, `[1,  2000]` for an epoch and a batch, and mpirun's `[1,0]<stdout>`. */
static void read_leading_bracket(line_reader *reader, printed_count first) {
    printed_count second;
    span rest = reader->rest;

    if (lex_mark(&rest, "]") && lex_blanks(&rest)) {
        reader->facts->leading = first;
    } else if (lex_marks(&rest, ", ") && lex_count(&rest, &second) && lex_mark(&rest, "]")) {
        bool is_rank = lex_text(&rest, "<stdout>") || lex_text(&rest, "<stderr>");
        if (!is_rank)
            add_count(reader, WORD_EPOCH, first);
        add_count(reader, is_rank ? WORD_RANK : WORD_BATCH, second);
    } else {
        return;
    }
    reader->rest = rest;
}

static void read_bracket(line_reader *reader) {
    span start = reader->rest;
    printed_count count;
    if (take_named(reader, false))
        return;

    reader->rest = span_after(reader->rest, 1);
    end_phrase(reader);
    lex_blanks(&reader->rest);
    if (!take_bare_count(&reader->rest, &count))
        return;

    bool is_epoch = span_starts_with(reader->rest, span_of("][")) && count.at < MAX_BARE_EPOCH;
    if (count.total > 0 || is_epoch)
        add_bare_count(reader, count);
    else if (reader->line.data == start.data)
        read_leading_bracket(reader, count);
}

static bool take_date(line_reader *reader) {
    double time;
    size_t size = date_scan(reader->rest, &time);
    if (!size)
        return false;

    if (reader->facts->time == 0 && !reader->facts->metrics)
        reader->facts->time = time;
    reader->rest = span_after(reader->rest, size);
    end_phrase(reader);
    return true;
}

static bool take_unnamed_count(line_reader *reader) {
    span start = reader->rest, rest = start;
    printed_count count;
    if (!take_bare_count(&rest, &count))
        return false;

    reader->rest = rest;
    if (count.total > 0 && (!reader->facts->pairs->count || !rest.size)) {
        add_bare_count(reader, count);
    } else if (reader->line.data == start.data && lex_is_among(lex_peek(rest, 0), ": \t")) {
        reader->facts->leading = count;
        reader->facts->has_task_prefix = span_starts_with(rest, span_of(": "));
    }
    return true;
}

static void read_number(line_reader *reader) {
    printed_value ignored;
    span rest = reader->rest;
    printed_count count;

    if (take_date(reader))
        return;
    if (reader->word_count == 1 && word_split(reader->phrase[0].kind) &&
        take_bare_count(&rest, &count) && count.total > 0)
        end_phrase(reader);
    if (take_named(reader, false))
        return;

    end_phrase(reader);
    if (take_unnamed_count(reader) || !reader->rest.size)
        return;
    if (!lex_value(&reader->rest, &ignored))
        reader->rest = span_after(reader->rest, 1);

    /* A unit that stands apart, as in `80 ms |`. */
    rest = reader->rest;
    if (lex_mark(&rest, " ") && take_word(&rest).size &&
        (!rest.size || lex_is_among(rest.data[0], ",|)")))
        reader->rest = reader->facts->metrics ? rest : reader->rest;
}

static bool starts_number(span text) {
    lex_mark(&text, "+-");
    lex_mark(&text, ".");
    return lex_is_digit(lex_peek(text, 0));
}

static void read_mark(line_reader *reader) {
    uint8_t mark = reader->rest.data[0];
    if (lex_is_among(mark, "+-") && take_spelled_value(reader))
        return;

    end_phrase(reader);
    if (reader->rest.size && !facts_read_dict(reader->facts, &reader->rest))
        reader->rest = span_after(reader->rest, 1);
}

void facts_read_text(line_facts *facts, span text) {
    text = span_trim(text);

    line_reader reader = {.facts = facts, .line = text, .rest = text};
    while (reader.rest.size) {
        uint8_t byte = reader.rest.data[0];
        if (byte == ' ' || byte == '\t')
            read_blanks(&reader);
        else if (letter_size(reader.rest))
            read_word(&reader);
        else if (starts_number(reader.rest))
            read_number(&reader);
        else if (byte == ':' || byte == '=' || span_starts_with(reader.rest, span_of(WIDE_COLON)))
            read_separator(&reader);
        else if (byte == '[')
            read_bracket(&reader);
        else
            read_mark(&reader);
    }
    end_phrase(&reader);
}
