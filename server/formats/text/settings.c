#include "formats/text/settings.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <yaml.h>

#include "base/memory.h"
#include "base/real.h"
#include "base/text.h"

/* libyaml's time grows with the square of the nesting, even of what is passed over. */
enum { MAX_SKIPPED_DEPTH = 64 };

enum { MAX_EXACT_DIGITS = 15, ESCAPE_BYTES = 6 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400, REPLACEMENT = 0xfffd };

/* Put after a text that has no last newline. A value that takes it in has no end of its own. */
static const char END_MARK[] = "\U0010fffd";

static const char *const STEMS[] = {
    "hparams",      "hyperparameters", "hyperparams", "hyp",
    "args",         "arguments",       "opt",         "opts",
    "options",      "config",          "cfg",         "params",
    "parameters",   "flags",           "train_args",  "training_args",
    "train_config", "training_config", "run_config",  "train_params"};
static const char *const EXTENSIONS[] = {"yaml", "yml", "json"};

/* Nobody asked for these files to be shown, and pages get shared. */
static const char *const CREDENTIALS[] = {"password",   "secret",     "api_key",      "apikey",
                                          "access_key", "secret_key", "access_token", "auth_token",
                                          "hub_token",  "hf_token",   "api_token",    "wandb_key"};

static const char *const NULLS[] = {"null", "none", "~"};

static bool is_word(span text, const char *word) {
    return text.data && text.size == strlen(word) &&
           strncasecmp((const char *)text.data, word, text.size) == 0;
}

static bool is_among(span text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_word(text, words[i]))
            return true;
    }
    return false;
}

bool settings_is_file(const char *file_name) {
    const char *dot = strrchr(file_name, '.');

    return dot && is_among(span_of(dot + 1), EXTENSIONS, COUNT_OF(EXTENSIONS)) &&
           is_among((span){(const uint8_t *)file_name, (size_t)(dot - file_name)}, STEMS,
                    COUNT_OF(STEMS));
}

/* Values */

