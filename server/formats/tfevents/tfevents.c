#include "formats/tfevents/tfevents.h"

#include "formats/tfevents/read_back.h"
#include "formats/tfevents/turn.h"

static bool claims(const char *file_name) {
    return strstr(file_name, "tfevents") != NULL;
}

const format tfevents_format = {
    .claims = claims,
    .state_size = sizeof(tfevents_state),
    .scratch_size = sizeof(tfevents_scratch),
    .free_state = tfevents_free_state,
    .free_scratch = tfevents_free_scratch,
    .read_turn = tfevents_read_turn,
    .archive_state = tfevents_archive_state,
    .read_contents = tfevents_read_contents,
};
