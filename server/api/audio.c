/* /api/audio lists clips of sound, and /api/clip gives one's bytes. */
#include "api/attachments.h"
#include "api/routes.h"

static const file_signature SIGNATURES[] = {
    {"RIFF????WAVE", "audio/wav"}, {"fLaC", "audio/flac"},       {"OggS", "audio/ogg"},
    {"ID3", "audio/mpeg"},         {"\xff\xfb", "audio/mpeg"},   {"\xff\xf3", "audio/mpeg"},
    {"\xff\xe3", "audio/mpeg"},    {"????ftypM4A", "audio/mp4"}, {0}};

static const attachment_kind CLIPS = {"clip", "/api/audio", SIGNATURES};

static void add_clips(gallery *self, json *to, contents *audio) {
    for (size_t i = 0; i < audio->part_count; i++) {
        span label_text = audio->labels ? audio->labels[i] : span_of("");

        gallery_open_item(self, to);
        json_add_count(to, "sample", i);
        json_add_lines(to, "label", &label_text, 1);
        json_add_text(to, "content_type", attachment_type(&CLIPS, audio->parts[i]));
        attachment_add_url(&CLIPS, to, self, i);
        json_close_object(to);
    }
}

static bool write_clips(listing *list, json *to) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, to, "clips"))
        return false;

    gallery_write(self, to, add_clips);
    return true;
}

reply route_audio(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_clips, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}

reply route_clip(const api *from, const query *asked) {
    return attachment_answer(&CLIPS, from, asked);
}