/* An id such as 007, 12e45678 or one of twenty digits would not survive as a number. */
static bool read_number(span text, double *number) {
    span bare = span_after(text, text.size && (text.data[0] == '-' || text.data[0] == '+'));
    size_t digits = 0;

    if (is_word(bare, ".inf") || is_word(bare, ".nan")) {
        *number = is_word(bare, ".nan") ? NAN : text.data[0] == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (!text.size || real_scan(text, number) != text.size)
        return false;

    while (digits < bare.size && isdigit(bare.data[digits]))
        digits++;
    if (digits > 1 && bare.data[0] == '0')
        return false;
    if (digits == bare.size && digits > MAX_EXACT_DIGITS)
        return fabs(*number) < 0x1p53;
    return !digits || isfinite(*number);
}

static hparam as_text(span value) {
    return (hparam){.type = HPARAM_TEXT, .text = text_clean(value)};
}

static hparam as_spelled(span value) {
    double number;

    if (is_among(value, NULLS, COUNT_OF(NULLS)) && !span_equal(value, span_of("none")))
        return (hparam){.type = HPARAM_NULL};
    if (is_word(value, "true") || is_word(value, "false"))
        return (hparam){.type = HPARAM_BOOL, .number = is_word(value, "true")};
    if (read_number(value, &number))
        return (hparam){.type = HPARAM_NUMBER, .number = number};
    return as_text(value);
}

hparam settings_from_text(const char *name, span value) {
    hparam entry;

    while (value.size && isspace(value.data[value.size - 1]))
        value.size--;
    if (value.size > MAX_SETTING_VALUE_BYTES) {
        buffer start = {0};
        text_append_shortened(&start, value, MAX_SETTING_VALUE_BYTES);
        entry = (hparam){.type = HPARAM_TEXT, .text = buffer_take(&start)};
    } else {
        entry = as_spelled(value);
    }
    entry.name = text_clean(span_of(name));
    return entry;
}

/* The text, as libyaml takes it. It checks 16 KB ahead, so one bad byte would cost all of those. */

static void put_character(buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    buffer_putc(out, (char)(leads[more] | code >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static bool is_surrogate(uint32_t unit, uint32_t first) {
    return unit >= first && unit < first + SURROGATES;
}

static uint32_t join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + (high - HIGH_SURROGATE) * SURROGATES + (low - LOW_SURROGATE);
}

static void put_printable(buffer *out, uint32_t code) {
    bool is_control = code < ' ' ? !isspace((int)code) || code == '\v' || code == '\f'
                                 : code >= 0x7f && code < 0xa0;
    bool is_no_character = is_surrogate(code, HIGH_SURROGATE) ||
                           is_surrogate(code, LOW_SURROGATE) || code == 0xfffe || code == 0xffff;

    put_character(out, is_control || is_no_character ? REPLACEMENT : code);
}

static uint32_t unit_at(span text, size_t at, bool is_big_endian) {
    if (at + 1 >= text.size)
        return 0;
    return (uint32_t)text.data[at + !is_big_endian] << 8 | text.data[at + is_big_endian];
}

static void put_utf16(buffer *out, span text, bool is_big_endian) {
    uint32_t code;

    for (size_t at = 0; (code = unit_at(text, at, is_big_endian)); at += 2) {
        uint32_t next = unit_at(text, at + 2, is_big_endian);
        if (is_surrogate(code, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
            code = join_surrogates(code, next);
            at += 2;
        }
        put_printable(out, code);
    }
}

static void put_utf8(buffer *out, span text) {
    while (text.size && text.data[0]) {
        uint32_t code;
        size_t size = text_decode_character(text, &code);
        put_printable(out, size ? code : REPLACEMENT);
        text = span_after(text, size ? size : 1);
    }
}

/* It ends at a NUL, as a file does whose last blocks a crash left unwritten. */
static void put_decoded(buffer *out, span text) {
    if (span_starts_with(text, span_of("\xff\xfe")) || span_starts_with(text, span_of("\xfe\xff")))
        put_utf16(out, span_after(text, 2), text.data[0] == 0xfe);
    else if (text.size >= 2 && (!text.data[0] || !text.data[1]))
        put_utf16(out, text, !text.data[0]);
    else
        put_utf8(out, span_after(text, span_starts_with(text, span_of("\ufeff")) ? 3 : 0));
}

/* The number of a `\uXXXX` that the text starts with, or 0. */
static uint32_t escaped_unit(span text) {
    char digits[ESCAPE_BYTES - 1] = "";

    if (text.size < ESCAPE_BYTES || !span_starts_with(text, span_of("\\u")))
        return 0;
    memcpy(digits, text.data + 2, ESCAPE_BYTES - 2);
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Python's JSON spells an emoji as two surrogates, which YAML forbids. */
static void put_json(buffer *out, span text) {
    /* Or else the whole object might be a key, and libyaml would hold its events back. */
    buffer_puts(out, "--- ");

    while (text.size) {
        uint32_t high = escaped_unit(text);
        size_t size = text.data[0] == '\\' && text.size > 1 ? 2 : 1;

        if (is_surrogate(high, HIGH_SURROGATE) || is_surrogate(high, LOW_SURROGATE)) {
            uint32_t low = escaped_unit(span_after(text, ESCAPE_BYTES));
            bool is_pair = is_surrogate(high, HIGH_SURROGATE) && is_surrogate(low, LOW_SURROGATE);
            put_character(out, is_pair ? join_surrogates(high, low) : REPLACEMENT);
            size = is_pair ? 2 * ESCAPE_BYTES : ESCAPE_BYTES;
        } else {
            buffer_append(out, text.data, size);
        }
        text = span_after(text, size);
    }
}

static buffer prepare(span text) {
    buffer decoded = {0}, json = {0};

    put_decoded(&decoded, text);
    if (!decoded.size || decoded.data[decoded.size - 1] != '\n')
        buffer_puts(&decoded, END_MARK);

    size_t blanks = strspn(buffer_text(&decoded), " \t\r\n");
    if (decoded.data[blanks] != '{')
        return decoded;

    put_json(&json, span_after(buffer_span(&decoded), blanks));
    buffer_free(&decoded);
    return json;
}

/* The events */

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the latest */
    buffer name;        /* the keys that lead to it */
    hparam_list *into;
} reading;

/* False at an error, and at the end. */
static bool advance(reading *from) {
    yaml_event_delete(&from->event);
    return yaml_parser_parse(&from->parser, &from->event) && from->event.type != YAML_NO_EVENT;
}

static span scalar_of(const yaml_event_t *event) {
    return (span){event->data.scalar.value, event->data.scalar.length};
}

static bool has_tag(const yaml_event_t *event, const char *tag) {
    return event->data.scalar.tag && strcmp((const char *)event->data.scalar.tag, tag) == 0;
}

static bool starts_plain_mapping(const yaml_event_t *event) {
    if (event->type != YAML_MAPPING_START_EVENT)
        return false;

    const char *tag = (const char *)event->data.mapping_start.tag;
    return !tag || strcmp(tag, YAML_MAP_TAG) == 0;
}

/* Moves to the last event of the node that the latest one starts. */
static bool skip_node(reading *from) {
    int depth = 0;

    do {
        yaml_event_type_t type = from->event.type;
        depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    } while (depth > 0 && depth <= MAX_SKIPPED_DEPTH && advance(from));
    return depth == 0;
}

/* Between braces, a key that was cut off from its value looks like one with an empty value. */
static void take_scalar(reading *from, bool is_in_braces) {
    const yaml_event_t *event = &from->event;
    span value = scalar_of(event);
    bool is_typed = has_tag(event, YAML_INT_TAG) || has_tag(event, YAML_FLOAT_TAG) ||
                    has_tag(event, YAML_BOOL_TAG) || has_tag(event, YAML_NULL_TAG);
    span end_mark = {(const uint8_t *)END_MARK, sizeof END_MARK - 1};

    if (value.size > MAX_SETTING_VALUE_BYTES || span_find(value, end_mark) ||
        (event->data.scalar.tag && !is_typed && !has_tag(event, YAML_STR_TAG)))
        return;
    if (is_in_braces && !value.size && event->data.scalar.plain_implicit)
        return;

    hparam entry = {.type = HPARAM_NULL};
    if (!is_typed && !event->data.scalar.plain_implicit)
        entry = as_text(value);
    else if (value.size)
        entry = as_spelled(value);
    entry.name = text_clean(buffer_span(&from->name));
    hparams_set(from->into, entry);
}

static bool is_credential(span key) {
    for (size_t i = 0; i < COUNT_OF(CREDENTIALS); i++) {
        size_t size = strlen(CREDENTIALS[i]);
        if (key.size >= size && is_word(span_after(key, key.size - size), CREDENTIALS[i]))
            return true;
    }
    return false;
}

/* Adds the latest event to the name, if it is a key whose value is wanted. */
static bool take_key(reading *from) {
    if (from->event.type != YAML_SCALAR_EVENT)
        return false;

    span key = scalar_of(&from->event);
    if (!key.size || from->name.size + key.size >= MAX_SETTING_NAME_BYTES || is_word(key, "<<") ||
        is_credential(key))
        return false;

    if (from->name.size)
        buffer_putc(&from->name, '/');
    buffer_append(&from->name, key.data, key.size);
    return true;
}

typedef struct {
    size_t name_size;
    bool is_in_braces;
} level;

static level level_at(const reading *from) {
    return (level){from->name.size,
                   from->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE};
}

static void read_mapping(reading *from) {
    level levels[MAX_SETTING_DEPTH] = {level_at(from)};
    size_t depth = 0;

    while (from->into->count < MAX_HPARAMS_PER_FILE && advance(from)) {
        if (from->event.type == YAML_MAPPING_END_EVENT) {
            if (depth-- == 0)
                return;
            continue;
        }

        from->name.size = levels[depth].name_size;
        bool is_wanted = take_key(from);
        if (!skip_node(from) || !advance(from))
            return;

        if (is_wanted && from->event.type == YAML_SCALAR_EVENT)
            take_scalar(from, levels[depth].is_in_braces);
        else if (is_wanted && starts_plain_mapping(&from->event) && depth + 1 < MAX_SETTING_DEPTH)
            levels[++depth] = level_at(from);
        else if (!skip_node(from))
            return;
    }
}

static bool advance_to_root(reading *from) {
    while (advance(from)) {
        if (from->event.type != YAML_STREAM_START_EVENT &&
            from->event.type != YAML_DOCUMENT_START_EVENT)
            return true;
    }
    return false;
}

void settings_read(span text, hparam_list *into) {
    reading from = {.into = into};

    if (!yaml_parser_initialize(&from.parser))
        return;

    buffer prepared = prepare(text);
    yaml_parser_set_input_string(&from.parser, (const uint8_t *)prepared.data, prepared.size);
    if (advance_to_root(&from) && starts_plain_mapping(&from.event))
        read_mapping(&from);

    yaml_event_delete(&from.event);
    yaml_parser_delete(&from.parser);
    buffer_free(&from.name);
    buffer_free(&prepared);
}
