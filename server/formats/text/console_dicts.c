/* Python dicts and JSON objects within a printed line. */
#include "formats/text/console_facts.h"

enum { MAX_DEPTH = 8 };

typedef struct {
    line_facts *facts;
    span rest;
    uint8_t path[MAX_PAIR_NAME_BYTES];
    size_t starts[MAX_DEPTH]; /* where the keys of each open dict go in the path */
    size_t depth;
} dict_reader;

static bool take_string(span *text, span *content) {
    uint8_t quote = lex_peek(*text, 0);
    if (quote != '\'' && quote != '"')
        return false;

    for (size_t i = 1; i < text->size; i += text->data[i] == '\\' ? 2 : 1) {
        if (text->data[i] == quote) {
            *content = (span){text->data + 1, i - 1};
            *text = span_after(*text, i + 1);
            return true;
        }
    }
    return false;
}

/* Goes to the comma or brace that ends a value of any kind. */
static void skip_value(span *text) {
    span ignored;

    for (size_t depth = 0; text->size;) {
        uint8_t byte = text->data[0];
        if (!depth && (byte == ',' || byte == '}'))
            return;
        if (byte == '\'' || byte == '"') {
            *text = take_string(text, &ignored) ? *text : span_after(*text, text->size);
            continue;
        }
        depth += lex_is_among(byte, "([{");
        depth -= depth && lex_is_among(byte, ")]}");
        *text = span_after(*text, 1);
    }
}

static word_kind kind_of_key(span key) {
    if (!lex_text(&key, "train/"))
        lex_text(&key, "trainer/");
    return word_kind_of(key);
}

static void add_entry(line_facts *facts, span key, span text) {
    word_kind kind = kind_of_key(key);
    printed_count count = {.is_given = true};
    printed_value value = {0};
    span counted = text, valued = text;
    bool is_count = lex_count(&counted, &count) && !counted.size;
    bool is_value = lex_value(&valued, &value) && !valued.size;

    if (kind == WORD_EPOCH && is_value && value.kind == VALUE_NUMBER) {
        facts_add_count(facts, kind, (printed_count){.is_given = true, .at = value.real});
    } else if (is_count && (word_counts_steps(kind) || kind == WORD_EPOCH || kind == WORD_RANK)) {
        facts_add_count(facts, kind, count);
    } else if (is_value) {
        facts_add_pair(facts, key, value);
    } else if (word_split(word_kind_of(text)) && !facts->metrics) {
        facts->label = word_split(word_kind_of(text));
    } else {
        facts->settings += !lex_is_among(lex_peek(text, 0), "0123456789[");
    }
}

static bool take_entry(dict_reader *reader) {
    size_t start = reader->starts[reader->depth - 1];
    span key, text;
    if (!take_string(&reader->rest, &key))
        return false;

    lex_blanks(&reader->rest);
    if (!lex_mark(&reader->rest, ":"))
        return false;
    lex_blanks(&reader->rest);

    key = span_trim(key);
    size_t size = start + key.size;
    if (size + 1 >= sizeof reader->path) {
        skip_value(&reader->rest);
        return true;
    }
    memcpy(reader->path + start, key.data, key.size);

    bool has_keys = lex_is_among(lex_peek(reader->rest, 1), "'\"");
    if (has_keys && reader->depth < MAX_DEPTH && lex_mark(&reader->rest, "{")) {
        reader->path[size] = '/';
        reader->starts[reader->depth++] = size + 1;
        return true;
    }

    span before = reader->rest;
    if (!take_string(&reader->rest, &text)) {
        skip_value(&reader->rest);
        text = lex_between(before, reader->rest);
    }
    if (reader->rest.size) /* or else the value may be cut short */
        add_entry(reader->facts, (span){reader->path, size}, span_trim(text));
    return true;
}

bool facts_read_dict(line_facts *facts, span *text) {
    dict_reader reader = {.facts = facts, .rest = *text, .depth = 1};
    if (!lex_mark(&reader.rest, "{"))
        return false;

    lex_blanks(&reader.rest);
    if (!lex_is_among(lex_peek(reader.rest, 0), "'\""))
        return false;

    while (reader.depth) {
        lex_marks(&reader.rest, ", \t");
        if (lex_mark(&reader.rest, "}"))
            reader.depth--;
        else if (!take_entry(&reader))
            break;
    }

    /* What follows a broken dict is not to be trusted either. */
    *text = reader.depth ? span_after(*text, text->size) : reader.rest;
    return true;
}
