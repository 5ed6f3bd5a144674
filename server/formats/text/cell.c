#include "formats/text/cell.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "base/real.h"

enum { MAX_MARKED_BYTES = 64, GROUP_DIGITS = 3 };

static const char *const EMPTY_WORDS[] = {"NA", "N/A", "#N/A", "<NA>", "None", "null", "-", "--"};

/* What NumPy, PyTorch and TensorFlow print around a number. */
static const char *const WRAPPERS[] = {"tensor(",     "tf.Tensor(",  "array(",
                                       "Array(",      "np.float16(", "np.float32(",
                                       "np.float64(", "np.int32(",   "np.int64("};

/* Spreadsheets and typesetting put these in place of a minus and between thousands. */
static const char MINUS[] = "\u2212";
static const char *const SPACES[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};

static bool is_empty(span text) {
    for (size_t i = 0; i < COUNT_OF(EMPTY_WORDS) && text.size; i++) {
        const char *word = EMPTY_WORDS[i];
        if (tolower((uint8_t)word[0]) == tolower(text.data[0]) && strlen(word) == text.size &&
            strncasecmp(word, (const char *)text.data, text.size) == 0)
            return true;
    }
    return !text.size;
}

static bool ends_in(span text, char last) {
    return text.size && text.data[text.size - 1] == (uint8_t)last;
}

static span unwrap(span text) {
    for (size_t i = 0; i < COUNT_OF(WRAPPERS) && ends_in(text, ')'); i++) {
        if (!span_starts_with(text, span_of(WRAPPERS[i])))
            continue;

        text = span_after(text, strlen(WRAPPERS[i]));
        const uint8_t *comma = memchr(text.data, ',', text.size);
        text.size = comma ? (size_t)(comma - text.data) : text.size - 1;
        break;
    }
    if (ends_in(text, ']') && text.data[0] == '[' && !memchr(text.data, ',', text.size))
        text = (span){text.data + 1, text.size - 2};
    text.size -= ends_in(text, '%');
    return span_trim(text);
}

static size_t count_digits(span text) {
    size_t count = 0;

    while (count < text.size && isdigit(text.data[count]))
        count++;
    return count;
}

static size_t sign_size(span text) {
    if (span_starts_with(text, span_of(MINUS)))
        return strlen(MINUS);
    return text.size && (text.data[0] == '-' || text.data[0] == '+');
}

/* How many bytes at its start are digits in groups, as in 12,345,678. It is 0 with no such mark. */
static size_t grouped_size(span digits, const char *mark) {
    size_t first = count_digits(digits), size = first;
    if (!first || first > GROUP_DIGITS || digits.data[0] == '0')
        return 0;

    while (span_starts_with(span_after(digits, size), span_of(mark)) &&
           count_digits(span_after(digits, size + strlen(mark))) == GROUP_DIGITS)
        size += strlen(mark) + GROUP_DIGITS;
    return size > first ? size : 0;
}

/* Spells it as real_scan wants it, and reads that. */
static bool read_marked(span text, uint8_t point, double *real) {
    span digits = span_after(text, sign_size(text));
    size_t grouped = grouped_size(digits, point == '.' ? "," : "."), size = 0;
    uint8_t plain[MAX_MARKED_BYTES];
    if (text.size > sizeof plain)
        return false;

    for (size_t i = 0; i < COUNT_OF(SPACES) && !grouped; i++)
        grouped = grouped_size(digits, SPACES[i]);
    if (sign_size(text))
        plain[size++] = text.data[0] == '+' ? '+' : '-';
    for (size_t i = 0; i < digits.size; i++) {
        uint8_t byte = digits.data[i];
        if (i >= grouped || isdigit(byte))
            plain[size++] = byte == point ? '.' : byte == '.' ? '?' : byte;
    }
    return size && real_scan((span){plain, size}, real) == size;
}

cell_kind cell_read(span text, decimal_mark decimals, double *real) {
    double other;

    if (is_empty(text = span_trim(text)))
        return CELL_EMPTY;

    text = unwrap(text);
    bool has_comma = text.size && memchr(text.data, ',', text.size);
    if (decimals != DECIMAL_COMMA && !has_comma && text.size && real_scan(text, real) == text.size)
        return CELL_NUMBER;

    if (text.size && isalpha(text.data[0]))
        return real_scan(text, real) == text.size ? CELL_NUMBER : CELL_TEXT;

    bool by_point = read_marked(text, '.', real), by_comma = read_marked(text, ',', &other);
    if (by_point && by_comma && has_comma && decimals == DECIMAL_UNKNOWN)
        return CELL_AMBIGUOUS;
    if (by_comma && (decimals == DECIMAL_COMMA || (!by_point && decimals == DECIMAL_UNKNOWN)))
        *real = other;
    else if (!by_point)
        return CELL_TEXT;
    return CELL_NUMBER;
}

decimal_mark cell_decimal_mark(span text) {
    double ignored;

    text = unwrap(span_trim(text));
    if (!text.size || isalpha(text.data[0]) || count_digits(text) == text.size)
        return DECIMAL_UNKNOWN;

    bool by_point = read_marked(text, '.', &ignored), by_comma = read_marked(text, ',', &ignored);
    return by_point == by_comma ? DECIMAL_UNKNOWN : by_point ? DECIMAL_POINT : DECIMAL_COMMA;
}
