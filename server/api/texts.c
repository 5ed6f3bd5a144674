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

static bool write_texts(listing *list, json *to) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, to, "texts"))
        return false;

    const contents *text = gallery_read(self, to);
    if (!text)
        return true;

    gallery_open_item(self, to);
    json_add_lines(to, "text", text->parts, text->part_count);
    if (text->part_count > 1)
        add_table(to, text);
    json_close_object(to);
    return true;
}

reply route_texts(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_texts, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}
