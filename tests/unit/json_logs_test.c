/* Each case gives a text, and a transcript of what its syntax yields: a line for each row, doubt
 * and setting. It must be the same wherever the text is cut.
 */
#include <inttypes.h>

#include "formats/text/json_lists.h"
#include "formats/text/syntax.h"
#include "support.h"

static void note_row(void *notes, const row *made) {
    for (size_t i = 0; i < made->fields.count; i++)
        buffer_printf(notes, "%s%s=%g", i ? " " : "", made->fields.items[i].of->name,
                      made->fields.items[i].value);
    if (made->held_out)
        buffer_printf(notes, " (%s)", made->held_out);
    if (made->time > 0)
        buffer_printf(notes, " @%.0f", made->time);
    buffer_putc(notes, '\n');
}

static void note_doubt(void *notes, uint64_t line, const char *cause) {
    buffer_printf(notes, "%" PRIu64 ": %s\n", line, cause);
}

static void note_setting(void *notes, hparam setting) {
    if (setting.text)
        buffer_printf(notes, "set %s to %s\n", setting.name, setting.text);
    else
        buffer_printf(notes, "set %s to %g\n", setting.name, setting.number);
    free(setting.name);
    free(setting.text);
}

/* Gives the syntax the text up to `cut`, and then `piece` more bytes at a time. */
static void check_pieces(const syntax *reader, span text, size_t cut, size_t piece, bool peeks,
                         const char *expected) {
    buffer notes = {0};
    rows into = {.taker = {&notes, note_row, note_doubt, note_setting}, .path = "log"};
    void *state = must_zalloc(1, reader->state_size);

    for (size_t used = 0;; cut += piece) {
        size_t end = cut < text.size ? cut : text.size;
        used += reader->read(state, &(layout){0}, &into, (span){text.data + used, end - used});
        if (end == text.size)
            break;
    }
    if (peeks)
        reader->peek(state, &into);
    assert_string_equal(buffer_text(&notes), expected);

    reader->free_state(state);
    free(state);
    rows_free(&into);
    buffer_free(&notes);
}

/* Apostrophes stand for quotes, which would each need a backslash here. */
static void check_cuts(const syntax *reader, const char *given, bool peeks, const char *expected) {
    char *text = must_strdup(given);

    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    check_pieces(reader, span_of(text), 0, 1, peeks, expected);
    for (size_t cut = 0; cut <= strlen(text); cut++)
        check_pieces(reader, span_of(text), cut, strlen(text), peeks, expected);
    free(text);
}

static void check_lines(const char *text, const char *expected) {
    check_cuts(&json_lines_syntax, text, false, expected);
}

static void check_document(const char *text, const char *expected) {
    check_cuts(&json_document_syntax, text, false, expected);
}

static void check_large(const syntax *reader, const char *start, const char *repeated, size_t times,
                        const char *end, const char *expected) {
    buffer text = {0};

    buffer_puts(&text, start);
    for (size_t i = 0; i < times; i++)
        buffer_puts(&text, repeated);
    buffer_puts(&text, end);
    check_pieces(reader, buffer_span(&text), 0, 300007, false, expected);
    buffer_free(&text);
}

static void a_line_is_a_row_of_its_numbers(void **state) {
    (void)state;
    check_lines("{'step': 1, 'val': {'top': {'5': NaN}, 'no': {}, 'acc': '0.5'}, 'x': -Infinity}\n"
                "\n \t\r\n"
                "\xef\xbb\xbf{'a':[1,{'b':2}],'c':null,'d':true,'gpus':'0,1','\\u00e9':2,},\r\n"
                "{'mode': 'val', 'time': '2020-01-01T00:00:00Z', 'a': 1, 'a': 2}\n"
                "{'unfinished': 1}",
                "step=1 val/top/5=nan val/acc=0.5 x=-inf\n"
                "\xc3\xa9=2\n"
                "a=1 (val) @1577836800\n");
}

