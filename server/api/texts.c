/* /api/texts: tensors of strings. */
#include "api/gallery.h"
#include "api/json.h"
#include "api/routes.h"
#include "base/text.h"

static void add_strings(cJSON *item, const Tf__Tensor *message) {
    bool is_table = message->n_string_val > 1;
    cJSON *strings = is_table ? cJSON_CreateArray() : NULL;
    buffer text = {0};

    for (size_t i = 0; i < message->n_string_val; i++) {
        buffer_puts(&text, i ? "\n" : "");
        size_t start = text.size;
        text_append_clean(&text, span_of_field(message->string_val[i]));
        if (is_table)
            json_add_text(strings, NULL, buffer_text(&text) + start);
    }
    json_add_text(item, "text", buffer_text(&text));
    buffer_free(&text);
    if (!is_table)
        return;

    cJSON *shape = json_add(item, "shape", cJSON_CreateArray());
    for (size_t i = 0; message->shape && i < message->shape->n_dim; i++)
        json_add_number(shape, NULL, number_from_int(message->shape->dim[i]->size));
    json_add(item, "strings", strings);
}

static bool write_texts(listing *list, buffer *out) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, out, "texts"))
        return false;

    const Tf__Value *message = gallery_read(self);
    if (!message || message->data_case != TF__VALUE__DATA_TENSOR) {
        gallery_put_unreadable(self, out);
        return true;
    }

    cJSON *item = gallery_item(self);
    add_strings(item, message->tensor);
    listing_separate(list, out);
    json_print(out, item);
    return true;
}

reply route_texts(const api *from, const query *asked) {
    static const listing_format format = {sizeof(gallery), write_texts, gallery_cleanup, false};
    return listing_answer(&format, from, asked);
}
