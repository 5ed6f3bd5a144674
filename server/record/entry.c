#include "record/entry.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/tfevents/hparams.h"
#include "record/json_line.h"
#include "record/png.h"

enum { SHOWN_BYTES = 40, MAX_SUMMARY_MEGABYTES = 64 };

/* The keys that name no scalar. */
typedef enum {
    K_STEP,
    K_TIME,
    K_FOLDER,
    K_START,
    K_SYNC,
    K_HPARAMS,
    K_SCALAR,
    K_TEXT,
    K_HISTOGRAM,
    K_IMAGE,
    K_VALUE,
    K_VALUES,
    K_NPY,
    K_PNG,
    K_SUMMARY,
    KEY_COUNT
} key;

static const char *const KEY_NAMES[KEY_COUNT] = {
    "step",       "_time",  "_folder", "_start",  "_sync", "_hparams", "_scalar", "_text",
    "_histogram", "_image", "_value",  "_values", "_npy",  "_png",     "_summary"};

typedef struct {
    entry *parsed;
    const cJSON *reserved[KEY_COUNT];
    attachment bytes;
    buffer *problem;
} reading;

/* Always returns false. */
static bool refuse(reading *line, const char *name, const char *expected, const cJSON *found) {
    char *shown = cJSON_PrintUnformatted(found);
    size_t size = shown ? strnlen(shown, SHOWN_BYTES) : 0;

    buffer_printf(line->problem, "\"%s\" must be %s, not ", name, expected);
    text_append_clean(line->problem, (span){(uint8_t *)shown, size});
    buffer_puts(line->problem, shown && shown[size] ? "…" : "");
    cJSON_free(shown);
    return false;
}

/* TensorBoard needs float32, but a large finite value must not turn into an infinity. */
static number stored_form(double real) {
    bool overflows = isfinite(real) && isinf((float)real);
    return overflows ? number_from_double(real) : number_from_float((float)real);
}

static bool add_scalar(reading *line, const char *tag, const cJSON *item) {
    double real;

    if (cJSON_IsNull(item))
        return true;
    if (!*tag || hparams_owns_tag(span_of(tag))) {
        buffer_printf(line->problem, "\"%s\" cannot be a tag", tag);
        return false;
    }
    if (!json_line_real(item, &real))
        return refuse(line, tag, "a number", item);

    *list_add(&line->parsed->scalars) = (entry_scalar){must_strdup(tag), stored_form(real)};
    return true;
}

/* A line may carry a word or a date beside its numbers. */
static bool add_unless_text(reading *line, const char *tag, const cJSON *item) {
    double ignored;

    if (!cJSON_IsString(item) || json_line_real(item, &ignored))
        return add_scalar(line, tag, item);
    *list_add(&line->parsed->unlogged_keys) = must_strdup(tag);
    return true;
}

/* Lists and the like become their JSON text, as TensorBoard has no other type for them. */
static bool add_hparam(reading *line, const char *name, const cJSON *item) {
    hparam made = {.name = must_strdup(name), .type = HPARAM_TEXT};

    if (cJSON_IsNumber(item) || cJSON_IsBool(item)) {
        made.type = cJSON_IsBool(item) ? HPARAM_BOOL : HPARAM_NUMBER;
        json_line_real(item, &made.number);
    } else {
        char *printed = cJSON_IsString(item) ? NULL : cJSON_PrintUnformatted(item);
        made.text = must_strdup(cJSON_IsString(item) ? item->valuestring : printed ? printed : "");
        cJSON_free(printed);
    }
    hparams_set(&line->parsed->hparams, made);
    return true;
}

typedef struct {
    const cJSON *next;
    size_t name_size; /* of the path to it */
} level;

