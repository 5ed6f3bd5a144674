#include "formats/tfevents/hparams.h"

#include <cjson/cJSON.h>

#include "base/text.h"
#include "hparams.pb-c.h"

enum { MAX_ARGS_BYTES = 1 << 20 };

bool hparams_owns_tag(span tag) {
    return span_starts_with(tag, span_of("_hparams_/"));
}

static hparam convert(const Tf__Hparam *message) {
    hparam entry = {.name = text_clean(span_of_field(message->name))};
    const Tf__HparamValue *value = message->value;

    if (value && value->kind_case == TF__HPARAM_VALUE__KIND_NUMBER) {
        entry.type = HPARAM_NUMBER;
        entry.number = value->number;
    } else if (value && value->kind_case == TF__HPARAM_VALUE__KIND_TEXT) {
        entry.type = HPARAM_TEXT;
        entry.text = text_clean(span_of_field(value->text));
    } else if (value && value->kind_case == TF__HPARAM_VALUE__KIND_FLAG) {
        entry.type = HPARAM_BOOL;
        entry.number = value->flag != 0;
    }
    return entry;
}

size_t hparams_read(hparam_list *into, const event_value *value, arena *memory) {
    if (!value->message || !value->message->metadata || !value->message->metadata->plugin_data)
        return 0;

    ProtobufCAllocator allocator = event_allocator(memory);
    span content = span_of_field(value->message->metadata->plugin_data->content);
    const Tf__HparamsData *data = tf__hparams_data__unpack(&allocator, content.size, content.data);
    if (!data || !data->session_start)
        return 0;

    size_t done = 0, count = data->session_start->n_hparams;
    while (done < count && into->count < MAX_HPARAMS_PER_FILE)
        hparams_set(into, convert(data->session_start->hparams[done++]));
    return count - done;
}

static bool is_args(const event_value *value) {
    const Tf__Value *message = value->message;

    return (span_equal(value->tag, span_of("args/text_summary")) ||
            span_equal(value->tag, span_of("args"))) &&
           message && message->data_case == TF__VALUE__DATA_TENSOR &&
           message->tensor->n_string_val == 1 &&
           message->tensor->string_val[0].len <= MAX_ARGS_BYTES;
}

static hparam convert_setting(const cJSON *item) {
    hparam entry = {.name = text_clean(span_of(item->string))};

    if (cJSON_IsString(item)) {
        entry.type = HPARAM_TEXT;
        entry.text = text_clean(span_of(item->valuestring));
    } else {
        entry.type = cJSON_IsBool(item) ? HPARAM_BOOL : HPARAM_NUMBER;
        entry.number = cJSON_IsBool(item) ? cJSON_IsTrue(item) : item->valuedouble;
    }
    return entry;
}

size_t hparams_read_args(hparam_list *into, const event_value *value) {
    if (!is_args(value))
        return 0;

    span text = span_of_field(value->message->tensor->string_val[0]);
    cJSON *tree = cJSON_ParseWithLength((const char *)text.data, text.size);
    size_t skipped = 0;

    for (const cJSON *item = cJSON_IsObject(tree) ? tree->child : NULL; item; item = item->next) {
        if (!cJSON_IsString(item) && !cJSON_IsBool(item) && !cJSON_IsNumber(item))
            continue;
        if (into->count < MAX_HPARAMS_PER_FILE)
            hparams_set(into, convert_setting(item));
        else
            skipped++;
    }
    cJSON_Delete(tree);
    return skipped;
}
