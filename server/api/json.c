#include "api/json.h"

#include <math.h>

#include "base/text.h"

void json_print(buffer *out, cJSON *tree) {
    char *text = cJSON_PrintUnformatted(tree);

    text_append_with_nul(out, text ? text : "{\"error\":\"out of memory\"}", span_of("\\u0000"));
    cJSON_free(text);
    cJSON_Delete(tree);
}

void json_print_open(buffer *out, cJSON *object) {
    json_print(out, object);
    out->size--;
}

void json_print_members(buffer *out, cJSON *object) {
    size_t brace = out->size;

    json_print_open(out, object);
    out->data[brace] = ',';
}

void json_put_number(buffer *out, number value) {
    bool is_quoted = !isfinite(number_to_double(value));

    if (is_quoted)
        buffer_putc(out, '"');
    number_print(out, value);
    if (is_quoted)
        buffer_putc(out, '"');
}

void json_put_figure(buffer *out, double figure) {
    if (isnan(figure))
        buffer_puts(out, "null");
    else
        json_put_number(out, number_from_double(figure));
}

cJSON *json_add(cJSON *parent, const char *key, cJSON *item) {
    if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    return NULL;
}

void json_add_text(cJSON *parent, const char *key, const char *text) {
    json_add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_bool(cJSON *parent, const char *key, bool flag) {
    json_add(parent, key, cJSON_CreateBool(flag));
}

void json_add_count(cJSON *parent, const char *key, uint64_t count) {
    json_add_number(parent, key, (number){count, NUMBER_UINT64});
}

void json_add_number(cJSON *parent, const char *key, number value) {
    buffer text = {0};

    json_put_number(&text, value);
    json_add(parent, key, cJSON_CreateRaw(buffer_text(&text)));
    buffer_free(&text);
}

void json_add_optional(cJSON *parent, const char *key, bool is_known, number value) {
    if (is_known)
        json_add_number(parent, key, value);
    else
        json_add(parent, key, cJSON_CreateNull());
}

void json_add_figure(cJSON *parent, const char *key, double figure) {
    json_add_optional(parent, key, !isnan(figure), number_from_double(figure));
}