/* Visits the leaves of nested objects in order, under names such as "val/acc". */
static bool flatten(reading *line, const cJSON *member,
                    bool (*visit)(reading *, const char *, const cJSON *)) {
    LIST(level) levels = {0};
    buffer name = {0};
    bool is_fine = true;

    while (member && is_fine) {
        buffer_puts(&name, member->string);
        if (cJSON_IsObject(member)) {
            buffer_putc(&name, '/');
            *list_add(&levels) = (level){member->child, name.size};
        } else {
            is_fine = visit(line, buffer_text(&name), member);
        }

        while (levels.count && !levels.items[levels.count - 1].next)
            levels.count--;
        level *top = levels.count ? &levels.items[levels.count - 1] : NULL;
        member = top ? top->next : NULL;
        if (member) {
            top->next = member->next;
            name.size = top->name_size;
        }
    }
    list_free(&levels);
    buffer_free(&name);
    return is_fine;
}

static key key_named(const char *name) {
    key found = 0;

    while (found < KEY_COUNT && strcmp(KEY_NAMES[found], name) != 0)
        found++;
    return found;
}

/* Comes first, so that the bytes can be passed over whatever else is wrong. */
static bool find_attachment(reading *line, const cJSON *object) {
    const cJSON *member;
    int64_t size;

    cJSON_ArrayForEach(member, object) {
        key which = key_named(member->string);
        if (which < KEY_COUNT && !cJSON_IsNull(member))
            line->reserved[which] = member;
    }

    member = line->reserved[K_NPY] ? line->reserved[K_NPY] : line->reserved[K_PNG];
    member = member ? member : line->reserved[K_SUMMARY];
    if (member && (!json_line_integer(member, &size) || size < 0))
        return refuse(line, member->string, "a number of bytes", member);
    line->bytes.left = member ? (uint64_t)size : 0;
    return true;
}

static bool read_scalars(reading *line, const cJSON *object) {
    const cJSON *member;

    cJSON_ArrayForEach(member, object) {
        if (key_named(member->string) < KEY_COUNT)
            continue;
        if (member->string[0] == '_') {
            buffer_printf(line->problem,
                          "keys that start with _ are reserved, and \"%s\" is none "
                          "that tailboard knows; log such a tag with \"_scalar\"",
                          member->string);
            return false;
        }
        if (!flatten(line, member, add_unless_text))
            return false;
    }
    return true;
}

static bool read_flag(reading *line, key which, bool *flag) {
    const cJSON *item = line->reserved[which];

    *flag = cJSON_IsTrue(item);
    return !item || cJSON_IsBool(item) || refuse(line, KEY_NAMES[which], "true or false", item);
}

static bool read_settings(reading *line) {
    const cJSON *step = line->reserved[K_STEP], *time = line->reserved[K_TIME];
    const cJSON *hparams = line->reserved[K_HPARAMS], *member;
    const cJSON *folder = line->reserved[K_FOLDER];
    entry *parsed = line->parsed;

    parsed->has_step = step != NULL;
    parsed->has_time = time != NULL;
    parsed->has_hparams = hparams != NULL;
    if (step && !json_line_integer(step, &parsed->step))
        return refuse(line, "step", "a whole number", step);
    if (time &&
        (cJSON_IsBool(time) || !json_line_real(time, &parsed->time) || !isfinite(parsed->time)))
        return refuse(line, "_time", "a number of seconds since 1970", time);
    if (hparams && !cJSON_IsObject(hparams))
        return refuse(line, "_hparams", "an object", hparams);
    if (folder && !cJSON_IsString(folder))
        return refuse(line, "_folder", "a string", folder);

    parsed->subfolder = folder ? must_strdup(folder->valuestring) : NULL;
    cJSON_ArrayForEach(member, hparams) {
        flatten(line, member, add_hparam);
    }
    return read_flag(line, K_START, &parsed->is_start) &&
           read_flag(line, K_SYNC, &parsed->wants_sync);
}

