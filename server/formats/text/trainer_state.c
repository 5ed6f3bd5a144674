#include "formats/text/trainer_state.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

static const char *const SETTINGS[] = {"max_steps",     "num_train_epochs", "train_batch_size",
                                       "logging_steps", "eval_steps",       "save_steps"};
static const char TRIAL_PREFIX[] = "trial_params/";

column *trainer_state_column(rows *into, span key, buffer *scratch) {
    static const size_t SPLIT_BYTES = sizeof "eval" - 1;
    if (span_equal(key, span_of("step")))
        return rows_column(into, key);

    scratch->size = 0;
    if (span_starts_with(key, span_of("eval_")) || span_starts_with(key, span_of("test_"))) {
        buffer_append(scratch, key.data, SPLIT_BYTES);
        key = span_after(key, SPLIT_BYTES + 1);
    } else {
        buffer_puts(scratch, "train");
    }
    buffer_putc(scratch, '/');
    buffer_append(scratch, key.data, key.size);
    return rows_column(into, buffer_span(scratch));
}

/* Empty if the value is no setting. */
static span setting_name(span name) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        if (span_equal(name, span_of(SETTINGS[i])))
            return name;
    }
    return span_starts_with(name, span_of(TRIAL_PREFIX)) ? span_after(name, strlen(TRIAL_PREFIX))
                                                         : (span){0};
}

void trainer_state_add_setting(rows *into, span name, const json_token *value) {
    name = setting_name(name);
    if (!name.size || value->kind == JSON_NULL)
        return;

    hparam setting = {.name = text_clean(name), .type = HPARAM_TEXT};
    if (value->kind == JSON_TRUE || value->kind == JSON_FALSE) {
        setting.type = HPARAM_BOOL;
        setting.number = value->kind == JSON_TRUE;
    } else if (value->kind == JSON_NUMBER && isfinite(value->number)) {
        setting.type = HPARAM_NUMBER;
        setting.number = value->number;
    } else {
        buffer scratch = {0};
        setting.text = text_clean(json_string(value, &scratch));
        buffer_free(&scratch);
    }
    rows_add_setting(into, setting);
}
