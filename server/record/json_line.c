#include "record/json_line.h"

#include <ctype.h>
#include <math.h>

#include "base/json_scan.h"
#include "base/list.h"
#include "base/number.h"
#include "base/real.h"
#include "base/text.h"

enum { SHOWN_BYTES = 24, MAX_NUMBER_BYTES = 63 };

/* The tree takes 80 bytes for each, out of the training's own memory. */
enum { MAX_ITEMS = 2000000 };

typedef struct {
    cJSON *root;
    LIST(cJSON *) open;
    buffer key, text, scratch;
    size_t later_items; /* those that are not the first of their object or array */
} tree;

/* Whether it is an integer of 2^53 or more, which a double may not hold. */
static bool is_long_integer(span word) {
    span digits = span_after(word, word.data[0] == '-'), limit = span_of("9007199254740992");

    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit(digits.data[i]))
            return false;
    }
    return digits.size == limit.size ? memcmp(digits.data, limit.data, limit.size) >= 0
                                     : digits.size > limit.size;
}

/* A hyperparameter such as NaN or a 64-bit seed is stored as it was written. */
static bool stays_text(span word) {
    return isalpha(word.data[word.size - 1]) || is_long_integer(word) ||
           word.size > MAX_NUMBER_BYTES;
}

static const char *clean_into(buffer *out, const json_token *token, buffer *scratch) {
    out->size = 0;
    text_append_clean(out, json_string(token, scratch));
    return buffer_text(out);
}

static cJSON *make_item(tree *made, const json_token *token) {
    if (token->kind == JSON_NUMBER && !stays_text(token->text))
        return cJSON_CreateNumber(token->number);

    switch (token->kind) {
    case JSON_OBJECT:
        return cJSON_CreateObject();
    case JSON_ARRAY:
        return cJSON_CreateArray();
    case JSON_NUMBER:
    case JSON_STRING:
        return cJSON_CreateString(clean_into(&made->text, token, &made->scratch));
    case JSON_NULL:
        return cJSON_CreateNull();
    default:
        return cJSON_CreateBool(token->kind == JSON_TRUE);
    }
}

/* Returns false if memory runs out. */
static bool add_item(tree *made, const json_token *token) {
    cJSON *parent = made->open.items ? made->open.items[made->open.count - 1] : NULL;
    cJSON *item = make_item(made, token);

    made->later_items += parent && parent->child;
    if (!parent) {
        made->root = item;
    } else if (!(cJSON_IsArray(parent)
                     ? cJSON_AddItemToArray(parent, item)
                     : cJSON_AddItemToObject(parent, buffer_text(&made->key), item))) {
        cJSON_Delete(item);
        return false;
    }
    if (!json_is_scalar(token->kind))
        *list_add(&made->open) = item;
    return item != NULL;
}

static void explain_failure(buffer *problem, json_kind failure, span rest) {
    if (failure == JSON_TOO_DEEP) {
        buffer_printf(problem, "it is nested over %d levels deep", JSON_MAX_DEPTH);
    } else if (failure == JSON_INCOMPLETE) {
        buffer_puts(problem, "the JSON is cut short; each object must be on one line");
    } else {
        buffer_puts(problem, "this is not JSON, near `");
        text_append_clean(problem,
                          (span){rest.data, rest.size < SHOWN_BYTES ? rest.size : SHOWN_BYTES});
        buffer_putc(problem, '`');
    }
}

static void build_tree(tree *made, span rest, buffer *problem) {
    json_scanner scanner = {0};

    do {
        json_token token = json_scan(&scanner, &rest);
        if (token.kind == JSON_INCOMPLETE && !scanner.depth)
            buffer_puts(problem, JSON_LINE_EXPECTED);
        else if (json_has_failed(token.kind))
            explain_failure(problem, token.kind, rest);
        else if (token.has_escapes && !text_is_utf8(json_string(&token, &made->scratch)))
            explain_failure(problem, JSON_WRONG, token.text);
        else if (token.kind == JSON_KEY)
            clean_into(&made->key, &token, &made->scratch);
        else if (token.kind == JSON_CLOSE)
            made->open.count--;
        else if (!add_item(made, &token))
            buffer_puts(problem, "there is not enough memory for it");
        else if (made->later_items == MAX_ITEMS)
            buffer_printf(problem, "it has over %d values; send large arrays with \"_npy\"",
                          MAX_ITEMS);
    } while (made->open.count && !problem->size);

    rest = json_skip_blanks(rest);
    if (rest.size && !problem->size)
        explain_failure(problem, JSON_WRONG, rest);
}

cJSON *json_line_parse(span line, buffer *problem) {
    tree made = {0};

    line = json_skip_line_start(line);
    if (!line.size)
        return NULL;

    if (memchr(line.data, '\0', line.size))
        buffer_puts(problem, "this is not text: it holds a NUL byte");
    else
        build_tree(&made, line, problem);
    if (problem->size)
        cJSON_Delete(made.root);

    list_free(&made.open);
    buffer_free(&made.key);
    buffer_free(&made.text);
    buffer_free(&made.scratch);
    return problem->size ? NULL : made.root;
}

bool json_line_real(const cJSON *item, double *real) {
    if (!cJSON_IsString(item)) {
        *real = cJSON_IsNumber(item) ? item->valuedouble : cJSON_IsTrue(item);
        return cJSON_IsNumber(item) || cJSON_IsBool(item);
    }

    /* A quoted number may have been padded to a width. */
    span text = json_skip_blanks(span_of(item->valuestring));
    size_t size = real_scan(text, real);
    return size && !json_skip_blanks(span_after(text, size)).size;
}

bool json_line_integer(const cJSON *item, int64_t *integer) {
    double real;

    if (cJSON_IsString(item) && number_parse_int(item->valuestring, integer))
        return true;
    if (cJSON_IsBool(item) || !json_line_real(item, &real) || real != floor(real) ||
        fabs(real) >= 0x1p63)
        return false;
    *integer = (int64_t)real;
    return true;
}