/* Takes nested lists too, as a matrix prints, and a lone number, as R prints a vector of one. */
static bool bin_values(reading *line, const cJSON *values) {
    LIST(const cJSON *) rests = {0};
    double piece[NPY_PIECE];
    size_t count = 0;
    const cJSON *item = cJSON_IsArray(values) ? values->child : values;

    while (item || rests.count) {
        if (!item) {
            item = rests.items[--rests.count];
        } else if (cJSON_IsArray(item)) {
            *list_add(&rests) = item->next;
            item = item->child;
        } else if (json_line_real(item, &piece[count])) {
            if (++count == NPY_PIECE) {
                binner_add_doubles(&line->parsed->bins, piece, count);
                count = 0;
            }
            item = item == values ? NULL : item->next;
        } else {
            break;
        }
    }
    binner_add_doubles(&line->parsed->bins, piece, count);
    list_free(&rests);
    return !item || refuse(line, "_values", "all numbers", item);
}

static bool read_histogram(reading *line) {
    npy_array array;

    binner_start(&line->parsed->bins);
    if (line->reserved[K_VALUES])
        return bin_values(line, line->reserved[K_VALUES]);
    if (!npy_open(&array, &line->bytes, line->problem))
        return false;
    npy_bin(&array, &line->bytes, &line->parsed->bins);
    return true;
}

/* The one key from `first` to `last` that the line has: KEY_COUNT if none, and K_STEP if several.
 */
static key only_key(const reading *line, key first, key last) {
    key found = KEY_COUNT;

    for (key each = first; each <= last; each++) {
        if (line->reserved[each])
            found = found == KEY_COUNT ? each : K_STEP;
    }
    return found;
}

static bool go_together(key subject, key contents) {
    if (subject == K_SCALAR || subject == K_TEXT)
        return contents == K_VALUE;
    if (subject == K_HISTOGRAM)
        return contents == K_VALUES || contents == K_NPY;
    return subject == K_IMAGE && (contents == K_NPY || contents == K_PNG);
}

static bool read_summary(reading *line) {
    entry *parsed = line->parsed;
    buffer packed = {0};

    if (line->bytes.left > (uint64_t)MAX_SUMMARY_MEGABYTES << 20) {
        buffer_printf(line->problem, "the summary is over %d MB", MAX_SUMMARY_MEGABYTES);
        return false;
    }
    if (attachment_read(&line->bytes, (size_t)line->bytes.left, &packed))
        parsed->summary = raw_summary_unpack(buffer_span(&packed), &parsed->memory);
    buffer_free(&packed);

    if (!parsed->summary)
        buffer_puts(line->problem,
                    "the bytes after the line are not a Summary with a tag for each value");
    return parsed->summary != NULL;
}

/* A key that gives a tag, with the key that gives its contents. */
static bool read_subject(reading *line) {
    key subject = only_key(line, K_SCALAR, K_IMAGE), contents = only_key(line, K_VALUE, K_SUMMARY);
    entry *parsed = line->parsed;

    if (subject == KEY_COUNT && contents == KEY_COUNT)
        return true;
    if (subject == KEY_COUNT && contents == K_SUMMARY)
        return read_summary(line);
    if (!go_together(subject, contents)) {
        buffer_puts(line->problem, "a line takes one of: _scalar or _text with _value, _histogram "
                                   "with _values or _npy, _image with _npy or _png, _summary");
        return false;
    }

    const char *tag = cJSON_GetStringValue(line->reserved[subject]);
    const cJSON *value = line->reserved[K_VALUE];
    const char *text = cJSON_GetStringValue(value);
    if (!tag || !*tag || hparams_owns_tag(span_of(tag)))
        return refuse(line, KEY_NAMES[subject], "a tag", line->reserved[subject]);

    switch (subject) {
    case K_SCALAR:
        return add_scalar(line, tag, value);
    case K_TEXT:
        parsed->text_tag = must_strdup(tag);
        parsed->text = text ? must_strdup(text) : NULL;
        return text || refuse(line, "_value", "a string", value);
    case K_HISTOGRAM:
        parsed->histogram_tag = must_strdup(tag);
        return read_histogram(line);
    default:
        parsed->image_tag = must_strdup(tag);
        return (contents == K_NPY ? png_from_npy : png_from_file)(&parsed->image, &parsed->png,
                                                                  &line->bytes, line->problem);
    }
}

