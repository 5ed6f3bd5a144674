/* /api/images lists images without reading them, and /api/image gives one's bytes. */
#include "api/attachments.h"
#include "api/routes.h"

/* SVG is not among them, since it can hold a script. */
static const file_signature SIGNATURES[] = {{"\x89PNG\r\n\x1a\n", "image/png"},
                                            {"\xff\xd8\xff", "image/jpeg"},
                                            {"GIF87a", "image/gif"},
                                            {"GIF89a", "image/gif"},
                                            {"RIFF????WEBP", "image/webp"},
                                            {"BM?????????????000", "image/bmp"},
                                            {0}};

static const attachment_kind IMAGES = {"image", "/api/images", SIGNATURES};

static bool write_images(listing *list, json *to) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, to, "images"))
        return false;

    for (uint64_t index = 0; index < (uint64_t)self->place->figures.count; index++) {
        gallery_open_item(self, to);
        json_add_count(to, "sample", index);
        json_add_count(to, "width", self->place->width);
        json_add_count(to, "height", self->place->height);
        attachment_add_url(&IMAGES, to, self, index);
        json_close_object(to);
    }
    return true;
}

reply route_images(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_images, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}

reply route_image(const api *from, const query *asked) {
    return attachment_answer(&IMAGES, from, asked);
}
