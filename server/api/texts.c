/* /api/texts: tensors of strings. */
#include "api/gallery.h"
#include "api/routes.h"

static void add_table(json *to, const contents *text) {
    json_open_array(to, "shape");
    for (size_t i = 0; i < text->rank; i++)
        json_add_number(to, NULL, number_from_int(text->shape[i]));
    json_close_array(to);

    json_open_array(to, "strings");
    for (size_t i = 0; i < text->part_count; i++)
        json_add_lines(to, NULL, &text->parts[i], 1);
    json_close_array(to);
}

static void add_next_piece(gallery *self, json *to) {
    span piece = slice_read(&self->reader.rest);

    json_put_unclean(to->out, piece);
    if (!piece.size) {
        self->list.base.fault = SLICE_HAS_CHANGED;
        buffer_fail(to->out);
    } else if (!slice_has_more(&self->reader.rest)) {
        buffer_putc(to->out, '"');
        json_close_object(to);
    }
}

static void add_text(gallery *self, json *to, contents *text) {
    gallery_open_item(self, to);
    if (text->part_count == 1 && contents_slice(&self->reader, text->parts[0])) {
        buffer_putc(json_begin_value(to, "text"), '"');
        return;
    }

    json_add_lines(to, "text", text->parts, text->part_count);
    if (text->part_count > 1)
        add_table(to, text);
    json_close_object(to);
}

static bool write_texts(listing *list, json *to) {
    gallery *self = (gallery *)list;

    if (slice_has_more(&self->reader.rest)) {
        add_next_piece(self, to);
        return true;
    }
    if (!gallery_next(self, to, "texts"))
        return false;

    gallery_write(self, to, add_text);
    return true;
}

reply route_texts(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_texts, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}