static void read_object(reading *line, const cJSON *object, span text) {
    if (!find_attachment(line, object))
        return;

    /* TensorBoard drops an event whose tag is not UTF-8. */
    if (!text_is_utf8(text))
        buffer_puts(line->problem, "the text is not UTF-8; convert it with iconv");
    else if (read_settings(line) && read_scalars(line, object))
        read_subject(line);

    if (!attachment_finish(&line->bytes)) {
        line->problem->size = 0;
        buffer_puts(line->problem, "the input ends before the bytes that this line announces do");
    }
}

/* Bytes that were read as lines would swallow the line after them, and so on for every array. So
 * even a line that is not JSON is searched for a size.
 */
static uint64_t announced_bytes(span text) {
    static const char *const keys[] = {"\"_npy\"", "\"_png\"", "\"_summary\""};
    const uint8_t *end = text.data + text.size;
    uint64_t size = 0;

    for (size_t i = 0; i < COUNT_OF(keys) && !size; i++) {
        const uint8_t *at = span_find(text, span_of(keys[i]));
        for (at = at ? at + strlen(keys[i]) : end; at < end && *at && strchr(" \t:\"", *at);)
            at++;
        for (; at < end && *at >= '0' && *at <= '9'; at++)
            size = size * 10 + (uint64_t)(*at - '0');
    }
    return size;
}

bool entry_read(entry *parsed, span text, input *rest, buffer *problem) {
    reading line = {.parsed = parsed, .bytes.from = rest, .problem = problem};
    cJSON *tree = json_line_parse(text, problem);

    *parsed = (entry){0};
    if (cJSON_IsObject(tree))
        read_object(&line, tree, text);
    else if (tree)
        buffer_puts(problem, JSON_LINE_EXPECTED);
    else if (problem->size)
        attachment_finish(&(attachment){rest, announced_bytes(text)});
    cJSON_Delete(tree);
    return !problem->size;
}

bool entry_has_values(const entry *parsed) {
    return parsed->scalars.count || parsed->histogram_tag || parsed->text_tag ||
           parsed->image_tag || parsed->summary;
}

void entry_write(const entry *parsed, writer *out) {
    if (parsed->is_start)
        writer_add_start(out);
    if (parsed->has_hparams)
        writer_add_hparams(out, &parsed->hparams);
    for (size_t i = 0; i < parsed->scalars.count; i++)
        writer_add_scalar(out, parsed->scalars.items[i].tag, parsed->scalars.items[i].value);

    if (parsed->histogram_tag)
        writer_add_histogram(out, parsed->histogram_tag, &parsed->bins);
    if (parsed->text_tag)
        writer_add_text(out, parsed->text_tag, parsed->text);
    if (parsed->image_tag)
        writer_add_image(out, parsed->image_tag, &parsed->image);
    if (parsed->summary)
        writer_add_summary(out, parsed->summary);
}

void entry_free(entry *parsed) {
    for (size_t i = 0; i < parsed->scalars.count; i++)
        free(parsed->scalars.items[i].tag);
    list_free(&parsed->scalars);
    for (size_t i = 0; i < parsed->unlogged_keys.count; i++)
        free(parsed->unlogged_keys.items[i]);
    list_free(&parsed->unlogged_keys);
    hparams_free(&parsed->hparams);
    free(parsed->histogram_tag);
    free(parsed->text_tag);
    free(parsed->image_tag);
    free(parsed->text);
    free(parsed->subfolder);
    buffer_free(&parsed->png);
    arena_free(&parsed->memory);
}