static void a_line_like_the_last_may_differ_in_any_value(void **state) {
    (void)state;
    check_lines("{'a': 1, 'b': 2}\n{'a': null, 'b': '3'}\n{'a': [1], 'b': 4}\n"
                "{'a': {'c': 5}, 'b': 6}\n{'a': 7x, 'b': 8}\n{'a': 7, 'b': 8} 9\n"
                "{'c': 1}\n{'d': 1}\n{'e': 1}\n{'f': 1}\n{'a': 9, 'b': 10}\n",
                "a=1 b=2\nb=3\nb=4\na/c=5 b=6\n5: this is not JSON\n"
                "6: the line is not one JSON object\nc=1\nd=1\ne=1\nf=1\na=9 b=10\n");
}

static void nothing_of_a_bad_line_counts(void **state) {
    (void)state;
    check_lines("{'mode': 'val', 'a': 1, 'b': 0.\nstep,loss\n[1]\n{'a' 1}\n{'a': 2}\n",
                "1: the JSON is cut short\n2: the line is not one JSON object\n"
                "3: the line is not one JSON object\n4: this is not JSON\na=2\n");
}

static void a_document_is_not_read_by_its_lines(void **state) {
    const char *doubt = "1: this begins a JSON document, and is no line of JSON Lines\n";

    (void)state;
    check_lines("[{'a': 1},\n{'a': 2},\n{'a': 3}]\n", doubt);
    check_lines("{'history': [\n{'a': 1}\n]}\n", doubt);
    check_lines("[INFO] start\n{'a': 1}\n", "1: the line is not one JSON object\na=1\n");
}

static void a_name_and_a_value_are_one_value(void **state) {
    (void)state;
    check_lines("{'name': 'loss', 'value': 0.5, 'step': 3}\n"
                "{'name': 'acc', 'value': '1', 'step': 3}\n"
                "{'Value': 2, 'Metric': 'lr', 'name': 'run-1'}\n"
                "{'name': null, 'value': 4, 'step': 5}\n",
                "step=3 loss=0.5\nstep=3 acc=1\nlr=2\nstep=5 value=4\n");
    check_document("[{'tag': 'loss', 'value': 0.5, 'step': 3}]", "step=3 loss=0.5\n");
}

static void a_trainer_state_has_the_names_of_its_event_files(void **state) {
    (void)state;
    check_document("{\n 'epoch': 1.0, 'eval_steps': 5, 'global_step': 9,\n 'log_history': [\n"
                   "  {'epoch': 0.5, 'loss': NaN, 'step': 5},\n"
                   "  {'eval_loss': 2, 'test_f1': 3, 'eval_f1s': [1], 'step': 5},\n"
                   "  {'step': 9, 'train_loss': 1}],\n"
                   " 'max_steps': 9, 'callbacks': {'max_steps': 1}, 'trial_name': null,\n"
                   " 'trial_params': {'lr': 0.1, 'kind': 'adam', 'sizes': [1, 2]}}",
                   "set eval_steps to 5\ntrain/epoch=0.5 train/loss=nan step=5\n"
                   "eval/loss=2 test/f1=3 step=5\nstep=9 train/train_loss=1\n"
                   "set max_steps to 9\nset lr to 0.1\nset kind to adam\n");
}

static void the_objects_of_an_array_are_rows(void **state) {
    (void)state;
    check_document("[{'a': 1, 'b': {'c': 2}}, null, [{'a': 9}], {'a': 3},]", "a=1 b/c=2\na=3\n");
    check_document("{'layers': [{'units': 8}], 'history': [{'loss': 1}], 'best': [{'loss': 2}]}",
                   "loss=1\n1: \"best\" is left out, as an earlier array has the file's rows\n");
    check_document("{'train': [{'step': 1, 'loss': 2}], 'val': [{'step': 1, 'loss': 3}]}",
                   "step=1 loss=2\nstep=1 val/loss=3\n");
}

static void lists_are_columns(void **state) {
    (void)state;
    check_document("{'loss': [3, null, '1'], 'val': {'acc': [4, 5]}, 'none': []}",
                   "loss=3 val/acc=4\nval/acc=5\nloss=1\n");
    check_document("{'history': {'loss': [3, 2], 'phase': ['train', 'val']}, 'epoch': [1, 2]}",
                   "epoch=1 loss=3\nepoch=2 loss=2 (val)\n");
    check_document("{'loss': {'0': 3, '1': 2}, 'acc': {'0': 1, '2': 2}, 'm': [[1]], 'n': [1, []]}",
                   "1: \"acc\" is left out, as it is not numbers under the keys 0, 1, 2 and so on\n"
                   "1: \"n\" is left out, as it holds more than numbers\nloss=3\nloss=2\n");
}

