/* Reads the contents of a point back from its event file. */
#ifndef FORMATS_TFEVENTS_READ_BACK_H
#define FORMATS_TFEVENTS_READ_BACK_H

#include "formats/format.h"

/* The format's read_contents. */
contents_status tfevents_read_contents(void *memory, const contents_request *asked, contents *read);

#endif