static void a_list_gets_only_steps_of_its_own_length(void **state) {
    (void)state;
    check_document("{'loss': [3, 2],\n'val_loss': [1],\n'epoch': [1], 'step': [10, 20]}",
                   "2: \"val_loss\" is left out, as no list of steps matches its length\n"
                   "3: \"epoch\" is left out, as no list of steps matches its length\n"
                   "step=10 loss=3\nstep=20 loss=2\n");
    check_document("{'val_loss': [7, 8], 'val_steps': [15, 30], 'step': [10, 20], 'loss': [3, 2]}",
                   "step=10 loss=3\nstep=15 val_loss=7\nstep=20 loss=2\nstep=30 val_loss=8\n");
    check_document("{'train': {'step': [1, 2], 'loss': [3, 4]}, 'val': {'loss': [5], 'step': [1]}}",
                   "step=1 train/loss=3\nstep=1 val/loss=5\nstep=2 train/loss=4\n");
    check_document("{'loss_step': [3, 2], 'loss/epoch': [2.5]}",
                   "loss_step=3 loss/epoch=2.5\nloss_step=2\n");
}

static void other_text_is_no_document(void **state) {
    (void)state;
    check_document("{'epoch': 4, 'train_loss': 0.5}\n", "");
    check_document("{'loss': 1, 'epoch': 0, 'coco': [1, 2]}\n{}\n\n{}\n",
                   "2: this follows the end of the JSON document\n"
                   "4: this follows the end of the JSON document\n");
    check_document("[1, 2, 3]", "");
    check_document("step,loss\n1,2\n", "1: this is not JSON\n");
    check_document("[2020-01-01] loss: 1\n", "1: this is not JSON\n");
    check_document("{'loss': [1, 2],\n'acc': [1 2]}", "2: this is not JSON\n");
}

static void a_peek_yields_the_lists_so_far(void **state) {
    const char *beginning = "{'step': [1, 2, 3], 'loss': [9, 8, 7";

    (void)state;
    check_document(beginning, "");
    check_cuts(&json_document_syntax, beginning, true, "step=1 loss=9\nstep=2 loss=8\nstep=3\n");
    check_cuts(&json_document_syntax, "{'loss': [9]}", true, "loss=9\n");
    check_cuts(&json_document_syntax, "[{'a': 1}, {'a': 2, ", true, "a=1\n");
}

static void limits_are_named(void **state) {
    const char *too_deep = "1: the JSON is nested deeper than the limit of 1000 levels\n";

    (void)state;
    check_large(&json_lines_syntax, "", "{\"a\":", 1001, "\n", too_deep);
    check_large(&json_document_syntax, "", "[", 1001, "\n", too_deep);
    check_large(&json_lines_syntax, "{", "\"a\":1,", MAX_COLUMNS + 1, "}\n",
                "1: the line has more than the limit of 100000 values\n");
    check_large(&json_document_syntax, "[\"", "12345678", 1 << 17, "\"]",
                "1: a value is longer than the limit of 1 MB\n");
    check_large(&json_document_syntax, "{\"loss\": [", "1,", MAX_LISTED_VALUES + 1, "]}",
                "1: the lists have more than the limit of 8000000 values; JSON Lines has none\n");
}

int json_logs_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_a_row_of_its_numbers),
        cmocka_unit_test(a_line_like_the_last_may_differ_in_any_value),
        cmocka_unit_test(nothing_of_a_bad_line_counts),
        cmocka_unit_test(a_document_is_not_read_by_its_lines),
        cmocka_unit_test(a_name_and_a_value_are_one_value),
        cmocka_unit_test(a_trainer_state_has_the_names_of_its_event_files),
        cmocka_unit_test(the_objects_of_an_array_are_rows),
        cmocka_unit_test(lists_are_columns),
        cmocka_unit_test(a_list_gets_only_steps_of_its_own_length),
        cmocka_unit_test(other_text_is_no_document),
        cmocka_unit_test(a_peek_yields_the_lists_so_far),
        cmocka_unit_test(limits_are_named),
    };
    return cmocka_run_group_tests_name("json logs", tests, NULL, NULL);
}
